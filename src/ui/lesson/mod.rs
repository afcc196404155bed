//! The lesson page, the list of lessons and the authoring page. Their code loads on first use.

mod author;
pub mod catalogue;
mod course;
mod hand_in;
mod lab_card;
mod other_tabs;
mod page;
mod question;
mod recorder;
pub mod replaying;
mod set_aside;
mod sidebar;
mod step;
mod table_question;
pub mod text;

use super::app::Shell;
use super::opening::cannot_open;
use crate::browser::{files, query, resolve, site, time};
use crate::lesson::Lesson;
use crate::limits::LESSON_FILE;
use course::Course;
use leptos::prelude::*;

pub const STYLE: &str = concat!(include_str!("../../../style/lesson.css"), include_str!("../../../style/course.css"));

pub async fn open(shell: Shell, owner: Owner) -> Result<Box<dyn FnOnce() -> AnyView>, String> {
    if let Some(url) = query("author") {
        return author::open(shell, owner, &url).await;
    }
    let Some(url) = query("lesson").filter(|url| !url.is_empty()) else {
        let lessons = catalogue::load().await?;
        return Ok(Box::new(move || catalogue::page(shell, lessons)));
    };
    let address = resolve(&url, &site());
    let lesson = Lesson::read(&fetch(&address).await?).map_err(|reason| cannot_open(&url, &reason))?;
    time::breathe().await;
    let course = Course::open(shell, owner, &address, &address, lesson).await;
    hand_in::take_carried(course).await;
    Ok(Box::new(move || page::view(course)))
}

/// A lesson's text.
pub async fn fetch(address: &str) -> Result<String, String> {
    files::fetch(address, LESSON_FILE).await.and_then(files::decode).map_err(|reason| cannot_open(address, &reason))
}

/// The query that opens a lesson on one of the pages. Its own site's lessons keep a short, relative address.
pub fn query_for(page: &str, address: &str) -> String {
    let short = address.strip_prefix(&site()).unwrap_or(address);
    format!("?{page}={}", crate::protocol::escape(short).replace("%2F", "/"))
}
