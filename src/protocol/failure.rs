//! Why a request brought no reply, read from any provider's error.

use super::Wire;
use crate::json::{self, Json, Value, is_default};
use crate::words::{excerpt, mentions};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The browser says no more than that the request failed.
    Unreachable,
    OriginRefused,
    LocalNetworkDenied,
    SafariBlocksLocalhost,
    MixedContent,
    Redirected,
    Dropped,
    Stalled,
    Busy,
    RateLimited,
    /// The provider threw away a call that it could not read.
    MalformedCall,
    BrokenOff,
    /// A filter or a check of the provider's left no answer.
    Withheld,
    /// `max_tokens` ran out before the answer.
    OutOfTokens,
    WrongKey,
    BrowserForbidden,
    NeedsWorkspace,
    NoCredit,
    /// A cap that someone set on the key or the account, whatever its credit.
    SpendingLimit,
    DataPolicy,
    ModelNotAllowed,
    NoTools,
    DailyQuota,
    UnknownModel,
    NotAModel,
    TooLong,
    Refused,
    Script,
    #[default]
    Other,
}

impl Cause {
    pub fn is_retryable(self) -> bool {
        use Cause::*;
        matches!(self, Unreachable | Dropped | Stalled | Busy | RateLimited | MalformedCall | BrokenOff)
    }

    /// Whether other conversations with the same model may still go well.
    pub fn is_about_one_reply(self) -> bool {
        use Cause::*;
        matches!(self, TooLong | MalformedCall | Dropped | Busy | Stalled | BrokenOff | Withheld | OutOfTokens | Other)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "is_default")]
    pub retry_after_ms: Option<u32>,
    /// The text that had arrived, which is shown but never sent back.
    #[serde(skip_serializing_if = "is_default")]
    pub partial: String,
    #[serde(skip_serializing_if = "is_default")]
    pub wire: Option<Box<Wire>>,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), ..Self::default() }
    }

    /// From a response that is no reply: an error in any provider's shape, or a proxy's page.
    pub fn from_body(status: u16, body: &str) -> Self {
        let mut failure = match json::parse(body) {
            Ok(Value::Array(mut several)) if !several.is_empty() => Self::from_error(Some(status), &several.remove(0)),
            Ok(error) => Self::from_error(Some(status), &error),
            Err(_) if body.trim_start().starts_with('<') => {
                let title = body.split_once("<title>").and_then(|(_, rest)| rest.split('<').next());
                let title = title.map(|title| format!(" (\"{}\")", excerpt(title.trim(), 120))).unwrap_or_default();
                let cause = Some(classify(Some(status), "")).filter(|cause| cause.is_retryable());
                Self::new(cause.unwrap_or(Cause::NotAModel), format!("The server sent a web page{title}, not a reply."))
            }
            Err(_) if body.trim().is_empty() => {
                Self::new(classify(Some(status), ""), "The server sent an empty response.")
            }
            Err(_) => Self::from_error(Some(status), &body.trim().into()),
        };
        failure.status = Some(status);
        failure
    }

    /// An error inside a stream has no status, but often carries one as its code.
    pub(super) fn from_error(status: Option<u16>, body: &Value) -> Self {
        let error = body.get("error").filter(|error| error.is_object() || error.is_string()).unwrap_or(body);
        let said = [&error["message"], &error["detail"], error].into_iter().find(|part| !part.is_null());
        let mut message = said.map(Json::plain).unwrap_or_default();
        // OpenRouter wraps the upstream provider's words, and OpenAI may name the setting only in `param`.
        for extra in [error["metadata"]["raw"].text(), error["param"].text()] {
            // LiteLLM writes Python's None where it has no parameter to name.
            if !message.contains(extra) && extra != "None" {
                message = format!("{message} ({extra})");
            }
        }
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| *code >= 400);
        let delay = error["details"].items().iter().find_map(|detail| detail["retryDelay"].text().strip_suffix('s'));
        let status = status.filter(|status| *status >= 400).or(code).or(status);
        Self {
            retry_after_ms: delay.and_then(seconds_as_ms),
            ..Self::new(classify(status, &json::write(error).to_ascii_lowercase()), excerpt(&message, 1000))
        }
    }

    pub fn with_retry_after(mut self, header: Option<&str>) -> Self {
        self.retry_after_ms = self.retry_after_ms.or(header.and_then(seconds_as_ms));
        self
    }
}

fn seconds_as_ms(seconds: &str) -> Option<u32> {
    seconds.trim().parse::<f64>().ok().map(|seconds| (seconds * 1000.0) as u32)
}

/// `error` is the whole error object in lower case, since providers put the telling word in different fields.
fn classify(status: Option<u16>, error: &str) -> Cause {
    let says = |phrases: &[&str]| mentions(error, phrases);
    let spent =
        ["insufficient_quota", "credit_balance", "credit balance", "spend_limit", "usage_limit", "billing_error"];
    let capped = ["key limit exceeded", "budget_exceeded", "budget has been exceeded", "exceededbudget", "usage limit"];
    let barred = ["not allowed to access model", "model_access_denied", "does not have access to model"];
    let too_long = ["context_length", "context length", "context size", "context window", "prompt is too long"];
    let absent = ["not found", "not_found", "does not exist", "not exist", "invalid model", "not a valid model"];
    match status {
        // First, because this error quotes the model, whose words may be any of the others.
        _ if says(&["tool_use_failed"]) => Cause::MalformedCall,
        // The words come before the status, which providers choose as they like: a spent budget may be a 429.
        _ if says(&capped) => Cause::SpendingLimit,
        _ if says(&barred) => Cause::ModelNotAllowed,
        _ if says(&["data policy", "privacy_restricted"]) => Cause::DataPolicy,
        _ if says(&["anthropic-workspace-id"]) => Cause::NeedsWorkspace,
        _ if says(&["support tool use", "does not support tools"]) => Cause::NoTools,
        _ if status == Some(402) || says(&spent) => Cause::NoCredit,
        _ if says(&["perday", "per day", "per-day"]) => Cause::DailyQuota,
        _ if says(&["cors requests are not allowed"]) => Cause::BrowserForbidden,
        _ if status == Some(401) || says(&["api_key_invalid", "invalid_api_key", "authentication_error"]) => {
            Cause::WrongKey
        }
        Some(403) if says(&["key", "token", "auth"]) => Cause::WrongKey,
        Some(429) => Cause::RateLimited,
        _ if says(&too_long) => Cause::TooLong,
        Some(408 | 409 | 500..) => Cause::Busy,
        Some(404) if says(&["not persisted", "tool_choice"]) => Cause::Refused,
        Some(404) if says(&["model", "no endpoints"]) => Cause::UnknownModel,
        Some(400) if says(&["model"]) && says(&absent) => Cause::UnknownModel,
        Some(404 | 405) => Cause::NotAModel,
        Some(400 | 422) => Cause::Refused,
        Some(400..) => Cause::Other,
        _ if says(&["rate_limit", "slow_down", "resource_exhausted"]) => Cause::RateLimited,
        _ if says(&["overloaded", "server_error", "api_error", "unavailable", "timeout"]) => Cause::Busy,
        _ if says(&["message", "error"]) || status.is_none() => Cause::Refused,
        _ => Cause::NotAModel,
    }
}
