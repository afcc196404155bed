//! What the page can ask of this worker. Requests and answers are JSON text.

use crate::{DataFile, Database};
use js_sys::{Array, Date, Function, Uint8Array};
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use wasm_bindgen::prelude::*;

thread_local! {
    static DATABASE: RefCell<Option<Database>> = const { RefCell::new(None) };
}

/// `{"open": [names], "encoding", "seed"}` with the files' bytes, `{"query", "seconds"}`, `{"queries", "seconds"}`, or `{"dump"}`.
#[wasm_bindgen]
pub fn handle(request: &str, buffers: Array, post: Function) -> String {
    let request: Value = serde_json::from_str(request).unwrap_or_default();
    let query = |sql: &str| {
        let deadline = Date::now() + request["seconds"].as_f64().unwrap_or(0.0) * 1000.0;
        let answer =
            DATABASE.with_borrow_mut(|database| Some(database.as_mut()?.query(sql, move || Date::now() > deadline)));
        answer.unwrap_or_else(|| json!({"error": "No database is open."}))
    };
    if let Some(sql) = request["query"].as_str() {
        return query(sql).to_string();
    }
    if let Some(queries) = request["queries"].as_array() {
        // It ends at a time-out, so that the page can give up on a file that is full of them.
        let mut answers = Vec::new();
        for sql in queries {
            answers.push(query(sql.as_str().unwrap_or("")));
            if answers.last().is_some_and(|last| last["timed_out"] == true) {
                break;
            }
        }
        return Value::from(answers).to_string();
    }
    if request["dump"] == true {
        let dump = DATABASE.with_borrow_mut(|database| database.as_mut().ok_or("No database is open.")?.dump());
        return dump.map_or_else(|error| json!({ "error": error }), |sql| json!({ "sql": sql })).to_string();
    }
    let names = request["open"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let files = names
        .zip(buffers)
        .map(|(name, buffer)| DataFile { name: name.into(), bytes: Uint8Array::new(&buffer).to_vec() });
    let shown = Cell::new(0);
    let progress = |fraction: f64| {
        let percent = (fraction * 100.0) as u32;
        if shown.replace(percent) != percent {
            post.call1(&JsValue::NULL, &json!({ "progress": percent }).to_string().into()).ok();
        }
    };
    match Database::open(
        files.collect(),
        request["encoding"].as_str(),
        request["seed"].as_u64().unwrap_or(0),
        &progress,
    ) {
        Ok(database) => {
            let refusals =
                database.refusals.iter().map(|own| json!({"refusal": own.reason, "is_encoding": own.is_encoding}));
            let answer = json!({"tables": database.tables, "refusals": Value::from_iter(refusals)});
            DATABASE.set(Some(database));
            answer
        }
        Err(error) => json!({ "error": error }),
    }
    .to_string()
}
