//! `run_sql`. SQLite itself is in `workers/sql`.

use super::BuiltIn;
use crate::json::{Json, Value};

pub const TOOL: BuiltIn = BuiltIn {
    name: "run_sql",
    description: "Run one read-only SQLite query, of at most 1,000 rows.\nTables:",
    parameters: r#"{"query": {"type": "string", "description": "One SELECT statement."}}"#,
    example: r#"{"query": "SELECT 1 + 1"}"#,
};

/// Known in advance, so that the shop can be described before SQLite has loaded.
pub const SHOP: &str = "
customers(customer_id INTEGER, name TEXT, country TEXT)
products(product_id INTEGER, name TEXT, category TEXT)
orders(order_id INTEGER, customer_id INTEGER, ordered_at TEXT, status TEXT)
order_items(order_id INTEGER, product_id INTEGER, quantity INTEGER, unit_price REAL)
ordered_at is YYYY-MM-DD, from January to March 2025. status is 'completed' or 'cancelled'.";

/// "sales(day TEXT, amount REAL)".
pub fn signature(table: &Value) -> String {
    format!(
        "{}({})",
        table["name"].text(),
        table["columns"].items().iter().map(Json::text).collect::<Vec<_>>().join(", ")
    )
}

pub(super) fn describe(tables: &Value) -> String {
    tables.items().iter().map(|table| format!("\n{}", signature(table))).collect()
}
