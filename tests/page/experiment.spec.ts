import { readFile } from "node:fs/promises";
import { expect, test } from "../support/fixtures";
import { asks, json, type Received, says } from "../support/model";

/** Uses its tool only when the system prompt asks it to. */
function obedient({ body: { messages } }: Received) {
  const wantsTool = messages[0].content === "Use tools." && messages.at(-1).content === "6*7?";
  return wantsTool ? asks(["calculate", { expression: "6*7" }]) : says(messages.length > 2 ? "42" : "=Maybe");
}

test("variants by questions by repeats: set up, run, scored, opened, kept and exported", async ({
  app,
  model,
  page,
}) => {
  model.delayMs = 60;
  let mostAtOnce = 0;
  model.replies = Array(99).fill((request: Received) => {
    mostAtOnce = Math.max(mostAtOnce, model.open.size);
    return obedient(request);
  });
  await app.openLab(`system = "Guess."\ntools = ["calculate"]\nmax_turns = 3${model.toml()}`);
  await app.press("Experiment");
  await app.field("Questions").fill("6*7?\nHello");
  await app.set("Repeats", "2");
  for (const _ of [1, 2]) await app.press("Add the current settings as a variant");
  await page.getByRole("textbox", { name: "Variant's system prompt" }).last().fill("Use tools.");
  await app.unfold("Add a check");
  await app.field("Tool").fill("calculate");
  await app.field("With these arguments").fill('{"expression": "6*7"}');
  await app.field("For question number").fill("1");
  await app.press("Add this check");
  await expect(page.getByText("2 variants × 2 questions × 2 repeats = 8 runs: 8 to 24 requests")).toBeVisible();
  expect(model.requests).toEqual([]);

  await app.press("Start the experiment");
  await expect(page.getByText("8 of 8 runs done")).toBeVisible();
  expect([model.requests.length, mostAtOnce]).toEqual([10, 2]);
  await page.reload();
  await app.press("Experiment");
  const cells = page.getByRole("row", { name: "6*7?" }).getByRole("cell");
  await expect(cells.nth(1)).toContainText(/0 of 2 pass.*1 distinct answer.*2× =Maybe.*2× no tool.*110 tokens/);
  await expect(cells.nth(2)).toContainText(/2 of 2 pass.*2× 42.*2× calculate.*220 tokens/);
  const [download] = await Promise.all([page.waitForEvent("download"), app.press("Download as CSV")]);
  const rows = (await readFile(await download.path(), "utf8")).trim().split("\n");
  expect([rows.length, rows[1]]).toEqual([
    9,
    expect.stringMatching(/^Variant 1,6\*7\?,1,Answered,'=Maybe,,110,false,\d+,false,/),
  ]);
  await cells.nth(2).getByRole("button", { name: "#2" }).click();
  await expect(app.results).toContainText("6*7 = 42");
  await app.ask("And?", "Answered in 3");
  expect(model.requests.at(-1)?.body.messages[0].content).toBe("Use tools.");
});

test("Stop keeps the finished runs, and a wrong key ends the rest at once", async ({ app, model, page }) => {
  const held = { body: ": wait\n\n", hold: true };
  model.replies = [says("One."), held];
  await app.openLab(`prompt = "Go."\nrepeats = 50\nconcurrency = 1${model.toml()}`);
  await app.press("Experiment");
  await app.press("Start the experiment");
  await expect.poll(() => model.requests.length).toBe(2);
  await app.press("Stop the experiment");
  await expect.poll(() => model.open.size).toBe(0);
  await expect(page.getByText("1 of 50 runs done")).toBeVisible();

  model.replies = [json(401, { error: { message: "Wrong key." } })];
  await app.press("Start the experiment");
  await expect(app.alert).toContainText("Wrong key.");
  expect(model.requests).toHaveLength(3);
  await expect(app.field("Results of").getByRole("option")).toHaveCount(2);
});
