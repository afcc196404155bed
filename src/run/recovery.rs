//! What follows a failed request: the same again after a wait, the same without a refused setting, or the end.

use super::{Event, Recovery, Run, Setback};
use crate::protocol::{Cause, Failure};
use std::sync::Arc;

const RETRIES: u32 = 3;
/// A server that asks for no wait at all would otherwise be asked without pause.
const SHORTEST_WAIT_MS: u32 = 1000;
/// A longer wait is the user's to decide on. Limits are counted by the minute, and some servers round up.
const LONGEST_WAIT_MS: u32 = 90_000;
/// For one request. A class of 120 that shares 10 requests a minute needs 36 minutes for runs of three turns.
const ALL_WAITS_MS: u32 = 60 * 60_000;

/// What the request that is due has been through.
#[derive(Default)]
struct Attempts {
    retries: u32,
    waits: u32,
    waited_ms: u32,
}

impl Failure {
    /// Whether the server only wants the request later. That is no fault, so it uses up no retry.
    pub fn asks_to_wait(&self) -> bool {
        self.cause == Cause::RateLimited || self.cause.is_retryable() && self.retry_after_ms.is_some()
    }
}

impl Run {
    pub fn has_retries_left(&self) -> bool {
        self.attempts().retries < RETRIES
    }

    /// `jitter` is a random number from 0 to 1. It keeps a class from retrying all at once.
    pub fn fail(&mut self, at: u64, failure: Failure, jitter: f64) -> Recovery {
        let recovery = match self.wait_after(&failure, jitter) {
            Some(ms) => Recovery::RetryAfterMs(ms),
            None => self.remedy(&failure),
        };
        match self.record(at, Event::Failure(Arc::new(Setback { failure, recovery }))) {
            Ok(()) => recovery,
            Err(refusal) => {
                self.give_up(at, Failure::new(Cause::Other, refusal));
                Recovery::GiveUp
            }
        }
    }

    pub fn give_up(&mut self, at: u64, failure: Failure) {
        self.note(at, Event::Failure(Arc::new(Setback { failure, recovery: Recovery::GiveUp })));
    }

    /// Takes over what another run with these settings was refused, if the next request would be refused for it too.
    pub fn learn(&mut self, at: u64, refusal: &Setback) {
        if matches!(refusal.recovery, Recovery::Adapt(_)) && self.remedy(&refusal.failure) == refusal.recovery {
            let message = format!("The server told an earlier run of this experiment: {}", refusal.failure.message);
            let failure = Failure::new(Cause::Refused, message);
            self.note(at, Event::Failure(Arc::new(Setback { failure, recovery: refusal.recovery })));
        }
    }

    fn remedy(&self, failure: &Failure) -> Recovery {
        self.prompt(&self.settings.model()).remedy_for(failure).map_or(Recovery::GiveUp, Recovery::Adapt)
    }

    /// None if the same request is not to be sent again.
    fn wait_after(&self, failure: &Failure, jitter: f64) -> Option<u32> {
        let attempts = self.attempts();
        let spread = |ms: u32| (f64::from(ms) * (0.75 + jitter / 2.0)) as u32;
        if !failure.asks_to_wait() {
            let may_retry = failure.cause.is_retryable() && attempts.retries < RETRIES;
            return may_retry.then(|| spread(500 << attempts.retries));
        }
        let wait = match failure.retry_after_ms {
            Some(asked) if asked > LONGEST_WAIT_MS => return None,
            Some(asked) => asked.max(SHORTEST_WAIT_MS) + (jitter * 500.0) as u32,
            // A browser hides Retry-After unless the server exposes it.
            None => spread(2000 << attempts.waits.min(4)),
        };
        (attempts.waited_ms.saturating_add(wait) <= ALL_WAITS_MS).then_some(wait)
    }

    fn attempts(&self) -> Attempts {
        let mut attempts = Attempts::default();
        for entry in self.log.iter().rev() {
            match &entry.event {
                Event::Failure(setback) => match setback.recovery {
                    Recovery::RetryAfterMs(ms) if setback.failure.asks_to_wait() => {
                        attempts.waits += 1;
                        attempts.waited_ms = attempts.waited_ms.saturating_add(ms);
                    }
                    Recovery::RetryAfterMs(_) => attempts.retries += 1,
                    _ => {}
                },
                Event::Reply(_) | Event::Message(_) | Event::Continue => break,
                _ => {}
            }
        }
        attempts
    }
}
