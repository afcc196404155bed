import { expect, test } from "../support/fixtures";
import { answerAs } from "../support/hosted";
import { asks, json, says } from "../support/model";
import { standInWikipedia } from "../support/search";

test("a search names the palace's city, and the forecast follows", async ({ app, model, context }) => {
  await standInWikipedia(context);
  model.replies = [
    asks(["web_search", { query: "Gyeongbokgung Palace" }]),
    ({ body }) => asks(["get_forecast", { city: body.messages.at(-1).content.match(/District, (\w+)/)[1] }]),
    says("Cold."),
  ];
  await app.openLab(`prompt = "Go."\ntools = ["web_search", "get_forecast"]${model.toml()}`);
  await app.run();
  expect(model.requests[0].body.tools[0].function.description).toContain("Wikipedia");
  await expect(app.results.first().getByRole("link")).toHaveText([
    "Gyeongbokgung",
    "Gyeongbokgung station",
    "Five Grand Palaces",
  ]);
  await expect(app.results.first()).toContainText("The palace & more");
  await expect(app.results.last()).toContainText("Seoul, 2027-01-03");
  await expect(await app.tryTool("web_search", { query: "zzzz" })).toContainText("Nothing was found.");
});

test("with a Tavily key the search and its description change, and the key goes nowhere else", async ({
  app,
  model,
  context,
}) => {
  const key = "tvly-0123456789abcdef";
  await answerAs(context, "https://api.tavily.com", model);
  const results = [
    { title: "A", url: "https://a.example/", content: `Echo ${key}` },
    { title: "B", url: "javascript:alert(1)", content: "b" },
  ];
  model.replies = [asks(["web_search", { query: "news" }]), json(200, { results }), says("Done.")];
  await app.openLab(`prompt = "Go."\ntools = ["web_search"]${model.toml()}`);
  await app.tool("web_search").getByText("Try it").click();
  await app.field("Tavily key").fill(key);
  await app.run();
  const [first, search, last] = model.requests;
  expect(first.body.tools[0].function.description).toContain("Tavily");
  expect([search.path, search.headers.authorization, search.body]).toEqual([
    "/search",
    `Bearer ${key}`,
    { query: "news", max_results: 3 },
  ]);
  await expect(app.results.getByRole("link")).toHaveText(["A"]);
  expect(JSON.stringify([first, last]) + (await app.stored())).not.toContain(key);
});
