//! Any mix of replies, errors, stops and changes, from fixed seeds.

use crate::support::*;
use fastrand::Rng;
use glassloop::protocol::{Call, Cause, Content, Failure, Wire};
use glassloop::run::{Author, Item, Run, State};

fn pick<'a>(random: &mut Rng, options: &[&'a str]) -> &'a str {
    options[random.usize(..options.len())]
}

fn any_reply(random: &mut Rng) -> Content {
    let call = |random: &mut Rng| {
        let id = pick(random, &["", "", "a", "call_1", "functions.calculate:0", &"long".repeat(30)]).to_string();
        let name = pick(random, &["calculate", "calculate", "get_current_time", "act", "no such tool", ""]);
        let finish = r#"{"thought":"t","action":"finish","action_input":"done"}"#;
        Call::new(
            &id,
            name,
            pick(random, &["", "{}", r#"{"expression":"1/0"}"#, r#"{"expression":"2"}"#, "{\"a", "[]", finish]).into(),
        )
    };
    Content {
        text: pick(random, &["", " ", "Hello.", "calculate('1+1')", "calculate(1 +"]).into(),
        calls: (0..random.usize(..4)).map(|_| call(random)).collect(),
        finish: pick(random, &["stop", "tool_calls", "length", "content_filter", ""]).into(),
        ..Content::default()
    }
}

/// One move of a driver or a person. Returns the body, if it was a request.
fn any_move(random: &mut Rng, run: &mut Run, at: u64) -> Option<String> {
    match (run.state(), random.u8(..10)) {
        (_, 0) => run.stop(at, "par"),
        (State::AwaitingReply, 1..4) => {
            let cause = [Cause::Dropped, Cause::Busy, Cause::Refused, Cause::NoCredit][random.usize(..4)];
            run.fail(
                at,
                Failure::new(cause, pick(random, &["tool_choice", "temperature", "tool call id", "no"])),
                random.f64(),
            );
        }
        (State::AwaitingReply, _) => run.reply(at, any_reply(random), Wire::default()),
        (_, 1) => {
            let labs = [
                "",
                "tools = []",
                "call_style = 'text'",
                "call_style = 'react'",
                "max_turns = 2\ntemperature = 0",
                "tool_choice = 'required'\nsystem = 'Hi'",
            ];
            run.configure(at, &settings(pick(random, &labs), pick(random, &PROTOCOLS))).unwrap();
        }
        (State::Answered, _) | (_, 2) => run.say(at, "More.").unwrap(),
        (State::NeedsReply, _) => return run.request(at),
        (State::NeedsResults, 3) => drop(run.edit_call(at, 0, r#"{"expression":"7"}"#)),
        (State::NeedsResults, _) => {
            let jobs = run.jobs(at);
            random.choice(&jobs).inspect(|(position, job)| run.result(at, *position, Author::Program, execute(job)));
        }
        _ => run.resume(at),
    }
    None
}

#[test]
fn every_request_has_a_history_that_can_be_sent_and_is_kept_as_sent() {
    let mut calls_seen = 0;
    for seed in 0..150 {
        let (mut random, mut run, mut bodies) = (Rng::with_seed(seed), begin(""), Vec::new());
        for at in 0..60 {
            if let Some(body) = any_move(&mut random, &mut run, at) {
                let protocol = glassloop::json::to_value(&run.settings().model().protocol);
                calls_seen += sent_calls(protocol.as_str().unwrap(), &body.parse().unwrap()).len();
                bodies.push(body);
            }
        }
        let requests = run.rows().iter().enumerate().filter(|(_, row)| matches!(row.item, Item::Request { .. }));
        assert_eq!(
            requests.map(|(row, _)| run.request_body(row).to_string()).collect::<Vec<_>>(),
            bodies,
            "seed {seed}"
        );
    }
    assert!(calls_seen > 1000);
}

#[test]
fn a_run_saved_at_any_step_resumes_the_same() {
    for seed in 0..30 {
        let (mut kept, mut reopened) = (begin(""), begin(""));
        let (mut first, mut second) = (Rng::with_seed(seed), Rng::with_seed(seed));
        for at in 0..40 {
            reopened = Run::from_file(&reopened.to_file()).unwrap();
            assert_eq!(any_move(&mut first, &mut kept, at), any_move(&mut second, &mut reopened, at), "seed {seed}");
            assert_eq!(kept.state(), reopened.state(), "seed {seed}");
        }
        assert_eq!(kept.to_file(), reopened.to_file(), "seed {seed}");
    }
}

#[test]
fn a_fork_at_any_event_can_go_on() {
    for seed in 0..10 {
        let (mut random, mut run) = (Rng::with_seed(seed), begin(""));
        (0..30).for_each(|at| drop(any_move(&mut random, &mut run, at)));
        for events in 1..=run.log().len() {
            let mut fork = run.fork(99, events, "parent", "").unwrap();
            assert_eq!(fork.log()[..events], run.log()[..events]);
            fork.stop(99, "");
            fork.configure(99, &settings("", "anthropic")).unwrap();
            fork.say(99, "Go on.").unwrap();
            sent_calls("anthropic", &request(&mut fork));
        }
    }
}
