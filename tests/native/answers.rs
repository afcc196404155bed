//! Numbers and tables as students type and paste them.

use crate::support::mangle;
use glassloop::grading::key;
use glassloop::json::{self, Value};
use glassloop::lesson::answer::{self, table};
use glassloop::lesson::{Column, Lesson, paste};

fn columns() -> Vec<Column> {
    ["Name", "January", "February"].map(|name| Column { name: name.into(), is_number: name != "Name" }).into()
}

/// The table after a paste into its first cell, with its numbers as they are read.
fn check(text: &str) -> Result<String, String> {
    let table = paste::into_table(&columns(), &Value::Null, (0, 0), text)?;
    let cell = |cell: &String| answer::number(cell).map_or(cell.clone(), answer::spell);
    Ok(answer::rows(&columns(), &table)
        .iter()
        .map(|row| row.iter().map(cell).collect::<Vec<_>>().join("|"))
        .collect::<Vec<_>>()
        .join(" / "))
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (typed, expected) in [
        ("1,500", 1500.0),
        ("$1500", 1500.0),
        ("−20", -20.0),
        ("–20", -20.0),
        (" +3 ", 3.0),
        ("-$1,234.50", -1234.5),
        ("(20)", -20.0),
        ("1 500", 1500.0),
        ("1,5", 1.5),
        ("1.234,5", 1234.5),
        ("0.125", 0.125),
        ("410.125", 410.125),
        ("5.688E+03", 5688.0),
        ("1.5000", 1.5),
        ("１５００", 1500.0),
        ("1500.0", 1500.0),
        ("4,500원", 4500.0),
        ("￦4,500", 4500.0),
        ("3만 8천 원", 38000.0),
        ("△20", -20.0),
        ("12개", 12.0),
    ] {
        assert_eq!(answer::number(typed), Ok(expected), "{typed}");
    }
}

#[test]
fn a_number_that_is_unclear_gets_a_message() {
    assert_eq!(answer::number("1.500").unwrap_err(), "1.500 can be read two ways. Write 1500 or 1.5.");
    for typed in ["about 20", "1,50,0", "20%", "1.5k", "NaN", "inf", "-"] {
        assert!(answer::number(typed).unwrap_err().contains("is not a number"), "{typed}");
    }
}

#[test]
fn a_table_is_the_same_however_it_was_copied() {
    for text in [
        "Pots\t1500\t-20\nPans\t0\t7.5",
        "Pots\t$1,500\t−20\r\nPans\t0\t7.5\r\n",
        "Sales by month\t\t\n\nCategory\tJan\tFeb\nPots\t1,500\t(20)\n\t\t\nPans\t0\t7.5\n",
        "february\tNAME\tjanuary_sales\n-20\tPots\t1500\n7.5\tPans\t0",
        "name\tfeb_sales\tsales_jan\nPots\t-20\t1500\nPans\t7.5\t0",
        "\tPots\t1500\t-20\t\n\tPans\t0\t7.5\t",
        "name,january,february\nPots,\"1,500\",-20\nPans,0,7.5",
        "Pots\t1500\t-20\rPans\t0\t7.5\r",
        "Name  January  February\nPots     1500       -20\nPans        0       7.5\n",
        "Pots;1500,0;-20\nPans;0;7,5",
        "| Name | January | February |\n|---|---:|---:|\n| Pots | 1,500 | -20 |\n| Pans | 0 | 7.5 |",
        "```\n| Name | January | February |\n|---|---|---|\n| **Pots** | **1,500** | -20 |\n| Pans | 0 | 7.5 |\n```\n",
        "매출\t\t(단위: 원)\n품목\t1월\t2월\nPots\t1,500원\t△20\nPans\t0원\t7.5",
        "product_id,name,jan,feb,remark\n1,Pots,1500,-20,new\n2,Pans,0,7.5,",
    ] {
        assert_eq!(check(text).as_deref(), Ok("Pots|1500|-20 / Pans|0|7.5"), "{text:?}");
    }
}

#[test]
fn a_total_row_is_not_added_up_again() {
    let table =
        paste::into_table(&columns(), &Value::Null, (0, 0), "Pots\t1,500\t-20\nPans\t1\t7.5\nTotal:\t1501\t-12.5");
    assert_eq!(answer::sums(&columns(), &table.unwrap()), "Sums: January 1501 · February -12.5");
}

#[test]
fn a_column_goes_where_it_is_pasted_and_keeps_the_rest() {
    let names = paste::into_table(&columns(), &Value::Null, (0, 0), "Pots\nPans").unwrap();
    let table = paste::into_table(&columns(), &names, (0, 2), "1,500\n2,000\n").unwrap();
    assert_eq!(answer::rows(&columns(), &table), [["Pots", "", "1,500"], ["Pans", "", "2,000"]]);
    let with_gaps = paste::into_table(&columns(), &names, (0, 1), "-\n\n800").unwrap();
    assert_eq!(answer::rows(&columns(), &with_gaps), [["Pots", "-", ""], ["Pans", "", ""], ["", "800", ""]]);
}

#[test]
fn a_paste_that_does_not_fit_changes_nothing_and_says_why() {
    assert!(
        check("1\tPots\t2\t3\n2\tPans\t4\t5").unwrap_err().starts_with("You pasted 4 columns, and there is room for 3")
    );
    assert!(check("Category\tFeb\tJan\nPots\t1\t2").unwrap_err().contains("another order"));
    assert!(check(&"Pots\t1\t2\n".repeat(100_000)).unwrap_err().contains("at most 200 rows"));
}

#[test]
fn no_mangled_paste_panics_and_every_written_number_reads_back() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let text = mangle(&mut random, "Title\n| Name | Jan;Feb,\"x\"\t1\nPots\t$1,500\t−20\n");
        let place = (random.usize(..3), random.usize(..3));
        let pasted = paste::into_table(&columns(), &Value::Null, place, &String::from_utf8_lossy(&text));
        assert!(pasted.is_err() || pasted.unwrap().is_array());
        let number = f64::from(random.i32(..)) / 100.0;
        assert_eq!(answer::number(&answer::spell(number)), Ok(number));
    }
}

#[test]
fn an_answer_is_the_same_however_its_accents_and_syllables_are_encoded() {
    let spellings = ["Caf\u{e9} \u{c11c}", "CAFE\u{301}  \u{1109}\u{1165}"];
    for (typed, expected) in [(0, 1), (1, 0)] {
        assert!(answer::matches(spellings[typed], &spellings[expected].into(), 0.0));
    }
    assert!(!answer::matches("Cafe \u{c11c}", &spellings[0].into(), 0.0));

    let columns = ["Name", spellings[0]].map(|name| Column { name: name.into(), is_number: name != "Name" });
    let table = paste::into_table(&columns, &Value::Null, (0, 0), &format!("{}\tName\n5\tTea", spellings[1]));
    assert_eq!(table.map(|table| answer::rows(&columns, &table)), Ok(vec![vec!["Tea".into(), "5".into()]]));
}

const LESSON: &str = r#"# Sales

```lab shop
tools = ["run_sql"]
```

```question sales
type = "table"
ask = "Sales?"
columns = [{ name = "Name" }, { name = "Sales", type = "number" }]
```
"#;

#[test]
fn a_total_in_any_language_costs_no_marks_and_a_row_named_sum_counts() {
    let lesson = Lesson::read(LESSON).unwrap();
    let question = lesson.question("sales").unwrap();
    let mut key = key::read("[answer.sales]\nsql = 'SELECT 1'", &lesson).unwrap().remove(0);
    let result = r#"{"columns": ["a", "b"], "rows": [["Kim", 4500], ["Lee", 500], ["Sum", 1000]]}"#;
    key.learn(question, &json::parse(result).unwrap()).unwrap();
    let pasted = |text: &str| paste::into_table(&question.columns, &Value::Null, (0, 0), text).unwrap();
    for total in ["합계\t6,000원", "총 계\t6000", "\t6000", "Total\t5999", "합계\t6000\n평균\t2000", "합계\t", ""]
    {
        let given = pasted(&format!("Kim\t4,500원\nLee\t500\nSum\t1000\n{total}"));
        assert_eq!(key.differences(question, &given), [""; 0], "{total}");
        assert_eq!(answer::sums(&question.columns, &given), "Sums: Sales 6000", "{total}");
        assert_eq!(answer::faults(question, &given), [""; 0], "{total}");
    }
    let wrong = pasted("Kim\t4500\nLee\t500\nSum\t900\nPark\t5900");
    assert_eq!(key.differences(question, &wrong), ["Expected Sum, 1000; got Sum, 900.", "Extra row: Park, 5900."]);
}

#[test]
fn a_quarter_above_its_months_is_not_added_to_them() {
    let lesson = Lesson::read(LESSON).unwrap();
    let columns = &lesson.question("sales").unwrap().columns;
    let given = paste::into_table(columns, &Value::Null, (0, 0), "1분기\t610\n1월\t100\n2월\t200\n3월\t310").unwrap();
    assert_eq!(answer::sums(columns, &given), "Sums: Sales 610");
}

#[test]
fn cells_follow_a_column_that_is_renamed_moved_or_removed() {
    let named =
        |names: &[&str]| Vec::from_iter(names.iter().map(|name| Column { name: name.to_string(), is_number: false }));
    let typed = table::with_cell(&columns(), &Value::Null, (0, 2), "7");
    let typed = table::with_cell(&columns(), &typed, (0, 0), "Pots");
    for (names, expected) in [
        (&["Name", "January", "Feb"][..], &["Pots", "", "7"][..]),
        (&["품목", "1월", "2월"], &["Pots", "", "7"]),
        (&["February", "Name", "January"], &["7", "Pots", ""]),
        (&["Rank", "Name", "January", "Feb"], &["", "Pots", "", "7"]),
        (&["Name", "January", "New", "February"], &["Pots", "", "", "7"]),
    ] {
        assert_eq!(answer::rows(&named(names), &typed), [expected], "{names:?}");
        let edited = table::with_cell(&named(names), &typed, (1, 0), "more");
        assert_eq!(answer::rows(&named(names), &edited)[0], expected, "{names:?}");
    }

    let fewer = named(&["Name", "January"]);
    let edited = table::with_cell(&fewer, &typed, (0, 1), "3");
    assert_eq!(table::leftovers(&fewer, &edited), "You typed this in a column that is gone: February 7");
    assert_eq!(answer::rows(&columns(), &edited), [["Pots", "3", "7"]]);

    // Rows were once stored with only their filled cells, in the order of typing.
    let stored = json::parse(r#"[{"Feb": "7", "Name": "Pots", "January": "1"}]"#).unwrap();
    assert_eq!(answer::rows(&columns(), &stored), [["Pots", "1", "7"]]);
}

#[test]
fn a_header_of_years_is_no_row_of_data() {
    let columns = ["지역", "2023", "2024"].map(|name| Column { name: name.into(), is_number: name != "지역" });
    for text in ["지역\t2023\t2024\n서울\t5\t7", "시도별\t2023\t2024\n서울\t5\t7", "지역\t2024\t2023\n서울\t7\t5"]
    {
        let table = paste::into_table(&columns, &Value::Null, (0, 0), text).unwrap();
        assert_eq!(answer::rows(&columns, &table), [["서울", "5", "7"]], "{text}");
    }
}

#[test]
fn full_width_letters_and_digits_are_the_same_answer() {
    assert!(answer::matches("Ａ１반", &"a1반".into(), 0.0));
}
