// The first message brings the page's own code. Every later one is a request for it.

import { start } from "./code.js";

/** @type {ReturnType<typeof start> | undefined} */
let starting;

addEventListener("message", (/** @type {MessageEvent} */ { data }) => {
  if (starting) {
    // A rejection alone would not reach the page.
    starting.then(({ app }) => app.handle_request(data)).catch(reportError);
  } else {
    starting = start(data);
  }
});
