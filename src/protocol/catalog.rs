//! A provider's list of models.

use super::{Model, Protocol};
use crate::json::{Json, Value};

pub struct ModelPage {
    pub names: Vec<String>,
    /// The address of the following page.
    pub next: Option<String>,
}

impl Model {
    pub fn list_url(&self) -> String {
        self.url(match self.protocol {
            Protocol::Anthropic => "/models?limit=1000",
            Protocol::Gemini => "/models?pageSize=1000",
            _ if self.provider().id == "openrouter" => "/models?supported_parameters=tools",
            _ => "/models",
        })
    }

    /// `today` is a date such as "2027-01-02": models that were shut down by then are left out.
    pub fn read_list(&self, page: &Value, today: &str) -> ModelPage {
        let (names, cursor): (Vec<&str>, _) = if self.protocol == Protocol::Gemini {
            let chats =
                |model: &&Value| model["supportedGenerationMethods"].items().contains(&"generateContent".into());
            let names = page["models"].items().iter().filter(chats).map(|model| model["name"].text());
            (
                names.map(|name| name.trim_start_matches("models/")).collect(),
                ("pageToken", page["nextPageToken"].text()),
            )
        } else {
            let alive = |model: &&Value| model["shutdown_date"].as_str().is_none_or(|date| date > today);
            let parameter = if self.protocol == Protocol::Anthropic { "after_id" } else { "after" };
            let last = if page["has_more"] == true { page["last_id"].text() } else { "" };
            (page["data"].items().iter().filter(alive).map(|model| model["id"].text()).collect(), (parameter, last))
        };
        let first = self.list_url();
        let joint = if first.contains('?') { '&' } else { '?' };
        ModelPage {
            names: names.into_iter().filter(|name| !name.is_empty()).map(String::from).collect(),
            next: (!cursor.1.is_empty()).then(|| format!("{first}{joint}{}={}", cursor.0, escape(cursor.1))),
        }
    }
}

/// Text as one part of a URL.
pub fn escape(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}
