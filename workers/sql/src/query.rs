//! One read-only statement, within its limits.

use crate::{Database, describe};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, ErrorCode};
use serde_json::{Value, json};

const MAX_ROWS: usize = 1000;
/// The limit for any tool's result. Checking it here stops a huge one before it is built.
const MAX_BYTES: usize = 256 * 1024;
const READ_ONLY: &str = "Only one read-only SELECT statement is allowed: no write, ATTACH or PRAGMA.";

pub(crate) fn make_read_only(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, 32 << 20)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    // The files are in memory too. With them SQLite sorts in small runs, which suits the processor's cache.
    connection.pragma_update(None, "temp_store", "file")?;
    connection.pragma_update(None, "query_only", true)?;
    connection.authorizer(Some(|context: AuthContext| match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }))
}

impl Database {
    /// Gives `{"result"}` as JSON text, `{"error"}`, or `{"timed_out"}` once `is_late` says so.
    pub fn query(&mut self, sql: &str, is_late: impl FnMut() -> bool + Send + 'static) -> Value {
        let outcome = self.connection.progress_handler(20_000, Some(is_late)).and_then(|()| self.select(sql));
        match outcome {
            Ok(Ok(result)) => json!({ "result": result }),
            Ok(Err(refusal)) => json!({ "error": refusal }),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
                json!({"timed_out": true})
            }
            Err(Error::MultipleStatement) => json!({ "error": READ_ONLY }),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) => {
                json!({ "error": READ_ONLY })
            }
            Err(error) => json!({"error": describe(error)}),
        }
    }

    fn select(&self, sql: &str) -> rusqlite::Result<Result<String, String>> {
        let mut statement = self.connection.prepare(sql)?;
        let width = statement.column_count();
        if width == 0 || !statement.readonly() {
            return Ok(Err(READ_ONLY.into()));
        }
        let mut text = format!("{{\"columns\":{},\"rows\":[", Value::from_iter(statement.column_names()));
        let (mut rows, mut count) = (statement.query([])?, 0);
        while let Some(row) = rows.next()? {
            count += 1;
            if count > MAX_ROWS {
                return Ok(Err("The query gives more than 1,000 rows. Aggregate, filter or add a LIMIT.".into()));
            }
            text += if count > 1 { ",[" } else { "[" };
            for column in 0..width {
                text += &cell(row.get_ref(column)?).to_string();
                text.push(if column + 1 < width { ',' } else { ']' });
                if text.len() > MAX_BYTES {
                    return Ok(Err("One tool result can be at most 256 KB. Select fewer rows or columns.".into()));
                }
            }
        }
        Ok(Ok(format!("{text}],\"row_count\":{count}}}")))
    }
}

fn cell(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        // JSON would turn infinity into null.
        ValueRef::Real(number) if !number.is_finite() => number.to_string().into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
        ValueRef::Blob(bytes) => format!("<blob of {} bytes>", bytes.len()).into(),
    }
}
