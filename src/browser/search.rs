//! Fetches `web_search`'s results.

use super::http::Request;
use crate::json::{self, Value};
use crate::limits;
use crate::protocol::Key;
use crate::tools::{Fault, ToolResult, search};

/// With an empty key, from Wikipedia.
pub async fn run(query: &str, key: &Key) -> ToolResult {
    if query.trim().is_empty() {
        return ToolResult::error(Fault::Failed, "The query is empty.");
    }
    let outcome = if key.is_empty() { wikipedia(query).await } else { tavily(query, key).await };
    outcome.map_or_else(|reason| ToolResult::error(Fault::Unavailable, &reason), ToolResult::ok)
}

async fn wikipedia(query: &str) -> Result<Value, String> {
    let headers = [("api-user-agent", format!("Glassloop/{}", env!("CARGO_PKG_VERSION")))];
    let get = async |url: &str| {
        answer("Wikipedia", Request { url, headers: &headers, ..Request::default() }, &Key::default()).await
    };
    let found = get(&search::wikipedia_search_url(query)).await?;
    let introductions = match search::wikipedia_introductions_url(&found) {
        Some(url) => get(&url).await.unwrap_or_default(),
        None => Value::Null,
    };
    Ok(search::read_wikipedia(&found, &introductions))
}

async fn tavily(query: &str, key: &Key) -> Result<Value, String> {
    if !key.is_sendable() {
        return Err("The Tavily key holds a character that no key has.".into());
    }
    let (headers, body) = ([("authorization", format!("Bearer {}", key.reveal()))], search::tavily_body(query));
    let request = Request { url: search::TAVILY, headers: &headers, body: Some(&body), has_key: true, is_probe: false };
    Ok(search::read_tavily(&answer("Tavily", request, key).await?))
}

async fn answer(service: &str, request: Request<'_>, key: &Key) -> Result<Value, String> {
    let response = request.send().await.map_err(|_| format!("{service} cannot be reached."))?;
    let mut answer = json::parse(&response.text(limits::REPLY).await?).unwrap_or_default();
    key.blank_value(&mut answer, true);
    search::check_answer(service, response.status(), &answer).map(|()| answer)
}
