//! Evidence links: the spellings that they must see through, and their score on recorded runs.

use crate::support::*;
use glassloop::insight::evidence::{Link, Sources};
use glassloop::insight::mentions::{self, Meaning};
use glassloop::json::{self, Json};
use glassloop::run::{Author, Item, Run, Settings, Step};
use glassloop::tools::ToolResult;
use serde_json::json;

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
fn korean_chinese_and_japanese_values_match_too() {
    for (prompt, answer, expected) in [
        ("-3.5 C", "영하 3.5도, 마이너스 3.5, 영상 3.5도", "영하 3.5 | 마이너스 3.5 | !3.5"),
        ("3.5 C", "영하 3.5도", "!영하 3.5"),
        ("-3.5 and 7", "영하 약 3.5도, 영하 약 7도, 약 7도", "영하 약 3.5 | !영하 약 7 | 7"),
        ("-3 and -7", "영하 3~7도", "영하 3 | 7"),
        ("-12", "12% 감소", "12"),
        (
            "17:18:05",
            "오후 5시 18분, 17시 18분 5초, 오후 5:18, 오전 5시 18분",
            "오후 5시 18분 | 17시 18분 5초 | 오후 5:18 | !오전 5시 18분",
        ),
        ("17:30 and 3", "5시 반에 3시간, 午後5時30分, 下午5点半", "5시 반 | 3 | 午後5時30分 | 下午5点半"),
        (
            "2027-01-05",
            "2027년 1월 5일, 1월 5일, 2027. 1. 5., 2027.01.05, 2027年1月5日, 27년 1월, 1월 6일, 2월",
            "2027년 1월 5일 | 1월 5일 | 2027. 1. 5 | 2027.01.05 | 2027年1月5日 | 27년 1월 | !1월 6일",
        ),
        ("2027년 1월 5일 오후 5시", "January 5, 2027 at 17:00", "January 5, 2027 | 17:00"),
        ("1250000 38000", "125만 원, 3만 8천 원, 3.8만, 3만 9천, 125万", "125만 | 3만 8천 | 3.8만 | !3만 9천 | 125万"),
        ("125000000 38500", "1억 2천5백만, 1억 2,500만, 3만 8,500원", "1억 2천5백만 | 1억 2,500만 | 3만 8,500"),
        ("5000 6000 8", "5천 6천, 8조각", "5천 | 6천 | 8"),
        ("35%", "35억, 35퍼센트, 35만큼", "!35억 | 35 | 35"),
        ("125만", "1,250,000 and 125", "1,250,000 | !125"),
        ("9900 -500", "KRW9900, ₩9,900, -₩500, USD12, CS101", "9900 | 9,900 | -₩500 | !12"),
        ("9900 0.35 3 5", "９，９００원 ３５％ ４２ 3，5", "９，９００ | ３５ | !４２ | 3 | 5"),
        ("Seoul https://a.example/b", "Seoul은 https://a.example/b에서", "Seoul | https://a.example/b에서"),
    ] {
        assert_eq!(linked(prompt, answer), expected, "{answer}");
    }
}

/// Answers the run, and gives the numbers among 11, 22, 33 and 44 that the answer may have taken from its request.
fn found_in_answer(run: &mut Run) -> Vec<&'static str> {
    let (answer, sent) = ("11 22 33 44", turn(run, text("Done.")).to_string());
    let (mut sources, row) = (Sources::default(), run.rows().len() - 1);
    sources.read_up_to(run, row);
    let links = sources.links(row, answer, false).into_iter().filter(|link| link.is_found);
    let found: Vec<_> = links.map(|link| &answer[link.range]).collect();
    assert!(found.iter().all(|number| sent.contains(number)), "{found:?} in {sent}");
    found
}

#[test]
fn only_what_the_request_held_is_evidence() {
    let after = |change: &dyn Fn(&mut Settings, &Run)| {
        let mut run = begin("system = 'Rule 11.'");
        turn(&mut run, sum("20+2"));
        turn(&mut run, text("Done."));
        run.say(0, "And 33?").unwrap();
        turn(&mut run, text("Done."));
        let mut settings = (**run.settings()).clone();
        change(&mut settings, &run);
        run.configure(0, &settings).unwrap();
        run.say(0, "And 44?").unwrap();
        found_in_answer(&mut run)
    };
    assert_eq!(after(&|_, _| {}), ["11", "22", "33", "44"]);
    assert_eq!(after(&|settings, _| settings.lab.history = false), ["11", "44"]);
    assert_eq!(
        after(&|settings, run| settings.omitted = vec![run.turns().next().unwrap().0.event]),
        ["11", "33", "44"]
    );
    assert_eq!(after(&|settings, _| settings.lab.system = "No rule.".into()), ["22", "33", "44"]);
}

#[test]
fn in_a_students_loop_only_its_messages_are_evidence() {
    let after = |messages: &dyn Fn(&str) -> json::Value| {
        let mut run = Run::default();
        run.configure(0, &settings("system = 'Rule 11.'", "openai-chat")).unwrap();
        run.log_step(0, Step::Start).unwrap();
        run.create(0, &json!({"messages": [{"role": "user", "content": "And 33?"}]})).unwrap();
        request(&mut run);
        run.reply(0, sum("20+2"), Default::default());
        let call = run.last_turn().unwrap().1.reply.content.calls[0].clone();
        run.log_step(0, Step::Execute { call: call.clone(), result: ToolResult::ok(22.into()).into() }).unwrap();
        run.create(0, &json!({"messages": messages(&call.id)})).unwrap();
        request(&mut run);
        run.reply(0, text("Done."), Default::default());
        let (mut sources, row) = (Sources::default(), run.rows().len() - 1);
        sources.read_up_to(&run, row);
        let label =
            |link: Link| sources.find(row, &link.meaning).next().map_or(String::new(), |(own, _)| own.label.clone());
        sources.links(row, "11 22 33", false).into_iter().map(label).collect::<Vec<_>>()
    };
    assert_eq!(
        after(
            &|id| json!([{"role": "user", "content": "And 33?"}, {"role": "tool", "tool_call_id": id, "content": "22"}])
        ),
        ["", "the result of calculate in turn 1", "a prompt"]
    );
    assert_eq!(after(&|_| json!([{"role": "user", "content": "Go on."}])), ["", "", ""]);
}

#[test]
fn only_the_react_styles_finish_is_no_evidence() {
    let mut native = begin("");
    request(&mut native);
    native.reply(0, calls(&[("finish", "{}")]), Default::default());
    native.result(0, 0, Author::Program, ToolResult::ok(22.into()));
    assert_eq!(found_in_answer(&mut native), ["22"]);

    let mut react = begin("tools = ['calculate']\ncall_style = 'react'");
    turn(&mut react, calls(&[("act", r#"{"thought": "", "action": "finish", "action_input": "22"}"#)]));
    let mut sources = Sources::default();
    sources.read_up_to(&react, react.rows().len());
    assert_eq!(react.state(), glassloop::run::State::Answered);
    assert!(!sources.links(react.rows().len(), "22", false)[0].is_found);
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
    let text = r#"On Jan. 3rd, 2027 at 3:04 p.m. −$1,500.25 (35%) é서울 ３，５００ 1억 2천5백만 오후 5시 18분 2027년 1월 영하 3도 https://a.example/(b) "a\"é" 1e999999999999 2025-02T"#;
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

#[test]
fn quarters_and_the_ends_of_date_ranges_are_no_figures() {
    use glassloop::insight::mentions::{Meaning, find};
    let values = |text: &str| -> Vec<Meaning> {
        find(text).into_iter().map(|own| own.value).filter(|value| !matches!(value, Meaning::Word(_))).collect()
    };
    assert_eq!(values("1분기와 1~2월"), []);
    for text in ["1월 1일~31일", "1월 1일부터 31일까지", "1월 1~31일"] {
        assert!(values(text).iter().all(|value| matches!(value, Meaning::Date(_))), "{text}");
        assert_eq!(values(text).last(), Some(&Meaning::Date(vec![[0, 0, 31]])), "{text}");
    }
    assert!(matches!(values("3~5일 걸립니다")[..], [Meaning::Number(_), Meaning::Number(_)]));
}
