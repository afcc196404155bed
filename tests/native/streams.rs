//! Bytes to replies, in every protocol.

use crate::support::*;
use fastrand::Rng;
use glassloop::json::{self, Json, Value};
use glassloop::protocol::{Cause, Content, Decoder, Key, Usage};
use serde_json::json;

/// Every recorded reply, with its protocol and status.
fn bodies() -> Vec<(String, u16, String)> {
    let replies = |(_, case): (String, Value)| {
        let reply =
            |reply: &Value| (case["protocol"].plain(), reply["status"].as_u64().unwrap() as u16, reply["body"].plain());
        case["replies"].items().iter().map(reply).collect::<Vec<_>>()
    };
    wire_cases().into_iter().flat_map(replies).collect()
}

fn outcome(protocol: &str, status: u16, chunks: &[&[u8]]) -> Result<(Content, Value), (Cause, String)> {
    decode(protocol, status, "", chunks)
        .map(|(content, wire)| (content, wire.object))
        .map_err(|failure| (failure.cause, failure.message))
}

fn chat(deltas: &[Value]) -> Content {
    let events: Vec<Value> = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).collect();
    decode("openai-chat", 200, "", &[sse(&events).as_bytes(), b"data: [DONE]\n\n"]).unwrap().0
}

#[test]
fn any_split_and_any_line_ending_give_the_same_reply() {
    let mut random = Rng::with_seed(1);
    for (protocol, status, body) in bodies() {
        let body = body.replace("\r\n", "\n").replace("The ", "Thé 서울 😀 ");
        let whole = outcome(&protocol, status, &[body.as_bytes()]);
        for ending in ["\n", "\r\n", "\r"] {
            let body = body.replace('\n', ending);
            for longest in [1, 7, 200] {
                let (mut rest, mut chunks) = (body.as_bytes(), Vec::new());
                while !rest.is_empty() {
                    let (chunk, after) = rest.split_at(random.usize(1..=longest).min(rest.len()));
                    chunks.push(chunk);
                    rest = after;
                }
                assert_eq!(outcome(&protocol, status, &chunks), whole);
            }
        }
    }
}

#[test]
fn a_stream_cut_anywhere_gives_the_whole_reply_or_a_retry() {
    for (protocol, status, body) in bodies() {
        let Ok((whole, _)) = outcome(&protocol, status, &[body.as_bytes()]) else { continue };
        for end in (0..body.len()).step_by(23) {
            match outcome(&protocol, status, &[&body.as_bytes()[..end]]) {
                Ok((content, _)) => {
                    assert_eq!((content.text, content.calls), (whole.text.clone(), whole.calls.clone()))
                }
                Err((cause, message)) => assert_eq!(cause, Cause::Dropped, "{message} at {end} of {body}"),
            }
        }
    }
}

#[test]
fn mangled_streams_never_panic_and_leave_a_run_that_can_be_saved_and_sent() {
    let mut random = Rng::with_seed(2);
    let mut replies = 0;
    for (protocol, status, body) in bodies() {
        for round in 0..24 {
            let bytes = if round % 2 == 0 {
                mangle(&mut random, &body)
            } else {
                let mut events: Value =
                    body.lines().filter_map(|line| json::parse(line.strip_prefix("data: ")?).ok()).collect();
                (0..3).for_each(|_| mangle_value(&mut random, &mut events));
                sse(events.items()).into_bytes()
            };
            let protocol = if round < 22 { &protocol } else { PROTOCOLS[random.usize(..4)] };
            let mut run = begin_with(&settings("", protocol));
            request(&mut run);
            match decode(protocol, status, "sk-0123456789", &[&bytes]) {
                Ok((content, wire)) => run.reply(0, content, wire),
                Err(failure) => drop(run.fail(0, failure, 0.5)),
            }
            replies += run.turns().count();
            run_tools(&mut run);
            run.say(0, "Next.").unwrap();
            request(&mut run);
            assert_eq!(glassloop::run::Run::from_file(&run.to_file()).unwrap().log(), run.log());
        }
    }
    assert!(replies > 200);
}

#[test]
fn the_assembled_object_sent_without_streaming_reads_the_same() {
    for (protocol, status, body) in bodies() {
        if let Ok((content, object)) = outcome(&protocol, status, &[body.as_bytes()]) {
            assert_eq!(outcome(&protocol, 200, &[json::pretty(&object).as_bytes()]).unwrap().0, content);
        }
    }
}

#[test]
fn call_fragments_join_however_a_server_labels_them() {
    let part = |index: Value, id: &str, name: &str, arguments: &str| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let (zero, one, none) = (|| json!(0), || json!(1), || json!(null));
    let cases = [
        // Interleaved.
        vec![
            part(zero(), "a", "f", "{\"x\""),
            part(one(), "b", "g", "{"),
            part(zero(), "", "", ":1}"),
            part(one(), "", "", "}"),
        ],
        // The id and the name on every fragment.
        vec![
            part(zero(), "a", "f", "{\"x\""),
            part(zero(), "a", "f", ":1}"),
            part(zero(), "a", "f", ""),
            part(one(), "b", "g", "{}"),
        ],
        // No index, and no id either.
        vec![part(none(), "", "f", "{\"x\""), part(none(), "", "", ":1}"), part(none(), "", "g", "{}")],
        // One id for both.
        vec![part(zero(), "a", "f", "{\"x\":1}"), part(one(), "a", "g", "{}")],
        // A new id on every fragment, and an index that starts high.
        vec![
            part(json!(u64::MAX), "a", "f", "{\"x\""),
            part(json!(u64::MAX), "z", "", ":1}"),
            part(zero(), "b", "g", "{}"),
        ],
    ];
    for deltas in cases {
        let calls: Vec<String> =
            chat(&deltas).calls.iter().map(|call| format!("{}{}", call.name, call.arguments)).collect();
        assert_eq!(calls, ["f{\"x\":1}", "g{}"], "{deltas:?}");
    }
    assert_eq!(chat(&[part(zero(), "", "f", "{}"), part(zero(), "", "f", "{}")]).calls.len(), 2);
}

#[test]
fn reasoning_is_read_in_each_spelling() {
    let thinking = |text| json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]});
    let detail = |text| json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": text}]});
    for (first, second) in [
        (json!({"reasoning": "Hm"}), json!({"reasoning": "m."})),
        (json!({"reasoning_content": "Hm"}), json!({"reasoning_content": "m."})),
        (detail("Hm"), detail("m.")),
        (thinking("Hm"), thinking("m.")),
    ] {
        let content = chat(&[first, second, json!({"content": "Yes"}), json!({"content": "."})]);
        assert_eq!((content.reasoning.as_str(), content.text.as_str()), ("Hmm.", "Yes."));
    }
    let parts = json!({"candidates": [{"content": {"parts": [{"text": "Hmm.", "thought": true}, {"text": "Yes."}]}, "finishReason": "STOP"}]});
    let (content, _) = decode("gemini", 200, "", &[sse(&[parts]).as_bytes()]).unwrap();
    assert_eq!((content.reasoning.as_str(), content.text.as_str()), ("Hmm.", "Yes."));
}

#[test]
fn usage_counts_cached_and_thought_tokens_and_is_absent_when_not_given() {
    let usage = |protocol, body: Value| decode(protocol, 200, "", &[body.to_string().as_bytes()]).unwrap().0.usage;
    let expected = Some(Usage { prompt: 60, completion: 9 });
    let counts = json!({"input_tokens": 10, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 30, "output_tokens": 9});
    assert_eq!(usage("anthropic", json!({"content": [], "usage": counts})), expected);
    let counts = json!({"promptTokenCount": 60, "candidatesTokenCount": 4, "thoughtsTokenCount": 5});
    assert_eq!(usage("gemini", json!([{"candidates": [{"finishReason": "STOP"}], "usageMetadata": counts}])), expected);
    assert_eq!(
        usage("openai-responses", json!({"output": [], "usage": {"input_tokens": 60, "output_tokens": 9}})),
        expected
    );
    assert_eq!(chat(&[json!({"content": "Hi"})]).usage, None);
}

#[test]
fn a_reply_past_the_limit_is_refused_by_name() {
    let chunk = vec![b'x'; 1 << 20];
    let failure = decode("openai-chat", 200, "", &[&chunk[..]; 9]).unwrap_err();
    assert_eq!(failure.message, "One model reply can be at most 8 MB.");
    assert!(!failure.cause.is_retryable());
}

#[test]
fn thinking_between_tags_is_reasoning_and_a_mention_of_them_is_not() {
    for (written, reasoning, text) in [
        ("\n<think>\nHm.\n</think>\n\nYes.", "Hm.", "Yes."),
        ("Hm.\n</think>\n\nYes.", "Hm.", "Yes."),
        ("<think>Hm.", "Hm.", ""),
        ("It ends with </think>.", "", "It ends with </think>."),
        ("So:\n<think>\na\n</think>\nb", "", "So:\n<think>\na\n</think>\nb"),
    ] {
        let content = chat(&[json!({"content": written})]);
        assert_eq!((content.reasoning.as_str(), content.text.as_str()), (reasoning, text));
    }
}

fn arguments_from(protocol: &str, pieces: &[&str]) -> String {
    let (start, end) = match protocol {
        "openai-chat" => (
            json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"name": "f"}}]}}]}),
            json!({"choices": [{"finish_reason": "tool_calls"}]}),
        ),
        "anthropic" => (
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "name": "f"}}),
            json!({"type": "message_stop"}),
        ),
        _ => (
            json!({"type": "response.output_item.added", "item": {"type": "function_call", "name": "f"}}),
            json!({"type": "response.completed"}),
        ),
    };
    let event = |piece: &&str| match protocol {
        "openai-chat" => {
            json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}}]})
        }
        "anthropic" => json!({"type": "content_block_delta", "index": 0, "delta": {"partial_json": piece}}),
        _ => json!({"type": "response.function_call_arguments.delta", "output_index": 0, "delta": piece}),
    };
    let events: Vec<Value> = [start].into_iter().chain(pieces.iter().map(event)).chain([end]).collect();
    decode(protocol, 200, "", &[sse(&events).as_bytes()]).unwrap().0.calls.remove(0).arguments
}

#[test]
fn arguments_read_the_same_whether_each_piece_is_new_or_holds_all_so_far() {
    let mut random = Rng::with_seed(7);
    // Its pieces can look as if they repeated what came before.
    let whole = r#"{"a":{"a":{"a":1}}}"#;
    for protocol in &PROTOCOLS[..3] {
        for _ in 0..100 {
            let ends: Vec<usize> =
                (0..=whole.len()).filter(|end| end % whole.len() == 0 || random.u8(..4) == 0).collect();
            let new: Vec<&str> = ends.windows(2).map(|cut| &whole[cut[0]..cut[1]]).collect();
            let so_far: Vec<&str> = ends.iter().map(|end| &whole[..*end]).collect();
            assert_eq!(arguments_from(protocol, &new), whole, "{new:?}");
            assert_eq!(arguments_from(protocol, &so_far), whole, "{so_far:?}");
        }
        assert_eq!(arguments_from(protocol, &[r#"{"a":"#, r#"{"a":1}"#, "}"]), r#"{"a":{"a":1}}"#);
        assert_eq!(arguments_from(protocol, &[r#"{"a":1}"#, r#"{"b":2}"#]), r#"{"a":1}{"b":2}"#);
    }
}

#[test]
fn what_only_keeps_a_connection_alive_is_no_progress() {
    let mut decoder = Decoder::new(protocol("openai-chat"), 200, Key::default());
    decoder.feed(5, b"data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n");
    for beat in [
        ": ping\n\n",
        ": pi",
        "ng\n\n",
        "\n",
        "data: ping\n\n",
        "event: ping\ndata: {\"type\":\"ping\"}\n\n",
        "data: {\"choices\":[{\"delta\":{\"content\":\"\"}}]}\n\n",
    ] {
        assert!(decoder.feed(9, beat.as_bytes()));
        assert_eq!(decoder.progress_ms(), 5, "{beat}");
    }
    decoder.feed(12, b"data: {\"choi");
    assert_eq!(decoder.progress_ms(), 12);
    assert_eq!(decoder.finish(true).unwrap_err().cause, Cause::Stalled);
}

#[test]
fn responses_text_whose_item_was_never_announced_is_read_once() {
    let piece = |text| json!({"type": "response.output_text.delta", "item_id": "m", "delta": text});
    let item = json!({"type": "message", "id": "m", "content": [{"type": "output_text", "text": "Hello"}]});
    let end = |output| json!({"type": "response.completed", "response": {"output": output}});
    let done = json!({"type": "response.output_item.done", "item": item});
    for ending in [vec![end(json!([]))], vec![end(json!([item]))], vec![done, end(json!([item]))]] {
        let events = [vec![piece("Hel"), piece("lo")], ending].concat();
        assert_eq!(decode("openai-responses", 200, "", &[sse(&events).as_bytes()]).unwrap().0.text, "Hello");
    }
}

#[test]
fn a_legacy_function_call_is_a_call_and_a_missing_call_is_a_failure() {
    use glassloop::protocol::{Call, Cause, Decoder, Key, Protocol};
    let decode = |body: &str| {
        let mut decoder = Decoder::new(Protocol::default(), 200, Key::default());
        decoder.feed(0, body.as_bytes());
        decoder.finish(false).map(|(content, _)| content.calls).map_err(|failure| failure.cause)
    };
    let whole = |message: &str| format!(r#"{{"choices":[{{"message":{message},"finish_reason":"tool_calls"}}]}}"#);
    let event = |choice: &str| format!("data: {{\"choices\":[{choice}]}}\n\n");
    let call = Ok(vec![Call::new("", "now", "{}".into())]);
    assert_eq!(decode(&whole(r#"{"function_call":{"name":"now","arguments":"{}"}}"#)), call);
    let stream = [
        r#"{"delta":{"function_call":{"name":"now","arguments":"{"}}}"#,
        r#"{"delta":{"function_call":{"arguments":"}"}},"finish_reason":"function_call"}"#,
    ];
    assert_eq!(decode(&stream.map(event).concat()), call);
    assert_eq!(decode(&whole(r#"{"content":null}"#)), Err(Cause::MalformedCall));
    assert_eq!(decode(&event(r#"{"delta":{},"finish_reason":"tool_calls"}"#)), Err(Cause::MalformedCall));
    assert_eq!(decode(&whole(r#"{"content":"Hello"}"#)), Ok(vec![]));
}
