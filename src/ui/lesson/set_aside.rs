//! One browser, several students: a lesson's work is moved out of the way as a whole, and can be brought back.

use super::course::Course;
use crate::browser::storage::{self, Change};
use crate::browser::store::{SET_ASIDE, new_id};
use crate::browser::time;
use crate::json::{self, Json, Value};
use crate::lesson::{answer, student};
use crate::object;
use crate::run::Run;
use crate::saved::Record;
use crate::ui::widgets::*;
use crate::work::Work;
use gloo_events::EventListener;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{BroadcastChannel, MessageEvent};

thread_local! {
    /// Tells this tab's own message from another's.
    static TAB: String = new_id();
}

/// What the keys of the lesson's conversations, experiments and answers start with.
fn prefixes(course: Course) -> Vec<String> {
    let labs = untrack(|| course.all_labs()).into_iter().map(|app| app.store());
    let of_labs = labs.flat_map(|store| [store.scope().to_string(), store.scoped("experiment", "")]);
    of_labs.chain([course.desk.store().scoped("answer", "")]).collect()
}

/// Each set has an entry in this list, and its own keys start with `shelf`.
fn list_key(course: Course, id: &str) -> String {
    course.desk.store().scoped("set aside", id)
}

fn shelf(id: &str) -> String {
    format!("{SET_ASIDE}{id} ")
}

/// In what is open. Storage may hold more, under "Saved runs" or from another tab.
pub fn has_work(course: Course) -> bool {
    !answer::is_blank(&course.answers.all.read()) || course.all_labs().into_iter().any(super::course::has_work)
}

/// Everything that is stored for the lesson, or nothing if all of it is blank.
async fn stored_work(course: Course) -> Result<Vec<(String, String)>, String> {
    let mut entries = Vec::new();
    for prefix in prefixes(course) {
        entries.extend(storage::entries(&prefix).await?);
    }
    let is_work = |(key, text): &(String, String)| match key.split(' ').next() {
        Some("work") => !Record::read(text).is_ok_and(|record| record.turns == 0 && !record.work.is_changed()),
        Some("answer") => !answer::is_blank(&json::parse(text).unwrap_or_default()["value"]),
        _ => true,
    };
    Ok(if entries.iter().any(is_work) { entries } else { Vec::new() })
}

/// The changes that move everything out of the way.
async fn moves_away(course: Course) -> Result<Vec<Change>, String> {
    if !untrack(|| course.unsaved()).is_empty() {
        return Err("It is not saved. Download it from the Files menu, and reload the page.".into());
    }
    for app in untrack(|| course.all_labs()) {
        app.stop_experiment();
        app.leave();
    }
    let (id, work) = (new_id(), stored_work(course).await?);
    let mut changes: Vec<Change> = prefixes(course).into_iter().map(Change::Delete).collect();
    if !work.is_empty() {
        let about =
            object! {"id": &*id, "who": student::label(&course.answers.all.read_untracked()), "at": time::now()};
        changes.push(Change::Put(list_key(course, &id), json::write(&about)));
    }
    changes.extend(work.into_iter().map(|(key, text)| Change::Put(shelf(&id) + &key, text)));
    Ok(changes)
}

fn channel(course: Course) -> Option<BroadcastChannel> {
    BroadcastChannel::new(&list_key(course, "")).ok()
}

/// What another tab holds in memory is no longer this lesson's work, so it starts afresh.
pub fn connect(course: Course) {
    let Some(channel) = channel(course) else { return };
    let listener = EventListener::new(&channel, "message", |event| {
        if event.unchecked_ref::<MessageEvent>().data() != TAB.with(String::clone) {
            window().location().reload().ok();
        }
    });
    StoredValue::new_local((channel, listener));
}

/// The keys go too, since they may be the earlier student's.
async fn change_hands(course: Course, changes: Vec<Change>) -> Result<(), String> {
    storage::write(changes).await?;
    course.desk.keys.forget_all();
    if let Some(channel) = channel(course) {
        channel.post_message(&TAB.with(String::clone).into()).ok();
        channel.close();
    }
    Ok(())
}

/// Leaves the lesson as a new student finds it.
pub async fn set_aside(course: Course) -> Result<(), String> {
    let moved = async { change_hands(course, moves_away(course).await?).await }.await;
    moved.map_err(|reason| format!("The work here cannot be set aside, so nothing was changed. {reason}"))?;
    course.desk.store().forget_texts();
    course.answers.all.set(object! {});
    for exercise in course.lesson.get_untracked().exercises() {
        let Some(app) = untrack(|| course.lab(&exercise.id)) else { continue };
        app.store().forget_texts();
        app.experiment.set(Default::default());
        app.store().begin();
        app.show(untrack(|| course.fitted(exercise, Work::default())), Run::default());
        super::other_tabs::start_afresh(course, &exercise.id, app);
    }
    course.sets_aside.notify();
    Ok(())
}

async fn bring_back(course: Course, id: &str) -> Result<(), String> {
    let entries = storage::entries(&shelf(id)).await?;
    if entries.is_empty() {
        course.sets_aside.notify();
        return Err("That work is no longer set aside.".into());
    }
    let mut changes = moves_away(course).await?;
    changes.extend(entries.into_iter().map(|(key, text)| Change::Put(key[shelf(id).len()..].into(), text)));
    changes.extend([Change::Delete(shelf(id)), Change::Delete(list_key(course, id))]);
    change_hands(course, changes).await?;
    window().location().reload().map_err(crate::browser::describe)
}

async fn delete(course: Course, id: &str) -> Result<(), String> {
    let (mut prefixes, mut files) = (vec![shelf(id), list_key(course, id)], Vec::new());
    for (_, text) in storage::entries(&shelf(id)).await? {
        let item = json::parse(&text).unwrap_or_default();
        // A conversation's events and an experiment's runs are stored under its id.
        if item.get("work").or(item.get("trials")).is_some() {
            prefixes.extend(["event", "trial", "outcome"].map(|kind| format!("{kind} {} ", item["id"].text())));
            files.push(item["work"]["files"].clone());
        }
    }
    let store = course.desk.store();
    store.remove(&prefixes).await?;
    for files in files.iter().filter(|files| files.is_object()) {
        store.drop_unused(files).await?;
    }
    course.sets_aside.notify();
    Ok(())
}

pub fn view(course: Course) -> AnyView {
    let (sets, has_stored_work) = (RwSignal::new(Vec::<Value>::new()), RwSignal::new(false));
    Effect::new(move |_: Option<()>| {
        course.sets_aside.track();
        spawn_local(async move {
            let texts = course.desk.store().read(&list_key(course, "")).await.unwrap_or_default();
            sets.try_set(texts.iter().filter_map(|text| json::parse(text).ok()).collect());
            has_stored_work.try_set(stored_work(course).await.is_ok_and(|work| !work.is_empty()));
        });
    });
    let clear = move || spawn_local(async move { course.desk.report(set_aside(course).await) });
    let offer = move || {
        group(
            "head",
            [
                hint(
                    "Is the work here someone else's, or do you want to start again? It is set aside, not deleted, and any key is forgotten.",
                ),
                confirmed("Clear this lesson", "Set all of it aside", clear),
            ],
        )
    };
    let row = move |set: &Value| {
        let id = StoredValue::new(set["id"].plain());
        let back = move || {
            let id = id.get_value();
            spawn_local(async move { course.desk.report(bring_back(course, &id).await) });
        };
        let remove = move || {
            let id = id.get_value();
            spawn_local(async move { course.desk.report(delete(course, &id).await) });
        };
        let about = format!("Set aside {}: {}", time::moment(set["at"].as_u64().unwrap_or(0)), set["who"].text());
        group(
            "notice",
            [
                paragraph("", about.trim_end_matches([':', ' '])),
                button("Bring it back", "quiet", back),
                confirmed("Delete", "Delete for good", remove),
            ],
        )
    };
    all([
        show(move || has_work(course) || has_stored_work.get(), offer),
        live(move || all(sets.read().iter().map(row))),
    ])
}
