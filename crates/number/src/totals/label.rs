//! The words that head a row which sums other rows up.

/// How the row's figures follow from the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Sum,
    Mean,
    /// Such as the highest or the median.
    Other,
}

/// How much the word says by itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Usually a name: Max, or Total Care Shampoo.
    Faint,
    /// Often a name or a category: Sum, All.
    Possible,
    /// Rarely anything else: Total is also a company, and Average a rating.
    Likely,
    Certain,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub word: &'static str,
    pub operation: Operation,
    pub strength: Strength,
}

use Operation::*;
use Strength::*;

/// In lower case, and without spaces.
const WORDS: [(Operation, Strength, &[&str]); 8] = [
    (
        Sum,
        Certain,
        &["합계", "소계", "총계", "총합", "총합계", "누계", "合計", "小計", "合计", "grandtotal", "subtotal"],
    ),
    (Sum, Likely, &["total", "totals", "계", "計", "총액", "총점", "gesamt", "summe"]),
    (Sum, Possible, &["sum", "all", "overall", "합", "총", "월계", "전체", "전국", "요약"]),
    (Mean, Certain, &["평균", "전체평균", "平均", "grandaverage"]),
    (Mean, Likely, &["average", "averages", "avg", "mean"]),
    (Other, Certain, &["최댓값", "최솟값", "최대값", "최소값", "최고점", "최저점", "중앙값", "표준편차"]),
    (Other, Possible, &["median", "stdev", "stddev"]),
    (Other, Faint, &["max", "min", "maximum", "minimum", "count", "최대", "최소", "최고", "최저"]),
];
/// Korean joins these to what they sum up, as in 서울소계.
const ENDINGS: [&str; 4] = ["합계", "소계", "총계", "평균"];
/// In bytes. Of a longer cell only the ending is read.
const LONGEST: usize = 48;

pub fn read(cell: &str) -> Option<Label> {
    if cell.len() > LONGEST {
        return by_ending(cell);
    }
    // "합계(원)" has a remark after it, and "(합계)" is the word itself.
    let cell = cell.trim_start_matches(|c| !is_in_word(c));
    let cell = cell.split('(').next().unwrap_or(cell);
    let cell = without_count(cell);
    let mut words = cell.split(|c| !is_in_word(c)).filter(|word| !word.is_empty());
    let first = words.next()?;
    let Some(last) = words.next_back() else { return find(first).or_else(|| by_ending(first)) };
    let mut joined = String::with_capacity(cell.len());
    joined.extend(cell.chars().filter(|c| is_in_word(*c)));
    find(&joined).or_else(|| in_phrase(last, Possible)).or_else(|| in_phrase(first, Faint)).or_else(|| by_ending(last))
}

/// A statement says how many rows its total has, as in "총 합계 4건".
fn without_count(cell: &str) -> &str {
    let Some(counted) = cell.trim_end().strip_suffix(['건', '명', '개']) else { return cell };
    let label = counted.trim_end_matches(|c: char| c.is_ascii_digit() || c == ',' || c == ' ');
    if counted[label.len()..].contains(|c: char| c.is_ascii_digit()) { label } else { cell }
}

/// Looking Hangul up in Unicode's tables would take a tenth of an import's time.
fn is_in_word(c: char) -> bool {
    ('가'..='힣').contains(&c) || c.is_alphanumeric()
}

fn find(text: &str) -> Option<Label> {
    WORDS.iter().find_map(|&(operation, strength, words)| {
        let word = words.iter().find(|word| word.eq_ignore_ascii_case(text))?;
        Some(Label { word, operation, strength })
    })
}

/// A word of a phrase such as "East Total" says less than it does alone.
fn in_phrase(word: &str, at_most: Strength) -> Option<Label> {
    let label = find(word).filter(|label| label.operation != Other)?;
    let strength = match label.strength {
        Certain if label.operation == Sum => Likely,
        Certain | Likely => at_most,
        Possible | Faint => Faint,
    };
    Some(Label { strength, ..label })
}

fn by_ending(word: &str) -> Option<Label> {
    in_phrase(ENDINGS.iter().find(|ending| word.ends_with(**ending))?, Possible)
}
