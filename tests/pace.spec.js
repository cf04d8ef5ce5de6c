import { holdAnswersAfter, holdEveryAnswer } from "./holding.js";
import { command, expect, test } from "./support.js";

const drawing = (sheet, name) => sheet.chart(name).locator(".canvas").first().innerHTML();

test("a chart that is out of sight is current once the page is ready", async ({
  sheet,
  stranger,
}) => {
  await expect(sheet.chart("bins")).not.toBeInViewport();
  const before = await drawing(sheet, "bins");
  await sheet.fill({ Ranks: 23 });
  const after = await drawing(sheet, "bins");
  const fresh = await stranger(sheet.page.url());
  await fresh.edit();
  await fresh.page.setViewportSize(sheet.page.viewportSize());
  expect(after).not.toBe(before);
  await expect.poll(() => drawing(fresh, "bins")).toBe(after);
});

test("long work holds back neither the address nor a chart in sight", async ({ sheet, page }) => {
  // That the work has started, the first document, and the link.
  await holdAnswersAfter(sheet, 3);
  const [address, before] = [page.url(), await drawing(sheet, "bins")];
  await sheet.field("Ranks").fill("23");
  await expect(page).not.toHaveURL(address);
  await sheet.chart("bins").scrollIntoViewIfNeeded();
  await expect.poll(() => drawing(sheet, "bins")).not.toBe(before);
  await expect(page.locator("main")).toHaveAttribute("data-state", "planning");
});

test("old figures are dimmed while a slow answer is awaited", async ({ sheet, page }) => {
  await holdAnswersAfter(sheet, 1);
  await sheet.field("Ranks").fill("23");
  await expect(page.locator(".result")).toHaveCSS("opacity", "0.5");
  await expect(page.locator(".working-mark")).toBeVisible();
  await page.evaluate(() => window.release());
  await sheet.settled();
  await expect(page.locator(".result")).toHaveCSS("opacity", "1");
});

test("a link never shows the example's inputs first", async ({ page }) => {
  const plan = "plan --model qwen3-8b --lengths chat --capacity 8k --ranks 3 --batch 99 --link";
  await holdEveryAnswer(page);
  await page.goto(`./${new URL(command(plan.split(" "))).hash}`);
  await expect(page.getByText("Opening…")).toBeVisible();
  await expect(page.getByLabel("Ranks", { exact: true })).toHaveCount(0);
  await page.waitForFunction(() => window.release);
  await page.evaluate(() => window.release());
  await expect(page.getByLabel("Ranks", { exact: true })).toHaveValue("3");
});

test("while Compare works, no old answer stands under the new model's name", async ({
  sheet,
  page,
}) => {
  await sheet.fill({
    "Sequences per step": 64,
    Ranks: 2,
    "Sequence lengths": "lognormal median=900 sigma=1 sequences=256",
  });
  await sheet.click("Compare");
  await holdAnswersAfter(sheet, 3);
  await sheet.pickModel("qwen3 8b");
  await expect(page.locator(".context")).toContainText("Qwen3 8B");
  await expect(sheet.headline()).toHaveText("Comparing…");
  await expect(page.locator(".headline .detail")).toBeHidden();
  await expect(page.locator(".answers strong")).toHaveText(["…", "…", "Estimated time"]);
  await expect(sheet.chart("strategies").locator(".findings").last()).toHaveCSS("opacity", "0.5");
  await expect(page.locator(".working-mark")).toBeVisible();
  await expect(page.locator(".working-mark")).toHaveText(/Working… .*\d+%/);
});

test("a link is promised to the clipboard during the click, as Safari demands", async ({
  sheet,
  page,
}) => {
  await holdAnswersAfter(sheet, 1);
  await page.evaluate(() => {
    const { clipboard } = navigator;
    const write = clipboard.write.bind(clipboard);
    clipboard.writeText = () => Promise.reject(new Error("not during a click"));
    clipboard.write = (items) =>
      window.event?.type === "click" ? write(items) : clipboard.writeText();
  });
  await sheet.field("Ranks").fill("23");
  await sheet.button("Copy link").click();
  await page.evaluate(() => window.release());
  await sheet.settled();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(page.url());

  await sheet.button("Export").click();
  await sheet.button("Copy as Markdown").click();
  await expect(page.getByText("on your clipboard, link included")).toBeVisible();
});
