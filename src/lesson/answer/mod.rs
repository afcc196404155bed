//! What a student has entered. It is kept as typed: text, or for a table a list of rows by column name. An exchange is
//! kept with its words, so that it outlasts its run.

use super::{Column, Kind, Question};
use crate::json::{Json, Value};
use crate::object;
use crate::run::{Run, react, text_style};
use crate::words::excerpt;
use glassloop_number::totals::{Cell, Totals, Verdict};
use glassloop_number::unit;
use unicode_normalization::UnicodeNormalization;

pub mod table;

pub fn is_blank(answer: &Value) -> bool {
    match answer {
        Value::Array(rows) => rows.iter().all(is_blank),
        Value::Object(cells) => cells.values().all(is_blank),
        other => other.plain().trim().is_empty(),
    }
}

/// With a decimal point, and with a decimal comma. 4,500원 is 4500, but 20% or 2 kg could each be two numbers.
fn readings(typed: &str) -> [Option<f64>; 2] {
    let figures = glassloop_number::readings(typed.trim());
    figures.map(|figure| figure.filter(|own| !unit::is_measure(own.unit)).map(|own| own.number.as_f64()))
}

pub(super) fn is_figure(typed: &str) -> bool {
    glassloop_number::readings(typed.trim()) != [None, None]
}

/// The whole number that 3.507 is where a point groups thousands.
pub fn other_reading(typed: &str) -> Option<f64> {
    let [fraction, whole] = readings(typed);
    let has_exponent = typed.trim_matches(|c: char| !c.is_ascii_digit()).contains(['e', 'E']);
    whole.filter(|whole| fraction.is_some_and(|own| own != *whole) && typed.contains('.') && !has_exponent)
}

/// As in English and in the tools' own results, unless only a decimal comma makes sense of it.
pub fn number(typed: &str) -> Result<f64, String> {
    let typed = typed.trim();
    match (readings(typed), other_reading(typed)) {
        // Nobody ends a fraction with a 0 unless they must, so this one is as likely to be thousands.
        (_, Some(whole)) if whole % 10.0 == 0.0 => {
            Err(format!("{typed} can be read two ways. Write {} or {}.", spell(whole), spell(whole / 1000.0)))
        }
        ([Some(number), _] | [None, Some(number)], _) => Ok(number),
        _ => Err(format!("\"{}\" is not a number. Write only the figure, such as 1500 or -20.5.", excerpt(typed, 40))),
    }
}

/// Without the noise that sums of fractions leave in the last digits.
pub fn spell(number: f64) -> String {
    let rounded = format!("{number:.13e}").parse::<f64>().ok().filter(|own| own.abs() > 1e-12);
    rounded.unwrap_or(0.0).to_string()
}

/// Every row, as cells in the columns' order.
fn all_rows(columns: &[Column], answer: &Value) -> Vec<Vec<String>> {
    let cells =
        |row: &Value| columns.iter().map(|column| row[&column.name].plain().trim().to_string()).collect::<Vec<_>>();
    table::in_columns(columns, answer).items().iter().map(cells).collect()
}

fn has_cells(row: &[String]) -> bool {
    row.iter().any(|cell| !cell.is_empty())
}

/// The rows that have anything in them, as cells in the columns' order.
pub fn rows(columns: &[Column], answer: &Value) -> Vec<Vec<String>> {
    all_rows(columns, answer).into_iter().filter(|row| has_cells(row)).collect()
}

/// For each row, whether it only sums the others up. A student's "Total" does even if they have added wrongly.
pub fn totals(columns: &[Column], rows: &[Vec<String>]) -> Vec<bool> {
    let mut finder = Totals::new(columns.len());
    let mut read = Vec::new();
    for (position, row) in rows.iter().enumerate().filter(|(_, row)| has_cells(row)) {
        let cells = row.iter().zip(columns).map(|(typed, column)| match glassloop_number::readings(typed) {
            [Some(figure), _] | [None, Some(figure)] if column.is_number => Cell::Figure(figure),
            _ if typed.is_empty() => Cell::Empty,
            _ => Cell::Text(typed),
        });
        let cells: Vec<Cell> = cells.collect();
        finder.preview(&cells);
        read.push((position, cells));
    }
    for (position, cells) in read {
        finder.see(position as u64, &cells);
    }
    let mut is_total = vec![false; rows.len()];
    for finding in finder.finish() {
        is_total[finding.row as usize] = finding.verdict != Verdict::Unsure || finding.is_called_total;
    }
    is_total
}

/// They show a slip of the finger, and how a figure was read. Empty if there is nothing to add up.
pub fn sums(columns: &[Column], answer: &Value) -> String {
    let rows = rows(columns, answer);
    let rows: Vec<_> =
        rows.iter().zip(totals(columns, &rows)).filter(|(_, is_total)| !is_total).map(|(row, _)| row).collect();
    let sum = |(at, column): (usize, &Column)| {
        let sum: Result<f64, _> = rows.iter().map(|row| number(&row[at])).sum();
        Some(format!("{} {}", column.name, spell(sum.ok().filter(|_| column.is_number && !rows.is_empty())?)))
    };
    let sums = columns.iter().enumerate().filter_map(sum).collect::<Vec<_>>().join(" · ");
    if sums.is_empty() { sums } else { format!("Sums: {sums}") }
}

pub fn as_text(question: &Question, answer: &Value) -> String {
    match question.kind {
        Kind::Table => rows(&question.columns, answer).iter().map(|row| row.join(", ")).collect::<Vec<_>>().join("\n"),
        Kind::Exchange => answer["text"].plain(),
        _ => answer.plain().trim().into(),
    }
}

/// What is wrong with the form of an answer that is not blank. It does not judge whether it is right.
pub fn faults(question: &Question, answer: &Value) -> Vec<String> {
    match question.kind {
        _ if is_blank(answer) => Vec::new(),
        Kind::Number => number(&answer.plain()).err().into_iter().collect(),
        Kind::Choice if !question.options.contains(&answer.plain()) => {
            vec![format!("You chose \"{}\", which is no longer an option.", excerpt(&answer.plain(), 80))]
        }
        Kind::Table => {
            let (mut faults, rows) = (Vec::new(), all_rows(&question.columns, answer));
            let is_total = totals(&question.columns, &rows);
            if !rows.iter().any(|row| has_cells(row)) {
                faults.push("The table's columns have changed. Fill it in again.".into());
            }
            for (position, row) in rows.iter().enumerate().filter(|(at, row)| has_cells(row) && !is_total[*at]) {
                for (column, cell) in question.columns.iter().zip(row) {
                    let fault = match &**cell {
                        "" => Some("It is empty.".into()),
                        cell => number(cell).err().filter(|_| column.is_number),
                    };
                    faults.extend(fault.map(|fault| format!("Row {}, {}: {fault}", position + 1, column.name)));
                }
            }
            faults
        }
        _ => Vec::new(),
    }
}

/// Whether an answer is the one that a practice question gives. None if it gives none.
pub fn is_right(question: &Question, answer: &Value) -> Option<bool> {
    (!question.answer.is_null()).then(|| matches(&answer.plain(), &question.answer, 1e-9))
}

/// Without the differences that a reader would not count.
pub fn comparable(text: &str) -> String {
    // An accent, or a Korean syllable, can be one character or several.
    let text: String = text.nfc().collect();
    let text = glassloop_number::narrowed(&text).unwrap_or(text);
    text.replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Letter case and the spelling of a number do not count. A figure with two readings may have meant either.
pub fn matches(typed: &str, expected: &Value, tolerance: f64) -> bool {
    match expected.as_f64() {
        // The slack keeps 0.1 + 0.2 within a tolerance of 0.
        Some(expected) => {
            let [point, comma] = readings(typed);
            [point.or(comma), other_reading(typed)]
                .into_iter()
                .flatten()
                .any(|typed| (typed - expected).abs() <= tolerance + 1e-9)
        }
        None => comparable(typed) == comparable(&expected.plain()),
    }
}

/// Each call of a run that got a result, as an answer to "pick an exchange". The final `finish` is none.
pub fn exchanges(run: &Run) -> Vec<Value> {
    let mut exchanges = Vec::new();
    for (row, turn) in run.turns() {
        for (position, (call, result)) in turn.calls().enumerate() {
            let Some(result) = result.filter(|_| !react::is_finish(&row.settings, &call)) else { continue };
            let text = format!("{}\n→ {}", excerpt(&text_style::spell(&call), 2000), excerpt(&result.content, 2000));
            exchanges.push(object! {"number": turn.earlier_calls + position + 1, "at": row.at, "text": text});
        }
    }
    exchanges
}
