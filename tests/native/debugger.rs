//! Forks, left-out messages, the bill, pasted messages and experiments.

use crate::support::*;
use glassloop::export;
use glassloop::insight::experiment::{Outcome, Plan};
use glassloop::insight::{bill, transcript};
use glassloop::json::Json;
use glassloop::lab::Lab;
use glassloop::protocol::{Cause, Content, Failure, Usage, Wire};
use glassloop::run::{Run, Settings, Spot, State};
use glassloop::tools::ToolResult;
use serde_json::json;

/// Rows: settings, message, request, turn with two calls, request, answer.
fn answered() -> Run {
    let mut run = begin("system = 'Old.'");
    turn(&mut run, calls(&[("calculate", r#"{"expression":"6*7"}"#), ("get_current_time", "{}")]));
    turn(&mut run, text("42."));
    run
}

fn contents(run: &Run) -> Vec<String> {
    run.next_body()["messages"].items().iter().map(|message| message["content"].plain()).collect()
}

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
fn messages_open_from_json_and_as_a_notebook_prints_them() {
    let printed = r#"messages = [{'role': 'system', 'content': "It's\xa0fine"}, {'role': 'user', 'content': 'Go.'},
        ChatCompletionMessage(content=None, refusal=None, role='assistant', annotations=[], tool_calls=[
            ChatCompletionMessageToolCall(id='a', function=Function(arguments='{"expression":"6*7"}', name='calculate'), type='function')]),
        {'role': 'tool', 'tool_call_id': 'a', 'content': '42'}, {'role': 'assistant', 'content': 'Done.'},]"#;
    let run = Run::from_messages(0, printed).unwrap();
    assert_eq!(
        (run.state(), contents(&run)),
        (State::Answered, ["It's\u{a0}fine", "Go.", "", "42", "Done."].map(String::from).to_vec())
    );
    assert_eq!(
        transcript::lines(&Run::from_messages(0, &format!("Out[3]: {}", run.next_body())).unwrap()),
        transcript::lines(&run)
    );
    for (text, cause) in [
        ("hello", "no list"),
        ("[1]", "Message 1 needs"),
        (&printed.replace("'tool_call_id': 'a', ", ""), "no waiting call has"),
        ("[{'role': x}]", "neither JSON"),
    ] {
        assert!(Run::from_messages(0, text).is_err_and(|error| error.contains(cause)), "{text}");
    }
    let mut random = fastrand::Rng::with_seed(10);
    assert!(
        (0..500)
            .filter(|_| Run::from_messages(0, &String::from_utf8_lossy(&mangle(&mut random, printed))).is_ok())
            .count()
            > 5
    );
}

const EXPERIMENT: &str = r#"
model = "ollama:small"
tools = ["calculate"]
temperature = 0
max_turns = 4
questions = ["=1+1", "Hello"]
repeats = 2
[[variant]]
name = "Bare"
tools = []
unset = ["temperature"]
[[variant]]
model = "large:7b"
tool.calculate.description = "Sums."
[[check]]
question = 1
called = "calculate"
arguments = { expression = "6*7" }
answer_contains = "42"
[[check]]
question = 2
no_call = true
"#;

#[test]
fn a_plan_varies_the_lab_and_counts_its_requests() {
    let lab = Lab::from_toml(EXPERIMENT).unwrap();
    assert_eq!(Lab::from_toml(&lab.to_toml().unwrap()).as_ref(), Ok(&lab));
    let plan = Plan::of(&lab).unwrap();
    assert_eq!(plan.cost(), "2 variants × 2 questions × 2 repeats = 8 runs: 8 to 20 requests, and any retries.");
    let [(_, bare), (name, large)] = &plan.variants[..] else { panic!() };
    assert_eq!((bare.tools.len(), &bare.temperature, name.as_str()), (0, &None, "Variant 2"));
    assert_eq!(large.model, Some(glassloop::protocol::Model { name: "large:7b".into(), ..lab.model.clone().unwrap() }));
    assert!(Plan::of(&Lab { repeats: 251, ..lab }).err().unwrap().contains("at most 1000 runs"));
    for (toml, cause) in [
        ("\n[[variant]]\nsistem = ''", "Line 2: In a variant: Unknown setting"),
        ("[[check]]\ncalled = 'x'", "no such tool"),
        ("[[check]]\nquestion = 1", "A check needs"),
    ] {
        assert!(Lab::from_toml(toml).unwrap_err().contains(cause));
    }
}

#[test]
fn checks_score_only_runs_that_ended_and_the_csv_is_inert() {
    let lab = Lab::from_toml(EXPERIMENT).unwrap();
    let (mut wrong, mut down) = (begin(""), begin(""));
    turn(&mut wrong, sum("6*8"));
    turn(&mut wrong, text(" 42 "));
    down.give_up(0, Failure::new(Cause::Unreachable, "Down."));
    let passed = |run: &Run, question| Outcome::of(run, &lab.check, question).passed;
    assert_eq!(
        [passed(&answered(), 0), passed(&answered(), 1), passed(&wrong, 0), passed(&down, 1)],
        [Some(true), Some(false), Some(false), None]
    );

    let mut experiment = Plan::of(&lab).unwrap().start("id".into(), 0);
    for (number, run) in [(0, answered()), (4, wrong)] {
        experiment.trials[number].outcome = Some(Outcome::of(&run, &lab.check, 0));
    }
    let summary = experiment.summary(0, 0);
    assert_eq!(
        (summary.answers, summary.sequences.len(), summary.passed, summary.scored),
        (vec![("42.".into(), 2)], 2, 1, 2)
    );
    assert!(
        experiment
            .to_csv()
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("Bare,'=1+1,1,Answered,42.,calculate + get_current_time,")
    );
}

#[test]
fn markdown_and_curl_keep_a_strangers_text_as_text() {
    let mut run = begin("");
    turn(&mut run, text("```\n<img src=x> ![a](https://a.example/a.png)"));
    assert!(
        export::markdown(&run, "")
            .ends_with("**Assistant**\n\n````text\n```\n<img src=x> ![a](https://a.example/a.png)\n````\n")
    );

    let openai = Lab::from_toml("model = 'openai:m'").unwrap().model.unwrap();
    assert!(export::curl(&openai, &openai.request_url(), &json!({})).contains("Bearer $OPENAI_API_KEY"));
    assert!(!export::curl(&openai, "other.example//api.openai.com/", &json!({})).contains("OPENAI"));
    assert!(export::curl(&openai, "https://other.example/'$(x)", &json!({})).starts_with("curl --no-buffer --globoff --url 'https://other.example/'\\''$(x)' \\\n  --header \"authorization: Bearer $LLM_API_KEY\""));
}

#[test]
fn a_variant_taken_from_a_lab_keeps_every_setting_when_the_lab_changes() {
    let first = Lab::from_toml("python = 'def a(): pass'\nseed = 5\nmodel = 'ollama:a'").unwrap();
    let mut later =
        Lab::from_toml("python = 'def b(): pass'\nmax_tokens = 9\ntools = ['calculate']\nmodel = 'groq:b'").unwrap();
    later.variant.push(first.as_variant("First"));
    assert_eq!(
        Plan::of(&Lab { prompt: "Go.".into(), ..later.clone() }).unwrap().variants[0].1,
        Lab { prompt: "Go.".into(), ..first }
    );
    assert_eq!(Lab::from_toml(&later.to_toml().unwrap()), Ok(later));
}

#[test]
fn runs_differ_if_any_line_of_a_description_does() {
    let lines = |last: &str| transcript::lines(&begin(&format!("[tool.calculate]\ndescription = \"One.\\n{last}\"")));
    assert_eq!(transcript::first_difference(&lines("Always."), &lines("Never.")), Some(0));
}
