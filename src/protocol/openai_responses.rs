//! OpenAI Responses.

use super::openai_chat::{text_of, tool_choice};
use super::stream::Assembly;
use super::{Call, Content, Failure, Format, Message, Prompt, Usage};
use crate::json::{Json, Value};
use crate::object;

pub(super) const FORMAT: Format = Format { fold, is_reply, read };

pub(super) fn body(prompt: &Prompt) -> Value {
    let mut input = Vec::new();
    for message in &prompt.messages {
        match message {
            Message::User(text) => input.push(object! {"role": "user", "content": &**text}),
            Message::Assistant { text, calls, replay } => {
                let mut items = replay.map(|replay| replay.object["output"].items().to_vec()).unwrap_or_default();
                if replay.is_none() {
                    if !text.is_empty() {
                        items.push(object! {"type": "message", "role": "assistant", "content": &**text});
                    }
                    items.extend(calls.iter().map(|_| object! {"type": "function_call"}));
                }
                for (item, call) in items.iter_mut().filter(|item| is_call(item)).zip(calls) {
                    item.merge(
                        &object! {"call_id": &*call.id, "name": &*call.name, "arguments": call.sendable_text()},
                        &[],
                    );
                }
                input.extend(items);
            }
            Message::Results(results) => {
                for (call, result) in results {
                    input.push(
                        object! {"type": "function_call_output", "call_id": &*call.id, "output": &*result.content},
                    );
                }
            }
        }
    }
    object! {
        "model": &*prompt.model.name,
        "instructions": prompt.system(),
        "input": input,
        "tools": prompt.tool_list(|tool| object! {
            "type": "function",
            "name": &*tool.name,
            "description": &*tool.description,
            "parameters": tool.parameters.clone(),
            "strict": tool.strict,
        }),
        "tool_choice": prompt.choice.as_ref().map(|choice| tool_choice(choice, |name| object! {"type": "function", "name": name})),
        "parallel_tool_calls": prompt.parallel,
        "temperature": prompt.temperature.clone(),
        "max_output_tokens": prompt.max_tokens,
        "reasoning": prompt.wants_reasoning_text().then(|| object! {"summary": "auto"}),
        "store": false,
        "stream": true,
    }
}

fn is_call(item: &Value) -> bool {
    item["type"] == "function_call"
}

fn is_reply(body: &Value) -> bool {
    body["output"].is_array() && body["error"].is_null() && body["status"] != "failed"
}

/// `labels` says for each item whether its `.done` event has come.
fn fold(assembly: &mut Assembly, event: &Value) -> Result<(), Failure> {
    let kind = event["type"].text().strip_prefix("response.").unwrap_or("");
    let response = &event["response"];
    if kind == "failed" || response["status"] == "failed" {
        let unexplained = object! {"message": "The response failed.", "code": "server_error"};
        return Err(Failure::from_error(None, response.get("error").filter(|e| !e.is_null()).unwrap_or(&unexplained)));
    }
    assembly.object.merge(response, &["output"]);
    let items = assembly.object.slot("output").list();
    let mut position = find_item(items, event);
    // Some gateways send text without announcing its item.
    if kind == "output_text.delta" && position.is_none() {
        if items.last().is_none_or(|last| last["type"] != "message") {
            let content = vec![object! {"type": "output_text", "text": ""}];
            items.push(
                object! {"type": "message", "id": event["item_id"].as_str(), "role": "assistant", "content": content},
            );
            assembly.labels.push(false.into());
        }
        position = Some(items.len() - 1);
    }
    let delta = event["delta"].text();
    match (kind, position) {
        ("output_item.added", _) | ("output_item.done", None) => {
            items.push(event["item"].clone());
            assembly.labels.push((kind == "output_item.done").into());
        }
        ("output_item.done", Some(position)) => {
            items[position] = event["item"].clone();
            assembly.labels[position] = true.into();
        }
        ("function_call_arguments.delta", Some(position)) => {
            items[position].slot("arguments").append(delta);
            assembly.pieces.add(format!("/output/{position}/arguments"), delta);
        }
        ("output_text.delta" | "reasoning_text.delta" | "refusal.delta", Some(position)) => {
            items[position].slot("content").first_slot().slot("text").append(delta);
        }
        ("reasoning_summary_text.delta", Some(position)) => {
            items[position].slot("summary").first_slot().slot("text").append(delta);
        }
        ("completed" | "incomplete", _) => {
            // Items from `.done` are the ones to replay. The closing list serves when some never came.
            let closing = response["output"].items();
            if closing.len() > assembly.labels.iter().filter(|done| **done == true).count() {
                *items = closing.to_vec();
            }
            assembly.object.set("status", response["status"].as_str().unwrap_or(kind).into());
            assembly.finished = true;
            assembly.closed = true;
        }
        _ => {}
    }
    Ok(())
}

/// Servers name an event's item by its id, its call's id or its position, and not all give each.
fn find_item(items: &[Value], event: &Value) -> Option<usize> {
    let names = [&event["item_id"], &event["item"]["id"], &event["item"]["call_id"]];
    let by_position = event["output_index"].as_u64().map(|index| index as usize).filter(|index| *index < items.len());
    by_position.or_else(|| {
        let is_named = |id: &Value| !id.text().is_empty() && names.contains(&id);
        items.iter().rposition(|item| is_named(&item["id"]) || is_named(&item["call_id"]))
    })
}

fn read(object: &Value) -> Content {
    let finish = object["incomplete_details"]["reason"].as_str().unwrap_or(object["status"].text());
    let usage = Usage::read(&object["usage"], &["input_tokens"], &["output_tokens"]);
    let mut content = Content { finish: finish.into(), usage, ..Content::default() };
    let (mut texts, mut thoughts) = (Vec::new(), Vec::new());
    for item in object["output"].items() {
        match item["type"].text() {
            "message" => texts.push(text_of(&item["content"]) + item["content"][0]["refusal"].text()),
            "reasoning" => {
                thoughts.extend(
                    item["summary"].items().iter().chain(item["content"].items()).map(|part| part["text"].text()),
                );
            }
            "function_call" => {
                content.calls.push(Call::new(item["call_id"].text(), item["name"].text(), item["arguments"].plain()));
            }
            _ => {}
        }
    }
    Content { text: texts.join("\n\n"), reasoning: thoughts.join("\n\n"), ..content }
}
