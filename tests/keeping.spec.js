import { command, expect, path, Sheet, test, text } from "./support.js";

const PLAN = "plan --model qwen3-8b --lengths chat --capacity 8k --ranks 3 --batch 99 --link";
const sent = () => `./${new URL(command(PLAN.split(" "))).hash}`;
const rows = (count) =>
  Array.from({ length: count }, (_, row) => 1 + ((row * row * 7919 + row) % 30011));
const sum = (lengths) => lengths.reduce((one, other) => one + other);

test("the last scenario comes back, unless a link or the example is asked for", async ({
  sheet,
  page,
}) => {
  const example = page.url();
  await sheet.fill({ Ranks: 7 });
  await sheet.click("Lessons");
  await sheet.click("Where the FLOPs go");
  await page.goto("about:blank");
  await sheet.open(`${example.split("#")[0]}#v1.damaged`);
  await page.goto("about:blank");
  await sheet.open();
  await expect(page.getByText("This is your last scenario")).toBeVisible();
  await expect(sheet.field("Ranks")).toHaveValue("7");

  await sheet.click("Start from the example");
  await page.goto("about:blank");
  await sheet.open();
  await expect(sheet.field("Ranks")).toHaveValue("16");
  await expect(page.getByText("This is your last scenario")).toHaveCount(0);
});

test("refused inputs outlast a reload and a visit, and give no link", async ({ sheet, page }) => {
  const typed = { Ranks: "5", "Sequence lengths": "900\n-1\n30", "Bin capacity": "many" };
  await sheet.fill(typed);
  expect(new URL(page.url()).hash).toBe("");
  await sheet.button("Copy link").click();
  await expect(page.getByText("No link: fix the marked input first")).toBeVisible();
  for (const comeBack of [() => sheet.reload(), () => sheet.visitAgain()]) {
    await comeBack();
    for (const [name, value] of Object.entries(typed)) {
      await expect(sheet.field(name)).toHaveValue(value);
    }
    await expect(page.locator("#lengths-message")).toContainText("-1");
  }
});

test("an RL step with a refused field outlasts a reload from another view", async ({
  sheet,
  page,
}) => {
  await sheet.click("RL step");
  await sheet.fill({ "Prompt lengths": "[10, 20]", "Samples per prompt": "x" });
  await sheet.click("Overview");
  await expect(page.getByText("The link leaves out the RL step view")).toBeVisible();
  await sheet.reload();
  await sheet.click("RL step");
  await expect(sheet.field("Prompt lengths")).toHaveValue("[10, 20]");
});

test("refused timings show no old fit, and outlast a reload", async ({ sheet, page }) => {
  const timings = "ms,lengths\n13,100\n24,100 100\n44,200\n55,200 100\n95,300";
  await sheet.fill({ "Sequence lengths": "[100, 200, 300]", Ranks: 2 });
  await sheet.click("Compare");
  await sheet.fill({ "Measured times": timings });
  await expect(page.getByText("A micro-batch takes")).toBeVisible();
  await sheet.fill({ "Measured times": `${timings}\nx,1` });
  await expect(page.getByText("A micro-batch takes")).toBeHidden();
  await expect(page.locator("[data-fit]").first()).toBeHidden();
  await sheet.reload();
  await expect(sheet.field("Measured times")).toHaveValue(`${timings}\nx,1`);
});

test("someone's link leaves the kept scenario, even once it is edited", async ({ sheet, page }) => {
  await sheet.fill({ Ranks: 7 });
  await sheet.visitAgain(sent());
  await expect(sheet.field("Ranks")).toHaveValue("3");
  await sheet.visitAgain();
  await expect(sheet.field("Ranks")).toHaveValue("7");

  await sheet.visitAgain(sent());
  await sheet.click("Back to my scenario");
  await expect(sheet.field("Ranks")).toHaveValue("7");

  await sheet.visitAgain(sent());
  await sheet.fill({ Ranks: 9 });
  await sheet.visitAgain();
  await expect(sheet.field("Ranks")).toHaveValue("9");
  await sheet.unfold("Kept");
  await page.getByRole("button", { name: /^Llama 3.1 8B .* 7 ranks/ }).click();
  await expect(sheet.field("Ranks")).toHaveValue("7");
  await page.getByRole("button", { name: /^Forget Qwen3 8B .* 9 ranks/ }).click();
  await expect(page.locator(".kept")).toHaveCount(0);
});

test("two tabs that edit one scenario each keep their own", async ({ sheet, page, context }) => {
  await sheet.fill({ Ranks: 7 });
  const other = new Sheet(await context.newPage());
  await other.open();
  await other.fill({ Ranks: 9 });
  await sheet.reload();
  await expect(sheet.field("Ranks")).toHaveValue("7");
  await sheet.fill({ Ranks: 5 });
  await other.fill({ Ranks: 11 });
  await sheet.visitAgain();
  await expect(sheet.field("Ranks")).toHaveValue("11");
  await other.fill({ Ranks: 13 });
  await sheet.fill({ Ranks: 3 });
  await sheet.unfold("Kept");
  await expect(page.locator(".kept li")).toHaveText([/ 13 ranks/, / 5 ranks/]);
});

test("a link stays in the address when the worker will not start", async ({ sheet, page }) => {
  await page.goto("about:blank");
  await page.route(/worker/, (route) => route.abort());
  await page.goto(sent());
  await expect(page.getByText("The link could not be opened")).toBeVisible();
  await page.unrouteAll();
  await sheet.click("Try again");
  await expect(sheet.field("Ranks")).toHaveValue("3");
});

test("a scenario that the first release kept comes back", async ({ sheet, page }) => {
  const link = text(path("../crates/core/tests/links/v1-view-utilization.txt")).trim();
  const { mfu_percent } = JSON.parse(text(path("../crates/core/tests/views.json"))).utilization;
  await page.evaluate(
    (fragment) => localStorage.setItem("flopsheet-scenario", fragment),
    link.split("#")[1],
  );
  for (const _ of ["as it was", "as it is kept now"]) {
    await sheet.visitAgain();
    await expect(page.getByText("This is your last scenario")).toBeVisible();
    expect(await sheet.number("mfu_percent")).toBe(mfu_percent.value);
  }
});

test("a list that is too large for a link outlasts a reload and a visit", async ({
  sheet,
  page,
}) => {
  const lengths = rows(700_000).map((length, row) => 1 + ((length * (row % 977)) % 30011));
  await sheet.pickModel("qwen3 8b");
  await sheet.drop("Sequence lengths", "many.txt", lengths.join("\n"));
  await expect(page.getByText("too large for a link")).toBeVisible();
  await sheet.settled();
  for (const comeBack of [() => sheet.reload(), () => sheet.visitAgain()]) {
    await comeBack();
    await sheet.shows({ tokens: sum(lengths) });
    await expect(page.locator(".context")).toContainText("Qwen3 8B");
  }

  await page.evaluate(async () => {
    const opening = indexedDB.open("flopsheet");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const clearing = opening.result.transaction("files", "readwrite");
    clearing.objectStore("files").clear();
    await new Promise((resolve) => clearing.addEventListener("complete", resolve));
  });
  await sheet.reload();
  await expect(page.getByText("no longer has “many.txt”")).toBeVisible();
  await expect(sheet.field("Model preset or Hub id")).toHaveValue("Qwen3 8B");
});

test("a large paste keeps the text around it", async ({ sheet, page }) => {
  const lengths = rows(60_000);
  await sheet.fill({ "Sequence lengths": "5\n\n7" });
  await page.evaluate((text) => navigator.clipboard.writeText(text), lengths.join("\n"));
  await sheet.field("Sequence lengths").evaluate((box) => box.setSelectionRange(2, 2));
  await sheet.field("Sequence lengths").press("ControlOrMeta+v");
  await sheet.shows({ tokens: sum(lengths) + 12 });
});

test("a file that lands just outside a box is taken, and one far away is not", async ({
  sheet,
  page,
}) => {
  await sheet.drop(page.locator("#lengths-reading"), "near.txt", "11\n22");
  await sheet.shows({ tokens: 33 });
  const config = await sheet.field("Model config").inputValue();
  await sheet.drop(sheet.button("Copy link"), "far.txt", "44\n55");
  await sheet.fill({ Ranks: 2 });
  await sheet.shows({ tokens: 33 });
  await expect(sheet.field("Model config")).toHaveValue(config);
});

test("Back goes through a lesson's steps, and then to the user's own scenario", async ({
  sheet,
  page,
}) => {
  const heading = page.locator(".lesson h2");
  await sheet.fill({ Ranks: 7 });
  await sheet.click("Lessons");
  await sheet.click("Equal tokens are not equal work");
  await sheet.click("Step 2: Balancing tokens");
  await sheet.click("Step 3: Balancing FLOPs");
  for (const [move, title] of [
    ["goBack", "Balancing tokens"],
    ["goBack", "First-fit decreasing"],
    ["goForward", "Balancing tokens"],
    ["goBack", "First-fit decreasing"],
  ]) {
    await page[move]();
    await expect(heading).toHaveText(title);
    await sheet.settled();
  }
  await page.goBack();
  await expect(heading).toHaveCount(0);
  await sheet.click("Overview");
  await expect(sheet.field("Ranks")).toHaveValue("7");
});

test("the link to the list of lessons holds nothing of the user's", async ({
  sheet,
  stranger,
  baseURL,
}) => {
  await sheet.fill({ "Sequence lengths": "[11, 22]" });
  await sheet.click("Lessons");
  const fresh = await stranger(baseURL);
  await fresh.click("Lessons");
  expect(await sheet.copy()).toBe(fresh.page.url());
  await sheet.click("Overview");
  await sheet.shows({ tokens: 33 });
});
