import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium =
  process.env.CHROMIUM ??
  execSync("command -v chromium || command -v chromium-browser || command -v google-chrome").toString().trim();

export default defineConfig({
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 40_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    serviceWorkers: "block",
    launchOptions: {
      executablePath: chromium,
      // Tests reach loopback only. Outside services are answered by stand-ins.
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1", "--disable-quic"],
    },
  },
  projects: [
    { name: "page", testDir: "tests/page" },
    { name: "firefox", testDir: "tests/firefox", workers: 1, timeout: 120_000, expect: { timeout: 60_000 } },
    { name: "webkit", testDir: "tests/webkit", workers: 1, timeout: 120_000, expect: { timeout: 60_000 } },
    { name: "model", testDir: "tests/model", workers: 1, timeout: 600_000, expect: { timeout: 300_000 } },
    { name: "record", testDir: "tests/evidence", timeout: 3_600_000, expect: { timeout: 300_000 } },
    { name: "recordings", testDir: "tests/recordings", workers: 1, timeout: 3_600_000, expect: { timeout: 3_000_000 } },
    { name: "screenshots", testDir: "tests/screenshots" },
    { name: "bench", testDir: "bench", testMatch: "*.bench.ts", workers: 1, timeout: 900_000 },
  ],
});
