use std::fs;
use std::path::{Path, PathBuf};

use floptle_audio::{Figures, Play, Sound};

use crate::rig::*;

fn sample(path: &str) -> PathBuf {
    let folder = std::env::var_os("FLOPTLE_SAMPLES").unwrap_or("../shared/samples".into());
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join(path)
}

#[test]
fn every_sample_gives_its_expected_figures() {
    let table = fs::read_to_string(sample("audio/expected.tsv")).expect("the sample art");
    assert!(table.lines().count() > 1);
    for row in table.lines().skip(1) {
        let (counts, rms) = row.rsplit_once('\t').unwrap();
        let name = counts.split('\t').next().unwrap();
        let file = fs::read(sample("audio").join(name)).unwrap();
        let found =
            Figures::measure(file.clone()).unwrap_or_else(|error| panic!("{name}: {error}"));
        let Figures { channels, sample_rate, frames, .. } = found;
        assert_eq!(format!("{name}\t{channels}\t{sample_rate}\t{frames}"), counts);
        assert!((found.rms / rms.parse::<f64>().unwrap() - 1.0).abs() < 1e-4, "{row}: {found:?}");
        assert_eq!(Sound::load(file).unwrap().frames(), frames);
    }
}

#[test]
fn real_music_is_streamed_and_can_be_joined_anywhere() {
    let file = fs::read(sample("game-art/music/monkeys_spinning_monkeys.ogg")).expect("the art");
    let music = Sound::load(file).unwrap();
    assert_eq!((music.frames(), music.is_streamed()), (5_515_776, true));
    let from = |start, count| frames_of(&music, Play { start, ..Play::default() }, count);
    let passage = from(100.0, 4 * 44_100);
    for tenths in 1..39 {
        let joined = from(100.0 + tenths as f64 / 10.0, 1000);
        assert_alike(&joined[300..], &passage[tenths * 4410..][300..1000], 1e-5);
    }
}
