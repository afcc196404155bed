//! A worker that is asked things in JSON, and that ends when it is dropped.

use super::parts::{missing, start_worker};
use super::{describe, offline};
use crate::json::{self, Json, Value};
use async_lock::{Mutex, MutexGuardArc};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use gloo_events::EventListener;
use js_sys::Array;
use std::sync::Arc;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{EventTarget, MessageEvent, MessagePort};

/// More than any answer needs. A student's code can post whatever it likes.
const LONGEST_MESSAGE: u32 = 16 << 20;

pub struct Remote {
    /// A `Worker` or a `MessagePort`, which post alike.
    port: EventTarget,
    inbox: UnboundedReceiver<Result<String, String>>,
    _listeners: [EventListener; 2],
    end: Box<dyn Fn()>,
    /// What it has loaded, in its user's own words.
    pub holds: Value,
}

impl Remote {
    pub fn worker(file: &str) -> Result<Self, String> {
        let name = file.trim_end_matches(".js");
        offline::needs_worker(name);
        let worker = start_worker(name).map_err(describe)?;
        Ok(Self::new(worker.clone().into(), Box::new(move || worker.terminate())))
    }

    pub fn new(port: EventTarget, end: Box<dyn Fn()>) -> Self {
        let (sender, inbox) = unbounded();
        let listen = |name| {
            let sender = sender.clone();
            EventListener::new(&port, name, move |event| {
                let data = event.dyn_ref::<MessageEvent>().ok_or_else(missing).map(MessageEvent::data);
                let fits = |data: &JsValue| {
                    data.dyn_ref::<js_sys::JsString>().is_some_and(|text| text.length() <= LONGEST_MESSAGE)
                };
                let text = data.and_then(|data| {
                    Some(data)
                        .filter(fits)
                        .and_then(|data| data.as_string())
                        .ok_or("The answer is far too large.".into())
                });
                sender.unbounded_send(text).ok();
            })
        };
        Self { _listeners: [listen("message"), listen("error")], port, inbox, end, holds: Value::Null }
    }

    pub fn send(&self, request: &Value, buffers: &Array) -> Result<(), String> {
        self.port
            .unchecked_ref::<MessagePort>()
            .post_message(&Array::of2(&json::write(request).into(), buffers))
            .map_err(describe)
    }

    /// Moves the buffers instead of copying them.
    pub fn send_and_give(&self, request: &Value, buffers: &Array) -> Result<(), String> {
        let message = Array::of2(&json::write(request).into(), buffers);
        self.port.unchecked_ref::<MessagePort>().post_message_with_transferable(&message, buffers).map_err(describe)
    }

    /// The next answer. Progress and printed text that come before it go to `heard`.
    pub async fn receive(&mut self, heard: &mut dyn FnMut(&Value)) -> Result<Value, String> {
        loop {
            let message = json::parse(&self.inbox.next().await.ok_or("The worker has ended.")??)?;
            if let Some(reason) = message.get("crashed") {
                return Err(format!("The worker crashed: {}", reason.text()));
            }
            if message.get("progress").or(message.get("output")).is_none() {
                return Ok(message);
            }
            heard(&message);
        }
    }

    pub async fn ask(&mut self, request: &Value, heard: &mut dyn FnMut(&Value)) -> Result<Value, String> {
        self.send(request, &Array::new())?;
        self.receive(heard).await
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        (self.end)();
    }
}

/// Keeps one worker between uses, and makes its users queue. A user takes the worker out, and puts it back only once
/// it has answered. So a time-out or Stop ends a busy worker, and the next user starts a fresh one.
#[derive(Clone, Default)]
pub struct Berth(Arc<Mutex<Option<Remote>>>);

impl Berth {
    pub async fn enter(self) -> MutexGuardArc<Option<Remote>> {
        self.0.lock_arc().await
    }
}
