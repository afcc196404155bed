//! An experiment's questions as a person edits them, one a line. A check names its question by number, and stays with it.

use super::Lab;
use crate::json::{Json, Value};

/// Remembers the lab from before the typing, so that a question that is cut and pasted gets its checks back.
#[derive(Clone)]
pub struct QuestionEditor {
    first_questions: Vec<String>,
    first_checks: Vec<Value>,
    questions: Vec<String>,
    checks: Vec<Value>,
    /// Where each of the first questions is now.
    places: Vec<Option<usize>>,
}

impl QuestionEditor {
    pub fn new(lab: &Lab) -> Self {
        let questions = if lab.questions.is_empty() { vec![lab.prompt.clone()] } else { lab.questions.clone() };
        Self {
            first_questions: questions.clone(),
            first_checks: lab.check.clone(),
            checks: lab.check.clone(),
            places: (0..questions.len()).map(Some).collect(),
            questions,
        }
    }

    pub fn text(lab: &Lab) -> String {
        lab.questions.iter().map(|question| as_line(question)).collect::<Vec<_>>().join("\n")
    }

    pub fn apply(&mut self, lab: &mut Lab, typed: &str) {
        if lab.check != self.checks {
            *self = Self::new(lab);
        }
        // A question from a lab file may have several lines. It shows as one, and keeps them unless it is edited.
        let question = |line: &str| {
            self.first_questions.iter().find(|own| as_line(own) == line).cloned().unwrap_or_else(|| line.into())
        };
        lab.questions = typed.lines().filter(|line| !line.trim().is_empty()).map(question).collect();
        let now = Self::new(lab).questions;
        let moves = follow(&self.questions, &now);
        let mut places = unchanged(&self.first_questions, &now);
        for (first, before) in self.places.iter().enumerate() {
            if places[first].is_none() {
                places[first] = before.and_then(|place| moves[place]).filter(|place| !places.contains(&Some(*place)));
            }
        }
        lab.check = renumbered(&self.first_checks, &places);
        (self.questions, self.checks, self.places) = (now, lab.check.clone(), places);
    }

    /// How many checks went with a question that was deleted.
    pub fn dropped_checks(&self, lab: &Lab) -> usize {
        if lab.check == self.checks { self.first_checks.len() - self.checks.len() } else { 0 }
    }
}

/// The checks after each question has moved to its place. Those of a question with no place are left out.
pub fn renumbered(checks: &[Value], places: &[Option<usize>]) -> Vec<Value> {
    let moved = |check: &Value| {
        let mut check = check.clone();
        let position = check["question"].as_f64().and_then(|number| (number as usize).checked_sub(1));
        if let Some(place) = position.and_then(|position| places.get(position)) {
            check.set("question", ((*place)? + 1).into());
        }
        Some(check)
    };
    checks.iter().filter_map(moved).collect()
}

fn as_line(question: &str) -> String {
    question.replace('\n', " ")
}

/// Where each old line is among the new ones, if it is there word for word.
fn unchanged(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut free: Vec<usize> = (0..new.len()).collect();
    let take = |line: &String| Some(free.remove(free.iter().position(|place| new[*place] == *line)?));
    old.iter().map(take).collect()
}

/// Where each old line is after one edit.
fn follow(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut places = unchanged(old, new);
    let edited: Vec<usize> = (0..old.len()).filter(|position| places[*position].is_none()).collect();
    let mut free: Vec<usize> = (0..new.len()).filter(|place| !places.contains(&Some(*place))).collect();
    let is_reworded_in_place = edited.len() == free.len();
    for position in edited {
        let likeness = |index: &usize| likeness(&old[position], &new[free[*index]]);
        let index = if is_reworded_in_place {
            Some(0)
        } else {
            (0..free.len()).rev().filter(|index| likeness(index) > 0).max_by_key(likeness)
        };
        places[position] = index.map(|index| free.remove(index));
    }
    places
}

/// How much two lines share at their ends, or 0 if that is less than half of the shorter one.
fn likeness(old: &str, new: &str) -> usize {
    // A question was typed in front of this one, and then Enter split the two.
    if old.ends_with(new) {
        return usize::MAX;
    }
    let start = old.chars().zip(new.chars()).take_while(|(one, other)| one == other).count();
    let end = old.chars().rev().zip(new.chars().rev()).take_while(|(one, other)| one == other).count();
    if 2 * (start + end) >= old.chars().count().min(new.chars().count()) { start + end } else { 0 }
}
