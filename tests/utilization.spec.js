import { command, expect, report, test } from "./support.js";

const causes = (sheet) => sheet.chart("explanations").locator("li");

test.beforeEach(({ sheet }) => sheet.click("Utilization"));

test("a dashboard's 104% is traced to an A100's peak, and the link shows it", async ({
  sheet,
  stranger,
}) => {
  await sheet.fill({ "The dashboard says": "103.97" });
  const link = await sheet.copy();
  const reviewer = await stranger(link);
  await expect(reviewer.headline()).toHaveText("The MFU is 32.8%, not 103.97%.");
  await expect(causes(reviewer).first()).toHaveAttribute("data-id", /^peak:a100[^+]*$/);
  await expect(reviewer.field("Dense peak")).toHaveValue("");

  const { utilization } = report(["run", link]);
  expect(await reviewer.number("mfu_percent")).toBe(Number(utilization.mfu_percent));
  await expect(
    reviewer.chart("conventions").locator(".canvas").first().locator("[data-mark]"),
  ).toHaveCount(14);
  expect(command(["run", link])).toMatch(/^The MFU is 32.8%/);

  await reviewer.figure("mfu_percent").click();
  await expect(reviewer.page.getByRole("dialog")).toContainText("8 GPUs × 989 TFLOP/s");
});

test("timers and a layout give the samples per second, beside DeepSpeed's", async ({ sheet }) => {
  await sheet.unfold("Layout");
  await sheet.choose("Speed given as", "timers");
  await sheet.fill({
    Speed: "400 800 80",
    GPUs: 4,
    "Sequence length": 512,
    "Tensor parallel": 2,
    "Micro-batch": 4,
    Accumulation: 4,
  });
  expect(await sheet.number("samples_per_second")).toBeCloseTo(25, 9);
  await expect(sheet.page.locator(".headline")).toContainText("DeepSpeed would print 12.5");
  await expect(sheet.page.locator(".headline")).toContainText("100 ms forward");
});

test("a bad value gets a message beside it, and the last result stays", async ({ sheet }) => {
  await sheet.unfold("Layout");
  await sheet.fill({ "Tensor parallel": 3 });
  await expect(sheet.page.locator("#gpus-message")).toContainText("replicas of 3");
  await sheet.fill({ "Tensor parallel": 1, Speed: 0 });
  await expect(sheet.page.locator("#rate-message")).toContainText("above 0");
  await sheet.fill({ Speed: 50419 });
  await sheet.choose("Device", "v100-sxm");
  await expect(sheet.page.locator("#precision-message")).toContainText("no known peak for BF16");
  await expect(sheet.page.locator("main")).toHaveAttribute("data-state", "stale");
  await expect(sheet.headline()).toHaveText("The MFU is 32.8%.");

  await sheet.choose("Precision", "fp16");
  await expect(sheet.headline()).toHaveText("This run is impossible: its MFU would be 260%.");
});

test("a published run stands beside ours", async ({ sheet }) => {
  await sheet.choose("A published run", "PaLM 540B");
  await expect(sheet.field("GPUs")).toHaveValue("6144");
  await expect(sheet.page.locator(".headline")).toContainText(
    /PaLM 540B.*reported as 46.2%.*gives 46.2%/,
  );
  await expect(sheet.chart("conventions")).toContainText("PaLM, nanoGPT46.2%");
});

test("pasted lengths take the place of one, and the run outlasts another view", async ({
  sheet,
  stranger,
}) => {
  const atOneLength = await sheet.number("mfu_percent");
  await sheet.fill({ "Sequence length": "" });
  await sheet.fill({ "Sequence lengths": "[4096, 4096]" });
  const packed = await sheet.number("mfu_percent");
  expect(packed).toBeLessThan(atOneLength);

  await sheet.click("Overview");
  const reviewer = await stranger(await sheet.copy());
  await reviewer.click("Utilization");
  await reviewer.shows({ mfu_percent: packed });
});

test("the example's speed does not pass for another model's", async ({ sheet, page }) => {
  await expect(page.getByText("This speed is the example's")).toBeVisible();
  await sheet.pickModel("llama 3.1 70b");
  await expect(page.locator("#rate-message")).toContainText("no speed yet");
  await expect(sheet.field("The dashboard says")).toHaveValue("");
  await expect(sheet.figure("mfu_percent")).toHaveCount(0);
  await sheet.click("Overview");
  await expect(page.getByText("The link leaves out")).toHaveCount(0);

  await sheet.click("Utilization");
  await sheet.fill({ Speed: "5k", "Dense peak": "1,979" });
  await expect(page.locator(".headline .detail")).toContainText(
    /5.00k tokens per second.*1979 TFLOP/,
  );
  await sheet.pickModel("qwen3 8b");
  await expect(sheet.field("Speed")).toHaveValue("5k");
});

test("a step time of packed rows asks for the rows", async ({ sheet, page }) => {
  await sheet.fill({ "Sequence length": "" });
  await sheet.choose("Speed given as", "step-seconds");
  await sheet.fill({ Speed: 4, "Bin capacity": "32k", "Sequence lengths": "[1000, 3000]" });
  await expect(page.locator(".headline").getByText("not as packed rows")).toBeVisible();
  await sheet.click("Use 8 rows");
  await expect(sheet.field("Rows per step")).toHaveValue("8");
  await expect(page.locator(".headline .detail")).toContainText("65.5k tokens per second");
  expect(report(["run", await sheet.copy()]).utilization.tokens_per_second).toBe("65536.0");
});

test("no figure of the example's or of a paper's passes for the user's", async ({
  sheet,
  page,
}) => {
  const mark = page.getByText("Example speed");
  await sheet.click("Utilization");
  await expect(mark).toBeVisible();
  await sheet.fill({ Speed: 30000 });
  await expect(sheet.headline()).toHaveText("The MFU is 19.5%.");
  await expect(mark).toHaveCount(0);

  await sheet.choose("A published run", "PaLM 540B");
  await expect(page.locator(".context")).toContainText("PaLM 540B");
  await sheet.pickModel("qwen3 30b");
  await expect(sheet.field("Speed")).toHaveValue("");

  await sheet.choose("A published run", "PaLM 540B");
  await sheet.fill({ GPUs: 1 });
  await expect(sheet.field("Speed")).toHaveValue("");
});
