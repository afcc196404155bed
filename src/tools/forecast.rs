//! `get_forecast`.

use super::BuiltIn;
use super::open_meteo::Place;
use crate::json::{Json, Value};

pub const TOOL: BuiltIn = BuiltIn {
    name: "get_forecast",
    description: "Get tomorrow's lowest and highest temperature and chance of rain or snow in one city.",
    parameters: super::open_meteo::CITY,
    example: r#"{"city": "Seoul"}"#,
};

/// Whatever the service lacks is null, never 0.
pub fn read(place: &Place, reading: &Value) -> Result<Value, String> {
    // The days are the city's own, today first.
    let tomorrow = |series: &str| reading["daily"][series][1].clone();
    if !tomorrow("time").is_string() {
        return Err(format!("Open-Meteo has no forecast for tomorrow in {}.", place.name));
    }
    let mut forecast = Value::Null;
    forecast.set("city", place.name.as_str().into());
    forecast.set("region", place.region.as_deref().into());
    forecast.set("country", place.country.as_deref().into());
    forecast.set("date", tomorrow("time"));
    forecast.set("timezone", reading["timezone"].clone());
    forecast.set("minimum_temperature_c", tomorrow("temperature_2m_min"));
    forecast.set("maximum_temperature_c", tomorrow("temperature_2m_max"));
    forecast.set("maximum_precipitation_probability_percent", tomorrow("precipitation_probability_max"));
    Ok(forecast)
}
