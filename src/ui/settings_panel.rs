//! The rest of the lab's settings, folded away until asked for.

use super::app::App;
use super::widgets::*;
use crate::json::{self, Json};
use crate::lab::{CallStyle, Lab};
use leptos::prelude::*;

pub fn view(app: App) -> AnyView {
    fold("panel more", span("", "Instructions and limits"), move || {
        group("stack", [crate::panel!(panels, fields, app)])
    })
}

fn fields(app: App) -> AnyView {
    let style = move |style| move || app.work.read().lab.call_style == style;
    let number =
        move |label, key, placeholder| checked(app, Field { placeholder, when_done: true, ..Field::new(label) }, key);
    let text = move |label, rows, own: fn(&mut Lab) -> &mut String, read: fn(&Lab) -> &String| {
        Field { rows, ..Field::new(label) }
            .view(move || read(&app.work.read().lab).clone(), move |typed| app.edit(|work| *own(&mut work.lab) = typed))
    };
    let styles = [
        ("native", "Native: the tools field"),
        ("text", "Text: calls written as plain text"),
        ("react", "ReAct: one act tool"),
    ];
    let native = move || {
        let parallel = [("", "Not sent (allowed)"), ("true", "Allowed"), ("false", "One call at a time")];
        let tool_choice = move || {
            let mut choices =
                options(&[("", "Not sent (auto)"), ("auto", "auto"), ("none", "none"), ("required", "required")]);
            choices.extend(app.work.read().settings().tools.iter().map(|tool| (tool.id().into(), tool.name.clone())));
            chosen(app, "Tool choice", "tool_choice", choices)
        };
        all([
            keyed(
                move || app.work.read().settings().tools.iter().map(|tool| format!("{} ", tool.name)).collect(),
                tool_choice,
            ),
            chosen(app, "Parallel calls", "parallel_tool_calls", options(&parallel)),
        ])
    };
    let tool_prompt = move || {
        let field = text("How the tools are described", 7, |lab| &mut lab.tool_prompt, |lab| &lab.tool_prompt);
        all([field, hint("This is added to the system prompt. {tools} becomes the list of tools.")])
    };
    let thought = move || {
        toggle(
            Toggle::Checkbox,
            "Ask for a thought before each action",
            move || app.work.read().lab.thought,
            move |on| app.edit(|work| work.lab.thought = on),
        )
    };
    all([
        text("System prompt", 4, |lab| &mut lab.system, |lab| &lab.system),
        chosen(app, "Call style", "call_style", options(&styles)),
        show(style(CallStyle::Native), native),
        show(style(CallStyle::Text), tool_prompt),
        show(style(CallStyle::React), thought),
        group(
            "pairs",
            [
                number("Turn limit", "max_turns", ""),
                number("Temperature", "temperature", "Not sent"),
                number("Token limit", "max_tokens", "Not sent"),
                number("Tool time-out (s)", "tool_timeout", ""),
                number("Reply time-out (s)", "reply_timeout", ""),
            ],
        ),
        text("Title", 1, |lab| &mut lab.title, |lab| &lab.title),
    ])
}

pub fn tool_approval(app: App) -> AnyView {
    let modes =
        [("auto", "Run it"), ("ask", "Pause, and let me decide"), ("by-hand", "Leave the program's whole job to me")];
    chosen(app, "When the model asks for a tool", "run_tools", options(&modes))
}

fn setting(app: App, key: &str) -> String {
    json::to_value(&app.work.read().lab)[key].plain().trim_end_matches(".0").into()
}

fn change(app: App, key: &str, typed: &str) -> Result<(), String> {
    let lab = app.work.read().lab.with_setting(key, typed)?;
    app.edit(|work| work.lab = lab);
    Ok(())
}

/// Held to the same rule as the lab file's key.
pub fn checked(app: App, field: Field, key: &'static str) -> AnyView {
    let problem = RwSignal::new(String::new());
    let set = move |typed: String| {
        problem.set(change(app, key, &typed).err().map(|reason| reason + " It is unchanged.").unwrap_or_default())
    };
    all([field.view(move || setting(app, key), set), alert(move || problem.get())])
}

fn chosen(app: App, label: &str, key: &'static str, choices: Vec<(String, String)>) -> AnyView {
    select(label, choices, move || setting(app, key), move |value| app.report(change(app, key, &value)))
}
