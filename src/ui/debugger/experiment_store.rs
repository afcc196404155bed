//! A lab's experiments in storage. Each run and its outcome are stored beside the record, so a save writes only what is new.

use crate::insight::experiment::{Experiment, Trial};
use crate::run::Run;
use crate::ui::app::App;
use crate::{json, work};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

/// Newest first.
pub async fn list(app: App) -> Vec<Experiment> {
    let mut list: Vec<Experiment> = read_all(app, &app.store().scoped("experiment", "")).await;
    list.retain(|own| own.version <= work::VERSION);
    list.sort_by_key(|own| std::cmp::Reverse(own.started));
    for experiment in &mut list {
        let trials: Vec<Trial> = read_all(app, &format!("outcome {} ", experiment.id)).await;
        experiment.take_stored(trials);
    }
    list
}

/// Stores the whole experiment that is shown, with these of its runs.
pub fn keep(app: App, runs: &[(usize, &Run)]) {
    let experiment = app.experiment.read_untracked();
    let runs = runs.iter().map(|(number, run)| (run_key(&experiment.id, *number), run.to_file()));
    put(app, runs.chain([(app.store().scoped("experiment", &experiment.id), json::write(&*experiment))]).collect());
}

/// Stores one run of the experiment that is shown, with its outcome.
pub fn keep_trial(app: App, number: usize, run: &Run) {
    let experiment = app.experiment.read_untracked();
    let outcome = (format!("outcome {} {number:04}", experiment.id), json::write(&experiment.trials[number]));
    put(app, vec![(run_key(&experiment.id, number), run.to_file()), outcome]);
}

/// One run of the experiment that is shown.
pub async fn run(app: App, number: usize) -> Result<Run, String> {
    let id = app.experiment.read_untracked().id.clone();
    stored_run(app, &id, number).await?.ok_or("That run is no longer stored.".into())
}

pub async fn stored_run(app: App, id: &str, number: usize) -> Result<Option<Run>, String> {
    app.store().read(&run_key(id, number)).await?.pop().map(|file| Run::from_file(&file)).transpose()
}

pub async fn delete_shown(app: App) {
    let id = std::mem::take(&mut *app.experiment.write()).id;
    delete(app, &id).await;
}

pub async fn delete(app: App, id: &str) {
    let keys = [app.store().scoped("experiment", id), format!("trial {id} "), format!("outcome {id} ")];
    app.report(app.store().remove(&keys).await);
}

async fn read_all<T: serde::de::DeserializeOwned>(app: App, prefix: &str) -> Vec<T> {
    let texts = app.store().read(prefix).await.unwrap_or_default();
    texts.iter().filter_map(|text| serde_json::from_str(text).ok()).collect()
}

fn put(app: App, texts: Vec<(String, String)>) {
    let storing = app.store().put(texts);
    spawn_local(async move { app.unsaved.set(storing.await.err().unwrap_or_default()) });
}

fn run_key(id: &str, number: usize) -> String {
    format!("trial {id} {number:04}")
}
