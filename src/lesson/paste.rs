//! Cells from a spreadsheet, a CSV file or Markdown, pasted into a table question.

use super::Column;
use super::answer::{comparable, is_figure, table};
use crate::json::{Json, Value};
use crate::limits::TABLE_ROWS;
use crate::object;
use crate::words::count;
use glassloop_number::unit;

/// A few past the limit, for a title and a header.
const ROWS_READ: usize = TABLE_ROWS + 10;

/// Whether pasted text is more than one cell.
pub fn is_grid(text: &str) -> bool {
    text.trim().contains(['\t', '\n', '\r'])
}

/// The table with the cells in it, starting at a row and a column.
pub fn into_table(
    columns: &[Column],
    answer: &Value,
    (top, left): (usize, usize),
    text: &str,
) -> Result<Value, String> {
    // A table copied from a model's answer may come in a fence, with some figures in bold.
    let text = crate::toml_file::clean(text).replace("**", "");
    let text = &text.lines().filter(|line| !line.starts_with("```")).collect::<Vec<_>>().join("\n");
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    // A single column may hold numbers with commas in them.
    let is_one_column = lines.iter().skip(1).all(|line| is_figure(line));
    // A mark that only one cell holds is no separator.
    let is_separator = |mark: &char| lines.iter().filter(|line| line.contains(*mark)).count() * 2 > lines.len();
    let separator = ['\t', '|', ';', ',']
        .into_iter()
        .filter(|mark| *mark != ',' || !is_one_column)
        .find(is_separator)
        .or(text.contains('\t').then_some('\t'));
    // Printed output lines its columns up with spaces.
    let mut grid = if separator.is_none() && lines.iter().all(|line| line.trim().contains("  ")) {
        let split =
            |line: &str| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(String::from).collect();
        lines.iter().take(ROWS_READ).map(|line| split(line)).collect()
    } else {
        cells(text, separator)?
    };
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
    let widest = grid.iter().map(filled).max().unwrap_or(0);
    let is_title = |row: &&Vec<String>| {
        let captions = row.iter().filter(|cell| unit::is_caption(cell)).count();
        (widest > 2 || captions > 0) && filled(row) > 0 && filled(row) <= captions + 1
    };
    let titles = grid.iter().take_while(is_title).count();
    grid.drain(..titles);
    let used: Vec<usize> = (0..grid.iter().map(Vec::len).max().unwrap_or(0))
        .filter(|at| grid.iter().any(|row| row.get(*at).is_some_and(|cell| !cell.is_empty())))
        .collect();
    let cell = |row: &[String], at: usize| row.get(at).cloned().unwrap_or_default();
    let first: Vec<String> = used.iter().map(|at| cell(grid.first().map_or(&[], |row| row), *at)).collect();
    let (targets, has_header) = targets(columns, &first, left)?;

    let mut table = table::in_columns(columns, answer).items().to_vec();
    for (position, row) in grid.iter().skip(has_header.into()).enumerate() {
        table.resize(table.len().max(top + position + 1), object! {});
        for (at, column) in used.iter().zip(&targets).filter_map(|(at, column)| Some((*at, (*column)?))) {
            table[top + position].set(&columns[column].name, cell(row, at).into());
        }
    }
    if table.len() > TABLE_ROWS {
        return Err(format!("A table can have at most {TABLE_ROWS} rows. Nothing was pasted."));
    }
    Ok(table::in_columns(columns, &table.into()))
}

fn cells(text: &str, separator: Option<char>) -> Result<Vec<Vec<String>>, String> {
    let Some(separator) = separator else {
        // In a single column a blank line is an empty cell, and the rest must not move up.
        return Ok(text.trim_end().lines().take(ROWS_READ).map(|line| vec![line.trim().into()]).collect());
    };
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(separator as u8);
    // Markdown rules its header off with dashes.
    let rule: &[char] = if separator == '|' { &['-', ':'] } else { &[] };
    let rows = reader
        .from_reader(text.as_bytes())
        .into_records()
        .map(|row| Ok(row.map_err(|error| error.to_string())?.iter().map(String::from).collect()));
    let has_content = |row: &Result<Vec<String>, String>| {
        row.as_ref().map_or(true, |row| row.iter().any(|cell| !cell.trim_matches(rule).is_empty()))
    };
    rows.filter(has_content).take(ROWS_READ).collect()
}

/// The column that each pasted one goes to, if any, and whether the first pasted row is a header.
fn targets(columns: &[Column], first: &[String], left: usize) -> Result<(Vec<Option<usize>>, bool), String> {
    let names: Vec<String> = columns.iter().map(|column| comparable(&column.name)).collect();
    // "jan" and "sales_january" both name "January". "feb_minus_jan" names neither.
    let named = |cell: &String| {
        let cell = comparable(cell);
        let words = || cell.split(|mark: char| !mark.is_alphanumeric()).filter(|word| word.len() >= 3);
        let is_near = |name: &String| words().any(|word| name.starts_with(word) || word.starts_with(name));
        let near: Vec<usize> = names.iter().enumerate().filter(|(_, name)| is_near(name)).map(|(at, _)| at).collect();
        names.iter().position(|name| *name == cell).or(near.first().copied().filter(|_| near.len() == 1))
    };
    let by_name: Vec<Option<usize>> = first.iter().map(named).collect();
    let is_unique = |at: usize| by_name[at].is_none() || !by_name[..at].contains(&by_name[at]);
    let is_year_column = |cell: &String| cell.len() == 4 && names.contains(cell);
    // A year is a figure, unless it is the name of a column.
    let is_all_words = !first.iter().any(|cell| is_figure(cell) && !is_year_column(cell))
        && first
            .iter()
            .any(|cell| cell.contains(char::is_alphabetic) && !["n/a", "null"].contains(&&*cell.to_lowercase()));
    // Once a header has named every column, any further ones can be left out.
    let is_clear = by_name.iter().flatten().count() == first.len().min(columns.len());
    if is_all_words && is_clear && (0..first.len()).all(is_unique) {
        return Ok((by_name, true));
    }
    if left + first.len() > columns.len() {
        let (pasted, room) = (count(first.len(), "column"), columns.len() - left.min(columns.len()));
        return Err(format!("You pasted {pasted}, and there is room for {room} from this cell. Nothing was pasted."));
    }
    let has_header = is_all_words && columns[left..left + first.len()].iter().any(|column| column.is_number);
    if has_header && by_name.iter().enumerate().any(|(at, own)| own.is_some_and(|own| own != left + at)) {
        let order = columns.iter().map(|column| &*column.name).collect::<Vec<_>>().join(", ");
        return Err(format!(
            "The pasted columns seem to be in another order. Give them as {order}. Nothing was pasted."
        ));
    }
    Ok(((left..left + first.len()).map(Some).collect(), has_header))
}
