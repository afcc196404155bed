import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";

test("a downloaded run opens from a link and from disk, sends nothing, and can go on", async ({ app, model, site }) => {
  model.replies = [asks(["calculate", { expression: "6*7" }]), says("It is 42."), says("Welcome.")];
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]${model.toml()}`);
  await app.run();
  const [file, shown] = [await app.download("Download the run"), await app.timeline.textContent()];
  model.heard.length = 0;

  await app.open();
  await app.openFile("mine.run.json", file);
  await expect(app.timeline).toContainText("It is 42.");
  site.files.set("runs/a.json", file);
  await app.open("?run=runs/a.json");
  await expect
    .poll(async () => (await app.timeline.textContent())?.trim().replace(/\s/g, ""))
    .toBe(shown?.replace(/\s/g, ""));
  await expect(app.page.getByText(`Sends to ${new URL(model.origin).host}`)).toBeVisible();
  expect(model.heard).toEqual([]);
  await app.ask("Thanks.");
  expect(model.requests[2].body.messages).toHaveLength(5);
});

test("a downloaded lab, saved again on Windows, runs the same", async ({ app }) => {
  await app.open();
  const lab = await app.download("Download the lab");
  await app.openLab(`\uFEFF${lab.replaceAll("\n", "\r\n")}`);
  await app.run();
  expect(await app.download("Download the lab")).toBe(lab);
});

test("a run of the first format version opens", async ({ app, site }) => {
  site.files.set("old.json", readFileSync("tests/samples/version-1.run.json"));
  await app.open("?run=old.json");
  await expect(app.results).toContainText(["Seoul: -3.5 C", "Paris: 6.1 C"]);
  await expect(app.page.getByText(/Recording of test-model, made Jan 0\d 2027, \d\d:\d\d/)).toBeVisible();
});

test("a file that cannot be opened gives an alert that says why", async ({ app, site }) => {
  site.files.set("typo.toml", 'title = "a"\nmax_turn = 3');
  site.files.set("huge.toml", "#".repeat(3_000_000));
  site.files.set("page.toml", "<!doctype html>");
  site.files.set("wide.toml", Buffer.from('\uFEFFtitle = "a"', "utf16le"));
  site.files.set("new.json", '{"format": "glassloop-run", "version": 99}');
  for (const [query, reason] of [
    ["lab=typo.toml", 'Line 2: Unknown setting "max_turn"'],
    ["lab=huge.toml", "at most 2 MB"],
    ["lab=page.toml", "It is a web page"],
    ["lab=wide.toml", "not UTF-8"],
    ["lab=gone.toml", "HTTP 404"],
    ["run=typo.toml", "not a Glassloop run file"],
    ["run=new.json", "newer Glassloop"],
  ]) {
    await app.open(`?${query}`);
    await expect(app.alert).toContainText(reason);
  }
});

test("a bad file from disk leaves the conversation as it was", async ({ app }) => {
  await app.open();
  await app.run();
  await app.openFile("notes.toml", "hello");
  await expect(app.alert).toContainText("Cannot open notes.toml. Line 1");
  await expect(app.results).toHaveCount(2);
});

test("embed drops the site's chrome", async ({ app, page }) => {
  await app.open();
  await expect(page.getByRole("link", { name: "Glassloop" })).toBeVisible();
  await app.open("?embed");
  await expect(page.getByRole("link", { name: "Glassloop" })).toBeHidden();
});

test("a run or a data file past its limit is refused without being read", async ({ app, page }) => {
  const ofSize = (name: string, megabytes: number) => {
    const path = test.info().outputPath(name);
    writeFileSync(path, "");
    truncateSync(path, (megabytes << 20) + 1);
    return path;
  };
  await app.open();
  await app.run();
  await page.evaluate(() =>
    Object.assign(Blob.prototype, { arrayBuffer: () => Promise.reject(new Error("It was read.")) }),
  );
  await app.unfold("Files");
  await page.getByLabel("Open a lab or a run").setInputFiles(ofSize("big.run.json", 50));
  await expect(app.alert).toHaveText("Cannot open big.run.json. A run file can be at most 50 MB.");
  await app.unfold("Database");
  await page.getByLabel("Add CSV or SQLite files").setInputFiles(ofSize("big.csv", 200));
  await expect(app.alert).toHaveText("Cannot open big.csv. A data file can be at most 200 MB.");
  await expect(app.results).toHaveCount(2);
});

test("a long run opens at its end", async ({ app, page, model }) => {
  const calls = Array.from({ length: 40 }, (_, n) => asks(["calculate", { expression: `${n} * 3` }]));
  model.replies = [...calls, says("That was all.")];
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]\nmax_turns = 50${model.toml()}`);
  await app.run();
  await expect(page.getByText("That was all.", { exact: true })).toBeInViewport();
  const buffer = Buffer.from(await app.download("Download the run"));
  await app.press("New conversation");
  await app.unfold("Files");
  await page.locator("input[type=file]").setInputFiles({ name: "long.run.json", mimeType: "text/plain", buffer });
  await expect(page.getByText("That was all.", { exact: true })).toBeInViewport();
  await expect(page.getByText(/^Tool sequence: calculate/)).toBeVisible();
});

test("a very long prompt shows its start, is sent whole, and can be edited", async ({ app, model }) => {
  const long = "word ".repeat(60_000).trim();
  model.replies = [says("Read.")];
  await app.openLab(`prompt = "${long}"${model.toml()}`);
  await expect(app.prompt).not.toBeEditable();
  await app.run();
  expect(model.requests[0].body.messages[0].content).toBe(long);
  await app.press("New conversation");
  await app.press("Show all of it, to edit it");
  await expect(app.prompt).toBeEditable();
  await expect(app.prompt).toHaveValue(long);
});

test("a very long run holds only the turns in view, and builds the others as they are scrolled to", async ({
  app,
  model,
  page,
}) => {
  const sums = Array.from({ length: 90 }, (_, n) => asks(["calculate", { expression: `${n} + 1000` }]));
  model.replies = [...sums, says("Done.")];
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]\nmax_turns = 100${model.toml()}`);
  await app.run();
  await expect(app.timeline.getByText("Done.")).toBeInViewport();
  await page.reload();
  await expect(app.timeline).toContainText("Done.");
  await expect(app.timeline).not.toContainText("45 + 1000 = 1045");
  await expect(async () => {
    await page.locator(".stage").evaluate((stage) => stage.scrollBy(0, 700));
    await expect(app.timeline).toContainText("45 + 1000 = 1045", { timeout: 100 });
  }).toPass({ intervals: [0] });
});
