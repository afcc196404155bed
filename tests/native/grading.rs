//! Submissions, answer keys, flags, zips and the CSV.

use crate::support::{begin_with, calls, mangle, request, settings, text};
use glassloop::grading::archive::Archive;
use glassloop::grading::fit::{self, Fit};
use glassloop::grading::sheet::{self, Row};
use glassloop::grading::{audit, key};
use glassloop::json::{self, Value};
use glassloop::lesson::submission::{Attempt, Submission};
use glassloop::lesson::{Lesson, completeness, paste};
use glassloop::object;
use glassloop::run::{Author, Run};
use glassloop::tools::ToolResult;
use std::io::{Cursor, Write};
use std::sync::Arc;

const LESSON: &str = "# Work\n```lesson\nhomework = true\n```\n## One\n```lab shop\ntools = ['run_sql']\n```\n\
    ```question sales\ntype = 'table'\nask = 'Sales?'\ncolumns = [{name = 'Name'}, {name = 'Sum', type = 'number'}]\npoints = 3\n```\n\
    ```question why\nask = 'Why?'\npoints = 2\n```\n## Extra {optional}\n```question more\nask = 'More?'\n```";
const RESULT: &str = r#"{"columns":["name","sum"],"rows":[["Pots",1500.0],["Pans",-20]]}"#;

fn lesson() -> Lesson {
    Lesson::read(LESSON).unwrap()
}

fn run(at: u64, author: Author, result: ToolResult) -> Run {
    let mut run = begin_with(&settings("tools = ['run_sql']", "openai-chat"));
    request(&mut run);
    run.reply(at, calls(&[("run_sql", r#"{"query": "SELECT 1"}"#)]), Default::default());
    run.result(at, 0, Author::Program, result);
    request(&mut run);
    run.stand_in(at, author, text("Done </script><b>"));
    run
}

fn submission(id: &str, table: &str, run: Run) -> Submission {
    let sales = paste::into_table(&lesson().question("sales").unwrap().columns, &Value::Null, (0, 0), table).unwrap();
    let answers =
        object! {"student_name": format!("Student {id}"), "student_id": id, "sales": sales, "why": "Because."};
    let labs = [("shop".to_string(), Arc::new(Attempt { run, ..Attempt::default() }))].into();
    Submission { lesson: "Work".into(), saved: 1, answers, labs }
}

fn honest(id: &str, at: u64) -> Submission {
    submission(id, "Pots\t1500\nPans\t-20", run(at, Author::Model, ToolResult::from_json(RESULT)))
}

fn answer_key() -> Vec<key::Expected> {
    let mut key = key::read("[answer.sales]\nsql = 'SELECT 1'", &lesson()).unwrap();
    key[0].learn(lesson().question("sales").unwrap(), &json::parse(RESULT).unwrap()).unwrap();
    key
}

fn differences(table: &str) -> Vec<String> {
    answer_key()[0]
        .differences(lesson().question("sales").unwrap(), &submission("1", table, Run::default()).answers["sales"])
}

#[test]
fn a_table_is_compared_in_any_order_and_within_the_tolerance() {
    assert!(differences(" pans \t−20.004\nPOTS\t$1,500\nTotal\t1480").is_empty());
    assert!(differences("Pots\t1.500\nPans\t-20").is_empty());
    assert_eq!(differences("Pots\t1500.02\nPans\t-20"), ["Expected Pots, 1500; got Pots, 1500.02."]);
    assert_eq!(differences("Pots\t1500\nPots\t1500"), ["Missing row: Pans, -20.", "Extra row: Pots, 1500."]);
    assert_eq!(differences("Pots\tlots\nPans\t20").len(), 2);
}

#[test]
fn a_fault_in_a_key_names_its_line() {
    let read = |text| key::read(text, &lesson()).err().unwrap();
    assert_eq!(
        read("\n[answer.nope]\nvalue = 1"),
        "Line 2: In \"answer.nope\": The lesson has no question with this id."
    );
    assert_eq!(read("[answer.sales]\nvalue = 1"), "Line 1: In \"answer.sales\": A table needs \"sql\".");
    let swapped = json::parse(r#"{"columns": ["sum", "name"], "rows": [[1, "Pots"]]}"#).unwrap();
    let refusal = answer_key()[0].learn(lesson().question("sales").unwrap(), &swapped).unwrap_err();
    assert_eq!(refusal, "It gives \"Pots\" where a number is asked for.");
    assert!(read("lesson = 'Other'\n[answer]").starts_with("Line 1: This key is for another lesson"));
}

#[test]
fn the_format_check_lists_what_is_missing_and_does_not_judge() {
    let missing = |own: &Submission| {
        completeness::missing(&lesson(), &own.answers, own).into_iter().map(|(_, text)| text).collect::<Vec<_>>()
    };
    let blank = [
        "Your name is missing.",
        "Your student id is missing.",
        "“shop” has not been run.",
        "“Sales?” has no answer.",
        "“Why?” has no answer.",
    ];
    assert_eq!(missing(&Submission::default()), blank);
    let run = || run(1, Author::Model, ToolResult::from_json(RESULT));
    assert!(missing(&submission("1", "Wrong\t1\nAlso\t2", run())).is_empty());
    assert!(
        missing(&submission("1", "Pots\t1\nPans\tlots", run()))[0]
            .starts_with("“Sales?” Row 2, Sum: \"lots\" is not a number")
    );
}

#[test]
fn the_printable_file_opens_again_whole_and_holds_no_markup_of_the_students() {
    let mut own = honest("7", 5);
    json::Json::set(&mut own.answers, "why", "</script><img src=x> <!-- \u{2028}".into());
    let page = own.to_html(&lesson(), "today").unwrap();
    assert_eq!(
        (page.matches("</script>").count(), page.matches("<img").count(), page.matches("<b>").count()),
        (1, 0, 0)
    );
    let read = Submission::read(&page.replace('\n', "\r\n")).unwrap();
    assert_eq!(read.to_json(), own.to_json());
}

#[test]
fn the_kept_sample_opens_and_a_newer_version_is_refused() {
    let sample = std::fs::read_to_string("tests/samples/version-1.submission.html").unwrap();
    let read = Submission::read(&sample).unwrap();
    assert_eq!((&read.answers["category"], read.labs["categories"].run.turns().count()), (&"Kitchen".into(), 4));
    assert!(read.labs["products"].run.settings().lab.own_loop.contains("run_sql(step[\"action_input\"])"));
    let newer = sample.replace("\"version\":1,\"lesson\"", "\"version\":2,\"course\"");
    assert_eq!(
        Submission::read(&newer).err().unwrap(),
        "This file has format version 2, from a newer Glassloop. This one reads up to 1."
    );
    assert!(Submission::read(&sample[..sample.len() - 500]).err().unwrap().starts_with("The file is damaged"));
    assert_eq!(Submission::read("<html>An essay</html>").err().unwrap(), "This is not a Glassloop submission.");
}

#[test]
fn flags_say_who_replied_what_was_edited_and_who_shares_what() {
    let own = [
        honest("1", 1),
        submission("2", "a\t1\nb\t2", run(2, Author::Person, ToolResult::from_json(RESULT))),
        submission("3", "a\t1\nb\t2", run(3, Author::Model, ToolResult::by_person(RESULT))),
        honest("4", 4),
        honest("5", 4),
        honest("6", 6),
        honest(" 6", 7),
    ];
    let mut rows: Vec<Row> = own.iter().map(|own| Row::of("file", own, &lesson())).collect();
    sheet::flag_twins(&mut rows);
    let concerns: Vec<String> = rows.iter().map(|row| row.concerns().join(" ")).collect();
    assert_eq!(concerns, ["", "Not a model", "Edited", "Duplicate", "Duplicate", "Duplicate", "Duplicate"]);
    assert_eq!(rows[3].flags[0].detail, "The same run of “shop” as Student 5 (file).");
}

#[test]
fn a_claim_holds_only_if_the_query_gives_the_same_again() {
    let claim = audit::claims(&honest("1", 1).labs["shop"].run).pop().unwrap();
    assert_eq!(claim.query, "SELECT 1");
    assert!(claim.holds(&object! {"result": RESULT}));
    assert!(!claim.holds(&object! {"result": RESULT.replace("1500", "1501")}));
    assert!(!claim.holds(&object! {"error": "no such table"}));
}

#[test]
fn the_csv_has_the_keys_marks_the_graders_and_no_formula() {
    let wrong = submission("=1+1", "Pots\t1\nPans\t2", run(2, Author::Model, ToolResult::from_json(RESULT)));
    let rows = [
        Row::of("a.html", &honest("1", 1), &lesson()),
        Row::of("b.html", &wrong, &lesson()),
        Row::broken("c.pdf", "It is a PDF.".into()),
    ];
    let mut marks = Value::Null;
    json::Json::set(&mut marks, &rows[0].print, object! {"why": "1,5", "the comment": "@all good"});
    let csv = sheet::to_csv(rows.iter(), &lesson(), &answer_key(), &marks);
    let model = &rows[0].repliers.join("; ");
    let expected = format!(
        "\u{feff}name,student_id,total,out_of,unmarked,sales,why,comment,replies_from,flags,file,problem\n\
         Student 1,1,4.5,5,0,3,1.5,'@all good,{model},,a.html,\n\
         Student =1+1,'=1+1,0,5,1,0,,,{model},,b.html,\n\
         ,,,,,,,,,,c.pdf,It is a PDF.\n"
    );
    assert_eq!(csv, expected);
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_zip_gives_its_files_without_litter_and_never_more_than_it_states() {
    let bytes = zip(&[
        ("Student 1_assignsubmission_file/a.html", &[b'a'; 5000]),
        ("__MACOSX/._a.html", b"x"),
        ("b/.DS_Store", b"x"),
    ]);
    let (mut archive, files) = Archive::open(bytes.clone()).unwrap();
    assert_eq!(files, [(0, "Student 1_assignsubmission_file/a.html".to_string())]);
    assert_eq!(archive.read(0).unwrap().len(), 5000);
    let stating = |size: u32| {
        let mut bytes = bytes.clone();
        while let Some(at) = bytes.windows(4).position(|four| four == 5000u32.to_le_bytes()) {
            bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
        }
        Archive::open(bytes).unwrap().0.read(0).unwrap_err()
    };
    assert!(stating(10).starts_with("It cannot be unpacked"));
    assert_eq!(stating(4_000_000_000), "A submission or a file of recordings can be at most 50 MB.");
}

#[test]
fn no_mangled_submission_key_or_zip_panics() {
    let mut random = fastrand::Rng::with_seed(8);
    let (file, packed) = (honest("1", 1).to_json().unwrap(), zip(&[("a", b"abcabcabc"), ("b", b"x")]));
    let mut opened = 0;
    for _ in 0..1500 {
        let mut value = json::parse(&file).unwrap();
        crate::support::mangle_value(&mut random, &mut value);
        if let Ok(own) = Submission::read(&json::write(&value)) {
            let row = Row::of("file", &own, &lesson());
            sheet::to_csv([&row].into_iter(), &lesson(), &answer_key(), &Value::Null);
            opened += usize::from(own.to_html(&lesson(), "").is_ok());
        }
        key::read(
            &String::from_utf8_lossy(&mangle(&mut random, "lesson = 'Work'\n[answer.why]\nvalue = 1\ntolerance = 2")),
            &lesson(),
        )
        .ok();
        let mut bytes = packed.clone();
        bytes[random.usize(..packed.len())] = random.u8(..);
        if let Ok((mut archive, files)) = Archive::open(bytes) {
            files.iter().for_each(|(position, _)| drop(archive.read(*position)));
        }
    }
    assert!(opened > 100, "only {opened} opened");
}

#[test]
fn a_name_that_is_not_utf_8_is_given_as_its_bytes() {
    let mut bytes = zip(&[("XXXX.html", b"a"), ("민수.html", b"b")]);
    let korean = b"\xb9\xce\xbc\xf6";
    while let Some(at) = bytes.windows(4).position(|four| four == b"XXXX") {
        bytes[at..at + 4].copy_from_slice(korean);
    }
    let (mut archive, files) = Archive::open(bytes).unwrap();
    assert_eq!(archive.legacy_name(0), Some([korean, &b".html"[..]].concat()));
    assert_eq!((archive.legacy_name(1), &*files[1].1), (None, "민수.html"));
    assert_eq!(Row::broken("\u{1109}\u{116e}.html", String::new()).file, "수.html");
}

#[test]
fn a_shared_answer_is_measured_in_characters() {
    let concerns = |characters| {
        let row = |id: &str, at| {
            let mut own = honest(id, at);
            json::Json::set(&mut own.answers, "why", "가".repeat(characters).into());
            Row::of("file", &own, &lesson())
        };
        let mut rows = [row("1", 1), row("2", 2)];
        sheet::flag_twins(&mut rows);
        rows[0].concerns().join(" ")
    };
    assert_eq!([concerns(79), concerns(80)], ["", "Duplicate"]);
}

#[test]
fn of_a_students_files_all_but_the_latest_say_so() {
    let row = |saved| Row::of(&format!("{saved}.html"), &Submission { saved, ..honest("1", saved) }, &lesson());
    let mut rows = [row(2), row(3), row(1)];
    sheet::flag_twins(&mut rows);
    sheet::flag_twins(&mut rows);
    assert_eq!(rows.each_ref().map(|row| row.has(audit::Concern::Resubmitted)), [true, false, true]);
    assert_eq!(
        (rows[0].flags.len(), &*rows[0].flags[0].detail),
        (2, "3.html has the same student id, and was saved later.")
    );
}

#[test]
fn older_marks_attach_and_files_that_differ_only_in_a_run_are_marked_apart() {
    let [mut first, mut second] = [1, 2].map(|at| Row::of("file", &honest("1", at), &lesson()));
    (first.content, second.content) = ("a".into(), "b".into());
    let mut marks = Value::Null;
    json::Json::set(&mut marks, &first.print, object! {"why": "1"});
    json::Json::set(&mut marks, &second.marks_id(), object! {"why": "2"});
    assert_eq!([&first, &second].map(|row| &row.marks(&marks)["why"]), ["1", "2"]);
}

fn sales(change: impl Fn(&str) -> String) -> Lesson {
    Lesson::read(&change(&std::fs::read_to_string("lessons/homework-sales.md").unwrap())).unwrap()
}

fn kept_sample(change: impl Fn(&str) -> String) -> Submission {
    Submission::read(&change(&std::fs::read_to_string("tests/samples/version-1.submission.html").unwrap())).unwrap()
}

#[test]
fn the_lesson_is_the_one_that_most_submissions_fit() {
    let lessons = [
        lesson(),
        sales(|text| text.replace("For each category, give", "Give")),
        sales(str::to_string),
        sales(|text| text.replace("seed = 11", "seed = 12")),
    ];
    let fits = |own: Submission| lessons.each_ref().map(|lesson| Fit::of(&own, lesson));
    let (stray, shipped) = (fits(honest("1", 1)), fits(kept_sample(str::to_string)));
    let reseeded = fits(kept_sample(|text| text.replace("\"seed\":11", "\"seed\":12")));
    assert_eq!(shipped, [Fit::OtherLesson, Fit::OtherWords, Fit::Same, Fit::OtherData]);
    let best = |class: &[[Fit; 4]], current| fit::most_fitting(class.iter().map(|own| &own[..]), current);
    assert_eq!(best(&[stray, shipped, shipped], Some(0)), Some(2));
    assert_eq!(best(&[shipped, reseeded, reseeded], None), Some(3));
    assert_eq!([None, Some(3)].map(|current| best(&[shipped, reseeded], current)), [Some(2), Some(3)]);
    assert_eq!(best(&[[Fit::OtherLesson; 4]], None), None);
}

#[test]
fn the_key_gives_no_mark_to_work_on_another_versions_data() {
    let mark = |lesson: Lesson| {
        let key = key::read("[answer.category]\nvalue = 'Garden'", &lesson).unwrap();
        let row = Row::of("file", &kept_sample(str::to_string), &lesson);
        let block = lesson.blocks().find(|block| block.id() == "category").unwrap();
        (row.mark(block, &key, &Value::Null), row.has(audit::Concern::OtherVersion))
    };
    assert_eq!(mark(sales(str::to_string)), (Some(0.0), false));
    assert_eq!(mark(sales(|text| text.replace("seed = 11", "seed = 12"))), (None, true));
}

#[test]
fn a_real_result_that_was_added_by_hand_is_no_edit() {
    let mut run = begin_with(&settings("tools = ['run_sql']", "openai-chat"));
    request(&mut run);
    run.reply(1, calls(&[("run_sql", r#"{"query": "SELECT 1"}"#)]), Default::default());
    run.result(1, 0, Author::Person, ToolResult::from_json(RESULT));
    assert!(!Row::of("file", &submission("1", "a\t1", run), &lesson()).has(audit::Concern::Edited));
}

#[test]
fn an_id_in_full_width_digits_is_the_same_student() {
    let row = |id, saved| Row::of("file", &Submission { saved, ..honest(id, saved) }, &lesson());
    let mut rows = [row("２０２５", 1), row("2025", 2)];
    sheet::flag_twins(&mut rows);
    assert_eq!(rows[0].student_id(), "2025");
    assert_eq!(rows.each_ref().map(|row| row.has(audit::Concern::Resubmitted)), [true, false]);
}
