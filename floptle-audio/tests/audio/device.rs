//! `Device` against stand-in sound cards. ALSA reads its settings once, so each test runs its
//! second half in a process of its own.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::time::Duration;

use floptle_audio::{Device, Mix, Output, OutputState, Play, Speaker};

use crate::rig::*;

/// Runs `body` where ALSA has only these settings, and requires that it print no complaint.
fn with_alsa(settings: &str, body: fn()) {
    const IS_CHILD: &str = "FLOPTLE_AUDIO_TEST_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        return body();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, settings).unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(IS_CHILD, "1")
        .env("ALSA_CONFIG_PATH", file.path())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
fn having_no_sound_card_is_no_error_and_prints_nothing() {
    with_alsa("pcm.default { type plug slave.pcm missing }", || {
        let mut device = Device::open();
        assert_eq!(device.state(), OutputState::Closed);
        let (mut mix, mut speaker) = (Mix::new(), Speaker::new(device));
        mix.play(&steady(0.5, 1.0), looped()).unwrap();
        assert_eq!((speaker.update(&mix), speaker.heard()), (vec![], vec![]));
    });
}

#[test]
fn a_sound_card_plays_music_to_its_end() {
    with_alsa("pcm.default { type null }", || {
        let (mut mix, mut speaker) = (Mix::new(), Speaker::new(Device::open()));
        mix.play(&steady(0.5, 2.0), Play { music: true, ..Play::default() }).unwrap();
        let has_ended = (0..60_000).any(|_| {
            speaker.update(&mix);
            std::thread::sleep(Duration::from_millis(1));
            speaker.heard().first().is_some_and(|heard| heard.seconds > 1.999)
        });
        assert!(has_ended);
    });
}
