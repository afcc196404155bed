// Fetches this release's other files: pieces of the binary, modules and workers. No load waits for ever, and no
// failure is remembered. parts.rs imports this, and so does the loader that wasm-split writes.
import { again, isOutdated } from "./retry";
import { fetchUnlessStalled, unlessStalled } from "./stall";

/** Parts share dozens of tiny pieces, each of which would cost a request. The build packs them, and lists them here. */
declare const PACKED: number[];

const loads = new Map<string, Promise<unknown>>();
let query = "";

export const asset = (file: string): string => new URL(file + query, import.meta.url).href;

export function noteFailure(): void {
  query = again();
}

export const isReplaced = (): Promise<boolean> => isOutdated(import.meta.url);

function once<T>(file: string, start: (url: string) => Promise<T>): Promise<T> {
  if (!loads.has(file)) {
    const loading = start(asset(file));
    loads.set(file, loading);
    loading.catch(() => loads.delete(file));
  }
  return loads.get(file) as Promise<T>;
}

export const load = (file: string): Promise<unknown> => once(file, (url) => unlessStalled(import(url)));

export async function fetchPart(path: string): Promise<Response> {
  const number = Number(/chunk_(\d+)\.wasm$/.exec(path)?.[1]);
  if (!PACKED.includes(number)) return fetchUnlessStalled(asset(path));
  const pieces: Record<number, string> = await once("chunks.json", async (url) =>
    (await fetchUnlessStalled(url)).json(),
  );
  const bytes = Uint8Array.from(atob(pieces[number]), (byte) => byte.charCodeAt(0));
  return new Response(bytes, { headers: { "content-type": "application/wasm" } });
}

/** Starts workers/entry.ts with its compiled binary. If either does not load, the worker has an `error` event. */
export function startWorker(name: string): Worker {
  const worker = new Worker(asset(`${name}.js`), { type: "module" });
  const greeted = new Promise((heard) => {
    // The greeting is no answer, so the worker's user must not hear it.
    worker.addEventListener("message", (event) => heard(event.stopImmediatePropagation()), { once: true });
  });
  const binary = once(`${name}_bg.wasm`, (url) => WebAssembly.compileStreaming(fetchUnlessStalled(url)));
  Promise.all([binary, unlessStalled(greeted)]).then(
    ([module]) => worker.postMessage(module),
    () => worker.dispatchEvent(new Event("error")),
  );
  return worker;
}
