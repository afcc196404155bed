//! One lab or experiment inside a lesson, with the student's prediction beside its outcome.

use super::course::{Course, has_outcome};
use super::{replaying, text};
use crate::browser::embed::Freedom;
use crate::insight::transcript;
use crate::json::{Json, Value};
use crate::lesson::{Exercise, Kind, Question, answer};
use crate::run::{Run, Source};
use crate::ui::app::App;
use crate::ui::debugger::{experiment, experiment_results};
use crate::ui::widgets::*;
use crate::ui::{
    composer, database_panel, earlier, frame, model_panel, python_panel, settings_panel, timeline, tool_details,
    tools_panel,
};
use crate::words::{count, excerpt};
use leptos::prelude::*;
use std::sync::Arc;

pub fn view(course: Course, exercise: Arc<Exercise>) -> AnyView {
    let Some(app) = course.lab(&exercise.id) else { return nothing() };
    let (title, kind) = (exercise.title().to_string(), if exercise.is_experiment { "Experiment" } else { "Lab" });
    let actions = move || {
        all([
            show(move || app.has_begun(), move || button("New conversation", "quiet", move || app.new_conversation())),
            // The presenter has no room for the question that holds the lab back.
            button("Present", "quiet", move || match app.gate.get() {
                gate if gate.is_empty() => app.present(),
                gate => app.obstacle.set(gate),
            }),
        ])
    };
    let head = group(
        "head",
        [span("kind", kind), span("title", &title), group("actions", [when(!exercise.is_experiment, actions)])],
    );
    let needs_model = move || {
        let text = "This needs a live model: no script or recording fits it.";
        group(
            "notice",
            [
                paragraph("", text),
                button("Choose a model", "", move || {
                    course.desk.edit(|work| work.source = Source::Model);
                    app.reveal_model();
                }),
            ],
        )
    };
    let lesson = course.lesson.get();
    let predictions = lesson.questions().filter(|own| own.kind == Kind::Predict && own.lab == exercise.id);
    let predictions = all(predictions.map(|question| prediction(course, app, question.clone())));
    view! {
        <div class="lab" role="region" aria-label=format!("{kind}: {title}") node_ref=app.root>
            {head}
            {settings(app, &exercise)}
            {alert(move || app.problem.get())}
            {show(move || app.work.read().source == Source::Model && course.desk.work.read().source != Source::Model && app.work.read().original.model.is_none(), needs_model)}
            {if exercise.is_experiment { trials(app, exercise.pass) } else { conversation(app) }}
            {predictions}
        </div>
    }
    .into_any()
}

/// What the lab is about is in view, and the rest is folded away.
fn settings(app: App, exercise: &Exercise) -> AnyView {
    let is_shown = |panel| exercise.shown.iter().any(|own| own == panel);
    let (lab, freedom) = (&exercise.lab, Freedom::of_page());
    let locked = |panel| lockable(move || freedom.is_limited(), panel);
    let system = move || {
        let rows = lab.system.lines().map(|line| line.len() / 90 + 1).sum::<usize>().clamp(2, 8);
        let field = Field { rows, ..Field::new("System prompt") };
        field.view(move || app.work.read().lab.system.clone(), move |typed| app.edit(|work| work.lab.system = typed))
    };
    let tools = Memo::new(move |_| {
        let names: Vec<String> = app.work.read().settings().tools.into_iter().map(|tool| tool.name).collect();
        format!("Tools: {}", if names.is_empty() { "none".into() } else { names.join(", ") })
    });
    let has_code = !lab.python.is_empty() || !lab.own_loop.is_empty();
    let has_sql = lab.tools.iter().any(|tool| tool == crate::tools::sql::TOOL.name);
    let rest = move || {
        all([
            group("panel", [model_panel::sources(app)]),
            lockable(
                move || freedom.is_limited(),
                all([settings_panel::view(app), when(!has_code, || python_panel::view(app))]),
            ),
            earlier::view(app),
        ])
    };
    group(
        "set-up",
        [
            when(!lab.system.is_empty() && freedom != Freedom::Hidden, || locked(system())),
            when(has_code, || python_panel::written(app, lab)),
            when(freedom != Freedom::Hidden, || {
                group(
                    "folds",
                    [
                        fold_from(is_shown("tools"), "more", live(move || span("", &tools.read())), move || {
                            lockable(move || freedom.is_limited(), tools_panel::view(app))
                        }),
                        when(has_sql, || database_panel::view(app, is_shown("database"))),
                        fold_from(is_shown("settings"), "more", span("", "Settings"), rest),
                    ],
                )
            }),
        ],
    )
}

fn conversation(app: App) -> AnyView {
    let has_turn = move || app.driver.run.read().last_turn().is_some();
    let label = move || {
        let text = move || frame::recording([&*app.driver.run.read()].into_iter());
        when(app.work.read().is_recording && has_turn(), || paragraph("notice", &text()))
    };
    all([
        keyed(move || format!("{} {} {}", app.work.read().is_recording, has_turn(), app.driver.has_task()), label),
        show(move || app.has_begun(), move || timeline::view(app)),
        composer::view(app),
    ])
}

fn trials(app: App, pass: usize) -> AnyView {
    let recorded = move || {
        let is_off = move || app.recording.read().is_none();
        let restore = move || {
            let work = app.work.read().back_to_original();
            app.open(work, Run::default());
        };
        let off = move || {
            group(
                "notice",
                [
                    paragraph(
                        "",
                        "The recording is off: it was made for the original prompts and tools, and cannot react.",
                    ),
                    button("A real model", "", move || app.edit(|work| work.source = Source::Model)),
                    button("Back to the recording", "quiet", restore),
                ],
            )
        };
        all([
            show(is_off, off),
            alert(move || app.obstacle.get()),
            group(
                "head",
                [
                    button_if(
                        "Show the recorded runs",
                        "primary",
                        move || !is_off(),
                        move || replaying::show_recorded_experiment(app),
                    ),
                    hint("Nothing is sent."),
                ],
            ),
        ])
    };
    let score = move || {
        let experiment = app.experiment.read();
        let is_done = app.experiment_task.read().is_none()
            && pass > 0
            && !experiment.trials.is_empty()
            && experiment.trials.iter().all(|trial| trial.outcome.is_some());
        when(is_done, || {
            let text = format!("{} of {} pass. You need {pass}.", experiment.passed(), experiment.trials.len());
            paragraph(if experiment.passed() >= pass { "title success" } else { "title note" }, &text)
        })
    };
    let is_recorded = move || app.work.read().source == Source::Recording;
    group(
        "stack trials",
        [
            live(move || plan(app)),
            show(is_recorded, recorded),
            show(move || !is_recorded(), move || experiment::controls(app)),
            show(move || !app.driver.toolbox.questions.read().is_empty(), move || tool_details::question(app)),
            experiment_results::view(app),
            announced(live(score)),
        ],
    )
}

/// What will be asked, and what differs between the variants.
fn plan(app: App) -> AnyView {
    let lab = &app.work.read().lab;
    let line = |name: &str, text: &str| group("line", [span("who", name), long_text("plain", text)]);
    let questions = if lab.questions.is_empty() { std::slice::from_ref(&lab.prompt) } else { &lab.questions };
    let variants = lab.variant_names().into_iter().zip(&lab.variant).map(|(name, variant)| {
        let changes = variant.fields().filter(|(key, _)| *key != "name").flat_map(|(key, value)| spelled(key, value));
        let changes = Some(changes.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty());
        line(&name, &changes.unwrap_or("no change".into()))
    });
    group("seen plan", questions.iter().take(20).map(|text| line("Question", text)).chain(variants))
}

/// A setting as lines of "name: value", with no JSON.
fn spelled(name: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(parts) => {
            parts.iter().flat_map(|(part, value)| spelled(&format!("{name}.{part}"), value)).collect()
        }
        Value::Array(items) => {
            vec![format!("{name}: {}", items.iter().map(Json::plain).collect::<Vec<_>>().join(", "))]
        }
        _ => vec![format!("{name}: {}", if value == "" { "(none)".into() } else { value.plain() })],
    }
}

fn prediction(course: Course, app: App, question: Arc<Question>) -> AnyView {
    let id = question.id.clone();
    let is_due = move || {
        has_outcome(app)
            && !app.driver.is_running()
            && app.experiment_task.read().is_none()
            && !answer::is_blank(&course.answers.get(&id))
    };
    show(is_due, move || {
        let card = |class, title, content| group(class, [span("role", title), content]);
        group(
            "compared",
            [
                card(
                    "card user",
                    "You predicted",
                    all([hint(&text::plain(&question.ask)), long_text("plain", &course.answer_text(&question.id))]),
                ),
                card(
                    "card program",
                    "What happened",
                    live(move || all(outcome(app).iter().map(|line| paragraph("plain", line)))),
                ),
                when(!question.explain.is_empty(), || text::view(&question.explain, &course.address.read_value())),
            ],
        )
    })
}

fn outcome(app: App) -> Vec<String> {
    let (experiment, run) = (app.experiment.read(), app.driver.run.read());
    if experiment.trials.is_empty() {
        let tools = Some(transcript::tool_sequence(&run)).filter(|tools| !tools.is_empty()).unwrap_or("none".into());
        let ending = transcript::answer(&run)
            .map_or_else(|| composer::status(app), |answer| format!("Answer: {}", excerpt(answer.trim(), 300)));
        return vec![format!("Tools asked for: {tools}"), ending];
    }
    let cells = (0..experiment.questions.len())
        .flat_map(|question| (0..experiment.variants.len()).map(move |variant| (variant, question)));
    let line = |(variant, question): (usize, usize)| {
        let summary = experiment.summary(variant, question);
        let name =
            if experiment.variants.len() > 1 { &experiment.variants[variant] } else { &experiment.questions[question] };
        let tools: Vec<String> = summary.sequences.iter().map(|(tools, times)| format!("{times}× {tools}")).collect();
        format!("{}: {}; {}", excerpt(name, 60), count(summary.answers.len(), "distinct answer"), tools.join(", "))
    };
    cells.take(8).map(line).collect()
}
