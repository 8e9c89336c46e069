//! Opus in Ogg, as RFC 7845 lays it out. The decoder uses whole numbers, so every machine agrees.

use std::io::Cursor;

use super::{MAX_BYTES, Pcm, too_long};
use crate::Error;

const RATE: u32 = 48_000;
const LONGEST_PACKET: usize = 5760;

/// For each number of channels, which of Vorbis's order goes to each place in WAV's.
const WAV_ORDER: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("Opus", cause)
}

pub(super) fn is_opus(file: &[u8]) -> bool {
    let body = file.get(26).and_then(|&segments| file.get(27 + usize::from(segments)..));
    file.starts_with(b"OggS") && body.is_some_and(|body| body.starts_with(b"OpusHead"))
}

pub(super) fn decode(file: &[u8]) -> Result<Pcm, Error> {
    let mut reader = ogg::PacketReader::new(Cursor::new(file));
    let first = reader.read_packet_expected().map_err(damaged)?;
    let Some((head, table)) = first.data.split_first_chunk::<19>() else {
        return Err(damaged("its header is cut short"));
    };
    let (channels, skipped) = (usize::from(head[9]), u16::from_le_bytes([head[10], head[11]]));
    let gain = 10_f32.powf(f32::from(i16::from_le_bytes([head[16], head[17]])) / (20.0 * 256.0));
    let (streams, pairs, mapping) = match (head[18], channels, table) {
        (0, 1 | 2, _) => (1, head[9] - 1, &[0, 1][..channels]),
        (1 | 255, 1..=8, [streams, pairs, mapping @ ..]) if mapping.len() >= channels => {
            (*streams, *pairs, &mapping[..channels])
        }
        _ => {
            let problem = format!("has {channels} channels in a layout that is not read");
            return Err(Error::unusable("Opus", problem, "mix it down to stereo"));
        }
    };

    // All of it is measured first, so that nothing absurd is decoded.
    let (mut packets, mut frames, mut origin) = (Vec::new(), 0, None);
    let mut has_passed_tags = false;
    let end = loop {
        let packet = reader.read_packet().map_err(damaged)?;
        let packet = packet.ok_or_else(|| damaged("it is cut short"))?;
        if packet.stream_serial() != first.stream_serial()
            || !std::mem::replace(&mut has_passed_tags, true)
        {
            continue;
        }
        frames += frames_in(&packet.data).ok_or_else(|| damaged("a packet has no valid length"))?;
        if frames * channels * 2 > MAX_BYTES {
            return Err(too_long("Opus"));
        }
        let (granule, is_last) = (packet.absgp_page(), packet.last_in_stream());
        if packet.last_in_page() {
            // A recording of a live stream does not start at zero.
            let origin = *origin.get_or_insert(granule.saturating_sub(frames as u64));
            let stated = granule.saturating_sub(origin);
            if stated > frames as u64 + LONGEST_PACKET as u64 {
                return Err(damaged("a page is missing"));
            } else if is_last {
                packets.push(packet.data);
                break frames.min(stated as usize);
            }
        }
        packets.push(packet.data);
    };
    if reader.read_packet().ok().flatten().is_some_and(|next| next.first_in_stream()) {
        let problem = "has several sounds chained together";
        return Err(Error::unusable("Opus", problem, "export it again as one sound"));
    }

    let (rate, count) = (RATE as i32, channels as i32);
    let decoder = ropus::OpusMSDecoder::new(rate, count, streams.into(), pairs.into(), mapping);
    let mut decoder = decoder.map_err(|_| damaged("its channels contradict its streams"))?;
    let (mut block, mut samples) = (vec![0; LONGEST_PACKET * channels], Vec::new());
    for packet in &packets {
        let length = packet.len() as i32;
        let made = decoder.decode(Some(packet), length, &mut block, LONGEST_PACKET as i32, false);
        let made = made.map_err(|_| damaged("a packet cannot be decoded"))? as usize;
        for frame in block.chunks(channels).take(made) {
            for &channel in WAV_ORDER[channels - 1] {
                samples.extend(((f32::from(frame[channel]) * gain) as i16).to_le_bytes());
            }
        }
    }
    samples.truncate(end * channels * 2);
    samples.drain(..samples.len().min(usize::from(skipped) * channels * 2));
    Ok(Pcm { channels: channels as u32, sample_rate: RATE, width: 2, mask: None, samples })
}

/// What a packet's first bytes say that it decodes to.
fn frames_in(packet: &[u8]) -> Option<usize> {
    let (mode, code) = (usize::from(packet.first()? >> 3), packet[0] & 3);
    let each = match mode {
        0..12 => [480, 960, 1920, 2880][mode % 4],
        12..16 => 480 << (mode % 2),
        _ => 120 << (mode % 4),
    };
    let count = if code == 3 { packet.get(1)? & 63 } else { 1 + code.min(1) };
    Some(each * usize::from(count)).filter(|frames| (1..=LONGEST_PACKET).contains(frames))
}
