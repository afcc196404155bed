//! The playground's state, and what its buttons do to it.

use super::opening::Opened;
use crate::browser::driver::{Driver, Pace};
use crate::browser::keys::Keys;
use crate::browser::model::Endpoint;
use crate::browser::store::Store;
use crate::browser::{Shelf, files, time};
use crate::json;
use crate::protocol::{Key, Model, PROVIDERS};
use crate::run::{Author, Run, Source, State};
use crate::work::Work;
use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen_futures::spawn_local;

const LAST_MODEL: &str = "model";

#[derive(Clone, Copy)]
pub struct App {
    pub work: RwSignal<Work>,
    pub driver: Driver,
    pub keys: Keys,
    /// Changes whenever another conversation takes this one's place.
    pub generation: RwSignal<usize>,
    /// Something that went wrong outside the run, such as a file that cannot be opened.
    pub problem: RwSignal<String>,
    /// Why the last press of Run or Step did nothing.
    pub obstacle: RwSignal<String>,
    /// Why work is not being saved.
    pub unsaved: RwSignal<String>,
    pub newer: RwSignal<Option<(Work, Run)>>,
    /// Whether the timeline keeps its end in view.
    pub follows: StoredValue<bool>,
    pace: StoredValue<Pace>,
    store: StoredValue<Rc<Store>, LocalStorage>,
}

impl App {
    pub fn new(opened: Opened) -> Self {
        let app = Self {
            work: RwSignal::new(with_own_model(opened.work)),
            driver: Driver::new(settled(opened.run)),
            keys: Keys::load(),
            generation: RwSignal::new(0),
            problem: RwSignal::new(opened.problem),
            obstacle: RwSignal::default(),
            unsaved: RwSignal::default(),
            newer: RwSignal::new(opened.newer),
            follows: StoredValue::new(false),
            pace: StoredValue::new(Pace::Run),
            store: StoredValue::new_local(Rc::new(opened.store)),
        };
        Effect::new(move |first: Option<()>| {
            app.work.track();
            app.driver.run.track();
            // Merely opening a link stores nothing.
            first.inspect(|_| app.save());
        });
        app
    }

    pub fn store(self) -> Rc<Store> {
        self.store.get_value()
    }

    pub fn edit(self, change: impl FnOnce(&mut Work)) {
        change(&mut self.work.write());
        self.obstacle.set(String::new());
    }

    pub fn model(self) -> Model {
        self.work.read().lab.model.clone().unwrap_or_default()
    }

    pub fn set_model(self, model: Model) {
        if model.check_url().is_ok() {
            Shelf::Device.set(LAST_MODEL, &json::write(&model));
        }
        self.edit(|work| work.lab.model = Some(model));
    }

    pub fn has_begun(self) -> bool {
        self.driver.run.read().state() != State::Ready
    }

    /// What the Prompt field holds: the lab's prompt at first, and later a follow-up.
    pub fn prompt(self) -> String {
        let work = self.work.read();
        if self.has_begun() { work.draft.clone() } else { work.lab.prompt.clone() }
    }

    pub fn set_prompt(self, text: String) {
        let has_begun = self.has_begun();
        self.edit(|work| *(if has_begun { &mut work.draft } else { &mut work.lab.prompt }) = text);
    }

    pub fn script_is_off(self) -> bool {
        let work = self.work.read();
        work.source == Source::Script && !work.script_fits(&self.driver.run.read())
    }

    pub fn is_your_turn(self) -> bool {
        self.work.read().source == Source::Person
            && self.driver.run.read().state() == State::NeedsReply
            && !self.driver.is_running()
    }

    /// The chosen model with its key, or what is still missing.
    pub fn endpoint(self, needs_name: bool) -> Result<Endpoint, String> {
        let model = self.model();
        model.check_url()?;
        let key = self.keys.get(&model.base_url);
        if key.is_empty() && model.provider().is_hosted() {
            return Err(format!("Enter your {} key in the API key field.", model.provider().name));
        }
        if needs_name && model.name.is_empty() {
            return Err("Choose a model, or type its name.".into());
        }
        Ok(Endpoint { model, key })
    }

    /// A press of Run or Step.
    pub fn go(self, pace: Pace) {
        if self.driver.is_running() {
            return;
        }
        self.pace.set_value(pace);
        if self.is_your_turn() && self.prompt().trim().is_empty() {
            self.send_reply();
        } else {
            self.obstacle.set(self.begin(pace).err().unwrap_or_default());
        }
    }

    /// Sends the reply that the person wrote as the model.
    pub fn send_reply(self) {
        let (settings, reply) = self.work.with(|work| (work.settings(), work.reply.clone()));
        if reply.text.trim().is_empty() && reply.calls.is_empty() {
            return self.obstacle.set("Write your reply in the timeline first, or ask for a tool there.".into());
        }
        let mut run = self.driver.run.write();
        if let Err(reason) = run.configure(time::now(), &settings) {
            return self.obstacle.set(reason);
        }
        run.request(time::now()).inspect(|_| run.stand_in(time::now(), Author::Person, reply));
        if run.state() != State::Failed {
            self.edit(|work| work.reply = Default::default());
        }
        drop(run);
        self.follows.set_value(true);
        if self.pace.get_value() == Pace::Run {
            self.driver.start(Pace::Run, self.work.get(), Key::default());
        }
    }

    pub fn new_conversation(self) {
        self.open(Work { draft: String::new(), reply: Default::default(), ..self.work.get() }, Run::default());
    }

    /// The conversation that was open stays among the earlier ones.
    pub fn open(self, work: Work, run: Run) {
        self.leave();
        self.store().begin();
        self.show(work, run);
    }

    pub async fn reopen(self, id: &str) {
        self.leave();
        match self.store().resume(id).await {
            Ok((work, run)) => self.show(work, run),
            Err(reason) => self.problem.set(super::opening::cannot_open("that conversation", &reason)),
        }
    }

    pub fn download_lab(self) {
        let lab = self.work.read().lab_to_share();
        self.report(lab.to_toml().and_then(|text| files::download(&lab.title, "toml", &text)));
    }

    pub fn download_run(self) {
        self.report(files::download(&self.work.read().lab.title, "run.json", &self.driver.run.read().to_file()));
    }

    pub fn report(self, outcome: Result<(), String>) {
        self.problem.set(outcome.err().unwrap_or_default());
    }

    fn begin(self, pace: Pace) -> Result<(), String> {
        if self.script_is_off() {
            return Err("Choose who answers first.".into());
        }
        let source = self.work.read().source;
        let key = if source == Source::Model { self.endpoint(true)?.key } else { Key::default() };
        let state = self.driver.run.read().state();
        // A script cannot pick up after a failure or a stop.
        let is_over =
            state == State::Answered || source == Source::Script && matches!(state, State::Failed | State::Stopped);
        if is_over && self.prompt().trim().is_empty() {
            self.new_conversation();
        }
        let message = self.prompt().trim().to_string();
        if message.is_empty() && !self.has_begun() {
            return Err("Write a prompt first.".into());
        }
        let work = self.work.get();
        {
            let mut run = self.driver.run.write();
            run.configure(time::now(), &work.settings())?;
            match message.as_str() {
                "" => run.resume(time::now()),
                message => run.say(time::now(), message)?,
            }
        }
        self.edit(|work| work.draft.clear());
        self.follows.set_value(true);
        self.driver.start(pace, work, key);
        // Fetched while the model and the tools work, so that the answer does not wait for it.
        spawn_local(async { drop(super::widgets::load_markdown().await) });
        Ok(())
    }

    fn leave(self) {
        if self.driver.is_running() {
            self.driver.stop();
            self.save();
        }
    }

    fn show(self, work: Work, run: Run) {
        self.driver.cancel();
        self.driver.run.set(settled(run));
        self.edit(|own| *own = with_own_model(work));
        self.problem.set(String::new());
        self.generation.update(|generation| *generation += 1);
    }

    fn save(self) {
        let saving = self.store().save(&self.work.read_untracked(), &self.driver.run.read_untracked());
        spawn_local(async move { self.unsaved.set(saving.await.err().unwrap_or_default()) });
    }
}

/// A request that was in flight when the run was saved will never be answered.
fn settled(mut run: Run) -> Run {
    if run.state() == State::AwaitingReply {
        run.stop(time::now(), "");
    }
    run
}

/// A lab that names no model gets the one that the user chose last.
fn with_own_model(mut work: Work) -> Work {
    let last = || json::from_value(&json::parse(&Shelf::Device.get(LAST_MODEL)?).ok()?).ok();
    work.lab.model = work.lab.model.or_else(last).or_else(|| Some(PROVIDERS[0].model("")));
    work
}
