import { expect, test } from "../support/fixtures";
import { asks, json, says } from "../support/model";

for (const width of [1280, 375]) {
  for (const colorScheme of ["light", "dark"] as const) {
    test(`${width} px, ${colorScheme}`, async ({ app, page, model, weather }) => {
      test.slow();
      const shoot = (name: string) =>
        page
          .getByText("Loading…")
          .waitFor({ state: "hidden" })
          .then(() => page.screenshot({ path: `test-results/screens/${name}-${width}-${colorScheme}.png` }));
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      weather.delayMs = 60;

      await app.open();
      await shoot("first");
      await app.run();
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

      const query =
        "SELECT category, sum(quantity * unit_price) AS sales\nFROM order_items JOIN products USING (product_id)\nGROUP BY 1";
      model.replies = [asks(["run_sql", { query }]), says("**Kitchen** sold the most.")];
      await app.openLab(
        `title = "The shop"\nprompt = "Which category sells best?"\ntools = ["run_sql"]${model.toml()}`,
        "shop.toml",
      );
      await app.run();
      await app.unfold("Database");
      await expect(page.getByText("12 rows")).toBeVisible();
      await app.button("Query").scrollIntoViewIfNeeded();
      await shoot("sql");

      model.replies = [asks(["count_letter", { word: "strawberry", letter: "r" }]), says("There are 3.")];
      await app.openLab(
        `title = "Your own tool"\nprompt = "How many r's are in strawberry?"${model.toml()}`,
        "python.toml",
      );
      await app.unfold("Python tools");
      await app.press("Start from an example");
      await app.run();
      await page.locator(".beside .card").scrollIntoViewIfNeeded();
      await shoot("python");

      const cities = ["Seoul", "Paris", "Lima", "Cairo"].map((city) => asks(["get_weather", { city }]));
      model.replies = [
        ...cities,
        says("Lima is the warmest at about **23 °C**, and 26 degrees warmer than Seoul."),
        says("Cairo is."),
      ];
      await app.openLab(
        `title = "Four cities"\nprompt = "Which is warmest?"\ntools = ["get_weather"]${model.toml()}`,
        "four.toml",
      );
      await app.run();
      await page.locator(".traced", { hasText: "23" }).hover();
      await shoot("evidence");
      for (const view of ["Tokens", "What the model sees"]) {
        await app.press(view);
        await shoot(view.replaceAll(" ", "-"));
      }
      await app.press("Timeline");
      await app.timeline.locator(".fork > summary").nth(7).click();
      await app.press("Fork from here");
      await shoot("paused");
      await app.button("Refuse it").click();
      await app.run();
      await app.press("Compare");
      await page.locator(".differs").scrollIntoViewIfNeeded();
      await shoot("compare");

      model.replies = ["Cat", "Dog", "Cat", "Dog", "Owl", "Dog"].map(says);
      await app.openLab(
        `prompt = "Name one animal."\n[[variant]]\nname = "Plain"\n[[variant]]\nname = "Loyal"\nsystem = "You like dogs."\n[[check]]\nanswer_contains = "dog"${model.toml()}`,
        "grid.toml",
      );
      await app.press("Experiment");
      await shoot("experiment-form");
      await app.press("Start the experiment");
      await expect(page.getByText("6 of 6")).toBeVisible();
      await app.button("Download as CSV").scrollIntoViewIfNeeded();
      await shoot("experiment");
    });
  }
}
