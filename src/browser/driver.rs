//! Drives a `Run` in the browser: it asks the run what it needs, fetches that, and hands it back.

use super::model::Endpoint;
use super::parts::Loading;
use super::toolbox::Toolbox;
use super::{own_loop, time};
use crate::lab::RunTools;
use crate::on_demand;
use crate::protocol::{Cause, Content, Failure, Key};
use crate::run::{Author, Recovery, Run, Source, State};
use crate::work::Work;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{AbortHandle, LocalBoxFuture, abortable, join_all};
use leptos::prelude::*;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Until the run needs a person.
    Run,
    /// One model request, or one reply's tools.
    Step,
}

type Ask = fn(Driver, Endpoint, f64) -> LocalBoxFuture<'static, ()>;

/// Once this has been awaited, a request leaves within the press, before the page is drawn.
pub fn load_model_code() -> Loading<Ask> {
    on_demand!(model, Ask, |driver, endpoint, timeout| Box::pin(driver.ask(endpoint, timeout)))
}

/// What held when Run or Step was pressed. A change made meanwhile waits for the next press.
pub struct Press {
    pub work: Work,
    pub key: Key,
}

impl Press {
    pub fn endpoint(&self) -> Endpoint {
        Endpoint { model: self.work.lab.model.clone().unwrap_or_default(), key: self.key.clone() }
    }
}

#[derive(Clone, Copy)]
pub struct Driver {
    pub run: RwSignal<Run>,
    pub toolbox: Toolbox,
    /// The reply that is arriving.
    pub live: RwSignal<Content>,
    /// Whole seconds until a retry, else 0.
    pub countdown: RwSignal<usize>,
    /// Why the last press got no further.
    pub obstacle: RwSignal<String>,
    pub pace: StoredValue<Pace>,
    task: RwSignal<Option<AbortHandle>>,
    /// Set while a student's loop waits for a press. Its place in the code cannot be kept in the run.
    gate: RwSignal<Option<oneshot::Sender<()>>>,
}

impl Driver {
    pub fn new(run: Run, toolbox: Toolbox) -> Self {
        Self {
            run: RwSignal::new(run),
            toolbox,
            live: RwSignal::default(),
            countdown: RwSignal::new(0),
            obstacle: RwSignal::default(),
            pace: StoredValue::new(Pace::Run),
            task: RwSignal::new(None),
            gate: RwSignal::new(None),
        }
    }

    pub fn is_running(self) -> bool {
        self.has_task() && self.gate.read().is_none()
    }

    pub fn has_task(self) -> bool {
        self.task.read().is_some()
    }

    /// Runs a task that Stop can end.
    pub fn start(self, task: LocalBoxFuture<'static, ()>) {
        self.cancel();
        let (task, handle) = abortable(task.map(move |()| self.task.set(None)));
        self.task.set(Some(handle));
        // Begun here and not on the next tick, so that the first request leaves before the page is drawn.
        let mut task = task.map(drop);
        if (&mut task).now_or_never().is_none() {
            wasm_bindgen_futures::spawn_local(task);
        }
    }

    pub async fn drive(self, press: &Press) {
        let mut busy_since = time::now();
        while self.step(press).await && self.pace.get_value() == Pace::Run {
            if self.waits_for_approval(&press.work) {
                break;
            }
            // A script with instant tools never waits for anything, and would keep the page from drawing.
            if press.work.source == Source::Script && time::since(busy_since) > 20 {
                time::sleep(0).await;
                busy_since = time::now();
            }
        }
    }

    pub fn waits_for_approval(self, work: &Work) -> bool {
        work.lab.run_tools != RunTools::Auto && self.run.read_untracked().state() == State::NeedsResults
    }

    pub async fn drive_own_loop(self, press: &Press) -> Result<(), String> {
        type Drive = for<'a> fn(Driver, &'a Press) -> LocalBoxFuture<'a, Result<(), String>>;
        on_demand!(panels, Drive, |driver, press| Box::pin(own_loop::drive(driver, press))).await?(self, press).await
    }

    /// Waits until the task under way has ended, or waits for a press.
    pub async fn settled(self) {
        while untrack(|| self.is_running()) {
            time::sleep(20).await;
        }
    }

    /// Lets a student's loop go on. Returns whether one was waiting.
    pub fn open_gate(self) -> bool {
        self.gate.write().take().is_some()
    }

    pub fn stop(self) {
        let partial = self.live.with_untracked(|live| live.text.clone());
        self.cancel();
        self.run.write().stop(time::now(), &partial);
    }

    /// Drops the task, and with it every request, timer and busy worker that it holds.
    pub fn cancel(self) {
        self.task.write().take().inspect(AbortHandle::abort);
        self.gate.set(None);
        self.toolbox.drop_abandoned_questions();
        self.live.set(Content::default());
        self.countdown.set(0);
    }

    pub(super) async fn wait_for_press(self) {
        let (sender, dropped) = oneshot::channel();
        self.gate.set(Some(sender));
        dropped.await.ok();
    }

    /// Returns whether the run has moved on.
    pub(super) async fn step(self, press: &Press) -> bool {
        let work = &press.work;
        match (self.run.with_untracked(Run::state), work.source) {
            (State::NeedsResults, _) => {
                if let Err(reason) = self.run_tools(work).await {
                    self.obstacle.set(reason);
                    return false;
                }
            }
            (State::NeedsReply, Source::Script) => {
                let mut run = self.run.write();
                if run.request_from_stand_in(time::now()).is_some() {
                    run.play_script(time::now());
                }
            }
            (State::NeedsReply, Source::Model) => match load_model_code().await {
                Ok(ask) => ask(self, press.endpoint(), work.lab.reply_timeout).await,
                Err(missing) => self.run.write().give_up(time::now(), Failure::new(Cause::Other, missing)),
            },
            _ => return false,
        }
        true
    }

    /// A call whose tool could not be loaded stays open, for the next press to try again.
    pub async fn run_tools(self, work: &Work) -> Result<(), String> {
        let jobs = self.run.write().jobs(time::now());
        let running = jobs.iter().map(|(position, job)| async move {
            let result = self.toolbox.run_for_model(job, work).await?;
            self.run.write().result(time::now(), *position, Author::of(&job.tool, &result), result);
            Ok(())
        });
        join_all(running).await.into_iter().collect()
    }

    /// One turn's request, with its retries.
    async fn ask(self, endpoint: Endpoint, timeout: f64) {
        while let Some(wait) = self.ask_once(&endpoint, timeout).await {
            self.count_down(wait).await;
        }
    }

    /// Sends the next request. If it is to be sent again, gives the milliseconds to wait first.
    pub async fn ask_once(self, endpoint: &Endpoint, timeout: f64) -> Option<u32> {
        let body = self.run.write().request(time::now())?;
        let outcome = endpoint.ask(&body, timeout, Rc::new(move |content| self.live.set(content))).await;
        self.live.set(Content::default());
        let failure = match outcome {
            Ok((content, wire)) => {
                self.run.write().reply(time::now(), content, wire);
                return None;
            }
            Err(failure) if self.run.with_untracked(Run::has_retries_left) => failure,
            Err(failure) => endpoint.diagnose(failure).await,
        };
        match self.run.write().fail(time::now(), failure, js_sys::Math::random()) {
            Recovery::RetryAfterMs(ms) => Some(ms),
            Recovery::Adapt(_) => Some(0),
            Recovery::GiveUp => None,
        }
    }

    async fn count_down(self, mut ms: u32) {
        while ms > 0 {
            self.countdown.set(ms.div_ceil(1000) as usize);
            let tick = (ms - 1) % 1000 + 1;
            time::sleep(tick).await;
            ms -= tick;
        }
        self.countdown.set(0);
    }
}
