//! One conversation as a person has it open: the lab with their changes, and what they are in the middle of typing.

use crate::json::{self, Json, Value};
use crate::lab::Lab;
use crate::protocol::Content;
use crate::run::{Author, Run, Settings, Source, State};
use crate::tools::ToolSpec;
use crate::tools::toolset::{self, Found};
use crate::words::fingerprint;
use serde::{Deserialize, Serialize};

/// The version of a stored `Work`. Its events have the run file's.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// What the person has called this conversation.
    pub name: String,
    pub lab: Lab,
    /// The lab as it was opened. Its script holds only for this.
    pub original: Lab,
    pub source: Source,
    /// A follow-up that has not been sent.
    pub draft: String,
    /// A reply that has not been sent, while the person is the model.
    pub reply: Content,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call_drafts: Vec<CallDraft>,
    /// The student's loop while it is switched off.
    pub shelved_loop: String,
    /// In a lesson, the earlier lab that this one's code is a copy of.
    pub code_from: String,
    /// Messages that requests leave out.
    pub omitted: Vec<usize>,
    /// In an experiment, which of its runs this is.
    #[serde(skip)]
    pub trial: String,
    pub sample_weather: bool,
    pub found: Found,
    /// The tools in the original's Python, once that has been read.
    pub original_python: Option<Vec<ToolSpec>>,
    /// For each of the lab's data files that was dropped in, the id that it is stored under.
    pub files: Value,
    /// Where the lab came from. Its other data files are relative to this.
    pub address: String,
    /// The run was opened from a file or a link.
    pub is_recording: bool,
    /// A fingerprint of the page's source file, to notice when its author changes it.
    pub source_print: String,
    /// The name of the embed that this belongs to.
    pub embed: String,
}

/// What a person has typed for a call that waits, and not yet confirmed. Any way of going on uses it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallDraft {
    /// The call's id.
    pub call: String,
    pub arguments: Option<String>,
    /// In place of running the tool, unless it is blank.
    pub result: String,
}

impl Work {
    pub fn from_lab(lab: Lab) -> Self {
        let source = if lab.you_play {
            Source::Person
        } else if lab.model.is_none() && !lab.script.is_empty() {
            Source::Script
        } else {
            Source::Model
        };
        Self { original: lab.clone(), lab, source, ..Self::default() }
    }

    pub fn from_run(run: &Run) -> Self {
        Self {
            source: run.settings().source,
            is_recording: true,
            omitted: run.settings().omitted.clone(),
            ..Self::from_lab(run.settings().lab.clone())
        }
    }

    /// These settings, for a conversation that has not begun.
    pub fn afresh(&self) -> Self {
        Self {
            name: String::new(),
            draft: String::new(),
            reply: Content::default(),
            call_drafts: Vec::new(),
            omitted: Vec::new(),
            is_recording: false,
            ..self.clone()
        }
    }

    /// These settings, for a fork. Replies that came from a recording stay labelled as one.
    pub fn for_fork(&self, fork: &Run) -> Self {
        Self { is_recording: self.is_recording && fork.last_turn().is_some(), ..self.afresh() }
    }

    pub fn title(&self) -> String {
        let title = [&self.name, &self.lab.prompt].map(|text| text.trim()).into_iter().find(|text| !text.is_empty());
        crate::words::excerpt(title.unwrap_or("No prompt"), 70)
    }

    pub fn settings(&self) -> Settings {
        let mut lab = self.lab.clone();
        lab.prune();
        let found = Found { has_tavily_key: self.searches_with_tavily(), ..self.found.clone() };
        Settings { omitted: self.omitted.clone(), ..Settings::new(self.source, lab, &found) }
    }

    /// A script was written for the search that needs no key.
    pub fn searches_with_tavily(&self) -> bool {
        self.found.has_tavily_key && self.source != Source::Script
    }

    /// Changes whenever the database must be loaded again.
    pub fn database_print(&self) -> String {
        let Lab { seed, data, encoding, .. } = &self.lab;
        format!("{seed} {} {} {} {}", json::write(data), encoding.as_deref().unwrap_or(""), self.files, self.address)
    }

    /// Takes what was read from some Python, unless the code has changed meanwhile.
    pub fn learn_python(&mut self, code: &str, found: Found) {
        if code == self.original.python {
            self.original_python = Some(found.python.clone());
        }
        if code == self.lab.python {
            self.found = Found { tables: self.found.tables.take(), has_tavily_key: self.found.has_tavily_key, ..found };
        }
    }

    /// Whether the person has changed the lab, other than by choosing a model.
    pub fn is_changed(&self) -> bool {
        Lab { model: self.original.model.clone(), ..self.lab.clone() } != self.original
    }

    /// The lab without the tools that the person has added and switched off, of which a model hears nothing.
    pub fn lab_in_use(&self) -> Lab {
        let mut lab = self.lab.clone();
        let is_unused = |id: &str| self.lab.off.iter().any(|own| own == id) && !self.original.defines(id);
        if let Some(tools) = lab.tool.as_object_mut() {
            tools.retain(|id, _| !is_unused(id));
        }
        lab.off.retain(|id| !is_unused(id));
        let is_read = self.found.python_print == fingerprint(&lab.python);
        if self.original.python.is_empty() && is_read && self.found.python.iter().all(|tool| is_unused(&tool.name)) {
            lab.python.clear();
        }
        lab
    }

    /// A function's body may change under a script, since a model is sent only its schema.
    fn is_as_opened(&self) -> bool {
        let lab = self.lab_in_use();
        let same_python =
            lab.python == self.original.python || self.original_python.as_ref() == Some(&self.found.python);
        same_python && lab.sends_the_same_as(&self.original)
    }

    /// A new conversation that the script or the recording fits again. Only what a model would be sent is put back, and
    /// the person's own tools stay, switched off.
    pub fn back_to_original(&self) -> Self {
        let (own, mut kept) = (json::to_value(&self.lab), json::to_value(&self.original));
        for (key, value) in own.fields() {
            let mut tried = kept.clone();
            tried.set(key, value.clone());
            if json::from_value::<Lab>(&tried).is_ok_and(|lab| lab.sends_the_same_as(&self.original)) {
                kept = tried;
            }
        }
        let mut work = self.afresh();
        work.lab = json::from_value(&kept).unwrap_or_else(|_| self.original.clone());
        let defined = self.lab.tool.fields().filter(|(_, entry)| toolset::is_defined(entry)).map(|(id, _)| id);
        for id in defined.chain(self.found.python.iter().map(|tool| &tool.name)) {
            if !self.original.defines(id) && !self.original.tools.contains(id) {
                work.lab.off.push(id.clone());
                if let Some(entry) = self.lab.tool.get(id) {
                    work.lab.tool.set(id, entry.clone());
                }
            }
        }
        // A recording's tools do not run again, so their code and the turn limit count too.
        let is_recording = self.source == Source::Recording;
        if !work.is_as_opened() || is_recording && work.lab_in_use().python != self.original.python {
            work.lab.python = self.original.python.clone();
            work.lab.prune();
        }
        if is_recording {
            work.lab.max_turns = self.original.max_turns;
        }
        work
    }

    /// Whether anything goes for good if this conversation is left unsaved. A script or a recording plays again.
    pub fn is_loss(&self, run: &Run, is_lab_left: bool) -> bool {
        let is_live =
            self.source != Source::Recording && run.turns().any(|(_, turn)| turn.reply.author != Author::Script);
        is_live || run.is_altered() || is_lab_left && self.is_changed()
    }

    pub fn call_draft(&self, call: &str) -> CallDraft {
        let own = self.call_drafts.iter().find(|draft| draft.call == call).cloned();
        own.unwrap_or_else(|| CallDraft { call: call.into(), ..CallDraft::default() })
    }

    pub fn set_call_draft(&mut self, draft: CallDraft) {
        self.call_drafts.retain(|own| own.call != draft.call);
        self.call_drafts.push(draft);
    }

    /// Takes this work's own JSON, with its keys blanked.
    pub fn take_blanked(&mut self, text: &str) {
        if let Ok(mut blanked) = serde_json::from_str::<Self>(text) {
            (blanked.found.tables, blanked.found.has_tavily_key) =
                (self.found.tables.take(), self.found.has_tavily_key);
            *self = blanked;
        }
    }

    /// The lab's follow-up that is due, if the conversation has gone as the lab has it.
    pub fn next_follow_up(&self, run: &Run) -> Option<&str> {
        let next = self.lab.follow_ups.get(run.messages().count().checked_sub(1)?)?;
        Some(next.trim()).filter(|_| run.state() == State::Answered && self.leads(run))
    }

    fn leads(&self, run: &Run) -> bool {
        run.messages().eq(self.lab.messages().take(run.messages().count()))
    }

    /// Replies that were fixed in advance must never seem to react: to another prompt, other tools or another result.
    pub fn is_as_written(&self, run: &Run) -> bool {
        let draft = self.draft.trim();
        self.is_as_opened()
            && (draft.is_empty() || Some(draft) == self.next_follow_up(run))
            && !run.is_altered()
            && self.leads(run)
    }

    /// Nor must a script go on from someone else's reply.
    pub fn script_fits(&self, run: &Run) -> bool {
        self.is_as_written(run) && run.turns().all(|(_, turn)| turn.reply.author == Author::Script)
    }

    /// Takes a new version of the lab, and keeps the settings that the person has changed.
    pub fn rebase(&mut self, original: Lab) {
        let (old, new, mut own) =
            (json::to_value(&self.original), json::to_value(&original), json::to_value(&self.lab));
        for (key, value) in new.fields() {
            if own[key] == old[key] {
                own.set(key, value.clone());
            }
        }
        self.original_python.take_if(|_| original.python != self.original.python);
        self.lab =
            Lab { script: original.script.clone(), ..json::from_value(&own).unwrap_or_else(|_| original.clone()) };
        self.original = original;
    }

    /// Work that came in a file or a link. What only this browser can know is found out again.
    pub fn received(self) -> Result<Self, String> {
        for mut lab in [self.lab.clone(), self.original.clone()] {
            // A model may be half chosen, and is checked when it is used.
            lab.model = None;
            lab.prune();
            lab.check()?;
        }
        Ok(Self { found: Found::default(), files: Value::Null, address: String::new(), embed: String::new(), ..self })
    }

    /// The lab to hand on: with the model only if that is in use, and with the script only if that still holds.
    pub fn lab_to_share(&self) -> Lab {
        let mut lab = self.lab.clone();
        lab.model = lab.model.filter(|model| self.source == Source::Model && !model.base_url.is_empty());
        lab.you_play = self.source == Source::Person;
        lab.prune();
        if !self.is_as_opened() {
            lab.script.clear();
        }
        lab
    }
}
