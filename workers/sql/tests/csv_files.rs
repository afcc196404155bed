use crate::{ask, open, rows};
use serde_json::{Value, json};

const CLEAN: &str = "id,day,product,units,price\n007,2025-01-31,\"Pen, blue\",1200,2.5\n012,2025-02-03,Ink,-20,1234.75\n100,2025-02-14,NA,,3\n";

/// The columns with their types and the rows, or the error.
fn read(text: &str) -> Result<(Value, Value), String> {
    let mut database = open(&[("sales.csv", text.as_bytes())])?;
    Ok((database.tables[0]["columns"].clone(), rows(&mut database, "SELECT * FROM sales")))
}

fn notes(text: &str) -> String {
    open(&[("sales.csv", text.as_bytes())]).unwrap().tables[0]["notes"].to_string()
}

#[test]
fn a_clean_file_gets_types_and_its_ids_keep_their_zeros() {
    let rows = json!([
        ["007", "2025-01-31", "Pen, blue", 1200, 2.5],
        ["012", "2025-02-03", "Ink", -20, 1234.75],
        ["100", "2025-02-14", "NA", null, 3.0]
    ]);
    assert_eq!(read(CLEAN), Ok((json!(["id TEXT", "day TEXT", "product TEXT", "units INTEGER", "price REAL"]), rows)));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_table() {
    let european = "id;day;product;units;price\n007;31.01.2025;Pen, blue;1.200;2,50 €\n012;03.02.2025;Ink;−20;1.234,75 €\n100;14.02.2025;NA;;3,00 €\n";
    let american = "id,day,product,units,price\n007,1/31/2025,\"Pen, blue\",\"1,200\",$2.50\n012,2/3/2025,Ink,(20),\"$1,234.75\"\n100,2/14/2025,NA,N/A,$3\n";
    for variant in [
        european.into(),
        CLEAN.replace("2.5", "２．５"),
        american.into(),
        format!("\u{feff}{}", european.replace('\n', "\r\n")),
        format!("sep=;\n{european}"),
        format!("Sales, first quarter\nExported 2025-04-01\n\n{european}"),
        format!("Sales report,,,,\n,,,,\n{CLEAN}"),
        european.replace(';', "\t"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN
            .replace("2025-01-31", "31 January 2025")
            .replace("2025-02-03", "\"Feb 3, 2025\"")
            .replace("2025-02-14", "14-Feb-25"),
        format!("{CLEAN}Total,,,1180,1240.25\n\nSource: the till\n"),
    ] {
        assert_eq!(read(&variant), read(CLEAN), "{variant}");
    }
}

#[test]
fn an_ambiguous_column_is_kept_as_written_with_a_note_that_names_its_line() {
    for (text, message) in [
        (
            "day,n\r\n\r\n01/02/2025,1\r\n03/04/2025,2",
            "Line 3: the date \"01/02/2025\" in column \"day\" could be day first or month first.",
        ),
        ("a;b\nx;1.234\ny;5.678", "Line 2: \"1.234\" in column \"b\" could be a decimal or a number of thousands."),
    ] {
        let (_, notes) = ask(text, "SELECT 1");
        assert!(notes.contains(message), "{notes}");
    }
    assert_eq!(
        ask("day,n\n01/02/2025,1\n03/04/2025,2", "SELECT min(day), sum(n) FROM t").0,
        json!([["01/02/2025", 3]])
    );
    assert_eq!(ask("a;b\n1;1.230\n2;5.678", "SELECT sum(a), min(b) FROM t").0, json!([[3, "1.230"]]));
}

#[test]
fn what_is_broken_gets_a_message_with_its_line() {
    for (text, message) in [
        ("a,b\n1,x\n2,x,y\n3,z", "Line 3 has 3 cells, but the header on line 1 has 2."),
        ("a,b,c\n1,x,y\n2,x\n3,z,w", "Line 3 has 2 cells"),
        ("a,b\n1,\"x\n2,y\n3,z\n", "Line 2 opens a quote that is never closed."),
        ("1,Pen,2.5\n2,Ink,3", "Line 1 holds values such as \"1\", not column names."),
        ("Who,Result\nname,score\nAda,9\nBo,7", "Line 2 has only words"),
        ("\n \n", "It is empty."),
        ("PK\u{3}\u{4}\0", "save it as \"CSV UTF-8\""),
    ] {
        assert!(
            read(text).is_err_and(|error| error.starts_with("Cannot read sales.csv. ") && error.contains(message)),
            "{text}: {:?}",
            read(text)
        );
    }
}

#[test]
fn what_was_left_out_or_kept_as_text_is_noted() {
    assert!(notes(&format!("Report\n{CLEAN}")).contains("The header is on line 2."));
    assert!(notes(&format!("{CLEAN}Total,,,1,1")).contains("Line 5 (\\\"Total\\\") is left out"));
    assert!(notes("n,day\nx,45688").contains("a spreadsheet's dates"));
    assert!(notes("a,n\nx,1\ny,2\nz,three").contains("because \\\"three\\\" on line 4"));
}

#[test]
fn odd_names_and_long_ids_survive() {
    let (columns, rows) =
        read(",a,A,select,\"x\"\"); DROP\",2024\n0,+821012345678,12345678901234567890,1.2.25,b,5").unwrap();
    assert_eq!(
        columns,
        json!([
            "column_1 INTEGER",
            "a TEXT",
            "A_2 TEXT",
            "\"select\" TEXT",
            "\"x\"\"); DROP\" TEXT",
            "\"2024\" INTEGER"
        ])
    );
    assert_eq!(rows, json!([[0, "+821012345678", "12345678901234567890", "1.2.25", "b", 5]]));
}

#[test]
fn mangled_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = [
        ",", ";", "\"", "\n", "\r", "é", "1.5", "-", "(", "e", "1/2/3", "sep=", "Total", "3만", "△", "오후 ", "2024.1",
        "\n,", "", "", "",
    ];
    let opened = (0..1500).filter(|_| {
        let mut text = CLEAN.to_string();
        for _ in 0..random.usize(1..6) {
            let boundaries: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
            let start = random.usize(..boundaries.len());
            text.replace_range(
                boundaries[start]..boundaries[(start + random.usize(..12)).min(boundaries.len() - 1)],
                pieces[random.usize(..pieces.len())],
            );
        }
        read(&text).is_ok()
    });
    assert!(opened.count() > 100);
}
