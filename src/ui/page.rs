//! The playground's frame: its header, its notices and its two columns.

use super::app::App;
use super::debugger::take_away::{self, Export};
use super::opening::{Kind, cannot_open};
use super::tabs::Tab;
use super::widgets::*;
use super::{composer, database_panel, earlier, model_panel, python_panel, settings_panel, timeline, tools_panel};
use crate::browser::{files, query, time};
use crate::run::{Author, Run};
use crate::words::excerpt;
use crate::work::Work;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn page(app: App) -> AnyView {
    let title = move || app.work.read().lab.title.clone();
    Effect::new(move || document().set_title(format!("{} · Glassloop", title()).trim_start_matches([' ', '·'])));
    view! {
        <div class="page" class:embedded=query("embed").is_some()>
            <header>
                <a class="brand" href="./">"Glassloop"</a>
                <h1 dir="auto">{move || Some(title()).filter(|title| !title.is_empty()).unwrap_or("Playground".into())}</h1>
                {button_if("New conversation", "", move || app.has_begun(), move || app.new_conversation())}
                {fold("menu", span("", "Files"), move || file_menu(app))}
            </header>
            <main>
                {notices(app)}
                <div class="columns">
                    <section class="settings" aria-label="Settings">
                        {model_panel::view(app)} {tools_panel::view(app)} {python_panel::view(app)} {database_panel::view(app)} {settings_panel::view(app)} {earlier::view(app)}
                    </section>
                    {timeline::view(app)}
                </div>
                {composer::view(app)}
            </main>
        </div>
    }
    .into_any()
}

fn notices(app: App) -> AnyView {
    let newer = move || {
        let open = move || app.newer.write().take().map_or((), |(work, run)| app.open(work, run));
        let text = "This page's file has changed since you began. You are looking at your own saved work, which is kept either way.";
        group("notice", [paragraph("", text), button("Open the new version", "", open)])
    };
    let unsaved = move || {
        let reason = alert(move || format!("Your work is not being saved. {}", app.unsaved.get()));
        group(
            "notice",
            [
                reason,
                button(
                    "Download it",
                    "",
                    move || if app.has_begun() { app.download_run() } else { app.download_lab() },
                ),
            ],
        )
    };
    group(
        "notices",
        [
            alert(move || app.problem.get()),
            show(move || app.work.read().is_recording, move || paragraph("notice", &recording(&app.driver.run.read()))),
            show(move || app.newer.read().is_some(), newer),
            show(move || !app.unsaved.read().is_empty(), unsaved),
        ],
    )
}

/// Says whose replies an opened run holds, and from when.
fn recording(run: &Run) -> String {
    let Some((row, turn)) = run.turns().next() else { return "This run was opened from a file.".into() };
    let who = match turn.reply.author {
        Author::Script => "a script".into(),
        Author::Import => "messages from a notebook".into(),
        Author::Person => "a person playing the model".into(),
        _ => excerpt(&row.settings.model().name, 60),
    };
    format!("Recording of {who}, made {}. Its results are from then.", time::moment(row.at))
}

fn file_menu(app: App) -> AnyView {
    let pick = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        input.set_value("");
        close_menu();
        spawn_local(async move {
            app.report(open_file(app, &file).await.map_err(|reason| cannot_open(&file.name(), &reason)))
        });
    };
    let item = move |label, enabled: fn(App) -> bool, action: fn(App)| {
        button_if(
            label,
            "",
            move || enabled(app),
            move || {
                close_menu();
                action(app);
            },
        )
    };
    let open = view! { <label class="button">"Open a lab or a run…" <input type="file" class="unseen" on:change=pick /></label> };
    let items = [
        item("Download the lab", |_| true, App::download_lab),
        item("Download the lab as Python", |_| true, |app| export(app, Export::Script)),
        item("Download the lab as a notebook", |_| true, |app| export(app, Export::Notebook)),
        item("Download the run", App::has_begun, App::download_run),
        item("Download the run as Markdown", App::has_begun, |app| export(app, Export::Markdown)),
    ];
    group(
        "items",
        [
            open.into_any(),
            item("Paste messages from a notebook…", |_| true, |app| app.show_tab(Tab::Paste)),
            all(items),
        ],
    )
}

fn export(app: App, export: Export) {
    spawn_local(async move {
        let download = crate::on_demand!(panels, fn(App, Export), take_away::download).await;
        app.report(download.map(|download| download(app, export)));
    });
}

fn close_menu() {
    document().query_selector("details.menu").ok().flatten().map(|menu| menu.remove_attribute("open"));
}

pub async fn open_file(app: App, file: &web_sys::File) -> Result<(), String> {
    let kind = if file.name().to_ascii_lowercase().ends_with(".json") { Kind::Run } else { Kind::Lab };
    let (work, run) = kind.read(files::read(file, kind.limit()).await?).await?;
    // The page's own source has not changed just because another file is open in it.
    let source_print = app.work.read_untracked().source_print.clone();
    app.open(Work { source_print, ..work }, run);
    Ok(())
}
