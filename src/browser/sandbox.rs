//! Starts Python where it can reach nothing of the page: in a worker of a sandboxed frame, whose origin is null.

use super::parts::{asset, missing};
use super::remote::Remote;
use super::toolbox::{Progress, Toolbox};
use super::{describe, http, offline, time};
use crate::limits::DATA_FILE;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::future::{Either, select, try_join_all};
use js_sys::{Array, Uint8Array};
use leptos::prelude::document;
use std::cell::{Cell, RefCell};
use std::pin::pin;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlIFrameElement, MessageChannel};

/// The frame inherits the page's Content-Security-Policy, which names this script by its hash.
const BOOTSTRAP: &str = r#"onmessage = ({ data, ports: [port, alarm] }) => Object.assign(new Worker(data, { type: "module" }), { onerror: () => alarm.postMessage("{}") }).postMessage(0, [port]);"#;
/// The worker's script is last.
const FILES: [&str; 5] = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "packages.zip", "sandbox.js"];
/// Of all the files, unpacked. A host that compresses them does not say.
const ROUGH_BYTES: usize = 14_400_000;

const START_SECONDS: f64 = 120.0;

#[derive(Clone)]
struct Download {
    /// The worker's script, as an address.
    worker: JsValue,
    files: Array,
}

thread_local! {
    /// Kept, so that Python comes back quickly after it has been stopped.
    static DOWNLOADED: RefCell<Option<Download>> = const { RefCell::new(None) };
}

/// `running` is the sandbox that its berth held, if any.
pub async fn take_or_start(running: Option<Remote>, toolbox: Toolbox) -> Result<Remote, String> {
    if let Some(python) = running {
        return Ok(python);
    }
    let progress = &toolbox.progress();
    let downloaded = match DOWNLOADED.with_borrow(Clone::clone) {
        Some(kept) => kept,
        None => download(progress).await.ok_or_else(missing)?,
    };
    DOWNLOADED.set(Some(downloaded.clone()));
    progress.show("Starting Python…");
    let started = time::within(START_SECONDS, start(&downloaded)).await;
    started.unwrap_or_else(|| Err("It took too long.".into())).map_err(|reason| {
        DOWNLOADED.set(None);
        leptos::logging::error!("{reason}");
        format!("Python did not start. {} If that fails, update your browser.", missing())
    })
}

async fn download(progress: &Progress) -> Option<Download> {
    let received = Cell::new(0);
    let count = |more| {
        received.set(received.get() + more);
        let percent = (received.get() / (ROUGH_BYTES / 100)).min(100);
        progress.show(&format!("Loading Python, a 7 MB download: {percent}%"));
    };
    let fetch = async |file: &str| {
        let response = time::within(http::STALL_SECONDS, http::get(&asset(file))).await.and_then(Result::ok);
        let response = response.filter(|response| response.status() == 200).ok_or(())?;
        response.bytes(DATA_FILE, &count).await.map_err(drop)
    };
    count(0);
    offline::needs_parts(&FILES);
    let mut files = try_join_all(FILES.map(&fetch)).await.ok()?;
    // A module worker from a blob URL does not start under a null origin.
    let worker = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(files.pop()?));
    let files = files.iter().map(|bytes| Uint8Array::from(&bytes[..]).buffer()).collect();
    Some(Download { worker: worker.into(), files })
}

async fn start(downloaded: &Download) -> Result<Remote, String> {
    let [mut python, mut alarm] = open_frame(&downloaded.worker).await.map_err(describe)?;
    python.send(&crate::object! {}, &downloaded.files)?;
    match select(pin!(python.receive(&mut |_| {})), pin!(alarm.receive(&mut |_| {}))).await {
        Either::Left((answer, _)) => answer?,
        Either::Right(_) => return Err("The worker's script cannot run.".into()),
    };
    Ok(python)
}

/// The worker, and a line on which its frame says that its script has failed.
async fn open_frame(worker: &JsValue) -> Result<[Remote; 2], JsValue> {
    let frame: HtmlIFrameElement = document().create_element("iframe")?.unchecked_into();
    frame.set_attribute("sandbox", "allow-scripts")?;
    frame.set_hidden(true);
    frame.set_srcdoc(&format!("<script>{BOOTSTRAP}</script>"));
    let (channel, alarm, own_frame) = (MessageChannel::new()?, MessageChannel::new()?, frame.clone());
    let remotes = [
        Remote::new(channel.port1().into(), Box::new(move || own_frame.remove())),
        Remote::new(alarm.port1().into(), Box::new(|| {})),
    ];
    channel.port1().start();
    alarm.port1().start();

    let (sender, loaded) = futures::channel::oneshot::channel();
    let _listener = gloo_events::EventListener::once(&frame, "load", move |_| sender.send(()).unwrap_or(()));
    document().body().ok_or(JsValue::NULL)?.append_child(&frame)?;
    loaded.await.ok();
    let ports = Array::of2(&channel.port2(), &alarm.port2());
    frame.content_window().ok_or(JsValue::NULL)?.post_message_with_transfer(worker, "*", &ports)?;
    Ok(remotes)
}
