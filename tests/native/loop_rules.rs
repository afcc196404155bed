//! One test for each rule of the loop. The react style's are in `call_styles`.

use crate::support::*;
use glassloop::json::Json;
use glassloop::protocol::{Call, Cause, Content, Failure, Wire};
use glassloop::run::{Author, Item, Run, State};
use glassloop::tools::ToolResult;
use serde_json::json;

fn notes(run: &Run) -> String {
    run.last_turn().unwrap().1.reply.notes.join(" ")
}

#[test]
fn the_turn_limit_counts_the_answer_runs_the_last_tools_and_can_be_continued() {
    let mut run = begin("max_turns = 2");
    turn(&mut run, sum("1+1"));
    turn(&mut run, sum("2+2"));
    assert_eq!(run.state(), State::TurnLimit);
    assert_eq!(results(&run)[1], r#"{"expression":"2+2","result":4}"#);
    assert_eq!(run.request(0), None);

    run.resume(0);
    turn(&mut run, sum("3+3"));
    assert_eq!(sent_calls("openai-chat", &turn(&mut run, text("6"))).len(), 3);
    assert_eq!(run.state(), State::Answered);
}

#[test]
fn each_user_message_gets_the_whole_turn_limit() {
    let mut run = begin("max_turns = 1");
    turn(&mut run, text("Hello."));
    run.say(0, "And?").unwrap();
    assert_eq!(run.state(), State::NeedsReply);
}

#[test]
fn calls_continue_the_loop_whatever_the_finish_reason_and_no_calls_end_it() {
    let mut run = begin("");
    turn(&mut run, Content { finish: "stop".into(), ..sum("1+1") });
    assert_eq!(run.state(), State::NeedsReply);
    turn(&mut run, Content { finish: "tool_calls".into(), ..text("2") });
    assert_eq!(run.state(), State::Answered);
}

#[test]
fn a_call_cut_by_the_length_limit_gets_an_error_even_if_its_arguments_parse() {
    for finish in ["length", "max_tokens", "max_output_tokens", "MAX_TOKENS"] {
        for arguments in ["", "{}", r#"{"timezone_name": "Asia/"#] {
            let mut run = begin("");
            let reply = calls(&[("calculate", r#"{"expression":"1"}"#), ("get_current_time", arguments)]);
            turn(&mut run, Content { finish: finish.into(), ..reply });
            assert_eq!(
                results(&run),
                [
                    r#"{"expression":"1","result":1}"#,
                    r#"{"error":"Not run: the length limit cut this call short. Make it again."}"#
                ]
            );
            assert_eq!(run.state(), State::NeedsReply);
        }
    }
}

#[test]
fn no_call_of_a_withheld_reply_runs() {
    let mut run = begin("");
    request(&mut run);
    run.reply(
        0,
        Content { finish: "schema_enforcement_failed".into(), ..calls(&[("get_current_time", "{}"); 2]) },
        Wire::default(),
    );
    assert_eq!(run.jobs(0), []);
    assert_eq!(results(&run).len(), 2);
}

#[test]
fn nothing_from_a_dropped_stream_runs_or_is_sent_back() {
    let mut run = begin("");
    let first = request(&mut run);
    run.fail(0, Failure { partial: "Let me".into(), ..Failure::new(Cause::Dropped, "cut") }, 0.5);
    assert_eq!(run.jobs(0), []);
    assert_eq!(request(&mut run), first);
}

#[test]
fn a_forced_choice_holds_for_the_first_request_after_each_user_message() {
    for (choice, sent) in
        [("required", json!("required")), ("calculate", json!({"type": "function", "function": {"name": "calculate"}}))]
    {
        let mut run = begin(&format!("tool_choice = '{choice}'"));
        assert_eq!(request(&mut run)["tool_choice"], sent);
        run.fail(0, Failure::new(Cause::Busy, "busy"), 0.5);
        assert_eq!(turn(&mut run, sum("1+1"))["tool_choice"], sent);
        assert_eq!(turn(&mut run, text("2"))["tool_choice"], "auto");
        run.say(0, "Again.").unwrap();
        assert_eq!(request(&mut run)["tool_choice"], sent);
    }
}

#[test]
fn none_holds_for_every_request() {
    let mut run = begin("tool_choice = 'none'");
    turn(&mut run, sum("1+1"));
    assert!(notes(&run).contains("was ignored"));
    assert_eq!(request(&mut run)["tool_choice"], "none");
}

#[test]
fn calls_start_together_and_results_go_back_in_their_order_with_their_ids() {
    let mut run = begin("");
    request(&mut run);
    let call = |id| Call::new(id, "get_current_time", "{}".into());
    run.reply(0, Content { calls: vec![call("a"), call("b"), call("c")], ..Content::default() }, Wire::default());
    assert_eq!(run.jobs(0).len(), 3);
    for position in [2, 0, 1] {
        assert_eq!(run.state(), State::NeedsResults);
        run.result(0, position, Author::Program, ToolResult::ok(format!("result {position}").into()));
    }
    let sent: Vec<_> = sent_calls("openai-chat", &request(&mut run))
        .into_iter()
        .map(|sent| format!("{} {}", sent.id, sent.result))
        .collect();
    assert_eq!(sent, ["a result 0", "b result 1", "c result 2"]);
}

#[test]
fn a_string_is_sent_as_it_is_and_anything_else_as_json() {
    assert_eq!(ToolResult::ok(json!("Seoul: \"cold\"")).content, "Seoul: \"cold\"");
    assert_eq!(ToolResult::ok(json!({"b": [1, null], "a": "é"})).content, r#"{"b":[1,null],"a":"é"}"#);
    assert_eq!(ToolResult::ok(json!(null)).content, "null");
    assert_eq!(ToolResult::of(Err("It \"broke\".".into())).content, r#"{"error":"It \"broke\"."}"#);
    assert_eq!(ToolResult::timed_out("get_weather", 10.0).content, r#"{"error":"get_weather timed out after 10 s."}"#);
    assert!(ToolResult::ok("x".repeat(256 * 1024 + 1).into()).content.contains("at most 256 KB"));
}

#[test]
fn only_the_labs_tools_run_and_only_on_arguments_that_fit() {
    let cases = [
        (
            "get_weather",
            r#"{"city": "Seoul"}"#,
            "Unknown tool \"get_weather\". Available tools: calculate, get_current_time.",
        ),
        ("rm -rf", "{}", "Unknown tool \"rm -rf\""),
        ("calculate", r#"{"expression": "1"#, "not valid JSON"),
        ("calculate", r#"["1"]"#, "The arguments must be an object, not the list [\"1\"]."),
        ("calculate", "null", "must be an object, not null."),
        ("calculate", r#"{"expression": 42}"#, "The argument \"expression\" must be a string, not the number 42."),
        ("calculate", r#"{"expression": "1", "digits": 2}"#, "Unknown argument \"digits\". Allowed: expression."),
        ("calculate", "{}", "The argument \"expression\" is missing."),
    ];
    for (name, arguments, cause) in cases {
        let mut run = begin("");
        request(&mut run);
        run.reply(0, calls(&[(name, arguments)]), Wire::default());
        assert_eq!(run.jobs(0), []);
        let result: serde_json::Value = sent_calls("openai-chat", &request(&mut run))[0].result.parse().unwrap();
        assert!(result["error"].text().contains(cause), "{result}");
    }
}

#[test]
fn a_tool_switched_off_before_its_call_runs_does_not_run() {
    let mut run = begin("");
    request(&mut run);
    run.reply(0, sum("1"), Wire::default());
    run.configure(0, &settings("tools = []", "openai-chat")).unwrap();
    assert_eq!(run.jobs(0), []);
}

#[test]
fn after_stop_every_call_has_a_result_and_a_late_one_is_ignored() {
    let mut run = begin("");
    request(&mut run);
    run.reply(0, calls(&[("get_current_time", "{}"); 2]), Wire::default());
    run.result(0, 1, Author::Program, ToolResult::ok("early".into()));
    run.stop(0, "");
    run.result(0, 0, Author::Program, ToolResult::ok("late".into()));
    assert_eq!(run.state(), State::Stopped);
    assert_eq!(results(&run), [r#"{"error":"Stopped by the user before this call finished."}"#, "early"]);
    run.resume(0);
    assert_eq!(sent_calls("openai-chat", &request(&mut run)).len(), 2);
}

#[test]
fn an_ignored_setting_and_a_call_written_as_text_are_noted() {
    let cases = [
        ("tool_choice = 'required'", text("42"), "the forced tool_choice was ignored"),
        ("tool_choice = 'get_current_time'", sum("1"), "A call to get_current_time was required"),
        ("parallel_tool_calls = false", calls(&[("get_current_time", ""); 2]), "Parallel calls are off"),
        ("", text(r#"{"name": "calculate", "arguments": {}}"#), "plain text"),
        ("", text("calculate(\"1+1\")"), "plain text"),
        ("", text(" "), "The reply is empty."),
    ];
    for (lab, reply, note) in cases {
        let mut run = begin(lab);
        turn(&mut run, reply);
        assert!(notes(&run).contains(note), "{lab}: {}", notes(&run));
    }
    let mut run = begin("");
    turn(&mut run, text("I used calculate(\"1+1\") and got 2."));
    assert_eq!(notes(&run), "");
}

#[test]
fn too_many_calls_or_turns_are_refused_by_name() {
    let last_failure = |run: &Run| match &run.rows().last().unwrap().item {
        Item::Setback(setback) => setback.failure.message.clone(),
        _ => panic!("no failure"),
    };
    let mut run = begin("max_turns = 500");
    turn(&mut run, calls(&[("get_current_time", ""); 65]));
    assert!(last_failure(&run).contains("at most 64 calls"));

    run.resume(0);
    for _ in 0..500 {
        run.say(0, "x").unwrap();
        run.request(0).unwrap();
        run.reply(0, text("y"), Wire::default());
    }
    run.say(0, "x").unwrap();
    assert_eq!(run.request(0), None);
    assert!(last_failure(&run).contains("at most 500 turns"));
}
