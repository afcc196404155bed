//! This run beside a saved one, with the first difference marked.

use crate::browser::time;
use crate::insight::transcript::{self, Line};
use crate::run::Item;
use crate::ui::app::App;
use crate::ui::widgets::*;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(app: App) -> AnyView {
    let run = app.driver.run;
    let parent = run
        .read()
        .rows()
        .iter()
        .rev()
        .find_map(|row| if let Item::Fork { parent, .. } = &row.item { Some(parent.clone()) } else { None });
    let (choices, chosen) = (RwSignal::new(None::<Vec<(String, String)>>), RwSignal::new(String::new()));
    let is_original_gone = RwSignal::new(false);
    let other = RwSignal::new(Ok::<_, String>(Vec::new()));
    spawn_local(async move {
        let records = app.store().list().await.0.into_iter().filter(|record| {
            record.id != app.store().id() && (record.turns > 0 || Some(&record.id) == parent.as_ref())
        });
        let list: Vec<_> = records
            .map(|record| (record.id.clone(), format!("{} · {}", record.work.title(), time::moment(record.updated))))
            .collect();
        // No other run may pass for a fork's original.
        let first = match &parent {
            Some(parent) => list.iter().find(|(id, _)| id == parent),
            None => list.first(),
        };
        is_original_gone.try_set(parent.is_some() && first.is_none());
        chosen.try_set(first.map(|(id, _)| id.clone()).unwrap_or_default());
        choices.try_set(Some(list));
    });
    Effect::new(move |_: Option<()>| {
        let id = chosen.get();
        spawn_local(async move {
            let lines = app.store().run(&id).await.map(|run| transcript::lines(&run));
            if chosen.try_get_untracked() == Some(id) {
                other.set(lines);
            }
        });
    });
    let both = move || match &*other.read() {
        _ if chosen.read().is_empty() => nothing(),
        Ok(other) => columns(other, &transcript::lines(&run.read())),
        Err(reason) => paragraph("alert", reason),
    };
    let comparison = live(move || match choices.get() {
        None => nothing(),
        Some(none) if none.is_empty() => {
            hint("There is no other run yet. Fork this one from any message, or start a new conversation.")
        }
        Some(mut list) => {
            if is_original_gone.get() {
                list.insert(0, (String::new(), "Choose a run".into()));
            }
            all([select("Compare with", list, move || chosen.get(), move |id| chosen.set(id)), live(both)])
        }
    });
    all([
        show(move || is_original_gone.get(), || paragraph("note", "This fork's original is not saved here.")),
        comparison,
    ])
}

fn columns(left: &[Line], right: &[Line]) -> AnyView {
    let first = transcript::first_difference(left, right);
    let cell = |line: Option<&Line>| {
        let Some(line) = line else { return group("", []) };
        let class = match line.role {
            "Assistant" | "Call" => "card model",
            "User" => "card user",
            "System" | "Settings" => "card system",
            _ => "card program",
        };
        group(
            class,
            [group("head", [span("role", line.role), span("badge script", line.mark)]), long_text("plain", &line.text)],
        )
    };
    let rows = (0..left.len().max(right.len())).map(|position| {
        let cells = [cell(left.get(position)), cell(right.get(position))];
        match first {
            Some(first) if position == first => {
                group("sides differs", [paragraph("title", "First difference")].into_iter().chain(cells))
            }
            _ => group("sides", cells),
        }
    });
    let verdict = if first.is_none() { "The two runs say the same throughout." } else { "" };
    all([
        hint(verdict),
        group("sides", [paragraph("title", "The other run"), paragraph("title", "This run")]),
        all(rows),
    ])
}
