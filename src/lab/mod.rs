//! A lab: the settings of one experiment. `docs/lab-file.md` describes its file.

mod check;
pub mod questions;
mod script;
mod variant;
mod write;

pub use script::{ScriptCall, ScriptReply};

use crate::json::{self, Json, Value, is_default};
use crate::protocol::{Choice, Model};
use crate::tools::{self, Runs, ToolSpec, toolset};
use serde::{Deserialize, Serialize};

/// What the first visit opens.
pub const EXAMPLE: &str = include_str!("example.toml");
/// The loop that a student completes.
pub const LOOP_STARTER: &str = include_str!("loop_starter.py");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lab {
    pub title: String,
    pub system: String,
    pub prompt: String,
    /// User messages that are offered in turn, each after an answer.
    pub follow_ups: Vec<String>,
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
    /// Each public function in it is a tool.
    pub python: String,
    /// Python and defined tools that are switched off.
    pub off: Vec<String>,
    /// CSV or SQLite files that take the sample shop's place.
    pub data: Vec<String>,
    /// Of the lab's CSV and text files, as a WHATWG label. Without one they are UTF-8.
    #[serde(skip_serializing_if = "is_default")]
    pub encoding: Option<String>,
    /// Chooses the sample shop's figures.
    pub seed: u32,
    /// A student's own Python loop, which runs in place of Glassloop's.
    #[serde(rename = "loop")]
    pub own_loop: String,
    pub run_tools: RunTools,
    /// Whether the person plays the model.
    #[serde(skip_serializing_if = "is_default")]
    pub you_play: bool,
    /// Whether a request holds what came before the latest user message.
    pub history: bool,
    /// For an experiment. Without any, the prompt is its one question.
    pub questions: Vec<String>,
    pub repeats: u32,
    pub concurrency: u32,
    pub model: Option<Model>,
    /// For an experiment: each is a name, and settings that replace the lab's.
    pub variant: Vec<Value>,
    /// What a run in an experiment must do to pass.
    pub check: Vec<Value>,
    /// By tool: a new name or new descriptions, or the definition of a tool with no code.
    pub tool: Value,
    #[serde(skip_serializing_if = "is_default")]
    pub script: Vec<ScriptReply>,
}

impl Default for Lab {
    fn default() -> Self {
        Self {
            title: String::new(),
            system: String::new(),
            prompt: String::new(),
            follow_ups: Vec::new(),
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
            python: String::new(),
            off: Vec::new(),
            data: Vec::new(),
            encoding: None,
            seed: 1,
            own_loop: String::new(),
            run_tools: RunTools::Auto,
            you_play: false,
            history: true,
            questions: Vec::new(),
            repeats: 3,
            concurrency: 2,
            model: None,
            variant: Vec::new(),
            check: Vec::new(),
            tool: crate::object! {},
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunTools {
    Auto,
    /// Pause before each reply's tools.
    Ask,
    /// The student does the program's whole job.
    ByHand,
}

impl Lab {
    /// Whether a model would be sent the same by both, given the same Python tools. A script holds only while that is so.
    pub fn sends_the_same_as(&self, other: &Self) -> bool {
        let sent = |lab: &Self| {
            let lab = Self { script: Vec::new(), prompt: lab.prompt.trim().into(), ..lab.clone() };
            let mut settings = json::to_value(&lab);
            let left_out = "tools off title max_turns tool_timeout reply_timeout python loop run_tools you_play questions repeats concurrency model variant check";
            left_out.split(' ').for_each(|key| drop(settings.unset(key)));
            settings
        };
        // The order of these two lists does not count.
        let same = |a: &[String], b: &[String]| a.iter().all(|id| b.contains(id)) && b.iter().all(|id| a.contains(id));
        same(&self.tools, &other.tools) && same(&self.off, &other.off) && sent(self) == sent(other)
    }

    /// The most requests that one user message can lead to.
    pub fn most_turns(&self) -> usize {
        let has_tools = !self.tools.is_empty() || !self.python.is_empty() || self.tool.fields().next().is_some();
        let can_go_round = has_tools || self.call_style == CallStyle::React || !self.own_loop.is_empty();
        if can_go_round { self.max_turns as usize } else { 1 }
    }

    /// The prompt, and then the follow-ups.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.prompt).chain(&self.follow_ups).map(|text| text.trim())
    }

    /// Whether the lab defines a tool of this name, with Python or without code. It reads no more than the text.
    pub fn defines(&self, id: &str) -> bool {
        toolset::is_defined(&self.tool[id])
            || self.python.split("def ").skip(1).any(|rest| rest.split('(').next().map(str::trim) == Some(id))
    }

    /// Drops what refers to a tool that is gone, such as a Python function that was renamed.
    pub fn prune(&mut self) {
        let lab = self.clone();
        let exists = |id: &str| tools::find(id).is_some() || lab.defines(id);
        self.off.retain(|id| lab.defines(id));
        self.tool.as_object_mut().into_iter().for_each(|tools| tools.retain(|id, _| exists(id)));
        self.tool_choice.take_if(|choice| matches!(Choice::parse(choice), Choice::Tool(id) if !exists(&id)));
    }

    /// A choice of a tool that is switched off would be refused, so it goes with the tool.
    pub fn switch_tool(&mut self, tool: &ToolSpec, on: bool) {
        let name = tool.id();
        // Built-in tools are off unless listed, and the lab's own are on unless listed.
        let (list, is_listed) = if tool.runs == Runs::BuiltIn { (&mut self.tools, on) } else { (&mut self.off, !on) };
        list.retain(|listed| listed != name);
        list.extend(is_listed.then(|| name.into()));
        if !on && self.tool_choice.as_deref() == Some(name) {
            self.tool_choice = None;
        }
    }
}
