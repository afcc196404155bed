//! The timeline: a view of the run's log in two lanes, Model and Program.

pub mod result;
mod rows;
mod turn;

use super::app::App;
use super::widgets::*;
use super::your_turn;
use crate::run::{Run, Source, State, react};
use leptos::prelude::*;

/// The element that scrolls: the stage beside the settings, or both together on a narrow screen.
const SCROLLERS: [&str; 2] = [".stage", ".columns"];

pub fn view(app: App) -> AnyView {
    let run = app.driver.run;
    // The log only grows, so a row's position is a stable key within one conversation.
    let rows = move || {
        let count = Memo::new(move |_| run.read().rows().len());
        view! { <For each=move || 0..count.get() key=|row| *row children=move |row| untrack(|| rows::view(app, row)) /> }.into_any()
    };
    let is_your_turn = move || {
        app.work.read().source == Source::Person && run.read().state() == State::NeedsReply && !app.driver.is_running()
    };
    follow_the_end(app);
    view! {
        <section class="stage" aria-label="Conversation">
            <div class="lanes" class:empty=move || !app.has_begun()>
                <div class="lane-names">
                    <p class="model"><b>"Model"</b> <span>"only asks and answers"</span></p>
                    <p class="program"><span>"runs the tools, in this tab"</span> <b>"Program"</b></p>
                </div>
                {show(move || !app.has_begun(), introduction)}
                <ol class="timeline" aria-label="Timeline">
                    {keyed(move || app.generation.get().to_string(), rows)}
                    {show(move || run.read().state() == State::AwaitingReply, move || item(turn::arriving(app)))}
                    {show(move || app.driver.countdown.get() > 0, move || item(countdown(app)))}
                </ol>
                {show(is_your_turn, move || crate::panel!(panels, your_turn::view, app))}
            </div>
            {keyed(move || tool_sequence(&run.read()), move || paragraph("sequence", &tool_sequence(&run.read())))}
        </section>
    }
    .into_any()
}

fn item(content: AnyView) -> AnyView {
    view! { <li>{content}</li> }.into_any()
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
    let steps = run.turns().filter(|(_, turn)| !turn.slots.is_empty()).map(|(row, turn)| {
        turn.reply
            .content
            .calls
            .iter()
            .map(|call| react::tool_name(&row.settings, call))
            .collect::<Vec<_>>()
            .join(" + ")
    });
    match steps.collect::<Vec<_>>().join(" → ") {
        steps if !steps.is_empty() => format!("Tool sequence: {steps}"),
        _ if run.state() == State::Answered => "Tool sequence: no tool was called".into(),
        _ => String::new(),
    }
}

/// Keeps the newest row in view, until the user scrolls up to read.
fn follow_the_end(app: App) {
    let scrollers = || SCROLLERS.into_iter().filter_map(|selector| document().query_selector(selector).ok()?);
    let options = gloo_events::EventListenerOptions::run_in_capture_phase();
    let mut last_top = 0;
    let on_scroll = move |event: &web_sys::Event| {
        let Some(scroller) = scrollers().find(|scroller| event.target().as_ref() == Some(scroller.as_ref())) else {
            return;
        };
        let top = scroller.scroll_top();
        let is_at_end = scroller.scroll_height() - top - scroller.client_height() < 40;
        if is_at_end || top < last_top {
            app.follows.update_untracked(|follows| *follows = is_at_end);
        }
        last_top = top;
    };
    gloo_events::EventListener::new_with_options(&document(), "scroll", options, on_scroll).forget();
    let frame_is_due = StoredValue::new(false);
    Effect::new(move || {
        app.driver.run.track();
        app.driver.live.track();
        app.driver.countdown.track();
        app.driver.is_running();
        if app.follows.get() && !frame_is_due.get_value() {
            frame_is_due.set_value(true);
            request_animation_frame(move || {
                frame_is_due.set_value(false);
                scrollers().for_each(|scroller| scroller.set_scroll_top(scroller.scroll_height()));
            });
        }
    });
}
