//! One variant on one question, over its repeats. It takes the runs one by one, as they end.

use super::Outcome;

#[derive(Clone, Default)]
pub struct Summary {
    /// Each distinct text with how often it came, most frequent first.
    pub answers: Vec<(String, usize)>,
    pub sequences: Vec<(String, usize)>,
    /// How the runs ended that gave neither an answer nor a score, each way once.
    pub endings: Vec<String>,
    pub is_estimate: bool,
    pub passed: usize,
    pub scored: usize,
    /// What the answers and the sequences are compared by, in their order.
    answer_keys: Vec<String>,
    sequence_keys: Vec<String>,
    finished: u64,
    tokens: u64,
    ms: u64,
}

impl Summary {
    pub fn add(&mut self, outcome: &Outcome) {
        if outcome.answer.is_none() && outcome.passed.is_none() && !self.endings.contains(&outcome.status) {
            self.endings.push(outcome.status.clone());
        }
        if !outcome.is_finished() {
            return;
        }
        if let Some(answer) = &outcome.answer {
            let answer = if answer.trim().is_empty() { "(an empty reply)" } else { answer };
            tally(&mut self.answers, &mut self.answer_keys, answer);
        }
        let tools = if outcome.tools.is_empty() { "no tool" } else { &outcome.tools };
        tally(&mut self.sequences, &mut self.sequence_keys, tools);
        self.is_estimate |= outcome.is_estimate;
        self.passed += usize::from(outcome.passed == Some(true));
        self.scored += usize::from(outcome.passed.is_some());
        self.finished += 1;
        self.tokens = self.tokens.saturating_add(outcome.tokens);
        self.ms = self.ms.saturating_add(outcome.ms);
    }

    pub fn mean_tokens(&self) -> u64 {
        self.tokens / self.finished.max(1)
    }

    pub fn mean_ms(&self) -> u64 {
        self.ms / self.finished.max(1)
    }
}

/// Texts that differ only in letter case, spacing or a last full stop are one.
fn tally(counts: &mut Vec<(String, usize)>, keys: &mut Vec<String>, text: &str) {
    let key = text.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(['.', '!']).to_lowercase();
    let Some(position) = keys.iter().position(|own| *own == key) else {
        keys.push(key);
        counts.push((text.trim().into(), 1));
        return;
    };
    counts[position].1 += 1;
    let rank = counts[..position].partition_point(|(_, times)| *times >= counts[position].1);
    counts[rank..=position].rotate_right(1);
    keys[rank..=position].rotate_right(1);
}
