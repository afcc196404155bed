//! A tool with no code, as a person fills in its form. Saving changes only what they edited.

use super::{check_entry, parameters, read_pasted};
use crate::json::{self, Json, Value};
use crate::tools::ToolSpec;
use crate::{object, schema};

/// The types that the form offers. An argument of any other has the kind "", and keeps its rule.
pub const KINDS: [(&str, &str); 5] = [
    ("string", "Text"),
    ("integer", "Whole number"),
    ("number", "Number"),
    ("boolean", "True or false"),
    ("array", "List of texts"),
];

#[derive(Clone, Default)]
pub struct Draft {
    pub name: String,
    pub description: String,
    /// Whether the arguments are the pasted text's, and not the rows'.
    pub is_pasted: bool,
    pub pasted: String,
    pub rows: Vec<Argument>,
    pub is_typed: bool,
    pub result: String,
    /// What the rows were read from. It may say more than they can show.
    schema: Value,
    /// The schema as it was first shown, with the lab's rewording.
    opened: Value,
}

#[derive(Clone, Default, PartialEq)]
pub struct Argument {
    pub name: String,
    pub kind: String,
    pub description: String,
    /// Separated by commas. One that holds a comma is in double quotes.
    pub values: String,
    pub is_optional: bool,
    rule: Value,
}

impl Draft {
    pub fn new() -> Self {
        Self { schema: ToolSpec::new("", "", object! {}).parameters, ..Self::default() }
    }

    /// From an entry of the lab's `tool` table.
    pub fn of(entry: &Value) -> Self {
        let opened = as_sent(entry);
        Self {
            is_pasted: true,
            pasted: json::pretty(&opened),
            is_typed: entry["result"].is_null(),
            result: entry["result"].plain(),
            opened,
            ..Self::new()
        }
    }

    /// After a save, only later edits are changes.
    pub fn opened_as(&mut self, entry: &Value) {
        self.opened = as_sent(entry);
    }

    pub fn add_row(&mut self) {
        self.rows.push(Argument::of("", &object! {"type": "string"}, false));
    }

    /// Shows the same arguments the other way.
    pub fn set_pasted(&mut self, is_pasted: bool) -> Result<(), String> {
        if is_pasted && !self.is_pasted {
            let is_blank = self.opened.is_null() && self.rows.iter().all(|row| row.name.trim().is_empty());
            self.pasted = if is_blank { String::new() } else { json::pretty(&self.schema_of_rows()?) };
        } else if !is_pasted && self.is_pasted {
            let read = if self.pasted.trim().is_empty() { Value::Null } else { self.read()? };
            (self.name, self.description) =
                (read_or(&read["name"], &self.name), read_or(&read["description"], &self.description));
            self.schema = parameters(&read)?;
            let is_optional = |name: &str| !self.schema["required"].items().contains(&name.into());
            self.rows = self.schema["properties"]
                .fields()
                .map(|(name, rule)| Argument::of(name, rule, is_optional(name)))
                .collect();
        }
        self.is_pasted = is_pasted;
        Ok(())
    }

    /// The name of a new tool, and its entry.
    pub fn created(&self) -> Result<(String, Value), String> {
        let mut entry = self.read()?;
        let id = entry.unset("name").unwrap_or_default().plain().trim().to_string();
        check_entry(&id, &entry)?;
        Ok((id, entry))
    }

    /// A tool's entry, with this draft's changes.
    pub fn saved_over(&self, id: &str, before: &Value) -> Result<Value, String> {
        let (read, mut entry) = (self.read()?, before.clone());
        entry.unset("result");
        entry.merge(&read, &["parameters"]);
        if entry["name"] == id {
            entry.unset("name");
        }
        let (mut schema, old) = (parameters(&read)?, parameters(before)?);
        if schema != self.opened || !super::is_defined(&entry) {
            // A rewording holds for as long as its argument is there and has not been described anew.
            let mut reworded = entry.unset("arguments").unwrap_or_default();
            for (name, _) in before["arguments"].fields() {
                let rule = schema.get_mut("properties").and_then(|rules| rules.get_mut(name));
                match rule.filter(|rule| rule["description"] == self.opened["properties"][name]["description"]) {
                    Some(rule) => {
                        rule.unset("description");
                        rule.merge(&object! {"description": old["properties"][name]["description"].clone()}, &[]);
                    }
                    None => drop(reworded.unset(name)),
                }
            }
            entry.set("parameters", schema.plain().into());
            if reworded.fields().next().is_some() {
                entry.set("arguments", reworded);
            }
        }
        check_entry(id, &entry)?;
        Ok(entry)
    }

    /// All that the form says, as an entry with its name.
    fn read(&self) -> Result<Value, String> {
        let mut entry = if self.is_pasted {
            read_pasted(&self.pasted)?
        } else {
            object! {"parameters": self.schema_of_rows()?.plain()}
        };
        for (key, typed) in [("name", &self.name), ("description", &self.description)] {
            if !typed.trim().is_empty() {
                entry.set(key, typed.as_str().into());
            }
        }
        if !self.is_typed {
            entry.set("result", self.result.as_str().into());
        }
        Ok(entry)
    }

    fn schema_of_rows(&self) -> Result<Value, String> {
        let (mut properties, mut required) = (object! {}, Vec::<Value>::new());
        for row in self.rows.iter().filter(|row| !row.name.trim().is_empty()) {
            let name = row.name.trim();
            if properties.get(name).is_some() {
                return Err(format!("Two arguments are named {name}."));
            }
            properties.set(name, row.edited_rule()?);
            if !row.is_optional {
                required.push(name.into());
            }
        }
        let (mut schema, was_required) = (self.schema.clone(), self.schema["required"].items());
        if !properties.fields().eq(self.schema["properties"].fields()) {
            schema.set("properties", properties);
        }
        if required.len() != was_required.len() || !required.iter().all(|name| was_required.contains(name)) {
            schema.set("required", required.into());
        }
        Ok(schema)
    }
}

impl Argument {
    fn of(name: &str, rule: &Value, is_optional: bool) -> Self {
        let is_list = rule["type"] == "array";
        let is_offered =
            KINDS.iter().any(|(kind, _)| rule["type"] == *kind) && (!is_list || rule["items"]["type"] == "string");
        let values = if is_list { &rule["items"]["enum"] } else { &rule["enum"] };
        Self {
            name: name.into(),
            kind: if is_offered { rule["type"].plain() } else { String::new() },
            description: rule["description"].plain(),
            values: values.items().iter().map(spell_value).collect::<Vec<_>>().join(", "),
            is_optional,
            rule: rule.clone(),
        }
    }

    /// The rule that it was read from, with the fields that have been edited since.
    fn edited_rule(&self) -> Result<Value, String> {
        let (shown, mut rule) = (Self::of("", &self.rule, false), self.rule.clone());
        // What a rule says besides, such as a pattern or a minimum, holds for one type only.
        let is_retyped = self.kind != shown.kind;
        if is_retyped {
            rule = object! {"type": self.kind.as_str(), "items": (self.kind == "array").then(|| object! {"type": "string"})};
        }
        if is_retyped || self.values != shown.values {
            let one = if rule["type"] == "array" { rule.slot("items") } else { &mut rule };
            one.unset("enum");
            let values: Vec<Value> =
                split_values(&self.values)?.iter().map(|value| schema::read_as(one, value)).collect();
            if let Some(misfit) = values.iter().find(|value| schema::check(one, value, "value").is_err()) {
                return Err(format!("The allowed value {misfit} does not have the type of {}.", self.name.trim()));
            }
            if !values.is_empty() {
                one.set("enum", values.into());
            }
        }
        if is_retyped || self.description != shown.description {
            rule.unset("description");
            if !self.description.is_empty() {
                rule.set("description", self.description.as_str().into());
            }
        }
        Ok(rule)
    }
}

/// An allowed value, written so that `split_values` gives it back.
fn spell_value(value: &Value) -> String {
    let text = value.plain();
    let is_bare = !text.is_empty() && text.trim() == text && !text.contains([',', '"', '\n']);
    if is_bare { text } else { json::write(&text) }
}

fn split_values(list: &str) -> Result<Vec<String>, String> {
    // In "900원, 4,500원" the spaces show which commas separate. In "100,200" every comma does.
    let is_spaced = list.contains(", ");
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (mut values, mut pieces) = (Vec::new(), list.split(',').peekable());
    while let Some(piece) = pieces.next() {
        let mut value = piece.trim_start().to_string();
        if value.starts_with('"') {
            while json::parse(&value).is_err() {
                let rest = pieces.next().ok_or("An allowed value that starts with \" must end with one.")?;
                value = format!("{value},{rest}");
            }
            values.push(json::parse(&value).unwrap_or_default().plain());
            continue;
        }
        while let Some(rest) =
            pieces.next_if(|rest| is_spaced && value.ends_with(is_digit) && starts_with_thousands(rest))
        {
            value = format!("{value},{rest}");
        }
        if !value.is_empty() {
            values.push(value.trim_end().into());
        }
    }
    Ok(values)
}

fn starts_with_thousands(text: &str) -> bool {
    text.bytes().take_while(u8::is_ascii_digit).count() == 3
}

fn as_sent(entry: &Value) -> Value {
    let mut schema = parameters(entry).unwrap_or_default();
    super::reword_arguments(&mut schema, entry);
    schema
}

fn read_or(read: &Value, typed: &str) -> String {
    read.as_str().unwrap_or(typed).into()
}

/// A tool's entry with the wording of an earlier one.
pub fn with_wording_of(entry: &Value, earlier: &Value) -> Value {
    let mut reset = object! {};
    reset.merge(earlier, &["parameters", "result", "arguments"]);
    reset.merge(entry, &["name", "description", "arguments"]);
    let schema = parameters(entry).unwrap_or_default();
    for (name, description) in
        earlier["arguments"].fields().filter(|(name, _)| schema["properties"].get(name).is_some())
    {
        reset.slot("arguments").set(name, description.clone());
    }
    reset
}
