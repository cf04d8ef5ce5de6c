import { expect, test } from "./support.js";

/** Each step's right answer, and a figure of its text. */
const LESSONS = {
  "Where the FLOPs go": [
    // 2·3·4096·14336·32 of 15,009,316,864 + 524,288·4097/2 FLOPs per token.
    ["Dense MLP", "70.1%"],
    ["50% to 75%", "69.6%"],
    ["25% to 50%", "57,256 tokens"],
  ],
  "Equal tokens are not equal work": [
    ["25% to 100%", "1.54×"],
    ["5% to 20%", "16.6%"],
    ["Fewer than average", "82,000 tokens"],
  ],
  "Is sum of n² good enough?": [
    ["Yes", "shorter"],
    ["No", "longer"],
    ["No", "longer"],
  ],
  "Experts, latents, windows and diffusion": [
    ["Over 50%", "meets only 3.35B"],
    // 61·128·320 against 80·64·256.
    ["More", "1.91×"],
    ["15% to 50%", "21.3%"],
    ["1.5× to 3×", "1.97×"],
  ],
  "Why MFU and MBU pass 100%": [
    ["25% to 50%", "32.8%"],
    ["Over 200%", "222%"],
    ["50% to 75%", "59.9%"],
  ],
  "Accumulation and model parallelism": [
    ["20 to 40", "prints 12.5"],
    ["The right number", "the truth is 23.5"],
    ["A lower MFU", "28.4%"],
  ],
  "Why the logits fill the GPU": [
    // 151,936 words at 12 bytes each.
    ["Logits", "1.82 MB per token"],
    ["Under 25%", "32 ranks, in place of 8"],
    ["50% to 75%", "(fits)"],
  ],
  "Why a contiguous context split is unfair": [
    // The last of 8 shards sees 7½ squares of keys, and the first ½.
    ["Over 10×", "15.0×"],
    ["25% to 50%", "1.00×"],
    // In squares of 8,192: a late and an early piece of the longest document, against two ½.
    ["Over 5×", "8.00×"],
  ],
  "Why uneven micro-batches widen a bubble": [
    // About (4 − 1) ÷ (8 + 4 − 1).
    ["20% to 40%", "8 micro-batches"],
    ["Over 40%", "single document of 65,536"],
    ["Under 25%", "half the stages"],
  ],
};

const reveal = (sheet) => sheet.page.locator(".reveal");
const results = (sheet) => sheet.page.locator(".cards");

async function start(sheet, title) {
  await sheet.click("Lessons");
  await sheet.click(title);
}

for (const [title, steps] of Object.entries(LESSONS)) {
  test(`“${title}” asks before it shows, and ends on the reader's own data`, async ({
    sheet,
    page,
  }) => {
    await sheet.fill({ Ranks: 5 });
    await start(sheet, title);
    for (const [answer, figure] of steps) {
      await expect(sheet.button(answer)).toBeVisible();
      await expect(results(sheet)).toHaveAttribute("inert");
      await expect(reveal(sheet)).toBeEmpty();
      await sheet.click(answer);
      await expect(reveal(sheet)).toContainText(/^Right/);
      await expect(page.locator(".lesson")).toContainText(figure);
      await expect(results(sheet)).not.toHaveAttribute("inert");
      await expect(
        page.locator(".finding .tiles:visible, .cards .card:visible").first(),
      ).toBeVisible();
      await sheet.click("Next");
    }
    await expect(page.locator(".inputs")).toHaveAttribute("inert");
    await sheet.button("Try it on your own data").click();
    await expect(sheet.field("Model config")).toBeFocused();
    await sheet.click("Overview");
    await expect(sheet.field("Ranks")).toHaveValue("5");
  });
}

test("a link points at a step, whose text follows the inputs", async ({ sheet, stranger }) => {
  await start(sheet, "Accumulation and model parallelism");
  await sheet.click("Step 2: Two wrongs");
  await sheet.click("Too few");
  await expect(reveal(sheet)).toContainText(/^Not quite/);

  const reader = await stranger(await sheet.copy());
  await expect(reader.page.getByRole("heading", { name: "Two wrongs" })).toBeVisible();
  await expect(reveal(reader)).toBeEmpty();
  await expect(reader.button("Reset this step")).toHaveCount(0);
  await reader.fill({ Accumulation: 8 });
  await reader.click("Too few");
  // 4 samples × 8 passes × 2 replicas in 0.68 s.
  await expect(reveal(reader)).toContainText("the truth is 94.1");
  await expect(reader.page.locator(".options .right")).toHaveText("Too few");
  await reader.click("Reset this step");
  await expect(reveal(reader)).toContainText(/^Not quite.*the truth is 23.5/);
});

test("the reader's own scenario outlasts a lesson that is reloaded", async ({ sheet, page }) => {
  await sheet.fill({ Ranks: 5 });
  await start(sheet, "Where the FLOPs go");
  await page.reload();
  await sheet.click("Leave the lesson");
  await sheet.click("Overview");
  await expect(sheet.field("Ranks")).toHaveValue("5");
});

test("it also outlasts a link to the list of lessons", async ({ sheet, page }) => {
  await sheet.click("Lessons");
  const list = page.url();
  await sheet.click("Overview");
  await sheet.fill({ Ranks: 5 });
  await page.goto("about:blank");
  await sheet.open(list);
  await sheet.click("Where the FLOPs go");
  await sheet.click("Overview");
  await expect(sheet.field("Ranks")).toHaveValue("5");
});

test("the sequences go into their bins one by one", async ({ sheet, page }) => {
  await start(sheet, "Equal tokens are not equal work");
  await sheet.click("Under 5%");
  const placed = sheet.chart("placing").locator(".canvas").first().locator("[data-mark]");
  await expect.poll(() => placed.count()).toBeGreaterThan(1);
  await sheet.field("Sequences placed").fill("3");
  await expect(placed).toHaveCount(3);
  // 65,000 and 46,000 leave no room for it in the first.
  await expect(page.getByText("34,000 tokens go into bin 2")).toBeVisible();
});

test("a term explains itself to the pointer and to the keyboard", async ({ sheet, page }) => {
  const meaning = page.locator(".tooltip.meaning");
  await page.locator("label .term", { hasText: "Bin" }).hover();
  await expect(meaning).toContainText("packed together");
  await sheet.headline().locator(".term").focus();
  await expect(meaning).toContainText("data-parallel replica");
  await page.keyboard.press("Escape");
  await expect(meaning).toBeEmpty();
});
