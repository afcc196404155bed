//! A lab, or a lab and its run, as a link, a QR code and an iframe.

use super::app::App;
use super::opening::Kind;
use super::widgets::*;
use crate::browser::{files, keys, query, site, store, time};
use crate::link;
use crate::protocol::escape;
use crate::run::Run;
use crate::work::Work;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(app: App) -> AnyView {
    let (with_run, presents) = (RwSignal::new(false), RwSignal::new(false));
    let settings = RwSignal::new(String::new());
    let fragment = Memo::new(move |_| {
        let run = with_run.get().then(|| app.driver.run.read());
        link::pack(&keys::blanked(&link::shared(&app.work.read(), run.as_deref())?))
    });
    let options_with =
        move |embed: &str| [embed, &settings.get(), if presents.get() { "present" } else { "" }].map(String::from);
    let copy = move |embed: &str| Ok::<_, String>(address(app, &options_with(embed)) + &fragment.get()?);
    let is_long = Memo::new(move |_| !copy("").is_ok_and(|link| link.len() <= link::LONGEST_TO_SCAN));
    let file = hosted_file(app, is_long);
    let is_hosted = Memo::new(move |_| {
        let run = with_run.get().then(|| app.driver.run.read());
        is_long.get()
            && file.read().as_ref().is_some_and(|file| link::is_hosted(file, &app.work.read(), run.as_deref()))
    });
    let url =
        move |embed: &str| if is_hosted.get() { Ok(hosted_address(app, &options_with(embed))) } else { copy(embed) };
    let about = move || {
        hint(if is_hosted.get() {
            "A copy would be too long for a QR code, so the link opens the hosted file. It never holds a key."
        } else {
            "The link holds the lab itself, after the #, so no server stores it. It never holds a key."
        })
    };
    let name = format!("embed={}", store::new_id());
    let ways = move || match url("").and_then(|link| Ok((link, url(&name)?))) {
        Ok((link, embed)) if link.len() <= link::LONGEST_TO_SEND => ways(app, link, &embed),
        outcome => {
            let text = outcome.err().unwrap_or("This is too long for a link.".into());
            as_file(app, &text, with_run.get())
        }
    };
    let modes = options(&[("", "Open"), ("settings=locked", "Locked"), ("settings=hidden", "Hidden")]);
    let data = move || {
        let work = app.work.read();
        let is_reachable = !work.address.is_empty() && work.lab.data == work.original.data && work.files.is_null();
        when(!work.lab.data.is_empty() && !is_reachable, || {
            paragraph("note", "A link cannot carry your data files. Send them with it.")
        })
    };
    all([
        paragraph("lead", "Share"),
        live(about),
        group(
            "row options",
            [
                select("Settings", modes, move || settings.get(), move |chosen| settings.set(chosen)),
                show(
                    move || app.has_begun(),
                    move || {
                        toggle(Toggle::Checkbox, "Include the run", move || with_run.get(), move |on| with_run.set(on))
                    },
                ),
                toggle(Toggle::Checkbox, "Open in presenter mode", move || presents.get(), move |on| presents.set(on)),
            ],
        ),
        live(data),
        keyed(move || format!("{:?}", url("")), ways),
    ])
}

/// The page's address with these options. It names the lab's file only if the lab needs the data beside that.
fn address(app: App, options: &[String]) -> String {
    let work = app.work.read();
    let file = (!work.lab.data.is_empty() && !work.address.is_empty() && query("lab").is_some())
        .then(|| format!("lab={}", escape(&work.address)));
    page_with(file, options)
}

fn hosted_address(app: App, options: &[String]) -> String {
    let (work, kind) = (app.work.read(), if query("run").is_some() { "run" } else { "lab" });
    let short = work.address.strip_prefix(&site()).unwrap_or(&work.address);
    page_with(Some(format!("{kind}={}", escape(short))), options)
}

fn page_with(file: Option<String>, options: &[String]) -> String {
    let options: Vec<&str> =
        file.iter().chain(options).map(String::as_str).filter(|option| !option.is_empty()).collect();
    format!("{}?{}", site(), options.join("&")).trim_end_matches('?').into()
}

/// The file that the work came from, as its host has it now. It is fetched only once it is wanted.
fn hosted_file(app: App, is_wanted: Memo<bool>) -> RwSignal<Option<(Work, Run)>> {
    let (file, address) = (RwSignal::new(None), Memo::new(move |_| app.work.read().address.clone()));
    Effect::new(move |_: Option<()>| {
        let (url, kind) = (address.get(), if query("run").is_some() { Kind::Run } else { Kind::Lab });
        file.set(None);
        if is_wanted.get() && !url.is_empty() {
            spawn_local(async move {
                let read = async { kind.read(files::fetch(&url, kind.limit()).await?).await };
                file.try_set(read.await.ok());
            });
        }
    });
    file
}

fn ways(app: App, link: String, embed: &str) -> AnyView {
    let title = Some(app.work.read_untracked().lab.title.clone()).filter(|title| !title.is_empty());
    let title = format!("Glassloop: {}", title.unwrap_or("a tool-calling lab".into()));
    let (qr_code, own) = (RwSignal::new(None), link.clone());
    // A large code takes a while, so it waits until the rest is drawn and typing has paused.
    spawn_local(async move {
        time::sleep(100).await;
        qr_code.try_update(|code| *code = Some(link::qr_code(&own)));
    });
    let picture = live(move || match qr_code.get() {
        None => hint("Drawing…"),
        Some(Some(svg)) => {
            let code = NodeRef::<leptos::html::Div>::new();
            let enlarge = move || code.get().iter().for_each(|code| super::presenter::screen::fill(code));
            all([
                view! { <div class="qr" role="img" aria-label="QR code of the link" node_ref=code inner_html=svg /> }
                    .into_any(),
                group("row", [button("Fill the screen with it", "quiet", enlarge)]),
            ])
        }
        Some(None) => as_file(app, "This is too long for a QR code.", app.has_begun()),
    });
    let texts = [
        paragraph("title", "Link"),
        code(link),
        paragraph("title", "For a course page"),
        code(link::iframe(embed, &title, 600)),
    ];
    group("beside sharing", [group("stack", texts), group("stack", [paragraph("title", "QR code"), picture])])
}

fn as_file(app: App, reason: &str, with_run: bool) -> AnyView {
    let text =
        format!("{reason} Download the file and send it, or put it on a web server and share ?lab=URL or ?run=URL.");
    group(
        "notice",
        [
            paragraph("", &text),
            button("Download the lab", "", move || app.download_lab()),
            when(with_run, || button("Download the run", "", move || app.download_run())),
        ],
    )
}

/// A new tab does not share an embed's storage, so the work goes along in the link.
pub fn open_in_new_tab(app: App) {
    let text = link::carried(&app.work.read_untracked(), &app.driver.run.read_untracked());
    let settings = query("settings").map(|mode| format!("settings={}", escape(&mode)));
    let opened = open_with(&untrack(|| address(app, settings.as_slice())), &keys::blanked(&text));
    if opened.is_err() && untrack(|| app.has_begun()) {
        app.download_run();
    }
    app.report(opened);
}

pub fn open_with(address: &str, text: &str) -> Result<(), String> {
    let fragment = link::pack(text).ok().filter(|fragment| fragment.len() <= link::LONGEST_TO_OPEN);
    files::open_tab(&format!(
        "{address}{}",
        fragment.ok_or("This is too much for a link, so it is downloaded as a file. Open that in the new tab.")?
    ))
}
