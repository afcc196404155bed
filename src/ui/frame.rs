//! What every page has: its header, its notices, and giving way to the presenter.

use super::app::{App, Shell};
use super::widgets::*;
use crate::browser::{embed, offline, parts, query, site, time};
use crate::insight::transcript;
use crate::on_demand;
use crate::run::Run;
use crate::words::excerpt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;

/// The service worker starts once nothing has happened for this long.
const QUIET_MS: u32 = 3000;

/// `content` goes into the page's `main`.
pub fn page(
    shell: Shell,
    class: &'static str,
    title: impl Live<String>,
    actions: AnyView,
    content: AnyView,
) -> AnyView {
    fn erased(
        shell: Shell,
        class: &'static str,
        title: Arc<dyn Fn() -> String + Send + Sync>,
        actions: AnyView,
        content: AnyView,
    ) -> AnyView {
        let title = Memo::new(move |_| title());
        Effect::new(move |_: Option<()>| {
            document().set_title(format!("{} · Glassloop", title.read()).trim_start_matches([' ', '·']))
        });
        // A menu gives way to Escape, and to a press anywhere else.
        listen(
            "keydown",
            Box::new(|event| {
                (event.unchecked_ref::<web_sys::KeyboardEvent>().key() == "Escape").then(close_menu).unwrap_or(())
            }),
        );
        listen(
            "pointerdown",
            Box::new(|event| {
                matches!(event_target::<web_sys::Element>(event).closest(".menu"), Ok(None))
                    .then(close_menu)
                    .unwrap_or(())
            }),
        );
        let is_presenting = move || shell.presented.read().is_some();
        let presenter = move || shell.presented.get().map_or_else(nothing, presenter);
        let class = format!("page {class} {}", if query("embed").is_some() { "embedded" } else { "" });
        let heading = move || Some(title.get()).filter(|title| !title.is_empty()).unwrap_or("Playground".into());
        view! {
            <div class=class hidden=is_presenting>
                <header>
                    {page_link("", "brand", "Glassloop")}
                    <h1 dir="auto">{heading}</h1>
                    {group("actions", [actions])}
                </header>
                <main>{content}</main>
            </div>
            {show(is_presenting, presenter)}
        }
        .into_any()
    }
    erased(shell, class, Arc::new(title), actions, content)
}

/// If its code cannot be fetched the page comes back, since nothing else would lead there.
fn presenter(app: App) -> AnyView {
    let loading = async move {
        let view = on_demand!(panels, fn(App) -> AnyView, super::presenter::view).await;
        if let Err(reason) = &view {
            app.problem.set(reason.clone());
            app.shell.presented.set(None);
        }
        view
    };
    deferred(Box::pin(loading), move |view| view(app))
}

pub fn close_menu() {
    let Ok(Some(menu)) = document().query_selector("details.menu[open]") else { return };
    if menu.contains(document().active_element().as_deref()) {
        menu.first_element_child().map(|summary| summary.unchecked_into::<web_sys::HtmlElement>().focus());
    }
    menu.remove_attribute("open").ok();
}

/// For a page that could not be opened at all.
pub fn failed(reason: String) -> AnyView {
    let content = group(
        "",
        [group(
            "notices",
            [alert(move || reason.clone()), group("notice", [page_link("?lessons", "", "See the lessons")])],
        )],
    );
    page(Shell::new(), "", || "Cannot open this page".into(), nothing(), content)
}

/// `reason` says why work is not being saved, and `download` gives the file that holds it.
pub fn notices(app: App, own: AnyView, reason: impl Live<String> + Copy, download: impl Live<()> + Copy) -> AnyView {
    let unsaved = move || {
        group(
            "notice",
            [alert(move || format!("Your work is not being saved. {}", reason())), button("Download it", "", download)],
        )
    };
    let offered = || {
        let (name, text) = embed::offered().get();
        let summary =
            span("", &format!("Did {name} not arrive? This page may block downloads. Copy its text instead."));
        when(!name.is_empty(), || {
            let close = button("Close", "quiet", || embed::offered().set(Default::default()));
            group("notice offered", [fold("more", summary, move || code(text.clone())), close])
        })
    };
    group(
        "notices",
        [alert(move || app.problem.get()), own, show(move || !reason().is_empty(), unsaved), live(offered)],
    )
}

/// Offers the page's file, if that has changed since the saved work began.
pub fn newer(app: App) -> AnyView {
    let open = move || app.newer.write().take().map_or((), |(work, run)| app.open(work, run));
    let text = "This page's file has changed since you began. You are looking at your own saved work, which is kept either way.";
    show(
        move || app.newer.read().is_some(),
        move || group("notice", [paragraph("", text), button("Open the new version", "", open)]),
    )
}

/// Says whose replies a run holds, and from when.
pub fn recording<'a>(runs: impl Iterator<Item = &'a Run>) -> String {
    let (mut names, mut made, mut has_samples, mut is_forked) = (Vec::new(), None, false, false);
    for run in runs {
        made = made.or(run.turns().next().map(|(row, _)| row.at));
        has_samples |=
            run.turns().flat_map(|(_, turn)| turn.calls()).any(|(_, result)| result.is_some_and(|own| own.sample));
        is_forked |= run.rows().iter().any(|row| matches!(row.item, crate::run::Item::Fork { .. }));
        // The first only: a later one has gone on from the recording, live.
        names.extend(transcript::repliers(run).into_iter().next().filter(|name| !names.contains(name)));
    }
    let Some(made) = made else { return "This run was opened from a file.".into() };
    let samples = if has_samples { ", and those marked Sample are made up" } else { "" };
    let what = if is_forked { "Up to the fork, a recording" } else { "Recording" };
    format!("{what} of {}, made {}. Its results are from then{samples}.", names.join(" and "), time::moment(made))
}

/// Starts the service worker once the page has nothing better to do.
pub fn keep_offline_when_idle(has_result: impl Fn() -> bool + 'static, is_busy: impl Fn() -> bool + 'static) {
    spawn_local(async move {
        loop {
            let (had_result, was_busy) = (has_result(), is_busy());
            time::sleep(QUIET_MS).await;
            if has_result() == had_result && !was_busy && !is_busy() {
                break;
            }
        }
        keep_offline(false, None).await.ok();
    });
}

/// Gives the files that could not be kept.
async fn keep_offline(everything: bool, status: Option<RwSignal<String>>) -> Result<Vec<String>, String> {
    type Keep = fn(bool, Option<RwSignal<String>>) -> LocalBoxFuture<'static, Result<Vec<String>, String>>;
    // Only something that the person has asked for may reload their page.
    let missing = if everything { parts::missing } else { String::new };
    let keep = on_demand!(
        extras,
        Keep,
        |everything, status| Box::pin(async move {
            offline::keep(everything, &|text| _ = status.map(|own| own.try_set(format!("Fetching: {text}")))).await
        }),
        missing
    );
    keep.await?(everything, status).await
}

async fn keep_everything(status: RwSignal<String>) -> Result<String, String> {
    type Survey = fn() -> LocalBoxFuture<'static, ()>;
    on_demand!(course, Survey, || Box::pin(super::lesson::catalogue::need_all())).await?().await;
    let missed = keep_offline(true, Some(status)).await?;
    if missed.is_empty() {
        return Ok("Ready for use with no network, SQLite and Python included.".into());
    }
    let names: Vec<&str> = missed.iter().map(|url| url.strip_prefix(&site()).unwrap_or(url)).collect();
    Err(format!("All is kept except these, which could not be fetched or stored: {}", excerpt(&names.join(", "), 300)))
}

/// One press fetches all that a lecture with no network needs.
pub fn offline_button() -> AnyView {
    let status = RwSignal::new(String::new());
    let fetch = move || {
        status.set("Fetching…".into());
        spawn_local(async move {
            status.try_set(keep_everything(status).await.unwrap_or_else(|reason| reason));
        });
    };
    all([button("Keep everything offline (9 MB)", "", fetch), announced(live(move || hint(&status.read())))])
}
