//! What the next request holds: a view of the log.

use super::{Author, Item, Row, Run, Settings, State, Turn, react, text_style};
use crate::json::{self, Value};
use crate::lab::CallStyle;
use crate::protocol::{Choice, Message, Model, Prompt, Quirk, Replay};
use crate::tools::ToolResult;
use std::borrow::Cow;

/// Stands for a waiting call's result when the next request is looked at. No request goes while a call waits.
const AWAITED: &str = "(the result, once this call has run)";

impl Run {
    /// The body that `request` would send now.
    pub fn next_body(&self) -> Value {
        self.prompt(&self.settings.model()).body()
    }

    /// The body that would go next, with these settings and this message, which may be blank. None while a student's
    /// loop has not made it yet.
    pub fn preview(&self, settings: &Settings, message: &str) -> Option<Value> {
        if self.is_own_loop() || !settings.lab.own_loop.is_empty() && self.state() == State::Ready {
            return (self.state() == State::NeedsReply).then(|| self.next_body());
        }
        // On a copy, so that nothing enters the log.
        let mut run = self.clone();
        run.configure(0, settings).ok();
        if !message.trim().is_empty() {
            run.say(0, message.trim()).ok();
        } else if matches!(run.state(), State::Ready | State::Answered) {
            run.say(0, "(your next message)").ok();
        }
        Some(run.next_body())
    }

    /// About how many tokens the conversation holds: the server's last count, and four bytes a token since.
    pub fn estimated_tokens(&self) -> u64 {
        let by_size = json::write(&self.last_body).len() as u64 / 4;
        let Some((_, turn)) = self.last_turn() else { return by_size };
        let by_size = by_size + turn.reply.content.text.len() as u64 / 4;
        let counted = turn.reply.content.usage.map_or(0, |usage| usage.prompt.saturating_add(usage.completion));
        let results: usize = turn.calls().filter_map(|(_, result)| Some(result?.content.len())).sum();
        // A server that has begun to cut the history counts only what it kept.
        counted.max(by_size).saturating_add(results as u64 / 4)
    }

    /// A forced choice on every request would never let the model answer.
    pub(super) fn choice(&self) -> Option<Choice> {
        let lab = &self.settings.lab;
        if let Some(arguments) = &self.own_request {
            return Choice::from_sdk(&arguments["tool_choice"]);
        }
        // A lab names a tool by its own name, and the model may know it by another.
        let as_sent =
            |id| self.settings.tools.iter().find(|tool| tool.id() == id).map_or(id, |tool| tool.name.as_str());
        match lab.call_style {
            CallStyle::Native => match Choice::parse(as_sent(lab.tool_choice.as_deref()?)) {
                choice if choice.is_forced() && self.replies_since_message > 0 => Some(Choice::Auto),
                choice => Some(choice),
            },
            CallStyle::Text => None,
            CallStyle::React => Some(Choice::Required),
        }
    }

    pub(super) fn prompt<'a>(&'a self, model: &'a Model) -> Prompt<'a> {
        let Settings { lab, tools, .. } = &*self.settings;
        let mut prompt = Prompt {
            model,
            system: self.settings.system_prompt(),
            messages: self.history(),
            verbatim: None,
            tools: tools.clone(),
            choice: self.choice(),
            parallel: lab.parallel_tool_calls,
            temperature: lab.temperature.clone(),
            max_tokens: lab.max_tokens,
            quirks: self.quirks.clone(),
        };
        if let Some(arguments) = &self.own_request {
            return prompt.with_sdk_arguments(arguments, &|id| self.replay_of(id));
        }
        match lab.call_style {
            CallStyle::Native => {}
            CallStyle::Text => {
                prompt.tools.clear();
                prompt.quirks.push(Quirk::CallsAsText);
            }
            CallStyle::React => (prompt.tools, prompt.parallel) = (vec![react::act(lab, tools)], Some(false)),
        }
        prompt
    }

    fn history(&self) -> Vec<Message<'_>> {
        let last_change = self.rows.iter().rposition(|row| match &row.item {
            Item::Settings { before: Some(before) } => !before.has_same_prefix(&row.settings),
            _ => false,
        });
        // The latest user message, and all that has followed it, is always sent.
        let Settings { lab, omitted, .. } = &*self.settings;
        let latest =
            self.rows.iter().rposition(|row| matches!(&row.item, Item::Message { author: Author::Person, .. }));
        let is_left_out = |position, row: &Row| Some(position) < latest && self.settings.leaves_out(row.event);
        let last_change = if lab.history && omitted.is_empty() { last_change } else { last_change.max(latest) };
        let mut messages = Vec::new();
        for (position, row) in self.rows.iter().enumerate().filter(|(position, row)| !is_left_out(*position, row)) {
            match &row.item {
                Item::Message { text, .. } => messages.push(Message::User((**text).into())),
                Item::Turn(turn) => {
                    let is_own = row.settings.lab.model.is_some() && row.settings.lab.model == self.settings.lab.model;
                    let replay = Replay { object: &turn.reply.wire.object, same_prefix: Some(position) > last_change };
                    let is_whole = !is_edited(turn) && replay.object.is_object();
                    add_turn(&mut messages, &row.settings, turn, Some(replay).filter(|_| is_own && is_whole));
                }
                _ => {}
            }
        }
        messages
    }
}

fn add_turn<'a>(messages: &mut Vec<Message<'a>>, settings: &Settings, turn: &'a Turn, replay: Option<Replay<'a>>) {
    let text = turn.reply.content.text.as_str();
    let awaited = || Cow::Owned(ToolResult::ok(AWAITED.into()));
    let results: Vec<_> =
        turn.calls().map(|(call, result)| (call, result.map_or_else(awaited, Cow::Borrowed))).collect();
    if settings.lab.call_style == CallStyle::Text && !results.is_empty() {
        let text = if is_edited(turn) {
            // The calls are part of the text, so they are written anew after the words that led up to them.
            let lead = text.split_once(&format!("{}(", results[0].0.name)).map_or("", |(lead, _)| lead);
            let lead = lead.split('`').next().unwrap_or("").trim_end();
            text_style::with_calls(lead, results.iter().map(|(call, _)| call)).into()
        } else {
            text.into()
        };
        // The provider's object is left out: it holds native calls if the server made them from the text.
        messages.push(Message::Assistant { text, calls: Vec::new(), replay: None });
        messages.push(text_style::results(&results));
    } else {
        let calls = results.iter().map(|(call, _)| call.clone()).collect();
        messages.push(Message::Assistant { text: text.into(), calls, replay });
        messages.extend((!results.is_empty()).then_some(Message::Results(results)));
    }
}

fn is_edited(turn: &Turn) -> bool {
    turn.slots.iter().any(|slot| slot.edited_arguments.is_some())
}

impl Settings {
    /// Whether requests leave out the message of this event, once a later user message has followed it.
    pub fn leaves_out(&self, event: usize) -> bool {
        !self.lab.history || self.omitted.contains(&event)
    }

    /// The system prompt as it is sent.
    pub fn system_prompt(&self) -> String {
        let system = self.lab.system.trim();
        if self.lab.call_style != CallStyle::Text || self.tools.is_empty() {
            return system.into();
        }
        format!("{system}\n\n{}", text_style::describe(&self.lab.tool_prompt, &self.tools)).trim().into()
    }

    /// Whether a model sees the same before the first message.
    fn has_same_prefix(&self, other: &Self) -> bool {
        let style = |settings: &Self| {
            (settings.lab.call_style, settings.lab.thought, settings.lab.history, settings.omitted.clone())
        };
        self.system_prompt() == other.system_prompt() && self.tools == other.tools && style(self) == style(other)
    }
}
