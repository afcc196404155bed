//! What the person and the model are told about how a file was read. It stays short however large the file is.

use super::cell::quoted;
use glassloop_number::totals::{Finding, Verdict};
use std::collections::BTreeSet;

const MOST_LISTED: usize = 8;

#[derive(Default)]
pub struct Notes {
    about_rows: Vec<String>,
    /// A topic, the note on the first column that it applies to, and the names of the further ones.
    about_columns: Vec<(String, String, Vec<String>)>,
}

impl Notes {
    pub fn add(&mut self, note: String) {
        self.about_rows.push(note);
    }

    /// Only the first column with this topic gets the whole note.
    pub fn add_for_column(&mut self, column: &str, topic: &str, note: String) {
        match self.about_columns.iter_mut().find(|(own, ..)| own == topic) {
            Some((_, _, others)) => others.push(quoted(column)),
            None => self.about_columns.push((topic.into(), note, Vec::new())),
        }
    }

    pub fn add_totals(&mut self, findings: &[Finding]) {
        for (verdict, one, many) in [
            (
                Verdict::AddsUp,
                "is left out, because it is a total or an average of other rows.",
                "are left out, because they are totals or averages of other rows.",
            ),
            (
                Verdict::Labelled,
                "is left out as a summary. Its figures may differ from what the other rows give.",
                "are left out as summaries. Their figures may differ from what the other rows give.",
            ),
            (
                Verdict::Unsure,
                "is kept, but may be a total or an average of other rows. If it is, leave it out of sums.",
                "are kept, but may be totals or averages of other rows. If they are, leave them out of sums.",
            ),
        ] {
            let rows = findings.iter().filter(|own| own.verdict == verdict).map(|own| (own.row, &*own.name));
            self.add_lines(&rows.collect::<Vec<_>>(), one, many);
        }
    }

    /// `one` and `many` say what became of the lines, each of which comes with its first words.
    pub fn add_lines(&mut self, lines: &[(u64, &str)], one: &str, many: &str) {
        // Of a long list, one line for each name says the most.
        let mut names = BTreeSet::new();
        let shown = lines.iter().filter(|(_, name)| lines.len() <= MOST_LISTED || names.insert(*name));
        let spell = |(line, name): &(u64, &str)| match *name {
            "" => line.to_string(),
            name => format!("{line} ({})", quoted(name)),
        };
        let list = listed(shown.map(spell), lines.len());
        match lines.len() {
            0 => {}
            1 => self.add(format!("Line {list} {one}")),
            _ => self.add(format!("Lines {list} {many}")),
        }
    }

    pub fn finish(self) -> Vec<String> {
        let about_columns = self.about_columns.into_iter().map(|(_, note, others)| match others.len() {
            0 => note,
            count => format!("{note} Likewise for {}.", listed(others.into_iter(), count)),
        });
        self.about_rows.into_iter().chain(about_columns).collect()
    }
}

/// "a, b and c", or "a, b and 12 more".
pub fn listed(items: impl Iterator<Item = String>, count: usize) -> String {
    let mut items: Vec<String> = items.take(MOST_LISTED).collect();
    // Past some size, the totals of one label are no longer counted.
    if count >= 500 {
        items.push("many more".into());
    } else if count > items.len() {
        items.push(format!("{} more", count - items.len()));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
