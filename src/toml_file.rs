//! Reads TOML as JSON, so that one schema check serves labs, lessons and answer keys. Every fault has its line.

use crate::json::{self, Json, Value};
use crate::schema::{self, Mismatch};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    /// From 1.
    pub line: usize,
    pub message: String,
}

impl From<Mistake> for String {
    fn from(mistake: Mistake) -> Self {
        format!("Line {}: {}", mistake.line, mistake.message)
    }
}

/// Without what only some editors add. TOML keeps carriage returns inside strings, and they would reach the model.
pub fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

pub fn read<T>(text: &str, convert: impl FnOnce(Value) -> Result<T, Mismatch>) -> Result<T, Mistake> {
    let text = clean(text);
    let root = parse(&text)?;
    convert(to_json(&root))
        .map_err(|fault| Mistake { line: line_at(&text, locate(&root, &fault.path)), message: fault.message })
}

/// The value, if it fits the schema in this JSON text.
pub fn checked(schema: &str, value: Value) -> Result<Value, Mismatch> {
    schema::check(&json::parse(schema).unwrap_or_default(), &value, "setting").map(|()| value)
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

fn parse(text: &str) -> Result<DeValue<'_>, Mistake> {
    let table = DeTable::parse(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        let source = text.lines().nth(line - 1).unwrap_or("");
        // The rest of the line might be a key.
        let setting = source.split_once('=').map(|(name, _)| format!(" at \"{}\"", name.trim())).unwrap_or_default();
        let hint = if source.starts_with("```") {
            " Remove the ``` lines around it."
        } else if source.contains(['\u{a0}', '“', '”', '‘', '’']) {
            // A word processor puts these in, and they look right.
            " Look for a curly quote or a no-break space."
        } else if source.contains(['\u{3000}', '＝', '＂', '，']) {
            " Look for a full-width space or sign."
        } else {
            ""
        };
        let setting = crate::words::excerpt(&setting, 60);
        Mistake { line, message: format!("not valid TOML{setting}: {}.{hint}", error.message()) }
    })?;
    Ok(DeValue::Table(table.into_inner()))
}

fn to_json(value: &DeValue) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Integer(number) => match i64::from_str_radix(number.as_str(), number.radix()) {
            Ok(number) => number.into(),
            Err(_) => number.as_str().into(),
        },
        // inf and nan are no JSON numbers. As strings they get the usual message.
        DeValue::Float(number) => {
            json::parse(number.as_str().trim_start_matches('+')).unwrap_or(number.as_str().into())
        }
        DeValue::Datetime(moment) => moment.to_string().into(),
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Table(table) => {
            let mut object = crate::object! {};
            table.iter().for_each(|(key, value)| object.set(key.get_ref(), to_json(value.get_ref())));
            object
        }
    }
}

/// The offset of the deepest part of the path that the file has.
fn locate(root: &DeValue, path: &[String]) -> usize {
    let (mut value, mut offset) = (root, 0);
    for step in path {
        let child: Option<&Spanned<DeValue>> = match value {
            DeValue::Table(table) => table.iter().find(|(key, _)| key.get_ref() == step).map(|(_, child)| child),
            DeValue::Array(items) => step.parse().ok().and_then(|position: usize| items.get(position)),
            _ => None,
        };
        let Some(child) = child else { break };
        (value, offset) = (child.get_ref(), child.span().start);
    }
    offset
}
