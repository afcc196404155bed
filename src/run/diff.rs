//! A JSON value as its difference from the one before, so that a run grows with its conversation and not its square.

use crate::json::{Json, Value};
use crate::object;
use serde::{Deserialize, Serialize};

/// `"same"`, `{"set": value}`, `{"keep": n, "add": [items]}` for a list, or `{"fields": {key: diff}}` for an object.
/// `fields` names every key of the new object in order, so the value comes back to the byte.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diff(Value);

impl Diff {
    pub fn between(old: &Value, new: &Value) -> Self {
        Self(difference(old, new, 2))
    }

    /// Turns the old value into the new one.
    pub fn apply(&self, value: &mut Value) {
        patch(&self.0, value);
    }
}

fn difference(old: &Value, new: &Value, levels: usize) -> Value {
    match (old, new) {
        _ if identical(old, new) => "same".into(),
        (Value::Array(old), Value::Array(new)) => {
            let kept = old.iter().zip(new).take_while(|(old, new)| identical(old, new)).count();
            object! {"keep": kept, "add": &new[kept..]}
        }
        (Value::Object(_), Value::Object(fields)) if levels > 0 => {
            let mut changes = object! {};
            for (key, field) in fields {
                changes
                    .set(key, old.get(key).map_or_else(|| set(field), |before| difference(before, field, levels - 1)));
            }
            object! {"fields": changes}
        }
        _ => set(new),
    }
}

fn set(value: &Value) -> Value {
    let mut change = Value::Null;
    change.set("set", value.clone());
    change
}

/// `==` ignores the order of keys, which a model does see.
fn identical(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| identical(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| l.0 == r.0 && identical(l.1, r.1))
        }
        _ => left == right,
    }
}

fn patch(change: &Value, value: &mut Value) {
    if let Some(new) = change.get("set") {
        *value = new.clone();
    } else if let Some(kept) = change["keep"].as_u64() {
        value.list().truncate(kept as usize);
        value.list().extend_from_slice(change["add"].items());
    } else if change["fields"].is_object() {
        let mut old = std::mem::replace(value, object! {});
        for (key, change) in change["fields"].fields() {
            let mut field = old.slot(key).take();
            patch(change, &mut field);
            value.set(key, field);
        }
    }
}
