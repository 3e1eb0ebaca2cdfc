//! Works out where a match can start, so that the search can pass over everywhere else.

use std::cell::OnceCell;

use memchr::memmem::Finder;

use super::facts::{self, Facts};
use crate::regexp::class::Class;
use crate::regexp::guard::Guard;
use crate::regexp::program::{Instruction, Landmark, Program, Start};
use crate::regexp::set::{CharSet, LINE_TERMINATORS};
use crate::regexp::tree::{Assertion, Node, NodeId, Tree, UNBOUNDED};

/// A longer landmark would be found no sooner, and searching wide text for it would allocate.
const MAX_LANDMARK: usize = 16;
/// No class scans quickly for more than this.
const MAX_SOUGHT: usize = 4;

pub fn analyze(tree: &Tree, known: &[Facts], program: &Program) -> Start {
    let root = known[tree.root];
    let has_anchor =
        tree.nodes.iter().any(|node| matches!(node, Node::Assertion(Assertion::TextStart)));
    let later = if has_anchor { facts::analyze(tree, Guard::NONE)[tree.root] } else { root };
    let later = later.before(Guard::ALL);
    let anchored = later == Guard::NONE;
    let landmark = if anchored { None } else { landmark(tree, known) };
    let is_whole = match program.code[..] {
        [Instruction::Unit(_) | Instruction::Class(_), Instruction::Match] => true,
        [Instruction::Literal { .. }, Instruction::Match] => {
            landmark.as_ref().is_some_and(|it| it.finder.needle().len() == program.literals.len())
        }
        _ => false,
    };
    // What is repeated no times has no code, yet it has groups and shows in the facts.
    let is_whole = is_whole && !tree.nodes.iter().any(|node| matches!(node, Node::Repeat(_)));
    let can_skip = is_whole || (!anchored && later.iter().nth(MAX_SOUGHT).is_none());
    Start {
        min_length: root.min_length as usize,
        first: root.before(Guard::ALL),
        later,
        anchored,
        skip: can_skip.then(|| Box::new(Class::new(later.characters().complement(), false))),
        is_whole,
        landmark,
        within_line: matches!(tree.nodes[first_term(tree)], Node::Assertion(Assertion::LineStart))
            .then(|| Box::new(Class::new(CharSet::of(LINE_TERMINATORS).complement(), false))),
        sieve: OnceCell::new(),
        leading_run: leading_run(tree, program),
    }
}

/// The first literal of two or more Latin-1 characters among the outermost terms.
fn landmark(tree: &Tree, known: &[Facts]) -> Option<Box<Landmark>> {
    let Node::Sequence(terms) = &tree.nodes[tree.root] else { return None };
    let byte = |term: &NodeId| match tree.nodes[*term] {
        Node::Unit(unit) => u8::try_from(unit).ok(),
        _ => None,
    };
    let index = terms.windows(2).position(|pair| pair.iter().all(|term| byte(term).is_some()))?;
    let (before, rest) = terms.split_at(index);
    let bytes: Vec<u8> = rest.iter().map_while(byte).take(MAX_LANDMARK).collect();
    let max_offset = before.iter().map(|&term| known[term].max_length).fold(0, u32::saturating_add);
    Some(Box::new(Landmark { finder: Finder::new(&bytes).into_owned(), max_offset }))
}

fn leading_run(tree: &Tree, program: &Program) -> Option<u32> {
    // Through a backreference, the rest of the pattern could tell where the run began.
    if tree.nodes.iter().any(|node| matches!(node, Node::Backreference { .. })) {
        return None;
    }
    let Node::Repeat(repeat) = &tree.nodes[first_term(tree)] else { return None };
    let is_run = matches!(tree.nodes[repeat.body], Node::Unit(_) | Node::Set(_));
    let run = program.runs.first().filter(|_| is_run && repeat.max == UNBOUNDED)?;
    Some(run.class)
}

fn first_term(tree: &Tree) -> NodeId {
    let mut node = tree.root;
    loop {
        node = match &tree.nodes[node] {
            Node::Sequence(terms) if !terms.is_empty() => terms[0],
            &Node::Capture { body, .. } => body,
            _ => return node,
        };
    }
}
