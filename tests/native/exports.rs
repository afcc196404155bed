//! A lab as Python, a request as curl, and a run as Markdown.

use crate::support::*;
use glassloop::export;
use glassloop::lab::Lab;
use serde_json::json;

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
