//! The units that may stand beside a number.

/// Words that count things. Those that as often name a group, such as 대 in 20대, are left out.
const COUNTERS: [&str; 15] =
    ["개", "명", "건", "점", "권", "곳", "개소", "잔", "병", "마리", "가구", "박스", "세", "살", "pcs"];
const MEASURES: [&str; 22] = [
    "%", "%p", "kg", "g", "mg", "㎏", "톤", "km", "m", "cm", "mm", "㎞", "㎡", "평", "L", "ml", "mL", "℃", "°C",
    "kcal", "kWh", "시간",
];

/// One name for all the spellings of a currency.
pub fn currency(text: &str) -> Option<&'static str> {
    match text {
        // Korean Windows stores ₩ as a backslash.
        "₩" | "￦" | "\\" | "원" | "KRW" | "won" => Some("KRW"),
        "$" | "US$" | "USD" | "달러" => Some("$"),
        "€" | "EUR" | "유로" => Some("€"),
        "£" | "￡" | "GBP" => Some("£"),
        "¥" | "￥" | "円" | "엔" | "JPY" => Some("¥"),
        "₹" | "INR" => Some("₹"),
        _ => None,
    }
}

pub fn named(text: &str) -> Option<&'static str> {
    currency(text).or_else(|| COUNTERS.into_iter().chain(MEASURES).find(|unit| *unit == text))
}

/// Whether the bare number could mean something else, as 20% is also 0.2 and 2 kg also 2000.
pub fn is_measure(unit: &str) -> bool {
    MEASURES.contains(&unit)
}

/// A cell such as "(단위: 천원)" or "(in thousands)", which gives the unit of a whole table.
pub fn is_caption(cell: &str) -> bool {
    let cell = cell.trim().to_lowercase();
    let inner = cell.trim_start_matches(['(', '[', '<', '（', '※', '*', ' ']);
    let is_bracketed = inner.len() < cell.len();
    let after_word = ["단위", "units", "unit"].iter().find_map(|word| inner.strip_prefix(word));
    after_word.is_some_and(|rest| rest.trim_start().starts_with([':', '：']) || is_bracketed && rest.starts_with(' '))
        || is_bracketed && inner.starts_with("in ")
}
