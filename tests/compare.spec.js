import { command, expect, report, test, text } from "./support.js";

/** Exactly 2 ms + 10 µs·Σn + 1 µs·Σn². */
const TIMINGS = "ms,lengths\n13,100\n24,100 100\n44,200\n55,200 100\n95,300\n";

/** The opening example, cut to four steps so that it is quick. */
async function compareExample(sheet) {
  await sheet.unfold("Sampling");
  await sheet.fill({ "Steps to plan": 4 });
  await sheet.click("Compare");
}

/** A token costs 1 and a pair nothing, and all the lengths are one step. */
async function byTokens(sheet, lengths, capacity, ranks) {
  await sheet.dropDevice();
  await sheet.fill({
    "Model config": '{"linear": 1, "pair": 0}',
    "Sequence lengths": JSON.stringify(lengths),
    "Bin capacity": capacity,
    Ranks: ranks,
    "Sequences per step": "",
  });
}

const row = (sheet, card, id) => sheet.chart(card).locator(`tr[data-id="${id}"]`);

test("a reviewer gets the verdict from a link, with the command's figures", async ({
  sheet,
  stranger,
}) => {
  await sheet.dropDevice();
  await compareExample(sheet);
  await sheet.choose("Proxy in question", "tokens");
  await row(sheet, "strategies", "slime").click();
  const link = await sheet.copy();
  const { verdict, strategies } = report(["run", link]).comparison;

  const reviewer = await stranger(link);
  await expect(reviewer.page.locator(".headline h2")).toHaveText(
    /^Tokens are not good enough here/,
  );
  for (const { balance_by, penalty } of verdict.proxies.slice(1)) {
    for (const sync of ["microbatch", "step"]) {
      const shown = await reviewer
        .figure(`penalty.${balance_by}.${sync}`)
        .getAttribute("data-value");
      expect(Number(shown)).toBe(Number(penalty[sync].mean));
    }
  }
  for (const { id, step_cost } of strategies.contenders) {
    await expect(row(reviewer, "strategies", id).locator("td").nth(3)).toHaveAttribute(
      "data-value",
      step_cost.mean,
    );
  }
  await expect(reviewer.chart("strategies").locator(".opened")).toContainText(
    "THUDM/slime at 624b824a89",
  );
  await reviewer.figure("penalty.tokens.step").click();
  await expect(reviewer.page.getByRole("dialog")).toContainText("Attention at half speed");
});

test("the verdict shows a pair of bins that the proxy ranks wrongly", async ({ sheet }) => {
  await byTokens(sheet, [40, 10, 10, 10, 10, 10, 10], 100, 2);
  await sheet.choose("Strategy", "best");
  await sheet.click("Compare");
  await expect(sheet.page.locator(".headline h2")).toHaveText(
    "Sum of n² is not good enough in this one step: it is 20.0% longer.",
  );
  const card = sheet.chart("proxies");
  await expect(card).toContainText("The proxy ranks A above B, though B costs 1.50× as much");
  await expect(card.locator(".items p.note")).toHaveText([
    "Lengths: 40",
    "Lengths: 10 + 10 + 10 + 10 + 10 + 10",
  ]);

  await sheet.choose("Proxy in question", "custom");
  await expect(card.getByRole("alert").first()).toContainText("no coefficients");
  await sheet.fill({ "Your coefficients": "3, 0" });
  await expect(sheet.page.locator(".headline h2")).toHaveText(
    "Your coefficients are good enough in this one step: it is no longer.",
  );
});

test("a sweep shows where the verdict flips, and a point can be used", async ({ sheet }) => {
  await compareExample(sheet);
  await sheet.choose("When ranks wait", "step");
  await sheet.choose("Proxy in question", "tokens");
  await sheet.fill({ Ranks: 8 });
  const sweep = sheet.page.locator('[data-sweep="ranks"]');
  // One rank waits for no one, so there any proxy will do.
  await expect(sweep.locator("h3")).toHaveText(/^Flips between 1 and /);
  await sweep.locator("[data-mark]").first().hover();
  await expect(sheet.page.locator(".tooltip:not(:empty)")).toContainText("0%, good enough");
  await sweep.locator("[data-mark]").first().click();
  await expect(sheet.field("Ranks")).toHaveValue("1");
  await expect(sheet.page.locator(".headline h2")).toHaveText(
    "Tokens are good enough here: steps are no longer.",
  );
});

test("a row shows its faults, opens its timeline, exports its plan and can be used", async ({
  sheet,
  page,
}) => {
  await byTokens(sheet, [60, 60, 60, 60, 60, 60], 100, 2);
  await sheet.click("Compare");
  await expect(row(sheet, "strategies", "verl")).toContainText(
    "overflows 2 bins (up to 120 tokens)",
  );
  await sheet.click("verl");
  const opened = sheet.chart("strategies").locator(".opened");
  await expect(opened.locator("svg .ink-fault")).toHaveCount(2);
  const download = page.waitForEvent("download");
  await sheet.button("Export the plan as JSON").click();
  const plan = JSON.parse(text(await (await download).path()));
  expect(plan.ranks.map((rank) => rank.map((bin) => bin.length).sort())).toEqual([
    [1, 2],
    [1, 2],
  ]);
  await sheet.click("Use this strategy");
  await expect(sheet.field("Strategy")).toHaveValue("verl");
});

test("a link that asks for the fine-tuning table has it, and a row goes to the Overview", async ({
  sheet,
}) => {
  const job =
    "--cost 1,0 --lengths - --capacity 100 --ranks 2 --max-lengths 25,100 --capacities 100";
  const link = command(
    ["compare", ...job.split(" "), "--link"],
    JSON.stringify(Array(64).fill(50)),
  );
  await sheet.visitAgain(`./${new URL(link.trim()).hash}`);
  await expect(row(sheet, "fine-tuning", "bfd-25-100").locator("td")).toContainText([
    "25",
    "100",
    "100%",
    "50.0%",
    "100%",
    "0%",
    "8",
    "8",
  ]);
  await sheet.fill({ "Max lengths to try": "25 lots" });
  await expect(sheet.chart("fine-tuning").getByRole("alert").first()).toContainText(
    "“lots” is not a number",
  );
  await sheet.click("Use best-fit decreasing, max length 25, capacity 100");
  await sheet.shows({ step_cost: 100 });
  await expect(sheet.field("Strategy")).toHaveValue("pack-first");
});

test("measured times are fitted, and then plan and score the step", async ({ sheet, stranger }) => {
  await byTokens(sheet, [300, 100, 100, 100, 100, 100], 1000, 2);
  await sheet.choose("Strategy", "best");
  await sheet.click("Compare");
  await sheet.fill({ "Measured times": `${TIMINGS}oops,5` });
  const card = sheet.chart("calibration");
  await expect(card.getByRole("alert")).toContainText("Line 7: “oops” is not a time");
  await sheet.fill({ "Measured times": TIMINGS });
  await expect(card).toContainText("A micro-batch takes 2.00 ms + 10.0 µs·Σn + 1.00 µs·Σn²");
  await expect(card.locator("[data-fit] [data-mark]")).toHaveCount(3 * 2 * 5);
  await sheet.field("Score by the fitted time").check();
  await sheet.click("Overview");
  await expect(sheet.figure("step_cost")).toHaveText("95.0 ms");
  const colleague = await stranger(await sheet.copy());
  await colleague.shows({ step_cost: 95n * 10n ** 12n });
  await colleague.click("Compare");
  await expect(colleague.field("Measured times")).toHaveValue(TIMINGS);
});
