//! Work in storage, per site path and source URL.
//!
//! A tab writes only a conversation whose Web Lock it holds. One that another tab has open is carried on as a copy.
//!
//! "work SCOPE ID" is a `Record`, "event ID NUMBER" an `Entry`, "file ID" a data file, "experiment SCOPE ID" an
//! `Experiment`, "trial ID NUMBER" one of its run files and "outcome ID NUMBER" that run's outcome. "answer SCOPE ID",
//! "draft SCOPE" and "marks SCOPE ID" are what is typed into a lesson, the authoring page and the grading page.
//! "set aside SCOPE ID" lists a lesson's work that was moved to keys that start with "aside ID ".

use super::lock::{Lock, ask_for_lock, lock};
use super::storage::{self, Change};
use super::{Shelf, embed, keys, site, time};
use crate::json::{Json, Map, Value};
use crate::run::Run;
use crate::saved::Record;
use crate::work::{self, Work};
use crate::{json, on_demand};
use leptos::prelude::{ArcTrigger, Notify};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, File};

thread_local! {
    /// The data files that were dropped on this page, by id.
    static FILES: RefCell<Vec<(String, Blob)>> = const { RefCell::new(Vec::new()) };
}

pub struct Store {
    scope: String,
    current: RefCell<Current>,
    /// What `put` was given, by key, in case it must be stored again.
    texts: RefCell<Map<String, Value>>,
    /// The keys of those texts that are not known to be stored.
    unstored: RefCell<Vec<String>>,
    stored_texts: ArcTrigger,
}

#[derive(Default)]
struct Current {
    id: String,
    saved_events: usize,
    /// Whether it has been given to storage under this id.
    is_stored: bool,
    _lock: Option<Lock>,
}

impl Store {
    pub async fn open(source: &str) -> Self {
        storage::connect().await;
        Self::new(source)
    }

    /// For another source of a page that has opened one, such as one lab of a lesson.
    pub fn new(source: &str) -> Self {
        Self {
            scope: format!("work {} {source}\n", site()),
            current: RefCell::default(),
            texts: RefCell::default(),
            unstored: RefCell::default(),
            stored_texts: ArcTrigger::new(),
        }
    }

    pub fn id(&self) -> String {
        self.current.borrow().id.clone()
    }

    pub fn is_stored(&self) -> bool {
        self.current.borrow().is_stored
    }

    /// What the keys of its conversations start with.
    pub fn scope(&self) -> &str {
        &self.scope
    }

    /// Newest first, and what is wrong with any that cannot be read.
    pub async fn list(&self) -> (Vec<Record>, Option<String>) {
        let (mut records, mut problem) = (Vec::<Record>::new(), None);
        for text in self.read(&self.scope).await.unwrap_or_default() {
            match read_record(&text).await {
                Ok(record) => records.insert(records.partition_point(|other| other.updated > record.updated), record),
                Err(reason) => problem = Some(reason),
            }
        }
        (records, problem)
    }

    /// What this tab had open before a reload.
    pub fn last_id(&self) -> Option<String> {
        Shelf::Tab.get(&self.place())
    }

    /// Frames of one site share their tab's shelf.
    pub fn place(&self) -> String {
        let embed = embed::identity();
        let frame = embed.frame.map(|frame| format!(" {} {}", frame.position, frame.twins_before));
        format!("{}{}{}", self.scope, embed.name, frame.unwrap_or_default())
    }

    pub async fn load(&self, id: &str) -> Result<(Work, Run), String> {
        let texts = self.read(&format!("{}{id}", self.scope)).await?;
        let record = read_record(texts.first().ok_or("It has been deleted.")?).await?;
        Ok((record.work, self.run(id).await?))
    }

    /// Reads a conversation and makes it the one that is saved to.
    pub async fn resume(&self, id: &str) -> Result<(Work, Run), String> {
        let lock = lock(id).await;
        let (work, run) = self.load(id).await?;
        Shelf::Tab.set(&self.place(), id);
        self.current.replace(match lock {
            Some(_) => Current { id: id.into(), saved_events: run.log().len(), is_stored: true, _lock: lock },
            None => Current::fresh(),
        });
        Ok((work, run))
    }

    pub async fn run(&self, id: &str) -> Result<Run, String> {
        let texts = self.read(&format!("event {id} ")).await?;
        on_demand!(extras, fn(&[String]) -> Result<Run, String>, Run::from_lines).await?(&texts)
    }

    /// The key of something else that belongs to this page, such as an experiment.
    pub fn scoped(&self, kind: &str, id: &str) -> String {
        format!("{kind} {}{id}", self.scope)
    }

    /// Stores texts under their keys, at once. If that fails they still serve until the page closes, and are tried
    /// again with the next ones.
    pub fn put(self: Rc<Self>, texts: Vec<(String, String)>) -> impl Future<Output = Result<(), String>> + use<> {
        for (key, text) in texts {
            self.unstored.borrow_mut().retain(|own| *own != key);
            self.unstored.borrow_mut().push(key.clone());
            self.texts.borrow_mut().insert(key, text.into());
        }
        let sent: Vec<(String, String)> =
            self.unstored.borrow().iter().map(|key| (key.clone(), self.text(key))).collect();
        let writing = storage::write(sent.iter().map(|(key, text)| Change::Put(key.clone(), text.clone())).collect());
        async move {
            writing.await?;
            self.unstored
                .borrow_mut()
                .retain(|key| !sent.iter().any(|(own, text)| own == key && *text == self.text(key)));
            self.stored_texts.notify();
            Ok(())
        }
    }

    fn text(&self, key: &str) -> String {
        self.texts.borrow().get(key).map(Json::plain).unwrap_or_default()
    }

    /// Fires after each `put` or `remove` that succeeded.
    pub fn stored_texts(&self) -> ArcTrigger {
        self.stored_texts.clone()
    }

    /// After storage was cleared: stores the texts and these files again.
    pub fn store_again(&self, files: &Value) -> impl Future<Output = Result<(), String>> + use<> {
        let mut changes: Vec<Change> =
            self.texts.borrow().iter().map(|(key, text)| Change::Put(key.clone(), text.plain())).collect();
        for (_, id) in files.fields() {
            changes.extend(held(id.text()).map(|file| Change::PutFile(file_key(id.text()), file)));
        }
        storage::write(changes)
    }

    /// Has the next save write every event.
    pub fn forget_saved_events(&self) {
        self.current.borrow_mut().saved_events = 0;
    }

    pub fn blank_keys(&self) {
        for text in self.texts.borrow_mut().values_mut() {
            *text = keys::blanked(text.text()).into();
        }
    }

    /// Lets go of what `put` was given, which stays in storage.
    pub fn forget_texts(&self) {
        self.texts.take();
        self.unstored.take();
    }

    pub async fn remove(&self, prefixes: &[String]) -> Result<(), String> {
        let stays = |key: &String| !prefixes.iter().any(|prefix| key.starts_with(prefix));
        self.texts.borrow_mut().retain(|key, _| stays(key));
        self.unstored.borrow_mut().retain(stays);
        storage::write(prefixes.iter().cloned().map(Change::Delete).collect()).await?;
        self.stored_texts.notify();
        Ok(())
    }

    /// From now on, saves go to a new conversation.
    pub fn begin(&self) {
        self.current.replace(Current::fresh());
    }

    /// The same, and a reload no longer comes back to the old one.
    pub fn begin_visit(&self) {
        self.begin();
        Shelf::Tab.remove(&self.place());
    }

    /// Writes the work, and the events that are new, at once and in one transaction.
    pub fn save(self: Rc<Self>, work: &Work, run: &Run) -> impl Future<Output = Result<(), String>> + use<> {
        let (id, from, embed) = (self.id(), self.current.borrow().saved_events, embed::identity());
        let record = Record {
            version: work::VERSION,
            id: id.clone(),
            updated: time::now(),
            turns: run.last_turn().map_or(0, |(_, turn)| turn.number as usize),
            work: Work { embed: embed.name, ..work.clone() },
            frame: embed.frame,
        };
        let mut changes = vec![Change::Put(format!("{}{id}", self.scope), json::write(&record))];
        for (number, entry) in run.log().iter().enumerate().skip(from) {
            changes.push(Change::Put(format!("event {id} {number:07}"), json::write(entry)));
        }
        let writing = storage::write(changes);
        if !self.is_stored() {
            Shelf::Tab.set(&self.place(), &id);
        }
        let mut current = self.current.borrow_mut();
        (current.saved_events, current.is_stored) = (run.log().len(), true);
        drop(current);
        async move {
            let outcome = writing.await;
            let mut current = self.current.borrow_mut();
            if outcome.is_err() && current.id == id {
                current.saved_events = current.saved_events.min(from);
            }
            outcome
        }
    }

    /// Keeps a dropped file, and gives its id. If it cannot be stored it still serves until the page closes.
    pub async fn keep_file(&self, file: &File) -> (String, Result<(), String>) {
        let id = self.hold_file(file);
        let outcome = storage::write(vec![Change::PutFile(file_key(&id), file.clone().into())]).await;
        (id, outcome)
    }

    /// Has a file serve until the page closes, and gives its id.
    pub fn hold_file(&self, file: &File) -> String {
        let id = new_id();
        FILES.with_borrow_mut(|files| files.push((id.clone(), file.clone().into())));
        id
    }

    pub async fn file(&self, id: &str) -> Option<Blob> {
        match held(id) {
            Some(file) => Some(file),
            None => storage::values(&file_key(id)).await.ok()?.pop().map(JsCast::unchecked_into),
        }
    }

    /// Deletes those of these files that no saved conversation uses.
    pub async fn drop_unused(&self, files: &Value) -> Result<(), String> {
        let records = [self.read("work ").await?, self.read(SET_ASIDE).await?].concat();
        let ids = files.fields().map(|(_, id)| id.text());
        let unused = ids.filter(|id| !records.iter().any(|record| record.contains(id)));
        storage::write(unused.map(|id| Change::Delete(file_key(id))).collect()).await
    }

    pub async fn delete(&self, id: &str) -> Result<(), String> {
        let lock = lock(id).await;
        if lock.is_none() && leptos::prelude::window().is_secure_context() {
            return Err("That conversation is open in another tab.".into());
        }
        self.remove(&[format!("{}{id}", self.scope), format!("event {id} ")]).await
    }

    /// The texts whose keys start with this, in their keys' order.
    pub async fn read(&self, prefix: &str) -> Result<Vec<String>, String> {
        if self.unstored.borrow().iter().any(|key| key == prefix) {
            return Ok(vec![self.text(prefix)]);
        }
        Ok(storage::values(prefix).await?.iter().filter_map(JsValue::as_string).collect())
    }
}

/// Stands before the keys of a lesson's work that has been set aside.
pub const SET_ASIDE: &str = "aside ";

impl Current {
    fn fresh() -> Self {
        let id = new_id();
        // Nobody else knows the id yet, so there is no need to wait for the answer.
        Self { _lock: ask_for_lock(&id).map(|(lock, _)| lock), id, ..Self::default() }
    }
}

pub fn new_id() -> String {
    crate::words::fingerprint(&format!("{} {}", time::now(), (js_sys::Math::random() * 1e15) as u64))
}

async fn read_record(text: &str) -> Result<Record, String> {
    on_demand!(extras, fn(&str) -> Result<Record, String>, Record::read).await?(text)
}

fn file_key(id: &str) -> String {
    format!("file {id}")
}

fn held(id: &str) -> Option<Blob> {
    FILES.with_borrow(|files| files.iter().find(|(own, _)| own == id).map(|(_, file)| file.clone()))
}
