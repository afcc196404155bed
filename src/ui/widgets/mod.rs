//! Small parts that the panels share. They take boxed closures and give `AnyView`, so each is compiled once.

mod deferred;
mod fields;
mod pace;
mod table;
mod text;

pub use deferred::deferred;
pub use fields::{Field, LongText, Pick, Toggle, file_button, lockable, on_drop, options, select, toggle};
pub use pace::paced;
pub use table::{data_table, table_cell, table_row};
pub use text::{code, load_markdown, long_text, markdown};

use crate::words::excerpt;
use leptos::prelude::*;
use std::sync::Arc;

type Getter<T> = Arc<dyn Fn() -> T + Send + Sync>;
type Setter<T> = Box<dyn Fn(T) + Send + Sync>;

pub trait Live<T>: Fn() -> T + Send + Sync + 'static {}
impl<T, F: Fn() -> T + Send + Sync + 'static> Live<T> for F {}

pub trait Handler<T>: Fn(T) + Send + Sync + 'static {}
impl<T, F: Fn(T) + Send + Sync + 'static> Handler<T> for F {}

pub fn nothing() -> AnyView {
    ().into_any()
}

pub fn all(views: impl IntoIterator<Item = AnyView>) -> AnyView {
    Vec::from_iter(views).into_any()
}

pub fn when(condition: bool, view: impl FnOnce() -> AnyView) -> AnyView {
    if condition { view() } else { nothing() }
}

/// Drawn again whenever a signal that it reads changes.
pub fn live(view: impl Live<AnyView>) -> AnyView {
    fn erased(view: Getter<AnyView>) -> AnyView {
        (move || view()).into_any()
    }
    erased(Arc::new(view))
}

/// One view for each key. A view is drawn once, and stays while its key does.
pub fn each(keys: impl Live<Vec<String>>, view: impl Fn(String) -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(keys: Getter<Vec<String>>, view: Arc<dyn Fn(String) -> AnyView + Send + Sync>) -> AnyView {
        let keys = Memo::new(move |_| keys());
        view! { <For each=move || keys.get() key=String::clone children=move |key| untrack(|| view(key)) /> }.into_any()
    }
    erased(Arc::new(keys), Arc::new(view))
}

/// Drawn afresh only when `key` changes, so that fields inside keep their focus.
pub fn keyed(key: impl Live<String>, view: impl Live<AnyView>) -> AnyView {
    fn erased(key: Getter<String>, view: Getter<AnyView>) -> AnyView {
        each(move || vec![key()], move |_| view())
    }
    erased(Arc::new(key), Arc::new(view))
}

/// A list that only grows, so each row is drawn once.
pub fn growing(count: impl Live<usize>, row: impl Fn(usize) -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(count: Getter<usize>, row: Arc<dyn Fn(usize) -> AnyView + Send + Sync>) -> AnyView {
        let count = Memo::new(move |_| count());
        view! { <For each=move || 0..count.get() key=|position| *position children=move |position| untrack(|| row(position)) /> }.into_any()
    }
    erased(Arc::new(count), Arc::new(row))
}

pub fn show(condition: impl Live<bool>, view: impl Live<AnyView>) -> AnyView {
    fn erased(condition: Getter<bool>, view: Getter<AnyView>) -> AnyView {
        let now = condition.clone();
        keyed(move || condition().to_string(), move || when(now(), &*view))
    }
    erased(Arc::new(condition), Arc::new(view))
}

pub fn group(class: &'static str, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    fn erased(class: &'static str, children: Vec<AnyView>) -> AnyView {
        view! { <div class=class>{children}</div> }.into_any()
    }
    erased(class, Vec::from_iter(children))
}

pub fn span(class: &'static str, text: &str) -> AnyView {
    when(!text.is_empty(), || view! { <span class=class>{excerpt(text, 500)}</span> }.into_any())
}

pub fn paragraph(class: &'static str, text: &str) -> AnyView {
    when(!text.is_empty(), || view! { <p class=class dir="auto">{text.to_string()}</p> }.into_any())
}

pub fn hint(text: &str) -> AnyView {
    paragraph("hint", text)
}

pub fn heading(text: &'static str) -> AnyView {
    view! { <h2>{text}</h2> }.into_any()
}

/// Says its text aloud when it appears.
pub fn alert(text: impl Live<String>) -> AnyView {
    fn erased(text: Getter<String>) -> AnyView {
        let now = text.clone();
        keyed(
            move || text(),
            move || when(!now().is_empty(), || view! { <p class="alert" role="alert">{now()}</p> }.into_any()),
        )
    }
    erased(Arc::new(text))
}

/// A screen reader hears what arrives in it.
pub fn announced(content: AnyView) -> AnyView {
    view! { <div class="outcome" aria-live="polite">{content}</div> }.into_any()
}

pub fn link(url: &str, text: &str) -> AnyView {
    view! { <a href=url.to_string() target="_blank" rel="noopener noreferrer">{text.to_string()}</a> }.into_any()
}

/// To another page of this site.
pub fn page_link(query: &str, class: &'static str, text: &str) -> AnyView {
    view! { <a href=format!("./{query}") class=class>{text.to_string()}</a> }.into_any()
}

pub fn bring_into_view(element: &web_sys::Element) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Listens to the whole document, for as long as the view that is being built.
pub fn listen(name: &'static str, react: Box<dyn FnMut(&web_sys::Event)>) {
    let options = gloo_events::EventListenerOptions {
        phase: gloo_events::EventListenerPhase::Capture,
        passive: name == "scroll",
    };
    StoredValue::new_local(gloo_events::EventListener::new_with_options(&document(), name, options, react));
}

/// For the styles of a part, which the first page does without.
pub fn style(css: &'static str) -> AnyView {
    view! { <style>{css}</style> }.into_any()
}

pub fn button(label: &str, class: &'static str, press: impl Live<()>) -> AnyView {
    fn erased(label: String, class: &'static str, press: Getter<()>) -> AnyView {
        view! { <button type="button" class=class on:click=move |_| press()>{label}</button> }.into_any()
    }
    erased(label.into(), class, Arc::new(press))
}

pub fn button_if(label: &str, class: &'static str, enabled: impl Live<bool>, press: impl Live<()>) -> AnyView {
    fn erased(label: String, class: &'static str, enabled: Getter<bool>, press: Getter<()>) -> AnyView {
        // A button that is disabled loses the focus, and a keyboard its place. So one in focus only says that it is.
        let (enabled, has_focus) = (Memo::new(move |_| enabled()), RwSignal::new(false));
        view! {
            <button
                type="button"
                class=class
                disabled=move || !enabled.get() && !has_focus.get()
                aria-disabled=move || (!enabled.get()).then_some("true")
                on:focus=move |_| _ = has_focus.try_set(true)
                on:blur=move |_| _ = has_focus.try_set(false)
                on:click=move |_| enabled.get().then(&*press).unwrap_or(())
            >
                {label}
            </button>
        }
        .into_any()
    }
    erased(label.into(), class, Arc::new(enabled), Arc::new(press))
}

/// Asks once more before something that cannot be undone.
pub fn confirmed(label: &'static str, again: &'static str, act: impl Live<()> + Copy) -> AnyView {
    let is_asking = RwSignal::new(false);
    let press = move |event: web_sys::MouseEvent| {
        // The second half of a double click is no second thought.
        if event.detail() < 2
            && is_asking.try_update(|is_asking| std::mem::replace(is_asking, !*is_asking)) == Some(true)
        {
            act();
        }
    };
    // One button throughout, so that it keeps the focus.
    view! {
        <button type="button" class="quiet" class:danger=is_asking on:click=press on:blur=move |_| _ = is_asking.try_set(false)>
            {move || if is_asking.get() { again } else { label }}
        </button>
    }
    .into_any()
}

/// Its content is built when it is opened, so a long run pays only for what is looked at.
pub fn fold(class: &'static str, summary: AnyView, content: impl Live<AnyView>) -> AnyView {
    fold_from(false, class, summary, content)
}

pub fn fold_from(open: bool, class: &'static str, summary: AnyView, content: impl Live<AnyView>) -> AnyView {
    fn erased(open: bool, class: &'static str, summary: AnyView, content: Getter<AnyView>) -> AnyView {
        let is_open = RwSignal::new(open);
        let toggle = move |event| is_open.set(event_target::<web_sys::HtmlDetailsElement>(&event).open());
        view! {
            <details class=class open=open on:toggle=toggle>
                <summary>{summary}</summary>
                {show(move || is_open.get(), move || content())}
            </details>
        }
        .into_any()
    }
    erased(open, class, summary, Arc::new(content))
}

pub fn more(summary: &str, content: impl Live<AnyView>) -> AnyView {
    fold("more", span("", summary), content)
}
