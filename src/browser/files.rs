//! Files in and out: from a URL, from the user's disk, and as downloads.

use super::{describe, http, time};
use crate::limits::Limit;
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, File, HtmlAnchorElement, Url};

pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|_| "It is not UTF-8 text. Save it with the encoding UTF-8.".into())
}

pub async fn fetch(url: &str, limit: Limit) -> Result<Vec<u8>, String> {
    let unreachable = "Its server cannot be reached, or does not let other sites read it (CORS).";
    let response = time::within(http::STALL_SECONDS, http::get(url)).await.and_then(Result::ok).ok_or(unreachable)?;
    match response.status() {
        200 => response.bytes(limit, &|_| {}).await,
        status => Err(format!("Its server answered HTTP {status}.")),
    }
}

pub async fn read(file: &File, limit: Limit) -> Result<Vec<u8>, String> {
    limit.check(file.size() as usize)?;
    Ok(js_sys::Uint8Array::new(&JsFuture::from(file.array_buffer()).await.map_err(describe)?).to_vec())
}

/// `title` becomes the file's name.
pub fn download(title: &str, extension: &str, text: &str) -> Result<(), String> {
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(8).collect();
    let stem = if words.is_empty() { "glassloop".into() } else { words.join("-").to_ascii_lowercase() };
    let save = || -> Result<(), JsValue> {
        let url = Url::create_object_url_with_blob(&Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into()))?)?;
        let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
        link.set_href(&url);
        link.set_download(&format!("{stem}.{extension}"));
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
