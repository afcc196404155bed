//! Writes a lab file that reads well.

use super::Lab;
use crate::json::{Json, Value};
use toml_writer::{ToTomlKey, ToTomlValue};

impl Lab {
    /// Refuses a file that could not be opened again.
    pub fn to_toml(&self) -> Result<String, String> {
        let lab = self.to_value();
        let is_section = |value: &Value| value.is_object() || value[0].is_object();
        let mut text = settings(lab.fields().filter(|(_, value)| !is_section(value)));
        for (key, value) in lab.fields() {
            if key == "tool" {
                text.extend(
                    value
                        .fields()
                        .map(|(id, tool)| format!("\n[tool.{}]\n{}", id.to_toml_key(), settings(tool.fields()))),
                );
            } else if value.is_object() {
                text += &format!("\n[{key}]\n{}", settings(value.fields()));
            }
            for section in value.items().iter().filter(|item| item.is_object()) {
                text += &format!("\n[[{key}]]\n{}", settings(section.fields()));
            }
        }
        Self::from_toml(&text)?;
        Ok(text)
    }
}

fn settings<'a>(fields: impl Iterator<Item = (&'a String, &'a Value)>) -> String {
    fields.map(|(key, value)| format!("{} = {}\n", key.to_toml_key(), inline(value))).collect()
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_toml_value(),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| format!("{} = {}", key.to_toml_key(), inline(value)));
            format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
