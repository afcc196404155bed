//! How a lab's conversation is kept: saved as it changes, never with a key in it, and never replaced while unsaved.

use super::{App, LAST_MODEL};
use crate::browser::{Shelf, keys, storage, store, time};
use crate::json;
use crate::ui::widgets::*;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

const KEY_REMOVED: &str = "A key was in your text, so it is now stars. Keys go only in the API key field.";

/// What would take an unsaved conversation's place, once the person agrees.
pub type Replacement = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Keeping {
    /// Counts the person's own changes. Merely opening a link stores nothing.
    edits: RwSignal<usize>,
    /// When they made the last one.
    pub edited_at: StoredValue<u64>,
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
            edited_at: StoredValue::new(0),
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
                untrack(|| self.remove_keys());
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
        self.remove_keys_from_work();
        self.keeping.edited_at.set_value(time::now());
        self.keeping.edits.update(|edits| *edits += 1);
        if self.keeping.replacement.read_untracked().is_some() {
            self.keeping.replacement.set(None);
        }
    }

    pub fn save(self) {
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
        let (store, files) = (self.store(), self.work.read_untracked().files.clone());
        store.forget_saved_events();
        if store.is_stored() {
            self.save();
        }
        spawn_local(async move {
            if let Err(reason) = store.store_again(files).await {
                self.report_saving(Err(reason));
            }
        });
    }

    fn remove_keys_from_work(self) {
        let blanked = keys::blanked_if_any(json::write(&*self.work.read_untracked()));
        if let Some(text) = blanked {
            self.work.write().take_blanked(&text);
            self.note.set(KEY_REMOVED.into());
        }
    }

    /// From what was written before a key was entered.
    fn remove_keys(self) {
        let secrets = keys::secrets();
        if secrets.is_empty() {
            return;
        }
        self.remove_keys_from_work();
        self.store().blank_keys();
        if let Some(model) = Shelf::Device.get(LAST_MODEL) {
            Shelf::Device.set(LAST_MODEL, &keys::blanked(&model));
        }
        let lines: Vec<String> = self.driver.run.read().log().iter().map(json::write).collect();
        if !lines.iter().any(|line| secrets.iter().any(|key| line.contains(key))) {
            return;
        }
        let (lines, generation): (Vec<_>, _) =
            (lines.iter().map(|line| keys::blanked(line)).collect(), self.generation.get());
        spawn_local(async move {
            let Ok(mut run) = store::read_run(&lines).await else { return };
            if self.generation.get_untracked() != generation {
                return;
            }
            // The run may have gone on meanwhile.
            let newer = self.driver.run.read_untracked().log()[lines.len()..].to_vec();
            if newer.iter().all(|entry| run.repeat(entry).is_ok()) {
                self.driver.run.set(run);
                self.generation.update(|generation| *generation += 1);
                self.note.set(KEY_REMOVED.into());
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
            when(app.has_begun(), || button("Download its run", "", move || app.download_run())),
            button("Download its lab", "", move || app.download_lab()),
            button("Leave it anyway", "", go_on),
            button("Stay", "", move || replacement.set(None)),
        ],
    )
}
