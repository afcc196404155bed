//! OpenAI Chat Completions, which most other servers speak too.

use super::stream::{Assembly, Pieces};
use super::{Call, Choice, Content, Failure, Format, Message, Prompt, Quirk, Replay, Usage};
use crate::json::{self, Json, Value};
use crate::object;

pub(super) const FORMAT: Format = Format { fold, is_reply, read };

pub(super) fn body(prompt: &Prompt) -> Value {
    let mut messages = Vec::from_iter(prompt.system().map(|system| object! {"role": "system", "content": system}));
    for message in &prompt.messages {
        match message {
            Message::User(text) => messages.push(object! {"role": "user", "content": &**text}),
            Message::Assistant { text, calls, replay } => messages.push(assistant(text, calls, *replay)),
            Message::Results(results) => messages.extend(results.iter().map(|(call, result)| {
                object! {"role": "tool", "tool_call_id": &*call.id, "content": &*result.content}
            })),
        }
    }
    let mut messages = prompt.verbatim.clone().unwrap_or(messages);
    // A student's own messages need it as much as ours.
    if prompt.has(Quirk::ReasoningField) {
        for message in messages.iter_mut().filter(|own| own["role"] == "assistant") {
            message.slot("reasoning_content").append("");
        }
    }
    let renamed = prompt.has(Quirk::MaxCompletionTokens);
    object! {
        "model": &*prompt.model.name,
        "messages": messages,
        "tools": prompt.tool_list(super::declare),
        "tool_choice": prompt.choice.as_ref().map(|choice| tool_choice(choice, |name| object! {
            "type": "function",
            "function": object! {"name": name},
        })),
        "parallel_tool_calls": prompt.parallel,
        "temperature": prompt.temperature.clone(),
        "max_tokens": prompt.max_tokens.filter(|_| !renamed),
        "max_completion_tokens": prompt.max_tokens.filter(|_| renamed),
        "reasoning_effort": prompt.has(Quirk::EffortNone).then_some("none"),
        "thinking": (prompt.has(Quirk::ThinkingOffWhenForced) && prompt.is_forced()).then(|| object! {"type": "disabled"}),
        "stream": true,
        "stream_options": (!prompt.has(Quirk::NoStreamOptions)).then(|| object! {"include_usage": true}),
    }
}

pub(super) fn tool_choice(choice: &Choice, named: fn(&str) -> Value) -> Value {
    match choice {
        Choice::Auto => "auto".into(),
        Choice::None => "none".into(),
        Choice::Required => "required".into(),
        Choice::Tool(name) => named(name),
    }
}

fn assistant(text: &str, calls: &[Call], replay: Option<Replay>) -> Value {
    let mut message = assistant_message(text, calls.iter().map(|call| tool_call(call, &call.sendable_text())));
    if let Some(replay) = replay {
        add_signatures(&mut message, replay);
        let content = &replay.object["choices"][0]["message"]["content"];
        if content.is_array() {
            message.set("content", content.clone());
        }
    }
    message
}

/// Puts back what the provider added to its message and to each of its calls.
pub(super) fn add_signatures(message: &mut Value, replay: Replay) {
    let own = &replay.object["choices"][0]["message"];
    let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
    for (call, own) in calls.zip(own["tool_calls"].items()) {
        call.merge(own, &["id", "type", "function", "index"]);
    }
    for key in ["reasoning", "reasoning_content", "reasoning_details", "extra_content"] {
        if !own[key].is_null() {
            message.set(key, own[key].clone());
        }
    }
}

pub(super) fn assistant_message(text: &str, calls: impl Iterator<Item = Value>) -> Value {
    let calls: Vec<Value> = calls.collect();
    let mut message = object! {"role": "assistant"};
    message.set("content", if text.is_empty() && !calls.is_empty() { Value::Null } else { text.into() });
    if !calls.is_empty() {
        message.set("tool_calls", calls.into());
    }
    message
}

pub(super) fn tool_call(call: &Call, arguments: &str) -> Value {
    object! {"id": &*call.id, "type": "function", "function": object! {"name": &*call.name, "arguments": arguments}}
}

fn is_reply(body: &Value) -> bool {
    body["choices"][0]["message"].is_object() && failure_in(&body["choices"][0]).is_none()
}

fn failure_in(choice: &Value) -> Option<Failure> {
    choice["error"].is_object().then(|| Failure::from_error(None, choice))
}

fn fold(assembly: &mut Assembly, event: &Value) -> Result<(), Failure> {
    let chunk = &event["choices"][0];
    if let Some(failure) = failure_in(chunk) {
        return Err(failure);
    }
    assembly.object.merge(event, &["choices"]);
    assembly.object.set("object", "chat.completion".into());
    if !chunk.is_object() {
        return Ok(());
    }
    let choice = assembly.object.slot("choices").first_slot();
    choice.set("index", 0.into());
    let message = choice.slot("message");
    for (key, part) in chunk.get("delta").unwrap_or(&chunk["message"]).fields() {
        match (key.as_str(), part) {
            (_, Value::Null) => {}
            ("content", _) => add_content(message.slot(key), part),
            ("reasoning" | "reasoning_content" | "refusal", _) => message.slot(key).append(part.text()),
            ("reasoning_details", _) => {
                part.items().iter().for_each(|detail| add_detail(message.slot(key).list(), detail))
            }
            ("tool_calls", _) => {
                for call in part.items() {
                    add_call(message.slot(key).list(), &mut assembly.labels, &mut assembly.pieces, call);
                }
            }
            ("function_call", _) => {
                let (call, arguments) = (message.slot(key), part["arguments"].plain());
                if !part["name"].text().is_empty() {
                    call.set("name", part["name"].clone());
                }
                call.slot("arguments").append(&arguments);
                assembly.pieces.add("/choices/0/message/function_call/arguments".into(), &arguments);
            }
            _ => message.set(key, part.clone()),
        }
    }
    if !chunk["finish_reason"].text().is_empty() {
        choice.set("finish_reason", chunk["finish_reason"].clone());
        if let Some(upstream) = chunk.get("native_finish_reason") {
            choice.set("native_finish_reason", upstream.clone());
        }
        assembly.finished = true;
    }
    Ok(())
}

/// Mistral's content can turn from a string into a list of text and thinking parts.
fn add_content(content: &mut Value, fragment: &Value) {
    if !content.is_array() && !fragment.is_array() {
        return content.append(fragment.text());
    }
    let as_parts = |value: &Value| match value.text() {
        "" => value.items().to_vec(),
        text => vec![object! {"type": "text", "text": text}],
    };
    if !content.is_array() {
        *content = as_parts(content).into();
    }
    for part in as_parts(fragment) {
        match (content.list().last_mut().filter(|last| last["type"] == part["type"]), part["type"].text()) {
            (Some(last), "text") => last.slot("text").append(part["text"].text()),
            (Some(last), "thinking") => add_content(last.slot("thinking"), &part["thinking"]),
            _ => content.list().push(part),
        }
    }
}

/// OpenRouter streams one reasoning block as many details, and its signature covers the whole text.
fn add_detail(details: &mut Vec<Value>, fragment: &Value) {
    let key = if fragment["type"] == "reasoning.summary" { "summary" } else { "text" };
    let continues = |last: &&mut Value| {
        last["type"] == fragment["type"] && last["index"] == fragment["index"] && last["data"].is_null()
    };
    match details.last_mut().filter(continues) {
        Some(last) => {
            last.slot(key).append(fragment[key].text());
            last.merge(fragment, &[key]);
        }
        None => details.push(fragment.clone()),
    }
}

/// `indexes` holds each call's index in the stream, which servers omit or repeat.
fn add_call(calls: &mut Vec<Value>, indexes: &mut Vec<Value>, pieces: &mut Pieces, fragment: &Value) {
    let (id, name) = (fragment["id"].text(), fragment["function"]["name"].text());
    let arguments = fragment["function"]["arguments"].plain();
    let by_id = calls.iter().zip(&*indexes).rposition(|(call, index)| {
        !id.is_empty() && call["id"] == id && (*index == fragment["index"] || name.is_empty())
    });
    let by_index = indexes.iter().rposition(|index| fragment["index"].is_null() || *index == fragment["index"]);
    let continued = by_id.or(by_index).filter(|position| {
        let call = &calls[*position];
        let (own_id, own_name) = (call["id"].text(), call["function"]["name"].text());
        let is_whole = || json::parse(call["function"]["arguments"].text()).is_ok();
        // Only a fragment with a name can start another call.
        let starts_another = !name.is_empty()
            && !own_name.is_empty()
            && (own_name != name || !id.is_empty() && id != own_id || !arguments.is_empty() && is_whole());
        !starts_another
    });
    let position = continued.unwrap_or_else(|| {
        indexes.push(fragment["index"].clone());
        calls.push(tool_call(&Call::default(), ""));
        calls.len() - 1
    });
    let call = &mut calls[position];
    call.merge(fragment, &["id", "index", "function"]);
    if call["id"] == "" {
        call.set("id", id.into());
    }
    if !name.is_empty() {
        call.slot("function").set("name", name.into());
    }
    call.slot("function").slot("arguments").append(&arguments);
    pieces.add(format!("/choices/0/message/tool_calls/{position}/function/arguments"), &arguments);
}

fn read(object: &Value) -> Content {
    let choice = &object["choices"][0];
    let message = &choice["message"];
    let thinking: String = message["content"].items().iter().map(|part| text_of(&part["thinking"])).collect();
    let details = message["reasoning_details"].items().iter().flat_map(|part| [&part["text"], &part["summary"]]);
    let reasoning = [
        message["reasoning_content"].plain(),
        message["reasoning"].plain(),
        thinking,
        details.map(Json::text).collect(),
    ];
    let usage = |usage| Usage::read(usage, &["prompt_tokens"], &["completion_tokens"]);
    Content {
        text: text_of(&message["content"]) + message["refusal"].text(),
        reasoning: reasoning.into_iter().find(|text| !text.is_empty()).unwrap_or_default(),
        calls: read_calls(message),
        finish: choice["finish_reason"].plain(),
        usage: usage(&object["usage"]).or(usage(&object["x_groq"]["usage"])),
    }
}

/// Older servers send one call as `function_call`, and some repeat a call there.
fn read_calls(message: &Value) -> Vec<Call> {
    let (calls, legacy) = (message["tool_calls"].items(), &message["function_call"]);
    if calls.is_empty() && !legacy["name"].text().is_empty() {
        return vec![Call::new("", legacy["name"].text(), legacy["arguments"].plain())];
    }
    calls.iter().map(read_call).collect()
}

pub(super) fn read_call(call: &Value) -> Call {
    Call::new(call["id"].text(), call["function"]["name"].text(), call["function"]["arguments"].plain())
}

/// A string, or the text of a list of parts.
pub(super) fn text_of(content: &Value) -> String {
    content.items().iter().map(|part| part["text"].text()).chain([content.text()]).collect()
}
