//! Flopsheet's page and its worker, in one WebAssembly module. It holds no formula.

mod app;
mod browser;
mod document;
mod engine;
mod examples;
mod form;
mod header;
mod inputs;
mod keeping;
mod lessons;
mod messages;
mod page;
mod reader;
mod state;
mod widgets;
mod wire;
mod worker;

use wasm_bindgen::prelude::*;

/// Draws the page. `spawn_worker` returns a new worker that runs this same module, and
/// `spawn_reader` one that reads dataset files.
#[wasm_bindgen]
pub fn start_page(spawn_worker: js_sys::Function, spawn_reader: js_sys::Function) {
    yew::Renderer::<app::App>::with_props(app::AppProps { spawn_worker, spawn_reader }).render();
}

/// Takes one message in the worker.
#[wasm_bindgen]
pub fn handle_request(request: JsValue) -> Result<(), JsValue> {
    worker::handle(wire::decode(request).ok_or("a request could not be read")?);
    Ok(())
}
