//! Rows with ordinary names that equal the sum of their neighbours, as a province does above its towns.

use super::tally::{Figures, Tally, Written};

/// Bounds the memory on a table where every other row repeats its neighbour.
const MOST_GROUPS: usize = 50_000;

/// Cuts a table into groups that each start, or each end, with their own sum.
pub struct Unmarked {
    is_sum_first: bool,
    /// A strict one takes only sums that can hardly be chance. The others count only if a grand total bears them out.
    pub is_strict: bool,
    head: Option<(u64, String, Figures)>,
    parts: Tally,
    pub found: Vec<(u64, String)>,
    /// Of the rows that were found.
    pub tally: Tally,
}

impl Unmarked {
    pub fn of_each_kind(width: usize) -> [Self; 4] {
        [(true, true), (true, false), (false, true), (false, false)].map(|(is_sum_first, is_strict)| Self {
            is_sum_first,
            is_strict,
            head: None,
            parts: Tally::new(width),
            found: Vec::new(),
            tally: Tally::new(width),
        })
    }

    pub fn see(&mut self, row: u64, name: &str, figures: &[Option<Written>]) {
        if !self.is_sum_first && self.closes_group(figures) {
            self.add(row, name.into(), figures);
        } else if self.is_sum_first && self.head.is_none() {
            self.head = Some((row, name.into(), figures.into()));
        } else {
            self.parts.add(figures);
            let is_closed = self.head.as_ref().is_some_and(|(_, _, head)| self.closes_group(head));
            if let Some((row, name, head)) = self.head.take_if(|_| is_closed) {
                self.add(row, name, &head);
            }
        }
    }

    /// Whether every row is in a group.
    pub fn is_complete(&self) -> bool {
        self.head.is_none() && self.parts.rows == 0
    }

    fn add(&mut self, row: u64, name: String, figures: &[Option<Written>]) {
        self.found.push((row, name));
        self.tally.add(figures);
        self.parts.clear();
    }

    fn closes_group(&self, sum: &[Option<Written>]) -> bool {
        let (agreement, rows) = (self.parts.sums_agree(sum, false), self.parts.rows);
        let is_most = agreement.equal == agreement.compared || rows > 1 && agreement.equal * 2 >= agreement.compared;
        // 1, 2, 3 is nothing to remark on.
        let is_striking = agreement.largest >= 100.0 && (rows > 2 || rows == 2 && agreement.equal > 1);
        is_most && agreement.largest > 0.0 && (is_striking || !self.is_strict) && self.found.len() < MOST_GROUPS
    }
}
