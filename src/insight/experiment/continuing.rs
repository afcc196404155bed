//! Going on with an experiment. One grid never holds runs that were made with different settings.

use super::{Experiment, Outcome, Plan};
use crate::json::{self, Json, Value};
use crate::lab::Lab;
use crate::run::{Run, Settings};
use crate::words::fingerprint;
use crate::work::Work;

/// Settings that have no bearing on what a finished run did.
const INCIDENTAL: [&str; 8] =
    ["title", "prompt", "follow_ups", "run_tools", "you_play", "repeats", "concurrency", "reply_timeout"];

impl Plan {
    /// Stands for the variants' settings. The model is left out, because a lesson leaves it to the student.
    pub(super) fn print(&self) -> String {
        let settings = self.variants.iter().map(|(_, lab)| {
            let mut settings = what_counts(lab);
            settings.unset("model");
            settings.sort_all_objects();
            settings
        });
        fingerprint(&json::write(&settings.collect::<Value>()))
    }

    fn has_cells_of(&self, experiment: &Experiment) -> bool {
        self.questions == experiment.questions
            && self.variants.len() == experiment.variants.len()
            && self.runs() == experiment.trials.len()
    }
}

impl Experiment {
    /// Whether some run is missing, failed or was stopped. A recording is as finished as it will ever be.
    pub fn is_unfinished(&self) -> bool {
        self.recording.is_empty() && !self.trials.iter().all(super::Trial::is_finished)
    }

    /// Whether it asked what this lab asks now, of whichever model.
    pub fn fits(&self, lab: &Lab) -> bool {
        Plan::of(lab).is_ok_and(|plan| plan.has_cells_of(self) && (self.print.is_empty() || self.print == plan.print()))
    }

    /// This experiment with only the runs that need not be sent again, scored by the plan's checks.
    ///
    /// `variants` are the plan's, with their tools surveyed. `runs` are in the trials' order, and empty where none is stored.
    pub fn continued(&self, plan: &Plan, variants: &[Work], runs: &[Run]) -> Result<Self, String> {
        let refusal = |change: &str| {
            format!(
                "{change} since this experiment began, and runs with different settings cannot be compared. \
                 Undo the change to continue, or start the experiment again."
            )
        };
        if !plan.has_cells_of(self) {
            return Err(refusal("The questions, the repeats or the number of variants changed"));
        }
        let mut next = Self { data_print: data_print(variants), ..plan.start(self.id.clone(), self.started) };
        let wanted: Vec<Settings> = variants.iter().map(Work::settings).collect();
        for (trial, run) in next.trials.iter_mut().zip(runs) {
            let outcome = Outcome::of(run, &plan.checks, trial.question);
            if !outcome.is_finished() {
                continue;
            }
            let changed = differences(run.settings(), &wanted[trial.variant]);
            if !changed.is_empty() {
                let variant = &plan.variants[trial.variant].0;
                return Err(refusal(&format!("In \"{variant}\", these settings changed ({})", changed.join(", "))));
            }
            trial.outcome = Some(outcome);
        }
        let has_other_data = !self.data_print.is_empty() && self.data_print != next.data_print;
        if has_other_data && next.trials.iter().any(super::Trial::is_finished) {
            return Err(refusal("The data files or the switch to sample weather changed"));
        }
        Ok(next)
    }
}

/// Stands for what the tools read, which a run's settings do not hold.
pub fn data_print(variants: &[Work]) -> String {
    let read = variants.iter().map(|work| {
        let files: Vec<&str> = work.lab.data.iter().map(|name| work.files[name].text()).collect();
        format!("{} {}\n", work.sample_weather, files.join(" "))
    });
    fingerprint(&read.collect::<String>())
}

/// The names of the settings in which two labs would run differently.
pub fn changed_settings(one: &Lab, other: &Lab) -> Vec<String> {
    let (one, other) = (what_counts(one), what_counts(other));
    let keys = one.fields().chain(other.fields().filter(|(key, _)| one.get(key).is_none()));
    keys.filter(|(key, _)| one[key] != other[key]).map(|(key, _)| key.clone()).collect()
}

fn differences(made_with: &Settings, wanted: &Settings) -> Vec<String> {
    let changed = changed_settings(&made_with.lab, &wanted.lab);
    // A tool's description can change with no setting, such as when a table gains a column.
    if changed.is_empty() && !wanted.tools.iter().all(|tool| made_with.tools.contains(tool)) {
        return vec!["tools".into()];
    }
    changed
}

fn what_counts(lab: &Lab) -> Value {
    let mut settings = lab.to_value();
    for key in INCIDENTAL.into_iter().chain(["questions", "variant", "check", "script"]) {
        settings.unset(key);
    }
    // Switching a tool off and on again moves it to the end of its list.
    for key in ["tools", "off"] {
        if let Some(Value::Array(names)) = settings.get_mut(key) {
            names.sort_by(|one, other| one.text().cmp(other.text()));
        }
    }
    settings
}
