import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { serve } from "./server";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const PREFIX = "/course/week-3/";
const packed = new Map<string, Buffer>();

/** One line that every response shares. */
export type Line = { bitsPerSecond: number; latencyMs: number };

/** A plain static host: gzip, a sub-path, and no CORS or isolation headers. */
export async function hostSite(folder = "dist", line?: Line) {
  const files = new Map<string, string | Buffer>();
  const served: { path: string; bytes: number }[] = [];
  /** Paths that start with one of these have been taken off the host. */
  const removed: string[] = [];
  /** Requests for paths that contain one of these are never answered. */
  const stalled: string[] = [];
  /** Sent with every file, such as `cache-control`. */
  const headers: Record<string, string> = {};
  const latency = { ms: line?.latencyMs ?? 0 };
  let lineIsFreeAt = 0;

  function body(path: string): Buffer | undefined {
    if (removed.some((start) => path.startsWith(start))) return undefined;
    const own = files.get(path);
    if (own !== undefined) return gzipSync(own);
    const file = join(folder, path);
    if (!existsSync(file) || !statSync(file).isFile()) return undefined;
    if (!packed.has(file)) packed.set(file, gzipSync(readFileSync(file)));
    return packed.get(file);
  }

  const server = await serve(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://site");
    const path = decodeURIComponent(pathname.slice(PREFIX.length)).replace(/(^|\/)$/, "$1index.html");
    const bytes = pathname.startsWith(PREFIX) ? body(path) : undefined;
    if (latency.ms) await sleep(latency.ms);
    if (stalled.some((part) => path.includes(part))) return;
    if (!bytes) return response.writeHead(404).end();
    response.writeHead(200, {
      "content-type": TYPES[extname(path)] ?? "text/plain",
      "content-encoding": "gzip",
      ...headers,
    });
    const entry = { path, bytes: 0 };
    served.push(entry);
    for (let start = 0; start < bytes.length && !response.destroyed; start += 16384) {
      const chunk = bytes.subarray(start, start + 16384);
      if (line) {
        // Timers fire late. Counting from when the line was due to be free keeps that from slowing it.
        const now = performance.now();
        lineIsFreeAt = Math.max(lineIsFreeAt, start ? now - 5 : now) + (chunk.length * 8000) / line.bitsPerSecond;
        await sleep(lineIsFreeAt - now);
      }
      entry.bytes += chunk.length;
      response.write(chunk);
    }
    response.end();
  });
  const bytesServed = () => served.reduce((sum, entry) => sum + entry.bytes, 0);
  return { ...server, url: server.origin + PREFIX, files, removed, stalled, headers, latency, served, bytesServed };
}

export type Site = Awaited<ReturnType<typeof hostSite>>;

/** The name of the built release's folder. */
export const builtRelease = () => readdirSync("dist").find((name) => name.startsWith("app-")) ?? "";

/** The same build under another release's name, with the old one taken off the host. */
export function release(site: Site, name: string) {
  const built = builtRelease();
  for (const file of readdirSync(`dist/${built}`))
    site.files.set(`${name}/${file}`, readFileSync(`dist/${built}/${file}`));
  for (const file of ["index.html", "sw.js"])
    site.files.set(file, readFileSync(`dist/${file}`, "utf8").replaceAll(built, name));
  site.removed.push(built);
}
