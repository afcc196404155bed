//! Which tools a lab has: built in, written in Python or defined without code, and each as the lab has reworded it.

pub mod draft;

use super::{BUILT_IN, Runs, ToolSpec, search, sql};
use crate::json::{self, Json, Value};
use crate::lab::Lab;
use crate::protocol::Choice;
use crate::{object, schema};
use serde::{Deserialize, Serialize};

/// What only the browser can find out about a lab's tools.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Found {
    pub python: Vec<ToolSpec>,
    /// Such as an import that is not shipped.
    pub python_notes: Vec<String>,
    /// Why the code could not be read.
    pub python_error: String,
    /// The code with the lines that only try it out turned into comments.
    pub python_without_trials: String,
    /// A fingerprint of the code that those above were read from.
    pub python_print: String,
    /// The open database's tables, as its worker lists them.
    #[serde(skip)]
    pub tables: Value,
    #[serde(skip)]
    pub has_tavily_key: bool,
}

/// Every tool that could be switched on, before the lab's rewording.
pub fn available(lab: &Lab, found: &Found) -> Vec<ToolSpec> {
    let built_in = BUILT_IN.iter().map(|tool| {
        let mut spec = tool.spec();
        if tool.name == sql::TOOL.name {
            spec.description += &if lab.data.is_empty() { sql::SHOP.into() } else { sql::describe(&found.tables) };
        } else if tool.name == search::TOOL.name && found.has_tavily_key {
            spec.description = search::WITH_TAVILY.into();
        }
        spec
    });
    let defined = lab.tool.fields().filter(|(_, entry)| is_defined(entry)).map(|(id, entry)| ToolSpec {
        name: id.clone(),
        parameters: parameters(entry).unwrap_or_default(),
        runs: entry["result"].as_str().map_or(Runs::Person, |text| Runs::FixedText(text.into())),
        ..ToolSpec::default()
    });
    let python = found.python.iter().filter(|_| !lab.python.trim().is_empty()).cloned();
    built_in.chain(defined).chain(python).collect()
}

pub fn is_on(lab: &Lab, tool: &ToolSpec) -> bool {
    let is_in = |list: &[String]| list.iter().any(|id| id == tool.id());
    if tool.runs == Runs::BuiltIn { is_in(&lab.tools) } else { !is_in(&lab.off) }
}

/// The tools that the model is told about. One of the lab's own replaces a built-in tool of the same name.
pub fn offered(lab: &Lab, found: &Found) -> Vec<ToolSpec> {
    let available = available(lab, found);
    let built_in = lab.tools.iter().filter_map(|id| available.iter().find(|tool| tool.name == *id));
    let mut offered: Vec<ToolSpec> = Vec::new();
    for tool in built_in.chain(available.iter().filter(|tool| tool.runs != Runs::BuiltIn && is_on(lab, tool))) {
        match offered.iter_mut().find(|earlier| earlier.id() == tool.name) {
            Some(earlier) => *earlier = reworded(lab, tool),
            None => offered.push(reworded(lab, tool)),
        }
    }
    offered
}

pub fn reworded(lab: &Lab, tool: &ToolSpec) -> ToolSpec {
    let (entry, mut tool) = (&lab.tool[&tool.name], tool.clone());
    if let Some(name) = entry["name"].as_str().filter(|name| *name != tool.name) {
        tool.renamed_from = std::mem::replace(&mut tool.name, name.into());
    }
    if let Some(description) = entry["description"].as_str() {
        tool.description = description.into();
    }
    reword_arguments(&mut tool.parameters, entry);
    tool
}

fn reword_arguments(schema: &mut Value, entry: &Value) {
    for (argument, description) in entry["arguments"].fields() {
        if let Some(rule) = schema.get_mut("properties").and_then(|properties| properties.get_mut(argument)) {
            rule.set("description", description.clone());
        }
    }
}

/// Names a defined tool whose schema no call could pass. A lab with one still opens, so that it can be put right.
pub fn vet(offered: &[ToolSpec]) -> Result<(), String> {
    for tool in offered.iter().filter(|tool| matches!(tool.runs, Runs::FixedText(_) | Runs::Person)) {
        schema::vet(&tool.parameters).map_err(|reason| format!("In the tool {}: {reason}", tool.name))?;
    }
    Ok(())
}

/// What a provider would refuse about these tools together.
pub fn check(offered: &[ToolSpec], choice: Option<&str>) -> Result<(), String> {
    for (position, tool) in offered.iter().enumerate() {
        check_name(&tool.name)?;
        if offered[..position].iter().any(|other| other.name == tool.name) {
            return Err(format!("Two tools are named {}. Rename one, or switch it off.", tool.name));
        }
    }
    match choice.map(Choice::parse) {
        Some(Choice::Tool(id)) if !offered.iter().any(|tool| tool.id() == id) => {
            Err(format!("The tool choice is {id}, which is not switched on."))
        }
        _ => Ok(()),
    }
}

/// Whether an entry of the lab's `tool` table is a tool of its own, and not only a rewording.
pub fn is_defined(entry: &Value) -> bool {
    entry.get("parameters").or(entry.get("result")).is_some()
}

pub fn check_entry(id: &str, entry: &Value) -> Result<(), String> {
    check_name(entry["name"].as_str().unwrap_or(id))?;
    let known =
        super::find(id).filter(|_| !is_defined(entry)).map(|tool| tool.spec().parameters).unwrap_or(parameters(entry)?);
    let is_checkable = super::find(id).is_some() || is_defined(entry);
    match entry["arguments"].fields().find(|(name, _)| is_checkable && known["properties"].get(name).is_none()) {
        Some((name, _)) => Err(format!("It has no argument \"{name}\".")),
        None => Ok(()),
    }
}

pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_plain && name.len() <= 64 && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        return Ok(());
    }
    Err(format!(
        "\"{}\" cannot be a tool's name. Use up to 64 English letters (a to z, A to Z), digits, _ and -, starting with a letter. \
         Its description can be in any language.",
        crate::words::excerpt(name, 80)
    ))
}

/// The schema of an entry of the lab's `tool` table.
pub fn parameters(entry: &Value) -> Result<Value, String> {
    let Some(text) = entry["parameters"].as_str() else { return Ok(ToolSpec::new("", "", object! {}).parameters) };
    let mut schema = json::parse(text).map_err(|reason| format!("The schema is not valid JSON: {reason}."))?;
    if !schema.is_object() || schema.get("type").is_some_and(|kind| kind != "object") {
        return Err("The schema must describe an object: {\"type\": \"object\", \"properties\": {...}}.".into());
    }
    schema.set("type", "object".into());
    Ok(schema)
}

/// A pasted schema, or a whole tool in any provider's shape, as an entry of the lab's `tool` table.
pub fn read_pasted(text: &str) -> Result<Value, String> {
    let pasted = json::parse(text).map_err(|reason| format!("That is not valid JSON: {reason}."))?;
    let tools = tools_in(&pasted);
    let [tool] = tools[..] else {
        return Err(format!("That holds {} tools. Paste one tool at a time.", tools.len()));
    };
    if !tool["name"].is_string() {
        schema::vet(tool)?;
        return Ok(object! {"parameters": json::write(tool)});
    }
    let keys = ["parameters", "input_schema", "inputSchema", "parametersJsonSchema"];
    let schema = keys.iter().find_map(|key| tool.get(key));
    let stray = tool.fields().find(|(key, _)| !["type", "name", "description", "strict"].contains(&key.as_str()));
    match (schema, stray) {
        (Some(schema), _) => schema::vet(schema)?,
        (None, Some((key, _))) => {
            return Err(format!(
                "This tool has \"{}\" and no \"parameters\". Its arguments go in \"parameters\": \
                 {{\"type\": \"object\", \"properties\": {{...}}}}.",
                crate::words::excerpt(key, 60)
            ));
        }
        (None, None) => {}
    }
    Ok(
        object! {"name": tool["name"].clone(), "description": tool["description"].as_str(), "parameters": schema.map_or("{}".into(), json::write)},
    )
}

/// Takes off the lists and wrappers that providers put around tools.
fn tools_in(pasted: &Value) -> Vec<&Value> {
    let lists = ["tools", "functionDeclarations", "function_declarations"];
    let list = pasted.as_array().or_else(|| lists.iter().find_map(|key| pasted[key].as_array()));
    match list {
        Some(list) => list.iter().flat_map(tools_in).collect(),
        None => vec![pasted.get("function").unwrap_or(pasted)],
    }
}
