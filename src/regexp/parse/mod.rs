//! Reads a pattern into a tree: <https://tc39.es/ecma262/#sec-patterns>, with Annex B.

mod class;
mod cursor;
mod escape;
mod group;

use indexmap::IndexMap;

use self::cursor::Cursor;
use super::case::Folding;
use super::error::{Result, SyntaxError};
use super::flags::Flags;
use super::set::{CharSet, LINE_TERMINATORS};
use super::tree::{Assertion, GroupName, Node, NodeId, Reference, Repeat, Tree, UNBOUNDED};
use crate::base::stack::StackLimit;
use crate::base::text::Text;

/// How many nodes and ranges a pattern may come to, which bounds its memory and compile time.
const MAX_WEIGHT: usize = 1 << 20;

/// Checks the syntax of a pattern without building anything that matching would need.
pub fn validate(pattern: Text<'_>, flags: Flags, stack: StackLimit) -> Result<()> {
    Parser::new(pattern, flags, stack, false).pattern().map(drop)
}

pub fn parse(pattern: Text<'_>, flags: Flags, stack: StackLimit) -> Result<Tree> {
    Parser::new(pattern, flags, stack, true).pattern()
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The flags in force, which modifier groups change.
    flags: Flags,
    stack: StackLimit,
    /// When only validating, nodes are thrown away and case is not folded.
    building: bool,
    nodes: Vec<Node>,
    weight: usize,
    outline: group::Outline,
    next_group: u32,
    /// A name that has been referred to but not yet declared has no groups.
    names: IndexMap<String, Vec<usize>, foldhash::fast::FixedState>,
    open_disjunctions: Vec<OpenDisjunction>,
}

/// The numbers that the next group had when a disjunction, and its current branch, began.
struct OpenDisjunction {
    first_group: u32,
    first_group_of_branch: u32,
}

impl<'a> Parser<'a> {
    fn new(pattern: Text<'a>, flags: Flags, stack: StackLimit, building: bool) -> Self {
        Self {
            cursor: Cursor::new(pattern),
            flags,
            stack,
            building,
            nodes: Vec::new(),
            weight: 0,
            outline: group::Outline::of(pattern),
            next_group: 1,
            names: IndexMap::default(),
            open_disjunctions: Vec::new(),
        }
    }

    fn pattern(mut self) -> Result<Tree> {
        let root = self.disjunction()?;
        if self.cursor.peek().is_some() {
            return Err(SyntaxError::UnmatchedParenthesis);
        }
        if self.names.values().any(Vec::is_empty) {
            return Err(SyntaxError::UnknownGroupName);
        }
        let names = self.names.into_iter().map(|(name, groups)| GroupName { name, groups });
        Ok(Tree { nodes: self.nodes, root, group_count: self.next_group, names: names.collect() })
    }

    fn disjunction(&mut self) -> Result<NodeId> {
        self.check_depth()?;
        let first_group = self.next_group;
        let mut branches = Vec::new();
        loop {
            let first_group_of_branch = self.next_group;
            self.open_disjunctions.push(OpenDisjunction { first_group, first_group_of_branch });
            branches.push(self.alternative()?);
            self.open_disjunctions.pop();
            if !self.cursor.eat("|") {
                return self.add_list(branches, Node::Alternation);
            }
        }
    }

    fn alternative(&mut self) -> Result<NodeId> {
        let mut terms = Vec::new();
        while !matches!(self.cursor.peek(), None | Some('|' | ')')) {
            terms.push(self.term()?);
        }
        self.add_list(terms, Node::Sequence)
    }

    fn term(&mut self) -> Result<NodeId> {
        if let Some(assertion) = self.assertion() {
            return self.add(Node::Assertion(assertion));
        }
        let first_group = self.next_group;
        let cursor = &self.cursor;
        let unrepeatable = cursor.sees("(?<=")
            || cursor.sees("(?<!")
            || (self.flags.is_unicode() && (cursor.sees("(?=") || cursor.sees("(?!")));
        let body = self.atom()?;
        let Some((min, max)) = self.quantifier()? else { return Ok(body) };
        if unrepeatable {
            return Err(SyntaxError::InvalidQuantifier);
        }
        let greedy = !self.cursor.eat("?");
        let groups = first_group..self.next_group;
        self.add(Node::Repeat(Repeat { body, min, max, greedy, groups }))
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.contains(Flags::MULTILINE);
        let folded = self.folding() == Some(Folding::Unicode);
        if self.cursor.eat("^") {
            Some(if multiline { Assertion::LineStart } else { Assertion::TextStart })
        } else if self.cursor.eat("$") {
            Some(if multiline { Assertion::LineEnd } else { Assertion::TextEnd })
        } else if self.cursor.eat("\\b") {
            Some(Assertion::WordBoundary { negated: false, folded })
        } else {
            self.cursor.eat("\\B").then_some(Assertion::WordBoundary { negated: true, folded })
        }
    }

    fn quantifier(&mut self) -> Result<Option<(u32, u32)>> {
        let bounds = match self.cursor.peek() {
            Some('*') => (0, UNBOUNDED),
            Some('+') => (1, UNBOUNDED),
            Some('?') => (0, 1),
            Some('{') => {
                return match self.cursor.attempt(braced_bounds) {
                    Some((min, max)) if min > max => Err(SyntaxError::QuantifierOutOfOrder),
                    None if self.flags.is_unicode() => Err(SyntaxError::IncompleteQuantifier),
                    bounds => Ok(bounds),
                };
            }
            _ => return Ok(None),
        };
        self.cursor.skip();
        Ok(Some(bounds))
    }

    fn atom(&mut self) -> Result<NodeId> {
        if self.cursor.attempt(braced_bounds).is_some() {
            return Err(SyntaxError::NothingToRepeat);
        }
        match self.cursor.peek() {
            Some('(') => self.group(),
            Some('[') => self.class().and_then(|set| self.add_class(set)),
            Some('\\') => self.atom_escape(),
            Some('.') => {
                self.cursor.skip();
                let dot_all = self.flags.contains(Flags::DOT_ALL);
                self.add_set(CharSet::of(if dot_all { &[] } else { LINE_TERMINATORS }).complement())
            }
            Some('*' | '+' | '?') => Err(SyntaxError::NothingToRepeat),
            Some('{' | '}' | ']') if self.flags.is_unicode() => {
                Err(SyntaxError::LoneQuantifierBrackets)
            }
            _ => {
                let character = self.source_character().ok_or(SyntaxError::UnterminatedGroup)?;
                self.add_character(character)
            }
        }
    }

    fn atom_escape(&mut self) -> Result<NodeId> {
        self.cursor.skip();
        if let Some(target) = self.reference()? {
            return self.add(Node::Backreference { target, folding: self.folding() });
        }
        if let Some(set) = self.class_escape(SyntaxError::InvalidPropertyName)? {
            return self.add_class(set);
        }
        let character = self.character_escape()?;
        self.add_character(character)
    }

    /// What follows the backslash of `\1` or `\k<name>`.
    fn reference(&mut self) -> Result<Option<Reference>> {
        if matches!(self.cursor.peek(), Some('1'..='9')) {
            let last = self.outline.captures;
            return match self.cursor.attempt(|cursor| cursor.number(10).filter(|&n| n <= last)) {
                None if self.flags.is_unicode() => Err(SyntaxError::InvalidEscape),
                group => Ok(group.map(Reference::Group)),
            };
        }
        if !((self.flags.is_unicode() || self.outline.has_names) && self.cursor.eat("k")) {
            return Ok(None);
        }
        self.cursor.expect("<", SyntaxError::InvalidNamedReference)?;
        let name = self.group_name()?;
        let entry = self.names.entry(name);
        let index = entry.index();
        entry.or_default();
        Ok(Some(Reference::Name(index)))
    }

    fn source_character(&mut self) -> Option<u32> {
        if self.flags.is_unicode() { self.cursor.code_point() } else { self.cursor.unit() }
    }

    fn folding(&self) -> Option<Folding> {
        let folding = if self.flags.is_unicode() { Folding::Unicode } else { Folding::Legacy };
        (self.building && self.flags.contains(Flags::IGNORE_CASE)).then_some(folding)
    }

    /// The set, closed over case if case is being ignored.
    fn fold(&self, set: CharSet) -> CharSet {
        match self.folding() {
            Some(folding) => folding.close(&set),
            None => set,
        }
    }

    fn check_depth(&self) -> Result<()> {
        if self.stack.is_reached() { Err(SyntaxError::TooDeep) } else { Ok(()) }
    }

    fn charge(&mut self, weight: usize) -> Result<()> {
        self.weight += weight;
        if self.weight > MAX_WEIGHT { Err(SyntaxError::TooLarge) } else { Ok(()) }
    }

    fn add(&mut self, node: Node) -> Result<NodeId> {
        self.charge(1)?;
        let id = self.nodes.len();
        if self.building {
            self.nodes.push(node);
        }
        Ok(id)
    }

    fn add_list(&mut self, items: Vec<NodeId>, node: fn(Vec<NodeId>) -> Node) -> Result<NodeId> {
        if let [only] = items[..] { Ok(only) } else { self.add(node(items)) }
    }

    fn add_character(&mut self, character: u32) -> Result<NodeId> {
        self.add_set(self.fold(CharSet::single(character)))
    }

    fn add_set(&mut self, set: CharSet) -> Result<NodeId> {
        match set.as_single().and_then(|only| u16::try_from(only).ok()) {
            Some(0xD800..0xE000) if self.flags.is_unicode() => self.add(Node::Set(set)),
            Some(unit) => self.add(Node::Unit(unit)),
            None => self.add(Node::Set(set)),
        }
    }
}

/// `{min}`, `{min,}` or `{min,max}`.
fn braced_bounds(cursor: &mut Cursor<'_>) -> Option<(u32, u32)> {
    cursor.eat("{").then_some(())?;
    let min = cursor.number(10)?;
    let max = if cursor.eat(",") { cursor.number(10).unwrap_or(UNBOUNDED) } else { min };
    cursor.eat("}").then_some((min, max))
}
