//! One row for each student.

use super::Grading;
use crate::browser::time;
use crate::grading::sheet::{self, Row};
use crate::lesson::answer;
use crate::ui::widgets::*;
use leptos::html::Button;
use leptos::prelude::*;
use std::cmp::Reverse;

/// More at once would make the page stutter.
const PAGE: usize = 50;

/// Files that could not be read come first, so that none is overlooked. The rest go by name, and a student's
/// latest file first.
pub fn in_order(rows: &[Row]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_cached_key(|at| {
        (rows[*at].problem.is_empty(), rows[*at].label().to_lowercase(), Reverse(rows[*at].saved))
    });
    order
}

pub fn view(grading: Grading) -> AnyView {
    let (search, only_flagged, pages) = (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(1));
    let listed = Memo::new(move |_| {
        let (rows, search) = (grading.rows.read(), answer::comparable(&search.read()));
        let is_listed = |at: &usize| {
            let row = &rows[*at];
            (!only_flagged.get() || !row.flags.is_empty() || !row.problem.is_empty())
                && [row.label(), row.student_id()].iter().any(|text| answer::comparable(text).contains(&search))
        };
        in_order(&rows).into_iter().filter(is_listed).collect::<Vec<_>>()
    });
    let drawn = paced(move || listed.read().len().min(pages.get() * PAGE), || 8);
    let keys = move || listed.read().iter().take(drawn.get()).map(usize::to_string).collect();
    let names = ["Name", "Student id", "Saved", "By the key", "Marks", "Flags", "Replies from"].map(String::from);
    all([
        group(
            "row options",
            [
                Field::new("Find a student").view(move || search.get(), move |typed| search.set(typed)),
                toggle(Toggle::Checkbox, "Only flagged", move || only_flagged.get(), move |on| only_flagged.set(on)),
            ],
        ),
        group("roster", [data_table(names, each(keys, move |key| row(grading, key.parse().unwrap_or(0))))]),
        show(
            move || listed.read().len() > pages.get() * PAGE,
            move || button("Show more students", "", move || *pages.write() += 1),
        ),
    ])
}

pub fn score(grading: Grading, row: &Row) -> String {
    let lesson = grading.lesson();
    let (total, unmarked) = row.total(&lesson, &grading.key.read(), &grading.marks_of(row));
    let out_of: u32 = sheet::marked(&lesson).map(|block| block.points()).sum();
    format!(
        "{} of {out_of}{}",
        answer::spell(total),
        if unmarked > 0 { format!(", {unmarked} to mark") } else { String::new() }
    )
}

fn row(grading: Grading, at: usize) -> AnyView {
    let own = grading.rows.read()[at].clone();
    let cell = |text: &str| table_cell("", span("", text));
    if !own.problem.is_empty() {
        return view! { <tr>{cell(&own.file)} <td colspan="6" class="wrong">{format!("Cannot be read. {}", own.problem)}</td></tr> }.into_any();
    }
    let text = |text: fn(Grading, &Row) -> String| {
        let text = Memo::new(move |_| text(grading, &grading.rows.read()[at]));
        table_cell("", live(move || span("", &text.read())))
    };
    let by_key = |grading: Grading, row: &Row| {
        let verdicts: Vec<_> =
            grading.lesson().blocks().filter_map(|block| row.verdict(block, &grading.key.read())).collect();
        if verdicts.is_empty() {
            String::new()
        } else {
            format!("{} of {} right", verdicts.iter().filter(|wrong| wrong.is_empty()).count(), verdicts.len())
        }
    };
    let flags =
        move || group("row", grading.rows.read()[at].concerns().into_iter().map(|label| span("badge script", label)));
    let name = NodeRef::<Button>::new();
    // Back from a student, the keyboard goes on from their row.
    Effect::new(move |last: Option<Option<usize>>| {
        let opened = grading.opened.get();
        if last == Some(Some(at)) && opened.is_none() {
            request_animation_frame(move || _ = name.try_get_untracked().flatten().map(|name| name.focus()));
        }
        opened
    });
    let open = move |_| grading.opened.set(Some(at));
    table_row([
        table_cell(
            "",
            view! { <button type="button" class="quiet" node_ref=name on:click=open>{own.label()}</button> }.into_any(),
        ),
        cell(&own.student_id()),
        cell(&time::moment(own.saved)),
        text(by_key),
        text(score),
        table_cell("", live(flags)),
        cell(&own.repliers.join(", ")),
    ])
}
