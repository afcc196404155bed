//! A key. It has no `Serialize` and no `Debug`, so it cannot slip into a file or a log.

use crate::json::Value;

/// Shorter ones are never told from ordinary text.
const SHORTEST_SECRET: usize = 8;
/// No word or student id is this long.
const LONG_SECRET: usize = 20;
/// What people enter for a server that needs no key.
const PLACEHOLDERS: [&str; 11] = [
    "none",
    "empty",
    "ollama",
    "dummy",
    "test",
    "anything",
    "lm-studio",
    "not-needed",
    "not-required",
    "your-api-key",
    "your-key",
];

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

    /// Whether it is more than ordinary text. Blanking a placeholder, or a class token that is the student's id, would
    /// damage answers.
    pub fn is_secret(&self) -> bool {
        let key = self.0.as_bytes();
        let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        let switches = key.windows(2).filter(|pair| kind(pair[0]) != kind(pair[1])).count();
        // Such as "anything", "s2023001" or "minji.kim". A random key often switches between digits, capitals and the rest.
        let is_word = switches < 4 && key.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'.');
        // Such as "2021A7PS0123G" or "2023-12345".
        let is_id = !key.iter().any(u8::is_ascii_lowercase);
        let is_address = self.0.contains('@') || self.0.contains("://");
        key.len() >= SHORTEST_SECRET
            && !(key.len() < LONG_SECRET && (is_word || is_id) || is_address || self.is_placeholder())
            // In JSON these two are spelled otherwise, and blanking them there could break it.
            && !self.0.contains(['"', '\\'])
    }

    fn is_placeholder(&self) -> bool {
        PLACEHOLDERS.contains(&&*self.0.to_ascii_lowercase().replace('_', "-"))
    }

    /// Blanks the key in a server's text. An error that names it is quoting it, so there it need not look secret.
    pub fn blank(&self, text: &mut String, is_error: bool) -> bool {
        let is_quoted = is_error && self.0.len() >= 4 && !self.is_placeholder();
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
