//! What a column holds. It settles on one kind and spelling, or stays text and says why.

use super::cell::{is_missing, quoted};
use super::date::{self, DAY_FIRST, MONTH_FIRST, YEAR_FIRST};
use super::figures::Figures;
use super::kind::{Kind, Part};
use super::notes::Notes;
use super::readings::{Readings, Sample};
use chrono::Datelike;
use glassloop_number::{self as number, Figure};

#[derive(Default)]
pub struct Column {
    pub name: String,
    is_filled: bool,
    is_id: bool,
    /// The first dash, error cell or the like.
    missing: Option<Sample>,
    figures: Figures,
    dates: Readings<3>,
    /// For each spelling of the dates, the first and the last year.
    years: [Option<(i32, i32)>; 3],
    has_clear_date: bool,
    months: Readings<2>,
    clear_month: Option<Sample>,
    bare_years: u64,
    times: Readings<1>,
}

/// What the rest of the file suggests, where a column's own cells fit several spellings.
pub struct Habits {
    pub numbers: Option<usize>,
    pub has_semicolons: bool,
    dates: Option<usize>,
    /// Korean, Japanese and Chinese put the year first.
    is_east_asian: bool,
}

impl Habits {
    pub fn of(columns: &[Column], delimiter: u8) -> Self {
        let agreed = |settled: fn(&Column) -> Option<usize>| {
            let mut settled = columns.iter().filter(|column| !column.is_id).filter_map(settled);
            settled.next().filter(|first| settled.all(|other| other == *first))
        };
        let is_east_asian = |c: char| ('\u{3040}'..='\u{9fff}').contains(&c) || ('가'..='힣').contains(&c);
        Self {
            numbers: agreed(|column| {
                column
                    .figures
                    .readings
                    .settled()
                    .filter(|_| !column.holds_months() && column.month_among_years().is_none())
            }),
            has_semicolons: delimiter == b';',
            dates: agreed(|column| column.dates.settled().filter(|_| column.has_clear_date)),
            is_east_asian: columns.iter().any(|column| column.name.contains(is_east_asian)),
        }
    }
}

/// A column's kind, and the further columns that hold what its values leave out.
pub struct Decision {
    pub kind: Kind,
    pub extras: Vec<Part>,
    /// The first cell that is not of that kind.
    pub stray: Option<Sample>,
}

impl Decision {
    pub const TEXT: Self = Self { kind: Kind::Text, extras: Vec::new(), stray: None };

    pub fn new(kind: Kind, stray: Option<&Sample>) -> Self {
        Self { kind, extras: stray.map(|_| Part::Stray).into_iter().collect(), stray: stray.cloned() }
    }
}

impl Column {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn is_unused(&self) -> bool {
        self.name.is_empty() && !self.is_filled
    }

    /// `figures` are the cell's readings as a number.
    pub fn see(&mut self, line: u64, cell: &str, figures: &[Option<Figure>; 2]) {
        self.is_filled |= !cell.is_empty();
        if self.is_id || cell.is_empty() {
            return;
        }
        if is_missing(cell) {
            return Sample::keep(&mut self.missing, line, cell);
        }
        if self.figures.readings.is_open() {
            self.is_id = number::is_id(cell);
            self.figures.see(line, cell, figures);
        }
        let has_digits = cell.contains(|c| matches!(c, '0'..='9' | '０'..='９'));
        if self.dates.is_open() {
            let read = if has_digits { date::readings(cell) } else { [None; 3] };
            self.has_clear_date |= read != [None; 3] && !date::could_be_version(cell);
            for (years, year) in self.years.iter_mut().zip(read.map(|moment| moment.map(|own| own.0.year()))) {
                if let Some(year) = year {
                    *years = Some(years.map_or((year, year), |(first, last)| (first.min(year), last.max(year))));
                }
            }
            self.dates.see(line, cell, &read);
        }
        if date::is_year(cell) {
            self.bare_years += 1;
        } else if self.months.is_open() {
            if has_digits && self.clear_month.is_none() && date::is_month(cell) {
                Sample::keep(&mut self.clear_month, line, cell);
            }
            self.months.see(line, cell, &if has_digits { date::month_readings(cell) } else { [None, None] });
        }
        if self.times.is_open() {
            self.times.see(line, cell, &[if has_digits { date::time_of_day(cell) } else { None }]);
        }
    }

    /// Whether this line's cell is the only word in a column of numbers or dates.
    pub fn is_odd_only_on(&self, line: u64) -> bool {
        self.figures.readings.is_odd_only_on(line) || self.dates.is_odd_only_on(line)
    }

    pub fn decide(&self, habits: &Habits, notes: &mut Notes) -> Decision {
        let mut note = |topic: &str, note: String| notes.add_for_column(&self.name, topic, note);
        let is_named_date =
            ["date", "day", "날짜", "일자", "일시", "일"].iter().any(|word| self.name.to_lowercase().ends_with(word));
        let decision = if self.is_id {
            Decision::TEXT
        } else if let Some(Sample { line, cell }) = self.month_among_years() {
            note(
                "years and months",
                format!(
                    "Column {} is kept as text, because it mixes years with months, such as {} on line {line}. A year's row may be the total of its months.",
                    quoted(&self.name),
                    quoted(cell)
                ),
            );
            Decision::TEXT
        } else if self.holds_months() {
            self.decide_months(&mut note)
        } else if self.figures.are_the_column() {
            self.figures.decide(&self.name, is_named_date, habits, &mut note)
        } else if self.dates.is_majority() && (self.has_clear_date || is_named_date) {
            self.decide_dates(habits, &mut note)
        } else if self.times.is_majority() && !self.times.has_strays_with_digits() {
            Decision::new(Kind::Time, self.times.first_misfit(0))
        } else {
            Decision::TEXT
        };
        let name = quoted(&self.name);
        match (decision.kind, &self.missing) {
            (Kind::Text, _) => self.figures.warn_of_text(&name, self.is_id, &mut note),
            (_, Some(Sample { line, cell })) => {
                note("missing", format!("In column {name}, cells such as {} on line {line} are NULL.", quoted(cell)));
            }
            _ => {}
        }
        decision
    }

    /// 2024.10 is also a number, so every number in the column must be a month too.
    fn holds_months(&self) -> bool {
        self.bare_years == 0
            && self.months.is_majority()
            && self.clear_month.is_some()
            && self.months.covers(&self.figures.readings, 0)
    }

    /// A month, if the column has years too and no other numbers. As a number, 2023.10 would become 2023.1.
    fn month_among_years(&self) -> Option<&Sample> {
        let is_mixed = self.bare_years > 0
            && (self.figures.are_the_column() || self.months.is_majority())
            && self.months.covers(&self.figures.readings, self.bare_years);
        self.clear_month.as_ref().filter(|_| is_mixed)
    }

    fn decide_months(&self, note: &mut dyn FnMut(&str, String)) -> Decision {
        let (name, best) = (quoted(&self.name), self.months.best());
        let unclear =
            self.months.dispute(&best).or(self.months.first_misfit(best[0]).filter(|_| self.months.mixes_spellings()));
        if let Some(Sample { line, cell }) = unclear {
            note(
                "unclear month",
                format!(
                    "Column {name} is kept as text, because the month {} on line {line} is unclear. Write months as 2025-01.",
                    quoted(cell)
                ),
            );
            return Decision::TEXT;
        }
        let kind = Kind::Month { spelling: best[0] };
        if let Some(Sample { cell, .. }) = &self.clear_month {
            note("month", format!("Column {name} is read as months: {} is {}.", quoted(cell), kind.spell(cell)));
        }
        Decision::new(kind, self.months.first_misfit(best[0]))
    }

    fn decide_dates(&self, habits: &Habits, note: &mut dyn FnMut(&str, String)) -> Decision {
        let (name, fitting) = (quoted(&self.name), self.dates.best());
        if let Some(Sample { line, cell }) =
            self.dates.first_misfit(fitting[0]).filter(|_| self.dates.mixes_spellings())
        {
            note(
                "mixed dates",
                format!(
                    "Column {name} is kept as text, because {} on line {line} is unlike its other dates. Write the dates as 2025-01-31.",
                    quoted(cell)
                ),
            );
            return Decision::TEXT;
        }
        let mut likely = fitting.clone();
        let habit = habits.dates.filter(|own| fitting.contains(own)).or(habits.is_east_asian.then_some(YEAR_FIRST));
        if let Some(habit) = habit.filter(|own| fitting.contains(own)) {
            likely = vec![habit];
        } else if fitting.len() > 1 && self.span(YEAR_FIRST) >= 10 && self.span(fitting[0]) * 3 < self.span(YEAR_FIRST)
        {
            // Read year first, the days of 31/01/25 and 03/02/25 would be decades apart.
            likely.retain(|spelling| *spelling != YEAR_FIRST);
        }
        if let Some(Sample { line, cell }) = self.dates.dispute(&likely) {
            let orders: Vec<&str> = likely.iter().map(|spelling| order(*spelling)).collect();
            note(
                "unclear dates",
                format!(
                    "Line {line}: the date {} in column {name} could be {}. The column is kept as text, which date functions cannot read. Write the dates as 2025-01-31.",
                    quoted(cell),
                    orders.join(" or ")
                ),
            );
            return Decision::TEXT;
        }
        let lower = self.name.to_lowercase();
        let is_birth =
            ["dob", "생일"].contains(&&*lower) || ["생년", "출생", "birth"].iter().any(|word| lower.contains(word));
        let kind = Kind::Date { spelling: likely[0], is_birth };
        if let Some(Sample { cell, .. }) = self.dates.dispute(&fitting) {
            let order = order(likely[0]);
            note(order, format!("Column {name} is read {order}: {} is {}.", quoted(cell), kind.spell(cell)));
        }
        Decision::new(kind, self.dates.first_misfit(likely[0]))
    }

    /// How many years the dates cover in a spelling.
    fn span(&self, spelling: usize) -> i32 {
        self.years[spelling].map_or(0, |(first, last)| last - first)
    }
}

fn order(spelling: usize) -> &'static str {
    match spelling {
        DAY_FIRST => "day first",
        MONTH_FIRST => "month first",
        _ => "year first",
    }
}
