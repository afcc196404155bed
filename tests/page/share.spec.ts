import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";
import { Playground } from "../support/playground";

const linkOf = (app: Playground) => app.page.locator(".code p").first().innerText();
const fragment = (content: string | Buffer) => `#work=1.${deflateSync(content).toString("base64url")}`;

test("a link carries the lab, or the lab and its run, to another browser", async ({ app, page, browser, site }) => {
  await app.open();
  await app.run();
  await app.press("Share");
  await expect(page.getByRole("img", { name: "QR code of the link" })).toBeVisible();
  const labOnly = await linkOf(app);
  await page.getByLabel("Include the run").check();
  const withRun = await linkOf(app);
  if (process.env.KEEP_SAMPLE) writeFileSync("tests/samples/version-1.link.txt", `${new URL(withRun).hash}\n`);

  const other = new Playground(await browser.newPage(), site);
  await other.page.goto(labOnly);
  await expect(other.status).toHaveText("Ready");
  expect(await other.download("Download the lab")).toBe(await app.download("Download the lab"));
  await other.prompt.fill("My own question");
  await other.page.goto(withRun);
  await expect(other.page.getByText("Recording of a script")).toBeVisible();
  expect(await other.download("Download the run")).toBe(await app.download("Download the run"));
  await other.page.goto(labOnly);
  await expect(other.prompt).toHaveValue("My own question");
  await other.page.close();
});

test("a link holds no key, sends nothing when opened, and gives way to a file when too long", async ({
  app,
  page,
  model,
}) => {
  await app.openLab(`prompt = "Hello."${model.toml()}`);
  await app.field("API key").fill("secret-key-12345");
  model.replies = [says("Hi.")];
  await app.ask("My key is secret-key-12345");
  await app.press("Share");
  await page.getByLabel("Include the run").check();
  await page.goto(await linkOf(app));
  await expect(app.timeline).toContainText("My key is ****************");
  expect(model.requests).toHaveLength(1);

  await app.press("New conversation");
  await app.press("Share");
  await app.prompt.fill(randomBytes(4000).toString("hex"));
  await expect(page.getByText("This is too long for a QR code.")).toBeVisible();
  await app.prompt.fill(randomBytes(40_000).toString("hex"));
  await expect(page.getByText("This is too long for a link.")).toBeVisible();
  await expect(app.button("Download the lab")).toBeVisible();
});

test("a link that is cut short or inflates hugely is refused", async ({ app, page }) => {
  await app.open(fragment(JSON.stringify({ lab: 'prompt = "Hello."' })).slice(0, -8));
  await expect(app.alert).toContainText("The link is damaged or cut short.");
  await page.goto("about:blank");
  await app.open(fragment(Buffer.alloc(900 << 20)));
  await expect(app.alert).toContainText("What a link unpacks to can be at most 50 MB.");
});

test("a link reads only the data files that its lab's own file names", async ({ app, site, model, page }) => {
  site.files.set("open.csv", "a,b\n1,2\n").set("private.csv", "name,mark\nx,1\n");
  const lab = (file: string) => `prompt = "Go."\ntools = ["run_sql"]\ndata = ["${file}"]${model.toml()}`;
  await app.openLab(lab("open.csv"));
  await app.press("Share");
  await page.goto(await linkOf(app));
  model.replies = [asks(["run_sql", { query: "SELECT a + b AS sum FROM open" }]), says("Three.")];
  await app.run();
  await expect(app.results).toContainText("sum3");
  await page.goto("about:blank");
  await app.open(`?lab=lab.toml${fragment(JSON.stringify({ lab: lab("private.csv") }))}`);
  await app.run("Ready");
  await expect(app.alert).toContainText("This lab has no address to fetch it from.");
  expect(site.served.map(({ path }) => path)).not.toContain("private.csv");
});

test("a run that is too long for a QR code gets one for its hosted file, until it is changed", async ({
  app,
  page,
  site,
  model,
}) => {
  model.replies = [says(randomBytes(4000).toString("hex")), says("More.")];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run();
  site.files.set("long.json", await app.download("Download the run"));
  await app.open("?run=long.json");
  await app.press("Share");
  await page.getByLabel("Include the run").check();
  await expect.poll(() => linkOf(app)).toBe(`${site.url}?run=long.json`);
  await expect(page.getByRole("img", { name: "QR code of the link" })).toBeVisible();
  await app.ask("And then?", "Answered in 2 turns");
  await app.press("Share");
  await page.getByLabel("Include the run").check();
  await expect(page.getByText("This is too long for a QR code.")).toBeVisible();
});
