// Node can read the module from disk, so there the functions work as soon as they are imported.

import { readFileSync } from "node:fs";
import { initSync } from "./flopsheet.js";

initSync({ module: readFileSync(new URL("flopsheet_bg.wasm", import.meta.url)) });

export * from "./flopsheet.js";
export { default } from "./flopsheet.js";
