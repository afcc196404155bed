//! The likely cause of a failure in plain words, and what to do about it.

use super::{Cause, Model};

pub struct Advice {
    pub cause: &'static str,
    pub fix: String,
    /// A label and a command to copy.
    pub commands: Vec<(&'static str, String)>,
}

/// `origin` is the page's own, which a local server has to allow.
pub fn advise(cause: Cause, model: &Model, origin: &str) -> Advice {
    let provider = model.provider();
    let mut commands = Vec::new();
    let (cause, fix): (_, &str) = match (cause, provider.id) {
        (Cause::Unreachable, "ollama") => {
            commands.push(("Start it", "ollama serve".into()));
            ("Ollama is not running", "Start the Ollama app, or run this in a terminal.")
        }
        (Cause::Unreachable, "llamacpp") => {
            commands.push(("Start it", "llama-server -m MODEL.gguf --port 9931".into()));
            ("llama.cpp is not running", "Start it, or correct the port: older builds listen on 8080.")
        }
        (Cause::Unreachable | Cause::OriginRefused, "lmstudio") => {
            commands.push(("Start it", "lms server start --cors".into()));
            ("LM Studio's server is not running with CORS on", "Run this in a terminal.")
        }
        (Cause::Unreachable, _) => (
            "The server cannot be reached",
            "Check that it is running, that the base URL is right, and that you are online.",
        ),
        (Cause::OriginRefused, "ollama") => {
            commands.push(("macOS", format!("launchctl setenv OLLAMA_ORIGINS \"{origin}\"")));
            commands.push(("Windows", format!("setx OLLAMA_ORIGINS \"{origin}\"")));
            commands.push(("Linux, from a terminal", format!("OLLAMA_ORIGINS=\"{origin}\" ollama serve")));
            commands.push(("Linux, as a service", service_command(origin)));
            ("Ollama does not allow this site", "Quit Ollama, run the command for your system, and start Ollama again.")
        }
        (Cause::OriginRefused, _) => {
            commands.push(("Origin to allow", origin.into()));
            (
                "The server does not allow this site",
                "It is running, but its CORS settings must allow this page's origin.",
            )
        }
        (Cause::LocalNetworkDenied, _) => (
            "The browser blocks the local network for this site",
            "Open the site's settings beside the address bar and allow local network access. In a course page, open \
             Glassloop in a tab of its own.",
        ),
        (Cause::SafariBlocksLocalhost, _) => {
            ("Safari blocks localhost on https pages", "Open this page in Chrome or Firefox to use a local model.")
        }
        (Cause::MixedContent, _) => {
            ("An https page cannot call an http server", "Use the server's https address, or a server on localhost.")
        }
        (Cause::Redirected, _) => (
            "The server redirects",
            "A request with a key follows no redirect. Enter the final address as the base URL.",
        ),
        (Cause::Dropped, _) => ("The reply was cut off", "No call in it ran. Try again."),
        (Cause::Stalled, _) => ("The server went silent", "Try again, or raise the reply time-out for a slow model."),
        (Cause::Busy, _) => ("The server has a problem", "Try again in a moment."),
        (Cause::RateLimited, _) => ("Too many requests", "Wait a minute, then try again."),
        (Cause::MalformedCall, _) => ("The model wrote a call that its provider could not read", "Try again."),
        (Cause::BrokenOff, _) => ("The provider broke the reply off", "No call in it ran. Try again."),
        (Cause::Withheld, _) => ("The provider withheld the answer", "Ask in other words, or choose another model."),
        (Cause::OutOfTokens, _) => (
            "The token limit ran out before the answer",
            "A model's thinking counts too. Raise or clear \"Token limit\" (max_tokens) in the settings, then run again.",
        ),
        (Cause::NeedsWorkspace, _) => {
            ("The key belongs to no single workspace", "Make a key for one workspace in Anthropic's console.")
        }
        (Cause::SpendingLimit, _) => (
            "The spending limit is reached",
            "The key's budget is used up. Raise its limit, or ask the person who gave you the key.",
        ),
        (Cause::DataPolicy, _) => (
            "The account's data policy rules this model out",
            "Choose another model, or change the privacy settings at the provider.",
        ),
        (Cause::ModelNotAllowed, _) => {
            ("This key may not use this model", "Choose another model, or ask the person who gave you the key.")
        }
        (Cause::NoTools, _) => ("This model cannot call tools", "Choose another model, or the text call style."),
        (Cause::WrongKey, _) => ("The key is missing or wrong", "Paste the whole key into the API key field."),
        (Cause::BrowserForbidden, _) => {
            ("The key's organisation forbids calls from a browser", "Use a key of another organisation, or a gateway.")
        }
        (Cause::NoCredit, _) => {
            ("The account has no credit", "Add credit or raise the spending limit at the provider.")
        }
        (Cause::DailyQuota, _) => ("The daily quota is used up", "Choose another model, or wait until tomorrow."),
        (Cause::UnknownModel, id) => {
            // The name may come from a stranger's lab, and this goes into a terminal.
            if id == "ollama" && model.name.chars().all(|c| c.is_ascii_alphanumeric() || "._:/-".contains(c)) {
                commands.push(("Or download it", format!("ollama pull {}", model.name)));
            }
            ("The server does not know this model", "Choose one from its list. Model names expire.")
        }
        (Cause::NotAModel, _) => {
            ("This address is not a model endpoint", "Check the base URL, which often ends in /v1, and the protocol.")
        }
        (Cause::TooLong, _) => ("The conversation is too long for this model", "Start a new conversation."),
        (Cause::Refused, _) => ("The server refused the request", ""),
        (Cause::Script, _) => ("The script stopped", ""),
        (Cause::Other, _) => ("The request failed", ""),
    };
    Advice { cause, fix: fix.into(), commands }
}

fn service_command(origin: &str) -> String {
    let folder = "/etc/systemd/system/ollama.service.d";
    format!(
        "sudo mkdir -p {folder} && printf '[Service]\\nEnvironment=OLLAMA_ORIGINS={origin}\\n' | sudo tee {folder}/origins.conf \
         && sudo systemctl daemon-reload && sudo systemctl restart ollama"
    )
}
