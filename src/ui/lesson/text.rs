//! A lesson's Markdown, with its formulas, links and pictures.

use crate::browser::{origin_of, resolve, site};
use crate::lesson::{Block, Lesson};
use crate::markdown::{self, Extras};
use crate::on_demand;
use leptos::prelude::*;
use std::cell::Cell;

type ToMathml = fn(&str, bool) -> Option<String>;

thread_local! {
    static FORMULAS: Cell<Option<ToMathml>> = const { Cell::new(None) };
}

/// Only for a lesson that has any. If the code is out of reach, formulas show as their TeX.
pub async fn load_formulas(lesson: &Lesson) {
    let has_formula = |block: &Block| match block {
        Block::Text(text) => text.contains('$'),
        Block::Question(question) => question.ask.contains('$') || question.explain.contains('$'),
        Block::Lab(_) => false,
    };
    if lesson.blocks().any(has_formula) {
        FORMULAS.set(on_demand!(formulas, ToMathml, crate::formula::to_mathml).await.ok());
    }
}

/// `address` is the lesson's.
pub fn view(text: &str, address: &str) -> AnyView {
    let resolve = |url: &str, is_image: bool| {
        if is_image {
            return picture_address(url, address);
        }
        Some(resolve(url, &if url.starts_with('?') { site() } else { address.into() }))
    };
    let extras = Extras { formula: &|tex, is_block| FORMULAS.get()?(tex, is_block), resolve: &resolve };
    view! { <div class="markdown prose" dir="auto" inner_html=markdown::render(text, Some(&extras)) /> }.into_any()
}

/// None for a picture from another site, which would tell that site who reads the lesson.
pub fn picture_address(url: &str, lesson: &str) -> Option<String> {
    Some(resolve(url, lesson)).filter(|url| origin_of(url) == origin_of(&site()))
}

/// Markdown as a name for a screen reader.
pub fn plain(text: &str) -> String {
    crate::words::excerpt(&text.replace(['*', '`'], "").split_whitespace().collect::<Vec<_>>().join(" "), 200)
}
