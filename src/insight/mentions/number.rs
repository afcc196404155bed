//! A number in prose: its sign, its scale, and how far it may have been rounded.

use super::{Meaning, Mention, east_asian};
use std::ops::Range;

const SCALES: [(&str, f64); 7] =
    [("k", 1e3), ("thousand", 1e3), ("M", 1e6), ("million", 1e6), ("bn", 1e9), ("billion", 1e9), ("trillion", 1e12)];
const PERCENT: [&str; 3] = ["%", "percent", "퍼센트"];
/// Any other letters before digits make a name, such as CS101.
const CURRENCIES: &str = "KRW USD EUR JPY CNY RMB GBP INR VND AUD CAD CHF HKD SGD TWD";
/// Words that stand for a minus sign straight before a number.
const MINUS: [&str; 5] = ["영하", "마이너스", "零下", "氷点下", "マイナス"];
/// Words that may carry the minus sign of a number near them.
const NEGATIVE: &str = "below minus negative fell decreas drop down less loss declin colder \
    감소 하락 줄었 줄어 떨어 낮 손실 적자 減 减 下降";

/// `range` holds the digits, and `scale` is the word or sign after them.
pub fn read(text: &str, mut range: Range<usize>, scale: &str) -> Option<Mention> {
    let (before, digits, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let unnamed = CURRENCIES.split(' ').find_map(|code| before.strip_suffix(code)).unwrap_or(before);
    let is_in_word = unnamed.ends_with(|last: char| last.is_ascii_alphabetic() || last == '_');
    let opens_line = before.trim_end_matches(' ').chars().next_back().is_none_or(|last| last == '\n');
    let numbers_item = opens_line
        && digits.len() <= 2
        && (after.starts_with(". ") || after.starts_with(") "))
        && after.trim_end().len() > 2;
    if is_in_word || numbers_item || east_asian::names_period(digits, after) {
        return None;
    }
    if let Some(day) = east_asian::day_in_range(before, digits, after) {
        return Some(Mention { range, value: Meaning::Date(vec![[0, 0, day]]) });
    }
    let (mut value, mut slack) = measure(digits)?;
    if let Some(amount) = east_asian::amount(&text[range.start..]) {
        (value, slack, range.end) = (amount.value, amount.slack, range.start + amount.bytes);
    }

    let unsigned = unnamed.trim_end_matches(['$', '€', '£', '₩', '￦', '¥', '￥']);
    let by_sign = unsigned
        .strip_suffix(['-', '−', '–'])
        .filter(|rest| !rest.ends_with(|last: char| last.is_alphanumeric() || last == ')'));
    let unsigned = by_sign.unwrap_or(unsigned);
    // "약" is "about", and stands between the word and its number.
    let lead = unsigned.trim_end_matches([' ', '약']);
    let by_word = MINUS.iter().find_map(|word| lead.strip_suffix(word));
    if let Some(rest) = by_word.or(by_sign) {
        range.start = rest.len();
        value = -value;
    }
    let factor = SCALES.iter().find(|(word, _)| *word == scale).map_or(1.0, |(_, factor)| *factor);
    let mut readings = vec![(value * factor, slack * factor)];
    if PERCENT.contains(&scale) {
        readings.push((value / 100.0, slack / 100.0));
    }
    let near: String =
        before.chars().rev().take(20).collect::<Vec<_>>().into_iter().rev().chain(after.chars().take(25)).collect();
    // In "영하 3~5도" the word holds for both ends.
    let ends_cold_range = before.ends_with('~') && crate::words::mentions(&near, &MINUS);
    if by_word.is_none() && (ends_cold_range || NEGATIVE.split_whitespace().any(|word| near.contains(word))) {
        readings.push((-value * factor, slack * factor));
    }
    Some(Mention { range, value: Meaning::Number(readings) })
}

/// What the digits say, and the most that rounding can have moved it.
pub fn measure(digits: &str) -> Option<(f64, f64)> {
    let has_decimal_comma = digits.rsplit_once(',').is_some_and(|(_, last)| last.len() < 3);
    let plain =
        if has_decimal_comma { digits.replace(',', ".") } else { digits.replace([',', '\u{a0}', '\u{202f}'], "") };
    let value: f64 = plain.parse().ok()?;
    let (mantissa, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
    // 1,500 may be 1,487 rounded. 100 is not taken for 104: one digit is too little to go by.
    let significant = mantissa.trim_end_matches('0').len().max(2);
    let last_place = match mantissa.split_once('.') {
        Some((_, fraction)) => -(fraction.len() as i32),
        None if (1900.0..2100.0).contains(&value) && digits.len() == 4 => 0,
        None => mantissa.len().saturating_sub(significant) as i32,
    };
    Some((value, 10f64.powi(last_place.saturating_add(exponent.parse().ok()?)) / 2.0))
}
