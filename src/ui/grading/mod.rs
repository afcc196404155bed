//! The grading page. Everything happens in the tab, and none of a student's Python runs.

mod intake;
mod origin;
mod reading;
mod rerun;
mod student;
mod table;

use super::app::{App, Place, Shell};
use super::entries::Entries;
use super::frame;
use super::lesson::{self, catalogue, text};
use super::opening::{self, cannot_open};
use super::widgets::*;
use crate::browser::store::Store;
use crate::browser::{embed, query, resolve, site};
use crate::grading::audit::Concern;
use crate::grading::key::Expected;
use crate::grading::sheet::{self, Row};
use crate::lesson::Lesson;
use crate::words::count;
use leptos::prelude::*;
use origin::{NAME_ENCODINGS, Origin};
use std::sync::Arc;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;

const CAVEAT: &str =
    "A file made on a student's machine can be forged. The flags catch carelessness, and prove nothing either way.";

#[derive(Clone, Copy)]
pub struct Grading {
    /// Holds the tools and the storage. Its `files` are the data files that were dropped in.
    desk: App,
    lesson: RwSignal<Option<Arc<Lesson>>>,
    address: StoredValue<String>,
    /// Until the grader chooses a lesson, it is the one that most submissions fit.
    is_chosen: StoredValue<bool>,
    /// The site's lessons with their addresses, once they are needed.
    listed: RwSignal<Vec<(String, Lesson)>>,
    waiting_key: RwSignal<Option<String>>,
    key: RwSignal<Vec<Expected>>,
    rows: RwSignal<Vec<Row>>,
    /// Where each row's file is, to read it again.
    origins: StoredValue<Vec<Origin>, LocalStorage>,
    /// Of those names in a zip that are not UTF-8.
    name_encoding: RwSignal<String>,
    /// How often all rows have been replaced.
    readings: RwSignal<usize>,
    /// By each row's `marks_id`.
    marks: Entries,
    /// What is being read. Empty when nothing is.
    progress: RwSignal<String>,
    opened: RwSignal<Option<usize>>,
}

pub async fn open(shell: Shell, owner: Owner) -> Result<Box<dyn FnOnce() -> AnyView>, String> {
    let url = query("grade").filter(|url| !url.is_empty());
    let address = url.as_ref().map(|url| resolve(url, &site())).unwrap_or_default();
    let lesson = match url {
        Some(url) => Some(Lesson::read(&lesson::fetch(&address).await?).map_err(|reason| cannot_open(&url, &reason))?),
        None => None,
    };
    let opened = opening::restore(Store::open("grading").await).await;
    let desk = owner.with(|| App::new(opened, shell, Place::Display));
    let marks = Entries::open(desk.store(), "marks", &owner).await;
    let grading = owner.with(|| Grading {
        desk,
        lesson: RwSignal::new(None),
        address: StoredValue::new(String::new()),
        is_chosen: StoredValue::new(lesson.is_some()),
        listed: RwSignal::default(),
        waiting_key: RwSignal::new(None),
        name_encoding: RwSignal::new(NAME_ENCODINGS[0].0.into()),
        readings: RwSignal::new(0),
        key: RwSignal::default(),
        rows: RwSignal::default(),
        origins: StoredValue::new_local(Vec::new()),
        marks,
        progress: RwSignal::default(),
        opened: RwSignal::new(None),
    });
    if let Some(lesson) = lesson {
        grading.take_lesson(lesson, address).await;
        // With no new files, this takes up the key that was kept.
        intake::take_material(grading, Vec::new());
    }
    Ok(Box::new(move || page(grading)))
}

impl Grading {
    async fn take_lesson(self, lesson: Lesson, address: String) {
        text::load_formulas(&lesson).await;
        self.opened.set(None);
        self.key.set(Vec::new());
        self.address.set_value(address);
        let lesson = Arc::new(lesson);
        self.lesson.set(Some(lesson.clone()));
        spawn_local(async move { rerun::warm_up(self, &lesson).await });
    }

    async fn load_listed(self) {
        if self.listed.read_untracked().is_empty() {
            let listed = catalogue::load().await.unwrap_or_default().into_iter();
            self.listed.set(listed.filter_map(|(address, lesson)| Some((address, lesson.ok()?))).collect());
        }
    }

    fn marks_of(self, row: &Row) -> crate::json::Value {
        row.marks(&self.marks.all.read()).clone()
    }

    fn lesson(self) -> Arc<Lesson> {
        self.lesson.get().unwrap_or_default()
    }

    fn export(self) {
        let (lesson, rows) = (self.lesson(), self.rows.read());
        let csv = sheet::to_csv(
            table::in_order(&rows).into_iter().map(|at| &rows[at]),
            &lesson,
            &self.key.read(),
            &self.marks.all.read(),
        );
        self.desk.download(&format!("{} marks", lesson.id), "csv", Ok(csv));
    }
}

/// So that a reload opens the lesson that was chosen. `address` is empty for a lesson from a file.
fn name_in_address(address: &str) {
    let query = if address.is_empty() { "?grade".into() } else { lesson::query_for("grade", address) };
    if let Ok(history) = window().history() {
        history.replace_state_with_url(&JsValue::NULL, "", Some(&query)).ok();
    }
}

/// The browser's Back goes to the student or the list before. Leaving the page would lose the files.
fn follow_history(grading: Grading) {
    let stored = || window().history().and_then(|own| own.state()).ok()?.as_f64().map(|row| row as usize);
    Effect::new(move |first: Option<()>| {
        let (opened, Ok(history)) = (grading.opened.get(), window().history()) else { return };
        let state = opened.map_or(JsValue::NULL, |row| (row as u32).into());
        if first.is_none() {
            history.replace_state(&state, "").ok();
        } else if stored() != opened {
            history.push_state(&state, "").ok();
        }
    });
    let _ = window_event_listener(leptos::ev::popstate, move |_| {
        // The history outlives a reload, and the rows do not.
        let is_there = |row: &usize| grading.rows.read_untracked().get(*row).is_some_and(|row| row.problem.is_empty());
        let row = stored().filter(is_there);
        if row.is_none()
            && let Ok(history) = window().history()
        {
            history.replace_state(&JsValue::NULL, "").ok();
        }
        grading.opened.set(row);
    });
}

fn page(grading: Grading) -> AnyView {
    if !embed::is_framed() {
        follow_history(grading);
    }
    on_drop(move |dropped| intake::take_dropped(grading, &dropped));
    let has_rows = move || !grading.rows.read().is_empty();
    let overview =
        view! { <div class="reading-pane" hidden=move || grading.opened.read().is_some()>{overview(grading)}</div> };
    let content = view! {
        {style(lesson::STYLE)}
        {style(include_str!("../../../style/grading.css"))}
        <div class="grading">
            {frame::notices(grading.desk, nothing(), move || grading.marks.unsaved.get(), move || grading.export())}
            {overview}
            {keyed(move || format!("{:?} {}", grading.opened.get(), grading.readings.get()), move || grading.opened.get().map_or_else(nothing, |row| student::view(grading, row)))}
        </div>
    };
    let actions = all([
        page_link("?lessons", "button", "Lessons"),
        button_if(
            "Export CSV",
            "primary",
            move || has_rows() && grading.progress.read().is_empty(),
            move || grading.export(),
        ),
    ]);
    let title = move || format!("Grading: {}", grading.lesson().title).trim_end_matches([':', ' ']).into();
    frame::page(grading.desk.shell, "course", title, actions, content.into_any())
}

fn overview(grading: Grading) -> AnyView {
    let (material, take) =
        (move |files| intake::take_material(grading, files), move |files| intake::take_submissions(grading, files));
    let key = move || match grading.key.read().len() {
        0 if grading.lesson.read().is_none() && grading.waiting_key.read().is_some() => {
            hint("The key waits for its lesson.")
        }
        0 => hint("Optional. Without one you mark everything yourself."),
        number => paragraph("success", &format!("✓ It checks {}.", count(number, "answer"))),
    };
    // A browser is busy with hundreds of files for a while before it hands them over.
    let is_picking = RwSignal::new(false);
    for name in ["click", "change", "cancel"] {
        let is_picker = |own: web_sys::Element| own.matches(".pickers input").unwrap_or(false);
        listen(
            name,
            Box::new(move |event| {
                if event.target().and_then(|own| own.dyn_into().ok()).is_some_and(is_picker) {
                    is_picking.set(name == "click");
                }
            }),
        );
    }
    let status = move || match (grading.progress.read().as_str(), grading.rows.read().len()) {
        ("", _) if is_picking.get() => "Waiting for your files…".into(),
        ("", 0) => "Or drop them on the page.".into(),
        ("", number) => format!("Read {}.", count(number, "file")),
        (progress, _) => progress.to_string(),
    };
    let part = |title, content: [AnyView; 2]| group("question", [span("kind", title), all(content)]);
    let pickers =
        [file_button("Add files or a zip…", Pick::Many, take), file_button("Add a folder…", Pick::Folder, take)];
    group(
        "stack overview",
        [
            group(
                "beside inputs",
                [
                    part(
                        "1. Lesson",
                        [
                            live(move || lesson_choice(grading)),
                            group("row", [file_button("Open a lesson or its data…", Pick::Many, material)]),
                        ],
                    ),
                    part(
                        "2. Answer key",
                        [live(key), group("row", [file_button("Open the answer key…", Pick::One, material)])],
                    ),
                    part(
                        "3. Submissions",
                        [
                            view! { <p class="hint" role="status" aria-label="Grading status">{status}</p> }.into_any(),
                            all([group("row pickers", pickers), name_encoding(grading)]),
                        ],
                    ),
                ],
            ),
            paragraph("note", CAVEAT),
            live(move || other_versions(grading)),
            keyed(
                move || grading.readings.get().to_string(),
                move || show(move || !grading.rows.read().is_empty(), move || table::view(grading)),
            ),
        ],
    )
}

fn name_encoding(grading: Grading) -> AnyView {
    let is_needed = move || {
        grading.rows.track();
        grading.origins.read_value().iter().any(|origin| origin.legacy_name().is_some())
    };
    show(is_needed, move || {
        let choose = move |label| intake::take_name_encoding(grading, label);
        select(
            "Language of the names in the zip",
            options(&NAME_ENCODINGS),
            move || grading.name_encoding.get(),
            choose,
        )
    })
}

fn other_versions(grading: Grading) -> AnyView {
    let number = grading.rows.read().iter().filter(|row| row.has(Concern::OtherVersion)).count();
    let text = format!(
        "{} came from a version of this lesson with other data, so the key is not used there. Choose or open that version.",
        count(number, "file")
    );
    when(number > 0, || paragraph("note", &text))
}

fn lesson_choice(grading: Grading) -> AnyView {
    let Some(lesson) = grading.lesson.get() else { return listed(grading) };
    let mistakes = lesson.mistakes.iter().take(3).map(|mistake| paragraph("note", &String::from(mistake.clone())));
    all([
        paragraph("success", &format!("✓ {}", title(grading, &grading.address.read_value(), &lesson))),
        all(mistakes),
        more("Choose another lesson", move || listed(grading)),
    ])
}

fn listed(grading: Grading) -> AnyView {
    spawn_local(grading.load_listed());
    let choice = move |(address, lesson): &(String, Lesson)| {
        let (address, lesson) = (address.clone(), lesson.clone());
        let label = title(grading, &address, &lesson);
        button(&label, "quiet", move || intake::take_listed(grading, lesson.clone(), address.clone()))
    };
    live(move || group("lesson-choices", grading.listed.read().iter().map(choice)))
}

/// With the file's name, if the site has a copy of the lesson.
fn title(grading: Grading, address: &str, lesson: &Lesson) -> String {
    let copies = grading.listed.read_untracked().iter().filter(|(_, own)| own.id == lesson.id).count();
    match address.rsplit_once('/') {
        Some((_, file)) if copies > 1 => {
            format!("{} ({})", lesson.title, percent_encoding::percent_decode_str(file).decode_utf8_lossy())
        }
        _ => lesson.title.clone(),
    }
}
