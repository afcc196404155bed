//! Turns a response's bytes into a reply, however they are split, in any protocol.

use super::{Cause, Content, Failure, Format, Key, Protocol, Wire, ending};
use crate::json::{self, Json, Value};
use crate::limits;
use sse_core::{SseDecoder, SseEvent};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

/// A reply being put together from its events.
#[derive(Default)]
pub(super) struct Assembly {
    pub object: Value,
    /// For each call, block or item in `object`, the name that the stream's events know it by.
    pub labels: Vec<Value>,
    pub pieces: Pieces,
    /// The model has ended its reply, though usage may still follow.
    pub finished: bool,
    /// Nothing more will follow.
    pub closed: bool,
}

/// Some servers send all of a call's arguments so far in each piece. Only the end shows whether one did, so this is
/// that other reading, by the arguments' place in the reply.
#[derive(Default)]
pub(super) struct Pieces(BTreeMap<String, String>);

impl Pieces {
    pub fn add(&mut self, pointer: String, piece: &str) {
        let so_far = self.0.entry(pointer).or_default();
        if piece.starts_with(so_far.as_str()) {
            so_far.clear();
        }
        so_far.push_str(piece);
    }

    fn settle(self, object: &mut Value) {
        for (pointer, cumulative) in self.0 {
            if let Some(joined) = object.pointer_mut(&pointer)
                && json::parse(joined.text()).is_err()
                && json::parse(&cumulative).is_ok()
            {
                *joined = cumulative.into();
            }
        }
    }
}

pub struct Decoder {
    format: &'static Format,
    key: Key,
    status: u16,
    events: SseDecoder,
    bytes: Vec<u8>,
    assembly: Assembly,
    wire: Wire,
    /// Where the line that has not ended yet starts in `bytes`.
    line_start: usize,
    progress_ms: u32,
    saw_event: bool,
    saw_key: bool,
    failure: Option<Failure>,
}

impl Decoder {
    pub fn new(protocol: Protocol, status: u16, key: Key) -> Self {
        Self {
            format: protocol.format(),
            key,
            status,
            // The size of the whole reply is checked instead.
            events: SseDecoder::with_limit(NonZeroUsize::MAX),
            bytes: Vec::new(),
            assembly: Assembly::default(),
            wire: Wire::default(),
            line_start: 0,
            progress_ms: 0,
            saw_event: false,
            saw_key: false,
            failure: None,
        }
    }

    /// Takes the bytes that arrived `ms` after the request. Returns whether there is reason to read on.
    pub fn feed(&mut self, ms: u32, bytes: &[u8]) -> bool {
        if let Err(refusal) = limits::REPLY.check(self.bytes.len() + bytes.len()) {
            self.bytes = Vec::new();
            self.assembly = Assembly::default();
            self.failure = Some(Failure::new(Cause::Other, refusal));
            return false;
        }
        if let Some(end) = bytes.iter().rposition(|byte| b"\r\n".contains(byte)) {
            self.line_start = self.bytes.len() + end + 1;
        }
        self.bytes.extend_from_slice(bytes);
        self.wire.arrivals.push((ms, self.bytes.len() as u32));
        let is_inside_data = matches!(self.bytes.get(self.line_start), Some(b'd' | b'{' | b'['));
        if self.decode(bytes) || is_inside_data {
            self.progress_ms = ms;
        }
        if self.wire.first_token_ms.is_none() {
            let Content { text, reasoning, calls, .. } = (self.format.read)(&self.assembly.object);
            self.wire.first_token_ms = (text.len() + reasoning.len() + calls.len() > 0).then_some(ms);
        }
        self.is_open()
    }

    /// When more of the reply last came. What only keeps the connection alive does not count.
    pub fn progress_ms(&self) -> u32 {
        self.progress_ms
    }

    /// The reply so far.
    pub fn preview(&self) -> Content {
        self.blanked_content().0
    }

    /// Call when the bytes end, for whatever reason. `stalled` says that waiting for more timed out.
    pub fn finish(mut self, stalled: bool) -> Result<(Content, Wire), Failure> {
        // A last event may lack its blank line. If it was cut instead, it is only a fragment.
        let failure = self.failure.clone();
        self.decode(b"\n\n");
        self.failure = self.failure.take().filter(|late| failure.is_some() || late.cause != Cause::Dropped);

        let mut body = String::from_utf8_lossy(&self.bytes).into_owned();
        let mut is_cut = self.saw_event || stalled;
        if !self.saw_event && self.failure.is_none() {
            let text = body.trim_start_matches('\u{feff}').trim_start();
            match json::parse(text) {
                Ok(whole) => self.take_whole(whole),
                Err(_) => {
                    is_cut |= self.status < 300 && (text.is_empty() || text.starts_with(['{', '[', ':', 'd', 'e']))
                }
            }
        }
        std::mem::take(&mut self.assembly.pieces).settle(&mut self.assembly.object);
        let (content, was_split) = self.blanked_content();
        self.failure = self
            .failure
            .take()
            .or_else(|| ending::broken_off(&content, &self.assembly.object))
            .or_else(|| missing_call(&content));
        let succeeded = self.status < 300 && self.assembly.finished && self.failure.is_none();
        // Blanked before any message is cut from it, and as JSON because a key may be escaped there.
        if !succeeded
            && let Ok(mut error) = json::parse(&body)
            && self.key.blank_value(&mut error, true)
        {
            body = json::write(&error);
        }
        self.key.blank(&mut body, !succeeded);
        let failure = match self.failure.take() {
            _ if succeeded => None,
            Some(failure) => Some(failure),
            None if self.status >= 300 || !is_cut => Some(Failure::from_body(self.status, &body)),
            None if stalled => Some(Failure::new(Cause::Stalled, "Nothing arrived within the reply time-out.")),
            None => Some(Failure::new(Cause::Dropped, "The connection closed before the reply was complete.")),
        };
        let echoed = self.key.blank_value(&mut self.assembly.object, false) || was_split || self.saw_key;
        // An echoed key may be spread over many events, so the stream cannot be kept.
        if echoed {
            self.wire.arrivals.clear();
        }
        let wire =
            Wire { object: self.assembly.object, stream: if echoed { ECHOED.into() } else { body }, ..self.wire };
        match failure {
            None => {
                let mut content = self.format.content(&wire.object);
                // Spread over several blocks, the key shows only once they are joined. They cannot be kept then.
                let is_spread = each_text(&mut content, &|text| self.key.blank(text, false));
                Ok((content, if is_spread { Wire { object: Value::Null, ..wire } } else { wire }))
            }
            Some(mut failure) => {
                self.key.blank(&mut failure.message, true);
                let wire = Wire { object: Value::Null, ..wire };
                Err(Failure { partial: content.text, wire: Some(Box::new(wire)), ..failure })
            }
        }
    }

    fn is_open(&self) -> bool {
        self.failure.is_none() && !self.assembly.closed
    }

    /// Returns whether the bytes completed an event that is part of the reply.
    fn decode(&mut self, mut bytes: &[u8]) -> bool {
        let mut has_news = false;
        while self.is_open()
            && let Some(event) = self.events.next(&mut bytes)
        {
            let Ok(SseEvent::Message(message)) = event else { continue };
            self.saw_event = true;
            match json::parse(&message.data) {
                Ok(event) => {
                    has_news |= message.event != "ping" && !is_keep_alive(&event);
                    self.fold(event, message.event == "error");
                }
                Err(_) if message.event == "error" => self.fold(message.data.into(), true),
                Err(_) if message.data.trim() == "[DONE]" => {
                    self.assembly.closed = true;
                    self.assembly.finished |= self.assembly.object.get("choices").is_some();
                }
                // Skipping it could leave a hole in a call's arguments.
                Err(_) if message.data.trim_start().starts_with('{') => {
                    self.failure = Some(Failure::new(Cause::Dropped, "Part of the reply arrived garbled."));
                }
                Err(_) => {}
            }
        }
        has_news
    }

    fn fold(&mut self, mut event: Value, is_error: bool) {
        if is_error || !event["error"].is_null() || event["type"] == "error" {
            self.saw_key |= self.key.blank_value(&mut event, true);
            self.failure = Some(Failure::from_error(Some(self.status).filter(|status| *status >= 400), &event));
        } else {
            self.failure = (self.format.fold)(&mut self.assembly, &event).err();
        }
        // Each event is looked up among them, so their number must not grow with the reply's size.
        if self.assembly.labels.len() > 16 * limits::CALLS {
            self.failure =
                Some(Failure::new(Cause::Other, format!("A reply can hold at most {} calls.", limits::CALLS)));
        }
    }

    /// Some servers ignore `stream`, and Gemini then sends its events as one list.
    fn take_whole(&mut self, whole: Value) {
        if self.status >= 300 {
            return;
        }
        if (self.format.is_reply)(&whole) {
            self.assembly = Assembly { object: whole, finished: true, ..Assembly::default() };
            return;
        }
        for event in if whole.is_array() { whole.items() } else { std::slice::from_ref(&whole) } {
            if self.failure.is_none() {
                self.fold(event.clone(), false);
            }
        }
    }

    fn blanked_content(&self) -> (Content, bool) {
        let mut content = self.format.content(&self.assembly.object);
        let found = each_text(&mut content, &|text| self.key.blank_unfinished(text));
        (content, found)
    }
}

/// A reply that ends in order to call a tool, and holds neither a call nor text, is no answer.
fn missing_call(content: &Content) -> Option<Failure> {
    let is_for_call = ["tool_calls", "function_call", "tool_use"].contains(&&*content.finish);
    (is_for_call && content.calls.is_empty() && content.text.trim().is_empty()).then(|| {
        let message = format!("The provider ended the reply with {}, but sent no call and no text.", content.finish);
        Failure::new(Cause::MalformedCall, message)
    })
}

fn is_keep_alive(event: &Value) -> bool {
    let choice = &event["choices"][0];
    let is_empty_delta = choice["delta"].is_object()
        && choice["finish_reason"].is_null()
        && choice["delta"].fields().all(|(key, part)| key == "role" || part.is_null() || part == "");
    is_empty_delta || event.fields().next().is_none() || ["ping", "keepalive"].contains(&event["type"].text())
}

/// Returns whether `change` was true for any.
fn each_text(content: &mut Content, change: &dyn Fn(&mut String) -> bool) -> bool {
    let calls = content.calls.iter_mut().flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments]);
    calls.chain([&mut content.text, &mut content.reasoning]).fold(false, |found, text| change(text) | found)
}

const ECHOED: &str = "The raw stream is not kept, because the server put your key in it.";
