//! `get_current_time`. The browser's `Intl` knows the time zones.

use super::BuiltIn;
use crate::words::excerpt;

pub const TOOL: BuiltIn = BuiltIn {
    name: "get_current_time",
    description: "Get the current time as HH:MM:SS in a time zone.",
    parameters: r#"{"timezone_name": {"type": "string", "default": "",
        "description": "An IANA time zone such as Europe/Paris. Leave it empty for the user's own zone."}}"#,
    example: r#"{"timezone_name": "Asia/Seoul"}"#,
};

pub fn unknown_zone(name: &str) -> String {
    format!("Unknown time zone \"{}\". Use an IANA name such as America/New_York.", excerpt(name, 80))
}
