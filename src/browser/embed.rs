//! Life inside another page's iframe.

use super::query;
use crate::saved::{Embed, Frame};
use leptos::prelude::*;
use std::cell::Cell;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Url, Window};

/// An embed that grew without end would take its own buttons off the screen.
const TALLEST: i32 = 800;

thread_local! {
    static OFFERED: ArcRwSignal<(String, String)> = ArcRwSignal::default();
    static ASKED_HEIGHT: Cell<i32> = const { Cell::new(0) };
}

/// How much of the settings the instructor's link leaves to the student. It keeps a class on track, and guards nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Freedom {
    Open,
    Locked,
    Hidden,
}

impl Freedom {
    pub fn of_page() -> Self {
        match query("settings").as_deref() {
            Some("locked") => Self::Locked,
            Some("hidden") => Self::Hidden,
            _ => Self::Open,
        }
    }

    pub fn is_limited(self) -> bool {
        self != Self::Open
    }
}

fn parent() -> Option<Window> {
    window().parent().ok().flatten().filter(|parent| *parent != window())
}

pub fn is_framed() -> bool {
    parent().is_some()
}

/// Tells this copy of the app from the others on its page, as they stood when it opened.
pub fn identity() -> Embed {
    thread_local! {
        static IDENTITY: Embed = Embed { name: query("embed").unwrap_or_default(), frame: parent().map(frame_in) };
    }
    IDENTITY.with(Clone::clone)
}

fn frame_in(parent: Window) -> Frame {
    let frames = parent.length();
    let sibling = |position| js_sys::Reflect::get_u32(&parent, position).unwrap_or_default();
    let position = (0..frames).find(|position| sibling(*position) == ***window()).unwrap_or(0);
    let own = what_it_shows(&window());
    let twins_before = |end| (0..end).filter(|at| what_it_shows(sibling(*at).unchecked_ref()) == own).count() as u32;
    Frame { position, frames, twins: twins_before(frames), twins_before: twins_before(position) }
}

/// None for a frame of another origin.
fn what_it_shows(frame: &Window) -> Option<String> {
    let url = Url::new(&frame.location().href().ok()?).ok()?;
    let named = ["lab", "run", "lesson", "embed"].map(|name| url.search_params().get(name).unwrap_or_default());
    Some(format!("{} {} {}", url.pathname().trim_end_matches("index.html"), named.join(" "), url.hash()))
}

/// Asks Canvas for `more` pixels. Any other page ignores it, and the app fits the height that it has.
pub fn ask_for_room(more: i32) {
    let Some(parent) = parent() else { return };
    let now = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0) as i32;
    let height = (now + more).min(TALLEST.max(now));
    if ASKED_HEIGHT.replace(height.max(ASKED_HEIGHT.get())) < height {
        let message = crate::object! {"subject": "lti.frameResize", "height": height};
        parent.post_message(&js_sys::JSON::parse(&message.to_string()).unwrap_or(JsValue::NULL), "*").ok();
    }
}

/// Lets a clicker go on through the deck that holds this frame.
pub fn give_keyboard_back() {
    parent().map(|parent| parent.focus());
}

/// A frame cannot tell whether its download was blocked, so the file is offered as text too.
pub fn offer(name: &str, text: &str) {
    if is_framed() {
        offered().set((name.into(), text.into()));
    }
}

/// The last download's name and text.
pub fn offered() -> ArcRwSignal<(String, String)> {
    OFFERED.with(Clone::clone)
}
