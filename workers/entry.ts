// Starts a Rust worker. The build points "rust-worker" at each worker's bindings in turn.
import init, { handle } from "rust-worker";

const post = (text: string): void => self.postMessage(text);
const ready = init();

self.onmessage = async ({ data: [request, buffers] }: MessageEvent<[string, ArrayBuffer[]]>) => {
  try {
    await ready;
    post(handle(request, buffers, post));
  } catch (error) {
    post(JSON.stringify({ crashed: String(error) }));
  }
};
