//! The built-in tools: what the model is told about each, and what a result is. Their I/O is in `browser`.

pub mod calculate;
pub mod clock;
pub mod forecast;
pub mod open_meteo;
pub mod practice;
pub mod samples;
pub mod search;
pub mod sql;
pub mod toolset;
pub mod weather;

use crate::json::{self, Json, Value, is_default};
use crate::protocol::Call;
use crate::words::excerpt;
use crate::{limits, object, schema};
use serde::{Deserialize, Serialize};

pub static BUILT_IN: [BuiltIn; 8] = [
    clock::TOOL,
    weather::TOOL,
    forecast::TOOL,
    calculate::TOOL,
    search::TOOL,
    sql::TOOL,
    practice::QUERY_DATA,
    practice::CURRENT_WEATHER,
];

pub struct BuiltIn {
    pub name: &'static str,
    description: &'static str,
    /// The schema's `properties`, as JSON. A parameter without a `default` is required.
    parameters: &'static str,
    /// Fills the "try it" form.
    pub example: &'static str,
}

pub fn find(name: &str) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|tool| tool.name == name)
}

impl BuiltIn {
    pub fn spec(&self) -> ToolSpec {
        ToolSpec::new(self.name, self.description, json::parse(self.parameters).unwrap_or_default())
    }
}

/// A tool as the model sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    #[serde(skip_serializing_if = "is_default")]
    pub strict: bool,
    /// The lab's own name for it, if the model is told another.
    #[serde(skip_serializing_if = "is_default")]
    pub renamed_from: String,
    #[serde(skip_serializing_if = "is_default")]
    pub runs: Runs,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runs {
    #[default]
    BuiltIn,
    Python,
    FixedText(String),
    /// A person types the result.
    Person,
}

impl ToolSpec {
    pub fn new(name: &str, description: &str, properties: Value) -> Self {
        let needed = properties.fields().filter(|(_, rule)| rule.get("default").is_none());
        let required: Vec<Value> = needed.map(|(key, _)| key.as_str().into()).collect();
        let parameters =
            object! {"type": "object", "properties": properties, "required": required, "additionalProperties": false};
        Self { name: name.into(), description: description.into(), parameters, ..Self::default() }
    }

    pub fn id(&self) -> &str {
        if self.renamed_from.is_empty() { &self.name } else { &self.renamed_from }
    }

    pub fn properties(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.parameters["properties"].fields()
    }

    /// A schema that is not simple is judged here only as far as wanting an object. The driver must do the rest.
    pub fn check(&self, arguments: &Value) -> Result<(), String> {
        let mut rules = if schema::is_simple(&self.parameters) {
            self.parameters.clone()
        } else {
            object! {"additionalProperties": true}
        };
        rules.set("type", "object".into());
        if rules["additionalProperties"].is_null() {
            rules.set("additionalProperties", false.into());
        }
        schema::check(&rules, arguments, "argument").map_err(|mismatch| mismatch.message)
    }
}

/// A call that has passed every check.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub tool: ToolSpec,
    pub arguments: Value,
}

impl Job {
    /// The one gate between what a model asks for and what runs. The error is for the model to read.
    pub fn admit(offered: &[ToolSpec], call: &Call) -> Result<Self, String> {
        if !call.fault.is_empty() {
            return Err(call.fault.clone());
        }
        let Some(tool) = offered.iter().find(|tool| tool.name == call.name) else {
            let names: Vec<&str> = offered.iter().map(|tool| tool.name.as_str()).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(format!("Unknown tool \"{}\". Available tools: {names}.", excerpt(&call.name, 80)));
        };
        let arguments = call.parse_arguments().map_err(|reason| {
            format!("The arguments are not valid JSON ({reason}). They were: {}", excerpt(&call.arguments, 300))
        })?;
        tool.check(&arguments)?;
        Ok(Self { tool: tool.clone(), arguments })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The call did not pass the checks, so nothing ran.
    Refused,
    Failed,
    TimedOut,
    /// The tool's service is down or out of quota.
    Unavailable,
    Stopped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolResult {
    /// Exactly what the model is sent.
    pub content: String,
    pub is_json: bool,
    pub fault: Option<Fault>,
    /// How long the tool ran, if it did.
    pub ms: Option<u32>,
    /// For people only, such as which place was picked.
    #[serde(skip_serializing_if = "is_default")]
    pub note: String,
    #[serde(skip_serializing_if = "is_default")]
    pub cached: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub sample: bool,
    /// What Python printed, and its traceback. For people only.
    #[serde(skip_serializing_if = "is_default")]
    pub output: String,
    /// A person wrote it in place of what the tool gives.
    #[serde(skip_serializing_if = "is_default")]
    pub made_up: bool,
}

impl ToolResult {
    /// A string is sent as it is, anything else as JSON.
    pub fn ok(value: Value) -> Self {
        let is_json = !value.is_string();
        let content = if is_json { json::write(&value) } else { value.plain() };
        match limits::TOOL_RESULT.check(content.len()) {
            Ok(()) => Self { content, is_json, ..Self::default() },
            Err(refusal) => Self::error(Fault::Failed, &refusal),
        }
    }

    /// From JSON text that a worker wrote, which is sent as it is.
    pub fn from_json(text: &str) -> Self {
        match limits::TOOL_RESULT.check(text.len()) {
            Ok(()) => Self { content: text.into(), is_json: true, ..Self::default() },
            Err(refusal) => Self::error(Fault::Failed, &refusal),
        }
    }

    pub fn by_person(text: &str) -> Self {
        let is_json = json::parse(text).is_ok_and(|value| value.is_object() || value.is_array());
        Self { made_up: true, ..if is_json { Self::from_json(text) } else { Self::ok(text.into()) } }
    }

    pub fn error(fault: Fault, message: &str) -> Self {
        let content = json::write(&object! {"error": excerpt(message, 2000)});
        Self { content, is_json: true, fault: Some(fault), ..Self::default() }
    }

    pub fn of(outcome: Result<Value, String>) -> Self {
        outcome.map_or_else(|message| Self::error(Fault::Failed, &message), Self::ok)
    }

    pub fn timed_out(tool: &str, seconds: f64) -> Self {
        let seconds = Value::from(seconds).to_string();
        Self::error(Fault::TimedOut, &format!("{tool} timed out after {} s.", seconds.trim_end_matches(".0")))
    }

    pub fn value(&self) -> Value {
        self.is_json.then(|| json::parse(&self.content).ok()).flatten().unwrap_or_else(|| self.content.as_str().into())
    }
}
