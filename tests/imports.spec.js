import { command, expect, path, report, test, text } from "./support.js";

const job = (name) => path(`../crates/core/tests/jobs/${name}`);
const account = (sheet) => sheet.page.getByRole("region", { name: "Imported job" });

test("a script that is pasted into any field fills in the job, and one undo takes it back", async ({
  sheet,
}) => {
  const before = await sheet.figure("step_cost").getAttribute("data-value");
  await sheet.paste("Ranks", text(job("megatron.sh")));
  await expect(account(sheet)).toContainText("Megatron-LM's launch script");
  await sheet.settled();
  await sheet.showsReport(
    report(["run", command(["import", job("megatron.sh"), "--link"]).trim()]),
  );
  await account(sheet).getByText("What was taken from which line").click();
  await expect(account(sheet).getByRole("row", { name: /^Context parallel/ })).toContainText(
    "line 7",
  );
  await sheet.click("Undo");
  await sheet.shows({ step_cost: before });
  await expect(account(sheet)).toHaveCount(0);
});

test("a log adds to its script, and nothing private leaves the page", async ({ sheet, page }) => {
  await sheet.drop("Sequence lengths", "run.sh", text(job("verl.sh")));
  await expect(account(sheet)).toContainText("Still missing: sequence lengths");
  await expect(account(sheet)).toContainText("param_offload (line 16)");
  await sheet.drop(sheet.button("Copy link"), "run.log", text(job("verl.log")));
  await expect(account(sheet)).toContainText("verl's launch script and log");
  await expect(page.locator("main")).toHaveAttribute("data-view", "utilization");
  await expect(sheet.field("The dashboard says")).toHaveValue("27");
  await sheet.click("Overview");
  await expect(sheet.field("Measured step time").first()).toHaveValue("8");
  await sheet.button("Export").click();
  const saved = text(await sheet.download("Save as a scenario file"));
  expect(saved).toContain("16384");
  expect(saved).not.toMatch(/real-key|private/);
});

test("a model with no preset can be fetched, and two jobs are refused", async ({ sheet, page }) => {
  const script = text(job("verl.sh")).replace("Qwen/Qwen3-8B", "someone/tiny");
  await page.route("https://huggingface.co/**", (route) =>
    route.fulfill({
      path: path("fixtures/config.json"),
      headers: { "access-control-allow-origin": "*" },
    }),
  );
  await sheet.paste("Model config", script);
  await sheet.button("Fetch the model from huggingface.co").click();
  await sheet.shows({ params_total: 1277207040 });
  await expect(account(sheet)).not.toContainText("Still missing: model");
  await sheet.paste("Model config", script + script.replace("nnodes=2", "nnodes=4"));
  await expect(page.getByRole("alert")).toContainText("two different jobs");
  await sheet.shows({ params_total: 1277207040 });
});
