//! Fetching a config from the Hugging Face Hub: the only request that the page makes of anyone.

use std::fmt;

use flopsheet_core::{Error, Field, Result};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, RequestInit, Response};

use super::window;

const HUB: &str = "https://huggingface.co/";

/// A config on the Hub.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HubModel {
    /// `org/name`, or the name alone for the oldest models.
    id: String,
    revision: Option<String>,
    folder: Vec<String>,
}

impl HubModel {
    /// From `org/name`, `org/name@revision`, or the address of any of the model's pages.
    pub(crate) fn read(text: &str) -> Option<Self> {
        /// What follows a model's id in an address. After the first five come a revision and a path.
        const PAGES: [&str; 7] =
            ["tree", "blob", "resolve", "raw", "commit", "commits", "discussions"];
        let text = text.trim();
        let bare = ["https://", "http://", "www."]
            .iter()
            .fold(text, |rest, start| rest.strip_prefix(start).unwrap_or(rest));
        let address = ["huggingface.co/", "hf.co/"].iter().find_map(|host| bare.strip_prefix(host));
        let path = address.map_or(text, |path| path.split(['?', '#']).next().unwrap_or_default());
        let (path, tagged) =
            path.split_once('@').map_or((path, None), |(path, revision)| (path, Some(revision)));
        let parts: Vec<&str> = path.trim_end_matches('/').split('/').collect();
        let (id, rest) = parts
            .split_at(if parts.get(1).is_none_or(|second| PAGES.contains(second)) { 1 } else { 2 });
        let (revision, folder) = match rest {
            [page, revision, folder @ ..] if PAGES[..5].contains(page) => {
                let is_a_file = !["tree", "commit"].contains(page) && !folder.is_empty();
                (Some(*revision), &folder[..folder.len() - usize::from(is_a_file)])
            }
            _ => (tagged, &[][..]),
        };
        let revision = revision.filter(|&name| name != "main").map(|name| name.replace('/', "%2F"));
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.len() <= 96
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.%".contains(c))
        };
        let is_a_model = if address.is_some() {
            !["datasets", "spaces"].contains(&id[0])
        } else {
            parts.len() == 2
        };
        (is_a_model && id.iter().chain(folder).copied().chain(revision.as_deref()).all(is_plain))
            .then(|| Self {
                id: id.join("/"),
                revision,
                folder: folder.iter().map(|&name| name.into()).collect(),
            })
    }

    fn config_address(&self) -> String {
        let folder: String = self.folder.iter().flat_map(|name| [name, "/"]).collect();
        format!(
            "{HUB}{}/resolve/{}/{folder}config.json",
            self.id,
            self.revision.as_deref().unwrap_or("main")
        )
    }
}

impl fmt::Display for HubModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = [std::slice::from_ref(&self.id), &self.folder].concat().join("/");
        let revision =
            self.revision.as_ref().map(|name| format!(" at {}", name.replace("%2F", "/")));
        write!(formatter, "{path}{}", revision.unwrap_or_default())
    }
}

pub(crate) async fn config(id: &HubModel) -> Result<String> {
    let refuse = |problem: String, advice: &str| Error::new(Field::Model, problem, advice);
    let offline = |_| {
        refuse(
            "huggingface.co cannot be reached.".into(),
            "Check your connection, or paste the config.",
        )
    };
    let options = RequestInit::new();
    options.set_signal(Some(&AbortSignal::timeout_with_u32(20_000)));
    let request = window().fetch_with_str_and_init(&id.config_address(), &options);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_address_leads_to_its_config() {
        for (text, path) in [
            ("org/name", "org/name/resolve/main"),
            ("org/name@refs/pr/1", "org/name/resolve/refs%2Fpr%2F1"),
            ("https://huggingface.co/org/name/?library=transformers", "org/name/resolve/main"),
            ("https://huggingface.co/org/name/discussions/3", "org/name/resolve/main"),
            ("hf.co/org/name/tree/step1000", "org/name/resolve/step1000"),
            ("https://www.huggingface.co/org/name/tree/main/a/b", "org/name/resolve/main/a/b"),
            (
                "https://huggingface.co/org/name/blob/v1.0/llm/config.json#L3",
                "org/name/resolve/v1.0/llm",
            ),
            ("https://huggingface.co/gpt2", "gpt2/resolve/main"),
            ("https://hf.co/gpt2/raw/abc123/config.json", "gpt2/resolve/abc123"),
        ] {
            let address = HubModel::read(text).map(|model| model.config_address());
            assert_eq!(address, Some(format!("{HUB}{path}/config.json")), "{text}");
        }
        for text in [
            "llama",
            "a/b/c",
            "org/../x",
            "https://example.org/a/b",
            "hf.co/datasets/a/b",
            "hf.co/a/b/tree/main/..",
            "hf.co/",
        ] {
            assert_eq!(HubModel::read(text), None, "{text}");
        }
    }
}
