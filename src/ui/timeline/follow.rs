//! Keeps the newest row in view, until the user scrolls up or opens something to read.

use crate::ui::app::App;
use gloo_events::{EventListener, EventListenerOptions};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, ResizeObserver};

/// The stage beside the settings, or both together on a narrow screen.
fn scrollers() -> impl Iterator<Item = Element> {
    [".stage", ".columns"].into_iter().filter_map(|selector| document().query_selector(selector).ok()?)
}

/// Brings the top of the stage to the top of the screen.
pub fn to_the_start() {
    let above = document().query_selector(".settings").ok().flatten().map_or(0, |settings| settings.client_height());
    scrollers().zip([0, above]).for_each(|(scroller, top)| scroller.set_scroll_top(top));
}

pub fn the_end(app: App, content: NodeRef<Div>) {
    let listen = |name, react: Box<dyn FnMut(&Event)>| {
        EventListener::new_with_options(&document(), name, EventListenerOptions::run_in_capture_phase(), react)
            .forget();
    };
    let (mut last_top, known_height) = (0, StoredValue::new(0));
    let on_scroll = move |event: &Event| {
        let Some(scroller) = scrollers().find(|own| event.target().as_ref() == Some(own.as_ref())) else { return };
        let top = scroller.scroll_top();
        let is_at_end = scroller.scroll_height() - top - scroller.client_height() < 40;
        // Content that is replaced moves the position too, and that is not the user scrolling.
        let height = content.get_untracked().map_or(0, |content| content.offset_height());
        if is_at_end || top < last_top && height == known_height.get_value() {
            app.follows.set_value(is_at_end);
        }
        last_top = top;
    };
    let on_click = move |event: &Event| {
        if event_target::<Element>(event).closest("summary, .settings, .timeline").is_ok_and(|found| found.is_some()) {
            app.follows.set_value(false);
        }
    };
    listen("scroll", Box::new(on_scroll));
    listen("click", Box::new(on_click));
    // An observer runs after the browser's own layout, so following costs no extra one.
    let on_resize = Closure::<dyn Fn()>::new(move || {
        known_height.set_value(content.get_untracked().map_or(0, |content| content.offset_height()));
        if app.follows.get_value() {
            scrollers().for_each(|scroller| scroller.set_scroll_top(scroller.scroll_height()));
        }
    });
    let observer = ResizeObserver::new(on_resize.into_js_value().unchecked_ref());
    content.on_load(move |content| observer.iter().for_each(|observer| observer.observe(&content)));
}
