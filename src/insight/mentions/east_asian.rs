//! Dates, times and amounts as Korean, Chinese and Japanese write them.

use super::{Meaning, Mention, number};
use regex_lite::Captures;
use std::ops::Range;

/// "2027년 1월 5일", or a part of it that has the month.
pub const DATE: &str = r"\b(?:(?P<east_year>[12]\d{3}|\d\d)[년年] ?)?(?P<east_month>1[0-2]|0?[1-9])[월月](?: ?(?P<east_day>[0-3]?\d)[일日号])?";
/// "오후 5:18" and "오후 5시 18분 30초".
pub const TIME: &str = concat!(
    r"(?:오전|오후|午前|午後|上午|下午) ?(?P<clock_hour>[01]?\d):(?P<clock_minute>[0-5]\d)(?::(?P<clock_seconds>[0-5]\d))?",
    r"|\b(?P<east_hour>[0-2]?\d)[시時时点]",
    r"(?: ?(?P<east_minute>[0-5]?\d)[분分](?: ?(?P<east_seconds>[0-5]?\d)[초秒])?| ?(?P<half_past>[반半]))?"
);
const RANGE_MARKS: [char; 4] = ['~', '∼', '-', '–'];
const MORNING: [&str; 5] = ["오전", "새벽", "아침", "午前", "上午"];
const AFTERNOON: [&str; 4] = ["오후", "저녁", "午後", "下午"];

const SMALL_UNITS: [(&str, f64); 3] = [("십十", 1e1), ("백百", 1e2), ("천千", 1e3)];
const LARGE_UNITS: [(&str, f64); 3] = [("만万萬", 1e4), ("억億亿", 1e8), ("조兆", 1e12)];
/// Words that only start like a unit.
const NO_UNITS: [&str; 5] = ["만큼", "만점", "조각", "조건", "백분"];
/// Longer than any amount's digits, so that a long row of figures is not read again from each of them.
const MAX_DIGITS: usize = 24;

/// A text with its full-width digits, letters and signs as ASCII.
pub struct Narrowed {
    pub text: String,
    /// Where in `text` a character has lost two bytes.
    places: Vec<usize>,
}

impl Narrowed {
    pub fn new(wide: &str) -> Self {
        let (mut text, mut places, mut last) = (String::with_capacity(wide.len()), Vec::new(), ' ');
        for character in wide.chars() {
            // Anywhere but inside a full-width number, this comma separates clauses.
            let is_clause = character == '，' && !('０'..='９').contains(&last);
            if ('！'..='～').contains(&character) && !is_clause {
                places.push(text.len());
                text.push(char::from((character as u32 - 0xfee0) as u8));
            } else {
                text.push(character);
            }
            last = character;
        }
        Self { text, places }
    }

    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let widened = |at: usize| at + 2 * self.places.partition_point(|place| *place < at);
        widened(range.start)..widened(range.end)
    }
}

/// A match of `TIME`, whose hour is at `digits`.
pub fn time(text: &str, found: &Captures, digits: Range<usize>) -> Option<Mention> {
    // "5시간" is a length of time.
    if text[digits.end..].chars().nth(1).is_some_and(|next| "간間间".contains(next)) {
        return number::read(text, digits, "");
    }
    let part = |names: [&str; 2]| names.iter().find_map(|name| found.name(name)?.as_str().parse::<u32>().ok());
    let lead = text[..digits.start].trim_end_matches(' ');
    let half = |words: &[&str], hours: u32| words.iter().find_map(|word| Some((lead.strip_suffix(word)?.len(), hours)));
    let half = half(&MORNING, 0).or(half(&AFTERNOON, 12));
    let written: u32 = text[digits.clone()].parse().ok()?;
    let hour = half.map_or(written, |(_, hours)| written % 12 + hours);
    let minute = part(["east_minute", "clock_minute"]).or(found.name("half_past").map(|_| 30));
    let value = Meaning::Time {
        minutes: hour * 60 + minute.unwrap_or(0),
        seconds: part(["east_seconds", "clock_seconds"]),
        is_twelve_hour: half.is_none() && (1..=12).contains(&hour) && !text[digits.clone()].starts_with('0'),
    };
    Some(Mention { range: half.map_or(digits.start, |(start, _)| start)..found.get(0)?.end(), value })
}

/// Whether the digits are part of a name, as in "1분기" and at the start of "1~2월".
pub fn names_period(digits: &str, after: &str) -> bool {
    let is_up_to = |highest: u32| digits.parse().is_ok_and(|number| (1..=highest).contains(&number));
    let after_range = after_range(after).unwrap_or("");
    is_up_to(4) && [after, after_range].iter().any(|rest| rest.starts_with("분기"))
        || is_up_to(12) && after_range.starts_with(['월', '月'])
}

/// A day whose month stands further back, as 31 does in "1월 1일~31일" and both do in "1월 1~31일".
pub fn day_in_range(before: &str, digits: &str, after: &str) -> Option<u32> {
    let day = digits.parse().ok().filter(|day| (1..=31).contains(day))?;
    let before = before.trim_end_matches(' ');
    let (lead, rest) = match before.strip_suffix(RANGE_MARKS).or(before.strip_suffix("부터")) {
        Some(start) => {
            (start.trim_end_matches([' ', '일', '日']).trim_end_matches(|c: char| c.is_ascii_digit()), after)
        }
        None => (before, after_range(after)?),
    };
    (lead.trim_end_matches(' ').ends_with(['월', '月']) && rest.starts_with(['일', '日'])).then_some(day)
}

/// What follows the end of a range such as "~2".
fn after_range(text: &str) -> Option<&str> {
    let end = text.trim_start_matches(' ').strip_prefix(RANGE_MARKS)?.trim_start_matches(' ');
    Some(end.strip_prefix(|c: char| c.is_ascii_digit())?.trim_start_matches(|c: char| c.is_ascii_digit()))
}

#[derive(Default)]
pub struct Amount {
    pub value: f64,
    /// The most that rounding can have moved it.
    pub slack: f64,
    pub bytes: usize,
}

/// The amount that the text starts with, if it has units, as "1억 2천5백만" and "3만 8,500" do.
pub fn amount(text: &str) -> Option<Amount> {
    let mut amount = Amount::default();
    // `group` is what stands since the last large unit. Each part must be less than the unit before it.
    let (mut group, mut last_small, mut last_large) = (0.0, f64::INFINITY, f64::INFINITY);
    loop {
        let rest = &text[amount.bytes..];
        let rest = rest.strip_prefix(' ').unwrap_or(rest);
        let length = rest.bytes().take(MAX_DIGITS).take_while(|byte| b"0123456789,.".contains(byte)).count();
        let digits = rest[..length].trim_end_matches([',', '.']);
        let Some((value, slack)) = number::measure(digits).filter(|_| !digits.starts_with([',', '.'])) else { break };
        let (small, rest) = unit(&rest[digits.len()..], &SMALL_UNITS);
        let (large, rest) = unit(rest, &LARGE_UNITS);
        let has_unit = small * large > 1.0;
        let stands_alone = !has_unit && (amount.bytes == 0 || rest.starts_with(['%', '년', '월', '시', '年', '月']));
        if stands_alone || value * small >= last_small || (group + value * small) * large >= last_large {
            break;
        }
        (group, last_small) = (group + value * small, small);
        (amount.slack, amount.bytes) = (slack * small * large, text.len() - rest.len());
        if large > 1.0 {
            amount.value += group * large;
            (group, last_small, last_large) = (0.0, f64::INFINITY, large);
        }
        if !has_unit {
            break;
        }
    }
    amount.value += group;
    (amount.bytes > 0).then_some(amount)
}

/// The unit that the text starts with, or else 1, and what follows.
fn unit<'a>(text: &'a str, units: &[(&str, f64)]) -> (f64, &'a str) {
    let found = units.iter().find_map(|(signs, size)| Some((*size, text.strip_prefix(|first| signs.contains(first))?)));
    found.filter(|_| !NO_UNITS.iter().any(|word| text.starts_with(word))).unwrap_or((1.0, text))
}
