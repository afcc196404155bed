//! Anthropic Messages.

use super::stream::Assembly;
use super::{Call, Choice, Content, Failure, Format, Message, Prompt, Usage};
use crate::json::{self, Json, Value};
use crate::object;

pub(super) const FORMAT: Format = Format { fold, is_reply, read };

/// The protocol needs a number, and thinking counts towards it.
const DEFAULT_MAX_TOKENS: u32 = 8192;

pub(super) fn body(prompt: &Prompt) -> Value {
    let mut messages: Vec<Value> = Vec::new();
    // Roles must alternate, so blocks join the last message when its role is theirs.
    let mut add = |role: &str, blocks: Vec<Value>| match messages.last_mut() {
        _ if blocks.is_empty() => {}
        Some(last) if last["role"] == role => last.slot("content").list().extend(blocks),
        _ => messages.push(object! {"role": role, "content": blocks}),
    };
    for message in &prompt.messages {
        match message {
            Message::User(text) => add("user", vec![object! {"type": "text", "text": &**text}]),
            Message::Assistant { text, calls, replay } => {
                let mut blocks = match replay {
                    Some(replay) => replay.object["content"].items().to_vec(),
                    None => {
                        let uses = calls.iter().map(|_| object! {"type": "tool_use"});
                        [object! {"type": "text", "text": &**text}].into_iter().chain(uses).collect()
                    }
                };
                blocks.retain(|block| block["type"] != "text" || !block["text"].text().trim().is_empty());
                for (block, call) in blocks.iter_mut().filter(|block| block["type"] == "tool_use").zip(calls) {
                    block.unset("partial_json");
                    block.merge(
                        &object! {"id": &*call.id, "name": &*call.name, "input": call.sendable_arguments()},
                        &[],
                    );
                }
                add("assistant", blocks);
            }
            Message::Results(results) => {
                let results = results.iter().map(|(call, result)| {
                    object! {
                        "type": "tool_result",
                        "tool_use_id": &*call.id,
                        "content": &*result.content,
                        "is_error": result.fault.is_some().then_some(true),
                    }
                });
                add("user", results.collect());
            }
        }
    }
    // Thinking and a forced call exclude each other.
    let thinks = prompt.wants_reasoning_text() && !prompt.is_forced();
    object! {
        "model": &*prompt.model.name,
        "max_tokens": prompt.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        "system": prompt.system(),
        "messages": messages,
        "tools": prompt.tool_list(|tool| object! {
            "name": &*tool.name,
            "description": &*tool.description,
            "input_schema": tool.parameters.clone(),
            "strict": tool.strict.then_some(true),
        }),
        "tool_choice": tool_choice(prompt),
        "temperature": prompt.temperature.clone(),
        "thinking": thinks.then(|| object! {"type": "adaptive", "display": "summarized"}),
        "stream": true,
    }
}

fn tool_choice(prompt: &Prompt) -> Option<Value> {
    let one_call = (prompt.parallel == Some(false)).then_some(true);
    let (kind, name) = match &prompt.choice {
        None if one_call.is_none() => return None,
        Some(Choice::None) => return Some(object! {"type": "none"}),
        None | Some(Choice::Auto) => ("auto", None),
        Some(Choice::Required) => ("any", None),
        Some(Choice::Tool(name)) => ("tool", Some(name.as_str())),
    };
    Some(object! {"type": kind, "name": name, "disable_parallel_tool_use": one_call})
}

fn is_reply(body: &Value) -> bool {
    body["content"].is_array()
}

/// `labels` holds each block's index in the stream.
fn fold(assembly: &mut Assembly, event: &Value) -> Result<(), Failure> {
    let Assembly { object, labels, pieces, finished, closed } = assembly;
    let delta = &event["delta"];
    let position = labels.iter().rposition(|index| *index == event["index"]);
    match (event["type"].text(), position.and_then(|position| object.slot("content").list().get_mut(position))) {
        ("message_start", _) => object.merge(&event["message"], &["content"]),
        ("content_block_start", _) => {
            object.slot("content").list().push(event["content_block"].clone());
            labels.push(event["index"].clone());
        }
        ("content_block_delta", Some(block)) => {
            for key in
                ["text", "thinking", "signature", "partial_json"].into_iter().filter(|key| delta[key].is_string())
            {
                block.slot(key).append(delta[key].text());
            }
            if let (Some(piece), Some(position)) = (delta["partial_json"].as_str(), position) {
                pieces.add(format!("/content/{position}/partial_json"), piece);
            }
        }
        // Arguments that do not parse stay as `partial_json`, so that they can be shown and quoted.
        ("content_block_stop", Some(block)) => match json::parse(block["partial_json"].text()) {
            Ok(input) => {
                block.set("input", input);
                block.unset("partial_json");
            }
            Err(_) if block["partial_json"] == "" => drop(block.unset("partial_json")),
            Err(_) => {}
        },
        ("message_delta", _) => {
            object.merge(delta, &["content"]);
            object.slot("usage").merge(&event["usage"], &[]);
            *finished |= delta["stop_reason"].is_string();
        }
        ("message_stop", _) => (*finished, *closed) = (true, true),
        _ => {}
    }
    Ok(())
}

fn read(object: &Value) -> Content {
    let prompt_counts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let usage = Usage::read(&object["usage"], &prompt_counts, &["output_tokens"]);
    let mut content = Content { finish: object["stop_reason"].plain(), usage, ..Content::default() };
    for block in object["content"].items() {
        content.text += block["text"].text();
        content.reasoning += block["thinking"].text();
        if block["type"] == "tool_use" {
            let arguments = block.get("partial_json").unwrap_or(&block["input"]).plain();
            content.calls.push(Call::new(block["id"].text(), block["name"].text(), arguments));
        }
    }
    content
}
