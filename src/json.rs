//! Access to strangers' JSON that cannot panic, which `value[key] = ...` can.

use serde::Serialize;
pub use serde_json::{Map, Value};

/// Leaves room below serde_json's own limit for the nesting that a run file adds.
const MAX_DEPTH: usize = 64;

/// Builds an object and leaves out the fields that are `None` or null. It compiles far smaller than `json!`.
#[macro_export]
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::json::from_fields(&mut [$(($key, $crate::json::Value::from($value))),*])
    };
}

pub fn from_fields(fields: &mut [(&str, Value)]) -> Value {
    let mut object = Map::with_capacity(fields.len());
    for (key, value) in fields.iter_mut().filter(|(_, value)| !value.is_null()) {
        object.insert(key.to_string(), value.take());
    }
    Value::Object(object)
}

pub fn parse(text: &str) -> Result<Value, String> {
    let value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if depth(&value) > MAX_DEPTH {
        return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
    }
    Ok(value)
}

/// Our own types hold only strings, numbers and string-keyed maps, so writing them cannot fail.
pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// Goes through text, so that each type needs one serialiser in the binary instead of two.
pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::from_str(&write(value)).unwrap_or_default()
}

/// Goes through text for the same reason as `to_value`.
pub fn from_value<T: serde::de::DeserializeOwned>(value: &Value) -> Result<T, String> {
    serde_json::from_str(&write(value)).map_err(|error| error.to_string())
}

pub fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

pub trait Json {
    /// The string, or "" for anything else.
    fn text(&self) -> &str;
    /// A string as it is, null as "", anything else as JSON.
    fn plain(&self) -> String;
    fn items(&self) -> &[Value];
    fn fields(&self) -> impl Iterator<Item = (&String, &Value)>;
    /// The field, made if absent. A value that is no object becomes one.
    fn slot(&mut self, key: &str) -> &mut Value;
    /// The array. A value that is no array becomes one.
    fn list(&mut self) -> &mut Vec<Value>;
    /// The first item, made if absent.
    fn first_slot(&mut self) -> &mut Value;
    fn set(&mut self, key: &str, value: Value);
    fn unset(&mut self, key: &str) -> Option<Value>;
    fn append(&mut self, text: &str);
    /// Copies the other object's fields, except nulls and the named ones.
    fn merge(&mut self, other: &Value, except: &[&str]);
}

impl Json for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or("")
    }

    fn plain(&self) -> String {
        match self {
            Value::Null | Value::String(_) => self.text().into(),
            _ => write(self),
        }
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn slot(&mut self, key: &str) -> &mut Value {
        if !self.is_object() {
            *self = Value::Null;
        }
        &mut self[key]
    }

    fn list(&mut self) -> &mut Vec<Value> {
        match self {
            Value::Array(items) => items,
            _ => {
                *self = Value::Array(Vec::new());
                self.list()
            }
        }
    }

    fn first_slot(&mut self) -> &mut Value {
        let items = self.list();
        if items.is_empty() {
            items.push(Value::Null);
        }
        &mut items[0]
    }

    fn set(&mut self, key: &str, value: Value) {
        *self.slot(key) = value;
    }

    fn unset(&mut self, key: &str) -> Option<Value> {
        self.as_object_mut()?.shift_remove(key)
    }

    fn append(&mut self, text: &str) {
        match self {
            Value::String(own) => own.push_str(text),
            _ => *self = text.into(),
        }
    }

    fn merge(&mut self, other: &Value, except: &[&str]) {
        for (key, value) in other.fields().filter(|(key, value)| !value.is_null() && !except.contains(&key.as_str())) {
            self.set(key, value.clone());
        }
    }
}
