//! One conversation as a person has it open: the lab with their changes, and what they are in the middle of typing.

use crate::json;
use crate::lab::Lab;
use crate::protocol::Content;
use crate::run::{Author, Run, Settings, Source};
use serde::{Deserialize, Serialize};

/// The version of a stored `Work`. Its events have the run file's.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub lab: Lab,
    /// The lab as it was opened. Its script holds only for this.
    pub original: Lab,
    pub source: Source,
    /// A follow-up that has not been sent.
    pub draft: String,
    /// A reply that has not been sent, while the person is the model.
    pub reply: Content,
    pub sample_weather: bool,
    /// A fingerprint of the page's source file, to notice when its author changes it.
    pub source_print: String,
}

/// A `Work` as it is stored. Its events are stored beside it, one by one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub version: u32,
    pub id: String,
    pub updated: u64,
    pub turns: usize,
    pub work: Work,
}

impl Record {
    pub fn read(text: &str) -> Result<Self, String> {
        let value = json::parse(text).map_err(|reason| format!("Some saved work is damaged: {reason}."))?;
        if value["version"].as_u64() > Some(VERSION.into()) {
            return Err("Some saved work comes from a newer Glassloop. It is left as it is.".into());
        }
        json::from_value(&value).map_err(|reason| format!("Some saved work is damaged: {reason}."))
    }
}

impl Work {
    pub fn from_lab(lab: Lab) -> Self {
        let source = if lab.model.is_none() && !lab.script.is_empty() { Source::Script } else { Source::Model };
        Self { original: lab.clone(), lab, source, ..Self::default() }
    }

    pub fn from_run(run: &Run) -> Self {
        Self { source: run.settings().source, ..Self::from_lab(run.settings().lab.clone()) }
    }

    pub fn settings(&self) -> Settings {
        Settings::new(self.source, self.lab.clone())
    }

    /// A script must never seem to react: to another prompt, other tools, a follow-up or someone else's reply.
    pub fn script_fits(&self, run: &Run) -> bool {
        self.lab.sends_the_same_as(&self.original)
            && self.draft.trim().is_empty()
            && run.messages().all(|message| message == self.lab.prompt.trim())
            && run.messages().count() <= 1
            && run.turns().all(|(_, turn)| turn.reply.author == Author::Script)
    }

    /// The lab to hand on: with the model only if that is in use, and with the script only if that still holds.
    pub fn lab_to_share(&self) -> Lab {
        let mut lab = self.lab.clone();
        lab.model = lab.model.filter(|model| self.source == Source::Model && !model.base_url.is_empty());
        if !lab.sends_the_same_as(&self.original) {
            lab.script.clear();
        }
        lab
    }
}
