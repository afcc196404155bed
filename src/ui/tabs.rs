//! The views of a run, of which the timeline is the first.

use super::app::{App, Place};
use super::debugger::{compare, experiment, paste, requests, tokens};
use super::widgets::*;
use crate::browser::embed::Freedom;
use crate::panel;
use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Timeline,
    Requests,
    Tokens,
    Compare,
    Experiment,
    /// Reached from the header.
    Paste,
    Share,
}

const TABS: [(Tab, &str); 5] = [
    (Tab::Timeline, "Timeline"),
    (Tab::Requests, "What the model sees"),
    (Tab::Tokens, "Tokens"),
    (Tab::Compare, "Compare"),
    (Tab::Experiment, "Experiment"),
];

impl Tab {
    pub fn numbered(text: &str) -> Option<Self> {
        TABS.into_iter().map(|(tab, _)| tab).find(|tab| (*tab as u8).to_string() == text)
    }
}

pub fn bar(app: App) -> AnyView {
    let tab = |(tab, label): (Tab, &'static str)| {
        let current = move || (app.tab.get() == tab).then_some("true");
        view! { <button type="button" aria-current=current on:click=move |_| app.show_tab(tab)>{label}</button> }
            .into_any()
    };
    let is_offered = |(tab, _): &(Tab, &str)| {
        *tab != Tab::Experiment || app.place == Place::Playground && !Freedom::of_page().is_limited()
    };
    view! { <div class="tabs" role=app.landmark_role().unwrap_or("navigation") aria-label="Views">{all(TABS.into_iter().filter(is_offered).map(tab))}</div> }.into_any()
}

/// Whichever view stands in the timeline's place.
pub fn other_view(app: App) -> AnyView {
    keyed(
        move || format!("{} {}", app.tab.get() as u8, app.generation.get()),
        move || {
            let content = match app.tab.get() {
                Tab::Timeline => return nothing(),
                Tab::Requests => panel!(panels, requests::view, app),
                Tab::Tokens => panel!(panels, tokens::view, app),
                Tab::Compare => panel!(panels, compare::view, app),
                Tab::Experiment => panel!(panels, experiment::view, app),
                Tab::Paste => panel!(panels, paste::view, app),
                Tab::Share => panel!(sharing, super::share::view, app),
            };
            group("view stack", [content])
        },
    )
}
