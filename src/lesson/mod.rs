//! A lesson: Markdown with labs and questions in it. `docs/lessons.md` describes its file.

pub mod answer;
pub mod completeness;
pub mod edits;
mod fill;
pub mod paste;
mod printable;
mod question;
mod read;
pub mod recording;
pub mod student;
pub mod submission;

pub use question::{Column, Kind, Question};

use crate::insight::experiment::Plan;
use crate::lab::Lab;
use crate::protocol::Model;
use crate::toml_file::Mistake;
use crate::words::count;
use std::sync::Arc;

/// The ids of the two answers that every homework asks for.
pub const NAME: &str = "student_name";
pub const STUDENT_ID: &str = "student_id";

#[derive(Clone, Default, PartialEq)]
pub struct Lesson {
    /// Ties submissions and an answer key to the lesson. It is the title unless the file gives one.
    pub id: String,
    pub title: String,
    pub is_homework: bool,
    /// The address of its recordings, relative to the lesson.
    pub recordings: String,
    /// Such as a class gateway.
    pub model: Option<Model>,
    /// The first is what stands before any `##` heading.
    pub steps: Vec<Step>,
    pub mistakes: Vec<Mistake>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Step {
    pub title: String,
    pub line: usize,
    pub minutes: u32,
    pub is_optional: bool,
    pub blocks: Vec<Block>,
}

#[derive(Clone, PartialEq)]
pub enum Block {
    Text(String),
    Lab(Arc<Exercise>),
    Question(Arc<Question>),
}

/// A lab or an experiment, as a lesson presents it.
#[derive(Clone, Default, PartialEq)]
pub struct Exercise {
    pub id: String,
    pub line: usize,
    /// It may still hold `{{placeholders}}`.
    pub lab: Lab,
    pub is_experiment: bool,
    /// The student plays the model.
    pub is_played: bool,
    /// The panels that start open.
    pub shown: Vec<String>,
    /// The earlier lab whose Python and loop it takes, as the student has them.
    pub code_from: String,
    /// How many of an experiment's runs must pass.
    pub pass: usize,
    pub points: u32,
}

impl Lesson {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.steps.iter().flat_map(|step| &step.blocks)
    }

    pub fn exercises(&self) -> impl Iterator<Item = &Arc<Exercise>> {
        self.blocks().filter_map(|block| if let Block::Lab(exercise) = block { Some(exercise) } else { None })
    }

    pub fn questions(&self) -> impl Iterator<Item = &Arc<Question>> {
        self.blocks().filter_map(|block| if let Block::Question(question) = block { Some(question) } else { None })
    }

    pub fn exercise(&self, id: &str) -> Option<&Arc<Exercise>> {
        self.exercises().find(|exercise| exercise.id == id)
    }

    pub fn question(&self, id: &str) -> Option<&Arc<Question>> {
        self.questions().find(|question| question.id == id)
    }

    /// "6 steps · 45 minutes, and 5 optional · 20 to 31 model requests".
    pub fn facts(&self) -> String {
        let minutes = |is_optional| {
            self.steps.iter().filter(|step| step.is_optional == is_optional).map(|step| step.minutes as usize).sum()
        };
        let time = match (minutes(false), minutes(true)) {
            (0, 0) => None,
            (needed, 0) => Some(count(needed, "minute")),
            (needed, optional) => Some(format!("{}, and {optional} optional", count(needed, "minute"))),
        };
        let requests =
            match self.exercises().map(|own| own.requests()).fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1)) {
                (fewest, most) if fewest == most => count(most, "model request"),
                (fewest, most) => format!("{fewest} to {most} model requests"),
            };
        let steps = count(self.steps.len().saturating_sub(1), "step");
        [Some(steps), time, Some(requests)].into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

impl Exercise {
    /// Whether only a model, live or recorded, can answer it.
    pub fn needs_model(&self) -> bool {
        self.lab.script.is_empty() && !self.is_played
    }

    pub fn title(&self) -> &str {
        if self.lab.title.is_empty() { &self.id } else { &self.lab.title }
    }

    /// The fewest and the most model requests that one go takes.
    fn requests(&self) -> (usize, usize) {
        let messages = self.lab.messages().count();
        match self.is_experiment.then(|| Plan::of(&self.lab)) {
            _ if self.is_played => (0, 0),
            Some(plan) => plan.map_or((0, 0), |plan| (plan.runs(), plan.most_requests())),
            None => (messages, messages * self.lab.most_turns()),
        }
    }
}

impl Block {
    /// Empty for text.
    pub fn id(&self) -> &str {
        match self {
            Self::Text(_) => "",
            Self::Lab(exercise) => &exercise.id,
            Self::Question(question) => &question.id,
        }
    }

    pub fn points(&self) -> u32 {
        match self {
            Self::Text(_) => 0,
            Self::Lab(exercise) => exercise.points,
            Self::Question(question) => question.points,
        }
    }
}
