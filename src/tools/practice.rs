//! Two tools over made-up values, for teaching enums, lists and validation.

use super::{BuiltIn, ToolResult, open_meteo, samples};
use crate::json::{Json, Value};
use crate::object;

pub const QUERY_DATA: BuiltIn = BuiltIn {
    name: "query_data",
    description: "Look up a service's monthly active users or revenue in a sample table for months 1 to 4.",
    parameters: r#"{
        "table_name": {"type": "string", "enum": ["MAU", "Revenue"], "description": "MAU is monthly active users."},
        "month": {"type": "array", "items": {"type": "integer"}, "minItems": 1, "description": "Month numbers, 1 for January."},
        "service": {"type": "string", "enum": ["LLM", "Embedding"], "description": "Which service."}}"#,
    example: r#"{"table_name": "MAU", "month": [1, 2], "service": "LLM"}"#,
};

pub const CURRENT_WEATHER: BuiltIn = BuiltIn {
    name: "get_current_weather",
    description: "Get a fixed sample temperature for a city.",
    parameters: r#"{
        "location": {"type": "string", "description": "A city, such as Seoul or San Francisco, CA."},
        "unit": {"type": "string", "enum": ["celsius", "fahrenheit"], "description": "The temperature's unit."}}"#,
    example: r#"{"location": "Seoul", "unit": "celsius"}"#,
};

/// By table and service, the values of months 1 to 4.
pub const TABLES: &str = r#"{"MAU": {"LLM": [1200, 1850, 2600, 3100], "Embedding": [800, 950, 900, 1150]},
    "Revenue": {"LLM": [14500, 21000, 30200, 35800], "Embedding": [3900, 4600, 4300, 5500]}}"#;
const LABEL: &str = "made-up sample values";

pub fn run(tool: &str, arguments: &Value) -> ToolResult {
    let outcome = if tool == QUERY_DATA.name { query_data(arguments) } else { current_weather(arguments) };
    ToolResult { sample: true, ..ToolResult::of(outcome) }
}

fn query_data(arguments: &Value) -> Result<Value, String> {
    let (table, service) = (arguments["table_name"].text(), arguments["service"].text());
    let tables = crate::json::parse(TABLES)?;
    let row = |asked: &Value| {
        let month = (1..=4).find(|month| asked.as_f64() == Some(f64::from(*month)));
        let month = month.ok_or_else(|| format!("There is no data for month {asked}. The table has months 1 to 4."))?;
        Ok(Value::from([month.into(), tables[table][service][month as usize - 1].clone()]))
    };
    let rows: Result<Value, String> = arguments["month"].items().iter().map(row).collect();
    Ok(object! {"service": service, "columns": ["month", table], "rows": rows?, "note": LABEL})
}

fn current_weather(arguments: &Value) -> Result<Value, String> {
    let city = open_meteo::english_name(arguments["location"].text().split(',').next().unwrap_or("").trim());
    let (name, celsius) =
        samples::temperatures().find(|(name, _)| name.eq_ignore_ascii_case(city)).ok_or_else(samples::unknown_city)?;
    let temperature = if arguments["unit"] == "fahrenheit" { (celsius * 18.0 + 320.0) / 10.0 } else { celsius };
    Ok(object! {"location": name, "temperature": temperature, "unit": arguments["unit"].clone(), "note": LABEL})
}
