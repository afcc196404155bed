//! How a reply ended, and whether that leaves an answer.

use super::{Cause, Content, Failure, Wire};
use crate::json::{Json, Value};
use crate::words::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Normal,
    Length,
    /// A filter or a check of the provider's ended the reply.
    Withheld,
    /// The provider gave up, for no reason that lies in the request.
    BrokenOff,
}

/// Every provider's finish reasons, in lower case: a gateway passes them on in any protocol. Any other is normal.
pub const ENDINGS: [(Ending, &str); 3] = [
    (Ending::Length, "length model_length max_tokens max_output_tokens model_context_window_exceeded"),
    (
        Ending::Withheld,
        "content_filter refusal schema_enforcement_failed incomplete safety recitation blocklist prohibited_content \
         spii language",
    ),
    (
        Ending::BrokenOff,
        "error abort aborted cancelled insufficient_system_resource pause_turn other continuation malformed_response \
         malformed_function_call unexpected_tool_call too_many_tool_calls",
    ),
];

impl Ending {
    fn of(reason: &str) -> Self {
        let is_among = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(reason));
        ENDINGS.iter().find(|(_, words)| is_among(words)).map_or(Self::Normal, |(ending, _)| *ending)
    }
}

/// The failure of a reply that was broken off. Nothing in it may run, so it is no reply at all.
pub(super) fn broken_off(content: &Content, object: &Value) -> Option<Failure> {
    // OpenRouter gives the upstream provider's reason beside its own.
    let reasons = [object["choices"][0]["native_finish_reason"].text(), &content.finish];
    let details = object["candidates"][0]["finishMessage"].text();
    if !reasons.iter().any(|reason| Ending::of(reason) == Ending::BrokenOff) {
        return None;
    }
    let reason = reasons.iter().find(|reason| !reason.is_empty())?;
    let is_about_a_call = reason.to_ascii_lowercase().ends_with("_call");
    let message = excerpt(&format!("The provider ended the reply with {reason}. {details}"), 1000);
    Some(Failure::new(if is_about_a_call { Cause::MalformedCall } else { Cause::BrokenOff }, message.trim_end()))
}

impl Content {
    pub fn ending(&self) -> Ending {
        Ending::of(&self.finish)
    }

    /// Why a reply that has no calls is no answer either. A plain answer that only runs past the limit is still one.
    pub fn lack_of_answer(&self, wire: &Wire) -> Option<Failure> {
        let finish = &self.finish;
        let (cause, message) = match self.ending() {
            _ if !self.calls.is_empty() => return None,
            Ending::Withheld => (Cause::Withheld, format!("The provider ended this reply early ({finish}).")),
            Ending::Length if self.text.trim().is_empty() || !self.reasoning.is_empty() || wire.counts_thinking() => {
                let is_full = finish.starts_with("model_");
                let used = self.usage.map(|usage| format!(" It used {} tokens.", usage.completion)).unwrap_or_default();
                let message = format!("The model was stopped before it had answered ({finish}).{used}");
                (if is_full { Cause::TooLong } else { Cause::OutOfTokens }, message)
            }
            _ => return None,
        };
        let wire = Wire { object: Value::Null, ..wire.clone() };
        Some(Failure { partial: self.text.clone(), wire: Some(Box::new(wire)), ..Failure::new(cause, message) })
    }
}

impl Wire {
    /// Some models show none of their thinking, and only its tokens tell of it.
    fn counts_thinking(&self) -> bool {
        let usage = &self.object["usage"];
        let counts = [
            &usage["completion_tokens_details"]["reasoning_tokens"],
            &usage["output_tokens_details"]["reasoning_tokens"],
            &self.object["usageMetadata"]["thoughtsTokenCount"],
        ];
        counts.iter().any(|count| count.as_u64() > Some(0)) || self.object["content"][0]["type"] == "thinking"
    }
}
