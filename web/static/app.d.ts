/** What `web/src/lib.rs` exports, by way of wasm-bindgen, and what the build adds to that. */
export interface App {
  instantiate(
    module: WebAssembly.Module,
    later: WebAssembly.ModuleImports,
  ): Promise<WebAssembly.Exports>;
  start_page(spawnWorker: () => Worker, fetchLater: () => Promise<void>): void;
  handle_request(request: unknown): void;
}
