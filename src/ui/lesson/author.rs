//! The authoring page: a lesson's text beside the lesson itself, which is as a student would have it.

use super::course::Course;
use super::{STYLE, catalogue, fetch, query_for, recorder, sidebar, step};
use crate::browser::{files, keys, resolve, site, time};
use crate::json::Json;
use crate::lesson::Lesson;
use crate::lesson::submission::Submission;
use crate::limits::{LESSON_FILE, SUBMISSION};
use crate::ui::app::Shell;
use crate::ui::entries::Entries;
use crate::ui::opening::cannot_open;
use crate::ui::widgets::*;
use crate::ui::{code_editor, frame};
use crate::words::{count, fingerprint};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

const STARTER: &str = include_str!("../../lesson/starter.md");
/// A pause in typing after which the preview follows.
const PAUSE_MS: u32 = 250;

#[derive(Clone, Copy)]
pub struct Draft {
    pub course: Course,
    entries: Entries,
    /// The lesson that was copied.
    original: StoredValue<String>,
}

impl Draft {
    pub fn text(self) -> String {
        self.entries.get("text").as_str().map_or_else(|| self.original.get_value(), String::from)
    }

    pub fn set_text(self, text: String) {
        if self.entries.get("copied").is_null() {
            self.accept_original();
        }
        self.entries.set("text", text.into());
    }

    fn accept_original(self) {
        self.entries.set("copied", fingerprint(&self.original.read_value()).into());
    }

    /// Whether the lesson that was copied has changed since, and not into this very draft.
    fn is_behind(self) -> bool {
        let original = self.original.read_value();
        self.entries.get("copied").as_str().is_some_and(|print| print != fingerprint(&original))
            && self.text() != *original
    }

    fn start_over(self) {
        self.accept_original();
        self.set_text(self.original.get_value());
    }

    /// Also keeps them, so that a reload costs no model request.
    pub fn set_recordings(self, recordings: Submission) {
        self.course.desk.report(recordings.to_json().map(|text| self.entries.set("recordings", text.into())));
        self.course.recordings.set(recordings);
    }
}

pub async fn open(shell: Shell, owner: Owner, url: &str) -> Result<Box<dyn FnOnce() -> AnyView>, String> {
    let address = resolve(if url.is_empty() { "lessons/" } else { url }, &site());
    let original = if url.is_empty() { STARTER.into() } else { crate::toml_file::clean(&fetch(&address).await?) };
    keys::allow(&original);
    let lesson = Lesson::read(&original).map_err(|reason| cannot_open(url, &reason))?;
    let course = Course::open(shell, owner.clone(), &format!("draft of {address}"), &address, lesson).await;
    let entries = Entries::open(course.desk.store(), "draft", &owner).await;
    owner.with(|| {
        entries.tell_of_keys(course.desk.problem);
        // Another tab may record too.
        let kept = Memo::new(move |_| entries.get("recordings"));
        Effect::new(move |_: Option<()>| {
            if let Ok(recordings) = Submission::read(kept.read().text()) {
                course.recordings.set(recordings);
            }
        });
    });
    Ok(Box::new(move || page(Draft { course, entries, original: StoredValue::new(original) })))
}

fn page(draft: Draft) -> AnyView {
    let (course, desk, line) = (draft.course, draft.course.desk, RwSignal::new(0));
    let (text, refusal) = (Memo::new(move |_| draft.text()), RwSignal::new(String::new()));
    Effect::new(move |last: Option<String>| {
        let seen = text.get();
        let edited =
            last.as_ref().map(|last| seen.lines().zip(last.lines()).take_while(|(new, old)| new == old).count() + 1);
        let own = seen.clone();
        spawn_local(async move {
            time::sleep(if edited.is_none() { 0 } else { PAUSE_MS }).await;
            if *text.read_untracked() == own {
                refusal.set(preview(course, &own, edited).await.err().unwrap_or_default());
            }
        });
        seen
    });
    on_drop(move |dropped| open_files(draft, files::listed(dropped.files())));
    let mistakes = move || {
        let lesson = course.lesson.read();
        let mistake = |own: &crate::toml_file::Mistake| {
            let number = own.line;
            group(
                "missing-item",
                [button(&format!("Line {number}"), "quiet", move || line.set(number)), paragraph("", &own.message)],
            )
        };
        match lesson.mistakes.len() {
            0 => paragraph("success", "✓ No mistakes."),
            number => {
                all([paragraph("title wrong", &count(number, "mistake")), all(lesson.mistakes.iter().map(mistake))])
            }
        }
    };
    let behind = move || {
        let text = paragraph("", "The lesson that you copied has changed since. You are looking at your own draft.");
        group(
            "notice",
            [
                text,
                button("Keep my draft", "", move || draft.accept_original()),
                confirmed("Take the new version", "Discard my draft for it", move || draft.start_over()),
            ],
        )
    };
    let unsaved =
        move || Some(draft.entries.unsaved.get()).filter(|own| !own.is_empty()).unwrap_or_else(|| course.unsaved());
    let content = view! {
        {style(STYLE)}
        <div class="authoring">
            {frame::notices(desk, all([alert(move || refusal.get()), show(move || draft.is_behind(), behind)]), unsaved, move || download(draft))}
            <section class="source" aria-label="Text">
                {code_editor::text("Lesson text", move || text.get(), move |typed| draft.set_text(typed), line)}
                {group("mistakes", [announced(live(mistakes))])}
            </section>
            <section class="reading-pane" aria-label="Preview">
                {sidebar::view(course, false)}
                {fold("panel more", span("", "Recordings"), move || recorder::view(draft))}
                {step::view(course)}
            </section>
        </div>
    };
    let actions = all([
        page_link("?lessons", "button", "Lessons"),
        button("Download the lesson", "primary", move || download(draft)),
        fold("menu", span("", "Files"), move || menu(draft)),
    ]);
    frame::page(
        desk.shell,
        "course",
        move || format!("Editing: {}", course.lesson.read().title),
        actions,
        content.into_any(),
    )
}

/// Shows the step that holds the line that was edited.
async fn preview(course: Course, text: &str, edited: Option<usize>) -> Result<(), String> {
    let lesson = Lesson::read(text)?;
    let step = edited.map_or(course.step.get_untracked(), |line| {
        lesson.steps.iter().rposition(|step| step.line <= line).unwrap_or(0)
    });
    let step = step.min(lesson.steps.len());
    course.show(lesson).await;
    course.step.set(step);
    Ok(())
}

fn download(draft: Draft) {
    draft.course.desk.download(&draft.course.lesson.read().id, "md", Ok(draft.text()));
}

fn menu(draft: Draft) -> AnyView {
    let lessons = RwSignal::new(Vec::new());
    spawn_local(async move {
        let listed = catalogue::load().await.unwrap_or_default().into_iter();
        lessons.try_set(listed.filter_map(|(address, lesson)| Some((address, lesson.ok()?.title))).collect());
    });
    let copy = |(address, title): (String, String)| {
        page_link(&query_for("author", &address), "button", &format!("Copy “{}”", crate::words::excerpt(&title, 40)))
    };
    let start_over = move || {
        frame::close_menu();
        draft.start_over();
    };
    group(
        "items",
        [
            file_button("Open a lesson or its recordings…", Pick::Many, move |files| open_files(draft, files)),
            confirmed("Discard my changes", "Discard them for good", start_over),
            live(move || all(lessons.get().into_iter().map(copy))),
        ],
    )
}

/// The editor's undo brings the text before back.
fn open_files(draft: Draft, files: Vec<web_sys::File>) {
    frame::close_menu();
    spawn_local(async move {
        for file in files {
            let is_recordings = file.name().to_ascii_lowercase().ends_with(".json");
            let opened = async {
                if !is_recordings
                    && ![".md", ".markdown", ".qmd"]
                        .iter()
                        .any(|ending| file.name().to_ascii_lowercase().ends_with(ending))
                {
                    return Err(
                        "A lesson is a .md file, and its recordings a .json file. Add data under its lab's Database."
                            .into(),
                    );
                }
                let text =
                    files::decode(files::read(&file, if is_recordings { SUBMISSION } else { LESSON_FILE }).await?)?;
                keys::allow(&text);
                match is_recordings {
                    true => Submission::read(&text).map(|recordings| draft.set_recordings(recordings)),
                    false => Lesson::read(&text).map(|_| draft.set_text(crate::toml_file::clean(&text))),
                }
            };
            draft.course.desk.report(opened.await.map_err(|reason| cannot_open(&file.name(), &reason)));
        }
    });
}
