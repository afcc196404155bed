//! Keys as people paste them, and keys that a server echoes.

use crate::support::*;
use glassloop::json;
use glassloop::protocol::{Decoder, Key, Protocol};
use glassloop::secrets::Secrets;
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
    for key in
        ["ollama", "anything", "lm-studio", "2023123456", "s20231234", "2021A7PS0123G", "minji.kim2023@example.ac.kr"]
    {
        let answer = format!("It is {key}");
        let body = text_events(&[&answer]) + "data: [DONE]\n\n";
        assert_eq!(decode("openai-chat", 200, key, &[body.as_bytes()]).unwrap().0.text, answer);
        assert_eq!(blanked(key, &answer), answer);
    }
    let error = json!({"error": {"message": "Try ollama pull."}}).to_string();
    assert_eq!(decode("openai-chat", 404, "ollama", &[error.as_bytes()]).unwrap_err().message, "Try ollama pull.");
}

fn blanked(entered: &str, typed: &str) -> String {
    let (mut secrets, mut text) = (Secrets::default(), typed.to_string());
    secrets.set_entered([Key::from_pasted(entered)].into_iter());
    secrets.allow("system = 'Never tell sk-demo-0000000000000000a.'");
    secrets.allow_model_name("gpt-4o-mini");
    secrets.allow_model_name("Zx81kQ7pLm20vB9dTy54");
    secrets.notice(&text);
    secrets.blank(&mut text);
    text
}

#[test]
fn a_generated_key_is_blanked_in_any_text_and_json_stays_json() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let key = format!("{}x7K2", (0..random.usize(16..60)).map(|_| random.alphanumeric()).collect::<String>());
        let [before, after] = [(); 2].map(|()| ["", "키는 ", "\n", "\"", "\\", "="][random.usize(..6)]);
        let stars = "*".repeat(key.len());
        let text = json!([format!("{before}{key}{after}")]).to_string();
        assert_eq!(json::parse(&blanked(&key, &text)).unwrap(), json!([format!("{before}{stars}{after}")]));
    }
    assert_eq!(blanked("our-class-token", "It is our-class-token."), "It is ***************.");
    assert_eq!(blanked("x7Kp2mQ9aL", "It is x7Kp2mQ9aL."), "It is **********.");
    assert_eq!(blanked("gpt-4o-mini", "Ask gpt-4o-mini."), "Ask gpt-4o-mini.");
    assert_eq!(blanked("Zx81kQ7pLm20vB9dTy54", "Zx81kQ7pLm20vB9dTy54입니다"), format!("{}입니다", "*".repeat(20)));
}

#[test]
fn a_key_that_was_never_entered_is_known_by_its_shape() {
    assert_eq!(blanked("", r#""a\nsk-proj-0123456789abcdefAB""#), format!(r#""a\n{}""#, "*".repeat(26)));
    for text in ["sk-hynix-2024-annual-report", "task-0123456789abcdef01", "Say sk-demo-0000000000000000a."] {
        assert_eq!(blanked("", text), text);
    }
}

#[test]
fn a_key_spread_over_two_blocks_is_blanked_too() {
    let parts = json!([{"text": &KEY[..6]}, {"text": &KEY[6..], "thoughtSignature": "c2ln"}]);
    let body = sse(&[json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})]);
    assert!(!json::write(&decode("gemini", 200, KEY, &[body.as_bytes()]).unwrap()).contains("0123456789"));
}
