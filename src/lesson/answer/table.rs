//! A table's cells are kept by column name, so they must follow when the lesson's author renames a column.

use crate::json::{Json, Value};
use crate::lesson::Column;
use crate::object;
use crate::words::excerpt;

/// The answer under these columns' names. Each row has all of them in their order, which is what tells a later rename.
/// Cells of a column that is gone come after them, so that nothing typed is lost.
pub fn in_columns(columns: &[Column], answer: &Value) -> Value {
    let renames = renames(columns, answer);
    let row = |stored: &Value| {
        let mut row = object! {};
        for column in columns {
            row.set(&column.name, "".into());
        }
        for (name, cell) in stored.fields().filter(|(_, cell)| *cell != "") {
            let renamed = renames.iter().find(|(old, _)| old == name);
            row.set(renamed.map_or(name, |(_, new)| new), cell.clone());
        }
        row
    };
    answer.items().iter().map(row).collect()
}

pub fn with_cell(columns: &[Column], answer: &Value, (row, column): (usize, usize), typed: &str) -> Value {
    let mut table = in_columns(columns, answer);
    let rows = table.list();
    rows.resize(rows.len().max(row + 1), object! {});
    rows[row].set(&columns[column].name, typed.into());
    in_columns(columns, &table)
}

/// Says what was typed in columns that are gone, if anything. `table` comes from `in_columns`.
pub fn leftovers(columns: &[Column], table: &Value) -> String {
    let cells = table.items().iter().flat_map(|row| row.fields().skip(columns.len()));
    let cells: Vec<String> = cells.map(|(name, cell)| format!("{name} {}", cell.plain())).collect();
    if cells.is_empty() {
        return String::new();
    }
    format!("You typed this in a column that is gone: {}", excerpt(&cells.join(" · "), 2000))
}

/// Old and new names. A name that is gone and one that is new are one column if they stand in the same place.
fn renames<'a>(columns: &'a [Column], answer: &Value) -> Vec<(String, &'a String)> {
    let mut stored = object! {};
    for (name, _) in answer.items().iter().flat_map(Json::fields) {
        stored.set(name, true.into());
    }
    let old: Vec<&String> = stored.fields().map(|(name, _)| name).collect();
    let new: Vec<&String> = columns.iter().map(|column| &column.name).collect();
    let (gone, added) = (stretches(&old, &new), stretches(&new, &old));
    let mut renames = Vec::new();
    for (place, gone_names) in &gone {
        // With only one change there is no doubt, in whatever order the cells were typed.
        let is_only = gone.len() == 1 && added.len() == 1 && gone_names.len() == 1;
        let pair = added.iter().find(|(own, names)| (own == place || is_only) && names.len() == gone_names.len());
        if let Some((_, added_names)) = pair {
            renames.extend(gone_names.iter().map(|name| name.to_string()).zip(added_names.iter().copied()));
        }
    }
    renames
}

/// Each stretch of names that `others` lacks, with the shared name before it.
fn stretches<'a>(names: &[&'a String], others: &[&String]) -> Vec<(Option<&'a String>, Vec<&'a String>)> {
    let mut stretches = vec![(None, Vec::new())];
    for &name in names {
        if others.contains(&name) {
            stretches.push((Some(name), Vec::new()));
        } else if let Some((_, stretch)) = stretches.last_mut() {
            stretch.push(name);
        }
    }
    stretches.retain(|(_, names)| !names.is_empty());
    stretches
}
