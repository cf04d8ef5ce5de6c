import { readFileSync } from "node:fs";
import { expect, path, report, test, text } from "./support.js";

const api = await import(new URL("../pkg/flopsheet.js", import.meta.url).href);
api.initSync({ module: readFileSync(path("../pkg/flopsheet_bg.wasm")) });

const CONFIG = path("fixtures/config.json");

/** With every number as a float and as its digits, so that neither kind of difference hides. */
const comparable = (value) =>
  JSON.parse(
    JSON.stringify(value, (_, one) => {
      const isCount = typeof one === "bigint" || (typeof one === "string" && /^\d+$/.test(one));
      const isFloat =
        typeof one === "number" || (typeof one === "string" && /^\d[\d.e+-]*$/.test(one));
      return isCount ? String(one) : isFloat ? String(Number(one)) : one;
    }),
  );

test("each function returns what the command prints", () => {
  const [model, lengths] = [JSON.parse(text(CONFIG)), "rl-rollouts"];
  const scenario = {
    model,
    lengths,
    settings: { capacity: 32768, ranks: 8, batch: 300, training: { mode: "lora" } },
  };
  const plan = [
    "plan",
    "--model",
    CONFIG,
    ..."--lengths rl-rollouts --capacity 32k --ranks 8 --batch 300 --mode lora".split(" "),
  ];
  for (const [returned, printed] of [
    [api.model({ model: text(CONFIG) }), report(["model", CONFIG])],
    [api.lengths({ lengths: [5, 9] }), report(["lengths", "-"], "[5, 9]")],
    [
      api.pack({ lengths, packing: { capacity: 9000 } }),
      report(["pack", "--lengths", lengths, "--capacity", "9000", "--assignment"]),
    ],
    [api.plan(scenario), report(plan)],
    [api.run({ saved: api.link(scenario) }).steps, report(plan).steps],
  ]) {
    expect(comparable(returned)).toEqual(comparable(printed));
  }
});

test("counts are BigInts, past 2^64 too", () => {
  const { forward_flops } = api.flops({
    model: "llama-3.1-8b",
    lengths: "fixed 32k sequences=1e9",
  });
  expect(forward_flops).toBe(773308861644800n * 10n ** 9n);
});

test("an alternative settles a doubtful text", () => {
  const text = "1,500";
  const thousands = expect.arrayContaining([expect.objectContaining({ id: "thousands" })]);
  expect(() => api.lengths({ lengths: text })).toThrow(
    expect.objectContaining({ alternatives: thousands }),
  );
  expect(api.lengths({ lengths: { text, read_as: "thousands" } }).tokens).toBe(1500n);
});

test("a refusal is thrown with its field, and a misspelt key is not ignored", () => {
  const plan = (settings) => () => api.plan({ model: "qwen3-8b", lengths: [1], settings });
  expect(plan({ capacity: 8, ranks: 0 })).toThrow(expect.objectContaining({ field: "ranks" }));
  expect(plan({ capacity: 8, ranks: 1, synk: "step" })).toThrow(/unknown field `synk`/);
});
