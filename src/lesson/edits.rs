//! When each setting of a lab was last changed, by which two tabs' work is merged without losing either's edits.

use crate::json::{self, Json, Value};
use crate::work::Work;

/// What a person types into a `Work` beside its lab.
const TYPED: [&str; 8] = ["name", "draft", "reply", "call_drafts", "shelved_loop", "code_from", "omitted", "files"];

/// Milliseconds since 1970, by setting. It is sent to other tabs as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits(pub Value);

impl Edits {
    pub fn note(&mut self, before: &Work, after: &Work, at: u64) {
        let (before, after) = (settings(before), settings(after));
        for (name, _) in before.fields().chain(after.fields()) {
            if before[name] != after[name] {
                self.0.set(name, at.into());
            }
        }
    }

    pub fn has_later_than(&self, other: &Self) -> bool {
        self.later_than(other).next().is_some()
    }

    fn later_than<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.0.fields().filter(|(name, at)| at.as_u64() > other.0[*name].as_u64())
    }

    /// `own` with each setting that the other tab has changed later.
    pub fn merge(&mut self, own: &Work, theirs: &Work, their_edits: &Self) -> Work {
        let (mut merged, their_settings, before) = (json::to_value(own), settings(theirs), self.clone());
        for (name, at) in their_edits.later_than(&before) {
            let holder = if TYPED.contains(&name.as_str()) { &mut merged } else { merged.slot("lab") };
            match their_settings.get(name) {
                Some(value) => holder.set(name, value.clone()),
                None => _ = holder.unset(name),
            }
            self.0.set(name, at.clone());
        }
        Work { found: own.found.clone(), ..json::from_value(&merged).unwrap_or_else(|_| theirs.clone()) }
    }
}

/// Each tab chooses its own model.
fn settings(work: &Work) -> Value {
    let mut whole = json::to_value(work);
    let mut settings = whole.unset("lab").unwrap_or_default();
    settings.unset("model");
    for name in TYPED {
        if let Some(value) = whole.unset(name) {
            settings.set(name, value);
        }
    }
    settings
}
