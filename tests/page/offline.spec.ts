import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures";
import { LessonPage } from "../support/lesson";
import { says } from "../support/model";
import { Playground } from "../support/playground";
import { builtRelease, release } from "../support/site";

test.use({ serviceWorkers: "allow" });

const CLOCK =
  'prompt = "Time?"\ntools = ["get_current_time"]\n[[script]]\ncalls = [{ name = "get_current_time" }]\n[[script]]\ntext = "It is {1}."';
const RELEASE = builtRelease();

const keptUrls = (page: Page) =>
  page.evaluate(async () => {
    const lists = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return lists.flat().map(({ url }) => url);
  });

const releaseOf = (page: Page) => page.locator('link[rel="modulepreload"]').getAttribute("href");

async function visitOnce(app: Playground) {
  await app.openLab(CLOCK);
  await app.run();
  expect(app.site.served.map(({ path }) => path)).not.toContain("sw.js");
  await expect.poll(() => keptUrls(app.page), { timeout: 40_000 }).toContain(`${app.site.url}lab.toml`);
}

test("after one visit the lab and the lessons open with no network, and one button adds SQLite and Python", async ({
  app,
  page,
  site,
}) => {
  test.slow();
  await visitOnce(app);
  expect((await keptUrls(page)).filter((url) => /pyodide|sql_bg|wllama/.test(url))).toEqual([]);
  await app.unfold("Files");
  await app.press("Keep everything offline (9 MB)");
  await expect(page.getByText("Ready for use with no network")).toBeVisible({ timeout: 60_000 });
  site.close();

  await page.reload();
  await app.run();
  await expect(app.alert).toHaveCount(0);
  const lesson = new LessonPage(app);
  await page.goto(`${site.url}?lessons`);
  await expect(page.getByRole("heading", { level: 3 })).toHaveCount(7);
  await lesson.open("lessons/first-calls.md", "&step=2");
  await expect(await lesson.run("One request, one reply")).toContainText("Recording of");
  await lesson.open("lessons/react-shop.md", "&step=1");
  await expect(await lesson.run("With a thought")).toContainText("3 rows");
  await lesson.open("lessons/clock.md", "&step=2");
  await expect(await lesson.run("Two functions")).toContainText("In UTC the date is");
});

test("an instructor's edit shows at once, and no model or tool request is kept", async ({ app, page, site, model }) => {
  await visitOnce(app);
  // A gateway on the site's own host, under its path.
  site.files.set("v1/models", '{"data": [{"id": "class-model"}]}');
  await app.openLab(`prompt = "First."\n[model]\nbase_url = "${site.url}v1"\nname = "class-model"`, "edited.toml");
  await app.field("Model").focus();
  await expect(page.getByText("The server lists 1 model.")).toBeVisible();
  await app.openLab(`prompt = "Second."${model.toml()}`, "edited.toml");
  await expect(app.prompt).toHaveValue("Second.");
  model.replies = [says("Hi.")];
  await app.run();
  await app.open();
  await app.run();
  expect((await keptUrls(page)).filter((url) => !url.startsWith(site.url) || url.includes("/v1/"))).toEqual([]);
});

test("a new release takes over at the next visit with work kept, and an old tab that misses a file reloads", async ({
  app,
  page,
  site,
  context,
}) => {
  test.slow();
  await visitOnce(app);
  const old = new Playground(await context.newPage(), site);
  await old.open();
  await old.prompt.fill("Unsent words");

  release(site, "app-next");
  // The new worker is then still installing when the page first has something to tell it.
  site.latency.ms = 500;
  await page.reload();
  await expect(app.status).toHaveText("Answered in 2 turns");
  expect(await releaseOf(page)).toContain("app-next");
  const releases = async () => [...new Set((await keptUrls(page)).flatMap((url) => /app-\w+/.exec(url) ?? []))];
  await expect.poll(releases, { timeout: 40_000 }).toEqual(["app-next"]);
  site.latency.ms = 0;

  expect(await releaseOf(old.page)).toContain(RELEASE);
  await Promise.all([old.page.waitForEvent("load"), old.unfold("Instructions and limits")]);
  expect(await releaseOf(old.page)).toContain("app-next");
  await expect(old.prompt).toHaveValue("Unsent words");

  site.close();
  await page.reload();
  await app.unfold("Instructions and limits");
  await expect(app.field("Turn limit")).toBeVisible();
});

test("a file that only the offline copy misses reloads nothing", async ({ app, page, site }) => {
  await app.openLab(CLOCK);
  release(site, "app-next");
  const missed = page.waitForResponse((response) => response.url().includes(RELEASE) && response.status() === 404);
  await app.run();
  await missed;
  await expect(page.waitForEvent("load", { timeout: 3000 })).rejects.toThrow("Timeout");
  await Promise.all([page.waitForEvent("load"), app.unfold("Instructions and limits")]);
  await expect(app.status).toHaveText("Answered in 2 turns");
});

const SALES = "item,won\ntea,4500\ncake,6000\n";
const SUM = `prompt = "Sum?"
tools = ["run_sql"]
data = ["sales.csv"]
[[script]]
calls = [{ name = "run_sql", arguments = { query = "SELECT sum(won) AS total FROM sales" } }]
[[script]]
text = "Done."
`;

for (const isRun of [true, false]) {
  test(`a SQL lab that was ${isRun ? "run" : "only opened"} is kept with its data`, async ({ app, page, site }) => {
    site.files.set("sales.csv", SALES);
    await app.openLab(SUM);
    if (isRun) await app.run();
    const needed = ["lab.toml", "sales.csv", `${RELEASE}/sql.js`, `${RELEASE}/sql_bg.wasm`];
    await expect.poll(() => keptUrls(page)).toEqual(expect.arrayContaining(needed.map((path) => site.url + path)));
    site.close();
    await page.reload();
    if (isRun) await app.press("New conversation", "Ready");
    await app.run();
    await expect(app.results).toContainText(/10,?500/);
  });
}

test("the button keeps every lesson's data and pictures, and names what it could not", async ({ app, page, site }) => {
  site.files
    .set("lessons/index.txt", "own.md")
    .set("lessons/own.md", `# Own\n## One\n![A chart](chart.svg)\n\`\`\`lab sum\n${SUM}\`\`\``)
    .set("lessons/sales.csv", SALES);
  await page.goto(`${site.url}?lessons`);
  await app.press("Keep everything offline (9 MB)");
  await expect(page.getByText(/^All is kept except .*: lessons\/chart.svg$/)).toBeVisible();
  site.files.set("lessons/chart.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>');
  await app.press("Keep everything offline (9 MB)");
  await expect(page.getByText("Ready for use with no network")).toBeVisible();
  site.close();
  const lesson = new LessonPage(app);
  await lesson.open("lessons/own.md", "&step=1");
  await expect(page.getByRole("img", { name: "A chart" })).toHaveJSProperty("naturalWidth", 30);
  await expect(await lesson.run("sum")).toContainText(/10,?500/);
});

test("a damaged file that was kept is replaced at the next try", async ({ app, page, site }) => {
  const binary = `${RELEASE}/sql_bg.wasm`;
  site.files.set("sales.csv", SALES).set(binary, "damaged");
  await app.openLab(SUM);
  await expect.poll(() => keptUrls(page)).toContain(site.url + binary);
  site.files.delete(binary);
  await app.run("Ready");
  await expect(app.alert).toContainText("could not be fetched");
  await app.run();
  const keptSize = (url: string) => caches.match(url).then(async (copy) => (await copy?.blob())?.size);
  await expect.poll(() => page.evaluate(keptSize, site.url + binary)).toBeGreaterThan(100_000);
});
