import { expect, test } from "./support.js";

/** Lets only the worker's next `count` messages reach the page, until `release()`. */
async function holdAnswersAfter(sheet, count) {
  await sheet.page.addInitScript(() => {
    window.allowed = Number.POSITIVE_INFINITY;
    window.Worker = class extends Worker {
      constructor(...options) {
        super(...options);
        const held = [];
        this.addEventListener("message", (event) => {
          if (window.allowed-- > 0) return;
          event.stopImmediatePropagation();
          held.push(event.data);
        });
        window.release = () => {
          window.allowed = Number.POSITIVE_INFINITY;
          for (const data of held) this.dispatchEvent(new MessageEvent("message", { data }));
        };
      }
    };
  });
  await sheet.page.reload();
  await sheet.settled();
  await sheet.page.evaluate((count) => {
    window.allowed = count;
  }, count);
}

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
