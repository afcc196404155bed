//! The student's file: the format check, writing it, and opening it again.

use super::course::Course;
use super::{other_tabs, replaying, set_aside, step};
use crate::browser::{files, fragment, keys, site, storage, time};
use crate::json::Json;
use crate::lesson::submission::{Attempt, Submission};
use crate::lesson::{NAME, STUDENT_ID, answer, completeness, student};
use crate::limits::SUBMISSION;
use crate::ui::app::App;
use crate::ui::debugger::experiment_store;
use crate::ui::opening::cannot_open;
use crate::ui::widgets::*;
use crate::words::count;
use crate::{link, on_demand};
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

pub fn view(course: Course) -> AnyView {
    let check = move || {
        let missing = completeness::missing(&course.lesson.read(), &course.answers.all.read(), &course);
        let in_step = |own: &[(usize, String)]| {
            let (position, lines) =
                (own[0].0, own.iter().take(50).map(|(_, text)| view! { <li>{text.clone()}</li> }.into_any()));
            let title = if position == 0 { "Introduction".into() } else { step::title(course, position) };
            group(
                "missing",
                [
                    button(&title, "quiet", move || course.step.set(position)),
                    view! { <ul>{all(lines)}</ul> }.into_any(),
                ],
            )
        };
        match missing.len() {
            0 => paragraph("title success", "✓ Nothing is missing."),
            number => all([
                paragraph("title", &format!("{} to see to:", count(number, "thing"))),
                all(missing.chunk_by(|one, next| one.0 == next.0).map(in_step)),
            ]),
        }
    };
    let what = if course.lesson.read().is_homework { "Hand in this one file." } else { "Keep your work as one file." };
    group(
        "stack",
        [
            group(
                "question",
                [
                    span("kind", "Format check"),
                    hint("It lists what is missing. It does not judge whether anything is correct."),
                    live(check),
                ],
            ),
            paragraph(
                "",
                &format!(
                    "{what} It holds your answers and each lab's latest run, and no key. Any browser shows and prints it, and it opens here again from the Files menu."
                ),
            ),
            button("Download my file", "primary", move || download(course)),
        ],
    )
}

pub async fn attempt(app: App) -> Attempt {
    let (work, run, experiment) =
        (app.work.get_untracked(), app.driver.run.get_untracked(), app.experiment.get_untracked());
    let trials =
        (0..experiment.trials.len()).map(async |number| experiment_store::run(app, number).await.unwrap_or_default());
    // A file goes to a grader, who needs no address of this student's own.
    let work = crate::work::Work { found: Default::default(), address: String::new(), ..work };
    let (trials, mut experiment) = (futures::future::join_all(trials).await, experiment);
    // A run that storage has lost must not pass for one that was made.
    experiment
        .trials
        .iter_mut()
        .zip(&trials)
        .filter(|(_, run)| run.log().is_empty())
        .for_each(|(trial, _)| trial.outcome = None);
    Attempt { work, run, trials, experiment }
}

/// An experiment's runs from before a reload are only in storage. Once that is cleared, the format check must say so.
pub fn notice_lost_runs(app: App) {
    Effect::new(move |first: Option<()>| {
        storage::cleared().track();
        if first.is_some() {
            spawn_local(async move {
                let before = app.experiment.get_untracked();
                let kept = attempt(app).await.experiment;
                if kept != before && *app.experiment.read_untracked() == before {
                    app.experiment.set(kept);
                }
            });
        }
    });
}

async fn collect(course: Course) -> Submission {
    other_tabs::catch_up(course).await;
    let lesson = course.lesson.get_untracked();
    let mut submission = Submission {
        lesson: lesson.id.clone(),
        saved: time::now(),
        answers: course.answers.all.get_untracked(),
        ..Submission::default()
    };
    for (id, app) in course.labs.get_untracked() {
        submission.labs.insert(id, Arc::new(attempt(app).await));
    }
    submission
}

pub fn download(course: Course) {
    spawn_local(async move {
        let (submission, lesson) = (collect(course).await, course.lesson.get_untracked());
        let name = [submission.answers[STUDENT_ID].text(), submission.answers[NAME].text(), &lesson.id].join(" ");
        course.desk.download(&name, "html", submission.to_html(&lesson, &time::moment(submission.saved)));
    });
}

/// A new tab does not share an embed's storage, so the work goes along in the link.
pub fn open_in_new_tab(course: Course) {
    spawn_local(async move {
        let address = format!(
            "{}{}&step={}",
            site(),
            super::query_for("lesson", &course.address.get_value()),
            course.step.get_untracked()
        );
        let open = on_demand!(sharing, fn(&str, &str) -> Result<(), String>, crate::ui::share::open_with);
        let opened = async { open.await?(&address, &keys::blanked(&collect(course).await.to_json()?)) }.await;
        if opened.is_err() {
            download(course);
            time::sleep(100).await;
        }
        course.desk.report(opened);
    });
}

pub async fn take_carried(course: Course) {
    if fragment().starts_with(link::PREFIX) {
        let unpack = on_demand!(sharing, fn(&str) -> Result<String, String>, link::unpack);
        let taken = async { offer(course, Submission::read(&unpack.await?(&fragment())?)?) }.await;
        course.desk.report(taken.map_err(|reason| cannot_open("the work in this link", &reason)));
        // A reload must not bring the link's older answers back.
        let address = window().location().href().unwrap_or_default();
        window()
            .history()
            .and_then(|own| own.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", address.split('#').next()))
            .ok();
    }
}

pub fn open_file(course: Course, files: Vec<web_sys::File>) {
    let Some(file) = files.into_iter().next() else { return };
    spawn_local(async move {
        let opened =
            async { offer(course, Submission::read(&files::decode(files::read(&file, SUBMISSION).await?)?)?) }.await;
        course.desk.report(opened.map_err(|reason| cannot_open(&file.name(), &reason)));
    });
}

/// How many of the answers here a file would replace.
fn clashes(course: Course, submission: &Submission) -> usize {
    let own = course.answers.all.read_untracked();
    submission
        .answers
        .fields()
        .filter(|(id, theirs)| !answer::is_blank(theirs) && !answer::is_blank(&own[*id]) && own[*id] != **theirs)
        .count()
}

fn offer(course: Course, submission: Submission) -> Result<(), String> {
    submission.check_lesson(&course.lesson.read_untracked())?;
    let is_another = student::is_another(&course.answers.all.read_untracked(), &submission.answers);
    let has_runs = untrack(|| course.all_labs().into_iter().any(super::course::has_work));
    if has_runs || clashes(course, &submission) > 0 || is_another && untrack(|| set_aside::has_work(course)) {
        course.incoming.set(Some(submission))
    } else {
        take(course, &submission)
    }
    Ok(())
}

/// Asks before a file's work takes the place of what is here.
pub fn question(course: Course) -> AnyView {
    live(move || {
        let Some(incoming) = course.incoming.get() else { return nothing() };
        let (here, saved) = (course.answers.all.read_untracked(), time::moment(incoming.saved));
        let is_another = student::is_another(&here, &incoming.answers);
        let text = if is_another {
            let (theirs, own) = (student::label(&incoming.answers), student::label(&here));
            let whose = if own.is_empty() { "with no name".into() } else { format!("of {own}") };
            format!(
                "This is the work of {theirs}, saved {saved}. The work {whose} that is here would be set aside as a whole, and listed in the introduction."
            )
        } else {
            let fate = if course.unsaved().is_empty() {
                "stay under each lab's Settings, in \"Saved runs\""
            } else {
                "are not saved, so download them first"
            };
            format!(
                "This work was saved {saved}. Its code and runs would take the place of those here, which {fate}, and it would replace {}.",
                count(clashes(course, &incoming), "answer")
            )
        };
        let accept = move || {
            let Some(submission) = course.incoming.try_update(Option::take).flatten() else { return };
            spawn_local(async move {
                let cleared = if is_another { set_aside::set_aside(course).await } else { Ok(()) };
                course.desk.report(cleared.map(|()| take(course, &submission)));
            });
        };
        group(
            "notice",
            [
                alert(move || text.clone()),
                button("Use that work", "", accept),
                button("Keep what is here", "", move || course.incoming.set(None)),
            ],
        )
    })
}

fn take(course: Course, submission: &Submission) {
    submission
        .answers
        .fields()
        .filter(|(_, value)| !answer::is_blank(value))
        .for_each(|(id, value)| course.answers.set(id, value.clone()));
    for exercise in course.lesson.get_untracked().exercises() {
        let (Some(app), Some(attempt)) = (untrack(|| course.lab(&exercise.id)), submission.labs.get(&exercise.id))
        else {
            continue;
        };
        if attempt.work.is_changed() || !attempt.run.log().is_empty() {
            let mut work = untrack(|| course.fitted(exercise, attempt.work.clone()));
            work.files = untrack(|| course.files_for(exercise));
            // Only the lesson may name data files and other servers, or a stranger's file could send the one to the other.
            (work.lab.data, work.lab.variant) = (work.original.data.clone(), work.original.variant.clone());
            untrack(|| app.replace(work, attempt.run.clone()));
        }
        if !attempt.trials.is_empty() {
            replaying::adopt_experiment(app, attempt, attempt.experiment.recording.clone());
        }
    }
}
