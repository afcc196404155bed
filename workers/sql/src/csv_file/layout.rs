//! Where the table is in a file: its separator, its header, and the lines around it that are not data.

use super::column::is_typed;
use super::quoted;
use csv::{ReaderBuilder, StringRecord};

/// On a tie the later one wins, since a comma also turns up inside numbers.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 200;
const MAX_COLUMNS: usize = 2000;

pub struct Layout<'a> {
    text: &'a str,
    pub delimiter: u8,
    pub names: Vec<String>,
    header_line: u64,
    notes: Vec<String>,
}

/// A row that is not blank, with its line in the file.
struct Row {
    line: u64,
    cells: StringRecord,
}

impl Row {
    fn filled(&self) -> usize {
        filled(&self.cells).count()
    }

    fn has_values(&self) -> bool {
        filled(&self.cells).any(is_typed)
    }
}

impl<'a> Layout<'a> {
    pub fn find(text: &'a str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        // Excel reads and writes a first line such as "sep=;".
        let named = text.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next());
        let sample = |delimiter| {
            let mut rows = Vec::new();
            scan(text, delimiter, &mut |line, _, cells| {
                if named.is_none() || line > 1 {
                    rows.push(Row { line, cells: cells.clone() });
                }
                Ok(rows.len() < SAMPLE_ROWS)
            })?;
            Ok::<_, String>((delimiter, rows))
        };
        let samples: Result<Vec<_>, _> =
            named.map_or(DELIMITERS.to_vec(), |one| vec![one]).into_iter().map(sample).collect();
        let evenness = |rows: &[Row]| match usual_width(rows) {
            0 | 1 => 0,
            width => rows.iter().filter(|row| row.cells.len() == width).count(),
        };
        let best = samples?.into_iter().max_by_key(|(_, rows)| evenness(rows));
        let (delimiter, rows) = best.filter(|(_, rows)| !rows.is_empty()).ok_or("It is empty.")?;
        let position = header_position(&rows);
        let header = &rows[position];
        check_header(header, rows.get(position + 1))?;
        let notes = match position {
            0 => Vec::new(),
            _ => vec![format!("The header is on line {}. The lines above it are left out.", header.line)],
        };
        let names = header.cells.iter().map(|name| name.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        Ok(Self { text, delimiter, names, header_line: header.line, notes })
    }

    /// Calls `take` with each row of data and its line. Returns notes on the rows that were left out.
    pub fn each_row(
        &self,
        progress: &dyn Fn(f64),
        take: &mut dyn FnMut(u64, &StringRecord) -> Result<(), String>,
    ) -> Result<Vec<String>, String> {
        let width = self.names.iter().rposition(|name| !name.is_empty()).map_or(1, |last| last + 1);
        let uneven = |line, cells: usize| {
            format!(
                "Line {line} has {cells} cells, but the header on line {} has {width}. Check its quotes and separators.",
                self.header_line
            )
        };
        // Rows that are a footer, unless more data follows them.
        let mut held: Vec<(u64, StringRecord)> = Vec::new();
        let mut last_line = self.header_line;
        scan(self.text, self.delimiter, &mut |line, offset, cells| {
            if line <= self.header_line || cells.iter().map(str::trim).eq(self.names.iter().map(String::as_str)) {
                return Ok(true);
            }
            if line % 4096 == 0 {
                progress(offset as f64 / self.text.len() as f64);
            }
            if cells.iter().skip(self.names.len()).any(|cell| !cell.trim().is_empty()) {
                return Err(uneven(line, cells.len()));
            }
            let is_apart = line > last_line + 1 || !held.is_empty();
            let is_remark = || {
                width > 1
                    && filled(cells).count() == 1
                    && !filled(cells).any(is_typed)
                    && (is_apart || cells.len() == 1)
            };
            if held.len() < 10 && (is_total(cells) || is_remark()) {
                held.push((line, cells.clone()));
                return Ok(true);
            }
            last_line = line;
            for (line, cells) in held.iter().map(|(line, cells)| (*line, cells)).chain([(line, cells)]) {
                if cells.len() < width {
                    return Err(uneven(line, cells.len()));
                }
                take(line, cells)?;
            }
            held.clear();
            Ok(true)
        })?;
        let footers = held.iter().map(|(line, cells)| {
            format!("Line {line} ({}) is left out as a footer.", quoted(filled(cells).next().unwrap_or("")))
        });
        Ok(self.notes.iter().cloned().chain(footers).collect())
    }
}

type Visit<'a> = dyn FnMut(u64, usize, &StringRecord) -> Result<bool, String> + 'a;

/// Visits each row that is not blank, with its line and offset, until `visit` says to stop.
fn scan(text: &str, delimiter: u8, visit: &mut Visit) -> Result<(), String> {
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
        if filled(&cells).next().is_some() && !visit(line, start, &cells)? {
            break;
        }
    }
    Ok(())
}

fn filled(cells: &StringRecord) -> impl Iterator<Item = &str> {
    cells.iter().map(str::trim).filter(|cell| !cell.is_empty())
}

/// Counted into a sum, a spreadsheet's total would double it.
fn is_total(cells: &StringRecord) -> bool {
    let first = filled(cells).next().unwrap_or("").trim_end_matches(':');
    ["total", "totals", "grand total", "sum"].iter().any(|word| first.eq_ignore_ascii_case(word))
}

fn usual_width(rows: &[Row]) -> usize {
    let widths = || rows.iter().map(|row| row.cells.len());
    widths().max_by_key(|width| (widths().filter(|other| other == width).count(), *width)).unwrap_or(0)
}

/// The first row that spans the table. A title fills only a cell or two.
fn header_position(rows: &[Row]) -> usize {
    let width = usual_width(rows);
    let used = (0..width)
        .filter(|column| rows.iter().any(|row| row.cells.get(*column).is_some_and(|cell| !cell.trim().is_empty())))
        .count();
    let spans = |row: &Row| {
        // pandas leaves the first name empty.
        let unnamed_index = usize::from(used == width && row.cells[0].trim().is_empty());
        row.filled() + unnamed_index > used / 2
            && row.filled() + unnamed_index >= used.min(2)
            && row.cells.len() + 1 >= used
    };
    let mut position = rows.iter().position(spans).unwrap_or(0);
    // A title can be as wide as a narrow table. It then stands apart, above a row of words with values under it.
    for (next, window) in rows.windows(3).enumerate().take(5).skip(position) {
        let [title, header, data] = window else { break };
        if header.line > title.line + 1 && spans(header) && !header.has_values() && data.has_values() {
            position = next + 1;
        }
    }
    position
}

/// Taking the first row of data for names would lose it silently.
fn check_header(header: &Row, first: Option<&Row>) -> Result<(), String> {
    if header.cells.len() > MAX_COLUMNS {
        return Err(format!("A table can have at most {MAX_COLUMNS} columns."));
    }
    let is_period = |name: &str| name.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
    let below = first.iter().flat_map(|row| row.cells.iter().map(str::trim));
    let alike = |name: &str, cell: &str| {
        is_typed(name)
            && super::date::is_date(name) == super::date::is_date(cell)
            && (!is_period(name) || is_period(cell))
    };
    let typed: Vec<(&str, &str)> =
        header.cells.iter().map(str::trim).zip(below).filter(|(_, cell)| is_typed(cell)).collect();
    match typed.first() {
        Some((name, _)) if typed.iter().all(|(name, cell)| alike(name, cell)) => Err(format!(
            "Line {} holds values such as {}, not column names. Add a header row.",
            header.line,
            quoted(name)
        )),
        _ => Ok(()),
    }
}
