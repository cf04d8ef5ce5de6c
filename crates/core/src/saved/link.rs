//! A link's fragment: `v`, the format's number and a dot, then the stored JSON, compressed with zlib, in URL-safe base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use percent_encoding::percent_decode_str;

use super::{check_version, too_large};
use crate::error::{Error, Field, Result};
use crate::limits;

pub(super) fn encode(version: u64, json: &[u8]) -> String {
    // The best level is too slow for megabytes, which no one would send as a link anyway.
    let level = if json.len() < 1 << 17 { 9 } else { 2 };
    let mut bytes = compress_to_vec_zlib(json, level);
    // Markdown takes a last `_` or `-` for punctuation. A last group that is not full never ends so.
    if bytes.len().is_multiple_of(3) {
        bytes.push(0);
    }
    format!("v{version}.{}", URL_SAFE_NO_PAD.encode(bytes))
}

/// Takes a whole address or its fragment, as chat tools and mail scanners leave it. Whatever follows
/// the data does no harm: zlib knows where that ends, and has a checksum.
pub(super) fn decode(link: &str) -> Result<Vec<u8>> {
    let link = unescaped(link);
    let (version, rest) = version_and_rest(&link).ok_or_else(|| {
        let advice = "A link has “#v1.” or “#v2.” in it, and a scenario file starts with a brace.";
        Error::new(Field::Link, "This is not a Flopsheet link or scenario file.", advice)
    })?;
    check_version(version)?;
    let digits =
        rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    let mut payload: Vec<u8> = digits.collect();
    payload.resize(payload.len().next_multiple_of(4), b'A');
    let bytes = URL_SAFE_NO_PAD.decode(payload).map_err(|_| damaged())?;
    decompress_to_vec_zlib_with_limit(&bytes, limits::SCENARIO_BYTES).map_err(|fault| {
        match fault.status {
            TINFLStatus::HasMoreOutput => too_large(),
            _ => damaged(),
        }
    })
}

/// Without the line breaks of a mail program, the backslashes of Markdown, and the escapes of a redirect.
fn unescaped(link: &str) -> String {
    /// A scanner's redirect may itself have been wrapped by another.
    const MOST_LAYERS: usize = 4;
    let mut link = link.replace(|c: char| c.is_whitespace() || c == '\\', "");
    if link.contains("urldefense.proofpoint.com/v2/") {
        link = link.replace('-', "%").replace('_', "/");
    }
    (0..MOST_LAYERS).fold(link, |link, _| percent_decode_str(&link).decode_utf8_lossy().into())
}

/// Proofpoint's third form writes `*` for the `#`.
fn version_and_rest(link: &str) -> Option<(u64, &str)> {
    let mut starts = [0].into_iter().chain(link.match_indices(['#', '*']).map(|(at, _)| at + 1));
    starts.find_map(|start| {
        let fragment = link[start..].strip_prefix('v')?;
        let (version, rest) = fragment.split_at(fragment.find(|c: char| !c.is_ascii_digit())?);
        Some((version.parse().ok()?, rest.strip_prefix('.')?))
    })
}

fn damaged() -> Error {
    Error::new(
        Field::Link,
        "This link is damaged: it was cut short or changed on its way.",
        "Ask the sender for the whole link, or for the scenario as a file.",
    )
}
