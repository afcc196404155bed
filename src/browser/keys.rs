//! Keys, each tied to the origin that it was entered for. They stay in memory unless the user asks otherwise.

use super::{Shelf, origin_of, storage};
use crate::json::{self, Json, Value};
use crate::on_demand;
use crate::protocol::Key;
use crate::secrets::Secrets;
use futures::future::LocalBoxFuture;
use gloo_events::EventListener;
use leptos::prelude::*;
use std::cell::RefCell;

const REMEMBERED: &str = "keys";

thread_local! {
    static SECRETS: RefCell<Secrets> = RefCell::default();
    static CHANGED: ArcTrigger = ArcTrigger::new();
}

/// Fires when a secret key has been entered, which what was written before may hold.
pub fn changed() -> ArcTrigger {
    CHANGED.with(Clone::clone)
}

/// For every text that is stored, sent or handed on.
pub fn blanked(text: &str) -> String {
    let mut text = text.to_string();
    SECRETS.with_borrow(|secrets| secrets.blank(&mut text));
    text
}

/// For what a person has typed: the text without its keys, if it has any, entered or not.
pub fn blanked_if_any(mut text: String) -> Option<String> {
    SECRETS.with_borrow_mut(|secrets| {
        secrets.notice(&text);
        secrets.blank(&mut text).then_some(text)
    })
}

/// What looks like a key in this text is its author's to show.
pub fn allow(text: &str) {
    SECRETS.with_borrow_mut(|secrets| secrets.allow(text));
}

pub fn allow_model_name(name: &str) {
    SECRETS.with_borrow_mut(|secrets| secrets.allow_model_name(name));
}

pub fn secrets() -> Vec<String> {
    SECRETS.with_borrow(|secrets| secrets.all().cloned().collect())
}

/// What was typed, by origin.
#[derive(Clone, Copy)]
pub struct Keys(RwSignal<Value>);

impl Keys {
    pub fn load() -> Self {
        let keys = Self(RwSignal::new(remembered()));
        keys.note_secrets();
        EventListener::new(&document(), "focusout", move |_| keys.settle()).forget();
        keys
    }

    pub fn typed(self, url: &str) -> String {
        self.0.with(|keys| keys[origin_of(url)].plain())
    }

    pub fn get(self, url: &str) -> Key {
        Key::from_pasted(&self.typed(url))
    }

    pub fn any(self) -> bool {
        self.0.with(|keys| keys.fields().any(|(_, key)| key != ""))
    }

    pub fn set(self, url: &str, typed: &str) {
        let is_pasted = untrack(|| self.typed(url)).len().abs_diff(typed.len()) != 1;
        self.0.update(|keys| keys.set(&origin_of(url), typed.into()));
        if self.is_remembered(url) {
            self.remember(url, true);
        }
        // The start of a key that is being typed may be an ordinary word, so that waits until its field is left.
        if is_pasted {
            self.settle();
        }
    }

    /// Takes the keys as they now stand, and has any new one blanked in what was written before.
    fn settle(self) {
        let before = secrets();
        self.note_secrets();
        if secrets().iter().any(|key| !before.contains(key)) {
            changed().notify();
            wasm_bindgen_futures::spawn_local(blank_stored());
        }
    }

    fn note_secrets(self) {
        let Some(typed) = self.0.try_read_untracked() else { return };
        // Another tab may have had one remembered.
        let remembered = remembered();
        let entered = typed.fields().chain(remembered.fields()).map(|(_, typed)| Key::from_pasted(typed.text()));
        SECRETS.with_borrow_mut(|secrets| secrets.set_entered(entered));
    }

    pub fn is_remembered(self, url: &str) -> bool {
        self.0.track();
        remembered().get(origin_of(url)).is_some()
    }

    /// Returns whether the browser allowed it.
    pub fn remember(self, url: &str, on: bool) -> bool {
        let mut stored = remembered();
        if on {
            stored.set(&origin_of(url), self.get(url).reveal().into());
        } else {
            stored.unset(&origin_of(url));
        }
        let is_stored = Shelf::Device.set(REMEMBERED, &json::write(&stored));
        self.0.notify();
        is_stored
    }

    pub fn forget_all(self) {
        Shelf::Device.remove(REMEMBERED);
        self.0.set(Value::Null);
        self.note_secrets();
    }
}

pub async fn blank_stored() {
    type Blank = fn() -> LocalBoxFuture<'static, Result<(), String>>;
    if let Ok(blank) = on_demand!(extras, Blank, || Box::pin(storage::blank_keys())).await {
        blank().await.ok();
    }
}

fn remembered() -> Value {
    Shelf::Device.get(REMEMBERED).and_then(|text| json::parse(&text).ok()).unwrap_or_default()
}
