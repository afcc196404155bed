import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";

const LAB = 'prompt = "Go."\ntools = ["calculate", "get_current_time"]\n';

test("text style: the call shows as text not yet executed, and its result is a user message", async ({
  app,
  model,
}) => {
  model.replies = [says('get_current_time("Asia/Seoul")'), says("Now you know.")];
  await app.openLab(LAB + model.toml());
  await app.unfold("Instructions and limits");
  await app.field("Call style").selectOption("text");
  await app.page.getByRole("textbox", { name: "How the tools are described" }).fill("Your tools:\n{tools}");
  await app.press("Step", "Paused");
  await expect(app.timeline).toContainText('get_current_time("Asia/Seoul")');
  await expect(app.timeline).toContainText("Not yet executed");
  await expect(app.timeline).toContainText("0 tools sent");
  await app.run();
  const { tools, messages } = model.requests[1].body;
  expect(tools).toBeUndefined();
  expect(messages[0].content).toMatch(/^Your tools:\n- calculate\(expression\)/);
  expect(messages[3]).toEqual({ role: "user", content: expect.stringMatching(/^Tool result: \d\d:\d\d:\d\d$/) });
});

test("react style: numbered exchanges, a visible reminder, and finish", async ({ app, model, page }) => {
  const act = (thought: string, action: string, action_input: string) =>
    asks(["act", { thought, action, action_input }]);
  model.replies = [act("Multiply.", "calculate", "6*7"), says("42"), act("Done.", "finish", "It is 42.")];
  await app.openLab(`call_style = "react"\n${LAB}${model.toml()}`);
  await app.run();
  await expect(app.timeline.locator(".pair")).toHaveText([
    /Exchange 1.*Thought\s*Multiply\.\s*Action\s*calculate\("6\*7"\)\s*Observation.*= 42/,
    /Exchange 2.*finish.*Final answer\s*It is 42\./,
  ]);
  await expect(app.timeline).toContainText("Reminder from the program");
  await expect(page.getByText("Tool sequence: calculate → finish")).toBeVisible();
  expect(model.requests).toHaveLength(3);
});
