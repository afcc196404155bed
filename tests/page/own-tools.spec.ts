import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";

test("a tool's name and descriptions are edited, shown as they will be sent, and reset", async ({
  app,
  model,
  page,
}) => {
  model.replies = [asks(["maths", { expression: "6*7" }]), says("42.")];
  await app.openLab(`prompt = "Go."\ntools = ["calculate"]${model.toml()}`);
  const opened = await app.download("Download the lab");
  await app.tool("calculate").getByText("Try it").click();
  await app.unfold("Edit its name");
  await app.set("Name", "two words");
  await expect(app.alert).toContainText("cannot be a tool's name");
  await app.set("Name", "maths");
  await page.getByRole("textbox", { name: "Description", exact: true }).fill("Does sums.");
  await page.getByRole("textbox", { name: "Description of expression" }).fill("A sum.");
  await app.run();
  const sent = model.requests[0].body.tools[0].function;
  expect(sent).toMatchObject({
    name: "maths",
    description: "Does sums.",
    parameters: { properties: { expression: { description: "A sum." } } },
  });
  expect(JSON.parse(await app.tool("maths").locator(".code .exact").innerText())).toEqual(sent);
  await expect(app.results).toContainText("6*7 = 42");
  await app.press("Reset");
  expect(await app.download("Download the lab")).toBe(opened);
});

test("rewording a tool switches a script off, and putting it back switches it on", async ({ app, page }) => {
  await app.open();
  await app.tool("get_weather").getByText("Try it").click();
  await app.unfold("Edit its name");
  await page.getByRole("textbox", { name: "Description", exact: true }).fill("Weather.");
  await expect(page.getByText("The script is off")).toBeVisible();
  await app.press("Reset");
  await app.run();
});

test("a tool defined by a form checks its arguments and gives its fixed text", async ({ app, model, page }) => {
  model.replies = [asks(["order", { size: "large" }], ["order", { size: "huge" }]), says("Done.")];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await app.unfold("Define a tool");
  await app.field("Tool name").fill("order");
  await app.field("What it does").fill("Orders a pizza.");
  await app.press("Add an argument");
  await app.field("Argument name").fill("size");
  await app.field("Allowed values").fill("small, large");
  await app.field("Fixed result").fill("On its way.");
  await app.press("Add the tool");
  await expect(page.getByRole("switch", { name: "order" })).toBeChecked();
  await app.run();
  expect(model.requests[0].body.tools[0].function).toEqual({
    name: "order",
    description: "Orders a pizza.",
    parameters: {
      type: "object",
      properties: { size: { type: "string", enum: ["small", "large"] } },
      required: ["size"],
      additionalProperties: false,
    },
  });
  await expect(app.results).toContainText([/On its way\.\s*Fixed text/, 'must be one of "small", "large"']);
});

test("a pasted schema is checked in full, and the result is typed in with no time limit", async ({
  app,
  model,
  page,
}) => {
  const parameters = { type: "object", properties: { code: { type: "string", pattern: "^[A-Z]{3}$" } } };
  model.replies = [
    asks(["airport", { code: "icn" }], ["airport", { code: "ICN", x: 1 }], ["airport", { code: "ICN" }]),
    says("Done."),
  ];
  await app.openLab(`prompt = "Go."\ntool_timeout = 1.5${model.toml()}`);
  await app.unfold("Define a tool");
  await app.field("Arguments").selectOption("paste");
  await app.field("JSON Schema").fill(JSON.stringify({ type: "function", function: { name: "airport", parameters } }));
  await app.field("I type the result when it is called").check();
  await app.press("Add the tool");
  await app.run("Paused: type the tool's result");
  await expect(page.getByText('airport(code="ICN")')).toBeVisible();
  await page.waitForTimeout(2000);
  await app.field("The tool's result").fill("Incheon");
  await app.press("Send result", "Answered");
  await expect(app.results).toContainText(['"code" does not fit', "'x'", /Written by a person.*Incheon/]);
});

test("the sample tools have forms for their enums and lists, and say that they are samples", async ({ app }) => {
  await app.open();
  await app.unfold("More tools");
  await expect(await app.tryTool("query_data", { month: "[3, 4]" })).toContainText(/Sample.*2600.*3100/);
  await expect(await app.tryTool("query_data", { month: "[]" })).toContainText("at least 1");
  await app.tryTool("get_current_weather", {});
  await app.field("unit").selectOption("fahrenheit");
  await expect(await app.tryTool("get_current_weather", {})).toContainText(/Sample.*25\.7/);
});

test("editing a defined tool changes only what was edited, and Reset erases nothing", async ({ app, page }) => {
  await app.open();
  await app.unfold("Define a tool");
  await app.field("Tool name").fill("order");
  await app.field("What it does").fill("Orders a pizza.");
  await app.press("Add an argument");
  await app.field("Argument name").fill("size");
  await app.press("Add the tool");
  const tool = app.tool("order");
  const told = async () => JSON.parse(await tool.locator(".code .exact").innerText());
  await tool.getByText("Try it").click();
  const added = await told();
  await app.unfold("Edit its name");
  await page.getByRole("textbox", { name: "Description", exact: true }).fill("Orders.");
  await page.getByRole("textbox", { name: "Description of size" }).fill("How large.");
  await expect(tool.locator(".code .exact")).toContainText("How large.");
  const reworded = await told();
  await app.unfold("Edit its arguments");
  await tool.getByRole("combobox", { name: "Arguments" }).selectOption("form");
  await expect(tool.getByLabel("Argument name")).toHaveValue("size");
  await tool.getByRole("textbox", { name: "Fixed result" }).fill("On its way.");
  await app.press("Save");
  await expect(tool.getByText("Saved.")).toBeVisible();
  expect(await told()).toEqual(reworded);
  await app.press("Reset");
  await expect.poll(told).toEqual(added);
  await expect(await app.tryTool("order", { size: "large" })).toContainText("On its way.");
});

test("a pasted schema that no call could pass is refused, and stays in its field", async ({ app, page }) => {
  await app.open();
  await app.unfold("Define a tool");
  await app.field("Tool name").fill("count");
  await app.field("Arguments").selectOption("paste");
  for (const [rule, cause] of [
    [{ type: "int" }, 'The type of "n" is "int"'],
    [{ type: "string", pattern: "(" }, "schema is not valid"],
  ] as const) {
    const pasted = JSON.stringify({ properties: { n: rule } });
    await app.field("JSON Schema").fill(pasted);
    await app.press("Add the tool");
    await expect(app.alert).toContainText(cause);
    await expect(page.getByRole("textbox", { name: "JSON Schema" })).toHaveValue(pasted);
  }
  await expect(app.tool("count")).toHaveCount(0);
});

test("trying out a tool whose result is typed leaves the run alone", async ({ app, model }) => {
  model.replies = [asks(["ask", {}]), says("Done.")];
  await app.openLab(`prompt = "Go."\n[tool.ask]\nparameters = {}${model.toml()}`);
  await expect(await app.tryTool("ask", {})).toContainText("The arguments fit");
  await expect(app.status).toHaveText("Ready");
  await app.run("Paused: type the tool's result");
  await app.field("The tool's result").fill("For the model");
  await app.press("Send result", "Answered");
  expect(model.requests[1].body.messages.at(-1).content).toBe("For the model");
});
