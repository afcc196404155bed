//! A lab: the settings of one experiment. `docs/lab-file.md` describes its file.

mod check;
mod read;
mod script;
mod write;

pub use script::{ScriptCall, ScriptReply};

use crate::json::{Value, is_default};
use crate::protocol::Model;
use serde::{Deserialize, Serialize};

/// What the first visit opens.
pub const EXAMPLE: &str = include_str!("example.toml");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lab {
    pub title: String,
    pub system: String,
    pub prompt: String,
    pub tools: Vec<String>,
    pub max_turns: u32,
    pub tool_choice: Option<String>,
    pub parallel_tool_calls: Option<bool>,
    /// A JSON number, so that 0 is sent as 0 and 0.7 as 0.7.
    pub temperature: Option<Value>,
    pub max_tokens: Option<u32>,
    pub call_style: CallStyle,
    /// Tells the model about its tools in the text style.
    pub tool_prompt: String,
    /// Whether `act` has a `thought` field in the react style.
    pub thought: bool,
    /// Seconds.
    pub tool_timeout: f64,
    /// Seconds of silence after which a request has stalled.
    pub reply_timeout: f64,
    pub model: Option<Model>,
    #[serde(skip_serializing_if = "is_default")]
    pub script: Vec<ScriptReply>,
}

impl Default for Lab {
    fn default() -> Self {
        Self {
            title: String::new(),
            system: String::new(),
            prompt: String::new(),
            tools: Vec::new(),
            max_turns: 10,
            tool_choice: None,
            parallel_tool_calls: None,
            temperature: None,
            max_tokens: None,
            call_style: CallStyle::Native,
            tool_prompt: crate::run::text_style::TOOL_PROMPT.into(),
            thought: true,
            tool_timeout: 10.0,
            reply_timeout: 120.0,
            model: None,
            script: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallStyle {
    #[default]
    Native,
    Text,
    React,
}

impl Lab {
    /// Whether a model would be sent the same by both. A script holds only while that is so.
    pub fn sends_the_same_as(&self, other: &Self) -> bool {
        let sent = |lab: &Self| {
            let mut tools = lab.tools.clone();
            tools.sort();
            let Self { title, max_turns, tool_timeout, reply_timeout, model, script, .. } = Self::default();
            let prompt = lab.prompt.trim().into();
            Self { prompt, tools, title, max_turns, tool_timeout, reply_timeout, model, script, ..lab.clone() }
        };
        sent(self) == sent(other)
    }

    /// A choice of a tool that is switched off would be refused, so it goes with the tool.
    pub fn switch_tool(&mut self, name: &str, on: bool) {
        self.tools.retain(|tool| tool != name);
        if on {
            self.tools.push(name.into());
        } else if self.tool_choice.as_deref() == Some(name) {
            self.tool_choice = None;
        }
    }
}
