import { readdirSync } from "node:fs";
import { command, expect, path, report, test, text } from "./support.js";

const scattered = (count) =>
  Array.from({ length: count }, (_, index) => 1 + ((index * index * 7919 + index) % 30011));

const LENGTHS = {
  list: JSON.stringify(scattered(512)),
  histogram: text(path("fixtures/histogram.csv")),
  lognormal: "lognormal median=3000 sigma=1.2 cap=64k sequences=5000",
};

for (const [kind, lengths] of Object.entries(LENGTHS)) {
  test(`a link to a ${kind} gives the same figures anywhere`, async ({ sheet, page, stranger }) => {
    await sheet.fill({
      "Model config": text(path("fixtures/config.json")),
      "Sequence lengths": lengths,
      "Bin capacity": "48k",
      Ranks: 6,
      "Sequences per step": 200,
    });
    await sheet.button("Next step").click();
    const link = await sheet.copy();
    expect(page.url()).toBe(link);
    expect(link.length).toBeLessThan(3000);

    const expected = report(["run", link]);
    expect([expected.shown_step, expected.sender_step_cost]).toEqual([
      "1",
      expected.steps[1].step_cost,
    ]);
    await sheet.showsReport(expected, 1);
    const other = await stranger(link);
    await other.showsReport(expected, 1);
    expect(other.page.url()).toBe(link);
  });
}

const RELEASED = path("../crates/core/tests/links/");
for (const name of readdirSync(RELEASED).filter((name) => name.endsWith(".txt"))) {
  test(`the released link ${name} opens with its sender's figure`, async ({
    stranger,
    baseURL,
  }) => {
    const sheet = await stranger(baseURL + new URL(text(RELEASED + name)).hash);
    await expect(sheet.page.getByRole("alert")).toHaveCount(0);
    // Another view would end the lesson. An alert would have told of another figure.
    if (name.includes("lesson")) return expect(sheet.button("Reset this step")).toHaveCount(0);
    await sheet.click("Overview");
    await sheet.shows({ step_cost: report(["run", RELEASED + name]).sender_step_cost });
  });
}

for (const [view, figures] of Object.entries(JSON.parse(text(`${RELEASED}../views.json`)))) {
  test(`the released link from the ${view} view shows its figures`, async ({
    stranger,
    baseURL,
  }) => {
    const sheet = await stranger(baseURL + new URL(text(`${RELEASED}v1-view-${view}.txt`)).hash);
    for (const [key, { value }] of Object.entries(figures)) {
      expect(await sheet.number(key), key).toBe(value);
    }
  });
}

test("a link pasted over the address replaces the scenario", async ({ sheet, page }) => {
  const plan = "plan --model qwen3-8b --lengths chat --capacity 8k --ranks 3 --batch 99".split(" ");
  await page.goto(new URL(command([...plan, "--link"])).hash);
  await sheet.showsReport(report(plan));
  await expect(sheet.field("Model preset or Hub id")).toHaveValue("Qwen3 8B");
});

test("a damaged link and a newer one each get a message", async ({
  page,
  sheet,
  stranger,
  baseURL,
}) => {
  await sheet.settled();
  for (const [link, message] of [
    [page.url().slice(0, -20), "damaged"],
    [`${baseURL}#v9.AAAA`, "newer release"],
  ]) {
    const other = await stranger(link);
    await expect(other.page.getByRole("alert")).toContainText(message);
    expect(other.page.url()).toBe(link);
  }
});

test("a saved file opens again, and says if its sender saw another figure", async ({
  sheet,
  page,
}) => {
  await sheet.fill({ Ranks: 5 });
  await sheet.button("Export").click();
  const file = await sheet.download("Save as a scenario file");
  await sheet.fill({ Ranks: 9 });

  const altered = { ...JSON.parse(text(file)), headline: { step_cost: "1234" } };
  const chooser = page.waitForEvent("filechooser");
  await sheet.button("Open a scenario file").click();
  await (await chooser).setFiles({
    name: "a.json",
    mimeType: "application/json",
    buffer: Buffer.from(JSON.stringify(altered)),
  });
  await expect(page.getByRole("alert")).toContainText(
    "The sender saw a critical path of 1,234 FLOPs",
  );
  await sheet.showsReport(report(["run", file]));
});

test("a long link comes with a warning and a short one", async ({ sheet, page, stranger }) => {
  await sheet.fill({ "Sequence lengths": scattered(6000).join("\n") });
  await expect(
    page.getByText(/Slack takes 4,000.*A short one moves lengths by up to [\d.]+%/),
  ).toBeVisible();
  const short = await sheet.copy("Copy short link");
  expect(short.length).toBeLessThan(3000);
  const other = await stranger(short);
  await expect(other.page.getByText("Approximate lengths")).toBeVisible();
  await expect(other.page.locator("#lengths-reading")).toContainText(
    /6,000 sequences.*binned to within/s,
  );
  await other.showsReport(report(["run", short]));
});

test("a link that only Discord would cut says so", async ({ sheet, page }) => {
  await expect(page.getByText("This link has")).toHaveCount(0);
  await sheet.fill({ "Sequence lengths": scattered(800).join("\n") });
  await expect.poll(() => page.url().length).toBeGreaterThan(2000);
  await expect(
    page.getByText(
      `This link has ${page.url().length.toLocaleString("en")} characters. Discord takes only 2,000.`,
    ),
  ).toBeVisible();
});

test("a link opens as a chat tool leaves it", async ({ sheet, stranger }) => {
  await sheet.fill({ Ranks: 5 });
  const link = await sheet.copy();
  for (const address of [
    `${link}%29`,
    `${link}。`,
    `${link.replaceAll("_", "%5F")}?utm_source=x`,
    link.replace("#", "?a=1%23"),
  ]) {
    const other = await stranger(address);
    await expect(other.field("Ranks")).toHaveValue("5");
    expect(other.page.url()).toBe(link);
  }
});

test("Markdown that is too large for its link says so", async ({ sheet, page }) => {
  await sheet.drop(
    "Sequence lengths",
    "many.txt",
    scattered(50_000)
      .map((length, row) => length + (row % 977))
      .join("\n"),
  );
  await expect(page.getByText("Slack takes 4,000")).toBeVisible();
  await sheet.button("Export").click();
  await sheet.button("Copy as Markdown").click();
  await expect(page.getByText("on your clipboard, with no link")).toBeVisible();
});
