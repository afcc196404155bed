//! Talks to a model's server: one streamed request, the list of models, and why a server gave no answer.

use super::http::{Request, Response, Unreachable};
use super::{host_of, is_loopback, site, time};
use crate::protocol::{Cause, Content, Decoder, Failure, Key, Model, Wire};
use crate::{json, limits};
use leptos::prelude::{request_animation_frame, window};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{PermissionState, PermissionStatus};

/// A model together with the key for its origin.
#[derive(Clone)]
pub struct Endpoint {
    pub model: Model,
    pub key: Key,
}

impl Endpoint {
    /// `timeout` is seconds with no more of the reply. `show` gets the reply so far, at most once a frame.
    pub async fn ask(&self, body: &str, timeout: f64, show: Rc<dyn Fn(Content)>) -> Result<(Content, Wire), Failure> {
        // A key belongs in its header only, wherever else it may have been pasted.
        let body = &super::keys::blanked(body);
        let start = time::now();
        let response = match self.model.is_in_tab() {
            true => {
                super::in_tab::respond(&self.model, body).await.map_err(|reason| Failure::new(Cause::Other, reason))?
            }
            false => self.send(&self.model.request_url(), Some(body), timeout).await?,
        };
        let decoder = Rc::new(RefCell::new(Decoder::new(self.model.protocol, response.status(), self.key.clone())));
        let frame_is_due = Rc::new(Cell::new(false));
        let headers_ms = time::since(start);
        let stalled = loop {
            let idle_ms = time::since(start).saturating_sub(decoder.borrow().progress_ms().max(headers_ms));
            // A server's heartbeat proves only that the connection is open. The tab's own means that the model works.
            let left = if self.model.is_in_tab() { timeout } else { timeout - f64::from(idle_ms) / 1000.0 };
            if left <= 0.0 {
                break true;
            }
            let read = time::within(left, response.read()).await;
            let Some(Ok(Some(bytes))) = read else { break read.is_none() };
            if !decoder.borrow_mut().feed(time::since(start), &bytes) {
                break false;
            }
            if !frame_is_due.replace(true) {
                // Weak, so that a frame after the reply's end or after Stop shows nothing.
                let (decoder, frame_is_due, show) = (Rc::downgrade(&decoder), frame_is_due.clone(), show.clone());
                request_animation_frame(move || {
                    frame_is_due.set(false);
                    decoder.upgrade().inspect(|decoder| show(decoder.borrow().preview()));
                });
            }
        };
        let outcome = decoder.replace(Decoder::new(self.model.protocol, 0, Key::default())).finish(stalled);
        outcome.map_err(|failure| failure.with_retry_after(response.header("retry-after").as_deref()))
    }

    pub async fn list_models(&self) -> Result<Vec<String>, Failure> {
        let (mut names, mut next) = (Vec::new(), Some(self.model.list_url()));
        // A server that always names another page must not keep us here.
        for _ in 0..20 {
            let Some(url) = next else { break };
            let page = self.model.read_list(&self.get_json(&url).await?, &time::today());
            names.extend(page.names);
            next = page.next;
        }
        Ok(std::collections::BTreeSet::from_iter(names).into_iter().collect())
    }

    /// The browser gives one opaque error for many causes. This tells them apart as far as a page can.
    pub async fn diagnose(&self, failure: Failure) -> Failure {
        if failure.cause != Cause::Unreachable {
            return failure;
        }
        let url = &self.model.base_url;
        let agent = window().navigator().user_agent().unwrap_or_default();
        let is_safari = agent.contains("AppleWebKit") && !agent.contains("Chrome");
        let is_insecure = site().starts_with("https:") && url.to_ascii_lowercase().starts_with("http:");
        let list_url = self.model.list_url();
        let cause = match self.get_json(&list_url).await {
            // A refusal of the key may lack CORS headers on a POST and have them here.
            Err(refusal) if [Cause::WrongKey, Cause::BrowserForbidden].contains(&refusal.cause) => return refusal,
            Err(silence) if silence.cause == Cause::Unreachable => {
                let probe = Request { url: &list_url, is_probe: true, ..Request::default() };
                if let Some(Ok(_)) = time::within(3.0, probe.send()).await {
                    Cause::OriginRefused
                } else if is_insecure && is_loopback(url) && is_safari {
                    Cause::SafariBlocksLocalhost
                } else if is_denied(if is_loopback(url) { "loopback-network" } else { "local-network" }).await
                    && !self.model.provider().is_hosted()
                {
                    Cause::LocalNetworkDenied
                } else if is_insecure && !is_loopback(url) {
                    Cause::MixedContent
                } else {
                    Cause::Unreachable
                }
            }
            _ => Cause::Unreachable,
        };
        Failure { cause, ..failure }
    }

    async fn get_json(&self, url: &str) -> Result<json::Value, Failure> {
        let response = self.send(url, None, 10.0).await?;
        let body = time::within(10.0, response.text(limits::REPLY)).await.and_then(Result::ok).unwrap_or_default();
        let mut parsed = json::parse(&body).unwrap_or_else(|_| body.into());
        self.key.blank_value(&mut parsed, response.status() != 200);
        match response.status() {
            200 if parsed.is_object() => Ok(parsed),
            status => Err(Failure::from_body(status, &json::Json::plain(&parsed))),
        }
    }

    async fn send(&self, url: &str, body: Option<&str>, timeout: f64) -> Result<Response, Failure> {
        if !self.key.is_sendable() {
            return Err(Failure::new(Cause::WrongKey, "The key holds a character that no key has."));
        }
        let headers = self.model.protocol.headers(&self.key);
        let request = Request { url, headers: &headers, body, has_key: !self.key.is_empty(), is_probe: false };
        let host = host_of(url);
        match time::within(timeout, request.send()).await {
            Some(Ok(response)) if response.is_redirect() => {
                Err(Failure::new(Cause::Redirected, format!("{host} answered with a redirect.")))
            }
            Some(Ok(response)) => Ok(response),
            Some(Err(Unreachable)) => {
                Err(Failure::new(Cause::Unreachable, format!("The request to {host} did not get through.")))
            }
            None => Err(Failure::new(Cause::Stalled, format!("{host} did not answer within the reply time-out."))),
        }
    }
}

async fn is_denied(permission: &str) -> bool {
    // A page on this machine needs no permission, whatever the browser's setting says.
    if is_loopback(&site()) {
        return false;
    }
    // Chrome 142 to 144 have one name for both permissions.
    for name in [permission, "local-network-access"] {
        let descriptor = js_sys::JSON::parse(&crate::object! {"name": name}.to_string()).unwrap_or_default();
        let query =
            window().navigator().permissions().and_then(|permissions| permissions.query(descriptor.unchecked_ref()));
        if let Ok(query) = query
            && let Ok(status) = JsFuture::from(query).await
        {
            return status.unchecked_into::<PermissionStatus>().state() == PermissionState::Denied;
        }
    }
    false
}
