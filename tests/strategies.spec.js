import { expect, report, test } from "./support.js";

const EXAMPLE =
  "plan --model llama-3.1-8b --lengths long-chat --capacity 128k --ranks 16 --gpus-per-rank 8 --batch 512 --steps 1 --recompute full";
const example = (flags) => report(`${EXAMPLE} ${flags}`.trim().split(" "));

test.beforeEach(({ sheet }) => sheet.dropDevice());

test("the Overview says what best would save, and one click takes it", async ({ sheet, page }) => {
  const [own, best] = [example(""), example("--strategy best")];
  const saving = Number(await page.locator(".offer").first().getAttribute("data-saving"));
  expect(saving).toBeCloseTo(
    1 - Number(best.steps[0].step_cost) / Number(own.steps[0].step_cost),
    12,
  );
  await sheet.click("Show it");
  await sheet.showsReport(best);
  await sheet.shows({ lower_bound_at_this_count: best.steps[0].lower_bound_at_this_count });
  await expect(page.locator(".offer").first()).toContainText(
    /within [\d.]+% of the bound for 4 micro-batches/,
  );
  await expect(sheet.button("Show it")).toHaveCount(0);
});

test("the offer leads to code with the user's job in it", async ({ sheet, page }) => {
  await sheet.fill({ Ranks: 12, "Bin capacity": "96k" });
  await sheet.click("Use it in my trainer");
  const dialog = page.getByRole("dialog", { name: "Use this plan in your trainer" });
  await expect(dialog).toContainText("In prime-rl it goes into prepare_batch");
  await dialog.getByRole("button", { name: "PyTorch loop" }).click();
  await dialog.getByRole("button", { name: "Copy the code" }).click();
  await expect(dialog.getByRole("status")).toHaveText("Copied");
  const code = await page.evaluate(() => navigator.clipboard.readText());
  expect(code).toContain("flopsheet.BalancedBatchSampler(");
  for (const keyword of ['model="llama-3.1-8b"', "capacity=98304", "ranks=12", "batch=512"]) {
    expect(code).toContain(`\n    ${keyword},\n`);
  }
  await page.keyboard.press("Escape");
  await sheet.click("Show it");
  await sheet.click("Use it in my trainer");
  await expect(dialog).toContainText('strategy="best"');
});

test("a refused step says why, and the page goes on", async ({ sheet, page }) => {
  await sheet.choose("Strategy", "areal");
  await sheet.fill({ Ranks: 7 });
  await expect(page.locator(".headline")).toContainText(
    "512 sequences cannot be divided among 7 ranks",
  );
  await expect(sheet.figure("step_cost")).toHaveCount(0);
  await expect(sheet.button("Show it")).toBeVisible();
  await sheet.fill({ Ranks: 16 });
  await sheet.showsReport(example("--strategy areal"));
});

test("packing first, a max length and padding match the command", async ({ sheet }) => {
  await sheet.choose("Strategy", "pack-first");
  await sheet.choose("Packer", "first-fit");
  await sheet.unfold("Packing");
  await sheet.fill({
    "Micro-batches per rank": 2,
    "Packer's buffer": 1000,
    "Max length": "32k",
    "Pad each to a multiple of": 64,
  });
  await sheet.showsReport(
    example(
      "--pack-first --packer first-fit --micro-batches 2 --buffer 1000 --max-length 32k --pad-multiple 64",
    ),
  );
});

test("choosing a trainer sets what it really does, and a departure from that is named", async ({
  sheet,
  page,
}) => {
  await sheet.fill({ "Sequence lengths": "[9000, 400, 500, 600]", "Bin capacity": 4096, Ranks: 2 });
  await sheet.choose("Strategy", "slime");
  await expect(sheet.field("When ranks wait")).toHaveValue("step");
  await sheet.choose("Strategy", "verl");
  await expect(page.locator("#capacity-message")).toContainText("too small for 1 sequence");
  await sheet.choose("Above capacity", "truncate");
  await expect(
    page.locator(".headline").getByText("verl really stops with an error"),
  ).toBeVisible();
});

test("a trainer's refusal of long sequences goes when the trainer does", async ({
  sheet,
  page,
}) => {
  await sheet.fill({ "Sequence lengths": "[10, 20, 30, 900]", "Bin capacity": 100, Ranks: 2 });
  await sheet.choose("Strategy", "verl");
  await expect(page.getByText("which are set to be refused").first()).toBeVisible();
  await sheet.choose("Strategy", "best");
  await expect(sheet.field("Above capacity")).toHaveValue("truncate");
  await expect(page.locator("main")).toHaveAttribute("data-state", "ready");
});
