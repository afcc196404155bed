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

/// The model is told all that the Database panel says of how the files were read.
pub(super) fn describe(tables: &Value) -> String {
    let mut text = String::new();
    for table in tables.items() {
        text += "\n";
        text += &table["refusal"].as_str().map_or_else(|| signature(table), String::from);
        for note in table["notes"].items() {
            text += "\n- ";
            text += note.text();
        }
    }
    text
}

/// In a list of tables, a file that could not be read has an entry with only the reason.
pub fn is_refused(table: &Value) -> bool {
    table["refusal"].is_string()
}

/// One refused file leaves the others usable. If nothing else is there, the reasons are the error.
pub fn check_usable(tables: &Value) -> Result<(), String> {
    let tables = tables.items();
    if tables.is_empty() || !tables.iter().all(is_refused) {
        return Ok(());
    }
    Err(tables.iter().map(|table| table["refusal"].text()).collect::<Vec<_>>().join(" "))
}

/// Any text reads as a table of one column, so a file that a person adds is judged by its name.
pub fn check_data_file(name: &str, first_bytes: &[u8]) -> Result<(), String> {
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending).to_ascii_lowercase();
    match &*ending {
        _ if first_bytes.starts_with(b"SQLite format 3") => Ok(()),
        "" | "csv" | "tsv" | "psv" | "tab" | "txt" | "dat" | "data" => Ok(()),
        "py" => Err("It is code, not data. Drop it on the editor under Python tools.".into()),
        "xlsx" | "xls" | "ods" | "numbers" | "cell" => {
            Err("In your spreadsheet, save it as \"CSV UTF-8\". Then add that file.".into())
        }
        _ => {
            Err("It is not a CSV or SQLite file. If it holds a table as text, give it a name that ends in .csv.".into())
        }
    }
}
