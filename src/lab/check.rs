//! The rules for a lab's settings. They hold for a file, for a field in the page and for a lab inside a run.

use super::Lab;
use crate::json::{self, Json, Value};
use crate::protocol::{Choice, Model, PROVIDERS, Provider};
use crate::schema::{self, Mismatch, fault};
use crate::tools::toolset;
use crate::words::{excerpt, mentions};
use crate::{limits, toml_file, tools};
use std::sync::LazyLock;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| json::parse(include_str!("schema.json")).unwrap_or_default());
pub(super) static DEFAULTS: LazyLock<Value> = LazyLock::new(|| json::to_value(&Lab::default()));

impl Lab {
    pub fn from_toml(text: &str) -> Result<Self, String> {
        limits::LAB_FILE.check(text.len())?;
        Ok(toml_file::read(text, Self::from_file_value)?)
    }

    pub fn from_file_value(value: Value) -> Result<Self, Mismatch> {
        Self::from_value(value).and_then(|lab| lab.check_experiment().map(|()| lab))
    }

    /// This lab with one setting changed, or with its default if `typed` is blank.
    pub fn with_setting(&self, key: &str, typed: &str) -> Result<Self, String> {
        let rule = &SCHEMA["properties"][key];
        let typed = if rule["type"] == "number" { typed.trim().replace(',', ".") } else { typed.into() };
        let typed = if rule["type"] == "number" && typed.starts_with('.') { format!("0{typed}") } else { typed };
        let mut lab = Self { model: None, ..self.clone() };
        lab.prune();
        let mut value = lab.to_value();
        match typed.as_str() {
            "" => drop(value.unset(key)),
            typed => value.set(key, schema::read_as(rule, typed)),
        }
        let changed = Self::from_value(value).map_err(|fault| fault.message)?;
        Ok(Self { model: self.model.clone(), ..changed })
    }

    /// What only a file is held to. In the page these pass through half-typed states, and are checked at the start.
    pub fn check_experiment(&self) -> Result<(), Mismatch> {
        for (position, changes) in self.variant.iter().enumerate() {
            self.varied(changes)
                .map_err(|message| fault(&["variant", &position.to_string()], format!("In a variant: {message}")))?;
        }
        for (position, check) in self.check.iter().enumerate() {
            let names = |tool: &str| {
                tools::find(tool).is_some()
                    || self.defines(tool)
                    || json::write(&(&self.tool, &self.variant)).contains(tool)
            };
            let problem = match check["called"].as_str() {
                Some(tool) if !names(tool) => {
                    format!("A check names \"{}\", which is no such tool.", excerpt(tool, 80))
                }
                None if check.get("arguments").is_some() => "A check with \"arguments\" needs \"called\".".into(),
                None if check.get("no_call").or(check.get("answer_contains")).is_none() => {
                    "A check needs \"called\", \"no_call\" or \"answer_contains\".".into()
                }
                _ if check["question"].as_f64() > Some(self.questions.len().max(1) as f64) => {
                    format!("A check is for question {}, and there is none.", check["question"])
                }
                _ => continue,
            };
            return Err(fault(&["check", &position.to_string()], problem));
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), String> {
        Self::from_value(self.to_value()).map(drop).map_err(|fault| fault.message)
    }

    /// The settings that differ from their defaults.
    pub fn to_value(&self) -> Value {
        let (mut value, defaults) = (json::to_value(self), &*DEFAULTS);
        for (key, default) in defaults.fields() {
            if value[key] == *default {
                value.unset(key);
            }
        }
        value
    }

    pub(super) fn from_value(mut value: Value) -> Result<Self, Mismatch> {
        schema::check(&SCHEMA, &value, "setting").map_err(explain)?;
        let parts = ["variant", "check", "off", "tools"].map(|key| value[key].items().len()).iter().sum::<usize>()
            + value["tool"].fields().count();
        limits::COPIES.check(parts.saturating_mul(json::write(&value).len())).map_err(|message| fault(&[], message))?;
        for key in ["max_turns", "max_tokens", "seed", "repeats", "concurrency"] {
            if let Some(whole) = value[key].as_f64() {
                value.set(key, (whole as u32).into());
            }
        }
        let model = value.unset("model").map(|model| read_model(&model)).transpose()?;
        let mut lab = Self { model, ..json::from_value(&value).map_err(|message| fault(&[], message))? };

        for (position, name) in std::mem::take(&mut lab.tools).into_iter().enumerate() {
            if tools::find(&name).is_none() && lab.defines(&name) {
                continue;
            }
            if tools::find(&name).is_none() {
                let known: Vec<&str> = tools::BUILT_IN.iter().map(|tool| tool.name).collect();
                let message =
                    format!("Unknown tool \"{}\" in \"tools\". Allowed: {}.", excerpt(&name, 80), known.join(", "));
                return Err(fault(&["tools", &position.to_string()], message));
            }
            if !lab.tools.contains(&name) {
                lab.tools.push(name);
            }
        }
        if let Some(Choice::Tool(name)) = lab.tool_choice.as_deref().map(Choice::parse)
            && !lab.tools.contains(&name)
            && !lab.defines(&name)
        {
            let message =
                "The setting \"tool_choice\" must be \"auto\", \"none\", \"required\" or one of the lab's tools";
            return Err(fault(&["tool_choice"], format!("{message}, not \"{}\".", excerpt(&name, 80))));
        }
        for (id, changes) in lab.tool.as_object_mut().into_iter().flatten() {
            // Kept as text, because a schema may hold null and TOML cannot.
            if changes["parameters"].is_object() {
                changes.set("parameters", changes["parameters"].plain().into());
            }
            toolset::check_entry(id, changes)
                .map_err(|message| fault(&["tool", id], format!("In \"tool.{}\": {message}", excerpt(id, 80))))?;
        }
        let mut pruned = lab.clone();
        pruned.prune();
        let strays = [
            ("tool", lab.tool.fields().map(|(id, _)| id).find(|id| pruned.tool.get(id).is_none())),
            ("off", lab.off.iter().find(|id| !pruned.off.contains(id))),
        ];
        if let Some((key, id)) = strays.into_iter().find_map(|(key, id)| Some((key, id?))) {
            return Err(fault(
                &[key, id],
                format!(
                    "The setting \"{key}\" names \"{}\", which is no such tool. A new tool needs \"parameters\" or \"result\".",
                    excerpt(id, 80)
                ),
            ));
        }
        if let Some(position) = lab.script.iter().position(|reply| reply.calls.len() > limits::CALLS) {
            return Err(fault(
                &["script", &position.to_string()],
                format!("A reply can hold at most {} calls.", limits::CALLS),
            ));
        }
        Ok(lab)
    }
}

/// Adds a hint for the two mistakes that the bare message leaves puzzling.
fn explain(mut fault: Mismatch) -> Mismatch {
    let name = fault.path.last().map(|name| name.to_ascii_lowercase()).unwrap_or_default();
    if fault.message.starts_with("Unknown") {
        if mentions(&name, &["key", "secret"]) {
            fault.message += " A key never goes in a lab: enter it in the page.";
        } else if fault.path.len() > 1 && SCHEMA["properties"].get(&name).is_some() {
            fault.message += " A setting of the whole lab goes above the first [section].";
        }
    }
    fault
}

fn read_model(value: &Value) -> Result<Model, Mismatch> {
    let name = value.as_str().unwrap_or(value["name"].text());
    let mut model = match (value["provider"].as_str(), value["base_url"].as_str()) {
        (Some(id), _) => Provider::named(id).map(|provider| provider.model(name)).ok_or_else(|| {
            let known: Vec<&str> = PROVIDERS.iter().map(|provider| provider.id).collect();
            fault(
                &["model", "provider"],
                format!("The setting \"model.provider\" must be one of {}.", known.join(", ")),
            )
        })?,
        (None, Some(_)) => Model { name: name.into(), ..Model::default() },
        (None, None) => Model::from_spelling(name).unwrap_or_else(|| {
            let maker = value["protocol"].text().split('-').next().and_then(Provider::named);
            maker.map(|provider| provider.model(name)).unwrap_or_default()
        }),
    };
    if let Some(base_url) = value["base_url"].as_str() {
        model.base_url = base_url.trim().into();
        model
            .check_url()
            .map_err(|message| fault(&["model", "base_url"], format!("In \"model.base_url\": {message}")))?;
    } else if model.base_url.is_empty() && model.provider.is_empty() {
        let message = "The setting \"model\" needs a base_url, a provider, or a name such as \"openai:some-model\".";
        return Err(fault(&["model"], message));
    }
    model.protocol = json::from_value(&value["protocol"]).unwrap_or(model.provider().protocol);
    // The address is settled by now, so a prefix can only repeat the provider.
    let renamed = model.renamed(&model.name);
    Ok(if renamed.base_url == model.base_url { renamed } else { model }.named_after_its_file())
}
