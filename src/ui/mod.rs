//! The Leptos components. Rules live in the core; these only show it and pass on what people do.

mod app;
mod code_editor;
mod composer;
mod connection;
mod database_panel;
mod debugger;
mod earlier;
mod model_panel;
mod opening;
mod page;
mod press;
mod python_panel;
mod schema_form;
mod settings_panel;
mod tabs;
mod timeline;
mod tool_definition;
mod tool_details;
mod tools_panel;
mod widgets;
mod your_turn;

use crate::browser::sign_in;
use leptos::prelude::*;

pub fn mount_playground() {
    let Some(body) = document().body() else { return };
    if sign_in::finish() {
        return body.set_text_content(Some("Signed in. You can close this window."));
    }
    wasm_bindgen_futures::spawn_local(async move {
        let opened = opening::open_page().await;
        body.set_text_content(None);
        mount_to_body(move || page::page(app::App::new(opened)));
    });
}
