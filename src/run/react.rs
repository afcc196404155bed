//! The react style: one tool, `act`, through which the model thinks, picks an action and finishes.

use super::{Settings, Turn};
use crate::json::{Json, Value};
use crate::lab::{CallStyle, Lab};
use crate::protocol::Call;
use crate::tools::{Job, ToolResult, ToolSpec};
use crate::{object, schema};

pub const REMINDER: &str =
    "Reply by calling the act tool. When you have the answer, use the action finish with the answer as action_input.";
const FINISH: &str = "finish";

pub enum Action {
    Run(Job),
    Finish(ToolResult),
}

/// A tool's only parameter, if the tool can be an action: it has just one, and is not named as the style's own action is.
pub fn sole_parameter(tool: &ToolSpec) -> Option<(&String, &Value)> {
    tool.properties().next().filter(|_| tool.properties().count() == 1 && tool.name != FINISH)
}

pub fn act(lab: &Lab, tools: &[ToolSpec]) -> ToolSpec {
    let mut description =
        "Take one step towards the answer. Its result comes back as an observation. Actions:".to_string();
    let mut actions: Vec<Value> = Vec::new();
    for (tool, (name, rule)) in tools.iter().filter_map(|tool| Some((tool, sole_parameter(tool)?))) {
        description +=
            &format!("\n- {}: {} Input: {name}. {}", tool.name, tool.description, rule["description"].text());
        actions.push(tool.name.as_str().into());
    }
    description += "\n- finish: End the task. Input: the final answer.";
    actions.push(FINISH.into());
    let text = |about: &str| object! {"type": "string", "description": about};
    // A model writes fields in this order, so its thought comes before its choice.
    let properties = object! {
        "thought": lab.thought.then(|| text("What you know so far, and what you need next.")),
        "action": object! {"type": "string", "enum": actions},
        "action_input": text("The action's input."),
    };
    ToolSpec { strict: true, ..ToolSpec::new("act", &description, properties) }
}

/// What a call asks for, in any style.
pub fn dispatch(lab: &Lab, tools: &[ToolSpec], call: &Call) -> Result<Action, String> {
    if lab.call_style != CallStyle::React {
        return Job::admit(tools, call).map(Action::Run);
    }
    let step = Job::admit(&[act(lab, tools)], call)?.arguments;
    let (action, input) = (step["action"].text(), step["action_input"].text());
    let mut arguments = object! {};
    match tools.iter().find(|tool| tool.name == action).and_then(sole_parameter) {
        Some((name, rule)) => arguments.set(name, schema::read_as(rule, input)),
        None if input.trim().is_empty() => {
            return Err("finish needs the answer as action_input, which is blank.".into());
        }
        None => return Ok(Action::Finish(ToolResult::ok(object! {"answer": input}))),
    }
    Job::admit(tools, &Call::new("", action, arguments.plain())).map(Action::Run)
}

/// Whether a call is the react style's own `finish`. In the other styles a lab may have a tool of that name.
pub fn is_finish(settings: &Settings, call: &Call) -> bool {
    settings.lab.call_style == CallStyle::React && tool_name(settings, call) == FINISH
}

/// The answer of a successful `finish` in this turn.
pub fn answer(settings: &Settings, turn: &Turn) -> Option<String> {
    turn.calls().filter(|_| settings.lab.call_style == CallStyle::React).find_map(|(call, result)| {
        let result = result.filter(|result| result.fault.is_none() && call.sendable_arguments()["action"] == FINISH)?;
        Some(result.value()["answer"].plain())
    })
}

/// The answer of a `finish` that would succeed. A student's loop handles that action itself, so it has no result.
pub fn asked_answer(settings: &Settings, turn: &Turn) -> Option<String> {
    turn.calls().find_map(|(call, _)| match dispatch(&settings.lab, &settings.tools, &call) {
        Ok(Action::Finish(result)) => Some(result.value()["answer"].plain()),
        _ => None,
    })
}

/// The tool that a call runs: in the react style, its action.
pub fn tool_name(settings: &Settings, call: &Call) -> String {
    let action = (settings.lab.call_style == CallStyle::React).then(|| call.sendable_arguments()["action"].plain());
    action.filter(|action| !action.is_empty()).unwrap_or_else(|| call.name.clone())
}
