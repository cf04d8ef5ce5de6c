import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./support.js";

/** Chart labels that leave their drawing or cover one another. */
function misplacedLabels() {
  return [...document.querySelectorAll(".canvas svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((label) => [
      label.textContent,
      label.getBoundingClientRect(),
    ]);
    const touch = (a, b) =>
      a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    const misplaced = ([, box], index) =>
      box.left < frame.left - 1 ||
      box.right > frame.right + 1 ||
      labels.slice(0, index).some(([, other]) => touch(box, other));
    return labels.filter(misplaced).map(([name]) => name);
  });
}

async function expectAccessible(page, width) {
  // A fold may hold others, which it makes only when it opens.
  const unfold = (folds) => folds.filter((fold) => fold.toggleAttribute("open", true)).length;
  await expect.poll(() => page.locator("details:not([open])").evaluateAll(unfold)).toBe(0);
  await expect(page.locator(".data[open]:not(:has(.tables))")).toHaveCount(0);
  await expectNoViolation(page, width);
}

async function expectNoViolation(page, width) {
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      // Describing every element that passes would take most of the time. The page has no frames.
      .options({ resultTypes: ["violations"] })
      .setLegacyMode()
      .withTags(["wcag2a", "wcag2aa", "wcag21aa"])
      .analyze();
    const found = violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)]);
    expect(found, colorScheme).toEqual([]);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
}

for (const width of [1440, 390]) {
  test.describe(`${width} wide, light and dark`, () => {
    test.use({ viewport: { width, height: 900 } });

    test("it is accessible, with everything unfolded", async ({ sheet, page }) => {
      await sheet.pickModel("gemma 3 27");
      await sheet.shows({ params_total: 27009346304 });
      await sheet.settled();
      await expectAccessible(page, width);
    });

    test("so is the Utilization view", async ({ sheet, page }) => {
      await sheet.click("Utilization");
      await sheet.unfold("Layout");
      await sheet.choose("A published run", "Llama 3 405B");
      await expectAccessible(page, width);
    });

    test("so is the RL step view, beside a pinned scenario", async ({ sheet, page }) => {
      await sheet.click("RL step");
      await sheet.click("Pin as A");
      await sheet.choose("Algorithm", "ppo");
      await sheet.click("Reward");
      await sheet.choose("Model", "qwen3-0.6b");
      await sheet.fill({ Title: "A critic", "Policy rollout: measured seconds": 10 });
      await expect.poll(() => page.evaluate(misplacedLabels)).toEqual([]);
      await expectAccessible(page, width);
      await sheet.button("Export").click();
      await expectNoViolation(page, width);
    });

    test("so is a link, as its reader gets it", async ({ sheet, page }) => {
      await sheet.click("Examples");
      await expectNoViolation(page, width);
      await page.getByRole("link", { name: "run out of memory" }).click();
      await expect(sheet.headline()).toContainText("does not fit");
      await sheet.settled();
      await expectAccessible(page, width);
    });

    test("so are the lessons", async ({ sheet, page }) => {
      await sheet.click("Lessons");
      await expectNoViolation(page, width);
      await sheet.click("Equal tokens are not equal work");
      await expectNoViolation(page, width);
      await sheet.click("Under 5%");
      await sheet.field("Sequences placed").fill("24");
      await expect.poll(() => page.evaluate(misplacedLabels)).toEqual([]);
      await expectNoViolation(page, width);
    });

    test("so is the Tune view", async ({ sheet, page }) => {
      await sheet.fill({
        "Sequence lengths": "lognormal 2000 1 cap=16k sequences=1024",
        Ranks: 2,
      });
      await sheet.click("Tune");
      await sheet.fill({ Price: 2, "Shorter max lengths": "8k" });
      await page.locator("[data-id=option-1] th button").click();
      await expect.poll(() => page.evaluate(misplacedLabels)).toEqual([]);
      await expectNoViolation(page, width);
    });

    test("so is the Compare view", async ({ sheet, page }) => {
      await sheet.fill({ "Sequence lengths": "lognormal 9000 1 sequences=1500" });
      await sheet.click("Compare");
      await sheet.fill({ "Measured times": "13,100\n25,100 100\n44,200\n55,200 100\n95,300" });
      await sheet.click("verl");
      await expect.poll(() => page.evaluate(misplacedLabels)).toEqual([]);
      await expectAccessible(page, width);
    });
  });

  test(`no label is clipped or covered at ${width}`, async ({ sheet, page }) => {
    await page.setViewportSize({ width, height: 900 });
    for (const inputs of [
      {},
      { Ranks: 64 },
      { Ranks: 1000, "Sequences per step": 4000 },
      { Ranks: 1, "Sequence lengths": "[1]" },
      { Ranks: 3, "Sequence lengths": "fixed 100m sequences=7", "Bin capacity": "128m" },
    ]) {
      await sheet.fill(inputs);
      await expect.poll(() => page.evaluate(misplacedLabels), JSON.stringify(inputs)).toEqual([]);
    }
  });
}

test("the theme can be switched, and the choice lasts", async ({ sheet, page }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await sheet.button("Switch between light and dark").click();
  const dark = await background();
  expect(dark).not.toBe(light);
  await sheet.open();
  expect(await background()).toBe(dark);
});

test("the security policy stops an inline script", async ({ page }) => {
  await page.goto("./");
  const ran = await page.evaluate(() => {
    document.head.append(
      Object.assign(document.createElement("script"), { text: "window.ran = true" }),
    );
    return window.ran ?? false;
  });
  expect(ran).toBe(false);
});
