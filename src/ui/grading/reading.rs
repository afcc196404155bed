//! Reads the submissions and the key against the lesson, and again whenever that changes.

use super::origin::Origin;
use super::{Grading, rerun};
use crate::browser::time;
use crate::grading::audit::Concern;
use crate::grading::fit::{self, Fit};
use crate::grading::key;
use crate::grading::sheet::{self, Row};
use crate::lesson::Lesson;
use crate::lesson::submission::Submission;
use crate::limits;
use crate::ui::opening::cannot_open;
use crate::words::{excerpt, fingerprint};
use futures::StreamExt;
use leptos::prelude::*;
use std::collections::BTreeSet;

/// While one submission's queries run, the next ones are read.
const AT_ONCE: usize = 8;

/// Returns what is wrong, other than with single submissions.
pub async fn add(grading: Grading, origins: Vec<Origin>) -> Vec<String> {
    if origins.len() + grading.rows.read_untracked().len() > limits::SUBMISSIONS {
        return vec![format!("At most {} submissions can be open at a time.", limits::SUBMISSIONS)];
    }
    let (is_chosen, mut problems) = (grading.is_chosen.get_value(), Vec::new());
    if !is_chosen {
        grading.load_listed().await;
    }
    // The first file is nearly always like the rest, and then they are read only once.
    if grading.lesson.read_untracked().is_none()
        && let Some(first) = origins.first()
        && let Ok(submission) = first.read().await
    {
        problems = follow(grading, &[fits(grading, &submission)]).await.unwrap_or_default();
    }
    let new = read_all(grading, &origins).await;
    grading.rows.update(|rows| {
        // The same file, added twice, is no second submission.
        let mut known: BTreeSet<_> = rows.iter().map(|row| (row.file.clone(), row.content.clone())).collect();
        for (row, origin) in new.into_iter().zip(origins) {
            if known.insert((row.file.clone(), row.content.clone())) {
                rows.push(row);
                grading.origins.write_value().push(origin);
            }
        }
        sheet::flag_twins(rows);
    });
    if !is_chosen {
        let fits: Vec<_> = grading.rows.read_untracked().iter().map(|row| row.fits.clone()).collect();
        problems = follow(grading, &fits).await.unwrap_or(problems);
    }
    if grading.lesson.read_untracked().is_none() && !grading.rows.read_untracked().is_empty() {
        problems.push("None of these is a submission to a lesson on this site. Open its lesson.".into());
    }
    problems
}

/// Changes to the site's lesson that most submissions fit. None if there is no change.
async fn follow(grading: Grading, fits: &[Vec<Fit>]) -> Option<Vec<String>> {
    let current = grading.listed.read_untracked().iter().position(|(own, _)| *own == grading.address.get_value());
    let best = fit::most_fitting(fits.iter().map(Vec::as_slice), current).filter(|best| Some(*best) != current)?;
    let (address, lesson) = grading.listed.read_untracked().get(best)?.clone();
    Some(change_lesson(grading, lesson, address).await)
}

/// Only this site's own lessons are tried. An address that a submission names is never fetched.
fn fits(grading: Grading, submission: &Submission) -> Vec<Fit> {
    grading.listed.read_untracked().iter().map(|(_, lesson)| Fit::of(submission, lesson)).collect()
}

pub async fn change_lesson(grading: Grading, lesson: Lesson, address: String) -> Vec<String> {
    grading.take_lesson(lesson, address).await;
    let problems = use_key(grading).await;
    read_again(grading).await;
    problems
}

/// Each row keeps its position.
pub async fn read_again(grading: Grading) {
    let mut rows = read_all(grading, &grading.origins.get_value()).await;
    sheet::flag_twins(&mut rows);
    grading.rows.set(rows);
    *grading.readings.write() += 1;
}

async fn read_all(grading: Grading, origins: &[Origin]) -> Vec<Row> {
    let mut reading = futures::stream::iter(origins).map(|origin| read(grading, origin)).buffered(AT_ONCE);
    let (mut rows, mut shown) = (Vec::new(), 0);
    while let Some(row) = reading.next().await {
        rows.push(row);
        if time::since(shown) > 200 {
            shown = time::now();
            grading.progress.set(format!("Reading {} of {}…", rows.len(), origins.len()));
        }
    }
    rows
}

async fn read(grading: Grading, origin: &Origin) -> Row {
    time::breathe().await;
    let (name, text) = (origin.path(&grading.name_encoding.get_untracked()), origin.text().await);
    let content = text.as_deref().map(fingerprint).unwrap_or_default();
    let submission = text.and_then(|text| Submission::read(&text));
    let fits = submission.as_ref().map(|own| fits(grading, own)).unwrap_or_default();
    let row = match submission {
        Ok(submission) => grade(grading, &name, submission).await,
        Err(problem) => Err(problem),
    };
    let mut row = row.unwrap_or_else(|problem| Row::broken(&name, problem));
    (row.content, row.fits) = (content, fits);
    row
}

async fn grade(grading: Grading, name: &str, submission: Submission) -> Result<Row, String> {
    let Some(lesson) = grading.lesson.get_untracked() else {
        return Err(format!("It waits for its lesson, \"{}\".", excerpt(&submission.lesson, 80)));
    };
    submission.check_lesson(&lesson)?;
    let mut row = Row::of(name, &submission, &lesson);
    // On other data every honest query would differ.
    if !row.has(Concern::OtherVersion) {
        row.flags.extend(rerun::check(grading, &lesson, submission).await);
    }
    Ok(row)
}

/// A key waits until it works, since its lesson or its data may come later. Then it is kept with the marks, which rest
/// on it. Returns what is wrong.
pub async fn use_key(grading: Grading) -> Vec<String> {
    let Some(lesson) = grading.lesson.get_untracked() else { return Vec::new() };
    let (id, mut problems) = (format!("key of {}", lesson.id), Vec::new());
    if let Some(text) = grading.waiting_key.get_untracked() {
        match take_key(grading, &text).await {
            Ok(()) => {
                grading.waiting_key.set(None);
                grading.marks.set(&id, text.into());
                return problems;
            }
            Err(reason) => problems.push(cannot_open("the answer key", &reason)),
        }
    }
    if let Some(kept) = untrack(|| grading.marks.get(&id)).as_str() {
        problems.extend(take_key(grading, kept).await.err().map(|reason| cannot_open("the saved answer key", &reason)));
    }
    problems
}

async fn take_key(grading: Grading, text: &str) -> Result<(), String> {
    let lesson = untrack(|| grading.lesson());
    let mut key = key::read(text, &lesson)?;
    for expected in key.iter_mut().filter(|expected| !expected.sql.is_empty()) {
        let (Some(exercise), Some(question)) = (lesson.exercise(&expected.lab), lesson.question(&expected.question))
        else {
            continue;
        };
        let answer =
            rerun::ask(grading, &exercise.lab, std::slice::from_ref(&expected.sql)).await?.pop().unwrap_or_default();
        let result = answer["result"]
            .as_str()
            .ok_or_else(|| answer["error"].as_str().unwrap_or("Its query timed out.").to_string());
        let learnt = result.and_then(crate::json::parse).and_then(|result| expected.learn(question, &result));
        learnt.map_err(|reason| format!("In \"answer.{}\": {reason}", question.id))?;
    }
    grading.key.set(key);
    Ok(())
}
