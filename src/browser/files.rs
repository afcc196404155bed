//! Files in and out: from a URL, from the user's disk, and as downloads.

use super::{describe, http, offline, time};
use crate::limits::Limit;
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, File, FileList, HtmlAnchorElement, Url};

pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|_| "It is not UTF-8 text. Save it with the encoding UTF-8.".into())
}

pub async fn fetch(url: &str, limit: Limit) -> Result<Vec<u8>, String> {
    let unreachable = "Its server cannot be reached, or does not let other sites read it (CORS).";
    // The service worker keeps only what is asked for in these words, and so no model's or tool's request.
    let request = http::Request { url, headers: &[("accept", "text/plain, */*".into())], ..http::Request::default() };
    let response = time::within(http::STALL_SECONDS, request.send()).await.and_then(Result::ok).ok_or(unreachable)?;
    match response.status() {
        200 => {
            offline::needs_file(url);
            response.bytes(limit, &|_| {}).await
        }
        status => Err(format!("Its server answered HTTP {status}.")),
    }
}

pub fn listed(files: Option<FileList>) -> Vec<File> {
    files.map_or(Vec::new(), |files| (0..files.length()).filter_map(|position| files.get(position)).collect())
}

pub async fn read(file: &File, limit: Limit) -> Result<Vec<u8>, String> {
    limit.check(file.size() as usize)?;
    Ok(js_sys::Uint8Array::new(&JsFuture::from(file.array_buffer()).await.map_err(describe)?).to_vec())
}

pub fn name_for(title: &str, extension: &str) -> String {
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(8).collect();
    let stem: String = words.join("-").to_ascii_lowercase().chars().take(100).collect();
    format!("{}.{extension}", if stem.is_empty() { "glassloop" } else { &stem })
}

/// `title` becomes the file's name.
pub fn download(title: &str, extension: &str, text: &str) -> Result<(), String> {
    save(&name_for(title, extension), text)
}

pub fn save(name: &str, text: &str) -> Result<(), String> {
    super::embed::offer(name, text);
    let save = || -> Result<(), JsValue> {
        let url = Url::create_object_url_with_blob(&Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into()))?)?;
        let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
        link.set_href(&url);
        link.set_download(name);
        link.click();
        spawn_local(async move {
            time::sleep(60_000).await;
            Url::revoke_object_url(&url).ok();
        });
        Ok(())
    };
    save().map_err(describe)
}

/// Returns whether the browser allowed it.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn open_tab(url: &str) -> Result<(), String> {
    let tab = window().open_with_url_and_target(url, "_blank").ok().flatten();
    tab.map(drop).ok_or("The browser did not let this embed open a new tab.".into())
}
