//! A key. It has no `Serialize` and no `Debug`, so it cannot slip into a file or a log.

use crate::json::Value;

/// Shorter ones are placeholders such as "none" or "ollama", and blanking those would garble answers.
const SHORTEST_SECRET: usize = 8;

#[derive(Clone, Default, PartialEq)]
pub struct Key(String);

impl Key {
    /// Takes a key as people paste it: in quotes, with spaces, after "Bearer", or as a line of a `.env` file.
    pub fn from_pasted(text: &str) -> Self {
        let is_wrapping = |c: char| c.is_whitespace() || "\"'`“”‘’;,\u{200b}\u{feff}".contains(c);
        let mut key = text.trim_matches(is_wrapping);
        if let Some((name, value)) = key.split_once('=')
            && ["_KEY", "_TOKEN"].iter().any(|suffix| name.trim_end().to_ascii_uppercase().ends_with(suffix))
        {
            key = value.trim_matches(is_wrapping);
        }
        Self(key.strip_prefix("Bearer ").unwrap_or(key).split_whitespace().collect())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Anything else cannot go into a header.
    pub fn is_sendable(&self) -> bool {
        self.0.bytes().all(|byte| byte.is_ascii_graphic())
    }

    /// Blanks the key in a server's text. `is_error` also blanks a short key, which does no harm there.
    pub fn blank(&self, text: &mut String, is_error: bool) -> bool {
        let found = self.0.len() >= if is_error { 4 } else { SHORTEST_SECRET } && text.contains(&self.0);
        if found {
            *text = text.replace(&self.0, &"*".repeat(self.0.len()));
        }
        found
    }

    pub fn blank_value(&self, value: &mut Value, is_error: bool) -> bool {
        match value {
            Value::String(text) => self.blank(text, is_error),
            Value::Array(items) => items.iter_mut().fold(false, |found, item| self.blank_value(item, is_error) | found),
            Value::Object(fields) => {
                let mut found = false;
                for (mut name, mut field) in std::mem::take(fields) {
                    found |= self.blank(&mut name, is_error) | self.blank_value(&mut field, is_error);
                    fields.insert(name, field);
                }
                found
            }
            _ => false,
        }
    }

    /// Also drops an ending that may be the start of the key, in text that is still arriving.
    pub(super) fn blank_unfinished(&self, text: &mut String) -> bool {
        let found = self.blank(text, false);
        let start =
            (SHORTEST_SECRET..self.0.len()).rev().find(|end| self.0.get(..*end).is_some_and(|s| text.ends_with(s)));
        text.truncate(text.len() - start.unwrap_or(0));
        found || start.is_some()
    }
}
