//! The student's Python: functions that become tools, and a loop of their own.

use super::app::App;
use super::code_editor;
use super::widgets::*;
use crate::browser::time;
use crate::json::Json;
use crate::lab::{LOOP_STARTER, Lab};
use crate::tools::{ToolSpec, toolset};
use crate::{json, panel, protocol};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

/// A pause in typing after which the code is read again.
const PAUSE_MS: u32 = 350;

const EXAMPLE: &str = r#"def count_letter(word: str, letter: str) -> int:
    """Count how often a letter occurs in a word.

    Args:
        word: The word to look in.
        letter: One letter.
    """
    return word.lower().count(letter.lower())
"#;

pub fn view(app: App) -> AnyView {
    keep_schemas_current(app);
    let has_python = move || !app.work.read().original.python.is_empty();
    let has_loop = move || !app.work.read().lab.own_loop.trim().is_empty();
    let loop_title =
        move || span("", if has_loop() { "Write the loop yourself (on)" } else { "Write the loop yourself" });
    keyed(
        move || app.work.read().original.python.clone() + &app.work.read().original.own_loop,
        move || {
            all([
                fold_from(has_python() && !has_loop(), "panel more wide", span("", "Python tools"), move || {
                    panel!(panels, functions, app)
                }),
                fold_from(has_loop(), "panel more wide", live(loop_title), move || panel!(panels, own_loop, app)),
            ])
        },
    )
}

/// Only the editors for the code that the lab came with, for a lesson.
pub fn written(app: App, original: &Lab) -> AnyView {
    keep_schemas_current(app);
    all([
        when(!original.python.is_empty(), || panel!(panels, functions, app)),
        when(!original.own_loop.is_empty(), || panel!(panels, own_loop, app)),
    ])
}

/// The tool list needs the schemas whether or not the editor is open.
fn keep_schemas_current(app: App) {
    let code = Memo::new(move |_| format!("{} {}", app.generation.get(), app.work.read().lab.python));
    Effect::new(move |first: Option<()>| {
        let seen = code.get();
        spawn_local(async move {
            time::sleep(if first.is_none() { 0 } else { PAUSE_MS }).await;
            let work = app.work.get_untracked();
            if code.try_get_untracked() == Some(seen) {
                match app.driver.toolbox.read_python(&work).await {
                    Ok(found) => app.learn_python(&work.lab.python, found),
                    Err(reason) => app.problem.set(reason),
                }
            }
        });
    });
}

fn functions(app: App) -> AnyView {
    let code = move || app.work.read().lab.python.clone();
    let set = move |typed| app.edit(|work| work.lab.python = typed);
    let found = Memo::new(move |_| app.work.read().found.clone());
    let schemas = move || {
        let tools = found.get().python.into_iter().map(|tool| toolset::reworded(&app.work.read().lab, &tool));
        all(tools.map(schema))
    };
    let start = move || button("Start from an example", "", move || set(EXAMPLE.into()));
    group(
        "stack",
        [
            hint(
                "Each public function becomes a tool. Its schema comes from its type hints and docstring. No code runs until you press a button.",
            ),
            show(move || code().trim().is_empty(), start),
            group(
                "beside",
                [
                    code_editor::view("Python code", code, set),
                    group(
                        "stack",
                        [
                            live(move || hint(&app.driver.toolbox.loading.read())),
                            announced(live(move || {
                                found.with(|found| {
                                    all([&found.python_error]
                                        .into_iter()
                                        .chain(&found.python_notes)
                                        .map(|text| paragraph("note", text)))
                                })
                            })),
                            live(schemas),
                        ],
                    ),
                ],
            ),
        ],
    )
}

/// What the model is told about one function.
fn schema(tool: ToolSpec) -> AnyView {
    let argument = |(name, rule): (&String, &json::Value)| {
        let kind = rule.get("enum").map_or_else(|| crate::schema::types(rule).join(" or "), json::write);
        let is_required = tool.parameters["required"].items().contains(&name.as_str().into());
        let kind = format!(
            "{}{}",
            if kind.is_empty() { "any type" } else { &kind },
            if is_required { "" } else { ", optional" }
        );
        all([group("line", [span("exact", name), span("who", &kind)]), hint(rule["description"].text())])
    };
    let exact = json::pretty(&protocol::declare(&tool)["function"]);
    let description =
        if tool.description.is_empty() { "No docstring: the model gets only the name." } else { &tool.description };
    group(
        "card model",
        [
            group("head", [span("name", &tool.name)]),
            hint(description),
            all(tool.properties().map(argument)),
            more("Schema as JSON", move || code(exact.clone())),
        ],
    )
}

fn own_loop(app: App) -> AnyView {
    let code = move || app.work.read().lab.own_loop.clone();
    let is_on = move || !code().trim().is_empty();
    // Switching off puts the code aside, so that nothing written is lost.
    let switch = move |on| {
        app.edit(|work| {
            std::mem::swap(&mut work.lab.own_loop, &mut work.shelved_loop);
            match (on, work.lab.own_loop.trim().is_empty()) {
                (true, true) => work.lab.own_loop = LOOP_STARTER.into(),
                (false, _) => work.lab.own_loop.clear(),
                _ => {}
            }
        });
    };
    // Emptying the editor switches the loop off, and must not take the editor away.
    let is_editing =
        Memo::new(move |was: Option<&bool>| is_on() || was == Some(&true) && app.work.read().shelved_loop.is_empty());
    group(
        "stack",
        [
            toggle(Toggle::Switch, "Run my loop in place of Glassloop's", is_on, switch),
            hint(
                "Your requests go out through the page, so your code never sees the key. The timeline draws what it really does, mistakes included.",
            ),
            show(
                move || is_editing.get(),
                move || code_editor::view("Your loop", code, move |typed| app.edit(|work| work.lab.own_loop = typed)),
            ),
        ],
    )
}
