//! What the runs of one experiment learn together: that a server limits requests, and which settings it refuses.

use crate::json;
use crate::run::{Event, Recovery, Run, Setback};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A refusal comes at once. So the first request goes alone for this long, and the others can learn from it.
const HEAD_START_MS: u64 = 1000;
/// After a rate limit, requests go one at a time. This many answers in a row make room for one more.
const ANSWERS_TO_SPEED_UP: usize = 10;

#[derive(Default)]
pub struct Traffic {
    /// By address and model, which is how providers count.
    servers: BTreeMap<String, Server>,
    /// By the settings that a server may refuse. It may take one temperature and not another.
    lessons: BTreeMap<String, Lessons>,
}

#[derive(Default)]
struct Server {
    sending: usize,
    /// The trial that waits out a rate limit. Until it gets through, no other sends.
    waiting: Option<usize>,
    answers_since_limit: Option<usize>,
}

struct Lessons {
    first_trial: usize,
    alone_until: u64,
    refusals: Vec<Arc<Setback>>,
}

impl Traffic {
    /// Whether this trial's next request may go now. If so the run is ready for it, and `heard` must follow.
    pub fn admit(&mut self, at: u64, trial: usize, run: &mut Run) -> bool {
        let server = self.servers.entry(server_of(run)).or_default();
        let room = server.answers_since_limit.map_or(usize::MAX, |answers| 1 + answers / ANSWERS_TO_SPEED_UP);
        if !server.waiting.map_or(server.sending < room, |waiting| waiting == trial) {
            return false;
        }
        let first = Lessons { first_trial: trial, alone_until: at + HEAD_START_MS, refusals: Vec::new() };
        let lessons = self.lessons.entry(switches_of(run)).or_insert(first);
        if trial != lessons.first_trial && at < lessons.alone_until {
            return false;
        }
        server.sending += 1;
        for refusal in &lessons.refusals {
            run.learn(at, refusal);
        }
        true
    }

    /// Takes what became of the request that was admitted, which is the run's last event.
    pub fn heard(&mut self, trial: usize, run: &Run) {
        let (Some(server), Some(lessons)) =
            (self.servers.get_mut(&server_of(run)), self.lessons.get_mut(&switches_of(run)))
        else {
            return;
        };
        server.sending -= 1;
        server.waiting.take_if(|waiting| *waiting == trial);
        let Some(Event::Failure(setback)) = run.log().last().map(|entry| &entry.event) else {
            server.answers_since_limit = server.answers_since_limit.map(|answers| answers + 1);
            lessons.alone_until = 0;
            return;
        };
        match setback.recovery {
            Recovery::RetryAfterMs(_) if setback.failure.asks_to_wait() => {
                server.waiting.get_or_insert(trial);
                server.answers_since_limit = Some(0);
            }
            Recovery::Adapt(_) if lessons.refusals.iter().all(|known| known.recovery != setback.recovery) => {
                lessons.refusals.push(setback.clone());
            }
            _ => {}
        }
    }

    /// Whether a rate limit is being waited out.
    pub fn is_waiting(&self) -> bool {
        self.servers.values().any(|server| server.waiting.is_some())
    }
}

fn server_of(run: &Run) -> String {
    let model = run.settings().model();
    format!("{} {}", model.base_url, model.name)
}

fn switches_of(run: &Run) -> String {
    let lab = &run.settings().lab;
    format!(
        "{} {:?}",
        json::write(&lab.model),
        (
            lab.temperature.as_ref().map(json::write),
            lab.max_tokens,
            &lab.tool_choice,
            lab.parallel_tool_calls,
            lab.call_style
        )
    )
}
