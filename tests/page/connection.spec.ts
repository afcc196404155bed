import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures";
import { answerAs } from "../support/hosted";
import { delta, events, json, says } from "../support/model";
import type { Playground } from "../support/playground";
import { unusedOrigin } from "../support/server";

const ollamaAt = (origin: string) =>
  `prompt = "Go."\n[model]\nprovider = "ollama"\nbase_url = "${origin}/v1"\nname = "tiny"`;
const outcome = (page: Page) => page.getByRole("region", { name: "Settings" }).locator(".outcome");

/** Opens the lab as if the site were public, on https. */
async function openOnHttps(app: Playground, toml: string) {
  app.site.files.set("lab.toml", toml);
  await app.page.route("https://course.example/**", async (route) => {
    await route.fulfill({
      response: await route.fetch({ url: route.request().url().replace("https://course.example/", app.site.url) }),
    });
  });
  await app.page.goto("https://course.example/?lab=lab.toml");
}

test("choose a provider, enter a key, pick from its list, and find that choice in the next lab", async ({
  app,
  model,
  context,
  page,
}) => {
  await answerAs(context, "https://api.groq.com", model);
  model.replies = [says("ready"), says("Hello.")];
  await app.openLab('prompt = "Go."');
  await app.field("Provider").selectOption("Groq");
  await app.run("Ready");
  await expect(app.alert).toHaveText("Enter your Groq key in the API key field.");
  await app.field("API key").fill("gsk-0123456789");
  await app.field("Model").focus();
  await expect(page.locator("#models option")).toHaveCount(2);
  await app.field("Model").fill("other-model");
  await app.press("Test connection");
  await expect(outcome(page)).toContainText('Connected. The model said "ready"');
  await app.run();
  expect(model.requests.map(({ path, body }) => `${path} ${body.model}`)).toEqual(
    Array(2).fill("/openai/v1/chat/completions other-model"),
  );

  await app.openLab("", "next.toml");
  await expect(app.field("Model")).toHaveValue("other-model");
  await app.set("Model", "anthropic:some-model");
  await expect(page.getByText("Sends to api.anthropic.com · some-model")).toBeVisible();
});

test("Test connection names a wrong key, no credit, a daily quota and an unknown model", async ({
  app,
  model,
  page,
}) => {
  await app.openLab(ollamaAt(model.origin));
  for (const [reply, cause] of [
    [json(401, { error: { message: "No" } }), "The key is missing or wrong"],
    [json(402, { error: { message: "No" } }), "The account has no credit"],
    [
      json(429, { error: { details: [{ violations: [{ quotaId: "RequestsPerDay" }] }] } }),
      "The daily quota is used up",
    ],
    [json(404, { error: { message: "model 'tiny' not found" } }), "ollama pull tiny"],
  ] as const) {
    model.replies = [reply];
    await app.press("Test connection");
    await expect(outcome(page)).toContainText(cause);
  }
});

test("Test connection tells a server that is not running from one that refuses this site", async ({
  app,
  model,
  page,
  site,
}) => {
  await app.openLab(ollamaAt(await unusedOrigin()));
  await app.press("Test connection");
  await expect(outcome(page)).toContainText(/Ollama is not running.*ollama serve/);
  model.allowsCors = false;
  await app.set("Base URL", `${model.origin}/v1`);
  await app.press("Test connection");
  for (const command of ["launchctl setenv OLLAMA_ORIGINS ", "setx OLLAMA_ORIGINS ", "OLLAMA_ORIGINS="]) {
    await expect(outcome(page)).toContainText(`${command}"${site.origin}"`);
  }
});

test("a refused key whose answer the browser hides is found through the list of models", async ({
  app,
  model,
  page,
}) => {
  await page.route("**/chat/completions", (route) => route.abort());
  model.list = json(401, { error: { message: "Incorrect API key" } });
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.run("Failed: The key is missing or wrong");
});

test("a denied local-network permission is named", async ({ app, model, page, context }) => {
  await openOnHttps(app, ollamaAt(model.origin));
  const session = await context.newCDPSession(page);
  const { targetInfo } = await session.send("Target.getTargetInfo");
  const denial = {
    permission: { name: "loopback-network" },
    setting: "denied",
    browserContextId: targetInfo.browserContextId,
  } as const;
  await session.send("Browser.setPermission", denial);
  await app.press("Test connection");
  await expect(outcome(page)).toContainText("The browser blocks the local network for this site");
});

test.describe("with Safari's user agent", () => {
  test.use({
    userAgent: "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 Safari/605.1.15",
  });

  test("localhost from https is put down to Safari", async ({ app, page }) => {
    await openOnHttps(app, ollamaAt(await unusedOrigin()));
    await app.press("Test connection");
    await expect(outcome(page)).toContainText("Safari blocks localhost");
  });
});

test("a warning comes before a conversation outgrows Ollama's context", async ({ app, model, page }) => {
  model.replies = [says("word ".repeat(1500))];
  await app.openLab(ollamaAt(model.origin));
  await app.run();
  const warning = page.getByText("OLLAMA_CONTEXT_LENGTH");
  await expect(warning).toBeHidden();
  await app.prompt.fill("word ".repeat(1200));
  await expect(warning).toBeVisible();
});

for (const [features, advice] of [
  [["shader-f16"], /^Recommended here/],
  [[], /^Not recommended here/],
] as const) {
  test(`the model in the tab, on a GPU with [${features}], is ${advice}`, async ({ app, page }) => {
    await page.addInitScript((features) => {
      const gpu = { requestAdapter: async () => ({ info: {}, features: new Set(features) }) };
      Object.defineProperty(navigator, "gpu", { value: gpu });
    }, features);
    await app.openLab('[model]\nprovider = "in-tab"');
    await expect(page.getByText(advice)).toBeVisible();
  });
}

test("a stream of nothing but pings times out", async ({ app, model }) => {
  const ping = ": ping\n\n";
  const split_at = Array.from({ length: 600 }, (_, count) => count * ping.length);
  model.replies = [{ body: ping.repeat(600), split_at, pauseMs: 100, hold: true }, says("Hello.")];
  await app.openLab(`prompt = "Go."\nreply_timeout = 1${model.toml()}`);
  await app.run();
  await expect(app.timeline).toContainText("Nothing arrived within the reply time-out.");
});

test("thinking that uses up the token limit fails, and says which setting to raise", async ({ app, model }) => {
  const ending = { choices: [{ delta: {}, finish_reason: "length" }], usage: { completion_tokens: 400 } };
  model.replies = [{ body: events(delta({ reasoning_content: "First I" }), ending) }];
  await app.openLab(`prompt = "Go."\nmax_tokens = 400${model.toml()}`);
  await app.run("Failed: The token limit ran out before the answer");
  await expect(app.timeline).toContainText(/It used 400 tokens.*"Token limit"/);
});
