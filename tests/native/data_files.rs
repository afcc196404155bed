//! What the page and the model are told about a lab's data files.

use glassloop::json::{self, Value};
use glassloop::lab::Lab;
use glassloop::tools::sql;
use glassloop::tools::toolset::{self, Found};

const TABLE: &str = r#"{"name": "sales", "columns": ["n INTEGER"], "notes": ["Line 4 is left out."]}"#;
const REFUSED: &str = r#"{"refusal": "Cannot read b.csv. It is empty."}"#;

fn tables(entries: &[&str]) -> Value {
    json::parse(&format!("[{}]", entries.join(","))).unwrap()
}

#[test]
fn the_model_is_told_each_note_and_each_refusal() {
    let lab = Lab { tools: vec!["run_sql".into()], data: vec!["sales.csv".into(), "b.csv".into()], ..Lab::default() };
    let offered = toolset::offered(&lab, &Found { tables: tables(&[TABLE, REFUSED]), ..Found::default() });
    let expected = "Tables:\nsales(n INTEGER)\n- Line 4 is left out.\nCannot read b.csv. It is empty.";
    assert!(offered[0].description.ends_with(expected), "{}", offered[0].description);
}

#[test]
fn a_refused_file_stops_a_run_only_if_nothing_else_is_there() {
    assert_eq!(sql::check_usable(&tables(&[REFUSED, TABLE])), Ok(()));
    assert_eq!(sql::check_usable(&tables(&[REFUSED])), Err("Cannot read b.csv. It is empty.".into()));
}

#[test]
fn only_data_files_become_tables() {
    for name in ["a.CSV", "a.tsv", "a.txt", "export"] {
        assert_eq!(sql::check_data_file(name, b"a,b"), Ok(()), "{name}");
    }
    assert_eq!(sql::check_data_file("map.gpkg", b"SQLite format 3\0"), Ok(()));
    for (name, advice) in [("a.py", "Python tools"), ("a.xlsx", "CSV UTF-8"), ("a.md", "not a CSV or SQLite file")] {
        assert!(sql::check_data_file(name, b"a,b").unwrap_err().contains(advice), "{name}");
    }
}
