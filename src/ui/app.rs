//! The playground's state, and what its buttons do to it.

use super::opening::Opened;
use crate::browser::driver::{Driver, Pace, Press};
use crate::browser::keys::Keys;
use crate::browser::model::Endpoint;
use crate::browser::store::Store;
use crate::browser::toolbox::Toolbox;
use crate::browser::{Shelf, files, time};
use crate::json;
use crate::protocol::{Key, Model, PROVIDERS};
use crate::run::{Author, Run, Source, State};
use crate::tools::search;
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
    /// Counts the person's own changes. Merely opening a link stores nothing.
    edits: RwSignal<usize>,
}

impl App {
    pub fn new(opened: Opened) -> Self {
        let toolbox = Toolbox::new(opened.store);
        let app = Self {
            work: RwSignal::new(with_own_model(opened.work)),
            driver: Driver::new(settled(opened.run), toolbox),
            keys: toolbox.keys,
            generation: RwSignal::new(0),
            problem: RwSignal::new(opened.problem),
            obstacle: RwSignal::default(),
            unsaved: RwSignal::default(),
            newer: RwSignal::new(opened.newer),
            follows: StoredValue::new(false),
            edits: RwSignal::new(0),
        };
        Effect::new(move |first: Option<()>| {
            app.edits.track();
            app.driver.run.track();
            first.inspect(|_| app.save());
        });
        Effect::new(move |_: Option<()>| {
            app.generation.track();
            app.work.write().found.has_tavily_key = !app.keys.get(search::TAVILY).is_empty();
        });
        app
    }

    pub fn store(self) -> Rc<Store> {
        self.driver.toolbox.store()
    }

    pub fn edit(self, change: impl FnOnce(&mut Work)) {
        change(&mut self.work.write());
        self.edited();
    }

    fn edited(self) {
        self.edits.update(|edits| *edits += 1);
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

    /// Whether the Prompt field holds a follow-up, and not the lab's prompt. A student's loop takes none.
    pub fn is_following_up(self) -> bool {
        self.has_begun() && !self.driver.run.read().is_own_loop() && self.work.read().lab.own_loop.trim().is_empty()
    }

    pub fn prompt(self) -> String {
        let work = self.work.read();
        if self.is_following_up() { work.draft.clone() } else { work.lab.prompt.clone() }
    }

    pub fn set_prompt(self, text: String) {
        let is_follow_up = self.is_following_up();
        self.edit(|work| *(if is_follow_up { &mut work.draft } else { &mut work.lab.prompt }) = text);
    }

    pub fn script_is_off(self) -> bool {
        let work = self.work.read();
        // A student's loop starts afresh each time.
        work.source == Source::Script
            && !if self.is_following_up() {
                work.script_fits(&self.driver.run.read())
            } else {
                work.script_fits(&Run::default())
            }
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
        self.driver.pace.set_value(pace);
        self.follows.set_value(true);
        if self.is_your_turn() && self.work.read().draft.trim().is_empty() {
            self.send_reply();
        } else if !self.driver.open_gate() {
            self.obstacle.set(String::new());
            self.begin().unwrap_or_else(|obstacle| self.obstacle.set(obstacle));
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
        let turns = run.turns().count();
        run.request(time::now()).inspect(|_| run.stand_in(time::now(), Author::Person, reply));
        if run.turns().count() > turns {
            self.edit(|work| work.reply = Default::default());
        }
        drop(run);
        self.follows.set_value(true);
        if !self.driver.open_gate() && self.driver.pace.get_value() == Pace::Run {
            let press = Press { work: self.work.get(), key: Key::default() };
            self.driver.start(Box::pin(async move { self.driver.drive(&press).await }));
        }
    }

    pub fn new_conversation(self) {
        self.open(
            Work { draft: String::new(), reply: Default::default(), is_recording: false, ..self.work.get() },
            Run::default(),
        );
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

    fn begin(self) -> Result<(), String> {
        if self.script_is_off() {
            return Err("Choose who answers first.".into());
        }
        let source = self.work.read().source;
        let key = match source {
            Source::Model => self.endpoint(true).inspect_err(|_| reveal_settings())?.key,
            _ => Key::default(),
        };
        let state = self.driver.run.read().state();
        // A script cannot pick up after a failure or a stop.
        let is_over =
            state == State::Answered || source == Source::Script && matches!(state, State::Failed | State::Stopped);
        if self.has_begun() && (!self.is_following_up() || is_over && self.prompt().trim().is_empty()) {
            self.new_conversation();
        }
        let message = self.prompt();
        if message.trim().is_empty() && !self.has_begun() && self.work.read().lab.own_loop.trim().is_empty() {
            return Err("Write a prompt first.".into());
        }
        let press = Press { work: self.work.get(), key };
        if source != Source::Script {
            // Fetched while the model works, so that its answer does not wait for it.
            spawn_local(async { drop(super::widgets::load_markdown().await) });
        }
        self.driver.start(Box::pin(async move {
            self.carry_out(press, message).await.unwrap_or_else(|obstacle| self.obstacle.set(obstacle))
        }));
        Ok(())
    }

    async fn carry_out(self, mut press: Press, message: String) -> Result<(), String> {
        self.driver.toolbox.survey(&mut press.work).await?;
        self.work.write().learn_python(&press.work.lab.python, press.work.found.clone());
        self.work.write().found.tables = press.work.found.tables.clone();
        if press.work.source == Source::Script && self.script_is_off() {
            return Err("Choose who answers first.".into());
        }
        if !press.work.lab.own_loop.trim().is_empty() {
            return self.driver.drive_own_loop(&press).await;
        }
        self.driver.run.write().configure(time::now(), &press.work.settings())?;
        match message.trim() {
            "" => self.driver.run.write().resume(time::now()),
            text => self.driver.run.write().say(time::now(), text)?,
        }
        // More may have been typed while the tools loaded.
        self.edit(|work| work.draft = work.draft.strip_prefix(&message).unwrap_or(&work.draft).into());
        self.driver.drive(&press).await;
        Ok(())
    }

    fn leave(self) {
        if self.driver.has_task() {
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

/// A request that was in flight when the run was saved will never be answered, and a student's loop is gone.
fn settled(mut run: Run) -> Run {
    if run.state() == State::AwaitingReply || run.is_own_loop() {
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

/// On a phone the model's fields are above the timeline, often out of view.
pub fn reveal_settings() {
    for scroller in
        [".columns", ".settings"].into_iter().filter_map(|selector| document().query_selector(selector).ok()?)
    {
        scroller.set_scroll_top(0);
    }
}
