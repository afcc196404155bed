//! A provider is a row of data over a protocol. No server's row names a model, because those expire.

use super::{Protocol, Quirk};
use crate::json::is_default;
use serde::{Deserialize, Serialize};

pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    pub protocol: Protocol,
    pub base_url: &'static str,
    /// Where to get a key. Empty for a server that people run themselves.
    pub key_page: &'static str,
    pub quirks: &'static [Quirk],
}

const IN_TAB: &str = "intab";
const SMALL_MODEL: &str = "https://huggingface.co/Qwen/Qwen3-0.6B-GGUF/resolve/main/Qwen3-0.6B-Q8_0.gguf";

const CHAT: Provider =
    Provider { id: "", name: "", protocol: Protocol::OpenaiChat, base_url: "", key_page: "", quirks: &[] };

pub static PROVIDERS: [Provider; 13] = [
    Provider {
        id: "openai",
        name: "OpenAI",
        // Current models take tools through Chat Completions only with reasoning off, or not at all.
        protocol: Protocol::OpenaiResponses,
        base_url: "https://api.openai.com/v1",
        key_page: "https://platform.openai.com/api-keys",
        quirks: &[Quirk::MaxCompletionTokens, Quirk::AskForReasoning],
    },
    Provider {
        id: "anthropic",
        name: "Anthropic",
        protocol: Protocol::Anthropic,
        base_url: "https://api.anthropic.com/v1",
        key_page: "https://platform.claude.com/settings/keys",
        quirks: &[Quirk::AskForReasoning, Quirk::NoTemperature],
    },
    Provider {
        id: "gemini",
        name: "Gemini",
        protocol: Protocol::Gemini,
        base_url: "https://generativelanguage.googleapis.com/v1beta",
        key_page: "https://aistudio.google.com/apikey",
        quirks: &[Quirk::AskForReasoning],
    },
    Provider {
        id: "openrouter",
        name: "OpenRouter",
        base_url: "https://openrouter.ai/api/v1",
        key_page: "https://openrouter.ai/keys",
        ..CHAT
    },
    Provider {
        id: "upstage",
        name: "Upstage",
        base_url: "https://api.upstage.ai/v1",
        key_page: "https://console.upstage.ai/api-keys",
        quirks: &[Quirk::NoStrict],
        ..CHAT
    },
    Provider {
        id: "groq",
        name: "Groq",
        base_url: "https://api.groq.com/openai/v1",
        key_page: "https://console.groq.com/keys",
        ..CHAT
    },
    Provider {
        id: "mistral",
        name: "Mistral",
        base_url: "https://api.mistral.ai/v1",
        key_page: "https://console.mistral.ai/api-keys",
        quirks: &[Quirk::ShortIds, Quirk::NoStreamOptions, Quirk::AssistantAfterResults],
        ..CHAT
    },
    Provider {
        id: "deepseek",
        name: "DeepSeek",
        base_url: "https://api.deepseek.com",
        key_page: "https://platform.deepseek.com/api_keys",
        quirks: &[Quirk::ReasoningField, Quirk::ThinkingOffWhenForced],
        ..CHAT
    },
    Provider {
        id: "ollama",
        name: "Ollama",
        base_url: "http://localhost:11434/v1",
        quirks: &[Quirk::OmitToolsForNone],
        ..CHAT
    },
    Provider {
        id: "llamacpp",
        name: "llama.cpp",
        base_url: "http://localhost:9931/v1",
        quirks: &[Quirk::NoNamedChoice],
        ..CHAT
    },
    Provider {
        id: "lmstudio",
        name: "LM Studio",
        base_url: "http://localhost:1234/v1",
        quirks: &[Quirk::NoNamedChoice],
        ..CHAT
    },
    // The address is a GGUF file's, which wllama runs.
    Provider {
        id: IN_TAB,
        name: "A model in this tab (no key)",
        base_url: SMALL_MODEL,
        quirks: &[Quirk::NoNamedChoice],
        ..CHAT
    },
    Provider { id: "custom", name: "Another server or a class gateway", ..CHAT },
];

impl Provider {
    pub fn named(id: &str) -> Option<&'static Self> {
        let id = id.to_ascii_lowercase().replace(['.', '_', '-', ' '], "");
        let id = if id == "google" { "gemini" } else { &id };
        PROVIDERS.iter().find(|provider| provider.id == id)
    }

    pub fn is_hosted(&self) -> bool {
        !self.key_page.is_empty()
    }

    pub fn model(&self, name: &str) -> Model {
        Model { provider: self.id.into(), protocol: self.protocol, base_url: self.base_url.into(), name: name.into() }
            .named_after_its_file()
    }
}

/// Where replies come from. It never holds a key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    /// Says what a server at an unusual address is.
    #[serde(skip_serializing_if = "is_default")]
    pub provider: String,
    pub protocol: Protocol,
    #[serde(skip_serializing_if = "is_default")]
    pub base_url: String,
    pub name: String,
}

impl Model {
    /// Reads `openai:some-model`, as notebooks spell it.
    pub fn from_spelling(text: &str) -> Option<Self> {
        let (prefix, name) = text.trim().split_once(':')?;
        Some(Provider::named(prefix)?.model(name.trim()))
    }

    /// This model under a name that the user typed, which may name another provider too.
    pub fn renamed(&self, typed: &str) -> Self {
        let own = self.provider();
        let name = match Self::from_spelling(typed) {
            Some(spelled) if spelled.provider == own.id => spelled.name,
            // A gateway has names of its own, and Ollama has a model called "mistral:7b".
            Some(spelled) if own.id != "custom" && (own.is_hosted() || spelled.provider != "mistral") => {
                return spelled;
            }
            _ => typed.trim().into(),
        };
        Self { name, ..self.clone() }
    }

    /// The address decides first, so that a lab cannot pass a stranger's server off as a hosted provider.
    pub fn provider(&self) -> &'static Provider {
        let [known @ .., custom] = &PROVIDERS;
        if let Some(in_tab) = Provider::named(&self.provider).filter(|provider| provider.id == IN_TAB) {
            return in_tab;
        }
        let host = self.authority().replace("127.0.0.1", "localhost");
        known
            .iter()
            .find(|provider| provider.id != IN_TAB && provider.base_url.split('/').nth(2) == Some(&host))
            .or_else(|| Provider::named(&self.provider).filter(|provider| !provider.is_hosted()))
            .unwrap_or(custom)
    }

    pub fn is_in_tab(&self) -> bool {
        self.provider().id == IN_TAB
    }

    /// A model in the tab is its file, whatever else a lab calls it. One from the user's disk has no address.
    pub fn named_after_its_file(self) -> Self {
        let file = self.base_url.rsplit('/').next().filter(|file| self.is_in_tab() && !file.is_empty());
        match file.map(|file| file.trim_end_matches(".gguf").to_string()) {
            Some(name) => Self { name, protocol: Protocol::OpenaiChat, ..self },
            None => self,
        }
    }

    /// A base URL goes into labs and runs, so it must have no place for a key.
    pub fn check_url(&self) -> Result<(), &'static str> {
        if self.is_in_tab() && self.base_url.is_empty() {
            Ok(())
        } else if self.authority().is_empty() {
            Err("The base URL must start with http:// or https:// and name a host.")
        } else if self.authority().contains('@') || self.base_url.contains(['?', '#', '\\', ' ', '\t', '\r', '\n']) {
            Err("The base URL must hold no password, query or space. A key goes in the API key field.")
        } else {
            Ok(())
        }
    }

    pub fn request_url(&self) -> String {
        match self.protocol {
            _ if self.is_in_tab() => String::new(),
            Protocol::OpenaiChat => self.url("/chat/completions"),
            Protocol::OpenaiResponses => self.url("/responses"),
            Protocol::Anthropic => self.url("/messages"),
            Protocol::Gemini => {
                let name = self.name.strip_prefix("models/").unwrap_or(&self.name);
                self.url(&format!("/models/{}:streamGenerateContent?alt=sse", super::catalog::escape(name)))
            }
        }
    }

    /// Takes the base URL as each SDK spells it, and a whole endpoint pasted in its place.
    pub fn url(&self, path: &str) -> String {
        let mut base = self.base_url.trim_end_matches('/');
        for endpoint in ["/chat/completions", "/responses", "/messages"] {
            base = base.strip_suffix(endpoint).unwrap_or(base);
        }
        let is_bare = base.matches('/').count() == 2;
        let version = match self.protocol {
            Protocol::Anthropic if !base.ends_with("/v1") => "/v1",
            Protocol::Gemini if is_bare => "/v1beta",
            _ if is_bare && self.provider().base_url.ends_with("/v1") => "/v1",
            _ => "",
        };
        format!("{base}{version}{path}")
    }

    fn authority(&self) -> String {
        self.base_url
            .split('/')
            .nth(2)
            .filter(|_| crate::markdown::is_web_link(&self.base_url))
            .unwrap_or("")
            .to_ascii_lowercase()
    }
}
