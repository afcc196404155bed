//! The rows of a file, with the lines that they are on.

use super::cell::{is_period, is_typed};
use csv::{ReaderBuilder, StringRecord};

/// A row that is not blank, with its line in the file.
pub struct Row {
    pub line: u64,
    pub cells: StringRecord,
}

impl Row {
    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("").trim()
    }
}

pub type Visit<'a> = dyn FnMut(u64, usize, &StringRecord) -> Result<bool, String> + 'a;

/// Visits each row that is not blank, with its line and offset, until `visit` says to stop.
pub fn scan(text: &str, delimiter: u8, visit: &mut Visit) -> Result<(), String> {
    let mut reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut cells, mut line, mut counted) = (StringRecord::new(), 1, 0);
    let bytes = text.as_bytes();
    while reader.read_record(&mut cells).map_err(|error| error.to_string())? {
        // The reader's own line numbers leave out blank lines, and are one short after CRLF.
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        let start = start + bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        line += (counted..start).filter(ends_line).count() as u64;
        counted = start;
        let end = reader.position().byte() as usize;
        // An open quote swallows the rest of the file into one cell.
        let is_open = || bytes[start..end].iter().filter(|byte| **byte == b'"').count() % 2 == 1;
        if end == bytes.len() && cells.as_slice().trim_end().contains('\n') && is_open() {
            return Err(format!("Line {line} opens a quote that is never closed."));
        }
        if cells.as_slice().contains("=\"") {
            cells = cells.iter().map(without_formula).collect();
        }
        if filled(&cells).next().is_some() && !visit(line, start, &cells)? {
            break;
        }
    }
    Ok(())
}

/// Shops and banks write ="0123" so that a spreadsheet shows 0123 and keeps the zero.
fn without_formula(cell: &str) -> &str {
    let inner = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(cell)
}

pub fn filled(cells: &StringRecord) -> impl Iterator<Item = &str> {
    cells.iter().map(str::trim).filter(|cell| !cell.is_empty())
}

/// How many lines stand above the first wider row, if that has names with values under them.
fn titles(rows: &[Row]) -> usize {
    let mut widest = 1;
    for (at, pair) in rows.windows(2).enumerate() {
        let (names, values) = (&pair[0].cells, &pair[1].cells);
        let is_header = names.len() > widest
            && names.len() == values.len()
            && filled(names).all(|cell| !is_typed(cell) || is_period(cell))
            && filled(values).any(is_typed);
        if is_header {
            return at;
        }
        widest = widest.max(names.len());
    }
    0
}

/// Titles have no say, since they can outnumber the rows of a short table.
pub fn usual_width(rows: &[Row]) -> usize {
    let rows = &rows[titles(rows)..];
    let widths = || rows.iter().map(|row| row.cells.len());
    widths().max_by_key(|width| (widths().filter(|other| other == width).count(), *width)).unwrap_or(0)
}
