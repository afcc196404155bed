//! One lab's state: the open conversation, and opening and saving it. The playground has one, and a lesson many.

pub mod blanking;
pub mod keeping;

use super::opening::Opened;
use super::tabs::Tab;
use crate::browser::driver::Driver;
use crate::browser::keys::{self, Keys};
use crate::browser::model::Endpoint;
use crate::browser::store::Store;
use crate::browser::toolbox::Toolbox;
use crate::browser::{Shelf, files, parts, time};
use crate::insight::experiment::Experiment;
use crate::lab::Lab;
use crate::lesson::submission::Attempt;
use crate::protocol::{Model, PROVIDERS};
use crate::run::{Run, Source, State};
use crate::tools::search;
use crate::tools::toolset::Found;
use crate::work::Work;
use crate::{json, on_demand};
use futures::future::AbortHandle;
use keeping::Keeping;
use leptos::html::Div;
use leptos::prelude::*;
use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

const LAST_MODEL: &str = "model";

/// What all the labs of a page share.
#[derive(Clone, Copy)]
pub struct Shell {
    pub keys: Keys,
    /// The lab that has the whole screen.
    pub presented: RwSignal<Option<App>>,
    /// The control that had the focus before that.
    pub presented_from: StoredValue<Option<web_sys::Element>, LocalStorage>,
    /// A lab needs the model's fields to be filled in.
    pub wants_model: Trigger,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Playground,
    Lesson,
    /// A run that is only shown, and cannot be changed.
    Display,
}

#[derive(Clone, Copy)]
pub struct App {
    pub shell: Shell,
    pub place: Place,
    /// The element that holds its views.
    pub root: NodeRef<Div>,
    /// The evidence links' own state, whose type would pull their code into the first page.
    pub marks: StoredValue<Option<Box<dyn Any>>, LocalStorage>,
    /// In a lesson, the recording of this lab, while it fits the settings.
    pub recording: RwSignal<Option<Arc<Attempt>>>,
    /// In a lesson, what the student must do before this lab can run.
    pub gate: RwSignal<String>,
    pub work: RwSignal<Work>,
    pub driver: Driver,
    pub keys: Keys,
    /// Changes whenever another conversation takes this one's place.
    pub generation: RwSignal<usize>,
    /// Something that went wrong outside the run, such as a file that cannot be opened.
    pub problem: RwSignal<String>,
    /// Something that the page did by itself, which the person should know.
    pub note: RwSignal<String>,
    /// Why the last press of Run or Step did nothing.
    pub obstacle: RwSignal<String>,
    /// Why work is not being saved.
    pub unsaved: RwSignal<String>,
    pub newer: RwSignal<Option<(Work, Run)>>,
    /// Whether the timeline keeps its end in view.
    pub follows: StoredValue<bool>,
    pub tab: RwSignal<Tab>,
    /// Where the value under the pointer came from.
    pub pointed: RwSignal<String>,
    pub has_pointed: RwSignal<bool>,
    pub experiment: RwSignal<Experiment>,
    pub experiment_task: RwSignal<Option<AbortHandle>>,
    pub keeping: Keeping,
}

impl Shell {
    pub fn new() -> Self {
        Self {
            keys: Keys::load(),
            presented: RwSignal::new(None),
            presented_from: StoredValue::new_local(None),
            wants_model: Trigger::new(),
        }
    }
}

impl App {
    pub fn new(opened: Opened, shell: Shell, place: Place) -> Self {
        keys::allow(&json::write(&opened.work.original));
        let toolbox = Toolbox::new(opened.store, shell.keys);
        let driver = Driver::new(settled(opened.run), toolbox);
        let app = Self {
            shell,
            place,
            root: NodeRef::new(),
            marks: StoredValue::new_local(None),
            recording: RwSignal::new(None),
            gate: RwSignal::default(),
            work: RwSignal::new(with_own_model(opened.work)),
            driver,
            keys: toolbox.keys,
            generation: RwSignal::new(0),
            problem: RwSignal::new(opened.problem),
            note: RwSignal::new(opened.note),
            obstacle: driver.obstacle,
            unsaved: RwSignal::default(),
            newer: RwSignal::new(opened.newer),
            follows: StoredValue::new(false),
            tab: RwSignal::new(Tab::Timeline),
            pointed: RwSignal::default(),
            has_pointed: RwSignal::new(false),
            experiment: RwSignal::default(),
            experiment_task: RwSignal::new(None),
            keeping: Keeping::new(),
        };
        app.keep();
        Effect::new(move |_: Option<()>| {
            app.generation.track();
            app.work.write().found.has_tavily_key = !app.keys.get(search::TAVILY).is_empty();
        });
        app
    }

    /// Shows another driver's run with this lab's tools. Nothing of it is saved.
    pub fn displaying(self, driver: Driver) -> Self {
        Self {
            driver,
            place: Place::Display,
            root: NodeRef::new(),
            marks: StoredValue::new_local(None),
            generation: RwSignal::new(0),
            tab: RwSignal::new(Tab::Timeline),
            follows: StoredValue::new(false),
            pointed: RwSignal::default(),
            ..self
        }
    }

    /// An element of this lab's own views.
    pub fn find(self, selector: &str) -> Option<web_sys::Element> {
        self.root.try_get_untracked()??.query_selector(selector).ok()?
    }

    /// Several labs share a lesson's page, and landmarks with one name would only confuse.
    pub fn landmark_role(self) -> Option<&'static str> {
        (self.place != Place::Playground).then_some("group")
    }

    /// Whether its run is someone else's, or a recording that is being played.
    pub fn is_read_only(self) -> bool {
        self.place == Place::Display || self.work.read().source == Source::Recording
    }

    pub fn store(self) -> Rc<Store> {
        self.driver.toolbox.store()
    }

    pub fn edit(self, change: impl FnOnce(&mut Work)) {
        change(&mut self.work.write());
        self.note_edit();
        self.obstacle.set(String::new());
    }

    pub fn model(self) -> Model {
        self.work.read().lab.model.clone().unwrap_or_default()
    }

    pub fn set_model(self, model: Model) {
        let (text, is_whole) = (json::write(&model), model.check_url().is_ok());
        keys::allow_model_name(&model.name);
        // First, so that a key in it is noticed.
        self.edit(|work| work.lab.model = Some(model));
        if is_whole {
            Shelf::Device.set(LAST_MODEL, &keys::blanked(&text));
        }
    }

    /// Python has loaded, so an earlier failure to load it no longer holds.
    pub fn learn_python(self, code: &str, found: Found) {
        self.work.write().learn_python(code, found);
        if !code.trim().is_empty() && parts::is_missing(&self.problem.read_untracked()) {
            self.problem.set(String::new());
        }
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

    /// Whether the script or the recording that is chosen no longer holds.
    pub fn script_is_off(self) -> bool {
        let (work, own) = (self.work.read(), self.driver.run.read());
        // A student's loop starts afresh each time.
        let run = if self.is_following_up() { &*own } else { &Run::default() };
        match work.source {
            Source::Script => !work.script_fits(run),
            Source::Recording => self.recording.read().is_none() || !work.is_as_written(run),
            Source::Model | Source::Person => false,
        }
    }

    pub fn is_your_turn(self) -> bool {
        self.work.read().source == Source::Person
            && self.driver.run.read().state() == State::NeedsReply
            && !self.driver.is_running()
    }

    /// The chosen model with its key, or what is still missing.
    pub fn endpoint(self, needs_name: bool) -> Result<Endpoint, String> {
        self.endpoint_for(self.model(), needs_name)
    }

    pub fn endpoint_for(self, model: Model, needs_name: bool) -> Result<Endpoint, String> {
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

    pub fn show_tab(self, tab: Tab) {
        self.follows.set_value(tab == Tab::Timeline && self.has_begun());
        if self.tab.get_untracked() != tab {
            self.tab.set(tab);
            super::timeline::follow::to_the_start(self);
        }
    }

    pub fn present(self) {
        self.shell.presented_from.set_value(document().active_element());
        self.shell.presented.set(Some(self));
    }

    pub fn stop_experiment(self) {
        self.experiment_task.write().take().inspect(AbortHandle::abort);
        self.driver.toolbox.drop_abandoned_questions();
    }

    pub fn new_conversation(self) {
        self.unless_unsaved(false, Arc::new(move || self.replace(self.work.get().afresh(), Run::default())));
    }

    /// A new conversation for the task that is under way, which goes on.
    pub fn begin_again(self) {
        self.keep_opened_run();
        self.store().begin();
        self.driver.run.set(Run::default());
        self.edit(|work| *work = work.afresh());
        self.generation.update(|generation| *generation += 1);
    }

    /// The conversation that was open stays among the earlier ones. If it cannot, the person is asked first.
    pub fn open(self, work: Work, run: Run) {
        let is_another_lab = work.original != self.work.read_untracked().original;
        self.unless_unsaved(is_another_lab, Arc::new(move || self.replace(work.clone(), run.clone())));
    }

    /// For when the person has already agreed.
    pub fn replace(self, work: Work, run: Run) {
        self.leave();
        self.store().begin();
        self.show(work, run);
        self.edit(|_| {});
    }

    pub fn reopen(self, id: String) {
        self.unless_unsaved(
            true,
            Arc::new(move || {
                let id = id.clone();
                self.leave();
                spawn_local(async move {
                    match self.store().resume(&id).await {
                        Ok((work, run)) => {
                            self.show(work, run);
                            self.edit(|_| {});
                        }
                        Err(reason) => self.problem.set(super::opening::cannot_open("that conversation", &reason)),
                    }
                });
            }),
        );
    }

    pub fn download(self, title: &str, extension: &str, text: Result<String, String>) {
        self.report(text.and_then(|text| files::download(title, extension, &keys::blanked(&text))));
    }

    pub fn download_lab(self) {
        let lab = self.work.read().lab_to_share();
        spawn_local(async move {
            let write = on_demand!(extras, fn(&Lab) -> Result<String, String>, Lab::to_toml).await;
            self.download(&lab.title, "toml", write.and_then(|write| write(&lab)));
        });
    }

    pub fn download_run(self) {
        self.download(&self.work.read().lab.title, "run.json", Ok(self.driver.run.read().to_file()));
    }

    pub fn report(self, outcome: Result<(), String>) {
        self.problem.set(outcome.err().unwrap_or_default());
    }

    /// Stops what is under way, and sees to it that the conversation is stored.
    pub fn leave(self) {
        if untrack(|| self.driver.has_task()) {
            self.driver.stop();
            self.save();
        }
        self.keep_opened_run();
    }

    /// A run that was only opened, and never changed, has not been stored yet.
    fn keep_opened_run(self) {
        if untrack(|| self.has_begun()) && !self.store().is_stored() {
            self.save();
        }
    }

    /// Puts a conversation on screen, and no more.
    pub fn show(self, work: Work, run: Run) {
        keys::allow(&json::write(&work.original));
        self.driver.cancel();
        self.driver.run.set(settled(run));
        self.work.set(with_own_model(work));
        for message in [self.problem, self.note, self.obstacle] {
            message.set(String::new());
        }
        untrack(|| self.show_tab(Tab::Timeline));
        self.generation.update(|generation| *generation += 1);
        self.keeping.run_changed_at.set_value(time::now());
        self.needs_no_saving();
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
    let model = work.lab.model.or_else(last).unwrap_or_else(|| PROVIDERS[0].model(""));
    keys::allow_model_name(&model.name);
    work.lab.model = Some(model);
    work
}
