import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "../support/fixtures";

/** Everything that a first visit fetches until the example's answer is drawn, gzipped. Never raise it past 600 KB. */
const BYTE_BUDGET = 400_000;

test("the example runs with no key, within the byte budget", async ({ app, site, page }) => {
  await app.open();
  await expect(app.status).toHaveText("Ready");
  await app.run();
  await expect(app.timeline.locator(".markdown")).toContainText("Seoul: -3.5 C, and Paris: 6.1 C.");
  await expect(app.timeline.getByText("Script, not a model")).toHaveCount(2);
  await expect(app.results.nth(1)).toContainText("Paris, Île-de-France, France");
  await expect(app.results.first().getByRole("link")).toHaveAttribute("href", "https://open-meteo.com/");
  await expect(page.getByText("Tool sequence: get_weather + get_weather")).toBeVisible();
  await page.waitForLoadState("networkidle");
  expect(site.bytesServed()).toBeLessThan(BYTE_BUDGET);
  await app.results.first().hover();
  await expect(app.timeline.locator(".markdown .traced")).toHaveText(["Seoul", "-3.5", "Paris", "6.1"]);
});

test("a changed prompt or tool switches the script off and offers the other sources", async ({
  app,
  page,
  weather,
}) => {
  await app.open();
  await app.prompt.fill("And in Lima?");
  await app.run("Ready");
  await expect(app.alert).toHaveText("Choose who answers first.");
  await app.press("Back to the script");
  await page.getByRole("switch", { name: "calculate" }).uncheck();
  expect(await app.download("Download the lab")).not.toContain("script");
  await app.press("A real model");
  await expect(app.field("API key")).toBeVisible();
  expect(weather.requests).toEqual([]);
});

test("a script does not answer a follow-up", async ({ app }) => {
  await app.open();
  await app.run();
  await app.prompt.fill("Which is colder?");
  await app.press("You are the model");
  await app.run("Paused: your turn");
  await expect(app.timeline.getByText("Script, not a model")).toHaveCount(2);
});

test("when the weather cannot be reached the script stops, and labelled samples let the class go on", async ({
  app,
  weather,
}) => {
  weather.isDown = true;
  await app.open();
  await app.run("Failed: The script stopped");
  await expect(app.timeline).toContainText("get_weather failed, and a script cannot react to that.");
  await expect(app.timeline).not.toContainText("Here are");
  await app.press("Use sample weather", "Answered");
  await expect(app.results.getByText("Sample", { exact: true })).toHaveCount(2);
  await expect(app.timeline.locator(".markdown")).toHaveText(/Seoul: .* \(made-up sample for 2027-01-02/);
});

test("with its other parts out of reach the page still runs, and says what is missing", async ({ app, context }) => {
  await app.openLab('prompt = "Go."\n[[script]]\ntext = "**Bold**"');
  await context.route("**/split_*", (route) => route.abort());
  await app.run();
  await expect(app.timeline).toContainText("**Bold**");
  await app.unfold("Instructions and limits");
  await expect(app.alert).toContainText("could not be fetched");
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`the page passes axe and fits 320 px, ${colorScheme}`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 320, height: 640 });
    await app.open();
    await app.run();
    await page.getByRole("radio", { name: "A model" }).check();
    await app.unfold("Instructions and limits");
    await app.tryTool("get_forecast", {});
    await app.unfold("Turn 2");
    await expect(app.field("Turn limit")).toBeVisible();
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.map(({ id, nodes }) => [id, nodes.map((node) => node.html)])).toEqual([]);
    const overflow = await page
      .locator("html, header, .columns")
      .evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth));
    expect(overflow).toEqual([0, 0, 0]);
  });
}
