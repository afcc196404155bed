import type { Page } from "@playwright/test";
import { expect, test } from "../tests/support/fixtures";
import { asks, delta, events, type Received, type StandInModel, says } from "../tests/support/model";
import { Playground } from "../tests/support/playground";
import { report, requestTimes, timePress, watchProcessor, watchRequests, watchStalls } from "./measure";

/** Enough to hold several redraws of a fast run. */
const LAST_TURNS = 50;

/** Over the last turns. A mean, since only some of them have a frame in them. */
function interval(times: number[]): number {
  const last = times.slice(-LAST_TURNS - 1);
  return (last[last.length - 1] - last[0]) / (last.length - 1);
}

/** Sends the same requests again and does nothing else, which leaves the server's and the network's time. */
function bareLoop(page: Page, model: StandInModel, requests: Received[]): Promise<number[]> {
  model.replies = requests.map(() => asks(["calculate", { expression: "1" }]));
  return page.evaluate(
    async ({ url, bodies }) => {
      const times = [];
      for (const body of bodies) {
        times.push(performance.now());
        await (await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body })).text();
      }
      return times;
    },
    { url: model.origin + requests[0].path, bodies: requests.map(({ body }) => JSON.stringify(body)) },
  );
}

test("20 and 200 turns", async ({ app, model, page, context }) => {
  await page.addInitScript(watchRequests);
  // While any route is set, each request waits for the test runner.
  await context.unrouteAll();
  const processorTime = await watchProcessor(context, page);
  const results: Record<string, Record<string, number>> = {};
  for (const delayMs of [0, 30]) {
    for (const turns of [20, 200]) {
      Object.assign(model, { delayMs, requests: [] });
      model.replies = [
        ...Array.from({ length: turns - 1 }, (_, n) => asks(["calculate", { expression: `${n} * 1.5` }])),
        says("Done."),
      ];
      const lab = `prompt = "Go."\ntools = ["calculate"]\nmax_turns = 500${model.toml()}`;
      await app.openLab(lab, `${turns}-${delayMs}.toml`);
      await app.field("API key").waitFor();
      const [stall, before] = [await watchStalls(page), await processorTime()];
      await timePress(page, "Run", "[role=status]", "^Answered");
      const [spent, longestStall] = [(await processorTime()) - before, await stall()];
      const sent = await requestTimes(page);
      expect(sent).toHaveLength(turns);
      const bare = await bareLoop(page, model, model.requests.slice(-LAST_TURNS - 1));
      const bytes = (await app.download("Download the run")).length;
      results[`${turns} turns, the model takes ${delayMs} ms`] = {
        "request to request ms": interval(sent),
        "a bare loop ms": interval(bare),
        "the page's own ms": interval(sent) - interval(bare),
        "processor ms a turn": spent / turns,
        "longest stall ms": longestStall,
        "file bytes a turn": bytes / turns,
      };
    }
  }
  report("From one request to the next, drawing included", results);
});

test("opening a long prompt", async ({ context, site }) => {
  const results: Record<string, Record<string, number>> = {};
  for (const kilobytes of [19, 190, 1900]) {
    const page = await context.newPage();
    const processorTime = await watchProcessor(context, page);
    await new Playground(page, site).openLab(`prompt = "${"word ".repeat(kilobytes * 200)}"`, `${kilobytes}.toml`);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100))));
    results[`${kilobytes} KB`] = { "processor ms": await processorTime() };
    await page.close();
  }
  report("Opening a lab with a long prompt", results);
});

test("frames while an answer streams", async ({ app, model, page }) => {
  const results: Record<string, Record<string, number>> = {};
  for (const [name, words, history] of [
    ["short", 600, 0],
    ["long", 6000, 0],
    ["short, after 200 turns", 600, 199],
  ] as const) {
    const text = Array.from({ length: words }, (_, n) => (n % 40 ? `word${n} ` : `\n\n**Part ${n}** `));
    const pieces = text.map((content) => events(delta({ content })));
    const perFlush = words / 600;
    let end = 0;
    const split_at = pieces.map(({ length }) => (end += length)).filter((_, n) => n % perFlush === 0);
    const turns = Array.from({ length: history }, () => asks(["calculate", { expression: "1" }]));
    model.replies = [...turns, { body: pieces.join("") + says("").body, split_at, pauseMs: 8 }];
    await app.openLab(
      `prompt = "Go."\ntools = ["calculate"]\nmax_turns = 500${model.toml()}`,
      `${words + history}.toml`,
    );
    await app.press("Run");
    await page.locator(".arriving", { hasText: "word9" }).waitFor();
    const frames = await page.evaluate(async () => {
      const times = [];
      while (document.querySelector(".arriving")) times.push(await new Promise<number>(requestAnimationFrame));
      return times;
    });
    const gaps = frames.slice(1).map((time, n) => time - frames[n]);
    results[name] = {
      words,
      "frames a second": (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap),
      "longest frame ms": Math.max(...gaps),
    };
  }
  report("Streaming", results);
});
