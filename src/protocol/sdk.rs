//! The shapes that OpenAI's Python SDK takes and gives, which students know from their notebooks.

use super::openai_chat::{add_signatures, assistant_message, read_call, text_of, tool_call};
use super::{Call, Choice, Content, Message, Prompt, Replay};
use crate::json::{self, Json, Value};
use crate::object;
use crate::tools::{ToolResult, ToolSpec};
use std::borrow::Cow;

/// Any reply, in the shape that a Chat Completions server would have given it.
pub fn completion(content: &Content) -> Value {
    let message = assistant_message(&content.text, content.calls.iter().map(|call| tool_call(call, &call.arguments)));
    let finish = match (content.ending(), content.calls.is_empty()) {
        (super::Ending::Length, _) => "length",
        (super::Ending::Withheld, _) => "content_filter",
        (_, true) => "stop",
        (_, false) => "tool_calls",
    };
    object! {
        "object": "chat.completion",
        "choices": vec![object! {"index": 0, "message": message, "finish_reason": finish}],
        "usage": content.usage.map(|usage| object! {
            "prompt_tokens": usage.prompt,
            "completion_tokens": usage.completion,
            "total_tokens": usage.prompt.saturating_add(usage.completion),
        }),
    }
}

/// One entry of `tools`.
pub fn declare(tool: &ToolSpec) -> Value {
    let function = object! {
        "name": &*tool.name,
        "description": &*tool.description,
        "parameters": tool.parameters.clone(),
        "strict": tool.strict.then_some(true),
    };
    object! {"type": "function", "function": function}
}

impl Choice {
    pub fn from_sdk(choice: &Value) -> Option<Self> {
        choice.as_str().or(choice["function"]["name"].as_str()).map(Self::parse)
    }
}

impl<'a> Prompt<'a> {
    /// This prompt's model and defaults, with the arguments of `client.chat.completions.create`. Nothing is repaired.
    /// `replay_of` finds the provider's own object for a message's calls.
    pub fn with_sdk_arguments(self, arguments: &Value, replay_of: &dyn Fn(&[Call]) -> Option<Replay<'a>>) -> Self {
        let (system, mut messages) = read_messages(arguments["messages"].items());
        for message in &mut messages {
            if let Message::Assistant { calls, replay, .. } = message {
                *replay = replay_of(calls);
            }
        }
        let mut verbatim = arguments["messages"].items().to_vec();
        for message in &mut verbatim {
            replay_of(&calls_in(message)).inspect(|replay| add_signatures(message, *replay));
        }
        let tool = |tool: &Value| {
            let function = tool.get("function").unwrap_or(tool);
            ToolSpec {
                name: function["name"].plain(),
                description: function["description"].plain(),
                parameters: function.get("parameters").cloned().unwrap_or(object! {"type": "object"}),
                strict: function["strict"] == true,
                ..ToolSpec::default()
            }
        };
        let max_tokens = arguments["max_tokens"].as_u64().or(arguments["max_completion_tokens"].as_u64());
        Self {
            system,
            messages,
            verbatim: Some(verbatim),
            tools: arguments["tools"].items().iter().map(tool).collect(),
            choice: Choice::from_sdk(&arguments["tool_choice"]),
            parallel: arguments["parallel_tool_calls"].as_bool(),
            temperature: arguments.get("temperature").cloned().or(self.temperature),
            max_tokens: max_tokens.and_then(|most| most.try_into().ok()).or(self.max_tokens),
            ..self
        }
    }
}

fn calls_in(message: &Value) -> Vec<Call> {
    message["tool_calls"].items().iter().map(read_call).collect()
}

/// A `messages` list as its system prompt and the rest.
pub fn read_messages(list: &[Value]) -> (String, Vec<Message<'static>>) {
    let (mut system, mut messages, mut asked) = (Vec::new(), Vec::new(), Vec::new());
    for message in list {
        let content = &message["content"];
        let text = if content[0]["text"].is_string() { text_of(content) } else { content.plain() };
        match message["role"].text() {
            "system" | "developer" => system.push(text),
            "assistant" => {
                asked = calls_in(message);
                messages.push(Message::Assistant { text: text.into(), calls: asked.clone(), replay: None });
            }
            "tool" => {
                let id = message["tool_call_id"].text();
                let call = asked.iter().find(|call| call.id == id).cloned().unwrap_or(Call::new(
                    id,
                    message["name"].text(),
                    String::new(),
                ));
                let result = Cow::Owned(ToolResult {
                    is_json: json::parse(&text).is_ok(),
                    content: text,
                    ..ToolResult::default()
                });
                match messages.last_mut() {
                    Some(Message::Results(results)) => results.push((call, result)),
                    _ => messages.push(Message::Results(vec![(call, result)])),
                }
            }
            _ => messages.push(Message::User(text.into())),
        }
    }
    (system.join("\n\n"), messages)
}
