//! The Python editor. It is CodeMirror, through `code_editor.ts`.

use super::widgets::*;
use crate::browser::parts;
use js_sys::{Array, Function, Reflect};
use leptos::html::Div;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn view(label: &'static str, code: impl Live<String>, set: impl Handler<String>) -> AnyView {
    let (code, set) = (Memo::new(move |_| code()), Arc::new(set));
    let (parent, has_failed) = (NodeRef::<Div>::new(), RwSignal::new(false));
    let replace = StoredValue::new_local(None::<Function>);
    let own_set = set.clone();
    spawn_local(async move {
        let module = parts::load("editor.js").await;
        // The panel may have been closed meanwhile.
        let Some(element) = parent.try_get_untracked().flatten() else { return };
        let changed = Closure::<dyn Fn(String)>::new(move |typed: String| {
            if code.try_get_untracked().is_some_and(|code| code != typed) {
                own_set(typed);
            }
        });
        let arguments = Array::of4(&element, &label.into(), &code.get_untracked().into(), &changed.into_js_value());
        let edit = module.and_then(|module| Reflect::get(&module, &"edit".into()));
        match edit.and_then(|edit| edit.unchecked_into::<Function>().apply(&JsValue::NULL, &arguments)) {
            Ok(function) => replace.set_value(Some(function.unchecked_into())),
            Err(_) => has_failed.set(true),
        }
    });
    let tell = move |code: JsValue| {
        drop(replace.try_get_value().flatten().map(|replace| replace.call1(&JsValue::NULL, &code)))
    };
    Effect::new(move |_: Option<()>| tell(code.get().into()));
    on_cleanup(move || tell(JsValue::UNDEFINED));
    let plain = move || {
        let set = set.clone();
        Field { rows: 14, ..Field::new(label) }.view(move || code.get(), move |typed| set(typed))
    };
    group(
        "stack",
        [
            view! { <div class="editor" node_ref=parent /> }.into_any(),
            show(move || has_failed.get(), plain),
            hint("Tab indents. To leave the editor, press Escape and then Tab."),
        ],
    )
}
