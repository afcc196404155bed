// Nothing takes the place of work that is not kept, and nobody's work is taken for another's.
import { randomBytes } from "node:crypto";
import { embedded, standInCoursePage } from "../support/course-page";
import { test as base, expect, started } from "../support/fixtures";
import { upload } from "../support/grading";
import { LessonPage } from "../support/lesson";
import { asks, says } from "../support/model";
import { Playground } from "../support/playground";

const test = base.extend<{ course: Awaited<ReturnType<typeof standInCoursePage>> }>({
  course: started(standInCoursePage),
});

test("a link to a run opens that run again after other work, and it is saved once", async ({
  app,
  model,
  site,
  page,
}) => {
  model.replies = [says("The shared answer."), says("My own answer.")];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run();
  site.files.set("shared.json", await app.download("Download the run"));
  await app.open("?run=shared.json");
  await app.run();
  await expect(app.timeline).toContainText("My own answer.");
  await page.reload();
  await expect(app.timeline).toContainText("My own answer.");
  for (let visit = 0; visit < 2; visit++) {
    await page.goto("about:blank");
    await app.open("?run=shared.json");
    await expect(app.timeline).toContainText("The shared answer.");
    await app.press("New conversation", "Ready");
  }
  await app.unfold("Saved runs");
  await expect(page.locator(".saved", { hasText: "1 turn" })).toHaveCount(2);
});

test("a run that storage could not take is left only after a question", async ({ app, model, page, context, site }) => {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize: 60_000 });
  const long = randomBytes(60_000).toString("hex");
  model.replies = [says(long)];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run();
  await expect(app.alert).toContainText("Your work is not being saved");
  for (const button of ["Run", "New conversation"]) {
    await app.press(button);
    await expect(app.alert.last()).toContainText("If you leave it, it is lost.");
    await app.press("Stay", "Answered");
  }
  expect(model.requests).toHaveLength(1);
  await app.press("New conversation");
  expect((await new LessonPage(app).download("Download its run")).text).toContain(long);
  await app.press("Leave it anyway", "Ready");
});

const CLEARINGS: Record<string, string> = {
  deleted: `new Promise((done) => (indexedDB.deleteDatabase("glassloop").onsuccess = done))`,
  emptied: `new Promise((done) => (indexedDB.open("glassloop").onsuccess = ({ target: { result } }) => {
    result.transaction("items", "readwrite").objectStore("items").clear().onsuccess = () => done(result.close());
  }))`,
  "cleared with the site's data": "",
};
for (const [how, script] of Object.entries(CLEARINGS)) {
  test(`storage that is ${how} gets everything again`, async ({ app, model, page, context, site }) => {
    const lesson = new LessonPage(app);
    const questions = '```question a\nask = "A?"\n```\n```question b\nask = "B?"\n```';
    await lesson.openText(`# T\n\`\`\`lab go\nprompt = "Go."${model.toml()}\`\`\`\n${questions}`);
    model.replies = [says("The first answer.")];
    await lesson.type("a", "Before.");
    await lesson.run("go");
    await expect.poll(() => app.stored()).toContain("The first answer.");
    const devtools = await context.newCDPSession(page);
    if (script) await page.evaluate(`${script}.then(() => {})`);
    else await devtools.send("Storage.clearDataForOrigin", { origin: site.origin, storageTypes: "indexeddb" });
    await lesson.type("b", "After.");
    for (const text of ["Before.", "After.", "The first answer."])
      await expect.poll(() => app.stored()).toContain(text);
    await page.reload();
    await expect(app.timeline).toContainText("The first answer.");
    await expect(app.field("Your answer").first()).toHaveValue("Before.");
    await expect(app.alert).toHaveCount(0);
  });
}

test("looking at a saved run changes nothing, and a deleted original is not replaced by another run", async ({
  app,
  model,
  page,
}) => {
  model.replies = [says("Other."), says("Original.")];
  await app.openLab(`prompt = "First."${model.toml()}`);
  await app.run();
  await app.press("New conversation");
  await app.ask("Second.");
  await app.timeline.getByText("Fork").last().click();
  await app.press("Fork from here");
  await expect(app.timeline).toContainText("Forked here.");
  await app.unfold("Saved runs");
  const before = await app.stored();
  await app.press("First.");
  await expect(page.getByRole("dialog", { name: "Saved run" })).toContainText("Other.");
  await app.press("Close");
  await expect(app.timeline).toContainText("Original.");
  expect(await app.stored()).toBe(before);

  await page.locator(".saved", { hasText: "Second." }).getByRole("button", { name: "Delete" }).click();
  await app.press("Delete for good");
  await expect(page.locator(".saved")).toHaveCount(1);
  await app.press("Compare with the original");
  await expect(page.locator(".view")).toContainText("This fork's original is not saved here.");
  await expect(page.locator(".view")).not.toContainText("Other.");
});

test("what is typed at a pause outlasts a reload, and is used by Execute it and by Run", async ({
  app,
  model,
  page,
}) => {
  const sum = (expression: string): [string, object] => ["calculate", { expression }];
  model.replies = [asks(sum("1"), sum("2"), sum("3")), says("Done.")];
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]\nrun_tools = "ask"${model.toml()}`);
  await app.run("Paused");
  const call = (position: number) => app.timeline.locator(".pair").nth(position);
  for (const position of [0, 1]) {
    await call(position).getByText("Change its arguments").click();
    await call(position).getByLabel("expression").fill(`${position} + 10`);
  }
  await call(2).getByText("Type the result yourself").click();
  await app.field("Your result").fill("Five");
  await page.reload();
  await call(0).getByRole("button", { name: "Execute it" }).click();
  await expect(call(0).locator(".result")).toContainText("= 10");
  await app.run();
  expect(model.requests[1].body.messages.slice(2).map(({ content }: { content: string }) => content)).toEqual([
    '{"expression":"0 + 10","result":10}',
    '{"expression":"1 + 10","result":11}',
    "Five",
  ]);
});

test("a history that is left out is said beside the prompt, in a new conversation too", async ({
  app,
  model,
  page,
}) => {
  model.replies = [says("Hi.")];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run();
  await app.press("What the model sees");
  await page.getByRole("switch", { name: "Leave out the history" }).check();
  await app.press("New conversation", "Ready");
  await app.press("Send the history again");
  expect(await app.download("Download the lab")).not.toContain("history");
});

test("a snippet that is pasted twice keeps each embed's work, also when a frame is added above", async ({
  app,
  page,
  site,
  course,
}) => {
  site.files.set("own.md", '# T\n```lab go\nprompt = "Go."\n```');
  const frame = (query: string) => `<iframe width="600" height="400" src="${site.url}?${query}"></iframe>`;
  course.html = frame("embed=same") + frame("embed=same") + frame("lesson=own.md&embed");
  await page.goto(course.url);
  for (const position of [0, 1, 2]) await (await embedded(app, position)).prompt.fill(`Work ${position}`);
  await expect.poll(() => app.stored()).toContain("Work 2");
  for (const above of [0, 1]) {
    await page.goto(course.url);
    for (const position of [0, 1, 2])
      await expect((await embedded(app, above + position)).prompt).toHaveValue(`Work ${position}`);
    course.html = `<iframe srcdoc="A video"></iframe>${course.html}`;
  }
});

const HOMEWORK = (model: string) =>
  `# Homework\n\`\`\`lesson\nhomework = true\n\`\`\`\n\`\`\`lab go\nprompt = "Go."\nsystem = "Be brief."${model}\`\`\`
\`\`\`question why\nask = "Why?"\n\`\`\``;

test("homework that is handed in from one tab holds the latest work of the other", async ({
  app,
  model,
  context,
  site,
}) => {
  const [first, second] = [app, new Playground(await context.newPage(), site)].map((own) => new LessonPage(own));
  model.replies = [says("The old run."), says("The new run.")];
  await first.openText(HOMEWORK(model.toml()));
  await first.run("go");
  await second.open("own.md");
  await second.app.field("System prompt").fill("Written in the second tab.");
  await second.run("go");
  await expect(second.app.timeline).toContainText("The new run.");
  await expect.poll(() => app.stored()).toContain("The new run.");
  const { text } = await first.download();
  expect(text).toContain("The new run.");
  expect(text).not.toContain("The old run.");
  await expect(app.field("System prompt")).toHaveValue("Written in the second tab.");
  await app.field("System prompt").fill("Back in the first.");
  await expect(second.app.field("System prompt")).toHaveValue("Back in the first.");
});

test("another student's file replaces everything, and the earlier work can be brought back", async ({
  app,
  model,
  page,
}) => {
  const lesson = new LessonPage(app);
  await lesson.openText(HOMEWORK(model.toml()));
  await app.field("Your student id").fill("2023002");
  const file = await lesson.download();
  await app.press("Clear this lesson");
  await app.press("Set all of it aside");
  await expect(app.field("Your student id")).toHaveValue("");
  await app.press("Delete");
  await app.press("Delete for good");
  await expect.poll(() => app.stored()).not.toContain("2023002");

  model.replies = [says("The first student's run.")];
  await app.field("Your student id").fill("2023001");
  await lesson.type("why", "The first student's answer.");
  await lesson.run("go");
  await app.unfold("Files");
  await page.getByLabel("Open my file").setInputFiles(upload(file.name, file.text));
  await expect(app.alert).toContainText("The work of 2023001 that is here would be set aside");
  await app.press("Use that work");
  await expect(app.field("Your student id")).toHaveValue("2023002");
  await page.reload();
  expect((await lesson.download()).text).not.toContain("first student");

  await app.press("Bring it back");
  await expect(app.field("Your student id")).toHaveValue("2023001");
  await expect(app.timeline).toContainText("The first student's run.");
  await expect(app.field("Your answer")).toHaveValue("The first student's answer.");
  await expect(page.getByText(/^Set aside .*: 2023002$/)).toBeVisible();
});

test("clearing a lesson takes every tab and the key along, and bringing work back deletes none", async ({
  app,
  model,
  context,
  site,
}) => {
  const [first, second] = [app, new Playground(await context.newPage(), site)].map((own) => new LessonPage(own));
  await first.openText(HOMEWORK(model.toml()));
  await first.useModel(`${model.origin}/v1`, "test-model");
  await app.field("API key").fill("the-first-students-token");
  await first.type("why", "The first answer.");
  await second.open("own.md");
  await app.press("Clear this lesson");
  await app.press("Set all of it aside");
  await expect(app.field("API key")).toHaveValue("");
  await expect(second.app.button("Bring it back")).toBeVisible();
  await expect(second.app.field("Your answer")).toHaveValue("");

  model.replies = [says("Only under Saved runs.")];
  await first.run("go");
  await app.press("New conversation");
  await second.app.press("Bring it back");
  for (const tab of [first, second]) await expect(tab.app.field("Your answer")).toHaveValue("The first answer.");
  await expect(app.button("Bring it back")).toHaveCount(1);
  expect(await app.stored()).toContain("Only under Saved runs.");
});

test("an edit in one tab and a run that ends in the other are both kept", async ({ app, model, context, site }) => {
  const [first, second] = [app, new Playground(await context.newPage(), site)].map((own) => new LessonPage(own));
  await first.openText(HOMEWORK(model.toml()));
  await second.open("own.md");
  model.replies = [{ ...says("The slow answer."), split_at: [1], pauseMs: 3000 }];
  await app.run("Running");
  await expect.poll(() => model.requests.length).toBe(1);
  await second.app.field("System prompt").fill("Edited meanwhile.");
  await app.prompt.fill("My next question");
  for (const tab of [first, second]) {
    await expect(tab.app.timeline).toContainText("The slow answer.");
    await expect(tab.app.field("System prompt")).toHaveValue("Edited meanwhile.");
    await expect(tab.app.prompt).toHaveValue("My next question");
  }
  await second.page.reload();
  await expect(second.app.timeline).toContainText("The slow answer.");
  await expect(second.app.field("System prompt")).toHaveValue("Edited meanwhile.");
});

test("the format check says when storage has lost an experiment's runs", async ({
  app,
  model,
  page,
  context,
  site,
}) => {
  const lesson = new LessonPage(app);
  model.replies = [says("Fine.")];
  await lesson.openText(`# T\n\`\`\`experiment go\nprompt = "Go."\nrepeats = 1${model.toml()}\`\`\``);
  await app.press("Start the experiment");
  await expect.poll(() => app.stored()).toContain("Fine.");
  await page.reload();
  await lesson.goTo("Finish");
  await expect(page.getByText("Nothing is missing")).toBeVisible();
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.clearDataForOrigin", { origin: site.origin, storageTypes: "indexeddb" });
  await expect(page.locator(".missing")).toContainText("was not run to its end");
});

test("a key that one tab knows is taken out of what is pasted in the other", async ({ app, model, context, site }) => {
  const [first, second] = [app, new Playground(await context.newPage(), site)].map((own) => new LessonPage(own));
  const token = "cls7Qm2Zp9Xw4Lk8Rt5V";
  await first.openText(HOMEWORK(model.toml()));
  await first.useModel(`${model.origin}/v1`, "test-model");
  await app.field("API key").fill(token);
  await second.open("own.md");
  for (const field of ["Your answer", "System prompt"]) {
    await second.app.field(field).fill(`It is ${token}`);
    await expect(second.app.field(field)).toHaveValue(`It is ${"*".repeat(token.length)}`);
  }
  expect((await second.download()).text).not.toContain(token);
  await expect.poll(() => app.stored()).not.toContain(token);
});

test("an experiment that one tab is running cannot be continued in another", async ({ app, model, context, site }) => {
  const [first, second] = [app, new Playground(await context.newPage(), site)].map((own) => new LessonPage(own));
  model.replies = [says("Fine."), { body: ": wait\n\n", hold: true }, says("Fine too.")];
  await first.openText(`# T\n\`\`\`experiment go\nprompt = "Go."\nrepeats = 2\nconcurrency = 1${model.toml()}\`\`\``);
  await app.press("Start the experiment");
  await expect.poll(() => model.requests.length).toBe(2);
  await second.open("own.md");
  await second.app.press("Continue the experiment");
  await expect(second.app.alert).toHaveText("This experiment is running in another tab.");
  await app.press("Stop the experiment");
  await second.app.press("Continue the experiment");
  await expect(app.page.getByText("2 of 2 runs done")).toBeVisible();
  expect(model.requests).toHaveLength(3);
});
