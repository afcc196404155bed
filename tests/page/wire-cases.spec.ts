import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "../support/fixtures";

for (const file of readdirSync("tests/wire-cases").filter((name) => name.endsWith(".json"))) {
  const { protocol, lab = {}, replies, expect: wanted } = JSON.parse(readFileSync(`tests/wire-cases/${file}`, "utf8"));

  test(file, async ({ app, model }) => {
    model.replies = [...replies, ...Array(4).fill(replies.at(-1))];
    const settings = Object.entries(lab).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
    await app.openLab(
      `prompt = "Go."\ntools = ["calculate", "get_current_time"]\n${settings.join("")}${model.toml(protocol)}`,
    );
    await app.run(wanted.end === "answered" ? "Answered" : "Failed");

    expect(model.requests).toHaveLength(wanted.requests ?? replies.length);
    for (const text of wanted.shown) await expect(app.timeline).toContainText(text);
    const last = JSON.stringify(model.requests.at(-1)?.body);
    for (const text of wanted.replayed ?? []) expect(last).toContain(text);
    for (const text of wanted.absent ?? []) expect(last).not.toContain(text);
    // The native test takes each protocol's history apart. Here the calls and results are read off the page.
    await expect(app.timeline.locator(".call .name")).toHaveText(
      wanted.calls.map(({ name }: { name: string }) => name),
    );
    await expect(app.results).toHaveText(
      wanted.calls.map(({ result_has }: { result_has: string }) => new RegExp(result_has, "i")),
    );
    expect(last.match(/"(tool_call_id|function_call_output|tool_use_id|functionResponse)"/g) ?? []).toHaveLength(
      wanted.calls.length,
    );
  });
}
