//! A key. It has no `Serialize` and no `Debug`, so it cannot slip into a file or a log.

use crate::json::Value;

/// Shorter ones are never told from ordinary text.
const SHORTEST_SECRET: usize = 8;
/// No word or student id is this long.
const LONG_SECRET: usize = 20;
/// What people enter for a server that needs no key.
const PLACEHOLDERS: [&str; 8] = ["none", "empty", "ollama", "dummy", "test", "anything", "lm-studio", "not-needed"];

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

    /// Whether it is a generated secret. A placeholder, or a class token that is the student's id, is ordinary text too,
    /// and blanking that would damage answers.
    pub fn is_secret(&self) -> bool {
        let key = self.0.as_bytes();
        let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        let switches = |pair: &&[u8]| pair.iter().all(u8::is_ascii_alphanumeric) && kind(pair[0]) != kind(pair[1]);
        // Ids such as 2021A7PS0123G switch often too, but have no small letters.
        let looks_random = key.windows(2).filter(switches).count() >= 4 && key.iter().any(u8::is_ascii_lowercase);
        key.len() >= SHORTEST_SECRET
            && key.iter().all(|byte| byte.is_ascii_graphic() && !b"@\"\\".contains(byte))
            && key.iter().any(u8::is_ascii_alphabetic)
            && !self.0.contains("://")
            && (key.len() >= LONG_SECRET || self.0.starts_with("sk-") || looks_random)
    }

    /// Blanks the key in a server's text. An error that names it is quoting it, so there it need not look secret.
    pub fn blank(&self, text: &mut String, is_error: bool) -> bool {
        let is_quoted = is_error && self.0.len() >= 4 && !PLACEHOLDERS.contains(&&*self.0.to_ascii_lowercase());
        let found = (is_quoted || self.is_secret()) && text.contains(&self.0);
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
        if !self.is_secret() {
            return false;
        }
        let found = self.blank(text, false);
        let start =
            (SHORTEST_SECRET..self.0.len()).rev().find(|end| self.0.get(..*end).is_some_and(|s| text.ends_with(s)));
        text.truncate(text.len() - start.unwrap_or(0));
        found || start.is_some()
    }
}
