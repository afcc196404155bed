//! A lab's checks: whether a run passes one, and what it asks in words.

use super::mentions::{self, Meaning, Mention};
use super::transcript;
use crate::json::{Json, Value};
use crate::protocol::Call;
use crate::run::{Run, Settings, react};

pub fn passes(run: &Run, check: &Value) -> bool {
    let mut calls = run
        .turns()
        .flat_map(|(row, turn)| turn.calls().map(move |(call, _)| (row, call)))
        .filter(|(row, call)| !react::is_finish(&row.settings, call))
        .peekable();
    let no_call = check["no_call"].as_bool().is_none_or(|wanted| wanted == calls.peek().is_none());
    let called = check["called"].as_str().is_none_or(|tool| {
        calls.any(|(row, call)| {
            let given = match react::dispatch(&row.settings.lab, &row.settings.tools, &call) {
                Ok(react::Action::Run(job)) => job.arguments,
                _ => call.sendable_arguments(),
            };
            is_call_of(&row.settings, &call, tool)
                && check["arguments"].fields().all(|(name, wanted)| is_same(&given[name], wanted))
        })
    });
    let answer = transcript::answer(run).unwrap_or_default();
    no_call && called && check["answer_contains"].as_str().is_none_or(|wanted| contains(&answer, wanted))
}

/// A number must be there as that number, in any spelling. Other text is matched as it is, in any letter case.
pub fn contains(answer: &str, wanted: &str) -> bool {
    let Some(number) = as_number(wanted.trim()) else { return answer.to_lowercase().contains(&wanted.to_lowercase()) };
    // At the very start, the 42 of "42. That is all" would be taken for the number of a list item.
    mentions::find(&format!("= {answer}")).iter().any(|mention| match &mention.value {
        Meaning::Number(readings) => (readings[0].0 - number).abs() <= number.abs() * f64::EPSILON * 2.0,
        Meaning::Date(dates) => dates.iter().flatten().any(|part| *part > 0 && f64::from(*part) == number),
        _ => false,
    })
}

/// None unless the whole text is one number. An id such as 007 is text.
fn as_number(text: &str) -> Option<f64> {
    match &mentions::find(text)[..] {
        [Mention { range, value: Meaning::Number(readings) }]
            if range.len() == text.len() && !glassloop_number::is_id(text) =>
        {
            Some(readings[0].0)
        }
        _ => None,
    }
}

/// A check means the tool with that original name, or else the one that was given it. A model can call that tool only
/// by the name that it was offered under: a name that it made up reaches nothing.
fn is_call_of(settings: &Settings, call: &Call, tool: &str) -> bool {
    let by_id = settings.tools.iter().find(|own| own.id() == tool);
    let meant = by_id.or_else(|| settings.tools.iter().find(|own| own.name == tool));
    meant.is_some_and(|meant| meant.name == react::tool_name(settings, call))
}

/// Letter case and the spelling of a number do not count.
fn is_same(given: &Value, wanted: &Value) -> bool {
    match (given, wanted) {
        (Value::String(given), Value::String(wanted)) => given.trim().to_lowercase() == wanted.trim().to_lowercase(),
        (Value::Number(_), Value::Number(_)) => given.as_f64() == wanted.as_f64(),
        (Value::Array(given), Value::Array(wanted)) => {
            given.len() == wanted.len() && given.iter().zip(wanted).all(|(given, wanted)| is_same(given, wanted))
        }
        (Value::Object(given), Value::Object(wanted)) => {
            given.len() == wanted.len()
                && wanted.iter().all(|(key, wanted)| given.get(key).is_some_and(|given| is_same(given, wanted)))
        }
        _ => given == wanted,
    }
}

/// A check in words.
pub fn describe(check: &Value) -> String {
    let with = check.get("arguments").map(|arguments| format!(" with {arguments}")).unwrap_or_default();
    let parts = [
        check["called"].as_str().map(|tool| format!("{tool} is called{with}")),
        check["no_call"].as_bool().map(|none| if none { "no tool is called" } else { "some tool is called" }.into()),
        check.get("answer_contains").map(|words| format!("the answer contains {words}")),
    ];
    let question = check.get("question").map(|number| format!("for question {number}, ")).unwrap_or_default();
    question + &parts.into_iter().flatten().collect::<Vec<_>>().join(" and ")
}
