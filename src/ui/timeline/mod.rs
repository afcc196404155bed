//! The timeline: a view of the run's log in two lanes, Model and Program.

pub mod follow;
mod list;
pub mod own_loop;
pub mod result;
pub mod rich;
mod rows;
mod traced;
mod turn;

use super::app::{App, Place};
use super::tabs::{self, Tab};
use super::widgets::*;
use super::your_turn;
use crate::browser::driver::Driver;
use crate::insight::transcript;
use crate::run::{Run, State};
use leptos::prelude::*;

pub fn view(app: App) -> AnyView {
    let (run, count, is_behind) = (app.driver.run, list::row_count(app), RwSignal::new(false));
    let is_long = Memo::new(move |_| count.get() >= list::LONG);
    let sequence = Memo::new(move |_| {
        count.track();
        if is_behind.get() && !app.driver.is_running() {
            "Drawing the run…".into()
        } else {
            tool_sequence(&run.read_untracked())
        }
    });
    let latest = Memo::new(move |was: Option<&String>| {
        count.track();
        Some(transcript::latest(&run.read_untracked())).filter(|_| was.is_some()).unwrap_or_default()
    });
    // Only below the request that it answers.
    let is_arriving = move || run.with(|run| run.state() == State::AwaitingReply && run.rows().len() == count.get());
    let notice = move || {
        if !app.has_pointed.get() {
            app.has_pointed.set(true);
        }
    };
    let (lanes, is_display) = (NodeRef::new(), app.place == Place::Display);
    follow::the_end(app, lanes, is_behind);
    view! {
        <section class="stage" role=app.landmark_role() aria-label="Conversation" tabindex=is_display.then_some("0")>
            {when(!is_display, || tabs::bar(app))}
            {tabs::other_view(app)}
            <div class="lanes" node_ref=lanes hidden=move || app.tab.get() != Tab::Timeline>
                <div class="lane-names">
                    <p class="model"><b>"Model"</b> <span>"only asks and answers"</span></p>
                    <p class="program"><span>"runs the tools, in this tab"</span> <b>"Program"</b></p>
                </div>
                {show(move || !app.has_begun() && app.place == Place::Playground, introduction)}
                <div role="list" class=move || if is_long.get() { "timeline long" } else { "timeline" } aria-label="Timeline" on:pointermove=move |_| notice() on:focusin=move |_| notice() on:click=move |_| notice()>
                    {keyed(move || app.generation.get().to_string(), move || list::view(app, count, is_behind))}
                    {show(is_arriving, move || passing(turn::arriving(app)))}
                    {show(move || app.driver.countdown.get() > 0, move || passing(countdown(app)))}
                </div>
                {show(move || app.is_your_turn() && !is_display, move || crate::panel!(panels, your_turn::view, app))}
            </div>
            <p class="sequence" tabindex="0" hidden=move || sequence.read().is_empty()>{sequence}</p>
            <p class="unseen" aria-live="polite">{live(move || span("", &latest.read()))}</p>
            <div class="pointed" aria-live="polite">{live(move || paragraph("plain", &app.pointed.read()))}</div>
        </section>
    }
    .into_any()
}

/// A run to read, which need not be the lab's own.
pub fn display(app: App, run: Run) -> AnyView {
    framed(app.displaying(Driver::new(run, app.driver.toolbox)))
}

pub fn framed(app: App) -> AnyView {
    view! { <div class="display" node_ref=app.root>{view(app)}</div> }.into_any()
}

fn item(row: Option<usize>, content: AnyView) -> AnyView {
    view! { <li role="listitem" data-row=row.map(|row| row.to_string())>{content}</li> }.into_any()
}

/// An item that is no row of the log.
fn passing(content: AnyView) -> AnyView {
    view! { <ol role="none">{item(None, content)}</ol> }.into_any()
}

fn introduction() -> AnyView {
    let step = |class, title, text| group(class, [paragraph("title", title), paragraph("", text)]);
    group(
        "introduction",
        [
            paragraph("lead", "A model cannot run anything. It can only ask."),
            step(
                "card program",
                "1. The program sends a request",
                "It holds the whole conversation and a list of tools.",
            ),
            step(
                "card model",
                "2. The model asks for a tool",
                "It replies with a name and arguments. That is only text.",
            ),
            step("card program", "3. The program runs the tool", "The result goes back in the next request."),
            step("card model", "4. The model answers", "Or it asks again, and the loop goes round."),
            paragraph("lead small", "Press Run to watch it happen, or Step to take one move at a time."),
        ],
    )
}

fn countdown(app: App) -> AnyView {
    live(move || paragraph("aside", &format!("Trying again in {} s…", app.driver.countdown.get())))
}

/// "Tool sequence: get_weather + get_weather → calculate".
fn tool_sequence(run: &Run) -> String {
    match transcript::tool_sequence(run) {
        steps if !steps.is_empty() => format!("Tool sequence: {steps}"),
        _ if run.state() == State::Answered => "Tool sequence: no tool was called".into(),
        _ => String::new(),
    }
}
