import { OWN_LOOP, TIMELINE, testTheBasics } from "../support/other-browsers";
import { expect, test } from "../support/webkit";

testTheBasics(test, /AppleWebKit\/605/);

test("a student's own loop says which browsers can run it", async ({ app, model }) => {
  await app.openLab(`prompt = "Go."\nloop = '''\n${OWN_LOOP}'''${model.toml()}`);
  expect(await app.tab.evaluate('"Suspending" in WebAssembly'), "this WebKit has JSPI").toBe(false);
  await app.run("Failed");
  await app.shows(TIMELINE, "Use a current Chrome, Edge or Firefox.");
});

test("homework says that the browser may delete it", async ({ app }) => {
  await app.open("?lesson=lessons/homework-sales.md");
  await app.tab.type(".question input", "Kim Minji");
  await app.shows(".notices .notice", /may delete your saved work.*Download a copy/);
});
