import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, path, Sheet, test } from "./support.js";

const file = (name) => path(`../crates/datasets/tests/files/${name}`);
/** As `make.py` beside those files has them. */
const TOKENS = Array.from({ length: 40 }, (_, row) => ((37 * row) % 90) + 1).reduce(
  (a, b) => a + b,
);

const box = (page) => page.locator(".paste:has(#input-lengths)");
const pick = (page, ...names) =>
  box(page).locator("input[type=file]").setInputFiles(names.map(file));

async function dropAnywhere(page, ...paths) {
  const files = paths.map((one) => [basename(one), [...readFileSync(one)]]);
  const dataTransfer = await page.evaluateHandle((files) => {
    const data = new DataTransfer();
    for (const [name, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name));
    return data;
  }, files);
  await page
    .locator(".masthead")
    .dispatchEvent("drop", { dataTransfer, clientX: 900, clientY: 10 });
}

test("a Parquet file gives lengths that last, and one undo takes them back", async ({
  sheet,
  page,
}) => {
  const before = await sheet.number("tokens");
  await sheet.drop("Sequence lengths", "train.parquet", [
    ...readFileSync(file("same/zstd.parquet")),
  ]);
  await sheet.shows({ tokens: TOKENS });
  await expect(box(page)).toContainText(
    "train.parquet was read as a list, in Parquet, with lengths in “input_ids”.",
  );
  await sheet.click("Undo");
  await sheet.shows({ tokens: before });
  await expect(box(page)).not.toContainText("train.parquet");

  const saved = ["data-00001-of-00002.arrow", "state.json", "data-00000-of-00002.arrow"];
  await pick(page, ...saved.map((name) => `other/saved/train/${name}`));
  await expect(box(page)).toContainText("from 2 files");
  await sheet.settled();
  await sheet.reload();
  await sheet.shows({ tokens: TOKENS });
  await expect(sheet.field("Sequence lengths")).toHaveValue(/^length\n1\n38\n75\n/);
});

test("a doubt is settled by a button, and other columns by a menu", async ({ sheet, page }) => {
  await pick(page, "other/padded.parquet");
  await sheet.click("it is padding: leave it out");
  await sheet.shows({ tokens: TOKENS });
  await pick(page, "other/parts.arrow");
  await sheet.shows({ tokens: TOKENS + 120 });
  await sheet.choose("Columns used", "length=1");
  await sheet.shows({ tokens: 120 });
});

test("a file that is refused leaves the lengths as they were", async ({ sheet, page }) => {
  await sheet.fill({ "Sequence lengths": "[5, 6]" });
  const message = page.locator("#lengths-message");
  await sheet.drop("Sequence lengths", "<b>.parquet", [
    ...readFileSync(file("same/zstd.parquet")).subarray(0, 900),
  ]);
  await expect(message).toContainText(
    "<b>.parquet: This Parquet file is damaged, or was cut short.",
  );
  await pick(page, "large/page.parquet");
  await expect(message).toContainText("limit of 256 MB");
  await pick(page, "other/text.parquet");
  await expect(message).toContainText("“prompt”, “messages”");
  await expect(page.locator(".snippet pre")).toBeVisible();
  await sheet.click("Dismiss");
  await expect(message).toBeEmpty();
  await sheet.shows({ tokens: 11 });
});

test("a script and its data are dropped together, anywhere", async ({ sheet, page }) => {
  await dropAnywhere(page, path("../crates/core/tests/jobs/verl.sh"), file("same/polars.parquet"));
  await sheet.shows({ tokens: TOKENS });
  await expect(page.locator(".imported")).toContainText("verl");
});

test("typing in the box stops a reading, and a reader that cannot load says so", async ({
  sheet,
  page,
  context,
}) => {
  const held = [];
  await context.route(/datasets_bg/, (route) => held.push(route));
  await pick(page, "same/zstd.parquet");
  await expect(box(page).getByRole("progressbar")).toBeVisible();
  await expect(page.locator("main")).toHaveAttribute("data-state", "evaluating");
  await sheet.fill({ "Sequence lengths": "[5, 6]" });
  await expect(box(page).getByRole("progressbar")).toHaveCount(0);
  await expect.poll(() => page.workers().length).toBe(1);

  await context.route(/reader-/, (route) => route.abort());
  await pick(page, "same/zstd.parquet");
  await expect(page.locator("#lengths-message")).toContainText("could not be loaded");
  await sheet.shows({ tokens: 11 });
});

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the reader works offline once it has been used", async ({ page, context }) => {
    const sheet = await new Sheet(page).open();
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await pick(page, "same/zstd.parquet");
    await sheet.shows({ tokens: TOKENS });
    await context.setOffline(true);
    await pick(page, "other/parts.parquet");
    await sheet.shows({ tokens: TOKENS + 120 });
  });
});
