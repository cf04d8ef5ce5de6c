import { expect, report, test } from "./support.js";

const LENGTHS = "Sequence lengths";

test("a notebook's print and a YAML config are read, and the page says how", async ({ sheet }) => {
  await sheet.paste(LENGTHS, "cu_seqlens: tensor([   0,  371,  680, 2000], device='cuda:0')");
  await sheet.paste(
    "Model config",
    "seed: 1\nmodel:\n  model_type: gpt2\n  n_embd: 768\n  n_layer: 12\n",
  );
  await sheet.shows({ tokens: 2000, p50: 371, max: 1320, params_total: 124439808 });
  await expect(sheet.field(LENGTHS)).toHaveAccessibleDescription(
    /3 sequences.*offsets in “cu_seqlens”/s,
  );
  await expect(sheet.field("Model config")).toHaveAccessibleDescription(
    /YAML, under the key “model”/,
  );
});

test("a dropped .npy file is read", async ({ sheet }) => {
  const header = "{'descr': '<u2', 'fortran_order': False, 'shape': (3,), }\n";
  const bytes = [
    0x93,
    ...Buffer.from("NUMPY"),
    1,
    0,
    header.length,
    0,
    ...Buffer.from(header),
    0,
    1,
    0,
    2,
    7,
    0,
  ];
  await sheet.drop(LENGTHS, "lengths.npy", bytes);
  await sheet.shows({ tokens: 256 + 512 + 7 });
  await expect(sheet.field(LENGTHS)).toHaveAttribute("placeholder", /^lengths\.npy/);
});

test("a long read shows its progress, and the page keeps answering", async ({ sheet, page }) => {
  await sheet.field(LENGTHS).evaluate((box) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["id,length\n", "7,1234\n".repeat(8e6)], "big.csv"));
    box.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  const progress = page.getByRole("progressbar", { name: "Lengths read" });
  await expect
    .poll(() => progress.evaluate((bar) => bar.value), { intervals: [20] })
    .toBeGreaterThan(0);
  await sheet.shows({ tokens: 1234 * 8e6 });
  await expect(progress).toHaveCount(0);
});

test("a doubtful paste is settled by one click, which a link remembers", async ({
  sheet,
  stranger,
}) => {
  await sheet.paste(LENGTHS, "576 1408\n697 1004\n40 300");
  await expect(sheet.field(LENGTHS)).toHaveAccessibleDescription(/more than one way/);
  await expect(sheet.page.getByText("Stale")).toBeVisible();
  await sheet.button("prompts in column 1 and responses in column 2").click();
  await sheet.shows({ tokens: 4025 });
  const other = await stranger(await sheet.copy());
  await other.shows({ tokens: 4025 });
  await expect(other.field(LENGTHS)).toHaveAccessibleDescription(/32\.6% in prompts/);

  await sheet.paste(LENGTHS, "9 8\n7 6");
  await expect(sheet.field(LENGTHS)).toHaveAccessibleDescription(/more than one way/);
});

test("the page asks where the command only guesses", async ({ sheet }) => {
  await sheet.paste(LENGTHS, "1014 507\n1024 909\n1198 724\n1432 633");
  await sheet.button("lengths in column 2").click();
  await sheet.shows({ tokens: 2773 });
});

test("of two models in one file, the user picks one", async ({ sheet }) => {
  const model = (layers) => ({ model_type: "gpt2", n_embd: 768, n_layer: layers });
  await sheet.paste("Model config", JSON.stringify({ draft: model(2), target: model(12) }));
  await sheet.button("the model under “target”").click();
  await sheet.shows({ params_total: 124439808 });
});

test("another column can be picked", async ({ sheet }) => {
  await sheet.paste(LENGTHS, "id,length,turns\n1,500,3\n2,600,4");
  await sheet.shows({ tokens: 1100 });
  await sheet.choose("Columns used", { label: "lengths in “turns”" });
  await sheet.shows({ tokens: 7 });
});

test("an elided print is refused with the line that prints it all", async ({ sheet }) => {
  const elided = "[ 153  741  541 ...  820  479 4422]";
  await sheet.paste(LENGTHS, elided);
  await expect(sheet.field(LENGTHS)).toHaveAccessibleDescription(
    /Line 1.*print\(lengths\.tolist\(\)\)/,
  );
  await expect(sheet.field(LENGTHS)).toHaveValue(elided);
  await sheet.unfold("Is your data still text?");
  await expect(sheet.page.getByText("tokenizer.apply_chat_template")).toBeVisible();
});

test("figures from buckets are marked with their range, here and through a link", async ({
  sheet,
  stranger,
}) => {
  await sheet.paste(LENGTHS, "0-1k 1000\n1k-2k 500");
  await expect(sheet.field(LENGTHS)).toHaveAccessibleDescription(/\(514k to 2\.05M\)/);
  const link = await sheet.copy();
  for (const one of [sheet, await stranger(link)]) {
    await one.showsReport(report(["run", link]));
    await expect(one.page.getByText("Approximate lengths")).toBeVisible();
    const ranges = [...Array(4).fill(/ to /), /^needs /];
    await expect(one.chart("ranks")).toContainText(/Critical path, forward: [^(]+\(.+ to .+\)/);
    await expect(one.page.locator(".tiles .range")).toHaveText(ranges);
  }
});

test("the menu of columns keeps its order while it is used", async ({ sheet }) => {
  await sheet.fill({ "Sequence lengths": "id,length,prompt,response\n1,30,10,20\n2,70,30,40" });
  const options = () => sheet.field("Columns used").locator("option").allTextContents();
  const before = await options();
  expect(before.length).toBeGreaterThan(1);
  for (const label of before) {
    await sheet.choose("Columns used", { label });
    expect(await options()).toEqual(before);
  }
});
