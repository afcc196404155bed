// What Firefox and WebKit are both tested on. Playwright runs the tests, but drives only its own builds of the two.
import { test as base, expect } from "@playwright/test";
import { started } from "./fixtures";
import { asks, type StandInModel, says, standInModel } from "./model";
import { type StandInWeather, standInWeather } from "./open-meteo";
import { hostSite, type Site } from "./site";

export const STATUS = '[aria-label="Run status"]';
export const TIMELINE = '[aria-label="Timeline"]';

/** A browser's tab. Selectors are CSS, and each action waits for its element. */
export type Tab = {
  goto(url: string): Promise<unknown>;
  reload(): Promise<unknown>;
  evaluate(expression: string): Promise<unknown>;
  /** Presses the first button of that name. */
  press(name: string): Promise<unknown>;
  type(selector: string, text: string): Promise<unknown>;
};

/** Playground's most used methods, for any tab. */
export class TabPlayground {
  constructor(
    readonly tab: Tab,
    readonly site: Site,
  ) {}

  async open(query = "") {
    await this.tab.goto(this.site.url + query);
  }

  async openLab(toml: string, name = "lab.toml") {
    this.site.files.set(name, toml);
    await this.open(`?lab=${name}`);
  }

  /** Waits until one of the elements that match holds the text. */
  async shows(selector: string, text: string | RegExp) {
    const wanted = typeof text === "string" ? expect.stringContaining(text) : expect.stringMatching(text);
    const texts = `[...document.querySelectorAll(${JSON.stringify(selector)})].map((element) => element.textContent)`;
    await expect.poll(() => this.tab.evaluate(texts)).toContainEqual(wanted);
  }

  async run(ending = "Answered") {
    await this.tab.press("Run");
    await this.shows(STATUS, new RegExp(`^${ending}`));
  }
}

/** Each browser gives it an `app`. */
export const withServers = base.extend<{ site: Site; model: StandInModel; weather: StandInWeather }>({
  site: started(hostSite),
  model: started(standInModel),
  weather: started(standInWeather),
});

type Test = ReturnType<typeof withServers.extend<{ app: TabPlayground }>>;

export const OWN_LOOP = `import json
messages = [{"role": "user", "content": prompt}]
while True:
    message = client.chat.completions.create(model=model, messages=messages, tools=tools).choices[0].message
    if not message.tool_calls:
        break
    messages.append(message)
    for call in message.tool_calls:
        result = functions[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
print("Answer:", message.content)
`;

export function testTheBasics(test: Test, userAgent: RegExp) {
  test("the first example runs, and survives a reload", async ({ app, weather }) => {
    await app.open();
    expect(await app.tab.evaluate("navigator.userAgent")).toMatch(userAgent);
    await app.run();
    await app.shows(".markdown", "Seoul: -3.5 C, and Paris: 6.1 C.");
    expect(weather.requests).toHaveLength(4);
    await app.tab.reload();
    await app.shows(".markdown", "Seoul: -3.5 C, and Paris: 6.1 C.");
  });

  test("run_sql reads the shop, and refuses a write", async ({ app, model }) => {
    model.replies = [
      asks(["run_sql", { query: "DELETE FROM orders" }], ["run_sql", { query: "SELECT count(*) AS n FROM products" }]),
      says("Twelve."),
    ];
    await app.openLab(`prompt = "Go."\ntools = ["run_sql"]${model.toml()}`);
    await app.run();
    await app.shows(".result", "Only one read-only");
    await app.shows(".result td", /^12$/);
    expect(model.requests[1].body.messages.at(-1).content).toBe('{"columns":["n"],"rows":[[12]],"row_count":1}');
  });

  test("a Python function becomes a tool and runs", async ({ app, model }) => {
    const code = `def count_letter(word: str, letter: str = "r") -> int:
    """Count how often a letter occurs in a word."""
    return word.count(letter)
`;
    model.replies = [asks(["count_letter", { word: "strawberry" }]), says("Three.")];
    await app.openLab(`prompt = "Go."\npython = '''\n${code}'''${model.toml()}`);
    await app.run();
    expect(model.requests[0].body.tools[0].function.parameters.required).toEqual(["word"]);
    expect(model.requests[1].body.messages.at(-1)).toMatchObject({ role: "tool", content: "3" });
  });

  test("a lesson plays its recording, and keeps an answer over a reload", async ({ app }) => {
    await app.open("?lesson=lessons/first-calls.md&step=2");
    await app.run();
    await app.shows(".lab", "Recording of SmolLM2-1.7B-Instruct");
    await app.tab.type(".question textarea", "Markers count too.");
    await app.shows(".steps .done", "✓");
    await app.tab.reload();
    await app.shows(".steps .done", "✓");
    expect(await app.tab.evaluate('document.querySelector(".question textarea").value')).toBe("Markers count too.");
    await app.tab.press("Next: System prompts");
    await app.tab.press("Show the recorded runs");
    await app.shows(".lab", "4 of 4 runs done");
  });
}
