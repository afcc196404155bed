use glassloop_schema::check;
use serde_json::json;

#[test]
fn every_keyword_counts_and_the_error_names_the_argument() {
    let schema = json!({
        "type": "object",
        "$defs": {"code": {"type": "string", "pattern": "^[A-Z]{3}$"}},
        "properties": {"from": {"$ref": "#/$defs/code"}, "on": {"type": "string", "format": "date"}},
    });
    assert_eq!(check(schema.clone(), &json!({"from": "ICN", "on": "2027-01-02"})), Ok(()));
    for (arguments, cause) in
        [(json!({"from": "icn"}), "\"from\""), (json!({"on": "soon"}), "\"on\""), (json!({"to": 1}), "'to'")]
    {
        assert!(check(schema.clone(), &arguments).is_err_and(|error| error.contains(cause)), "{arguments}");
    }
}

#[test]
fn a_schema_is_checked_by_itself_when_there_are_no_arguments() {
    let answer = |schema| glassloop_schema::handle(&json!({ "schema": schema }).to_string());
    assert_eq!(answer(json!({"properties": {"a": {"pattern": "^A"}}, "required": ["a"]})), "{}");
    assert!(answer(json!({"properties": {"a": {"pattern": "("}}})).contains("schema is not valid"));
}

#[test]
fn a_schema_that_is_wrong_or_points_elsewhere_is_named() {
    for schema in [json!({"type": "str"}), json!({"$ref": "http://127.0.0.1:9/schema.json"})] {
        assert!(check(schema, &json!({})).is_err_and(|error| error.starts_with("The tool's schema is not valid")));
    }
}
