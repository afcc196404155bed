//! A CSV file as people save it, as a typed table. It is read twice: once to learn the columns, once to insert.

mod cell;
mod column;
mod date;
mod figures;
mod header;
mod kind;
mod layout;
mod notes;
mod readings;
mod scan;
mod survey;

use crate::{describe, identifier};
use cell::quoted;
use column::{Column, Habits};
use kind::{Kind, Part};
use layout::Layout;
use notes::Notes;
use rusqlite::Connection;
use std::borrow::Cow;
use std::collections::HashSet;
use survey::Survey;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A column of the table, and where in a row of the file it comes from.
struct Field {
    name: String,
    position: usize,
    kind: Kind,
    part: Part,
}

/// Returns the table's name, and notes on how the file was read.
pub fn import(
    connection: &Connection,
    file_name: &str,
    text: &str,
    progress: &dyn Fn(f64),
) -> Result<(String, Vec<String>), String> {
    let text = composed(text);
    let mut notes = Notes::default();
    let layout = Layout::find(&text, &mut notes)?;
    let mut survey = Survey::take(&layout, &|done| progress(done * 0.35), &mut notes)?;
    let fields = fields(&mut survey.columns, layout.delimiter, &mut notes);

    let table = table_name(&composed(file_name));
    let definitions = fields.iter().map(|own| format!("{} {}", identifier(&own.name), own.kind.sql_type(own.part)));
    let transaction = connection.unchecked_transaction().map_err(describe)?;
    let create = format!("CREATE TABLE {}({})", identifier(&table), definitions.collect::<Vec<_>>().join(", "));
    transaction.execute(&create, []).map_err(|error| format!("Its table cannot be made: {}.", describe(error)))?;
    let insert = format!("INSERT INTO {} VALUES ({})", identifier(&table), vec!["?"; fields.len()].join(", "));
    let mut insert = connection.prepare(&insert).map_err(describe)?;
    layout.each_row(&|done| progress(0.35 + done * 0.65), &mut |line, row| {
        if survey.is_data(line) {
            let values = fields.iter().map(|own| own.kind.take(own.part, row.get(own.position).unwrap_or("").trim()));
            insert.execute(rusqlite::params_from_iter(values)).map_err(describe)?;
        }
        Ok(())
    })?;
    transaction.commit().map_err(describe)?;
    Ok((table, notes.finish()))
}

/// The file's columns under names of their own, and after them those that hold what their values leave out.
fn fields(columns: &mut [Column], delimiter: u8, notes: &mut Notes) -> Vec<Field> {
    let habits = Habits::of(columns, delimiter);
    let mut taken = HashSet::new();
    let mut unique = |wanted: String| {
        let copies = (2..).map(|copy| format!("{wanted}_{copy}"));
        let mut names = std::iter::once(wanted.clone()).chain(copies);
        names.find(|name| taken.insert(name.to_ascii_lowercase())).unwrap_or_default()
    };
    let (mut fields, mut decisions) = (Vec::new(), Vec::new());
    for (position, column) in columns.iter_mut().enumerate().filter(|(_, column)| !column.is_unused()) {
        column.name = unique(match &*column.name {
            "" => format!("column_{}", fields.len() + 1),
            name => name.into(),
        });
        let decision = column.decide(&habits, notes);
        fields.push(Field { name: column.name.clone(), position, kind: decision.kind, part: Part::Value });
        decisions.push((position, decision));
    }
    for (position, decision) in decisions {
        let column = &columns[position].name;
        for part in decision.extras {
            let ending = if part == Part::Unit { "unit" } else { "text" };
            let name = unique(format!("{column}_{ending}"));
            let note = match decision.stray.as_ref().filter(|_| part == Part::Stray) {
                Some(stray) => format!(
                    "Column {} has NULLs, because {} on line {} is unlike its other values. Such cells are in column {}.",
                    quoted(column),
                    quoted(&stray.cell),
                    stray.line,
                    quoted(&name)
                ),
                None => format!(
                    "Column {} mixes units, which are in column {}. Do not add up different ones.",
                    quoted(column),
                    quoted(&name)
                ),
            };
            notes.add_for_column(column, ending, note);
            fields.push(Field { name, position, kind: decision.kind, part });
        }
    }
    fields
}

/// macOS stores a Korean syllable or an accented letter in pieces, which no typed query would match.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// "data/Sales 2025.csv" is the table sales_2025.
fn table_name(file: &str) -> String {
    let file = file.rsplit('/').next().unwrap_or(file);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_lowercase();
    let words: Vec<&str> = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "data".into() } else { words.join("_") }
}
