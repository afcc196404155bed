//! The database as SQL that rebuilds it, for an exported script.

use crate::{Database, TABLES, describe, identifier, query};
use rusqlite::hooks::{AuthContext, Authorization};

const MAX_BYTES: usize = 8 << 20;

impl Database {
    pub fn dump(&mut self) -> Result<String, String> {
        self.connection.progress_handler(0, None::<fn() -> bool>).map_err(describe)?;
        // Only pragmas tell which tables and columns SQLite fills by itself.
        self.connection.authorizer(None::<fn(AuthContext) -> Authorization>).map_err(describe)?;
        let written = self.write_tables();
        query::make_read_only(&mut self.connection).map_err(describe)?;
        written
            .map_err(describe)?
            .ok_or_else(|| "A script can hold at most 8 MB of data. Export the lab with a smaller file.".into())
    }

    /// None if it is too large.
    fn write_tables(&self) -> rusqlite::Result<Option<String>> {
        let mut text = String::new();
        // A virtual table makes its own shadow tables.
        let tables = format!("{TABLES} AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')");
        let mut list = self.connection.prepare(&tables)?;
        let mut stored = self.connection.prepare("SELECT name FROM pragma_table_xinfo(?) WHERE hidden = 0")?;
        for table in list.query_map([], |row| <(String, String, String)>::try_from(row))? {
            let (name, kind, create) = table?;
            text += &format!("{create};\n");
            if kind == "view" {
                continue;
            }
            let columns = stored.query_map([&name], |row| Ok(identifier(&row.get::<_, String>(0)?)))?;
            let columns = columns.collect::<Result<Vec<String>, _>>()?;
            let cells: Vec<String> = columns.iter().map(|column| format!("quote({column})")).collect();
            let name = identifier(&name);
            let mut rows =
                self.connection.prepare(&format!("SELECT concat_ws(',', {}) FROM {name}", cells.join(", ")))?;
            for (position, row) in rows.query_map([], |row| row.get::<_, String>(0))?.enumerate() {
                text += &if position == 0 {
                    format!("INSERT INTO {name}({}) VALUES ({})", columns.join(", "), row?)
                } else {
                    format!(",({})", row?)
                };
                if text.len() > MAX_BYTES {
                    return Ok(None);
                }
            }
            text += ";\n";
        }
        Ok(Some(text))
    }
}
