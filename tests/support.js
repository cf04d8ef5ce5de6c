import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";

export { expect };

export const path = (name) => fileURLToPath(new URL(name, import.meta.url));
export const text = (file) => readFileSync(file, "utf8");

/** The command's standard output. */
export function command(args, input) {
  return execFileSync(process.env.FLOPSHEET_COMMAND, args, {
    input,
    encoding: "utf8",
    maxBuffer: 1e9,
  });
}

/** The command's JSON, with each number as its digits, since a float would round the counts. */
export function report(args, input) {
  const tokens = /"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/g;
  const quoted = (token) => (token.startsWith('"') ? token : `"${token}"`);
  return JSON.parse(command([...args, "--json"], input).replace(tokens, quoted));
}

/** A file of the measured answers, which are kept outside the repository. */
export function reference(name) {
  const found = existsSync(path("../../shared/reference"));
  if (!found && process.env.CI && existsSync(path("../../shared"))) {
    throw new Error("../shared has no reference data");
  }
  test.skip(!found, "there is no ../shared/reference");
  return path(`../../shared/reference/${name}`);
}

/** After 16 ms of work Yew leaves its effects to a timer, which browsers delay by up to 4 ms. */
async function addressAfterEffects() {
  let start;
  do {
    start = performance.now();
    await new Promise((resolve) => setTimeout(resolve, 4));
  } while (performance.now() - start >= 16);
  return location.href;
}

/** The page, as a user works it. */
export class Sheet {
  constructor(page) {
    this.page = page;
  }

  async open(address = "./") {
    await this.page.goto(address);
    await this.settled();
    return this;
  }

  /** The answer is shown, the history holds its form, and Playwright has heard of its address. */
  async settled() {
    await expect(this.page.locator("main")).toHaveAttribute("data-state", /ready|stale/);
    await expect(async () => {
      expect(await this.page.evaluate(addressAfterEffects)).toBe(this.page.url());
    }).toPass({ intervals: [10] });
  }

  field(name) {
    return this.page.getByLabel(name, { exact: true });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  figure(key) {
    return this.page.locator(`[data-figure="${key}"]`);
  }

  async number(key) {
    return Number(await this.figure(key).getAttribute("data-value"));
  }

  headline() {
    return this.page.locator(".headline h2");
  }

  chart(name) {
    return this.page.locator(`[data-chart="${name}"]`);
  }

  /** A link opens with no fields. */
  async edit() {
    if (await this.page.locator(".masthead .edit").count()) {
      await this.click("Edit");
    }
    return this;
  }

  async fill(values) {
    await this.edit();
    for (const [name, value] of Object.entries(values)) {
      await this.field(name).fill(String(value));
    }
    await this.settled();
  }

  async choose(name, option) {
    await this.edit();
    await this.field(name).selectOption(option);
    await this.settled();
  }

  async click(name) {
    await this.button(name).click();
    await this.settled();
  }

  async unfold(name) {
    await this.edit();
    await this.page.locator("summary:not(.card > details > *)", { hasText: name }).click();
  }

  /** For figures that are counted, with no estimate of a time. */
  async dropDevice() {
    await this.unfold("Hardware");
    await this.choose("Device", "");
    await this.unfold("Hardware");
  }

  async pickModel(query) {
    await this.field("Model preset or Hub id").fill(query);
    await this.field("Model preset or Hub id").press("Enter");
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  /** Leaves the site, and comes back to it with no link, or with `address`. */
  async visitAgain(address = "./") {
    await this.page.goto("about:blank");
    await this.open(address);
  }

  /** On the field of that name, or on a locator. */
  async drop(target, name, contents) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, contents]) => {
        const data = new DataTransfer();
        data.items.add(
          new File([typeof contents === "string" ? contents : new Uint8Array(contents)], name),
        );
        return data;
      },
      [name, contents],
    );
    const element = typeof target === "string" ? this.field(target) : target;
    const { x, y } = await element.boundingBox();
    await element.dispatchEvent("drop", { dataTransfer, clientX: x, clientY: y });
  }

  async paste(field, contents) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), contents);
    await this.field(field).press("ControlOrMeta+a");
    await this.field(field).press("ControlOrMeta+v");
  }

  async copy(button = "Copy link") {
    await this.button(button).click();
    await expect(this.button(button).locator("+ [role=status]")).toContainText("Copied");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Returns the file's path. */
  async download(button) {
    const download = this.page.waitForEvent("download");
    await this.button(button).click();
    return (await download).path();
  }

  async shows(figures) {
    for (const [key, value] of Object.entries(figures)) {
      await expect(this.figure(key), key).toHaveAttribute("data-value", String(value));
    }
  }

  /** That it shows the figures of one step of a report of the command's. */
  async showsReport({ model, lengths, flops, steps }, index = 0) {
    const step = steps[index];
    await this.shows({
      params_total: model.params_total,
      tokens: lengths.tokens,
      input_forward_flops: flops.forward_flops,
      train_flops: step.flops.train_flops,
      step_cost: step.step_cost,
      lower_bound: step.lower_bound,
    });
    for (const key of ["idle_share", "fill", "step_seconds"]) {
      expect(await this.number(key), key).toBe(Number(step[key]));
    }
  }
}

/** Opens each card's fold as it comes, as a reader who wants all the detail would. */
function unfoldCards() {
  const seen = new WeakSet();
  new MutationObserver(() => {
    for (const fold of document.querySelectorAll(
      ".card:not(.assumptions) > details, .detail-fold",
    )) {
      fold.open ||= !seen.has(fold);
      seen.add(fold);
    }
  }).observe(document, { childList: true, subtree: true });
}

/** Every test fails on a panic, a broken security policy, or a NaN on screen. */
export const test = base.extend({
  keepsFolds: [false, { option: true }],
  sheet: async ({ page, keepsFolds }, use) => {
    if (!keepsFolds) {
      await page.context().addInitScript(unfoldCards);
    }
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
        faults.push(message.text());
      }
    });
    await use(await new Sheet(page).open());
    expect(faults).toEqual([]);
    expect(await page.locator("body").innerHTML()).not.toMatch(/NaN|\binf\b/);
  },
  /** Opens an address in a browser profile that has seen nothing. */
  stranger: async ({ browser, keepsFolds }, use) => {
    const context = await browser.newContext();
    if (!keepsFolds) {
      await context.addInitScript(unfoldCards);
    }
    await use(async (address) => new Sheet(await context.newPage()).open(address));
    await context.close();
  },
});
