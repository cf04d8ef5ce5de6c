import { command, expect, report, test, text } from "./support.js";

const row = (sheet, id) => sheet.chart("changes").locator(`[data-id="${id}"]`);
const cells = (sheet, id) => row(sheet, id).locator("td");
/** A token costs 1, so the critical path is the fullest bin. */
const SMALL = {
  "Model config": '{"linear": 1, "pair": 0}',
  "Sequence lengths": "[3000, 1000, 1000, 1000]",
  "Bin capacity": 4096,
  Ranks: 1,
};

test("one link holds A and B, with a title and a note that stay text", async ({
  sheet,
  stranger,
}) => {
  const [Title, Note] = ["<img src=x> & *two* ranks", "<script>alert(1)</script>\nSecond line"];
  await sheet.fill(SMALL);
  await sheet.click("Pin as A");
  await sheet.fill({ Ranks: 2, Title, Note });

  const link = await sheet.copy();
  const reviewer = await stranger(link);
  await expect(reviewer.page.locator(".senders-words > *")).toHaveText([Title, Note]);
  await reviewer.edit();
  await expect(reviewer.field("Title")).toHaveValue(Title);
  await expect(reviewer.field("Note")).toHaveValue(Note);
  await expect(reviewer.chart("changes").locator(".differing tbody tr")).toHaveText(["Ranks12"]);
  await expect(cells(reviewer, "step_cost")).toHaveText(["6.00 kFLOP", "4.00 kFLOP", "−33.3%"]);
  await expect(cells(reviewer, "idle_share")).toHaveText(["0%", "25.0%", "+25.0 points"]);
  expect(reviewer.page.url()).toBe(link);
  expect(report(["run", link]).changes.inputs).toEqual([{ name: "Ranks", shown: ["1", "2"] }]);
  expect(command(["run", link])).toMatch(/Critical path +6.00 kFLOP +4.00 kFLOP +−33.3%/);

  await reviewer.click("Swap");
  await expect(reviewer.field("Ranks")).toHaveValue("1");
  await expect(cells(reviewer, "step_cost").last()).toHaveText("+50.0%");
  await reviewer.click("Unpin");
  await expect(reviewer.chart("changes")).toHaveCount(0);
});

test("A follows B into the other views", async ({ sheet }) => {
  await sheet.click("Pin as A");
  await sheet.click("Utilization");
  await sheet.fill({ GPUs: 16, Speed: 50419 });
  await expect(cells(sheet, "mfu")).toHaveText(["32.8%", "16.4%", "−16.4 points"]);
  await sheet.click("RL step");
  await sheet.fill({ "Reference: GPUs": 16 });
  await expect(cells(sheet, "seconds.0.Reference").last()).toHaveText("−50.0%");
});

test("A stays in the link through a view in which it has no result", async ({
  sheet,
  stranger,
}) => {
  await sheet.fill(SMALL);
  await sheet.click("Pin as A");
  await sheet.pickModel("qwen3 8b");
  await sheet.click("RL step");
  await expect(sheet.chart("changes")).toContainText("A has no result in this view");
  const reviewer = await stranger(await sheet.copy());
  await reviewer.click("Overview");
  await expect(cells(reviewer, "step_cost").first()).toHaveText("6.00 kFLOP");
});

test("the keyboard can skip to the inputs, and keeps its place when a button goes", async ({
  sheet,
  page,
}) => {
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(sheet.field("Model config")).toBeFocused();
  await sheet.button("Pin as A").press("Enter");
  await expect(page.locator(".lead")).toBeFocused();
});

test("undo and redo go through changes, by button and by key", async ({ sheet, page }) => {
  await sheet.fill({ Ranks: 4 });
  await sheet.click("Show it");
  await expect(sheet.field("Strategy")).not.toHaveValue("prime-rl");
  await sheet.click("Undo");
  await expect(sheet.field("Strategy")).toHaveValue("prime-rl");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(sheet.field("Ranks")).toHaveValue("16");
  await expect(sheet.button("Undo")).toHaveAttribute("aria-disabled", "true");
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect(sheet.field("Ranks")).toHaveValue("4");
  await expect(page.locator(".context")).toContainText("4 ranks");

  await sheet.fill({ "GPUs per rank": 2 });
  await expect(sheet.button("Redo")).toHaveAttribute("aria-disabled", "true");
});

test("the link holds an A that has no result in the open view", async ({ sheet }) => {
  await sheet.click("Utilization");
  await sheet.fill({ GPUs: "abc" });
  await sheet.click("Overview");
  await sheet.click("Pin as A");
  await sheet.click("Utilization");
  await sheet.fill({ GPUs: 8, Speed: 50419 });
  await expect(sheet.chart("changes")).toContainText("A has no result in this view");
  expect(report(["run", await sheet.copy()]).changes.refused).toContain("A has no result");
});

test("a refused run is not replaced by the example's in a link's A", async ({
  sheet,
  stranger,
}) => {
  await sheet.click("Utilization");
  await sheet.fill({ Speed: "fast" });
  await sheet.click("Overview");
  await sheet.click("Pin as A");
  await sheet.click("Utilization");
  await sheet.fill({ Speed: 40000 });
  const reviewer = await stranger(await sheet.copy());
  await expect(reviewer.chart("changes")).toContainText("A has no result in this view");
});

test("B beside A leads with the mean over the steps, and saves its units", async ({ sheet }) => {
  await sheet.click("Pin as A");
  await sheet.fill({ Ranks: 8 });
  const { changes, summary } = report(["run", await sheet.copy()]);
  await expect(sheet.chart("changes").locator(".change")).toHaveText(changes.finding);
  expect(changes.finding).toMatch(
    new RegExp(`^Over ${summary.steps} steps, the mean step time .*95% interval`),
  );
  await expect(sheet.chart("changes").locator(".changes tbody tr").first()).toHaveAttribute(
    "data-id",
    "mean_step_seconds",
  );
  expect(text(await sheet.download("Save changes.csv"))).toMatch(
    /"Step time, mean",[\d.]+,"s",[\d.]+,"s"/,
  );
});

test("each change is in sight without scrolling sideways", async ({ sheet, page }) => {
  await sheet.click("Pin as A");
  await sheet.fill({ Ranks: 8 });
  const hidden = (table) => table.scrollWidth - table.clientWidth;
  for (const width of [1440, 390]) {
    await page.setViewportSize({ width, height: 900 });
    await expect.poll(() => page.locator(".review .wide-table").last().evaluate(hidden)).toBe(0);
  }
});
