//! What each turn cost in tokens and time.

use crate::run::{Author, Item, Run};

/// A rough rule, used only where a server gave no counts.
const BYTES_A_TOKEN: u64 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Charge {
    pub turn: u32,
    pub prompt: u64,
    pub completion: u64,
    /// Of this turn and all before it.
    pub total: u64,
    pub is_estimate: bool,
    pub first_token_ms: Option<u32>,
    pub tokens_a_second: Option<u64>,
}

pub fn charges(run: &Run) -> Vec<Charge> {
    let (mut charges, mut request_bytes, mut total) = (Vec::new(), 0, 0u64);
    for row in run.rows() {
        let turn = match &row.item {
            Item::Request { request, .. } => {
                request_bytes = request.bytes as u64;
                continue;
            }
            Item::Turn(turn) => turn,
            _ => continue,
        };
        let content = &turn.reply.content;
        let written = content.text.len()
            + content.reasoning.len()
            + content.calls.iter().map(|call| call.name.len() + call.arguments.len()).sum::<usize>();
        let estimate = (request_bytes.div_ceil(BYTES_A_TOKEN), (written as u64).div_ceil(BYTES_A_TOKEN));
        let (prompt, completion) = content.usage.map_or(estimate, |usage| (usage.prompt, usage.completion));
        total = total.saturating_add(prompt).saturating_add(completion);
        let wire = &turn.reply.wire;
        let first_token_ms = wire.first_token_ms.filter(|_| turn.reply.author == Author::Model);
        // A reply that came in one burst, as calls often do, says nothing about the model's speed.
        let writing_ms =
            first_token_ms.zip(wire.arrivals.last()).map(|(first, (last, _))| u64::from(last.saturating_sub(first)));
        let tokens_a_second = writing_ms.filter(|ms| *ms >= 100).map(|ms| completion.saturating_mul(1000) / ms);
        charges.push(Charge {
            turn: turn.number,
            prompt,
            completion,
            total,
            is_estimate: content.usage.is_none(),
            first_token_ms,
            tokens_a_second,
        });
    }
    charges
}
