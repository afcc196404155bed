//! Small parts that the panels share. They take boxed closures and give `AnyView`, so each is compiled once.

use crate::browser::parts::Loading;
use crate::browser::{files, time};
use crate::on_demand;
use crate::words::excerpt;
use futures::FutureExt;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen_futures::spawn_local;

/// Laying out more than this at once would freeze the page.
const SHOWN_CHARACTERS: usize = 50_000;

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

/// A stranger's text of any length.
pub fn long_text(class: &'static str, text: &str) -> AnyView {
    let start = excerpt(text, SHOWN_CHARACTERS);
    if start.len() >= text.len() {
        return paragraph(class, text);
    }
    let (whole, text) = (RwSignal::new(false), text.to_string());
    live(move || match whole.get() {
        true => paragraph(class, &text),
        false => all([paragraph(class, &start), button("Show all", "", move || whole.set(true))]),
    })
}

pub fn markdown(text: &str) -> AnyView {
    if text.len() > SHOWN_CHARACTERS * 4 {
        return long_text("plain", text);
    }
    if crate::markdown::is_plain(text) {
        return when(!text.trim().is_empty(), || group("markdown", [paragraph("", text.trim())]));
    }
    let (source, plain) = (text.to_string(), text.to_string());
    let rendered =
        move |to_html: ToHtml| view! { <div class="markdown" dir="auto" inner_html=to_html(&source) /> }.into_any();
    when(!text.trim().is_empty(), || deferred_or(load_markdown(), rendered, move |_| long_text("plain", &plain)))
}

type ToHtml = fn(&str) -> String;

pub fn load_markdown() -> Loading<ToHtml> {
    on_demand!(markdown, ToHtml, crate::markdown::to_html)
}

/// A view whose code loads on demand.
pub fn deferred<F: Copy + Send + Sync + 'static>(
    loading: Loading<F>,
    view: impl Fn(F) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    deferred_or(loading, view, |problem| {
        problem.map_or_else(|| hint("Loading…"), |problem| alert(move || problem.clone()))
    })
}

/// `meanwhile` stands in while the code loads, and is given the reason if that fails.
fn deferred_or<F: Copy + Send + Sync + 'static>(
    loading: Loading<F>,
    view: impl Fn(F) -> AnyView + Send + Sync + 'static,
    meanwhile: impl Fn(Option<String>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn erased(
        mut loading: Loading<Getter<AnyView>>,
        meanwhile: Box<dyn Fn(Option<String>) -> AnyView + Send + Sync>,
    ) -> AnyView {
        match (&mut loading).now_or_never() {
            Some(outcome) => outcome.map_or_else(|problem| meanwhile(Some(problem)), |view| view()),
            None => {
                let outcome = RwSignal::new(None::<Result<Getter<AnyView>, String>>);
                spawn_local(async move { drop(outcome.try_set(Some(loading.await))) });
                let shown = move || match outcome.get() {
                    Some(Ok(view)) => view(),
                    waiting => meanwhile(waiting.and_then(Result::err)),
                };
                keyed(move || outcome.read().is_some().to_string(), shown)
            }
        }
    }
    erased(
        Box::pin(async { loading.await.map(|loaded| Arc::new(move || view(loaded)) as Getter<AnyView>) }),
        Box::new(meanwhile),
    )
}

/// `panel!(part, function, app)` is `function(app)`, with its code in that part.
#[macro_export]
macro_rules! panel {
    ($part:ident, $function:expr, $app:expr) => {{
        let app = $app;
        deferred($crate::on_demand!($part, fn(App) -> AnyView, $function), move |view| view(app))
    }};
}

/// Exact text, with a button that copies it.
pub fn code(text: String) -> AnyView {
    let (shown, label) = (long_text("exact", &text), RwSignal::new("Copy".to_string()));
    let copy = move |_| {
        let text = text.clone();
        spawn_local(async move {
            label.set(if files::copy(&text).await { "Copied" } else { "Select the text to copy it" }.into());
            time::sleep(2000).await;
            label.try_set("Copy".into());
        });
    };
    view! {
        <div class="code">
            <button type="button" class="quiet" on:click=copy>{label}</button>
            <div tabindex="0">{shown}</div>
        </div>
    }
    .into_any()
}

pub fn button(label: &str, class: &'static str, press: impl Live<()>) -> AnyView {
    button_if(label, class, || true, press)
}

pub fn button_if(label: &str, class: &'static str, enabled: impl Live<bool>, press: impl Live<()>) -> AnyView {
    fn erased(label: String, class: &'static str, enabled: Getter<bool>, press: Getter<()>) -> AnyView {
        view! { <button type="button" class=class disabled=move || !enabled() on:click=move |_| press()>{label}</button> }.into_any()
    }
    erased(label.into(), class, Arc::new(enabled), Arc::new(press))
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

#[derive(Clone, Copy, Default)]
pub struct Field<'a> {
    pub label: &'a str,
    pub placeholder: &'a str,
    /// More than one makes it a text area.
    pub rows: usize,
    pub is_secret: bool,
    /// Reports only when the user leaves the field, for values that are wrong while half typed.
    pub when_done: bool,
    /// The id of a `datalist`.
    pub list: &'static str,
}

impl<'a> Field<'a> {
    pub fn new(label: &'a str) -> Self {
        Self { label, ..Self::default() }
    }

    pub fn view(self, value: impl Live<String>, set: impl Handler<String>) -> AnyView {
        self.erased(Arc::new(value), Arc::new(set))
    }

    fn erased(self, value: Getter<String>, set: Arc<dyn Fn(String) + Send + Sync>) -> AnyView {
        // Only a real change may be written back, or any other edit would wipe what is half typed.
        let value = Memo::new(move |_| value());
        let report = move |event: web_sys::Event| {
            if (event.type_() == "change") == self.when_done {
                set(event_target_value(&event));
            }
        };
        let placeholder = self.placeholder.to_string();
        let control = if self.rows > 1 {
            view! { <textarea rows=self.rows dir="auto" placeholder=placeholder prop:value=value on:input=report.clone() on:change=report /> }
                .into_any()
        } else {
            view! {
                <input
                    type=if self.is_secret { "password" } else { "text" }
                    list=Some(self.list).filter(|list| !list.is_empty())
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    placeholder=placeholder
                    prop:value=value
                    on:input=report.clone()
                    on:change=report
                />
            }
            .into_any()
        };
        labelled("field", [span("", self.label), control])
    }
}

fn labelled(class: &'static str, children: [AnyView; 2]) -> AnyView {
    view! { <label class=class>{Vec::from(children)}</label> }.into_any()
}

/// `options` are values with their labels.
pub fn select(
    label: &str,
    options: Vec<(String, String)>,
    value: impl Live<String>,
    set: impl Handler<String>,
) -> AnyView {
    fn erased(label: &str, options: Vec<(String, String)>, value: Getter<String>, set: Setter<String>) -> AnyView {
        let options = options.into_iter().map(|(own, text)| {
            let (value, key) = (value.clone(), own.clone());
            view! { <option value=own prop:selected=move || value() == key>{text}</option> }.into_any()
        });
        let control = view! { <select aria-label=label.to_string() on:change=move |event| set(event_target_value(&event))>{all(options)}</select> };
        labelled("field", [span("", label), control.into_any()])
    }
    erased(label, options, Arc::new(value), Box::new(set))
}

pub fn options(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(value, label)| (value.to_string(), label.to_string())).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Toggle {
    Checkbox,
    Switch,
    /// With the name of its group.
    Radio(&'static str),
}

pub fn toggle(kind: Toggle, label: &str, value: impl Live<bool>, set: impl Handler<bool>) -> AnyView {
    fn erased(kind: Toggle, label: &str, value: Getter<bool>, set: Setter<bool>) -> AnyView {
        let name = if let Toggle::Radio(name) = kind { Some(name) } else { None };
        let control = view! {
            <input
                type=if name.is_some() { "radio" } else { "checkbox" }
                name=name
                role=(kind == Toggle::Switch).then_some("switch")
                prop:checked=move || value()
                on:change=move |event| set(event_target_checked(&event))
            />
        };
        labelled("toggle", [control.into_any(), span("", label)])
    }
    erased(kind, label, Arc::new(value), Box::new(set))
}
