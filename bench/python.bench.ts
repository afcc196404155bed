import { expect, test } from "../tests/support/fixtures";
import { asks, says } from "../tests/support/model";
import { gapsBetweenTurns, median, report, timePress, watchRequests } from "./measure";

const CALLS = 60;

test("a warm Python call, beside a tool that does nothing", async ({ app, page, model }) => {
  await page.addInitScript(watchRequests);
  model.delayMs = 100;
  const measure = async (name: string, tool: string) => {
    model.replies = [...Array.from({ length: CALLS }, () => asks(["shout", { text: "hello" }])), says("Done.")];
    const start = performance.now();
    await app.openLab(`prompt = "Go."\nmax_turns = 500\n${tool}${model.toml()}`, name);
    await page.getByRole("switch", { name: "shout" }).waitFor();
    const loadMs = performance.now() - start;
    await timePress(page, "Run", "[role=status]", "^Answered");
    expect(model.requests.at(-1)?.body.messages.at(-1).content).toBe("HELLO");
    const gaps = (await gapsBetweenTurns(page)).slice(1);
    return {
      "load ms": loadMs,
      "gap, median ms": median(gaps),
      "gap, mean ms": gaps.reduce((sum, gap) => sum + gap) / gaps.length,
    };
  };
  report("From a reply's last byte, through one call, to the next request", {
    "fixed text": await measure(
      "a.toml",
      '[tool.shout]\nparameters = { properties = { text = {} } }\nresult = "HELLO"',
    ),
    Python: await measure("b.toml", 'python = "def shout(text: str): return text.upper()"'),
  });
});
