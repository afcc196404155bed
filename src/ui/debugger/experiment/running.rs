//! Starts or continues an experiment, and sends its runs. Each is driven by the same loop as any other.

use crate::browser::driver::{Driver, Press};
use crate::browser::{lock, store, time};
use crate::insight::experiment::{self, Experiment, Outcome, Plan, Traffic};
use crate::lab::{Lab, RunTools};
use crate::protocol::Key;
use crate::run::{Run, Source, State};
use crate::ui::app::App;
use crate::ui::debugger::experiment_store;
use crate::work::Work;
use futures::StreamExt;
use futures::future::abortable;
use leptos::prelude::*;
use std::cell::RefCell;
use wasm_bindgen_futures::spawn_local;

/// How often a run that may not send yet asks again.
const POLL_MS: u32 = 50;

pub fn start(app: App, problem: RwSignal<String>) -> Result<(), String> {
    launch(app, problem, None)
}

/// Sends what is missing from the experiment that is shown.
pub fn go_on(app: App, problem: RwSignal<String>) -> Result<(), String> {
    launch(app, problem, Some(app.experiment.get()))
}

fn launch(app: App, problem: RwSignal<String>, earlier: Option<Experiment>) -> Result<(), String> {
    if !app.gate.read().is_empty() {
        return Err(app.gate.get());
    }
    let work = app.work.get().afresh();
    if work.source != Source::Model {
        return Err("Choose a model first.".into());
    }
    work.lab.check_experiment().map_err(|fault| fault.message)?;
    let plan = Plan::of(&work.lab)?;
    let (mut variants, mut keys) = (Vec::new(), Vec::new());
    for (name, lab) in &plan.variants {
        match app.endpoint_for(lab.model.clone().unwrap_or_default(), true) {
            Ok(endpoint) => keys.push(endpoint.key),
            Err(reason) => {
                app.reveal_model();
                return Err(format!("In {name}: {reason}"));
            }
        }
        variants.push(Work { lab: Lab { run_tools: RunTools::Auto, ..lab.clone() }, ..work.clone() });
    }
    app.stop_experiment();
    let (task, handle) = abortable(async move {
        let sending = async {
            let id = earlier.as_ref().map_or_else(store::new_id, |earlier| earlier.id.clone());
            // Two tabs would send the same runs, and write over each other's results.
            let lock = lock::lock(&id).await;
            if lock.is_none() && earlier.is_some() && lock::is_possible().await {
                return Err("This experiment is running in another tab.".into());
            }
            set_up(app, &plan, &mut variants, id, earlier).await?;
            send_all(app, &plan, &variants, &keys, work.lab.concurrency as usize).await
        };
        // The view may have been left meanwhile.
        if let Err(reason) = sending.await
            && let Some(unseen) = problem.try_set(reason)
        {
            app.problem.set(unseen);
        }
        app.experiment_task.set(None);
    });
    app.experiment_task.set(Some(handle));
    spawn_local(async { task.await.unwrap_or(()) });
    Ok(())
}

/// Shows and stores the experiment as it is before anything is sent.
async fn set_up(
    app: App,
    plan: &Plan,
    variants: &mut [Work],
    id: String,
    earlier: Option<Experiment>,
) -> Result<(), String> {
    for work in variants.iter_mut() {
        app.driver.toolbox.survey(work).await?;
    }
    let experiment = match earlier {
        Some(earlier) => {
            let mut runs = Vec::new();
            // Every one is looked for, since another tab may have gone on meanwhile.
            for (number, trial) in earlier.trials.iter().enumerate() {
                runs.push(match experiment_store::stored_run(app, &earlier.id, number).await {
                    Err(reason) if trial.is_finished() => return Err(reason),
                    stored => stored.ok().flatten().unwrap_or_default(),
                });
            }
            earlier.continued(plan, variants, &runs)?
        }
        None => Experiment { data_print: experiment::data_print(variants), ..plan.start(id, time::now()) },
    };
    let session = app.experiment.read_untracked().progress.session + 1;
    app.experiment.set(Experiment { progress: experiment::Progress { session, ..Default::default() }, ..experiment });
    experiment_store::keep(app, &[]);
    Ok(())
}

async fn send_all(app: App, plan: &Plan, variants: &[Work], keys: &[Key], at_once: usize) -> Result<(), String> {
    let (experiment, traffic) = (app.experiment.get_untracked(), RefCell::default());
    let missing = experiment.trials.iter().enumerate().filter(|(_, trial)| !trial.is_finished());
    let trials = missing.map(async |(number, trial)| {
        // A run that is sent again must not find the Python state that its first try left.
        let mut work = Work { trial: store::new_id(), ..variants[trial.variant].clone() };
        work.lab.prompt = plan.questions[trial.question].clone();
        (number, run_one(app, Press { work, key: keys[trial.variant].clone() }, number, &traffic).await)
    });
    let mut runs = futures::stream::iter(trials).buffer_unordered(at_once);
    while let Some((number, run)) = runs.next().await {
        let run = run?;
        app.experiment.write().record(number, Outcome::of(&run, &plan.checks, experiment.trials[number].question));
        experiment_store::keep_trial(app, number, &run);
        if let Some(failure) = experiment::shared_failure(&run) {
            return Err(format!(
                "The experiment stopped, because a request failed: {} Open the failed run to see the fix.",
                failure.message
            ));
        }
    }
    Ok(())
}

async fn run_one(app: App, press: Press, trial: usize, traffic: &RefCell<Traffic>) -> Result<Run, String> {
    let mut run = Run::default();
    run.configure(time::now(), &press.work.settings())?;
    run.say(time::now(), &press.work.lab.prompt)?;
    // The driver's signals go when this owner does.
    let owner = Owner::new();
    let driver = owner.with(|| Driver::new(run, app.driver.toolbox));
    loop {
        match driver.run.with_untracked(Run::state) {
            State::NeedsResults => driver.run_tools(&press.work).await?,
            State::NeedsReply => {
                while !traffic.borrow_mut().admit(time::now(), trial, &mut driver.run.write()) {
                    time::sleep(POLL_MS).await;
                }
                let wait = driver.ask_once(&press.endpoint(), press.work.lab.reply_timeout).await;
                traffic.borrow_mut().heard(trial, &driver.run.read_untracked());
                let is_waiting = traffic.borrow().is_waiting();
                if app.experiment.read_untracked().progress.is_waiting != is_waiting {
                    app.experiment.write().progress.is_waiting = is_waiting;
                }
                if let Some(ms) = wait {
                    time::sleep(ms).await;
                }
            }
            _ => return Ok(driver.run.get_untracked()),
        }
    }
}
