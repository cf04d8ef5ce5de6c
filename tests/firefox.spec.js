import puppeteer from "puppeteer-core";
import { command, expect, report, test } from "./support.js";

/** No test may reach any machine but this one, so all else goes to a proxy that is not there. */
const ALONE = {
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": 9,
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": 9,
};

test("Firefox opens a link, and gives the command's figures in each view", async ({ baseURL }) => {
  const firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox: ALONE,
  });
  try {
    const [page, faults] = [await firefox.newPage(), []];
    page.on("pageerror", (error) => faults.push(error.message));
    const value = (key) =>
      page.evaluate((key) => document.querySelector(`[data-figure="${key}"]`)?.dataset.value, key);
    const press = (name) => page.locator(`button::-p-text(${name})`).click();
    const plan = "plan --model qwen3-8b --lengths chat --capacity 8k --ranks 3 --batch 99".split(
      " ",
    );

    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(command([...plan, "--link", "--base", baseURL]).trim());
    await expect.poll(() => value("step_cost")).toBe(report(plan).steps[0].step_cost);
    await press("Edit");
    await page.locator("#input-ranks").fill("5");
    await expect.poll(() => value("step_cost")).toBe(report(plan.with(8, "5")).steps[0].step_cost);
    await press("RL step");
    await expect.poll(() => value("total_flops")).toBeDefined();
    await page.waitForSelector("main[data-state=ready] [data-chart=engines] svg");
    expect(await value("total_flops")).toBe(
      report(["run", await page.evaluate(() => location.href)]).rl_step.total_flops,
    );
    expect(faults).toEqual([]);
  } finally {
    await firefox.close();
  }
});
