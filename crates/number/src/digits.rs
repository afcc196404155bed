//! The digits of a number, with their separators, exponent or Korean magnitudes.

use crate::Number;

/// The number, and what its last digit is worth.
pub fn parse(text: &str, decimal_comma: bool) -> Option<(Number, f64)> {
    if !text.is_ascii() && text.contains(|c| magnitude(c).is_some()) {
        with_magnitudes(text, decimal_comma)
    } else {
        plain(text, decimal_comma)
    }
}

pub fn magnitude(word: char) -> Option<f64> {
    match word {
        '십' => Some(1e1),
        '백' => Some(1e2),
        '천' => Some(1e3),
        '만' => Some(1e4),
        '억' => Some(1e8),
        '조' => Some(1e12),
        _ => None,
    }
}

/// Korean counts in groups of ten thousand: 1억 2천5백만 is 1 × 억 + (2 × 천 + 5 × 백) × 만.
fn with_magnitudes(text: &str, decimal_comma: bool) -> Option<(Number, f64)> {
    let (mut total, mut group, mut step, mut last_scale) = (0.0, 0.0, 1.0, f64::INFINITY);
    for piece in text.split_inclusive(|c| magnitude(c).is_some()) {
        let scale = piece.chars().next_back().and_then(magnitude).unwrap_or(1.0);
        let digits = piece.trim_end_matches(|c| magnitude(c).is_some()).trim();
        let ends_group = scale >= 1e4;
        let mut value = 0.0;
        if !(digits.is_empty() && ends_group && group > 0.0) {
            let (number, own_step) = plain(digits, decimal_comma)?;
            (value, step) = (number.as_f64(), own_step);
        }
        step *= scale;
        if !ends_group {
            group += value * scale;
        } else if scale < last_scale {
            total += (group + value) * scale;
            (group, last_scale) = (0.0, scale);
        } else {
            return None;
        }
    }
    let value = total + group;
    // 1.1 × 10,000 is not quite whole in binary.
    let is_whole = (value - value.round()).abs() <= value * 1e-15 && value < 9e15;
    let number = if is_whole { Number::Integer(value.round() as i64) } else { Number::Real(value) };
    value.is_finite().then_some((number, step))
}

fn plain(text: &str, decimal_comma: bool) -> Option<(Number, f64)> {
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (point, grouping) = if decimal_comma { (',', '.') } else { ('.', ',') };
    let (whole, fraction) =
        mantissa.split_once(point).map_or((mantissa, None), |(whole, fraction)| (whole, Some(fraction)));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']);
    let first = groups.next().filter(|first| is_digits(first))?;
    let mut last_length = 3;
    for group in groups {
        // Indian numbers have groups of two before the last.
        let is_group = (1..=3).contains(&first.len()) && !first.starts_with('0') && (2..=3).contains(&group.len());
        if !is_group || !is_digits(group) {
            return None;
        }
        last_length = group.len();
    }
    let decimals = fraction.map_or(0, str::len);
    if last_length != 3 || !fraction.is_none_or(is_digits) || first.len() + decimals == 0 {
        return None;
    }
    let mut bare = String::with_capacity(text.len() + 1);
    bare.extend(whole.chars().filter(char::is_ascii_digit));
    if fraction.is_none() && exponent.is_empty() {
        return Some((Number::Integer(bare.parse().ok()?), 1.0));
    }
    bare.extend([".", fraction.unwrap_or(""), exponent]);
    let real = bare.parse().ok().filter(|real: &f64| real.is_finite())?;
    let power: i32 = exponent.get(1..).and_then(|power| power.parse().ok()).unwrap_or(0);
    Some((Number::Real(real), 10f64.powi(power.saturating_sub(decimals as i32))))
}
