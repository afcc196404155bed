//! OpenRouter's sign-in (OAuth with PKCE). It runs in a popup, so this page keeps its work and its other keys.

use super::http::Request;
use super::{describe, query, site};
use crate::json::{self, Json};
use crate::protocol::{Failure, Model, escape};
use crate::{limits, object};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use futures::StreamExt;
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{BroadcastChannel, EventTarget, MessageEvent, Window};

const CHANNEL: &str = "glassloop-sign-in";

/// Call it within a click, or the popup is blocked. Gives the key.
pub fn start(model: Model) -> impl Future<Output = Result<String, String>> {
    let popup = window().open_with_url_and_target_and_features("", CHANNEL, "popup,width=520,height=760");
    async move {
        let popup =
            popup.ok().flatten().ok_or("The browser blocked the sign-in window. Allow pop-ups for this site.")?;
        let (verifier, challenge) = secrets().await.map_err(|_| "Signing in needs a page on https or localhost.")?;
        let callback = escape(&site());
        let url = format!(
            "https://openrouter.ai/auth?callback_url={callback}&code_challenge={challenge}&code_challenge_method=S256"
        );
        popup.location().set_href(&url).map_err(describe)?;
        let code = wait_for_code().await.map_err(describe)?;

        let body = object! {"code": code, "code_verifier": verifier, "code_challenge_method": "S256"}.to_string();
        let request = Request { url: &model.url("/auth/keys"), body: Some(&body), has_key: true, ..Request::default() };
        let response = request.send().await.map_err(|_| "OpenRouter cannot be reached.")?;
        let answer = response.text(limits::REPLY).await?;
        match json::parse(&answer).unwrap_or_default()["key"].text() {
            "" => Err(format!(
                "OpenRouter refused the sign-in: {}",
                Failure::from_body(response.status(), &answer).message
            )),
            key => Ok(key.into()),
        }
    }
}

/// In the popup, once OpenRouter has sent it back here: hands the code over. Returns whether this is that popup.
pub fn finish() -> bool {
    let Some(code) = query("code").filter(|_| query("lab").or(query("run")).or(query("lesson")).is_none()) else {
        return false;
    };
    let message = JsValue::from(format!("{CHANNEL} {code}"));
    // The opener is cut off if OpenRouter isolates its window, and the channel does not reach into an embed.
    if let Some(opener) = window().opener().ok().filter(JsValue::is_object) {
        opener.unchecked_into::<Window>().post_message(&message, &super::origin_of(&site())).ok();
    }
    BroadcastChannel::new(CHANNEL).and_then(|channel| channel.post_message(&message)).ok();
    window().close().ok();
    true
}

async fn secrets() -> Result<(String, String), JsValue> {
    let crypto = window().crypto()?;
    if !window().is_secure_context() {
        return Err(JsValue::NULL);
    }
    let mut random = [0; 32];
    crypto.get_random_values_with_u8_array(&mut random)?;
    let verifier = URL_SAFE_NO_PAD.encode(random);
    let digest = JsFuture::from(crypto.subtle().digest_with_str_and_u8_array("SHA-256", verifier.as_bytes())?).await?;
    Ok((verifier, URL_SAFE_NO_PAD.encode(js_sys::Uint8Array::new(&digest).to_vec())))
}

async fn wait_for_code() -> Result<String, JsValue> {
    let (sender, mut codes) = futures::channel::mpsc::unbounded();
    let listen = |target: &EventTarget| {
        let sender = sender.clone();
        gloo_events::EventListener::new(target, "message", move |event| {
            let event: &MessageEvent = event.unchecked_ref();
            let data = event.data().as_string().unwrap_or_default();
            if let Some(code) = data.strip_prefix(CHANNEL).filter(|_| event.origin() == super::origin_of(&site())) {
                sender.unbounded_send(code.trim().to_string()).ok();
            }
        })
    };
    let channel = BroadcastChannel::new(CHANNEL)?;
    let _listeners = [listen(&window()), listen(&channel)];
    Ok(codes.next().await.unwrap_or_default())
}
