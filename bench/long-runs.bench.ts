import { expect, test } from "../tests/support/fixtures";
import { asks, delta, events, says } from "../tests/support/model";
import { gapsBetweenTurns, median, report, timePress, watchRequests, watchStalls } from "./measure";

test("20 and 200 turns", async ({ app, model, page }) => {
  await page.addInitScript(watchRequests);
  model.delayMs = 30;
  const results: Record<string, Record<string, number>> = {};
  for (const turns of [20, 200]) {
    model.replies = [
      ...Array.from({ length: turns - 1 }, (_, n) => asks(["calculate", { expression: `${n} * 1.5` }])),
      says("Done."),
    ];
    await app.openLab(`prompt = "Go."\ntools = ["calculate"]\nmax_turns = 500${model.toml()}`, `${turns}.toml`);
    await app.field("API key").waitFor();
    const stall = await watchStalls(page);
    await timePress(page, "Run", "[role=status]", "^Answered");
    const gaps = await gapsBetweenTurns(page);
    expect(gaps).toHaveLength(turns - 1);
    const longestStall = await stall();
    const bytes = (await app.download("Download the run")).length;
    results[`${turns} turns`] = {
      "gap, median ms": median(gaps),
      "gap, last ten ms": median(gaps.slice(-10)),
      "longest stall ms": longestStall,
      "file bytes a turn": bytes / turns,
    };
  }
  report("From a reply's last byte to the next request", results);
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
