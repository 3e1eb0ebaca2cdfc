//! Works out what each node can begin with and how long it can be, reading forwards.

use crate::regexp::guard::{END, Guard};
use crate::regexp::set::LINE_TERMINATORS;
use crate::regexp::tree::{Assertion, Direction, Node, Tree, UNBOUNDED};

/// Each fact may claim that more is possible than is, but never less.
#[derive(Clone, Copy)]
pub struct Facts {
    /// What comes next wherever the node matches and consumes something.
    pub first: Guard,
    /// What comes next wherever it matches and consumes nothing.
    pub when_empty: Guard,
    pub min_length: u32,
    /// In characters, some of which may take two units.
    pub max_length: u32,
}

impl Facts {
    pub const UNKNOWN: Self =
        Self { first: Guard::ALL, when_empty: Guard::ALL, min_length: 0, max_length: UNBOUNDED };
    const EMPTY: Self = Self::assertion(Guard::ALL);

    const fn assertion(when_empty: Guard) -> Self {
        Self { first: Guard::NONE, when_empty, min_length: 0, max_length: 0 }
    }

    fn character(ranges: &[(u32, u32)]) -> Self {
        Self { first: Guard::of(ranges), when_empty: Guard::NONE, min_length: 1, max_length: 1 }
    }

    /// What the node can begin with, together with whatever follows it.
    pub fn before(&self, follow: Guard) -> Guard {
        self.first | (self.when_empty & follow)
    }

    fn then(self, next: Self) -> Self {
        Self {
            first: self.before(next.first),
            when_empty: self.when_empty & next.when_empty,
            min_length: self.min_length.saturating_add(next.min_length),
            max_length: self.max_length.saturating_add(next.max_length),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            first: self.first | other.first,
            when_empty: self.when_empty | other.when_empty,
            min_length: self.min_length.min(other.min_length),
            max_length: self.max_length.max(other.max_length),
        }
    }
}

/// The facts of every node. `text_start` is what may come next where `^` holds: with
/// [`Guard::NONE`], the facts are those for positions other than 0.
pub fn analyze(tree: &Tree, text_start: Guard) -> Vec<Facts> {
    let mut known: Vec<Facts> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        known.push(match node {
            &Node::Unit(unit) => Facts::character(&[(unit.into(), unit.into())]),
            Node::Set(set) => Facts::character(set.ranges()),
            Node::Sequence(terms) => {
                terms.iter().map(|&term| known[term]).fold(Facts::EMPTY, Facts::then)
            }
            Node::Alternation(branches) => {
                let branches = branches.iter().map(|&branch| known[branch]);
                branches.reduce(Facts::or).unwrap_or(Facts::EMPTY)
            }
            &Node::Capture { body, .. } => known[body],
            Node::Repeat(repeat) => {
                let body = known[repeat.body];
                let min_length = body.min_length.saturating_mul(repeat.min);
                let max_length = body.max_length.saturating_mul(repeat.max);
                let when_empty = if repeat.min == 0 { Guard::ALL } else { body.when_empty };
                Facts { first: body.first, when_empty, min_length, max_length }
            }
            Node::Assertion(Assertion::TextStart) => Facts::assertion(text_start),
            Node::Assertion(Assertion::TextEnd) => Facts::assertion(Guard::only(END)),
            Node::Assertion(Assertion::LineEnd) => {
                Facts::assertion(Guard::only(END) | Guard::of(LINE_TERMINATORS))
            }
            &Node::Look { direction: Direction::Forward, negated: false, body } => {
                Facts::assertion(known[body].before(Guard::ALL))
            }
            Node::Assertion(_) | Node::Look { .. } => Facts::EMPTY,
            Node::Backreference { .. } => Facts::UNKNOWN,
        });
    }
    known
}
