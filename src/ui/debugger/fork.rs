//! Starts a new run from any message, changed or not. The original stays.

use crate::browser::{keys, time};
use crate::run::{Item, Spot};
use crate::ui::app::App;
use crate::ui::widgets::*;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(app: App, spot: Spot) -> AnyView {
    let text = RwSignal::new(app.driver.run.read().text_at(spot).unwrap_or_default());
    let problem = RwSignal::new(String::new());
    let is_forking = RwSignal::new(false);
    // A long run takes a moment to copy and store, so the press is acknowledged first.
    let start = move || {
        is_forking.set(true);
        spawn_local(async move {
            time::next_frame().await;
            let Some(text) = text.try_get_untracked() else { return };
            problem.try_set(untrack(|| fork(app, spot, &text)).err().unwrap_or_default());
            is_forking.try_set(false);
        });
    };
    group(
        "stack",
        [
            Field { rows: 3, ..Field::new("This message in the fork") }
                .view(move || text.get(), move |typed| text.set(typed)),
            hint(
                "The fork ends with this message. Change the system prompt, the tools or the model too if you like, then press Run.",
            ),
            alert(move || problem.get()),
            button_if("Fork from here", "", move || !is_forking.get(), start),
            show(move || is_forking.get(), || hint("Forking…")),
        ],
    )
}

fn fork(app: App, spot: Spot, text: &str) -> Result<(), String> {
    let text = &keys::blanked_if_any(text.into()).unwrap_or(text.into());
    let (run, original) = (app.driver.run.get(), app.work.get());
    let fork = run.fork_at(time::now(), spot, text, &app.store().id())?;
    let mut work = original.for_fork(&fork);
    work.name = format!("Fork of {}", original.title().trim_start_matches("Fork of "));
    work.omitted = original.omitted.iter().copied().filter(|event| *event < run.rows()[spot.row].event).collect();
    work.lab.prompt = fork.messages().next().map_or(work.lab.prompt, String::from);
    if matches!(run.rows()[spot.row].item, Item::Settings { .. }) && run.text_at(spot).as_ref() != Some(text) {
        work.lab.system = text.into();
    }
    app.open(work, fork);
    app.follows.set_value(true);
    Ok(())
}
