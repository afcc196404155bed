//! Labelled inputs.

use super::*;
use crate::browser::files;
use std::sync::atomic::{AtomicUsize, Ordering};
use web_sys::{DragEvent, File, HtmlInputElement};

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
            let long = LongText::new(value);
            let on_input = report.clone();
            let on_input = move |event| {
                long.unfold();
                on_input(event);
            };
            let area = view! { <textarea rows=self.rows dir="auto" placeholder=placeholder readonly=move || long.is_folded() prop:value=move || long.shown() on:input=on_input on:change=report /> };
            return all([labelled("field", [span("", self.label), area.into_any()]), long.offer()]);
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

const LONG_TEXT_BYTES: usize = 250_000;

/// A text area's value. A browser takes seconds to lay out a megabyte, so a long text that was opened, and not typed,
/// shows only its start until the person asks for all of it.
#[derive(Clone, Copy)]
pub struct LongText {
    is_folded: Memo<bool>,
    is_unfolded: RwSignal<bool>,
    /// A memo, since only a real change may be written back to the field.
    shown: Memo<String>,
}

impl LongText {
    pub fn new(value: Memo<String>) -> Self {
        let is_unfolded = RwSignal::new(false);
        let is_folded = Memo::new(move |_| !is_unfolded.get() && value.read().len() > LONG_TEXT_BYTES);
        let shown = Memo::new(move |_| if is_folded.get() { excerpt(&value.read(), 2000) } else { value.get() });
        Self { is_folded, is_unfolded, shown }
    }

    pub fn is_folded(self) -> bool {
        self.is_folded.get()
    }

    pub fn unfold(self) {
        if !self.is_unfolded.get_untracked() {
            self.is_unfolded.set(true);
        }
    }

    pub fn shown(self) -> String {
        self.shown.get()
    }

    pub fn offer(self) -> AnyView {
        let offer = move || {
            let edit = button("Show all of it, to edit it", "quiet", move || self.unfold());
            group("head", [hint("This text is long, so only its start is shown. All of it is used."), edit])
        };
        show(move || self.is_folded(), offer)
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
    /// With the number of its group.
    Radio(usize),
}

impl Toggle {
    /// For all the buttons of one new group.
    pub fn radio() -> Self {
        static GROUPS: AtomicUsize = AtomicUsize::new(0);
        Self::Radio(GROUPS.fetch_add(1, Ordering::Relaxed))
    }
}

pub fn toggle(kind: Toggle, label: &str, value: impl Live<bool>, set: impl Handler<bool>) -> AnyView {
    fn erased(kind: Toggle, label: &str, value: Getter<bool>, set: Setter<bool>) -> AnyView {
        let name = if let Toggle::Radio(name) = kind { Some(name.to_string()) } else { None };
        let input_type = if name.is_some() { "radio" } else { "checkbox" };
        let control = view! {
            <input
                type=input_type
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

#[derive(Clone, Copy, PartialEq)]
pub enum Pick {
    One,
    Many,
    Folder,
}

pub fn file_button(label: &'static str, pick: Pick, take: impl Handler<Vec<File>>) -> AnyView {
    fn erased(label: &'static str, pick: Pick, take: Setter<Vec<File>>) -> AnyView {
        let changed = move |event| {
            let input = event_target::<HtmlInputElement>(&event);
            let files = files::listed(input.files());
            input.set_value("");
            take(files);
        };
        let input = view! { <input type="file" class="unseen" multiple=pick == Pick::Many prop:webkitdirectory=pick == Pick::Folder on:change=changed /> };
        labelled("button", [span("", label), input.into_any()])
    }
    erased(label, pick, Box::new(take))
}

/// A browser leaves the page to show a file that is dropped on it, so the whole page takes the drop.
pub fn on_drop(take: impl Fn(web_sys::DataTransfer) + 'static) {
    let files = |event: DragEvent| {
        event
            .data_transfer()
            .filter(|data| data.types().includes(&"Files".into(), 0))
            .inspect(|_| event.prevent_default())
    };
    let _ = window_event_listener(leptos::ev::dragover, move |event| drop(files(event)));
    let _ = window_event_listener(leptos::ev::drop, move |event| files(event).map_or((), &take));
}

/// Its fields can be read and not changed while `is_locked`.
pub fn lockable(is_locked: impl Live<bool>, content: AnyView) -> AnyView {
    let is_locked: Getter<bool> = Arc::new(is_locked);
    view! { <fieldset class="lockable" disabled=move || is_locked()>{content}</fieldset> }.into_any()
}
