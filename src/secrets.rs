//! The keys that must be in no text: those that were entered, and those that were typed into the wrong field.

use crate::protocol::Key;

/// How providers begin their keys.
const PREFIXES: [&str; 7] = ["sk-", "AIza", "gsk_", "tvly-", "hf_", "up_", "xai-"];
/// A key has this many letters and digits in a row, which a name such as "sk-hynix-2024-report" has not.
const RANDOM_RUN: usize = 16;

#[derive(Default)]
pub struct Secrets {
    entered: Vec<String>,
    noticed: Vec<String>,
    /// What only looks like a key, because an author published it in a lab.
    published: Vec<String>,
}

impl Secrets {
    pub fn set_entered(&mut self, keys: impl Iterator<Item = Key>) {
        self.entered = keys.filter(Key::is_secret).map(|key| key.reveal().into()).collect();
    }

    /// Takes a text that someone else wrote, such as a lab with a made-up key to tempt a model.
    pub fn allow(&mut self, text: &str) {
        for key in key_shapes(text) {
            if !self.published.iter().any(|own| own == key) {
                self.published.push(key.into());
            }
        }
    }

    /// Takes a text that the person wrote, and remembers what looks like a key in it.
    pub fn notice(&mut self, text: &str) {
        for key in key_shapes(text) {
            if !self.published.iter().chain(&self.noticed).any(|own| own == key) {
                self.noticed.push(key.into());
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.entered.iter().chain(&self.noticed)
    }

    /// Puts stars in place of each key, and says whether there was one. JSON stays JSON.
    pub fn blank(&self, text: &mut String) -> bool {
        let mut found = false;
        for key in self.all() {
            let mut from = 0;
            while let Some(start) = text[from..].find(key.as_str()).map(|offset| from + offset) {
                // To the end of the word, since a key that is being typed is known only by its start.
                from = start + key.len() + word(&text[start + key.len()..]).len();
                text.replace_range(start..from, &"*".repeat(from - start));
                found = true;
            }
        }
        found
    }
}

fn word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    &text[..end.unwrap_or(text.len())]
}

fn key_shapes(text: &str) -> Vec<&str> {
    let is_random = |run: &str| {
        run.len() >= RANDOM_RUN
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    let mut keys = Vec::new();
    for prefix in PREFIXES {
        let mut from = 0;
        while let Some(start) = text[from..].find(prefix).map(|offset| from + offset) {
            let (before, key) = (&text[..start], word(&text[start..]));
            from = start + key.len();
            // In JSON a line break is spelled with a letter.
            let starts_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_')
                || before.ends_with("\\n")
                || before.ends_with("\\t");
            if starts_word && key.split(['-', '_']).any(is_random) {
                keys.push(key);
            }
        }
    }
    keys
}
