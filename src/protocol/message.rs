//! A conversation in no provider's words.

use crate::json::{self, Value, is_default};
use crate::object;
use crate::tools::ToolResult;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone)]
pub enum Message<'a> {
    User(Cow<'a, str>),
    Assistant {
        text: Cow<'a, str>,
        calls: Vec<Call>,
        replay: Option<Replay<'a>>,
    },
    /// Each result with the call that it answers.
    Results(Vec<(Call, Cow<'a, ToolResult>)>),
}

/// The provider's own object, present when the model that wrote it is the one being asked.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    pub object: &'a Value,
    /// False once the system prompt, the tools or an earlier message have changed since.
    pub same_prefix: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    /// Why this call cannot run, whatever its arguments are.
    #[serde(skip_serializing_if = "is_default")]
    pub fault: String,
}

impl Call {
    pub fn new(id: &str, name: &str, arguments: String) -> Self {
        Self { id: id.into(), name: name.into(), arguments, fault: String::new() }
    }

    pub fn parse_arguments(&self) -> Result<Value, String> {
        if self.arguments.trim().is_empty() { Ok(object! {}) } else { json::parse(&self.arguments) }
    }

    /// Servers refuse a history whose arguments are no object, so those go back empty. The result quotes them.
    pub fn sendable_arguments(&self) -> Value {
        self.parse_arguments().ok().filter(Value::is_object).unwrap_or_else(|| object! {})
    }

    pub(super) fn sendable_text(&self) -> String {
        let is_object = json::parse(&self.arguments).is_ok_and(|value| value.is_object());
        if is_object { self.arguments.clone() } else { "{}".into() }
    }
}

/// What a reply says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub reasoning: String,
    pub calls: Vec<Call>,
    /// The finish reason in the provider's own word.
    pub finish: String,
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub prompt: u64,
    /// Reasoning tokens included.
    pub completion: u64,
}

impl Usage {
    /// Sums the named counts. A server that gives none has no usage, which is not the same as zero.
    pub(super) fn read(usage: &Value, prompt: &[&str], completion: &[&str]) -> Option<Self> {
        let sum = |keys: &[&str]| keys.iter().filter_map(|key| usage[*key].as_u64()).fold(0, u64::saturating_add);
        Some(Self { prompt: sum(prompt), completion: sum(completion) }).filter(|usage| !is_default(usage))
    }
}

/// A reply as it arrived.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wire {
    /// The stream put together, in the shape that the provider gives a reply without streaming.
    pub object: Value,
    pub stream: String,
    /// For each network read: milliseconds since the request, and bytes received by then.
    pub arrivals: Vec<(u32, u32)>,
    pub first_token_ms: Option<u32>,
}
