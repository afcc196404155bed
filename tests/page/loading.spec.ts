// Files of the release that are missing, damaged, silent or out of date. None may hang the page, or outlast a retry.
import { readFileSync } from "node:fs";
import { test as base, expect } from "../support/fixtures";
import { asks, says } from "../support/model";
import { Playground } from "../support/playground";
import { builtRelease, release } from "../support/site";

// The fixture's own app routes requests, and that switches the browser's cache off.
const test = base.extend({ app: ({ page, site }, use) => use(new Playground(page, site)) });
test.beforeEach(({ site }) => {
  site.headers["cache-control"] = "max-age=600";
});

const inRelease = (name: string) => `${builtRelease()}/${name}`;
const half = (path: string) => {
  const whole = readFileSync(`dist/${path}`);
  return whole.subarray(0, whole.length / 2);
};
const PYTHON = `prompt = "Go."
python = '''
def double(n: int) -> int:
    return n * 2
'''
[[script]]
calls = [{ name = "double", arguments = { n = 21 } }]
[[script]]
text = "It is {1}."`;

for (const serviceWorkers of ["allow", "block"] as const) {
  test.describe(`with the service worker set to ${serviceWorkers}`, () => {
    test.use({ serviceWorkers });

    test("the visit after an upgrade runs the new release, though the browser has the old page", async ({
      app,
      page,
      site,
    }) => {
      await app.open();
      if (serviceWorkers === "allow")
        await expect.poll(() => page.evaluate("!!navigator.serviceWorker.controller")).toBe(true);
      release(site, "app-next");
      for (const visit of [1, 2]) {
        await page.goto("about:blank");
        await page.goto(site.url, { waitUntil: "commit" });
        await expect(app.status, `visit ${visit}`).toHaveText("Ready");
        await expect(page.locator('link[rel="modulepreload"]')).toHaveAttribute("href", /app-next/);
      }
    });
  });
}

for (const name of ["glassloop.js", "glassloop_bg.wasm"]) {
  test(`a missing or damaged ${name} is said, and a reload mends it`, async ({ app, page, site }) => {
    site.removed.push(inRelease(name));
    await page.goto(site.url);
    await expect(app.alert).toContainText("Glassloop could not be loaded.");
    site.removed.pop();
    site.files.set(inRelease(name), half(inRelease(name)));
    await page.reload();
    await expect(app.alert).toContainText("Glassloop could not be loaded.");
    site.files.clear();
    await page.reload({ waitUntil: "commit" });
    await expect(app.status).toHaveText("Ready");
  });
}

test("a first page that never arrives is said", async ({ app, page, site }) => {
  site.stalled.push("glassloop_bg.wasm");
  await page.goto(site.url, { waitUntil: "commit" });
  await expect(app.alert).toContainText("Glassloop is taking long to load.");
});

test("a part that never arrives is given up, and the next try fetches it", async ({ app, page, site }) => {
  await app.open();
  site.stalled.push("split_panels");
  await app.press("Present");
  await expect(app.alert).toContainText("could not be fetched");
  site.stalled.pop();
  await app.press("Present");
  await expect(page.getByText("Press → to send it.")).toBeVisible();
});

for (const [fault, name] of [
  ["damaged", "sql_bg.wasm"],
  ["damaged", "sql.js"],
  ["silent", "sql_bg.wasm"],
  ["silent", "sql.js"],
]) {
  test(`a ${fault} ${name} is told to the person and not to the model, and Run tries again`, async ({
    app,
    site,
    model,
  }) => {
    if (fault === "silent") site.stalled.push(name);
    else site.files.set(inRelease(name), half(inRelease(name)));
    model.replies = [asks(["run_sql", { query: "SELECT 6 * 7 AS n" }]), says("Done.")];
    await app.openLab(`prompt = "Go."\ntools = ["run_sql"]${model.toml()}`);
    await app.run("Paused");
    await expect(app.alert).toContainText("could not be fetched");
    expect(model.requests).toHaveLength(1);
    site.stalled.pop();
    site.files.delete(inRelease(name));
    await app.run();
    expect(model.requests[1].body.messages.at(-1).content).toContain("[[42]]");
  });
}

for (const [fault, name] of [
  ["damaged", "pyodide.asm.wasm"],
  ["damaged", "python_stdlib.zip"],
  ["damaged", "sandbox.js"],
  ["silent", "packages.zip"],
]) {
  test(`Python starts at the next try after a ${fault} ${name}`, async ({ app, site }) => {
    if (fault === "silent") site.stalled.push(name);
    else site.files.set(inRelease(name), half(inRelease(name)));
    await app.openLab(PYTHON);
    await expect(app.alert).toContainText("could not be fetched");
    site.stalled.pop();
    site.files.delete(inRelease(name));
    await app.run();
    await expect(app.timeline).toContainText("It is 42.");
  });
}
