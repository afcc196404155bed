//! Keeps the newest row in view, until the user scrolls up or opens something to read.

use crate::ui::app::{App, Place};
use crate::ui::widgets::{bring_into_view, listen};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, ResizeObserver};

/// The stage beside the settings, or both together on a narrow screen.
fn scrollers(app: App) -> impl Iterator<Item = Element> {
    [".stage", ".columns"].into_iter().filter_map(move |selector| app.find(selector))
}

/// Brings the top of the stage to the top of the screen.
pub fn to_the_start(app: App) {
    let above = app.find(".settings").map_or(0, |settings| settings.client_height());
    scrollers(app).zip([0, above]).for_each(|(scroller, top)| scroller.set_scroll_top(top));
}

pub fn the_end(app: App, content: NodeRef<Div>, is_behind: RwSignal<bool>) {
    let (mut last_top, known_height) = (0, StoredValue::new(0));
    let on_scroll = move |event: &Event| {
        let Some(scroller) = scrollers(app).find(|own| event.target().as_ref() == Some(own.as_ref())) else { return };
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
        let Some(content) = content.try_get_untracked().flatten() else { return };
        known_height.set_value(content.offset_height());
        if app.follows.get_value() && !is_behind.get_untracked() {
            scrollers(app).for_each(|scroller| scroller.set_scroll_top(scroller.scroll_height()));
            // In a lesson the lab grows, and would push its own buttons off the screen.
            if app.place == Place::Lesson
                && let Some(composer) = app.find(":scope > .composer:is(:focus-within, :hover)")
            {
                bring_into_view(&composer);
            }
        }
        if app.place == Place::Playground {
            crate::browser::embed::ask_for_room(
                scrollers(app).map(|own| own.scroll_height() - own.client_height()).max().unwrap_or(0),
            );
        }
    });
    let observer = StoredValue::new_local(
        ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok().map(|own| Watch(own, on_resize)),
    );
    content
        .on_load(move |content| observer.with_value(|watch| watch.iter().for_each(|watch| watch.0.observe(&content))));
}

/// An observer with its callback, which must not be called once it is gone.
struct Watch(ResizeObserver, #[expect(dead_code)] Closure<dyn Fn()>);

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.disconnect();
    }
}
