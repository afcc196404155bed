//! A student's loop is logged as it is, and its mistakes are named.

use crate::support::*;
use glassloop::json::{Json, Value};
use glassloop::protocol::completion;
use glassloop::run::{Exit, Item, Run, State, Step};
use serde_json::json;

/// A loop after its first request, and the assistant message that it got.
fn after_first_reply(case: &str, lab: &str) -> (Run, Value) {
    let case = wire_cases().into_iter().find(|(name, _)| name == case).unwrap().1;
    let mut run = Run::default();
    run.configure(0, &settings(lab, case["protocol"].text())).unwrap();
    run.log_step(0, Step::Start).unwrap();
    send(&mut run, &[]);
    let (content, wire) =
        decode(case["protocol"].text(), 200, "", &[case["replies"][0]["body"].text().as_bytes()]).unwrap();
    run.reply(0, content, wire);
    let message = completion(&run.last_turn().unwrap().1.reply.content)["choices"][0]["message"].take();
    (run, message)
}

fn send(run: &mut Run, added: &[Value]) -> Value {
    run.create(0, &json!({"messages": ([&[json!({"role": "user", "content": "Go."})], added].concat())})).unwrap();
    run.request(0).map_or(Value::Null, |body| body.parse().unwrap())
}

fn mistakes(run: &Run) -> String {
    let named = run.rows().iter().filter_map(|row| match &row.item {
        Item::Loop(step) => match &**step {
            Step::Create { mistakes, .. } | Step::End { mistakes, .. } => Some(mistakes.join(" ")),
            _ => None,
        },
        _ => None,
    });
    named.collect()
}

fn answers(message: &Value) -> Vec<Value> {
    message["tool_calls"]
        .items()
        .iter()
        .map(|call| json!({"role": "tool", "tool_call_id": call["id"], "content": "42"}))
        .collect()
}

#[test]
fn a_correct_loop_gets_its_signatures_back_in_every_protocol() {
    for (protocol, (case, signature)) in PROTOCOLS.into_iter().zip(crate::history::SIGNED) {
        let (mut run, message) = after_first_reply(case, "");
        assert!(!message.to_string().contains(signature));
        let body = send(&mut run, &[vec![message.clone()], answers(&message)].concat());
        assert!(body.to_string().contains(signature), "{protocol}");
        assert!(sent_calls(protocol, &body)[0].result.contains("42"));
        run.reply(0, text("42."), Default::default());
        run.end_loop(0, Exit::Returned);
        assert_eq!((run.state(), mistakes(&run)), (State::Answered, String::new()));
        assert_eq!(Run::from_file(&run.to_file()).unwrap().state(), State::Answered);
    }
}

#[test]
fn mistakes_are_named_and_sent_as_they_are() {
    let (_, message) = after_first_reply("arguments-as-object", "");
    let without_id = json!({"role": "tool", "content": {"result": 42}});
    for (added, named) in [
        (answers(&message), vec!["assistant message was not saved", "which no saved call has"]),
        (vec![message.clone(), without_id], vec!["lacks its call's id", "not a string", "has no result"]),
    ] {
        let (mut run, _) = after_first_reply("arguments-as-object", "");
        assert_eq!(send(&mut run, &added)["messages"].items()[1..], added);
        named.iter().for_each(|words| assert!(mistakes(&run).contains(words), "{}", mistakes(&run)));
    }
}

#[test]
fn a_loop_that_does_not_stop_is_told_so_and_held_to_the_turn_limit() {
    let (mut run, message) = after_first_reply("call-written-as-plain-text", "max_turns = 2");
    send(&mut run, std::slice::from_ref(&message));
    assert!(mistakes(&run).contains("No stop: the model had already answered"));
    run.reply(0, text("Again."), Default::default());
    assert_eq!((send(&mut run, &[message]), run.state()), (Value::Null, State::TurnLimit));
    assert!(run.say(0, "More.").is_err());
}

#[test]
fn a_loop_that_ends_with_calls_waiting_has_not_answered() {
    let (mut run, _) = after_first_reply("arguments-as-object", "");
    run.end_loop(0, Exit::Returned);
    assert!(run.state() == State::Stopped && mistakes(&run).contains("ended early"));
}
