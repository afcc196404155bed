//! Records a lesson's labs with the author's own model, for students who have no key.

use super::author::Draft;
use super::hand_in;
use crate::browser::driver::Pace;
use crate::browser::{files, keys, time};
use crate::lab::RunTools;
use crate::lesson::submission::{Attempt, Submission};
use crate::lesson::{Exercise, recording};
use crate::run::{Run, Source, State};
use crate::ui::app::App;
use crate::ui::debugger::experiment;
use crate::ui::widgets::*;
use crate::ui::{composer, frame};
use crate::work::Work;
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

#[derive(Clone, Copy)]
struct Recorder {
    draft: Draft,
    task: RwSignal<Option<AbortHandle>>,
    status: RwSignal<String>,
    problem: RwSignal<String>,
}

pub fn view(draft: Draft) -> AnyView {
    let (course, desk) = (draft.course, draft.course.desk);
    let recorder =
        Recorder { draft, task: RwSignal::default(), status: RwSignal::default(), problem: RwSignal::default() };
    on_cleanup(move || recorder.stop());
    let is_idle = move || recorder.task.read().is_none();
    let can_record = move || is_idle() && desk.work.read().source == Source::Model;
    let row = move |exercise: &Arc<Exercise>| {
        let state = match course.recording(exercise, &course.original(exercise)) {
            Some(own) => frame::recording(own.runs()),
            None if recording::of(&course.recordings.read(), exercise).next().is_none() => {
                "Not recorded, so it needs a live model.".into()
            }
            None if exercise.placeholders().is_empty() => "Out of date: the lab has changed since.".into(),
            None => "Not recorded for the answers in the preview. Its other recordings are kept.".into(),
        };
        let own = exercise.clone();
        let record = button_if(&format!("Record “{}”", exercise.title()), "quiet", can_record, move || {
            recorder.start(vec![own.clone()])
        });
        group("missing-item", [record, hint(&state), hint(&own_hosts(exercise))])
    };
    let missing = move || {
        recorder
            .wanted()
            .into_iter()
            .filter(|own| course.recording(own, &course.original(own)).is_none())
            .collect::<Vec<_>>()
    };
    group(
        "stack",
        [
            hint(
                "A lab with no script can play a recording instead. Choose a model under \"Who answers\", record, and put the file beside the lesson.",
            ),
            live(move || all(recorder.wanted().iter().map(row))),
            group(
                "row",
                [
                    button_if(
                        "Record what is missing",
                        "primary",
                        move || can_record() && !missing().is_empty(),
                        move || recorder.start(missing()),
                    ),
                    button_if("Stop recording", "", move || !is_idle(), move || recorder.stop()),
                    button_if(
                        "Download the recordings",
                        "",
                        move || !recorder.in_use().is_empty(),
                        move || desk.report(recorder.download()),
                    ),
                ],
            ),
            live(move || {
                hint(&if desk.work.read().source == Source::Model {
                    composer::destination(desk)
                } else {
                    String::new()
                })
            }),
            announced(live(move || hint(&recorder.status.read()))),
            alert(move || recorder.problem.get()),
        ],
    )
}

impl Recorder {
    /// A script needs no recording, and neither does a lab that the student plays.
    fn wanted(self) -> Vec<Arc<Exercise>> {
        self.draft.course.lesson.read().exercises().filter(|own| own.needs_model()).cloned().collect()
    }

    fn start(self, exercises: Vec<Arc<Exercise>>) {
        let (task, handle) = abortable(async move {
            for (position, exercise) in exercises.iter().enumerate() {
                self.status.set(format!("Recording {} of {}: {}", position + 1, exercises.len(), exercise.title()));
                if let Err(reason) = self.record(exercise).await {
                    self.problem.set(format!("“{}” was not recorded. {reason}", exercise.title()));
                    break;
                }
            }
            self.status.set(if self.problem.read_untracked().is_empty() { "Recorded.".into() } else { String::new() });
            self.task.set(None);
        });
        self.problem.set(String::new());
        self.task.set(Some(handle));
        spawn_local(async { task.await.unwrap_or(()) });
    }

    fn stop(self) {
        if let Some(task) = self.task.try_update(Option::take).flatten() {
            task.abort();
            self.status.try_set(String::new());
            for lab in untrack(|| self.draft.course.all_labs()) {
                untrack(|| lab.driver.has_task()).then(|| lab.driver.stop());
                lab.stop_experiment();
            }
        }
    }

    async fn record(self, exercise: &Exercise) -> Result<(), String> {
        let course = self.draft.course;
        let app = untrack(|| course.lab(&exercise.id)).ok_or("It is still loading.")?;
        let mut work = untrack(|| course.fresh_work(exercise));
        if exercise.placeholders().iter().any(|id| crate::lesson::answer::is_blank(&untrack(|| course.answers.get(id))))
        {
            return Err("It uses an answer. Give that answer in the preview first.".into());
        }
        // Glassloop's loop makes the run, so that a recording never holds the solution to a loop that students write.
        (work.source, work.lab.run_tools, work.lab.own_loop) = (Source::Model, RunTools::Auto, String::new());
        let (original, key) = (work.original.clone(), recording::key(exercise, &course.answers.all.read_untracked()));
        untrack(|| app.replace(work, Run::default()));
        // A prediction is for students to make.
        let borrowed = BorrowedLab { app, gate: app.gate.try_update(std::mem::take).unwrap_or_default() };
        if exercise.is_experiment {
            run_experiment(app).await?;
        } else {
            run_lab(app).await?;
        }
        drop(borrowed);
        let attempt = Attempt { work: Work::default(), ..hand_in::attempt(app).await };
        if !recording::fits(exercise, &original, &attempt) {
            return Err("A run did not get to its end. Its timeline says why.".into());
        }
        let mut recordings = course.recordings.get_untracked();
        let replaced =
            recording::of(&recordings, exercise).find(|(_, older)| recording::fits(exercise, &original, older));
        if let Some(older) = replaced.map(|(key, _)| key.clone()) {
            recordings.labs.remove(&older);
        }
        recordings.labs.insert(key, Arc::new(attempt));
        self.draft.set_recordings(recordings);
        Ok(())
    }

    /// Those that fit their lab. Where that uses an answer, one may fit another answer than the preview's.
    fn in_use(self) -> BTreeMap<String, Arc<Attempt>> {
        let (course, mut used) = (self.draft.course, BTreeMap::new());
        for exercise in self.wanted() {
            let lab = course.original(&exercise);
            for (key, own) in recording::of(&course.recordings.read(), &exercise) {
                if !exercise.placeholders().is_empty() || recording::fits(&exercise, &lab, own) {
                    used.insert(key.clone(), own.clone());
                }
            }
        }
        used
    }

    /// Also names the file in the lesson, if that names none yet.
    fn download(self) -> Result<(), String> {
        let course = self.draft.course;
        let lesson = course.lesson.get();
        let file =
            Submission { lesson: lesson.id.clone(), saved: time::now(), labs: self.in_use(), ..Submission::default() };
        let name = match lesson.recordings.rsplit('/').next().filter(|name| !name.is_empty()) {
            Some(name) => name.to_string(),
            None => {
                let name = files::name_for(&lesson.id, "recordings.json");
                self.draft.set_text(recording::named_in(&self.draft.text(), &name));
                self.status.set("The lesson now names this file, so download the lesson again too.".into());
                name
            }
        };
        files::save(&name, &keys::blanked(&file.to_json()?))
    }
}

/// A lab of the preview while it is recorded. However that ends, the lab gets back what was taken from it.
struct BorrowedLab {
    app: App,
    gate: String,
}

impl Drop for BorrowedLab {
    fn drop(&mut self) {
        self.app.gate.set(std::mem::take(&mut self.gate));
        self.app.edit(|work| {
            work.lab.run_tools = work.original.run_tools;
            work.lab.own_loop = work.original.own_loop.clone();
        });
    }
}

/// The servers that a lab names for itself, which are not the one that is chosen.
fn own_hosts(exercise: &Exercise) -> String {
    let labs = exercise
        .lab
        .variant
        .iter()
        .filter_map(|variant| exercise.lab.varied(variant).ok())
        .chain([exercise.lab.clone()]);
    let hosts: std::collections::BTreeSet<String> =
        labs.filter_map(|lab| Some(crate::browser::host_of(&lab.model?.base_url))).collect();
    hosts.iter().map(|host| format!("Sends to {host}. ")).collect()
}

async fn run_lab(app: App) -> Result<(), String> {
    let messages = app.work.read_untracked().lab.messages().count();
    for _ in 0..messages {
        untrack(|| app.go(Pace::Run));
        app.driver.settled().await;
        if !matches!(app.driver.run.read_untracked().state(), State::Answered | State::TurnLimit) {
            return Err(Some(app.obstacle.get_untracked())
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| untrack(|| composer::status(app))));
        }
        if app.work.read_untracked().draft.is_empty() {
            break;
        }
    }
    Ok(())
}

async fn run_experiment(app: App) -> Result<(), String> {
    untrack(|| experiment::start(app, app.problem))?;
    while app.experiment_task.read_untracked().is_some() {
        time::sleep(50).await;
    }
    Some(app.problem.get_untracked()).filter(|problem| !problem.is_empty()).map_or(Ok(()), Err)
}
