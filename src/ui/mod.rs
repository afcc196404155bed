//! The Leptos components. Rules live in the core; these only show it and pass on what people do.

mod app;
mod code_editor;
mod composer;
mod connection;
mod database_panel;
mod debugger;
mod earlier;
mod entries;
mod file_menu;
mod frame;
mod grading;
mod in_tab_panel;
mod lesson;
mod model_panel;
mod opening;
mod page;
mod presenter;
mod press;
mod python_panel;
mod schema_form;
mod settings_panel;
mod share;
mod tabs;
mod timeline;
mod tool_definition;
mod tool_details;
mod tools_panel;
mod widgets;
mod your_turn;

use crate::browser::{query, sign_in};
use crate::on_demand;
use app::Shell;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;

// In JavaScript, since nothing of the page can be trusted to run after a panic.
#[wasm_bindgen::prelude::wasm_bindgen(inline_js = "export const crashed = (reason) => {
  console.error(reason);
  const words = 'Glassloop has met a fault and stopped. Reload the page to go on from your saved work.';
  document.body.prepend(Object.assign(document.createElement('p'), { className: 'alert', role: 'alert', textContent: words }));
};")]
extern "C" {
    fn crashed(reason: &str);
}

/// Opens what a page needs, and gives what draws it.
type Opening = LocalBoxFuture<'static, Result<Box<dyn FnOnce() -> AnyView>, String>>;
type Page = fn(Shell, Owner) -> Opening;

pub fn mount() {
    std::panic::set_hook(Box::new(|panic| crashed(&panic.to_string())));
    let Some(body) = document().body() else { return };
    if sign_in::finish() {
        return body.set_text_content(Some("Signed in. You can close this window."));
    }
    // A second share link differs from the first only in its fragment, which by itself loads nothing.
    let _ = window_event_listener(leptos::ev::hashchange, |_| drop(window().location().reload()));
    // Mounted at once, because that is what starts Leptos's effects.
    mount_to_body(move || {
        let (shell, owner, page) = (Shell::new(), Owner::new(), StoredValue::new_local(None));
        let is_open = RwSignal::new(false);
        StoredValue::new(owner.clone());
        wasm_bindgen_futures::spawn_local(async move {
            page.set_value(Some(open(shell, owner).await.unwrap_or_else(|reason| Box::new(|| frame::failed(reason)))));
            document().query_selector("body > .loading").ok().flatten().inspect(|loading| loading.remove());
            is_open.set(true);
        });
        widgets::show(
            move || is_open.get(),
            move || page.try_update_value(Option::take).flatten().map_or_else(widgets::nothing, |draw| draw()),
        )
    });
}

async fn open(shell: Shell, owner: Owner) -> Result<Box<dyn FnOnce() -> AnyView>, String> {
    // The pages with labs wait until those are idle.
    if query("grade").or(query("author")).is_some() {
        frame::keep_offline_when_idle(|| true, || false);
    }
    let page: Page = if query("grade").is_some() {
        on_demand!(grading, Page, |shell, owner| Box::pin(grading::open(shell, owner))).await?
    } else if ["lesson", "lessons", "author"].into_iter().any(|name| query(name).is_some()) {
        on_demand!(course, Page, |shell, owner| Box::pin(lesson::open(shell, owner))).await?
    } else {
        let opened = opening::open_page().await;
        return Ok(Box::new(move || page::page(app::App::new(opened, shell, app::Place::Playground))));
    };
    page(shell, owner).await
}
