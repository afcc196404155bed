//! A lesson's steps, and the one place where the student chooses who answers its labs.

use super::course::{Course, IS_LIVE};
use super::step;
use crate::browser::Shelf;
use crate::lesson::{completeness, recording};
use crate::run::Source;
use crate::ui::model_panel;
use crate::ui::widgets::*;
use leptos::prelude::*;

/// `is_roomy` says whether there is a column for it. If not, its parts start folded.
pub fn view(course: Course, is_roomy: bool) -> AnyView {
    let desk = course.desk;
    let is_live = move || desk.work.read().source == Source::Model;
    let place = move || {
        span(
            "",
            &format!(
                "Steps ({} of {})",
                course.step.get().min(course.lesson.read().steps.len() - 1),
                course.lesson.read().steps.len() - 1
            ),
        )
    };
    let who = move || {
        span(
            "",
            &format!(
                "Who answers: {}",
                if is_live() {
                    Some(desk.model().name).filter(|name| !name.is_empty()).unwrap_or("a model".into())
                } else {
                    "no key".into()
                }
            ),
        )
    };
    Effect::new(move |first: Option<()>| {
        desk.shell.wants_model.track();
        if first.is_some() {
            untrack(|| desk.edit(|work| work.source = Source::Model));
            document().query_selector(".who-answers").ok().flatten().map(|panel| panel.set_attribute("open", ""));
        }
    });
    // Other lessons start live only once there is a model that can answer.
    let is_usable = Memo::new(move |_| is_live() && desk.endpoint(true).is_ok());
    Effect::new(move |first: Option<()>| {
        if is_usable.get() && first.is_some() {
            Shelf::Device.set(IS_LIVE, "yes");
        }
    });
    view! {
        <aside class="sidebar">
            {fold_from(is_roomy, "panel more", live(place), move || steps(course, is_roomy))}
            {fold_from(is_roomy, "panel more who-answers", live(who), move || answerer(course))}
        </aside>
    }
    .into_any()
}

fn choose(course: Course, source: Source) {
    if source != Source::Model {
        Shelf::Device.remove(IS_LIVE);
    }
    course.desk.edit(|work| work.source = source);
}

fn answerer(course: Course) -> AnyView {
    let (desk, radio) = (course.desk, Toggle::radio());
    let is = move |source| move || desk.work.read().source == source;
    let choice = move |label, source| toggle(radio, label, is(source), move |_| choose(course, source));
    let without_key = move || {
        let (lesson, recordings) = (course.lesson.read(), course.recordings.read());
        let is_live_only = lesson.exercises().next().is_some()
            && lesson.exercises().all(|own| own.needs_model() && recording::of(&recordings, own).next().is_none());
        hint(match is_live_only {
            true => "This lesson has no script or recording. Its labs need a model.",
            false => "Labs play a script, or a recording of a real model. Each says which.",
        })
    };
    group(
        "stack",
        [
            model_panel::choices(
                "Who answers the lesson",
                all([choice("No key", Source::Recording), choice("A model", Source::Model)]),
            ),
            show(is(Source::Recording), move || live(without_key)),
            show(is(Source::Model), move || model_panel::fields(desk)),
            show(move || desk.keys.any(), move || model_panel::forget_keys(desk, move || course.all_labs())),
        ],
    )
}

fn steps(course: Course, is_roomy: bool) -> AnyView {
    let item = move |position: usize| {
        let is_done = Memo::new(move |_| {
            let lesson = course.lesson.read();
            let has_work =
                lesson.steps.get(position).is_some_and(|step| step.blocks.iter().any(|block| !block.id().is_empty()));
            has_work && completeness::missing_in(&lesson, position, &course.answers.all.read(), &course).is_empty()
        });
        let content = move || {
            let lesson = course.lesson.read();
            let (minutes, is_optional) =
                lesson.steps.get(position).map_or((0, false), |step| (step.minutes, step.is_optional));
            let facts = [is_optional.then(|| "optional".into()), (minutes > 0).then(|| format!("{minutes} min"))];
            let number = if is_done.get() {
                "✓".into()
            } else if (1..lesson.steps.len()).contains(&position) {
                position.to_string()
            } else {
                "·".into()
            };
            all([
                span(if is_done.get() { "number done" } else { "number" }, &number),
                span("", &if position == 0 { "Introduction".into() } else { step::title(course, position) }),
                span("facts", &facts.into_iter().flatten().collect::<Vec<String>>().join(", ")),
            ])
        };
        let current = move || (course.step.get() == position).then_some("step");
        let go = move |event: web_sys::MouseEvent| {
            course.step.set(position);
            // On a small screen the open list would cover the step.
            let list = event_target::<web_sys::Element>(&event).closest("details").ok().flatten();
            list.filter(|_| !is_roomy).map(|list| list.remove_attribute("open"));
        };
        view! { <button type="button" aria-current=current on:click=go>{live(content)}</button> }.into_any()
    };
    view! { <nav class="steps" aria-label="Steps">{growing(move || course.lesson.read().steps.len() + 1, item)}</nav> }
        .into_any()
}
