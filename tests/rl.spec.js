import { command, expect, report, test } from "./support.js";

const call = (sheet, name) => sheet.chart("logged").locator(`[data-id="${name}"]`);
const message = (sheet, place) => sheet.page.locator(`#call-${place}-message`);

test.beforeEach(({ sheet }) => sheet.click("RL step"));

test("a GRPO step gives its MBU beside open-instruct's, in the link and in the command", async ({
  sheet,
  stranger,
}) => {
  await expect(sheet.field("Algorithm")).toHaveValue("grpo");
  await sheet.fill({
    "Prompt lengths": JSON.stringify(Array(16).fill(512)),
    "Response lengths": "fixed 256",
    "Samples per prompt": 1,
    "Policy rollout: GPUs": 2,
    "Policy rollout: measured seconds": 2,
    "Policy update: measured seconds": "250 ms",
  });
  const link = await sheet.copy();
  const reviewer = await stranger(link);
  expect(await reviewer.number("actor_mbu_percent")).toBeCloseTo(59.92, 2);
  await expect(call(reviewer, "Policy rollout")).toContainText("215%");
  // 16 sequences of 768 tokens, at 15,009,316,864 FLOPs per token and 524,288 per pair.
  const train = 3 * 16 * (768 * 15009316864 + (768 * 769 * 524288) / 2);
  expect(await reviewer.number("learner_mfu_percent")).toBeCloseTo(
    (100 * train) / (0.25 * 8 * 989e12),
    9,
  );
  await expect(reviewer.chart("engines")).toContainText("All engines finish together");
  await expect(reviewer.chart("roofline")).toContainText("Bandwidth binds decoding");

  await reviewer.shows({ total_flops: report(["run", link]).rl_step.total_flops });
  expect(command(["run", link]).split("\n")[0]).toBe(await reviewer.headline().textContent());
  await reviewer.figure("actor_mbu_percent").click();
  await expect(reviewer.page.getByRole("dialog")).toContainText("2 GPUs × 3350 GB/s");
});

test("the longest response holds its engine back", async ({ sheet }) => {
  await sheet.fill({
    "Prompt lengths": "prompt_tokens,response_tokens\n10,100\n10,50\n10,1000\n10,20",
    "Response lengths": "",
    "Samples per prompt": 2,
    "Policy rollout: GPUs": 2,
  });
  // One engine runs a tenth as many passes as the other.
  await expect(sheet.chart("engines").locator("h3")).toHaveText(
    /^Engines idle 45.0% waiting for engine 1, whose longest response has 1,000 tokens/,
  );
});

test("two pasted lists need no other setting, even after a reload", async ({ sheet, page }) => {
  await page.reload();
  await sheet.settled();
  await sheet.fill({
    "Prompt lengths": "100, 200, 300",
    "Response lengths": "[5, 6, 7, 8, 9, 10]",
  });
  await expect(sheet.page.locator(".detail")).toContainText("6 responses to 3 prompts");
  await expect(sheet.field("Samples per prompt")).toHaveAttribute("placeholder", "2");
});

test("an impossible time is shown as it is, with the least possible", async ({ sheet }) => {
  await sheet.fill({ "Policy rollout: measured seconds": 10 });
  await expect(sheet.headline()).toHaveText(
    /^Policy rollout cannot take 10.0 s: it needs at least/,
  );
  expect(await sheet.number("actor_mbu_percent")).toBeGreaterThan(100);
});

test("PPO adds its calls, and each can have its own model", async ({ sheet, stranger }) => {
  await sheet.fill({ "Policy update: GPUs": 32 });
  await sheet.choose("Algorithm", "ppo");
  await expect(sheet.field("Policy update: GPUs")).toHaveValue("32");
  const before = await call(sheet, "Reward").textContent();
  await sheet.click("Reward");
  await sheet.choose("Model", "qwen3-0.6b");
  await expect(call(sheet, "Reward")).not.toHaveText(before);
  await sheet.click("Add a call");
  await sheet.fill({ Name: "<b>Judge</b>", "Its own sequences": "[100, 200]" });

  const reviewer = await stranger(await sheet.copy());
  await expect(reviewer.chart("logged").locator("tbody tr")).toHaveCount(7);
  await reviewer.edit();
  await expect(reviewer.chart("calls").locator("svg").first()).toContainText("<b>Judge</b>");
  await reviewer.shows({
    total_flops: await sheet.figure("total_flops").getAttribute("data-value"),
  });
  await reviewer.click("Reward");
  await expect(reviewer.field("Model")).toHaveValue("qwen3-0.6b");
  await reviewer.click("Remove this call");
  await expect(call(reviewer, "Reward")).toHaveCount(0);
});

test("a bad value gets a message beside it, and is never dropped from the link in silence", async ({
  sheet,
  page,
}) => {
  await sheet.fill({ "Reference: measured seconds": -1 });
  await expect(message(sheet, 1)).toContainText("cannot be -1");
  await sheet.fill({ "Reference: measured seconds": "" });
  await sheet.click("Policy rollout");
  await sheet.fill({ "GPUs per engine": 3 });
  await expect(message(sheet, 0)).toContainText("8 GPUs cannot be divided into engines of 3");
  await sheet.fill({
    "GPUs per engine": 2,
    "Prompts per step": 64,
    "Samples per prompt": 8,
    "Response lengths": "[5, 6, 7]",
  });
  await expect(page.locator("#responses-message")).toContainText("need 512 responses, not 3");
  await expect(page.locator("main")).toHaveAttribute("data-state", "stale");

  await sheet.click("Overview");
  await expect(page.getByRole("alert")).toContainText("The link leaves out the RL step view");
  await sheet.click("Go there");
  await expect(sheet.field("Response lengths")).toHaveValue("[5, 6, 7]");
});

test("a table of prompts and responses takes the place of the example's responses", async ({
  sheet,
  page,
}) => {
  await sheet.click("RL step");
  await expect(page.locator("#responses-reading")).toContainText("the example's");
  await sheet.fill({ "Prompt lengths": "prompt,response\n100,7\n200,9" });
  await expect(sheet.field("Response lengths")).toHaveValue("");
  await expect(page.locator("#responses-reading")).toHaveText("Taken from the prompts' table.");
  await sheet.fill({ "Response lengths": "[5, 6]" });
  await expect(page.locator("#responses-reading")).toContainText("take the place of the responses");
});
