//! Strangers' text: plain, as Markdown, or exact.

use super::deferred::deferred_or;
use super::*;
use crate::browser::parts::Loading;
use crate::browser::{files, time};
use crate::on_demand;
use wasm_bindgen_futures::spawn_local;

/// Laying out more than this at once would freeze the page.
const SHOWN_CHARACTERS: usize = 50_000;

/// A stranger's text of any length.
pub fn long_text(class: &'static str, text: &str) -> AnyView {
    let start = excerpt(text, SHOWN_CHARACTERS);
    if start.len() >= text.len() {
        return paragraph(class, text);
    }
    let (whole, text) = (RwSignal::new(false), text.to_string());
    live(move || match whole.get() {
        true => paragraph(class, &text),
        false => all([paragraph(class, &start), button("Show all", "", move || whole.set(true))]),
    })
}

pub fn markdown(text: &str) -> AnyView {
    if text.len() > SHOWN_CHARACTERS * 4 {
        return long_text("plain", text);
    }
    if crate::markdown::is_plain(text) {
        return when(!text.trim().is_empty(), || group("markdown", [paragraph("", text.trim())]));
    }
    let (source, plain) = (text.to_string(), text.to_string());
    let rendered =
        move |to_html: ToHtml| view! { <div class="markdown" dir="auto" inner_html=to_html(&source) /> }.into_any();
    when(!text.trim().is_empty(), || deferred_or(load_markdown(), rendered, move |_| long_text("plain", &plain)))
}

type ToHtml = fn(&str) -> String;

pub fn load_markdown() -> Loading<ToHtml> {
    on_demand!(markdown, ToHtml, crate::markdown::to_html)
}

/// Exact text, with a button that copies it.
pub fn code(text: String) -> AnyView {
    let (shown, label) = (long_text("exact", &text), RwSignal::new("Copy".to_string()));
    let copy = move |_| {
        let text = text.clone();
        spawn_local(async move {
            label.set(if files::copy(&text).await { "Copied" } else { "Select the text to copy it" }.into());
            time::sleep(2000).await;
            label.try_set("Copy".into());
        });
    };
    view! {
        <div class="code">
            <button type="button" class="quiet" on:click=copy>{label}</button>
            <div tabindex="0">{shown}</div>
        </div>
    }
    .into_any()
}
