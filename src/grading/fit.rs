//! Which lesson submissions belong to. An id is not enough: a copy with another seed keeps it.

use crate::json::Json;
use crate::lab::Lab;
use crate::lesson::submission::Submission;
use crate::lesson::{Exercise, Lesson, NAME, STUDENT_ID};

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    OtherLesson,
    /// The lesson as the student had it gave other figures, so this one's key does not hold.
    OtherData,
    OtherWords,
    Same,
}

impl Fit {
    pub fn of(submission: &Submission, lesson: &Lesson) -> Self {
        if submission.lesson != lesson.id {
            return Self::OtherLesson;
        }
        if other_data(submission, lesson).is_some() {
            return Self::OtherData;
        }
        let is_asked = |id: &str| [NAME, STUDENT_ID].contains(&id) || lesson.question(id).is_some();
        let is_reworded = |(exercise, lab): (&Exercise, &Lab)| {
            // A lab that uses an answer differs for every student.
            let differs = |given: &String, own: &String| !given.contains("{{") && given != own;
            differs(&exercise.lab.system, &lab.system) || differs(&exercise.lab.prompt, &lab.prompt)
        };
        let is_same = submission.answers.fields().all(|(id, _)| is_asked(id))
            && submission.labs.keys().all(|id| lesson.exercise(id).is_some())
            && !as_given(submission, lesson).any(is_reworded);
        if is_same { Self::Same } else { Self::OtherWords }
    }
}

/// Each lab of the lesson, with that lab as the student was given it.
fn as_given<'a>(submission: &'a Submission, lesson: &'a Lesson) -> impl Iterator<Item = (&'a Exercise, &'a Lab)> {
    let pairs = lesson.exercises().filter_map(|own| Some((&**own, &submission.labs.get(&own.id)?.work.original)));
    pairs.filter(|(_, lab)| **lab != Lab::default())
}

/// How the data that the student was given differs from this lesson's, if it does.
pub fn other_data(submission: &Submission, lesson: &Lesson) -> Option<String> {
    let describe = |lab: &Lab| {
        if lab.data.is_empty() {
            format!("seed {}", lab.seed)
        } else {
            crate::words::excerpt(&lab.data.join(", "), 200)
        }
    };
    let (exercise, lab) =
        as_given(submission, lesson).find(|(exercise, lab)| describe(&exercise.lab) != describe(lab))?;
    Some(format!("The student's lesson had {}, and this one has {}.", describe(lab), describe(&exercise.lab)))
}

/// The position of the lesson that most submissions fit best. `fits` has each submission's fit to every lesson.
/// A tie goes to `current`, and else to the first.
pub fn most_fitting<'a>(fits: impl Iterator<Item = &'a [Fit]>, current: Option<usize>) -> Option<usize> {
    let mut votes = std::collections::BTreeMap::<usize, usize>::new();
    for fits in fits {
        let best = fits.iter().max().filter(|best| **best != Fit::OtherLesson);
        for (position, _) in fits.iter().enumerate().filter(|(_, fit)| Some(*fit) == best) {
            *votes.entry(position).or_default() += 1;
        }
    }
    let winner = votes.into_iter().rev().max_by_key(|(position, votes)| (*votes, Some(*position) == current));
    winner.map(|(position, _)| position)
}
