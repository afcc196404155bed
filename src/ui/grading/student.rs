//! One submission: the answers with their marks, beside the runs.

use super::{Grading, table};
use crate::browser::time;
use crate::grading::audit::{Concern, Flag};
use crate::grading::sheet::{self, COMMENT, Row};
use crate::json::Json;
use crate::lesson::submission::{Attempt, Submission};
use crate::lesson::{Block, Exercise, Kind, Question, answer};
use crate::ui::lesson::text;
use crate::ui::timeline;
use crate::ui::widgets::*;
use leptos::html::H2;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

pub fn view(grading: Grading, at: usize) -> AnyView {
    let row = Arc::new(grading.rows.read()[at].clone());
    let (submission, origin) =
        (RwSignal::new(None::<Result<Submission, String>>), grading.origins.read_value()[at].clone());
    spawn_local(async move { _ = submission.try_set(Some(origin.read().await)) });
    let order: Vec<usize> =
        grading.rows.with(|rows| table::in_order(rows).into_iter().filter(|at| rows[*at].problem.is_empty()).collect());
    let place = order.iter().position(|own| *own == at).unwrap_or(0);
    let neighbour =
        |label, other: Option<usize>| button_if(label, "", move || other.is_some(), move || grading.opened.set(other));
    let heading = NodeRef::<H2>::new();
    // In the next frame, because focusing lays the page out.
    heading.on_load(|heading| request_animation_frame(move || _ = heading.focus()));

    let lesson = grading.lesson();
    let answers = lesson.blocks().map(|block| match block {
        Block::Question(question) => group(
            "question",
            [
                text::view(&question.ask, &grading.address.read_value()),
                given(question, &row),
                marking(grading, &row, block),
            ],
        ),
        Block::Lab(own) if own.points > 0 || own.pass > 0 => {
            let passed =
                row.passed.get(&own.id).map(|passed| format!("{passed} of its runs pass the lesson's checks."));
            group(
                "question",
                [paragraph("title", own.title()), hint(&passed.unwrap_or_default()), marking(grading, &row, block)],
            )
        }
        _ => nothing(),
    });
    let comment = field(grading, &row, COMMENT, Field { rows: 3, ..Field::new("Comment") });
    let answers = all([flags(row.flags.iter().filter(|flag| flag.lab.is_empty())), all(answers), comment]);
    let (own, scored) = (row.clone(), row.clone());
    let runs = move || match submission.get() {
        None => hint("Loading…"),
        Some(Err(reason)) => alert(move || format!("The file cannot be read again. {reason}")),
        Some(Ok(submission)) => all([
            hint(&format!("{} · saved {}", own.file, time::moment(submission.saved))),
            all(grading
                .lesson()
                .exercises()
                .map(|exercise| lab(grading, &own, exercise, submission.labs.get(&exercise.id).cloned()))),
        ]),
    };
    view! {
        <div class="student">
            <div class="head">
                <h2 dir="auto" tabindex="-1" node_ref=heading>{row.label()}</h2>
                {span("who", &row.student_id())}
                {live(move || span("facts", &table::score(grading, &scored)))}
                {neighbour("Previous", place.checked_sub(1).map(|place| order[place]))}
                {neighbour("Next", order.get(place + 1).copied())}
                {button("All students", "", move || grading.opened.set(None))}
            </div>
            <section class="stack" aria-label="Answers">{answers}</section>
            <section class="stack" aria-label="Runs">{keyed(move || submission.read().is_some().to_string(), runs)}</section>
        </div>
    }
    .into_any()
}

fn flags<'a>(flags: impl Iterator<Item = &'a Flag>) -> AnyView {
    let flag = |flag: &Flag| {
        group(
            if flag.concern == Concern::Incomplete { "hint" } else { "note" },
            [span("title", &format!("{}. ", flag.concern.label())), span("", &flag.detail)],
        )
    };
    all(flags.take(50).map(flag))
}

fn given(question: &Question, row: &Row) -> AnyView {
    let given = &row.answers[&question.id];
    match question.kind {
        _ if answer::is_blank(given) => hint("No answer."),
        Kind::Table => {
            let cell = |(text, column): (&String, &crate::lesson::Column)| {
                table_cell(if column.is_number { "number" } else { "" }, span("", text))
            };
            let rows = answer::rows(&question.columns, given);
            let rows = rows
                .iter()
                .take(crate::limits::TABLE_ROWS)
                .map(|row| table_row(row.iter().zip(&question.columns).map(cell)));
            all([
                data_table(question.columns.iter().map(|column| column.name.clone()), all(rows)),
                hint(&answer::sums(&question.columns, given)),
            ])
        }
        Kind::Exchange => {
            long_text("given exact", &format!("Exchange {}: {}", given["number"].plain(), given["text"].plain()))
        }
        _ => long_text("given plain", &answer::as_text(question, given)),
    }
}

fn field(grading: Grading, row: &Arc<Row>, id: &str, field: Field) -> AnyView {
    let (row, id) = (StoredValue::new(row.clone()), StoredValue::new(id.to_string()));
    let set = move |typed: String| {
        let mut marks = grading.marks_of(&row.read_value());
        marks.set(&id.read_value(), typed.into());
        grading.marks.set(&row.read_value().marks_id(), marks);
    };
    field.view(move || grading.marks_of(&row.read_value())[&*id.read_value()].plain(), set)
}

fn marking(grading: Grading, row: &Arc<Row>, block: &Block) -> AnyView {
    let verdict = match row.verdict(block, &grading.key.read()) {
        Some(none) if none.is_empty() => paragraph("success", "✓ Right"),
        wrong => all(wrong.iter().flatten().take(20).map(|text| paragraph("wrong", &format!("✗ {text}")))),
    };
    let (points, id, own) = (block.points(), block.id().to_string(), row.clone());
    let suggested = row.mark(block, &grading.key.read(), &Default::default()).map(answer::spell).unwrap_or_default();
    let label = format!("Mark for {id}, of {points}");
    let mark = field(grading, row, &id, Field { placeholder: &suggested, ..Field::new(&label) });
    let problem = move || match grading.marks_of(&own)[&id].text().trim() {
        "" => String::new(),
        typed => sheet::read_mark(typed, points).err().map(|reason| reason + " It does not count.").unwrap_or_default(),
    };
    all([verdict, when(points > 0, || group("mark", [mark, alert(problem)]))])
}

fn lab(grading: Grading, row: &Row, exercise: &Exercise, attempt: Option<Arc<Attempt>>) -> AnyView {
    let attempt = attempt.unwrap_or_default();
    // The code that made the run, or else the code as it was left.
    let lab = attempt.runs().next().map_or(&attempt.work.lab, |run| &run.settings().lab);
    let code = |title: &str, text: &String| {
        let text = text.clone();
        when(!text.trim().is_empty(), || {
            fold_from(exercise.code_from.is_empty(), "more", span("", title), move || code(text.clone()))
        })
    };
    let trials = (0..attempt.trials.len()).filter(|number| !attempt.trials[*number].log().is_empty()).map(|number| {
        let (run, attempt) = (&attempt.trials[number], attempt.clone());
        let tools = Some(crate::insight::transcript::tool_sequence(run))
            .filter(|tools| !tools.is_empty())
            .unwrap_or("no tool".into());
        let summary = format!("{} → {tools}", crate::words::excerpt(run.messages().next().unwrap_or(""), 100));
        more(&summary, move || timeline::display(grading.desk, attempt.trials[number].clone()))
    });
    group(
        "question",
        [
            paragraph("title", exercise.title()),
            flags(row.flags.iter().filter(|flag| flag.lab == exercise.id)),
            code("The student's Python (shown, never run)", &lab.python),
            code("The student's loop (shown, never run)", &lab.own_loop),
            when(attempt.runs().next().is_none(), || hint("Not run.")),
            when(!attempt.run.log().is_empty(), || timeline::display(grading.desk, attempt.run.clone())),
            all(trials),
        ],
    )
}
