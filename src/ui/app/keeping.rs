//! How a lab's conversation is kept: saved as it changes, never with a key in it, and never replaced while unsaved.

use super::App;
use crate::browser::{keys, storage, time};
use crate::ui::widgets::*;
use crate::{json, on_demand};
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

/// What would take an unsaved conversation's place, once the person agrees.
pub type Replacement = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Keeping {
    /// Counts the person's own changes. Merely opening a link stores nothing.
    pub edits: RwSignal<usize>,
    /// When the run last grew, or another took its place.
    pub run_changed_at: StoredValue<u64>,
    /// The edits and the events that need no saving.
    settled: StoredValue<(usize, usize)>,
    /// Fires after each save that succeeded.
    pub saved: Trigger,
    replacement: RwSignal<Option<Replacement>>,
}

impl Keeping {
    pub fn new() -> Self {
        Self {
            edits: RwSignal::new(0),
            run_changed_at: StoredValue::new(0),
            settled: StoredValue::new((0, 0)),
            saved: Trigger::new(),
            replacement: RwSignal::new(None),
        }
    }
}

impl App {
    pub(super) fn keep(self) {
        self.needs_no_saving();
        Effect::new(move |_: Option<()>| {
            if self.progress() != self.keeping.settled.get_value() {
                self.save();
            }
        });
        Effect::new(move |first: Option<()>| {
            storage::cleared().track();
            if first.is_some() {
                self.save_everything_again();
            }
        });
        Effect::new(move |first: Option<()>| {
            keys::changed().track();
            if first.is_some() {
                self.remove_keys();
            }
        });
    }

    fn progress(self) -> (usize, usize) {
        (self.keeping.edits.get(), self.driver.run.read().log().len())
    }

    /// What is open now was only opened, or is stored already.
    pub fn needs_no_saving(self) {
        self.keeping.settled.set_value(untrack(|| self.progress()));
    }

    pub(super) fn note_edit(self) {
        if keys::blanked_if_any(json::write(&*self.work.read_untracked())).is_some() {
            self.remove_keys();
        }
        self.keeping.edits.update(|edits| *edits += 1);
        if self.keeping.replacement.read_untracked().is_some() {
            self.keeping.replacement.set(None);
        }
    }

    pub fn save(self) {
        if untrack(|| self.progress()).1 != self.keeping.settled.get_value().1 {
            self.keeping.run_changed_at.set_value(time::now());
        }
        self.needs_no_saving();
        let saving = self.store().save(&self.work.read_untracked(), &self.driver.run.read_untracked());
        spawn_local(async move {
            let outcome = saving.await;
            if outcome.is_ok() {
                self.keeping.saved.notify();
            }
            self.report_saving(outcome);
        });
    }

    fn report_saving(self, outcome: Result<(), String>) {
        let reason = outcome.err().unwrap_or_default();
        if *self.unsaved.read_untracked() != reason {
            self.unsaved.set(reason);
        }
    }

    fn save_everything_again(self) {
        let store = self.store();
        store.forget_saved_events();
        if store.is_stored() {
            self.save();
        }
        let storing = store.store_again(&self.work.read_untracked().files);
        spawn_local(async move {
            if let Err(reason) = storing.await {
                self.report_saving(Err(reason));
            }
        });
    }

    /// What is stored or sent meanwhile is blanked on its way.
    fn remove_keys(self) {
        spawn_local(async move {
            if let Ok(remove) = on_demand!(extras, fn(App) -> bool, super::blanking::remove_keys).await {
                remove(self);
            }
        });
    }

    /// The one gate before another conversation takes this one's place.
    pub(super) fn unless_unsaved(self, is_another_lab: bool, replace: Replacement) {
        let is_loss = || self.work.read().is_loss(&self.driver.run.read(), is_another_lab);
        if untrack(|| !self.unsaved.read().is_empty() && is_loss()) {
            self.keeping.replacement.set(Some(replace));
        } else {
            replace();
        }
    }

    pub fn is_asking_to_replace(self) -> bool {
        self.keeping.replacement.read().is_some()
    }
}

pub fn question(app: App) -> AnyView {
    let replacement = app.keeping.replacement;
    let go_on = move || {
        if let Some(replace) = replacement.try_update(Option::take).flatten() {
            replace();
        }
    };
    group(
        "notice",
        [
            alert(|| "This conversation could not be saved. If you leave it, it is lost.".into()),
            when(app.has_begun(), || button("Download its run", "primary", move || app.download_run())),
            button("Download its lab", "", move || app.download_lab()),
            button("Leave it anyway", "", go_on),
            button("Stay", "", move || replacement.set(None)),
        ],
    )
}
