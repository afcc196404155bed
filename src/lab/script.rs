//! Replies written in advance that stand in for a model. The tools still really run.

use crate::json::{Json, Value, is_default};
use crate::protocol::{Call, Content};
use crate::tools::{Fault, ToolResult};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptReply {
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<ScriptCall>,
    /// The author expects a tool to have failed just before this reply.
    #[serde(skip_serializing_if = "is_default")]
    pub after_error: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptCall {
    pub name: String,
    /// An object, or a string that is sent as it is, to show broken JSON.
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: Value,
}

impl ScriptReply {
    /// `results` are all of the run's so far; the last `fresh` of them came since the previous reply.
    pub fn play(&self, results: &[(&str, &ToolResult)], fresh: usize) -> Result<Content, String> {
        // A refused call is the author's own doing. Any other failure would make the script's words untrue.
        let is_surprise = |result: &ToolResult| result.fault.is_some_and(|fault| fault != Fault::Refused);
        if !self.after_error
            && let Some((tool, result)) = results.iter().rev().take(fresh).rfind(|(_, result)| is_surprise(result))
        {
            return Err(format!(
                "{tool} failed, and a script cannot react to that. {}",
                result.value()["error"].text()
            ));
        }
        let mut calls = Vec::new();
        for call in &self.calls {
            let mut arguments = if call.arguments.is_null() {
                crate::object! {}
            } else {
                call.arguments.clone()
            };
            fill_value(&mut arguments, results)?;
            calls.push(Call::new("", &call.name, arguments.plain()));
        }
        Ok(Content { text: fill(&self.text, results)?, calls, ..Content::default() })
    }
}

fn fill_value(value: &mut Value, results: &[(&str, &ToolResult)]) -> Result<(), String> {
    match value {
        Value::String(text) => fill(text, results).map(|filled| *text = filled),
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill_value(item, results)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| fill_value(field, results)),
        _ => Ok(()),
    }
}

/// Replaces {1} and {2.date}. Other braces, and braces inside a result, stay as they are.
fn fill(template: &str, results: &[(&str, &ToolResult)]) -> Result<String, String> {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or("").to_string();
    for piece in pieces {
        let placeholder = piece.split_once('}').and_then(|(inside, rest)| {
            let mut path = inside.split('.');
            Some((inside, path.next()?.parse::<usize>().ok()?, path, rest))
        });
        let Some((inside, number, mut path, rest)) = placeholder else {
            text += "{";
            text += piece;
            continue;
        };
        let whole = number.checked_sub(1).and_then(|position| results.get(position)).map(|(_, result)| result.value());
        let found = whole.as_ref().and_then(|whole| {
            path.try_fold(whole, |value, step| {
                value.get(step).or(step.parse().ok().and_then(|at: usize| value.get(at)))
            })
        });
        match found.ok_or_else(|| format!("It uses {{{inside}}}, which no tool result holds."))? {
            Value::Null => text += "not available",
            value => text += &value.plain(),
        }
        text += rest;
        crate::limits::REPLY.check(text.len())?;
    }
    Ok(text)
}
