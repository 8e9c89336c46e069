use floptle_audio::{Error, Figures, Play, Sound};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::rig::*;

#[track_caller]
fn assert_refused(file: &[u8], words: &str) {
    let error = Sound::load(file.to_vec()).unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(Figures::measure(file.to_vec()), Err(error));
}

#[test]
fn bad_files_are_refused_with_the_reason() {
    assert_refused(b"", "not an Ogg Vorbis, WAV or MP3 file");
    assert_refused(&wav(1, 1, RATE, 16, &[]), "no samples");
    assert_refused(&wav(2, 1, RATE, 16, &[0; 8]), "export it as plain PCM");
    assert_refused(&wav(1, 0, RATE, 16, &[0; 8]), "0 channels");
    assert_refused(&wav(1, 9, RATE, 16, &[0; 18]), "9 channels");
    assert_refused(&wav(1, 1, 0, 16, &[0; 8]), "0 Hz");
    assert_refused(&wav(3, 1, RATE, 32, &f32::NAN.to_le_bytes()), "byte 54: a sample is not a");
    assert_refused(&ogg_file(&[b"OpusHead".to_vec()], 0), "Opus");
    assert_refused(&[TONE_OGG, TONE_OGG].concat(), "chained");
    for file in [&wav(1, 1, RATE, 16, &[0; 200]), SWEEP_OGG, SWEEP_MP3] {
        assert_refused(&file[..file.len() * 2 / 3], "cut short");
    }
    let mut flipped = SWEEP_OGG.to_vec();
    flipped[SWEEP_OGG.len() - 100] ^= 1;
    assert_refused(&flipped, "checksum");
}

#[test]
fn a_tool_refuses_a_file_that_has_lost_a_part_and_would_play_without_it() {
    let last_page = SWEEP_OGG.windows(4).rposition(|bytes| bytes == b"OggS").unwrap();
    let mut files = vec![SWEEP_OGG[..last_page].to_vec()];
    // Without its first frame, an MP3 file does not state its length.
    let bare = &SWEEP_MP3[SWEEP_MP3.windows(4).position(|bytes| bytes == b"LAME").unwrap()..];
    Figures::measure(bare[..bare.len() - 20].to_vec()).unwrap();
    for hole in [3000..3500, bare.len() / 2..bare.len(), 0..bare.len() / 2] {
        files.push(bare.to_vec());
        files.last_mut().unwrap()[hole].fill(0);
    }
    for file in files {
        assert!(matches!(Figures::measure(file), Err(Error::Damaged { .. })));
    }
}

#[test]
fn a_vorbis_header_cannot_ask_for_a_huge_codebook() {
    let mut packets = ogg_packets(TONE_OGG);
    packets[2][11..16].fill(0xFF);
    assert_refused(&ogg_file(&packets, 100), "header is wrong");
}

#[test]
fn a_stream_that_proves_damaged_is_reported_once_and_others_play_on() {
    let mut samples = vec![0.25f32.to_le_bytes(); 88_000];
    samples[20_000] = f32::INFINITY.to_le_bytes();
    let file = wav(3, 1, 8000, 32, samples.as_flattened());
    let mut rig = Rig::new();
    let broken = rig.play(&Sound::load(file).unwrap(), looped());
    rig.play(&steady(0.5, 1.0), looped());
    let mut faults = Vec::new();
    for _ in 0..240 {
        faults.extend(rig.speaker.update(&rig.mix));
        rig.mix.advance(TICK);
        rig.capture.record(TICK);
    }
    assert!(
        matches!(faults[..], [(voice, Error::Damaged { .. })] if voice == broken),
        "{faults:?}"
    );
    assert_eq!(rig.settled(), [0.5; 2]);
}

/// Loads and plays a file. Any answer will do but a panic, or a sample past full scale.
fn try_file(file: Vec<u8>) {
    let Ok(sound) = Sound::load(file) else { return };
    let mut rig = Rig::new();
    rig.play(&sound, Play { start: sound.duration() * 0.99, ..looped() });
    rig.speaker.update(&rig.mix);
    assert!(rig.capture.record(0.005).as_flattened().iter().all(|sample| sample.abs() <= 1.0001));
}

fn changes() -> impl Strategy<Value = Vec<(Index, u8)>> {
    prop::collection::vec(any::<(Index, u8)>(), 1..4)
}

fn change(bytes: &mut [u8], changes: &[(Index, u8)]) {
    for (at, value) in changes {
        bytes[at.index(bytes.len())] = *value;
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_changed_or_shortened_file_panics(kind in 0..4usize, changes in changes(), end: Option<Index>) {
        let mut file = [&wav(3, 2, RATE, 32, &[7; 32]), TONE_OGG, TONE_MP3, SWEEP_MP3][kind].to_vec();
        change(&mut file, &changes);
        file.truncate(end.map_or(file.len(), |end| end.index(file.len())));
        try_file(file);
    }

    #[test]
    fn no_tag_or_seam_correction_panics(front: [u8; 20], corrections: [[u8; 12]; 3], count in 0..9u32, frame in 0..30_000u32) {
        for start in [&b"ID3"[..], b"APETAGEX"] {
            try_file([start, &front.map(|byte| byte & 3), TONE_OGG].concat());
        }
        let parts = [TONE_OGG, &frame.to_le_bytes(), &corrections.as_flattened()[4..], &count.to_le_bytes(), b"FLOPSEAM"];
        try_file(parts.concat());
    }

    /// Checksums stop the test above short of the Vorbis decoder, so this one mends them.
    #[test]
    fn no_changed_vorbis_packet_panics(part in 0..5usize, changes in changes(), granule: Option<u64>) {
        let mut packets = ogg_packets(TONE_OGG);
        packets.truncate(10);
        let setup_tail = packets[2].len() - 200;
        let (packet, from) = [(0, 7), (2, 7), (2, setup_tail), (3, 0), (6, 0)][part];
        change(&mut packets[packet][from..], &changes);
        try_file(ogg_file(&packets, granule.unwrap_or(4000)));
    }
}
