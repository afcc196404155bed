//! A reply, with an arrow from each of its calls to the result.

use super::{result, rows, traced};
use crate::browser::time;
use crate::json::{self, Json, Value};
use crate::lab::CallStyle;
use crate::protocol::{Call, Content};
use crate::run::{Author, Item, Origin, Row, Settings, Slot, Source, Spot, State, Turn, react, text_style};
use crate::ui::app::{self, App};
use crate::ui::debugger::paused_call;
use crate::ui::widgets::*;
use crate::words::{count, duration, excerpt};
use leptos::prelude::*;
use std::sync::Arc;

/// Markdown is parsed again on every frame of a stream, which stays cheap only up to here.
const LIVE_MARKDOWN_BYTES: usize = 4000;

pub fn view(app: App, position: usize, row: &Row, turn: &Turn) -> AnyView {
    let (reply, content) = (turn.reply.clone(), &turn.reply.content);
    let is_written = row.settings.lab.call_style == CallStyle::Text && !content.calls.is_empty();
    let at = row.at;
    let exchange = move || {
        let about = if reply.author == Author::Model {
            format!("Received {}", time::moment(at))
        } else {
            "No server sent this. It is shaped like a server's reply.".into()
        };
        group(
            "sheet",
            [hint(&about), code(json::pretty(&reply.wire.object)), rows::raw_stream("Raw stream", reply.wire.clone())],
        )
    };
    let asks = match content.calls.len() {
        0 => String::new(),
        1 => "Asks for a tool".into(),
        calls => format!("Asks for {} at the same time", count(calls, "tool call")),
    };
    let reasoning = content.reasoning.clone();
    let card = group(
        "card model",
        [
            group(
                "head",
                [span("role", "Assistant"), author(&turn.reply.author, &row.settings), span("facts", &facts(turn))],
            ),
            when(!reasoning.is_empty(), || more("Reasoning", move || long_text("plain reasoning", &reasoning))),
            if is_written {
                long_text("plain exact", &content.text)
            } else {
                traced::answer(app, position, &content.text, markdown(&content.text))
            },
            all(turn.reply.notes.iter().map(|note| paragraph("note", note))),
            group(
                "foot",
                [
                    span("asks", &asks),
                    more("Reply as JSON", exchange),
                    rows::fork(app, Spot { row: position, call: None }),
                ],
            ),
        ],
    );
    let calls = content.calls.iter().enumerate().map(|(index, call)| {
        let place = Place { app, row: position, call: index };
        pair(place, row.settings.clone(), call.clone(), turn.earlier_calls + index + 1)
    });
    all([card, when(!content.calls.is_empty(), || group("calls", calls))])
}

/// The reply that is streaming in.
pub fn arriving(app: App) -> AnyView {
    let expected = match app.driver.run.read().settings().source {
        Source::Script => Author::Script,
        Source::Person => Author::Person,
        Source::Model | Source::Recording => Author::Model,
    };
    let content = app.driver.live;
    let text = Memo::new(move |_| content.read().text.clone());
    let is_long = move || text.read().len() > LIVE_MARKDOWN_BYTES;
    let calls = move || paragraph("plain exact", &text_style::with_calls("", content.read().calls.iter()));
    let reasoning =
        move || more("Reasoning", move || live(move || long_text("plain reasoning", &content.read().reasoning)));
    let progress = move || {
        span("facts", if content.with(|content| *content == Content::default()) { "waiting…" } else { "writing…" })
    };
    group(
        "card model arriving",
        [
            group(
                "head",
                [span("role", "Assistant"), author(&expected, app.driver.run.read().settings()), live(progress)],
            ),
            show(move || !content.read().reasoning.is_empty(), reasoning),
            live(move || if is_long() { tail(&text.read()) } else { markdown(&text.read()) }),
            live(calls),
        ],
    )
}

/// Only the end of a long answer, so that a frame costs the same however much has arrived.
fn tail(text: &str) -> AnyView {
    let start = (text.len() - LIVE_MARKDOWN_BYTES..text.len()).find(|at| text.is_char_boundary(*at)).unwrap_or(0);
    all([hint("The start of this long answer shows again when it is complete."), paragraph("plain", &text[start..])])
}

fn author(author: &Author, settings: &Settings) -> AnyView {
    match author {
        Author::Script => span("badge script", "Script, not a model"),
        Author::Person => span("badge script", "Written by a person"),
        Author::Import => span("badge script", "Pasted in"),
        _ => span("badge", &excerpt(&settings.model().name, 60)),
    }
}

fn facts(turn: &Turn) -> String {
    let content = &turn.reply.content;
    let mut facts = Vec::new();
    if turn.reply.author == Author::Model {
        facts.push(duration(turn.ms));
        facts.push(
            content.usage.map_or("no token counts".into(), |usage| {
                format!("{} tokens in, {} out", usage.prompt, usage.completion)
            }),
        );
    }
    if !content.finish.is_empty() {
        facts.push(format!("finish: {}", content.finish));
    }
    facts.join(" · ")
}

/// Where a call is in the run.
#[derive(Clone, Copy)]
struct Place {
    app: App,
    row: usize,
    call: usize,
}

impl Place {
    fn origin(self) -> Option<Origin> {
        let run = self.app.driver.run.read_untracked();
        let row = run.rows().get(self.row)?;
        let Item::Turn(turn) = &row.item else { return None };
        turn.origin(&row.settings, self.call)
    }

    /// A call with a result stops listening to the run, unless the presenter may step back over that result.
    fn slot(self) -> Slot {
        let run = self.app.driver.run;
        let slot = match run.read_untracked().rows().get(self.row).map(|row| &row.item) {
            Some(Item::Turn(turn)) => turn.slots.get(self.call).cloned(),
            _ => None,
        };
        let slot = slot.unwrap_or_default();
        if slot.result.is_none() || self.app.place == app::Place::Display {
            run.track();
        }
        slot
    }
}

fn pair(place: Place, settings: Arc<Settings>, call: Call, number: usize) -> AnyView {
    let (style, is_own_loop) = (settings.lab.call_style, place.app.driver.run.read().is_own_loop());
    let is_finish = react::is_finish(&settings, &call);
    let title = match style {
        CallStyle::Native => all([span("name", &call.name), span("id", &call.id)]),
        CallStyle::Text => all([span("name", &call.name), span("id", "read from the text")]),
        CallStyle::React => all([span("name", &format!("Exchange {number}")), span("id", &call.id)]),
    };
    let edit = move || {
        let edited = place.slot().edited_arguments;
        edited.map_or_else(nothing, |text| {
            all([span("badge script", "Changed by a person to"), long_text("plain exact", &text)])
        })
    };
    let (app, given) = (place.app, traced::arguments(place.app, place.row, &call.arguments, arguments(&call, style)));
    let asked = group("card model call", [group("head", [title]), given, live(edit)]);
    // Keyed, so that what is typed for one call survives another call's result.
    let phase = move || match place.slot() {
        Slot { result: Some(_), .. } => "done".into(),
        slot => format!("open {}", slot.edited_arguments.unwrap_or_default()),
    };
    let answered = keyed(phase, move || {
        let Some((_, result)) = place.slot().result else {
            let choices = move || {
                deferred(crate::on_demand!(panels, fn(App, usize) -> AnyView, paused_call::view), move |view| {
                    view(app, place.call)
                })
            };
            let is_paused = move || !app.driver.has_task() && app.driver.run.read().state() == State::NeedsResults;
            let words = move || match is_paused() {
                _ if is_own_loop && is_finish => "No tool runs: finish is for your loop to handle",
                _ if is_own_loop => "Not executed by your loop",
                true => "Not yet executed",
                false => "Running…",
            };
            // Hidden and not taken down while another call runs.
            let was_paused = Memo::new(move |was: Option<&bool>| is_paused() || was == Some(&true));
            let choices = view! { <div hidden=move || !is_paused()>{show(move || was_paused.get() && !app.is_read_only(), choices)}</div> };
            return group("card pending", [live(move || paragraph("", words())), choices.into_any()]);
        };
        let (role, id) = match style {
            _ if is_own_loop => ("Returned to your code", ""),
            CallStyle::Native => ("Tool", call.id.as_str()),
            CallStyle::Text => ("User", "Tool result:"),
            CallStyle::React => ("Observation", ""),
        };
        let by = match place.origin() {
            Some(Origin::AddedByHand) => "Added by hand",
            Some(Origin::Person) => "Written by a person",
            Some(Origin::Import) => "Pasted in",
            Some(Origin::Program) | None => "",
        };
        let (tool, title) =
            (settings.tool_id(&call), all([span("role", role), span("id", id), span("badge script", by)]));
        let body = if is_finish { result::final_answer(&result) } else { result::body(&tool, &result) };
        let body = if is_finish { traced::answer(app, place.row, result.value()["answer"].text(), body) } else { body };
        result::framed(&tool, &result, [title, body, rows::fork(app, Spot { row: place.row, call: Some(place.call) })])
    });
    let arrow = view! {
        <div class="arrow" aria-hidden="true" inner_html=r#"<svg viewBox="0 0 100 100" preserveAspectRatio="none"><path d="M0 0C0 75 100 15 100 100"/></svg>"# />
    };
    group("pair", [asked, arrow.into_any(), answered])
}

pub fn arguments(call: &Call, style: CallStyle) -> AnyView {
    let line = |name: &str, class, text: &str| group("line", [span("who", name), long_text(class, text)]);
    match call.parse_arguments() {
        Ok(step) if style == CallStyle::React && step["action"].is_string() => all([
            when(step["thought"].is_string(), || line("Thought", "plain", step["thought"].text())),
            line("Action", "plain exact", &format!("{}({})", step["action"].text(), spelled(&step["action_input"]))),
        ]),
        Ok(Value::Object(fields)) if fields.is_empty() => hint("no arguments"),
        Ok(Value::Object(fields)) if fields.len() <= 20 => {
            all(fields.iter().map(|(name, value)| line(name, "plain exact", &spelled(value))))
        }
        _ => long_text("plain exact", &call.arguments),
    }
}

/// As JSON, except that text of several lines, such as SQL, keeps its lines.
fn spelled(value: &Value) -> String {
    if value.text().contains('\n') { format!("\"{}\"", value.text()) } else { json::write(value) }
}
