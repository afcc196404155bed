//! An experiment's questions, variants and checks. They are settings of the lab.

use crate::insight::check::describe;
use crate::insight::experiment::changed_settings;
use crate::json::{self, Json, Value};
use crate::lab::questions::QuestionEditor;
use crate::object;
use crate::ui::app::App;
use crate::ui::settings_panel::checked;
use crate::ui::widgets::*;
use leptos::prelude::*;

pub fn view(app: App) -> AnyView {
    let questions = Field { rows: 3, placeholder: "One a line. Empty: the prompt.", ..Field::new("Questions") };
    let number = move |label, key| checked(app, Field { when_done: true, ..Field::new(label) }, key);
    let variants = move || app.work.read().lab.variant.len();
    let checks = move || {
        let remove = move |position| remove_button(move || app.edit(|work| drop(work.lab.check.remove(position))));
        all(app.work.read().lab.check.iter().enumerate().map(|(position, check)| {
            group("head", [span("", &format!("Passes if {}", describe(check))), remove(position)])
        }))
    };
    let (editor, typed) = app
        .work
        .with(|work| (RwSignal::new(QuestionEditor::new(&work.lab)), RwSignal::new(QuestionEditor::text(&work.lab))));
    let set_questions = move |text: String| {
        app.edit(|work| editor.write().apply(&mut work.lab, &text));
        typed.set(text);
    };
    let dropped = move || match editor.read().dropped_checks(&app.work.read().lab) {
        0 => nothing(),
        number => paragraph(
            "note",
            &format!(
                "Removed with a question: {}. Put the question back to undo that.",
                crate::words::count(number, "check")
            ),
        ),
    };
    group(
        "stack",
        [
            questions.view(move || typed.get(), set_questions),
            announced(live(dropped)),
            group("pairs", [number("Repeats", "repeats"), number("Runs at a time", "concurrency")]),
            paragraph("title", "Variants"),
            hint(
                "Set up the tools and their descriptions in the settings, then add them here. Change them and add them again for the next variant. A variant uses the lab's model until you give it its own.",
            ),
            keyed(move || variants().to_string(), move || all((0..variants()).map(|position| variant(app, position)))),
            button("Add the current settings as a variant", "", move || app.edit(|work| work.lab.add_variant())),
            paragraph("title", "Checks"),
            live(checks),
            more("Add a check", move || new_check(app)),
        ],
    )
}

/// The next entry's button moves under the pointer, and must not take the second half of a double click.
fn remove_button(remove: impl Fn() + 'static) -> AnyView {
    let press = move |event: web_sys::MouseEvent| {
        if event.detail() < 2 {
            remove();
        }
    };
    view! { <button type="button" class="quiet" on:click=press>"Remove"</button> }.into_any()
}

fn variant(app: App, position: usize) -> AnyView {
    let own = move || app.work.read().lab.variant.get(position).cloned().unwrap_or_default();
    let varied = move || app.work.read().lab.varied(&own()).unwrap_or_default();
    let set = move |key: &str, value: Value| {
        app.edit(|work| work.lab.variant.get_mut(position).map_or((), |variant| variant.set(key, value)))
    };
    let keep_model = move |model: Option<crate::protocol::Model>| match model {
        Some(model) => set("model", json::to_value(&model)),
        None => app.edit(|work| drop(work.lab.variant.get_mut(position).map(|variant| variant.unset("model")))),
    };
    let set_model = move |typed: String| {
        keep_model((!typed.trim().is_empty()).then(|| varied().model.unwrap_or_default().renamed(&typed)))
    };
    let differences = move || match changed_settings(&varied(), &app.work.read().lab)[..] {
        [] => nothing(),
        ref keys => hint(&format!("Differs from the lab in: {}", keys.join(", "))),
    };
    let tools = move || {
        let (lab, found) = (varied(), app.work.read().found.clone());
        let names = crate::tools::toolset::offered(&lab, &found).into_iter().map(|tool| {
            if lab.tool[tool.id()]["description"].is_string() {
                format!("{} (\"{}\")", tool.name, crate::words::excerpt(&tool.description, 60))
            } else {
                tool.name
            }
        });
        hint(&format!(
            "Tools: {}",
            Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty()).unwrap_or("none".into())
        ))
    };
    group(
        "draft-call stack",
        [
            group(
                "pairs",
                [
                    Field::new("Variant's name")
                        .view(move || own()["name"].plain(), move |typed| set("name", typed.into())),
                    Field { when_done: true, ..Field::new("Variant's model") }
                        .view(move || varied().model.unwrap_or_default().name, set_model),
                ],
            ),
            toggle(
                Toggle::Checkbox,
                "Always use this model and its server",
                move || own().get("model").is_some(),
                move |on| keep_model(varied().model.filter(|_| on)),
            ),
            Field { rows: 2, ..Field::new("Variant's system prompt") }
                .view(move || varied().system, move |typed| set("system", typed.into())),
            live(differences),
            group(
                "head",
                [live(tools), remove_button(move || app.edit(|work| drop(work.lab.variant.remove(position))))],
            ),
        ],
    )
}

fn new_check(app: App) -> AnyView {
    let [kind, value, arguments, question, problem] =
        ["called", "", "", "", ""].map(|text| RwSignal::new(text.to_string()));
    let field = |label, placeholder, own: RwSignal<String>| {
        Field { placeholder, ..Field::new(label) }.view(move || own.get(), move |typed| own.set(typed))
    };
    let add = move || -> Result<(), String> {
        let typed = |own: RwSignal<String>| Some(own.get().trim().to_string()).filter(|text| !text.is_empty());
        let mut check = object! {"question": typed(question).map(|number| number.parse::<u32>().ok().filter(|number| *number > 0).ok_or("Give the question's number, from 1.")).transpose()?};
        check.set(
            &kind.get(),
            if kind.get() == "no_call" {
                true.into()
            } else {
                typed(value).ok_or("Fill in what to check for.")?.into()
            },
        );
        if let Some(text) = typed(arguments).filter(|_| kind.get() == "called") {
            check.set(
                "arguments",
                json::parse(&text)
                    .ok()
                    .filter(|value| value.is_object() && !text.contains("null"))
                    .ok_or("The arguments must be a JSON object, without null.")?,
            );
        }
        let mut lab = app.work.get().lab;
        lab.check.push(check);
        lab.check_experiment().map_err(|fault| fault.message)?;
        app.edit(|work| work.lab = lab);
        Ok(())
    };
    let kinds = options(&[
        ("called", "This tool is called"),
        ("no_call", "No tool is called"),
        ("answer_contains", "The answer contains this"),
    ]);
    let details = move || match kind.get().as_str() {
        "called" => group(
            "pairs",
            [
                field("Tool", "get_weather", value),
                field("With these arguments", "Any, or {\"city\": \"Seoul\"}", arguments),
            ],
        ),
        "no_call" => nothing(),
        _ => field("Words", "", value),
    };
    group(
        "stack",
        [
            group(
                "pairs",
                [
                    select("A run passes if", kinds, move || kind.get(), move |chosen| kind.set(chosen)),
                    field("For question number", "All", question),
                ],
            ),
            keyed(move || kind.get(), details),
            alert(move || problem.get()),
            button("Add this check", "", move || problem.set(add().err().unwrap_or_default())),
        ],
    )
}
