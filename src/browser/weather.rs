//! Fetches Open-Meteo sparingly, because a whole class shares one address and one quota.

use super::{Shelf, http, time};
use crate::json::{self, Json, Value};
use crate::tools::open_meteo::{self, Query, Refusal};
use crate::tools::{Fault, ToolResult, samples};
use crate::{limits, object};
use async_lock::Semaphore;

const CACHE: &str = "weather";
const CACHE_ENTRIES: usize = 100;

/// A call has one request outstanding at a time, so this bounds the requests too.
pub static QUEUE: Semaphore = Semaphore::new(open_meteo::MAX_OUTSTANDING);

pub async fn run(tool: &str, city: &str, use_samples: bool) -> ToolResult {
    match Query::new(city) {
        Ok(query) if use_samples => samples::result(tool, &query),
        Ok(query) => look_up(tool, &query).await.unwrap_or_else(|failure| failure),
        Err(reason) => ToolResult::error(Fault::Failed, &reason),
    }
}

async fn look_up(tool: &str, query: &Query<'_>) -> Result<ToolResult, ToolResult> {
    let mut picked = Err(String::new());
    for (attempt, url) in query.search_urls().iter().enumerate() {
        let (answer, _) = get(url, |now, _| now + open_meteo::PLACE_LIFETIME_MS).await?;
        picked = query.pick(attempt, &answer);
        if picked.is_ok() {
            break;
        }
    }
    let place = picked.map_err(|reason| ToolResult::error(Fault::Failed, &reason))?;
    let (reading, cached) = get(&place.reading_url(), open_meteo::reading_expiry).await?;
    Ok(ToolResult { cached, ..open_meteo::result(tool, &place, &reading) })
}

/// The answer, and whether it came from the cache.
async fn get(url: &str, expiry: fn(u64, &Value) -> u64) -> Result<(Value, bool), ToolResult> {
    if let Some(entry) = fresh_entries().get(url) {
        return Ok((json::parse(entry["answer"].text()).unwrap_or_default(), true));
    }
    let mut wait = 200.0;
    // The tool's time limit ends this if the service stays crowded.
    let (answer, body) = loop {
        let response = http::get(url).await.map_err(|_| open_meteo::unreachable())?;
        let body = response.text(limits::TOOL_RESULT).await.map_err(|_| open_meteo::unreachable())?;
        match open_meteo::read_response(response.status(), &body) {
            Ok(answer) => break (answer, body),
            Err(Refusal::Final(failure)) => return Err(failure),
            Err(Refusal::Crowded) => time::sleep((wait * (0.5 + js_sys::Math::random())) as u32).await,
        }
        wait *= 1.5;
    };
    let mut entries = fresh_entries();
    entries.set(url, object! {"until": expiry(time::now(), &answer), "answer": body});
    let text = json::write(&entries);
    Shelf::Device.set(CACHE, &text);
    IN_MEMORY.set(text);
    Ok((answer, false))
}

thread_local! {
    /// Serves when storage is blocked.
    static IN_MEMORY: std::cell::RefCell<String> = const { std::cell::RefCell::new(String::new()) };
}

fn fresh_entries() -> Value {
    let stored = json::parse(&Shelf::Device.get(CACHE).unwrap_or_else(|| IN_MEMORY.with_borrow(String::clone)));
    let mut entries = stored.unwrap_or_default();
    if let Value::Object(entries) = &mut entries {
        let mut excess = entries.len().saturating_sub(CACHE_ENTRIES);
        entries.retain(|_, entry| {
            let is_excess = excess > 0;
            excess = excess.saturating_sub(1);
            !is_excess && entry["until"].as_u64() > Some(time::now())
        });
    }
    entries
}
