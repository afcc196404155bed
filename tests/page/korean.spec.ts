import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";

test("a Korean conversation finds its cities, renders, and has only its invented figure flagged", async ({
  app,
  model,
}) => {
  model.replies = [
    asks(["get_weather", { city: "서울" }], ["get_weather", { city: "오슬로" }]),
    says("**서울(영하 ３.５도)**은 영하 8.2도보다 따뜻합니다. 35억"),
  ];
  await app.openLab(`prompt = "날씨는?"\ntools = ["get_weather"]\n${model.toml()}`);
  await app.press("Run", "Answered");
  await expect(app.results).toContainText(["Seoul: -3.5 C", "오슬로: -8.2 C"]);
  await expect(app.timeline.locator("strong mark")).toHaveText("영하 ３.５");
  await expect(app.timeline).toContainText("Appeared in no prompt or result: 35억.");
});
