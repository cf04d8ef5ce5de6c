import { command, expect, report, test, text } from "./support.js";

const JOB =
  "--model llama-3.1-8b --lengths long-chat --capacity 128k --batch 512 --recompute full --steps 1";
const planned = (flags) => report(["plan", ...`${JOB} ${flags}`.split(" ")]).steps[0];
const title = (sheet, name, place = 0) => sheet.chart(name).locator("h3").nth(place);

async function layOut(sheet, sizes) {
  await sheet.unfold("Parallelism");
  await sheet.fill(sizes);
}

test("the example has its seconds, with a band, tokens per second and MFU", async ({ sheet }) => {
  const { time } = planned("--ranks 16 --device h100-sxm --gpus-per-rank 8");
  expect(await sheet.number("step_seconds")).toBe(Number(time.seconds));
  expect(await sheet.number("step_mfu_percent")).toBe(Number(time.mfu_percent));
  expect(await sheet.number("step_tokens_per_second")).toBe(Number(time.tokens_per_second));
  const band = [time.low, time.high].map((end) => Number(end).toPrecision(3)).join(" to ");
  await expect(sheet.page.locator(".tiles")).toContainText(band);
  const parts = Object.values(time.breakdown).filter((seconds) => Number(seconds) > 0);
  await expect(sheet.chart("seconds").locator("[data-mark]")).toHaveCount(parts.length);
});

test("the evidence is one click away, with its sources and what it lacks", async ({ sheet }) => {
  await sheet.unfold("How far to trust it:");
  await expect(sheet.chart("seconds").locator("circle[data-mark]")).toHaveCount(120);
  await expect(sheet.chart("seconds")).toContainText("mosaicml/llm-foundry");
  await expect(sheet.chart("seconds")).toContainText("healthy NVIDIA runs");
});

test("experts and a device with no run are marked as rough", async ({ sheet, page }) => {
  const badge = page.locator(".badge .term", { hasText: "Rough time" });
  await expect(badge).toHaveCount(0);
  await sheet.unfold("Hardware");
  await sheet.choose("Device", "mi300x");
  await expect(badge).toHaveAttribute("aria-description", /MI300X/);
  await sheet.pickModel("qwen3-30b-a3b");
  await expect(badge).toHaveAttribute("aria-description", /experts/);
});

test("one measured step anchors the estimate, for a reviewer too", async ({ sheet, stranger }) => {
  const mean = () => sheet.number("step_seconds.mean");
  const before = await mean();
  await sheet.fill({ "Measured step time": 30000 });
  await expect(sheet.field("Measured step time")).toHaveAccessibleDescription(/Check its unit/);
  await sheet.fill({ "Measured step time": 30 });
  await sheet.click("Anchor to it");
  expect(await mean()).toBeCloseTo(30, 2);
  const reviewer = await stranger(await sheet.copy());
  expect(await reviewer.number("step_seconds.mean")).toBeCloseTo(30, 2);
  await sheet.click("Remove the anchor");
  expect(await mean()).toBe(before);
});

test("a rank opens to its stages, and a micro-batch to its shards", async ({ sheet, stranger }) => {
  await layOut(sheet, { Ranks: 4, "Context parallel": 4, "Pipeline parallel": 4 });
  const step = planned("--ranks 4 --device h100-sxm --tp 8 --cp 4 --pp 4");
  expect(await sheet.number("step_seconds")).toBe(Number(step.step_seconds));
  // The second block of the third row.
  await sheet.chart("ranks").locator("[data-row='2']").nth(2).click();
  await expect(sheet.chart("inside")).toContainText("Stages of rank 2");
  await expect(title(sheet, "inside")).toContainText(/its bubble is [\d.]+%, against/);
  const reviewer = await stranger(await sheet.copy());
  await expect(reviewer.chart("inside")).toContainText("Shards of rank 2, micro-batch 2");
  const most = Math.max(...step.shards[2][1].map((shard) => Number(shard.pairs)));
  await reviewer.shows({ all_gather_pairs: most });
});

test("another layout takes the time that its row promised", async ({ sheet }) => {
  await layOut(sheet, { "Context parallel": 4 });
  const row = sheet.chart("inside").locator("[data-id='cp_layout=zigzag-document']");
  const promised = Number(await row.locator("td").first().getAttribute("data-value"));
  expect(promised).toBeLessThan(await sheet.number("step_seconds"));
  await sheet.click("Use Context layout: Zigzag by document");
  expect(await sheet.number("step_seconds")).toBe(promised);
});

test("a layout that cannot run is refused, with the nearest that can", async ({ sheet }) => {
  await layOut(sheet, { "Tensor parallel": 1, "Context parallel": 7 });
  await sheet.choose("Context layout", "ulysses");
  await expect(sheet.field("Context parallel")).toHaveAccessibleDescription(/context parallel 8/);
});

test("the offer of a better plan is in seconds, and one click takes it", async ({
  sheet,
  page,
}) => {
  const flags = "--ranks 16 --device h100-sxm --gpus-per-rank 8";
  const [own, best] = [flags, `${flags} --strategy best`].map((all) => planned(all).step_seconds);
  const saving = Number(await page.locator(".offer").first().getAttribute("data-saving"));
  expect(saving).toBeCloseTo(1 - best / own, 9);
  await sheet.click("Show it");
  expect(await sheet.number("step_seconds")).toBe(Number(best));
});

test("the trace is the command's", async ({ sheet }, info) => {
  await layOut(sheet, { "Pipeline parallel": 2 });
  const flags = `${JOB} --ranks 16 --device h100-sxm --tp 8 --pp 2 --trace`;
  command(["plan", ...flags.split(" "), info.outputPath("trace.json")]);
  const saved = text(await sheet.download("Export a trace for Perfetto"));
  expect(saved).toBe(text(info.outputPath("trace.json")));
  expect(saved).toContain('"F3.1"');
});

test("a link with no device keeps its figures, and is offered one", async ({ sheet }) => {
  const flags = "--ranks 16 --gpus-per-rank 8";
  const link = command(["plan", ...`${JOB} ${flags} --link`.split(" ")]).trim();
  await sheet.visitAgain(`./${link.slice(link.indexOf("#"))}`);
  expect(await sheet.number("step_seconds")).toBe(Number(planned(flags).step_seconds));
  await expect(sheet.chart("seconds")).toHaveCount(0);
  await sheet.click("Estimate it on H100 SXM");
  const { time } = planned(`${flags} --device h100-sxm`);
  expect(await sheet.number("step_seconds")).toBe(Number(time.seconds));
});

test("a trainer sets its software, and the other views show the estimate", async ({ sheet }) => {
  await sheet.choose("Strategy", "slime");
  await expect(sheet.field("Stack")).toHaveValue("megatron");
  await sheet.click("Utilization");
  const forecast = await sheet.number("estimated_step_seconds");
  await sheet.click("RL step");
  const figures = report(["run", await sheet.copy()]);
  expect(forecast).toBe(Number(figures.utilization.forecast.estimate.seconds));
  expect(await sheet.number("estimated_step_seconds")).toBe(Number(figures.rl_step.time.seconds));
});

test("Compare is in seconds, and gives the verdict for each kernel", async ({ sheet }) => {
  await sheet.fill({ "Sequences per step": 64, Ranks: 4 });
  await sheet.unfold("Sampling");
  await sheet.fill({ "Steps to plan": 4 });
  await sheet.button("Compare").click();
  await expect(sheet.chart("proxies").locator(".kernels tbody tr")).toHaveCount(3);
  await expect(sheet.chart("strategies")).toContainText("Estimated step");
});
