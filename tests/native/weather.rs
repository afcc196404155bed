//! Open-Meteo's answers, as its documentation describes them.

use glassloop::tools::open_meteo::{self, Place, Query, Refusal};
use glassloop::tools::{Fault, samples};
use serde_json::{Value, json};

fn paris(city: &str) -> Result<String, String> {
    let found = json!({"results": [
        {"name": "Paris", "admin1": "Île-de-France", "country": "France", "country_code": "FR"},
        {"name": "Paris", "admin1": "Texas", "country": "United States", "country_code": "US"},
        {"name": "Paris", "admin1": "New York", "country": "United States", "country_code": "US"},
    ]});
    let query = Query::new(city)?;
    query.pick(query.search_urls().len() - 1, &found).map(|place| place.full_name())
}

fn island() -> Place {
    Query::new("Null").unwrap().pick(0, &json!({"results": [{"name": "Null Island", "longitude": 1.5}]})).unwrap()
}

#[test]
fn a_qualifier_picks_among_namesakes_and_never_the_wrong_one() {
    assert_eq!(paris("paris").unwrap(), "Paris, Île-de-France, France");
    for city in ["Paris, TX", "Paris, texas", "Paris, TX, USA", "Paris, U.S."] {
        assert_eq!(paris(city).unwrap(), "Paris, Texas, United States");
    }
    assert_eq!(paris("Paris, NY").unwrap(), "Paris, New York, United States");
    assert!(
        paris("Paris, Peru")
            .unwrap_err()
            .starts_with("No place matches \"Paris, Peru\". Found instead: Paris, Île-de-France")
    );
    assert_eq!(paris(" , ").unwrap_err(), "The city is empty.");
    assert_eq!(
        Query::new("Zzz").unwrap().pick(0, &json!({"generationtime_ms": 1})).unwrap_err(),
        "No place matches \"Zzz\"."
    );
}

#[test]
fn a_city_stays_one_query_value() {
    assert!(
        Query::new("a&count=1#é").unwrap().search_urls()[0]
            .ends_with("?name=a%26count%3D1%23%C3%A9&count=10&language=en")
    );
}

#[test]
fn an_absent_coordinate_is_zero_but_an_absent_reading_is_not() {
    assert!(island().reading_url().contains("latitude=0&longitude=1.5&"));
    let weather = |temperature: Value| {
        open_meteo::result("get_weather", &island(), &json!({"current": {"temperature_2m": temperature}})).content
    };
    assert_eq!(weather(json!(0.0)), "Null Island: 0.0 C");
    assert_eq!(weather(json!(null)), r#"{"error":"Open-Meteo has no current temperature for Null Island."}"#);

    let daily = json!({"time": ["2027-01-02", "2027-01-03"], "temperature_2m_max": [1.0, 4.0], "precipitation_probability_max": [10, null]});
    assert_eq!(
        open_meteo::result("get_forecast", &island(), &json!({"timezone": "GMT", "daily": daily})).value(),
        json!({"city": "Null Island", "region": null, "country": null, "date": "2027-01-03", "timezone": "GMT",
            "minimum_temperature_c": null, "maximum_temperature_c": 4.0, "maximum_precipitation_probability_percent": null})
    );
}

#[test]
fn only_a_crowded_service_is_asked_again() {
    let refusal = |reason| json!({"error": true, "reason": reason}).to_string();
    assert!(matches!(open_meteo::read_response(429, &refusal("Too many concurrent requests")), Err(Refusal::Crowded)));
    for (status, body, words) in [
        (429, refusal("Daily API request limit exceeded."), "Daily"),
        (200, "Unexpected error".into(), "holds no data"),
    ] {
        let Err(Refusal::Final(result)) = open_meteo::read_response(status, &body) else { panic!("{body}") };
        assert!(result.content.contains(words) && result.fault == Some(Fault::Unavailable));
    }
}

#[test]
fn a_reading_expires_after_five_minutes_or_at_the_citys_midnight() {
    let (hour, seoul) = (3_600_000, json!({"utc_offset_seconds": 32400}));
    assert_eq!(open_meteo::reading_expiry(hour, &seoul), hour + 300_000);
    assert_eq!(open_meteo::reading_expiry(15 * hour - 1000, &seoul), 15 * hour);
}

#[test]
fn a_sample_says_so_in_the_text_that_the_model_gets() {
    let sample = |tool, city| samples::result(tool, &Query::new(city).unwrap());
    assert_eq!(
        sample("get_weather", "boston, MA").content,
        "Boston: -1.5 C (made-up sample for 2027-01-02, not a real reading)"
    );
    assert!(sample("get_forecast", "Seoul").content.contains("made-up sample"));
    assert!(sample("get_weather", "Paris, TX").content.contains("no sample for that city"));
}

#[test]
fn a_city_is_found_by_its_name_in_another_script() {
    let search = |city| Query::new(city).unwrap().search_urls()[0].split_once("name=").unwrap().1.to_string();
    for city in ["서울", "서울시", "서울특별시"] {
        assert_eq!(search(city), "Seoul&count=10&language=en");
    }
    assert_eq!(search("부산, 대한민국"), search("Busan, South Korea"));
    for (city, language) in
        [("강릉", "ko"), ("파리, 텍사스", "ko"), ("さいたま市", "ja"), ("上海", "zh"), ("Москва", "ru")]
    {
        assert!(search(city).ends_with(&format!("language={language}")), "{city}");
    }
    let (hamlet, city) = (json!({"name": "강릉"}), json!({"name": "강릉시", "population": 200000}));
    let pick = |found: Value| Query::new("강릉").unwrap().pick(0, &json!({"results": found})).map(|place| place.name);
    assert_eq!(pick(json!([hamlet, city])).unwrap(), "강릉시");
    assert_eq!(pick(json!([hamlet])).unwrap_err(), "No place matches \"강릉\". Try its English name.");
}

#[test]
fn every_sample_has_a_korean_name() {
    let names = open_meteo::KOREAN_NAMES.split(',').map(|entry| entry.split_once(' ').unwrap());
    for (city, _) in samples::temperatures() {
        let (korean, _) = names.clone().find(|(_, english)| *english == city).unwrap();
        assert!(samples::result("get_weather", &Query::new(korean).unwrap()).content.starts_with(city));
    }
}
