//! Takes a reply into the run: finds its calls, gives each an id of its own, and notes what the model ignored.

use super::{Author, Event, Reply, Run, State, react, text_style};
use crate::lab::CallStyle;
use crate::limits;
use crate::protocol::{self, Call, Cause, Choice, Content, Ending, Failure, Protocol, Quirk, Wire};
use crate::words::{count, fingerprint, mentions};
use std::sync::Arc;

impl Run {
    /// A model's reply to the last request.
    pub fn reply(&mut self, at: u64, content: Content, wire: Wire) {
        self.take(at, Reply { author: Author::Model, content, wire, ..Reply::default() });
    }

    /// A script's or a person's reply to the last request.
    pub fn stand_in(&mut self, at: u64, author: Author, mut content: Content) {
        if self.settings.lab.call_style == CallStyle::Text {
            content.text = text_style::with_calls(&content.text, std::mem::take(&mut content.calls).iter());
        }
        content.finish = if content.calls.is_empty() { "stop" } else { "tool_calls" }.into();
        self.name_calls(&mut content.calls);
        let wire = Wire { object: protocol::completion(&content), ..Wire::default() };
        self.take(at, Reply { author, content, wire, ..Reply::default() });
    }

    /// Answers the last request with the script's next reply.
    pub fn play_script(&mut self, at: u64) {
        let calls = self.turns().flat_map(|(_, turn)| turn.reply.content.calls.iter().zip(turn.calls()));
        let results: Vec<_> = calls.filter_map(|(call, (_, result))| Some((call.name.as_str(), result?))).collect();
        let fresh = self.last_turn().map_or(0, |(_, turn)| turn.slots.len());
        let own_results = self.own_results();
        let results = match &own_results {
            Some(Err(reason)) => return self.give_up(at, Failure::new(Cause::Script, reason.clone())),
            Some(Ok(own)) => own.iter().map(|result| ("A tool", result)).collect(),
            None => results,
        };
        let next = self.settings.lab.script.get(self.turns as usize).ok_or("It has no more replies.".to_string());
        match next.and_then(|reply| reply.play(&results, fresh)) {
            Ok(content) => self.stand_in(at, Author::Script, content),
            Err(reason) => self.give_up(at, Failure::new(Cause::Script, reason)),
        }
    }

    fn take(&mut self, at: u64, mut reply: Reply) {
        if self.state() != State::AwaitingReply {
            return;
        }
        let style = self.settings.lab.call_style;
        let content = &mut reply.content;
        let came_as_calls = !content.calls.is_empty();
        if style == CallStyle::Text && came_as_calls {
            content.text = text_style::with_calls(&content.text, content.calls.iter());
            reply.notes.push("The server turned the model's text into calls. They are written out again here.".into());
        } else if style == CallStyle::Text {
            let made = || self.turns().flat_map(|(_, turn)| &turn.reply.content.calls);
            let is_new = |call: &Call| {
                self.replies_since_message == 0
                    || !made().any(|own| own.name == call.name && own.parse_arguments() == call.parse_arguments())
            };
            content.calls = text_style::find_calls(&content.text, &self.settings.tools, &is_new);
        }
        if let Some(failure) = content.lack_of_answer(&reply.wire) {
            return self.give_up(at, failure);
        }
        // Calls in text show by their brackets whether they are whole.
        let (cut, reason) = match content.ending() {
            Ending::Length if came_as_calls => (1, "Not run: the length limit cut this call short. Make it again."),
            Ending::Withheld | Ending::BrokenOff => {
                (usize::MAX, "Not run: the provider withheld the rest of this reply.")
            }
            _ => (0, ""),
        };
        content.calls.iter_mut().rev().take(cut).for_each(|call| call.fault = reason.into());
        if content.calls.len() > limits::CALLS {
            let refusal =
                format!("A reply can hold at most {} calls. This one has {}.", limits::CALLS, content.calls.len());
            return self.give_up(at, Failure::new(Cause::Other, refusal));
        }
        self.name_calls(&mut content.calls);
        if style == CallStyle::React && content.calls.is_empty() && !self.is_own_loop() {
            reply.reminder = react::REMINDER.into();
        }
        reply.notes.extend(self.notes_on(&reply.content));
        if let Err(refusal) = self.record(at, Event::Reply(Arc::new(reply))) {
            self.give_up(at, Failure::new(Cause::Other, refusal));
        }
    }

    /// Servers send empty ids, and the same id twice.
    fn name_calls(&self, calls: &mut [Call]) {
        for position in 0..calls.len() {
            let mut id = calls[position].id.clone();
            while id.is_empty() || self.call_ids.contains(&id) || calls[..position].iter().any(|call| call.id == id) {
                id = format!("call_{}", fingerprint(&format!("{position} {} {id}", self.turns)));
            }
            calls[position].id = id;
        }
    }

    fn notes_on(&self, content: &Content) -> Vec<String> {
        let (lab, calls) = (&self.settings.lab, &content.calls);
        let is_native = lab.call_style == CallStyle::Native;
        let mut notes = Vec::new();
        match self
            .choice()
            .filter(|_| is_native && !self.settings.tools.is_empty() && !self.quirks.contains(&Quirk::NoToolChoice))
        {
            Some(Choice::Required) if calls.is_empty() => {
                notes.push("A call was required, but the reply has none: the forced tool_choice was ignored.".into());
            }
            Some(Choice::Tool(name)) if !calls.iter().any(|call| call.name == name) => {
                notes.push(format!(
                    "A call to {name} was required, but the reply has none: the forced tool_choice was ignored."
                ));
            }
            Some(Choice::None) if !calls.is_empty() => notes.push("tool_choice was none, and that was ignored.".into()),
            _ => {}
        }
        let one_at_a_time = lab.call_style == CallStyle::React || is_native && lab.parallel_tool_calls == Some(false);
        if one_at_a_time && calls.len() > 1 && !self.quirks.contains(&Quirk::NoParallelSwitch) {
            let has_switch = self.settings.model().protocol != Protocol::Gemini;
            let why = if has_switch { "the switch was ignored" } else { "Gemini has no such switch" };
            notes.push(format!("Parallel calls are off, but the reply has {}: {why}.", count(calls.len(), "call")));
        }
        if calls.is_empty() && self.looks_like_a_call(&content.text) {
            notes.push(match lab.call_style {
                CallStyle::Text => {
                    "The model wrote a call in a form that the program cannot read, so nothing ran.".into()
                }
                _ => "The model wrote a call as plain text. That is only text, so nothing ran.".into(),
            });
        }
        notes.extend(self.temperature_note());
        match content.ending() {
            Ending::Length => notes.push("The length limit cut this reply short.".into()),
            Ending::Withheld | Ending::BrokenOff => {
                notes.push(format!("The provider ended this reply early ({}).", content.finish))
            }
            Ending::Normal if calls.is_empty() && content.text.trim().is_empty() => {
                notes.push("The reply is empty.".into())
            }
            Ending::Normal => {}
        }
        notes
    }

    /// Said once for each user message.
    fn temperature_note(&self) -> Option<String> {
        let own = self.own_request.as_ref().and_then(|arguments| arguments.get("temperature"));
        own.or(self.settings.lab.temperature.as_ref())?;
        let note = self.settings.model().temperature_caveat(self.choice().is_some_and(|choice| choice.is_forced()))?;
        let mut earlier = self.turns().rev().take(self.replies_since_message as usize);
        (!earlier.any(|(_, turn)| turn.reply.notes.contains(&note))).then_some(note)
    }

    fn looks_like_a_call(&self, text: &str) -> bool {
        let tools = &self.settings.tools;
        let is_quoted = tools.iter().any(|tool| text.contains(&format!("\"{}\"", tool.name)));
        is_quoted && mentions(text, &["\"arguments\"", "\"parameters\"", "\"args\""])
            || mentions(text, &["<tool_call>", "[TOOL_CALLS]", "<function="])
            || text_style::find_calls(text, tools, &|_| false)
                .iter()
                .any(|call| tools.iter().any(|tool| tool.name == call.name))
    }
}
