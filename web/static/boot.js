// Compiles the WebAssembly once, for the page and for its worker. The worker is handed this very
// module, so a cached file from an older release can never pair it with other code.

import { compile, start } from "./code.js";

const splash = /** @type {HTMLElement} */ (document.getElementById("splash"));
const script = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]"));
const [glue, wasm] = [script.dataset.glue, script.dataset.wasm].map(
  (name) => new URL(name ?? "", location.href).href,
);

try {
  const code = {
    glue,
    module: await compile(wasm),
    later: wasm.replace(/_bg\.wasm$/, "_later.wasm"),
  };
  const { app, fetchLater } = await start(code);
  splash.remove();
  const spawnWorker = () => {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.postMessage(code);
    return worker;
  };
  app.start_page(spawnWorker, fetchLater);
  // Plain HTTP and some private windows allow none. The page then needs the network, as any does.
  navigator.serviceWorker?.register("offline.js").catch(() => {});
} catch (error) {
  splash.textContent = "Flopsheet could not start. Check the connection, and reload the page.";
  reportError(error);
}
