//! Takes keys out of the conversation that is open, so that the screen shows what is stored and sent.

use super::{App, LAST_MODEL};
use crate::browser::{Shelf, keys};
use crate::json;
use crate::run::Run;
use crate::secrets::KEY_REMOVED;
use leptos::prelude::*;

/// Returns whether the work or the run held one.
pub fn remove_keys(app: App) -> bool {
    app.store().blank_keys();
    if let Some(model) = Shelf::Device.get(LAST_MODEL) {
        Shelf::Device.set(LAST_MODEL, &keys::blanked(&model));
    }
    let work = keys::blanked_if_any(json::write(&*app.work.read_untracked()));
    if let Some(text) = &work {
        app.work.write().take_blanked(text);
    }
    let experiment = keys::blanked_if_any(json::write(&*app.experiment.read_untracked()));
    if let Some(Ok(experiment)) = experiment.map(|text| serde_json::from_str(&text)) {
        app.experiment.set(experiment);
        app.generation.update(|generation| *generation += 1);
    }
    let lines: Vec<String> = app.driver.run.read_untracked().log().iter().map(json::write).collect();
    let blanked: Vec<String> = lines.iter().map(|line| keys::blanked(line)).collect();
    if blanked != lines
        && let Ok(run) = Run::from_lines(&blanked)
    {
        app.driver.run.set(run);
        app.generation.update(|generation| *generation += 1);
    }
    let had_key = work.is_some() || blanked != lines;
    if had_key {
        app.note.set(KEY_REMOVED.into());
    }
    had_key
}
