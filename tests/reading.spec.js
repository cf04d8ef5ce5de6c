import { command, expect, test } from "./support.js";

test.use({ keepsFolds: true });

const JOB =
  "--model qwen3-8b --lengths chat --capacity 8k --ranks 4 --batch 64 --steps 4 --recompute full --loss chunked";
const linkTo = (subcommand, flags = "") =>
  command(`${subcommand} ${JOB} --device h100-sxm ${flags} --link`.split(/ +/)).match(/#.*/)[0];
const top = async (locator) => (await locator.boundingBox()).y;

test("a link opens for reading, and Edit shows the fields", async ({ sheet, stranger }) => {
  await sheet.fill({ Ranks: 12 });
  await sheet.click("Add a title");
  await expect(sheet.field("Title")).toBeFocused();
  await sheet.fill({ Title: "Twelve <b>ranks</b>", Note: "Is this wise?\nI think so." });
  await sheet.reload();
  await expect(sheet.field("Ranks")).toBeVisible();

  const reader = await stranger(await sheet.copy());
  const words = reader.page.getByRole("region", { name: "From the sender" });
  await expect(words.getByRole("heading")).toHaveText("Twelve <b>ranks</b>");
  await expect(words).toContainText("I think so.");
  await expect(reader.page.locator(".context")).toContainText("12 ranks × 8 GPUs");
  await expect(reader.chart("assumptions").getByText("131,072")).toBeVisible();
  await expect(reader.page.locator("input:visible, select:visible, textarea:visible")).toHaveCount(
    0,
  );
  await reader.reload();
  await expect(reader.field("Ranks")).toBeHidden();

  await reader.click("Edit");
  await expect(reader.page.getByRole("region", { name: "Inputs" })).toBeFocused();
  await reader.reload();
  await expect(reader.field("Ranks")).toBeVisible();
  await expect(reader.field("Title")).toHaveValue("Twelve <b>ranks</b>");
});

test("reading ends when the job changes, or a view needs inputs", async ({ sheet }) => {
  await sheet.visitAgain(linkTo("plan"));
  await sheet.click("Next step");
  await sheet.click("Compare");
  await expect(sheet.field("Ranks")).toBeHidden();
  await sheet.click("RL step");
  await expect(sheet.field("Prompt lengths")).toBeVisible();

  await sheet.visitAgain(linkTo("plan"));
  await sheet.click("Show it");
  await sheet.click("Undo");
  await expect(sheet.field("Strategy")).toBeVisible();
  await expect(sheet.field("Strategy")).toHaveValue("prime-rl");
});

test("a link can point at one card", async ({ sheet, stranger }) => {
  const link = await sheet.copy("Copy a link to “Where the memory goes”");
  const reader = await stranger(link);
  await expect(reader.chart("memory").locator(".canvas").first()).toBeInViewport();
  await expect(reader.chart("seconds").locator(".canvas").first()).toBeHidden();
  await reader.reload();
  await expect(reader.chart("memory").locator(".canvas").first()).toBeInViewport();
  expect(command(["run", link, "--json"])).toBe(command(["run", await sheet.copy(), "--json"]));
});

test("detail is folded under its finding, and opens when it matters", async ({ sheet }) => {
  const chart = sheet.chart("memory").locator(".canvas").first();
  await expect(sheet.chart("memory").locator("summary").first()).toContainText("is logits");
  await expect(chart).toBeHidden();
  await sheet.fill({ "GPUs per rank": 1 });
  await expect(sheet.headline()).toContainText("does not fit");
  await expect(chart).toBeVisible();
  await sheet.fill({ "GPUs per rank": 8 });
  await expect(chart).toBeVisible();
});

test("a printed page has all the evidence and no fields", async ({ sheet, page }) => {
  await page.emulateMedia({ media: "print", colorScheme: "dark" });
  await expect(sheet.field("Ranks")).toBeHidden();
  await expect(sheet.button("Copy link")).toBeHidden();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  for (const card of ["seconds", "memory", "assumptions"]) {
    expect((await sheet.chart(card).boundingBox()).height, card).toBeGreaterThan(100);
  }
});

test.describe("on a laptop", () => {
  test.use({ viewport: { width: 1280, height: 720 } });

  for (const view of ["Overview", "Tune", "Compare", "Utilization", "RL step"]) {
    test(`${view} answers in the first screen, and no table overflows`, async ({ sheet, page }) => {
      await sheet.click(view);
      await expect(sheet.headline()).toBeInViewport({ ratio: 1 });
      await expect(page.locator(".card :is(.canvas, table, .items)").first()).toBeInViewport({
        ratio: 1,
      });
      await page.evaluate(() => {
        for (const fold of document.querySelectorAll(".card details:not(.data)")) {
          fold.open = true;
        }
      });
      const overflowing = () =>
        [...document.querySelectorAll(".wide-table")]
          .filter((table) => table.scrollWidth > table.clientWidth)
          .map((table) => table.ariaLabel);
      await expect.poll(() => page.evaluate(overflowing)).toEqual([]);
    });
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test("the evidence comes before any input", async ({ sheet, page }) => {
    expect(await top(sheet.field("Model config"))).toBeGreaterThan(await top(sheet.chart("steps")));
    await sheet.click("Go to the inputs");
    await sheet.fill({ "GPUs per rank": 1 });
    await expect(sheet.button("Back to the results")).toBeInViewport();
    await expect(sheet.button("Back to the results")).toHaveAttribute(
      "data-finding",
      /does not fit/,
    );
    await sheet.click("Back to the results");
    await expect(page.locator(".masthead")).toBeInViewport();
  });

  test("a tap explains a term, a badge and a column", async ({ sheet, page }) => {
    await sheet.visitAgain(linkTo("compare"));
    for (const [term, meaning] of [
      [sheet.headline().locator(".term").first(), "squared and added up"],
      [page.locator(".badge .term"), "not measured"],
      [page.locator(".ranking thead .term", { hasText: "fill" }).first(), "fillers included"],
    ]) {
      await term.tap();
      await expect(page.locator(".tooltip.meaning")).toContainText(meaning);
    }
  });
});

test("a field shows its help while it has the focus", async ({ sheet }) => {
  const help = () =>
    sheet
      .field("Ranks")
      .evaluate((input) => getComputedStyle(input.closest(".field"), "::after").content);
  expect(await help()).toBe("none");
  await sheet.field("Ranks").focus();
  expect(await help()).toContain("Data-parallel replicas");
});

for (const [question, finding, card] of [
  ["sum of n²", /^Sum of n² is/, "proxies"],
  ["run out of memory", /does not fit in memory/, "memory"],
  ["context parallelism", /^A step takes about/, "inside"],
  ["fine-tuning cost", /per step/, "tune"],
  ["MFU 104%", /^The MFU is 32.8%, not 104%/, "explanations"],
  ["RL step's time", /^Policy rollout takes/, "calls"],
]) {
  test(`the example on ${question} is a link that answers it`, async ({
    sheet,
    page,
    stranger,
  }) => {
    await sheet.click("Examples");
    const link = page.getByRole("link", { name: question });
    const reader = await stranger(await link.getAttribute("href"));
    await expect(reader.page.locator(".senders-words .title")).toContainText(question);
    await expect(reader.headline()).toHaveText(finding);
    await expect(reader.chart(card).locator(".canvas, .items").first()).toBeVisible();
    await expect(reader.page.locator(".notice.warning")).toHaveCount(0);
  });
}

test("an example loses nothing typed, and its words do not pass for the user's", async ({
  sheet,
  page,
}) => {
  await sheet.fill({ Ranks: 12 });
  await sheet.click("Examples");
  await page.getByRole("link", { name: "MFU 104%" }).click();
  await expect(sheet.headline()).toContainText("not 104%");
  await sheet.fill({ "Sequence length": 4096 });
  await expect(sheet.field("The dashboard says")).toHaveValue("");
  await expect(page.locator("main")).not.toContainText("104");
  await expect(sheet.field("Title")).toHaveCount(0);
  await page.goBack();
  await expect(sheet.field("Ranks")).toHaveValue("12");
});

test("an example's title goes with its speed", async ({ sheet }) => {
  await sheet.visitAgain("#example=mfu");
  await sheet.fill({ Speed: 30000 });
  await expect(sheet.headline()).toHaveText(/^The MFU is [\d.]+%\.$/);
  await expect(sheet.field("Title")).toHaveCount(0);
});

test("savings are against the baseline that the user picks", async ({ sheet, page }) => {
  const flags = `compare ${JOB} --device h100-sxm --parts strategies --json`;
  const { contenders } = JSON.parse(command(flags.split(" "))).strategies;
  const seconds = (id) => contenders.find((one) => one.id === id).step_seconds.mean;
  const change = async (id) =>
    Number(await page.locator(`.ranking [data-id="${id}"] td`).first().getAttribute("data-value"));
  await sheet.visitAgain(linkTo("compare"));
  await expect(page.locator(".answers")).toContainText("against prime-rl");
  await expect(page.locator('.ranking [data-id="slime-round-robin"]')).toBeHidden();
  const before = await change("best");
  await sheet.choose("Savings against", "slime-round-robin");
  await expect(page.locator('.ranking [data-id="slime-round-robin"]')).toContainText("baseline");
  const expected = (id) => seconds("best") / seconds(id) - 1;
  expect((await change("best")) / before).toBeCloseTo(
    expected("slime-round-robin") / expected("prime-rl"),
    6,
  );
  await sheet.visitAgain(await sheet.copy());
  await expect(page.locator(".answers")).toContainText("against slime (round robin)");
});
