import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { expect, test } from "../support/fixtures";
import { addFiles, edited, upload } from "../support/grading";
import { doSalesHomework } from "../support/homework";
import { LessonPage } from "../support/lesson";
import { asks, says } from "../support/model";
import { Playground } from "../support/playground";

const KEY = "answer-keys/homework-sales.toml";
const sample = () => readFileSync("tests/samples/version-1.submission.html", "utf8");

test("the sales homework goes from a blank page to graded rows, one right and one wrong", async ({
  app,
  page,
  model,
  browser,
  site,
}) => {
  test.slow();
  const lesson = new LessonPage(app);
  expect(await doSalesHomework(lesson, model, "1001", "status = 'completed'")).toBe("Kitchen");
  await expect(page.getByText("Nothing is missing")).toBeVisible();
  await app.field("API key").fill("secret-class-token");
  await lesson.goTo("Explain");
  await lesson.type("corrections", "I pasted secret-class-token here by mistake.");
  const right = await lesson.download();
  expect(right.name).toBe("1001-student-1001-homework-sales.html");
  expect(right.text).not.toContain("secret-class-token");
  expect(right.text).toMatch(/>User<\/th>\s*<td dir="auto">For each category/);
  if (process.env.KEEP_SAMPLE) writeFileSync("tests/samples/version-1.submission.html", right.text);

  const other = new LessonPage(new Playground(await browser.newPage(), site));
  expect(await doSalesHomework(other, model, "1002", "1")).not.toBe("Kitchen");
  await expect(other.page.getByText("Nothing is missing")).toBeVisible();
  const wrong = await other.download();
  await other.page.close();

  await page.goto(`${site.url}?grade`);
  site.served.length = 0;
  await addFiles(page, [upload(right.name, right.text), upload(wrong.name, wrong.text)], 2);
  await page.getByLabel("Open the answer key").setInputFiles(KEY);
  await expect(page.getByRole("row", { name: "1001" })).toContainText("3 of 3 right");
  await expect(page.getByRole("row", { name: "1002" })).toContainText("0 of 3 right");
  await app.press("Student 1001");
  await expect(page.getByRole("region", { name: "Runs" })).toContainText('observation = run_sql(step["action_input"])');
  await expect(page.getByRole("list", { name: "Timeline" })).toHaveCount(2);
  for (const [id, mark] of Object.entries({
    categories: "6",
    decision: "2",
    "why-category": "1,5",
    limits: "2",
    corrections: "1",
  }))
    await page.getByLabel(`Mark for ${id},`).fill(mark);
  await app.field("Comment").fill("Clear, with evidence.");
  await app.press("Next");
  await expect(page.getByText(/✗ Expected Kitchen; got/)).toBeVisible();
  await page.getByLabel("Mark for categories,").fill("60");
  await expect(app.alert).toHaveText("A mark must be from 0 to 6. It does not count.");
  const rows = [
    "\ufeffname,student_id,total,out_of,unmarked,categories,category-table,category,product-table,decision,why-category,limits,corrections,comment,replies_from,flags,file,problem",
    `Student 1001,1001,19.5,20,0,6,3,1,3,2,1.5,2,1,"Clear, with evidence.",test-model,,${right.name},`,
    `Student 1002,1002,0,20,5,,0,0,0,,,,,,test-model,,${wrong.name},`,
  ];
  expect((await lesson.download("Export CSV")).text.trimEnd().split("\n")).toEqual(rows);
  expect(site.served.filter(({ path }) => /pyodide|sandbox/.test(path))).toEqual([]);

  await page.reload();
  // A student's stray files are neither the lesson nor the key.
  await addFiles(
    page,
    [upload("notes.md", "# Notes"), upload("key.toml", "[answer]"), upload(right.name, right.text)],
    3,
  );
  await expect(page.getByRole("row", { name: "1001" })).toContainText("19.5 of 20");
});

test("an LMS's zip is graded whole, with forgeries, twins and broken files named", async ({ app, page, site }) => {
  const as = (id: string, change = (text: string) => text) =>
    edited(change(sample()), (data) => {
      Object.assign(data.answers, { student_name: `Student ${id}`, student_id: id });
      // Another student's runs were made at another time.
      const later = id === "4" ? 3 : Number(id);
      for (const lab of data.labs) for (const entry of lab.events) entry.at += later;
      data.answers.observation.at += later;
    });
  const files = {
    "a_assignsubmission_file/honest.html": as("1"),
    "b/forged.html": as("2", (text) => text.replaceAll('[\\"Kitchen\\",', '[\\"Kitchen\\",1')),
    "c/twin.html": as("3"),
    "d/twin.html": as("4"),
    "e/played.html": as("5", (text) => text.replaceAll('"author":"model"', '"author":"person"')),
    "f/cut.html": sample().slice(0, -900),
    "g/essay.pdf": "%PDF-1.7",
    "h/other.html": edited(sample(), (data) => Object.assign(data, { lesson: "clock" })),
    "i/huge.html": " ".repeat(51 << 20),
    "__MACOSX/._a": "x",
  };
  const zip = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])), {
    level: 1,
  });
  await page.goto(`${site.url}?grade=lessons/homework-sales.md`);
  await expect(page.getByText("A file made on a student's machine can be forged.")).toBeVisible();
  await addFiles(page, upload("submissions.zip", zip), 9);
  const flags = (id: number) => page.getByRole("row", { name: `Student ${id}` }).locator(".badge");
  await expect(flags(1)).toHaveText([]);
  await expect(flags(2)).toContainText(["SQL result differs"]);
  await expect(flags(3)).toHaveText(["Duplicate"]);
  await expect(flags(4)).toHaveText(["Duplicate"]);
  await expect(flags(5)).toHaveText(["Not a model"]);
  await expect(page.locator("td.wrong")).toHaveText([
    /is damaged/,
    /It is a PDF/,
    /another lesson, "clock"/,
    /at most 50 MB/,
  ]);
  await app.press("Student 2");
  await expect(page.getByText("Exchange 1: run again, its query gives")).toBeVisible();
});

test("a folder of submissions is graded", async ({ page, site }) => {
  const folder = test.info().outputPath("class");
  mkdirSync(`${folder}/one`, { recursive: true });
  writeFileSync(`${folder}/one/work.html`, sample());
  writeFileSync(`${folder}/.DS_Store`, "x");
  await page.goto(`${site.url}?grade`);
  await page.getByLabel("Add a folder").setInputFiles(folder);
  await expect(page.getByRole("status")).toHaveText("Read 1 file.");
  await expect(page.getByRole("row", { name: "Student 1001" })).toContainText("test-model");
});

test("a submission reads as a page, and opens again to go on without overwriting unasked", async ({
  app,
  page,
  site,
}) => {
  site.files.set("work.html", sample());
  await page.goto(`${site.url}work.html`);
  await expect(page.getByText("Student 1001 · 1001 · saved")).toBeVisible();
  await expect(page.getByText("My view of limits.", { exact: true })).toBeVisible();

  const lesson = new LessonPage(app);
  await lesson.open("lessons/homework-sales.md");
  await lesson.goTo("Hand in");
  await expect(page.getByText("It does not judge whether anything is correct.")).toBeVisible();
  await expect(page.locator(".missing li")).toHaveCount(12);
  // Work with no name may be anybody's, and would be set aside.
  await lesson.goTo("Introduction");
  await app.field("Your student id").fill("1001");
  await lesson.goTo("Explain");
  await lesson.type("limits", "Newer words.");
  await app.unfold("Files");
  await page.getByLabel("Open my file").setInputFiles(upload("work.html", sample()));
  await expect(app.alert).toContainText("it would replace 1 answer");
  await expect(lesson.question("limits").getByRole("textbox")).toHaveValue("Newer words.");
  await app.press("Use that work");
  await expect(lesson.question("limits").getByRole("textbox")).toHaveValue("My view of limits.");
  await page.reload();
  await lesson.goTo("Hand in");
  await expect(page.getByText("Nothing is missing")).toBeVisible();
  await lesson.goTo("Write the loop");
  await expect(page.getByRole("textbox", { name: "Your loop" })).toContainText("Use the act tool.");
});

test("the tool homework needs a model, sends the student's description, and counts seven of eight", async ({
  app,
  page,
  model,
  site,
}) => {
  const lesson = new LessonPage(app);
  await page.addInitScript(() => {
    navigator.storage.persist = async () => Boolean(Object.assign(window, { askedToPersist: true }));
  });
  await lesson.open("lessons/homework-new-tool.md");
  await app.field("Your name").fill("Student 7");
  await page.waitForFunction("window.askedToPersist");
  await lesson.next("Write the tool");
  await expect(page.getByText("This needs a live model")).toBeVisible();
  await expect(page.getByText("Keep a copy of everything so far")).toBeVisible();
  await lesson.useModel(`${model.origin}/v1`, "test-model");
  model.replies = [says("About 42.")];
  await lesson.run("Your tool");
  await lesson.goTo("Hand in");
  await expect(page.getByText("“Your tool” ran with its starter code")).toBeVisible();
  await lesson.goTo("Write the tool");
  model.requests.length = 0;
  const code =
    'def convert_units(value: float, from_unit: str, to_unit: str) -> float:\n    """Convert a length or a mass."""\n    return value\n';
  await lesson.write(page.getByRole("textbox", { name: "Python code" }), code);
  await lesson.next("Eight questions");
  const answer = ({ body }: { body: { messages: { content: string }[] } }) => {
    const question = body.messages[0].content;
    if (/times/.test(question)) return asks(["calculate", { expression: "1" }]);
    if (/poem/.test(question)) return says("A road.");
    if (/Lima/.test(question)) return asks(["get_weather", { city: "Lima" }]);
    return asks(["convert_units", { value: 1, from_unit: "m", to_unit: "m" }]);
  };
  model.replies = Array(8).fill(answer);
  await app.press("Start the experiment");
  await expect(page.getByText("7 of 8 pass. You need 7.")).toBeVisible({ timeout: 40_000 });
  expect(JSON.stringify(model.requests[0].body.tools)).toContain("Convert a length or a mass.");
  const file = await lesson.download();
  await app.press("Reset this step");
  await app.press("Clear this step's answers, code and runs");
  await lesson.goTo("Hand in");
  await expect(page.getByText("“The right tool, or none” has not been run.")).toBeVisible();
  await page.goto(`${site.url}?grade`);
  const steered = file.text
    .replaceAll("Student 7", "Student 8")
    .replaceAll('"system":""', '"system":"Use convert_units."');
  await addFiles(page, [upload(file.name, file.text), upload("steered.html", steered)], 2);
  await expect(page.getByRole("row", { name: "Student 8" })).toContainText("Other settings");
  await expect(page.getByRole("row", { name: "Student 7" })).not.toContainText("Other settings");
  await expect(page.getByRole("row", { name: "Student 7" })).toContainText("1 of 1 right4 of 10");
});

test("no answer key is in the site", () => {
  const files = readdirSync("dist", { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.(md|json|txt|toml|html)$/.test(name),
  );
  expect(files).toContain("lessons/homework-sales.md");
  expect(
    files.filter((name) => /\[answer\.|february - january|"seed":11/.test(readFileSync(`dist/${name}`, "utf8"))),
  ).toEqual([]);
});

test("two steps share one copy of the code, and a file asks before it replaces that", async ({ app, page }) => {
  const [lesson, editor] = [new LessonPage(app), page.getByRole("textbox", { name: "Python code" })];
  const code = (words: string) => `def convert_units(value: float) -> float:\n    """${words}"""\n    return value\n`;
  await lesson.open("lessons/homework-new-tool.md", "&step=1");
  await lesson.write(editor, code("First."));
  const file = await lesson.download();
  await lesson.goTo("Eight questions");
  await lesson.write(editor, code("Second."));
  await page.goBack();
  await expect(lesson.heading).toHaveText("Write the tool");
  await expect(editor).toContainText("Second.");
  await lesson.write(editor, code("Third."));
  await page.reload();
  await lesson.goTo("Eight questions");
  await expect(editor).toContainText("Third.");

  await app.unfold("Files");
  await page.getByLabel("Open my file").setInputFiles(upload(file.name, file.text));
  await expect(app.alert).toContainText("Its code and runs would take the place of those here");
  await expect(editor).toContainText("Third.");
  await app.press("Use that work");
  await expect(editor).toContainText("First.");
  await lesson.goTo("Write the tool");
  await expect(editor).toContainText("First.");
});

test("Run in a homework with no model leaves the other lessons on No key", async ({ app, page }) => {
  const lesson = new LessonPage(app);
  await lesson.open("lessons/homework-new-tool.md", "&step=1");
  await expect(page.getByText("No model is chosen")).toBeVisible();
  await expect(page.getByText("This lesson has no script or recording.")).toBeVisible();
  await app.press("Run");
  await expect(app.field("API key")).toBeVisible();
  await lesson.open("lessons/first-calls.md");
  await expect(page.getByLabel("No key")).toBeChecked();
  await expect(page.getByText("Labs play a script, or a recording")).toBeVisible();
});

test("the playground sends a submission back to its lesson", async ({ app, page }) => {
  await app.open();
  await app.unfold("Files");
  await page.getByLabel("Open a lab or a run").setInputFiles(upload("work.html", sample()));
  await expect(app.alert).toContainText("It is a lesson's file. Open that lesson, and use its Files menu.");
});
