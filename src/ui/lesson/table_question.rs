//! A table with typed columns, which takes cells pasted from a spreadsheet.

use super::question::Asked;
use crate::json::{Json, Value};
use crate::lesson::answer::{self, table};
use crate::lesson::{Column, paste};
use crate::limits::TABLE_ROWS;
use crate::ui::widgets::*;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

const FIRST_ROWS: usize = 3;

pub fn view(asked: Asked) -> AnyView {
    let columns = asked.question.read_value().columns.clone();
    let problem = RwSignal::new(String::new());
    let shown = Memo::new(move |_| table::in_columns(&asked.question.read_value().columns, &asked.given.read()));
    // There is always an empty row to go on in.
    let rows = move || {
        let used = asked.given.read().items().iter().rposition(|row| !answer::is_blank(row)).map_or(0, |last| last + 1);
        (used + 1).clamp(FIRST_ROWS, TABLE_ROWS)
    };
    let width = columns.len();
    let row = move |row: usize| {
        table_row((0..width).map(|column| table_cell("", cell(asked, shown, (row, column), problem))))
    };
    let sums = move || match &*asked.given.read() {
        given if answer::is_blank(given) => hint("Type, or paste cells from a spreadsheet or from a result."),
        given => hint(&answer::sums(&asked.question.read_value().columns, given)),
    };
    group(
        "stack sheet-input",
        [
            data_table(columns.into_iter().map(|column| column.name), growing(rows, row)),
            alert(move || problem.get()),
            live(sums),
            live(move || hint(&table::leftovers(&asked.question.read_value().columns, &shown.read()))),
        ],
    )
}

fn cell(asked: Asked, shown: Memo<Value>, (row, at): (usize, usize), problem: RwSignal<String>) -> AnyView {
    let Column { name, is_number } = asked.question.read_value().columns[at].clone();
    let (label, key) = (format!("{name}, row {}", row + 1), name);
    let typed = Memo::new(move |_| shown.read()[row][&key].plain());
    let set = move |event| {
        let columns = &asked.question.get_value().columns;
        asked.set(table::with_cell(columns, &asked.given.get(), (row, at), &event_target_value(&event)));
        problem.set(String::new());
    };
    let paste = move |event: web_sys::ClipboardEvent| {
        let text = event
            .unchecked_ref::<web_sys::ClipboardEvent>()
            .clipboard_data()
            .and_then(|data| data.get_data("text/plain").ok());
        if let Some(text) = text.filter(|text| paste::is_grid(text)) {
            event.prevent_default();
            let pasted = paste::into_table(&asked.question.read_value().columns, &asked.given.get(), (row, at), &text);
            problem.set(pasted.map(|table| asked.set(table)).err().unwrap_or_default());
        }
    };
    let is_invalid = move || {
        (is_number && !typed.read().trim().is_empty() && answer::number(&typed.read()).is_err()).then_some("true")
    };
    let input = view! { <input type="text" dir="auto" autocomplete="off" class:number=is_number aria-label=label aria-invalid=is_invalid prop:value=typed on:input=set on:paste=paste /> };
    all([input.into_any(), when(is_number, || live(move || super::question::reading(&typed.read())))])
}
