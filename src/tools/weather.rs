//! `get_weather`.

use super::BuiltIn;
use super::open_meteo::Place;
use crate::json::Value;

pub const TOOL: BuiltIn = BuiltIn {
    name: "get_weather",
    description: "Get the current temperature in one city.",
    parameters: super::open_meteo::CITY,
    example: r#"{"city": "Boston, MA"}"#,
};

pub fn read(place: &Place, reading: &Value) -> Result<Value, String> {
    match &reading["current"]["temperature_2m"] {
        Value::Number(temperature) => Ok(format!("{}: {temperature} C", place.name).into()),
        _ => Err(format!("Open-Meteo has no current temperature for {}.", place.name)),
    }
}
