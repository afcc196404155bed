//! Rewording, defining and replacing tools, and the smaller built-in ones.

use crate::support::*;
use glassloop::json::Json;
use glassloop::lab::Lab;
use glassloop::protocol::{Call, Wire};
use glassloop::tools::toolset::draft::{Draft, with_wording_of};
use glassloop::tools::toolset::{self, Found};
use glassloop::tools::{self, Job, Runs, ToolSpec, clock, practice, search, sql};
use serde_json::{Value, json};

const DEFINED: &str = r#"
[tool.order_status]
description = "Look an order up."
parameters = { properties = { id = { type = "integer" } }, required = ["id"] }
result = "shipped"
"#;

fn call(tool: &str, arguments: Value) -> Result<Value, String> {
    let job = Job::admit(&[tools::find(tool).unwrap().spec()], &Call::new("", tool, arguments.to_string()))?;
    let result = practice::run(tool, &job.arguments);
    assert!(result.sample);
    result.value()["error"].as_str().map_or(Ok(result.value()), |error| Err(error.into()))
}

#[test]
fn a_reworded_tool_is_sent_and_called_by_its_new_name_only() {
    let lab = "tool_choice = 'calculate'\n[tool.calculate]\nname = 'maths'\ndescription = 'Sums.'\narguments = { expression = 'A sum.' }";
    let mut run = begin(lab);
    let body = turn(&mut run, calls(&[("maths", r#"{"expression": "1+1"}"#), ("calculate", "{}")]));
    let sent = &body["tools"][0]["function"];
    assert_eq!(
        [&sent["name"], &sent["description"], &sent["parameters"]["properties"]["expression"]["description"]],
        ["maths", "Sums.", "A sum."]
    );
    assert_eq!(body["tool_choice"]["function"]["name"], "maths");
    assert!(results(&run)[0].contains("\"result\":2") && results(&run)[1].contains("Unknown tool"));
}

#[test]
fn a_defined_tool_is_checked_against_its_schema_and_survives_being_written() {
    let lab = Lab::from_toml(DEFINED).unwrap();
    assert_eq!(Lab::from_toml(&lab.to_toml().unwrap()), Ok(lab));
    let mut run = begin(DEFINED);
    request(&mut run);
    run.reply(
        0,
        calls(&[
            ("order_status", r#"{"id": 7}"#),
            ("order_status", r#"{"id": "7"}"#),
            ("order_status", r#"{"id": 7, "x": 1}"#),
        ]),
        Wire::default(),
    );
    let jobs = run.jobs(0);
    assert_eq!(
        jobs.iter().map(|(position, job)| (*position, &job.tool.runs)).collect::<Vec<_>>(),
        [(0, &Runs::FixedText("shipped".into()))]
    );
}

#[test]
fn mistakes_in_a_tool_table_are_named_with_their_line() {
    for (toml, message) in [
        (
            "\n[tool.get_wether]\ndescription = 'x'",
            "Line 2: The setting \"tool\" names \"get_wether\", which is no such tool.",
        ),
        ("[tool.calculate]\nname = 'two words'", "cannot be a tool's name"),
        ("[tool.calculate]\narguments = { sum = 'x' }", "It has no argument \"sum\"."),
        ("[tool.a]\nparameters = '{'", "not valid JSON"),
        ("[tool.a]\nparameters = { type = 'string' }", "must describe an object"),
        ("off = ['nothing']", "no such tool"),
    ] {
        assert!(Lab::from_toml(toml).is_err_and(|error| error.contains(message)), "{toml}");
    }
    let twins = Lab::from_toml("tools = ['calculate', 'run_sql']\n[tool.run_sql]\nname = 'calculate'").unwrap();
    assert!(toolset::check(&toolset::offered(&twins, &Found::default()), None).unwrap_err().starts_with("Two tools"));
}

#[test]
fn a_function_replaces_a_built_in_tool_unless_it_is_off() {
    let found = Found {
        python: vec![ToolSpec { name: "calculate".into(), runs: Runs::Python, ..ToolSpec::default() }],
        ..Found::default()
    };
    let offered = |extra: &str| {
        let lab = Lab::from_toml(&format!("tools = ['calculate']\npython = 'def calculate(): pass'\n{extra}")).unwrap();
        toolset::offered(&lab, &found).into_iter().map(|tool| tool.runs).collect::<Vec<_>>()
    };
    assert_eq!((offered(""), offered("off = ['calculate']")), (vec![Runs::Python], vec![Runs::BuiltIn]));
}

#[test]
fn a_pasted_tool_is_read_in_each_providers_shape() {
    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    let expected = json!({"name": "a", "description": "b", "parameters": schema.to_string()});
    let function = json!({"name": "a", "description": "b", "parameters": schema});
    for pasted in [
        json!([{"type": "function", "function": function}]),
        function.clone(),
        json!({"name": "a", "description": "b", "input_schema": schema}),
    ] {
        assert_eq!(toolset::read_pasted(&pasted.to_string()).as_ref(), Ok(&expected));
    }
    assert_eq!(toolset::read_pasted(&schema.to_string()), Ok(json!({"parameters": schema.to_string()})));
}

#[test]
fn query_data_teaches_enums_and_lists() {
    let query = |table, month| call("query_data", json!({"table_name": table, "month": month, "service": "LLM"}));
    assert_eq!(query("MAU", json!([2, 4])).unwrap()["rows"], json!([[2, 1850], [4, 3100]]));
    for (table, month, cause) in [
        ("mau", json!([1]), "one of \"MAU\", \"Revenue\""),
        ("MAU", json!([]), "a list of at least 1"),
        ("MAU", json!(1), "must be a list"),
        ("MAU", json!([1, "2"]), "\"month.1\" must be an integer"),
        ("MAU", json!([1.5]), "must be an integer"),
        ("MAU", json!([5]), "no data for month 5"),
    ] {
        assert!(query(table, month).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn sample_weather_converts_its_unit_and_is_labelled() {
    let weather = |location, unit| call("get_current_weather", json!({"location": location, "unit": unit}));
    assert_eq!(
        weather("seoul", "fahrenheit"),
        Ok(json!({"location": "Seoul", "temperature": 25.7, "unit": "fahrenheit", "note": "made-up sample values"}))
    );
    assert_eq!(weather("San Francisco, CA", "celsius").unwrap()["temperature"], 11.0);
    assert!(weather("Seoul", "kelvin").is_err() && weather("Atlantis", "celsius").is_err());
}

#[test]
fn a_zones_abbreviation_is_refused() {
    assert!(clock::read("BST", |_| Some("12:00:00".into())).is_err());
    assert!(clock::read("utc", |_| Some("12:00:00".into())).is_ok());
}

#[test]
fn the_shop_is_described_as_it_is_created() {
    let created = include_str!("../../workers/sql/src/shop.sql")
        .replace("CREATE TABLE ", "")
        .replace(" PRIMARY KEY", "")
        .replace(';', "");
    assert!(sql::SHOP.contains(&created));
}

#[test]
fn search_results_keep_their_order_and_are_plain_text() {
    let hit = |id, title| json!({"pageid": id, "title": title, "snippet": "A <span class=\"searchmatch\">b</span> &amp;lt; &quot;c&quot;"});
    let found = json!({"query": {"search": [hit(9, "AC/DC live?"), hit(2, "Two")]}});
    let results = search::read_wikipedia(
        &found,
        &json!({"query": {"pages": [{"pageid": 2, "extract": "First.\nSecond."}]}}),
    )["results"]
        .take();
    assert_eq!(
        results[0],
        json!({"title": "AC/DC live?", "url": "https://en.wikipedia.org/wiki/AC%2FDC_live%3F", "excerpt": "A b &lt; \"c\""})
    );
    assert_eq!(results[1]["excerpt"].text(), "First. Second.");
    assert_eq!(search::wikipedia_introductions_url(&json!({"query": {"search": []}})), None);
    assert!(
        search::check_answer("Wikipedia", 200, &json!({"error": {"info": "Too long."}}))
            .unwrap_err()
            .ends_with("Too long.")
    );
}

#[test]
fn a_paste_that_no_call_could_pass_is_refused_with_its_cause() {
    let tool = |name| json!({"type": "function", "function": {"name": name, "parameters": {}}});
    for (pasted, cause) in [
        (json!({"properties": {"n": {"type": "int"}}}), "The type of \"n\" is \"int\""),
        (
            json!({"name": "a", "parameters": {"properties": {"n": {"type": "array", "items": {"type": ["str"]}}}}}),
            "\"str\"",
        ),
        (json!({"city": {"type": "string"}}), "go inside \"properties\""),
        (json!({"type": "object", "title": {"type": "string"}}), "go inside \"properties\""),
        (json!({"name": "a", "parameters": {"city": "string"}}), "go inside \"properties\""),
        (json!({"name": "string", "age": "int"}), "no \"parameters\""),
        (json!({"properties": {"city": "string"}}), "must be an object"),
        (json!({"properties": {"city": {"required": true}}}), "a list of names"),
        (json!({"properties": {"city": {}}, "required": ["town"]}), "\"town\", which is not in"),
        (json!([tool("a"), tool("b")]), "2 tools"),
        (json!([{"functionDeclarations": [{"name": "a"}, {"name": "b"}]}]), "2 tools"),
    ] {
        let outcome = toolset::read_pasted(&pasted.to_string());
        assert!(outcome.as_ref().is_err_and(|error| error.contains(cause)), "{pasted}: {outcome:?}");
    }
    for schema in [
        json!({}),
        json!({"type": "object", "additionalProperties": {"type": "string"}}),
        json!({"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"type": {"type": ["string", "null"]}}}}}),
    ] {
        let pasted = json!({"tools": [{"name": "a", "inputSchema": schema}]});
        assert_eq!(toolset::read_pasted(&pasted.to_string()).unwrap()["parameters"], schema.to_string());
    }
}

#[test]
fn a_lab_with_a_broken_schema_opens_and_says_so_before_it_runs() {
    let lab = Lab::from_toml("[tool.a]\nparameters = { properties = { n = { type = 'int' } } }").unwrap();
    let refusal = toolset::vet(&toolset::offered(&lab, &Found::default())).unwrap_err();
    assert!(refusal.starts_with("In the tool a: The type of \"n\""), "{refusal}");
}

#[test]
fn a_refused_name_says_which_letters_are_allowed() {
    assert!(toolset::check_name("날씨").unwrap_err().contains("English letters (a to z, A to Z)"));
}

fn order() -> Value {
    let properties = json!({
        "id": {"type": "string", "pattern": "^A", "description": "Its id."},
        "sizes": {"type": "array", "items": {"type": "integer"}, "minItems": 1},
        "wrap": {"enum": ["none, thanks", 2]},
    });
    let parameters = json!({"type": "object", "properties": properties, "required": ["sizes", "id"]}).to_string();
    json!({"name": "buy", "description": "Orders.", "arguments": {"id": "Reworded."}, "parameters": parameters, "result": "Old"})
}

fn schema_in(entry: &Value) -> Value {
    toolset::parameters(entry).unwrap()
}

#[test]
fn saving_a_new_result_changes_nothing_else_whichever_way_the_arguments_are_shown() {
    for before in [order(), json!({"description": "Rings.", "result": "Old"})] {
        let mut expected = before.clone();
        expected.set("result", "New".into());
        let mut draft = Draft::of(&before);
        draft.result = "New".into();
        for is_pasted in [true, false, true] {
            draft.set_pasted(is_pasted).unwrap();
            assert_eq!(draft.saved_over("order", &before).as_ref(), Ok(&expected));
        }
        draft.is_typed = true;
        let typed = draft.saved_over("order", &before).unwrap();
        assert!(toolset::is_defined(&typed) && typed["result"].is_null());
    }
}

#[test]
fn the_form_changes_only_the_fields_that_were_edited() {
    let mut draft = Draft::of(&order());
    draft.set_pasted(false).unwrap();
    assert_eq!(draft.rows[0].description, "Reworded.");
    draft.rows[1].description = "How large.".into();
    let saved = draft.saved_over("order", &order()).unwrap();
    let mut expected = schema_in(&order());
    expected["properties"]["sizes"]["description"] = "How large.".into();
    assert_eq!((schema_in(&saved), &saved["arguments"]), (expected, &order()["arguments"]));

    draft.rows[0].description = "Newer.".into();
    let saved = draft.saved_over("order", &order()).unwrap();
    assert_eq!(
        schema_in(&saved)["properties"]["id"],
        json!({"type": "string", "pattern": "^A", "description": "Newer."})
    );
    assert_eq!(saved["arguments"], Value::Null);
}

#[test]
fn reset_brings_back_the_wording_and_keeps_the_arguments_and_the_result() {
    let now = json!({"name": "x", "description": "Changed.", "parameters": "{}", "result": "New"});
    let reset = json!({"name": "buy", "description": "Orders.", "parameters": "{}", "result": "New"});
    assert_eq!(with_wording_of(&now, &order()), reset);
}

#[test]
fn an_allowed_value_can_hold_a_comma() {
    let edited = |values: Value, edit: fn(&str) -> String| {
        let schema = json!({"properties": {"place": {"type": "string", "enum": values}}});
        let before = json!({"parameters": schema.to_string()});
        let mut draft = Draft::of(&before);
        draft.set_pasted(false).unwrap();
        draft.rows[0].values = edit(&draft.rows[0].values);
        draft.saved_over("go", &before).map(|saved| schema_in(&saved)["properties"]["place"]["enum"].clone())
    };
    assert_eq!(
        edited(json!(["Seoul, Korea", "12\" pizza", "", " a", "Lima"]), |shown| format!("{shown}, Oslo")),
        Ok(json!(["Seoul, Korea", "12\" pizza", "", " a", "Lima", "Oslo"]))
    );
    let one = || json!(["a"]);
    assert_eq!(edited(one(), |_| "900원, 1,004,500원, 1,2,".into()), Ok(json!(["900원", "1,004,500원", "1", "2"])));
    assert_eq!(edited(one(), |_| "100,200".into()), Ok(json!(["100", "200"])));
    assert!(edited(one(), |_| "\"Seoul, Korea".into()).unwrap_err().contains("must end with one"));
}
