import { expect, report, test } from "./support.js";

test.beforeEach(({ sheet }) => sheet.unfold("Training"));

test("each way of training changes the FLOPs, and is kept in the link", async ({
  sheet,
  stranger,
}) => {
  await sheet.fill({ "Sequence lengths": "[2048]" });
  await sheet.shows({ train_flops: 95517388308480 });
  await sheet.field("LM head").check();
  await sheet.shows({ train_flops: 95517388308480 - 2 * 2048 * 4096 * 128256 });
  await sheet.choose("Mode", "forward");
  await sheet.shows({ train_flops: 95517388308480 / 3 });
  await sheet.choose("Mode", "lora");
  await sheet.choose("Recompute", "attention");
  const lora = {
    train_flops: 64862059233280,
    params_adapters: 6815744,
    hardware_flops: 64862059233280 + 262144 * 2048 * 2049,
  };
  await sheet.shows(lora);
  await expect(sheet.chart("flops")).toContainText("LoRA adapters");
  await (await stranger(await sheet.copy())).shows(lora);
});

test("attention across a row and padding are shown as waste", async ({ sheet }) => {
  await sheet.fill({
    "Sequence lengths": "length,count\n2048,16",
    "Bin capacity": 32768,
    Ranks: 1,
  });
  await sheet.choose("Attention", "row");
  await sheet.shows({ train_flops: 2319926584934400, useful_flops: 1528278212935680 });
  await expect(sheet.chart("flops")).toContainText("wastes 34.1% on attention between sequences");
  await sheet.fill({ "Bin capacity": 40000 });
  await sheet.field("Pad each row to the capacity").check();
  await expect(sheet.chart("flops")).toContainText("on padding");
});

test("multi-token prediction is offered where the config has it", async ({ sheet }) => {
  await expect(sheet.field("Multi-token prediction")).toHaveCount(0);
  await sheet.pickModel("deepseek-v3");
  await sheet.shows({ params_total: 671026404352 });
  await sheet.field("Multi-token prediction").check();
  await sheet.shows({ params_total: report(["model", "deepseek-v3", "--mtp"]).params_total });
});

test("the diffusion preset has samples of one length and different costs", async ({
  sheet,
  page,
}) => {
  await sheet.choose("Lengths preset", "diffusion");
  const costs = new Set();
  for (const row of [0, 1, 2, 3, 4, 6, 8, 10, 14, 18, 22, 26, 30]) {
    await sheet.chart("bins").locator(`[data-is^="sequence"][data-row="${row}"]`).first().hover();
    const detail = await page.locator(".tooltip:not(:empty)").textContent();
    if (detail.includes("Tokens32,768")) {
      costs.add(detail.match(/Cost([\d.]+ \w+?FLOP)/)[1]);
    }
  }
  expect(costs.size).toBeGreaterThan(1);

  await sheet.field("Block mask over image runs").check();
  await sheet.field("Prepend a timestep token").check();
  const plan =
    "plan --model llama-3.1-8b --lengths diffusion --capacity 64k --ranks 16 --gpus-per-rank 8 --batch 256 --device h100-sxm --recompute full";
  await sheet.showsReport(report([...plan.split(" "), "--block-mask", "--timestep-token"]));
});
