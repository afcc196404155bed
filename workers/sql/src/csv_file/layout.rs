//! Where the table is in a file: its separator, its header, and the lines around it that are not data.

use super::cell::{is_number, is_typed, quoted};
use super::header;
use super::notes::Notes;
use super::scan::{Row, filled, scan, usual_width};
use csv::StringRecord;
use glassloop_number::{self as number, totals, unit};

/// On a tie the later one wins, since a comma also turns up inside numbers.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 200;
const MOST_REMARKS: usize = 30;
const REMARK_OPENINGS: [&str; 10] = ["※", "*", "주:", "주)", "주1)", "자료:", "출처:", "source:", "note:", "notes:"];

pub struct Layout<'a> {
    text: &'a str,
    pub delimiter: u8,
    pub names: Vec<String>,
    /// The spelling that most numbers in the first rows have.
    pub usual_spelling: usize,
    /// The first rows below the header.
    pub sample: Vec<StringRecord>,
    /// The header's rows, which a printed report repeats on each page.
    header: Vec<StringRecord>,
    header_line: u64,
    /// How many leading columns name a group only in its first row, as merged cells are saved.
    merged: usize,
}

type Take<'a, T> = dyn FnMut(u64, &StringRecord) -> Result<T, String> + 'a;

impl<'a> Layout<'a> {
    pub fn find(text: &'a str, notes: &mut Notes) -> Result<Self, String> {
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
        let header::Header { names, start, end } = header::find(&rows, notes)?;
        let data = &rows[end + 1..];
        let merged = merged_columns(data, names.len());
        for name in &names[..merged] {
            let note = format!("In column {}, a blank is read as the cell above it, as in merged cells.", quoted(name));
            notes.add_for_column(name, "merged", note);
        }
        let fitting = |spelling: usize| {
            data.iter()
                .flat_map(|row| filled(&row.cells))
                .filter(|cell| number::readings(cell)[spelling].is_some())
                .count()
        };
        Ok(Self {
            text,
            delimiter,
            names,
            usual_spelling: usize::from(fitting(1) > fitting(0)),
            sample: data.iter().map(|row| row.cells.clone()).collect(),
            header: rows[start..=end].iter().map(|row| row.cells.clone()).collect(),
            header_line: rows[end].line,
            merged,
        })
    }

    /// Calls `take` with each row below the header, and its line.
    pub fn each_row(&self, progress: &dyn Fn(f64), take: &mut Take<()>) -> Result<(), String> {
        let mut groups = vec![String::new(); self.merged];
        scan(self.text, self.delimiter, &mut |line, offset, cells| {
            let is_header = |header: &StringRecord| cells.iter().map(str::trim).eq(header.iter().map(str::trim));
            if line <= self.header_line || self.header.iter().any(is_header) {
                return Ok(true);
            }
            if line % 4096 == 0 {
                progress(offset as f64 / self.text.len() as f64);
            }
            if self.merged == 0 || cells.get(self.merged).is_none_or(|name| name.trim().is_empty()) {
                take(line, cells)?;
                return Ok(true);
            }
            let first_filled = cells.iter().position(|cell| !cell.trim().is_empty()).unwrap_or(0);
            for (group, cell) in groups.iter_mut().zip(cells).skip(first_filled) {
                cell.clone_into(group);
            }
            take(line, &groups.iter().map(String::as_str).chain(cells.iter().skip(self.merged)).collect())?;
            Ok(true)
        })
    }

    /// Like `each_row`, but refuses uneven rows and holds back the remarks below the table, whose first line it returns.
    /// `take` says whether its row may be a total.
    pub fn each_checked_row(
        &self,
        progress: &dyn Fn(f64),
        notes: &mut Notes,
        take: &mut Take<bool>,
    ) -> Result<Option<u64>, String> {
        let width = self.names.iter().rposition(|name| !name.is_empty()).map_or(1, |last| last + 1);
        let uneven = |line, cells: usize| {
            format!(
                "Line {line} has {cells} cells, but the header on line {} has {width}. Check its quotes and separators.",
                self.header_line
            )
        };
        // Rows that are a footer, unless more data follows them.
        let mut held: Vec<(u64, StringRecord)> = Vec::new();
        let (mut last_line, mut follows_total) = (self.header_line, false);
        self.each_row(progress, &mut |line, cells| {
            if cells.iter().skip(self.names.len()).any(|cell| !cell.trim().is_empty()) {
                return Err(uneven(line, cells.len()));
            }
            let is_apart = line > last_line + 1 || follows_total || !held.is_empty();
            if width > 1 && held.len() < MOST_REMARKS && is_remark(cells, is_apart) {
                held.push((line, cells.clone()));
                return Ok(());
            }
            last_line = line;
            for (line, cells) in held.iter().map(|(line, cells)| (*line, cells)).chain([(line, cells)]) {
                let is_total = || filled(cells).next().is_some_and(totals::is_label);
                if cells.len() < width && !is_total() {
                    return Err(uneven(line, cells.len()));
                }
                follows_total = take(line, cells)? && is_total();
            }
            held.clear();
            Ok(())
        })?;
        let footers: Vec<_> = held.iter().map(|(line, cells)| (*line, filled(cells).next().unwrap_or(""))).collect();
        notes.add_lines(&footers, "is left out as a footer.", "are left out as a footer.");
        Ok(held.first().map(|(line, _)| *line))
    }
}

fn is_remark(cells: &StringRecord, is_apart: bool) -> bool {
    let mut filled = filled(cells);
    let (Some(text), None) = (filled.next(), filled.next()) else { return false };
    let opens_as_remark = || {
        let text = text.replace(' ', "").to_lowercase();
        REMARK_OPENINGS.iter().any(|opening| text.starts_with(opening))
    };
    !is_typed(text) && (is_apart || cells.len() == 1 || opens_as_remark() || unit::is_caption(text))
}

/// Such columns are blank in at least half of the rows, and stand to the left of one that names every row.
fn merged_columns(rows: &[Row], width: usize) -> usize {
    let is_word = |cell: &str| !cell.is_empty() && !is_number(cell);
    let is_data = |row: &&Row| {
        filled(&row.cells).count() > 1 && filled(&row.cells).any(is_word) && !filled(&row.cells).any(totals::is_label)
    };
    let data: Vec<&Row> = rows.iter().filter(is_data).collect();
    let Some(named) = (0..width.min(4)).find(|at| data.iter().all(|row| is_word(row.cell(*at)))) else { return 0 };
    let Some(first) = rows.iter().find(|row| is_word(row.cell(named))) else { return 0 };
    let is_merged = |at: usize| {
        let blanks = data.iter().filter(|row| row.cell(at).is_empty()).count();
        let repeats = rows.windows(2).any(|pair| !pair[0].cell(at).is_empty() && pair[0].cell(at) == pair[1].cell(at));
        let groups = rows.iter().filter(|row| !row.cell(at).is_empty() && is_word(row.cell(named))).count();
        !first.cell(at).is_empty() && groups > 1 && blanks > 1 && blanks * 2 >= data.len() && !repeats
    };
    if (0..named).all(is_merged) { named } else { 0 }
}
