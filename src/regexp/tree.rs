//! A parsed pattern. Flags are already applied: sets are closed over case, and `.` is a set.

use std::ops::Range;

use super::case::Folding;
use super::set::CharSet;

/// An index into [`Tree::nodes`].
pub type NodeId = usize;

/// The `max` of a repetition that has none. No text is this long.
pub const UNBOUNDED: u32 = u32::MAX;

pub struct Tree {
    /// Children come before their parents, so analysing or dropping them needs no recursion.
    pub nodes: Vec<Node>,
    pub root: NodeId,
    /// Counts group 0, the whole match.
    pub group_count: u32,
    pub names: Vec<GroupName>,
}

/// A name and the groups that bear it. At most one of them takes part in any match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<usize>,
}

pub enum Node {
    /// One code unit, which is never a surrogate if the pattern is read as code points.
    Unit(u16),
    Set(CharSet),
    Sequence(Vec<NodeId>),
    /// At least two branches, in order of preference.
    Alternation(Vec<NodeId>),
    Capture {
        group: u32,
        body: NodeId,
    },
    Repeat(Repeat),
    Assertion(Assertion),
    Look {
        direction: Direction,
        negated: bool,
        body: NodeId,
    },
    Backreference {
        target: Reference,
        folding: Option<Folding>,
    },
}

pub struct Repeat {
    pub body: NodeId,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups inside the body, which every iteration clears.
    pub groups: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    /// With `folded`, the two non-ASCII characters that fold to ASCII letters are word characters.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy)]
pub enum Reference {
    Group(u32),
    /// An index into [`Tree::names`].
    Name(usize),
}
