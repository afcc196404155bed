//! Open-Meteo's geocoding and forecast services: their addresses, their answers and which place is meant.

use super::{Fault, ToolResult};
use crate::json::{self, Json, Value};
use crate::protocol::escape;
use crate::words::excerpt;

pub const CITY: &str =
    r#"{"city": {"type": "string", "description": "A city's English name, such as Lima or Boston, MA."}}"#;

/// The service refuses a sixth request from one address.
pub const MAX_OUTSTANDING: usize = 5;
pub const PLACE_LIFETIME_MS: u64 = 30 * DAY_MS;
const READING_LIFETIME_MS: u64 = 5 * 60 * 1000;
const DAY_MS: u64 = 24 * 60 * 60 * 1000;

pub const US_STATES: &str = "al alabama,ak alaska,az arizona,ar arkansas,ca california,co colorado,ct connecticut,de delaware,\
    dc district of columbia,dc washington dc,fl florida,ga georgia,hi hawaii,id idaho,il illinois,in indiana,ia iowa,ks kansas,\
    ky kentucky,la louisiana,me maine,md maryland,ma massachusetts,mi michigan,mn minnesota,ms mississippi,mo missouri,\
    mt montana,ne nebraska,nv nevada,oh ohio,ok oklahoma,or oregon,pa pennsylvania,tn tennessee,tx texas,ut utah,vt vermont,\
    va virginia,wa washington,wi wisconsin,wy wyoming";
pub const OTHER_CODES: &str = "ab alberta,mb manitoba,on ontario,qc quebec,sk saskatchewan,qld queensland,vic victoria,\
    usa united states,united_states_of_america united states,korea south korea,republic_of_korea south korea";
/// The service lists Korean cities under their formal names, so a search for 부산 misses the city. Samples need these too.
pub const KOREAN_NAMES: &str = "서울 Seoul,부산 Busan,인천 Incheon,대구 Daegu,대전 Daejeon,광주 Gwangju,울산 Ulsan,\
    제주 Jeju City,파리 Paris,런던 London,베를린 Berlin,보스턴 Boston,뉴욕 New York,샌프란시스코 San Francisco,도쿄 Tokyo,\
    베이징 Beijing,델리 Delhi,카이로 Cairo,나이로비 Nairobi,시드니 Sydney,리마 Lima,한국 South Korea,대한민국 South Korea,\
    미국 United States,영국 United Kingdom,프랑스 France,일본 Japan,중국 China";
/// The service searches only the names of the language that it is given. The first script that a name has decides.
pub const LANGUAGES: [(char, char, &str); 7] = [
    ('가', '힣', "ko"),
    ('\u{3040}', '\u{30ff}', "ja"),
    ('\u{4e00}', '\u{9fff}', "zh"),
    ('\u{400}', '\u{4ff}', "ru"),
    ('\u{370}', '\u{3ff}', "el"),
    ('\u{600}', '\u{6ff}', "ar"),
    ('\u{900}', '\u{97f}', "hi"),
];

/// The English for one of `KOREAN_NAMES`, also in its formal spelling. Any other name stays as it is.
pub fn english_name(name: &str) -> &str {
    let short = ["특별시", "광역시", "시"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let mut names = KOREAN_NAMES.split(',').filter_map(|entry| entry.split_once(' '));
    names.find(|(korean, _)| *korean == short).map_or(name, |(_, english)| english)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub name: String,
    pub region: Option<String>,
    pub country: Option<String>,
    country_code: String,
    latitude: String,
    longitude: String,
}

impl Place {
    pub(super) fn read(found: &Value) -> Self {
        // The service leaves out a coordinate of 0.
        let coordinate = |key: &str| found[key].as_number().map_or("0".into(), ToString::to_string);
        Self {
            name: found["name"].plain(),
            region: found["admin1"].as_str().map(String::from),
            country: found["country"].as_str().map(String::from),
            country_code: found["country_code"].plain(),
            latitude: coordinate("latitude"),
            longitude: coordinate("longitude"),
        }
    }

    /// "Boston, Massachusetts, United States".
    pub fn full_name(&self) -> String {
        let mut parts = vec![self.name.as_str()];
        parts.extend(self.region.iter().chain(&self.country).map(String::as_str));
        parts.dedup();
        parts.join(", ")
    }

    /// One request serves both weather tools, so each fills the other's cache.
    pub fn reading_url(&self) -> String {
        format!(
            "https://api.open-meteo.com/v1/forecast?latitude={}&longitude={}&current=temperature_2m\
             &daily=temperature_2m_min,temperature_2m_max,precipitation_probability_max&timezone=auto&forecast_days=2",
            self.latitude, self.longitude
        )
    }

    fn lies_in(&self, qualifier: &str) -> bool {
        let simple = |text: &str| text.to_lowercase().replace(['.', ','], "").trim().to_string();
        let qualifier = simple(qualifier);
        let codes = US_STATES.split(',').chain(OTHER_CODES.split(',')).filter_map(|entry| entry.split_once(' '));
        let meanings: Vec<&str> =
            codes.filter(|(code, _)| code.replace('_', " ") == qualifier).map(|(_, name)| name).collect();
        self.region.iter().chain(&self.country).chain([&self.country_code]).map(|name| simple(name)).any(|name| {
            let initials: String = name.split(' ').filter_map(|word| word.chars().next()).collect();
            name.trim_start_matches("the ") == qualifier.trim_start_matches("the ")
                || meanings.contains(&name.as_str())
                || initials.len() > 1 && initials == qualifier
        })
    }
}

/// A city as a model wrote it, such as "Boston, MA".
pub struct Query<'a> {
    whole: &'a str,
    /// What is searched for first: the name with its qualifiers.
    qualified: String,
    name: &'a str,
    qualifiers: Vec<&'a str>,
}

impl<'a> Query<'a> {
    pub fn new(city: &'a str) -> Result<Self, String> {
        limit_length(city)?;
        let mut parts: Vec<&str> = city.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
        let english: Vec<&str> = parts.iter().map(|part| english_name(part)).collect();
        // One search has one language, so it is all in English or all as it was written.
        let is_translated = !city.is_ascii() && english.iter().all(|part| part.is_ascii());
        let qualified = if is_translated { english.join(", ") } else { city.trim().into() };
        if is_translated {
            parts = english;
        }
        let (name, qualifiers) = parts.split_first().ok_or("The city is empty.")?;
        Ok(Self { whole: city.trim(), qualified, name, qualifiers: qualifiers.into() })
    }

    fn language(&self) -> &'static str {
        let is_used = |(first, last, _): &&(char, char, _)| self.name.contains(|c| (*first..=*last).contains(&c));
        LANGUAGES.iter().find(is_used).map_or("en", |(_, _, language)| language)
    }

    /// What to search for, in order. Not every version of the service understands a qualifier.
    pub fn search_urls(&self) -> Vec<String> {
        let names = if self.qualifiers.is_empty() { vec![self.name] } else { vec![&*self.qualified, self.name] };
        let url = |name| {
            let (name, language) = (escape(name), self.language());
            format!("https://geocoding-api.open-meteo.com/v1/search?name={name}&count=10&language={language}")
        };
        names.into_iter().map(url).collect()
    }

    /// The place meant, among the results of search number `attempt`.
    pub fn pick(&self, attempt: usize, answer: &Value) -> Result<Place, String> {
        // In other languages a large city's short name often finds only hamlets, which have no population listed.
        let is_likely = |found: &&Value| self.language() == "en" || found["population"].is_number();
        let found: Vec<Place> = answer["results"].items().iter().filter(is_likely).map(Place::read).collect();
        // The first search's qualifier was applied by the service. Paris, Texas must never become Paris, France.
        let fits = |place: &&Place| attempt == 0 || self.qualifiers.iter().all(|qualifier| place.lies_in(qualifier));
        found.iter().find(fits).cloned().ok_or_else(|| {
            let others: Vec<String> = found.iter().take(4).map(Place::full_name).collect();
            let others =
                if others.is_empty() { String::new() } else { format!(" Found instead: {}.", others.join("; ")) };
            let advice = if self.qualified.is_ascii() { "" } else { " Try its English name." };
            format!("No place matches \"{}\".{others}{advice}", self.whole)
        })
    }

    pub(super) fn is_named(&self, place: &Place) -> bool {
        place.name.eq_ignore_ascii_case(self.name) && self.qualifiers.iter().all(|qualifier| place.lies_in(qualifier))
    }
}

fn limit_length(city: &str) -> Result<(), String> {
    if city.len() <= 200 { Ok(()) } else { Err(format!("\"{}\" is too long for a city's name.", excerpt(city, 40))) }
}

pub enum Refusal {
    /// Others at the same address have five requests outstanding. It clears in a moment.
    Crowded,
    Final(ToolResult),
}

pub fn unreachable() -> ToolResult {
    ToolResult::error(Fault::Unavailable, "Open-Meteo cannot be reached.")
}

pub fn read_response(status: u16, body: &str) -> Result<Value, Refusal> {
    let answer = json::parse(body).unwrap_or_default();
    if status == 200 && answer.is_object() && answer["error"] != true {
        return Ok(answer);
    }
    let reason = answer["reason"].as_str().map_or(format!("its answer (HTTP {status}) holds no data."), String::from);
    if status == 429 && reason.contains("concurrent") {
        return Err(Refusal::Crowded);
    }
    let fault = if status == 400 { Fault::Failed } else { Fault::Unavailable };
    Err(Refusal::Final(ToolResult::error(fault, &format!("Open-Meteo failed: {reason}"))))
}

/// A reading also expires at the city's midnight, when its "tomorrow" becomes today.
pub fn reading_expiry(now_ms: u64, reading: &Value) -> u64 {
    let offset_ms = reading["utc_offset_seconds"].as_i64().unwrap_or(0).saturating_mul(1000);
    let until_midnight = DAY_MS - now_ms.saturating_add_signed(offset_ms) % DAY_MS;
    now_ms + READING_LIFETIME_MS.min(until_midnight)
}

/// The result of either weather tool.
pub fn result(tool: &str, place: &Place, reading: &Value) -> ToolResult {
    let read = if tool == super::forecast::TOOL.name { super::forecast::read } else { super::weather::read };
    ToolResult { note: place.full_name(), ..ToolResult::of(read(place, reading)) }
}

pub fn serves(tool: &str) -> bool {
    [super::weather::TOOL.name, super::forecast::TOOL.name].contains(&tool)
}
