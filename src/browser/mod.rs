//! All I/O: the network, the clock, storage and files.

pub mod database;
pub mod driver;
pub mod embed;
pub mod files;
pub mod http;
pub mod in_tab;
pub mod keys;
pub mod lock;
pub mod model;
pub mod offline;
mod own_loop;
pub mod parts;
mod python;
pub mod remote;
pub mod replay;
mod sandbox;
mod search;
pub mod sign_in;
pub mod storage;
pub mod store;
pub mod time;
pub mod toolbox;
mod weather;

use leptos::prelude::window;
use wasm_bindgen::JsValue;
use web_sys::{Storage, Url, UrlSearchParams};

/// A browser's error, for a person to read.
pub fn describe(error: JsValue) -> String {
    let message = js_sys::Reflect::get(&error, &"message".into()).ok().and_then(|message| message.as_string());
    message.or(error.as_string()).unwrap_or_else(|| "The browser refused.".into())
}

pub fn query(name: &str) -> Option<String> {
    UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()?.get(name)
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// Whether the page was reloaded, or come back to, and not opened by its address.
pub fn is_reloaded() -> bool {
    let entry = window().performance().map(|performance| performance.get_entries_by_type("navigation").get(0));
    let kind = entry.and_then(|entry| js_sys::Reflect::get(&entry, &"type".into()).ok()?.as_string());
    kind.is_some_and(|kind| kind != "navigate")
}

/// A relative address as a whole one, or as it is if it is no address.
pub fn resolve(url: &str, base: &str) -> String {
    Url::new_with_base(url, base).map_or_else(|_| url.into(), |url| url.href())
}

/// The page's address without its query, the same whether or not it was opened as `index.html`.
pub fn site() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + location.pathname().unwrap_or_default().trim_end_matches("index.html")
}

/// Parsed by the browser, so that the host shown and the origin given a key are the ones that `fetch` will use.
pub fn origin_of(url: &str) -> String {
    Url::new(url).map(|url| url.origin()).unwrap_or_default()
}

pub fn host_of(url: &str) -> String {
    Url::new(url).map(|url| url.host()).unwrap_or_default()
}

pub fn is_loopback(url: &str) -> bool {
    let host = Url::new(url).map(|url| url.hostname()).unwrap_or_default();
    let is_address = host.starts_with("127.") && host.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    is_address || host == "[::1]" || host == "localhost" || host.ends_with(".localhost")
}

/// Small values that are handy to keep but safe to lose. Storage can be blocked, most often in an embed.
#[derive(Clone, Copy)]
pub enum Shelf {
    Device,
    Tab,
}

impl Shelf {
    fn storage(self) -> Option<Storage> {
        match self {
            Self::Device => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }

    pub fn get(self, name: &str) -> Option<String> {
        self.storage()?.get_item(&format!("glassloop {name}")).ok()?
    }

    /// Returns whether it was stored.
    pub fn set(self, name: &str, value: &str) -> bool {
        self.storage().is_some_and(|storage| storage.set_item(&format!("glassloop {name}"), value).is_ok())
    }

    pub fn remove(self, name: &str) {
        self.storage().map(|storage| storage.remove_item(&format!("glassloop {name}")));
    }
}
