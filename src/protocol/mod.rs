//! Wire formats: a history becomes a request, and bytes become a reply. No other module knows a provider's JSON.

mod advice;
mod anthropic;
mod catalog;
mod ending;
mod failure;
mod gemini;
mod message;
mod openai_chat;
mod openai_responses;
mod providers;
mod quirks;
mod sdk;
mod secret;
mod stream;

pub use advice::{Advice, advise};
pub use catalog::{ModelPage, escape};
pub use ending::{ENDINGS, Ending};
pub use failure::{Cause, Failure};
pub use message::{Call, Content, Message, Replay, Usage, Wire};
pub use providers::{Model, PROVIDERS, Provider};
pub use quirks::{Quirk, REMEDIES};
pub use sdk::{completion, declare, read_messages};
pub use secret::Key;
pub use stream::Decoder;

use crate::json::Value;
use crate::tools::ToolSpec;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    #[default]
    OpenaiChat,
    OpenaiResponses,
    Anthropic,
    Gemini,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Auto,
    None,
    Required,
    Tool(String),
}

impl Choice {
    pub fn parse(text: &str) -> Self {
        match text {
            "auto" => Self::Auto,
            "none" => Self::None,
            "required" => Self::Required,
            name => Self::Tool(name.into()),
        }
    }

    pub fn is_forced(&self) -> bool {
        matches!(self, Self::Required | Self::Tool(_))
    }
}

/// Everything that one request tells a model, in no provider's words.
#[derive(Clone)]
pub struct Prompt<'a> {
    pub model: &'a Model,
    pub system: String,
    pub messages: Vec<Message<'a>>,
    /// The same messages as a student's loop wrote them. Chat Completions sends these, mistakes included.
    pub verbatim: Option<Vec<Value>>,
    pub tools: Vec<ToolSpec>,
    pub choice: Option<Choice>,
    pub parallel: Option<bool>,
    pub temperature: Option<Value>,
    pub max_tokens: Option<u32>,
    /// What this server has refused so far, on top of what its provider's row says.
    pub quirks: Vec<Quirk>,
}

impl<'a> Prompt<'a> {
    /// One user message and nothing else.
    pub fn plain(model: &'a Model, text: &'a str) -> Self {
        Self {
            model,
            system: String::new(),
            messages: vec![Message::User(text.into())],
            verbatim: None,
            tools: Vec::new(),
            choice: None,
            parallel: None,
            temperature: None,
            max_tokens: None,
            quirks: Vec::new(),
        }
    }

    pub fn body(&self) -> Value {
        let body = match self.model.protocol {
            Protocol::OpenaiChat => openai_chat::body,
            Protocol::OpenaiResponses => openai_responses::body,
            Protocol::Anthropic => anthropic::body,
            Protocol::Gemini => gemini::body,
        };
        body(&self.fitted())
    }

    pub fn chat_body(&self) -> Value {
        openai_chat::body(&self.fitted())
    }

    /// Counted as Chat Completions has them, so that the figure is the same for every provider.
    pub fn message_count(&self) -> usize {
        let count = |message: &Message| if let Message::Results(results) = message { results.len() } else { 1 };
        let counted = self.system().iter().len() + self.messages.iter().map(count).sum::<usize>();
        self.verbatim.as_ref().map_or(counted, Vec::len)
    }

    pub fn tools_sent(&self) -> usize {
        let (tools, choice, quirks) = (self.tools.clone(), self.choice.clone(), self.quirks.clone());
        Self { tools, choice, quirks, ..Self::plain(self.model, "") }.fitted().tools.len()
    }

    /// The tools in a protocol's words, or nothing: servers refuse an empty list.
    fn tool_list(&self, declare: fn(&ToolSpec) -> Value) -> Option<Value> {
        (!self.tools.is_empty()).then(|| self.tools.iter().map(declare).collect())
    }

    fn system(&self) -> Option<&str> {
        Some(self.system.as_str()).filter(|system| !system.is_empty())
    }
}

/// The key under which a request's body has its conversation, in any protocol, and that conversation.
pub fn messages_in(body: &Value) -> (&'static str, &[Value]) {
    let key = ["input", "contents"].into_iter().find(|key| body.get(key).is_some()).unwrap_or("messages");
    (key, body[key].as_array().map_or(&[], Vec::as_slice))
}

/// How a protocol's replies are read.
struct Format {
    /// Adds one streamed event to the reply.
    fold: fn(&mut stream::Assembly, &Value) -> Result<(), Failure>,
    /// Whether a body that came without streaming is a reply.
    is_reply: fn(&Value) -> bool,
    /// Reads a reply, whole or so far.
    read: fn(&Value) -> Content,
}

impl Format {
    /// As `read`, with the thinking that a server left in the text moved to the reasoning.
    fn content(&self, object: &Value) -> Content {
        let mut content = (self.read)(object);
        let parts = match content.text.trim_start().strip_prefix("<think>") {
            Some(rest) => Some(rest.split_once("</think>").unwrap_or((rest, ""))),
            // Some chat templates put the opening tag in the prompt.
            None => content.text.split_once("\n</think>\n").filter(|(thought, _)| !thought.contains("<think>")),
        };
        if let Some((thought, text)) = parts {
            content.reasoning += thought.trim();
            content.text = text.trim_start().into();
        }
        content
    }
}

impl Protocol {
    pub const ALL: [(Self, &'static str, &'static str); 4] = [
        (Self::OpenaiChat, "openai-chat", "OpenAI Chat Completions"),
        (Self::OpenaiResponses, "openai-responses", "OpenAI Responses"),
        (Self::Anthropic, "anthropic", "Anthropic Messages"),
        (Self::Gemini, "gemini", "Gemini"),
    ];

    /// Any header beyond these can fail a server's CORS preflight.
    pub fn headers(self, key: &Key) -> Vec<(&'static str, String)> {
        let mut headers = Vec::new();
        if self == Self::Anthropic {
            headers.push(("anthropic-version", "2026-10-21".into()));
            headers.push(("anthropic-dangerous-direct-browser-access", "true".into()));
        }
        match (self, key.reveal()) {
            (_, "") => {}
            (Self::Anthropic, key) => headers.push(("x-api-key", key.into())),
            (Self::Gemini, key) => headers.push(("x-goog-api-key", key.into())),
            (_, key) => headers.push(("authorization", format!("Bearer {key}"))),
        }
        headers
    }

    fn format(self) -> &'static Format {
        match self {
            Self::OpenaiChat => &openai_chat::FORMAT,
            Self::OpenaiResponses => &openai_responses::FORMAT,
            Self::Anthropic => &anthropic::FORMAT,
            Self::Gemini => &gemini::FORMAT,
        }
    }
}
