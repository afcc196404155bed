// An exported loop sends the requests that the page sends, given the same replies.

import { type Calls, runExport, whole } from "../support/exports";
import { expect, test } from "../support/fixtures";
import { json, type Reply } from "../support/model";

const sum = (expression: unknown): Calls => [["calculate", { expression }]];
const act = (action: string, action_input: string): Calls[0] => ["act", { thought: "Hm.", action, action_input }];
const refusal = (message: string) => json(400, { error: { message } });
const message = (fields: object, finish_reason = "stop") =>
  json(200, { choices: [{ message: { role: "assistant", ...fields }, finish_reason }] });
const output = (...items: object[]) => json(200, { object: "response", status: "completed", output: items });
const UNTYPED = message({
  content: "",
  tool_calls: [{ id: "abcdefghi", index: 0, function: { name: "calculate", arguments: { expression: "6*7" } } }],
});

const OWN_LOOP = `temperature = 0
loop = '''
!pip install openai
import json
from openai import OpenAI

def execute(call):
    return functions[call.function.name](**json.loads(call.function.arguments))

messages = [{"role": "user", "content": prompt}]
while True:
    reply = OpenAI().chat.completions.create(model="other", messages=messages, tools=tools).choices[0].message
    if not reply.tool_calls:
        break
    messages.append(reply)
    for call in reply.tool_calls:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps([call.type, execute(call)])})
print(reply.content)
'''`;

type Scenario = { lab: string; replies: Reply[]; presses?: number; protocol?: string; provider?: string };

const SCENARIOS: Record<string, Scenario> = {
  "follow-ups and a forced choice": {
    lab: 'follow_ups = ["And?"]\ntool_choice = "required"',
    replies: [whole(null, sum("1+1")), whole("Two."), whole(null, [["calculate", "[]"]]), whole("Done.")],
    presses: 2,
  },
  "no history": { lab: 'follow_ups = ["And?"]\nhistory = false', replies: [whole("One."), whole("Done.")], presses: 2 },
  "a call without its type": { lab: "", replies: [UNTYPED, whole("Done.")] },
  "a call that the length limit cut": {
    lab: "max_tokens = 9",
    replies: [
      message({ tool_calls: [{ id: "a", function: { name: "calculate", arguments: '{"expr' } }] }, "length"),
      whole("Done."),
    ],
  },
  "refused settings": {
    lab: 'temperature = 0\nmax_tokens = 9\ntool_choice = "calculate"\nparallel_tool_calls = false',
    provider: "llamacpp",
    replies: [
      refusal("Unsupported value: 'temperature'"),
      refusal("Use 'max_completion_tokens' instead"),
      refusal("Unknown parameter parallel_tool_calls"),
      refusal("tool_choice is not supported"),
      whole(null, sum("1")),
      whole("Done."),
    ],
  },
  "the text style": {
    lab: 'call_style = "text"',
    replies: [
      whole("1. `calculate('1+1')`\n```\ncalculate(expression=“2*(3)”)\n```\ncalculate('1', '2')"),
      whole("<think>Or calculate('9')?</think>\nAfter calculate('1+1'), I will call calculate('3') next."),
      whole('<tool_call>{"name": "calculate", "arguments": {"expression": "4"}}</tool_call>'),
      whole("[query_data('MAU', [1, 2],\n  service='LLM'), calculate(true)]"),
      whole("search('x')"),
      whole("One moment.", sum("5")),
      whole("- calculate(expression): gave calculate('3'). Done."),
    ],
  },
  "the react style": {
    lab: 'call_style = "react"\nfollow_ups = ["And?"]',
    replies: [
      refusal("The value 'true' isn't supported yet"),
      whole("Hm."),
      whole(null, [act("finish", " "), act("search", "x"), ...sum("1")]),
      whole(null, [act("finish", "42"), act("calculate", "6*7")]),
      whole(null, [act("finish", "Done.")]),
    ],
    presses: 2,
  },
  "a student's loop": {
    lab: OWN_LOOP,
    replies: [
      refusal("No temperature"),
      whole(null, [...sum("1/0"), ...sum(1), ...sum("1/4")]),
      UNTYPED,
      whole("Done."),
    ],
  },
  Responses: {
    lab: 'system = "Be brief."\ntemperature = 0\nmax_tokens = 99\ntool_choice = "calculate"',
    protocol: "openai-responses",
    replies: [
      refusal("Unsupported parameter: 'temperature'"),
      output(
        { type: "reasoning", id: "r", summary: [], encrypted_content: "x" },
        { type: "function_call", call_id: "a", name: "calculate", arguments: '{"expression": "6*7"}' },
      ),
      output({ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }),
    ],
  },
};

for (const [name, { lab, replies, presses = 1, protocol, provider }] of Object.entries(SCENARIOS)) {
  test(`an export sends what the page sends, with ${name}`, async ({ app, model }) => {
    const tools = lab.includes("react") ? '["calculate"]' : '["calculate", "query_data"]';
    const server = model.toml(protocol) + (provider ? `provider = "${provider}"` : "");
    model.replies = [...replies, ...replies];
    await app.openLab(`prompt = "Go."\ntools = ${tools}\n${lab}${server}`);
    await app.run();
    if (presses > 1) {
      await expect(app.prompt).toHaveValue("And?");
      await app.run();
    }
    await expect(app.timeline).toContainText("Done.");
    expect(await runExport(app, "Python")).toMatch(/Done\.\n$/);

    const bodies = model.requests.map(({ body: { stream: _, stream_options: __, ...body } }) => body);
    expect(bodies).toHaveLength(2 * replies.length);
    expect(bodies.slice(replies.length)).toEqual(bodies.slice(0, replies.length));
  });
}

test("an export fails, in words, on a reply that is no answer", async ({ app, model }) => {
  model.replies = [
    message({ content: "", reasoning_content: "First" }, "length"),
    message({ content: "It" }, "aborted"),
  ];
  await app.openLab(`prompt = "Go."${model.toml()}`);
  await expect(runExport(app, "Python")).rejects.toThrow("\nFailed: the token limit ran out");
  await app.page.reload();
  await expect(runExport(app, "Python")).rejects.toThrow("\nFailed: the provider ended the reply with aborted.");
});

test("the first example's export asks for a model, and runs as a notebook with one", async ({ app, model }) => {
  const hosts = { "https://api.openai.com": model.origin };
  model.replies = [output({ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] })];
  await app.open();
  await expect(runExport(app, "Python", { LLM_MODEL: "" }, hosts)).rejects.toThrow(
    "\nNo model is chosen. Set LLM_MODEL",
  );
  await app.page.reload();
  expect(await runExport(app, "a notebook", { LLM_MODEL: "m", OPENAI_API_KEY: "sk-1" }, hosts)).toContain("Done.");
  expect(model.requests.map(({ body }) => body.model)).toEqual(["m"]);
});
