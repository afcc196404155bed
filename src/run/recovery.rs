//! What follows a failed request: the same again after a wait, the same without a refused setting, or the end.

use super::{Event, Recovery, Run, Setback};
use crate::protocol::{Cause, Failure};
use std::sync::Arc;

const RETRIES: u32 = 3;
/// A longer wait is the user's to decide on.
const LONGEST_WAIT_MS: u32 = 60_000;

impl Run {
    pub fn has_retries_left(&self) -> bool {
        self.retries < RETRIES
    }

    /// `jitter` is a random number from 0 to 1. It keeps a class from retrying all at once.
    pub fn fail(&mut self, at: u64, failure: Failure, jitter: f64) -> Recovery {
        let first_wait = if failure.cause == Cause::RateLimited { 2000 } else { 500 };
        let wait = match failure.retry_after_ms {
            Some(asked) => asked.saturating_add((jitter * 500.0) as u32),
            None => (f64::from(first_wait << self.retries.min(RETRIES)) * (0.75 + jitter / 2.0)) as u32,
        };
        let recovery = if failure.cause.is_retryable() && self.has_retries_left() && wait <= LONGEST_WAIT_MS + 500 {
            Recovery::RetryAfterMs(wait)
        } else {
            self.prompt(&self.settings.model()).remedy_for(&failure).map_or(Recovery::GiveUp, Recovery::Adapt)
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
}
