// Starts Flopsheet's WebAssembly, for the page and for its worker alike. The build splits it in two:
// what the first view runs, and a part that is fetched only once something needs it.

/** @typedef {import("./app.js").App} App */
/** @typedef {{ glue: string, module: WebAssembly.Module, later: string }} Code */

/**
 * @param {string} address
 * @returns {Promise<WebAssembly.Module>}
 */
export async function compile(address) {
  const response = await fetch(address);
  // Streaming needs the right media type, which a plain file server may not send.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/**
 * For a call that is already under way, and so cannot wait. The page fetches ahead, so this is for the worker.
 * @param {string} address
 * @returns {WebAssembly.Module}
 */
function compileNow(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  // A page may ask for nothing but text in this way. This encoding keeps each byte in a character.
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  return new WebAssembly.Module(
    Uint8Array.from(request.responseText, (byte) => byte.charCodeAt(0)),
  );
}

/**
 * @param {Code} code
 * @returns {Promise<{ app: App, fetchLater: () => Promise<void> }>}
 */
export async function start({ glue, module, later }) {
  /** @type {WebAssembly.Exports | undefined} */
  let rest;
  const join = (/** @type {WebAssembly.Module} */ second) => {
    rest ??= new WebAssembly.Instance(second, { first }).exports;
    return rest;
  };
  const forward =
    (/** @type {string} */ name) =>
    (/** @type {unknown[]} */ ...values) =>
      /** @type {Function} */ ((rest ?? join(compileNow(later)))[name])(...values);
  const names = WebAssembly.Module.imports(module).filter((one) => one.module === "later");

  /** @type {App} */
  const app = await import(glue);
  const first = await app.instantiate(
    module,
    Object.fromEntries(names.map(({ name }) => [name, forward(name)])),
  );
  const fetchLater = async () => {
    if (!rest) join(await compile(later));
  };
  return { app, fetchLater };
}
