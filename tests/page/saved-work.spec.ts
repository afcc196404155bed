import { expect, test } from "../support/fixtures";
import { asks, delta, events, says } from "../support/model";
import { Playground } from "../support/playground";

const scripted = (text: string) => `prompt = "Go."\n[[script]]\ntext = "${text}"`;

test("a reload in the middle of a stream keeps the finished turns and the draft", async ({ app, model, page }) => {
  model.replies = [
    asks(["calculate", { expression: "6*7" }]),
    { body: events(delta({ content: "It" })), hold: true },
    says("42."),
  ];
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]${model.toml()}`);
  await app.run("Running");
  await expect.poll(() => model.requests.length).toBe(2);
  await app.prompt.fill("Half a thought");
  await page.reload();
  await expect(app.status).toHaveText("Stopped");
  await expect(app.results).toContainText("42");
  await expect(app.prompt).toHaveValue("Half a thought");
  expect(model.requests).toHaveLength(2);
  await app.ask("");
});

test("each link has its own work", async ({ app }) => {
  await app.openLab(scripted("From A."), "a.toml");
  await app.run();
  await app.openLab(scripted("From B."), "b.toml");
  await app.run();
  await app.open("index.html?lab=./a.toml&embed");
  await expect(app.timeline).toContainText("From A.");
});

test("a changed source is offered, and the old work stays", async ({ app, page }) => {
  await app.openLab(scripted("Old."));
  await app.run();
  await app.openLab(scripted("New."));
  await expect(app.timeline).toContainText("Old.");
  await app.press("Open the new version", "Ready");
  await app.run();
  await page.reload();
  await expect(app.timeline).toContainText("New.");
  await expect(app.button("Open the new version")).toBeHidden();
  await app.unfold("Saved runs");
  await app.press("Go.");
  await app.press("Go on from this run");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(app.timeline).toContainText("Old.");
  await app.press("Delete");
  await app.press("Delete for good");
  await expect.poll(() => app.stored()).not.toContain("New.");
});

test("a second tab never overwrites the first one's work", async ({ app, model, context, site }) => {
  model.replies = [says("Shared."), says("For the second."), says("For the first.")];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run();
  const second = new Playground(await context.newPage(), site);
  await second.open("?lab=lab.toml");
  await second.prompt.fill("Two");
  await second.run("Answered in 2");
  await app.ask("One", "Answered in 2");
  for (const [tab, answer] of [
    [app, "For the first."],
    [second, "For the second."],
  ] as const) {
    await tab.page.reload();
    await expect(tab.timeline.locator(".markdown")).toHaveText(["Shared.", answer]);
  }
});

test("with storage blocked the page runs, says that it is not saving, and offers the file", async ({ app, page }) => {
  await page.addInitScript(() => {
    for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("Blocked", "SecurityError");
        },
      });
    }
  });
  await app.open();
  await app.run();
  await expect(app.alert).toContainText("Your work is not being saved");
  await expect(app.button("Download it")).toBeVisible();
});

test("a save that fails is reported, and made good by the next one", async ({ app, page }) => {
  await app.open();
  const put = await page.evaluateHandle(() => {
    const original = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("Full", "QuotaExceededError");
    };
    return original;
  });
  await app.run();
  await expect(app.alert).toContainText("storage is full");
  await put.evaluate((original) => {
    IDBObjectStore.prototype.put = original;
  });
  await app.prompt.fill("More");
  await expect(app.alert).toBeHidden();
  await page.reload();
  await expect(app.results).toHaveCount(2);
});
