//! Keeps a lesson's labs in step between tabs, so that whichever one hands in has the latest work.

use super::course::Course;
use crate::browser::{keys, time};
use crate::json::{self, Value};
use crate::lesson::Exercise;
use crate::lesson::edits::Edits;
use crate::object;
use crate::run::Run;
use crate::ui::app::{App, blanking};
use crate::ui::debugger::experiment_store;
use crate::work::Work;
use gloo_events::EventListener;
use leptos::prelude::*;
use std::collections::BTreeMap;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{BroadcastChannel, MessageEvent};

/// The other tab saves at each keystroke. This one waits for a pause.
const PAUSE_MS: u32 = 200;

/// One lab, as this tab has changed it and as it has heard of it.
#[derive(Default)]
pub struct Sharing {
    edits: Edits,
    /// The work when `edits` was last brought up to date.
    seen: Work,
    unread: News,
    heard_at: u64,
}

/// What another tab has stored, and this one has not yet read.
#[derive(Default)]
struct News {
    conversation: Option<Conversation>,
    has_experiment: bool,
}

struct Conversation {
    id: String,
    edits: Edits,
    run_changed_at: u64,
}

/// By lab.
pub type Shared = StoredValue<BTreeMap<String, Sharing>>;

fn with_sharing<T>(course: Course, lab: &str, act: impl FnOnce(&mut Sharing) -> T) -> T {
    act(course.shared.write_value().entry(lab.into()).or_default())
}

/// Takes the lab's work as it stands for the starting point, with nothing changed and nothing heard.
pub fn start_afresh(course: Course, lab: &str, app: App) {
    with_sharing(course, lab, |sharing| *sharing = Sharing { seen: app.work.get_untracked(), ..Sharing::default() });
}

fn note_edits(course: Course, lab: &str, app: App) {
    with_sharing(course, lab, |sharing| {
        let before = std::mem::replace(&mut sharing.seen, app.work.get_untracked());
        sharing.edits.note(&before, &sharing.seen, time::now());
    });
}

pub fn connect(course: Course, id: &str, app: App) {
    let Ok(channel) = BroadcastChannel::new(&app.store().place()) else { return };
    let (own_id, lab) = (id.to_string(), StoredValue::new(id.to_string()));
    start_afresh(course, id, app);
    Effect::new(move |first: Option<()>| {
        app.keeping.edits.track();
        if first.is_some() {
            note_edits(course, &lab.read_value(), app);
        }
    });
    let listener = EventListener::new(&channel, "message", move |event| {
        let text = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
        hear(course, &own_id, &json::parse(&text).unwrap_or_default());
    });
    let channel = StoredValue::new_local((channel, listener));
    let tell = move |message: Value| _ = channel.read_value().0.post_message(&message.to_string().into());
    Effect::new(move |first: Option<()>| {
        app.keeping.saved.track();
        // A run that is under way would look stopped in the other tab.
        if !app.driver.has_task() && first.is_some() && app.store().is_stored() {
            let edits = with_sharing(course, &lab.read_value(), |sharing| sharing.edits.0.clone());
            let run = app.keeping.run_changed_at.get_value();
            tell(object! {"conversation": app.store().id(), "edits": edits, "run": run});
        }
    });
    Effect::new(move |first: Option<()>| {
        app.store().stored_texts().track();
        if first.is_some() {
            tell(object! {"experiment": true});
        }
    });
    // A lab that was busy when the news came reads it afterwards.
    Effect::new(move |first: Option<()>| {
        if !is_busy(app) && first.is_some() {
            spawn_local(catch_up(course));
        }
    });
}

fn is_busy(app: App) -> bool {
    app.driver.has_task() || app.experiment_task.read().is_some()
}

fn hear(course: Course, id: &str, message: &Value) {
    let heard_at = time::now();
    with_sharing(course, id, |sharing| {
        sharing.heard_at = heard_at;
        let (edits, run_changed_at) = (Edits(message["edits"].clone()), message["run"].as_u64().unwrap_or(0));
        match message["conversation"].as_str() {
            Some(id) => sharing.unread.conversation = Some(Conversation { id: id.into(), edits, run_changed_at }),
            None => sharing.unread.has_experiment = true,
        }
    });
    spawn_local(async move {
        time::sleep(PAUSE_MS).await;
        if course.shared.read_value().values().all(|sharing| sharing.heard_at <= heard_at) {
            catch_up(course).await;
        }
    });
}

/// In the lesson's order, since a lab may take its code from an earlier one.
pub async fn catch_up(course: Course) {
    static ONE_AT_A_TIME: async_lock::Mutex<()> = async_lock::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().await;
    for exercise in course.lesson.get_untracked().exercises() {
        let Some(app) = untrack(|| course.lab(&exercise.id).filter(|app| !is_busy(*app))) else { continue };
        let news = with_sharing(course, &exercise.id, |sharing| std::mem::take(&mut sharing.unread));
        read(course, exercise, app, news).await;
    }
}

async fn read(course: Course, exercise: &Exercise, app: App, news: News) {
    // What could not be saved here would be lost.
    let is_free = || untrack(|| app.unsaved.read().is_empty() && !is_busy(app));
    if let Some(conversation) = news.conversation
        && let Ok((work, run)) = app.store().load(&conversation.id).await
        && is_free()
    {
        untrack(|| take_what_is_later(course, exercise, app, &conversation, (work, run)));
    }
    if news.has_experiment {
        let newest = experiment_store::list(app).await.into_iter().next().unwrap_or_default();
        if is_free() && *app.experiment.read_untracked() != newest {
            app.experiment.set(newest);
        }
    }
}

/// One tab may have the later code while the other has the later prompt, or run.
fn take_what_is_later(course: Course, exercise: &Exercise, app: App, theirs: &Conversation, (work, run): (Work, Run)) {
    let (mut edits, run_changed_at) =
        (with_sharing(course, &exercise.id, |sharing| sharing.edits.clone()), app.keeping.run_changed_at.get_value());
    let is_run_later = theirs.run_changed_at > run_changed_at;
    if !is_run_later && !theirs.edits.has_later_than(&edits) {
        return;
    }
    let mut merged = edits.merge(&app.work.read(), &work, &theirs.edits);
    if is_run_later {
        merged.is_recording = work.is_recording;
    }
    app.store().begin();
    app.show(course.fitted(exercise, merged), if is_run_later { run } else { app.driver.run.get() });
    app.keeping.run_changed_at.set_value(run_changed_at.max(theirs.run_changed_at));
    // Neither tab has stored such a mix yet.
    let is_mix = edits.has_later_than(&theirs.edits) || run_changed_at > theirs.run_changed_at;
    with_sharing(course, &exercise.id, |sharing| (sharing.edits, sharing.seen) = (edits, app.work.get()));
    // The other tab may have written a key that only this one knows.
    let had_key = !keys::secrets().is_empty() && blanking::remove_keys(app);
    if had_key {
        note_edits(course, &exercise.id, app);
        app.keeping.run_changed_at.set_value(time::now());
        spawn_local(keys::blank_stored());
    }
    if is_mix || had_key {
        app.save();
    }
}
