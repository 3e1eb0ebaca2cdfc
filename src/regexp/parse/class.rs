//! Reads bracketed classes, in the plain syntax and in that of the `v` flag.

use std::collections::BTreeSet;

use super::Parser;
use crate::regexp::error::{Result, SyntaxError};
use crate::regexp::flags::Flags;
use crate::regexp::set::{CharSet, ClassSet, Ranges};
use crate::regexp::tree::{Node, NodeId};

enum Operand {
    Character(u32),
    /// Already closed over case.
    Set(ClassSet),
}

/// The members of a class so far. They are sorted and folded once, at the end.
#[derive(Default)]
struct Union {
    written: Ranges,
    folded: Ranges,
    strings: BTreeSet<Vec<u32>>,
    may_contain_strings: bool,
}

impl Union {
    fn add(&mut self, operand: Operand) {
        match operand {
            Operand::Character(character) => self.written.push((character, character)),
            Operand::Set(set) => {
                self.folded.extend_from_slice(set.characters.ranges());
                self.strings.extend(set.strings);
                self.may_contain_strings |= set.may_contain_strings;
            }
        }
    }

    fn add_range(&mut self, first: u32, last: u32) -> Result<()> {
        if first > last {
            return Err(SyntaxError::RangeOutOfOrder);
        }
        self.written.push((first, last));
        Ok(())
    }
}

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Result<ClassSet> {
        self.check_depth()?;
        self.cursor.skip();
        let negated = self.cursor.eat("^");
        let mut set = if self.cursor.eat("]") {
            ClassSet::default()
        } else {
            let first = self.operand()?;
            match self.set_operator() {
                Some(operator) => self.set_operation(first, operator)?,
                None => self.union(first)?,
            }
        };
        if negated {
            if set.may_contain_strings {
                return Err(SyntaxError::NegatedClassWithStrings);
            }
            set.characters = set.characters.complement();
        }
        self.charge(set.weight())?;
        Ok(set)
    }

    fn has_set_syntax(&self) -> bool {
        self.flags.contains(Flags::UNICODE_SETS)
    }

    fn set_operator(&self) -> Option<&'static str> {
        ["--", "&&"].into_iter().find(|sign| self.has_set_syntax() && self.cursor.sees(sign))
    }

    fn union(&mut self, mut operand: Operand) -> Result<ClassSet> {
        let mut union = Union::default();
        loop {
            if self.set_operator().is_some() {
                return Err(SyntaxError::InvalidSetOperation);
            }
            if (self.has_set_syntax() || !self.cursor.sees("-]")) && self.cursor.eat("-") {
                self.range(operand, &mut union)?;
            } else {
                union.add(operand);
            }
            if self.cursor.eat("]") {
                break;
            }
            operand = self.operand()?;
        }
        let Union { written, mut folded, strings, may_contain_strings } = union;
        folded.extend_from_slice(self.fold(CharSet::new(written)).ranges());
        Ok(ClassSet { characters: CharSet::new(folded), strings, may_contain_strings })
    }

    /// Reads what follows the dash.
    fn range(&mut self, first: Operand, union: &mut Union) -> Result<()> {
        match (first, self.operand()?) {
            (Operand::Character(first), Operand::Character(last)) => union.add_range(first, last),
            _ if self.flags.is_unicode() => Err(SyntaxError::InvalidClass),
            (first, last) => {
                for operand in [first, Operand::Character('-'.into()), last] {
                    union.add(operand);
                }
                Ok(())
            }
        }
    }

    fn set_operation(&mut self, first: Operand, operator: &str) -> Result<ClassSet> {
        let is_intersection = operator == "&&";
        let mut set = self.operand_set(first);
        while !self.cursor.eat("]") {
            self.cursor.peek().ok_or(SyntaxError::UnterminatedClass)?;
            self.cursor.expect(operator, SyntaxError::InvalidSetOperation)?;
            if is_intersection && self.cursor.sees("&") {
                return Err(SyntaxError::InvalidCharacterInClass);
            }
            let operand = self.operand()?;
            let other = self.operand_set(operand);
            self.charge(set.weight())?;
            if is_intersection { set.intersect(&other) } else { set.subtract(&other) }
        }
        Ok(set)
    }

    fn operand_set(&self, operand: Operand) -> ClassSet {
        match operand {
            Operand::Character(character) => self.fold(CharSet::single(character)).into(),
            Operand::Set(set) => set,
        }
    }

    fn operand(&mut self) -> Result<Operand> {
        self.charge(1)?;
        if self.has_set_syntax() && self.cursor.sees("[") {
            return self.class().map(Operand::Set);
        }
        if self.has_set_syntax() && self.cursor.eat("\\q{") {
            return self.strings().map(Operand::Set);
        }
        let before = self.cursor;
        if self.cursor.eat("\\")
            && let Some(set) = self.class_escape(SyntaxError::InvalidClassPropertyName)?
        {
            return Ok(Operand::Set(set));
        }
        self.cursor = before;
        self.class_character().map(Operand::Character)
    }

    fn class_character(&mut self) -> Result<u32> {
        if self.cursor.eat("\\") {
            return self.class_character_escape();
        }
        if self.has_set_syntax()
            && let Some(next) = self.cursor.peek()
        {
            if "()[]{}/-|".contains(next) {
                return Err(SyntaxError::InvalidCharacterInClass);
            }
            if "&!#$%*+,.:;<=>?@^`~".contains(next) && self.cursor.peek_at(1) == Some(next) {
                return Err(SyntaxError::InvalidSetOperation);
            }
        }
        self.source_character().ok_or(SyntaxError::UnterminatedClass)
    }

    /// Reads what follows `\q{`.
    fn strings(&mut self) -> Result<ClassSet> {
        let mut strings = Vec::new();
        let mut string = Vec::new();
        while !self.cursor.eat("}") {
            self.charge(1)?;
            if self.cursor.eat("|") {
                strings.push(std::mem::take(&mut string));
            } else {
                string.push(self.class_character()?);
            }
        }
        strings.push(string);
        Ok(self.fold_class(ClassSet::from_strings(strings)))
    }

    /// Adds the node that matches a member of the set, preferring the longest.
    pub(super) fn add_class(&mut self, set: ClassSet) -> Result<NodeId> {
        let mut strings: Vec<_> = set.strings.iter().collect();
        strings.sort_by_key(|string| std::cmp::Reverse(string.len()));
        let mut branches = Vec::new();
        for string in &strings {
            let characters = string.iter().map(|&character| self.add_character(character));
            let characters = characters.collect::<Result<_>>()?;
            branches.push(self.add_list(characters, Node::Sequence)?);
        }
        let before_empty = strings.partition_point(|string| !string.is_empty());
        branches.insert(before_empty, self.add_set(set.characters)?);
        self.add_list(branches, Node::Alternation)
    }
}
