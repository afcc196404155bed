import { readFileSync } from "node:fs";
import { expect, test } from "../support/fixtures";

test("of two pasted lists, the one that is chosen opens", async ({ app, page }) => {
  await app.open();
  await app.unfold("Files");
  await app.press("Paste messages from a notebook…");
  await app.field("A messages list").fill(readFileSync("tests/conversations/two-lists.txt", "utf8"));
  await app.press("Open as a timeline");
  await page.getByLabel("List to open").selectOption("2. Plums? (2 messages)");
  await app.press("Open as a timeline", "Answered");
  await expect(app.timeline).toContainText("Nine.");
});
