//! Weighs each suspect's label, place and figures.

use super::label::{Operation, Strength};
use super::period::is_period;
use super::tally::{Tally, Written};
use super::unmarked::Unmarked;
use super::{Group, Range, Suspect, Totals, Verdict};
use std::collections::BTreeMap;

/// How many suspects back a sum may start. It may also start at the last one like it, or at the table's edge.
const REACH: usize = 8;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Proof {
    None,
    /// It repeats a single row, or is all zeros. That suits a total, and data just as well.
    Slight,
    Full,
}

/// What is known of all the rows with one label.
#[derive(Default)]
struct Votes {
    agreeing: usize,
    has_full_proof: bool,
}

/// One for each suspect, where None means that it is data. Also the unlabelled subtotals, if a total bears them out.
pub fn verdicts(table: &Totals) -> (Vec<Option<Verdict>>, Option<&Unmarked>) {
    let count = table.suspects.len();
    let mut proofs = vec![Proof::None; count];
    prove_by_neighbours(table, (0..count).collect(), &Tally::new(table.ranges.len()), &mut proofs);
    prove_by_neighbours(table, (0..count).rev().collect(), &table.ordinary, &mut proofs);
    prove_by_group(table, &mut proofs);
    let subtotals = prove_by_subtotals(table, &mut proofs);

    let mut votes: BTreeMap<Group, Votes> = BTreeMap::new();
    for (suspect, proof) in table.suspects.iter().zip(&proofs) {
        let votes = votes.entry(suspect.group).or_default();
        votes.agreeing += usize::from(*proof > Proof::None);
        votes.has_full_proof |= *proof == Proof::Full;
    }
    let mut is_past_total = false;
    let judge = |(suspect, proof): (&Suspect, Proof)| {
        let verdict = verdict(table, suspect, proof, &votes[&suspect.group], is_past_total);
        is_past_total |= is_at_foot(table, suspect) && verdict.is_some_and(|own| own != Verdict::Unsure);
        verdict
    };
    (table.suspects.iter().zip(proofs).map(judge).collect(), subtotals)
}

/// Compares each suspect with stretches of the rows that come before it in `order`, which starts at `edge`.
fn prove_by_neighbours(table: &Totals, order: Vec<usize>, edge: &Tally, proofs: &mut [Proof]) {
    // Suspects that do not add up may be data, such as a student named Sum, and then a real total includes them.
    let mut unproved = Tally::new(table.ranges.len());
    let mut starts = vec![(edge, unproved.clone())];
    let mut last_of_group: BTreeMap<Group, usize> = BTreeMap::new();
    for at in order {
        let suspect = &table.suspects[at];
        let nearest = (0..starts.len()).rev().take(REACH);
        for start in nearest.chain(last_of_group.get(&suspect.group).copied()).chain([0]) {
            if proofs[at] == Proof::Full {
                break;
            }
            let ordinary = suspect.above.between(starts[start].0);
            for parts in [&ordinary.with(&unproved.between(&starts[start].1)), &ordinary] {
                let proof = proof(table, suspect, &suspect.figures, parts);
                // Suspects that only repeat each other prove nothing.
                if proof > proofs[at] && ordinary.rows > 0 {
                    proofs[at] = proof;
                }
            }
        }
        if proofs[at] < Proof::Full {
            unproved.add(&suspect.figures);
        }
        last_of_group.insert(suspect.group, starts.len());
        starts.push((&suspect.above, unproved.clone()));
    }
}

/// Rows such as "All, men" and "All, women" have their parts all over the table, but together they equal its sum.
fn prove_by_group(table: &Totals, proofs: &mut [Proof]) {
    let mut sums: BTreeMap<Group, (&Suspect, Tally)> = BTreeMap::new();
    for suspect in table.suspects.iter().filter(|own| own.labels == 1 && own.operation() == Operation::Sum) {
        let (_, sum) = sums.entry(suspect.group).or_insert_with(|| (suspect, Tally::new(table.ranges.len())));
        sum.add(&suspect.figures);
    }
    sums.retain(|group, (first, sum)| {
        // A rate is so small beside a count that it would pass as the count's rounding.
        let mut figures = sum.figures();
        for suspect in table.suspects.iter().filter(|own| own.group == *group) {
            for (total, own) in figures.iter_mut().zip(&suspect.figures) {
                if let (Some(total), Some(own)) = (total, own.filter(|own| own.value != 0.0)) {
                    total.step = total.step.min(own.step).min(own.value.abs() / 10.0 / table.ordinary.rows as f64);
                }
            }
        }
        sum.rows > 1
            && sum.rows * 2 <= table.ordinary.rows
            && proof(table, first, &figures, &table.ordinary) == Proof::Full
    });
    for (suspect, proof) in table.suspects.iter().zip(proofs) {
        if sums.contains_key(&suspect.group) {
            *proof = Proof::Full;
        }
    }
}

/// In a pivot table or a list of provinces and towns, only the grand total has a label.
fn prove_by_subtotals<'a>(table: &'a Totals, proofs: &mut [Proof]) -> Option<&'a Unmarked> {
    for (suspect, own) in table.suspects.iter().zip(proofs).filter(|(_, proof)| **proof < Proof::Full) {
        let is_sum = suspect.operation() == Operation::Sum && suspect.strength() > Strength::Faint;
        if !is_sum || !is_at_edge(table, suspect) {
            continue;
        }
        let mut complete = table.unmarked.iter().filter(|groups| groups.is_complete());
        if let Some(groups) = complete.find(|own| proof(table, suspect, &suspect.figures, &own.tally) == Proof::Full) {
            *own = Proof::Full;
            return Some(groups);
        }
    }
    None
}

fn proof(table: &Totals, suspect: &Suspect, figures: &[Option<Written>], parts: &Tally) -> Proof {
    let (agrees, is_telling) = match suspect.operation() {
        Operation::Other => (false, false),
        // Beside a name, "Average" is more likely a rating.
        Operation::Mean => (parts.means_agree(figures), suspect.is_alone || table.sizes[&suspect.group] > 1),
        Operation::Sum => {
            let sums = parts.sums_agree(figures, true);
            let is_all = sums.equal > 0 && sums.equal == sums.compared;
            // Years and rates do not add up, so one column is enough where it can hardly be chance.
            let is_striking = sums.largest >= if parts.rows > 2 { 10.0 } else { 100.0 } && parts.rows > 1;
            let is_placed = is_at_edge(table, suspect) || table.sizes[&suspect.group] > 1;
            let is_telling = sums.largest > 0.0 && (is_placed || is_striking || sums.equal > 1);
            match suspect.strength() {
                Strength::Certain => (is_all || sums.largest > 0.0, sums.largest > 0.0),
                Strength::Likely => (is_all || is_striking, sums.largest > 0.0),
                Strength::Possible => (is_all || is_striking, is_telling),
                Strength::Faint => {
                    let is_most = is_striking && sums.equal * 2 >= sums.compared;
                    (is_all || is_most, is_telling)
                }
            }
        }
    };
    match (agrees, is_telling && parts.rows > 1) {
        (false, _) => Proof::None,
        (true, false) => Proof::Slight,
        (true, true) => Proof::Full,
    }
}

fn verdict(table: &Totals, suspect: &Suspect, proof: Proof, votes: &Votes, is_past_total: bool) -> Option<Verdict> {
    let strength = suspect.strength();
    // A quarter whose months are not listed is data, wherever it stands.
    let is_labelled = suspect.group.is_some_and(|(_, label)| !is_period(label));
    let is_certain_sum = strength == Strength::Certain && suspect.operation() == Operation::Sum;
    // A total leaves out the words that every row of data has.
    let has_gap = table.ordinary.rows > 0
        && table
            .ranges
            .iter()
            .zip(&suspect.has_text)
            .any(|(range, has_text)| !has_text && range.texts == table.ordinary.rows);
    // Among many rows of a category named "All", a few will equal some sum by chance.
    let is_trusted = votes.agreeing * 4 >= table.sizes[&suspect.group] * 3
        && (votes.has_full_proof || has_gap && strength >= Strength::Possible);
    if table.is_too_large(suspect.group) {
        return (strength > Strength::Faint).then_some(Verdict::Unsure);
    }
    if proof > Proof::None && (is_trusted || is_certain_sum) {
        return Some(Verdict::AddsUp);
    }
    let is_at_foot = is_at_foot(table, suspect);
    let stands_apart = suspect.is_alone && table.ordinary.rows > 1 && is_at_edge(table, suspect);
    let is_plain = match strength {
        Strength::Certain => is_trusted || stands_apart && (has_gap || is_plausible(table, suspect)),
        Strength::Likely => stands_apart && is_at_foot && has_gap,
        Strength::Possible | Strength::Faint => false,
    };
    if is_plain || is_past_total && is_labelled && suspect.is_alone {
        return Some(Verdict::Labelled);
    }
    let is_extreme = || {
        every_figure(table, suspect, |value, range| value == range.highest)
            || every_figure(table, suspect, |value, range| value == range.lowest)
    };
    let is_doubtful = match suspect.operation() {
        Operation::Mean if !suspect.is_alone && strength < Strength::Certain => false,
        _ if strength > Strength::Faint || is_past_total && suspect.is_alone => true,
        Operation::Other => is_at_foot && is_extreme(),
        Operation::Sum | Operation::Mean => proof > Proof::None && table.sizes[&suspect.group] == 1,
    };
    is_doubtful.then_some(Verdict::Unsure)
}

fn is_at_edge(table: &Totals, suspect: &Suspect) -> bool {
    suspect.above.rows == 0 || is_at_foot(table, suspect)
}

fn is_at_foot(table: &Totals, suspect: &Suspect) -> bool {
    table.ordinary.rows > 0 && suspect.above.rows == table.ordinary.rows
}

/// A total that is out of date, or covers more rows than are listed, is still larger than any one row.
fn is_plausible(table: &Totals, suspect: &Suspect) -> bool {
    match suspect.operation() {
        Operation::Sum => every_figure(table, suspect, |value, range| value >= range.highest || range.lowest < 0.0),
        _ => every_figure(table, suspect, |value, range| (range.lowest..=range.highest).contains(&value)),
    }
}

/// False if it has no figures.
fn every_figure(table: &Totals, suspect: &Suspect, holds: impl Fn(f64, &Range) -> bool) -> bool {
    let pairs = suspect.figures.iter().zip(&table.ranges);
    let mut figures = pairs.filter_map(|(figure, range)| Some((figure.as_ref()?.value, range))).peekable();
    figures.peek().is_some() && figures.all(|(value, range)| holds(value, range))
}
