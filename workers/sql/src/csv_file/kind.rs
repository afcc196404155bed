//! How a column's cells become values.

use super::cell::is_missing;
use super::date;
use super::figures::DECIMAL_POINT;
use glassloop_number::{self as number, Figure, Number};
use rusqlite::types::Value;

/// `spelling` is a position in that kind's readings.
#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    /// The triangles in `flipped` mean the opposite of what they usually do.
    Number {
        spelling: usize,
        is_real: bool,
        flipped: &'static [char],
    },
    Date {
        spelling: usize,
        is_birth: bool,
    },
    Month {
        spelling: usize,
    },
    Time,
}

/// What a column of the table takes from a cell of the file.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Value,
    /// The cell as written, if it has no value of its column's kind.
    Stray,
    Unit,
}

impl Kind {
    pub fn sql_type(self, part: Part) -> &'static str {
        match (self, part) {
            (Self::Number { is_real: true, .. }, Part::Value) => "REAL",
            (Self::Number { .. }, Part::Value) => "INTEGER",
            _ => "TEXT",
        }
    }

    pub fn take(self, part: Part, cell: &str) -> Value {
        match part {
            Part::Value => self.value(cell),
            Part::Stray if self.value(cell) == Value::Null && !is_missing(cell) => Self::Text.value(cell),
            Part::Stray => Value::Null,
            Part::Unit => Self::Text.value(self.figure(cell).map_or("", |figure| figure.unit)),
        }
    }

    /// The value, for a note.
    pub fn spell(self, cell: &str) -> String {
        match self.value(cell) {
            Value::Integer(whole) => whole.to_string(),
            Value::Real(real) => real.to_string(),
            Value::Text(text) => text,
            Value::Null | Value::Blob(_) => "NULL".into(),
        }
    }

    fn figure(self, cell: &str) -> Option<Figure> {
        let Self::Number { spelling, flipped, .. } = self else { return None };
        let figure = number::reading(cell, spelling != DECIMAL_POINT)?;
        let is_flipped = figure.triangle.is_some_and(|triangle| flipped.contains(&triangle));
        Some(if is_flipped { Figure { number: figure.number.negated(), ..figure } } else { figure })
    }

    fn value(self, cell: &str) -> Value {
        match self {
            _ if cell.is_empty() => Value::Null,
            // "NA" is also Namibia, so in text only an empty cell is missing.
            Self::Text => Value::Text(if cell.contains('\r') { cell.replace("\r\n", "\n") } else { cell.into() }),
            Self::Number { .. } => match self.figure(cell).map(|figure| figure.number) {
                Some(Number::Integer(whole)) => Value::Integer(whole),
                Some(Number::Real(real)) => Value::Real(real),
                None => Value::Null,
            },
            Self::Date { spelling, is_birth } => {
                let moment = date::readings(cell)[spelling];
                moment.map(|own| if is_birth { own.as_birth(cell) } else { own }.to_string()).into()
            }
            Self::Month { spelling } => date::month_readings(cell)[spelling].take().into(),
            Self::Time => date::time_of_day(cell).into(),
        }
    }
}
