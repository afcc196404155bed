//! The database behind `run_sql`: real SQLite, filled with the sample shop or a user's files, and then read-only.

mod csv_file;
mod dump;
mod query;
mod shop;
#[cfg(target_arch = "wasm32")]
mod worker;

use encoding_rs::Encoding;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB};
use serde_json::{Value, json};
use std::borrow::Cow;

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";
const TABLES: &str = "SELECT name, type, sql FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'";

pub struct DataFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct Database {
    connection: Connection,
    /// For each table: its name, columns and number of rows, and how its file was read.
    pub tables: Vec<Value>,
    /// The files that gave no table. The others can be used without them.
    pub refusals: Vec<Refusal>,
}

pub struct Refusal {
    /// It names the file.
    pub reason: String,
    /// Another encoding may help.
    pub is_encoding: bool,
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self { reason, is_encoding: false }
    }
}

impl Database {
    /// The shop, if there are no files. `encoding` is a WHATWG label. `progress` gets a fraction from 0 to 1.
    pub fn open(
        mut files: Vec<DataFile>,
        encoding: Option<&str>,
        seed: u64,
        progress: &dyn Fn(f64),
    ) -> Result<Self, String> {
        let mut connection = Connection::open_in_memory().map_err(describe)?;
        if files.is_empty() {
            shop::create(&connection, seed).map_err(describe)?;
        }
        // A database replaces the connection's content, so it goes before the CSV files.
        files.sort_by_key(|file| !file.bytes.starts_with(SQLITE_HEADER));
        let (mut notes, mut refusals, mut has_database) = (Vec::new(), Vec::new(), false);
        let count = files.len() as f64;
        for (position, mut file) in files.into_iter().enumerate() {
            let read = if !file.bytes.starts_with(SQLITE_HEADER) {
                let progress = |fraction| progress((position as f64 + fraction) / count);
                decode(&file.bytes, encoding).and_then(|text| {
                    notes.push(csv_file::import(&connection, &file.name, &text, &progress)?);
                    Ok(())
                })
            } else if has_database {
                Err("Only one SQLite file can be open at a time.".to_string().into())
            } else {
                let loaded = load(&mut file.bytes).map(|loaded| (connection, has_database) = (loaded, true));
                loaded.map_err(|error| format!("The database is damaged: {}.", describe(error)).into())
            };
            if let Err(refusal) = read {
                refusals.push(Refusal { reason: format!("Cannot read {}. {}", file.name, refusal.reason), ..refusal });
            }
        }
        // Otherwise a mistyped "column" is silently a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false).map_err(describe)?;
        let tables = list_tables(&connection, &notes).map_err(describe)?;
        query::make_read_only(&mut connection).map_err(describe)?;
        Ok(Self { connection, tables, refusals })
    }
}

fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, Refusal> {
    let label = label.unwrap_or("utf-8");
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| Refusal {
        reason: format!("The encoding \"{label:.40}\" is unknown. Use a WHATWG label, such as \"utf-8\", or \"euc-kr\" for Korean Windows (CP949)."),
        is_encoding: true,
    })?;
    let (text, used, has_errors) = encoding.decode(bytes);
    if has_errors || text.contains('\0') {
        let reason = format!(
            "It is neither a SQLite file nor {} text. Choose its encoding under Database, or in a spreadsheet save it as \"CSV UTF-8\".",
            used.name()
        );
        return Err(Refusal { reason, is_encoding: true });
    }
    Ok(text)
}

fn load(bytes: &mut [u8]) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    // These two bytes mark write-ahead logging, which a database in memory cannot have.
    bytes.iter_mut().skip(18).take(2).for_each(|version| *version = 1);
    connection.deserialize_read_exact(MAIN_DB, &*bytes, bytes.len(), false)?;
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(connection)
}

fn list_tables(connection: &Connection, notes: &[(String, Vec<String>)]) -> rusqlite::Result<Vec<Value>> {
    let mut list = connection.prepare(TABLES)?;
    let mut tables = Vec::new();
    for table in list.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))? {
        let (name, kind) = table?;
        let mut columns = connection.prepare("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1")?;
        let column = |row: &rusqlite::Row| {
            Ok(format!("{} {}", identifier(&row.get::<_, String>(0)?), row.get::<_, String>(1)?).trim().to_string())
        };
        // One view that no longer compiles must not hide the other tables.
        let Ok(columns) = columns.query_map([&name], column)?.collect::<Result<Vec<String>, _>>() else { continue };
        // Counting a view would run it, and it may never end.
        let count = || {
            connection.query_row(&format!("SELECT count(*) FROM {}", identifier(&name)), [], |row| row.get::<_, i64>(0))
        };
        let notes = notes.iter().find(|(table, _)| *table == name).map_or(&[][..], |(_, notes)| notes);
        let rows = (kind == "table").then(count).and_then(Result::ok);
        tables.push(json!({"name": identifier(&name), "columns": columns, "rows": rows, "notes": notes}));
    }
    Ok(tables)
}

/// A name as a query must spell it.
fn identifier(name: &str) -> String {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // SAFETY: the pointer and the length describe `name`, which outlives the call.
    let is_keyword = || unsafe { rusqlite::ffi::sqlite3_keyword_check(name.as_ptr().cast(), name.len() as i32) != 0 };
    if is_word && !is_keyword() { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

fn describe(error: rusqlite::Error) -> String {
    match error {
        // Its full form repeats the whole query.
        rusqlite::Error::SqlInputError { msg, .. } => msg,
        other => other.to_string(),
    }
}
