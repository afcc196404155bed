// Runs Pyodide in the sandbox. Its origin is null, so the page sends every file in as bytes.
// Its two modules are bundled in, because WebKit lets such a worker import nothing from a blob.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";

type Handle = (request: string) => Promise<string>;

/** `files` are in the order of `FILES` in src/browser/sandbox.rs. */
async function start(files: ArrayBuffer[], page: object): Promise<Handle> {
  const [wasm, library, lock, packages] = files;
  // Pyodide only logs a binary that does not compile, and then waits for ever.
  if (!WebAssembly.validate(wasm)) throw new Error("Python's binary is damaged, or too new for this browser.");
  // Pyodide fetches these two itself, and takes no bytes for them.
  const realFetch = fetch;
  self.fetch = async (url) =>
    new Response(String(url).endsWith(".wasm") ? wasm : library, { headers: { "content-type": "application/wasm" } });
  const pyodide = await loadPyodide({
    indexURL: "https://pyodide.invalid/",
    lockFileContents: new TextDecoder().decode(lock),
    createPyodideModule,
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
