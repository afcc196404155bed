import type { BrowserContext, Page } from "@playwright/test";

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Runs one after another, since the machine is part of what is measured. */
export async function repeat<T>(times: number, measure: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < times; round++) results.push(await measure());
  return results;
}

export function report(title: string, rows: Record<string, Record<string, number>>): void {
  console.log(`\n${title}`);
  const rounded = (row: Record<string, number>) =>
    Object.fromEntries(Object.entries(row).map(([key, value]) => [key, Number(value.toPrecision(3))]));
  console.table(Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, rounded(row)])));
}

/** Milliseconds, measured inside the page, from a press of a button until the frame after `selector` holds `pattern`. */
export function timePress(page: Page, button: string, selector: string, pattern: string): Promise<number> {
  return page.getByRole("button", { name: button, exact: true }).evaluate(
    (element: HTMLElement, [selector, pattern]) =>
      new Promise<number>((resolve) => {
        const start = performance.now();
        const observer = new MutationObserver(() => {
          if (!new RegExp(pattern).test(document.querySelector(selector)?.textContent ?? "")) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(performance.now() - start));
        });
        observer.observe(document.body, { childList: true, subtree: true, characterData: true });
        element.click();
      }),
    [selector, pattern],
  );
}

/** Starts watching. The function that it returns gives the longest task since, or 0 if none took 50 ms. */
export async function watchStalls(page: Page): Promise<() => Promise<number>> {
  const seen = await page.evaluateHandle(() => {
    const durations = [0];
    new PerformanceObserver((list) => durations.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: "longtask",
    });
    return durations;
  });
  return () => seen.evaluate((durations) => Math.max(...durations));
}

/** Runs in the page: notes when each request leaves, and when the page is handed each piece of a reply. */
export function watchRequests(): void {
  const [gaps, sent]: number[][] = [[], []];
  Object.assign(window, { gaps, sent });
  let lastByte = 0;
  const [send, read] = [fetch, ReadableStreamDefaultReader.prototype.read];
  window.fetch = (request, options) => {
    if (lastByte && (request as Request).method === "POST") gaps.push(performance.now() - lastByte);
    if ((request as Request).method === "POST") sent.push(performance.now());
    return send(request, options);
  };
  ReadableStreamDefaultReader.prototype.read = async function (this: ReadableStreamDefaultReader) {
    const piece = await read.call(this);
    lastByte = performance.now();
    return piece;
  };
}

/** For each turn since `watchRequests`, the milliseconds from its reply's last byte to the next request. */
export function gapsBetweenTurns(page: Page): Promise<number[]> {
  // The first gap follows the lab file, not a reply.
  return page.evaluate(() => (window as unknown as { gaps: number[] }).gaps.slice(1));
}

/** When each request since `watchRequests` left, in milliseconds. */
export function requestTimes(page: Page): Promise<number[]> {
  return page.evaluate(() => (window as unknown as { sent: number[] }).sent);
}

/** The function that it returns gives the processor time of the page's own thread so far, drawing included, in ms. */
export async function watchProcessor(context: BrowserContext, page: Page): Promise<() => Promise<number>> {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
}

/** Waits inside the page. Polling from outside would draw frames and walk the page, on the cores being measured. */
export function appears(page: Page, selector: string, text = ""): Promise<void> {
  return page.evaluate(
    ([selector, text]) =>
      new Promise<void>((resolve) => {
        const look = () => {
          if (![...document.querySelectorAll(selector)].some((own) => own.textContent?.includes(text))) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve());
        };
        const observer = new MutationObserver(look);
        observer.observe(document, { childList: true, subtree: true, characterData: true });
        look();
      }),
    [selector, text],
  );
}
