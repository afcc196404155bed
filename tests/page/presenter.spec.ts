import { expect, test } from "../support/fixtures";
import { asks, delta, events, says } from "../support/model";
import type { Playground } from "../support/playground";

/** Presses a key, and waits until the diagram gives the turn to this holder. */
async function step(app: Playground, key: string, holder: string) {
  await app.page.keyboard.press(key);
  await expect(app.page.locator(".turns [aria-current]")).toHaveText(holder);
}

test("a clicker steps a script forwards and back, and the tools run once", async ({ app, page, weather }) => {
  await app.open();
  await app.press("Present");
  await expect(page.getByText("Press → to send it.")).toBeVisible();
  await expect.poll(() => page.evaluate(() => document.fullscreenElement?.className)).toBe("presenter");
  expect(
    await page.evaluate(() => Number.parseFloat(getComputedStyle(document.documentElement).fontSize)),
  ).toBeGreaterThan(24);
  for (const holder of ["Program", "Model", "Tools"]) await step(app, "PageDown", holder);
  expect(weather.requests).toEqual([]);
  for (const holder of ["Program", "Model", "User"]) await step(app, "ArrowRight", holder);
  await expect(app.timeline).toContainText("Here are both readings.");
  const asked = weather.requests.length;
  await expect(app.button("Forward →")).toBeDisabled();
  for (const holder of ["Model", "Program", "Tools"]) await step(app, "PageUp", holder);
  await expect(app.results).toHaveCount(0);
  await step(app, "ArrowRight", "Program");
  await expect(app.results).toHaveCount(2);
  expect(weather.requests).toHaveLength(asked);
  await page.keyboard.press("Escape");
  await expect(app.status).toHaveText("Answered in 2 turns");
});

test("a live request is held back while the room predicts, and the key is not on screen", async ({
  app,
  page,
  model,
}) => {
  await app.openLab(`prompt = "Sum?"\ntools = ["calculate"]${model.toml()}`);
  await app.field("API key").fill("secret-key-12345");
  model.replies = [asks(["calculate", { expression: "1+1" }])];
  await app.press("Present");
  await expect(app.field("API key")).toBeHidden();
  await expect(page.locator(".presenter")).toContainText(`Sends to ${new URL(model.origin).host}`);
  await page.getByLabel("Hold for predictions").check();
  await page.keyboard.press("PageDown");
  await expect(page.getByText("What will the model reply?")).toBeVisible();
  expect(model.requests).toEqual([]);
  await step(app, "PageDown", "Tools");
  await expect(page.getByText("What will the model reply?")).toBeHidden();
});

test("a saved run replays its stream with no network, and goes live from an earlier step", async ({
  app,
  page,
  model,
  context,
}) => {
  const words = ["One ", "two ", "three."].map((content) => events(delta({ content })));
  const body = words.join("") + says("").body;
  model.replies = [
    asks(["calculate", { expression: "1+1" }]),
    { body, split_at: [words[0].length, words[0].length + words[1].length], pauseMs: 700 },
  ];
  await app.openLab(`prompt = "Count."\ntools = ["calculate"]${model.toml()}`);
  await app.run();
  await app.press("Present");
  await page.getByLabel("Hold for predictions").check();
  await context.setOffline(true);
  await page.getByLabel("Speed").selectOption("16");
  for (const results of [0, 1]) {
    await app.press("Play");
    await expect(app.results).toHaveCount(results);
    await expect(page.getByText("What will the model reply?")).toBeVisible();
  }
  await page.getByLabel("Speed").selectOption("0.5");
  await app.press("Forward →");
  await expect(app.timeline.locator(".arriving .markdown")).toHaveText("One two");
  await expect(app.timeline.locator(".markdown")).toHaveText("One two three.");
  expect(model.requests).toHaveLength(2);

  await context.setOffline(false);
  await page.getByLabel("Hold for predictions").uncheck();
  await step(app, "PageUp", "Model");
  await app.press("Go live from here");
  model.replies = [says("Another ending.")];
  await step(app, "PageDown", "User");
  await expect(app.timeline.locator(".markdown")).toHaveText("Another ending.");
  expect(model.requests[2].body).toEqual(model.requests[1].body);
});

test("playing a saved run stops at its end, and sends nothing", async ({ app, page, model }) => {
  model.replies = [asks(["calculate", { expression: "1+1" }])];
  await app.openLab(`prompt = "Sum?"\ntools = ["calculate"]${model.toml()}`);
  await app.press("Step", "Paused");
  await app.press("Present");
  await page.getByLabel("Speed").selectOption("16");
  await app.press("Play");
  await expect(page.locator(".turns [aria-current]")).toHaveText("Tools");
  await expect(app.button("Play")).toBeVisible();
  await expect(app.results).toHaveCount(0);
  expect(model.requests).toHaveLength(1);
});

test("a lesson's recording is presented a move at a time, follow-ups included", async ({ app, page }) => {
  await app.open("?lesson=lessons/first-calls.md&step=6");
  await app.press("Present");
  await page.getByLabel("Hold for predictions").check();
  for (const holder of ["Program", "Model", "User", "Program", "Model"]) await step(app, "PageDown", holder);
  await expect(app.timeline).toContainText("Which sea does it flow into?");
  await expect(page.locator(".presenter")).toContainText(/What will the model reply\?Recording of SmolLM2/);
});

test("a rehearsal does not replace the lecture, and an edited file is offered", async ({
  app,
  page,
  site,
  context,
}) => {
  const lab = (prompt: string) => `prompt = "${prompt}"\n[[script]]\ntext = "Scripted."`;
  site.files.set("talk.toml", lab("First wording."));
  await app.open("?lab=talk.toml");
  await app.prompt.fill("A rehearsal.");
  const lecture = await context.newPage();
  await lecture.goto(`${site.url}?lab=talk.toml&present`);
  await expect(lecture.locator(".opening")).toContainText("First wording.");

  site.files.set("talk.toml", lab("Second wording."));
  await page.goto(`${site.url}?lab=talk.toml&present`);
  await expect(page.locator(".opening")).toContainText("A rehearsal.");
  await app.press("Open the new version");
  await expect(page.locator(".opening")).toContainText("Second wording.");
});

test("a clicker scrolls through a reply that is taller than the screen", async ({ app, page, model }) => {
  model.replies = [says(Array.from({ length: 25 }, (_, n) => `Paragraph ${n + 1}.`).join("\n\n"))];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run();
  await app.press("Present");
  await page.getByLabel("Speed").focus();
  await page.keyboard.press("End");
  const paragraph = (number: number) => page.locator(".presenter").getByText(`Paragraph ${number}.`, { exact: true });
  await expect(paragraph(25)).toBeInViewport();
  await expect(paragraph(1)).not.toBeInViewport();
  for (const [key, number] of [
    ["ArrowLeft", 1],
    ["ArrowRight", 25],
  ] as const) {
    await expect(async () => {
      await page.keyboard.press(key);
      await expect(paragraph(number)).toBeInViewport({ timeout: 500 });
    }).toPass({ timeout: 15_000 });
  }
  await expect(page.getByLabel("Speed")).toHaveValue("1");
});

test("a failed request is tried again by a press, and never by Play", async ({ app, page, model }) => {
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.press("Present");
  await page.getByLabel("Speed").selectOption("16");
  await app.press("Play");
  await expect(app.button("Try again")).toBeVisible();
  await expect(app.button("Play")).toBeVisible();
  expect(model.requests).toHaveLength(1);
  await app.press("Try again");
  await expect(app.timeline.locator(".failure")).toHaveCount(2);
  await expect(app.button("Try again")).toBeVisible();
  model.replies = [says("Third time lucky.")];
  await page.keyboard.press("PageDown");
  await expect(app.timeline).toContainText("Third time lucky.");
});

test("a run at its turn limit can be given more turns", async ({ app, page, model }) => {
  model.replies = [asks(["calculate", { expression: "1+1" }]), says("It is two.")];
  await app.openLab(`prompt = "Sum?"\ntools = ["calculate"]\nmax_turns = 1${model.toml()}`);
  await app.run("Turn limit reached");
  await app.press("Present");
  await page.locator(".presenter").press("End");
  await app.press("Allow more turns");
  await app.press("Forward →");
  await expect(app.timeline).toContainText("It is two.");
});

test("a clicker reaches the top of a tall result, call and system prompt", async ({ app, page, model }) => {
  const lines = (name: string) => Array.from({ length: 30 }, (_, n) => `${name} ${n}`).join("\\n");
  const tool = `[tool.note]\ndescription = "Notes."\nresult = "${lines("Result")}"\n`;
  model.replies = [asks(["note", `{"text": "${lines("Argument")}"}`])];
  await app.openLab(
    `system = "${lines("Rule")}"\nprompt = "Go."\nmax_turns = 1\n${tool}parameters = '{"type": "object", "properties": {"text": {"type": "string"}}}'${model.toml()}`,
  );
  await app.run("Turn limit reached");
  await app.press("Present");
  await page.locator(".presenter").press("End");
  for (const [card, holder] of [
    [".result", "User"],
    [".call", "Tools"],
    [".system", "Program"],
  ]) {
    await expect(async () => {
      await page.keyboard.press("PageUp");
      await expect(page.locator(".turns [aria-current]")).toHaveText(holder, { timeout: 500 });
      await expect(app.timeline.locator(`${card} > .head`)).toBeInViewport({ timeout: 500 });
    }).toPass({ intervals: [0], timeout: 30_000 });
  }
});

test("a reload stays on the move that was shown, and leaving forgets it", async ({ app, page }) => {
  await app.open();
  await app.run();
  await app.press("Present");
  await expect(page.getByText("Press → to send it.")).toBeVisible();
  for (const holder of ["Program", "Model", "Tools"]) await step(app, "PageDown", holder);
  await page.reload();
  await expect(page.locator(".turns [aria-current]")).toHaveText("Tools");
  await app.press("Leave");
  await page.reload();
  await app.press("Present");
  await expect(page.getByText("Press → to send it.")).toBeVisible();
});

test("a result that a person types is asked for on the screen", async ({ app, page, model }) => {
  model.replies = [asks(["ask", {}]), says("Done.")];
  await app.openLab(`prompt = "Go."\n[tool.ask]\nparameters = {}${model.toml()}`);
  await app.press("Present");
  await app.press("Play");
  const result = page.getByRole("textbox", { name: "The tool's result" });
  await result.fill("room");
  await result.press("Home");
  await page.keyboard.type("The ");
  await app.press("Send result");
  await expect(app.timeline).toContainText("Done.");
  expect(model.requests[1].body.messages.at(-1).content).toBe("The room");
});
