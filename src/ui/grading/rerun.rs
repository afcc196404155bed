//! Runs the submitted SQL again, on the lesson's own data.

use super::Grading;
use crate::browser::remote::Berth;
use crate::browser::{database, time};
use crate::grading::audit::{self, Concern, Flag};
use crate::json::{Json, Value};
use crate::lab::Lab;
use crate::lesson::Lesson;
use crate::lesson::submission::Submission;
use crate::object;
use crate::tools::sql;
use crate::work::Work;
use leptos::prelude::*;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

/// Queries in one message. Each answer can be 256 KB, and a message 16 MB.
const BATCH: usize = 20;
/// Once this many of a submission's queries have timed out, the rest are not run.
const MOST_TIME_OUTS: usize = 2;

thread_local! {
    /// By the data that they hold. Two of the shop share the work; a user's data may be too large to load twice.
    static WORKERS: RefCell<BTreeMap<String, [Berth; 2]>> = RefCell::default();
    static TURN: Cell<usize> = const { Cell::new(0) };
}

/// Loads SQLite while the grader is still choosing files.
pub async fn warm_up(grading: Grading, lesson: &Lesson) {
    if let Some(exercise) = lesson
        .exercises()
        .find(|own| own.lab.tools.iter().any(|tool| tool == sql::TOOL.name) && own.lab.data.is_empty())
    {
        _ = futures::future::join(ask(grading, &exercise.lab, &[]), ask(grading, &exercise.lab, &[])).await;
    }
}

/// SQLite's answer to each query.
pub async fn ask(grading: Grading, lab: &Lab, queries: &[String]) -> Result<Vec<Value>, String> {
    let desk = grading.desk;
    let own = Lab { seed: lab.seed, data: lab.data.clone(), encoding: lab.encoding.clone(), ..Lab::default() };
    let work = Work {
        lab: own,
        files: desk.work.read_untracked().files.clone(),
        address: grading.address.get_value(),
        ..Work::default()
    };
    let turn = if lab.data.is_empty() { TURN.replace(1 - TURN.get()) } else { 0 };
    let berth = WORKERS.with_borrow_mut(|workers| workers.entry(work.database_print()).or_default()[turn].clone());
    let mut berth = berth.enter().await;
    let mut worker = database::open(desk.driver.toolbox, &work, berth.take()).await?;
    let mut answers: Vec<Value> = Vec::new();
    while answers.len() < queries.len()
        && answers.iter().filter(|own| own["timed_out"] == true).count() < MOST_TIME_OUTS
    {
        let batch = &queries[answers.len()..queries.len().min(answers.len() + BATCH)];
        let request = object! {"queries": batch.to_vec(), "seconds": lab.tool_timeout};
        let answer = time::within(lab.tool_timeout * BATCH as f64 + 1.0, worker.ask(&request, &mut |_| {})).await;
        answers.append(answer.ok_or("The database did not answer.")??.list());
    }
    *berth = Some(worker);
    Ok(answers)
}

pub async fn check(grading: Grading, lesson: &Lesson, submission: Submission) -> Vec<Flag> {
    let mut flags = Vec::new();
    for exercise in lesson.exercises() {
        let claims: Vec<_> =
            submission.labs.get(&exercise.id).into_iter().flat_map(|own| own.runs()).flat_map(audit::claims).collect();
        if claims.is_empty() {
            continue;
        }
        let flag = |concern, detail| Flag { concern, lab: exercise.id.clone(), detail };
        let answers =
            ask(grading, &exercise.lab, &claims.iter().map(|claim| claim.query.clone()).collect::<Vec<_>>()).await;
        match answers.and_then(|own| if own.len() < claims.len() { Err("They take too long.".into()) } else { Ok(own) })
        {
            Ok(answers) => flags.extend(claims.iter().zip(answers).filter(|(claim, answer)| !claim.holds(answer)).map(
                |(claim, answer)| {
                    let now = answer["result"].as_str().or(answer["error"].as_str()).unwrap_or("a time-out");
                    flag(
                        Concern::Differs,
                        format!("{}: run again, its query gives {}", claim.place, crate::words::excerpt(now, 400)),
                    )
                },
            )),
            Err(reason) => {
                flags.push(flag(Concern::Unchecked, format!("Its queries could not be run again. {reason}")))
            }
        }
    }
    flags
}
