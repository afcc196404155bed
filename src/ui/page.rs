//! The playground: one lab, with its settings beside its timeline.

use super::app::App;
use super::tabs::Tab;
use super::widgets::*;
use super::{
    composer, database_panel, earlier, file_menu, frame, model_panel, python_panel, settings_panel, timeline,
    tools_panel,
};
use crate::browser::embed::{self, Freedom};
use crate::browser::{Shelf, files, offline, query};
use crate::on_demand;
use crate::run::Source;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn page(app: App) -> AnyView {
    let freedom = Freedom::of_page();
    on_drop(move |dropped| {
        let files = if freedom.is_limited() { Vec::new() } else { files::listed(dropped.files()) };
        spawn_local(async move {
            app.report(
                on_demand!(panels, fn(App, Vec<web_sys::File>), database_panel::take)
                    .await
                    .map(|take| take(app, files)),
            );
        });
    });
    // Files that were dropped in are stored, and have no address.
    let work = app.work.get_untracked();
    offline::needs_lab(&work.lab, if work.files.is_null() { &work.address } else { "" });
    frame::keep_offline_when_idle(move || untrack(|| app.has_begun()), move || untrack(|| app.driver.is_running()));
    come_back_as_it_was(app);
    // The key's field must stay in view, and so must code that is the student's to write.
    let has_no_settings = move || {
        let work = app.work.read();
        freedom == Freedom::Hidden && work.source != Source::Model && work.original.own_loop.is_empty()
    };
    let content = view! {
        <div class="playground" class:bare=has_no_settings node_ref=app.root>
            {notices(app)}
            <div class="columns">
                <section class="settings" aria-label="Settings">{settings(app, freedom)}</section>
                {timeline::view(app)}
            </div>
            {composer::view(app)}
        </div>
    };
    frame::page(app.shell, "", move || app.work.read().lab.title.clone(), actions(app), content.into_any())
}

fn settings(app: App, freedom: Freedom) -> AnyView {
    let locked = |panels| when(freedom != Freedom::Hidden, || lockable(move || freedom.is_limited(), panels));
    let is_exercise = !app.work.read().original.own_loop.is_empty();
    let python = python_panel::view(app);
    all([
        model_panel::view(app),
        locked(tools_panel::view(app)),
        if is_exercise || freedom == Freedom::Open { python } else { locked(python) },
        locked(all([database_panel::view(app, false), settings_panel::view(app)])),
        when(freedom != Freedom::Hidden, || earlier::view(app)),
    ])
}

fn actions(app: App) -> AnyView {
    let new_tab = move || {
        spawn_local(async move {
            app.report(on_demand!(sharing, fn(App), super::share::open_in_new_tab).await.map(|open| open(app)))
        })
    };
    all([
        when(query("embed").is_none(), || page_link("?lessons", "button lessons", "Lessons")),
        button_if("New conversation", "", move || app.has_begun(), move || app.new_conversation()),
        button("Present", "", move || app.present()),
        match embed::is_framed() {
            true => button("Open in a new tab", "", new_tab),
            false => button("Share", "", move || app.show_tab(Tab::Share)),
        },
        fold("menu", span("", "Files"), move || crate::panel!(extras, file_menu::view, app)),
    ])
}

fn notices(app: App) -> AnyView {
    let recording = move || paragraph("notice", &frame::recording([&*app.driver.run.read()].into_iter()));
    let own = all([
        keyed(
            move || format!("{} {}", app.generation.get(), app.work.read().is_recording),
            move || when(app.work.read().is_recording, recording),
        ),
        frame::newer(app),
    ]);
    frame::notices(
        app,
        own,
        move || app.unsaved.get(),
        move || if app.has_begun() { app.download_run() } else { app.download_lab() },
    )
}

/// A reload stays in the presenter. An embed keeps its tab too, since a slide unloads its iframe when it is left.
fn come_back_as_it_was(app: App) {
    let key = format!("view {}", app.store().place());
    let was = Shelf::Tab.get(&key).filter(|was| embed::is_framed() || was == "presenter").unwrap_or_default();
    if was == "presenter" || was.is_empty() && query("present").is_some() {
        app.present();
    }
    app.show_tab(Tab::numbered(&was).unwrap_or(Tab::Timeline));
    app.follows.set_value(app.follows.get_value() && embed::is_framed());
    Effect::new(move |first: Option<()>| {
        let view =
            if app.shell.presented.read().is_some() { "presenter".into() } else { (app.tab.get() as u8).to_string() };
        if first.is_some() {
            Shelf::Tab.set(&key, &view);
        }
    });
}
