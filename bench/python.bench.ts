import { expect, test } from "../tests/support/fixtures";
import { median, report, timePress } from "./measure";

const CALLS = 200;

test("a Python call, first and warm", async ({ app, page }) => {
  const turn = '[[script]]\ncalls = [{ name = "shout", arguments = { text = "hello" } }]\n';
  const start = performance.now();
  await app.openLab(
    `prompt = "Go."\nmax_turns = 500\npython = "def shout(text: str): return text.upper()"\n${turn.repeat(CALLS)}[[script]]\ntext = "Done."`,
  );
  await page.getByRole("switch", { name: "shout" }).waitFor();
  const firstLoad = performance.now() - start;
  const total = await timePress(page, "Run", "[role=status]", "^Answered");
  const { events } = JSON.parse(await app.download("Download the run"));
  const results = events.flatMap(({ event }: { event: { result?: { result: object } } }) => event.result?.result ?? []);
  expect(results.map(({ content }: { content: string }) => content)).toEqual(Array(CALLS).fill("HELLO"));
  const times: number[] = results.slice(1).map(({ ms }: { ms: number }) => ms);
  report(`Python, ${CALLS} turns of one call`, {
    "first load, unthrottled": { ms: firstLoad },
    "warm call, median": { ms: median(times) },
    "warm call, mean": { ms: times.reduce((sum, ms) => sum + ms) / times.length },
    "whole turn, drawn and saved": { ms: total / CALLS },
  });
});
