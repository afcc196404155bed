//! Keys as people paste them, and keys that a server echoes.

use crate::support::*;
use glassloop::json;
use glassloop::protocol::{Decoder, Key, Protocol};
use serde_json::json;

const KEY: &str = "sk-test/0123456789abcdef";

fn text_events(pieces: &[&str]) -> String {
    sse(&pieces.iter().map(|piece| json!({"choices": [{"delta": {"content": piece}}]})).collect::<Vec<_>>())
}

#[test]
fn a_pasted_key_loses_its_wrapping() {
    for pasted in [
        " sk-a=\n",
        "\"sk-a=\"",
        "'sk-a=',",
        "“sk-a=”",
        "Bearer sk-a=",
        "export OPENAI_API_KEY=\"sk-a=\"",
        "api_key = 'sk-a='",
        "sk-\n a=",
    ] {
        assert_eq!(Key::from_pasted(pasted).reveal(), "sk-a=", "{pasted}");
    }
}

#[test]
fn an_echoed_key_is_blanked_wherever_and_however_it_comes() {
    let error = json!({"error": {"message": format!("Wrong key {KEY}.")}}).to_string();
    let cases = [
        (401, error.clone()),
        (401, error.replace('/', "\\/")),
        (200, format!("data: {}\n\n", error.replace('/', "\\/"))),
        (500, format!("<title>{KEY}</title>")),
        (400, format!("{}{KEY}", "x".repeat(980))),
        (200, text_events(&["Your key is ", KEY]) + "data: [DONE]\n\n"),
        (200, text_events(&[&KEY[..6], &KEY[6..]]) + "data: [DONE]\n\n"),
        (200, text_events(&[&KEY[..6], &KEY[6..]])),
        (200, format!(": {KEY}\n\n{}data: [DONE]\n\n", text_events(&["Hi"]))),
    ];
    for (status, body) in cases {
        let chunks: Vec<&[u8]> = body.as_bytes().chunks(5).collect();
        let stored = json::write(&decode("openai-chat", status, KEY, &chunks));
        assert!(!stored.contains("0123456789"), "{stored}");
    }
}

#[test]
fn a_key_is_not_shown_while_it_is_still_arriving() {
    let mut decoder = Decoder::new(Protocol::OpenaiChat, 200, Key::from_pasted(KEY));
    decoder.feed(0, text_events(&["It is ", &KEY[..20]]).as_bytes());
    assert_eq!(decoder.preview().text, "It is ");
}

#[test]
fn a_placeholder_key_does_not_garble_an_answer() {
    let body = text_events(&["Install ollama."]) + "data: [DONE]\n\n";
    assert_eq!(decode("openai-chat", 200, "ollama", &[body.as_bytes()]).unwrap().0.text, "Install ollama.");
}

#[test]
fn a_key_spread_over_two_blocks_is_blanked_too() {
    let parts = json!([{"text": &KEY[..6]}, {"text": &KEY[6..], "thoughtSignature": "c2ln"}]);
    let body = sse(&[json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})]);
    assert!(!json::write(&decode("gemini", 200, KEY, &[body.as_bytes()]).unwrap()).contains("0123456789"));
}
