// The one script inside index.html. It starts the app, or says that it cannot.
import { again, isOutdated } from "./retry";

const SLOW_MS = 15_000;

const named = (ending: string): string => (document.querySelector(`link[href$="${ending}"]`) as HTMLLinkElement).href;
const [script, binary] = [named(".js"), named(".wasm")];
const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];

/** The app takes this element away once it has started. */
function say(text: string): void {
  const line = document.querySelector("body > .loading");
  if (line) Object.assign(line, { role: "alert", textContent: text });
}

/** Never twice in a row, so that a host in the middle of an upgrade cannot keep the page reloading. */
async function reloadIfOutdated(): Promise<boolean> {
  if (visit?.type === "reload" || !(await isOutdated(script))) return false;
  location.reload();
  return true;
}

async function start(query: string): Promise<void> {
  await (await import(script + query)).default({ module_or_path: binary + query });
}

const slow = setTimeout(say, SLOW_MS, "Glassloop is taking long to load. Check your connection, then wait or reload.");
try {
  // The service worker asks the host for the page. Without it, the browser may have used an old copy.
  const isFromCache = visit?.transferSize === 0 && !navigator.serviceWorker?.controller;
  if (!(isFromCache && (await reloadIfOutdated()))) await start("");
} catch {
  try {
    if (!(await reloadIfOutdated())) await start(again());
  } catch (error) {
    console.error(error);
    clearTimeout(slow);
    say("Glassloop could not be loaded. Check your connection, then reload. If that fails, update your browser.");
  }
}
