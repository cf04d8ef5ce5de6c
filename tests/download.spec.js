import { gzipSync } from "node:zlib";
import { expect, Sheet, test } from "./support.js";

test.use({ serviceWorkers: "allow" });

const BUDGET_BYTES = 1_600_000;

test("a first visit fetches one module, and at most 1.6 MB gzipped", async ({ page, context }) => {
  const requested = [];
  context.on("request", (request) => requested.push(request.url()));
  await new Sheet(page).open();
  const kept = await page.evaluate(async () => {
    const { active } = await navigator.serviceWorker.ready;
    const addresses = [active.scriptURL];
    for (const name of await caches.keys()) {
      const requests = await (await caches.open(name)).keys();
      addresses.push(...requests.map((request) => request.url));
    }
    return addresses;
  });

  // A file counts once: the service worker finds what the page fetched in the HTTP cache.
  const addresses = [...new Set([...requested, ...kept])].filter((one) => one.startsWith("http"));
  let bytes = 0;
  for (const address of addresses) {
    const response = await context.request.get(address, { failOnStatusCode: true });
    bytes += gzipSync(await response.body()).length;
  }
  console.log(`A first visit fetches ${(bytes / 1000).toFixed(1)} kB, gzipped`);
  expect(addresses.filter((one) => one.endsWith(".wasm"))).toHaveLength(1);
  expect(bytes).toBeLessThanOrEqual(BUDGET_BYTES);
});
