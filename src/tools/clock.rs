//! `get_current_time`. The browser's `Intl` knows the time zones.

use super::BuiltIn;
use crate::json::Value;
use crate::words::excerpt;

pub const TOOL: BuiltIn = BuiltIn {
    name: "get_current_time",
    description: "Get the current time as HH:MM:SS in a time zone.",
    parameters: r#"{"timezone_name": {"type": "string", "default": "",
        "description": "An IANA time zone such as Europe/Paris. Leave it empty for the user's own zone."}}"#,
    example: r#"{"timezone_name": "Asia/Seoul"}"#,
};

/// `time_in` reads the clock in a zone, or in the user's own.
pub fn read(zone: &str, time_in: fn(Option<&str>) -> Option<String>) -> Result<Value, String> {
    let zone = zone.trim();
    // Browsers take abbreviations in senses that nobody means: BST is Bangladesh, and EST has no summer time.
    let is_abbreviation = zone.len() == 3 && !["UTC", "GMT"].contains(&zone.to_ascii_uppercase().as_str());
    let time = time_in(Some(zone).filter(|zone| !zone.is_empty())).filter(|_| !is_abbreviation);
    time.map(Value::from).ok_or_else(|| {
        format!("Unknown time zone \"{}\". Use an IANA name such as America/New_York.", excerpt(zone, 80))
    })
}
