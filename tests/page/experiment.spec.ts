import { readFile } from "node:fs/promises";
import { expect, test } from "../support/fixtures";
import { LessonPage } from "../support/lesson";
import { asks, json, type Received, rateLimited, says } from "../support/model";

/** Uses its tool only when the system prompt asks it to. */
function obedient({ body: { messages } }: Received) {
  const wantsTool = messages[0].content === "Use tools." && messages.at(-1).content === "6*7?";
  return wantsTool ? asks(["calculate", { expression: "6*7" }]) : says(messages.length > 2 ? "42" : "=Maybe");
}

test("variants by questions by repeats: set up, run, scored, opened, kept and exported", async ({
  app,
  model,
  page,
}) => {
  model.delayMs = 300;
  let mostAtOnce = 0;
  model.replies = Array(99).fill((request: Received) => {
    mostAtOnce = Math.max(mostAtOnce, model.open.size);
    return obedient(request);
  });
  await app.openLab(`system = "Guess."\ntools = ["calculate"]\nmax_turns = 3${model.toml()}`);
  await app.press("Experiment");
  await app.field("Questions").fill("6*7?\nHello");
  await app.set("Repeats", "2");
  for (const _ of [1, 2]) await app.press("Add the current settings as a variant");
  await page.getByRole("textbox", { name: "Variant's system prompt" }).last().fill("Use tools.");
  await app.unfold("Add a check");
  await app.field("Tool").fill("calculate");
  await app.field("With these arguments").fill('{"expression": "6*7"}');
  await app.field("For question number").fill("1");
  await app.press("Add this check");
  await expect(page.getByText("2 variants × 2 questions × 2 repeats = 8 runs: 8 to 24 requests")).toBeVisible();
  expect(model.requests).toEqual([]);

  await app.press("Start the experiment");
  await expect(page.getByText("8 of 8 runs done")).toBeVisible();
  expect([model.requests.length, mostAtOnce]).toEqual([10, 2]);
  await page.reload();
  await app.press("Experiment");
  const cells = page.getByRole("row", { name: "6*7?" }).getByRole("cell");
  await expect(cells.nth(1)).toContainText(/0 of 2 pass.*1 distinct answer.*2× =Maybe.*2× no tool.*110 tokens/);
  await expect(cells.nth(2)).toContainText(/2 of 2 pass.*2× 42.*2× calculate.*220 tokens/);
  const [download] = await Promise.all([page.waitForEvent("download"), app.press("Download as CSV")]);
  const rows = (await readFile(await download.path(), "utf8")).trim().split("\n");
  expect([rows.length, rows[1]]).toEqual([
    9,
    expect.stringMatching(/^Variant 1,6\*7\?,1,Answered,'=Maybe,,110,false,\d+,false,/),
  ]);
  await cells.nth(2).getByRole("button", { name: "#2" }).click();
  await expect(app.results).toContainText("6*7 = 42");
  await app.press("Go on from this run");
  await app.ask("And?", "Answered in 3");
  expect(model.requests.at(-1)?.body.messages[0].content).toBe("Use tools.");
});

test("Stop keeps the finished runs, and a wrong key ends the rest at once", async ({ app, model, page }) => {
  const held = { body: ": wait\n\n", hold: true };
  model.replies = [says("One."), held];
  await app.openLab(`prompt = "Go."\nrepeats = 50\nconcurrency = 1${model.toml()}`);
  await app.press("Experiment");
  await app.press("Start the experiment");
  await expect.poll(() => model.requests.length).toBe(2);
  await app.press("Stop the experiment");
  await expect.poll(() => model.open.size).toBe(0);
  await expect(page.getByText("1 of 50 runs done")).toBeVisible();

  model.replies = [json(401, { error: { message: "Wrong key." } })];
  await app.press("Start the experiment");
  await expect(app.alert).toContainText("Wrong key.");
  expect(model.requests).toHaveLength(3);
  await expect(app.field("Results of").getByRole("option")).toHaveText([/^2\. /, /^1\. /]);
});

test("an experiment goes on after a failure, Stop and a reload, and never with other settings", async ({
  app,
  model,
  page,
}) => {
  model.replies = [says("One."), json(401, { error: { message: "Wrong key." } })];
  await app.openLab(`prompt = "Go."\nsystem = "First."\nrepeats = 4\nconcurrency = 1${model.toml()}`);
  await app.press("Experiment");
  await app.press("Start the experiment");
  await expect(app.alert).toContainText("Wrong key.");

  model.replies = [says("Two."), { body: ": wait\n\n", hold: true }];
  await app.press("Continue the experiment");
  await expect.poll(() => model.requests.length).toBe(4);
  await app.press("Stop the experiment");
  await page.reload();
  await app.press("Experiment");
  await expect(page.getByText("2 of 4 runs done")).toBeVisible();

  await app.unfold("Instructions and limits");
  await app.field("System prompt").fill("Second.");
  await app.press("Continue the experiment");
  await expect(app.alert).toContainText("changed (system)");
  await app.field("System prompt").fill("First.");
  model.replies = [says("Three."), says("Four.")];
  await app.press("Continue the experiment");
  await expect(page.getByRole("row", { name: "Go." })).toContainText(/4 distinct answers.*One.*Two.*Three.*Four/);
  await expect(app.button("Continue the experiment")).toBeHidden();
  expect(model.requests).toHaveLength(6);
});

for (const isExposed of [true, false]) {
  test(`120 runs behind a rate limit all finish, with Retry-After ${isExposed ? "exposed" : "hidden"}`, async ({
    app,
    model,
    page,
  }) => {
    test.setTimeout(90_000);
    const limited = rateLimited(800, isExposed, () => says("Yes."));
    const refusal = json(400, { error: { message: "Unsupported parameter: temperature" } });
    model.replies = Array(400).fill(({ body }: Received) => ("temperature" in body ? refusal : limited()));
    await app.openLab(`prompt = "Go."\ntemperature = 0\nrepeats = 120\nconcurrency = 8${model.toml()}`);
    await app.press("Experiment");
    await app.press("Start the experiment");
    await expect(page.getByText("The experiment waits")).toBeVisible();
    await page.getByText("120× Yes.").waitFor();
    expect(model.requests.filter(({ body }) => "temperature" in body)).toHaveLength(1);
    // At most eight are refused at the first window's end, and after that one or two a window.
    expect(model.requests.length).toBeLessThanOrEqual(1 + 120 + 8 + 2 * 11);
  });
}

test("a student's run waits out more rate limits than it has retries", async ({ app, model }) => {
  const limited = json(429, { error: { message: "Slow down." } });
  const headers = { "retry-after": "1", "access-control-expose-headers": "retry-after" };
  model.replies = [limited, ...Array(4).fill({ ...limited, headers }), says("Yes.")];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run();
  expect(model.requests).toHaveLength(6);
});

test("variants send what they show, checks stay with their question, and looking at a run changes nothing", async ({
  app,
  model,
  page,
}) => {
  model.replies = Array(4).fill(({ body }: Received) => says(body.messages.at(-1).content));
  const check = '[[check]]\nquestion = 1\nanswer_contains = "Seoul"';
  await app.openLab(`questions = ["Say Seoul"]\nrepeats = 1\nconcurrency = 1${model.toml()}${check}`);
  await app.press("Experiment");
  await app.unfold("Questions, variants and checks");
  await app.field("Questions").press("Control+Home");
  await app.field("Questions").pressSequentially("Say hi\n");
  await expect(page.getByText("Passes if for question 2")).toBeVisible();
  for (const _ of [1, 2]) await app.press("Add the current settings as a variant");
  const prompts = page.getByRole("textbox", { name: "Variant's system prompt" });
  await prompts.first().fill("Rhyme.");
  await prompts.last().fill("Shout.");
  await app.set("Model", "other-model");
  await app.press("Start the experiment");
  await expect(page.getByText("4 of 4 runs done")).toBeVisible();
  const sent = model.requests.slice(0, 2).map(({ body }) => [body.model, body.messages[0].content]);
  expect(sent).toEqual([
    ["other-model", "Rhyme."],
    ["other-model", "Shout."],
  ]);

  const before = await app.stored();
  await page.getByRole("button", { name: "#1 ✓" }).last().click();
  await expect(app.timeline).toContainText(/Shout\..*Say Seoul/);
  await expect(app.status).toHaveText("Ready");
  expect(await app.stored()).toBe(before);
});

test("going back to a recorded experiment keeps what it replaces", async ({ app, page }) => {
  const lesson = new LessonPage(app);
  await lesson.open("lessons/grounded-answer.md");
  await lesson.goTo("Improve a description");
  const lab = lesson.lab("Vague against clear");
  await lab.getByLabel("System prompt").fill("My own words.");
  await app.press("Back to the recording");
  await expect(lab.getByLabel("System prompt")).toHaveValue(/^Call exactly one/);
  await expect(page.getByText("The recording is off")).toBeHidden();
  await app.unfold("Settings");
  await app.unfold("Saved runs");
  await lab.locator(".saved .name").click();
  await app.press("Go on from this run");
  await expect(lab.getByLabel("System prompt")).toHaveValue("My own words.");
});

test("a double click on Remove takes one variant or one check", async ({ app, model, page }) => {
  const entries = ["A", "B", "C"].map(
    (name) => `[[variant]]\nname = "${name}"\n[[check]]\nanswer_contains = "${name}"\n`,
  );
  await app.openLab(`prompt = "Go."${model.toml()}${entries.join("")}`);
  await app.press("Experiment");
  await app.unfold("Questions, variants and checks");
  await app.button("Remove").nth(3).dblclick();
  await expect(page.getByText("Passes if the answer")).toHaveText([/"B"/, /"C"/]);
  await app.button("Remove").first().dblclick();
  await expect(page.getByRole("textbox", { name: "Variant's name" })).toHaveCount(2);
});
