import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { expect, test } from "../support/fixtures";
import { asks, says } from "../support/model";
import type { Playground } from "../support/playground";

const SALES =
  "SELECT sum(quantity * unit_price) AS sales FROM order_items JOIN orders USING (order_id) WHERE status = 'completed'";
const FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
const CSV = "\uFEFFSales 2025;;\r\n\r\nid;day;amount\r\n007;31.01.2025;1.200,50\r\n012;01.02.2025;2,25\r\n";
const sql = (query: string): [string, object] => ["run_sql", { query }];
const panel = (app: Playground) => app.page.locator("details.database");

async function query(app: Playground, text: string) {
  await app.page.getByRole("textbox", { name: "Your own query" }).fill(text);
  await app.press("Query");
  return panel(app).locator(".result");
}

/** Drops a file on the middle of an element. */
async function drop(target: Locator, name: string, text: string) {
  await target.evaluate(
    (element, file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([file.text], file.name));
      const { x, y, width, height } = element.getBoundingClientRect();
      const place = { clientX: x + width / 2, clientY: y + height / 2 };
      element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true, ...place }));
    },
    { name, text },
  );
}

test("the model gets the shop's schema, rows, and an error for each thing that is not allowed", async ({
  app,
  model,
  site,
}) => {
  model.replies = [
    asks(sql("DELETE FROM orders"), sql("SELECT * FROM orders, products"), sql(FOREVER), sql(SALES)),
    says("Done."),
  ];
  await app.openLab(`prompt = "Go."\ntools = ["run_sql"]\ntool_timeout = 1${model.toml()}`);
  expect(site.served.filter(({ path }) => path.includes("sql"))).toEqual([]);
  await app.run();
  expect(model.requests[0].body.tools[0].function.description).toContain("order_items(order_id INTEGER, product_id");
  expect((await app.calls()).map(({ result }) => result)).toEqual([
    expect.stringMatching(/^{"error":"Only one read-only/),
    expect.stringMatching(/^{"error":"The query gives more than 1,000 rows[^"]*"}$/),
    '{"error":"run_sql timed out after 1 s."}',
    '{"columns":["sales"],"rows":[[44679.0]],"row_count":1}',
  ]);
  await expect(app.timeline.getByRole("cell")).toHaveText("44679.0");
});

test("Stop ends a runaway query, and the console works after it, on the lab's seed", async ({ app, model }) => {
  model.replies = [asks(sql(FOREVER))];
  await app.openLab(`prompt = "Go."\ntools = ["run_sql"]\ntool_timeout = 600\nseed = 2${model.toml()}`);
  await app.unfold("Database");
  await expect(panel(app)).toContainText("products(product_id INTEGER, name TEXT, category TEXT) · 12 rows");
  await app.run("Running 1 call");
  await app.press("Stop", "Stopped");
  await expect(await query(app, SALES)).toContainText("45945.0");
  await app.set("Seed", "1");
  await expect(await query(app, SALES)).toContainText("44679.0");
  const all = await query(app, "SELECT * FROM orders");
  await expect(all.getByRole("row")).toHaveCount(13);
  await app.press("Show more rows");
  await expect.poll(() => all.getByRole("row").count()).toBeGreaterThan(300);
});

test("a lab's CSV is found beside it, read as people save it, and described to the model", async ({
  app,
  model,
  site,
}) => {
  site.files.set("week/sales.csv", CSV);
  model.replies = [asks(sql("SELECT min(id), max(day), sum(amount) FROM sales")), says("Done.")];
  await app.openLab(`prompt = "Go."\ntools = ["run_sql"]\ndata = ["sales.csv"]${model.toml()}`, "week/lab.toml");
  await app.run();
  expect(model.requests[0].body.tools[0].function.description).toMatch(
    /Tables:\nsales\(id TEXT, day TEXT, amount REAL\)\n- The header is on line 3\..* They say "Sales 2025"\.$/,
  );
  await expect(app.timeline.getByRole("cell")).toHaveText(["007", "2025-02-01", "1202.75"]);
});

test("data that cannot be had stops the press with the reason, before anything is sent", async ({
  app,
  model,
  site,
}) => {
  site.files.set("uneven.csv", "day,n\nx,1\ny,2,3\nz,4");
  for (const [name, reason] of [
    ["gone.csv", "Cannot open gone.csv. Its server answered HTTP 404."],
    ["uneven.csv", "Line 3 has 3 cells"],
    [`${model.origin}/private.csv`, "must be on the same site as its lab"],
  ]) {
    await app.openLab(`prompt = "Go."\ntools = ["run_sql"]\ndata = ["${name}"]${model.toml()}`, `${name.length}.toml`);
    await app.run("Ready");
    await expect(app.alert).toContainText(reason);
  }
  expect(model.heard).toEqual([]);
});

test("dropped files are shown as read, outlast a reload, and leave no copy when removed", async ({ app, page }) => {
  const make =
    "import sqlite3,sys; d=sqlite3.connect(':memory:'); d.executescript('create table rates(rate); insert into rates values(2)'); sys.stdout.buffer.write(d.serialize())";
  await app.open();
  await drop(app.timeline, "Sales.csv", "first\n1");
  await expect(panel(app)).toContainText('sales("first" INTEGER)');
  await drop(app.timeline, "Sales.csv", CSV);
  await expect(panel(app).getByRole("cell")).toHaveText(["007", "2025-01-31", "1200.5", "012", "2025-02-01", "2.25"]);
  await expect(panel(app)).toContainText("The header is on line 3.");
  await page
    .getByLabel("Add CSV or SQLite files")
    .setInputFiles({ name: "my.db", mimeType: "", buffer: execFileSync("python3", ["-c", make]) });
  await expect(panel(app)).toContainText("rates(rate)");
  await page.reload();
  await app.unfold("Database");
  await expect(await query(app, "SELECT sum(amount * rate) FROM sales, rates")).toContainText("2405.5");
  for (const _ of ["Sales.csv", "my.db"]) await app.button("Remove").first().click();
  await expect(panel(app)).toContainText("order_items(");
  await expect.poll(() => app.stored()).not.toContain('"file ');
});

test("a refused file leaves the others usable, the model is told, and choosing an encoding opens it", async ({
  app,
  model,
  page,
  site,
}) => {
  site.files.set("sales.csv", "\uFEFF지점,매출\n서울,10원\n부산,20원\n합계,30원");
  site.files.set("korean.csv", readFileSync("workers/sql/tests/csv/cp949.csv"));
  model.replies = [asks(sql("SELECT sum(매출) FROM sales")), says("Done.")];
  await app.openLab(
    `prompt = "Go."\ntools = ["run_sql"]\ndata = ["korean.csv", "late.csv", "sales.csv"]${model.toml()}`,
  );
  await app.run();
  await expect(app.timeline.getByRole("cell")).toHaveText("30");
  const told: string = model.requests[0].body.tools[0].function.description;
  expect(told).toMatch(/Line 4 \("합계"\) is left out.*Cannot read korean.csv.*Cannot open late.csv/s);

  await page.getByText("a file was not read").click();
  await expect(panel(app).locator(".note")).toHaveCount(2);
  for (const note of await panel(app).locator(".note").allTextContents()) expect(told).toContain(note);
  await expect(panel(app).getByRole("alert")).toContainText("nor UTF-8 text");
  site.files.set("late.csv", "n\n1");
  await page.getByLabel("Encoding of the CSV files").selectOption("euc-kr");
  await expect(await query(app, "SELECT sum(판매량) FROM korean, late")).toContainText("1500");
  await expect(page.getByText("a file was not read")).toBeHidden();
  await page.reload();
  await app.unfold("Database");
  await expect(page.getByLabel("Encoding of the CSV files")).toHaveValue("euc-kr");
});

test("a dropped CSV is only a table, and dropped Python is only code", async ({ app, page }) => {
  await app.openLab(`python = "# Mine"`);
  const editor = page.locator(".cm-content").first();
  await drop(editor, "매출.csv".normalize("NFD"), "n\n41");
  await expect(panel(app)).toContainText('"매출"(n INTEGER)');
  await drop(editor, "tools.py", "# Dropped");
  await expect(editor).toContainText("# Dropped");
  await expect(editor).not.toContainText("41");
  await expect(app.alert).toHaveCount(0);
  await drop(app.timeline, "other.py", "# Not a table");
  await expect(app.alert).toContainText("It is code, not data.");
  await expect(app.button("Remove")).toHaveCount(1);
});
