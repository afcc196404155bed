//! A form for a call's arguments, made from the tool's schema. As JSON it can also hold a call that is wrong.

use super::widgets::*;
use crate::json::{Json, Value};
use crate::protocol::Call;
use crate::schema;
use crate::tools::ToolSpec;
use leptos::prelude::*;

pub fn view(tool: ToolSpec, arguments: RwSignal<String>) -> AnyView {
    // Arguments that the form could not show, such as broken JSON, start as text.
    let fits = Call::new("", "", arguments.get_untracked()).parse_arguments().is_ok_and(|given| {
        given.is_object() && given.fields().all(|(name, _)| tool.parameters["properties"].get(name).is_some())
    });
    let as_json = RwSignal::new(!fits);
    let fields = move || match as_json.get() {
        true => {
            Field { rows: 3, ..Field::new("Arguments") }.view(move || arguments.get(), move |text| arguments.set(text))
        }
        false => all(tool.properties().map(|(name, rule)| field(name, rule, &tool, arguments))),
    };
    group(
        "form",
        [
            keyed(move || as_json.get().to_string(), fields),
            toggle(Toggle::Checkbox, "Edit as JSON", move || as_json.get(), move |on| as_json.set(on)),
        ],
    )
}

fn field(name: &str, rule: &Value, tool: &ToolSpec, arguments: RwSignal<String>) -> AnyView {
    let current = move || Call::new("", "", arguments.get_untracked()).sendable_arguments();
    let initial = current()[name].plain();
    let (key, own_rule, order) = (name.to_string(), rule.clone(), tool.parameters["properties"].clone());
    let set = move |typed: String| {
        let mut changed = current();
        changed.set(&key, schema::read_as(&own_rule, &typed));
        if typed.is_empty() {
            changed.unset(&key);
        }
        // In the schema's order, whichever field was filled first.
        let mut ordered = crate::object! {};
        order.fields().for_each(|(key, _)| changed.unset(key).map_or((), |value| ordered.set(key, value)));
        arguments.set(ordered.plain());
    };
    let types = schema::types(rule);
    let choices: Vec<String> = match types[..] {
        ["boolean"] => vec!["true".into(), "false".into()],
        _ => rule["enum"].items().iter().map(Json::plain).collect(),
    };
    let control = if choices.is_empty() {
        let placeholder = if types.contains(&"array") { "[1, 2]".into() } else { types.join(" or ") };
        Field { placeholder: &placeholder, ..Field::new(name) }.view(move || initial.clone(), set)
    } else {
        let choices = [String::new()].into_iter().chain(choices).map(|choice| (choice.clone(), choice));
        select(name, choices.collect(), move || initial.clone(), set)
    };
    all([control, hint(rule["description"].text())])
}
