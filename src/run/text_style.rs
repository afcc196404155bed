//! The text style: no `tools` field. The system prompt describes the tools, and calls and results are plain text.

use super::literal;
use crate::json::{self, Json, Value};
use crate::limits;
use crate::object;
use crate::protocol::{Call, Message};
use crate::tools::{ToolResult, ToolSpec};
use crate::words::count;
use std::borrow::Cow;

pub const TOOL_PROMPT: &str = "You can use these tools:
{tools}

To use one, reply with only the call, written as in Python: name(\"value\"). Then stop. \
The next message starts with \"Tool result:\" and gives its result. Then answer in plain words.";

pub(super) fn describe(template: &str, tools: &[ToolSpec]) -> String {
    let line = |tool: &ToolSpec| {
        let names: Vec<&str> = tool.properties().map(|(name, _)| name.as_str()).collect();
        let notes = tool.properties().map(|(name, rule)| {
            let options = rule.get("enum").map(|options| format!(" One of {options}.")).unwrap_or_default();
            format!("\n    {name}: {}{options}", rule["description"].text())
        });
        format!("- {}({}): {}{}", tool.name, names.join(", "), tool.description, notes.collect::<String>())
    };
    template.replace("{tools}", &tools.iter().map(line).collect::<Vec<_>>().join("\n"))
}

/// A call as Python would spell it.
pub fn spell(call: &Call) -> String {
    let arguments = match call.parse_arguments() {
        Ok(Value::Object(fields)) => {
            fields.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", ")
        }
        _ => call.arguments.clone(),
    };
    format!("{}({arguments})", call.name)
}

/// A reply's text followed by its calls, one a line.
pub fn with_calls<'a>(text: &str, calls: impl Iterator<Item = &'a Call>) -> String {
    calls.fold(text.to_string(), |text, call| format!("{text}\n{}", spell(call))).trim().into()
}

pub fn results<'a>(results: &[(Call, Cow<ToolResult>)]) -> Message<'a> {
    let lines: Vec<String> = results.iter().map(|(_, result)| format!("Tool result: {}", result.content)).collect();
    Message::User(lines.join("\n").into())
}

/// The calls written in a reply. One inside a sentence counts only if `is_new`, because a final answer often quotes
/// the call that it rests on.
pub fn find_calls(text: &str, tools: &[ToolSpec], is_new: &dyn Fn(&Call) -> bool) -> Vec<Call> {
    let blocks = text.split("<tool_call>").skip(1).take(limits::CALLS + 1);
    let tagged: Vec<Call> = blocks.flat_map(|block| tagged_calls(block, tools)).collect();
    if tagged.is_empty() { python_calls(text, tools, is_new) } else { tagged }
}

/// Many models are trained to write JSON between these tags, and do so whatever the prompt asks for.
fn tagged_calls(block: &str, tools: &[ToolSpec]) -> Vec<Call> {
    let inside = block.split("</tool_call>").next().unwrap_or(block).trim();
    if !inside.starts_with('{') && !inside.starts_with("<function") {
        return python_calls(inside, tools, &|_| false);
    }
    let call = json::parse(inside).unwrap_or_default();
    vec![match call["name"].as_str() {
        Some(name) => Call::new("", name, call.get("arguments").unwrap_or(&call["parameters"]).plain()),
        None => unreadable("tool_call", "write it as in Python: name(\"value\")."),
    }]
}

fn unreadable(name: &str, reason: &str) -> Call {
    Call { fault: format!("The call cannot be read: {reason}"), ..Call::new("", name, String::new()) }
}

fn python_calls(text: &str, tools: &[ToolSpec], is_new: &dyn Fn(&Call) -> bool) -> Vec<Call> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_decoration = |c: char| c.is_whitespace() || "`*->[].,;".contains(c);
    let start = text.len() - text.trim_start_matches(is_decoration).len();
    let mut calls = Vec::new();
    // A failed parse may read to the end of the text, so their number is bounded.
    let (mut position, mut failures) = (0, 0);
    while let Some(bracket) = text[position..].find('(').map(|found| position + found)
        && calls.len().max(failures) <= limits::CALLS
    {
        // A tool's name may hold a hyphen, which otherwise is a list's bullet.
        let leads = tools.iter().filter_map(|tool| text[..bracket].strip_suffix(tool.name.as_str()));
        let before = leads.filter(|lead| !lead.ends_with(is_name)).min_by_key(|lead| lead.len());
        let before = before.unwrap_or_else(|| text[..bracket].trim_end_matches(is_name));
        let name = &text[before.len()..bracket];
        position = bracket + 1;
        let tool = tools.iter().find(|tool| tool.name == name);
        // An unknown name is a call only when it is the whole reply: code in an answer is not.
        let opens_reply = || !name.is_empty() && before.len() <= start && !before.contains("```");
        if tool.is_none() && !opens_reply() {
            continue;
        }
        let lead = before.trim_end_matches(|c| c != '\n' && is_decoration(c));
        let opens_line = lead.is_empty() || lead.ends_with(['\n', ':']) || !calls.is_empty() && lead.ends_with(')');
        let parsed = literal::arguments(&text[position..]);
        let rest = parsed.as_ref().map_or("", |(_, rest)| rest);
        let after = rest.trim_start_matches(|c| c != '\n' && is_decoration(c));
        let ends_line =
            after.is_empty() || after.starts_with('\n') || tools.iter().any(|tool| after.starts_with(&tool.name));
        let counts = match (tool, &parsed) {
            (None, Ok(_)) => rest.trim_start_matches(is_decoration).is_empty(),
            (None, Err(_)) => false,
            (Some(_), Ok((arguments, _))) => {
                opens_line && ends_line
                    || bind(tool, arguments.clone()).is_ok_and(|bound| is_new(&Call::new("", name, bound.plain())))
            }
            // A list of the tools, such as "get_weather(city): gives ...", is no failed call.
            (Some(_), Err(_)) => opens_line && !text[position..].lines().next().is_some_and(|line| line.contains("):")),
        };
        if parsed.is_ok() {
            position = text.len() - rest.len();
        } else {
            failures += 1;
        }
        if counts {
            calls.push(match parsed.and_then(|(arguments, _)| bind(tool, arguments)) {
                Ok(arguments) => Call::new("", name, arguments.plain()),
                Err(reason) => unreadable(name, &reason),
            });
        }
    }
    calls
}

/// Gives positional arguments their parameters' names.
fn bind(tool: Option<&ToolSpec>, arguments: Vec<literal::Argument>) -> Result<Value, String> {
    let mut bound = object! {};
    let Some(tool) = tool else { return Ok(bound) };
    for (position, (keyword, value)) in arguments.into_iter().enumerate() {
        let name = keyword.or_else(|| Some(tool.properties().nth(position)?.0.clone()));
        let name =
            name.ok_or_else(|| format!("{} takes {}.", tool.name, count(tool.properties().count(), "argument")))?;
        if bound.get(&name).is_some() {
            return Err(format!("{name} is given twice."));
        }
        bound.set(&name, value);
    }
    Ok(bound)
}
