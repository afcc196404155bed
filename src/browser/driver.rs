//! Drives a `Run` in the browser: it asks the run what it needs, fetches that, and hands it back.

use super::model::Endpoint;
use super::{time, tools};
use crate::on_demand;
use crate::protocol::{Cause, Content, Failure, Key};
use crate::run::{Author, Recovery, Run, Source, State};
use crate::work::Work;
use futures::FutureExt;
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

#[derive(Clone, Copy)]
pub struct Driver {
    pub run: RwSignal<Run>,
    /// The reply that is arriving.
    pub live: RwSignal<Content>,
    /// Whole seconds until a retry, else 0.
    pub countdown: RwSignal<usize>,
    task: RwSignal<Option<AbortHandle>>,
}

impl Driver {
    pub fn new(run: Run) -> Self {
        Self {
            run: RwSignal::new(run),
            live: RwSignal::default(),
            countdown: RwSignal::new(0),
            task: RwSignal::new(None),
        }
    }

    pub fn is_running(self) -> bool {
        self.task.with(Option::is_some)
    }

    /// `work` and `key` are fixed for this press: what is changed meanwhile waits for the next.
    pub fn start(self, pace: Pace, work: Work, key: Key) {
        self.cancel();
        let (task, handle) = abortable(async move {
            while self.step(&work, &key).await && pace == Pace::Run {}
            self.task.set(None);
        });
        self.task.set(Some(handle));
        // Begun here and not on the next tick, so that the first request leaves before the page is drawn.
        let mut task = Box::pin(task.map(drop));
        if (&mut task).now_or_never().is_none() {
            wasm_bindgen_futures::spawn_local(task);
        }
    }

    pub fn stop(self) {
        let partial = self.live.with_untracked(|live| live.text.clone());
        self.cancel();
        self.run.write().stop(time::now(), &partial);
    }

    /// Drops the task, and with it every request and timer that it holds.
    pub fn cancel(self) {
        self.task.write().take().inspect(AbortHandle::abort);
        self.live.set(Content::default());
        self.countdown.set(0);
    }

    /// Returns whether there was anything to do.
    async fn step(self, work: &Work, key: &Key) -> bool {
        match (self.run.with_untracked(Run::state), work.source) {
            (State::NeedsResults, _) => self.run_tools(work).await,
            (State::NeedsReply, Source::Script) => {
                let mut run = self.run.write();
                run.request(time::now()).inspect(|_| run.play_script(time::now()));
            }
            (State::NeedsReply, Source::Model) => {
                let endpoint = Endpoint { model: work.lab.model.clone().unwrap_or_default(), key: key.clone() };
                type Ask = fn(Driver, Endpoint, f64) -> LocalBoxFuture<'static, ()>;
                match on_demand!(model, Ask, |driver, endpoint, timeout| Box::pin(driver.ask(endpoint, timeout))).await
                {
                    Ok(ask) => ask(self, endpoint, work.lab.reply_timeout).await,
                    Err(missing) => self.run.write().give_up(time::now(), Failure::new(Cause::Other, missing)),
                }
            }
            _ => return false,
        }
        true
    }

    async fn run_tools(self, work: &Work) {
        let jobs = self.run.write().jobs(time::now());
        join_all(jobs.iter().map(|(position, job)| async move {
            let result = tools::run(job, work).await;
            self.run.write().result(time::now(), *position, Author::Program, result);
        }))
        .await;
    }

    /// One turn's request, with its retries.
    async fn ask(self, endpoint: Endpoint, timeout: f64) {
        loop {
            let Some(body) = self.run.write().request(time::now()) else { return };
            let outcome = endpoint.ask(&body, timeout, Rc::new(move |content| self.live.set(content))).await;
            self.live.set(Content::default());
            let failure = match outcome {
                Ok((content, wire)) => return self.run.write().reply(time::now(), content, wire),
                Err(failure) if self.run.with_untracked(Run::has_retries_left) => failure,
                Err(failure) => endpoint.diagnose(failure).await,
            };
            let recovery = self.run.write().fail(time::now(), failure, js_sys::Math::random());
            if let Recovery::RetryAfterMs(ms) = recovery {
                self.count_down(ms).await;
            }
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
