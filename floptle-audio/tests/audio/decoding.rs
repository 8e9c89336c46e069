use std::f32::consts::TAU;

use floptle_audio::{Figures, Frame, Loader, Loading, Play, Sound};

use crate::rig::*;

fn load(file: &[u8]) -> Sound {
    Sound::load(file.to_vec()).unwrap()
}

#[test]
fn compressed_tones_come_back_in_phase_and_to_the_frame() {
    let tone =
        |frame: u32| [440.0, 660.0].map(|hz| 0.5 * (TAU * hz * frame as f32 / 44_100.0).sin());
    let expected: Vec<Frame> = (0..22_050).map(tone).collect();
    for file in [TONE_OGG, TONE_MP3] {
        let figures = Figures::measure(file.to_vec()).unwrap();
        assert_eq!((figures.channels, figures.sample_rate, figures.frames), (2, 44_100, 22_050));
        let frames = frames_of(&load(file), Play::default(), 22_050);
        // A shift of one frame would be wrong by 0.047.
        assert_alike(&frames[2000..20_000], &expected[2000..20_000], 0.035);
    }
}

#[test]
fn every_wav_encoding_gives_the_same_level() {
    let cases: [(u16, u16, &[u8]); 6] = [
        (1, 8, &[0x40]),
        (1, 16, &[0, 0xC0]),
        (1, 24, &[0, 0, 0xC0]),
        (1, 32, &[0, 0, 0, 0xC0]),
        (3, 32, &(-0.5f32).to_le_bytes()),
        (3, 64, &(-0.5f64).to_le_bytes()),
    ];
    for (encoding, bits, sample) in cases {
        let sound = load(&wav(encoding, 1, RATE, bits, sample));
        assert_eq!(frames_of(&sound, Play::default(), 2), [[-0.5; 2], [0.0; 2]], "{bits} bits");
    }
}

#[test]
fn a_wav_written_to_a_pipe_runs_to_the_end_of_the_file() {
    for size in [0x7FFF_F000, 0x8000_0000, u32::MAX] {
        let mut file = wav(1, 1, RATE, 16, &[0; 20]);
        file[50..54].copy_from_slice(&size.to_le_bytes());
        assert_eq!(load(&file).frames(), 10);
    }
}

#[test]
fn surround_sound_is_folded_to_the_right_sides() {
    let heard = |channel: usize| {
        let mut frame = [0.0; 6];
        frame[channel] = 0.5;
        let sound = Sound::from_samples(RATE, 6, &frame).unwrap();
        frames_of(&sound, Play::default(), 1)[0].map(|sample| sample > 0.0)
    };
    let [left, right] = [[true, false], [false, true]];
    assert_eq!([0, 1, 2, 3, 4, 5].map(heard), [left, right, [true; 2], [false; 2], left, right]);
}

#[test]
fn a_loader_takes_many_steps_on_any_thread_and_its_progress_only_rises() {
    let mut loader = Loader::new(wav(1, 2, RATE, 16, &[1; 4 * 5 * RATE as usize]));
    let mut steps = Vec::new();
    let sound = std::thread::scope(|scope| {
        let load = || loop {
            match loader.step().unwrap() {
                Loading::Progress(done) => steps.push(done),
                Loading::Done(sound) => return sound,
            }
        };
        scope.spawn(load).join().unwrap()
    });
    assert!(steps.len() > 20 && steps.is_sorted() && steps.last() <= Some(&1.0), "{steps:?}");
    assert_eq!((sound.duration(), sound.is_streamed()), (5.0, false));
}

fn streams() -> [Sound; 3] {
    let ramp: Vec<u8> = (0..88_000u32).map(|frame| (frame % 251) as u8).collect();
    let sounds = [load(SWEEP_OGG), load(SWEEP_MP3), load(&wav(1, 1, 8000, 8, &ramp))];
    assert!(sounds.iter().all(|sound| sound.is_streamed() && sound.duration() == 11.0));
    sounds
}

#[test]
fn a_stream_starts_at_exactly_the_frame_asked_for() {
    for sound in streams() {
        let whole = frames_of(&sound, Play::default(), sound.frames());
        let rate = sound.sample_rate() as usize;
        for first in (1..whole.len() - 1000).step_by(rate / 3 + 1) {
            let play = Play { start: first as f64 / rate as f64, ..Play::default() };
            // The first few milliseconds are eased in.
            let frames = frames_of(&sound, play, 1000);
            assert_alike(&frames[200..], &whole[first + 200..first + 1000], 1e-5);
        }
    }
}

#[test]
fn loops_have_no_gap_however_they_are_held() {
    let short =
        [load(TONE_OGG), load(TONE_MP3), Sound::from_samples(RATE, 1, &[0.1, 0.2]).unwrap()];
    for sound in streams().into_iter().chain(short) {
        let whole = frames_of(&sound, Play::default(), sound.frames());
        for from in [0, whole.len() / 2] {
            let loop_from = Some(from as f64 / f64::from(sound.sample_rate()));
            let expected = [&whole, &whole[from..], &whole[from..][..1]].concat();
            let play = Play { loop_from, ..Play::default() };
            assert_alike(&frames_of(&sound, play, expected.len() as u64), &expected, 1e-5);
        }
    }
}

#[test]
fn a_one_page_ogg_is_trimmed_to_its_stated_length() {
    let sound = load(&ogg_file(&ogg_packets(TONE_OGG), 12_345));
    assert_eq!(sound.frames(), 12_345);
    let whole = frames_of(&load(TONE_OGG), Play::default(), 12_345);
    assert_eq!(frames_of(&sound, Play::default(), 12_345), whole);
}

#[test]
fn tags_at_either_end_change_no_format() {
    let id3 = |flags: u8, body: &[u8]| {
        [b"ID3\x04\0", &[flags, 0, 0, 0, body.len() as u8][..], body].concat()
    };
    let ape = |flags: u32| {
        let numbers = [2000, 32, 0, flags, 0, 0].map(u32::to_le_bytes);
        [b"APETAGEX", numbers.as_flattened()].concat()
    };
    let ape = [ape(0xA000_0000), ape(0x8000_0000)].concat();
    let id3v1 = [&b"TAG"[..], &[b'x'; 125]].concat();
    let fronts = [
        id3(0, b"OggS RIFF"),
        [id3(0, &[1; 40]), vec![0; 3000]].concat(),
        [id3(0x10, &[1; 9]), b"3DI\x04\0\x10\0\0\0\x09".to_vec(), id3(0, &[2; 5])].concat(),
        ape.clone(),
    ];
    let mut piped = wav(1, 1, RATE, 16, &[9; 400]);
    piped[50..54].fill(0xFF);
    for file in [TONE_OGG, TONE_MP3, &wav(1, 1, RATE, 16, &[9; 400]), &piped] {
        let plain = Figures::measure(file.to_vec());
        for front in &fronts {
            for back in [&[][..], &id3v1, &ape, &[&ape[..], &id3v1].concat()] {
                let tagged = [front, file, back].concat();
                assert_eq!(Figures::measure(tagged), plain, "{:?} {front:?} {back:?}", &file[..4]);
            }
        }
    }
}

#[test]
fn a_channel_mask_says_which_speaker_each_channel_is_for() {
    let heard = |mask: u32, channels: u16, channel: usize| {
        let mut frame = vec![0; 2 * usize::from(channels)];
        frame[2 * channel + 1] = 0x40;
        let mut file = wav(0xFFFE, channels, RATE, 16, &frame);
        file[16] = 40;
        file.splice(36..36, [&[22, 0, 16, 0][..], &mask.to_le_bytes(), &[1], &[0; 15]].concat());
        frames_of(&load(&file), Play::default(), 1)[0].map(|sample| sample > 0.0)
    };
    let [left, right, both, neither] = [[true, false], [false, true], [true; 2], [false; 2]];
    for (mask, expected) in [
        (0x0B, &[left, right, neither][..]),
        (0x107, &[left, right, both, both]),
        (0x0F, &[left, right, both, neither]),
        (0x3B, &[left, right, neither, left, right]),
        (0x707, &[left, right, both, both, left, right]),
        (0x0C, &[both, neither]),
        (0x03, &[left, right, both]),
        (0x00, &[left, right, left, right]),
        (0x01, &[both]),
    ] {
        let channels =
            (0..expected.len()).map(|channel| heard(mask, expected.len() as u16, channel));
        assert_eq!(channels.collect::<Vec<_>>(), expected, "{mask:#x}");
    }
}
