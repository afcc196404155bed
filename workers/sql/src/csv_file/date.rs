//! Dates in their usual spellings, so that they can be stored in the one form that sorts and that SQLite understands.

use chrono::{Datelike, NaiveDate, NaiveTime};
use std::fmt;

const UNAMBIGUOUS: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y. %m. %d.",
    "%Y.%m.%d",
    "%Y년 %m월 %d일",
    "%Y年%m月%d日",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%d-%B-%y",
    "%d %B %y",
];
const DAY_FIRST: [&str; 4] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

#[derive(Clone, Copy, PartialEq)]
pub struct Moment(NaiveDate, Option<NaiveTime>);

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.1 {
            Some(time) => write!(out, "{} {time}", self.0),
            None => self.0.fmt(out),
        }
    }
}

/// The cell read day first, and month first.
pub fn readings(cell: &str) -> [Option<Moment>; 2] {
    // Version numbers such as 1.2.25 are not dates.
    let could_be = (6..40).contains(&cell.len()) && (cell.len() >= 8 || !cell.contains('.'));
    if !could_be || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
        return [None; 2];
    }
    match read(cell, &UNAMBIGUOUS) {
        Some(moment) => [Some(moment); 2],
        None => [read(cell, &DAY_FIRST), read(cell, &MONTH_FIRST)],
    }
}

pub fn is_date(cell: &str) -> bool {
    readings(cell).iter().any(Option::is_some)
}

fn read(cell: &str, formats: &[&str]) -> Option<Moment> {
    formats.iter().find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(cell, format)
            .ok()
            .filter(|(date, _)| (1000..3000).contains(&date.year()))?;
        if rest.is_empty() {
            return Some(Moment(date, None));
        }
        let time = rest.strip_prefix([' ', 'T', ','])?.trim();
        Some(Moment(date, Some(TIMES.iter().find_map(|format| NaiveTime::parse_from_str(time, format).ok())?)))
    })
}
