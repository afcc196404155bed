//! Gemini's generateContent.

use super::stream::Assembly;
use super::{Call, Cause, Choice, Content, Failure, Format, Message, Prompt, Usage};
use crate::json::{Json, Value};
use crate::object;
use crate::tools::ToolSpec;

pub(super) const FORMAT: Format = Format { fold, is_reply, read };

/// Gemini refuses an unsigned call, except with this stand-in for calls that it did not make.
const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn body(prompt: &Prompt) -> Value {
    let mut contents = Vec::new();
    // Results carry ids only if their calls did.
    let mut has_ids = false;
    for message in &prompt.messages {
        match message {
            Message::User(text) => contents.push(object! {"role": "user", "parts": vec![object! {"text": &**text}]}),
            Message::Assistant { text, calls, replay } => {
                let mut parts = match replay {
                    Some(replay) => parts_of(replay.object).to_vec(),
                    None => foreign_parts(text, calls),
                };
                has_ids = false;
                for (own, call) in parts.iter_mut().filter_map(|part| part.get_mut("functionCall")).zip(calls) {
                    own.set("name", call.name.as_str().into());
                    if own.get("args").is_some_and(|arguments| !arguments.is_object()) {
                        own.set("args", call.sendable_arguments());
                    }
                    if !own["id"].text().is_empty() {
                        own.set("id", call.id.as_str().into());
                        has_ids = true;
                    }
                }
                contents.push(object! {"role": "model", "parts": parts});
            }
            Message::Results(results) => {
                let parts = results.iter().map(|(call, result)| {
                    let response = if result.fault.is_some() {
                        result.value()
                    } else {
                        object! {"output": result.value()}
                    };
                    let id = has_ids.then_some(&*call.id);
                    object! {"functionResponse": object! {"id": id, "name": &*call.name, "response": response}}
                });
                contents.push(object! {"role": "user", "parts": parts.collect::<Value>()});
            }
        }
    }
    let config = object! {
        "temperature": prompt.temperature.clone(),
        "maxOutputTokens": prompt.max_tokens,
        "thinkingConfig": prompt.wants_reasoning_text().then(|| object! {"includeThoughts": true}),
    };
    object! {
        "systemInstruction": prompt.system().map(|system| object! {"parts": vec![object! {"text": system}]}),
        "contents": contents,
        "tools": prompt.tool_list(declaration).map(|list| vec![object! {"functionDeclarations": list}]),
        "toolConfig": prompt.choice.as_ref().map(|choice| object! {"functionCallingConfig": calling_config(choice)}),
        "generationConfig": Some(config).filter(|config| config.fields().next().is_some()),
    }
}

fn foreign_parts(text: &str, calls: &[Call]) -> Vec<Value> {
    let calls = calls.iter().map(|call| {
        object! {
            "functionCall": object! {"id": &*call.id, "name": &*call.name, "args": call.sendable_arguments()},
            "thoughtSignature": FOREIGN_SIGNATURE,
        }
    });
    (!text.is_empty()).then(|| object! {"text": text}).into_iter().chain(calls).collect()
}

fn declaration(tool: &ToolSpec) -> Value {
    // Gemini refuses an object schema with no properties.
    let parameters = tool.parameters["properties"].fields().next().map(|_| tool.parameters.clone());
    object! {"name": &*tool.name, "description": &*tool.description, "parametersJsonSchema": parameters}
}

fn calling_config(choice: &Choice) -> Value {
    match choice {
        Choice::Auto => object! {"mode": "AUTO"},
        Choice::None => object! {"mode": "NONE"},
        Choice::Required => object! {"mode": "ANY"},
        Choice::Tool(name) => object! {"mode": "ANY", "allowedFunctionNames": vec![Value::from(name.as_str())]},
    }
}

fn parts_of(object: &Value) -> &[Value] {
    object["candidates"][0]["content"]["parts"].items()
}

/// A whole reply has the shape of one event, and is read as one.
fn is_reply(_: &Value) -> bool {
    false
}

fn fold(assembly: &mut Assembly, event: &Value) -> Result<(), Failure> {
    if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
        return Err(Failure::new(Cause::Other, format!("Gemini blocked the prompt: {reason}.")));
    }
    let chunk = &event["candidates"][0];
    let reason = chunk["finishReason"].text();
    if reason == "MISSING_THOUGHT_SIGNATURE" {
        let message = format!("Gemini ended the reply with {reason}. {}", chunk["finishMessage"].text());
        return Err(Failure::new(Cause::Refused, message));
    }
    assembly.finished |= !reason.is_empty();
    let candidate = assembly.object.slot("candidates").first_slot();
    candidate.slot("content").set("role", "model".into());
    let parts = candidate.slot("content").slot("parts").list();
    // Only unsigned text is joined: a signature belongs to the very part that it came on.
    let is_bare = |part: &Value| part["text"].is_string() && part.get("thoughtSignature").is_none();
    for part in parts_of(event) {
        match parts.last_mut() {
            _ if is_bare(part) && part["text"] == "" => {}
            Some(last) if is_bare(last) && is_bare(part) && last["thought"] == part["thought"] => {
                last.slot("text").append(part["text"].text());
            }
            _ => parts.push(part.clone()),
        }
    }
    candidate.merge(chunk, &["content"]);
    assembly.object.merge(event, &["candidates"]);
    Ok(())
}

fn read(object: &Value) -> Content {
    let usage =
        Usage::read(&object["usageMetadata"], &["promptTokenCount"], &["candidatesTokenCount", "thoughtsTokenCount"]);
    let mut content = Content { finish: object["candidates"][0]["finishReason"].plain(), usage, ..Content::default() };
    for part in parts_of(object) {
        let text = if part["thought"] == true { &mut content.reasoning } else { &mut content.text };
        text.push_str(part["text"].text());
        if let Some(call) = part.get("functionCall") {
            content.calls.push(Call::new(call["id"].text(), call["name"].text(), call["args"].plain()));
        }
    }
    content
}
