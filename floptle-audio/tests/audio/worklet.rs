//! Holds the page's mixer to the samples of the Rust one. It needs Node.js.

use std::cell::RefCell;
use std::process::Command as Process;
use std::rc::Rc;

use floptle_audio::{Capture, Command, Frame, Output, OutputState, Play, Sound, Speaker, Steering};
use serde_json::{Value, json};

use crate::rig::*;

/// Keeps the commands as the worklet takes them.
struct Transcript(Capture, Rc<RefCell<Vec<Value>>>);

impl Output for Transcript {
    fn state(&mut self) -> OutputState {
        self.0.state()
    }

    fn send(&mut self, commands: &mut Vec<Command>) {
        self.1.borrow_mut().extend(commands.iter().map(|command| match *command {
            Command::Start { track, sample_rate, steering, ease_in } => {
                let Steering { gains: [left, right], pitch, paused } = steering;
                json!(["start", track.0, sample_rate, ease_in, left, right, pitch, paused])
            }
            Command::Feed { track, ref frames, is_last } => {
                json!(["feed", track.0, is_last, frames.as_flattened()])
            }
            Command::Steer {
                track,
                steering: Steering { gains: [left, right], pitch, paused },
            } => {
                json!(["steer", track.0, left, right, pitch, paused])
            }
            Command::Stop { track } => json!(["stop", track.0]),
        }));
        self.0.send(commands);
    }
}

#[test]
fn the_worklet_gives_the_same_samples_as_the_mixer() {
    let mut rig = Rig::new();
    let transcript = Rc::<RefCell<Vec<Value>>>::default();
    rig.speaker = Speaker::new(Transcript(rig.capture.clone(), Rc::clone(&transcript)));
    let tone = Sound::load(TONE_OGG.to_vec()).unwrap();
    let voice = rig.play(&tone, Play { start: 0.1, ..looped() });
    let (mut blocks, mut expected) = (Vec::new(), Vec::new());
    for tick in 0..20 {
        match tick {
            2 => drop(rig.play(&sine(90, 8000), Play { volume: 4.0, pan: 0.5, ..Play::default() })),
            3 => drop(rig.play(&sine(15_000, RATE), Play { pitch: 2.0, ..looped() })),
            8 => drop(rig.play(&sine(6000, 22_050), Play { pitch: 1.5, ..Play::default() })),
            9 => drop(
                [(); 4]
                    .map(|()| rig.play(&sine(5000, RATE), Play { pitch: 9.0, ..Play::default() })),
            ),
            4 => rig.voice(voice).set_pitch(1.37),
            6 => rig.voice(voice).fade_to(0.2, 0.05),
            10 | 12 => rig.voice(voice).paused = tick == 10,
            14 => rig.voice(voice).seek(0.3),
            18 => rig.voice(voice).stop(0.0),
            _ => {}
        }
        // One frame is long enough to leave a track with nothing to play.
        let frames = rig.tick(if tick == 15 { 1.2 } else { TICK });
        blocks.push(json!({ "commands": transcript.take(), "frames": frames.len() }));
        expected.extend(frames);
    }

    let input = tempfile::NamedTempFile::new().unwrap();
    let script = json!({ "worklet": floptle_audio::WORKLET, "rate": RATE, "blocks": blocks });
    std::fs::write(&input, script.to_string()).unwrap();
    let runner = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/audio/run-worklet.mjs");
    let output = Process::new("node").arg(runner).arg(input.path()).output().expect("Node.js");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let frames: Vec<Frame> = serde_json::from_slice(&output.stdout).unwrap();
    assert!(peak(&expected) > 0.999, "the limiter has had no work");
    assert_alike(&frames, &expected, 1e-3);
}
