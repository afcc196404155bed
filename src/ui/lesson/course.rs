//! A lesson as a student has it open: their answers, their one choice of model, and each lab with its run.

use super::{hand_in, other_tabs, set_aside, text};
use crate::browser::store::Store;
use crate::browser::{Shelf, files, resolve, time};
use crate::insight::experiment::Experiment;
use crate::json::{Json, Value};
use crate::lab::Lab;
use crate::lesson::completeness::Attempts;
use crate::lesson::submission::Submission;
use crate::lesson::{Block, Exercise, Kind, Lesson, answer, recording};
use crate::limits::SUBMISSION;
use crate::run::{Run, Source};
use crate::ui::app::{App, Place, Shell};
use crate::ui::debugger::experiment_store;
use crate::ui::entries::Entries;
use crate::ui::opening::{self, Opened, cannot_open};
use crate::ui::tabs::Tab;
use crate::words::excerpt;
use crate::work::Work;
use futures::future::join_all;
use leptos::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Whether the last lesson was run with a model.
pub const IS_LIVE: &str = "lessons are live";

#[derive(Clone, Copy)]
pub struct Course {
    pub lesson: RwSignal<Arc<Lesson>>,
    /// What the lesson's links, data and recordings are relative to.
    pub address: StoredValue<String>,
    /// A lab that never runs. Its model is every lab's, and its source says whether they use it.
    pub desk: App,
    pub answers: Entries,
    pub labs: RwSignal<BTreeMap<String, App>>,
    pub recordings: RwSignal<Submission>,
    /// One past the last is where work is handed in.
    pub step: RwSignal<usize>,
    /// A file whose answers would replace some that are here, until the student agrees.
    pub incoming: RwSignal<Option<Submission>>,
    pub shared: other_tabs::Shared,
    /// Fires when the list of work that was set aside changes.
    pub sets_aside: Trigger,
    source: StoredValue<String>,
    /// The labs outlive their views, so that a run goes on while another step is read.
    owner: StoredValue<Owner>,
}

/// The key of the answer that says a prediction can no longer be changed.
pub fn lock_of(question: &str) -> String {
    format!("{question} is locked")
}

impl Course {
    /// Work is saved under `source`.
    pub async fn open(shell: Shell, owner: Owner, source: &str, address: &str, lesson: Lesson) -> Self {
        let fetch = async {
            let url = Some(resolve(&lesson.recordings, address)).filter(|_| !lesson.recordings.is_empty())?;
            let read = async { Submission::read(&files::decode(files::fetch(&url, SUBMISSION).await?)?) };
            Some(read.await.map_err(|reason| cannot_open(&format!("the recordings in {}", lesson.recordings), &reason)))
        };
        let restore = async { opening::restore(Store::open(&format!("lesson {source}")).await).await };
        let (recordings, mut opened) = futures::future::join(fetch, restore).await;
        if !opened.is_saved {
            let is_live = lesson.model.is_some() || Shelf::Device.get(IS_LIVE).is_some();
            opened.work.source = if is_live { Source::Model } else { Source::Recording };
        }
        opened.problem = recordings.as_ref().and_then(|own| own.as_ref().err().cloned()).unwrap_or(opened.problem);
        opened.work.rebase(Lab { model: lesson.model.clone(), ..Lab::default() });
        let desk = owner.with(|| App::new(opened, shell, Place::Lesson));
        let answers = Entries::open(desk.store(), "answer", &owner).await;
        let course = owner.with(|| Self {
            lesson: RwSignal::default(),
            address: StoredValue::new(address.into()),
            desk,
            answers,
            labs: RwSignal::default(),
            recordings: RwSignal::new(recordings.and_then(Result::ok).unwrap_or_default()),
            step: RwSignal::new(0),
            incoming: RwSignal::new(None),
            shared: StoredValue::default(),
            sets_aside: Trigger::new(),
            source: StoredValue::new(source.into()),
            owner: StoredValue::new(owner.clone()),
        });
        owner.with(|| {
            answers.tell_of_keys(desk.problem);
            set_aside::connect(course);
        });
        course.show(lesson).await;
        course
    }

    /// Takes the lesson, or a new version of it.
    pub async fn show(self, lesson: Lesson) {
        let new = lesson.exercises().filter(|exercise| !self.labs.read_untracked().contains_key(&exercise.id));
        let restore = async |exercise: &Arc<Exercise>| {
            let source = format!("lesson {}#{}", self.source.get_value(), exercise.id);
            (exercise.clone(), opening::restore_latest(Store::new(&source)).await)
        };
        let (restored, ()) = futures::future::join(join_all(new.map(restore)), text::load_formulas(&lesson)).await;
        // An author has just named a model, such as the class's gateway.
        let before = self.lesson.get_untracked();
        if lesson.model.is_some() && lesson.model != before.model && !before.steps.is_empty() {
            self.desk.work.update(|work| {
                (work.source, work.lab.model, work.original.model) =
                    (Source::Model, lesson.model.clone(), lesson.model.clone())
            });
        }
        self.lesson.set(Arc::new(lesson));
        for (exercise, opened) in restored {
            // Only while the lesson is first opened: later, its page expects every lab to be there.
            if before.steps.is_empty() {
                time::breathe().await;
            }
            if !self.labs.read_untracked().contains_key(&exercise.id) {
                let app = self.owner.get_value().with(|| untrack(|| self.add(&exercise, opened)));
                if exercise.is_experiment {
                    app.experiment.set(experiment_store::list(app).await.into_iter().next().unwrap_or_default());
                }
            }
        }
    }

    pub fn lab(self, id: &str) -> Option<App> {
        self.labs.read().get(id).copied()
    }

    pub fn all_labs(self) -> Vec<App> {
        self.labs.read().values().copied().collect()
    }

    /// Why some of the work is not being saved.
    pub fn unsaved(self) -> String {
        let reasons = self.all_labs().into_iter().map(|lab| lab.unsaved.get());
        reasons.chain([self.answers.unsaved.get()]).find(|reason| !reason.is_empty()).unwrap_or_default()
    }

    /// The lab as the lesson gives it to this student.
    pub fn original(self, exercise: &Exercise) -> Lab {
        let uses_answers = !exercise.placeholders().is_empty();
        let mut lab = if uses_answers {
            exercise.filled(&self.lesson.read(), &self.answers.all.read())
        } else {
            exercise.lab.clone()
        };
        if let Some(earlier) = self.labs.read_untracked().get(&exercise.code_from) {
            copy_code(&earlier.work.read().lab, &mut lab);
        }
        lab
    }

    /// Some work, fitted to this lesson's lab and to who answers it now.
    pub fn fitted(self, exercise: &Exercise, mut work: Work) -> Work {
        follow(&mut work, exercise, self.original(exercise));
        // Shared code lives in the earlier lab. The copy that was saved with this one may be older.
        if !work.code_from.is_empty() {
            copy_code(&work.original, &mut work.lab);
        }
        (work.source, work.lab.model) = self.who_answers(exercise, &work.original);
        Work { address: self.address.get_value(), ..work }
    }

    /// The lab as the lesson gives it. Data files that were added for it, here or in another lab, stay in use.
    pub fn fresh_work(self, exercise: &Exercise) -> Work {
        self.fitted(exercise, Work { files: self.files_for(exercise), ..Work::default() })
    }

    pub fn files_for(self, exercise: &Exercise) -> Value {
        let mut files = Value::Null;
        for app in self.all_labs().into_iter().chain(self.lab(&exercise.id)) {
            for (name, id) in app.work.read().files.fields().filter(|(name, _)| exercise.lab.data.contains(name)) {
                files.set(name, id.clone());
            }
        }
        files
    }

    fn who_answers(self, exercise: &Exercise, original: &Lab) -> (Source, Option<crate::protocol::Model>) {
        let source = match () {
            _ if exercise.is_played => Source::Person,
            _ if self.desk.work.read().source == Source::Model => Source::Model,
            _ if !original.script.is_empty() => Source::Script,
            _ if self.recording(exercise, original).is_some() => Source::Recording,
            _ => Source::Model,
        };
        (source, original.model.clone().or_else(|| Some(self.desk.model())))
    }

    pub fn recording(self, exercise: &Exercise, lab: &Lab) -> Option<Arc<crate::lesson::submission::Attempt>> {
        recording::of(&self.recordings.read(), exercise)
            .map(|(_, own)| own)
            .find(|own| recording::fits(exercise, lab, own))
            .cloned()
    }

    fn add(self, first: &Arc<Exercise>, mut opened: Opened) -> App {
        opened.work = self.fitted(first, opened.work);
        let app = App::new(opened, self.desk.shell, Place::Lesson);
        if first.shown.iter().any(|panel| panel == "tokens") {
            app.tab.set(Tab::Tokens);
        }
        self.labs.write().insert(first.id.clone(), app);
        other_tabs::connect(self, &first.id, app);
        hand_in::notice_lost_runs(app);
        let first = first.clone();
        // While the author has deleted a lab, it keeps its last form.
        let exercise = Memo::new(move |last: Option<&Arc<Exercise>>| {
            self.lesson.read().exercise(&first.id).or(last).unwrap_or(&first).clone()
        });
        let original = Memo::new(move |_| self.original(&exercise.read()));
        let answerer = Memo::new(move |_| self.who_answers(&exercise.read(), &original.read()));
        let current = Memo::new(move |_| app.work.read().lab_in_use());
        let has_begun = Memo::new(move |_| has_outcome(app));
        let effects: [Box<dyn Fn()>; 6] = [
            Box::new(move || {
                let (exercise, lab) = (exercise.get(), original.get());
                app.work.update(|work| follow(work, &exercise, lab));
            }),
            Box::new(move || {
                let answerer = answerer.get();
                app.work.update(|work| (work.source, work.lab.model) = answerer);
            }),
            Box::new(move || self.pass_code_back(app)),
            Box::new(move || app.recording.set(self.recording(&exercise.read(), &current.read()))),
            Box::new(move || {
                let gate = self.gate(&exercise.read());
                if *app.gate.read_untracked() != gate {
                    app.gate.set(gate);
                    app.obstacle.set(String::new());
                }
            }),
            Box::new(move || {
                if has_begun.get() {
                    untrack(|| self.lock_predictions(&exercise.read().id))
                }
            }),
        ];
        for effect in effects {
            Effect::new(move |_: Option<()>| effect());
        }
        app
    }

    /// Labs that share their code have one copy of it, wherever the student edits it.
    fn pass_code_back(self, app: App) {
        let own = app.work.read();
        let Some(earlier) = self.labs.read_untracked().get(&own.code_from).copied() else { return };
        if code(&own.lab) != code(&own.original) && code(&own.lab) != code(&earlier.work.read_untracked().lab) {
            earlier.edit(|work| {
                copy_code(&own.lab, &mut work.lab);
                work.shelved_loop = own.shelved_loop.clone();
            });
        }
    }

    /// What must be answered before the lab can run.
    fn gate(self, exercise: &Exercise) -> String {
        let (lesson, used) = (self.lesson.read(), exercise.placeholders());
        let needed = lesson
            .questions()
            .filter(|own| used.contains(&own.id) || own.kind == Kind::Predict && own.lab == exercise.id);
        let mut open = needed.filter(|own| !own.is_optional && answer::is_blank(&self.answers.get(&own.id)));
        match open.next() {
            Some(own) if !used.contains(&own.id) => "Make your prediction first.".into(),
            Some(own) => format!("This lab uses your answer to “{}”. Answer that first.", excerpt(own.ask.trim(), 90)),
            None if used.iter().any(|id| lesson.question(id).is_none() && answer::is_blank(&self.answers.get(id))) => {
                "Enter your name first.".into()
            }
            None => String::new(),
        }
    }

    fn lock_predictions(self, lab: &str) {
        for question in self.lesson.get().questions().filter(|own| own.kind == Kind::Predict && own.lab == lab) {
            if !answer::is_blank(&self.answers.get(&question.id)) && self.answers.get(&lock_of(&question.id)).is_null()
            {
                self.answers.set(&lock_of(&question.id), true.into());
            }
        }
    }

    /// Its conversations stay under each lab's "Saved runs".
    pub async fn reset(self, step: usize) {
        let lesson = self.lesson.get_untracked();
        for block in lesson.steps.get(step).into_iter().flat_map(|step| &step.blocks) {
            match (block, untrack(|| self.lab(block.id()))) {
                (Block::Question(question), _) => {
                    [question.id.clone(), lock_of(&question.id)].iter().for_each(|id| self.answers.set(id, Value::Null))
                }
                (Block::Lab(exercise), Some(app)) => {
                    app.stop_experiment();
                    app.replace(untrack(|| self.fresh_work(exercise)), Run::default());
                    for experiment in experiment_store::list(app).await {
                        experiment_store::delete(app, &experiment.id).await;
                    }
                    // Last, because the results' view shows the newest stored one in place of none.
                    app.experiment.set(Experiment::default());
                }
                _ => {}
            }
        }
    }

    pub fn answer_text(self, id: &str) -> String {
        self.answers.get(id).plain()
    }
}

/// Takes the lesson's version of a lab. Code that the student wrote before the lesson had `code=` there stays apart,
/// since sharing it would overwrite either it or the earlier lab's.
fn follow(work: &mut Work, exercise: &Exercise, original: Lab) {
    let is_apart = work.code_from != exercise.code_from && code(&work.lab) != code(&work.original);
    work.code_from = if is_apart { String::new() } else { exercise.code_from.clone() };
    work.rebase(original);
}

/// What `code=` shares between labs.
fn code(lab: &Lab) -> [&String; 2] {
    [&lab.python, &lab.own_loop]
}

fn copy_code(from: &Lab, to: &mut Lab) {
    [to.python, to.own_loop] = code(from).map(String::clone);
}

/// Whether the lab has shown anything that a prediction could be changed to suit.
pub fn has_outcome(app: App) -> bool {
    app.driver.run.read().last_turn().is_some()
        || app.experiment.read().trials.iter().any(|trial| trial.outcome.is_some())
}

/// Whether the student has run or changed the lab.
pub fn has_work(app: App) -> bool {
    has_outcome(app) || app.work.read().is_changed()
}

impl Attempts for Course {
    fn run(&self, lab: &str, read: &mut dyn FnMut(&Work, &Run)) {
        if let Some(app) = self.lab(lab) {
            read(&app.work.read(), &app.driver.run.read());
        }
    }

    fn experiment(&self, lab: &str, read: &mut dyn FnMut(&Work, &Experiment)) {
        if let Some(app) = self.lab(lab) {
            read(&app.work.read(), &app.experiment.read());
        }
    }
}
