//! Works out where a match can start, so that the search can pass over everywhere else.

use memchr::memmem::Finder;

use super::facts::{self, Facts};
use crate::regexp::class::Class;
use crate::regexp::guard::Guard;
use crate::regexp::program::{Instruction, Program, Start};
use crate::regexp::tree::{Assertion, Node, NodeId, Tree, UNBOUNDED};

pub fn analyze(tree: &Tree, root: Facts, program: &Program) -> Start {
    let has_anchor =
        tree.nodes.iter().any(|node| matches!(node, Node::Assertion(Assertion::TextStart)));
    let later = if has_anchor { facts::analyze(tree, Guard::NONE)[tree.root] } else { root };
    let later = later.before(Guard::ALL);
    let anchored = later == Guard::NONE;
    let can_skip = !anchored && later != Guard::ALL;
    Start {
        min_length: root.min_length as usize,
        at_text_start: Some(root.before(Guard::ALL)).filter(|&guard| guard != Guard::ALL),
        anchored,
        skip: can_skip.then(|| Box::new(Class::new(later.characters().complement(), false))),
        prefix: if anchored { None } else { prefix(program) },
        leading_run: leading_run(tree, program),
    }
}

fn prefix(program: &Program) -> Option<Box<Finder<'static>>> {
    let mut code = program.code.iter();
    let first = code.find(|next| !matches!(next, Instruction::Save(_) | Instruction::Assert(_)))?;
    let &Instruction::Literal { start, end } = first else { return None };
    let units = &program.literals[start as usize..end as usize];
    let bytes: Vec<u8> = units.iter().map_while(|&unit| u8::try_from(unit).ok()).take(32).collect();
    (bytes.len() > 1).then(|| Box::new(Finder::new(&bytes).into_owned()))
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
