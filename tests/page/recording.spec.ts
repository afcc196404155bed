// Recording a lesson's labs on the authoring page.

import { expect, test } from "../support/fixtures";
import { upload } from "../support/grading";
import { LessonPage } from "../support/lesson";
import type { StandInModel } from "../support/model";
import { asks, says } from "../support/model";
import { Playground } from "../support/playground";

async function author(app: Playground, model: StandInModel, blocks: string) {
  app.site.files.set("own.md", `# Mine\n\`\`\`lesson \n${model.toml()}\`\`\`\n${blocks}`);
  await app.page.goto(`${app.site.url}?author=own.md`);
  await app.page.locator("summary", { hasText: "Recordings" }).click();
  return new LessonPage(app);
}

test("a data file that is added in the preview is used for the recording, and stays", async ({ app, model, page }) => {
  const lesson = await author(
    app,
    model,
    '```lab go show=database\nprompt = "Go."\ntools = ["run_sql"]\ndata = ["sales.csv"]\n```',
  );
  await page.getByLabel("Add CSV or SQLite files").setInputFiles(upload("sales.csv", "item,units\npear,14\nplum,9\n"));
  await expect(lesson.lab("go")).toContainText("2 rows");
  model.replies = [asks(["run_sql", { query: "SELECT sum(units) FROM sales" }]), says("Done.")];
  await app.press("Record what is missing");
  await expect(page.getByText("Recorded.", { exact: true })).toBeVisible();
  expect(model.requests[1].body.messages.at(-1).content).toContain("23");
  await page.reload();
  await expect(lesson.lab("go")).toContainText("2 rows");
});

test("stopping a recording gives the lab its loop back", async ({ app, model, page }) => {
  await author(app, model, '```lab go\nprompt = "Go."\nloop = "print(1)"\n```');
  model.replies = [{ body: ": wait\n\n", hold: true }];
  await app.press("Record what is missing");
  await expect.poll(() => model.requests.length).toBe(1);
  await app.press("Stop recording");
  await expect(page.getByRole("textbox", { name: "Your loop" })).toHaveText("print(1)");
});

test("each option of a choice keeps its own recording, and a student gets theirs", async ({
  app,
  model,
  page,
  site,
}) => {
  const choice = '```question city\ntype = "choice"\nask = "Where?"\noptions = ["Seoul", "Busan"]\n```';
  const lesson = await author(app, model, `${choice}\n\`\`\`lab go\nprompt = "About {{city}}."\n\`\`\``);
  for (const city of ["Seoul", "Busan"]) {
    model.replies = [says(`${city} is fine.`)];
    await lesson.choose("city", city);
    await app.press("Record what is missing");
    await expect(app.timeline).toContainText(`${city} is fine.`);
    await expect(page.getByText("Recorded.", { exact: true })).toBeVisible();
  }
  const recordings = await lesson.download("Download the recordings");
  site.files.set(recordings.name, recordings.text);
  await lesson.openText((await lesson.download("Download the lesson")).text);
  await page.getByLabel("No key").check();
  for (const city of ["Seoul", "Busan"]) {
    await lesson.choose("city", city);
    await expect(await lesson.run("go")).toContainText(`${city} is fine.`);
    await app.press("New conversation");
  }
  expect(model.requests).toHaveLength(2);
});

test("labs that are recorded in two tabs are both kept", async ({ app, model, page, context, site }) => {
  const blocks = '```lab one\nprompt = "One."\n```\n```lab two\nprompt = "Two."\n```';
  const second = new Playground(await context.newPage(), site);
  for (const tab of [app, second]) await author(tab, model, blocks);
  model.replies = [says("First."), says("Second.")];
  await app.press("Record “one”");
  await expect(second.page.locator(".missing-item", { hasText: "Recording of" })).toHaveCount(1);
  await second.press("Record “two”");
  await expect(page.locator(".missing-item", { hasText: "Recording of" })).toHaveCount(2);
});
