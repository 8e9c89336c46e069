//! Undoes a `Content-Encoding`, as a browser does. Many servers compress whatever they were asked.

use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

/// RFC 9659 allows zstd a window of 8 MiB in HTTP.
const ZSTD_WINDOW_LOG: u32 = 23;
/// No real server stacks more, and each may be as large as the limit.
const MOST_CODINGS: usize = 10;

#[derive(Clone, Copy, Debug)]
pub(super) enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

/// The codings that a header names, in order. If one is unknown, the body stays as it came.
pub(super) fn codings(header: Option<&str>) -> Vec<Coding> {
    let named = |name: &str| match &*name.trim_ascii().to_ascii_lowercase() {
        "gzip" | "x-gzip" => Some(Coding::Gzip),
        "deflate" => Some(Coding::Deflate),
        "br" => Some(Coding::Brotli),
        "zstd" => Some(Coding::Zstd),
        _ => None,
    };
    header.and_then(|names| names.split(',').map(named).collect()).unwrap_or_default()
}

/// How long a body of `limit` bytes can be once it is encoded: noise grows a little.
pub(super) fn encoded_limit(limit: usize) -> usize {
    limit.saturating_add(limit / 4 + 1024)
}

/// `None` if the result would be over `limit` bytes.
pub(super) fn decode(
    codings: &[Coding],
    mut body: Vec<u8>,
    limit: usize,
) -> io::Result<Option<Vec<u8>>> {
    if codings.len() > MOST_CODINGS {
        return Err(io::Error::other("the answer is compressed over ten times"));
    }
    let most = encoded_limit(limit);
    for &coding in codings.iter().rev() {
        // The answer to a HEAD names its coding too.
        if body.is_empty() {
            break;
        }
        let mut decoded = Vec::new();
        let read = decoder(coding, &body)?.take(most as u64).read_to_end(&mut decoded);
        let damaged =
            |_| io::Error::other("the answer is not in its Content-Encoding, or is cut short");
        if read.map_err(damaged)? == most {
            return Ok(None);
        }
        body = decoded;
    }
    Ok((body.len() <= limit).then_some(body))
}

fn decoder(coding: Coding, bytes: &[u8]) -> io::Result<Box<dyn Read + '_>> {
    let has_zlib_header = bytes
        .first_chunk()
        .is_some_and(|&head: &[u8; 2]| head[0] & 0x0f == 8 && u16::from_be_bytes(head) % 31 == 0);
    Ok(match coding {
        Coding::Gzip => Box::new(GzDecoder::new(bytes)),
        Coding::Deflate if has_zlib_header => Box::new(ZlibDecoder::new(bytes)),
        // Some servers leave out the header that the standard asks for.
        Coding::Deflate => Box::new(DeflateDecoder::new(bytes)),
        Coding::Brotli => Box::new(brotli_decompressor::Decompressor::new(bytes, 4096)),
        Coding::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(bytes)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
    })
}
