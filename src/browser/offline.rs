//! The page's side of the service worker, `service_worker.ts`: what this page needs with no network, and asking for it.

use super::remote::Remote;
use super::{describe, origin_of, resolve, time};
use crate::json::{Json, Value};
use crate::lab::Lab;
use crate::link::files;
use crate::object;
use leptos::prelude::window;
use std::cell::RefCell;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{MessageChannel, ServiceWorker, ServiceWorkerRegistration};

thread_local! {
    // The worker starts late, and sees neither what was fetched before it nor what has not been fetched yet.
    static FILES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static PARTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn add(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|own| own == item) {
        list.push(item.into());
    }
}

pub fn needs_file(url: &str) {
    FILES.with_borrow_mut(|files| add(files, url));
}

/// Files of this release that not every visit needs.
pub fn needs_parts(names: &[&str]) {
    PARTS.with_borrow_mut(|parts| names.iter().for_each(|name| add(parts, name)));
}

pub fn needs_worker(name: &str) {
    needs_parts(&[&format!("{name}.js"), &format!("{name}_bg.wasm")]);
}

/// What a press of Run would fetch. `address` is where the lab came from.
pub fn needs_lab(lab: &Lab, address: &str) {
    if lab.tools.iter().any(|tool| tool == crate::tools::sql::TOOL.name) {
        needs_worker("sql");
    }
    for name in files::data(lab) {
        let url = resolve(name, address);
        // A lab may read no other site's data.
        if !address.is_empty() && origin_of(&url) == origin_of(address) {
            needs_file(&url);
        }
    }
}

/// Keeps the app, the lessons and what this page needs. `everything` adds SQLite, Python and large files.
/// Gives the addresses of the files that could not be kept.
pub async fn keep(everything: bool, progress: &dyn Fn(&str)) -> Result<Vec<String>, String> {
    let worker = newest_worker().await?;
    let channel = MessageChannel::new().map_err(describe)?;
    let mut remote = Remote::new(channel.port1().into(), Box::new(|| {}));
    channel.port1().start();
    let (opened, parts) = (FILES.with_borrow(Clone::clone), PARTS.with_borrow(Clone::clone));
    let wish = object! {"opened": opened, "parts": parts, "everything": everything}.to_string();
    worker.post_message_with_transferable(&wish.into(), &js_sys::Array::of1(&channel.port2())).map_err(describe)?;
    let answer = remote.receive(&mut |heard: &Value| progress(heard["progress"].text())).await?;
    match answer["error"].as_str() {
        Some(reason) => Err(reason.into()),
        None => Ok(answer["missed"].items().iter().map(Json::plain).collect()),
    }
}

async fn newest_worker() -> Result<ServiceWorker, String> {
    let refused = "This browser keeps a site for offline use only over https, and not in a private window.";
    let workers = window().navigator().service_worker();
    if workers.is_undefined() {
        return Err(refused.into());
    }
    let settled = async {
        let registered = JsFuture::from(workers.register("sw.js")).await.map_err(describe)?;
        let registration: ServiceWorkerRegistration = registered.dyn_into().map_err(|_| refused)?;
        if registration.installing().is_none() {
            // The browser may not have looked for a new release yet. With no network, the worker that is there will do.
            JsFuture::from(registration.update().map_err(describe)?).await.ok();
        }
        while registration.installing().is_some() {
            time::sleep(100).await;
        }
        // A message to the old release's worker would also keep that from making way.
        Ok::<_, String>(registration.waiting().or(registration.active()))
    };
    let worker = time::within(300.0, settled).await.transpose()?.flatten();
    worker.ok_or("The download broke off, or the browser's storage is full.".into())
}
