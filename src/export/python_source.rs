//! Python text: literals that keep a stranger's text as text, and one file out of the pieces in `template/`.

use crate::json::{self, Value};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Source {
    /// By module, the names taken from it. An empty name is the module itself.
    imports: BTreeMap<&'static str, BTreeSet<&'static str>>,
    pieces: Vec<&'static str>,
    cells: Vec<(&'static str, Vec<String>)>,
}

impl Source {
    pub fn begin(&mut self, heading: &'static str) {
        self.cells.push((heading, Vec::new()));
    }

    pub fn code(&mut self, code: &str) {
        if let Some((_, parts)) = self.cells.last_mut() {
            parts.push(code.trim().into());
        }
    }

    /// Adds a module of ours, once. Its first line describes it, and each of its imports takes one line.
    pub fn piece(&mut self, piece: &'static str) {
        if self.pieces.contains(&piece) {
            return;
        }
        self.pieces.push(piece);
        let mut code = String::new();
        for line in piece.lines().skip(1) {
            if let Some(module) = line.strip_prefix("import ") {
                self.imports.entry(module).or_default().insert("");
            } else if let Some((module, names)) =
                line.strip_prefix("from ").and_then(|rest| rest.split_once(" import "))
            {
                self.imports.entry(module).or_default().extend(names.split(", "));
            } else {
                code.extend([line, "\n"]);
            }
        }
        self.code(&code);
    }

    /// Each heading with its code. The first has the imports of all.
    pub fn cells(self) -> Vec<(&'static str, String)> {
        let (mut whole, mut partly) = (String::new(), String::new());
        for (module, mut names) in self.imports.into_iter().filter(|(module, _)| !module.starts_with('.')) {
            if names.remove("") {
                whole += &format!("import {module}\n");
            }
            if !names.is_empty() {
                partly += &format!("from {module} import {}\n", Vec::from_iter(names).join(", "));
            }
        }
        let mut imports = format!("{whole}{partly}\n");
        let cell = |(heading, parts): (_, Vec<String>)| (heading, std::mem::take(&mut imports) + &parts.join("\n\n\n"));
        self.cells.into_iter().map(cell).collect()
    }
}

pub fn assignments(constants: &[(&str, Value)]) -> String {
    let lines: Vec<String> = constants.iter().map(|(name, value)| format!("{name} = {}", literal(value, 0))).collect();
    lines.join("\n")
}

/// A student's code as a string that can be read and edited. It starts with a newline that is not theirs.
pub fn code_literal(code: &str) -> String {
    let text = format!("\n{}\n", code.trim_end());
    let is_plain = !text.contains("'''") && !text.contains(|c: char| c.is_control() && !"\n\t".contains(c));
    if is_plain { format!("r'''{text}'''") } else { json::write(&text) }
}

/// JSON's strings are Python's too. Only its three words differ.
fn literal(value: &Value, depth: usize) -> String {
    let (open, items, close): (_, Vec<String>, _) = match value {
        Value::Null => return "None".into(),
        Value::Bool(flag) => return if *flag { "True" } else { "False" }.into(),
        Value::Array(items) => ('[', items.iter().map(|item| literal(item, depth + 1)).collect(), ']'),
        Value::Object(fields) => (
            '{',
            fields.iter().map(|(key, field)| format!("{}: {}", json::write(key), literal(field, depth + 1))).collect(),
            '}',
        ),
        other => return json::write(other),
    };
    let (line, indent) = (items.join(", "), "    ".repeat(depth));
    if line.len() + indent.len() < 90 && !line.contains('\n') {
        return format!("{open}{line}{close}");
    }
    // The short items of a long table share their lines.
    let per_line = if items.len() > 12 && items.iter().all(|item| item.len() < 50) { 4 } else { 1 };
    let lines: String = items.chunks(per_line).map(|items| format!("{indent}    {},\n", items.join(", "))).collect();
    format!("{open}\n{lines}{indent}{close}")
}
