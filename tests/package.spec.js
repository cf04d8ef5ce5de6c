import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, path, report, test, text } from "./support.js";

const PLAN =
  "plan --model qwen3-8b --lengths chat --capacity 8k --ranks 3 --batch 40 --steps 2".split(" ");
const SCENARIO = {
  model: "qwen3-8b",
  lengths: "chat",
  settings: { capacity: 8192, ranks: 3, batch: 40, steps: 2 },
};

let folder;
const run = (program, ...args) =>
  execFileSync(program, args, { cwd: folder, encoding: "utf8", maxBuffer: 1e9 });
const node = (script) => run("node", "--input-type=module", "--eval", script).trim();

test.describe.configure({ mode: "serial" });
test.beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "flopsheet-"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  run(
    "npm",
    "install",
    "--offline",
    "--no-audit",
    `./${run("npm", "pack", "--silent", path("../pkg")).trim()}`,
  );
});
test.afterAll(() => rmSync(folder, { recursive: true }));

test("installed in an empty folder, the package gives the command's figures in Node", () => {
  const printed = node(
    `import { plan } from "flopsheet"; console.log(String(plan(${JSON.stringify(SCENARIO)}).steps[1].step_cost));`,
  );
  expect(printed).toBe(report(PLAN).steps[1].step_cost);
});

test("and in a browser", async ({ page, baseURL }) => {
  await page.route("**/installed/*", (route) => {
    const name = route.request().url().split("/").pop();
    const contentType = { js: "text/javascript", wasm: "application/wasm" }[name.split(".").pop()];
    return route.fulfill(
      contentType
        ? { contentType, body: readFileSync(join(folder, "node_modules/flopsheet", name)) }
        : { contentType: "text/html", body: "" },
    );
  });
  await page.goto(`${baseURL}installed/page`);
  const cost = await page.evaluate(async (scenario) => {
    const { default: init, plan } = await import(new URL("flopsheet.js", location.href));
    await init();
    return String(plan(scenario).steps[1].step_cost);
  }, SCENARIO);
  expect(cost).toBe(report(PLAN).steps[1].step_cost);
});

test("its types take real answers, and refuse a wrong input", () => {
  const saved = (view) => ({ saved: text(path(`../crates/core/tests/links/v1-view-${view}.txt`)) });
  const layout = { hardware: { device: "h100-sxm" }, parallelism: { cp: 2, pp: 2 } };
  const laidOut = { ...SCENARIO, settings: { ...SCENARIO.settings, ...layout } };
  const calls = [
    ["model", { model: "qwen3-8b" }],
    ["lengths", { lengths: [5, 9] }],
    ["flops", { model: "qwen3-8b", lengths: [5], training: { mode: "lora" } }],
    ["pack", { lengths: [5, 9], packing: { capacity: 10 } }],
    ["plan", SCENARIO],
    ["plan", laidOut],
    ["trace", laidOut],
    ["compare", { scenario: SCENARIO }],
    ["calibrate", { timings: "13,100\n25,100 100\n44,200\n55,200 100\n95,300" }],
    ...["utilization", "rl-step", "pinned"].map((view) => ["run", saved(view)]),
  ];
  // Each real answer is written out as a literal, with a spread so that further keys are allowed.
  const answers = JSON.parse(
    node(`
    import * as api from "flopsheet";
    const literal = (one) =>
      typeof one === "bigint" ? one + "n"
      : Array.isArray(one) ? "[" + one.slice(0, 2).map(literal) + "]"
      : one && typeof one === "object" ? "{...{" + Object.entries(one).map(([key, value]) => JSON.stringify(key) + ":" + literal(value)) + "}}"
      : JSON.stringify(one);
    console.log(JSON.stringify(${JSON.stringify(calls)}.map(([name, input]) => literal(api[name](input)))));`),
  );
  const lines = calls.map(
    ([name, input], place) =>
      `let answer${place} = api.${name}(${JSON.stringify(input)}); answer${place} = ${answers[place]};`,
  );
  const wrong = [
    "// @ts-expect-error",
    'api.plan({ model: "qwen3-8b", lengths: [1], settings: { capacity: 8 } });',
    "// @ts-expect-error",
    "const cost: number = answer4.steps[0].step_cost;",
  ];
  writeFileSync(
    join(folder, "use.ts"),
    ['import * as api from "flopsheet";', ...lines, ...wrong].join("\n"),
  );
  const errors = () => {
    try {
      return run(
        path("../node_modules/.bin/tsc"),
        ..."use.ts --noEmit --strict --module nodenext --target es2022".split(" "),
      );
    } catch (failure) {
      return failure.stdout.slice(0, 3000) || failure.message;
    }
  };
  expect(errors()).toBe("");
});
