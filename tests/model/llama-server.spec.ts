import { expect, test } from "../support/fixtures";
import { startLlamaServer } from "../support/real-model";
import type { Server } from "../support/server";

let server: Server;
test.beforeAll(async () => {
  server = await startLlamaServer();
});
test.afterAll(() => server.close());

for (const protocol of ["openai-chat", "openai-responses", "anthropic"]) {
  test(`a tool round trip through ${protocol}`, async ({ app, page }) => {
    await page.clock.setFixedTime("2027-01-02T03:04:05Z");
    const model = `[model]\nprovider = "llamacpp"\nprotocol = "${protocol}"\nbase_url = "${server.origin}/v1"\nname = "smollm2"`;
    await app.openLab(
      `tools = ["get_current_time", "get_weather"]\ntemperature = 0\nmax_tokens = 200\nmax_turns = 3\n${model}`,
    );
    await app.ask("What time is it in Seoul?", "(Answered|Turn limit|Failed)");
    expect(await app.calls()).toEqual([
      { turn: 1, name: "get_current_time", arguments: { timezone_name: "Asia/Seoul" }, result: "12:04:05" },
    ]);
    await expect(app.status).toHaveText("Answered in 2 turns");
    await expect(app.timeline.getByText(/\d+ tokens in, \d+ out/)).toHaveCount(2);
  });
}
