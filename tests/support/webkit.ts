// Safari's engine, as WebKitGTK on a virtual screen. The tests need so little of WebDriver that this speaks it over fetch.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { started } from "./fixtures";
import type { StandInWeather } from "./open-meteo";
import { type Tab, TabPlayground, withServers } from "./other-browsers";
import { unusedOrigin } from "./server";
import type { Site } from "./site";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

async function command(url: string, body?: object, method = "POST", signal?: AbortSignal) {
  const response = await fetch(url, { method, body: body && JSON.stringify(body), signal });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`WebDriver: ${value.error}. ${value.message}`);
  return value;
}

/** One for each test, since a driver that has had a browser can hang when it starts another. */
async function startDriver() {
  // Xvfb picks a free display, and writes its number.
  const screen = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x1000x24", "-nolisten", "tcp", "-noreset"]);
  const display = `:${String((await once(screen.stdout, "data"))[0]).trim()}`;
  const origin = await unusedOrigin();
  const driver = spawn("WebKitWebDriver", [`--port=${new URL(origin).port}`, "--host=127.0.0.1"], {
    env: { ...process.env, DISPLAY: display, GDK_BACKEND: "x11", WEBKIT_DISABLE_COMPOSITING_MODE: "1" },
    stdio: "ignore",
  });
  // The browser ends with its screen.
  const close = () => {
    driver.kill();
    screen.kill();
  };
  return { origin, close };
}

/** Gives the session's address. */
async function startSession(driver: string): Promise<string> {
  await expect(() => command(`${driver}/status`, undefined, "GET")).toPass({ timeout: 30_000 });
  // Tests reach loopback only. All else goes to a proxy that is not there.
  const { host } = new URL(await unusedOrigin());
  const proxy = { proxyType: "manual", httpProxy: host, sslProxy: host, noProxy: ["127.0.0.1", "localhost"] };
  const alwaysMatch = { proxy, "webkitgtk:browserOptions": { args: ["--automation", "--geometry=1280x900"] } };
  const { sessionId } = await command(
    `${driver}/session`,
    { capabilities: { alwaysMatch } },
    "POST",
    AbortSignal.timeout(20_000),
  );
  return `${driver}/session/${sessionId}`;
}

/** Now and then the driver never hears from the browser that it has started, and only a new driver helps. */
async function startBrowser(triesLeft = 3): Promise<{ session: string; close: () => void }> {
  const driver = await startDriver();
  try {
    return { session: await startSession(driver.origin), close: driver.close };
  } catch (error) {
    driver.close();
    if (triesLeft === 1) throw error;
    return startBrowser(triesLeft - 1);
  }
}

function tabOf(session: string): Tab {
  const actOn = (using: string, value: string, action: string, body: object) =>
    expect(async () => {
      const found = await command(`${session}/element`, { using, value });
      await command(`${session}/element/${found[ELEMENT]}/${action}`, body);
    }).toPass({ timeout: 60_000 });
  return {
    goto: (url) => command(`${session}/url`, { url }),
    reload: () => command(`${session}/refresh`, {}),
    evaluate: (expression) => command(`${session}/execute/sync`, { script: `return ${expression}`, args: [] }),
    press: (name) => actOn("xpath", `//button[normalize-space() = "${name}" and not(@disabled)]`, "click", {}),
    type: (selector, text) => actOn("css selector", selector, "value", { text }),
  };
}

/** WebDriver can neither answer a request nor hear an error, so the page gets a script that does both. */
function watchThePage(site: Site, weather: StandInWeather) {
  const script = `
    const realFetch = fetch;
    window.fetch = (request, options) => {
      const own = /^https:..[a-z-]+.open-meteo.com(.*)/.exec(request.url);
      return own ? realFetch("${weather.origin}" + own[1]) : realFetch(request, options);
    };
    const note = (fault) => (sessionStorage.faults = (sessionStorage.faults ?? "") + fault + "\\n");
    addEventListener("error", (event) => note(event.message));
    addEventListener("securitypolicyviolation", (event) => note(event.violatedDirective));`;
  const page = readFileSync("dist/index.html", "utf8").replace("<title>", '<script src="watch.js"></script><title>');
  site.files.set("watch.js", script).set("index.html", page);
}

export const test = withServers.extend<{ webkit: Awaited<ReturnType<typeof startBrowser>>; app: TabPlayground }>({
  webkit: started(startBrowser),
  app: async ({ webkit: { session }, site, weather }, use) => {
    watchThePage(site, weather);
    const tab = tabOf(session);
    await use(new TabPlayground(tab, site));
    // A panic or a broken Content-Security-Policy fails whichever test meets it.
    const faults = await tab.evaluate('sessionStorage.faults ?? ""').catch(String);
    await command(session, undefined, "DELETE");
    expect(faults).toBe("");
  },
});

export { expect };
