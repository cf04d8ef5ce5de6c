//! Fetching a config from the Hugging Face Hub: the only request that the page makes of anyone.

use flopsheet_core::{Error, Field, Result};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, RequestInit, Response};

use super::window;

const HUB: &str = "https://huggingface.co/";

/// The `org/name` that `text` is, or is the Hub's address for.
pub(crate) fn model_id(text: &str) -> Option<String> {
    let text = text.trim();
    let (path, is_address) = text.strip_prefix(HUB).map_or((text, false), |path| (path, true));
    let mut parts = path.split('/');
    let (owner, name) = (parts.next()?, parts.next()?);
    let plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.len() <= 96
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    (plain(owner) && plain(name) && (is_address || parts.next().is_none()))
        .then(|| format!("{owner}/{name}"))
}

pub(crate) async fn config(id: &str) -> Result<String> {
    let refuse = |problem: String, advice: &str| Error::new(Field::Model, problem, advice);
    let offline = |_| {
        refuse(
            "huggingface.co cannot be reached.".into(),
            "Check your connection, or paste the config.",
        )
    };
    let options = RequestInit::new();
    options.set_signal(Some(&AbortSignal::timeout_with_u32(20_000)));
    let request =
        window().fetch_with_str_and_init(&format!("{HUB}{id}/resolve/main/config.json"), &options);
    let response: Response = JsFuture::from(request).await.map_err(offline)?.unchecked_into();
    let code = response.headers().get("X-Error-Code").ok().flatten();
    // Without a token, the Hub answers 401 for a model that is private and for one that is not there.
    match (response.status(), code.as_deref()) {
        (200, _) => {
            let text = JsFuture::from(response.text().map_err(offline)?).await.map_err(offline)?;
            Ok(text.as_string().unwrap_or_default())
        }
        (_, Some("GatedRepo")) | (403, _) => Err(refuse(
            format!("{id} is gated, and this page never signs in."),
            "Accept its terms on the Hub, then paste its config.json here.",
        )),
        (_, Some("EntryNotFound")) => Err(refuse(
            format!("{id} has no config.json."),
            "For an adapter or a GGUF file, use its base model.",
        )),
        (401 | 404, _) => Err(refuse(
            format!("The Hub has no public model named {id}."),
            "Check the spelling. If it is private, paste its config.json here.",
        )),
        (status, _) => Err(refuse(
            format!("The Hub answered with status {status}."),
            "Try again, or paste the config.",
        )),
    }
}
