//! Whose answers these are.

use super::{NAME, STUDENT_ID, answer};
use crate::json::{Json, Value};

/// "Kim Minji (2023001)", or as much of it as was given.
pub fn label(answers: &Value) -> String {
    match [answers[NAME].text().trim(), answers[STUDENT_ID].text().trim()] {
        [only, ""] | ["", only] => only.into(),
        [name, id] => format!("{name} ({id})"),
    }
}

/// By their ids, or else by their names. Work with neither may be anybody's.
pub fn is_another(here: &Value, incoming: &Value) -> bool {
    let both = |key: &str| {
        let [here, incoming] = [here, incoming].map(|answers| answer::comparable(answers[key].text()));
        (!here.is_empty() && !incoming.is_empty()).then_some(here != incoming)
    };
    both(STUDENT_ID).or(both(NAME)).unwrap_or(!label(incoming).is_empty())
}
