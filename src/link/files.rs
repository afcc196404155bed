//! The other files that a lab or a lesson names, as it writes them.

use crate::json::Json;
use crate::lab::Lab;
use crate::lesson::{Block, Lesson};
use pulldown_cmark::{Event, Options, Parser, Tag};

/// Its variants' files too.
pub fn data(lab: &Lab) -> Vec<&str> {
    let mut names: Vec<&str> = lab.data.iter().map(String::as_str).collect();
    for variant in &lab.variant {
        names.extend(variant["data"].items().iter().map(Json::text));
    }
    names
}

pub fn pictures(lesson: &Lesson) -> Vec<String> {
    let texts = lesson.blocks().flat_map(|block| match block {
        Block::Text(text) => vec![text],
        Block::Question(question) => vec![&question.ask, &question.explain],
        Block::Lab(_) => Vec::new(),
    });
    let events =
        texts.filter(|text| text.contains("![")).flat_map(|text| Parser::new_ext(text, Options::ENABLE_TABLES));
    let picture = |event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    };
    events.filter_map(picture).collect()
}
