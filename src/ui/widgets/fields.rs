//! Labelled inputs.

use super::*;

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
