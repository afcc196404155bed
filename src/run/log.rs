//! Folds events into a run. This is the only place where a run changes, live or from a file.

use super::{Author, Entry, Event, Recovery, Reply, Request, Run, Setback, Settings, State, Step, react};
use crate::json::{self, Value};
use crate::limits;
use crate::protocol::Call;
use crate::tools::ToolResult;
use std::sync::Arc;

/// One line of the timeline.
#[derive(Clone)]
pub struct Row {
    pub at: u64,
    /// The position in the log of the event that made it.
    pub event: usize,
    /// The settings in force from this row on.
    pub settings: Arc<Settings>,
    pub item: Item,
}

#[derive(Clone)]
pub enum Item {
    Settings {
        before: Option<Arc<Settings>>,
    },
    Message {
        text: Arc<str>,
        author: Author,
    },
    Request {
        turn: u32,
        request: Arc<Request>,
    },
    Turn(Turn),
    Setback(Arc<Setback>),
    Stop {
        partial: Arc<str>,
    },
    Fork {
        parent: String,
        changed: String,
    },
    Loop(Arc<Step>),
    /// The messages that a student's loop has added or changed since its last request.
    OwnMessages(Arc<[Value]>),
}

/// A reply and what became of its calls.
#[derive(Clone)]
pub struct Turn {
    pub number: u32,
    pub reply: Arc<Reply>,
    /// From the request to the reply's end.
    pub ms: u64,
    pub slots: Vec<Slot>,
    /// How many calls came before this turn's.
    pub earlier_calls: usize,
}

#[derive(Clone, Default)]
pub struct Slot {
    pub edited_arguments: Option<String>,
    pub result: Option<(Author, Arc<ToolResult>)>,
}

/// Where a call's result came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Program,
    /// The tool gave it, and a person put it into a message.
    AddedByHand,
    /// A person wrote it.
    Person,
    Import,
}

impl Turn {
    /// None while the call at this position has no result. `settings` are its row's.
    pub fn origin(&self, settings: &Settings, position: usize) -> Option<Origin> {
        let (author, result) = self.slots.get(position)?.result.as_ref()?;
        let id = settings.tool_id(self.reply.content.calls.get(position)?);
        let is_typed = settings.tools.iter().any(|tool| tool.id() == id && Author::of(tool, result) == Author::Person);
        Some(match author {
            Author::Import => Origin::Import,
            _ if result.made_up || is_typed => Origin::Person,
            Author::Person => Origin::AddedByHand,
            Author::Program | Author::Script | Author::Model => Origin::Program,
        })
    }

    /// The calls as they run and as the model is reminded of them, with their results so far.
    pub fn calls(&self) -> impl Iterator<Item = (Call, Option<&ToolResult>)> {
        self.reply.content.calls.iter().zip(&self.slots).map(|(call, slot)| {
            let call = match &slot.edited_arguments {
                Some(arguments) => Call::new(&call.id, &call.name, arguments.clone()),
                None => call.clone(),
            };
            (call, slot.result.as_ref().map(|(_, result)| &**result))
        })
    }
}

impl Run {
    /// Refuses an event that cannot come next, and then changes nothing.
    pub(super) fn apply(&mut self, entry: Entry) -> Result<(), String> {
        use State::*;
        let item = match (&entry.event, self.state()) {
            (Event::Settings(diff), state) if state != AwaitingReply => {
                let mut value = self.settings_value.clone();
                diff.apply(&mut value);
                let text = json::write(&value);
                limits::COPIES.check(self.copies + text.len())?;
                let settings: Settings = serde_json::from_str(&text).map_err(|error| error.to_string())?;
                settings.lab.check()?;
                self.copies += text.len();
                let before = std::mem::replace(&mut self.settings, Arc::new(settings));
                if before.lab.model != self.settings.lab.model {
                    self.quirks.clear();
                }
                let is_first = std::mem::replace(&mut self.settings_value, value).is_null();
                Some(Item::Settings { before: Some(before).filter(|_| !is_first) })
            }
            (Event::Message(_) | Event::Continue, _) if self.is_own_loop() => {
                return Err("a student's loop cannot be continued".into());
            }
            (Event::Loop(step), _) => self.apply_step(entry.at, step)?,
            (Event::Message(text), state) if state != AwaitingReply && state != NeedsResults => {
                (self.phase, self.turns_used, self.replies_since_message) = (NeedsReply, 0, 0);
                Some(Item::Message { text: text.as_str().into(), author: Author::Person })
            }
            (Event::Request(request), NeedsReply) if self.turns < limits::TURNS => {
                request.body.apply(&mut self.last_body);
                self.phase = AwaitingReply;
                Some(Item::Request { turn: self.turns + 1, request: request.clone() })
            }
            (Event::Reply(reply), AwaitingReply) if reply.content.calls.len() <= limits::CALLS => {
                let turn = self.begin_turn(entry.at, reply);
                if reply.reminder.is_empty() {
                    Some(turn)
                } else {
                    self.add_row(entry.at, turn);
                    Some(Item::Message { text: reply.reminder.as_str().into(), author: Author::Program })
                }
            }
            (Event::Failure(setback), NeedsReply | AwaitingReply) => {
                self.phase = if setback.recovery == Recovery::GiveUp { Failed } else { NeedsReply };
                if let Recovery::Adapt(quirk) = setback.recovery {
                    self.quirks.push(quirk);
                }
                Some(Item::Setback(setback.clone()))
            }
            (Event::Edit { call, arguments }, NeedsResults) => {
                self.open_slot(*call)?.edited_arguments = Some(arguments.clone());
                None
            }
            (Event::Result { call, author, result }, NeedsResults) => {
                self.open_slot(*call)?.result = Some((author.clone(), result.clone()));
                if let Some((row, turn)) = self.last_turn()
                    && turn.slots.iter().all(|slot| slot.result.is_some())
                {
                    self.phase = if react::answer(&row.settings, turn).is_some() { Answered } else { NeedsReply };
                }
                None
            }
            (Event::Stop { partial }, NeedsReply | AwaitingReply | TurnLimit | InOwnLoop) => {
                self.phase = Stopped;
                Some(Item::Stop { partial: partial.as_str().into() })
            }
            (Event::Continue, Stopped | Failed | TurnLimit) => {
                self.phase = NeedsReply;
                if self.state() == TurnLimit {
                    self.turns_used = 0;
                }
                None
            }
            (Event::Fork { parent, changed }, _) => {
                Some(Item::Fork { parent: parent.clone(), changed: changed.clone() })
            }
            _ => return Err("it cannot follow the events before it".into()),
        };
        if let Some(item) = item {
            self.add_row(entry.at, item);
        }
        self.log.push(entry);
        Ok(())
    }

    pub(super) fn add_row(&mut self, at: u64, item: Item) {
        if matches!(item, Item::Turn(_)) {
            (self.last_turn_row, self.executed) = (Some(self.rows.len()), 0);
        }
        self.rows.push(Row { at, event: self.log.len(), settings: self.settings.clone(), item });
    }

    fn begin_turn(&mut self, at: u64, reply: &Arc<Reply>) -> Item {
        let calls = &reply.content.calls;
        self.phase = match (calls.is_empty(), reply.reminder.is_empty()) {
            _ if self.is_own_loop() => State::InOwnLoop,
            (false, _) => State::NeedsResults,
            (true, false) => State::NeedsReply,
            (true, true) => State::Answered,
        };
        self.turns += 1;
        self.turns_used += 1;
        self.replies_since_message += 1;
        self.call_ids.extend(calls.iter().map(|call| call.id.clone()));
        Item::Turn(Turn {
            number: self.turns,
            reply: reply.clone(),
            ms: at.saturating_sub(self.rows.last().map_or(at, |before| before.at)),
            slots: vec![Slot::default(); calls.len()],
            earlier_calls: self.last_turn().map_or(0, |(_, turn)| turn.earlier_calls + turn.slots.len()),
        })
    }

    pub(super) fn open_slot(&mut self, call: usize) -> Result<&mut Slot, &'static str> {
        let slot = self.last_turn_row.and_then(|row| match &mut self.rows[row].item {
            Item::Turn(turn) => turn.slots.get_mut(call),
            _ => None,
        });
        slot.filter(|slot| slot.result.is_none()).ok_or("it names no call that waits for a result")
    }
}
