//! A lab's tools in Python. Their data comes from the page's own tables, and is never written a second time.

use super::python_source::{Source, assignments, code_literal};
use crate::json::{self, Value};
use crate::tools::open_meteo::{self, Query};
use crate::tools::{Runs, ToolSpec, calculate, clock, forecast, practice, samples, search, sql, weather};
use crate::work::Work;
use crate::{object, schema};

const NAMES: &str = include_str!("template/city_names.py");
const PLACE: &str = include_str!("template/place.py");
const WEB: &str = include_str!("template/web.py");

pub fn add(source: &mut Source, work: &Work, tools: &[ToolSpec], database: &str) {
    source.begin("Helpers");
    source.piece(include_str!("template/common.py"));
    if tools.iter().any(|tool| tool.runs == Runs::Python) {
        source.piece(include_str!("../../sandbox/glassloop/calling.py"));
        source.piece(include_str!("template/your_code.py"));
        source.begin("Your Python tools");
        source.code(&format!("YOUR_CODE = {}", code_literal(&work.found.python_without_trials)));
    }

    source.begin("Tools");
    let built_in = || tools.iter().filter(|tool| tool.runs == Runs::BuiltIn).map(ToolSpec::id);
    let mut data: Vec<(&str, Value)> = Vec::new();
    for constant in built_in().flat_map(|id| data_for(id, work, database)) {
        if !data.contains(&constant) {
            data.push(constant);
        }
    }
    if !data.is_empty() {
        source.code(&assignments(&data));
    }
    let (mut functions, mut full_checks) = (String::new(), String::new());
    for tool in tools {
        // A name is only ever a string here, since a run file can hold any.
        let (id, name) = (json::write(&tool.id()), json::write(&tool.name));
        let function = match &tool.runs {
            Runs::Python => format!("your_function({id})"),
            Runs::FixedText(text) => format!("lambda **_: {}", json::write(text)),
            Runs::Person => format!("lambda **arguments: input(\"The result of \" + {id} + f\" for {{arguments}}: \")"),
            Runs::BuiltIn => add_built_in(source, tool.id(), work).into(),
        };
        functions += &format!("    {name}: {function},\n");
        if !schema::is_simple(&tool.parameters) {
            full_checks += &format!("{name}: check_fully, ");
        }
    }
    source.code(&format!("FUNCTIONS = {{\n{functions}}}"));

    source.begin("Checking and running a call");
    source.piece(include_str!("template/check.py"));
    if !full_checks.is_empty() {
        source.piece(include_str!("template/full_check.py"));
    }
    source.code(&format!("FULL_CHECKS = {{{}}}", full_checks.trim_end_matches(", ")));
    source.piece(include_str!("template/execute.py"));
}

/// Returns the name of the tool's function.
fn add_built_in<'a>(source: &mut Source, id: &'a str, work: &Work) -> &'a str {
    let pieces: &[&'static str] = match id {
        _ if id == clock::TOOL.name => &[include_str!("template/clock.py")],
        _ if id == calculate::TOOL.name => &[include_str!("template/calculator.py")],
        _ if id == sql::TOOL.name => &[include_str!("template/database.py")],
        _ if id == search::TOOL.name => &[WEB, include_str!("template/search.py")],
        _ if id == practice::QUERY_DATA.name => &[include_str!("template/sample_table.py")],
        _ if id == practice::CURRENT_WEATHER.name => &[NAMES, include_str!("template/sample_temperature.py")],
        _ if work.sample_weather => &[NAMES, PLACE, include_str!("template/sample_weather.py")],
        _ => &[WEB, NAMES, PLACE, include_str!("template/weather.py")],
    };
    for piece in pieces {
        source.piece(piece);
    }
    match id {
        _ if id != search::TOOL.name => id,
        _ if work.searches_with_tavily() => "search_tavily",
        _ => "search_wikipedia",
    }
}

fn data_for(id: &str, work: &Work, database: &str) -> Vec<(&'static str, Value)> {
    let pairs = |table: &'static str| table.split(',').filter_map(|entry| entry.split_once(' '));
    let korean_names = ("KOREAN_NAMES", pairs(open_meteo::KOREAN_NAMES).collect());
    let unknown_city = ("UNKNOWN_CITY", samples::unknown_city().into());
    if id == sql::TOOL.name {
        vec![("DATABASE_SQL", database.into())]
    } else if id == practice::QUERY_DATA.name {
        vec![("SAMPLE_TABLES", json::parse(practice::TABLES).unwrap_or_default())]
    } else if id == practice::CURRENT_WEATHER.name {
        vec![korean_names, unknown_city, ("SAMPLE_CELSIUS", samples::temperatures().collect())]
    } else if open_meteo::serves(id) {
        let codes = pairs(open_meteo::US_STATES).chain(pairs(open_meteo::OTHER_CODES));
        let codes = ("REGION_CODES", codes.map(|(code, name)| vec![code.replace('_', " "), name.into()]).collect());
        if work.sample_weather {
            vec![korean_names, codes, unknown_city, ("SAMPLE_WEATHER", sample_weather())]
        } else {
            vec![korean_names, codes, ("LANGUAGES", json::to_value(&open_meteo::LANGUAGES))]
        }
    } else {
        Vec::new()
    }
}

/// For each city, what either tool gives.
fn sample_weather() -> Value {
    let results = |query: Query| {
        let result = |tool| samples::result(tool, &query).value();
        object! {"get_weather": result(weather::TOOL.name), "get_forecast": result(forecast::TOOL.name)}
    };
    samples::temperatures().filter_map(|(city, _)| Query::new(city).ok()).map(results).collect()
}
