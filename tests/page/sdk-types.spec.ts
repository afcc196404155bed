import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "../support/fixtures";
import { answerAs } from "../support/hosted";

// The Gemini SDK spells enums as TypeScript enums, and takes the body's fields in its own `config`.
const GEMINI = `import type * as G from "@google/genai";
type Plain<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Plain<T[K]> } : T;
type Body = Plain<{ contents: G.Content[]; systemInstruction?: G.Content; tools?: G.Tool[]; toolConfig?: G.ToolConfig; generationConfig?: G.GenerationConfig }>;`;

const PROTOCOLS = [
  [
    "openai-chat",
    "https://api.openai.com",
    "plain-openai-chat",
    'import type O from "openai"; type Body = O.ChatCompletionCreateParamsStreaming;',
  ],
  [
    "openai-responses",
    "https://api.openai.com",
    "responses-reasoning-item-replayed",
    'import type O from "openai"; type Body = O.Responses.ResponseCreateParamsStreaming;',
  ],
  [
    "anthropic",
    "https://api.anthropic.com",
    "anthropic-thinking-signature-replayed",
    'import type A from "@anthropic-ai/sdk"; type Body = A.MessageCreateParamsStreaming;',
  ],
  ["gemini", "https://generativelanguage.googleapis.com", "gemini-signature-on-parallel-calls-crlf", GEMINI],
];

const LABS = [
  'system = "Be brief."\ntool_choice = "auto"\ntemperature = 0\nmax_tokens = 99',
  'tool_choice = "required"\nparallel_tool_calls = false',
  'tool_choice = "calculate"',
  'tool_choice = "none"',
  'call_style = "react"\nmax_turns = 2',
  'call_style = "text"\nmax_turns = 1',
  // Begins with a script, so that the model is sent calls that it did not make, a failed one among them.
  '[[script]]\ntext = "One moment."\ncalls = [{ name = "calculate", arguments = { expression = "1/0" } }]',
];

for (const [protocol, origin, wireCase, types] of PROTOCOLS) {
  test(`${protocol} requests fit the request types of the maker's SDK`, async ({ app, model, context, page }, info) => {
    await answerAs(context, origin, model);
    const { replies } = JSON.parse(readFileSync(`tests/wire-cases/${wireCase}.json`, "utf8"));
    await app.open();
    for (const [position, lab] of LABS.entries()) {
      model.replies = [...replies];
      const settings = `title = "Lab ${position}"\nprompt = "Go."\ntools = ["calculate", "get_current_time"]\n${lab}`;
      await app.openFile("lab.toml", `${settings}\n[model]\nprotocol = "${protocol}"\nname = "m"`);
      await expect(page.getByRole("heading", { name: `Lab ${position}` })).toBeVisible();
      if (lab.includes("script")) {
        await page.getByRole("radio", { name: "Script" }).check();
        await app.press("Step", "Paused");
        await page.getByRole("radio", { name: "A model" }).check();
      }
      await app.field("API key").fill("sk-0123456789");
      await app.run("(Answered|Turn limit)");
    }
    expect(model.requests).toHaveLength(13);

    const lines = model.requests.map(({ body }) => `(${JSON.stringify(body)}) satisfies Body;`);
    const misspelt = JSON.stringify(model.requests[0].body).replace('"role"', '"rolle"');
    const source = [
      types,
      ...lines,
      "// @ts-expect-error The check must be able to fail.",
      `(${misspelt}) satisfies Body;`,
    ];
    mkdirSync(info.outputDir, { recursive: true });
    writeFileSync(info.outputPath("requests.ts"), source.join("\n"));
    const options = [
      "--ignoreConfig",
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "preserve",
      "--types",
      "node",
    ];
    const check = spawnSync("npx", ["tsc", ...options, info.outputPath("requests.ts")], { encoding: "utf8" });
    expect([check.status, check.stdout + check.stderr]).toEqual([0, ""]);
  });
}
