// Times edits of the page in Chromium, and fails if they miss a target.
// `cargo xtask bench page` builds and serves this site and the released one, and says where they are.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { timeLoading, timeRanks } from "./stopwatch.js";
import { check } from "./targets.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("./stopwatch.js").Times} Times */

const EXAMPLE_EDITS = 21;
const LARGE_EDITS = 3;
const LENGTHS = 10_000_000;
/** Above the example's 16. Each edit adds one, so that no page has the answer already. */
const FIRST_RANKS = 17;

const [current = "", released = "", folder = ""] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

/** @type {(site: string) => Promise<Page>} */
async function open(site) {
  const viewport = { width: 1440, height: 900 };
  // A service worker would be filling its cache during the first edits.
  const page = await browser.newPage({ viewport, serviceWorkers: "block" });
  await page.goto(site);
  await page.locator("main[data-state=ready]").waitFor();
  return page;
}

/** @type {(edits: Times[], until: keyof Times) => number} */
function median(edits, until) {
  const sorted = edits.map((times) => times[until]).sort((one, other) => one - other);
  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}

/** @type {(what: string, ms: number) => void} */
const print = (what, ms) => console.log(`${what.padEnd(56)}${ms.toFixed(1).padStart(10)} ms`);

/** Lengths from 64 to 4,096, even on a log scale and equal in every run, one per line. */
function writeLengths() {
  let state = 1;
  const lengths = Uint16Array.from({ length: LENGTHS }, () => {
    state = (state * 48271) % 2147483647;
    return Math.round(64 * 64 ** (state / 2147483647));
  });
  const path = join(folder, "lengths.txt");
  writeFileSync(path, lengths.join("\n"));
  return { path, tokens: lengths.reduce((sum, length) => sum + length, 0) };
}

async function editTheExample() {
  /** @type {(site: string) => Promise<{ page: Page, edits: Times[] }>} */
  const side = async (site) => ({ page: await open(site), edits: [] });
  const [ours, theirs, plain] = [await side(current), await side(released), await side(current)];
  await plain.page.locator("summary", { hasText: "Hardware" }).click();
  await plain.page.getByLabel("Device", { exact: true }).selectOption("");
  await plain.page.locator("[data-offer=device]").waitFor();
  await plain.page.locator("summary", { hasText: "Hardware" }).click();
  await plain.page.locator("main[data-state=ready]").waitFor();
  const sides = [ours, theirs, plain];
  for (let edit = 0; edit < EXAMPLE_EDITS; edit += 1) {
    const first = edit % sides.length;
    for (const { page, edits } of [...sides.slice(first), ...sides.slice(0, first)]) {
      edits.push(await timeRanks(page, FIRST_RANKS + edit));
    }
  }
  await Promise.all(sides.map(({ page }) => page.close()));
  const [now, before] = [median(ours.edits, "redrawn"), median(theirs.edits, "redrawn")];
  const withoutDevice = median(plain.edits, "redrawn");
  print("The example: an edit, to redrawn charts", now);
  print("The example, as released: an edit, to redrawn charts", before);
  print("The example, with no device: an edit, to redrawn charts", withoutDevice);
  check("An edit, times the released time", now / before, "at most", 0.5);
  check("An edit, times that with no device", now / withoutDevice, "at most", 1.2);
}

async function editWithManyLengths() {
  const page = await open(current);
  await page.getByLabel(/^Sequences (per|a) step$/).fill("512");
  await page.locator("main[data-state=ready]").waitFor();
  const loading = await timeLoading(page, writeLengths());
  const edits = [];
  for (let edit = 0; edit < LARGE_EDITS; edit += 1) {
    edits.push(await timeRanks(page, FIRST_RANKS + edit));
  }
  const [redrawn, ready] = [median(edits, "redrawn"), median(edits, "ready")];
  print("10 million lengths: loading, to redrawn charts", loading.redrawn);
  print("10 million lengths: loading, to ready", loading.ready);
  print("10 million lengths: an edit, to redrawn charts", redrawn);
  print("10 million lengths: an edit, to ready", ready);
  check("An edit to redrawn charts, times the loading", redrawn / loading.ready, "under", 0.1);
  check("An edit to ready, times the loading", ready / loading.ready, "under", 0.1);
}

await editTheExample();
await editWithManyLengths();
await browser.close();
