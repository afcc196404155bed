import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";

test.use({ timezoneId: "America/New_York" });

test("the clock reads a named zone or the user's own, and names an unknown one", async ({ app, page }) => {
  await page.clock.setFixedTime("2027-01-02T15:04:05Z");
  await app.open();
  const clock = (timezone_name: string) => app.tryTool("get_current_time", { timezone_name });
  await expect(await clock("Asia/Seoul")).toContainText("00:04:05");
  await expect(await clock("")).toContainText("10:04:05");
  await expect(await clock("Mars/Olympus")).toContainText('Unknown time zone "Mars/Olympus"');
  await expect(app.tool("get_current_time")).toContainText('"additionalProperties": false');
});

test("the weather finds a qualified place, and never shows a missing value as 0", async ({ app }) => {
  await app.open();
  await expect(await app.tryTool("get_weather", { city: "Boston, MA" })).toContainText(/Boston: -1.4 C.*Massachusetts/);
  await expect(await app.tryTool("get_weather", { city: "Atlantis" })).toContainText('No place matches "Atlantis".');
  await expect(await app.tryTool("get_weather", { city: "Null Island" })).toContainText("no current temperature");
  await expect(await app.tryTool("get_forecast", { city: "Seoul" })).toContainText(
    /2027-01-03.*-5.5 °C.*0.5 °C.*35%.*Asia\/Seoul/,
  );
  await expect((await app.tryTool("get_forecast", { city: "Null Island" })).getByText("not available")).toHaveCount(3);
});

test("a reading is cached and marked for five minutes, across a reload, and its place for longer", async ({
  app,
  page,
  weather,
}) => {
  const paths = () => weather.requests.map((url) => url.pathname);
  await page.clock.setFixedTime("2027-01-02T09:00:00Z");
  await app.open();
  await expect(await app.tryTool("get_weather", { city: "Lima" })).not.toContainText("Cached");
  await page.reload();
  await expect(await app.tryTool("get_weather", { city: "Lima" })).toContainText("Cached");
  expect(paths()).toEqual(["/v1/search", "/v1/forecast"]);
  await page.clock.setFixedTime("2027-01-02T09:05:01Z");
  await expect(await app.tryTool("get_weather", { city: "Lima" })).not.toContainText("Cached");
  expect(paths().slice(2)).toEqual(["/v1/forecast"]);
});

test("calls run together, five requests at most, and queueing is not their time", async ({ app, model, weather }) => {
  weather.delayMs = 1000;
  const cities = ["Seoul", "Paris", "Boston", "Lima", "Cairo", "Tokyo", "Oslo"];
  model.replies = [asks(...cities.map((city): [string, object] => ["get_weather", { city }])), says("Done.")];
  await app.openLab(`prompt = "Go."\ntools = ["get_weather"]\ntool_timeout = 3.9${model.toml()}`);
  await app.run();
  expect(weather.mostAtOnce).toBe(5);
  expect((await app.calls()).map(({ result }) => result?.split(":")[0])).toEqual(cities);
});

test("a crowded service is asked again, and a spent quota is reported", async ({ app, weather }) => {
  await app.open();
  weather.refusals = ["Too many concurrent requests"];
  await expect(await app.tryTool("get_weather", { city: "Oslo" })).toContainText("Oslo: -8.2 C");
  weather.refusals = ["Daily API request limit exceeded."];
  await expect(await app.tryTool("get_weather", { city: "Cairo" })).toContainText("Daily API request limit exceeded.");
});
