// Playwright runs these tests and Puppeteer drives the browser: Playwright's own support for a stock Firefox sends
// emulation.setMediaFeaturesOverride, which Firefox 157 refuses.
import { join } from "node:path";
import { expect } from "@playwright/test";
import { type Browser, launch, type Page } from "puppeteer-core";
import type { StandInWeather } from "./open-meteo";
import { type Tab, TabPlayground, withServers } from "./other-browsers";
import { CACHE } from "./real-model";
import { unusedOrigin } from "./server";

const tabOf = (page: Page): Tab => ({
  goto: (url) => page.goto(url),
  reload: () => page.reload(),
  evaluate: (expression) => page.evaluate(expression),
  press: (name) => page.locator(`::-p-aria([name="${name}"][role="button"])`).click(),
  type: (selector, text) => page.locator(selector).fill(text),
});

async function startFirefox() {
  // Tests reach loopback only. It bypasses a proxy, and all else goes to one that is not there.
  const port = Number(new URL(await unusedOrigin()).port);
  return launch({
    browser: "firefox",
    executablePath: join(CACHE, "firefox/bin/firefox"),
    defaultViewport: { width: 1280, height: 800 },
    extraPrefsFirefox: {
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": port,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": port,
      "network.proxy.failover_direct": false,
      "network.proxy.allow_bypass": false,
      "network.dns.forceResolve": "127.0.0.1",
      "network.trr.mode": 5,
      // As in Chromium. A service worker's requests would pass the stand-ins by.
      "dom.serviceWorkers.enabled": false,
    },
  });
}

async function answerAsOpenMeteo(page: Page, weather: StandInWeather) {
  await page.setRequestInterception(true);
  page.on("request", async (request) => {
    const { hostname, pathname, search } = new URL(request.url());
    // A request may be gone by now, as when the page reloads.
    if (!hostname.endsWith(".open-meteo.com")) return request.continue().catch(() => {});
    const response = await fetch(weather.origin + pathname + search);
    await request.respond({
      status: response.status,
      contentType: "application/json",
      headers: { "access-control-allow-origin": "*" },
      body: await response.text(),
    });
  });
}

export const test = withServers.extend<{ app: TabPlayground }, { firefox: Browser }>({
  firefox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const firefox = await startFirefox();
      await use(firefox);
      await firefox.close();
    },
    { scope: "worker" },
  ],
  app: async ({ firefox, site, weather }, use) => {
    const context = await firefox.createBrowserContext();
    const page = await context.newPage();
    await answerAsOpenMeteo(page, weather);
    // A panic fails whichever test meets it.
    const faults: string[] = [];
    page.on("pageerror", (error) => void faults.push(String(error)));
    await use(new TabPlayground(tabOf(page), site));
    await context.close();
    expect(faults).toEqual([]);
  },
});

export { expect };
