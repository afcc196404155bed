//! A tool with no code: its arguments come from a form or a pasted schema, and its result is fixed or typed.

use super::app::App;
use super::widgets::*;
use crate::json::{self, Json, Value};
use crate::object;
use crate::tools::{ToolSpec, toolset};
use leptos::prelude::*;

const TYPES: [(&str, &str); 5] = [
    ("string", "Text"),
    ("integer", "Whole number"),
    ("number", "Number"),
    ("boolean", "True or false"),
    ("array", "List of texts"),
];

pub fn create(app: App) -> AnyView {
    let added = RwSignal::new(String::new());
    let save = move |entry: Value| {
        let id = entry["name"].text().trim().to_string();
        toolset::check_name(&id)?;
        if toolset::available(&app.work.read().lab, &app.work.read().found).iter().any(|tool| tool.name == id) {
            return Err(format!("There is already a tool named {id}."));
        }
        store(app, &id, entry)?;
        added.set(id);
        Ok(())
    };
    let done = live(move || {
        when(!added.read().is_empty(), || paragraph("success", &format!("{} is now in the list above.", added.get())))
    });
    all([keyed(move || added.get(), move || form(object! {"result": ""}, true, save)), announced(done)])
}

pub fn edit(app: App, id: String) -> AnyView {
    let (entry, own) = (app.work.read().lab.tool[&id].clone(), id.clone());
    let remove = move || {
        app.edit(|work| {
            work.lab.tool.unset(&own);
            work.lab.prune();
        });
    };
    let save = move |draft: Value| {
        let mut entry = object! {"parameters": draft["parameters"].clone(), "result": draft["result"].clone()};
        entry.merge(&app.work.read().lab.tool[&id], &["parameters", "result", "arguments"]);
        store(app, &id, entry)
    };
    all([form(entry, false, save), button("Remove this tool", "quiet danger", remove)])
}

fn store(app: App, id: &str, mut entry: Value) -> Result<(), String> {
    if entry["name"].text().trim() == id {
        entry.unset("name");
    }
    toolset::check_entry(id, &entry)?;
    app.edit(|work| work.lab.tool.set(id, entry));
    Ok(())
}

fn form(entry: Value, is_new: bool, save: impl Fn(Value) -> Result<(), String> + Send + Sync + 'static) -> AnyView {
    let schema = json::parse(entry["parameters"].text()).map(|schema| json::pretty(&schema)).unwrap_or_default();
    let draft = RwSignal::new(
        object! {"pasted": schema, "how": if is_new { "form" } else { "paste" }, "is_typed": entry["result"].is_null(), "result": entry["result"].plain(), "rows": Vec::<Value>::new()},
    );
    let text = move |label, rows, key: &'static str| {
        Field { rows, ..Field::new(label) }
            .view(move || draft.read()[key].plain(), move |typed| draft.write().set(key, typed.into()))
    };
    let problem = RwSignal::new(String::new());
    let submit = move || problem.set(read_draft(&draft.get()).and_then(&save).err().unwrap_or_default());
    let add_row = move || draft.write().slot("rows").list().push(object! {"type": "string"});
    let by_form = move || {
        all([
            growing(move || draft.read()["rows"].items().len(), move |position| argument(draft, position)),
            button("Add an argument", "", add_row),
        ])
    };
    let ways = options(&[("form", "From a form"), ("paste", "From a JSON Schema")]);
    group(
        "stack",
        [
            when(is_new, || all([text("Tool name", 1, "name"), text("What it does", 2, "description")])),
            select(
                "Arguments",
                ways,
                move || draft.read()["how"].plain(),
                move |how| draft.write().set("how", how.into()),
            ),
            show(move || draft.read()["how"] == "form", by_form),
            show(
                move || draft.read()["how"] == "paste",
                move || {
                    all([text("JSON Schema", 8, "pasted"), hint("A whole tool, as a notebook lists it, works too.")])
                },
            ),
            toggle(
                Toggle::Checkbox,
                "I type the result when it is called",
                move || draft.read()["is_typed"] == true,
                move |on| draft.write().set("is_typed", on.into()),
            ),
            show(move || draft.read()["is_typed"] != true, move || text("Fixed result", 2, "result")),
            alert(move || problem.get()),
            button(if is_new { "Add the tool" } else { "Save" }, "", submit),
        ],
    )
}

fn argument(draft: RwSignal<Value>, position: usize) -> AnyView {
    let read = move |key: &'static str| move || draft.read()["rows"][position][key].plain();
    let set = move |key: &str, value: Value| {
        draft.write().slot("rows").list().get_mut(position).map_or((), |row| row.set(key, value))
    };
    let text = move |label, placeholder, key| {
        Field { placeholder, ..Field::new(label) }.view(read(key), move |typed| set(key, typed.into()))
    };
    group(
        "draft-call stack",
        [
            group(
                "pairs",
                [
                    text("Argument name", "Empty: no argument", "name"),
                    select("Type", options(&TYPES), read("type"), move |kind| set("type", kind.into())),
                ],
            ),
            text("What it means", "", "description"),
            text("Allowed values", "Any, or: small, large", "values"),
            toggle(
                Toggle::Checkbox,
                "Optional",
                move || read("is_optional")() == "true",
                move |on| set("is_optional", on.into()),
            ),
        ],
    )
}

/// The draft as an entry of the lab's `tool` table, with its name.
fn read_draft(draft: &Value) -> Result<Value, String> {
    let mut entry = if draft["how"] == "paste" {
        toolset::read_pasted(draft["pasted"].text())?
    } else {
        object! {"parameters": schema_of(draft["rows"].items())?.plain()}
    };
    for key in ["name", "description"].into_iter().filter(|key| !draft[*key].text().trim().is_empty()) {
        entry.set(key, draft[key].clone());
    }
    if draft["is_typed"] != true {
        entry.set("result", draft["result"].clone());
    }
    Ok(entry)
}

fn schema_of(rows: &[Value]) -> Result<Value, String> {
    let (mut properties, mut required) = (object! {}, Vec::new());
    for (name, row) in rows.iter().map(|row| (row["name"].text().trim(), row)).filter(|(name, _)| !name.is_empty()) {
        if properties.get(name).is_some() {
            return Err(format!("Two arguments are named {name}."));
        }
        let is_list = row["type"] == "array";
        let mut rule = object! {"type": if is_list { "string" } else { row["type"].text() }};
        let values = row["values"].text().split(',').map(str::trim).filter(|value| !value.is_empty());
        let values: Vec<Value> = values.map(|value| crate::schema::read_as(&rule, value)).collect();
        if let Some(misfit) = values.iter().find(|value| crate::schema::check(&rule, value, "value").is_err()) {
            return Err(format!("The allowed value {misfit} does not have the type of {name}."));
        }
        rule.merge(&object! {"enum": (!values.is_empty()).then_some(values)}, &[]);
        let mut rule = if is_list {
            object! {"type": "array", "items": rule}
        } else {
            rule
        };
        rule.merge(&object! {"description": row["description"].as_str().filter(|text| !text.is_empty())}, &[]);
        properties.set(name, rule);
        required.extend((row["is_optional"] != true).then_some(name));
    }
    let mut schema = ToolSpec::new("", "", properties).parameters;
    schema.set("required", required.into());
    Ok(schema)
}
