#![allow(clippy::unwrap_used)]

mod csv_files;
mod queries;
mod shop;

use glassloop_sql::{DataFile, Database};
use serde_json::Value;

fn open(files: &[(&str, &[u8])]) -> Result<Database, String> {
    Database::open(
        files.iter().map(|(name, bytes)| DataFile { name: name.to_string(), bytes: bytes.to_vec() }).collect(),
        1,
        &|_| {},
    )
}

/// The rows, or the error.
fn rows(database: &mut Database, sql: &str) -> Value {
    let answer = database.query(sql, || false);
    answer["result"].as_str().map_or(answer["error"].clone(), |text| text.parse::<Value>().unwrap()["rows"].take())
}
