//! What a person can do to a run besides talking: fork it, or answer a call themselves.

use super::{Author, Event, Item, Run, State};
use crate::lab::CallStyle;
use crate::protocol::Content;
use crate::tools::{Fault, ToolResult};
use crate::words::excerpt;
use crate::work::CallDraft;

/// A message of the timeline: its row and, for a tool's result, its call's position.
#[derive(Clone, Copy, PartialEq)]
pub struct Spot {
    pub row: usize,
    pub call: Option<usize>,
}

impl Run {
    /// The text that a person would edit at a spot.
    pub fn text_at(&self, spot: Spot) -> Option<String> {
        let row = self.rows.get(spot.row).filter(|_| !self.is_own_loop())?;
        match (&row.item, spot.call) {
            (Item::Settings { .. }, _) => Some(row.settings.lab.system.clone()),
            (Item::Message { text, author }, _) if *author != Author::Program => Some(text.to_string()),
            (Item::Turn(turn), None) => Some(turn.reply.content.text.clone()),
            (Item::Turn(turn), Some(call)) => Some(turn.calls().nth(call)?.1?.content.clone()),
            _ => None,
        }
    }

    /// A new run that ends with the message at `spot`, changed to `text`. `parent` is this run's id.
    pub fn fork_at(&self, at: u64, spot: Spot, text: &str, parent: &str) -> Result<Self, String> {
        let is_changed = self.text_at(spot).ok_or("This message cannot be forked.")? != text;
        let row = &self.rows[spot.row];
        let fork = |events, what: &str| self.fork(at, events, parent, if is_changed { what } else { "" });
        match (&row.item, spot.call) {
            (Item::Settings { .. }, _) => {
                let mut fork = fork(row.event, "system prompt")?;
                let mut settings = (*row.settings).clone();
                settings.lab.system = text.into();
                fork.configure(at, &settings)?;
                if let Some(Item::Message { text, .. }) = self.rows.get(spot.row + 1).map(|next| &next.item) {
                    fork.say(at, text)?;
                }
                Ok(fork)
            }
            (Item::Turn(turn), Some(edited)) => {
                let mut fork = fork(row.event + 1, "tool result")?;
                for (call, slot) in turn.slots.iter().enumerate() {
                    slot.edited_arguments.iter().try_for_each(|arguments| fork.edit_call(at, call, arguments))?;
                    match &slot.result {
                        _ if call == edited && is_changed => {
                            fork.result(at, call, Author::Person, ToolResult::by_person(text))
                        }
                        Some((author, result)) => fork.result(at, call, author.clone(), (**result).clone()),
                        None => {}
                    }
                }
                Ok(fork)
            }
            (Item::Turn(turn), None) if is_changed => {
                let mut fork = fork(row.event, "assistant message")?;
                // In the text style the calls are read from the new text.
                let calls = if row.settings.lab.call_style == CallStyle::Text {
                    Vec::new()
                } else {
                    turn.reply.content.calls.clone()
                };
                fork.stand_in(at, Author::Person, Content { text: text.into(), calls, ..Content::default() });
                Ok(fork)
            }
            (Item::Turn(_), None) => fork(row.event + 1, ""),
            _ if text.trim().is_empty() => Err("A user message cannot be empty.".into()),
            _ => fork(row.event, "user message").and_then(|mut fork| fork.say(at, text).map(|()| fork)),
        }
    }

    /// A new run with this one's first `events`. `changed` names what a person changes next, if anything.
    pub fn fork(&self, at: u64, events: usize, parent: &str, changed: &str) -> Result<Self, String> {
        let mut fork = Self::from_entries(self.log.iter().take(events).cloned())?;
        fork.record(at, Event::Fork { parent: parent.into(), changed: changed.into() })?;
        Ok(fork)
    }

    /// Whether a person has changed anything that the model is sent.
    pub fn is_altered(&self) -> bool {
        self.log.iter().any(|entry| match &entry.event {
            Event::Edit { .. } => true,
            Event::Result { result, .. } => result.made_up,
            Event::Fork { changed, .. } => !changed.is_empty(),
            _ => false,
        })
    }

    /// Makes what was typed for a waiting call part of the run. A draft for any other call does nothing.
    pub fn apply_draft(&mut self, at: u64, draft: &CallDraft) -> Result<(), String> {
        let waiting = self.open_calls().into_iter().find(|(_, call)| call.id == draft.call);
        let Some((position, call)) = waiting.filter(|_| self.state() == State::NeedsResults) else { return Ok(()) };
        if let Some(arguments) = draft.arguments.as_ref().filter(|typed| **typed != call.arguments) {
            self.edit_call(at, position, arguments)?;
        }
        if !draft.result.trim().is_empty() {
            self.result(at, position, Author::Person, ToolResult::by_person(&draft.result));
        }
        Ok(())
    }

    pub fn refuse(&mut self, at: u64, call: usize) {
        self.result(
            at,
            call,
            Author::Person,
            ToolResult { made_up: true, ..ToolResult::error(Fault::Refused, "The user refused to run this call.") },
        );
    }

    /// Adds a result message that a student composed, or says what a server would object to. `real` is what the tool
    /// gave them, if they ran it.
    pub fn compose(
        &mut self,
        at: u64,
        call: usize,
        [role, id, content]: [&str; 3],
        real: Option<ToolResult>,
    ) -> Result<(), String> {
        let (row, turn) =
            self.last_turn().filter(|_| self.state() == State::NeedsResults).ok_or("No call is waiting.")?;
        let own_id = &turn.reply.content.calls.get(call).ok_or("No call is waiting.")?.id;
        let is_text = row.settings.lab.call_style == CallStyle::Text;
        let content = match (role, id.trim(), is_text) {
            ("user", _, true) => content
                .trim_start()
                .strip_prefix("Tool result:")
                .ok_or("Start the content with \"Tool result:\", as the system prompt promises.")?
                .trim_start(),
            (_, _, true) => {
                return Err(
                    "In the text style the server knows of no call, so the result goes back as a user message.".into(),
                );
            }
            ("tool", id, _) if id == own_id => content,
            ("tool", "", _) => {
                return Err("The message needs the call's id, or the model cannot tell which call it answers.".into());
            }
            ("tool", id, _) => {
                return Err(format!("This call's id is not \"{}\". Copy it from the call.", excerpt(id, 60)));
            }
            _ => {
                return Err("A server refuses this: after a call, the next message must have the role \"tool\".".into());
            }
        };
        let result =
            real.filter(|real| real.content == content.trim()).unwrap_or_else(|| ToolResult::by_person(content));
        self.result(at, call, Author::Person, result);
        Ok(())
    }
}
