import { expect, test } from "../support/fixtures";
import { asks, json, type StandInModel, says } from "../support/model";

const lab = (code: string, model: StandInModel, extra = "") =>
  `prompt = "Go."\n${extra}\npython = '''\n${code}'''${model.toml()}`;
const sent = (model: StandInModel) => model.requests[0].body.tools.map((tool: { function: object }) => tool.function);

test("signatures and docstrings become schemas", async ({ app, model }) => {
  const code = `import typing
from enum import Enum
from typing import List, Literal, Optional

Unit = Literal["c", "f"]
class Size(Enum):
    SMALL = "s"

def google(city: str, unit: Optional[Unit] = None, *, days: list[int], tags: typing.List[str] = ["a"]) -> str:
    """Look ahead.

    Args:
        city (str): A city,
            in English.
        days: Which days.

    Returns:
        city: Not an argument's note.
    """

async def numpy_style(size: Size, /, rate: "float | None" = 0.5, *rest, **more):
    """Measure.

    Parameters
    ----------
    size : Size
        How big.
    """
    return [size.name, rate]

def sphinx(table: dict[str, int]):
    """Count.

    :param dict table: The counts.
    :returns: A number.
    """

def bare(anything, flag=True): pass
def _private(): pass
`;
  model.replies = [asks(["numpy_style", { size: "s" }], ["google", { city: "Lima", days: ["1"] }]), says("Done.")];
  await app.openLab(lab(code, model));
  await app.run();
  const tool = (name: string, description: string, properties: object, required: string[]) => ({
    name,
    description,
    parameters: { type: "object", properties, required, additionalProperties: false },
  });
  expect(sent(model)).toEqual([
    tool(
      "google",
      "Look ahead.",
      {
        city: { type: "string", description: "A city, in English." },
        unit: { type: ["string", "null"], enum: ["c", "f", null], default: null },
        days: { type: "array", items: { type: "integer" }, description: "Which days." },
        tags: { type: "array", items: { type: "string" }, default: ["a"] },
      },
      ["city", "days"],
    ),
    tool(
      "numpy_style",
      "Measure.",
      {
        size: { type: "string", enum: ["s"], description: "How big." },
        rate: { type: ["number", "null"], default: 0.5 },
      },
      ["size"],
    ),
    tool(
      "sphinx",
      "Count.",
      { table: { type: "object", additionalProperties: { type: "integer" }, description: "The counts." } },
      ["table"],
    ),
    tool("bare", "", { anything: {}, flag: { type: "boolean", default: true } }, ["anything"]),
  ]);
  await expect(app.results).toContainText(['["SMALL",0.5]', '"days.0"']);
});

test("a notebook's cell works as pasted, with its globals, libraries and trial calls", async ({ app, model }) => {
  model.list = json(200, { temperature: 3 });
  const code = `!pip install requests
import json, sqlite3, requests
from datetime import datetime
from zoneinfo import ZoneInfo

URL = "${model.origin}/weather"
db = sqlite3.connect(":memory:")

def create_tables():
    db.execute("create table notes(text)")

def calculate(expression: str):
    db.execute("insert into notes values (?)", [expression])
    print("saving", expression)
    return {"saved": db.execute("select count(*) from notes").fetchone()[0]}

def outside():
    offset = datetime(2027, 1, 2, tzinfo=ZoneInfo("Asia/Seoul")).strftime("%z")
    return f"{offset} {requests.get(URL, params={'city': 'Seoul'}, timeout=5).json()['temperature']}"

create_tables()
result = calculate("trial")
print(result)
assert calculate("another") == 1 / 0
`;
  model.replies = [
    asks(["calculate", { expression: "a" }], ["calculate", { expression: "b" }], ["outside", {}]),
    says("Done."),
  ];
  await app.openLab(lab(code, model, 'tools = ["calculate"]\noff = ["create_tables"]'));
  await app.run();
  expect(sent(model).map(({ name }: { name: string }) => name)).toEqual(["calculate", "outside"]);
  expect((await app.calls()).map(({ result }) => result)).toEqual(['{"saved":1}', '{"saved":2}', "+0900 3"]);
  await expect(app.results.first()).toContainText(/Printed\s*saving a\s*Exact/);
  await expect(app.page.getByText("your own tool of this name replaces it")).toBeVisible();
});

test("an exception is an error result with the student's line, and an endless loop is stopped", async ({
  app,
  model,
}) => {
  const code = `def fail():
    return _inner()

def _inner():
    return {}["key"]

def spin():
    print("starting")
    while True:
        pass

def needs():
    import numpy

def fine():
    return "still here"
`;
  model.replies = [asks(["fail", {}], ["spin", {}], ["needs", {}], ["fine", {}]), says("Done.")];
  await app.openLab(lab(code, model, "tool_timeout = 2"));
  await expect(app.page.getByText("Line 13: numpy is not available here.")).toBeVisible({ timeout: 45_000 });
  await app.run("Running");
  await expect(app.status).toHaveText(/^Answered/, { timeout: 45_000 });
  expect((await app.calls()).map(({ result }) => result)).toEqual([
    `{"error":"KeyError: 'key' (line 5)"}`,
    '{"error":"spin timed out after 2 s."}',
    expect.stringContaining("numpy is not available here"),
    "still here",
  ]);
  await expect(app.results.first()).toContainText(/line 2, in fail.*line 5, in _inner/s);
  await expect(app.results.nth(1)).toContainText("starting");
});

test("the editor indents and highlights, the first load shows progress, and a syntax error stops a press", async ({
  app,
  model,
  page,
  site,
}) => {
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.unfold("Python tools");
  const editor = page.getByRole("textbox", { name: "Python code" });
  await editor.waitFor();
  expect(site.served.filter(({ path }) => path.includes("pyodide"))).toEqual([]);
  await editor.pressSequentially("def shout(text: str):\nreturn text.upper(");
  await expect(page.getByText(/Loading Python|Starting Python/).first()).toBeVisible();
  await expect(editor.locator(".tok-keyword")).toHaveText(["def", "return"]);
  await app.press("Run");
  await expect(app.alert).toContainText("SyntaxError: '(' was never closed (line 2)", { timeout: 45_000 });
  expect(model.heard).toEqual([]);
  await editor.press("Control+End");
  await editor.pressSequentially(")");
  await expect(page.locator(".beside .card")).toContainText(/shout.*text\s*string/);
  await expect(await app.tryTool("shout", { text: "hi" })).toContainText("HI");
  expect(await app.download("Download the lab")).toContain("def shout(text: str):\n    return text.upper()");
});

test("Python runs only after a press, and cannot read the page, its storage or a key", async ({ app, model, page }) => {
  const key = "sk-0123456789abcdef";
  const code = `import js, requests
requests.get("${model.origin}/ran")

async def look(default=requests.get("${model.origin}/default")):
    seen = {"origin": js.origin}
    for name in ["document.title", "parent.document", "localStorage.length", "indexedDB.open('glassloop')", "caches.keys()", "navigator.locks.query()"]:
        try:
            target = js
            for step in name.split("(")[0].split("."):
                target = getattr(target, step)
            value = target("glassloop") if "(" in name else target
            seen[name] = str(await value if hasattr(value, "__await__") else value)
        except Exception:
            pass
    return seen
`;
  model.replies = [asks(["look", {}]), says("Done.")];
  await app.openLab(lab(code, model));
  await app.field("API key").fill(key);
  await app.field("Remember on this device").check();
  await expect(page.getByRole("switch", { name: "look" })).toBeVisible({ timeout: 45_000 });
  expect(model.heard).toEqual([]);
  await app.run();
  expect((await app.calls())[0].result).toBe('{"origin":"null"}');
  const fromPython = model.heard.filter(({ headers }) => headers.origin === "null");
  expect(fromPython.map(({ path }) => path)).toEqual(expect.arrayContaining(["/ran", "/default"]));
  expect(JSON.stringify(fromPython)).not.toContain(key);
  await expect(page.locator("iframe")).toHaveAttribute("sandbox", "allow-scripts");
});
