//! The timeline's rows other than a reply: messages, requests, failures and changes.

use super::{item, turn};
use crate::browser::time;
use crate::json::{self, Json};
use crate::protocol::Wire;
use crate::run::{Author, Item, Recovery, Request, Row, Setback, Settings};
use crate::ui::app::App;
use crate::ui::connection;
use crate::ui::widgets::*;
use crate::words::{count, duration};
use leptos::prelude::*;
use std::sync::Arc;

pub fn view(app: App, position: usize) -> AnyView {
    let Some(row) = app.driver.run.read().rows().get(position).cloned() else { return nothing() };
    match &row.item {
        Item::Settings { before } => settings(before.as_deref(), &row.settings),
        Item::Message { text, author } => {
            let origin = if *author == Author::Program { "Reminder from the program" } else { "" };
            item(message("card user", "User", origin, text))
        }
        Item::Request { turn, request: sent } => item(request(app, position, *turn, sent, row.at)),
        Item::Turn(reply) => item(turn::view(app, position, &row, reply)),
        Item::Setback(setback) => item(failure(&row, setback.clone())),
        Item::Stop { partial } => item(all([unfinished(partial), paragraph("aside", "Stopped")])),
        Item::Loop(_) | Item::OwnMessages(_) => {
            item(deferred(crate::on_demand!(panels, fn(&Row) -> AnyView, super::own_loop::view), move |view| {
                view(&row)
            }))
        }
        Item::Fork => item(paragraph("aside", "Forked here from another run")),
    }
}

fn message(class: &'static str, role: &str, badge: &str, text: &str) -> AnyView {
    group(class, [group("head", [span("role", role), span("badge", badge)]), long_text("plain", text)])
}

fn settings(before: Option<&Settings>, now: &Settings) -> AnyView {
    let system = now.system_prompt();
    // A student's loop sends its own system message, or forgets to.
    let is_new = !system.is_empty()
        && now.lab.own_loop.trim().is_empty()
        && before.is_none_or(|before| before.system_prompt() != system);
    let changed = before.map_or(Vec::new(), |before| {
        let (old, new) = (json::to_value(&before.lab), json::to_value(&now.lab));
        let keys = new
            .fields()
            .filter(|(key, value)| old[*key] != **value && !["model", "script", "title"].contains(&key.as_str()));
        let who = (before.source != now.source || before.lab.model != now.lab.model).then(|| "who answers".to_string());
        who.into_iter().chain(keys.map(|(key, _)| key.clone())).collect()
    });
    all([
        when(!changed.is_empty(), || item(paragraph("aside", &format!("Changed: {}", changed.join(", "))))),
        when(is_new, || item(message("card system", "System", "", &system))),
    ])
}

fn request(app: App, position: usize, turn: u32, request: &Request, at: u64) -> AnyView {
    let summary = format!("request: {}, {} sent", count(request.messages, "message"), count(request.tools, "tool"));
    let destination = match request.url.as_str() {
        "" => "No server got this. It is what a model would have been sent.".into(),
        url => format!("POST {url}"),
    };
    fold("request", group("pill", [span("turn", &format!("Turn {turn}")), span("", &summary)]), move || {
        let body = json::pretty(&app.driver.run.read().request_body(position));
        group("sheet", [hint(&format!("{destination} · {}", time::moment(at))), code(body)])
    })
}

fn failure(row: &Row, setback: Arc<Setback>) -> AnyView {
    let Setback { failure, recovery } = &*setback;
    let words = connection::server_words(failure);
    let (class, text) = match recovery {
        Recovery::GiveUp => ("card failure", connection::explanation(failure, &row.settings.model())),
        Recovery::RetryAfterMs(ms) => (
            "card setback",
            all([
                paragraph("plain", &words),
                hint(&format!("The same request goes again after {}.", duration((*ms).into()))),
            ]),
        ),
        Recovery::Adapt(quirk) => (
            "card setback",
            all([
                paragraph("cause", &format!("Refused, so it is sent again {}.", quirk.remedy())),
                paragraph("plain", &words),
            ]),
        ),
    };
    let wire = failure.wire.as_deref().cloned();
    all([
        unfinished(&failure.partial),
        group(class, [text, wire.map_or_else(nothing, |wire| raw_stream("Raw response", wire))]),
    ])
}

fn unfinished(text: &str) -> AnyView {
    when(!text.is_empty(), || {
        message("card model unfinished", "Assistant", "Unfinished, and left out of the history", text)
    })
}

pub fn raw_stream(label: &str, wire: Wire) -> AnyView {
    when(!wire.stream.is_empty(), || more(label, move || code(wire.stream.clone())))
}
