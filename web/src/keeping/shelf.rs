//! The scenarios that were edited in this browser. Each has a key of its own, so two tabs do not
//! overwrite each other, and neither does a link.

use flopsheet_core::Saved;
use js_sys::Date;
use serde::{Deserialize, Serialize};

use crate::browser::{blobs, storage};
use crate::form::{Draft, Form};

/// Before a draft's id.
const PREFIX: &str = "flopsheet-kept-";
/// Where the first release kept the fragment of its one scenario.
const FIRST_RELEASE: &str = "flopsheet-scenario";
/// One more takes the place of the one that was edited longest ago.
const MOST: usize = 12;
const DAY_MS: f64 = 86_400_000.0;

/// Later releases must open these, as they must a [`Draft`].
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept {
    /// A few facts, to know it by.
    pub(crate) name: String,
    /// When it was last edited or looked at, in milliseconds since 1970.
    pub(crate) at_ms: f64,
    pub(crate) draft: Draft,
}

fn key(draft: &Draft) -> String {
    format!("{PREFIX}{}", draft.kept_as.unwrap_or(0))
}

/// The newest first.
pub(super) fn all() -> Vec<Kept> {
    adopt_first_releases();
    let keys = storage::keys().into_iter().filter(|key| key.starts_with(PREFIX));
    let mut all: Vec<Kept> =
        keys.filter_map(|key| serde_json::from_str(&storage::get(&key)?).ok()).collect();
    flopsheet_core::order::sort(&mut all, |one, other| other.at_ms.total_cmp(&one.at_ms));
    all
}

/// Whether there was room for it.
pub(super) fn put(draft: Draft, name: String) -> bool {
    let (key, kept) = (key(&draft), Kept { name, at_ms: Date::now(), draft });
    if storage::get(&key).is_none() {
        all().iter().skip(MOST - 1).for_each(remove);
    }
    serde_json::to_string(&kept).is_ok_and(|json| storage::set(&key, &json))
}

pub(super) fn remove(kept: &Kept) {
    storage::remove(&key(&kept.draft));
}

fn adopt_first_releases() {
    let Some(saved) = storage::get(FIRST_RELEASE).and_then(|fragment| Saved::open(fragment).ok())
    else {
        return;
    };
    let mut form = Form::of(&saved);
    form.kept_as = Some(Date::now() as u64);
    let kept = Kept {
        name: "From an earlier release".into(),
        at_ms: Date::now(),
        draft: Draft::of(&form),
    };
    if serde_json::to_string(&kept).is_ok_and(|json| storage::set(&key(&kept.draft), &json)) {
        storage::remove(FIRST_RELEASE);
    }
}

/// Deletes the files that neither a kept scenario nor `open` needs. Another tab may need one that is new.
pub(super) async fn sweep_files(open: Option<Draft>) {
    let drafts = all().into_iter().map(|kept| kept.draft).chain(open);
    let needed: Vec<f64> = drafts.flat_map(|draft| draft.files()).map(|(_, id)| id).collect();
    // Whatever is left now goes at the next visit.
    let _ = blobs::sweep(Date::now() - DAY_MS, &needed).await;
}
