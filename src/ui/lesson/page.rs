//! The lesson page: the steps and the model on one side, and the open step on the other. It can also be slides.

mod slides;

use super::course::Course;
use super::{STYLE, catalogue, hand_in, query_for, sidebar, step};
use crate::browser::{Shelf, embed, files, query, site};
use crate::lesson::Lesson;
use crate::ui::frame;
use crate::ui::widgets::*;
use leptos::html::Div;
use leptos::prelude::*;
use slides::Slides;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::ResizeObserver;

pub fn view(course: Course) -> AnyView {
    let (desk, lesson) = (course.desk, course.lesson.get());
    let title = move || course.lesson.read().title.clone();
    if lesson.is_homework && embed::is_framed() {
        return frame::page(desk.shell, "course", title, nothing(), own_tab(course));
    }
    keep_place(course);
    on_drop(move |dropped| hand_in::open_file(course, files::listed(dropped.files())));
    catalogue::need(&course.address.read_value(), &lesson);
    frame::keep_offline_when_idle(
        || true,
        move || untrack(|| course.all_labs().iter().any(|lab| lab.driver.is_running())),
    );
    let pane = NodeRef::<Div>::new();
    ask_for_room(pane);
    let slides = Slides::new(course, pane);
    let is_slides = slides.is_on;
    let is_roomy = window().inner_width().ok().and_then(|width| width.as_f64()) >= Some(ROOMY_PIXELS);
    let notices = frame::notices(
        desk,
        all([mistakes(&lesson), when(lesson.is_homework, || ask_to_keep_storage(course)), hand_in::question(course)]),
        move || course.unsaved(),
        move || hand_in::download(course),
    );
    let content = view! {
        {style(STYLE)}
        <div class="lesson" class:slides=is_slides>
            {show(move || is_slides.get(), move || view! { <h1 class="unseen">{title}</h1> }.into_any())}
            {notices}
            {show(move || !is_slides.get(), move || sidebar::view(course, is_roomy))}
            <div class="reading-pane" node_ref=pane>
                {step::view(course)}
                {show(move || is_slides.get(), move || button("Leave the slides", "quiet leave", move || slides.leave()))}
            </div>
        </div>
    };
    let actions = all([
        when(query("embed").is_none(), || page_link("?lessons", "button", "Lessons")),
        button("Slides", "", move || slides.enter()),
        when(embed::is_framed(), || button("Open in a new tab", "", move || hand_in::open_in_new_tab(course))),
        fold("menu", span("", "Files"), move || menu(course)),
    ]);
    frame::page(desk.shell, "course", title, actions, content.into_any())
}

/// As in `lesson.css`.
const ROOMY_PIXELS: f64 = 960.0;

fn mistakes(lesson: &Lesson) -> AnyView {
    let lines: Vec<String> = lesson.mistakes.iter().take(3).cloned().map(String::from).collect();
    let text = format!("This lesson's file has mistakes, so some of it is left out. {}", lines.join(" "));
    when(!lines.is_empty(), || alert(move || text.clone()))
}

fn menu(course: Course) -> AnyView {
    let address = course.address.get_value();
    let download = move || {
        frame::close_menu();
        hand_in::download(course);
    };
    let open = move |files| {
        frame::close_menu();
        hand_in::open_file(course, files);
    };
    let snippet = move || {
        let link = format!("{}{}&embed", site(), query_for("lesson", &course.address.get_value()));
        code(crate::link::iframe(&link, &format!("Glassloop: {}", course.lesson.read().title), 700))
    };
    let for_instructors = || {
        all([
            page_link(&query_for("author", &address), "button", "Copy this lesson and edit it"),
            page_link(&query_for("grade", &address), "button", "Grade submissions to it"),
            more("For a course page", snippet),
        ])
    };
    group(
        "items",
        [
            button("Download my file", "", download),
            file_button("Open my file…", Pick::One, open),
            frame::offline_button(),
            when(!embed::is_framed(), for_instructors),
        ],
    )
}

/// An embed's storage is the first that a browser drops.
fn own_tab(course: Course) -> AnyView {
    let url = format!("{}{}", site(), query_for("lesson", &course.address.get_value()));
    let text = "Homework opens in a tab of its own, where your browser is more likely to keep your work.";
    all([
        style(STYLE),
        group(
            "step",
            [
                hint(&course.lesson.read().facts()),
                paragraph("", text),
                group("way-in", [link(&url, "Open the homework")]),
            ],
        ),
    ])
}

/// Asked at the first work, since some browsers put the question to the student. A refusal is said, with the file on offer.
fn ask_to_keep_storage(course: Course) -> AnyView {
    let has_work = Memo::new(move |had: Option<&bool>| {
        had == Some(&true)
            || !crate::lesson::answer::is_blank(&course.answers.all.read())
            || course.all_labs().iter().any(|lab| lab.has_begun())
    });
    let is_refused = RwSignal::new(false);
    Effect::new(move |_: Option<()>| {
        if has_work.get() {
            spawn_local(async move { _ = is_refused.try_set(!persist().await) });
        }
    });
    let notice = move || {
        let text = "This browser may delete your saved work. Safari does so after seven days without a visit. \
                    Download your file before you leave.";
        group(
            "notice",
            [
                paragraph("", text),
                button("Download a copy", "", move || hand_in::download(course)),
                button("Close", "quiet", move || is_refused.set(false)),
            ],
        )
    };
    show(move || is_refused.get() && course.unsaved().is_empty(), notice)
}

/// Whether the browser promises to keep the site's storage. Without https it cannot be asked.
async fn persist() -> bool {
    let storage = window().navigator().storage();
    if storage.is_undefined() {
        return false;
    }
    let Ok(asking) = storage.persist() else { return false };
    JsFuture::from(asking).await.is_ok_and(|answer| answer.is_truthy())
}

/// In an embed, asks the page around it for the height that the pane's step needs, whenever that changes.
pub fn ask_for_room(pane: NodeRef<Div>) {
    if !embed::is_framed() {
        return;
    }
    pane.on_load(|pane| {
        let step = pane.first_element_child();
        let ask = Closure::<dyn Fn()>::new(move || embed::ask_for_room(pane.scroll_height() - pane.client_height()));
        // The pane lasts as long as the page, and so may its observer.
        if let (Ok(observer), Some(step)) = (ResizeObserver::new(ask.into_js_value().unchecked_ref()), step) {
            observer.observe(&step);
        }
    });
}

/// A reload comes back to its step. A new visit goes to the link's step, or else to where the student left off.
fn keep_place(course: Course) {
    let place = course.desk.store().place();
    let (visit, device) = (format!("step {place} {}", query("step").unwrap_or_default()), format!("step {place}"));
    let step =
        Shelf::Tab.get(&visit).or(query("step")).or(Shelf::Device.get(&device)).and_then(|step| step.parse().ok());
    course.step.set(step.unwrap_or(0).min(course.lesson.read().steps.len()));
    Effect::new(move |first: Option<()>| {
        let step = course.step.get().to_string();
        if first.is_some() {
            Shelf::Tab.set(&visit, &step);
            Shelf::Device.set(&device, &step);
        }
    });
    if !embed::is_framed() {
        follow_history(course.step);
    }
}

/// The browser's Back goes to the step before. An embed leaves the history to its page.
fn follow_history(step: RwSignal<usize>) {
    let stored = || window().history().and_then(|own| own.state()).ok()?.as_f64().map(|step| step as usize);
    Effect::new(move |first: Option<()>| {
        let (now, Ok(history)) = (step.get(), window().history()) else { return };
        match first {
            None => _ = history.replace_state(&(now as u32).into(), ""),
            Some(()) if stored() != Some(now) => _ = history.push_state(&(now as u32).into(), ""),
            Some(()) => {}
        }
    });
    let _ = window_event_listener(leptos::ev::popstate, move |_| stored().map_or((), |stored| step.set(stored)));
}
