//! Plays each file of `tests/wire-cases`.

use crate::support::*;
use glassloop::json::{Json, Value};
use glassloop::run::{Item, Recovery, State};

fn check(case: &Value) {
    let (protocol, expect) = (case["protocol"].text(), &case["expect"]);
    let lab: String = case["lab"].fields().map(|(key, value)| format!("{key} = {value}\n")).collect();
    let mut run = begin_with(&settings(&lab, protocol));
    let mut bodies = Vec::new();
    while run.state() == State::NeedsReply {
        let replies = case["replies"].items();
        let reply = &replies[bodies.len().min(replies.len() - 1)];
        bodies.push(request(&mut run));
        let bytes = reply["body"].text().as_bytes();
        let cuts: Vec<usize> = [0]
            .into_iter()
            .chain(reply["split_at"].items().iter().map(|at| at.as_u64().unwrap() as usize))
            .chain([bytes.len()])
            .collect();
        let chunks: Vec<&[u8]> = cuts.windows(2).map(|cut| &bytes[cut[0]..cut[1]]).collect();
        match decode(protocol, reply["status"].as_u64().unwrap() as u16, "", &chunks) {
            Ok((content, wire)) => run.reply(0, content, wire),
            Err(failure) => drop(run.fail(0, failure, 0.5)),
        }
        run_tools(&mut run);
    }

    assert_eq!(run.state(), if expect["end"] == "answered" { State::Answered } else { State::Failed });
    assert_eq!(bodies.len(), expect["requests"].as_u64().map_or(case["replies"].items().len(), |count| count as usize));
    let last = bodies.last().unwrap();
    let sent = sent_calls(protocol, last);
    assert_eq!(sent.len(), expect["calls"].items().len());
    assert_eq!(results(&run).len(), sent.len());
    for (sent, wanted) in sent.iter().zip(expect["calls"].items()) {
        assert_eq!(sent.name, wanted["name"]);
        assert_eq!(&sent.arguments, wanted.get("arguments").unwrap_or(&sent.arguments));
        assert!(sent.result.contains(wanted["result_has"].text()), "{sent:?}");
        if let Some(pattern) = expect.get("id_pattern") {
            assert_eq!(pattern, "[A-Za-z0-9]{9}");
            assert!(sent.id.len() == 9 && sent.id.chars().all(|c| c.is_ascii_alphanumeric()));
        }
    }
    expect["replayed"]
        .items()
        .iter()
        .for_each(|text| assert!(last.to_string().contains(text.text()), "{text} in {last}"));
    expect["absent"]
        .items()
        .iter()
        .for_each(|text| assert!(!last.to_string().contains(text.text()), "{text} in {last}"));

    let shown: String = run
        .rows()
        .iter()
        .map(|row| match &row.item {
            Item::Turn(turn) => turn.reply.content.text.clone(),
            Item::Setback(setback) => {
                setback.failure.message.clone()
                    + if let Recovery::Adapt(quirk) = setback.recovery { quirk.remedy() } else { "" }
            }
            _ => String::new(),
        })
        .collect();
    expect["shown"].items().iter().for_each(|text| assert!(shown.contains(text.text()), "{text} in {shown}"));
}

#[test]
fn every_wire_case() {
    for (name, case) in wire_cases() {
        println!("{name}");
        check(&case);
    }
}
