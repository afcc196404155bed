//! Keeps a lesson's labs in step between tabs, so that whichever one hands in has the latest work.

use super::course::Course;
use crate::browser::time;
use crate::json::{self, Value};
use crate::lesson::Exercise;
use crate::object;
use crate::run::Run;
use crate::ui::app::App;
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

/// What another tab has stored for a lab, and this one has not yet read.
#[derive(Clone, Default)]
pub struct News {
    conversation: Option<Conversation>,
    has_experiment: bool,
    heard_at: u64,
}

#[derive(Clone)]
struct Conversation {
    id: String,
    edited_at: u64,
    run_changed_at: u64,
}

/// By lab.
pub type Unread = StoredValue<BTreeMap<String, News>>;

pub fn connect(course: Course, id: &str, app: App) {
    let Ok(channel) = BroadcastChannel::new(&app.store().place()) else { return };
    let own_id = id.to_string();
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
            let (edited, run) = (app.keeping.edited_at.get_value(), app.keeping.run_changed_at.get_value());
            tell(object! {"conversation": app.store().id(), "edited": edited, "run": run});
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
    course.unread.update_value(|unread| {
        let news = unread.entry(id.into()).or_default();
        news.heard_at = heard_at;
        let [edited_at, run_changed_at] = ["edited", "run"].map(|key| message[key].as_u64().unwrap_or(0));
        match message["conversation"].as_str() {
            Some(id) => news.conversation = Some(Conversation { id: id.into(), edited_at, run_changed_at }),
            None => news.has_experiment = true,
        }
    });
    spawn_local(async move {
        time::sleep(PAUSE_MS).await;
        if course.unread.read_value().values().all(|news| news.heard_at <= heard_at) {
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
        let news = course.unread.write_value().remove(&exercise.id);
        if let Some(news) = news {
            read(course, exercise, app, news).await;
        }
    }
}

async fn read(course: Course, exercise: &Exercise, app: App, news: News) {
    // What could not be saved here would be lost.
    let is_free = || untrack(|| app.unsaved.read().is_empty() && !is_busy(app));
    if let Some(conversation) = news.conversation
        && let Ok((work, run)) = app.store().load(&conversation.id).await
        && is_free()
    {
        take_what_is_later(app, &conversation, untrack(|| course.fitted(exercise, work)), run);
    }
    if news.has_experiment {
        let newest = experiment_store::list(app).await.into_iter().next().unwrap_or_default();
        if is_free() && *app.experiment.read_untracked() != newest {
            app.experiment.set(newest);
        }
    }
}

/// One tab may have the later settings while the other has the later run.
fn take_what_is_later(app: App, theirs: &Conversation, work: Work, run: Run) {
    let (edited_at, run_changed_at) = (app.keeping.edited_at.get_value(), app.keeping.run_changed_at.get_value());
    let (own_work, own_run) = (app.work.get_untracked(), app.driver.run.get_untracked());
    let (work, run) = match (theirs.edited_at > edited_at, theirs.run_changed_at > run_changed_at) {
        (false, false) => return,
        (true, true) => (work, run),
        (true, false) => (work.for_run_of(&own_work), own_run),
        (false, true) => (own_work.for_run_of(&work), run),
    };
    app.store().begin();
    app.show(work, run);
    app.keeping.edited_at.set_value(edited_at.max(theirs.edited_at));
    app.keeping.run_changed_at.set_value(run_changed_at.max(theirs.run_changed_at));
    // Neither tab has stored this mix yet.
    if edited_at > theirs.edited_at || run_changed_at > theirs.run_changed_at {
        app.save();
    }
}
