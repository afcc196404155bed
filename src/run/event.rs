//! What a run's log holds. These types are the file format: see `docs/run-file.md` before changing one.

use super::diff::Diff;
use crate::json::is_default;
use crate::lab::{CallStyle, Lab};
use crate::protocol::{Call, Content, Failure, Model, Quirk, Wire};
use crate::tools::toolset::{self, Found};
use crate::tools::{Runs, ToolResult, ToolSpec};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Milliseconds since 1970.
    pub at: u64,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// `Settings`, as their difference from the ones before.
    Settings(Diff),
    /// What a person says to the model.
    Message(String),
    Request(Arc<Request>),
    Reply(Arc<Reply>),
    Failure(Arc<Setback>),
    /// A person changed the arguments of the last reply's call number `call` before it ran.
    Edit {
        call: usize,
        arguments: String,
    },
    Result {
        call: usize,
        author: Author,
        result: Arc<ToolResult>,
    },
    /// `partial` is the text that had arrived, which is shown but never sent back.
    Stop {
        partial: String,
    },
    /// A person went on after a stop, a failure or the turn limit.
    Continue,
    /// What a loop that a student wrote did, between its requests.
    Loop(Arc<Step>),
    /// The events so far were copied from this run.
    Fork {
        parent: String,
        /// The message that a person changed, which comes next, such as "user message". Empty if none.
        changed: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    #[default]
    Program,
    Person,
    Script,
    Model,
    /// Pasted in from a notebook.
    Import,
}

impl Author {
    /// Who gave what came back from running this tool.
    pub fn of(tool: &ToolSpec, result: &ToolResult) -> Self {
        if tool.runs == Runs::Person && result.fault.is_none() { Self::Person } else { Self::Program }
    }
}

/// Who gives the replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Script,
    #[default]
    Model,
    Person,
    /// A lesson's recording. Its events are copied as they are, so a log never names this.
    Recording,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub source: Source,
    pub lab: Lab,
    /// The lab's tools as they were described at the time.
    pub tools: Vec<ToolSpec>,
    /// Earlier messages that requests leave out, by their events' positions in the log.
    #[serde(skip_serializing_if = "is_default")]
    pub omitted: Vec<usize>,
}

impl Settings {
    pub fn new(source: Source, mut lab: Lab, found: &Found) -> Self {
        lab.model = lab.model.filter(|_| source == Source::Model);
        if source != Source::Script {
            lab.script.clear();
        }
        Self { source, tools: toolset::offered(&lab, found), lab, omitted: Vec::new() }
    }

    /// The tools as a request lists them.
    pub fn tools_sent(&self) -> Vec<ToolSpec> {
        if self.lab.call_style == CallStyle::React {
            vec![super::react::act(&self.lab, &self.tools)]
        } else {
            self.tools.clone()
        }
    }

    /// The lab's own name for the tool that a call runs.
    pub fn tool_id(&self, call: &Call) -> String {
        let name = super::react::tool_name(self, call);
        self.tools.iter().find(|tool| tool.name == name).map_or(name, |tool| tool.id().into())
    }

    /// A script and a person see the request that a Chat Completions server would get.
    pub fn model(&self) -> Model {
        let stand_in = if self.source == Source::Script { "script" } else { "you" };
        self.lab.model.clone().unwrap_or_else(|| Model { name: stand_in.into(), ..Model::default() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Empty when a script or a person replied, and nothing was sent.
    pub url: String,
    /// The body, as its difference from the request before.
    pub body: Diff,
    pub messages: usize,
    pub tools: usize,
    /// The body's size, from which tokens are estimated when a server counts none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub author: Author,
    pub content: Content,
    pub wire: Wire,
    /// What the reply did that it was asked not to, for people to read.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// A user message with which the program answers a reply that broke the call style.
    #[serde(skip_serializing_if = "is_default")]
    pub reminder: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setback {
    pub failure: Failure,
    pub recovery: Recovery,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recovery {
    GiveUp,
    RetryAfterMs(u32),
    Adapt(Quirk),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Start,
    /// The arguments of `create`, as their difference from the ones before.
    Create {
        arguments: Diff,
        mistakes: Vec<String>,
    },
    Execute {
        call: Call,
        result: Arc<ToolResult>,
    },
    Print(String),
    End {
        exit: Exit,
        mistakes: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Returned,
    /// With its traceback.
    Raised(String),
    TurnLimit,
}
