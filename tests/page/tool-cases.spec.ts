// The page's tools and an exported script's, over one table of cases.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { type Calls, runExport, whole } from "../support/exports";
import { expect, test } from "../support/fixtures";
import type { Received, StandInModel } from "../support/model";
import type { Playground } from "../support/playground";
import { serve } from "../support/server";

/** A tool, its arguments, and part of its result. The two results are equal, unless a library words the error. */
type Case = [string, object | string, string, "own words"?];
type Group = { lab: string; cases: Case[]; database?: string; sample_weather?: boolean };

const GROUPS: Record<string, Group> = JSON.parse(readFileSync("tests/tool-cases.json", "utf8"));

/** A time of day becomes its distance from UTC, which is the same whenever it is read. */
function steady(result: string): string {
  const [, hours, minutes] = result.match(/^(\d\d):(\d\d):\d\d$/) ?? [];
  if (!hours) return result;
  const ahead = Number(hours) * 60 + Number(minutes) - ((Date.now() / 60_000) % 1440);
  const offset = ((Math.round(ahead / 15) * 15 + 2160) % 1440) - 720;
  return `UTC${offset < 0 ? "" : "+"}${offset} min`;
}

/** What the model is sent for these calls: by the page, and by its export. */
async function results(app: Playground, model: StandInModel, calls: Calls, hosts: Record<string, string> = {}) {
  model.replies = [whole(null, calls), whole("Done."), whole(null, calls), whole("Done.")];
  await app.run();
  await runExport(app, "Python", {}, hosts);
  const sent = ({ body }: Received): string[] =>
    body.messages.slice(2).map(({ content }: { content: string }) => steady(content));
  return [sent(model.requests[1]), sent(model.requests[3])];
}

function wikipedia(url: URL): object {
  if (url.searchParams.get("prop"))
    return { query: { pages: [{ pageid: 2, extract: `A\n palace. ${"x".repeat(900)}` }] } };
  const query = url.searchParams.get("srsearch");
  if (query === "busy") return { error: { info: "Busy." } };
  const hit = (title: string, pageid: number) => ({ title, pageid, snippet: "The <span>palace</span> &amp; more" });
  return { query: { search: query === "palace" ? [hit("경복궁 (A/B)", 2), hit("Five Palaces", 1)] : [] } };
}

for (const [name, { lab, cases, database, sample_weather }] of Object.entries(GROUPS)) {
  test(`the page and its export agree on ${name}`, async ({ app, model, weather, site, context }) => {
    const search = await serve(async (request, response) => {
      response.end(JSON.stringify(wikipedia(new URL(request.url ?? "", "http://search"))));
    });
    await context.route("https://en.wikipedia.org/**", (route) =>
      route.fulfill({
        json: wikipedia(new URL(route.request().url())),
        headers: { "access-control-allow-origin": "*" },
      }),
    );
    if (database) {
      const file = test.info().outputPath("own.sqlite");
      const create = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
      execFileSync("python3", ["-c", create, file, database]);
      site.files.set("own.sqlite", readFileSync(file));
    }
    await app.openLab(`prompt = "Go."\n${lab}${model.toml()}`);
    if (sample_weather) {
      weather.isDown = true;
      await app.tryTool("get_weather", { city: "Seoul" });
      await app.press("Switch to sample weather");
    }
    const calls: Calls = cases.map(([tool, given]) => [tool, given]);
    const [page, script] = await results(app, model, calls, {
      "https://geocoding-api.open-meteo.com": weather.origin,
      "https://api.open-meteo.com": weather.origin,
      "https://en.wikipedia.org/w/": `${search.origin}/`,
    }).finally(search.close);

    const plain = (result: string) => (result.startsWith('{"error"') ? JSON.parse(result).error : result);
    for (const [position, [tool, given, part, ownWords]] of cases.entries()) {
      const call = `${tool} ${JSON.stringify(given)}`;
      expect.soft(plain(page[position]), call).toContain(part);
      if (ownWords) expect.soft(plain(script[position]), call).toContain(part);
      else expect.soft(script[position], call).toBe(page[position]);
    }
  });
}

test("the page and its export agree on random arithmetic", async ({ app, model }) => {
  let seed = 1;
  const pick = (options: string[]) => {
    seed = (seed * 48271) % 2147483647;
    return options[seed % options.length];
  };
  const expression = (depth: number): string =>
    depth === 0
      ? pick(["1", "3", "-7", "0.1", "-2.5", "97", "1e12", "3e-9", "123456789.987"])
      : `(${expression(depth - 1)} ${pick(["+", "-", "*", "/", "/", "//", "%"])} ${expression(depth - 1)})${pick(["", "", "", "**2", "**-3"])}`;
  const calls: Calls = Array.from({ length: 64 }, (_, count) => [
    "calculate",
    { expression: expression(1 + (count % 3)) },
  ]);
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]${model.toml()}`);
  const [page, script] = await results(app, model, calls);
  expect(page.filter((result) => result.includes('"result"')).length).toBeGreaterThan(40);
  expect(script).toEqual(page);
});
