// Times Flopsheet, native and in Chromium, beside its peers, and fails if it misses a target.
// `cargo xtask bench` builds everything, and says where it is.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { check } from "./targets.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {{ ms: number, result: number, megabytes?: number }} Timed */

const ROUNDS = 5;
/** The strategies that plan a step of 1,024 GPUs, with its layout and without. */
const LAID_OUT = ["prime-rl", "best"];
const [python = "", native = "", folder = ""] = process.argv.slice(2);

/** @type {(program: string, ...args: string[]) => string} */
const output = (program, ...args) =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: 1e8 });

/** @type {(...args: string[]) => string} */
const peers = (...args) => output(python, "crates/bench/peers.py", ...args);

/** @type {(name: string, ...shape: number[]) => string} */
function generated(name, ...shape) {
  writeFileSync(join(folder, name), peers("lognormal", ...shape.map(String)));
  return join(folder, name);
}

/** @type {(page: Page, task: string, file: string) => Promise<Timed>} */
function inChromium(page, task, file) {
  const time = (/** @type {string[]} */ [task, json]) => {
    const work = Reflect.get(globalThis, "bench").Work.read(json);
    const runs = [0, 1, 2].map(() => {
      const start = performance.now();
      return { result: work.run(task), ms: performance.now() - start };
    });
    work.free();
    return runs.reduce((best, run) => (run.ms < best.ms ? run : best));
  };
  return page.evaluate(time, [task, readFileSync(file, "utf8")]);
}

const measuredStep = "../shared/reference/steps/lognormal-256-ranks.json";
const million = generated("million.json", 1e6, 1000, 8192, 1);
const step = existsSync(measuredStep)
  ? measuredStep
  : generated("step.json", 8192, 1100, 16384, 256);
console.log(`The step is ${step}`);

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage();
// The glue resolves its own address, which a blank page has none of.
await page.goto(pathToFileURL(folder).href);
await page.addScriptTag({ path: join(folder, "bench.js") });
const module = readFileSync(join(folder, "bench_bg.wasm")).toString("base64");
await page.evaluate(`wasm_bindgen({ module_or_path: "data:application/wasm;base64,${module}" })
  .then(() => { globalThis.bench = wasm_bindgen; })`);

/** @type {Map<string, Timed>} */
const best = new Map();
/** @type {(name: string, timed: Timed) => void} */
function keep(name, timed) {
  if (timed.ms < (best.get(name)?.ms ?? Number.POSITIVE_INFINITY)) best.set(name, timed);
}
for (let round = 0; round < ROUNDS; round += 1) {
  for (const task of ["pack", "microbatch", "step"]) {
    const file = task === "pack" ? million : step;
    for (const peer of task === "pack" ? ["lightbinpack", "seqpacker"] : [`verl-${task}`]) {
      keep(peer, JSON.parse(peers(peer, file)));
    }
    keep(`native ${task}`, JSON.parse(output(native, task, file)));
    keep(`wasm ${task}`, await inChromium(page, task, file));
  }
  for (const task of LAID_OUT.flatMap((strategy) => [`plain-${strategy}`, `layout-${strategy}`])) {
    keep(`native ${task}`, JSON.parse(output(native, task, step)));
    keep(`wasm ${task}`, await inChromium(page, task, step));
  }
}
await browser.close();

/** @type {(name: string) => Timed} */
const of = (name) => best.get(name) ?? { ms: Number.NaN, result: Number.NaN };
for (const [name, { ms, result }] of best) {
  console.log(`${name.padEnd(24)}${ms.toFixed(1).padStart(8)} ms  ${result}`);
}

const [packed, packers] = [of("native pack"), [of("lightbinpack"), of("seqpacker")]];
check(
  "Packing, times as fast",
  Math.min(...packers.map((one) => one.ms)) / packed.ms,
  "at least",
  5,
);
check(
  "Packing, extra bins",
  packed.result - Math.min(...packers.map((one) => one.result)),
  "at most",
  0,
);
check("Packing, peak MB", packed.megabytes ?? Number.NaN, "under", 64);
for (const sync of ["microbatch", "step"]) {
  const [ours, theirs] = [of(`native ${sync}`), of(`verl-${sync}`)];
  check(`best, ${sync} sync, times as fast`, theirs.ms / ours.ms, "at least", 2);
  check(`best, ${sync} sync, cost over verl's`, ours.result / theirs.result, "under", 1);
}
for (const task of ["pack", "microbatch", "step"]) {
  const [wasm, ours] = [of(`wasm ${task}`), of(`native ${task}`)];
  check(`wasm ${task}, times the native time`, wasm.ms / ours.ms, "at most", 2);
  check(
    `wasm ${task}, difference in the result`,
    Math.abs(wasm.result - ours.result),
    "at most",
    0,
  );
}
for (const strategy of LAID_OUT) {
  for (const build of ["native", "wasm"]) {
    const [layout, plain] = [of(`${build} layout-${strategy}`), of(`${build} plain-${strategy}`)];
    check(`${build} ${strategy}, a layout, times none`, layout.ms / plain.ms, "at most", 10);
  }
  const apart = of(`wasm layout-${strategy}`).result - of(`native layout-${strategy}`).result;
  check(`wasm ${strategy}, difference in the seconds`, Math.abs(apart), "at most", 0);
}
