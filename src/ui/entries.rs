//! What is typed into a lesson, a draft or a mark sheet. Each entry is stored by itself as it is typed, and other tabs
//! hear of it, so that none of them can write an older text over it.

use crate::browser::store::Store;
use crate::browser::{keys, storage};
use crate::json::{self, Json, Value};
use crate::{limits, object};
use gloo_events::EventListener;
use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{BroadcastChannel, MessageEvent};

/// The version of one stored entry.
const VERSION: u32 = 1;

/// Typed values by id: a lesson's answers, a draft, or a grader's marks.
#[derive(Clone, Copy)]
pub struct Entries {
    pub all: RwSignal<Value>,
    /// Why they are not being saved.
    pub unsaved: RwSignal<String>,
    /// Fires when a key has been taken out of one.
    key_removed: Trigger,
    place: StoredValue<Place, LocalStorage>,
}

struct Place {
    store: Rc<Store>,
    prefix: String,
    /// Some entry is from a newer Glassloop, so none is written.
    is_sealed: bool,
    channel: Option<(BroadcastChannel, EventListener)>,
}

impl Entries {
    pub async fn open(store: Rc<Store>, kind: &str, owner: &Owner) -> Self {
        let (prefix, mut values, mut refusal) = (store.scoped(kind, ""), object! {}, String::new());
        for entry in store.read(&prefix).await.unwrap_or_default().iter().filter_map(|text| json::parse(text).ok()) {
            match limits::check_version("Some saved work", entry["version"].as_u64().unwrap_or(0) as u32, VERSION) {
                Ok(()) => values.set(entry["id"].text(), entry["value"].clone()),
                Err(reason) => refusal = reason + " It is left as it is.",
            }
        }
        owner.with(|| {
            let (all, heard) = (RwSignal::new(values), Trigger::new());
            let hear = move |event: &web_sys::Event| {
                let entry =
                    event.unchecked_ref::<MessageEvent>().data().as_string().and_then(|text| json::parse(&text).ok());
                entry.inspect(|entry| all.update(|all| all.set(entry["id"].text(), entry["value"].clone())));
                heard.notify();
            };
            let channel =
                BroadcastChannel::new(&prefix).ok().map(|own| (own.clone(), EventListener::new(&own, "message", hear)));
            let place = Place { store, prefix, is_sealed: !refusal.is_empty(), channel };
            let entries = Self {
                all,
                unsaved: RwSignal::new(refusal),
                key_removed: Trigger::new(),
                place: StoredValue::new_local(place),
            };
            entries.keep(heard);
            entries
        })
    }

    fn keep(self, heard: Trigger) {
        Effect::new(move |first: Option<()>| {
            storage::cleared().track();
            if first.is_some() {
                self.all.get_untracked().fields().for_each(|(id, value)| self.store(id, value));
            }
        });
        Effect::new(move |_: Option<()>| {
            keys::changed().track();
            // Another tab may write a key that only this one knows.
            heard.track();
            if keys::secrets().is_empty() {
                return;
            }
            for (id, value) in self.all.get_untracked().fields() {
                let text = json::write(value);
                if keys::blanked(&text) != text {
                    self.set(id, value.clone());
                }
            }
        });
    }

    /// Says in `notice` when a key has been taken out of what was typed.
    pub fn tell_of_keys(self, notice: RwSignal<String>) {
        Effect::new(move |first: Option<()>| {
            self.key_removed.track();
            if first.is_some() {
                notice.set(crate::secrets::KEY_REMOVED.into());
            }
        });
    }

    pub fn get(self, id: &str) -> Value {
        self.all.with(|all| all[id].clone())
    }

    pub fn set(self, id: &str, value: Value) {
        let blanked = keys::blanked_if_any(json::write(&value)).and_then(|text| json::parse(&text).ok());
        if blanked.is_some() {
            self.key_removed.notify();
        }
        let value = blanked.unwrap_or(value);
        self.store(id, &value);
        self.all.update(|all| all.set(id, value));
    }

    fn store(self, id: &str, value: &Value) {
        let entry = json::write(&object! {"version": VERSION, "id": id, "value": value.clone()});
        self.place.with_value(|place| {
            if place.is_sealed {
                return;
            }
            place.channel.as_ref().map(|(channel, _)| channel.post_message(&entry.as_str().into()));
            let storing = place.store.clone().put(vec![(format!("{}{id}", place.prefix), entry)]);
            spawn_local(async move { _ = self.unsaved.try_set(storing.await.err().unwrap_or_default()) });
        });
    }
}
