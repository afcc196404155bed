//! The columns' names: which rows hold them, and what stands above them.

use super::cell::{is_missing, is_period, is_status, is_typed, quoted};
use super::date::is_date;
use super::notes::{Notes, listed};
use super::scan::{Row, filled, usual_width};
use glassloop_number::unit;
use std::collections::HashSet;

const MAX_COLUMNS: usize = 2000;
const MOST_ROWS: usize = 4;

pub struct Header {
    pub names: Vec<String>,
    /// The positions of its first and last row.
    pub start: usize,
    pub end: usize,
}

/// `rows` are the first of a file, and at least one.
pub fn find(rows: &[Row], notes: &mut Notes) -> Result<Header, String> {
    let width = usual_width(rows);
    if width > MAX_COLUMNS {
        return Err(format!("A table can have at most {MAX_COLUMNS} columns."));
    }
    let used: Vec<usize> = (0..width).filter(|at| rows.iter().any(|row| !row.cell(*at).is_empty())).collect();
    let mut start = position(rows, &used, width);
    let mut end = start;
    if start > 0 && words(&rows[start - 1]).count() > 1 && !names_every_column(&rows[start], &used) {
        start -= usize::from(continues(&rows[start - 1..], &used));
    }
    while end - start + 1 < MOST_ROWS && continues(&rows[end..], &used) {
        end += 1;
    }
    if start > 0 {
        // The unit matters most, so it is never among the cells that are only counted.
        let mut above: Vec<&str> = rows[..start].iter().flat_map(|row| filled(&row.cells)).collect();
        above.sort_by_key(|cell| !unit::is_caption(cell));
        let list = listed(above.iter().map(|cell| quoted(cell)), above.len());
        notes.add(format!(
            "The header is on line {}. The lines above it are left out. They say {list}.",
            rows[start].line
        ));
    }
    if start == end {
        check(&rows[start], rows.get(start + 1))?;
    } else {
        notes.add(format!("Lines {} to {} are joined into the columns' names.", rows[start].line, rows[end].line));
    }
    let names = joined(&rows[start..=end]);
    if let Some(row) = rows.get(end + 1).filter(|row| gives_units(row) && is_over_values(row, &rows[end + 2..], &used))
    {
        let units = names.iter().enumerate().filter(|(at, _)| !is_missing(row.cell(*at)));
        let units: Vec<String> =
            units.map(|(at, name)| format!("{} for {}", quoted(row.cell(at)), quoted(name))).collect();
        notes.add(format!(
            "Line {} is left out. It gives the units: {}.",
            row.line,
            listed(units.iter().cloned(), units.len())
        ));
        end += 1;
    }
    let is_rule =
        |row: &Row| used.len() > 1 && filled(&row.cells).all(|cell| cell.bytes().all(|byte| b"-=".contains(&byte)));
    end += usize::from(rows.get(end + 1).is_some_and(is_rule));
    Ok(Header { names, start, end })
}

/// The filled cells, but for a caption that gives the table's unit.
fn words(row: &Row) -> impl Iterator<Item = &str> {
    filled(&row.cells).filter(|cell| !unit::is_caption(cell))
}

fn has_values(row: &Row) -> bool {
    filled(&row.cells).any(is_typed)
}

/// Words, or several years or months with other things under them.
fn has_only_names(row: &Row, below: &Row) -> bool {
    let typed: Vec<usize> = (0..row.cells.len()).filter(|at| is_typed(row.cell(*at))).collect();
    let is_name = |at: &usize| is_period(row.cell(*at)) && !is_period(below.cell(*at));
    typed.len() != 1 && typed.iter().all(is_name) && !filled(&row.cells).any(is_status)
}

fn names_every_column(row: &Row, used: &[usize]) -> bool {
    used.iter().all(|at| !is_missing(row.cell(*at))) && !has_repeats(row)
}

/// The first row that spans the table. A title fills only a cell or two.
fn position(rows: &[Row], used: &[usize], width: usize) -> usize {
    let spans = |row: &Row| {
        // pandas leaves the first name empty.
        let names = words(row).count() + usize::from(used.len() == width && row.cell(0).is_empty());
        names > used.len() / 2
            && names >= used.len().min(2)
            && row.cells.len() + 1 >= used.len()
            && words(row).count() > 0
    };
    let mut position = rows.iter().position(spans).unwrap_or(0);
    // A title can be as wide as a narrow table. It then stands apart or has gaps, above words with values under them.
    for (next, window) in rows.windows(3).enumerate().take(5).skip(position) {
        let [title, header, data] = window else { break };
        let is_apart = header.line > title.line + 1 && spans(header);
        let has_gaps = next == position
            && used.first().is_some_and(|first| !title.cell(*first).is_empty())
            && used.iter().any(|at| title.cell(*at).is_empty() && !data.cell(*at).is_empty())
            && names_every_column(header, used)
            && used.iter().all(|at| title.cell(*at) != header.cell(*at));
        if (is_apart || has_gaps) && has_only_names(header, data) && has_values(data) {
            position = next + 1;
        }
    }
    position
}

/// Whether a row has a word in a column that mostly holds numbers or dates below it.
fn is_over_values(row: &Row, below: &[Row], used: &[usize]) -> bool {
    let holds_values = |at: usize| {
        let cells = below.iter().take(20).map(|row| row.cell(at)).filter(|cell| !is_missing(cell));
        let (typed, words): (Vec<&str>, Vec<&str>) = cells.partition(|cell| is_typed(cell));
        !typed.is_empty() && words.len() <= typed.len() + 1
    };
    used.iter().any(|at| !is_missing(row.cell(*at)) && holds_values(*at))
}

/// Whether the second of these rows goes on with the header, as it does under merged cells. Those are saved as one
/// name with blanks after it, or as the name repeated.
fn continues(rows: &[Row], used: &[usize]) -> bool {
    let [upper, lower, below @ ..] = rows else { return false };
    let Some(&first) = used.first() else { return false };
    let repeats_down = upper.cell(first) == lower.cell(first) && !lower.cell(first).is_empty();
    let is_merged_across = used.windows(2).any(|pair| {
        let (left, right) = (upper.cell(pair[0]), upper.cell(pair[1]));
        !left.is_empty() && (right.is_empty() || right == left)
    });
    let is_under_corner = repeats_down || lower.cell(first).is_empty();
    let is_names = below.first().is_some_and(|data| has_only_names(lower, data))
        || is_under_corner && filled(&lower.cells).all(|cell| !is_typed(cell) || is_period(cell));
    // Otherwise it may be a row of data that has only words.
    let needs_upper = is_under_corner || upper.cell(first).is_empty() || has_repeats(lower);
    lower.line == upper.line + 1
        && needs_upper
        && (repeats_down || is_merged_across)
        && upper.cells != lower.cells
        && is_names
        && !gives_units(lower)
        && is_over_values(lower, below, used)
}

fn has_repeats(row: &Row) -> bool {
    let mut seen = HashSet::new();
    filled(&row.cells).any(|cell| !seen.insert(cell))
}

fn gives_units(row: &Row) -> bool {
    let is_unit = |cell: &str| {
        let is_bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']) && !is_typed(cell);
        is_bracketed || unit::named(cell.trim_start_matches(['천', '만', '백', '억'])).is_some() || cell == "단위"
    };
    filled(&row.cells).filter(|cell| !is_missing(cell)).all(is_unit)
}

/// Each column's names from top to bottom, such as "2024 Men".
fn joined(rows: &[Row]) -> Vec<String> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut groups = vec![""; rows.len()];
    let name = |at: usize| {
        if let Some(top) = rows.iter().position(|row| !row.cell(at).is_empty()) {
            // The blanks above the first name belong to the merged cells on their left.
            for (group, row) in groups.iter_mut().zip(rows).skip(top) {
                *group = row.cell(at);
            }
        } else {
            groups.fill("");
        }
        let mut parts = groups.clone();
        parts.dedup();
        parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join(" ")
    };
    (0..width).map(name).collect()
}

/// Taking the first row of data for names would lose it silently.
fn check(header: &Row, first: Option<&Row>) -> Result<(), String> {
    let below = first.iter().flat_map(|row| row.cells.iter().map(str::trim));
    let typed: Vec<(&str, &str)> =
        header.cells.iter().map(str::trim).zip(below).filter(|(_, cell)| is_typed(cell)).collect();
    let alike = |name: &str, cell: &str| {
        is_typed(name) && is_date(name) == is_date(cell) && (!is_period(name) || is_period(cell))
    };
    match typed.first() {
        Some((name, _)) if typed.iter().all(|(name, cell)| alike(name, cell)) => Err(format!(
            "Line {} holds values such as {}, not column names. Add a header row.",
            header.line,
            quoted(name)
        )),
        _ => Ok(()),
    }
}
