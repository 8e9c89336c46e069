use super::{MAX_BYTES, Pcm, too_long};
use crate::Error;

pub(super) fn decode(file: &[u8]) -> Result<Pcm, Error> {
    let damaged = |cause| Error::damaged("FLAC", cause);
    let mut reader = claxon::FlacReader::new(file).map_err(damaged)?;
    let info = reader.streaminfo();
    let mask = reader.get_tag("WAVEFORMATEXTENSIBLE_CHANNEL_MASK").next();
    let mask = mask.and_then(|text| u32::from_str_radix(text.get(2..)?, 16).ok());
    let (width, mut samples) = (info.bits_per_sample.div_ceil(8).max(2), Vec::new());
    for sample in reader.samples() {
        let full = sample.map_err(damaged)? << (32 - info.bits_per_sample);
        samples.extend_from_slice(&full.to_le_bytes()[4 - width as usize..]);
        if samples.len() > MAX_BYTES {
            return Err(too_long("FLAC"));
        }
    }
    let frames = samples.len() as u64 / u64::from(info.channels * width);
    if info.samples.is_some_and(|stated| stated != frames) {
        return Err(Error::damaged("FLAC", "it is cut short"));
    }
    Ok(Pcm { channels: info.channels, sample_rate: info.sample_rate, width, mask, samples })
}
