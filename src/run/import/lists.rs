//! Finds the lists of messages in a pasted text, among a notebook's labels and code.

use crate::json::{self, Value};
use crate::run::literal;
use serde::de::IgnoredAny;

/// More would be too many to choose from.
const MOST_LISTS: usize = 1000;

/// Each is a list, or an object with `messages`. There is at least one.
pub fn find(text: &str) -> Result<Vec<Value>, String> {
    let start = next_start(text).or(text.find(['[', '{']));
    let mut rest = &text[start.ok_or("There is no list in it. Paste the messages with their square brackets.")?..];
    let (mut lists, mut loose) = (Vec::new(), Vec::new());
    loop {
        let (value, after) = read(rest).map_err(|reason| {
            let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
            format!("What starts in line {line} is neither JSON nor a Python list: {reason}")
        })?;
        if !is_list(&value) {
            // Messages that were printed one by one.
            loose.push(value);
        } else {
            lists.extend((!loose.is_empty()).then(|| Value::from(std::mem::take(&mut loose))));
            match value {
                Value::Array(items) if !items.is_empty() && items.iter().all(is_list) => lists.extend(items),
                list => lists.push(list),
            }
        }
        if lists.len() > MOST_LISTS {
            return Err(format!("It holds more than {MOST_LISTS} lists. Paste fewer."));
        }
        let Some(start) = next_start(after) else { break };
        rest = &after[start..];
    }
    lists.extend((!loose.is_empty()).then(|| Value::from(loose)));
    Ok(lists)
}

/// A pair such as `("user", "Hi")` is a message.
fn is_list(value: &Value) -> bool {
    value["messages"].is_array() || value.is_array() && !value[0].is_string()
}

/// The value that the text starts with, and what follows it.
fn read(text: &str) -> Result<(Value, &str), String> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    if let Some(Ok(_)) = values.next() {
        let (value, rest) = text.split_at(values.byte_offset());
        return Ok((json::parse(value)?, rest));
    }
    literal::printed(text)
}

/// Where a message or a list of them starts. A label such as `[3]:` and an index such as `[-1]` are passed over.
fn next_start(text: &str) -> Option<usize> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(['[', '{', '(']).find_map(|(at, bracket)| {
        let inside = text[at + 1..].trim_start();
        match bracket {
            "{" => inside.starts_with(['"', '\'']).then_some(at),
            "[" => inside.trim_start_matches(is_name).starts_with(['{', '[', '(']).then_some(at),
            _ => text[..at].ends_with("Message").then(|| text[..at].trim_end_matches(is_name).len()),
        }
    })
}
