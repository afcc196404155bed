//! What the model sees: each request whole, with what is new since the one before, and switches that leave things out.

use crate::json::{self, Json, Value};
use crate::protocol;
use crate::run::{Author, Item, Run};
use crate::ui::app::App;
use crate::ui::widgets::*;
use crate::words::{count, excerpt};
use leptos::prelude::*;

pub fn view(app: App) -> AnyView {
    let run = app.driver.run;
    // The rows of the requests that were answered. One step past them is the request that would go next.
    let sent = Memo::new(move |_| {
        let run = run.read();
        let is_request = |row: &usize| matches!(run.rows()[*row].item, Item::Request { .. });
        let answered = run.rows().iter().enumerate().filter(|(_, row)| matches!(row.item, Item::Turn(_)));
        answered.filter_map(|(turn, _)| (0..turn).rev().find(is_request)).collect::<Vec<_>>()
    });
    let position = RwSignal::new(sent.read().len().saturating_sub(1));
    let label = move || match (position.get(), sent.read().len()) {
        (position, turns) if position < turns => format!("Turn {} of {turns}", position + 1),
        _ => "The next request, not yet sent".into(),
    };
    let request = move || {
        let body = |position: usize| sent.read().get(position).map(|row| run.read().request_body(*row));
        let before = position.get().checked_sub(1).and_then(body).unwrap_or_default();
        match body(position.get()).or_else(|| run.read().preview(&app.work.read().settings(), &app.prompt())) {
            Some(body) => parts(&before, &body),
            None => hint("Your loop makes each request, so the next one is not known yet."),
        }
    };
    let slider = view! {
        <label class="field">
            <span>{label}</span>
            <input type="range" aria-label="Turn" aria-valuetext=label min="0" max=move || sent.read().len().to_string()
                prop:value=move || position.get().to_string()
                on:input=move |event| position.set(event_target_value(&event).parse().unwrap_or(0)) />
        </label>
    };
    let show_next = move || position.set(sent.read().len());
    let set_history = move |off: bool| {
        app.edit(|work| work.lab.history = !off);
        show_next();
    };
    all([
        hint(
            "A model remembers nothing. Each request holds all that it will know, so the program sends everything again.",
        ),
        slider.into_any(),
        toggle(Toggle::Switch, "Leave out the history", move || !app.work.read().lab.history, set_history),
        more("Leave out single messages", move || live(move || switches(app, &run.read(), show_next))),
        live(request),
    ])
}

fn switches(app: App, run: &Run, changed: impl Live<()> + Copy) -> AnyView {
    let switches = run.rows().iter().filter_map(|row| {
        let label = match &row.item {
            Item::Message { text, author } => {
                format!("{}: {}", if *author == Author::Program { "Reminder" } else { "User" }, excerpt(text, 80))
            }
            Item::Turn(turn) if turn.slots.is_empty() => {
                format!("Assistant: {}", excerpt(&turn.reply.content.text, 80))
            }
            Item::Turn(turn) => format!("Turn {}: {} and what came back", turn.number, count(turn.slots.len(), "call")),
            _ => return None,
        };
        let event = row.event;
        let set = move |is_sent: bool| {
            app.edit(|work| {
                work.omitted.retain(|own| *own != event);
                work.omitted.extend((!is_sent).then_some(event));
            });
            changed();
        };
        Some(toggle(Toggle::Checkbox, &label, move || !app.work.read().omitted.contains(&event), set))
    });
    all([
        hint("Untick a message to leave it out. The latest user message and what follows it are always sent."),
        all(switches),
    ])
}

fn parts(before: &Value, body: &Value) -> AnyView {
    let (key, messages) = protocol::messages_in(body);
    let old = before[key].items();
    let part = |name: &str, text: &str, badge: &str| {
        group(
            if badge.is_empty() { "part" } else { "part new" },
            [group("head", [span("role", name), span("badge", badge)]), long_text("exact", text)],
        )
    };
    let mut unmatched: Vec<&Value> = old.iter().collect();
    let mut new = 0;
    let messages = all(messages.iter().map(|message| {
        let is_new =
            unmatched.iter().position(|own| *own == message).map(|position| unmatched.remove(position)).is_none();
        new += usize::from(is_new);
        let is_simple = message["content"].is_string() && message.fields().count() == 2;
        let text = if is_simple { message["content"].plain() } else { json::write(message) };
        part(message["role"].as_str().unwrap_or(message["type"].text()), &text, if is_new { "New" } else { "" })
    }));
    let others = body.fields().filter(|(name, _)| *name != key).map(|(name, value)| {
        part(
            name,
            &value.plain(),
            match before.get(name) {
                None => "New",
                Some(old) if old != value => "Changed",
                Some(_) => "",
            },
        )
    });
    let gone = if unmatched.is_empty() { String::new() } else { format!(", {} no longer sent", unmatched.len()) };
    all([
        paragraph("title", &format!("{}: {new} new{gone}", count(body[key].items().len(), "message"))),
        messages,
        paragraph("title", "Sent with them"),
        all(others),
    ])
}
