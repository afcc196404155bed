import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "./server";

/** A response as the wire cases describe one. `hold` leaves the connection open after the body. */
export type Reply = {
  status?: number;
  content_type?: string;
  headers?: Record<string, string>;
  body: string;
  split_at?: number[];
  cut?: boolean;
  hold?: boolean;
  pauseMs?: number;
};

// biome-ignore lint/suspicious/noExplicitAny: tests look freely into a request's JSON
export type Received = { path: string; headers: IncomingHttpHeaders; body: any };

export const events = (...list: unknown[]) => list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
export const delta = (fields: object) => ({ choices: [{ index: 0, delta: fields }] });

function completion(fields: object, finish_reason: string): Reply {
  const usage = { prompt_tokens: 90, completion_tokens: 20 };
  const ending = { choices: [{ index: 0, delta: {}, finish_reason }], usage };
  return {
    body: `${events({ model: "test-model", ...delta({ role: "assistant", ...fields }) }, ending)}data: [DONE]\n\n`,
  };
}

export const says = (content: string) => completion({ content }, "stop");

let callCount = 0;

/** Each call is a name with its arguments: an object, or raw text. */
export function asks(...calls: [string, object | string][]): Reply {
  const tool_calls = calls.map(([name, given], index) => ({
    index,
    id: `call_${++callCount}`,
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  return completion({ tool_calls }, "tool_calls");
}

export const json = (status: number, body: object): Reply => ({
  status,
  content_type: "application/json",
  body: JSON.stringify(body),
});

/** Gives `reply` ten times a window, and HTTP 429 otherwise. A page can read Retry-After only if it is exposed. */
export function rateLimited(windowMs: number, exposesRetryAfter: boolean, reply: () => Reply): () => Reply {
  let [windowEnd, taken] = [0, 0];
  return () => {
    if (Date.now() >= windowEnd) [windowEnd, taken] = [Date.now() + windowMs, 0];
    if (taken++ < 10) return reply();
    const headers = {
      "retry-after": `${Math.ceil((windowEnd - Date.now()) / 1000)}`,
      "access-control-expose-headers": exposesRetryAfter ? "retry-after" : "",
    };
    return { ...json(429, { error: { message: "Slow down.", code: "rate_limit_exceeded" } }), headers };
  };
}

/** A stand-in for a model's server, which gives `replies` in order. */
export async function standInModel() {
  const model = {
    replies: [] as (Reply | ((request: Received) => Reply))[],
    list: json(200, { data: [{ id: "test-model" }, { id: "other-model" }] }),
    /** The POSTs. */
    requests: [] as Received[],
    /** Everything, preflights included. */
    heard: [] as Received[],
    open: new Set<ServerResponse>(),
    delayMs: 0,
    allowsCors: true,
  };
  const server = await serve(async (request, response) => {
    const body = await text(request);
    const received = { path: request.url ?? "", headers: request.headers, body: body ? JSON.parse(body) : undefined };
    model.heard.push(received);
    if (!model.allowsCors) return response.writeHead(403).end();
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", request.headers["access-control-request-headers"] ?? "");
    if (request.method === "OPTIONS") return response.writeHead(204).end();
    if (request.method === "GET") return send(response, model.list);
    model.requests.push(received);
    model.open.add(response);
    response.on("close", () => model.open.delete(response));
    const next = model.replies.shift() ?? json(400, { error: { message: "The stand-in has no more replies." } });
    if (model.delayMs) await sleep(model.delayMs);
    await send(response, typeof next === "function" ? next(received) : next);
  });
  const toml = (protocol = "openai-chat") =>
    `\n[model]\nprotocol = "${protocol}"\nbase_url = "${server.origin}/v1"\nname = "test-model"\n`;
  return Object.assign(model, server, { toml });
}

async function send(response: ServerResponse, reply: Reply) {
  response.writeHead(reply.status ?? 200, {
    "content-type": reply.content_type ?? "text/event-stream",
    ...reply.headers,
  });
  const bytes = Buffer.from(reply.body);
  let start = 0;
  for (const end of reply.split_at ?? []) {
    response.write(bytes.subarray(start, end));
    start = end;
    await sleep(reply.pauseMs ?? 10);
  }
  if (reply.cut) response.write(bytes.subarray(start), () => setTimeout(() => response.destroy(), 20));
  else if (reply.hold) response.write(bytes.subarray(start));
  else response.end(bytes.subarray(start));
}

export type StandInModel = Awaited<ReturnType<typeof standInModel>>;
