//! The rows that only a student's own loop makes.

use super::{result, turn};
use crate::json::{Json, Value};
use crate::lab::CallStyle;
use crate::run::{Exit, Item, Row, Step};
use crate::ui::widgets::*;
use leptos::prelude::*;

pub fn view(row: &Row) -> AnyView {
    let card = |class, title: &str, content| group(class, [group("head", [span("role", title)]), content]);
    let step = match &row.item {
        Item::OwnMessages(added) if added.is_empty() => {
            return card("card program", "Your loop adds no message", nothing());
        }
        Item::OwnMessages(added) => return card("card program", "Your loop adds to messages", messages(added)),
        Item::Loop(step) => step,
        _ => return nothing(),
    };
    let named = |mistakes: &[String]| {
        when(!mistakes.is_empty(), || {
            card("card setback", "Mistake in your loop", all(mistakes.iter().map(|text| paragraph("", text))))
        })
    };
    match &**step {
        Step::Start => paragraph("aside", "Your own loop runs. What follows is what it really did."),
        Step::Create { mistakes, .. } => named(mistakes),
        Step::Execute { call, result } => {
            let title = all([
                span("role", "Your loop ran, though no call asked for it"),
                span("name", &call.name),
                turn::arguments(call, CallStyle::Native),
            ]);
            result::card(&row.settings.tool_id(call), result, title)
        }
        Step::Print(text) => card("card program", "Your loop printed", long_text("exact", text.trim_end())),
        Step::End { exit: Exit::Raised(traceback), .. } => {
            card("card failure", "Your loop failed", long_text("exact", traceback))
        }
        Step::End { mistakes, .. } => all([named(mistakes), paragraph("aside", "Your loop has ended.")]),
    }
}

/// Messages in the Chat Completions shape, one a line.
pub fn messages(list: &[Value]) -> AnyView {
    let line = |message: &Value| {
        let calls = message["tool_calls"].items().iter().map(|call| {
            format!(
                "\n{} {} ({})",
                call["function"]["name"].text(),
                call["function"]["arguments"].plain(),
                call["id"].text()
            )
        });
        let answers = message["tool_call_id"].as_str().map(|id| format!(" ({id})")).unwrap_or_default();
        let content = if message.is_object() { &message["content"] } else { message };
        let text = content.plain() + &calls.collect::<String>() + &answers;
        group("line", [span("who", message["role"].as_str().unwrap_or("no role")), long_text("plain", text.trim())])
    };
    group("seen", list.iter().map(line))
}
