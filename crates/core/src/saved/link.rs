//! A link's fragment: `v`, the format's number and a dot, then the stored JSON, compressed with zlib, in URL-safe base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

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

/// Takes a whole address or its fragment, even if a mail program has wrapped it.
pub(super) fn decode(link: &str) -> Result<Vec<u8>> {
    let fragment: String = link.rsplit('#').next().unwrap_or(link).split_whitespace().collect();
    let (version, payload) = fragment
        .strip_prefix('v')
        .and_then(|rest| rest.split_once('.'))
        .and_then(|(version, payload)| Some((version.parse().ok()?, payload)))
        .ok_or_else(|| {
            let advice =
                "A link has “#v1.” or “#v2.” in it, and a scenario file starts with a brace.";
            Error::new(Field::Link, "This is not a Flopsheet link or scenario file.", advice)
        })?;
    check_version(version)?;
    let payload =
        payload.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '>', '"', '\'']);
    let bytes = URL_SAFE_NO_PAD.decode(payload).map_err(|_| damaged())?;
    decompress_to_vec_zlib_with_limit(&bytes, limits::SCENARIO_BYTES).map_err(|fault| {
        match fault.status {
            TINFLStatus::HasMoreOutput => too_large(),
            _ => damaged(),
        }
    })
}

fn damaged() -> Error {
    Error::new(
        Field::Link,
        "This link is damaged: it was cut short or changed on its way.",
        "Ask the sender for the whole link, or for the scenario as a file.",
    )
}
