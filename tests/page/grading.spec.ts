import { readFileSync } from "node:fs";
import { zipSync } from "fflate";
import { expect, test } from "../support/fixtures";
import { addFiles, edited, upload } from "../support/grading";

const KEY = "answer-keys/homework-sales.toml";
const LESSON = readFileSync("lessons/homework-sales.md", "utf8");
const SAMPLE = readFileSync("tests/samples/version-1.submission.html", "utf8");
const by = (id: string) =>
  edited(SAMPLE, (data) => Object.assign(data.answers, { student_name: `Student ${id}`, student_id: id }));

test("a stray file and a reseeded copy do not pick the lesson, and the key waits for the right one", async ({
  app,
  page,
  site,
}) => {
  site.files
    .set("lessons/index.txt", "clock.md\ncopy.md\nhomework-sales.md")
    .set("lessons/copy.md", LESSON.replaceAll("seed = 11", "seed = 12"));
  await page.goto(`${site.url}?grade`);
  await page.getByLabel("Open the answer key").setInputFiles(KEY);
  const stray = edited(SAMPLE, (data) => Object.assign(data, { lesson: "clock" }));
  await addFiles(page, upload("stray.html", stray), 1);
  await addFiles(page, [upload("a.html", by("1")), upload("b.html", by("2"))], 3);
  const row = page.getByRole("row", { name: "Student 1" });
  await expect(row).toContainText("3 of 3 right");
  await expect(page.locator("td.wrong")).toHaveText([/another lesson, "clock"/]);
  await expect(app.alert).toHaveCount(0);

  await app.unfold("Choose another lesson");
  await page.getByRole("button", { name: "(copy.md)" }).click();
  await expect(row).toContainText("Other version");
  await expect(row).toContainText("0 of 20, 8 to mark");
  await page.getByLabel("Open a lesson or its data").setInputFiles(upload("own.md", LESSON));
  await expect(row).toContainText("3 of 3 right");
});

test("a key and submissions that come before their lesson are kept", async ({ app, page, site }) => {
  await page.goto(`${site.url}?grade`);
  await page.getByLabel("Open the answer key").setInputFiles(KEY);
  await expect(page.getByText("The key waits for its lesson.")).toBeVisible();
  await app.press("Homework: a sales investigation");
  await expect(page.getByText("It checks 3 answers.")).toBeVisible();
  await expect(page).toHaveURL(/grade=lessons\/homework-sales.md$/);

  await page.goto(`${site.url}?grade`);
  const own = edited(SAMPLE, (data) => Object.assign(data, { lesson: "own" }));
  await addFiles(page, upload("a.html", own), 1);
  await expect(page.locator("td.wrong")).toContainText('It waits for its lesson, "own"');
  const lesson = LESSON.replace('id = "homework-sales"', 'id = "own"');
  await page.getByLabel("Open a lesson or its data").setInputFiles(upload("own.md", lesson));
  await expect(page.getByRole("row", { name: "Student 1001" })).toContainText("test-model");
});

test("each version of a file has its row, its time and its marks, and Back keeps them", async ({ app, page, site }) => {
  await page.goto(`${site.url}?grade=lessons/homework-sales.md`);
  const later = edited(SAMPLE, (data) => Object.assign(data, { saved: Date.UTC(2030, 5, 15, 12) }));
  await addFiles(page, [upload("a.html", SAMPLE), upload("b.html", later)], 2);
  await addFiles(page, [upload("a.html", SAMPLE), upload("a.html", SAMPLE.replaceAll("See the table", "Look"))], 3);
  const rows = page.getByRole("row", { name: "Student 1001" });
  await expect(rows).toContainText([/Jun 1\d 2030/, "Not the latest", "Not the latest"]);

  await rows.last().getByRole("button").click();
  await page.getByLabel("Mark for categories,").fill("4");
  await page.goBack();
  await expect(rows).toContainText([/0 of 20/, /0 of 20/, /4 of 20/]);
  await page.goForward();
  await expect(app.field("Comment")).toBeVisible();
});

test("names in a zip from Korean Windows are read in the language that is chosen", async ({ app, page, site }) => {
  const zip = Buffer.from(zipSync({ "XXXX.pdf": Buffer.from("%PDF-1.7") }))
    .toString("latin1")
    .replaceAll("XXXX", "\xb9\xce\xbc\xf6");
  await page.goto(`${site.url}?grade=lessons/homework-sales.md`);
  await addFiles(page, upload("class.zip", Buffer.from(zip, "latin1")), 1);
  await expect(page.getByRole("cell", { name: "민수.pdf" })).toBeVisible();
  await page.getByLabel("Language of the names in the zip").selectOption("Western European");
  await expect(page.getByRole("cell", { name: "╣╬╝÷.pdf" })).toBeVisible();
  await expect(app.alert).toHaveCount(0);
});
