//! An experiment: every variant of a lab on every question, several times, scored by the lab's checks.

mod continuing;
mod summary;
mod traffic;

pub use continuing::{changed_settings, data_print};
pub use summary::Summary;
pub use traffic::Traffic;

use super::check::{describe, passes};
use super::{bill, transcript};
use crate::json::Value;
use crate::lab::{Lab, questions};
use crate::protocol::Failure;
use crate::run::{Event, Item, Run, State};
use crate::words::count;
use serde::{Deserialize, Serialize};

pub const MAX_RUNS: usize = 1000;
const TURN_LIMIT: &str = "Turn limit reached";

pub struct Plan {
    /// Each with its name.
    pub variants: Vec<(String, Lab)>,
    pub questions: Vec<String>,
    pub repeats: usize,
    /// The lab's, numbered for these questions.
    pub checks: Vec<Value>,
}

/// One cell of the grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trial {
    pub variant: usize,
    pub question: usize,
    pub repeat: usize,
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub status: String,
    pub answer: Option<String>,
    pub tools: String,
    pub tokens: u64,
    pub is_estimate: bool,
    /// The model's and the tools' time, without waits and failed requests.
    pub ms: u64,
    /// None if no check applies, or if the run did not get to its end.
    pub passed: Option<bool>,
    pub failed_checks: Vec<String>,
}

/// An experiment that was started. Its runs are stored beside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Experiment {
    pub version: u32,
    pub id: String,
    pub started: u64,
    pub variants: Vec<String>,
    pub questions: Vec<String>,
    pub trials: Vec<Trial>,
    /// For results that came with a lesson: whose they are, and from when.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub recording: String,
    /// Fingerprints of the variants' settings and of the tools' data. The first release stored neither.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub print: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub data_print: String,
    #[serde(skip)]
    pub progress: Progress,
}

/// What has happened since Start or Continue was pressed, so that a view can draw only what is new.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// Differs from one press to the next.
    pub session: usize,
    /// The numbers of the trials that have ended, in that order.
    pub ended: Vec<usize>,
    /// Whether a rate limit is being waited out.
    pub is_waiting: bool,
}

impl Trial {
    /// A run that failed or was stopped says nothing about the model, and is sent again.
    pub fn is_finished(&self) -> bool {
        self.outcome.as_ref().is_some_and(Outcome::is_finished)
    }
}

impl Plan {
    pub fn of(lab: &Lab) -> Result<Self, String> {
        let (mut questions, mut places) = (Vec::<String>::new(), Vec::new());
        for question in lab.questions.iter().map(|question| question.trim()) {
            places.push((!question.is_empty()).then_some(questions.len()));
            questions.extend((!question.is_empty()).then(|| question.into()));
        }
        let checks = questions::renumbered(&lab.check, &places);
        let questions = if questions.is_empty() { vec![lab.prompt.trim().into()] } else { questions };
        let mut variants = Vec::new();
        for (name, changes) in lab.variant_names().into_iter().zip(&lab.variant) {
            let varied = lab.varied(changes).map_err(|reason| format!("In {name}: {reason}"))?;
            variants.push((name, varied));
        }
        if variants.is_empty() {
            variants.push(("As set".into(), lab.varied(&Value::Null)?));
        }
        let plan = Self { variants, questions, repeats: lab.repeats as usize, checks };
        match plan.runs() {
            _ if plan.questions[0].is_empty() => Err("Write a question first.".into()),
            _ if !lab.own_loop.trim().is_empty() => {
                Err("An experiment uses Glassloop's loop. Switch your own loop off.".into())
            }
            runs if runs > MAX_RUNS => {
                Err(format!("An experiment can have at most {MAX_RUNS} runs. This one has {runs}."))
            }
            _ => Ok(plan),
        }
    }

    pub fn runs(&self) -> usize {
        self.variants.len().saturating_mul(self.questions.len()).saturating_mul(self.repeats)
    }

    /// The lab of each run, in the trials' order.
    pub fn labs(&self) -> impl Iterator<Item = Lab> {
        let lab = |trial: Trial| Lab {
            prompt: self.questions[trial.question].clone(),
            ..self.variants[trial.variant].1.clone()
        };
        self.start(String::new(), 0).trials.into_iter().map(lab)
    }

    pub fn most_requests(&self) -> usize {
        self.variants.iter().map(|(_, lab)| lab.most_turns()).sum::<usize>() * self.questions.len() * self.repeats
    }

    /// What it will cost, to be shown before it starts.
    pub fn cost(&self) -> String {
        let most = self.most_requests();
        let requests =
            if most == self.runs() { count(most, "request") } else { format!("{} to {most} requests", self.runs()) };
        let factors = [
            count(self.variants.len(), "variant"),
            count(self.questions.len(), "question"),
            count(self.repeats, "repeat"),
        ];
        format!("{} = {}: {requests}, and any retries.", factors.join(" × "), count(self.runs(), "run"))
    }

    /// The names of two variants that would send the same, if there are any.
    pub fn twins(&self) -> Option<[&str; 2]> {
        let mut seen = std::collections::BTreeMap::new();
        self.variants.iter().find_map(|(name, lab)| Some([seen.insert(crate::json::write(lab), name.as_str())?, name]))
    }

    /// Every cell once before any is repeated, so that an experiment that is stopped early is still even.
    pub fn start(&self, id: String, at: u64) -> Experiment {
        let (variants, questions) = (self.variants.len(), self.questions.len());
        let trial = |number: usize| Trial {
            variant: number % variants,
            question: number / variants % questions,
            repeat: number / variants / questions,
            outcome: None,
        };
        Experiment {
            version: crate::work::VERSION,
            id,
            started: at,
            variants: self.variants.iter().map(|(name, _)| name.clone()).collect(),
            questions: self.questions.clone(),
            trials: (0..self.runs()).map(trial).collect(),
            print: self.print(),
            ..Experiment::default()
        }
    }
}

impl Outcome {
    pub fn is_finished(&self) -> bool {
        self.answer.is_some() || self.status == TURN_LIMIT
    }

    /// `question` counts from 0.
    pub fn of(run: &Run, checks: &[Value], question: usize) -> Self {
        let charges = bill::charges(run);
        let applies = |check: &&Value| check["question"].as_f64().is_none_or(|number| number == question as f64 + 1.0);
        let failed_checks: Vec<String> =
            checks.iter().filter(applies).filter(|check| !passes(run, check)).map(describe).collect();
        let status = match (run.state(), run.rows().last().map(|row| &row.item)) {
            (State::Answered, _) => "Answered".into(),
            (State::TurnLimit, _) => TURN_LIMIT.into(),
            (State::Failed, Some(Item::Setback(setback))) => format!("Failed: {}", setback.failure.message),
            _ => "Stopped".into(),
        };
        // A server that is down says nothing about the model, and would pass "no tool was called".
        let is_scored =
            matches!(run.state(), State::Answered | State::TurnLimit) && checks.iter().any(|check| applies(&check));
        Self {
            status,
            answer: transcript::answer(run),
            tools: transcript::tool_sequence(run),
            tokens: charges.last().map_or(0, |charge| charge.total),
            is_estimate: charges.iter().any(|charge| charge.is_estimate),
            ms: working_ms(run),
            passed: is_scored.then_some(failed_checks.is_empty()),
            failed_checks: if is_scored { failed_checks } else { Vec::new() },
        }
    }
}

fn working_ms(run: &Run) -> u64 {
    let steps = run.log().iter().zip(run.log().iter().skip(1));
    let worked = steps.filter(|(_, entry)| matches!(entry.event, Event::Reply(_) | Event::Result { .. }));
    worked.map(|(before, entry)| entry.at.saturating_sub(before.at)).fold(0, u64::saturating_add)
}

/// The failure that ended this run, if every other run would fail the same way, and some at a price.
pub fn shared_failure(run: &Run) -> Option<&Failure> {
    let (State::Failed, Item::Setback(setback)) = (run.state(), &run.rows().last()?.item) else { return None };
    (!setback.failure.cause.is_about_one_reply() || setback.failure.asks_to_wait()).then_some(&setback.failure)
}

impl Experiment {
    /// For one that came in a file.
    pub fn check(&self) -> Result<(), String> {
        let fits = self.trials.len().max(self.variants.len().saturating_mul(self.questions.len())) <= MAX_RUNS
            && self.variants.len().max(self.questions.len()) <= MAX_RUNS
            && self.trials.iter().all(|trial| trial.repeat < MAX_RUNS);
        if fits { Ok(()) } else { Err(format!("An experiment can have at most {MAX_RUNS} runs.")) }
    }

    pub fn record(&mut self, number: usize, outcome: Outcome) {
        self.trials[number].outcome = Some(outcome);
        self.progress.ended.push(number);
    }

    /// Takes the outcomes that were stored one by one. A finished one in the record is newer: it was scored again.
    pub fn take_stored(&mut self, stored: Vec<Trial>) {
        let cell = |trial: &Trial| (trial.variant, trial.question, trial.repeat);
        let mut stored: std::collections::BTreeMap<_, _> = stored.into_iter().map(|own| (cell(&own), own)).collect();
        for trial in self.trials.iter_mut().filter(|trial| !trial.is_finished()) {
            if let Some(own) = stored.remove(&cell(trial)) {
                *trial = own;
            }
        }
    }

    pub fn passed(&self) -> usize {
        self.trials.iter().filter(|trial| trial.outcome.as_ref().is_some_and(|own| own.passed == Some(true))).count()
    }

    pub fn summary(&self, variant: usize, question: usize) -> Summary {
        let own = self.trials.iter().filter(|trial| (trial.variant, trial.question) == (variant, question));
        let mut summary = Summary::default();
        for outcome in own.filter_map(|trial| trial.outcome.as_ref()) {
            summary.add(outcome);
        }
        summary
    }

    /// One row a run.
    pub fn to_csv(&self) -> String {
        let header = "variant,question,repeat,status,answer,tool_sequence,tokens,tokens_estimated,milliseconds,passed,failed_checks";
        let mut rows = vec![header.split(',').map(String::from).collect()];
        for (trial, own) in self.trials.iter().filter_map(|trial| Some((trial, trial.outcome.clone()?))) {
            let named = |names: &[String], position: usize| names.get(position).cloned().unwrap_or_default();
            let cells = [
                named(&self.variants, trial.variant),
                named(&self.questions, trial.question),
                (trial.repeat + 1).to_string(),
                own.status,
                own.answer.unwrap_or_default(),
                own.tools,
                own.tokens.to_string(),
                own.is_estimate.to_string(),
                own.ms.to_string(),
                own.passed.map(|passed| passed.to_string()).unwrap_or_default(),
                own.failed_checks.join("; "),
            ];
            rows.push(cells.into());
        }
        crate::export::csv(rows)
    }
}
