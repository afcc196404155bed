import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { test } from "@playwright/test";
import type { Playground } from "./playground";
import { CACHE } from "./real-model";

/** Quotes, backslashes, newlines, and what would be code if any of them were mishandled. */
export const AWKWARD = 'Say "hi" \\n C:\\new\'s """ \'\'\'\n$(echo x) {0} `y`\n"); raise SystemExit(3) #';

const RUN_NOTEBOOK = `import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbformat.validate(notebook)
nbclient.execute(notebook)
print("".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", [])))`;

/** Downloads the lab and runs it outside the browser. Gives what it prints. */
export async function runExport(app: Playground, kind: "Python" | "a notebook", env: object = {}): Promise<string> {
  const file = test.info().outputPath(kind === "Python" ? "lab.py" : "lab.ipynb");
  writeFileSync(file, await app.download(`Download the lab as ${kind}`));
  const args = kind === "Python" ? [file] : ["-c", RUN_NOTEBOOK, file];
  const path = `${join(CACHE, "exports/bin")}:${process.env.PATH}`;
  return (await promisify(execFile)("python", args, { env: { ...process.env, PATH: path, ...env } })).stdout;
}
