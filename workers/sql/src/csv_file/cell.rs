//! What a single cell looks like.

use super::date;
use glassloop_number as number;

const MISSING: [&str; 20] = [
    "",
    "na",
    "n/a",
    "nan",
    "null",
    "none",
    "\\n",
    "-",
    "--",
    "–",
    "—",
    "―",
    "－",
    "?",
    ".",
    "..",
    "...",
    "…",
    "없음",
    "해당없음",
];
const ERRORS: [&str; 10] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"];

/// Words that stand in for a figure. Unlike the marks for no value, they say something and are kept.
const STATUSES: [&str; 8] = ["결석", "결시", "미응시", "미제출", "미정", "absent", "pending", "tbd"];

pub fn is_status(cell: &str) -> bool {
    STATUSES.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether it stands for no value, as a dash or a spreadsheet's error does.
pub fn is_missing(cell: &str) -> bool {
    let is_in = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    match cell.as_bytes().first() {
        Some(b'0'..=b'9') => false,
        // A column that is too narrow shows ####.
        Some(b'#') => is_in(&ERRORS) || cell.len() > 2 && cell.bytes().all(|byte| byte == b'#'),
        _ => is_in(&MISSING),
    }
}

pub fn is_number(cell: &str) -> bool {
    number::readings(cell).iter().any(Option::is_some)
}

/// Whether it is a number or a date in any spelling.
pub fn is_typed(cell: &str) -> bool {
    is_number(cell) || date::is_date(cell)
}

/// A year or a month, which can name a column.
pub fn is_period(cell: &str) -> bool {
    date::is_year(cell) || date::month_readings(cell).iter().any(Option::is_some)
}

/// A cell, short enough for a message.
pub fn quoted(cell: &str) -> String {
    let short: String = cell.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{short}\"")
}
