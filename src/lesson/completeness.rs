//! The format check: what is still missing from a student's work. It never judges whether anything is right.

use super::{Block, Exercise, Kind, Lesson, NAME, Question, STUDENT_ID, answer};
use crate::insight::experiment::Experiment;
use crate::json::{Json, Value};
use crate::run::{Run, State};
use crate::words::excerpt;
use crate::work::Work;

/// Where the check finds a student's runs: in the page, or in a submission.
pub trait Attempts {
    fn run(&self, lab: &str, read: &mut dyn FnMut(&Work, &Run));
    fn experiment(&self, lab: &str, read: &mut dyn FnMut(&Work, &Experiment));
}

/// For each step, by its position. An optional step lacks nothing.
pub fn missing(lesson: &Lesson, answers: &Value, attempts: &dyn Attempts) -> Vec<(usize, String)> {
    let needed = lesson.steps.iter().enumerate().filter(|(_, step)| !step.is_optional);
    needed
        .flat_map(|(step, _)| missing_in(lesson, step, answers, attempts).into_iter().map(move |text| (step, text)))
        .collect()
}

pub fn missing_in(lesson: &Lesson, step: usize, answers: &Value, attempts: &dyn Attempts) -> Vec<String> {
    let mut missing = Vec::new();
    for (id, label) in [(NAME, "Your name"), (STUDENT_ID, "Your student id")] {
        if step == 0 && lesson.is_homework && answer::is_blank(&answers[id]) {
            missing.push(format!("{label} is missing."));
        }
    }
    for block in lesson.steps.get(step).into_iter().flat_map(|step| &step.blocks) {
        match block {
            Block::Text(_) => {}
            Block::Question(question) => {
                let label = excerpt(question.ask.lines().next().unwrap_or("").trim(), 70).replace(['*', '`'], "");
                let faults = in_question(question, &answers[&question.id], attempts);
                missing.extend(faults.into_iter().map(|fault| format!("“{label}” {fault}")));
            }
            Block::Lab(exercise) => missing
                .extend(in_lab(lesson, exercise, attempts).map(|fault| format!("“{}” {fault}", exercise.title()))),
        }
    }
    missing
}

fn in_question(question: &Question, given: &Value, attempts: &dyn Attempts) -> Vec<String> {
    if answer::is_blank(given) {
        return Vec::from_iter((!question.is_optional).then(|| "has no answer.".into()));
    }
    let mut faults = answer::faults(question, given);
    if question.kind == Kind::Exchange {
        let mut is_in_run = false;
        attempts.run(&question.lab, &mut |_, run| is_in_run = answer::exchanges(run).contains(given));
        faults.extend(
            (!is_in_run)
                .then(|| format!("Exchange {} is from an earlier run. Pick one again.", given["number"].plain())),
        );
    }
    faults
}

fn in_lab(lesson: &Lesson, exercise: &Exercise, attempts: &dyn Attempts) -> Option<&'static str> {
    let mut fault = Some("has not been run.");
    let starter = Some(&exercise.lab.python).filter(|code| code.contains("NotImplementedError"));
    let is_unwritten = |run: &Run| starter == Some(&run.settings().lab.python);
    if exercise.is_experiment {
        attempts.experiment(&exercise.id, &mut |work, experiment| {
            if experiment.trials.is_empty() {
                return;
            }
            fault = if experiment.is_unfinished() {
                Some("was not run to its end.")
            } else if !experiment.fits(&work.lab) && experiment.recording.is_empty() {
                Some("ran before you last changed its code or settings. Start it again.")
            } else {
                None
            };
        });
    } else {
        attempts.run(&exercise.id, &mut |work, run| {
            let outdated = outdated_by(exercise, work, run);
            fault = match run.state() {
                State::Ready => fault,
                State::Answered if is_unwritten(run) => Some("ran with its starter code, which is not written yet."),
                _ if outdated.is_some() => outdated,
                State::Answered if !run.is_own_loop() && run.messages().count() < exercise.lab.messages().count() => {
                    Some("has a message that was not sent yet. Press Run to send it.")
                }
                State::Answered => None,
                // Outside homework, a run that stops short is often the very point.
                _ if !lesson.is_homework && run.last_turn().is_some() => None,
                State::TurnLimit => Some("reached its turn limit without an answer."),
                _ => Some("has a run that did not end in an answer."),
            }
        });
    }
    fault
}

/// The change, if any, since which the run no longer shows the work that is handed in with it.
fn outdated_by(exercise: &Exercise, work: &Work, run: &Run) -> Option<&'static str> {
    let (first, last, now) = (&run.rows().first()?.settings.lab, &run.settings().lab, &work.lab);
    // A later request sends the system prompt anew, but not the prompt.
    let is_reworded = !first.messages().eq(now.messages()) || last.system != now.system;
    if is_reworded && !exercise.placeholders().is_empty() {
        return Some("ran before you changed an answer that it uses. Start a new conversation, and run it again.");
    }
    // A recording ran none of the student's code.
    let is_recoded = (&last.python, &last.own_loop) != (&now.python, &now.own_loop) && !work.is_recording;
    is_recoded.then_some("ran before you last changed its code. Run it again.")
}
