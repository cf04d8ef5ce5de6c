import { createServer } from "node:http";
import { expect, path, report, test, text } from "./support.js";

const CONFIG = text(path("fixtures/config.json"));

test("presets are searched, and the layers are shown by kind", async ({ sheet, page }) => {
  await sheet.field("Model preset or Hub id").fill("gemma 27");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText(["Gemma 3 27B"]);
  await page.getByRole("listbox").getByRole("option").click();
  await sheet.shows({ params_total: 27009346304 });
  await expect(page.locator("#model-reading li")).toHaveText([
    "52 × GQA 32/16, window 1,024 · MLP 21,504",
    "10 × GQA 32/16 · MLP 21,504",
  ]);
  await expect(page.locator("#model-reading [data-mark]")).toHaveCount(62);
});

test("the form edits the model, and keeps a wrong value to be fixed", async ({ sheet }) => {
  await sheet.unfold("Edit dimensions");
  await sheet.fill({ num_key_value_heads: 32 });
  const wider = 8030261248 + 32 * 2 * 4096 * 24 * 128;
  await sheet.shows({ params_total: wider });
  await expect(sheet.field("Model config")).toHaveValue(/"num_key_value_heads": 32/);
  await sheet.field("tie_word_embeddings").check();
  await sheet.shows({ params_total: wider - 128256 * 4096 });

  await sheet.fill({ num_key_value_heads: "3x" });
  await expect(sheet.field("Model config")).toHaveAccessibleDescription(
    /num_key_value_heads is the text “3x”/,
  );
  await expect(sheet.field("num_key_value_heads")).toHaveValue("3x");
  await sheet.pickModel("qwen3 30b");
  await expect(sheet.field("num_key_value_heads")).toHaveValue("4");
});

test("every figure opens to its formula and exact value", async ({ sheet, page }) => {
  const dialog = page.getByRole("dialog");
  await sheet.pickModel("nemotron");
  await expect(sheet.figure("recurrence_estimate_flops")).toBeVisible();
  for (const figure of await page.locator("[data-figure]").all()) {
    const value = await figure.getAttribute("data-value");
    await figure.click();
    const exact = /^\d+$/.test(value) ? BigInt(value).toLocaleString("en-US") : /\d\.\d{6}/;
    await expect(dialog.locator("tfoot")).toContainText(exact);
    await page.keyboard.press("Escape");
    await expect(dialog).toBeHidden();
  }
});

test("a bar opens to its formula, with this scenario's numbers", async ({ sheet, page }) => {
  await sheet.fill({ "Sequence lengths": "[2048]" });
  await sheet.chart("flops").locator('[data-mark="0"]').first().click();
  const working = "32 layers × 4,096 in × 14,336 out × 2 FLOPs × 2,048 tokens × 3 passes";
  await expect(page.getByRole("dialog")).toContainText(working);
  await expect(page.getByRole("dialog").locator("tfoot")).toContainText("69,269,232,549,888");
});

test("an unknown family is marked as a guess, here and through a link", async ({
  sheet,
  stranger,
}) => {
  await sheet.fill({
    "Model config": JSON.stringify({ ...JSON.parse(CONFIG), model_type: "novel", wormholes: 3 }),
  });
  for (const { page } of [sheet, await stranger(await sheet.copy())]) {
    await expect(page.getByText("Model guessed")).toBeVisible();
    await expect(page.locator("#model-reading")).toContainText(
      /read as qwen3_moe.*Not understood.*wormholes/s,
    );
  }
  await sheet.fill({ "Model config": '{"model_type": "t5", "is_encoder_decoder": true}' });
  await expect(sheet.field("Model config")).toHaveAccessibleDescription(/cannot be priced/);
});

test("a Hub id is fetched only on request, and each failure has its message", async ({
  sheet,
  page,
}) => {
  const answers = {
    open: [200],
    gated: [401, "GatedRepo"],
    missing: [401],
    adapter: [404, "EntryNotFound"],
  };
  const asked = [];
  const hub = createServer((request, response) => {
    asked.push(request.url);
    const [status, code = ""] = answers[request.url.split("/")[2]];
    const shared = {
      "Access-Control-Allow-Origin": "*",
      "Access-Control-Expose-Headers": "X-Error-Code",
    };
    response
      .writeHead(status, { ...shared, "X-Error-Code": code, Connection: "close" })
      .end(CONFIG);
  });
  await new Promise((listening) => hub.listen(0, "127.0.0.1", listening));
  await page.route("https://huggingface.co/**", async (route) => {
    const url = `http://127.0.0.1:${hub.address().port}${new URL(route.request().url()).pathname}`;
    await (url.includes("offline")
      ? route.abort()
      : route.fulfill({ response: await route.fetch({ url }) }));
  });

  const before = await sheet.field("Model config").inputValue();
  await sheet.field("Model preset or Hub id").fill("acme/open");
  await expect(page.getByRole("option", { name: "Fetch acme/open" })).toBeVisible();
  for (const [name, message] of [
    ["gated", /is gated/],
    ["missing", /no public model/],
    ["adapter", /has no config/],
    ["offline", /cannot be reached/],
  ]) {
    await sheet.pickModel(`acme/${name}`);
    await expect(sheet.field("Model config")).toHaveAccessibleDescription(message);
    await expect(sheet.field("Model config")).toHaveValue(before);
  }
  expect(asked).toEqual(
    ["gated", "missing", "adapter"].map((name) => `/acme/${name}/resolve/main/config.json`),
  );

  await sheet.fill({ "Model config": "https://huggingface.co/acme/open/blob/main/config.json" });
  await sheet.button("Fetch this model from huggingface.co").click();
  await sheet.shows({ params_total: report(["model", "-"], CONFIG).params_total });
  hub.close();
});

test("the number of layers can be typed digit by digit, and a list of layers follows", async ({
  sheet,
  page,
}) => {
  const config = JSON.parse(text(path("fixtures/config.json")));
  const kinds = (depth) =>
    Array.from({ length: depth }, (_, layer) =>
      layer % 4 === 3 ? "full_attention" : "sliding_attention",
    );
  await sheet.fill({
    "Model config": JSON.stringify({
      ...config,
      model_type: "gemma3_text",
      num_hidden_layers: 8,
      sliding_window: 512,
      layer_types: kinds(8),
    }),
  });
  await sheet.unfold("Edit dimensions");
  for (const [key, digits] of [
    ["num_hidden_layers", "24"],
    ["sliding_window", "1024"],
  ]) {
    await sheet.field(key).fill("");
    for (const digit of digits) {
      await sheet.settled();
      await page.keyboard.type(digit);
    }
    await expect(sheet.field(key)).toHaveValue(digits);
    await expect(sheet.field(key)).toBeFocused();
  }
  await expect(page.locator("main")).toHaveAttribute("data-state", "ready");
  expect(JSON.parse(await sheet.field("Model config").inputValue()).layer_types).toEqual(kinds(24));
});

test("a link keeps the warning about sizes that were assumed", async ({ sheet, stranger }) => {
  await sheet.fill({ "Model config": '{"model_type": "llama", "hidden_size": 1024}' });
  const reviewer = await stranger(await sheet.copy());
  await expect(
    reviewer.chart("assumptions").getByText("taken from llama's defaults: num_hidden_layers = 32"),
  ).toBeVisible();
});

test("a size keeps the focus while its refusal comes and goes", async ({ sheet, page }) => {
  await sheet.unfold("Edit dimensions");
  for (const [key, keys] of [
    ["hidden_size", "5120"],
    ["num_attention_heads", "40"],
    ["intermediate_size", "14,336"],
  ]) {
    await sheet.field(key).selectText();
    for (const one of keys) {
      await page.keyboard.type(one);
      await sheet.settled();
    }
    await expect(sheet.field(key)).toHaveValue(keys);
    await expect(sheet.field(key)).toBeFocused();
  }
});

test("a guess that would miss the experts is refused, and the config stays", async ({ sheet }) => {
  const config = JSON.stringify({ ...JSON.parse(CONFIG), model_type: "novel", moe_k: 6 });
  await sheet.fill({ "Model config": config });
  await expect(sheet.field("Model config")).toHaveAccessibleDescription(/suggest experts.*moe_k/s);
  await expect(sheet.field("Model config")).toHaveValue(config);
});

test("a derived count says so, and compressed attention shows its layers", async ({
  sheet,
  page,
}) => {
  const { config, params_total } = JSON.parse(
    text(path("../crates/core/tests/models/chatglm.json")),
  );
  await sheet.fill({ "Model config": JSON.stringify(config) });
  await sheet.shows({ params_total });
  await expect(page.locator("#model-reading")).toContainText("Derived from the model's own code");
  await sheet.pickModel("v4 flash");
  await sheet.shows({ params_total: 284332230231 });
  await expect(page.locator("#model-reading")).toContainText("top 512 pools of 4");
});
