import { expect, test } from "../tests/support/fixtures";
import { says } from "../tests/support/model";
import { report, timePress, watchStalls } from "./measure";

test("experiments of 10, 100 and 1,000 runs", async ({ app, model, page }) => {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const processorMs = async (): Promise<number> => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
  const questions = (count: number): string => JSON.stringify(Array.from({ length: count }, (_, n) => `Say ${n}.`));
  const shapes: Record<string, (runs: number) => string> = {
    "one cell": (runs) => `prompt = "Go."\nrepeats = ${runs}`,
    "ten repeats a question": (runs) => `questions = ${questions(runs / 10)}\nrepeats = 10`,
  };
  const results: Record<string, Record<string, number>> = {};
  for (const [shape, lab] of Object.entries(shapes)) {
    for (const runs of [10, 100, 1000]) {
      model.replies = Array.from({ length: runs }, (_, n) => says(`Answer ${n}.`));
      await app.openLab(lab(runs) + model.toml(), `${Object.keys(results).length}.toml`);
      await app.press("Experiment");
      await app.button("Start the experiment").waitFor();
      const [stall, before] = [await watchStalls(page), await processorMs()];
      const ms = await timePress(page, "Start the experiment", ".head:has(progress)", `^${runs} of ${runs} runs`);
      const used = (await processorMs()) - before;
      expect(model.replies).toEqual([]);
      results[`${runs} runs, ${shape}`] = {
        ms,
        "processor ms": used,
        "processor ms a run": used / runs,
        "longest stall ms": await stall(),
      };
    }
  }
  report("An experiment, from Start to its last result", results);
});
