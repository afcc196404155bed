//! Dates, months and times in their usual spellings, so that they can be stored in the one form that sorts and that
//! SQLite understands.

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};
use glassloop_number::narrowed;
use std::fmt;

pub const DAY_FIRST: usize = 0;
pub const MONTH_FIRST: usize = 1;
pub const YEAR_FIRST: usize = 2;

const WITH_WORDS: [&str; 12] = [
    "%Y년 %m월 %d일",
    "%y년 %m월 %d일",
    "%Y年%m月%d日",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%d-%B-%y",
    "%d %B %y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
];
const HALVES_OF_DAY: [(&str, u32); 8] =
    [("오전", 0), ("오후", 12), ("AM", 0), ("PM", 12), ("am", 0), ("pm", 12), ("午前", 0), ("午後", 12)];
const WEEKDAYS: [char; 7] = ['월', '화', '수', '목', '금', '토', '일'];

#[derive(Clone, Copy, PartialEq)]
pub struct Moment(pub NaiveDate, Option<NaiveTime>);

impl Moment {
    /// Someone born in "45" was born in 1945.
    pub fn as_birth(self, cell: &str) -> Self {
        let year = self.0.year();
        if year < 2030 || cell.contains(&year.to_string()) {
            return self;
        }
        Self(self.0.with_year(year - 100).unwrap_or(self.0), self.1)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.1 {
            Some(time) => write!(out, "{} {time}", self.0),
            None => self.0.fmt(out),
        }
    }
}

/// The cell read day first, month first and year first. They are alike if it has only one reading.
pub fn readings(cell: &str) -> [Option<Moment>; 3] {
    if !(6..60).contains(&cell.len()) {
        return [None; 3];
    }
    let narrow = narrowed(cell);
    let cell = narrow.as_deref().unwrap_or(cell);
    let Some((dates, rest)) = in_digits(cell).or_else(|| with_words(cell)) else { return [None; 3] };
    let (dates, time) = match time_after_date(rest) {
        Some(time) => (dates, time),
        None if is_end_of_day(rest) => (dates.map(|date| date?.succ_opt()), Some(NaiveTime::MIN)),
        None => return [None; 3],
    };
    dates.map(|date| Some(Moment(date.filter(|date| (1000..3000).contains(&date.year()))?, time)))
}

/// Such as 1.2.25.
pub fn could_be_version(cell: &str) -> bool {
    cell.len() < 8 && cell.contains('.')
}

pub fn is_date(cell: &str) -> bool {
    !could_be_version(cell) && readings(cell).iter().any(Option::is_some)
}

/// Such as 03.10, as a card statement writes the tenth of March.
pub fn is_month_and_day(cell: &str) -> bool {
    let Some((month, 2, rest)) = digits(cell) else { return false };
    matches!(rest.strip_prefix('.').and_then(digits), Some((1..=31, 2, ""))) && (1..=12).contains(&month)
}

/// The leading digits as a number, how many they are, and the rest.
fn digits(text: &str) -> Option<(u32, usize, &str)> {
    let length = text.bytes().take_while(u8::is_ascii_digit).count();
    Some((text[..length].parse().ok()?, length, &text[length..]))
}

fn in_digits(cell: &str) -> Option<([Option<NaiveDate>; 3], &str)> {
    let (first, first_length, rest) = digits(cell)?;
    let mark = rest.chars().next().filter(|mark| ['-', '/', '.'].contains(mark))?;
    let (second, _, rest) = digits(rest[1..].trim_start()).filter(|(_, length, _)| *length <= 2)?;
    let (third, third_length, rest) = digits(rest.strip_prefix(mark)?.trim_start())?;
    let date = |year: u32, length: usize, month: u32, day: u32| {
        // Windows reads two digits as a year from 1950 to 2049.
        let century = match length {
            4 => 0,
            2 if year < 50 => 2000,
            2 => 1900,
            _ => return None,
        };
        NaiveDate::from_ymd_opt((century + year) as i32, month, day)
    };
    let year_first = date(first, first_length, second, third).filter(|_| third_length <= 2);
    let day_first = date(third, third_length, second, first);
    let dates = match (first_length, mark) {
        (4, _) => [year_first; 3],
        (3.., _) => return None,
        // Nobody puts the month first with points.
        (_, '.') if third_length == 4 => [day_first; 3],
        (_, '.') => [day_first, None, year_first],
        _ => [day_first, date(third, third_length, first, second), year_first],
    };
    Some((dates, rest))
}

fn with_words(cell: &str) -> Option<([Option<NaiveDate>; 3], &str)> {
    WITH_WORDS.iter().find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
        (date.year() >= 1000).then_some(([Some(date); 3], rest))
    })
}

/// None if what follows a date is neither its weekday nor a time.
fn time_after_date(rest: &str) -> Option<Option<NaiveTime>> {
    let rest = rest.strip_prefix('.').unwrap_or(rest);
    let after_weekday = rest.trim_start().trim_start_matches('(').strip_prefix(WEEKDAYS);
    let rest = after_weekday.map_or(rest, |rest| rest.trim_start_matches("요일").trim_start_matches(')'));
    if rest.is_empty() {
        return Some(None);
    }
    // Google Forms names the zone of its local times.
    let local = rest.split(" GMT+").next().and_then(|rest| rest.split(" GMT-").next())?;
    Some(Some(clock(local.strip_prefix([' ', 'T', ','])?.trim())?))
}

/// 24:00 is the midnight that starts the next day.
fn is_end_of_day(rest: &str) -> bool {
    rest.contains("24:00") && time_after_date(&rest.replacen("24:00", "00:00", 1)) == Some(Some(NaiveTime::MIN))
}

/// Reads 15:05, 3:05:00 PM, 오후 3:05 and 오후 3시 5분.
fn clock(text: &str) -> Option<NaiveTime> {
    let half = HALVES_OF_DAY
        .iter()
        .find_map(|(word, hours)| Some((text.strip_prefix(word).or(text.strip_suffix(word))?.trim(), *hours)));
    let text = half.map_or(text, |(text, _)| text);
    let time = match digits(text)? {
        (hour, _, "시") if half.is_some() => NaiveTime::from_hms_opt(hour, 0, 0)?,
        // 3:1 is a score.
        (_, _, rest) if rest.starts_with(':') && rest.len() < 3 => return None,
        _ => ["%H:%M:%S%.f", "%H:%M", "%H시 %M분", "%H시 %M분 %S초"]
            .iter()
            .find_map(|format| NaiveTime::parse_from_str(text, format).ok())?,
    };
    match half {
        Some((_, hours)) if time.hour() <= 12 => time.with_hour(time.hour() % 12 + hours),
        Some((_, hours)) => (hours == 12).then_some(time),
        None => Some(time),
    }
}

/// A time with no date, as 15:05, or as 15:05:30 if it was written with seconds.
pub fn time_of_day(cell: &str) -> Option<String> {
    let narrow = narrowed(cell);
    let cell = narrow.as_deref().unwrap_or(cell);
    let time = clock(cell)?;
    let has_seconds = cell.matches(':').count() > 1 || cell.ends_with('초');
    Some(if has_seconds { time.to_string() } else { format!("{:02}:{:02}", time.hour(), time.minute()) })
}

/// A month such as 2024.10 or 2024년 10월, as 2024-10. In the first reading months have two digits, so that 2024.1 is
/// an October whose zero a spreadsheet has dropped. In the second it is January.
pub fn month_readings(cell: &str) -> [Option<String>; 2] {
    let read = || {
        let (year, _, rest) = digits(cell).filter(|(year, length, _)| *length == 4 && (1900..2100).contains(year))?;
        let (month, length, end) = digits(rest.strip_prefix(['.', '년', '年'])?.trim_start())?;
        let months = match (end.trim(), length) {
            (_, 3..) => return None,
            ("월" | "月" | ".", _) => [Some(month); 2],
            // Statistics Korea marks a provisional month with "p)".
            ("" | "p)", 1) => [(month == 1).then_some(10), Some(month)],
            ("" | "p)", _) => [Some(month), (month >= 10).then_some(month)],
            _ => return None,
        };
        Some(months.map(|month| Some(format!("{year}-{:02}", month.filter(|month| (1..=12).contains(month))?))))
    };
    read().unwrap_or([None, None])
}

pub fn is_year(cell: &str) -> bool {
    cell.len() == 4 && cell.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// Whether a cell is a month, and no number with one decimal such as 2024.5.
pub fn is_month(cell: &str) -> bool {
    cell.len() > 6 && month_readings(cell).iter().any(Option::is_some)
}
