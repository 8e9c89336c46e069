use std::f64::consts::TAU;

use floptle_import::sound;

use crate::{assert_refused, file};

#[test]
fn opus_keeps_its_length_its_phase_and_its_sides() {
    let wav = sound(&file("tone.opus")).unwrap();
    assert_eq!(wav[22..28], [2, 0, 0x80, 0xBB, 0, 0]);
    let frames = wav[44..].as_chunks::<2>().0.as_chunks::<2>().0;
    assert_eq!(frames.len(), 12_345);
    for (side, (level, pitch)) in [(0.5, 440.0), (0.25, 660.0)].into_iter().enumerate() {
        let error = |(at, frame): (usize, &[[u8; 2]; 2])| {
            let wanted = level * (TAU * pitch * at as f64 / 48_000.0).sin();
            (f64::from(i16::from_le_bytes(frame[side])) / 32_768.0 - wanted).powi(2)
        };
        let rms = (frames.iter().enumerate().map(error).sum::<f64>() / 12_345.0).sqrt();
        assert!(rms < 0.015, "side {side} is off by {rms}");
    }
}

#[test]
fn a_few_bytes_of_opus_cannot_become_hours() {
    let mut writer = ogg::PacketWriter::new(Vec::new());
    let head = b"OpusHead\x01\x02\0\0\x80\xBB\0\0\0\0\0".to_vec();
    // Each is six empty frames of 20 ms.
    let silence = std::iter::repeat_n(vec![0xFF, 6], 50_000);
    for packet in [head, b"OpusTags".to_vec()].into_iter().chain(silence) {
        writer.write_packet(packet, 1, ogg::PacketWriteEndInfo::NormalPacket, 0).unwrap();
    }
    assert_refused(sound(&writer.into_inner()), "over 1 GiB");
}
