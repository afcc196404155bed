//! Cells, headers and encodings as Korean and English spreadsheets save them.

use crate::{ask, open, open_as, rows};
use serde_json::{Value, json};
use std::fs;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/csv");

/// The values of a column with these cells, and the notes.
fn column(name: &str, cells: &[&str]) -> (Value, String) {
    let lines: String = cells.iter().enumerate().map(|(at, cell)| format!("{at},\"{cell}\"\n")).collect();
    let (rows, notes) = ask(&format!("id,{name}\n{lines}"), &format!("SELECT \"{name}\" FROM t"));
    (rows.as_array().unwrap().iter().map(|row| row[0].clone()).collect(), notes)
}

#[test]
fn each_sample_file_gives_its_figures() {
    let cases: Value = fs::read_to_string(format!("{FOLDER}/expected.json")).unwrap().parse().unwrap();
    assert_eq!(cases.as_object().unwrap().len() + 1, fs::read_dir(FOLDER).unwrap().count());
    for (name, case) in cases.as_object().unwrap() {
        let file = format!("{FOLDER}/{name}.csv");
        let mut database = open_as(case["lab"]["encoding"].as_str(), &[(&file, &fs::read(&file).unwrap())]);
        let as_reals = |rows: &Value| -> Vec<Value> {
            let cells = rows.as_array().into_iter().flatten().flat_map(|row| row.as_array().unwrap());
            cells.map(|cell| cell.as_f64().map_or(cell.clone(), Value::from)).collect()
        };
        let found = rows(&mut database, case["query"].as_str().unwrap());
        assert_eq!(as_reals(&found), as_reals(&case["rows"]), "{name}: {found}");
    }
}

#[test]
fn numbers_keep_their_value_whatever_is_written_around_them() {
    for (cells, expected, note) in [
        (
            &["4,500원", "￦4,500", "₩ 4,500", "\\4,500", "KRW 4500", "４，５００ 원"][..],
            json!([4500, 4500, 4500, 4500, 4500, 4500]),
            "is in KRW",
        ),
        (&["-₩300", "₩-300", "(300원)", "₩ -", "-"], json!([-300, -300, -300, 0, null]), "\"-\" on line 6 are NULL"),
        (
            &["125만", "3만 8천원", "1.1억", "1억 2천5백만", "1,200천원", "2조원"],
            json!([1250000, 38000, 110000000, 125000000, 1200000, 2000000000000i64]),
            "KRW",
        ),
        (&["9%", "-12.5 %", "(3%)", "0"], json!([9.0, -12.5, -3.0, 0.0]), "is in %: \"9%\" is 9."),
        (&["1,200명", "30명"], json!([1200, 30]), "is in 명"),
        (&["1,200", "△300"], json!([1200, -300]), "\"△300\" is -300"),
        (&["1,200", "▲300"], json!([1200, -300]), "\"▲300\" is -300"),
        (&["▲5", "▼3", "△2", "▽1"], json!([5, -3, 2, -1]), "\"▲5\" is 5"),
        (
            &["1,200", "#DIV/0!", "#VALUE!", "#REF!", "#######", "…"],
            json!([1200, null, null, null, null, null]),
            "\"#DIV/0!\" on line 3",
        ),
        (&["1,2", "1,2,4", "3"], json!(["1,2", "1,2,4", "3"]), "kept as text"),
        (&["1,200권", "30권"], json!([1200, 30]), "is in 권"),
        (&["900대", "1,200대"], json!(["900대", "1,200대"]), "\"1,200대\" on line 3 is not a number"),
        (&["10.85M", "980.5K"], json!(["10.85M", "980.5K"]), "\"10.85M\" on line 2 is not a number"),
        (&["X", "300", "1,100 p)"], json!(["X", "300", "1,100 p)"]), "\"1,100 p)\" on line 4 is not a number"),
        (&["03.01", "03.10"], json!(["03.01", "03.10"]), "dates with no year"),
        (&["10.01", "10.10"], json!([10.01, 10.1]), ""),
        (&["1조", "2조"], json!(["1조", "2조"]), ""),
        (&["20대", "30대"], json!(["20대", "30대"]), ""),
        (&["101", "102", "103A"], json!(["101", "102", "103A"]), "kept as text, because \"103A\" on line 4"),
        (&["2024.5", "2031.2", "2011.1"], json!([2024.5, 2031.2, 2011.1]), ""),
        (&["2024.05", "2011.10", "1999.95"], json!([2024.05, 2011.1, 1999.95]), ""),
    ] {
        let (values, notes) = column("n", cells);
        assert_eq!(values, expected, "{notes}");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{cells:?}: {notes}");
    }
}

#[test]
fn words_and_mixed_units_among_numbers_get_a_column_of_their_own() {
    let (rows, notes) = ask("a,n\nx,\"1,200\"\ny,결석\nz,900", "SELECT sum(n), avg(n), max(n), max(n_text) FROM t");
    assert_eq!(rows, json!([[2100, 1050.0, 1200, "결석"]]));
    assert!(notes.contains("\"결석\" on line 3") && notes.contains("\"n_text\""), "{notes}");
    assert_eq!(ask("a,n\nx,결석\ny,80\nz,90", "SELECT avg(n) FROM t").0, json!([[85.0]]));
    let (rows, notes) = ask("a,n\nx,$3\ny,4500원\nz,$4", "SELECT n_unit, sum(n) FROM t GROUP BY 1");
    assert_eq!(rows, json!([["$", 7], ["KRW", 4500]]));
    assert!(notes.contains("mixes units"), "{notes}");
}

#[test]
fn dates_months_and_times_are_stored_so_that_they_sort() {
    for (name, cells, expected) in [
        (
            "날짜",
            &["25.03.01", "25.03.31", "25.3.5", "99-12-31"][..],
            json!(["2025-03-01", "2025-03-31", "2025-03-05", "1999-12-31"]),
        ),
        ("day", &["25.03.01", "25.03.31"], json!(["25.03.01", "25.03.31"])),
        ("day", &["31/12/22", "31/12/23"], json!(["31/12/22", "31/12/23"])),
        ("day", &["31/01/25", "03/02/25"], json!(["2025-01-31", "2025-02-03"])),
        ("day", &["1/31/25", "2/3/25"], json!(["2025-01-31", "2025-02-03"])),
        ("day", &["13/01/2025", "14/01/2025", "01/15/2025"], json!(["13/01/2025", "14/01/2025", "01/15/2025"])),
        (
            "day",
            &["2025. 1. 5.", "2025. 1. 5", "25년 1월 5일", "미정"],
            json!(["2025-01-05", "2025-01-05", "2025-01-05", null]),
        ),
        (
            "day",
            &["2025-01-05(일)", "2025년 1월 5일 일요일", "Sunday, January 5, 2025"],
            json!(["2025-01-05", "2025-01-05", "2025-01-05"]),
        ),
        (
            "at",
            &["2025. 1. 5 오전 12:05:00", "2025/01/05 3:05:09 오후 GMT+9"],
            json!(["2025-01-05 00:05:00", "2025-01-05 15:05:09"]),
        ),
        (
            "at",
            &["오후 3:05", "오전 9:00", "오후 12시 10분", "9:30", "1:02:03 PM"],
            json!(["15:05", "09:00", "12:10", "09:30", "13:02:03"]),
        ),
        ("이용일", &["10.01", "10.10"], json!(["10.01", "10.10"])),
        ("생년월일", &["45.08.15", "99.03.05", "05.01.02"], json!(["1945-08-15", "1999-03-05", "2005-01-02"])),
        ("만기일", &["45.08.15"], json!(["2045-08-15"])),
        ("lap", &["3:05", "4:10", "45:30"], json!(["3:05", "4:10", "45:30"])),
        ("시점", &["2024.09", "2024.1", "2024.11"], json!(["2024-09", "2024-10", "2024-11"])),
        ("시점", &["2024.1", "2024.2", "2024.10"], json!(["2024-01", "2024-02", "2024-10"])),
        ("시점", &["2024년 1월", "2024. 10", "2024.12 p)"], json!(["2024-01", "2024-10", "2024-12"])),
        ("버전", &["10.2.1", "11.1.3"], json!(["10.2.1", "11.1.3"])),
    ] {
        assert_eq!(column(name, cells).0, expected);
    }
    assert!(column("날짜", &["25.03.01"]).1.contains("read year first: \"25.03.01\" is 2025-03-01"));
    assert!(column("day", &["25.03.01", "25.03.31"]).1.contains("could be day first or year first"));
}

#[test]
fn titles_units_and_merged_headers_give_the_right_names() {
    for (top, names, note) in [
        ("매출,,(단위: 천원)\n지점,남,여", ["지점", "남", "여"], "\"(단위: 천원)\""),
        (",,(단위: 천원)\n지점,남,여", ["지점", "남", "여"], "\"(단위: 천원)\""),
        ("Sales,,Made by Kim\nbranch,a,b", ["branch", "a", "b"], "\"Made by Kim\""),
        ("Details,Values,\n지점,2023,2024", ["지점", "2023", "2024"], "\"Values\""),
        ("지점,남,여\n-,-,-", ["지점", "남", "여"], ""),
        ("지점,2024.01,2024.10", ["지점", "2024.01", "2024.10"], ""),
        ("지점,2024,2024\n지점,남,여", ["지점", "2024 남", "2024 여"], "joined"),
        ("지점,2023,2024\n지점,인구,인구", ["지점", "2023 인구", "2024 인구"], "joined"),
        ("지점,인구,\n,2023,2024", ["지점", "인구 2023", "인구 2024"], "joined"),
        ("지점,수량,매출\n,개,(천원)", ["지점", "수량", "매출"], "\"(천원)\" for \"매출\""),
    ] {
        let text = format!("{top}\n서울,10,45\n부산,20,11\n자료: 통계청,,\n");
        let [a, b, c] = names;
        let (rows, notes) = ask(&text, &format!("SELECT count(*), min(\"{a}\"), sum(\"{b}\"), sum(\"{c}\") FROM t"));
        assert_eq!(rows, json!([[2, "부산", 30, 56]]), "{text}");
        assert!(notes.contains(note) && notes.contains("\"자료: 통계청\""), "{notes}");
    }
}

#[test]
fn a_group_that_is_named_once_in_merged_cells_names_all_its_rows() {
    let text = "city,area,n\n서울,소계,30\n,종로,10\n,중구,20\n부산,소계,12\n,서구,5\n,동구,7";
    assert_eq!(ask(text, "SELECT city, sum(n) FROM t GROUP BY 1").0, json!([["부산", 12], ["서울", 30]]));
    let gaps = "city,name,n\n서울,김,1\n,이,2\n부산,박,4";
    assert_eq!(ask(gaps, "SELECT count(city) FROM t").0, json!([[2]]));
    assert_eq!(ask("memo,name,n\n반장,김,80\n,이,90\n,박,75", "SELECT count(memo) FROM t").0, json!([[1]]));
}

#[test]
fn notes_stay_short_on_a_wide_table() {
    let line = |cell: &dyn Fn(usize) -> String| (0..300).map(cell).collect::<Vec<_>>().join(",");
    let text = [line(&|at| format!("c{at}")), line(&|_| "5원".into()), line(&|_| "-".into())].join("\n");
    let (_, notes) = ask(&text, "SELECT 1");
    assert!(notes.contains("and 291 more") && notes.len() < 400, "{notes}");
}

#[test]
fn a_refused_file_leaves_the_others_and_says_if_an_encoding_may_help() {
    let korean = fs::read(format!("{FOLDER}/cp949.csv")).unwrap();
    let damaged = b"SQLite format 3\0 and then nothing of use";
    let files: [(&str, &[u8]); 4] = [
        ("korean.csv", &korean),
        ("a.db", damaged),
        ("uneven.csv", b"a,b\n1,2\n1,2,3\n1,2"),
        ("good.csv", "\u{feff}값\n7".as_bytes()),
    ];
    let mut database = open_as(None, &files);
    assert_eq!(rows(&mut database, "SELECT 값 FROM good"), json!([[7]]));
    assert_eq!(Vec::from_iter(database.refusals.iter().map(|own| own.is_encoding)), [false, true, false]);
    assert!(database.refusals[1].reason.starts_with("Cannot read korean.csv. It is neither a SQLite file nor UTF-8"));

    let mut database = open_as(Some("EUC-KR"), &files);
    assert_eq!(rows(&mut database, "SELECT sum(판매량 * 값) FROM korean, good"), json!([[10500]]));
    let unknown = open_as(Some("hangul"), &files[..1]);
    assert!(unknown.refusals[0].reason.contains("The encoding \"hangul\" is unknown."));
}

#[test]
fn names_and_cells_that_macos_stores_in_pieces_match_a_typed_query() {
    let pieces = "\u{1109}\u{1165}\u{110b}\u{116e}\u{11af}";
    let mut database = open(&[(&format!("{pieces}.csv"), format!("{pieces},n\n{pieces},4").as_bytes())]).unwrap();
    assert_eq!(rows(&mut database, "SELECT n FROM 서울 WHERE 서울 = '서울'"), json!([[4]]));
}

#[test]
fn a_cell_that_is_wrapped_for_a_spreadsheet_is_read_as_it_shows() {
    let text = "code,n,f\n=\"007\",=\"4500\",=A1\n\"=\"\"012\"\"\",=\"5500\",=\"a\"&\"b\"";
    assert_eq!(ask(text, "SELECT * FROM t").0, json!([["007", 4500, "=A1"], ["012", 5500, "=\"a\"&\"b\""]]));
}

#[test]
fn months_among_years_keep_their_digits_and_prices_stay_numbers() {
    let (rows, notes) = ask("a,n\n2023.01,1\n2023.10,5\n2024,9", "SELECT a FROM t");
    assert_eq!(rows, json!([["2023.01"], ["2023.10"], ["2024"]]));
    assert!(notes.contains("mixes years with months"), "{notes}");
    let (rows, notes) = ask("a,n\n2019.50,1\n2023.10,5\n2024,9", "SELECT sum(a > 2020), min(a) FROM t");
    assert_eq!((rows, &*notes), (json!([[2, 2019.5]]), ""));
}

#[test]
fn titles_may_outnumber_the_rows() {
    for mark in [",", ";", "\t"] {
        let text = "매출 보고서\n영업부\n작성자 김\n대외비\n(단위: 원)\n지점,n\n서울,10\n부산,20".replace(',', mark);
        let (rows, notes) = ask(&text, "SELECT sum(n) FROM t");
        assert_eq!(rows, json!([[30]]));
        assert!(notes.contains("The header is on line 6"), "{notes}");
    }
}

#[test]
fn the_end_of_a_day_is_the_next_midnight() {
    let (rows, _) = ask("a,n\n2024-12-31 23:00,1\n2024-12-31 24:00,5", "SELECT a FROM t");
    assert_eq!(rows, json!([["2024-12-31 23:00:00"], ["2025-01-01 00:00:00"]]));
    let (rows, _) = ask("a,n\n22:00,1\n23:00,1\n24:00,5", "SELECT max(a) FROM t");
    assert_eq!(rows, json!([["24:00"]]));
}

#[test]
fn an_amount_that_may_leave_out_its_magnitude_stays_text() {
    let (rows, notes) = ask("a,n\nx,9억\ny,\"12억 5,000\"", "SELECT n FROM t");
    assert_eq!(rows, json!([["9억"], ["12억 5,000"]]));
    assert!(notes.contains("may leave out 만"), "{notes}");
    assert_eq!(ask("a,n\nx,9억\ny,\"12억 5,000만\"", "SELECT sum(n) FROM t").0, json!([[2_150_000_000_i64]]));
}
