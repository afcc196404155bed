//! A lesson as slides: a step at a time, on the whole screen, turned by a clicker.

use crate::browser::{Shelf, embed, query, time};
use crate::ui::lesson::course::Course;
use crate::ui::lesson::step;
use crate::ui::presenter::screen;
use crate::ui::widgets::listen;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::KeyboardEvent;

/// Less than this is only the step's margin, and not worth a press.
const MARGIN_PIXELS: i32 = 40;

#[derive(Clone, Copy)]
pub struct Slides {
    pub is_on: RwSignal<bool>,
    course: Course,
    pane: NodeRef<Div>,
}

impl Slides {
    pub fn new(course: Course, pane: NodeRef<Div>) -> Self {
        let slides = Self { is_on: RwSignal::new(query("present").is_some()), course, pane };
        slides.come_back_as_it_was();
        listen("keydown", Box::new(move |event| slides.press(event.unchecked_ref())));
        slides
    }

    pub fn enter(self) {
        self.is_on.set(true);
        if let Some(page) = document().document_element() {
            screen::fill(&page);
        }
    }

    pub fn leave(self) {
        self.is_on.set(false);
        screen::release();
    }

    /// A reload comes back to the slides, and to the lab that was being presented.
    fn come_back_as_it_was(self) {
        let (course, place) = (self.course, self.course.desk.store().place());
        let (slides_key, lab_key) = (format!("slides {place}"), format!("presented {place}"));
        match Shelf::Tab.get(&slides_key).as_deref() {
            Some("true") => self.is_on.set(true),
            Some(_) if embed::is_framed() => self.is_on.set(false),
            _ => {}
        }
        if let Some(lab) = Shelf::Tab.get(&lab_key).and_then(|id| untrack(|| course.lab(&id))) {
            lab.present();
        }
        Effect::new(move |first: Option<()>| {
            let (is_on, presented) = (self.is_on.get(), course.desk.shell.presented.get());
            let labs = course.labs.read_untracked();
            let lab = labs.iter().find(|(_, lab)| presented.is_some_and(|own| own.work == lab.work));
            if first.is_some() {
                Shelf::Tab.set(&slides_key, &is_on.to_string());
                Shelf::Tab.set(&lab_key, lab.map_or("", |(id, _)| id));
            }
        });
    }

    fn press(self, event: &KeyboardEvent) {
        if !self.is_on.get_untracked() || self.course.desk.shell.presented.read_untracked().is_some() {
            return;
        }
        let way = screen::direction(event);
        if way != 0 {
            event.prevent_default();
            self.turn(way);
        } else if event.key() == "Escape" {
            self.leave();
        }
    }

    /// A clicker has two keys, so they scroll through a long slide before they turn it.
    fn turn(self, way: i32) {
        let Some(pane) = self.pane.get_untracked() else { return };
        let room =
            if way > 0 { pane.scroll_height() - pane.client_height() - pane.scroll_top() } else { pane.scroll_top() };
        if room > MARGIN_PIXELS {
            return pane.set_scroll_top(pane.scroll_top() + way * pane.client_height() * 4 / 5);
        }
        let before = self.course.step.get_untracked();
        step::go(self.course, way);
        if self.course.step.get_untracked() == before {
            screen::give_back();
        } else if way < 0 {
            // Going back enters a step at its end, as going forwards left it.
            spawn_local(async move {
                time::next_frame().await;
                pane.set_scroll_top(pane.scroll_height());
            });
        }
    }
}
