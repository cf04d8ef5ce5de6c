// Times what the page does, by the page's own clock, so that the driver's delays count for nothing.

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {{ redrawn: number, ready: number }} Times In milliseconds. */
/** @typedef {{ event: string, tokens?: number }} Awaited */

/**
 * Runs in the page. From the next `event`, it times the frame that shows a new chart of ranks, and
 * the first frame from then on that is ready. With `tokens`, only a page with that many counts.
 * @type {(awaited: Awaited) => { times: Promise<Times> }}
 */
function watch({ event, tokens }) {
  const PATIENCE_MS = 600_000;
  /** @type {(selector: string, name: string) => string | null | undefined} */
  const attribute = (selector, name) => document.querySelector(selector)?.getAttribute(name);
  // The card's other drawings are icons.
  const drawing = () =>
    [...document.querySelectorAll("[data-chart=ranks] svg")].sort(
      (one, other) => other.childElementCount - one.childElementCount,
    )[0]?.innerHTML;
  const before = drawing();
  const isRedrawn = () =>
    (!tokens || attribute("[data-figure=tokens]", "data-value") === String(tokens)) &&
    ![before, undefined].includes(drawing());

  let start = Number.NaN;
  addEventListener(event, () => (start = performance.now()), { capture: true, once: true });
  /** @type {() => Promise<number>} */
  const nextFrame = () =>
    new Promise((resolve) =>
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))),
    );

  /** @type {Promise<number> | undefined} */
  let redrawn;
  /** @type {Promise<Times>} */
  const times = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("The page did not redraw and become ready")), PATIENCE_MS);
    new MutationObserver(async (_, observer) => {
      const state = attribute("main", "data-state");
      if (state === "stale") reject(new Error("The page refused its inputs"));
      if (!redrawn && isRedrawn()) redrawn = nextFrame();
      if (redrawn && state === "ready") {
        observer.disconnect();
        const ready = nextFrame();
        resolve({ redrawn: await redrawn, ready: await ready });
      }
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  return { times };
}

/** @type {(page: Page, awaited: Awaited, act: () => Promise<void>) => Promise<Times>} */
async function timed(page, awaited, act) {
  const watching = await page.evaluateHandle(watch, awaited);
  await act();
  return watching.evaluate(({ times }) => times);
}

/** @type {(page: Page, ranks: number) => Promise<Times>} */
export function timeRanks(page, ranks) {
  const field = page.getByLabel("Ranks", { exact: true });
  return timed(page, { event: "input" }, () => field.fill(String(ranks)));
}

/** @type {(page: Page, lengths: { path: string, tokens: number }) => Promise<Times>} */
export async function timeLoading(page, { path, tokens }) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Open a file of lengths", exact: true }).click(),
  ]);
  return timed(page, { event: "change", tokens }, () => chooser.setFiles(path));
}
