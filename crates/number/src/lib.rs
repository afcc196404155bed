//! Numbers as people and spreadsheets write them, for data files and for answers.

mod digits;
pub mod totals;
pub mod unit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Integer(whole) => Self::Integer(whole.saturating_neg()),
            Self::Real(real) => Self::Real(-real),
        }
    }
}

/// A number with what was written around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub number: Number,
    /// One name for all spellings of a unit, such as "KRW" for ₩ and 원. Empty if there is none.
    pub unit: &'static str,
    /// What its last digit is worth, which bounds how far it was rounded.
    pub step: f64,
    /// △ is read as a minus, as in Korean accounts, and ▲ as a rise. A table may use either the other way.
    pub triangle: Option<char>,
}

const MINUS_SIGNS: [char; 7] = ['-', '−', '–', '—', '△', '▽', '▼'];
const PLUS_SIGNS: [char; 2] = ['+', '▲'];

/// Digits that a number would not give back: a leading zero, a phone number's plus, or more than an integer holds.
pub fn is_id(cell: &str) -> bool {
    let digits = cell.strip_prefix('+').unwrap_or(cell);
    let is_lossy = || {
        digits.len() > 1 && digits.starts_with('0')
            || digits.len() > 7 && digits.len() < cell.len()
            || digits.len() > 18
    };
    is_lossy() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// East Asian keyboards type full-width digits and signs. None if the text has none.
pub fn narrowed(text: &str) -> Option<String> {
    let is_wide = |c: char| ('！'..='～').contains(&c);
    let narrow = |c: char| if is_wide(c) { char::from_u32(c as u32 - 0xfee0).unwrap_or(c) } else { c };
    (!text.is_ascii() && text.contains(is_wide)).then(|| text.chars().map(narrow).collect())
}

/// The cell read with a decimal point (1,234.5), and with a decimal comma (1.234,5).
/// It may have a unit, brackets for a minus, and Korean magnitudes such as 3만 8천.
pub fn readings(cell: &str) -> [Option<Figure>; 2] {
    in_spellings(cell, [false, true])
}

/// One of the two readings, for half the work.
pub fn reading(cell: &str, decimal_comma: bool) -> Option<Figure> {
    in_spellings(cell, [decimal_comma])[0]
}

fn in_spellings<const N: usize>(cell: &str, decimal_commas: [bool; N]) -> [Option<Figure>; N] {
    if let Ok(whole) = cell.parse() {
        return [Some(Figure { number: Number::Integer(whole), unit: "", step: 1.0, triangle: None }); N];
    }
    match narrowed(cell) {
        Some(narrow) => in_spellings(&narrow, decimal_commas),
        None => read(cell, decimal_commas).unwrap_or([None; N]),
    }
}

fn read<const N: usize>(cell: &str, decimal_commas: [bool; N]) -> Option<[Option<Figure>; N]> {
    let Some(first_digit) = cell.bytes().position(|byte| byte.is_ascii_digit()) else {
        return Some([accounting_zero(cell); N]);
    };
    let start = first_digit - usize::from(cell[..first_digit].ends_with(['.', ',']));
    let (before, rest) = cell.split_at(start);
    let body = rest.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '.' && digits::magnitude(c).is_none());
    let after = &rest[body.len()..];
    let (unit, is_negative) = if body.len() == cell.len() { ("", false) } else { surroundings(before, after)? };
    // 1조 is a trillion won, but by itself it is "team 1".
    if unit.is_empty() && body.ends_with('조') {
        return None;
    }
    let triangle = before.chars().find(|c| ['△', '▲'].contains(c));
    Some(decimal_commas.map(|decimal_comma| {
        let (number, step) = digits::parse(body, decimal_comma)?;
        Some(Figure { number: if is_negative { number.negated() } else { number }, unit, step, triangle })
    }))
}

/// The unit, and whether the signs make the number negative. None if there is anything else.
fn surroundings(before: &str, after: &str) -> Option<(&'static str, bool)> {
    let is_sign = |c: &char| MINUS_SIGNS.contains(c) || PLUS_SIGNS.contains(c);
    let units = (
        before.trim_matches(|c: char| c.is_whitespace() || c == '(' || is_sign(&c)),
        after.trim_matches(|c: char| c.is_whitespace() || c == ')' || c == '-'),
    );
    let unit = match units {
        ("", "") => "",
        ("", last) => unit::named(last)?,
        (first, "") => unit::currency(first)?,
        (first, last) => unit::currency(first).filter(|own| unit::currency(last) == Some(own))?,
    };
    let mut signs = before.chars().chain(after.chars()).filter(is_sign);
    let (sign, brackets) = (signs.next(), before.matches('(').count());
    if signs.next().is_some() || brackets > 1 || brackets != after.matches(')').count() {
        return None;
    }
    Some((unit, sign.map_or(brackets == 1, |sign| MINUS_SIGNS.contains(&sign))))
}

/// A spreadsheet's accounting format shows zero as "$ -".
fn accounting_zero(cell: &str) -> Option<Figure> {
    let cell = cell.trim();
    let unit = unit::currency(cell.strip_suffix('-').or(cell.strip_prefix('-'))?.trim())?;
    Some(Figure { number: Number::Integer(0), unit, step: 1.0, triangle: None })
}
