//! What each provider's errors mean, and what the loop does next.

use crate::support::*;
use glassloop::protocol::{Cause, Failure, Provider, Quirk, advise};
use glassloop::run::{Item, Recovery, Run, State};
use serde_json::{Value, json};

fn failure(status: u16, body: Value) -> Failure {
    decode("openai-chat", status, "", &[body.to_string().as_bytes()]).unwrap_err()
}

#[test]
fn each_providers_errors_get_their_cause() {
    let error = |fields: Value| json!({"error": fields});
    let cases = [
        (401, error(json!({"message": "Incorrect API key", "code": "invalid_api_key"})), Cause::WrongKey),
        (
            400,
            error(json!({"code": 400, "message": "Bad", "details": [{"reason": "API_KEY_INVALID"}]})),
            Cause::WrongKey,
        ),
        (
            401,
            error(json!({"message": "CORS requests are not allowed for this Organization"})),
            Cause::BrowserForbidden,
        ),
        (429, error(json!({"message": "No", "type": "insufficient_quota"})), Cause::NoCredit),
        (429, error(json!({"message": "No", "code": "credit_balance_exhausted"})), Cause::NoCredit),
        (429, error(json!({"message": "No", "code": "project_spend_limit_exceeded"})), Cause::NoCredit),
        (429, error(json!({"message": "No", "code": "organization_usage_limit_exceeded"})), Cause::NoCredit),
        (
            429,
            error(json!({"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}})),
            Cause::NoCredit,
        ),
        (402, error(json!({"message": "Insufficient Balance"})), Cause::NoCredit),
        (200, error(json!({"message": "Top up", "code": 402})), Cause::NoCredit),
        (429, error(json!({"details": [{"violations": [{"quotaId": "RequestsPerDayPerModel"}]}]})), Cause::DailyQuota),
        (429, error(json!({"message": "Slow", "code": "rate_limit_exceeded"})), Cause::RateLimited),
        (403, error(json!({"message": "Key limit exceeded (total limit)", "code": 403})), Cause::SpendingLimit),
        (429, error(json!({"message": "Over", "type": "budget_exceeded"})), Cause::SpendingLimit),
        (400, error(json!({"message": "Budget has been exceeded! Max budget: 1"})), Cause::SpendingLimit),
        (400, error(json!({"message": "You have reached your specified API usage limits."})), Cause::SpendingLimit),
        (404, error(json!({"message": "No endpoints available matching your data policy"})), Cause::DataPolicy),
        (404, error(json!({"message": "No model", "availability": {"code": "privacy_restricted"}})), Cause::DataPolicy),
        (404, error(json!({"message": "No endpoints found that support tool use."})), Cause::NoTools),
        (400, error(json!({"message": "gemma:2b does not support tools"})), Cause::NoTools),
        (404, error(json!({"message": "No endpoints found for a/b."})), Cause::UnknownModel),
        (401, error(json!({"message": "key not allowed to access model. Tried to access m"})), Cause::ModelNotAllowed),
        (403, error(json!({"message": "No", "type": "key_model_access_denied"})), Cause::ModelNotAllowed),
        (400, error(json!({"message": "The anthropic-workspace-id header is required"})), Cause::NeedsWorkspace),
        (529, error(json!({"type": "overloaded_error"})), Cause::Busy),
        (408, json!({}), Cause::Busy),
        (409, json!({}), Cause::Busy),
        (404, error(json!({"message": "model 'x' not found"})), Cause::UnknownModel),
        (400, json!({"message": "Invalid model: x", "type": "invalid_model"}), Cause::UnknownModel),
        (404, json!({"detail": "Not Found"}), Cause::NotAModel),
        (200, json!({"hello": "world"}), Cause::NotAModel),
        (400, error(json!({"message": "Failed to call a function", "code": "tool_use_failed"})), Cause::MalformedCall),
        (400, error(json!({"code": "tool_use_failed", "failed_generation": "sales per day"})), Cause::MalformedCall),
        (400, error(json!({"message": "Too long", "code": "context_length_exceeded"})), Cause::TooLong),
        (422, json!({"detail": [{"loc": ["body", "stream_options"]}]}), Cause::Refused),
    ];
    for (status, body, cause) in cases {
        assert_eq!(failure(status, body.clone()).cause, cause, "{status} {body}");
    }
}

#[test]
fn retries_back_off_with_jitter_and_then_the_turn_can_be_tried_again() {
    for (jitter, waits) in [(0.0, [375, 750, 1500]), (1.0, [625, 1250, 2500])] {
        let mut run = begin("max_turns = 2");
        turn(&mut run, sum("1+1"));
        let body = run.next_body();
        for expected in waits.map(Recovery::RetryAfterMs).into_iter().chain([Recovery::GiveUp]) {
            assert_eq!(request(&mut run), body);
            assert_eq!(run.fail(0, Failure::new(Cause::Busy, ""), jitter), expected);
        }
        assert_eq!(run.state(), State::Failed);
        run.resume(0);
        assert_eq!(turn(&mut run, text("2")), body);
        assert_eq!(run.state(), State::Answered);
    }
}

#[test]
fn the_servers_own_delay_is_kept_unless_it_is_very_long() {
    let gemini = failure(429, json!({"error": {"details": [{"retryDelay": "12s"}]}}));
    let header = |seconds| failure(429, json!({})).with_retry_after(Some(seconds));
    for (failure, recovery) in [
        (gemini, Recovery::RetryAfterMs(12_000)),
        (header("3"), Recovery::RetryAfterMs(3000)),
        (header("3600"), Recovery::GiveUp),
    ] {
        let mut run = begin("");
        request(&mut run);
        assert_eq!(run.fail(0, failure, 0.0), recovery);
    }
}

#[test]
fn a_refused_setting_is_dropped_once_and_stays_dropped_for_that_model() {
    let lab = "temperature = 0\ntool_choice = 'required'\nparallel_tool_calls = false\nmax_tokens = 50";
    let cases = [
        ("openai-chat", "Unsupported value: 'temperature' does not support 0", "\"temperature\""),
        ("openai-chat", "Use 'max_completion_tokens' instead of 'max_tokens'", "\"max_tokens\""),
        ("openai-chat", "Extra inputs are not permitted: stream_options", "stream_options"),
        ("openai-chat", "Unknown parameter parallel_tool_calls", "parallel_tool_calls"),
        ("openai-chat", "Thinking mode does not support this tool_choice", "tool_choice"),
        ("openai-responses", "Unsupported parameter: 'temperature'", "\"temperature\""),
        ("anthropic", "tool_choice: type \"any\" is not supported", "\"any\""),
        ("gemini", "Temperature is not supported by this model", "\"temperature\""),
    ];
    for (protocol, complaint, setting) in cases {
        let refusal = || failure(400, json!({"error": {"message": complaint}}));
        let mut run = begin_with(&settings(lab, protocol));
        assert!(request(&mut run).to_string().contains(setting));
        assert!(matches!(run.fail(0, refusal(), 0.0), Recovery::Adapt(_)), "{complaint}");
        assert!(!turn(&mut run, text("Hi")).to_string().contains(setting), "{complaint}");
        assert_eq!(run.last_turn().unwrap().1.reply.notes.is_empty(), complaint.contains("tool_choice"));
        run.say(0, "Again").unwrap();
        assert!(!run.next_body().to_string().contains(setting));
        run.configure(
            0,
            &settings(&format!("{lab}\n[model]\nprotocol = '{protocol}'\nbase_url = 'http://other/v1'"), ""),
        )
        .unwrap();
        assert!(run.next_body().to_string().contains(setting));
    }
}

#[test]
fn a_refusal_that_no_change_answers_ends_the_turn() {
    let mut run = begin("");
    request(&mut run);
    assert_eq!(run.fail(0, failure(400, json!({"error": "temperature is wrong"})), 0.0), Recovery::GiveUp);
}

#[test]
fn tools_that_need_reasoning_off_get_it() {
    let mut run = begin("");
    request(&mut run);
    let refusal = failure(
        400,
        json!({"error": {"message": "Function tools are not supported with reasoning", "param": "reasoning_effort"}}),
    );
    assert_eq!(run.fail(0, refusal, 0.0), Recovery::Adapt(Quirk::EffortNone));
    assert_eq!(request(&mut run)["reasoning_effort"], "none");
}

#[test]
fn a_command_to_copy_never_holds_a_strangers_shell_code() {
    let commands = |name| {
        advise(Cause::UnknownModel, &Provider::named("ollama").unwrap().model(name), "https://a.example").commands
    };
    assert_eq!(commands("qwen2.5:3b")[0].1, "ollama pull qwen2.5:3b");
    assert_eq!(commands("x; echo hi"), []);
}

#[test]
fn strict_is_dropped_for_upstage_also_behind_a_gateway() {
    assert!(!request(&mut begin("call_style = 'react'\nmodel = 'upstage:m'")).to_string().contains("strict"));
    let mut run = begin("call_style = 'react'");
    request(&mut run);
    let refusal = failure(400, json!({"error": {"message": "The value 'true' isn't supported yet"}}));
    assert_eq!(run.fail(0, refusal, 0.0), Recovery::Adapt(Quirk::NoStrict));
}

#[test]
fn a_temperature_that_has_no_effect_is_said_once() {
    for (lab, said) in [
        ("model = 'gemini:gemini-4-hydrogen'", [true, false]),
        ("model = 'openrouter:google/gemini-3.8-flash'", [true, false]),
        ("model = 'gemini:gemini-3.5-flash-lite'", [false, false]),
        ("model = 'anthropic:m'", [true, false]),
        ("model = 'deepseek:m'", [true, false]),
        ("model = 'deepseek:m'\ntool_choice = 'required'", [false, true]),
        ("model = 'groq:m'", [false, false]),
    ] {
        for (temperature, said) in [("temperature = 0", said), ("", [false; 2])] {
            let mut run = begin(&format!("{temperature}\n{lab}"));
            turn(&mut run, sum("1"));
            turn(&mut run, text("1"));
            let notes = run.turns().map(|(_, turn)| turn.reply.notes.concat().contains("temperature"));
            assert_eq!(notes.collect::<Vec<_>>(), said, "{temperature} {lab}");
        }
    }
}

/// A whole reply with this text, after some thinking that only its tokens may tell of.
fn ended(protocol: &str, reason: &str, text: &str, thinking: u32) -> Value {
    let tokens = json!({"reasoning_tokens": thinking});
    match protocol {
        "openai-chat" => json!({
            "choices": [{"message": {"content": text}, "finish_reason": reason}],
            "usage": {"completion_tokens_details": tokens},
        }),
        "openai-responses" => json!({
            "status": "incomplete",
            "incomplete_details": {"reason": reason},
            "output": [{"type": "message", "content": [{"text": text}]}],
            "usage": {"output_tokens_details": tokens},
        }),
        "anthropic" => {
            let blocks = [json!({"type": "thinking", "thinking": ""}), json!({"type": "text", "text": text})];
            json!({"content": blocks[usize::from(thinking == 0)..], "stop_reason": reason})
        }
        _ => json!({
            "candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}],
            "usageMetadata": {"thoughtsTokenCount": thinking},
        }),
    }
}

#[test]
fn a_reply_that_was_broken_off_withheld_or_spent_on_thinking_is_no_answer() {
    let cases = [
        ("max_tokens", "", 0, Some(Cause::OutOfTokens)),
        ("MAX_TOKENS", "It is", 398, Some(Cause::OutOfTokens)),
        ("length", "<think>First I", 0, Some(Cause::OutOfTokens)),
        ("model_context_window_exceeded", "", 0, Some(Cause::TooLong)),
        ("content_filter", "It is", 0, Some(Cause::Withheld)),
        ("LANGUAGE", "", 0, Some(Cause::Withheld)),
        ("insufficient_system_resource", "It is", 0, Some(Cause::BrokenOff)),
        ("aborted", "It is", 0, Some(Cause::BrokenOff)),
        ("OTHER", "It is", 0, Some(Cause::BrokenOff)),
        ("MALFORMED_RESPONSE", "", 0, Some(Cause::BrokenOff)),
        ("CONTINUATION", "It is", 0, Some(Cause::BrokenOff)),
        ("UNEXPECTED_TOOL_CALL", "", 0, Some(Cause::MalformedCall)),
        ("length", "It is", 0, None),
        ("a_new_word", "It is", 398, None),
    ];
    for protocol in PROTOCOLS {
        for style in ["native", "text"] {
            for (reason, text, thinking, expected) in cases {
                let mut run = begin_with(&settings(&format!("call_style = '{style}'"), protocol));
                let sent = request(&mut run);
                match decode(protocol, 200, "", &[ended(protocol, reason, text, thinking).to_string().as_bytes()]) {
                    Ok((content, wire)) => run.reply(0, content, wire),
                    Err(failure) => drop(run.fail(0, failure, 0.0)),
                }
                let run = Run::from_file(&run.to_file()).unwrap();
                assert_eq!(run.state() == State::Answered, expected.is_none(), "{protocol} {reason}");
                if let Item::Setback(setback) = &run.rows().last().unwrap().item {
                    assert_eq!(Some(setback.failure.cause), expected, "{protocol} {reason}");
                    assert_eq!(setback.failure.partial, if text.starts_with('<') { "" } else { text });
                    assert!(setback.failure.message.contains(reason));
                    assert_eq!(run.next_body(), sent);
                }
            }
        }
    }
}
