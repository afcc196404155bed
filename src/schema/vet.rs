//! The mistakes that people make in a schema of their own. Each would make every call fail.

use crate::json::{Json, Value};
use crate::words::excerpt;

const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];
/// Keywords that bring in arguments from elsewhere than `properties`.
const COMPOSING: [&str; 6] = ["$ref", "allOf", "anyOf", "oneOf", "patternProperties", "if"];
/// What else a schema with no arguments may say, with text, a number, a list or a switch as its value.
const PLAIN: [&str; 9] =
    ["type", "title", "description", "required", "examples", "minProperties", "maxProperties", "$schema", "$id"];

/// Checks a tool's schema for its arguments.
pub fn vet(schema: &Value) -> Result<(), String> {
    let is_open = COMPOSING.iter().any(|keyword| schema.get(keyword).is_some())
        || schema.get("additionalProperties").is_some_and(|rule| *rule != false);
    let is_stray = |(key, value): &(&String, &Value)| {
        *key != "additionalProperties" && (value.is_object() || !PLAIN.contains(&key.as_str()))
    };
    if !is_open
        && schema.get("properties").is_none()
        && let Some((key, _)) = schema.fields().find(is_stray)
    {
        return Err(format!(
            "Arguments go inside \"properties\": {{\"type\": \"object\", \"properties\": {{\"{}\": {{\"type\": \"string\"}}}}}}.",
            excerpt(key, 60)
        ));
    }
    vet_rule(schema, "the schema")?;
    match schema["required"].items().iter().find(|name| !is_open && schema["properties"].get(name.text()).is_none()) {
        Some(name) => Err(format!("\"required\" names {name}, which is not in \"properties\".")),
        None => Ok(()),
    }
}

fn vet_rule(rule: &Value, subject: &str) -> Result<(), String> {
    if !rule.is_object() && !rule.is_boolean() {
        return Err(format!("The rule for {subject} must be an object, such as {{\"type\": \"string\"}}."));
    }
    let types = rule.get("type").map(|one| one.as_array().map_or(std::slice::from_ref(one), Vec::as_slice));
    if let Some(unknown) = types.into_iter().flatten().find(|name| !TYPES.contains(&name.text())) {
        return Err(format!(
            "The type of {subject} is {}, which JSON Schema does not have. Use one of: {}.",
            excerpt(&unknown.to_string(), 60),
            TYPES.join(", ")
        ));
    }
    if rule
        .get("required")
        .is_some_and(|names| !names.as_array().is_some_and(|names| names.iter().all(Value::is_string)))
    {
        return Err(format!("In {subject}: \"required\" must be a list of names, beside \"properties\"."));
    }
    for keyword in ["properties", "$defs", "definitions"] {
        if rule.get(keyword).is_some_and(|rules| !rules.is_object()) {
            return Err(format!("In {subject}: \"{keyword}\" must be an object, with one rule for each name."));
        }
        for (name, inner) in rule[keyword].fields() {
            vet_rule(inner, &format!("\"{}\"", excerpt(name, 60)))?;
        }
    }
    let single =
        ["items", "additionalProperties"].into_iter().map(|keyword| &rule[keyword]).filter(|inner| inner.is_object());
    let listed = ["allOf", "anyOf", "oneOf", "prefixItems"].into_iter().flat_map(|keyword| rule[keyword].items());
    single.chain(listed).try_for_each(|inner| vet_rule(inner, subject))
}
