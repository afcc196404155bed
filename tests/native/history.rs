//! What each protocol is sent, and what happens to a history when the model or the settings change.

use crate::support::*;
use glassloop::json::{Json, Value};
use glassloop::protocol::{Call, Content, Prompt, Provider, Wire};
use glassloop::run::{Run, Settings};
use glassloop::tools::ToolSpec;
use serde_json::json;

pub const SIGNED: [(&str, &str); 4] = [
    ("no-index-and-extra-content-signature", "MmIzM2E5NTcw"),
    ("responses-reasoning-item-replayed", "gAAAAAZTMw"),
    ("anthropic-thinking-signature-replayed", "NmVlMTY0Mjk2"),
    ("gemini-signature-on-parallel-calls-crlf", "NWQ3MjQzNjI1"),
];

/// A run after the first reply of a wire case and its tools.
fn after(case: &str) -> (Run, String) {
    let case = wire_cases().into_iter().find(|(name, _)| name == case).unwrap().1;
    let protocol = case["protocol"].plain();
    let mut run = begin_with(&settings("", &protocol));
    request(&mut run);
    let (content, wire) = decode(&protocol, 200, "", &[case["replies"][0]["body"].text().as_bytes()]).unwrap();
    run.reply(0, content, wire);
    run_tools(&mut run);
    (run, protocol)
}

fn on(provider: &str, extra: &str) -> Settings {
    settings(&format!("{extra}\nmodel = '{provider}:m'"), "")
}

fn first_body(settings: &Settings) -> Value {
    request(&mut begin_with(settings))
}

#[test]
fn signatures_go_back_where_each_protocol_wants_them() {
    let places = [
        "/messages/1/tool_calls/0/extra_content/google/thought_signature",
        "/input/1/encrypted_content",
        "/messages/1/content/0/signature",
        "/contents/1/parts/0/thoughtSignature",
    ];
    for ((case, signature), place) in SIGNED.into_iter().zip(places) {
        assert!(request(&mut after(case).0).pointer(place).unwrap().text().starts_with(signature), "{case}");
    }
}

#[test]
fn a_conversation_moves_between_any_two_providers_without_the_first_ones_signatures() {
    for (case, signature) in SIGNED {
        for (provider, protocol) in ["groq", "openai", "anthropic", "gemini"].into_iter().zip(PROTOCOLS) {
            let (mut run, _) = after(case);
            run.configure(0, &on(provider, "")).unwrap();
            let body = request(&mut run);
            assert!(sent_calls(protocol, &body)[0].result.contains("42"));
            assert!(!body.to_string().contains(signature));
            if provider == "gemini" {
                assert_eq!(body["contents"][1]["parts"][0]["thoughtSignature"], "skip_thought_signature_validator");
            }
        }
    }
}

#[test]
fn only_anthropic_loses_its_thinking_when_the_system_prompt_or_the_tools_change() {
    for (case, signature) in SIGNED {
        for (change, is_prefix) in
            [("system = 'New.'", true), ("tools = ['calculate']", true), ("max_tokens = 99", false)]
        {
            let (mut run, protocol) = after(case);
            run.configure(0, &settings(change, &protocol)).unwrap();
            let body = request(&mut run);
            assert!(!sent_calls(&protocol, &body).is_empty());
            assert_eq!(
                body.to_string().contains(signature),
                !(is_prefix && protocol == "anthropic"),
                "{case} {change}"
            );
        }
    }
}

#[test]
fn each_protocol_spells_each_choice() {
    let expected = [
        (
            "groq",
            "/tool_choice",
            json!(["auto", "none", "required", {"type": "function", "function": {"name": "calculate"}}]),
        ),
        ("openai", "/tool_choice", json!(["auto", "none", "required", {"type": "function", "name": "calculate"}])),
        (
            "anthropic",
            "/tool_choice",
            json!([{"type": "auto"}, {"type": "none"}, {"type": "any"}, {"type": "tool", "name": "calculate"}]),
        ),
        (
            "gemini",
            "/toolConfig/functionCallingConfig",
            json!([{"mode": "AUTO"}, {"mode": "NONE"}, {"mode": "ANY"}, {"mode": "ANY", "allowedFunctionNames": ["calculate"]}]),
        ),
    ];
    for (provider, place, spellings) in expected {
        for (choice, spelling) in ["auto", "none", "required", "calculate"].into_iter().zip(spellings.items()) {
            assert_eq!(first_body(&on(provider, &format!("tool_choice = '{choice}'"))).pointer(place), Some(spelling));
        }
    }
}

#[test]
fn each_protocol_carries_the_system_prompt_the_limits_and_the_parallel_switch() {
    let lab = "system = 'Be brief.'\ntemperature = 0.7\nmax_tokens = 99\nparallel_tool_calls = false";
    let places = [
        ("groq", ["/messages/0/content", "/temperature", "/max_tokens"]),
        ("openai", ["/instructions", "/temperature", "/max_output_tokens"]),
        (
            "gemini",
            ["/systemInstruction/parts/0/text", "/generationConfig/temperature", "/generationConfig/maxOutputTokens"],
        ),
    ];
    for (provider, places) in places {
        let body = first_body(&on(provider, lab));
        assert_eq!(places.map(|place| body.pointer(place).unwrap().plain()), ["Be brief.", "0.7", "99"]);
        assert!(!first_body(&on(provider, "")).to_string().contains("temperature"));
    }
    let body = first_body(&settings(lab, "anthropic"));
    assert_eq!(["system", "temperature", "max_tokens"].map(|key| body[key].plain()), ["Be brief.", "0.7", "99"]);
    assert_eq!(first_body(&on("groq", lab))["parallel_tool_calls"], false);
    assert_eq!(first_body(&on("openai", lab))["parallel_tool_calls"], false);
    assert_eq!(
        first_body(&on("anthropic", lab))["tool_choice"],
        json!({"type": "auto", "disable_parallel_tool_use": true})
    );
}

#[test]
fn anthropic_itself_is_sent_no_temperature_and_the_timeline_says_so() {
    let mut run = begin_with(&on("anthropic", "temperature = 0"));
    assert_eq!(turn(&mut run, text("Hi")).get("temperature"), None);
    assert!(run.last_turn().unwrap().1.reply.notes[0].contains("without temperature"));
}

#[test]
fn without_tools_no_tool_setting_is_sent() {
    for provider in ["groq", "openai", "anthropic", "gemini"] {
        let body = first_body(&on(provider, "tools = []\ntool_choice = 'required'\nparallel_tool_calls = false"));
        assert!(!body.to_string().contains("tool"), "{body}");
    }
}

#[test]
fn gemini_gets_no_schema_for_a_tool_without_parameters() {
    let model = Provider::named("gemini").unwrap().model("m");
    let prompt = Prompt { tools: vec![ToolSpec::new("now", "The time.", json!({}))], ..Prompt::plain(&model, "Go.") };
    assert_eq!(
        prompt.body()["tools"],
        json!([{"functionDeclarations": [{"name": "now", "description": "The time."}]}])
    );
}

#[test]
fn mistral_gets_short_ids_no_stream_options_and_no_user_straight_after_a_tool() {
    let (mut run, _) = after("plain-anthropic");
    run.configure(0, &on("mistral", "")).unwrap();
    run.say(0, "Thanks.").unwrap();
    let body = request(&mut run);
    assert!(
        sent_calls("openai-chat", &body)
            .iter()
            .all(|sent| sent.id.len() == 9 && sent.id.chars().all(char::is_alphanumeric))
    );
    assert_eq!(body.get("stream_options"), None);
    let roles: Vec<&str> = body["messages"].items().iter().map(|message| message["role"].text()).collect();
    assert_eq!(roles, ["user", "assistant", "tool", "tool", "assistant", "user"]);
}

#[test]
fn local_servers_and_deepseek_get_what_their_rows_say() {
    assert_eq!(first_body(&on("ollama", "tool_choice = 'none'")).get("tools"), None);
    let named = first_body(&on("llamacpp", "tool_choice = 'get_current_time'"));
    assert_eq!((named["tools"].items().len(), &named["tool_choice"]), (1, &json!("required")));

    let mut run = begin_with(&on("deepseek", "tool_choice = 'required'"));
    assert_eq!(turn(&mut run, sum("1"))["thinking"], json!({"type": "disabled"}));
    assert_eq!(request(&mut run)["messages"][1]["reasoning_content"], "");
}

#[test]
fn an_edited_call_runs_and_is_sent_with_its_new_arguments() {
    let mut run = begin("");
    request(&mut run);
    run.reply(
        0,
        Content { calls: vec![Call::new("a", "calculate", "{".into())], ..Content::default() },
        Wire::default(),
    );
    run.edit_call(0, 0, r#"{"expression":"2*4"}"#).unwrap();
    run_tools(&mut run);
    let sent = sent_calls("openai-chat", &request(&mut run)).remove(0);
    assert_eq!(
        (sent.arguments, sent.result.as_str()),
        (json!({"expression": "2*4"}), r#"{"expression":"2*4","result":8}"#)
    );
    assert_eq!(run.last_turn().unwrap().1.reply.content.calls[0].arguments, "{");
}

#[test]
fn an_edited_call_in_the_text_style_is_sent_with_its_new_arguments() {
    for (reply, sent) in [
        ("calculate(\"1+1\")", "calculate(expression=\"2*4\")"),
        ("Let me see.\n```python\ncalculate('1+1')\n```", "Let me see.\ncalculate(expression=\"2*4\")"),
    ] {
        let mut run = begin("call_style = 'text'");
        request(&mut run);
        run.reply(0, text(reply), Wire::default());
        run.edit_call(0, 0, r#"{"expression":"2*4"}"#).unwrap();
        run_tools(&mut run);
        assert_eq!(contents(&run)[2..], [sent, r#"Tool result: {"expression":"2*4","result":8}"#]);
    }
}

#[test]
fn the_next_request_holds_the_calls_that_wait() {
    for protocol in PROTOCOLS {
        let mut run = begin_with(&settings("", protocol));
        request(&mut run);
        run.reply(0, calls(&[("calculate", r#"{"expression":"6*7"}"#), ("get_current_time", "{}")]), Wire::default());
        let (position, job) = run.jobs(0).remove(0);
        run.result(0, position, glassloop::run::Author::Program, execute(&job));
        let sent = sent_calls(protocol, &run.preview(run.settings(), "").unwrap());
        assert!(sent[0].result.contains("42") && sent[1].result.contains("once this call has run"), "{sent:?}");
        run_tools(&mut run);
        assert_eq!(run.preview(run.settings(), "").unwrap(), request(&mut run));
    }
    assert_eq!(Run::default().preview(&settings("loop = 'pass'", "openai-chat"), "Go."), None);
}
