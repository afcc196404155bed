//! The full screen and the clicker's keys, which the presenter and a lesson's slides share.

use crate::browser::embed;
use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent};

// An iPhone has neither method.
#[wasm_bindgen::prelude::wasm_bindgen(
    inline_js = "export const fill = (element) => void element.requestFullscreen?.().catch(() => {});
export const release = () => void (document.fullscreenElement && document.exitFullscreen().catch(() => {}));"
)]
extern "C" {
    pub fn fill(element: &Element);
    pub fn release();
}

/// Past either end, an embed lets the clicker go on through the deck around it, which a full screen would hide.
pub fn give_back() {
    if embed::is_framed() {
        release();
        embed::give_keyboard_back();
    }
}

/// +1 for a key that steps forwards and -1 for one that steps back, unless the control in focus needs that key itself.
pub fn direction(event: &KeyboardEvent) -> i32 {
    match event.key().as_str() {
        _ if event.ctrl_key() || event.alt_key() || event.meta_key() => 0,
        "PageDown" => 1,
        "PageUp" => -1,
        // A list or a set of options still has the other two arrows.
        _ if is_typing(event) => 0,
        "ArrowRight" => 1,
        "ArrowLeft" => -1,
        _ => 0,
    }
}

/// Whether the key was pressed in a field of text.
pub fn is_typing(event: &KeyboardEvent) -> bool {
    let fields = "textarea, input:not([type=checkbox], [type=radio]), [contenteditable]";
    event_target::<Element>(event).closest(fields).is_ok_and(|found| found.is_some())
}
