import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";

const LAB = 'system = "Be brief."\nprompt = "Go."\ntools = ["calculate", "get_weather"]\n';
const sum = (expression: string): [string, object] => ["calculate", { expression }];
const contents = (messages: { content: string }[]) => messages.map(({ content }) => content);

test("paused before its tools, each call is run, changed, refused or answered, and that is marked", async ({
  app,
  model,
}) => {
  model.replies = [asks(sum("1"), sum("2"), sum("3"), sum("4")), says("Done.")];
  await app.openLab(LAB + model.toml());
  await app.unfold("Pause before tools run");
  await app.field("When the model asks for a tool").selectOption("ask");
  await app.run("Paused: the model asked for 4 calls");
  const call = (position: number) => app.timeline.locator(".pair").nth(position);
  await call(1).getByText("Change its arguments").click();
  await app.field("expression").fill("20 + 2");
  await app.press("Keep these arguments");
  await call(3).getByText("Type the result yourself").click();
  await app.field("Your result").fill("Five");
  await call(0).getByRole("button", { name: "Execute it" }).click();
  await expect(call(0).locator(".result")).toBeVisible();
  await call(2).getByRole("button", { name: "Refuse it" }).click();
  await app.press("Use this result");
  await app.run();
  expect(contents(model.requests[1].body.messages.slice(3))).toEqual([
    '{"expression":"1","result":1}',
    '{"expression":"20 + 2","result":22}',
    '{"error":"The user refused to run this call."}',
    "Five",
  ]);
  await expect(call(1)).toContainText("Changed by a person");
  await expect(app.timeline.getByText("Written by a person")).toHaveCount(2);
  const file = await app.download("Download the run");
  expect([file.match(/"edit":/g)?.length, file.match(/"made_up":true/g)?.length]).toEqual([1, 2]);
});

test("by hand, the student runs the tool, writes the message and sends the request", async ({ app }) => {
  const script =
    '[[script]]\ncalls = [{ name = "calculate", arguments = { expression = "6*7" } }]\n[[script]]\ntext = "It is {1.result}."';
  await app.openLab(`${LAB}run_tools = "by-hand"\n${script}`);
  await app.run("Paused");
  await app.press("Run");
  await expect(app.alert).toContainText("You are the program");
  await app.press("1. Execute the tool");
  await app.press("Use it as the content");
  await app.field("Role").selectOption("tool");
  await app.press("Add the message");
  await expect(app.timeline.getByRole("alert")).toContainText("needs the call's id");
  await app.field("Call id").fill(await app.timeline.locator(".call .id").innerText());
  await app.press("Add the message", "Paused: press Run to send");
  await app.run();
  await expect(app.timeline).toContainText(/Added by hand.*It is 42\./);
});

test("a made-up result switches a script off", async ({ app, page }) => {
  await app.open();
  await app.press("Step", "Paused");
  await app.button("Refuse it").first().click();
  await expect(page.getByText("The script is off")).toBeVisible();
});

test("a fork changes one result, shows beside the original, and both are kept by name", async ({
  app,
  model,
  page,
}) => {
  model.replies = [asks(["get_weather", { city: "Seoul" }]), says("Cold."), says("Hot.")];
  await app.openLab(LAB + model.toml());
  await app.run();
  await app.results.getByText("Fork").click();
  await page.getByRole("textbox", { name: "This message in the fork" }).fill("Seoul: 40 C");
  await app.press("Fork from here", "Paused");
  await app.set("Model", "other-model");
  await app.run();
  expect([model.requests[2].body.model, model.requests[2].body.messages.at(-1).content]).toEqual([
    "other-model",
    "Seoul: 40 C",
  ]);
  await expect(app.timeline).toContainText("A person changed the tool result below.");
  await app.press("Compare with the original");
  await expect(page.locator(".differs .card")).toContainText(["Seoul: -3.5 C", /written by a person\s*Seoul: 40 C/]);
  await expect(page.locator(".view")).toContainText(/Cold\..*Hot\./s);

  await app.unfold("Saved runs");
  await app.field("This run's name").fill("Heat wave");
  await app.press("Go.");
  await app.press("Go on from this run");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(app.timeline).toContainText("Cold.");
  await expect(app.button("Heat wave")).toBeVisible();
});

test("the model's view is scrubbed by turn, and shows that a history left out is forgotten", async ({
  app,
  model,
  page,
}) => {
  model.replies = [asks(sum("1")), says("Hello Ada."), says("No idea."), says("Ada.")];
  await app.openLab(LAB.replace("Go.", "I am Ada.") + model.toml());
  await app.run();
  await app.press("What the model sees");
  await expect(page.getByText("4 messages: 2 new")).toBeVisible();
  await expect(page.locator(".part.new .role")).toHaveText(["assistant", "tool"]);
  await page.getByRole("slider", { name: "Turn" }).press("ArrowLeft");
  await expect(page.getByText("2 messages: 2 new")).toBeVisible();
  await app.field("Leave out the history").check();
  await expect(page.getByText("3 no longer sent")).toBeVisible();
  await app.ask("Who am I?", "Answered in 3");
  expect(contents(model.requests[2].body.messages)).toEqual(["Be brief.", "Who am I?"]);

  await app.press("What the model sees");
  await app.field("Leave out the history").uncheck();
  await app.unfold("Leave out single messages");
  for (const label of ["User: I am Ada.", "Turn 1: 1 call and what came back"]) await app.field(label).uncheck();
  await app.ask("Now?", "Answered in 4");
  expect(contents(model.requests[3].body.messages)).toEqual([
    "Be brief.",
    "Hello Ada.",
    "Who am I?",
    "No idea.",
    "Now?",
  ]);
});

test("pointing at a value lights up its source, and one from nowhere is flagged", async ({ app, model, page }) => {
  model.replies = [
    asks(["get_weather", { city: "Cairo" }]),
    says("😀 About **18** degrees in Cairo since May 5, says [this](https://a.example/x)."),
  ];
  await app.openLab(LAB.replace("Go.", "How warm is cairo?") + model.toml());
  await app.run();
  await expect(app.timeline.locator(".traced")).toHaveText(["Cairo", "18", "Cairo", "May 5", "this"]);
  await expect(app.timeline).toContainText("Appeared in no prompt or result: May 5; https://a.example/x.");
  const lit = () => page.evaluate(() => [...(CSS.highlights.get("evidence") ?? [])].map(String));
  await app.timeline.locator(".traced").nth(1).hover();
  await expect(page.locator(".pointed")).toContainText(
    /get_weather in turn 1: Cairo: «18.3» C.*Found does not mean correct/s,
  );
  await expect.poll(lit).toEqual(["18.3"]);
  await app.timeline.locator(".traced").first().focus();
  await expect(page.locator(".lit")).toContainText("How warm is cairo?");
  await expect.poll(lit).toEqual(["cairo"]);
});

test("the bill shows the server's counts, and labels estimates", async ({ app, model, page }) => {
  model.replies = [asks(sum("1")), says("Done.")];
  await app.openLab(LAB + model.toml());
  await app.run();
  await app.press("Tokens");
  await expect(page.getByRole("row").last()).toHaveText(/^2\s*90\s*20\s*220/);
  await expect(page.locator(".chart rect")).toHaveCount(4);
  await expect(page.getByText("estimates")).toBeHidden();
  await app.open();
  await app.press("Tokens");
  await app.run();
  await expect(page.getByText("No server gave token counts for 2 turns.")).toBeVisible();
  await expect(page.getByRole("row").last()).toContainText("~");
});

test("every view passes axe", async ({ app, page }) => {
  await app.open();
  await app.run();
  await app.run();
  for (const view of ["Timeline", "What the model sees", "Tokens", "Compare", "Experiment"]) {
    await app.press(view);
    await expect(page.getByText("Loading…")).toBeHidden();
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.map(({ id, nodes }) => [view, id, nodes.map((node) => node.html)])).toEqual([]);
  }
});
