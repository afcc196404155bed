//! One row for each submission: what is kept of it, its marks, its twins, and the CSV.

use super::audit::{self, Concern, Flag};
use super::fit::{self, Fit};
use super::key::Expected;
use crate::insight::transcript;
use crate::json::{self, Json, Value};
use crate::lesson::submission::Submission;
use crate::lesson::{Block, Kind, Lesson, NAME, STUDENT_ID, answer, completeness};
use crate::words::{count, excerpt, fingerprint};
use std::collections::BTreeMap;
use unicode_normalization::UnicodeNormalization;

/// In characters. Shorter answers can be the same by chance.
const TELLING_LENGTH: usize = 80;
const SAME_STUDENT: &str = "student id";

/// Small, so that thousands fit in memory. The runs are read again when a student is opened.
#[derive(Clone, Default)]
pub struct Row {
    pub file: String,
    /// Why the file could not be read.
    pub problem: String,
    /// Stands for the answers and the time of saving.
    pub print: String,
    /// Stands for the whole file, its runs too. Empty if it could not be read.
    pub content: String,
    pub saved: u64,
    /// How it fits each of the site's lessons.
    pub fits: Vec<Fit>,
    pub answers: Value,
    pub repliers: Vec<String>,
    /// By experiment, how many runs pass.
    pub passed: BTreeMap<String, usize>,
    pub flags: Vec<Flag>,
    /// What must not be in two submissions, each in words and as a fingerprint.
    marks_of_identity: Vec<(String, String)>,
}

impl Row {
    pub fn broken(file: &str, problem: String) -> Self {
        Self { file: file.nfc().collect(), problem, ..Self::default() }
    }

    pub fn of(file: &str, submission: &Submission, lesson: &Lesson) -> Self {
        let answers = submission.answers.clone();
        let mut row = Self {
            // macOS takes a Korean name's syllables apart.
            file: file.nfc().collect(),
            saved: submission.saved,
            print: fingerprint(&format!("{} {answers}", submission.saved)),
            answers,
            ..Self::default()
        };
        row.flags.extend(fit::other_data(submission, lesson).map(|difference| Flag {
            concern: Concern::OtherVersion,
            lab: String::new(),
            detail: format!("{difference} The key is not used on this file. Open that version of the lesson."),
        }));
        let mut identity = vec![(SAME_STUDENT.to_string(), answer::comparable(&row.student_id()))];
        for exercise in lesson.exercises() {
            let Some(attempt) = submission.labs.get(&exercise.id) else { continue };
            row.flags.extend(audit::flags(exercise, attempt));
            row.repliers.extend(attempt.runs().flat_map(transcript::repliers));
            if exercise.pass > 0 {
                row.passed.insert(exercise.id.clone(), audit::passed(exercise, attempt));
            }
            // No two runs get their first reply in the same millisecond with the same words.
            let first = attempt.runs().find_map(|run| run.turns().next()).filter(|_| !attempt.is_recording());
            identity.extend(first.map(|(at, turn)| {
                (format!("run of “{}”", exercise.title()), format!("{} {}", at.at, json::write(&turn.reply.content)))
            }));
        }
        for question in lesson.questions().filter(|question| question.kind == Kind::Text) {
            let text = Some(answer::comparable(&row.answers[&question.id].plain()))
                .filter(|text| text.chars().count() >= TELLING_LENGTH);
            identity.extend(text.map(|text| (format!("answer to {}", question.id), text)));
        }
        row.marks_of_identity = identity
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(what, text)| (what, fingerprint(&text)))
            .collect();
        row.repliers.sort();
        row.repliers.dedup();
        let missing = completeness::missing(lesson, &row.answers, submission).into_iter();
        row.flags.extend(missing.map(|(_, detail)| Flag { concern: Concern::Incomplete, lab: String::new(), detail }));
        row
    }

    /// What its marks are saved under. Two files that differ only in a run are marked apart.
    pub fn marks_id(&self) -> String {
        format!("{} {}", self.print, self.content)
    }

    /// Its own among all the saved marks. Release 0.1 saved them under `print` alone.
    pub fn marks<'a>(&self, all: &'a Value) -> &'a Value {
        all.get(self.marks_id()).unwrap_or(&all[&self.print])
    }

    pub fn has(&self, concern: Concern) -> bool {
        self.flags.iter().any(|flag| flag.concern == concern)
    }

    pub fn name(&self) -> String {
        excerpt(self.answers[NAME].plain().trim(), 100)
    }

    pub fn student_id(&self) -> String {
        // An LMS would not find an id in full-width digits.
        let typed = self.answers[STUDENT_ID].plain();
        excerpt(glassloop_number::narrowed(&typed).unwrap_or(typed).trim(), 100)
    }

    /// The name, or else the file's.
    pub fn label(&self) -> String {
        Some(self.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| self.file.clone())
    }

    pub fn concerns(&self) -> Vec<&'static str> {
        let concerns: std::collections::BTreeSet<Concern> = self.flags.iter().map(|flag| flag.concern).collect();
        concerns.into_iter().map(Concern::label).collect()
    }

    /// What is wrong with this item, by the key or by an experiment's checks. None if neither speaks of it.
    pub fn verdict(&self, block: &Block, key: &[Expected]) -> Option<Vec<String>> {
        match block {
            Block::Question(question) if !self.has(Concern::OtherVersion) => {
                let expected = key.iter().find(|expected| expected.question == question.id)?;
                Some(expected.differences(question, &self.answers[&question.id]))
            }
            Block::Lab(exercise) if exercise.pass > 0 => {
                let passed = self.passed.get(&exercise.id).copied().unwrap_or(0);
                Some(Vec::from_iter(
                    (passed < exercise.pass).then(|| format!("{passed} pass, and {} must.", exercise.pass)),
                ))
            }
            _ => None,
        }
    }

    /// The grader's mark, else all or nothing by the verdict. `marks` are this row's, by item.
    pub fn mark(&self, block: &Block, key: &[Expected], marks: &Value) -> Option<f64> {
        match marks[block.id()].text().trim() {
            "" => self.verdict(block, key).map(|wrong| if wrong.is_empty() { block.points().into() } else { 0.0 }),
            typed => read_mark(typed, block.points()).ok(),
        }
    }

    /// The sum so far, and how many items have no mark yet.
    pub fn total(&self, lesson: &Lesson, key: &[Expected], marks: &Value) -> (f64, usize) {
        let marks: Vec<Option<f64>> = marked(lesson).map(|block| self.mark(block, key, marks)).collect();
        (marks.iter().flatten().sum(), marks.iter().filter(|mark| mark.is_none()).count())
    }
}

/// The key of a row's comment among its marks. No item's id has a space.
pub const COMMENT: &str = "the comment";

pub fn marked(lesson: &Lesson) -> impl Iterator<Item = &Block> {
    lesson.blocks().filter(|block| block.points() > 0)
}

pub fn read_mark(typed: &str, points: u32) -> Result<f64, String> {
    Some(answer::number(typed)?)
        .filter(|mark| (0.0..=points.into()).contains(mark))
        .ok_or_else(|| format!("A mark must be from 0 to {points}."))
}

/// Flags the rows that share a student id, a run or a long answer, and those whose student saved a later file.
pub fn flag_twins(rows: &mut [Row]) {
    let mut holders: BTreeMap<(String, String), Vec<usize>> = BTreeMap::new();
    for (position, row) in rows.iter_mut().enumerate() {
        row.flags.retain(|flag| !matches!(flag.concern, Concern::Duplicate | Concern::Resubmitted));
        row.marks_of_identity.iter().for_each(|mark| holders.entry(mark.clone()).or_default().push(position));
    }
    for ((what, _), twins) in holders.into_iter().filter(|(_, twins)| twins.len() > 1) {
        let latest = twins.iter().copied().max_by_key(|position| rows[*position].saved).unwrap_or(twins[0]);
        for position in &twins {
            if what == SAME_STUDENT && rows[*position].saved < rows[latest].saved {
                let detail = format!("{} has the same student id, and was saved later.", rows[latest].file);
                rows[*position].flags.push(Flag { concern: Concern::Resubmitted, lab: String::new(), detail });
            }
            let other = &rows[if *position == twins[0] { twins[1] } else { twins[0] }];
            let more =
                if twins.len() > 2 { format!(" and {}", count(twins.len() - 2, "other")) } else { String::new() };
            let detail = format!("The same {what} as {} ({}){more}.", other.label(), other.file);
            rows[*position].flags.push(Flag { concern: Concern::Duplicate, lab: String::new(), detail });
        }
    }
}

/// `marks` are those of all rows.
pub fn to_csv<'a>(rows: impl Iterator<Item = &'a Row>, lesson: &Lesson, key: &[Expected], marks: &Value) -> String {
    let items: Vec<&Block> =
        lesson.blocks().filter(|block| block.points() > 0 || Row::default().verdict(block, key).is_some()).collect();
    let fixed = ["name", "student_id", "total", "out_of", "unmarked"].into_iter();
    let last = ["comment", "replies_from", "flags", "file", "problem"];
    let mut table = vec![fixed.chain(items.iter().map(|block| block.id())).chain(last).map(String::from).collect()];
    let out_of: u32 = items.iter().map(|block| block.points()).sum();
    for row in rows {
        let (marks, is_read) = (row.marks(marks), row.problem.is_empty());
        let (total, unmarked) = row.total(lesson, key, marks);
        let item = |block: &&Block| match block.points() {
            0 => row.verdict(block, key).map_or("", |wrong| if wrong.is_empty() { "right" } else { "wrong" }).into(),
            _ => row.mark(block, key, marks).map(answer::spell).unwrap_or_default(),
        };
        let figures =
            [answer::spell(total), out_of.to_string(), unmarked.to_string()].into_iter().chain(items.iter().map(item));
        let words = [
            marks[COMMENT].plain(),
            row.repliers.join("; "),
            row.concerns().join("; "),
            row.file.clone(),
            row.problem.clone(),
        ];
        // A file that could not be read has no mark, which is not a mark of 0.
        let figures = figures.map(|figure| if is_read { figure } else { String::new() });
        table.push([row.name(), row.student_id()].into_iter().chain(figures).chain(words).collect());
    }
    crate::export::csv(table)
}
