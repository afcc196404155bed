import { createHash } from "node:crypto";
import { test as base, expect, started } from "../support/fixtures";
import { answerAs } from "../support/hosted";
import { LessonPage } from "../support/lesson";
import { json, type StandInModel, says, standInModel } from "../support/model";

const KEY = "sk-test-0123456789abcdef";
const test = base.extend<{ other: StandInModel }>({ other: started(standInModel) });
const lab = (model: StandInModel, protocol?: string) => `prompt = "Go."${model.toml(protocol)}`;

test("a key reaches its own origin only, and no export, link or storage", async ({ app, model, other, page }) => {
  model.replies = [says(`Your key is ${KEY}.`), json(401, { error: { message: `Wrong key: ${KEY}` } })];
  other.replies = [says("Hello."), says("Again.")];
  await app.openLab(lab(model));
  await app.field("API key").fill(`  "${KEY}" `);
  await app.run();
  await app.ask("Again.", "Failed: The key is missing or wrong");
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  for (const fold of ["Turn 1", "Reply as JSON", "Raw stream", "Raw response"]) await app.unfold(fold);
  const traces = [
    await page.content(),
    page.url(),
    await app.download("Download the run"),
    await app.download("Download the lab"),
  ];

  // Opened in the same page, so that the key is still in memory.
  await app.openFile("other.toml", lab(other));
  await expect(app.field("Base URL")).toHaveValue(`${other.origin}/v1`);
  await expect(app.field("API key")).toHaveValue("");
  await app.field("Model").focus();
  await app.run();
  await app.press("Test connection");
  await expect(page.getByText("Connected.")).toBeVisible();
  traces.push(JSON.stringify(other.heard), await app.download("Download the run"), await app.stored());
  expect(traces.at(-1)).toContain("Your key is ***");
  for (const trace of traces) expect(trace).not.toContain(KEY.slice(8));
});

test("a key outlives a reload only if remembered, still for its own origin, until it is forgotten", async ({
  app,
  model,
  other,
  page,
}) => {
  other.replies = [says("Hello.")];
  await app.openLab(lab(model));
  await app.field("API key").fill(KEY);
  await page.reload();
  await expect(app.field("API key")).toHaveValue("");
  await app.field("API key").fill(KEY);
  await app.field("Remember on this device").check();
  await app.openLab(lab(other), "other.toml");
  await app.run();
  expect(JSON.stringify(other.heard)).not.toContain(KEY);
  await app.open("?lab=lab.toml");
  await expect(app.field("API key")).toHaveValue(KEY);
  await app.press("Forget my keys");
  await expect(app.field("API key")).toHaveValue("");
  expect(await app.stored()).not.toContain(KEY);
});

test("a request with a key follows no redirect", async ({ app, model, other }) => {
  model.replies = [{ status: 307, headers: { location: `${other.origin}/v1/messages` }, body: "" }];
  await app.openLab(lab(model, "anthropic"));
  await app.field("API key").fill(KEY);
  await app.run("Failed: The server redirects");
  expect(model.requests[0].headers["x-api-key"]).toBe(KEY);
  expect(other.heard).toEqual([]);
});

test("OpenRouter's sign-in brings a key through a popup, and the page keeps its work", async ({
  app,
  model,
  context,
}) => {
  let challenge = "";
  await answerAs(context, "https://openrouter.ai", model);
  await context.route("https://openrouter.ai/auth?*", (route) => {
    const query = new URL(route.request().url()).searchParams;
    challenge = `${query.get("code_challenge_method")} ${query.get("code_challenge")}`;
    const body = `<a href="${query.get("callback_url")}?code=one-time">Authorize</a>`;
    return route.fulfill({ contentType: "text/html", body, headers: { "cross-origin-opener-policy": "same-origin" } });
  });
  model.replies = [json(200, { key: KEY, user_id: "u" }), says("Hello.")];
  await app.openLab('model = "openrouter:some/model"');
  await app.prompt.fill("Kept.");
  const [popup] = await Promise.all([context.waitForEvent("page"), app.press("Sign in with OpenRouter")]);
  await popup.getByRole("link", { name: "Authorize" }).click({ noWaitAfter: true });
  await expect(app.field("API key")).toHaveValue(KEY);
  await app.run();
  const [exchange, chat] = model.requests;
  expect([exchange.path, exchange.body.code]).toEqual(["/api/v1/auth/keys", "one-time"]);
  expect(challenge).toBe(`S256 ${createHash("sha256").update(exchange.body.code_verifier).digest("base64url")}`);
  expect([chat.headers.authorization, chat.body.messages[0].content]).toEqual([`Bearer ${KEY}`, "Kept."]);
});

test("forgetting the keys stops a run that holds one", async ({ app, model }) => {
  model.replies = [{ body: ": wait\n\n", hold: true }];
  await app.openLab(lab(model));
  await app.field("API key").fill(KEY);
  await app.run("Running");
  await app.press("Forget my keys", "Stopped");
});

// No provider begins its keys like this, so only entering it tells the page what it is.
const PLAIN_KEY = "Zx81kQ7pLm20vB9dTy54";

for (const isEnteredFirst of [true, false]) {
  test(`a key in the prompt is not stored or sent on, entered ${isEnteredFirst ? "before" : "after"} it`, async ({
    app,
    model,
    other,
    page,
  }) => {
    model.replies = [says("One."), says("Two.")];
    other.replies = [says("Three.")];
    await app.openLab(lab(model));
    if (isEnteredFirst) await app.field("API key").fill(PLAIN_KEY);
    await app.ask(`An older run with ${PLAIN_KEY}`);
    await app.press("New conversation");
    await app.ask(`My key is ${PLAIN_KEY}.`);
    if (!isEnteredFirst) await app.field("API key").fill(PLAIN_KEY);
    await expect(app.timeline).toContainText(`My key is ${"*".repeat(20)}.`);
    await expect.poll(() => app.stored()).not.toContain(PLAIN_KEY);
    await app.press("Forget my keys");
    await app.set("Base URL", `${other.origin}/v1`);
    await app.ask("More.", "Answered in 2");
    await page.reload();
    const bodies = [...other.requests, ...(isEnteredFirst ? model.requests : [])].map(({ body }) => body);
    const files = [await app.download("Download the run"), await app.download("Download the lab")];
    expect(JSON.stringify([bodies, files, await app.stored()])).not.toContain(PLAIN_KEY);
  });
}

test("a provider's key in the wrong field is blanked at once, and the page says so", async ({ app, model, page }) => {
  await app.openLab(lab(model));
  await app.set("Model", KEY);
  await app.prompt.fill(`키는 ${KEY}입니다`);
  await expect(app.prompt).toHaveValue(`키는 ${"*".repeat(KEY.length)}입니다`);
  await expect(page.getByText("A key was in your text")).toBeVisible();
  await expect.poll(() => app.stored()).toContain("입니다");
  expect(await app.stored()).not.toContain(KEY);
});

test("a placeholder key or a student's id as the key damages no text", async ({ app, model }) => {
  for (const key of ["anything", "2023123456"]) {
    model.replies = [says(`You said ${key}.`)];
    await app.openLab(`prompt = "Say ${key}."${model.toml()}`, `${key}.toml`);
    await app.field("API key").fill(key);
    await app.run();
    await expect(app.timeline).toContainText(`You said ${key}.`);
    expect(await app.download("Download the lab")).toContain(`Say ${key}.`);
  }
});

test("Connected goes when the key is changed or forgotten", async ({ app, model, page }) => {
  model.replies = [says("ready"), says("ready")];
  await app.openLab(lab(model));
  for (const change of [() => app.field("API key").fill("another"), () => app.press("Forget my keys")]) {
    await app.field("API key").fill(KEY);
    await app.press("Test connection");
    await expect(page.getByText("Connected.")).toBeVisible();
    await change();
    await expect(page.getByText("Connected.")).toBeHidden();
  }
});

test("a mistyped address of a known provider stays in view, with the usual one on offer", async ({ app, model }) => {
  await app.openLab(lab(model));
  await app.set("Base URL", "https://api.groq.com/opnai/v1");
  await expect(app.field("Base URL")).toHaveValue("https://api.groq.com/opnai/v1");
  await app.press("Use it");
  await expect(app.field("Base URL")).toBeHidden();
  expect(await app.download("Download the lab")).toContain("https://api.groq.com/openai/v1");
});

test("typing a key, or pasting the model's name as one, damages no text", async ({ app, model }) => {
  model.replies = [says("test-model says that tool-calling is useful.")];
  await app.openLab(lab(model));
  await app.run();
  await app.field("API key").pressSequentially("tool-calling-x7Kq92Lm");
  await app.set("API key", "test-model");
  expect(await app.download("Download the run")).toContain("test-model says that tool-calling is useful.");
  await expect(app.field("Model")).toHaveValue("test-model");
});

test("a key is taken out of an experiment's results, and out of an answer with a word", async ({ app, model }) => {
  model.replies = [says("Fine.")];
  await app.openLab(`repeats = 1\nquestions = ["Use ${PLAIN_KEY}."]${model.toml()}`);
  await app.press("Experiment");
  await app.press("Start the experiment");
  await expect(app.page.getByText("1 of 1 runs done")).toBeVisible();
  await app.field("API key").fill(PLAIN_KEY);
  await expect(app.page.locator(".grid")).toContainText("Use ****");
  await app.press("Forget my keys");
  const lesson = new LessonPage(app);
  expect((await lesson.download("Download as CSV")).text).not.toContain(PLAIN_KEY);

  await lesson.openText('# T\n```question why\nask = "Why?"\n```');
  await lesson.type("why", `It is ${KEY}`);
  await expect(app.alert).toContainText("A key was in your text");
});
