//! `web_search`: Wikipedia with no key, or Tavily with one.

use super::BuiltIn;
use crate::json::{Json, Value};
use crate::object;
use crate::protocol::escape;
use crate::words::excerpt;

pub const TOOL: BuiltIn = BuiltIn {
    name: "web_search",
    description: "Search Wikipedia. Gives three articles, each with its title, URL and introduction.",
    parameters: r#"{"query": {"type": "string", "description": "A few words, such as the name of a thing."}}"#,
    example: r#"{"query": "Gyeongbokgung Palace"}"#,
};
pub const WITH_TAVILY: &str = "Search the web with Tavily. Gives three pages, each with its title, URL and an excerpt.";
pub const TAVILY: &str = "https://api.tavily.com/search";

const WIKIPEDIA: &str = "https://en.wikipedia.org/w/api.php?action=query&format=json&formatversion=2&origin=*";
const RESULTS: usize = 3;
/// Long enough for an introduction to say where or what a thing is.
const EXCERPT_CHARACTERS: usize = 900;

pub fn wikipedia_search_url(query: &str) -> String {
    format!("{WIKIPEDIA}&list=search&srlimit={RESULTS}&srsearch={}", escape(query))
}

/// None if nothing was found.
pub fn wikipedia_introductions_url(found: &Value) -> Option<String> {
    let ids: Vec<String> = hits(found).iter().map(|hit| escape(&hit["pageid"].plain())).collect();
    (!ids.is_empty()).then(|| format!("{WIKIPEDIA}&prop=extracts&exintro=1&explaintext=1&pageids={}", ids.join("%7C")))
}

/// In the search's order. An article without an introduction has its search snippet.
pub fn read_wikipedia(found: &Value, introductions: &Value) -> Value {
    let result = |hit: &Value| {
        let page = introductions["query"]["pages"].items().iter().find(|page| page["pageid"] == hit["pageid"]);
        let introduction = page.map(|page| page["extract"].plain()).filter(|text| !text.is_empty());
        let url = format!("https://en.wikipedia.org/wiki/{}", escape(&hit["title"].text().replace(' ', "_")));
        result(&hit["title"], &url, &introduction.unwrap_or_else(|| without_markup(hit["snippet"].text())))
    };
    object! {"source": "Wikipedia", "results": hits(found).iter().map(result).collect::<Value>()}
}

pub fn tavily_body(query: &str) -> String {
    object! {"query": query, "max_results": RESULTS}.to_string()
}

pub fn read_tavily(answer: &Value) -> Value {
    let pages = answer["results"].items().iter().take(RESULTS);
    object! {"source": "Tavily", "results": pages.map(|page| result(&page["title"], page["url"].text(), page["content"].text())).collect::<Value>()}
}

/// Wikipedia reports most errors with status 200.
pub fn check_answer(service: &str, status: u16, answer: &Value) -> Result<(), String> {
    let said = answer["error"]["info"].as_str().or(answer["detail"]["error"].as_str());
    let likely = match status {
        200 if said.is_none() && answer.is_object() => return Ok(()),
        401 => "The key is wrong.",
        429 => "Too many requests. Wait a minute.",
        432 | 433 => "The plan's limit is reached.",
        _ => "Its answer holds no results.",
    };
    Err(format!("{service} failed (HTTP {status}). {}", said.unwrap_or(likely)))
}

fn hits(found: &Value) -> &[Value] {
    let hits = found["query"]["search"].items();
    &hits[..hits.len().min(RESULTS)]
}

fn result(title: &Value, url: &str, text: &str) -> Value {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    object! {"title": title.plain(), "url": url, "excerpt": excerpt(&text, EXCERPT_CHARACTERS)}
}

/// A snippet has spans around the matches, and the five entities that MediaWiki escapes.
fn without_markup(snippet: &str) -> String {
    let text: String =
        snippet.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, after)| after)).collect();
    let entities = [("&quot;", "\""), ("&#039;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    entities.iter().fold(text, |text, (entity, character)| text.replace(entity, character))
}
