//! A student's answers and runs for one lesson, as one file. A lesson's recordings have the same form, without answers.

use super::completeness::Attempts;
use super::{Lesson, printable};
use crate::insight::experiment::Experiment;
use crate::json::{self, Json, Value};
use crate::limits::{self, SUBMISSION};
use crate::run::{Entry, Run};
use crate::work::Work;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Version 1 holds the events of run file 1, and saved work 1.
pub const VERSION: u32 = 1;
const FORMAT: &str = "glassloop-submission";
/// The data stands between these in the printable file.
pub const OPENING: &str = "<script type=\"application/json\" id=\"glassloop-submission\">";
pub(super) const CLOSING: &str = "</script>";

#[derive(Clone, Default)]
pub struct Submission {
    /// The lesson's id.
    pub lesson: String,
    pub saved: u64,
    pub answers: Value,
    pub labs: BTreeMap<String, Arc<Attempt>>,
}

/// What a student has in one lab.
#[derive(Clone, Default)]
pub struct Attempt {
    pub work: Work,
    pub run: Run,
    pub experiment: Experiment,
    /// The experiment's runs, in its trials' order. One that was never made is empty.
    pub trials: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u32,
    lesson: String,
    saved: u64,
    answers: Value,
    labs: Vec<LabInFile>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LabInFile {
    id: String,
    work: Work,
    events: Vec<Entry>,
    experiment: Experiment,
    trials: Vec<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Submission {
    /// Takes the printable file, or the bare JSON.
    pub fn read(text: &str) -> Result<Self, String> {
        SUBMISSION.check(text.len())?;
        let text = text.split_once(OPENING).map_or(text, |(_, rest)| rest.split(CLOSING).next().unwrap_or(""));
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |reason: &dyn std::fmt::Display| format!("The file is damaged: {reason}");
        let file = serde_json::from_str::<File>(text).map_err(|error| match serde_json::from_str::<Header>(text) {
            Ok(header) if header.format == FORMAT => {
                limits::check_version("This file", header.version, VERSION).err().unwrap_or_else(|| damaged(&error))
            }
            Err(_) if text.contains(FORMAT) => damaged(&error),
            _ => "This is not a Glassloop submission.".into(),
        })?;
        limits::check_version("This file", file.version, VERSION)?;
        if file.answers.fields().any(|(_, rows)| rows.items().len() > limits::TABLE_ROWS) {
            return Err(format!("A table can have at most {} rows.", limits::TABLE_ROWS));
        }
        let (mut labs, mut copies) = (BTreeMap::new(), 0);
        let mut run = |events: Vec<Entry>| {
            let run = Run::from_entries(events.into_iter())?;
            copies += run.copies();
            limits::COPIES.check(copies).map(|()| run)
        };
        for lab in file.labs {
            let attempt = || -> Result<Attempt, String> {
                let trials = lab.trials.into_iter().map(&mut run).collect::<Result<_, _>>()?;
                lab.experiment.check()?;
                Ok(Attempt { work: lab.work.received()?, run: run(lab.events)?, experiment: lab.experiment, trials })
            };
            labs.insert(lab.id, Arc::new(attempt().map_err(|reason| damaged(&reason))?));
        }
        Ok(Self { lesson: file.lesson, saved: file.saved, answers: file.answers, labs })
    }

    /// Refuses a file that could not be opened again.
    pub fn to_json(&self) -> Result<String, String> {
        let lab = |(id, attempt): (&String, &Arc<Attempt>)| LabInFile {
            id: id.clone(),
            work: attempt.work.clone(),
            events: attempt.run.log().into(),
            experiment: attempt.experiment.clone(),
            trials: attempt.trials.iter().map(|run| run.log().into()).collect(),
        };
        let (format, lesson, answers) = (FORMAT.into(), self.lesson.clone(), self.answers.clone());
        let text = json::write(&File {
            format,
            version: VERSION,
            lesson,
            saved: self.saved,
            answers,
            labs: self.labs.iter().map(lab).collect(),
        });
        SUBMISSION.check(text.len()).map(|()| text)
    }

    /// One page that reads and prints in any browser, with the data inside it. `date` is `saved` in words.
    pub fn to_html(&self, lesson: &Lesson, date: &str) -> Result<String, String> {
        // JSON has "<" only inside strings, where this escape means the same.
        let page = printable::page(lesson, self, date, &self.to_json()?.replace('<', "\\u003c"));
        SUBMISSION.check(page.len()).map(|()| page)
    }

    pub fn check_lesson(&self, lesson: &Lesson) -> Result<(), String> {
        if self.lesson == lesson.id {
            return Ok(());
        }
        Err(format!("It belongs to another lesson, \"{}\".", crate::words::excerpt(&self.lesson, 80)))
    }
}

impl Attempt {
    pub fn is_recording(&self) -> bool {
        self.work.is_recording || !self.experiment.recording.is_empty()
    }

    /// Its conversation, and then its experiment's runs.
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        std::iter::once(&self.run).chain(&self.trials).filter(|run| !run.log().is_empty())
    }
}

impl Attempts for Submission {
    fn run(&self, lab: &str, read: &mut dyn FnMut(&Work, &Run)) {
        if let Some(attempt) = self.labs.get(lab) {
            read(&attempt.work, &attempt.run);
        }
    }

    fn experiment(&self, lab: &str, read: &mut dyn FnMut(&Work, &Experiment)) {
        if let Some(attempt) = self.labs.get(lab) {
            read(&attempt.work, &attempt.experiment);
        }
    }
}
