//! The site's lessons, as `lessons/index.txt` lists them.

use super::{STYLE, fetch, query_for};
use crate::browser::{offline, resolve, site};
use crate::lesson::{Block, Lesson};
use crate::link::files;
use crate::ui::app::Shell;
use crate::ui::frame;
use crate::ui::opening::cannot_open;
use crate::ui::widgets::*;
use leptos::prelude::*;

/// Each lesson's address, and the lesson or why it cannot be read.
pub type Listed = Vec<(String, Result<Lesson, String>)>;

pub async fn load() -> Result<Listed, String> {
    let index = resolve("lessons/index.txt", &site());
    let text = crate::toml_file::clean(&fetch(&index).await?);
    let names = text.lines().map(str::trim).filter(|name| !name.is_empty() && !name.starts_with('#'));
    let read = async |name: &str| {
        let address = resolve(name, &index);
        let lesson =
            fetch(&address).await.and_then(|text| Lesson::read(&text).map_err(|reason| cannot_open(name, &reason)));
        (address, lesson)
    };
    Ok(futures::future::join_all(names.map(read)).await)
}

/// Has every file that the lesson at this address can fetch kept for use with no network.
pub fn need(address: &str, lesson: &Lesson) {
    offline::needs_file(address);
    if !lesson.recordings.is_empty() {
        offline::needs_file(&resolve(&lesson.recordings, address));
    }
    for exercise in lesson.exercises() {
        offline::needs_lab(&exercise.lab, address);
    }
    for picture in files::pictures(lesson) {
        if let Some(url) = super::text::picture_address(&picture, address) {
            offline::needs_file(&url);
        }
    }
}

/// A site need not have lessons.
pub async fn need_all() {
    for (address, lesson) in load().await.unwrap_or_default() {
        need(&address, &lesson.unwrap_or_default());
    }
}

pub fn page(shell: Shell, lessons: Listed) -> AnyView {
    frame::keep_offline_when_idle(|| true, || false);
    let pane = NodeRef::new();
    super::page::ask_for_room(pane);
    let card = |(address, lesson): (String, Result<Lesson, String>)| {
        let content = match lesson {
            Ok(lesson) => card(&address, &lesson),
            Err(reason) => alert(move || reason.clone()),
        };
        view! { <li>{content}</li> }.into_any()
    };
    let for_instructors = [
        page_link("?author", "button", "Write a lesson"),
        page_link("?grade", "button", "Grade submissions"),
        frame::offline_button(),
    ];
    let content = view! {
        {style(STYLE)}
        <div class="reading-pane" node_ref=pane>
            <div class="step">
                <h2>"A course in tool calling"</h2>
                {paragraph("", "Each lesson runs in your browser and saves your work as you go. You need no key to begin.")}
                <ol class="catalogue">{all(lessons.into_iter().map(card))}</ol>
                <h2 class="minor">"For instructors"</h2>
                {group("head", for_instructors)}
            </div>
        </div>
    };
    frame::page(shell, "course", || "Lessons".into(), page_link("", "button", "Playground"), content.into_any())
}

fn card(address: &str, lesson: &Lesson) -> AnyView {
    let lead = match lesson.blocks().next() {
        Some(Block::Text(text)) => super::text::plain(text.trim().split("\n\n").next().unwrap_or("")),
        _ => String::new(),
    };
    let query = query_for("lesson", address);
    let title = if lesson.is_homework {
        link(&format!("./{query}"), &lesson.title)
    } else {
        page_link(&query, "", &lesson.title)
    };
    all([view! { <h3 dir="auto">{title}</h3> }.into_any(), paragraph("", &lead), hint(&lesson.facts())])
}
