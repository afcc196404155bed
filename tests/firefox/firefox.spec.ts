import { expect, test } from "../support/firefox";
import { asks, says } from "../support/model";
import { OWN_LOOP, TIMELINE, testTheBasics } from "../support/other-browsers";

testTheBasics(test, /Firefox/);

test("a student's own loop makes a round trip", async ({ app, model }) => {
  model.replies = [asks(["calculate", { expression: "6*7" }]), says("It is 42.")];
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]\nloop = '''\n${OWN_LOOP}'''${model.toml()}`);
  expect(await app.tab.evaluate('"Suspending" in WebAssembly'), "this Firefox has JSPI").toBe(true);
  await app.run();
  await app.shows(".result", /Returned to your code.*6\*7 = 42/);
  await app.shows(TIMELINE, "Answer: It is 42.");
});
