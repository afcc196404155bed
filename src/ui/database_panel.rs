//! The database behind `run_sql`: its tables as they were read, your own files, and a console.

use super::app::{App, Place};
use super::widgets::*;
use super::{settings_panel, timeline, tool_details};
use crate::browser::{database, describe, time};
use crate::json::{Json, Value};
use crate::limits::DATA_FILE;
use crate::object;
use crate::tools::{Job, ToolResult, sql};
use crate::words::count;
use js_sys::{JsString, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

/// WHATWG labels. A lab file can name any other.
const ENCODINGS: [(&str, &str); 8] = [
    ("", "UTF-8"),
    ("euc-kr", "Korean (CP949, EUC-KR)"),
    ("windows-1252", "Western European (Windows-1252)"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("gbk", "Simplified Chinese (GBK)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("windows-1251", "Cyrillic (Windows-1251)"),
    ("utf-16le", "UTF-16"),
];

pub fn view(app: App, is_open: bool) -> AnyView {
    // A run goes ahead without a refused file, so that must show while the panel is closed.
    let has_refusal = move || app.work.read().found.tables.items().iter().any(sql::is_refused);
    let title = all([span("", "Database"), show(has_refusal, || span("", " · a file was not read"))]);
    fold_from(is_open, "panel more wide database", title, move || crate::panel!(panels, content, app))
}

pub fn take(app: App, files: Vec<web_sys::File>) {
    spawn_local(async move {
        for file in files {
            let name = file.name();
            let is_page_file = [".toml", ".json"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending));
            let outcome =
                if is_page_file { super::file_menu::open_file(app, &file).await } else { add(app, &file).await };
            if let Err(reason) = outcome {
                app.problem.set(super::opening::cannot_open(&name, &reason));
            }
        }
    });
}

async fn add(app: App, file: &web_sys::File) -> Result<(), String> {
    DATA_FILE.check(file.size() as usize)?;
    let start = JsFuture::from(file.slice_with_i32_and_i32(0, 16).map_err(describe)?.array_buffer()).await;
    let name = composed(&file.name());
    sql::check_data_file(&name, &Uint8Array::new(&start.map_err(describe)?).to_vec())?;
    let (id, stored) = app.store().keep_file(file).await;
    if let Err(reason) = stored {
        app.problem.set(format!("{name} works now, but will be gone after a reload. {reason}"));
    }
    let mut replaced = None;
    app.edit(|work| {
        // It takes the place of a file of that name which the lab names, in whatever folder.
        let named = work.lab.data.iter().find(|own| composed(own).rsplit('/').next() == Some(&name)).cloned();
        work.lab.data.extend(named.is_none().then(|| name.clone()));
        let name = named.unwrap_or(name);
        replaced = work.files.unset(&name);
        work.files.set(&name, id.into());
        work.lab.switch_tool(&sql::TOOL.spec(), true);
    });
    app.find("details.database").map(|panel| panel.set_attribute("open", ""));
    release(app, replaced);
    Ok(())
}

/// macOS gives a Korean name in pieces, which would not equal the same name in a lab.
fn composed(name: &str) -> String {
    JsString::from(name).normalize("NFC").into()
}

/// Deletes a stored file that this lab no longer names, unless another conversation does.
fn release(app: App, id: Option<Value>) {
    let Some(id) = id else { return };
    spawn_local(async move {
        // The change is saved first, or the file would still count as used.
        time::sleep(0).await;
        app.store().drop_unused(&object! {"file": id}).await.ok();
    });
}

fn content(app: App) -> AnyView {
    let tables = RwSignal::new(Value::Null);
    let print = Memo::new(move |_| app.work.read().database_print());
    Effect::new(move |_: Option<()>| {
        let (wanted, work) = (print.get(), app.work.get_untracked());
        tables.set(Value::Null);
        spawn_local(async move {
            let outcome = database::contents(app.driver.toolbox, &work).await;
            if print.try_get_untracked() == Some(wanted) {
                let found = outcome.unwrap_or_else(|reason| vec![object! {"refusal": reason}].into());
                app.work.write().found.tables = found.clone();
                tables.set(found);
            }
        });
    });
    let refusals = move || {
        let tables = tables.read();
        tables.items().iter().filter_map(|table| table["refusal"].as_str()).collect::<Vec<_>>().join(" ")
    };
    let asks_encoding = move || {
        let lab = &app.work.read().lab;
        lab.encoding.is_some() && !lab.data.is_empty()
            || tables.read().items().iter().any(|table| table["is_encoding"] == true)
    };
    let picker = file_button("Add CSV or SQLite files…", Pick::Many, move |files| take(app, files));
    let shop = move || {
        let seed = settings_panel::checked(app, Field { when_done: true, ..Field::new("Seed") }, "seed");
        all([
            hint(
                "A made-up sample shop. Sales are quantity × unit_price of completed orders. Each seed gives other figures.",
            ),
            group("pairs", [seed]),
        ])
    };
    let query = RwSignal::new(String::new());
    let console = Field { rows: 4, placeholder: "SELECT …", ..Field::new("Your own query") }
        .view(move || query.get(), move |typed| query.set(typed));
    group(
        "stack",
        [
            show(move || app.work.read().lab.data.is_empty(), shop),
            each(move || app.work.read().lab.data.clone(), move |name| file_row(app, name)),
            group(
                "head",
                [
                    picker,
                    hint(if app.place == Place::Playground {
                        "Or drop them on the page. They stay in this browser."
                    } else {
                        "They stay in this browser."
                    }),
                ],
            ),
            alert(refusals),
            show(asks_encoding, move || encoding_chooser(app)),
            live(move || hint(&app.driver.toolbox.loading.read())),
            live(move || {
                all(tables
                    .read()
                    .items()
                    .iter()
                    .filter(|table| !sql::is_refused(table))
                    .map(|table| table_row(app, table)))
            }),
            group("console", [console]),
            tool_details::caller(app, "Query", || sql::TOOL.spec(), move || object! {"query": query.get()}.plain()),
        ],
    )
}

fn encoding_chooser(app: App) -> AnyView {
    let chosen = move || app.work.read().lab.encoding.clone().unwrap_or_default();
    let (mut choices, own) = (options(&ENCODINGS), untrack(chosen));
    if choices.iter().all(|(label, _)| *label != own) {
        choices.push((own.clone(), own));
    }
    let choose = move |label: String| app.edit(|work| work.lab.encoding = Some(label).filter(|own| !own.is_empty()));
    select("Encoding of the CSV files", choices, chosen, choose)
}

fn file_row(app: App, name: String) -> AnyView {
    let own = name.clone();
    let remove = move || {
        let mut id = None;
        app.edit(|work| {
            work.lab.data.retain(|other| *other != own);
            id = work.files.unset(&own);
        });
        release(app, id);
    };
    // A lesson's questions are about its own data.
    let is_fixed = app.place == Place::Lesson && app.work.read().original.data.contains(&name);
    group("head", [span("exact", &name), when(!is_fixed, || button("Remove", "quiet", remove))])
}

fn table_row(app: App, table: &Value) -> AnyView {
    let rows = table["rows"].as_u64().map_or("view".into(), |rows| count(rows as usize, "row"));
    let job = Job {
        tool: sql::TOOL.spec(),
        arguments: object! {"query": format!("SELECT * FROM {} LIMIT 12", table["name"].text())},
    };
    let first_rows = move || {
        let (result, job, work) = (RwSignal::new(None::<ToolResult>), job.clone(), app.work.get());
        spawn_local(async move { drop(result.try_set(Some(app.driver.toolbox.run(&job, &work).await))) });
        live(move || result.get().map_or_else(nothing, |result| timeline::rich::view("", &result)))
    };
    // Your own data is shown at once, as it was read.
    let is_own = table["rows"].is_number()
        && app.work.with_untracked(|work| !work.lab.data.is_empty() && work.found.tables.items().len() <= 4);
    let summary = all([span("exact", &sql::signature(table)), span("", &format!(" · {rows}"))]);
    all([
        fold_from(is_own, "more table-row", summary, first_rows),
        all(table["notes"].items().iter().map(|note| paragraph("note", note.text()))),
    ])
}
