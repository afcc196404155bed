//! The first reading of a file, which finds what its columns hold and which of its rows are not data.

use super::cell::{is_missing, is_status, is_typed};
use super::column::Column;
use super::layout::Layout;
use super::notes::Notes;
use csv::StringRecord;
use glassloop_number::totals::{Cell, Totals, Verdict};
use glassloop_number::{self as number, Figure};

pub struct Survey {
    pub columns: Vec<Column>,
    /// The lines of the totals, in order.
    totals: Vec<u64>,
    footer: Option<u64>,
}

impl Survey {
    pub fn take(layout: &Layout, progress: &dyn Fn(f64), notes: &mut Notes) -> Result<Self, String> {
        let mut columns: Vec<Column> = layout.names.iter().map(|name| Column::new(name)).collect();
        let mut finder = Totals::new(columns.len());
        for row in &layout.sample {
            let texts = row.iter().map(str::trim);
            let cells: Vec<Cell> =
                texts.map(|text| cell(text, &number::readings(text), layout.usual_spelling)).collect();
            finder.preview(&cells);
        }
        // A total must not sway its columns' types, so these wait for their verdict.
        let mut suspects: Vec<(u64, StringRecord)> = Vec::new();
        let (mut first_row, mut figures) = (None, Vec::new());
        let footer = layout.each_checked_row(progress, notes, &mut |line, row| {
            first_row
                .get_or_insert_with(|| (line, row.iter().map(str::trim).any(|cell| is_typed(cell) || is_status(cell))));
            let texts = || row.iter().map(str::trim).chain(std::iter::repeat("")).take(layout.names.len());
            figures.clear();
            figures.extend(texts().map(number::readings));
            let cells: Vec<Cell> =
                texts().zip(&figures).map(|(text, read)| cell(text, read, layout.usual_spelling)).collect();
            let is_suspect = finder.see(line, &cells);
            if is_suspect {
                suspects.push((line, row.clone()));
            } else {
                for ((column, text), read) in columns.iter_mut().zip(texts()).zip(&figures) {
                    column.see(line, text, read);
                }
            }
            Ok(is_suspect)
        })?;
        let findings = finder.finish();
        notes.add_totals(&findings);
        let totals = findings.iter().filter(|own| own.verdict != Verdict::Unsure).map(|own| own.row).collect();
        let mut survey = Self { columns, totals, footer };
        suspects.retain(|(line, _)| survey.is_data(*line));
        for (line, row) in suspects {
            for (column, text) in survey.columns.iter_mut().zip(row.iter().map(str::trim)) {
                column.see(line, text, &number::readings(text));
            }
        }
        if let Some((line, false)) = first_row
            && survey.columns.iter().any(|column| column.is_odd_only_on(line))
        {
            return Err(format!(
                "Line {line} has only words, above rows with values. If it is a second header row or gives units, keep one header row. If it is data, move it further down."
            ));
        }
        Ok(survey)
    }

    pub fn is_data(&self, line: u64) -> bool {
        self.footer.is_none_or(|footer| line < footer) && self.totals.binary_search(&line).is_err()
    }
}

fn cell<'a>(text: &'a str, read: &[Option<Figure>; 2], spelling: usize) -> Cell<'a> {
    match read[spelling].or(read[1 - spelling]) {
        Some(figure) if !number::is_id(text) => Cell::Figure(figure),
        _ if is_missing(text) => Cell::Empty,
        _ => Cell::Text(text),
    }
}
