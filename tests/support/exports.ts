import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { test } from "@playwright/test";
import { json } from "./model";
import type { Playground } from "./playground";
import { CACHE } from "./real-model";

/** Quotes, backslashes, newlines, and what would be code if any of them were mishandled. */
export const AWKWARD = 'Say "hi" \\n C:\\new\'s """ \'\'\'\n$(echo x) {0} `y`\n"); raise SystemExit(3) #';

const RUN_NOTEBOOK = `import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbformat.validate(notebook)
nbclient.execute(notebook)
print("".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", [])))`;

/** Each is a name with its arguments: an object, or raw text. */
export type Calls = [string, object | string][];

let callCount = 0;

/** A reply in one piece, since the SDK does not stream. */
export function whole(content: string | null, calls: Calls = []) {
  const tool_calls = calls.map(([name, given]) => ({
    id: `c${++callCount}`,
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  return json(200, {
    choices: [{ index: 0, message: { role: "assistant", content, ...(calls.length ? { tool_calls } : {}) } }],
  });
}

/** Downloads the lab and runs it outside the browser, with `hosts` replaced by their stand-ins. Gives what it prints. */
export async function runExport(
  app: Playground,
  kind: "Python" | "a notebook",
  env: object = {},
  hosts: Record<string, string> = {},
): Promise<string> {
  const file = test.info().outputPath(kind === "Python" ? "lab.py" : "lab.ipynb");
  const code = await app.download(`Download the lab as ${kind}`);
  writeFileSync(
    file,
    Object.entries(hosts).reduce((text, [real, standIn]) => text.replaceAll(real, standIn), code),
  );
  const args = kind === "Python" ? [file] : ["-c", RUN_NOTEBOOK, file];
  const path = `${join(CACHE, "exports/bin")}:${process.env.PATH}`;
  return (await promisify(execFile)("python", args, { env: { ...process.env, PATH: path, ...env } })).stdout;
}
