//! Small text helpers that messages and ids share.

use std::hash::Hasher;

/// "1 tool", "3 tools".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "40 ms", "1.3 s".
pub fn duration(ms: u64) -> String {
    match ms {
        0 => "<1 ms".into(),
        1..1000 => format!("{ms} ms"),
        _ => format!("{}.{} s", ms.saturating_add(50) / 1000, ms.saturating_add(50) % 1000 / 100),
    }
}

/// The start of a stranger's text, short enough to quote in a message.
pub fn excerpt(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// Nine letters and digits that stand for a text, the same in every release. Every provider takes them as a call id.
pub fn fingerprint(text: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    (0..9).filter_map(|place| char::from_digit((hasher.finish() / 36u64.pow(place) % 36) as u32, 36)).collect()
}
