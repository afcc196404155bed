//! The other conversations saved for this page.

use super::app::App;
use super::timeline;
use super::widgets::*;
use crate::browser::time;
use crate::run::Run;
use crate::saved::Record;
use crate::words::count;
use leptos::html::Dialog;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(app: App) -> AnyView {
    fold("panel more", span("", "Saved runs"), move || group("stack", [crate::panel!(panels, list, app)]))
}

fn list(app: App) -> AnyView {
    let (records, shown) = (RwSignal::new(None::<Vec<Record>>), RwSignal::new(None::<Record>));
    let refresh = move || {
        spawn_local(async move {
            let store = app.store();
            let others = store.list().await.0.into_iter().filter(|record| record.id != store.id());
            records.try_set(Some(others.collect()));
        });
    };
    Effect::new(move || {
        app.generation.track();
        refresh();
    });
    let name = Field::new("This run's name")
        .view(move || app.work.read().name.clone(), move |typed| app.edit(|work| work.name = typed));
    let others = live(move || match &*records.read() {
        Some(none) if none.is_empty() => hint("None yet. A conversation is kept here when you start a new one."),
        records => group("stack", records.iter().flatten().map(|record| row(app, record, shown, refresh))),
    });
    let preview = keyed(
        move || shown.read().as_ref().map(|record| record.id.clone()).unwrap_or_default(),
        move || shown.get().map_or_else(nothing, |record| preview(app, &record, shown)),
    );
    all([name, others, preview])
}

fn row(app: App, record: &Record, shown: RwSignal<Option<Record>>, refresh: impl Live<()> + Copy) -> AnyView {
    let own = StoredValue::new(record.clone());
    let delete = move || {
        let record = own.get_value();
        spawn_local(async move {
            let deleted = app.store().delete(&record.id).await;
            app.report(deleted.and(app.store().drop_unused(&record.work.files).await));
            refresh();
        });
    };
    group(
        "saved",
        [
            button(&record.work.title(), "quiet name", move || shown.set(Some(own.get_value()))),
            hint(&about(record)),
            confirmed("Delete", "Delete for good", delete),
        ],
    )
}

fn about(record: &Record) -> String {
    format!("{} · {}", time::moment(record.updated), count(record.turns, "turn"))
}

/// Looking at a saved run changes nothing. Going on from it is a press of its own.
fn preview(app: App, record: &Record, shown: RwSignal<Option<Record>>) -> AnyView {
    let (dialog, run) = (NodeRef::<Dialog>::new(), RwSignal::new(None::<Result<Run, String>>));
    let id = StoredValue::new(record.id.clone());
    let own = record.id.clone();
    spawn_local(async move { _ = run.try_set(Some(app.store().run(&own).await)) });
    dialog.on_load(|dialog| request_animation_frame(move || _ = dialog.show_modal()));
    let close = move || dialog.get_untracked().map_or((), |dialog| dialog.close());
    let go_on = move || {
        app.reopen(id.get_value());
        close();
    };
    let content = move || match run.get() {
        None => hint("Loading…"),
        Some(Err(reason)) => alert(move || reason.clone()),
        Some(Ok(run)) if run.log().is_empty() => hint("Nothing was sent in it. It holds settings only."),
        Some(Ok(run)) => timeline::display(app, run),
    };
    view! {
        <dialog class="preview" aria-label="Saved run" node_ref=dialog on:close=move |_| _ = shown.try_set(None)>
            {style(include_str!("../../style/preview.css"))}
            {group("head", [span("title", &record.work.title()), hint(&about(record)), button("Close", "", close)])}
            {keyed(move || run.read().is_some().to_string(), content)}
            {group("head", [
                button("Go on from this run", "primary", go_on),
                hint("It brings its own settings and code. What is open now stays under Saved runs."),
            ])}
        </dialog>
    }
    .into_any()
}
