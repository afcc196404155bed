//! A tool's result drawn for people, with the exact text one click away.

use crate::json::{Json, Value};
use crate::tools::{Fault, ToolResult, calculate, forecast, open_meteo};
use crate::ui::widgets::*;
use crate::words::duration;
use leptos::prelude::*;

pub fn card(tool: &str, result: &ToolResult, title: AnyView) -> AnyView {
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
    let exact = result.content.clone();
    group(
        if result.fault.is_some() { "card program result failed" } else { "card program result" },
        [
            group("head", head),
            body(tool, result),
            hint(&result.note),
            when(is_live_weather, || {
                group("hint", [link("https://open-meteo.com/", "Weather data by Open-Meteo.com")])
            }),
            when(result.is_json, || more("Exact text", move || code(exact.clone()))),
        ],
    )
}

fn body(tool: &str, result: &ToolResult) -> AnyView {
    let value = result.value();
    match tool {
        _ if result.fault.is_some() => long_text("plain", &value.get("error").unwrap_or(&value).plain()),
        _ if tool == forecast::TOOL.name && value["date"].is_string() => forecast(&value),
        _ if tool == calculate::TOOL.name && value["result"].is_number() => {
            long_text("plain reading", &format!("{} = {}", value["expression"].text(), value["result"]))
        }
        "finish" if value["answer"].is_string() => all([hint("Final answer"), markdown(value["answer"].text())]),
        _ if result.is_json => long_text("plain exact", &result.content),
        _ => long_text(if result.content.len() < 40 { "plain reading" } else { "plain" }, &result.content),
    }
}

fn forecast(day: &Value) -> AnyView {
    let figure = |label, key: &str, unit| {
        let text = if day[key].is_number() { format!("{}{unit}", day[key]) } else { "not available".into() };
        group("figure", [span("who", label), span(if day[key].is_number() { "reading" } else { "" }, &text)])
    };
    let figures = [
        figure("Low", "minimum_temperature_c", " °C"),
        figure("High", "maximum_temperature_c", " °C"),
        figure("Rain or snow", "maximum_precipitation_probability_percent", "%"),
    ];
    all([
        paragraph("title", &format!("{}, {}", day["city"].text(), day["date"].text())),
        group("figures", figures),
        hint(day["timezone"].text()),
    ])
}
