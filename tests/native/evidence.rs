//! Evidence links: the spellings that they must see through, and their score on recorded runs.

use crate::support::*;
use glassloop::insight::evidence::{Link, Sources};
use glassloop::insight::mentions::{self, Meaning};
use glassloop::json::{self, Json};
use glassloop::run::{Item, Run};

/// The values in `answer` after a prompt: those found as they are, those flagged with a "!".
fn linked(prompt: &str, answer: &str) -> String {
    let mut run = Run::default();
    run.say(0, prompt).unwrap();
    let mut sources = Sources::default();
    sources.read_up_to(&run, 1);
    let show = |link: Link| format!("{}{}", if link.is_found { "" } else { "!" }, &answer[link.range]);
    sources.links(1, answer, false).into_iter().map(show).collect::<Vec<_>>().join(" | ")
}

#[test]
fn values_match_however_they_are_written() {
    for (prompt, answer, expected) in [
        ("1500.0", "$1,500, or 1.5k", "1,500 | 1.5"),
        ("1487 and 18.26", "about 1,500, 18.3 and 18, not 18.2 or 1000", "1,500 | 18.3 | 18 | !18.2 | !1000"),
        ("-3.5 C", "−3.5°C", "−3.5"),
        ("-3.5 C", "3.5 degrees below zero", "3.5"),
        ("-3.5 C", "it is 3.5 degrees", "!3.5"),
        ("0.35 and 2,25", "35% and 2.25", "35 | 2.25"),
        ("twelve in March", "12 and 3, from 2-4", "12 | 3 | !2 | !4"),
        (
            "2027-01-03",
            "Jan. 3rd, 2027; 3 January; 03/01/2027; in 2027; January 4.",
            "Jan. 3rd, 2027 | 3 January | 03/01/2027 | 2027 | !January 4",
        ),
        (
            "2027-01-03T15:04:05",
            "3:04 PM, 15:04:05, not 3:04 a.m. or 15:04:06",
            "3:04 PM | 15:04:05 | !3:04 a.m. | !15:04:06",
        ),
        (
            "https://www.A.example/b%20c/",
            "(see http://a.example/b%20c). Not https://a.example/d_(e).",
            "http://a.example/b%20c | !https://a.example/d_(e)",
        ),
        ("weather in seoul, 서울", "The weather in Seoul and Lima, 서울은", "Seoul | 서울은"),
        ("", "1. call_7 and H2O\n2. done", ""),
        ("", "42.", "!42"),
    ] {
        assert_eq!(linked(prompt, answer), expected, "{answer}");
    }
}

#[test]
fn json_punctuation_is_not_part_of_a_number() {
    let text = mentions::unpunctuated(r#"{"rows":[[1,200]],"note":"a\n12 of 3,400"}"#);
    let numbers = mentions::find(&text).into_iter().filter(|found| matches!(found.value, Meaning::Number(_)));
    assert_eq!(numbers.map(|found| &text[found.range]).collect::<Vec<_>>(), ["1", "200", "12", "3,400"]);
}

#[test]
fn mangled_text_never_panics_and_its_values_never_overlap() {
    let mut random = fastrand::Rng::with_seed(9);
    let text =
        r#"On Jan. 3rd, 2027 at 3:04 p.m. −$1,500.25 (35%) é서울 https://a.example/(b) "a\"é" 1e999999999999 2025-02T"#;
    for _ in 0..400 {
        let text = String::from_utf8_lossy(&mangle(&mut random, text)).into_owned();
        assert_eq!(mentions::unpunctuated(&text).len(), text.len());
        assert!(mentions::find(&text).windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        linked(&text, &text);
    }
}

/// `docs/debugger.md` gives these figures. Run with `--nocapture` to see each disagreement.
#[test]
fn score_on_recorded_runs() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/evidence");
    let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    let mut score = std::collections::BTreeMap::<&str, usize>::new();
    for (name, labels) in json::parse(&read("labels.json")).unwrap().fields() {
        let run = Run::from_file(&read(&format!("runs/{name}.run.json"))).unwrap();
        let mut sources = Sources::default();
        sources.read_up_to(&run, run.rows().len());
        let mut count = |what, text: &str| {
            *score.entry(what).or_default() += 1;
            if what.starts_with("wrong") {
                println!("{name}: {what}: {text}");
            }
        };
        count("runs", "");
        for (row, turn) in run
            .rows()
            .iter()
            .enumerate()
            .filter_map(|(row, own)| if let Item::Turn(turn) = &own.item { Some((row, turn)) } else { None })
        {
            let values = |call: &glassloop::protocol::Call| {
                call.sendable_arguments().fields().map(|(_, value)| value.clone()).collect::<Vec<_>>()
            };
            let arguments =
                turn.reply.content.calls.iter().flat_map(values).map(|value| {
                    if value.is_string() { value.plain() } else { mentions::unpunctuated(&value.plain()) }
                });
            for (place, text) in
                [("answer", turn.reply.content.text.clone()), ("arguments", arguments.collect::<Vec<_>>().join(" ; "))]
            {
                let links = sources.links(row, &text, place == "arguments");
                let mut labelled = Vec::new();
                for label in
                    labels.items().iter().filter(|label| label["turn"] == turn.number && label["place"] == place)
                {
                    let wanted = label["text"].text();
                    let is_inside = |c: char| c.is_ascii_digit() || c == ':';
                    let spots = text.match_indices(wanted).map(|(start, _)| start..start + wanted.len());
                    let spot = spots
                        .min_by_key(|spot| {
                            text[..spot.start].ends_with(|c| is_inside(c) || c == '.')
                                || text[spot.end..].starts_with(is_inside)
                        })
                        .unwrap();
                    let overlaps = |link: &&Link| link.range.start < spot.end && spot.start < link.range.end;
                    let (is_found, is_flagged) = (
                        links.iter().filter(overlaps).any(|link| link.is_found),
                        links.iter().filter(overlaps).any(|link| !link.is_found),
                    );
                    match (label["earlier"] == true, is_found) {
                        (true, true) => count("linked", wanted),
                        (true, false) => count("wrong: link missed", wanted),
                        (false, true) => count("wrong: false link", wanted),
                        (false, false) => count("left unlinked", wanted),
                    }
                    match (place == "answer" && label["kind"] != "name", label["earlier"] == true, is_flagged) {
                        (true, false, true) => count("flagged", wanted),
                        (true, false, false) => count("wrong: flag missed", wanted),
                        (true, true, true) => count("wrong: false alarm", wanted),
                        _ => {}
                    }
                    labelled.push(wanted);
                }
                let is_unlabelled = |link: &&Link| {
                    !labelled
                        .iter()
                        .any(|own| own.contains(&text[link.range.clone()]) || text[link.range.clone()].contains(own))
                };
                let alarms = links.iter().filter(|link| place == "answer" && !link.is_found).filter(is_unlabelled);
                alarms.for_each(|link| count("wrong: false alarm", &text[link.range.clone()]));
            }
        }
    }
    assert_eq!(
        Vec::from_iter(score),
        [
            ("flagged", 14),
            ("left unlinked", 30),
            ("linked", 149),
            ("runs", 44),
            ("wrong: false alarm", 3),
            ("wrong: flag missed", 1),
            ("wrong: link missed", 6)
        ]
    );
}
