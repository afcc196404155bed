import { expect, test } from "../support/fixtures";
import { asks, json, says } from "../support/model";

for (const width of [1280, 375]) {
  for (const colorScheme of ["light", "dark"] as const) {
    test(`${width} px, ${colorScheme}`, async ({ app, page, model, weather }) => {
      const shoot = (name: string) =>
        page.screenshot({ path: `test-results/screens/${name}-${width}-${colorScheme}.png` });
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      weather.delayMs = 60;

      await app.open();
      await shoot("first");
      await app.run();
      await expect(app.timeline.locator("strong")).toHaveCount(2);
      await shoot("example");
      if (width === 1280 && colorScheme === "light") await page.screenshot({ path: "docs/screenshot.png" });

      await app.press("New conversation");
      await page.getByRole("radio", { name: "You are the model" }).check();
      await app.run("Paused");
      await app.press("Ask for get_weather");
      await shoot("your-turn");

      model.replies = [
        json(400, { error: { message: "This model does not support temperature." } }),
        asks(["get_forecast", { city: "Boston, MA" }], ["calculate", { expression: "1/0" }], ["get_current_time", {}]),
        says("Tomorrow in **Boston** it will be between -3.4 and 2.6 °C."),
      ];
      const tools = 'tools = ["get_forecast", "calculate", "get_current_time"]';
      await app.openLab(
        `title = "Tomorrow"\nprompt = "Do I need a coat in Boston?"\ntemperature = 0\n${tools}${model.toml()}`,
      );
      await app.run();
      await shoot("model");
    });
  }
}
