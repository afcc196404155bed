// Runs Pyodide in the sandbox. Its origin is null, so the page sends every file in as bytes.
import type { loadPyodide } from "pyodide";

type Handle = (request: string) => Promise<string>;

const scriptUrl = (bytes: ArrayBuffer): string => URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }));

/** `files` are in the order of `FILES` in src/browser/sandbox.rs. */
async function start(files: ArrayBuffer[], page: object): Promise<Handle> {
  const [loader, runtime, wasm, library, lock, packages] = files;
  // Pyodide fetches these two itself, and takes no bytes for them.
  const realFetch = fetch;
  self.fetch = async (url) =>
    new Response(String(url).endsWith(".wasm") ? wasm : library, { headers: { "content-type": "application/wasm" } });
  const pyodide = await ((await import(scriptUrl(loader))).loadPyodide as typeof loadPyodide)({
    indexURL: "https://pyodide.invalid/",
    lockFileContents: new TextDecoder().decode(lock),
    createPyodideModule: (await import(scriptUrl(runtime))).default,
  });
  self.fetch = realFetch;
  pyodide.FS.writeFile("/packages.zip", new Uint8Array(packages));
  pyodide.registerJsModule("_page", page);
  return pyodide.runPython("import sys; sys.path.append('/packages.zip'); from glassloop.serve import handle; handle");
}

self.onmessage = ({ ports: [port] }: MessageEvent) => {
  let handle: Handle | undefined;
  /** Set while Python waits for the page. */
  let answer: ((text: string) => void) | undefined;
  const page = {
    tell: (text: string) => port.postMessage(text),
    ask: (text: string) =>
      new Promise<string>((resolve) => {
        answer = resolve;
        port.postMessage(text);
      }),
  };
  port.onmessage = async ({ data: [request, files] }: MessageEvent<[string, ArrayBuffer[]]>) => {
    try {
      if (answer) {
        answer(request);
        answer = undefined;
      } else if (handle) {
        port.postMessage(await handle(request));
      } else {
        handle = await start(files, page);
        port.postMessage("{}");
      }
    } catch (error) {
      port.postMessage(JSON.stringify({ crashed: String(error) }));
    }
  };
};
