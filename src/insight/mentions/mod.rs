//! Finds the values in a text: URLs, dates, times, numbers and names, however they are written.

mod east_asian;
mod number;

use crate::markdown::is_east_asian;
use east_asian::Narrowed;
use regex_lite::{Captures, Regex};
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub range: Range<usize>,
    pub value: Meaning,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Url(String),
    /// Year, month and day, each 0 if it is not given. A date such as 1/2/2025 has two readings.
    Date(Vec<[u32; 3]>),
    /// Minutes since midnight, and seconds if they are given.
    Time {
        minutes: u32,
        seconds: Option<u32>,
        is_twelve_hour: bool,
    },
    /// Each reading with the most that rounding can have moved it.
    Number(Vec<(f64, f64)>),
    /// In lower case.
    Word(String),
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

static VALUE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let month = r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?";
    let (nth, half) = (r"(?:st|nd|rd|th)?\b", r"[AaPp](?:\.[Mm]\.|[Mm]\b)");
    let kinds = [
        r#"(?P<url>(?:https?://|\bwww\.)[^\s"<>\\`]+)"#.into(),
        r"\b(?P<year>[12]\d{3})[-/](?P<month>0?[1-9]|1[0-2])(?:[-/](?P<day>[0-3]?\d)T?|\b)".into(),
        r"\b(?P<dot_year>(?:19|20)\d\d)\. ?(?P<dot_month>0?[1-9]|1[0-2])\. ?(?P<dot_day>[0-3]?\d)\b".into(),
        east_asian::DATE.into(),
        east_asian::TIME.into(),
        r"\b(?P<first>[0-3]?\d)[/.](?P<second>[0-3]?\d)[/.](?P<last_year>[12]\d{3})\b".into(),
        format!(r"\b(?P<words>[0-3]?\d{nth} (?:of )?{month}(?:,? [12]\d{{3}}\b)?|{month},? [12]\d{{3}}\b|{month} [0-3]?\d{nth}(?:,? [12]\d{{3}}\b)?)"),
        format!(r"(?P<hour>[0-2]?\d)(?::(?P<minute>[0-5]\d)(?::(?P<seconds>[0-5]\d))?(?: ?(?P<half>{half})|\b|Z)| ?(?P<only_half>{half}))"),
        r"(?P<digits>\d{1,3}(?:[,\x{a0}\x{202f}]\d{3})+\b(?:\.\d+)?|\d+,\d{1,2}\b|\d+(?:\.\d+)?(?:[eE][-+]?\d+\b)?)(?P<scale> ?(?:k|M|bn|thousand|million|billion|trillion)\b| ?%| percent\b| ?퍼센트)?".into(),
    ];
    Regex::new(&kinds.join("|")).ok()
});

/// The most bytes that a value has before its first digit, as in "September., 2025".
const LEAD: usize = 16;

/// Every value and word, in order.
pub fn find(text: &str) -> Vec<Mention> {
    let mut scan = Scan::new(text);
    while scan.step() {}
    scan.mentions
}

/// A search that can pause, since a long result would hold the page up.
pub struct Scan {
    pub mentions: Vec<Mention>,
    narrowed: Narrowed,
    /// Where the pattern goes on from, and where the last value ended.
    from: usize,
    end: usize,
}

impl Scan {
    pub fn new(text: &str) -> Self {
        Self { mentions: Vec::new(), narrowed: Narrowed::new(text), from: 0, end: 0 }
    }

    /// Reads up to the next value. Returns whether there is more.
    pub fn step(&mut self) -> bool {
        let text = self.narrowed.text.as_str();
        let placed = |mention: Mention| Mention { range: self.narrowed.original(mention.range), ..mention };
        // The pattern is slow, and every value has a digit or starts like an address. So it skips what has neither.
        let rest = &text.as_bytes()[self.from..];
        let is_sign = |at: &usize| {
            rest[*at].is_ascii_digit() || rest[*at..].starts_with(b"http") || rest[*at..].starts_with(b"www.")
        };
        let start = (0..rest.len())
            .find(is_sign)
            .and_then(|at| (self.from + at.saturating_sub(LEAD)..).find(|at| text.is_char_boundary(*at)));
        let Some(found) = start.and_then(|start| VALUE.as_ref()?.captures_at(text, start)) else {
            self.mentions.extend(words(text, self.end..text.len()).map(placed));
            (self.from, self.end) = (text.len(), text.len());
            return false;
        };
        self.from = found.get(0).map_or(text.len(), |whole| whole.end());
        if let Some(mention) = read(text, &found).filter(|mention| mention.range.start >= self.end) {
            self.mentions.extend(words(text, self.end..mention.range.start).map(placed));
            (self.from, self.end) = (self.from.max(mention.range.end), mention.range.end);
            self.mentions.push(placed(mention));
        }
        true
    }
}

/// JSON as the same bytes of plain text, so that [1,200] is two numbers and \n12 is one.
pub fn unpunctuated(json: &str) -> String {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let blank = |character: char| match character {
        _ if std::mem::take(&mut is_escaped) && character.is_ascii() => ' ',
        '\\' => {
            is_escaped = true;
            ' '
        }
        '"' => {
            is_in_string = !is_in_string;
            ' '
        }
        ',' | ':' if !is_in_string => ' ',
        other => other,
    };
    json.chars().map(blank).collect()
}

/// The number that a word stands for, as "twelve" and "March" do.
pub fn number_of(word: &str) -> Option<f64> {
    let small = SMALL_NUMBERS.split(' ').position(|own| own == word);
    let tens = || TENS.split(' ').position(|own| own == word).map(|position| position * 10 + 20);
    small
        .or_else(tens)
        .or_else(|| MONTHS.iter().position(|own| *own == word).map(|position| position + 1))
        .map(|number| number as f64)
}

fn read(text: &str, found: &Captures) -> Option<Mention> {
    let mut range = found.get(0)?.range();
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    let number = |name: &str| part(name).and_then(|digits| digits.parse::<u32>().ok());
    let value = if let Some(url) = part("url") {
        let mut url = url.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*', ']', '}']);
        while url.ends_with(')') && url.matches(')').count() > url.matches('(').count() {
            url = url[..url.len() - 1].trim_end_matches('.');
        }
        range.end = range.start + url.len();
        Meaning::Url(plain_url(url))
    } else if let Some(year) = number("year") {
        range.end -= usize::from(text[range.clone()].ends_with('T'));
        Meaning::Date(vec![[year, number("month")?, number("day").unwrap_or(0)]])
    } else if let Some(year) = number("dot_year") {
        Meaning::Date(vec![[year, number("dot_month")?, number("dot_day")?]])
    } else if let Some(month) = number("east_month") {
        let year = number("east_year").map(|year| if year < 100 { 2000 + year } else { year });
        match (year, number("east_day")) {
            // A month by itself is a name, as it is in English.
            (None, None) => Meaning::Word(MONTHS[month as usize - 1].into()),
            (year, day) => Meaning::Date(vec![[year.unwrap_or(0), month, day.unwrap_or(0)]]),
        }
    } else if let Some(hour) = found.name("east_hour").or(found.name("clock_hour")) {
        return east_asian::time(text, found, hour.range());
    } else if let Some(year) = number("last_year") {
        Meaning::Date(vec![[year, number("first")?, number("second")?], [year, number("second")?, number("first")?]])
    } else if let Some(words) = part("words") {
        range.end -= usize::from(words.ends_with('.'));
        Meaning::Date(vec![date_in_words(words)])
    } else if let Some(hour) = number("hour") {
        let half = part("half").or(part("only_half"));
        let hour = half.map_or(hour, |half| hour % 12 + if half.starts_with(['p', 'P']) { 12 } else { 0 });
        Meaning::Time {
            minutes: hour * 60 + number("minute").unwrap_or(0),
            seconds: number("seconds"),
            is_twelve_hour: half.is_none() && (1..=12).contains(&hour) && !part("hour")?.starts_with('0'),
        }
    } else {
        return number::read(text, found.name("digits")?.range(), part("scale").unwrap_or("").trim());
    };
    Some(Mention { range, value })
}

fn date_in_words(words: &str) -> [u32; 3] {
    let mut date = [0; 3];
    for word in words
        .split([' ', ',', '.'])
        .filter(|word| word.len() > 2 || word.starts_with(|first: char| first.is_ascii_digit()))
    {
        match word.trim_end_matches(char::is_alphabetic).parse() {
            Ok(number) => date[if number > 99 { 0 } else { 2 }] = number,
            Err(_) => {
                date[1] = (1..)
                    .zip(MONTHS)
                    .find(|(_, month)| month.starts_with(&word.to_ascii_lowercase()))
                    .map_or(0, |(month, _)| month)
            }
        }
    }
    date
}

fn plain_url(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, address)| address).trim_start_matches("www.");
    let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    host.to_ascii_lowercase() + percent_encoding::percent_decode_str(path).decode_utf8_lossy().trim_end_matches('/')
}

/// A change of script ends a word too, since a particle joins a foreign name, as in "Seoul은".
fn words(text: &str, within: Range<usize>) -> impl Iterator<Item = Mention> {
    let mut rest = &text[within.clone()];
    let ranges = std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|character: char| !character.is_alphabetic());
        let (start, script) = (within.end - rest.len(), is_east_asian(rest.chars().next()?));
        rest =
            rest.trim_start_matches(|character: char| character.is_alphabetic() && is_east_asian(character) == script);
        Some(start..within.end - rest.len())
    });
    ranges
        .filter(|range| text[range.clone()].chars().nth(1).is_some())
        .map(|range| Mention { value: Meaning::Word(text[range.clone()].to_lowercase()), range })
}
