//! Periods that hold shorter ones. A quarter is data among quarters, and may be a subtotal among months.

use super::Cell;
use super::label::{Label, Operation, Strength};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Span {
    Month,
    Quarter,
    Half,
    Year,
}

/// What is left of each name without its numbers, and the highest number that may count it. 0 means that it needs none.
const NAMES: [(Span, u32, &[&str]); 7] = [
    (Span::Month, 12, &["월", "月"]),
    (
        Span::Month,
        0,
        &[
            "jan",
            "feb",
            "mar",
            "apr",
            "may",
            "jun",
            "jul",
            "aug",
            "sep",
            "sept",
            "oct",
            "nov",
            "dec",
            "january",
            "february",
            "march",
            "april",
            "june",
            "july",
            "august",
            "september",
            "october",
            "november",
            "december",
        ],
    ),
    (
        Span::Quarter,
        4,
        &["분기", "사분기", "q", "qtr", "quarter", "st quarter", "nd quarter", "rd quarter", "th quarter"],
    ),
    (Span::Quarter, 0, &["first quarter", "second quarter", "third quarter", "fourth quarter"]),
    (Span::Half, 2, &["h", "half", "st half", "nd half"]),
    (Span::Half, 0, &["상반기", "하반기", "上半期", "下半期", "first half", "second half"]),
    (Span::Year, 0, &["연간", "연계", "year", "full year", "annual", "fy", "ytd"]),
];
/// The word that the rows of each span are judged together under.
const GROUPS: [&str; 4] = ["month", "quarter", "half", "year"];
/// In bytes.
const LONGEST: usize = 40;

/// The periods in one column.
#[derive(Clone, Default)]
pub struct Periods {
    shortest: Option<Span>,
    /// How many more cells are periods than are not. Among seats and codes, H1 is no half year.
    lead: i64,
}

impl Periods {
    /// Returns a label if the cell names a longer period than others in its column do.
    pub fn see(&mut self, cell: Cell) -> Option<Label> {
        let span = match cell {
            Cell::Empty => return None,
            Cell::Text(text) => read(text),
            Cell::Figure(figure) => {
                let value = figure.number.as_f64();
                // As 3, or as 2024.03.
                let months = if figure.step == 1.0 { 1.0..13.0 } else { 1900.0..2100.0 };
                months.contains(&value).then_some(Span::Month)
            }
        };
        self.lead += if span.is_some() { 1 } else { -1 };
        let span = span?;
        let shortest = self.shortest.map_or(span, |own| own.min(span));
        self.shortest = Some(shortest);
        let label = Label { word: GROUPS[span as usize], operation: Operation::Sum, strength: Strength::Possible };
        (span > shortest && self.lead > 0).then_some(label)
    }
}

pub fn is_period(label: Label) -> bool {
    GROUPS.contains(&label.word)
}

fn read(cell: &str) -> Option<Span> {
    if cell.len() > LONGEST {
        return None;
    }
    // "1분기(1~3월)" has a remark after it.
    let cell = cell.split('(').next().unwrap_or(cell).trim();
    let name = cell.trim_matches(|c: char| c.is_ascii_digit() || " .-/'년제".contains(c));
    let numbers = || cell.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
    if name.is_empty() {
        let mut numbers = numbers();
        numbers.next().filter(|year| (1900..2100).contains(year))?;
        return Some(if numbers.next().is_some() { Span::Month } else { Span::Year });
    }
    let (span, highest, _) = NAMES.iter().find(|(.., names)| names.iter().any(|own| own.eq_ignore_ascii_case(name)))?;
    (*highest == 0 || numbers().any(|number| (1..=*highest).contains(&number))).then_some(*span)
}
