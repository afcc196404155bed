//! Addresses, spellings and model lists.

use glassloop::lab::Lab;
use glassloop::protocol::{Key, Model, Protocol, Provider};
use serde_json::json;

fn model(toml: &str) -> Model {
    Lab::from_toml(toml).unwrap().model.unwrap()
}

#[test]
fn a_model_is_found_however_a_lab_names_it() {
    for (toml, url, name) in [
        ("model = 'openai:some-model'", "https://api.openai.com/v1/responses", "some-model"),
        ("[model]\nname = 'ollama:qwen2.5:3b'", "http://localhost:11434/v1/chat/completions", "qwen2.5:3b"),
        (
            "model = 'google:a/../b?c'",
            "https://generativelanguage.googleapis.com/v1beta/models/a%2F..%2Fb%3Fc:streamGenerateContent?alt=sse",
            "a/../b?c",
        ),
        ("[model]\nprotocol = 'anthropic'\nname = 'm'", "https://api.anthropic.com/v1/messages", "m"),
        ("[model]\nprovider = 'DeepSeek'\nname = 'deepseek:m'", "https://api.deepseek.com/chat/completions", "m"),
        (
            "[model]\nprovider = 'ollama'\nname = 'mistral:7b'",
            "http://localhost:11434/v1/chat/completions",
            "mistral:7b",
        ),
        (
            "[model]\nbase_url = 'https://gw.example/v1/'\nname = 'openai:m'",
            "https://gw.example/v1/chat/completions",
            "openai:m",
        ),
        ("[model]\nbase_url = 'https://gw.example/v1/chat/completions'", "https://gw.example/v1/chat/completions", ""),
        ("[model]\nbase_url = 'http://127.0.0.1:11434'", "http://127.0.0.1:11434/v1/chat/completions", ""),
        ("[model]\nbase_url = 'https://gw.example'\nprotocol = 'anthropic'", "https://gw.example/v1/messages", ""),
    ] {
        assert_eq!((model(toml).request_url().as_str(), model(toml).name.as_str()), (url, name));
    }
}

#[test]
fn a_typed_prefix_switches_provider_but_a_local_models_tag_does_not() {
    let ollama = Provider::named("ollama").unwrap().model("");
    assert_eq!(ollama.renamed("anthropic:m"), Provider::named("anthropic").unwrap().model("m"));
    assert_eq!(ollama.renamed("mistral:7b"), Model { name: "mistral:7b".into(), ..ollama.clone() });
}

#[test]
fn a_lab_cannot_pass_its_own_server_off_as_a_hosted_provider() {
    for url in ["https://other.example/v1", "https://api.openai.com.other.example/v1"] {
        assert_eq!(model(&format!("[model]\nprovider = 'openai'\nbase_url = '{url}'")).provider().id, "custom");
    }
}

#[test]
fn only_the_documented_headers_are_sent() {
    let names = |protocol: Protocol, key| {
        protocol.headers(&Key::from_pasted(key)).into_iter().map(|(name, _)| name).collect::<Vec<_>>()
    };
    assert_eq!(names(Protocol::OpenaiChat, ""), [""; 0]);
    assert_eq!(names(Protocol::OpenaiResponses, "k"), ["authorization"]);
    assert_eq!(names(Protocol::Gemini, "k"), ["x-goog-api-key"]);
    assert_eq!(
        names(Protocol::Anthropic, "k"),
        ["anthropic-version", "anthropic-dangerous-direct-browser-access", "x-api-key"]
    );
}

#[test]
fn lists_are_paged_and_leave_out_models_that_cannot_answer() {
    let data = json!({"data": [{"id": "old", "shutdown_date": "2026-12-11"}, {"id": "a", "shutdown_date": "2027-01-14"}], "has_more": true, "last_id": "a"});
    let methods = |method| json!([method]);
    let models = json!({"nextPageToken": "t=", "models": [
        {"name": "models/a", "supportedGenerationMethods": methods("generateContent")},
        {"name": "models/e", "supportedGenerationMethods": methods("embedContent")},
    ]});
    for (provider, page, next) in [
        ("openai", &data, "/models?after=a"),
        ("anthropic", &data, "/models?limit=1000&after_id=a"),
        ("gemini", &models, "/models?pageSize=1000&pageToken=t%3D"),
    ] {
        let provider = Provider::named(provider).unwrap();
        let page = provider.model("").read_list(page, "2027-01-02");
        assert_eq!((page.names, page.next), (vec!["a".to_string()], Some(format!("{}{next}", provider.base_url))));
    }
}
