//! An instructor's answer key, and how an answer is compared with it.

use crate::json::{Json, Value};
use crate::lesson::{Kind, Lesson, Question, answer};
use crate::limits::KEY_FILE;
use crate::schema::{Mismatch, fault};
use crate::toml_file;
use crate::tools::sql;
use crate::words::excerpt;

const SCHEMA: &str = r#"{"additionalProperties": false, "required": ["answer"], "properties": {
    "lesson": {"type": "string"},
    "answer": {"type": "object", "additionalProperties": {"type": "object", "additionalProperties": false, "properties": {
        "sql": {"type": "string"}, "lab": {"type": "string"}, "value": {"type": ["string", "number"]},
        "tolerance": {"type": "number", "minimum": 0}}}}}}"#;
const TOLERANCE: f64 = 0.01;

/// What the key says of one question.
#[derive(Clone, PartialEq)]
pub struct Expected {
    pub question: String,
    /// Empty if the key gives a value.
    pub sql: String,
    /// The lab on whose data the query runs.
    pub lab: String,
    pub tolerance: f64,
    /// A single value is one row of one cell.
    pub rows: Vec<Vec<Value>>,
}

pub fn read(text: &str, lesson: &Lesson) -> Result<Vec<Expected>, String> {
    KEY_FILE.check(text.len())?;
    Ok(toml_file::read(text, |value| {
        let value = toml_file::checked(SCHEMA, value)?;
        if value["lesson"].as_str().is_some_and(|id| id != lesson.id) {
            return Err(fault(
                &["lesson"],
                format!("This key is for another lesson. This one's id is \"{}\".", lesson.id),
            ));
        }
        value["answer"].fields().map(|(id, entry)| Expected::read(id, entry, lesson)).collect()
    })?)
}

/// No student could match a word or a NULL with a number, so that is the key's fault.
fn typed_as(is_number: bool, value: &Value) -> Result<Value, String> {
    if !is_number || value.is_number() {
        return Ok(value.clone());
    }
    answer::number(&value.plain())
        .map(Value::from)
        .map_err(|_| format!("It gives {value} where a number is asked for."))
}

impl Expected {
    fn read(id: &str, entry: &Value, lesson: &Lesson) -> Result<Self, Mismatch> {
        let wrong = |message: &str| fault(&["answer", id], format!("In \"answer.{}\": {message}", excerpt(id, 60)));
        let question = lesson.question(id).ok_or_else(|| wrong("The lesson has no question with this id."))?;
        let lab = match entry["lab"].as_str() {
            Some(lab) => lesson.exercise(lab),
            None => lesson.exercises().find(|own| own.lab.tools.iter().any(|tool| tool == sql::TOOL.name)),
        };
        match (entry.get("sql"), entry.get("value"), question.kind) {
            (_, _, Kind::Exchange) => Err(wrong("An exchange cannot have a key.")),
            (Some(_), Some(_), _) | (None, None, _) => Err(wrong("Give either \"sql\" or \"value\".")),
            (None, _, Kind::Table) => Err(wrong("A table needs \"sql\".")),
            (Some(_), _, _) if lab.is_none() => {
                Err(wrong("There is no such lab with run_sql, on whose data the query could run."))
            }
            (_, value, _) => Ok(Self {
                question: id.into(),
                sql: entry["sql"].plain(),
                lab: lab.map(|lab| lab.id.clone()).unwrap_or_default(),
                tolerance: entry["tolerance"].as_f64().unwrap_or(TOLERANCE),
                rows: Vec::from_iter(
                    value
                        .map(|own| typed_as(question.kind == Kind::Number, own))
                        .transpose()
                        .map_err(|reason| wrong(&reason))?
                        .map(|own| vec![own]),
                ),
            }),
        }
    }

    /// Takes its query's result.
    pub fn learn(&mut self, question: &Question, result: &Value) -> Result<(), String> {
        let is_number =
            |at: usize| question.columns.get(at).map_or(question.kind == Kind::Number, |column| column.is_number);
        let row =
            |row: &Value| row.items().iter().enumerate().map(|(at, cell)| typed_as(is_number(at), cell)).collect();
        self.rows = result["rows"].items().iter().map(row).collect::<Result<_, _>>()?;
        let (width, wanted) = (result["columns"].items().len(), question.columns.len());
        match question.kind {
            Kind::Table if width != wanted => {
                Err(format!("Its query gives {width} columns, and the table has {wanted}."))
            }
            Kind::Table => Ok(()),
            _ if (self.rows.len(), width) != (1, 1) => Err("Its query must give one row with one value.".into()),
            _ => Ok(()),
        }
    }

    /// How an answer differs from the key. Rows may come in any order.
    pub fn differences(&self, question: &Question, given: &Value) -> Vec<String> {
        let spell = |row: &[Value]| {
            row.iter().map(|cell| cell.as_f64().map_or(cell.plain(), answer::spell)).collect::<Vec<_>>().join(", ")
        };
        if answer::is_blank(given) {
            return vec!["No answer.".into()];
        }
        let is_table = question.kind == Kind::Table;
        let typed = if is_table { answer::rows(&question.columns, given) } else { vec![vec![given.plain()]] };
        let fits = |typed: &[String], row: &[Value]| {
            typed.iter().zip(row).all(|(cell, value)| answer::matches(cell, value, self.tolerance))
        };
        // Sorted by their numbers, near-equal rows pair off in order and leave none without its match.
        let by_numbers =
            |numbers: Vec<f64>| numbers.into_iter().map(|number| (number * 1e6) as i64).collect::<Vec<_>>();
        let is_total = if is_table { answer::totals(&question.columns, &typed) } else { vec![false] };
        let (mut expected, mut typed) = (self.rows.clone(), typed.into_iter().zip(is_total).collect::<Vec<_>>());
        expected.sort_by_cached_key(|row| by_numbers(row.iter().filter_map(Value::as_f64).collect()));
        typed.sort_by_cached_key(|(row, _)| {
            by_numbers(row.iter().filter_map(|cell| answer::number(cell).ok()).collect())
        });
        expected.retain(|row| typed.iter().position(|(own, _)| fits(own, row)).map(|at| typed.remove(at)).is_none());
        let mut differences = Vec::new();
        for row in expected {
            let named = typed.iter().position(|(own, _)| !is_table || fits(&own[..1], &row));
            differences.push(match named.map(|at| typed.remove(at)) {
                Some((own, _)) => format!("Expected {}; got {}.", spell(&row), excerpt(&own.join(", "), 200)),
                None => format!("Missing row: {}.", spell(&row)),
            });
        }
        typed.retain(|(_, is_total)| !is_total);
        differences.extend(typed.iter().map(|(row, _)| format!("Extra row: {}.", excerpt(&row.join(", "), 200))));
        differences
    }
}
