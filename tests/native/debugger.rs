//! Forks, left-out messages and the bill.

use crate::support::*;
use glassloop::insight::{bill, transcript};
use glassloop::protocol::{Content, Usage, Wire};
use glassloop::run::{Run, Settings, Spot, State};
use glassloop::tools::ToolResult;

#[test]
fn a_fork_ends_with_the_changed_message_and_the_first_difference_is_that_message() {
    let (original, sum) = (answered(), r#"{"expression":"6*7","result":42}"#);
    for (row, call, state, sent) in [
        (0, None, State::NeedsReply, vec!["New", "Go."]),
        (1, None, State::NeedsReply, vec!["Old.", "New"]),
        (3, Some(1), State::NeedsReply, vec!["Old.", "Go.", "", sum, "New"]),
        (5, None, State::Answered, vec!["Old.", "Go.", "", sum, "12:00:00", "New"]),
    ] {
        let fork = Run::from_file(&original.fork_at(9, Spot { row, call }, "New", "id").unwrap().to_file()).unwrap();
        assert_eq!((fork.state(), contents(&fork)), (state, sent.iter().map(|text| text.to_string()).collect()));
        let lines = transcript::lines(&fork);
        let first = &lines[transcript::first_difference(&transcript::lines(&original), &lines).unwrap()];
        assert!(first.text == "New" && first.mark.ends_with("by a person") && fork.is_altered(), "{first:?}");
    }
    let unchanged = original.fork_at(9, Spot { row: 3, call: None }, "", "id").unwrap();
    assert!(unchanged.state() == State::NeedsResults && !unchanged.is_altered());
}

#[test]
fn a_message_by_hand_needs_the_right_role_and_id_and_is_marked_if_it_is_not_the_real_result() {
    let real = || Some(ToolResult::ok("42".into()));
    for (content, is_altered) in [("42", false), ("41", true)] {
        let mut run = begin("");
        request(&mut run);
        run.reply(0, sum("6*7"), Wire::default());
        let id = run.last_turn().unwrap().1.reply.content.calls[0].id.clone();
        for (message, cause) in [
            (["user", &id, "42"], "role \"tool\""),
            (["tool", "", "42"], "needs the call's id"),
            (["tool", "x", "42"], "is not \"x\""),
        ] {
            assert!(run.compose(0, 0, message, real()).unwrap_err().contains(cause));
        }
        run.compose(0, 0, ["tool", &id, content], real()).unwrap();
        assert_eq!((results(&run), run.is_altered()), (vec![content.to_string()], is_altered));
    }
}

#[test]
fn leaving_out_any_messages_gives_a_history_that_can_be_sent() {
    for protocol in PROTOCOLS {
        for chosen in 0..8 {
            let mut run = answered();
            let omitted = [1, 3, 5]
                .into_iter()
                .enumerate()
                .filter(|(bit, _)| chosen >> bit & 1 == 1)
                .map(|(_, row)| run.rows()[row].event)
                .collect();
            run.configure(0, &Settings { omitted, ..settings("", protocol) }).unwrap();
            run.say(0, "Again.").unwrap();
            let body = request(&mut run);
            let is_sent = [
                body.to_string().contains("Go."),
                !sent_calls(protocol, &body).is_empty(),
                body.to_string().contains("42."),
            ];
            assert_eq!(is_sent, [0, 1, 2].map(|bit| chosen >> bit & 1 == 0));
        }
    }
    let mut run = answered();
    run.configure(0, &settings("history = false", "openai-chat")).unwrap();
    run.say(0, "Again.").unwrap();
    turn(&mut run, sum("1"));
    assert_eq!(contents(&run), ["Again.", "", r#"{"expression":"1","result":1}"#]);
}

#[test]
fn the_bill_uses_the_servers_counts_and_labels_an_estimate() {
    let mut run = begin("");
    request(&mut run);
    let wire = Wire { first_token_ms: Some(300), arrivals: vec![(300, 1), (800, 2)], ..Wire::default() };
    run.reply(0, Content { usage: Some(Usage { prompt: 90, completion: 20 }), ..sum("1") }, wire);
    run_tools(&mut run);
    let estimate = turn(&mut run, text("12345678")).to_string().len().div_ceil(4) as u64;
    let figures: Vec<_> = bill::charges(&run)
        .iter()
        .map(|own| (own.total, own.is_estimate, own.first_token_ms, own.tokens_a_second))
        .collect();
    assert_eq!(figures, [(110, false, Some(300), Some(40)), (110 + estimate + 2, true, None, None)]);
}

#[test]
fn runs_differ_if_any_line_of_a_description_does() {
    let lines = |last: &str| transcript::lines(&begin(&format!("[tool.calculate]\ndescription = \"One.\\n{last}\"")));
    assert_eq!(transcript::first_difference(&lines("Always."), &lines("Never.")), Some(0));
}
