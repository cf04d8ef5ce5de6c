import { expect, path, reference, report, test, text } from "./support.js";

const CONFIG = path("fixtures/config.json");
const HISTOGRAM = path("fixtures/histogram.csv");
const EXAMPLE =
  "plan --model llama-3.1-8b --lengths long-chat --capacity 128k --ranks 16 --gpus-per-rank 8 --batch 512 --device h100-sxm --recompute full".split(
    " ",
  );

async function agreesWithTheCommand(sheet, config, lengths) {
  await sheet.fill({
    "Model config": text(config),
    "Sequence lengths": text(lengths),
    "Bin capacity": 131072,
    Ranks: 16,
    "GPUs per rank": 1,
    "Sequences per step": 256,
  });
  const options =
    "--capacity 131072 --ranks 16 --batch 256 --device h100-sxm --recompute full".split(" ");
  await sheet.showsReport(report(["plan", "--model", config, "--lengths", lengths, ...options]));
  for (const name of ["flops", "bins", "ranks"]) {
    await expect(sheet.chart(name).locator("svg [data-mark]").first()).toBeVisible();
  }
}

test("a real config and real lengths give the command's figures", async ({ sheet }) => {
  const config = reference("models/llama-3.1-8b.json");
  await agreesWithTheCommand(sheet, config, reference("lengths/mooncake-conversation.csv"));
  await sheet.shows({ params_total: 8030261248, tokens: 148915871 });
});

test("our own config and lengths give the command's figures", async ({ sheet }) => {
  await agreesWithTheCommand(sheet, CONFIG, HISTOGRAM);
  await sheet.shows({ params_total: 1277207040, tokens: 14949472 });
});

test("it opens on a worked example, and asks nothing of anyone", async ({ sheet, page }) => {
  await sheet.showsReport(report(EXAMPLE));
  await expect(
    page.getByRole("heading", {
      name: /^A step takes about [\d.]+ s, and ranks wait for [\d.]+% of it\.$/,
    }),
  ).toBeVisible();
  await expect(page.getByText("16 ranks × 8 GPUs")).toBeVisible();
  await expect(sheet.chart("ranks").locator("rect.ink-hatch")).toHaveCount(16);
  await expect(sheet.chart("ranks")).toContainText("estimated time");
  const origins = await page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => new URL(name).origin),
  );
  expect(new Set(origins)).toEqual(new Set([new URL(page.url()).origin]));
});

test("each way to balance and to wait gives the command's figures", async ({ sheet }) => {
  for (const [balance, sync] of [
    ["n2", "step"],
    ["tokens", "microbatch"],
    ["flops", "step"],
  ]) {
    await sheet.choose("Balance by", balance);
    await sheet.choose("When ranks wait", sync);
    await sheet.showsReport(report([...EXAMPLE, "--balance-by", balance, "--sync", sync]));
  }
});

test("the user steps through the steps and jumps to the worst", async ({ sheet }) => {
  const expected = report(EXAMPLE);
  await sheet.button("Next step").dblclick();
  await sheet.showsReport(expected, 2);
  await sheet.button("Previous step").click();
  await sheet.showsReport(expected, 1);
  await sheet.settled();
  await sheet.button("Worst step").click();
  await sheet.showsReport(expected, Number(expected.summary.worst_step));
  await sheet.chart("steps").locator('[data-mark="20"]').click();
  await sheet.showsReport(expected, 20);
});

test("what a long sequence loses is always shown", async ({ sheet, page }) => {
  const losses = page.locator("[data-lost-tokens]");
  await sheet.fill({ "Sequence lengths": "130\n0\n20\n100", "Bin capacity": 100, Ranks: 2 });
  await expect(losses).toHaveText("1 sequence truncated: 30 tokens lost (12.0%).");
  await expect(page.getByText("1 empty row")).toBeVisible();
  await sheet.choose("Above capacity", "drop");
  await expect(losses).toHaveText("1 sequence dropped: 130 tokens lost (52.0%).");
  await expect(page.getByRole("heading", { name: /^This capacity loses 52.0%/ })).toBeVisible();
  await sheet.choose("Above capacity", "split");
  await expect(losses).toContainText("1 sequence split");
  await sheet.choose("Above capacity", "refuse");
  await expect(sheet.field("Bin capacity")).toHaveAccessibleDescription(/Raise it to 130/);
});

test("pointing at a sequence gives detail and lights it up elsewhere", async ({ sheet, page }) => {
  await sheet.fill({ "Sequence lengths": "[700, 900, 800]", "Bin capacity": 1000, Ranks: 2 });
  await sheet.chart("bins").locator('[data-is="sequence0"]').first().hover();
  await expect(page.locator(".tooltip:not(:empty)")).toContainText(/Sequence 1\s*Tokens\s*900/);
  await expect(sheet.chart("bins").locator('.lit[data-is="sequence0"]')).toHaveCount(2);
  await expect(sheet.chart("ranks").locator(".lit")).toHaveCount(1);
  await expect(sheet.chart("ranks").locator("rect.ink-filler")).toHaveCount(1);
  await page.mouse.move(0, 0);
  await expect(page.locator(".lit")).toHaveCount(0);
});

test("a chart can be read by keyboard, and as a table", async ({ sheet, page }) => {
  await sheet.chart("ranks").getByRole("application").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight"]) {
    await page.keyboard.press(key);
  }
  await expect(page.locator(".tooltip:not(:empty)")).toContainText("Rank 1, micro-batch 1");
  await sheet.chart("ranks").getByText("Table and export").click();
  await expect(sheet.chart("ranks").locator("tbody tr")).toHaveCount(16);
});

test("thousands of ranks are drawn in groups, and the chart says so", async ({ sheet }) => {
  await sheet.fill({
    "Sequence lengths": "lognormal 900 1 cap=4k sequences=40000",
    "Bin capacity": "4k",
    Ranks: 2048,
    "Sequences per step": "",
  });
  await expect(sheet.chart("ranks")).toContainText("Each row stands for 32 ranks");
  await expect(sheet.chart("bins")).toContainText("Each row stands for");
});
