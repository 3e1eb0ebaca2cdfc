//! The regular expression parser and matcher. Nothing here touches the heap.
//!
//! `parse` reads a pattern into a `tree`, `compile` turns that into a `program`, and `matcher` runs
//! the program, backtracking on a stack of its own.

mod case;
mod class;
mod compile;
mod error;
mod flags;
mod guard;
mod matcher;
mod parse;
mod program;
mod property;
mod set;
#[cfg(test)]
mod tests;
mod tree;

pub use error::SyntaxError;
pub use flags::Flags;
pub use matcher::{Captures, MAX_BACKTRACK_BYTES, Matcher, STEPS_PER_POLL, Stop};
pub use parse::validate;
pub use tree::GroupName;

use crate::base::stack::StackLimit;
use crate::base::text::Text;

/// A compiled pattern, which a [`Matcher`] runs.
pub struct Regex {
    program: program::Program,
    flags: Flags,
    names: Vec<GroupName>,
}

impl Regex {
    pub fn new(pattern: Text<'_>, flags: Flags, stack: StackLimit) -> Result<Self, SyntaxError> {
        Self::with_mode(pattern, flags, stack, compile::Mode::Optimized)
    }

    fn with_mode(
        pattern: Text<'_>,
        flags: Flags,
        stack: StackLimit,
        mode: compile::Mode,
    ) -> Result<Self, SyntaxError> {
        let tree = parse::parse(pattern, flags, stack)?;
        let program = compile::compile(&tree, flags, stack, mode)?;
        let mut names = tree.names;
        names.sort_by_key(|name| name.groups.first().copied());
        Ok(Self { program, flags, names })
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting group 0, the whole match.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.program.group_count
    }

    /// Each distinct name, in the order in which they are first declared.
    #[inline]
    pub fn group_names(&self) -> &[GroupName] {
        &self.names
    }

    /// Roughly how many bytes the regex occupies.
    pub fn memory_size(&self) -> usize {
        let size =
            |name: &GroupName| size_of_val(name) + name.name.len() + size_of_val(&*name.groups);
        size_of::<Self>() + self.program.memory_size() + self.names.iter().map(size).sum::<usize>()
    }
}
