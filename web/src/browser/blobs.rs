//! Files that last from one visit to the next, in IndexedDB. Each is kept under a number.

use idb::{
    Database, DatabaseEvent, Factory, KeyRange, ObjectStore, ObjectStoreParams, TransactionMode,
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

const STORE: &str = "files";

type Result<T> = std::result::Result<T, idb::Error>;

async fn database() -> Result<Database> {
    let mut request = Factory::new()?.open("flopsheet", Some(1))?;
    request.on_upgrade_needed(|event| {
        // A failure shows at the store's first use.
        let _ = event
            .database()
            .and_then(|database| database.create_object_store(STORE, ObjectStoreParams::new()));
    });
    request.await
}

async fn store(mode: TransactionMode) -> Result<ObjectStore> {
    database().await?.transaction(&[STORE], mode)?.object_store(STORE)
}

pub(crate) async fn get(id: f64) -> Option<Blob> {
    store(TransactionMode::ReadOnly)
        .await
        .ok()?
        .get(JsValue::from(id))
        .ok()?
        .await
        .ok()??
        .dyn_into()
        .ok()
}

/// Whether it is kept now. A file that is kept already is not written again.
pub(crate) async fn keep(id: f64, blob: &Blob) -> bool {
    let write = async {
        let store = store(TransactionMode::ReadWrite).await?;
        store.put(blob, Some(&id.into()))?;
        store.transaction().await
    };
    get(id).await.is_some() || write.await.is_ok_and(|outcome| outcome.is_committed())
}

/// Deletes those below `limit`, but for the `needed`.
pub(crate) async fn sweep(limit: f64, needed: &[f64]) -> Result<()> {
    let store = store(TransactionMode::ReadWrite).await?;
    let below = KeyRange::upper_bound(&limit.into(), None)?;
    let ids = store.get_all_keys(Some(below.into()), None)?.await?;
    let mut unused =
        ids.into_iter().filter(|id| !id.as_f64().is_some_and(|id| needed.contains(&id)));
    unused.try_for_each(|id| store.delete(id).map(drop))
}
