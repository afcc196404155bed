//! The numbers of a column: their spelling, units and signs.

use super::cell::{is_number, quoted};
use super::column::{Decision, Habits};
use super::date;
use super::kind::{Kind, Part};
use super::readings::{Readings, Sample};
use glassloop_number::{Figure, Number};

pub const DECIMAL_POINT: usize = 0;

#[derive(Default)]
pub struct Figures {
    pub readings: Readings<2>,
    is_real: [bool; 2],
    /// A spreadsheet counts days from 1900, and an unformatted date shows that count.
    is_unlike_serials: bool,
    /// Whether any is unlike the day 03.10, and whether any starts with a zero as that does.
    is_unlike_days: bool,
    has_padded_day: bool,
    /// The first with a unit that is not known, as in 1,200대 or 10.5M.
    unread: Option<Sample>,
    /// The first that SQLite would misread as text, as it takes 1 for "1,200".
    formatted: Option<Sample>,
    /// A cell such as 103A, among which the numbers are names too.
    has_code: bool,
    /// A cell such as 1,2,4 from a survey, beside which 1,2 is no fraction.
    has_list: bool,
    /// Each unit, with its first cell.
    units: Vec<(&'static str, String)>,
    /// Whether any figure other than 0 has no unit, and whether any has no triangle.
    has_bare: bool,
    has_unmarked: bool,
    has_minus: bool,
    triangle: Option<Sample>,
    /// The first such as 12억 5,000, which in a house price leaves out 만.
    shortened: Option<Sample>,
}

impl Figures {
    pub fn see(&mut self, line: u64, cell: &str, figures: &[Option<Figure>; 2]) {
        let numbers = figures.map(|figure| figure.map(|own| own.number));
        self.readings.see(line, cell, &numbers);
        let Some(figure) = figures[0].or(figures[1]) else {
            if cell.bytes().any(|byte| byte.is_ascii_digit()) {
                self.has_code |= cell.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
                self.has_list |= cell.split(',').all(|item| item.trim().parse::<u8>().is_ok());
                if self.unread.is_none() && is_amount_with_word(cell) {
                    Sample::keep(&mut self.unread, line, cell);
                }
            }
            return;
        };
        for (is_real, number) in self.is_real.iter_mut().zip(numbers) {
            *is_real |= matches!(number, Some(Number::Real(_)));
        }
        self.is_unlike_serials |= !(20_000.0..70_000.0).contains(&figure.number.as_f64());
        self.is_unlike_days = self.is_unlike_days || !date::is_month_and_day(cell);
        self.has_padded_day |= !self.is_unlike_days && cell.starts_with('0');
        if self.formatted.is_none()
            && !cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E'))
        {
            Sample::keep(&mut self.formatted, line, cell);
        }
        if !figure.unit.is_empty() && self.units.iter().all(|(unit, _)| *unit != figure.unit) {
            self.units.push((figure.unit, cell.into()));
        }
        let value = figure.number.as_f64();
        if (1.0..1e4).contains(&(value.abs() % 1e8)) && cell.contains('억') && !cell.contains('만') {
            Sample::keep(&mut self.shortened, line, cell);
        }
        self.has_bare |= figure.unit.is_empty() && value != 0.0;
        if figure.triangle.is_some() {
            Sample::keep(&mut self.triangle, line, cell);
        } else {
            self.has_unmarked |= value != 0.0;
            self.has_minus |= value < 0.0;
        }
    }

    /// A few words do not make a column text, since sums and orders over text are wrong.
    pub fn are_the_column(&self) -> bool {
        match self.formatted {
            _ if self.has_list && !self.readings.best().contains(&DECIMAL_POINT) => false,
            Some(_) => self.readings.is_open() && self.readings.most_fits() >= self.readings.strays(),
            None => self.readings.is_majority() && !self.has_code,
        }
    }

    pub fn decide(
        &self,
        name: &str,
        is_named_date: bool,
        habits: &Habits,
        note: &mut dyn FnMut(&str, String),
    ) -> Decision {
        let (name, best) = (quoted(name), self.readings.best());
        if !self.is_unlike_days && (self.has_padded_day || is_named_date) {
            note("days", format!("Column {name} is kept as text, because it seems to hold dates with no year."));
            return Decision::TEXT;
        }
        if let Some(Sample { line, cell }) = &self.shortened {
            note(
                "shortened amounts",
                format!(
                    "Line {line}: {} in column {name} may leave out 만 at its end. The column is kept as text, so do not calculate with it. Write amounts in full, as 12억 5,000만 or 1250000000.",
                    quoted(cell)
                ),
            );
            return Decision::TEXT;
        }
        let known = if best.len() == 1 { Some(best[0]) } else { habits.numbers };
        let spelling = known.unwrap_or(DECIMAL_POINT);
        // Beside ▼ or a minus, △ is a rise. As the only sign among plain numbers, ▲ is a minus.
        let flipped: &[char] = match (self.has_minus, self.has_unmarked) {
            (true, _) => &['△'],
            (false, true) => &['▲'],
            (false, false) => &[],
        };
        let kind = Kind::Number { spelling, is_real: self.is_real[spelling], flipped };
        let example = |cell: &str| format!("{} is {}", quoted(cell), kind.spell(cell));
        if let Some(Sample { line, cell }) = self.readings.dispute(&[0, 1]) {
            if known.is_none() && habits.has_semicolons {
                note(
                    "unclear numbers",
                    format!(
                        "Line {line}: {} in column {name} could be a decimal or a number of thousands. The column is kept as text, so do not calculate with it. Save the file without thousands separators, and with commas between the cells.",
                        quoted(cell)
                    ),
                );
                return Decision::TEXT;
            }
            if known.is_none() && cell.contains(',') && self.units.is_empty() {
                note(
                    "thousands",
                    format!("In column {name}, the comma in {} is read as a thousands separator.", quoted(cell)),
                );
            } else if spelling != DECIMAL_POINT && !habits.has_semicolons {
                note("decimal comma", format!("Column {name} is read with decimal commas: {}.", example(cell)));
            }
        }
        if is_named_date && !self.is_unlike_serials && self.formatted.is_none() {
            note(
                "serials",
                format!(
                    "Column {name} is read as numbers. If they are a spreadsheet's dates, format them as dates and save again."
                ),
            );
        }
        if let Some(Sample { cell, .. }) = &self.triangle {
            note(&format!("triangles {flipped:?}"), format!("In column {name}, {}.", example(cell)));
        }
        let mut decision = Decision::new(kind, self.readings.first_misfit(spelling));
        match &self.units[..] {
            [] => {}
            // Beside 9%, a bare 0.5 could be a half or half a percent.
            [(unit, cell)] if *unit != "%" || !self.has_bare => {
                note(unit, format!("Column {name} is in {unit}: {}.", example(cell)));
            }
            _ => decision.extras.push(Part::Unit),
        }
        decision
    }

    /// Says so if a column of text has numbers that could be taken for its values.
    pub fn warn_of_text(&self, name: &str, is_id: bool, note: &mut dyn FnMut(&str, String)) {
        let stray = self.readings.first_misfit(self.readings.best()[0]);
        match (stray, self.formatted.as_ref().or(self.unread.as_ref())) {
            (Some(Sample { line, cell }), _) if self.readings.is_majority() && !is_id => note(
                "codes",
                format!(
                    "Column {name} is kept as text, because {} on line {line} is unlike its other numbers.",
                    quoted(cell)
                ),
            ),
            (_, Some(Sample { line, cell })) if !self.are_the_column() || is_id => note(
                "numbers in text",
                format!(
                    "Column {name} is text, so {} on line {line} is not a number in a sum or an order.",
                    quoted(cell)
                ),
            ),
            _ => {}
        }
    }
}

/// A number with a separator in it, and then one word or a mark such as "p)".
fn is_amount_with_word(cell: &str) -> bool {
    let amount = cell.trim_end_matches(')').trim_end_matches(char::is_alphabetic);
    amount.len() < cell.len() && amount.contains([',', '.']) && is_number(amount.trim_end())
}
