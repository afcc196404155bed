//! One tool opened up: a form that runs it with no model, its wording, and the schema that will be sent.

use super::app::App;
use super::tools_panel::Listed;
use super::widgets::*;
use super::{schema_form, timeline, tool_definition};
use crate::json::{self, Json, Value};
use crate::protocol::{self, Call};
use crate::run::text_style;
use crate::tools::{self, Fault, Job, Runs, ToolResult, ToolSpec, open_meteo, search, toolset};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(listed: Listed) -> AnyView {
    let Listed { app, tool, .. } = listed;
    let example =
        tools::find(&listed.id()).filter(|_| tool.read().runs == Runs::BuiltIn).map_or("{}", |own| own.example);
    let arguments = RwSignal::new(example.to_string());
    let form = keyed(move || tool.read().parameters.to_string(), move || schema_form::view(tool.get(), arguments));
    let is_defined = matches!(tool.read().runs, Runs::FixedText(_) | Runs::Person);
    group(
        "stack",
        [
            when(listed.id() == search::TOOL.name, || tavily_key(app)),
            form,
            caller(app, "Call it", move || listed.reworded(), move || arguments.get()),
            more("Edit its name and descriptions", move || wording(listed)),
            when(is_defined, || more("Edit its arguments and result", move || tool_definition::edit(app, listed.id()))),
            hint("What the model is told:"),
            live(move || code(json::pretty(&protocol::declare(&listed.reworded())["function"]))),
        ],
    )
}

/// A button that runs a tool through the same checks as a model's call, and the result.
pub fn caller(app: App, label: &str, tool: impl Live<ToolSpec> + Copy, arguments: impl Live<String>) -> AnyView {
    let (outcome, is_busy) = (RwSignal::new(None::<ToolResult>), RwSignal::new(false));
    let call = move || {
        let (tool, work) = (tool(), app.work.get());
        let admitted = Job::admit(std::slice::from_ref(&tool), &Call::new("", &tool.name, arguments()));
        is_busy.set(true);
        spawn_local(async move {
            let result = match admitted {
                Ok(job) => app.driver.toolbox.try_out(&job, &work).await,
                Err(reason) => ToolResult::error(Fault::Refused, &reason),
            };
            outcome.try_set(Some(result));
            is_busy.try_set(false);
        });
    };
    let shown = live(move || {
        let Some(result) = outcome.get() else { return nothing() };
        let id = untrack(tool).id().to_string();
        let is_down = open_meteo::serves(&id) && matches!(result.fault, Some(Fault::Unavailable | Fault::TimedOut));
        let offer = move || button("Switch to sample weather", "", move || app.edit(|work| work.sample_weather = true));
        all([
            timeline::result::card(&id, &result, nothing()),
            show(move || is_down && !app.work.read().sample_weather, offer),
        ])
    });
    all([button_if(label, "", move || !is_busy.get(), call), announced(shown)])
}

fn wording(listed: Listed) -> AnyView {
    let Listed { app, tool, first_entry } = listed;
    // A wording that matches the tool's own is no change, so that a script holds again once it is put back.
    let change = move |path: &[&str], typed: String, own: &str| {
        app.edit(|work| {
            set_or_clear(
                &mut work.lab.tool,
                &[&[listed.id().as_str()], path].concat(),
                Some(typed.as_str()).filter(|typed| *typed != own),
            )
        });
    };
    let problem = RwSignal::new(String::new());
    let rename = move |typed: String| {
        let checked = toolset::check_name(typed.trim()).map(|()| change(&["name"], typed.trim().into(), &listed.id()));
        problem.set(checked.err().unwrap_or_default());
    };
    let describe = move |typed| change(&["description"], typed, &tool.get().description);
    let argument = move |name: String| {
        let (label, key) = (format!("Description of {name}"), name.clone());
        let read = move |tool: ToolSpec, name: &str| tool.parameters["properties"][name]["description"].plain();
        Field { rows: 2, ..Field::new(&label) }.view(
            move || read(listed.reworded(), &name),
            move |typed| change(&["arguments", &key], typed, &read(tool.get(), &key)),
        )
    };
    let reset = move || {
        problem.set(String::new());
        app.edit(|work| {
            let (id, first) = (listed.id(), first_entry.get_value());
            if !toolset::is_defined(&work.lab.tool[&id]) {
                work.lab.tool.unset(&id);
                return;
            }
            // A defined tool has no wording but the lab's, so it goes back to how it came with the lab or was added.
            let earlier = work.original.tool.get(&id).filter(|entry| toolset::is_defined(entry)).unwrap_or(&first);
            let entry = toolset::draft::with_wording_of(&work.lab.tool[&id], earlier);
            work.lab.tool.set(&id, entry);
        });
    };
    group(
        "stack",
        [
            Field { when_done: true, ..Field::new("Name") }.view(move || listed.reworded().name, rename),
            alert(move || problem.get()),
            Field { rows: 3, ..Field::new("Description") }.view(move || listed.reworded().description, describe),
            each(move || tool.read().properties().map(|(name, _)| name.clone()).collect(), argument),
            button("Reset", "", reset),
        ],
    )
}

/// Clearing a value also takes away the tables that it leaves empty.
fn set_or_clear(table: &mut Value, path: &[&str], text: Option<&str>) {
    let [key, rest @ ..] = path else { return *table = text.into() };
    set_or_clear(table.slot(key), rest, text);
    if table[*key].is_null() || table[*key] == crate::object! {} {
        table.unset(key);
    }
}

fn tavily_key(app: App) -> AnyView {
    let keys = app.keys;
    let field = Field { is_secret: true, placeholder: "Empty: search Wikipedia", ..Field::new("Tavily key") };
    all([
        field.view(move || keys.typed(search::TAVILY), move |typed| keys.set(search::TAVILY, &typed)),
        hint("The key goes only to api.tavily.com. A script always searches Wikipedia."),
        show(
            move || !keys.typed(search::TAVILY).is_empty(),
            move || super::model_panel::remember(app, || search::TAVILY.into()),
        ),
    ])
}

/// Asks the person for the result of a tool that has no code.
pub fn question(app: App) -> AnyView {
    let (questions, typed) = (app.driver.toolbox.questions, RwSignal::new(String::new()));
    let asked = move || {
        let call = questions.read().first().map(|(job, _)| Call::new("", &job.tool.name, job.arguments.plain()));
        paragraph("exact", &call.map(|call| text_style::spell(&call)).unwrap_or_default())
    };
    let send = move || {
        if !questions.read().is_empty() {
            questions.write().remove(0).1.send(typed.get()).ok();
            typed.set(String::new());
        }
    };
    let field =
        Field { rows: 2, ..Field::new("The tool's result") }.view(move || typed.get(), move |text| typed.set(text));
    group(
        "card program stack",
        [
            paragraph("title", "You are the tool. What does this call return?"),
            live(asked),
            field,
            button("Send result", "primary", send),
        ],
    )
}
