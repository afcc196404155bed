// Runs a Rust worker. The build points "rust-worker" at each worker's bindings in turn.
import init, { handle } from "rust-worker";

const post = (text: string): void => self.postMessage(text);

/** The page fetches and compiles the binary. Requests may arrive before it. */
let receive: (binary: WebAssembly.Module) => void;
const ready = new Promise<WebAssembly.Module>((resolve) => {
  receive = resolve;
}).then((binary) => init({ module_or_path: binary }));

self.onmessage = async ({ data }: MessageEvent<WebAssembly.Module | [string, ArrayBuffer[]]>) => {
  if (!Array.isArray(data)) return receive(data);
  try {
    await ready;
    post(handle(data[0], data[1], post));
  } catch (error) {
    post(JSON.stringify({ crashed: String(error) }));
  }
};

// Tells the page that this script has arrived.
post("");
