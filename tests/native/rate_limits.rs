//! Waiting for a server that limits requests.

use crate::support::*;
use glassloop::insight::experiment::{Outcome, Traffic, shared_failure};
use glassloop::protocol::{Cause, Failure, Wire};
use glassloop::run::{Recovery, Run, State};
use std::collections::BTreeSet;

const WINDOW_MS: u64 = 60_000;
const REPLY_MS: u64 = 800;

/// Takes 10 requests a window, on a simulated clock. It refuses a temperature of 0.
#[derive(Default)]
struct Server {
    is_sliding: bool,
    hides_retry_after: bool,
    taken: Vec<u64>,
    rate_limits: usize,
    refusals: usize,
}

impl Server {
    fn each_kind() -> impl Iterator<Item = Self> {
        let kinds = [(false, false), (false, true), (true, false), (true, true)].into_iter();
        kinds.map(|(is_sliding, hides_retry_after)| Self { is_sliding, hides_retry_after, ..Self::default() })
    }

    fn take(&mut self, now: u64, body: &str) -> Result<(), Failure> {
        if body.contains("\"temperature\":0,") || body.contains("\"temperature\":0}") {
            self.refusals += 1;
            return Err(Failure::from_body(400, r#"{"error": {"message": "temperature does not support 0"}}"#));
        }
        let frees_at = |at: u64| WINDOW_MS + if self.is_sliding { at } else { at - at % WINDOW_MS };
        let free = self.taken.iter().rev().nth(9).map_or(0, |at| frees_at(*at));
        if free <= now {
            self.taken.push(now);
            return Ok(());
        }
        self.rate_limits += 1;
        let header = (!self.hides_retry_after).then(|| (free - now).div_ceil(1000).to_string());
        Err(limited().with_retry_after(header.as_deref()))
    }
}

fn limited() -> Failure {
    Failure::from_body(429, r#"{"error": {"message": "Slow down.", "code": "rate_limit_exceeded"}}"#)
}

/// Drives runs of a tool call and an answer, `at_once` at a time, as one experiment if there is `traffic`.
/// Gives the minutes that it took.
fn simulate(runs: &mut [Run], at_once: usize, server: &mut Server, mut traffic: Option<Traffic>, seed: u64) -> u64 {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut due: BTreeSet<(u64, usize)> = (0..at_once).map(|number| (0, number)).collect();
    let mut verdicts: Vec<Option<Result<(), Failure>>> = vec![None; runs.len()];
    let (mut started, mut end) = (at_once, 0);
    while let Some((now, number)) = due.pop_first() {
        assert!(now < 3 * 60 * WINDOW_MS, "the runs are stuck");
        let (run, mut wait) = (&mut runs[number], 0);
        if let Some(verdict) = verdicts[number].take() {
            match verdict {
                Ok(()) => {
                    run.reply(now, if run.last_turn().is_none() { sum("6*7") } else { text("42") }, Wire::default())
                }
                Err(failure) => {
                    if let Recovery::RetryAfterMs(ms) = run.fail(now, failure, random.f64()) {
                        wait = ms.into();
                    }
                }
            }
            if let Some(traffic) = &mut traffic {
                traffic.heard(number, run);
            }
            for (position, job) in run.jobs(now) {
                run.result(now, position, Default::default(), execute(&job));
            }
        } else if run.state() != State::NeedsReply {
            end = now;
            due.extend((started < verdicts.len()).then_some((now, started)));
            started += 1;
            continue;
        } else if traffic.as_mut().is_none_or(|traffic| traffic.admit(now, number, run)) {
            let verdict = server.take(now, &run.request(now).unwrap());
            wait = if verdict.is_ok() { REPLY_MS } else { 30 };
            verdicts[number] = Some(verdict);
        } else {
            wait = 250;
        }
        due.insert((now + wait, number));
    }
    end.div_ceil(WINDOW_MS)
}

fn answered_count(runs: &[Run]) -> usize {
    runs.iter().filter(|run| run.state() == State::Answered).count()
}

#[test]
fn a_class_of_120_that_shares_ten_requests_a_minute_all_finish() {
    for (seed, mut server) in (0..).zip(Server::each_kind()) {
        let mut runs = vec![begin(""); 120];
        let minutes = simulate(&mut runs, 120, &mut server, None, seed);
        assert_eq!((answered_count(&runs), server.taken.len()), (120, 240));
        assert!(minutes <= 28, "{minutes} minutes for 24 windows");
    }
}

#[test]
fn an_experiment_of_120_runs_slows_down_and_finishes() {
    for at_once in [2, 8] {
        for (seed, mut server) in (0..).zip(Server::each_kind()) {
            let mut runs = vec![begin(""); 120];
            let minutes = simulate(&mut runs, at_once, &mut server, Some(Traffic::default()), seed);
            assert_eq!((answered_count(&runs), server.taken.len()), (120, 240));
            // One run asks for all: once a window if it is told when, and at growing intervals if not.
            let most = at_once + 24 * if server.hides_retry_after { 7 } else { 3 };
            assert!(server.rate_limits <= most, "{} refused", server.rate_limits);
            assert!(minutes <= 36, "{minutes} minutes for 24 windows");
            assert!(
                runs.iter().all(|run| Outcome::of(run, &[], 0).ms == 2 * REPLY_MS),
                "a wait counts as the model's time"
            );
        }
    }
}

#[test]
fn an_experiment_learns_a_refused_setting_once_and_only_for_that_value() {
    let mut server = Server::default();
    let mut runs: Vec<Run> = (0..20).map(|number| begin(&format!("temperature = {}", number % 2))).collect();
    simulate(&mut runs, 8, &mut server, Some(Traffic::default()), 0);
    assert_eq!((answered_count(&runs), server.refusals), (20, 1));
    for (number, run) in runs.iter().enumerate() {
        let reopened = Run::from_file(&run.to_file()).unwrap();
        assert_eq!(reopened.next_body()["temperature"].as_u64(), (number % 2 == 1).then_some(1));
    }
}

#[test]
fn waits_use_up_no_retry() {
    let mut run = begin("");
    let mut fail = |failure: Failure| {
        request(&mut run);
        run.fail(0, failure, 0.5)
    };
    let waits = [2000, 4000, 8000, 16_000, 32_000, 32_000].map(Recovery::RetryAfterMs);
    assert_eq!(waits.map(|_| fail(limited())), waits);
    let busy = || Failure::new(Cause::Busy, "");
    assert_eq!(fail(busy().with_retry_after(Some("61"))), Recovery::RetryAfterMs(61_250));
    let retries =
        [Recovery::RetryAfterMs(500), Recovery::RetryAfterMs(1000), Recovery::RetryAfterMs(2000), Recovery::GiveUp];
    assert_eq!(retries.map(|_| fail(busy())), retries);
}

#[test]
fn waiting_ends_after_an_hour_and_stops_an_experiment() {
    for header in [None, Some("60"), Some("5")] {
        let (mut run, mut waited) = (begin(""), 0);
        while run.request(0).is_some() {
            if let Recovery::RetryAfterMs(ms) = run.fail(0, limited().with_retry_after(header), 0.5) {
                waited += u64::from(ms);
            }
            assert!(waited <= 60 * WINDOW_MS);
        }
        assert!(waited > 58 * WINDOW_MS);
        assert_eq!(shared_failure(&run).map(|failure| failure.cause), Some(Cause::RateLimited));
        run.resume(0);
        request(&mut run);
        assert_eq!(run.fail(0, limited().with_retry_after(Some("0")), 0.0), Recovery::RetryAfterMs(1000));
    }
}
