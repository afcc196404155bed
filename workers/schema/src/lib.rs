//! Checks arguments against a JSON Schema that a user pasted. The validator is large and a pattern can be slow, so it
//! lives in a worker that loads only for schemas that the page's own small check cannot judge.

use serde_json::Value;
use wasm_bindgen::prelude::wasm_bindgen;

/// Takes `{"schema", "arguments"}`, and gives `{}` or `{"error"}`. Without arguments it checks the schema alone.
#[wasm_bindgen]
pub fn handle(request: &str) -> String {
    let mut request: Value = serde_json::from_str(request).unwrap_or_default();
    let schema = request.get_mut("schema").map(Value::take).unwrap_or_default();
    let outcome = match request.get("arguments") {
        Some(arguments) => check(schema, arguments),
        None => validator(schema).map(drop),
    };
    match outcome {
        Ok(()) => "{}".into(),
        Err(error) => serde_json::json!({ "error": error }).to_string(),
    }
}

pub fn check(schema: Value, arguments: &Value) -> Result<(), String> {
    validator(schema)?.validate(arguments).map_err(|error| {
        match error.instance_path().to_string().trim_start_matches('/') {
            "" => format!("The arguments do not fit the schema: {error}."),
            path => format!("The argument \"{}\" does not fit the schema: {error}.", path.replace('/', ".")),
        }
    })
}

fn validator(mut schema: Value) -> Result<jsonschema::Validator, String> {
    if let Some(rules) = schema.as_object_mut().filter(|rules| !rules.contains_key("additionalProperties")) {
        // An unknown key is an error unless the schema allows it. Older drafts lack this keyword.
        let is_old = rules.get("$schema").and_then(Value::as_str).is_some_and(|draft| draft.contains("draft-0"));
        rules.entry(if is_old { "additionalProperties" } else { "unevaluatedProperties" }).or_insert(false.into());
    }
    let validator = jsonschema::options().should_validate_formats(true).build(&schema);
    validator.map_err(|error| format!("The tool's schema is not valid: {error}."))
}
