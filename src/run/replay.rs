//! A run shown again, a move at a time. Its events are copied as they are, so nothing is sent and nothing runs.

use super::{Entry, Event, Run, Source, State, Step};

/// Who acts next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    User,
    Program,
    Model,
    Tools,
}

impl Run {
    /// Whether this run is the start of that one, or all of it.
    pub fn begins(&self, whole: &Self) -> bool {
        whole.log.starts_with(&self.log)
    }

    /// Adds an event of a run that this one begins.
    pub fn repeat(&mut self, entry: &Entry) -> Result<(), String> {
        self.push(entry.clone(), 0)
    }

    /// The log's length after the move that follows its first `length` events, or `length` if there is none.
    pub fn move_after(&self, length: usize) -> usize {
        (length + 1..=self.log.len()).find(|later| self.ends_a_move(*later)).unwrap_or(length)
    }

    pub fn move_before(&self, length: usize) -> usize {
        (1..length.min(self.log.len())).rfind(|earlier| self.ends_a_move(*earlier)).unwrap_or(0)
    }

    /// A move is a message, a request, a reply, or all of a reply's results.
    fn ends_a_move(&self, length: usize) -> bool {
        let is_result =
            |position: usize| matches!(self.log.get(position), Some(Entry { event: Event::Result { .. }, .. }));
        match &self.log[length - 1].event {
            _ if length == self.log.len() => true,
            Event::Settings(_) | Event::Continue | Event::Edit { .. } | Event::Fork { .. } => false,
            Event::Result { .. } => !is_result(length),
            Event::Loop(step) => matches!(**step, Step::Execute { .. }),
            Event::Message(_) | Event::Request(_) | Event::Reply(_) | Event::Failure(_) | Event::Stop { .. } => true,
        }
    }

    /// The first row that the last move has added. None if it has only filled results into a row that was there.
    pub fn first_row_of_last_move(&self) -> Option<usize> {
        let before = self.move_before(self.log.len());
        Some(self.rows.partition_point(|row| row.event < before)).filter(|first| *first < self.rows.len())
    }

    /// Whether it has failed or was stopped, and can go on from there. A script and a student's loop can only start over.
    pub fn can_retry(&self, source: Source) -> bool {
        matches!(self.state(), State::Failed | State::Stopped)
            && matches!(source, Source::Model | Source::Person)
            && !self.is_own_loop()
    }

    pub fn can_have_more_turns(&self, source: Source) -> bool {
        self.state() == State::TurnLimit && source != Source::Recording && !self.is_own_loop()
    }

    pub fn holder(&self) -> Holder {
        match self.state() {
            State::NeedsReply | State::InOwnLoop => Holder::Program,
            State::AwaitingReply => Holder::Model,
            State::NeedsResults => Holder::Tools,
            _ => Holder::User,
        }
    }
}
