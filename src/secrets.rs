//! The keys that must be in no text: those that were entered, and those that were typed into the wrong field.

use crate::protocol::Key;

pub const KEY_REMOVED: &str = "A key was in your text, so it is now stars. Keys go only in the API key field.";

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
    model_names: Vec<String>,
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

    /// A model's name that is pasted into the key's field stays a name. A key in the model's field stays a key.
    pub fn allow_model_name(&mut self, name: &str) {
        if !has_random_run(name) && !self.model_names.iter().any(|own| own == name) {
            self.model_names.push(name.into());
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
        self.entered.iter().filter(|key| !self.model_names.contains(key)).chain(&self.noticed)
    }

    /// Puts stars in place of each key, and says whether there was one. JSON stays JSON.
    pub fn blank(&self, text: &mut String) -> bool {
        let mut found = false;
        for key in self.all() {
            if text.contains(key) {
                *text = text.replace(key, &"*".repeat(key.len()));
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

fn has_random_run(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= RANDOM_RUN
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    })
}

fn key_shapes(text: &str) -> Vec<&str> {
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
            if starts_word && has_random_run(key) {
                keys.push(key);
            }
        }
    }
    keys
}
