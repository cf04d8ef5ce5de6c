import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, path, Sheet, test, text } from "./support.js";

test.use({ serviceWorkers: "allow" });

const DIST = path("../dist/");
const BUILD = text(`${DIST}offline.js`).match(/id: "(\w+)"/)[1];
const TYPES = {
  html: "text/html",
  js: "text/javascript",
  css: "text/css",
  wasm: "application/wasm",
};

/** A host with no HTTP cache, which can be redeployed under another build's id, or be gone. */
async function host() {
  const site = { build: BUILD, asked: [] };
  const server = createServer((request, response) => {
    if (site.fault) return site.fault(request, response);
    const name = request.url.slice(1) || "index.html";
    site.asked.push(name);
    const file = readdirSync(DIST).find((file) => file.replace(BUILD, site.build) === name);
    if (!file) return response.writeHead(404).end();
    const ending = file.split(".").pop();
    response.writeHead(200, {
      "content-type": TYPES[ending] ?? "text/plain",
      "cache-control": "no-store",
    });
    response.end(
      ["html", "js", "css"].includes(ending)
        ? text(DIST + file).replaceAll(BUILD, site.build)
        : readFileSync(DIST + file),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  return Object.assign(site, { address: `http://127.0.0.1:${server.address().port}/` });
}

const kept = (page) =>
  expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller !== null)).toBe(true);

test("after one visit the page works offline, in every view", async ({ page, context }) => {
  const site = await host();
  const origins = new Set();
  context.on("request", (request) => origins.add(new URL(request.url()).origin));
  const sheet = await new Sheet(page).open(site.address);
  await kept(page);
  site.fault = (request) => request.destroy();

  // The worker that started before the files were kept finds them too.
  await sheet.pickModel("nemotron");
  await expect(page.locator(".context")).toContainText("Nemotron");
  await sheet.fill({ Ranks: 4 });
  await page.reload();
  await sheet.settled();
  await expect(page.locator(".context")).toContainText(/Nemotron.*4 ranks/);
  await sheet.click("RL step");
  await expect(sheet.chart("engines")).toBeVisible();
  await sheet.click("Lessons");
  await sheet.click("Where the FLOPs go");
  await expect(sheet.button("Dense MLP")).toBeVisible();
  expect([...origins]).toEqual([new URL(site.address).origin]);
});

test("a server that hangs, or answers 503, gives way to the offline copy", async ({ page }) => {
  const site = await host();
  const sheet = await new Sheet(page).open(site.address);
  await kept(page);
  await sheet.fill({ Ranks: 4 });
  for (const fault of [(_, response) => response.writeHead(503).end("Down"), () => {}]) {
    site.fault = fault;
    await sheet.reload();
    await expect(page.locator(".context")).toContainText("4 ranks");
  }
});

test("a redeploy leaves an open page its own files, and gives a new page only new ones", async ({
  page,
  context,
}) => {
  const site = await host();
  const old = await new Sheet(page).open(site.address);
  await kept(page);
  Object.assign(site, { build: "0123456789abcdef", asked: [] });

  const fresh = await new Sheet(await context.newPage()).open(site.address);
  await fresh.click("Utilization");
  await expect(fresh.page.locator("script[data-wasm]")).toHaveAttribute("src", /0123456789abcdef/);
  expect(site.asked).toContain("worker-0123456789abcdef.js");

  await old.click("Utilization");
  await expect(old.headline()).toHaveText("The MFU is 32.8%, not 104%.");
  expect(site.asked.filter((name) => name.includes(BUILD))).toEqual([]);
});

test("a crashed worker restarts with the input intact", async ({ sheet, page }) => {
  const crash = () =>
    page
      .workers()
      .at(-1)
      .evaluate(() => setTimeout(() => reportError(new Error("on purpose"))));
  page.removeAllListeners("pageerror");
  await sheet.fill({ "Sequence lengths": "[900, 3000, 120]", Ranks: 3 });
  await Promise.all([page.waitForEvent("worker"), crash()]);
  await expect(page.getByRole("alert")).toHaveCount(0);

  await expect.poll(() => page.workers().length).toBe(1);
  await crash();
  await expect(page.getByRole("alert")).toContainText("stopped twice");
  await sheet.click("Try again");
  await expect(sheet.field("Sequence lengths")).toHaveValue("[900, 3000, 120]");
  await sheet.fill({ "Sequence lengths": "[900, 3000, 121]" });
  await sheet.shows({ tokens: 4021 });
});
