//! Which rows of a table only sum the others up. Counted as data, they would double a sum.
//!
//! A row is a suspect if it has a label such as "Total", is a quarter among months, or has no name at all. The other
//! rows are only added up as they pass, so that a table of any length costs one pass.
//! The suspects are judged at the end, against those sums.

mod judge;
mod label;
mod period;
mod tally;
mod unmarked;

use crate::Figure;
use label::{Label, Strength};
use period::Periods;
use std::collections::BTreeMap;
use tally::{Figures, Tally, Written};
use unmarked::Unmarked;

/// Bounds the memory for one label's rows. Past it, they are all kept and reported as unsure.
const MOST_CELLS: usize = 1_000_000;
/// Up to this many rows below a table's total may be further summaries, such as a head count.
const MOST_AFTERTHOUGHTS: usize = 5;

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Empty,
    Text(&'a str),
    Figure(Figure),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Its figures follow from other rows.
    AddsUp,
    /// Its label and its place leave no doubt, though its figures were not found to follow.
    Labelled,
    /// It may be data.
    Unsure,
}

#[derive(Debug, PartialEq)]
pub struct Finding {
    pub row: u64,
    /// Its label, or else its first words.
    pub name: String,
    pub verdict: Verdict,
    /// Its label is one that data hardly ever has.
    pub is_called_total: bool,
}

/// Suspects with one label in one column are judged together. Those with no name have None.
type Group = Option<(usize, Label)>;

struct Suspect {
    row: u64,
    name: String,
    group: Group,
    figures: Figures,
    /// The ordinary rows above it.
    above: Tally,
    labels: usize,
    /// It has no text but its label.
    is_alone: bool,
    /// For each column, whether its cell is text.
    has_text: Vec<bool>,
}

/// What the ordinary rows hold in one column.
#[derive(Clone)]
struct Range {
    lowest: f64,
    highest: f64,
    texts: u64,
}

pub struct Totals {
    ordinary: Tally,
    ranges: Vec<Range>,
    periods: Vec<Periods>,
    suspects: Vec<Suspect>,
    sizes: BTreeMap<Group, usize>,
    unmarked: [Unmarked; 4],
    /// The first few ordinary rows since the latest total of everything above it, with their names.
    below_total: Vec<(u64, String)>,
    /// That total's position among the suspects, until too many rows have followed it.
    open_total: Option<usize>,
    /// The present row's, kept to spare an allocation for each row.
    figures: Figures,
}

/// Whether a cell could head a row of totals.
pub fn is_label(cell: &str) -> bool {
    label::read(cell).is_some_and(|label| label.strength > Strength::Faint)
}

impl Totals {
    pub fn new(width: usize) -> Self {
        Self {
            ordinary: Tally::new(width),
            ranges: vec![Range { lowest: f64::INFINITY, highest: f64::NEG_INFINITY, texts: 0 }; width],
            periods: vec![Periods::default(); width],
            suspects: Vec::new(),
            sizes: BTreeMap::new(),
            unmarked: Unmarked::of_each_kind(width),
            below_total: Vec::new(),
            open_total: None,
            figures: Vec::new(),
        }
    }

    /// Takes a look ahead at a row, so that a quarter above its months is known for what it is.
    pub fn preview(&mut self, cells: &[Cell]) {
        self.longer_period(cells);
    }

    /// The row's first period that is longer than others in its column.
    fn longer_period<'a>(&mut self, cells: &[Cell<'a>]) -> Option<(usize, Label, &'a str)> {
        let mut first = None;
        for (at, (periods, cell)) in self.periods.iter_mut().zip(cells).enumerate() {
            if let (Some(label), Cell::Text(text)) = (periods.see(*cell), cell) {
                first = first.or(Some((at, label, *text)));
            }
        }
        first
    }

    /// Takes the next row, with a cell for each column. Returns whether it is a suspect.
    pub fn see(&mut self, row: u64, cells: &[Cell]) -> bool {
        self.figures.clear();
        self.figures.extend(cells.iter().map(|cell| match cell {
            Cell::Figure(figure) => Some(Written { value: figure.number.as_f64(), step: figure.step }),
            _ => None,
        }));
        let texts = || {
            cells.iter().enumerate().filter_map(|(at, cell)| match cell {
                Cell::Text(text) => Some((at, *text)),
                _ => None,
            })
        };
        let mut labels = texts().filter_map(|(at, text)| Some((at, label::read(text)?, text)));
        let label = labels.next().or(self.longer_period(cells));
        let name = label.map(|(_, _, text)| text).or(texts().next().map(|(_, text)| text));
        let is_nameless = name.is_none() && matches!(cells.first(), Some(Cell::Empty));
        let group = label.map(|(at, label, _)| (at, label));
        if (label.is_some() || is_nameless) && self.admit(group) {
            self.suspects.push(Suspect {
                row,
                name: name.unwrap_or("").into(),
                group,
                figures: self.figures.clone(),
                above: self.ordinary.clone(),
                labels: usize::from(label.is_some()) + labels.count(),
                is_alone: texts().count() <= 1,
                has_text: cells.iter().map(|cell| matches!(cell, Cell::Text(_))).collect(),
            });
            if self.suspects.last().is_some_and(Suspect::sums_all_above) {
                self.open_total = Some(self.suspects.len() - 1);
                self.below_total.clear();
            }
            return true;
        }
        if self.below_total.len() == MOST_AFTERTHOUGHTS {
            self.open_total = None;
        } else if self.open_total.is_some() && self.figures.iter().any(Option::is_some) {
            self.below_total.push((row, name.unwrap_or("").into()));
        }
        self.ordinary.add(&self.figures);
        for unmarked in &mut self.unmarked {
            unmarked.see(row, name.unwrap_or(""), &self.figures);
        }
        for (range, cell) in self.ranges.iter_mut().zip(cells) {
            match cell {
                Cell::Empty => {}
                Cell::Text(_) => range.texts += 1,
                Cell::Figure(figure) => {
                    range.lowest = range.lowest.min(figure.number.as_f64());
                    range.highest = range.highest.max(figure.number.as_f64());
                }
            }
        }
        false
    }

    fn admit(&mut self, group: Group) -> bool {
        let size = self.sizes.entry(group).or_default();
        *size += 1;
        !self.is_too_large(group)
    }

    fn is_too_large(&self, group: Group) -> bool {
        self.sizes[&group] > MOST_CELLS / self.ranges.len().max(8)
    }

    /// The rows that are or may be totals, in their order.
    pub fn finish(self) -> Vec<Finding> {
        let (verdicts, subtotals) = judge::verdicts(&self);
        let mut findings = Vec::new();
        // One of several rows with its label is only the first group's total.
        if self.open_total.is_some_and(|at| self.sizes[&self.suspects[at].group] == 1) {
            for (row, name) in &self.below_total {
                findings.push(Finding {
                    row: *row,
                    name: name.clone(),
                    verdict: Verdict::Unsure,
                    is_called_total: false,
                });
            }
        }
        for (suspect, verdict) in self.suspects.iter().zip(verdicts) {
            let (row, is_called_total) = (suspect.row, suspect.strength() >= Strength::Likely);
            findings.extend(verdict.map(|verdict| Finding {
                row,
                name: suspect.name.clone(),
                verdict,
                is_called_total,
            }));
        }
        let (groupings, verdict): (Vec<&Unmarked>, _) = match subtotals {
            Some(proved) => (vec![proved], Verdict::AddsUp),
            None => (self.unmarked.iter().filter(|own| own.is_strict).collect(), Verdict::Unsure),
        };
        for (row, name) in groupings.iter().flat_map(|own| &own.found) {
            findings.push(Finding { row: *row, name: name.clone(), verdict, is_called_total: false });
        }
        findings.sort_by_key(|finding| finding.row);
        findings.dedup_by_key(|finding| finding.row);
        findings
    }
}

impl Suspect {
    fn sums_all_above(&self) -> bool {
        let is_total = self.strength() >= Strength::Likely && self.operation() == label::Operation::Sum;
        is_total && self.above.rows > 1 && self.above.sums_agree(&self.figures, true).largest > 0.0
    }

    fn strength(&self) -> Strength {
        self.group.map_or(Strength::Faint, |(_, label)| label.strength)
    }

    fn operation(&self) -> label::Operation {
        self.group.map_or(label::Operation::Sum, |(_, label)| label.operation)
    }
}
