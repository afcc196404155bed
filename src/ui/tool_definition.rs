//! A tool with no code: its arguments come from a form or a pasted schema, and its result is fixed or typed.

use super::app::App;
use super::widgets::*;
use crate::browser::toolbox;
use crate::json::{Json, Value};
use crate::tools::toolset;
use crate::tools::toolset::draft::{Argument, Draft, KINDS};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

pub fn create(app: App) -> AnyView {
    let added = RwSignal::new(String::new());
    let read = move |draft: &Draft| {
        let (id, entry) = draft.created()?;
        if toolset::available(&app.work.read().lab, &app.work.read().found).iter().any(|tool| tool.name == id) {
            return Err(format!("There is already a tool named {id}."));
        }
        Ok((id, entry))
    };
    let done = live(move || {
        when(!added.read().is_empty(), || paragraph("success", &format!("{} is now in the list above.", added.get())))
    });
    let blank = move || form(app, RwSignal::new(Draft::new()), true, read, move |id| drop(added.try_set(id)));
    all([keyed(move || added.get(), blank), announced(done)])
}

pub fn edit(app: App, id: String) -> AnyView {
    let id = StoredValue::new(id);
    let entry = move || app.work.read_untracked().lab.tool[&*id.read_value()].clone();
    let (draft, is_saved) = (RwSignal::new(Draft::of(&entry())), RwSignal::new(false));
    let remove = move || {
        app.edit(|work| {
            work.lab.tool.unset(&id.read_value());
            work.lab.prune();
        });
    };
    let read = move |draft: &Draft| Ok((id.get_value(), draft.saved_over(&id.read_value(), &entry())?));
    let saved = move |_| {
        if !draft.is_disposed() {
            draft.update_untracked(|draft| draft.opened_as(&entry()));
            is_saved.set(true);
        }
    };
    Effect::new(move |_: Option<()>| {
        draft.track();
        is_saved.set(false);
    });
    all([
        form(app, draft, false, read, saved),
        announced(show(move || is_saved.get(), || paragraph("success", "Saved."))),
        button("Remove this tool", "quiet danger", remove),
    ])
}

/// `read` gives the tool's name and entry, and `stored` is told that name once the entry has passed every check.
fn form(
    app: App,
    draft: RwSignal<Draft>,
    is_new: bool,
    read: impl Fn(&Draft) -> Result<(String, Value), String> + Send + Sync + 'static,
    stored: impl Handler<String> + Copy,
) -> AnyView {
    let text = move |label, rows, own: fn(&mut Draft) -> &mut String| {
        Field { rows, ..Field::new(label) }
            .view(move || own(&mut draft.get()).clone(), move |typed| *own(&mut draft.write()) = typed)
    };
    let problem = RwSignal::new(String::new());
    let submit = move || {
        let (id, entry) = match read(&draft.get()) {
            Ok(tool) => tool,
            Err(reason) => return problem.set(reason),
        };
        // The lab has it at once, for a Run that follows. The validator must load first, and may take it out again.
        let before = app.work.read().lab.tool.get(&id).cloned();
        app.edit(|work| work.lab.tool.set(&id, entry.clone()));
        spawn_local(async move {
            let verdict = toolbox::vet_schema(&toolset::parameters(&entry).unwrap_or_default()).await;
            problem.try_set(verdict.clone().err().unwrap_or_default());
            if verdict.is_ok() {
                stored(id);
            } else if app.work.read_untracked().lab.tool[&id] == entry {
                app.edit(|work| match before {
                    Some(before) => work.lab.tool.set(&id, before),
                    None => drop(work.lab.tool.unset(&id)),
                });
            }
        });
    };
    let by_form = move || {
        all([
            growing(move || draft.read().rows.len(), move |position| argument(draft, position)),
            button("Add an argument", "", move || draft.write().add_row()),
        ])
    };
    let by_schema = move || {
        let field = text("JSON Schema", 8, |draft| &mut draft.pasted);
        all([field, hint("A whole tool, as a notebook lists it, works too.")])
    };
    let ways = options(&[("form", "From a form"), ("paste", "From a JSON Schema")]);
    let way = move || if draft.read().is_pasted { "paste".into() } else { "form".into() };
    let choose_way = move |way: String| {
        let switched = draft.write().set_pasted(way == "paste");
        problem.set(switched.err().unwrap_or_default());
    };
    group(
        "stack",
        [
            when(is_new, || {
                all([
                    text("Tool name", 1, |draft| &mut draft.name),
                    text("What it does", 2, |draft| &mut draft.description),
                ])
            }),
            select("Arguments", ways, way, choose_way),
            show(move || !draft.read().is_pasted, by_form),
            show(move || draft.read().is_pasted, by_schema),
            toggle(
                Toggle::Checkbox,
                "I type the result when it is called",
                move || draft.read().is_typed,
                move |on| draft.write().is_typed = on,
            ),
            show(move || !draft.read().is_typed, move || text("Fixed result", 2, |draft| &mut draft.result)),
            alert(move || problem.get()),
            button(if is_new { "Add the tool" } else { "Save" }, "", submit),
        ],
    )
}

fn argument(draft: RwSignal<Draft>, position: usize) -> AnyView {
    let row = move || draft.read().rows.get(position).cloned().unwrap_or_default();
    let change = move |change: &dyn Fn(&mut Argument)| {
        if let Some(row) = draft.write().rows.get_mut(position) {
            change(row);
        }
    };
    let text = move |label, placeholder, own: fn(&mut Argument) -> &mut String| {
        Field { placeholder, ..Field::new(label) }
            .view(move || own(&mut row()).clone(), move |typed| change(&|row| *own(row) = typed.clone()))
    };
    let mut kinds = options(&KINDS);
    if row().kind.is_empty() {
        kinds.push((String::new(), "As in the JSON Schema".into()));
    }
    group(
        "draft-call stack",
        [
            group(
                "pairs",
                [
                    text("Argument name", "Empty: no argument", |row| &mut row.name),
                    select("Type", kinds, move || row().kind, move |kind| change(&|row| row.kind = kind.clone())),
                ],
            ),
            text("What it means", "", |row| &mut row.description),
            text("Allowed values", "Any, or: small, large", |row| &mut row.values),
            toggle(
                Toggle::Checkbox,
                "Optional",
                move || row().is_optional,
                move |on| change(&|row| row.is_optional = on),
            ),
        ],
    )
}
