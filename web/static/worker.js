// The first message brings the page's own code. Every later one is a request for it.

/** @typedef {import("./app.js").App} App */

/**
 * @param {{ glue: string, module: WebAssembly.Module }} code
 * @returns {Promise<App>}
 */
async function start({ glue, module }) {
  /** @type {App} */
  const app = await import(glue);
  await app.default({ module_or_path: module });
  return app;
}

/** @type {Promise<App> | undefined} */
let starting;

addEventListener("message", (/** @type {MessageEvent} */ { data }) => {
  if (starting) {
    // A rejection alone would not reach the page.
    starting.then((app) => app.handle_request(data)).catch(reportError);
  } else {
    starting = start(data);
  }
});
