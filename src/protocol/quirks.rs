//! The ways in which servers differ within a protocol. A provider's row lists the known ones; a refusal adds more.

use super::{Call, Cause, Choice, Failure, Message, Model, Prompt, Protocol};
use crate::run::text_style;
use crate::words::{fingerprint, mentions};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quirk {
    AskForReasoning,
    AssistantAfterResults,
    CallsAsText,
    EffortNone,
    MaxCompletionTokens,
    NoMaxTokens,
    NoNamedChoice,
    NoParallelSwitch,
    NoReasoningText,
    NoReplay,
    NoStreamOptions,
    NoStrict,
    NoTemperature,
    NoToolChoice,
    OmitToolsForNone,
    ReasoningField,
    ShortIds,
    ThinkingOffWhenForced,
}

/// Words in a refusal, the quirk they point to, and what the timeline says. The first that changes the request wins.
pub const REMEDIES: [(&[&str], Quirk, &str); 15] = [
    (&["temperature"], Quirk::NoTemperature, "without temperature"),
    (&["parallel_tool", "parallel tool"], Quirk::NoParallelSwitch, "without parallel_tool_calls"),
    (&["stream_options", "include_usage"], Quirk::NoStreamOptions, "without stream_options"),
    (&["max_completion_tokens"], Quirk::MaxCompletionTokens, "with max_completion_tokens in place of max_tokens"),
    (&["reasoning_effort"], Quirk::EffortNone, "with reasoning_effort set to none"),
    (&["tool_choice", "tool choice", "toolchoice"], Quirk::NoNamedChoice, "with only the named tool, as required"),
    (
        &[
            "tool_choice",
            "tool choice",
            "toolchoice",
            "forced tool",
            "function calling mode",
            "function_calling_config",
        ],
        Quirk::NoToolChoice,
        "without tool_choice",
    ),
    (&["reasoning_content"], Quirk::ReasoningField, "with reasoning_content on every assistant message"),
    (&["tool call id"], Quirk::ShortIds, "with nine-character call ids"),
    (&["after role 'tool'"], Quirk::AssistantAfterResults, "with an assistant message after the tool results"),
    (
        &["different conversation", "signature", "encrypted", "not persisted", "reasoning_content", "'reasoning' item"],
        Quirk::NoReplay,
        "without the model's earlier reasoning",
    ),
    (&["thinking", "reasoning", "thoughts"], Quirk::NoReasoningText, "without asking for reasoning text"),
    (&["must define", "tools must be", "toolconfig field"], Quirk::CallsAsText, "with the earlier calls as text"),
    // Upstage names only the value.
    (&["strict", "'true' isn't supported"], Quirk::NoStrict, "without strict"),
    (&["max_tokens", "max_output_tokens", "max_completion_tokens"], Quirk::NoMaxTokens, "without the lab's max_tokens"),
];

impl Quirk {
    /// Completes "Sent again …".
    pub fn remedy(self) -> &'static str {
        REMEDIES.iter().find(|(_, quirk, _)| *quirk == self).map_or("", |(_, _, words)| words)
    }
}

impl Model {
    /// What a person must be told if a temperature that they set has no effect. `is_forced` is about the request.
    pub fn temperature_caveat(&self, is_forced: bool) -> Option<String> {
        let provider = self.provider();
        let gemini = self.name.split_once("gemini-").map(|(_, rest)| rest.split('-').next().unwrap_or(rest));
        let is_old_gemini = gemini.and_then(|version| version.parse::<f64>().ok()).is_some_and(|version| version < 3.6);
        if provider.quirks.contains(&Quirk::NoTemperature) {
            Some(format!("{} refuses any temperature, so the request went without temperature.", provider.name))
        } else if (gemini.is_some() || self.protocol == Protocol::Gemini) && !is_old_gemini {
            Some("Gemini 3.6 and later ignore temperature, so that setting has no effect.".into())
        } else if provider.id == "deepseek" && !is_forced {
            Some("DeepSeek ignores temperature while it thinks, so that setting has no effect.".into())
        } else {
            None
        }
    }
}

impl Prompt<'_> {
    /// The change most likely to get a refused request accepted.
    pub fn remedy_for(&self, failure: &Failure) -> Option<Quirk> {
        if failure.cause != Cause::Refused {
            return None;
        }
        let complaint = failure.message.to_ascii_lowercase();
        let refused = self.body();
        let suspects = REMEDIES.iter().filter(|(words, _, _)| mentions(&complaint, words));
        suspects.map(|(_, quirk, _)| *quirk).find(|quirk| {
            let mut changed = self.clone();
            changed.quirks.push(*quirk);
            changed.body() != refused
        })
    }

    pub(super) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk) || self.model.provider().quirks.contains(&quirk)
    }

    pub(super) fn wants_reasoning_text(&self) -> bool {
        self.has(Quirk::AskForReasoning) && !self.has(Quirk::NoReasoningText)
    }

    pub(super) fn is_forced(&self) -> bool {
        self.choice.as_ref().is_some_and(Choice::is_forced)
    }

    /// This prompt with the quirks applied that mean the same in every protocol.
    pub(super) fn fitted(&self) -> Self {
        let mut prompt = self.clone();
        prompt.fit_choice();
        prompt.fit_history();
        prompt.temperature = prompt.temperature.filter(|_| !self.has(Quirk::NoTemperature));
        prompt.max_tokens = prompt.max_tokens.filter(|_| !self.has(Quirk::NoMaxTokens));
        if self.has(Quirk::NoStrict) {
            prompt.tools.iter_mut().for_each(|tool| tool.strict = false);
        }
        prompt
    }

    fn fit_choice(&mut self) {
        let refused = self.has(Quirk::NoToolChoice);
        match self.choice.clone() {
            Some(Choice::None) if refused || self.has(Quirk::OmitToolsForNone) => self.tools.clear(),
            Some(Choice::Tool(name)) if !refused && self.has(Quirk::NoNamedChoice) => {
                self.tools.retain(|tool| tool.name == name);
                self.choice = Some(Choice::Required);
            }
            _ => {}
        }
        // Servers refuse both switches in a request without tools.
        if refused || self.tools.is_empty() {
            self.choice = None;
        }
        if self.has(Quirk::NoParallelSwitch) || self.tools.is_empty() {
            self.parallel = None;
        }
    }

    fn fit_history(&mut self) {
        let (as_text, no_replay, short_ids) =
            (self.has(Quirk::CallsAsText), self.has(Quirk::NoReplay), self.has(Quirk::ShortIds));
        let needs_filler = self.has(Quirk::AssistantAfterResults);
        let (mut fitted, mut is_own) = (Vec::new(), false);
        for message in std::mem::take(&mut self.messages) {
            match message {
                Message::User(_) => {
                    if needs_filler && matches!(fitted.last(), Some(Message::Results(_))) {
                        fitted.push(Message::Assistant { text: "(no answer)".into(), calls: Vec::new(), replay: None });
                    }
                    fitted.push(message);
                }
                // Servers refuse an empty reply.
                Message::Assistant { text, calls, .. } if calls.is_empty() && text.trim().is_empty() => {}
                Message::Assistant { text, calls, .. } if as_text && !calls.is_empty() => {
                    let text = text_style::with_calls(&text, calls.iter()).into();
                    fitted.push(Message::Assistant { text, calls: Vec::new(), replay: None });
                }
                Message::Assistant { text, mut calls, replay } => {
                    // Anthropic binds thinking to everything before it.
                    let is_bound = self.model.protocol == Protocol::Anthropic;
                    let replay = replay.filter(|own| !no_replay && (own.same_prefix || !is_bound));
                    is_own = replay.is_some();
                    calls.iter_mut().for_each(|call| fit_call(call, is_own, short_ids));
                    fitted.push(Message::Assistant { text, calls, replay });
                }
                Message::Results(results) if as_text => fitted.push(text_style::results(&results)),
                Message::Results(mut results) => {
                    results.iter_mut().for_each(|(call, _)| fit_call(call, is_own, short_ids));
                    fitted.push(Message::Results(results));
                }
            }
        }
        // These two want a user to speak first, even when that message has been left out.
        let needs_opening =
            matches!(self.model.protocol, Protocol::Anthropic | Protocol::Gemini) && self.verbatim.is_none();
        if needs_opening && matches!(fitted.first(), Some(Message::Assistant { .. })) {
            fitted.insert(0, Message::User("(An earlier message is left out.)".into()));
        }
        self.messages = fitted;
    }
}

/// Another provider's id, or a name that a model made up, can break this provider's rules for them.
fn fit_call(call: &mut Call, is_own: bool, short_ids: bool) {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    let id_fits = if short_ids {
        call.id.len() == 9 && call.id.chars().all(|character| character.is_ascii_alphanumeric())
    } else {
        is_own || call.id.len() <= 40 && call.id.chars().all(is_plain)
    };
    if !id_fits {
        call.id = fingerprint(&call.id);
    }
    call.name = call.name.chars().take(64).map(|character| if is_plain(character) { character } else { '_' }).collect();
    if call.name.is_empty() {
        call.name = "unnamed".into();
    }
}
