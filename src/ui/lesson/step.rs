//! The step that is open: its text, labs and questions, and the way on.

use super::course::Course;
use super::{hand_in, lab_card, question, set_aside, text};
use crate::lesson::{Block, NAME, STUDENT_ID};
use crate::ui::widgets::*;
use crate::words::count;
use leptos::html::H2;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(course: Course) -> AnyView {
    let (heading, step) = (NodeRef::<H2>::new(), course.step);
    let own = Memo::new(move |_| course.lesson.read().steps.get(step.get()).cloned());
    Effect::new(move |last: Option<usize>| {
        if let Some(heading) = heading.get_untracked().filter(|_| last.is_some_and(|last| last != step.get_untracked()))
        {
            heading.closest(".reading-pane").ok().flatten().inspect(|pane| pane.set_scroll_top(0));
            // An author who moves through their text keeps the focus there.
            if document()
                .active_element()
                .is_none_or(|focus| focus.closest(".editor").is_ok_and(|found| found.is_none()))
            {
                heading.focus().ok();
            }
        }
        step.get()
    });
    let facts = move || match (step.get(), &*own.read()) {
        (0, _) => course.lesson.read().facts(),
        (_, None) => String::new(),
        (number, Some(own)) => {
            let place = format!("Step {number} of {}", course.lesson.read().steps.len() - 1);
            let facts = [
                Some(place),
                (own.minutes > 0).then(|| count(own.minutes as usize, "minute")),
                own.is_optional.then(|| "optional".into()),
            ];
            facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
        }
    };
    // A block is drawn again only if it changes, so a lab keeps its state while the author types beside it.
    let block = move |position: usize| {
        let block = Memo::new(move |_| own.read().as_ref().and_then(|own| own.blocks.get(position).cloned()));
        let version = Memo::new(move |last: Option<&usize>| {
            block.track();
            last.map_or(0, |last| last + 1)
        });
        keyed(
            move || {
                format!("{} {}", version.get(), block.read().as_ref().is_some_and(|own| course.lab(own.id()).is_some()))
            },
            move || match block.get() {
                Some(Block::Text(own)) => text::view(&own, &course.address.read_value()),
                Some(Block::Lab(exercise)) => lab_card::view(course, exercise),
                Some(Block::Question(own)) => question::view(course, own),
                None => nothing(),
            },
        )
    };
    view! {
        <article class="step">
            {live(move || hint(&facts()))}
            <h2 dir="auto" tabindex="-1" node_ref=heading>{move || title(course, step.get())}</h2>
            {keyed(move || step.get().to_string(), move || growing(move || own.read().as_ref().map_or(0, |own| own.blocks.len()), block))}
            {show(move || step.get() == 0 && course.lesson.read().is_homework, move || identity(course))}
            {show(move || own.read().is_none(), move || hand_in::view(course))}
            {show(move || step.get() == 0 || own.read().is_none(), move || set_aside::view(course))}
            {footer(course)}
        </article>
    }
    .into_any()
}

pub fn title(course: Course, step: usize) -> String {
    let lesson = course.lesson.read();
    match lesson.steps.get(step) {
        Some(_) if step == 0 => lesson.title.clone(),
        Some(own) => own.title.clone(),
        None => if lesson.is_homework { "Hand in" } else { "Finish" }.into(),
    }
}

pub fn go(course: Course, by: i32) {
    let last = course.lesson.read_untracked().steps.len();
    course.step.set(course.step.get_untracked().saturating_add_signed(by as isize).min(last));
}

fn identity(course: Course) -> AnyView {
    let field = move |label, id| {
        Field::new(label).view(move || course.answer_text(id), move |typed| course.answers.set(id, typed.into()))
    };
    group("question", [group("pairs", [field("Your name", NAME), field("Your student id", STUDENT_ID)])])
}

fn footer(course: Course) -> AnyView {
    let (step, last) = (course.step, move || course.lesson.read().steps.len());
    let has_work = move || {
        course
            .lesson
            .read()
            .steps
            .get(step.get())
            .is_some_and(|own| own.blocks.iter().any(|block| !block.id().is_empty()))
    };
    let reset = move || spawn_local(course.reset(step.get()));
    let copy = move || {
        let text = "Keep a copy of everything so far. It opens again from the Files menu.";
        group("head", [hint(text), button("Download my file", "", move || hand_in::download(course))])
    };
    let next = move || {
        button(
            &if step.get() == 0 {
                "Start".into()
            } else {
                format!("Next: {}", crate::words::excerpt(&title(course, step.get() + 1), 40))
            },
            "primary next",
            move || go(course, 1),
        )
    };
    group(
        "onward",
        [
            show(move || has_work() && course.lesson.read().is_homework, copy),
            group(
                "row",
                [
                    show(move || step.get() > 0, move || button("Back", "", move || go(course, -1))),
                    show(has_work, move || {
                        confirmed("Reset this step", "Clear this step's answers, code and runs", reset)
                    }),
                    live(move || when(step.get() < last(), next)),
                ],
            ),
        ],
    )
}
