import { exec } from "node:child_process";
import { promisify } from "node:util";
import { AWKWARD, type Calls, runExport, whole } from "../support/exports";
import { expect, test } from "../support/fixtures";
import { says } from "../support/model";

test("an exported script sends what the page sends, and its tools give what the page's give", async ({
  app,
  model,
}) => {
  const calls: Calls = [
    ["maths", { expression: "0.1 + 0.2 - -7 // 2" }],
    [
      "run_sql",
      {
        query:
          "SELECT status, count(*), sum(quantity * unit_price) FROM orders JOIN order_items USING (order_id) GROUP BY 1",
      },
    ],
    ["query_data", { table_name: "MAU", month: [2], service: "LLM" }],
    ["get_current_weather", { location: "Seoul", unit: "fahrenheit" }],
    ["shout", { text: "hi" }],
    ["fixed", {}],
  ];
  model.replies = [
    whole(null, calls),
    whole("Done."),
    whole(null, [...calls, ["maths", { expression: 1 }], ["run_sql", { query: "DELETE FROM orders" }]]),
    whole("Done."),
  ];
  const awkward = JSON.stringify(AWKWARD);
  await app.openLab(`title = ${awkward}\nsystem = ${awkward}\nprompt = ${awkward}\ntemperature = 0\ntool_choice = "calculate"
tools = ["calculate", "run_sql", "query_data", "get_current_weather"]
python = """\n!pip install x\nfrom datetime import time\ndef shout(text: str): return text.upper()\nprint(shout(1))"""
[tool.calculate]\nname = "maths"\n[tool.fixed]\nresult = ${awkward}${model.toml()}`);
  await app.field("API key").fill("sk-in-the-page");
  await app.run();
  expect(await runExport(app, "Python", { LLM_API_KEY: "sk-from-env", OPENAI_API_KEY: "sk-other" })).toMatch(
    /Done\.\n$/,
  );

  const [page, pageResults, script, scriptResults] = model.requests;
  const { stream: _, stream_options: __, ...sent } = page.body;
  expect([script.body, script.headers.authorization]).toEqual([sent, "Bearer sk-from-env"]);
  const values = ({ body }: typeof page) =>
    body.messages
      .slice(3)
      .map(({ content }: { content: string }) => (content.startsWith("{") ? JSON.parse(content) : content));
  expect(values(scriptResults)).toEqual([
    ...values(pageResults),
    { error: expect.stringContaining("string") },
    { error: expect.stringContaining("Only one read-only SELECT") },
  ]);
});

test("a request copied as curl sends the same body, with the key from the environment", async ({ app, model }) => {
  model.replies = [says("Hello."), says("Again.")];
  await app.openLab(`prompt = ${JSON.stringify(AWKWARD)}${model.toml()}`);
  await app.field("API key").fill("sk-in-the-page");
  await app.run();
  await app.unfold("Turn 1");
  await app.unfold("As curl");
  const command = await app.timeline.locator(".exact", { hasText: "curl --no-buffer" }).textContent();
  await promisify(exec)(command ?? "", { env: { ...process.env, LLM_API_KEY: "sk-from-env" } });
  expect([model.requests[1].body, model.requests[1].headers.authorization]).toEqual([
    model.requests[0].body,
    "Bearer sk-from-env",
  ]);
});

test("messages pasted from a notebook open as a timeline, which exports as Markdown", async ({ app }) => {
  await app.open();
  await app.unfold("Files");
  await app.press("Paste messages from a notebook…");
  await app.field("A messages list").fill("[{'role': 'tool'}]");
  await app.press("Open as a timeline");
  await expect(app.alert).toContainText("must begin with a user message");
  await app.field("A messages list").fill(`[{'role': 'user', 'content': 'Time?'},
    {'role': 'assistant', 'content': None, 'tool_calls': [{'id': 'a', 'function': {'name': 'now', 'arguments': '{}'}}]},
    {'role': 'tool', 'tool_call_id': 'a', 'content': '10:00'}, {'role': 'assistant', 'content': 'Ten.'}]`);
  await app.press("Open as a timeline", "Answered in 2 turns");
  await expect(app.results).toContainText(/Pasted in.*10:00/);
  expect(await app.download("Download the run as Markdown")).toContain("**Tool** (pasted in)\n\n```text\n10:00\n```");
});

test("awkward but valid Python gives the same in the page and in its export", async ({ app, model }) => {
  const code = `from __future__ import annotations
import dataclasses, datetime, enum
from typing import Optional

BASE_URL = {}
class Size(enum.Enum):
    SMALL = "s"

@dataclasses.dataclass
class Row:
    size: Size

def _nothing(): pass

def load():
    BASE_URL["pens"] = 3
    return len(BASE_URL)

async def quote(sizes: list[Size], one: Optional[Size] = None):
    return {datetime.date(2027, 1, 2): [Row(sizes[0]), one.name, BASE_URL]}

load()
print(quote([]))`;
  const calls: Calls = [["quote", { sizes: ["s"], one: "s" }]];
  model.replies = [whole(null, calls), whole("Done."), whole(null, calls), whole("Done.")];
  await app.openLab(`prompt = "Go."\npython = '''\n${code}'''${model.toml()}`);
  await app.run();
  await expect(app.page.getByText("only tries a function out: line 23.")).toBeVisible();
  await runExport(app, "Python");
  const results = [1, 3].map((turn) => JSON.parse(model.requests[turn].body.messages.at(-1).content));
  expect(results).toEqual(Array(2).fill({ "2027-01-02": [{ size: "s" }, "SMALL", { pens: 3 }] }));
});

test("an export prints its answer where the output's encoding lacks a character", async ({ app, model }) => {
  model.replies = [whole("Sunny 😀")];
  await app.openLab(`prompt = "Weather?"\n${model.toml()}`);
  expect(await runExport(app, "Python", { PYTHONIOENCODING: "cp949" })).toContain("Sunny \\U0001f600");
});
