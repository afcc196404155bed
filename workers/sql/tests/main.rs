#![allow(clippy::unwrap_used)]

mod csv_files;
mod queries;
mod shop;
mod spreadsheets;
mod totals;

use glassloop_sql::{DataFile, Database};
use serde_json::Value;

fn open_as(encoding: Option<&str>, files: &[(&str, &[u8])]) -> Database {
    let files = files.iter().map(|(name, bytes)| DataFile { name: name.to_string(), bytes: bytes.to_vec() });
    Database::open(files.collect(), encoding, 1, &|_| {}).unwrap()
}

/// The database, or the first refusal.
fn open(files: &[(&str, &[u8])]) -> Result<Database, String> {
    let mut database = open_as(None, files);
    if database.refusals.is_empty() { Ok(database) } else { Err(database.refusals.remove(0).reason) }
}

/// A query's rows on a file that is the table t, and the file's notes.
fn ask(text: &str, sql: &str) -> (Value, String) {
    let mut database = open(&[("t.csv", text.as_bytes())]).map_err(|reason| format!("{reason}\n{text}")).unwrap();
    let notes = database.tables[0]["notes"].as_array().unwrap().iter().filter_map(Value::as_str);
    let notes = notes.collect::<Vec<_>>().join("\n");
    (rows(&mut database, sql), notes)
}

/// The rows, or the error.
fn rows(database: &mut Database, sql: &str) -> Value {
    let answer = database.query(sql, || false);
    answer["result"].as_str().map_or(answer["error"].clone(), |text| text.parse::<Value>().unwrap()["rows"].take())
}
