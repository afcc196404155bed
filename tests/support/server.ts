import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export type Server = { origin: string; close: () => void };

/** A server on a free loopback port. */
export async function serve(handle: (request: IncomingMessage, response: ServerResponse) => unknown): Promise<Server> {
  const server = createServer({ noDelay: true }, handle);
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

/** An origin at which nothing listens. */
export async function unusedOrigin(): Promise<string> {
  const server = await serve(() => {});
  server.close();
  return server.origin;
}
