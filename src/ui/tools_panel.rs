//! The tools: a switch for each, what the model is told about it, and a form that runs it with no model.

use super::app::App;
use super::widgets::*;
use super::{schema_form, timeline};
use crate::browser;
use crate::json;
use crate::lab::CallStyle;
use crate::protocol::Call;
use crate::run::react;
use crate::tools::{self, BuiltIn, Fault, Job, ToolResult, samples};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(app: App) -> AnyView {
    let uses_samples = move || app.work.read().sample_weather;
    let samples = move || {
        let text = format!("The weather tools give made-up samples for {}.", samples::DATE);
        group(
            "notice",
            [
                paragraph("", &text),
                button("Use live weather", "", move || app.edit(|work| work.sample_weather = false)),
            ],
        )
    };
    group(
        "panel",
        [heading("Tools"), all(tools::BUILT_IN.iter().map(|tool| row(app, tool))), show(uses_samples, samples)],
    )
}

fn row(app: App, tool: &'static BuiltIn) -> AnyView {
    let (name, spec) = (tool.name, tool.spec());
    let is_on = move || app.work.read().lab.tools.iter().any(|own| own == name);
    let fits_react = react::sole_parameter(&spec).is_some();
    let is_left_out = move || !fits_react && is_on() && app.work.read().lab.call_style == CallStyle::React;
    group(
        "tool",
        [
            toggle(Toggle::Switch, name, is_on, move |on| app.edit(|work| work.lab.switch_tool(name, on))),
            hint(&spec.description),
            show(is_left_out, || paragraph("note", "Not offered: the react style takes only tools with one argument.")),
            fold("more try", all([span("", "Try it"), span("unseen", &format!(": {name}"))]), move || {
                deferred(crate::on_demand!(panels, fn(App, &BuiltIn) -> AnyView, try_it), move |view| view(app, tool))
            }),
        ],
    )
}

fn try_it(app: App, tool: &BuiltIn) -> AnyView {
    let (arguments, tool) = (RwSignal::new(tool.example.to_string()), tool.spec());
    let (outcome, is_busy) = (RwSignal::new(None::<ToolResult>), RwSignal::new(false));
    let (name, schema, form) =
        (tool.name.clone(), json::pretty(&json::to_value(&tool)), schema_form::view(tool.clone(), arguments));
    let call = move || {
        let admitted = Job::admit(std::slice::from_ref(&tool), &Call::new("", &tool.name, arguments.get()));
        let work = app.work.get();
        is_busy.set(true);
        spawn_local(async move {
            let result = match admitted {
                Ok(job) => browser::tools::run(&job, &work).await,
                Err(reason) => ToolResult::error(Fault::Refused, &reason),
            };
            outcome.try_set(Some(result));
            is_busy.try_set(false);
        });
    };
    let shown = live(move || {
        outcome.with(|result| {
            result.as_ref().map_or_else(nothing, |result| timeline::result::card(&name, result, nothing()))
        })
    });
    group(
        "stack",
        [
            form,
            button_if("Call it", "", move || !is_busy.get(), call),
            view! { <div class="outcome" aria-live="polite">{shown}</div> }.into_any(),
            hint("What the model is told:"),
            code(schema),
        ],
    )
}
