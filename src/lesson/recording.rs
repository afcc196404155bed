//! Whether a recording still shows what a lab would send. One that does not is never played.

use super::Exercise;
use super::submission::{Attempt, Submission};
use crate::insight::experiment::Plan;
use crate::json::{self, Value};
use crate::lab::Lab;
use crate::words::fingerprint;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use std::sync::Arc;

/// What a recording is kept under. A lab that uses answers has one for each set of them that was recorded.
pub fn key(exercise: &Exercise, answers: &Value) -> String {
    let used: Vec<&Value> = exercise.placeholders().iter().map(|id| &answers[id]).collect();
    if used.is_empty() { exercise.id.clone() } else { format!("{} {}", exercise.id, fingerprint(&json::write(&used))) }
}

/// The lab's recordings with their keys, whether or not they fit.
pub fn of<'a>(
    recordings: &'a Submission,
    exercise: &'a Exercise,
) -> impl Iterator<Item = (&'a String, &'a Arc<Attempt>)> {
    recordings.labs.iter().filter(|(key, _)| key.split(' ').next() == Some(&exercise.id))
}

/// `lab` is the exercise's, with the student's answers in it.
pub fn fits(exercise: &Exercise, lab: &Lab, recording: &Attempt) -> bool {
    if !exercise.is_experiment {
        let run = &recording.run;
        let recorded = &run.settings().lab;
        return run.last_turn().is_some()
            && !run.is_altered()
            && (run.is_own_loop() || run.messages().eq(lab.messages()))
            && is_same(lab, recorded);
    }
    let Ok(plan) = Plan::of(lab) else { return false };
    plan.runs() == recording.trials.len()
        && plan
            .labs()
            .zip(&recording.trials)
            .all(|(wanted, run)| run.last_turn().is_some() && is_same(&wanted, &run.settings().lab))
}

/// Unlike a script's, a recording's tools do not run again, so their code and the turn limit count too.
fn is_same(lab: &Lab, recorded: &Lab) -> bool {
    lab.sends_the_same_as(recorded) && lab.python == recorded.python && lab.max_turns == recorded.max_turns
}

/// The lesson's text with this file named as its recordings.
pub fn named_in(text: &str, file: &str) -> String {
    let setting = format!("recordings = {}\n", Value::from(file));
    let is_settings = |event: &Event| {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { return false };
        info.split_whitespace().next().is_some_and(|kind| kind.eq_ignore_ascii_case("lesson"))
    };
    let Some((_, range)) = Parser::new(text).into_offset_iter().find(|(event, _)| is_settings(event)) else {
        return format!("```lesson\n{setting}```\n\n{text}");
    };
    let is_other_setting = |line: &&str| line.split('=').next().map(str::trim) != Some("recordings");
    let mut lines: Vec<&str> = text[range.clone()].split_inclusive('\n').filter(is_other_setting).collect();
    lines.insert(1, &setting);
    [&text[..range.start], &lines.concat(), &text[range.end..]].concat()
}
