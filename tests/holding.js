/** From the next load on, lets only `allowed` messages of the worker reach the page, until `release()`. */
function hold(page, allowed) {
  return page.addInitScript((allowed) => {
    window.allowed = allowed;
    window.Worker = class extends Worker {
      constructor(...options) {
        super(...options);
        const held = [];
        this.addEventListener("message", (event) => {
          if (window.allowed-- > 0) return;
          event.stopImmediatePropagation();
          held.push(event.data);
        });
        window.release = () => {
          window.allowed = Number.POSITIVE_INFINITY;
          for (const data of held) this.dispatchEvent(new MessageEvent("message", { data }));
        };
      }
    };
  }, allowed);
}

export const holdEveryAnswer = (page) => hold(page, 0);

/** Once the page is ready, lets only the worker's next `count` messages reach it. */
export async function holdAnswersAfter(sheet, count) {
  await hold(sheet.page, Number.MAX_SAFE_INTEGER);
  await sheet.reload();
  await sheet.page.evaluate((count) => {
    window.allowed = count;
  }, count);
}
