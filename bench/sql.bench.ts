import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "../tests/support/fixtures";
import { median, report, watchStalls } from "./measure";

const JOINED = "FROM order_items JOIN orders USING (order_id) JOIN products USING (product_id)";
const SHOP_QUERIES = [
  `SELECT category, substr(ordered_at, 1, 7), sum(quantity * unit_price) ${JOINED} WHERE status = 'completed' GROUP BY 1, 2`,
  `SELECT name, count(DISTINCT order_id) ${JOINED} GROUP BY 1 ORDER BY 2 DESC, 1`,
  "SELECT * FROM orders",
];
const LARGE_QUERIES = [
  "SELECT region, substr(day, 1, 7), sum(units * price) FROM sales GROUP BY 1, 2",
  "SELECT count(*) FROM sales WHERE product LIKE '%7 l%' AND units > 3",
  "SELECT * FROM sales ORDER BY price * units DESC, id LIMIT 1000",
];

/** Semicolons, decimal commas and day-first dates: the slowest kind of file to read. */
function salesCsv(rows: number): string {
  let state = 1;
  const below = (bound: number) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
  const pad = (number: number, width = 2) => String(number).padStart(width, "0");
  const line = (_: unknown, id: number) =>
    `${pad(id, 8)};${pad(1 + below(28))}.${pad(1 + below(12))}.2025;Region ${below(9)};Item ${below(500)} large;${1 + below(9)};${below(300)},${["25", "5", "75"][below(3)]}`;
  return ["id;day;region;product;units;price", ...Array.from({ length: rows }, line)].join("\r\n");
}

type Race = { folder: string; csv?: string; queries: string[]; rounds: number };

/** Runs in the page. Both engines answer from a worker, on the same rows, and must agree. */
async function race({ folder, csv, queries, rounds }: Race): Promise<[number[], number[]][]> {
  const asker = (worker: Worker) => (message: unknown) =>
    // biome-ignore lint/suspicious/noExplicitAny: two workers' untyped messages
    new Promise<any>((resolve) => {
      worker.onmessage = ({ data }) =>
        typeof data === "string" && data.includes('"progress"') ? undefined : resolve(data);
      worker.postMessage(message);
    });
  const worker = new Worker(`${folder}/sql.js`, { type: "module" });
  // As in the page, the worker says that it is there and is then given its binary.
  await new Promise((resolve) => worker.addEventListener("message", resolve, { once: true }));
  worker.postMessage(await WebAssembly.compileStreaming(fetch(`${folder}/sql_bg.wasm`)));
  const [ours, peer] = [asker(worker), asker(new Worker("worker.sql-wasm.js"))];
  const askOurs = async (query: string): Promise<unknown[][]> =>
    JSON.parse(JSON.parse(await ours([JSON.stringify({ query, seconds: 60 }), []])).result).rows;
  const askPeer = async (sql: string): Promise<unknown[][]> => {
    const { results, error } = await peer({ action: "exec", sql });
    if (!results) throw new Error(`sql.js: ${error}`);
    return results[0]?.values;
  };

  const files = csv ? [await (await fetch(csv)).arrayBuffer()] : [];
  await ours([JSON.stringify({ open: csv ? [csv] : [], seed: 1 }), files]);
  await peer({ action: "open" });
  for (const [table, create] of await askOurs("SELECT name, sql FROM sqlite_schema")) {
    await askPeer(String(create));
    for (let from = 0, rows = [[]] as unknown[][]; rows.length; from += 1000) {
      rows = await askOurs(`SELECT * FROM ${table} WHERE rowid > ${from} AND rowid <= ${from + 1000}`);
      const literal = (cell: unknown) => (typeof cell === "string" ? `'${cell.replaceAll("'", "''")}'` : cell);
      if (rows.length) await askPeer(`INSERT INTO ${table} VALUES ${rows.map((row) => `(${row.map(literal)})`)}`);
      else if (from === 0) rows = [[]];
    }
  }

  const times: [number[], number[]][] = [];
  for (const query of queries) {
    if (JSON.stringify(await askOurs(query)) !== JSON.stringify(await askPeer(query)))
      throw new Error(`Results differ: ${query}`);
    const pair: [number[], number[]] = [[], []];
    for (let round = 0; round < 7; round++) {
      for (const [side, ask] of [askOurs, askPeer].entries()) {
        const start = performance.now();
        for (let repeat = 0; repeat < rounds; repeat++) await ask(query);
        pair[side].push((performance.now() - start) / rounds);
      }
    }
    times.push(pair);
  }
  return times;
}

async function compare(page: Page, title: string, options: Omit<Race, "folder">): Promise<void> {
  const folder = readdirSync("dist").find((name) => name.startsWith("app-")) ?? "";
  const times = (await page.evaluate(race, { folder, ...options })).map((pair) => pair.map(median));
  const row = ([ours, peer]: number[]) => ({ "Glassloop ms": ours, "sql.js ms": peer, ratio: peer / ours });
  report(title, Object.fromEntries(times.map((pair, position) => [options.queries[position].slice(0, 45), row(pair)])));
}

test("queries, beside sql.js", async ({ app, page, site }) => {
  for (const file of ["worker.sql-wasm.js", "sql-wasm.wasm"])
    site.files.set(file, readFileSync(`node_modules/sql.js/dist/${file}`));
  site.files.set("sales.csv", salesCsv(1_000_000));
  await app.open();
  await compare(page, "SQL on the shop", { queries: SHOP_QUERIES, rounds: 100 });
  await compare(page, "SQL on a million rows", { csv: "sales.csv", queries: LARGE_QUERIES, rounds: 1 });
});

test("importing a CSV through the page", async ({ app, page }, info) => {
  await app.open();
  await app.unfold("Database");
  await expect(page.getByText("12 rows")).toBeVisible();
  const results: Record<string, Record<string, number>> = {};
  for (const rows of [100_000, 1_000_000, 3_000_000]) {
    const [file, text] = [info.outputPath("sales.csv"), salesCsv(rows)];
    writeFileSync(file, text);
    const stall = await watchStalls(page);
    const start = performance.now();
    await page.getByLabel("Add CSV or SQLite files").setInputFiles(file);
    if (rows > 100_000)
      await page
        .getByText(/Reading the data: [1-9]/)
        .first()
        .waitFor();
    await page.locator(".table-row", { hasText: `${rows} rows` }).evaluate(() => {}, undefined, { timeout: 120_000 });
    const ms = performance.now() - start;
    results[`${rows} rows`] = {
      MB: text.length / 1e6,
      ms,
      "µs a row": (ms * 1000) / rows,
      "longest stall ms": await stall(),
    };
  }
  report("CSV import", results);
});
