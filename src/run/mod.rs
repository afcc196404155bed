//! The loop as a value. A `Run` does no I/O and reads no clock: `state` says what it needs, and a driver supplies it.
//!
//! ```text
//! say -> NeedsReply -request-> AwaitingReply -reply-> NeedsResults -jobs, result-> NeedsReply -> ...
//! ```
//!
//! An outcome that the run is not waiting for, such as a result that arrives after Stop, is ignored.

mod diff;
mod event;
mod file;
mod history;
mod import;
mod intake;
mod intervention;
mod literal;
mod log;
mod own_loop;
pub mod react;
mod recovery;
mod replay;
pub mod text_style;

pub use event::{Author, Entry, Event, Exit, Recovery, Reply, Request, Setback, Settings, Source, Step};
pub use file::VERSION;
pub use intervention::Spot;
pub use log::{Item, Origin, Row, Slot, Turn};
pub use replay::Holder;

use crate::json::{self, Value};
use crate::limits;
use crate::protocol::{Cause, Failure, Prompt, Quirk};
use crate::tools::{Fault, Job, ToolResult};
use diff::Diff;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    /// Needs a first message.
    #[default]
    Ready,
    NeedsReply,
    AwaitingReply,
    NeedsResults,
    /// A loop that a student wrote decides what comes next.
    InOwnLoop,
    Answered,
    TurnLimit,
    Stopped,
    Failed,
}

/// The log is the run. Every other field is worked out from it, in `log.rs`.
#[derive(Clone, Default)]
pub struct Run {
    log: Vec<Entry>,
    /// The size in a file of the log's first `measured` events. A run that is only read is never measured.
    bytes: usize,
    measured: usize,
    /// The size of all the versions of the settings that the rows hold.
    copies: usize,
    rows: Vec<Row>,
    last_turn_row: Option<usize>,
    /// In a student's loop, the tools that it has run since the last reply.
    executed: usize,
    phase: State,
    settings: Arc<Settings>,
    settings_value: Value,
    last_body: Value,
    /// In a student's loop, the arguments of its latest `create`.
    own_request: Option<Value>,
    quirks: Vec<Quirk>,
    call_ids: BTreeSet<String>,
    turns: u32,
    /// Turns that count towards `max_turns`.
    turns_used: u32,
    replies_since_message: u32,
}

impl Run {
    pub fn state(&self) -> State {
        let is_spent = self.phase == State::NeedsReply && self.turns_used >= self.settings.lab.max_turns;
        if is_spent { State::TurnLimit } else { self.phase }
    }

    pub fn is_under_way(&self) -> bool {
        matches!(self.state(), State::NeedsReply | State::AwaitingReply | State::NeedsResults | State::InOwnLoop)
    }

    pub fn log(&self) -> &[Entry] {
        &self.log
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    pub fn turns(&self) -> impl DoubleEndedIterator<Item = (&Row, &Turn)> {
        self.rows.iter().filter_map(|row| match &row.item {
            Item::Turn(turn) => Some((row, turn)),
            _ => None,
        })
    }

    pub fn last_turn(&self) -> Option<(&Row, &Turn)> {
        let row = &self.rows[self.last_turn_row?];
        if let Item::Turn(turn) = &row.item { Some((row, turn)) } else { None }
    }

    pub fn copies(&self) -> usize {
        self.copies
    }

    /// What people have said in this conversation.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.log.iter().filter_map(|entry| match &entry.event {
            Event::Message(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// Logs the settings, if they have changed.
    pub fn configure(&mut self, at: u64, settings: &Settings) -> Result<(), String> {
        if !self.settings_value.is_null() && *settings == *self.settings {
            return Ok(());
        }
        self.record(at, Event::Settings(Diff::between(&self.settings_value, &json::to_value(settings))))
    }

    pub fn say(&mut self, at: u64, text: &str) -> Result<(), String> {
        self.close_calls(at, "Not run: the user sent another message first.");
        self.record(at, Event::Message(text.into()))
    }

    /// Goes on after a stop, a failure or the turn limit.
    pub fn resume(&mut self, at: u64) {
        self.note(at, Event::Continue);
    }

    /// Logs the next request and returns its body, or fails the run if it is past a limit.
    pub fn request(&mut self, at: u64) -> Option<String> {
        self.log_request(at, |prompt| prompt.body())
    }

    /// The same for a script or a person, who are shown Chat Completions. The first page needs no other format.
    pub fn request_from_stand_in(&mut self, at: u64) -> Option<String> {
        self.log_request(at, |prompt| prompt.chat_body())
    }

    fn log_request(&mut self, at: u64, write: fn(&Prompt) -> Value) -> Option<String> {
        if self.state() != State::NeedsReply {
            return None;
        }
        let model = self.settings.model();
        let prompt = self.prompt(&model);
        let body = write(&prompt);
        let text = json::write(&body);
        let request = Request {
            url: if self.settings.source == Source::Model { model.request_url() } else { String::new() },
            body: Diff::between(&self.last_body, &body),
            messages: prompt.message_count(),
            tools: prompt.tools_sent(),
            bytes: text.len(),
        };
        let logged = match self.turns {
            limits::TURNS.. => {
                Err(format!("A run can have at most {} turns. Start a new conversation.", limits::TURNS))
            }
            _ => self.record(at, Event::Request(Arc::new(request))),
        };
        logged.map_err(|refusal| self.give_up(at, Failure::new(Cause::Other, refusal))).ok()?;
        Some(text)
    }

    /// The body of the request in this row, as it was sent.
    pub fn request_body(&self, row: usize) -> Value {
        let mut body = Value::Null;
        for row in self.rows.iter().take(row + 1) {
            if let Item::Request { request, .. } = &row.item {
                request.body.apply(&mut body);
            }
        }
        body
    }

    /// Answers the calls that may not run, and returns the others with their positions. Run those at the same time.
    pub fn jobs(&mut self, at: u64) -> Vec<(usize, Job)> {
        let mut jobs = Vec::new();
        for (position, _) in self.open_calls() {
            match self.job(position) {
                Some(Ok(job)) => jobs.push((position, job)),
                Some(Err(result)) => self.result(at, position, Author::Program, result),
                None => {}
            }
        }
        jobs
    }

    /// What the last reply's call at this position would run, or its result if nothing need or may run.
    pub fn job(&self, position: usize) -> Option<Result<Job, ToolResult>> {
        let (row, turn) = self.last_turn()?;
        // A call is judged by the style that it was made in, and by the tools that are switched on now.
        Some(match react::dispatch(&row.settings.lab, &self.settings.tools, &turn.calls().nth(position)?.0) {
            Ok(react::Action::Run(job)) => Ok(job),
            Ok(react::Action::Finish(result)) => Err(result),
            Err(reason) => Err(ToolResult::error(Fault::Refused, &reason)),
        })
    }

    pub fn edit_call(&mut self, at: u64, call: usize, arguments: &str) -> Result<(), String> {
        self.record(at, Event::Edit { call, arguments: arguments.into() })
    }

    pub fn result(&mut self, at: u64, call: usize, author: Author, result: ToolResult) {
        if let Err(refusal) = self.record(at, Event::Result { call, author, result: Arc::new(result) }) {
            self.close_call(at, call, ToolResult::error(Fault::Failed, &refusal));
        }
    }

    pub fn stop(&mut self, at: u64, partial: &str) {
        if self.is_under_way() {
            self.close_calls(at, "Stopped by the user before this call finished.");
            if self.record(at, Event::Stop { partial: partial.into() }).is_err() {
                self.note(at, Event::Stop { partial: String::new() });
            }
        }
    }

    fn open_calls(&self) -> Vec<(usize, crate::protocol::Call)> {
        let calls = self.last_turn().into_iter().flat_map(|(_, turn)| turn.calls().enumerate());
        calls.filter(|(_, (_, result))| result.is_none()).map(|(position, (call, _))| (position, call)).collect()
    }

    /// Every call needs a result, or no provider would take the history.
    fn close_calls(&mut self, at: u64, reason: &str) {
        for (call, _) in self.open_calls() {
            self.close_call(at, call, ToolResult::error(Fault::Stopped, reason));
        }
    }

    fn close_call(&mut self, at: u64, call: usize, result: ToolResult) {
        self.note(at, Event::Result { call, author: Author::Program, result: Arc::new(result) });
    }
}
