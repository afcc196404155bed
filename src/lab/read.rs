//! Reads a lab file. Every fault is reported with its line.

use super::Lab;
use crate::json::{self, Json, Value};
use crate::limits;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

impl Lab {
    pub fn from_toml(text: &str) -> Result<Self, String> {
        limits::LAB_FILE.check(text.len())?;
        // TOML keeps the carriage returns inside multi-line strings, and they would reach the model.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let line_at = |offset: usize| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        let table = DeTable::parse(&text).map_err(|error| {
            let line = line_at(error.span().map_or(0, |span| span.start));
            let source = text.lines().nth(line - 1).unwrap_or("");
            // The rest of the line might be a key.
            let setting =
                source.split_once('=').map(|(name, _)| format!(" at \"{}\"", name.trim())).unwrap_or_default();
            format!("Line {line}: not valid TOML{}: {}.", crate::words::excerpt(&setting, 60), error.message())
        })?;
        let root = DeValue::Table(table.into_inner());
        Self::from_value(to_json(&root))
            .and_then(|lab| lab.check_experiment().map(|()| lab))
            .map_err(|fault| format!("Line {}: {}", line_at(locate(&root, &fault.path)), fault.message))
    }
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
