//! Made-up weather for one winter day, so that a class can go on when Open-Meteo cannot be reached.

use super::open_meteo::{self, Place, Query};
use super::{Fault, ToolResult};
use crate::json::{self, Json, Value};
use crate::object;

pub const DATE: &str = "2027-01-02";
pub const NEXT_DATE: &str = "2027-01-03";

/// City, region, country, time zone, then the temperature now and tomorrow's low, high and chance of precipitation.
pub const CITIES: &str = "\
Seoul|Seoul|South Korea|Asia/Seoul|-3.5|-7.0|1.5|10
Busan|Busan|South Korea|Asia/Seoul|3.0|-0.5|8.0|5
Paris|Île-de-France|France|Europe/Paris|6.0|3.0|8.5|60
London|England|United Kingdom|Europe/London|7.5|4.0|9.0|75
Berlin|Berlin|Germany|Europe/Berlin|1.0|-2.0|3.5|40
Boston|Massachusetts|United States|America/New_York|-1.5|-5.0|2.0|30
New York|New York|United States|America/New_York|1.5|-2.5|4.5|25
San Francisco|California|United States|America/Los_Angeles|11.0|8.0|14.0|45
Tokyo|Tokyo|Japan|Asia/Tokyo|6.5|1.5|10.0|5
Beijing|Beijing|China|Asia/Shanghai|-4.0|-9.0|2.5|3
Delhi|Delhi|India|Asia/Kolkata|15.0|7.5|20.0|2
Cairo|Cairo|Egypt|Africa/Cairo|18.0|10.5|20.5|4
Nairobi|Nairobi County|Kenya|Africa/Nairobi|23.0|14.0|26.0|20
Sydney|New South Wales|Australia|Australia/Sydney|24.5|19.5|27.0|35
Lima|Lima Province|Peru|America/Lima|22.5|20.0|25.5|1";

/// A city's name and its sample temperature in Celsius.
pub fn temperatures() -> impl Iterator<Item = (&'static str, f64)> {
    CITIES.lines().filter_map(|line| Some((line.split('|').next()?, line.split('|').nth(4)?.parse().ok()?)))
}

/// The label is part of the result, so that the model's answer can carry it too.
pub fn result(tool: &str, query: &Query) -> ToolResult {
    let cities = CITIES.lines().map(|line| line.split('|').collect::<Vec<_>>());
    for city in cities {
        let [name, region, country, zone, now, low, high, chance] = city[..] else { continue };
        let place = Place::read(&object! {"name": name, "admin1": region, "country": country});
        if !query.is_named(&place) {
            continue;
        }
        let number = |text: &str| json::parse(text).unwrap_or_default();
        let tomorrow = |value: Value| vec![Value::Null, value];
        let daily = object! {
            "time": tomorrow(NEXT_DATE.into()),
            "temperature_2m_min": tomorrow(number(low)),
            "temperature_2m_max": tomorrow(number(high)),
            "precipitation_probability_max": tomorrow(number(chance)),
        };
        let reading = object! {"timezone": zone, "current": object! {"temperature_2m": number(now)}, "daily": daily};
        let mut value = open_meteo::result(tool, &place, &reading).value();
        let label = format!("made-up sample for {DATE}, not a real reading");
        if value.is_string() {
            value.append(&format!(" ({label})"));
        } else {
            value.set("note", label.into());
        }
        return ToolResult { sample: true, note: place.full_name(), ..ToolResult::ok(value) };
    }
    ToolResult { sample: true, ..ToolResult::error(Fault::Failed, &unknown_city()) }
}

pub fn unknown_city() -> String {
    let names: Vec<&str> = temperatures().map(|(name, _)| name).collect();
    format!("There is no sample for that city. Samples exist for {}.", names.join(", "))
}
