//! One browser, several students: a lesson's work is moved out of the way as a whole, and can be brought back.

use super::course::Course;
use crate::browser::storage::{self, Change};
use crate::browser::store::{SET_ASIDE, new_id};
use crate::browser::time;
use crate::json::{self, Json, Value};
use crate::lesson::{answer, student};
use crate::object;
use crate::run::Run;
use crate::ui::widgets::*;
use crate::work::Work;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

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

fn has_work(course: Course) -> bool {
    !answer::is_blank(&course.answers.all.read()) || course.all_labs().into_iter().any(super::course::has_work)
}

/// The changes that move everything away. None if there is nothing to keep.
async fn moves_away(course: Course) -> Result<Vec<Change>, String> {
    if !untrack(|| course.unsaved()).is_empty() {
        return Err("It is not saved. Download it from the Files menu, and reload the page.".into());
    }
    for app in untrack(|| course.all_labs()) {
        app.stop_experiment();
        app.leave();
    }
    let (id, mut changes) = (new_id(), Vec::new());
    for prefix in prefixes(course) {
        for (key, text) in storage::entries(&prefix).await? {
            changes.push(Change::Put(shelf(&id) + &key, text));
        }
        changes.push(Change::Delete(prefix));
    }
    let who = student::label(&course.answers.all.read_untracked());
    changes.push(Change::Put(list_key(course, &id), json::write(&object! {"id": id, "who": who, "at": time::now()})));
    Ok(changes)
}

/// Leaves the lesson as a new student finds it.
pub async fn set_aside(course: Course) -> Result<(), String> {
    let moved = async { storage::write(moves_away(course).await?).await }.await;
    moved.map_err(|reason| format!("The work here cannot be set aside, so nothing was changed. {reason}"))?;
    course.desk.store().forget_texts();
    for (id, _) in course.answers.all.get_untracked().fields() {
        course.answers.set(id, Value::Null);
    }
    for exercise in course.lesson.get_untracked().exercises() {
        let Some(app) = untrack(|| course.lab(&exercise.id)) else { continue };
        app.store().forget_texts();
        app.experiment.set(Default::default());
        app.store().begin();
        app.show(untrack(|| course.fitted(exercise, Work::default())), Run::default());
        // Saved, so that other tabs follow.
        app.edit(|_| {});
        app.store().stored_texts().notify();
    }
    course.sets_aside.notify();
    Ok(())
}

async fn bring_back(course: Course, id: &str) -> Result<(), String> {
    if untrack(|| has_work(course)) {
        set_aside(course).await?;
        // Lets the blank labs be saved first, since they are deleted next.
        time::sleep(0).await;
    }
    let mut changes: Vec<Change> = prefixes(course).into_iter().map(Change::Delete).collect();
    for (key, text) in storage::entries(&shelf(id)).await? {
        changes.push(Change::Put(key[shelf(id).len()..].into(), text));
    }
    changes.extend([Change::Delete(shelf(id)), Change::Delete(list_key(course, id))]);
    storage::write(changes).await?;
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
    let sets = RwSignal::new(Vec::<Value>::new());
    Effect::new(move |_: Option<()>| {
        course.sets_aside.track();
        spawn_local(async move {
            let texts = course.desk.store().read(&list_key(course, "")).await.unwrap_or_default();
            sets.try_set(texts.iter().filter_map(|text| json::parse(text).ok()).collect());
        });
    });
    let clear = move || spawn_local(async move { course.desk.report(set_aside(course).await) });
    let offer = move || {
        group(
            "head",
            [
                hint("Is the work here someone else's, or do you want to start again? It is set aside, not deleted."),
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
            "head",
            [
                hint(about.trim_end_matches([':', ' '])),
                button("Bring it back", "quiet", back),
                confirmed("Delete", "Delete for good", remove),
            ],
        )
    };
    all([show(move || has_work(course), offer), live(move || all(sets.read().iter().map(row)))])
}
