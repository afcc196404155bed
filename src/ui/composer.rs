//! The prompt, the Run, Step and Stop buttons, the status, and what to do when the run cannot go on.

use super::app::{App, Place};
use super::widgets::*;
use crate::browser::driver::Pace;
use crate::browser::{host_of, in_tab, origin_of, site};
use crate::lab::RunTools;
use crate::protocol::advise;
use crate::run::{Item, Run, Source, State, Step};
use crate::tools::{Fault, open_meteo, samples};
use crate::words::{count, excerpt};
use crate::work::Work;
use leptos::prelude::*;

/// Ollama's default context on machines with less than 24 GiB of video memory.
const OLLAMA_CONTEXT: u64 = 4096;

pub fn view(app: App) -> AnyView {
    let driver = app.driver;
    let is_idle = move || !driver.is_running();
    let can_stop =
        move || driver.is_running() || driver.run.read().is_under_way() || app.experiment_task.read().is_some();
    let stop = move || {
        // A paused conversation is not what the person wants to stop while an experiment is sending.
        if app.experiment_task.read().is_none() || driver.is_running() {
            driver.stop();
        }
        app.stop_experiment();
    };
    let on_key = move |event: web_sys::KeyboardEvent| {
        // Safari ends a composition before this event, and marks it only by the key code.
        if event.key() == "Enter" && !event.shift_key() && !event.is_composing() && event.key_code() != 229 {
            event.prevent_default();
            app.go(Pace::Run);
        }
    };
    let (prompt, status) = (LongText::new(Memo::new(move |_| app.prompt())), Memo::new(move |_| status(app)));
    let on_input = move |event| {
        prompt.unfold();
        app.set_prompt(event_target_value(&event));
    };
    view! {
        <section class="composer" role=app.landmark_role() aria-label="Controls">
            {show(move || app.script_is_off(), move || other_sources(app))}
            {show(move || app.is_asking_to_replace(), move || super::app::keeping::question(app))}
            {announced(live(move || paragraph("notice", &app.note.read())))}
            {history_notice(app)}
            {sample_offer(app)}
            {keyed(move || context_warning(app), move || paragraph("notice", &context_warning(app)))}
            {show(move || !driver.toolbox.questions.read().is_empty(), move || crate::panel!(panels, super::tool_details::question, app))}
            {alert(move || app.obstacle.get())}
            {prompt.offer()}
            <div class="entry">
                <textarea
                    aria-label="Prompt"
                    dir="auto"
                    rows="2"
                    placeholder=move || placeholder(app)
                    readonly=move || prompt.is_folded()
                    prop:value=move || prompt.shown()
                    on:input=on_input
                    on:keydown=on_key
                />
                <div class="buttons">
                    {button_if("Run", "primary", is_idle, move || app.go(Pace::Run))}
                    {button_if("Step", "", is_idle, move || app.go(Pace::Step))}
                    {button_if("Stop", "", can_stop, stop)}
                </div>
            </div>
            <div class="state">
                <p role="status" aria-label="Run status" data-state=move || status.read().split([':', ' ']).next().map(String::from)>
                    {status}
                </p>
                <p class="destination">{move || destination(app)}</p>
            </div>
        </section>
    }
    .into_any()
}

pub fn status(app: App) -> String {
    let run = app.driver.run.read();
    let calls = || count(run.last_turn().map_or(0, |(_, turn)| turn.slots.len()), "call");
    let toolbox = app.driver.toolbox;
    match (run.state(), app.driver.is_running()) {
        _ if !toolbox.questions.read().is_empty() => "Paused: type the tool's result".into(),
        // The figure changes too often to be read aloud, and is beside the status.
        (_, true) if !toolbox.loading.read().is_empty() => "Running: loading the tools".into(),
        (_, false) if app.experiment_task.read().is_some() => "Running the experiment".into(),
        (State::InOwnLoop, true) => "Running your loop".into(),
        (State::InOwnLoop, false) => "Paused inside your loop".into(),
        (State::TurnLimit, _) if run.is_own_loop() || app.is_read_only() => "Turn limit reached".into(),
        (State::NeedsResults, true) => format!("Running {}", calls()),
        (State::NeedsReply | State::AwaitingReply, true) => "Running: waiting for the model".into(),
        (_, true) => "Running".into(),
        (State::NeedsResults, false) => format!("Paused: the model asked for {}, not yet run", calls()),
        (State::NeedsReply, _) if app.work.read().source == Source::Person => "Paused: your turn as the model".into(),
        (State::NeedsReply, _) if app.work.read().lab.run_tools == RunTools::ByHand => {
            "Paused: press Run to send the next request".into()
        }
        (State::NeedsReply | State::AwaitingReply, _) => "Paused: the next request is not yet sent".into(),
        (State::Ready, _) => "Ready".into(),
        (State::Answered, _) if app.work.read().next_follow_up(&run).is_some() => {
            "Answered: press Run to send the next message".into()
        }
        (State::Answered, _) if run.has_sent_mistakes() => {
            "Answered, but the timeline names a mistake in your loop".into()
        }
        (State::Answered, _) => format!("Answered in {}", count(run.turns().count(), "turn")),
        (State::TurnLimit, _) => "Turn limit reached. Press Run to go on".into(),
        (State::Stopped, _) => "Stopped".into(),
        (State::Failed, _) => format!("Failed: {}", failure(&run)),
    }
}

fn failure(run: &Run) -> &'static str {
    let causes = run.rows().iter().rev().filter_map(|row| match &row.item {
        Item::Loop(step) if matches!(**step, Step::End { .. }) => Some("Your code raised an error"),
        Item::Setback(setback) => Some(advise(setback.failure.cause, &row.settings.model(), &origin_of(&site())).cause),
        _ => None,
    });
    causes.into_iter().next().unwrap_or_default()
}

fn placeholder(app: App) -> &'static str {
    match app.driver.run.read().state() {
        _ if !app.is_following_up() => "Ask something",
        _ if app.driver.is_running() => "Write a follow-up",
        _ if app.is_your_turn() => "Reply above as the model, or write a follow-up here",
        State::Answered => "Write a follow-up, or press Run to start over",
        State::Failed => "Press Run to try again, or write a follow-up",
        _ => "Press Run or Step to go on, or write a follow-up",
    }
}

/// Where a press of Run sends things. It stays in view.
pub fn destination(app: App) -> String {
    let in_tab = Some(in_tab::progress().get()).filter(|_| app.driver.is_running());
    let loading = app.driver.toolbox.loading.get() + &in_tab.unwrap_or_default();
    if !loading.is_empty() {
        return loading;
    }
    // A run that is under way keeps the model that it began with.
    let running = Some(app.driver.run.read().settings().clone())
        .filter(|_| app.driver.has_task() && app.has_begun() && app.work.read().source != Source::Recording);
    let (source, model) =
        running.map_or_else(|| (app.work.read().source, app.model()), |own| (own.source, own.model()));
    match source {
        Source::Script => "Replies come from a script, not a model".into(),
        Source::Person => "You are the model".into(),
        Source::Recording => "Replays a recording. Nothing is sent, and no tool runs".into(),
        Source::Model if model.is_in_tab() => format!("Runs in this tab · {}", excerpt(&model.name, 40)),
        Source::Model if model.check_url().is_err() => "No server is chosen".into(),
        Source::Model if model.name.is_empty() && app.place == Place::Lesson => "No model is chosen".into(),
        Source::Model => format!("Sends to {} · {}", host_of(&model.base_url), excerpt(&model.name, 40))
            .trim_end_matches([' ', '·'])
            .into(),
    }
}

fn other_sources(app: App) -> AnyView {
    let choose = move |label, source| {
        button(label, "", move || {
            app.edit(|work| work.source = source);
            if source == Source::Model {
                app.reveal_model();
            }
        })
    };
    let restore = move || {
        wasm_bindgen_futures::spawn_local(async move {
            match crate::on_demand!(extras, fn(&Work) -> Work, Work::back_to_original).await {
                Ok(back) => app.open(back(&app.work.get_untracked()), Run::default()),
                Err(missing) => app.obstacle.set(missing),
            }
        });
    };
    let (what, made) =
        if app.work.read().source == Source::Recording { ("recording", "made") } else { ("script", "written") };
    let text = format!(
        "The {what} is off: it was {made} for the original prompt, tools and results, and cannot react. Who should answer?"
    );
    group(
        "notice",
        [
            paragraph("", &text),
            choose("A real model", Source::Model),
            choose("You are the model", Source::Person),
            button(&format!("Back to the {what}"), "quiet", restore),
        ],
    )
}

/// Its switch is in another view, and outlasts the conversation.
fn history_notice(app: App) -> AnyView {
    let notice = move || {
        group(
            "notice",
            [
                paragraph("", "The history is left out: the model sees nothing before your latest message."),
                button("Send the history again", "", move || app.edit(|work| work.lab.history = true)),
            ],
        )
    };
    show(move || app.work.with(|work| !work.lab.history && work.original.history), notice)
}

fn weather_is_down(app: App) -> bool {
    let run = app.driver.run.read();
    let mut recent = run.turns().rev().flat_map(|(row, turn)| turn.calls().map(move |call| (row, call))).take(8);
    !app.work.read().sample_weather
        && !app.driver.is_running()
        && !app.is_read_only()
        && recent.any(|(row, (call, result))| {
            matches!(result.and_then(|result| result.fault), Some(Fault::Unavailable | Fault::TimedOut))
                && open_meteo::serves(&row.settings.tool_id(&call))
        })
}

pub fn sample_offer(app: App) -> AnyView {
    let use_samples = move || {
        // The question is asked again: a script from its start, a model as a follow-up.
        let question = app.driver.run.read().messages().last().map(String::from);
        app.edit(|work| work.sample_weather = true);
        match question.filter(|_| app.work.read().source != Source::Script) {
            Some(question) if app.prompt().trim().is_empty() => app.set_prompt(question),
            Some(_) => {}
            None => app.new_conversation(),
        }
        app.go(Pace::Run);
    };
    let text =
        format!("Open-Meteo is not answering. You can ask again with made-up sample weather for {}.", samples::DATE);
    show(
        move || weather_is_down(app),
        move || group("notice", [paragraph("", &text), button("Use sample weather", "", use_samples)]),
    )
}

fn context_warning(app: App) -> String {
    let work = app.work.read();
    if work.source != Source::Model || app.model().provider().id != "ollama" {
        return String::new();
    }
    let unsent = if app.has_begun() { work.draft.len() } else { work.lab.system.len() + work.lab.prompt.len() };
    if app.driver.run.read().estimated_tokens().saturating_add(unsent as u64 / 4) < OLLAMA_CONTEXT * 3 / 4 {
        return String::new();
    }
    format!(
        "This conversation is about to outgrow Ollama's default context of {OLLAMA_CONTEXT} tokens, past which Ollama silently \
         drops the oldest messages. Start a new conversation, or restart Ollama with OLLAMA_CONTEXT_LENGTH=16384."
    )
}
