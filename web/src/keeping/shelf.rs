//! The scenarios that were edited in this browser. Each has a key of its own, so that a link
//! overwrites none.

use flopsheet_core::Saved;
use gloo_events::EventListener;
use js_sys::Date;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::StorageEvent;

use crate::browser::{self, blobs, storage};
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
    let keys = storage::keys().into_iter().filter(|key| key.starts_with(PREFIX));
    let mut all: Vec<Kept> = keys.filter_map(|key| read(storage::get(&key))).collect();
    flopsheet_core::order::sort(&mut all, |one, other| other.at_ms.total_cmp(&one.at_ms));
    all
}

/// Whether there was room for it.
pub(super) fn put(draft: Draft, name: String) -> bool {
    let (key, kept) = (key(&draft), Kept { name, at_ms: Date::now(), draft });
    let is_new = storage::get(&key).is_none();
    let is_kept = serde_json::to_string(&kept).is_ok_and(|json| storage::set(&key, &json));
    if is_new && is_kept {
        all().iter().skip(MOST).for_each(remove);
    }
    is_kept
}

/// Its id, if what is kept under that has other inputs.
pub(super) fn other_version(draft: &Draft) -> Option<u64> {
    let kept = read(storage::get(&key(draft)))?;
    draft.kept_as.filter(|_| !kept.draft.has_inputs_of(draft))
}

/// `then` gets the id of each scenario whose inputs another tab changes.
pub(super) fn on_edit_elsewhere(then: impl Fn(u64) + 'static) -> EventListener {
    EventListener::new(&browser::window(), "storage", move |event| {
        let event: &StorageEvent = event.unchecked_ref();
        let versions = read(event.old_value()).zip(read(event.new_value()));
        let edit = versions.filter(|(old, new)| !old.draft.has_inputs_of(&new.draft));
        edit.and_then(|(_, new)| new.draft.kept_as).into_iter().for_each(&then);
    })
}

fn read(json: Option<String>) -> Option<Kept> {
    serde_json::from_str(&json?).ok()
}

pub(super) fn remove(kept: &Kept) {
    storage::remove(&key(&kept.draft));
}

pub(super) fn adopt_first_releases() {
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
