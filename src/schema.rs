//! The part of JSON Schema that built-in tools and the lab file use, with messages meant for people and models.
//! A full validator would double the first page's size.

mod vet;

pub use vet::vet;

use crate::json::{self, Json, Value};
use crate::words::excerpt;

#[derive(Debug)]
pub struct Mismatch {
    /// Keys and list positions from the top to the offending value.
    pub path: Vec<String>,
    pub message: String,
}

pub fn fault(path: &[&str], message: impl Into<String>) -> Mismatch {
    Mismatch { path: path.iter().map(|step| step.to_string()).collect(), message: message.into() }
}

/// `noun` is what a key is called in messages: "argument" or "setting".
pub fn check(schema: &Value, value: &Value, noun: &str) -> Result<(), Mismatch> {
    let mut path = Vec::new();
    check_at(schema, value, noun, &mut path).map_err(|message| Mismatch { path, message })
}

/// Whether `check` understands all of a schema.
pub fn is_simple(schema: &Value) -> bool {
    let is_type = |name: &&str| ["string", "number", "integer", "boolean", "array", "object", "null"].contains(name);
    schema.is_object()
        && schema.fields().all(|(keyword, value)| match keyword.as_str() {
            "description" | "title" | "default" | "examples" => true,
            "type" => !types(schema).is_empty() && types(schema).iter().all(is_type),
            "minimum" | "maximum" => value.is_number(),
            "minItems" => value.is_u64(),
            "required" | "enum" => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
            "properties" => value.is_object() && value.fields().all(|(_, rule)| is_simple(rule)),
            "additionalProperties" => value.is_boolean() || is_simple(value),
            "items" => is_simple(value),
            _ => false,
        })
}

/// The JSON types that a schema allows.
pub fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::String(one) => vec![one],
        several => several.items().iter().map(Json::text).collect(),
    }
}

/// Reads text from a form field, or a ReAct action's input, as the type that the schema asks for.
/// Text that is not of that type stays text, for `check` to name.
pub fn read_as(schema: &Value, text: &str) -> Value {
    let types = types(schema);
    if types.is_empty() || types.contains(&"string") {
        return text.into();
    }
    json::parse(text).unwrap_or_else(|_| text.into())
}

/// On failure `path` is left pointing at the fault.
fn check_at(schema: &Value, value: &Value, noun: &str, path: &mut Vec<String>) -> Result<(), String> {
    if let Some(wanted) = unmet(schema, value) {
        let subject =
            if path.is_empty() { format!("The {noun}s") } else { format!("The {noun} \"{}\"", path.join(".")) };
        return Err(format!("{subject} must be {wanted}, not {}.", describe(value)));
    }
    for (key, field) in value.fields() {
        path.push(key.clone());
        let rule = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
        if *rule == Value::Bool(false) {
            let known: Vec<&str> = schema["properties"].fields().map(|(key, _)| key.as_str()).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(format!("Unknown {noun} \"{}\". Allowed: {known}.", excerpt(&path.join("."), 80)));
        }
        check_at(rule, field, noun, path)?;
        path.pop();
    }
    if value.is_object()
        && let Some(missing) = schema["required"].items().iter().find(|key| value.get(key.text()).is_none())
    {
        let owner = if path.is_empty() { String::new() } else { format!(" from \"{}\"", path.join(".")) };
        return Err(format!("The {noun} {missing} is missing{owner}."));
    }
    for (position, item) in value.items().iter().enumerate() {
        path.push(position.to_string());
        check_at(&schema["items"], item, noun, path)?;
        path.pop();
    }
    Ok(())
}

/// What the value should have been, if it is not.
fn unmet(schema: &Value, value: &Value) -> Option<String> {
    let types = types(schema);
    if !types.is_empty() && !types.iter().any(|name| is_type(value, name)) {
        return Some(types.iter().map(|name| type_name(name)).collect::<Vec<_>>().join(" or "));
    }
    if let Some(options) = schema["enum"].as_array().filter(|options| !options.contains(value)) {
        return Some(format!("one of {}", options.iter().map(json::write).collect::<Vec<_>>().join(", ")));
    }
    if let Value::Number(number) = value {
        // A number too large for a float is past every bound.
        let number = number.as_str().parse().unwrap_or(f64::NAN);
        if schema["minimum"].as_f64().is_some_and(|minimum| number < minimum) {
            return Some(format!("at least {}", schema["minimum"]));
        }
        if schema["maximum"].as_f64().is_some_and(|maximum| number > maximum) {
            return Some(format!("at most {}", schema["maximum"]));
        }
    }
    let fewest = schema["minItems"].as_u64()?;
    (value.as_array()?.len() < fewest as usize).then(|| format!("a list of at least {fewest}"))
}

fn is_type(value: &Value, name: &str) -> bool {
    match name {
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => value.is_null(),
    }
}

fn type_name(name: &str) -> &'static str {
    match name {
        "string" => "a string",
        "number" => "a number",
        "integer" => "an integer",
        "boolean" => "true or false",
        "array" => "a list",
        "object" => "an object",
        _ => "null",
    }
}

fn describe(value: &Value) -> String {
    let kind = match value {
        Value::String(_) => "the string ",
        Value::Number(_) => "the number ",
        Value::Array(_) => "the list ",
        Value::Object(_) => "the object ",
        Value::Null | Value::Bool(_) => "",
    };
    format!("{kind}{}", excerpt(&json::write(value), 60))
}
