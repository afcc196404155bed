//! A tool's result drawn for people, with the exact text one click away.

use crate::json::Json;
use crate::tools::{Fault, ToolResult, open_meteo};
use crate::ui::widgets::*;
use crate::words::duration;
use leptos::prelude::*;

pub fn card(tool: &str, result: &ToolResult, title: AnyView) -> AnyView {
    framed(tool, result, [title, body(tool, result), nothing()])
}

pub fn framed(tool: &str, result: &ToolResult, [title, body, action]: [AnyView; 3]) -> AnyView {
    let fault = result.fault.map_or("", |fault| match fault {
        Fault::Refused => "Error: refused",
        Fault::Failed | Fault::Unavailable => "Error",
        Fault::TimedOut => "Error: timed out",
        Fault::Stopped => "Stopped",
    });
    let head = [
        title,
        span("badge error", fault),
        span("badge", if result.cached { "Cached" } else { "" }),
        span("badge script", if result.sample { "Sample" } else { "" }),
        span("facts", &result.ms.map(|ms| duration(ms.into())).unwrap_or_default()),
    ];
    let is_live_weather = open_meteo::serves(tool) && !result.sample && !result.note.is_empty();
    let credit =
        when(is_live_weather, || group("hint", [link("https://open-meteo.com/", "Weather data by Open-Meteo.com")]));
    let exact = result.content.clone();
    group(
        if result.fault.is_some() { "card program result failed" } else { "card program result" },
        [
            group("head", head),
            body,
            hint(&result.note),
            when(!result.output.is_empty(), || {
                group("printed", [span("who", "Printed"), long_text("exact", result.output.trim_end())])
            }),
            group("foot", [credit, when(result.is_json, || more("Exact text", move || code(exact.clone()))), action]),
        ],
    )
}

/// The result of the react style's `finish`.
pub fn final_answer(result: &ToolResult) -> AnyView {
    match result.value()["answer"].as_str() {
        Some(answer) => all([hint("Final answer"), markdown(answer)]),
        None => body("", result),
    }
}

pub fn body(tool: &str, result: &ToolResult) -> AnyView {
    let value = result.value();
    match tool {
        _ if result.fault.is_some() => long_text("plain", &value.get("error").unwrap_or(&value).plain()),
        _ if result.is_json => {
            let (tool, result) = (tool.to_string(), result.clone());
            deferred(crate::on_demand!(extras, fn(&str, &ToolResult) -> AnyView, super::rich::view), move |view| {
                view(&tool, &result)
            })
        }
        _ => long_text(if result.content.len() < 40 { "plain reading" } else { "plain" }, &result.content),
    }
}
