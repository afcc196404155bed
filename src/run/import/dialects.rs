//! Messages as other libraries print them, put into the shape that OpenAI's Chat Completions takes.

use crate::json::{Json, Value};
use crate::object;

/// Reads OpenAI's messages and Responses items, Anthropic's blocks, and LangChain's objects, dumps and pairs.
pub fn as_openai(list: &Value) -> Vec<Value> {
    let mut messages = Vec::new();
    // Anthropic keeps the system prompt beside the messages.
    if !list["system"].is_null() {
        messages.push(object! {"role": "system", "content": text_of(&list["system"])});
    }
    for item in list.get("messages").unwrap_or(list).items() {
        match item["type"].text() {
            "reasoning" => {}
            "function_call" => {
                if messages.last().is_none_or(|last| last["role"] != "assistant") {
                    messages.push(object! {"role": "assistant"});
                }
                if let Some(last) = messages.last_mut() {
                    last.slot("tool_calls").list().push(call(&item["call_id"], &item["name"], &item["arguments"]));
                }
            }
            "function_call_output" => messages.push(result(&item["call_id"], &item["output"])),
            _ => add_message(&mut messages, item),
        }
    }
    messages
}

fn add_message(messages: &mut Vec<Value>, item: &Value) {
    if let [Value::String(name), content] = item.items() {
        return messages.push(object! {"role": role(name), "content": text_of(content)});
    }
    // LangChain's dumps wrap a message's fields.
    let message = item.get("kwargs").or(item.get("data")).unwrap_or(item);
    let name =
        [&message["role"], &item["__class__"], &message["type"], &item["type"]].into_iter().find_map(Value::as_str);
    let (role, content) = (role(name.unwrap_or("")), &message["content"]);
    if role == "tool" {
        return messages.push(result(&message["tool_call_id"], content));
    }
    let blocks = |kind: &'static str| content.items().iter().filter(move |block| block["type"] == kind);
    messages.extend(blocks("tool_result").map(|block| result(&block["tool_use_id"], &block["content"])));

    let listed = message["tool_calls"].items().iter().chain(message["invalid_tool_calls"].items());
    let mut calls: Vec<Value> = listed
        .map(|own| match own.get("function") {
            Some(function) => call(&own["id"], &function["name"], &function["arguments"]),
            None => call(&own["id"], &own["name"], &own["args"]),
        })
        .collect();
    // LangChain over Anthropic has each call in both places.
    if calls.is_empty() {
        calls.extend(blocks("tool_use").map(|block| call(&block["id"], &block["name"], &block["input"])));
    }
    let sole = &message["function_call"];
    if calls.is_empty() && sole.is_object() {
        calls.push(call(&Value::Null, &sole["name"], &sole["arguments"]));
    }
    let text = text_of(content);
    if !text.is_empty() || blocks("tool_result").next().is_none() {
        messages.push(object! {"role": role, "content": text, "tool_calls": calls});
    }
}

/// From a role, a LangChain type or a class's name.
fn role(name: &str) -> String {
    match name.trim_end_matches("Chunk").trim_end_matches("Message").to_ascii_lowercase().as_str() {
        "human" => "user".into(),
        "ai" => "assistant".into(),
        "function" => "tool".into(),
        other => other.into(),
    }
}

fn call(id: &Value, name: &Value, arguments: &Value) -> Value {
    object! {"id": id.plain(), "function": object! {"name": name.plain(), "arguments": arguments.plain()}}
}

fn result(id: &Value, content: &Value) -> Value {
    // A tool's own rows may have a field named "type" too.
    let has_text = content.items().iter().any(|part| part["type"].text().ends_with("text") && part["text"].is_string());
    let text = if has_text { text_of(content) } else { content.plain() };
    object! {"role": "tool", "tool_call_id": id.plain(), "content": text}
}

/// A part that the timeline cannot show, such as a picture, leaves its name.
fn text_of(content: &Value) -> String {
    let is_part = |part: &Value| part["type"].is_string() || part["text"].is_string();
    if !content.items().iter().any(is_part) {
        return content.plain();
    }
    let text = |part: &Value| match (part["text"].as_str(), part["type"].as_str()) {
        (Some(text), _) => Some(text.into()),
        (_, Some("tool_use" | "tool_result" | "thinking" | "redacted_thinking")) => None,
        (_, Some(kind)) => Some(format!("[{kind}]")),
        (None, None) => Some(part.plain()),
    };
    content.items().iter().filter_map(text).collect::<Vec<String>>().join("\n")
}
