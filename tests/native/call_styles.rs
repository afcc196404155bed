//! The text and react styles.

use crate::support::*;
use glassloop::json::Json;
use glassloop::run::text_style::{find_calls, spell};
use glassloop::run::{State, react};
use glassloop::tools::ToolSpec;
use serde_json::json;

fn found(text: &str, is_new: bool) -> Vec<String> {
    let tools = [
        ToolSpec::new("clock", "", json!({"zone": {}})),
        ToolSpec::new("query", "", json!({"table": {}, "months": {}})),
    ];
    let calls = find_calls(text, &tools, &|_| is_new);
    calls
        .iter()
        .map(
            |call| if call.fault.is_empty() { format!("{} {}", call.name, call.arguments) } else { call.fault.clone() },
        )
        .collect()
}

fn act(action: &str, input: &str) -> glassloop::protocol::Content {
    calls(&[("act", &json!({"thought": "Hm.", "action": action, "action_input": input}).to_string())])
}

#[test]
fn a_text_round_trip_sends_no_tools_and_returns_the_result_as_a_user_message() {
    let mut run = begin("call_style = 'text'\nsystem = 'Be brief.'\ntool_choice = 'required'");
    let first = turn(&mut run, text("get_current_time(\"Asia/Seoul\")"));
    assert_eq!((first.get("tools"), first.get("tool_choice")), (None, None));
    assert!(
        first["messages"][0]["content"]
            .text()
            .starts_with("Be brief.\n\nYou can use these tools:\n- calculate(expression): ")
    );
    let second = turn(&mut run, text("It is noon, from get_current_time(\"Asia/Seoul\")."));
    let history = json!([{"role": "assistant", "content": "get_current_time(\"Asia/Seoul\")"}, {"role": "user", "content": "Tool result: 12:00:00"}]);
    assert_eq!(second["messages"].items()[2..], *history.items());
    assert_eq!(run.state(), State::Answered);
}

#[test]
fn a_second_call_inside_a_sentence_runs_too() {
    let mut run = begin("call_style = 'text'");
    turn(&mut run, text("I will call calculate('1') first."));
    turn(&mut run, text("With calculate('1') done, I will call calculate('2') next."));
    assert_eq!(results(&run), [r#"{"expression":"1","result":1}"#, r#"{"expression":"2","result":2}"#]);
}

#[test]
fn the_tool_prompt_is_the_labs_to_write() {
    let mut run = begin("call_style = 'text'\ntool_prompt = 'Call clock().'");
    assert_eq!(request(&mut run)["messages"][0]["content"], "Call clock().");
}

#[test]
fn calls_are_read_as_models_write_them() {
    let seoul = r#"clock {"zone":"Asia/Seoul"}"#;
    for text in [
        "clock(\"Asia/Seoul\")",
        "clock( zone = 'Asia/Seoul', )",
        "`clock(“Asia/Seoul”)`",
        "```python\nclock(\"Asia/Seoul\")\n```",
        "Let me look (quickly).\nAction: clock('''Asia/Seoul''').",
        "<tool_call>\n{\"name\": \"clock\", \"arguments\": {\"zone\": \"Asia/Seoul\"}}\n</tool_call>",
        "One moment. <tool_call>clock('Asia/Seoul')</tool_call>",
        "**clock(\"Asia/\\u0053eoul\")**",
    ] {
        assert_eq!(found(text, false), [seoul], "{text}");
    }
    assert_eq!(found("I will call clock(\"Asia/Seoul\") now.", true), [seoul]);
    assert_eq!(found("[clock(), clock('a)\\'b')]", false), ["clock {}", r#"clock {"zone":"a)'b"}"#]);
    assert_eq!(
        found("query('MAU', months=[1, -2.5, (True, None), {'a': .5}])", false),
        [r#"query {"table":"MAU","months":[1,-2.5,[true,null],{"a":0.5}]}"#]
    );
    assert_eq!(found("get_time('x')", false), ["get_time {}"]);
}

#[test]
fn a_tool_whose_name_has_a_hyphen_is_found() {
    let tools = ["time", "get-time"].map(|name| ToolSpec::new(name, "", json!({})));
    let names: Vec<String> =
        find_calls("get-time()\n-time()", &tools, &|_| false).into_iter().map(|call| call.name).collect();
    assert_eq!(names, ["get-time", "time"]);
}

#[test]
fn a_call_in_a_form_that_is_not_read_gets_a_note() {
    let mut run = begin("call_style = 'text'");
    turn(&mut run, text(r#"[TOOL_CALLS][{"name": "calculate", "arguments": {"expression": "1"}}]"#));
    assert!(run.last_turn().unwrap().1.reply.notes[0].ends_with("so nothing ran."));
}

#[test]
fn prose_and_code_are_not_calls() {
    for text in [
        "It is 10:00 (KST).",
        "I used clock(\"x\") for that.",
        "```python\nprint(\"hi\")\n```",
        "- clock(zone): gives the time",
        "myclock(1) is odd",
        "f(x) = 2",
        "Some models write <tool_call> first.",
    ] {
        assert_eq!(found(text, false), [""; 0], "{text}");
    }
}

#[test]
fn anything_but_literals_is_an_error_and_is_never_evaluated() {
    for (text, cause) in [
        ("clock(__import__('os').getcwd())", "must be literals"),
        ("clock(Asia/Seoul)", "must be literals"),
        ("clock('a' + 'b')", "must be literals"),
        ("<tool_call>{\"name\": \"clock\", ", "write it as in Python"),
        ("clock('a", "not closed"),
        ("clock('a', 'b')", "clock takes 1 argument."),
        ("clock('a', zone='b')", "zone is given twice."),
        ("query(table='a', [1])", "positional argument follows"),
        (&format!("clock({}", "[".repeat(9999)), "nested too deeply"),
    ] {
        assert!(found(text, false)[0].contains(cause), "{:?}", found(text, false));
    }
}

#[test]
fn a_spelled_call_reads_back_and_a_mangled_one_never_panics() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..1000 {
        let zone: String = (0..random.usize(..12))
            .map(|_| random.choice("a\"'\\\n\u{1}é😀(), =".chars().collect::<Vec<_>>()).unwrap())
            .collect();
        let arguments = json!({"zone": zone}).to_string();
        let text = spell(&calls(&[("clock", &arguments)]).calls[0]);
        assert_eq!(found(&text, false), [format!("clock {arguments}")]);
        found(&String::from_utf8_lossy(&mangle(&mut random, &text)), random.bool());
    }
}

#[test]
fn react_offers_one_strict_tool_required_on_every_request() {
    let mut run = begin("call_style = 'react'");
    turn(&mut run, act("calculate", "6*7"));
    let body = request(&mut run);
    assert_eq!(
        (&body["tool_choice"], &body["parallel_tool_calls"], body["tools"].items().len()),
        (&json!("required"), &json!(false), 1)
    );
    let tool = &body["tools"][0]["function"];
    assert_eq!((&tool["name"], &tool["strict"]), (&json!("act"), &json!(true)));
    let fields: Vec<&String> = tool["parameters"]["properties"].fields().map(|(name, _)| name).collect();
    assert_eq!(fields, ["thought", "action", "action_input"]);
    assert_eq!(tool["parameters"]["properties"]["action"]["enum"], json!(["calculate", "get_current_time", "finish"]));
    assert_eq!(results(&run), [r#"{"expression":"6*7","result":42}"#]);

    let silent = request(&mut begin("call_style = 'react'\nthought = false"));
    assert_eq!(silent["tools"][0]["function"]["parameters"]["required"], json!(["action", "action_input"]));
}

#[test]
fn only_a_successful_finish_ends_a_react_run_even_on_its_last_turn() {
    let mut run = begin("call_style = 'react'\nmax_turns = 4");
    for (reply, cause) in
        [(act("finish", " "), "blank"), (act("search", "x"), "must be one of"), (sum("1"), "Available tools: act.")]
    {
        turn(&mut run, reply);
        assert!(results(&run).last().unwrap().contains(cause));
        assert_eq!(run.state(), State::NeedsReply);
    }
    turn(&mut run, act("finish", "42"));
    assert_eq!((run.state(), results(&run)[3].as_str()), (State::Answered, r#"{"answer":"42"}"#));
}

#[test]
fn plain_text_in_react_gets_a_reminder_within_the_turn_limit() {
    let mut run = begin("call_style = 'react'\nmax_turns = 2");
    turn(&mut run, text("42"));
    assert_eq!(turn(&mut run, text("42!"))["messages"][2], json!({"role": "user", "content": react::REMINDER}));
    assert_eq!(run.state(), State::TurnLimit);
}
