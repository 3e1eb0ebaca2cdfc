//! The regular expression parser and matcher. Nothing here touches the heap.
//!
//! `parse` reads a pattern into a `tree`, `compile` turns that into a `program`, and `matcher` runs
//! the program, backtracking on a stack of its own. `native` turns a hot program into machine code.

mod case;
mod class;
mod compile;
mod error;
mod flags;
mod guard;
mod matcher;
#[cfg(native_tier)]
mod native;
mod parse;
mod program;
mod property;
mod set;
mod sieve;
#[cfg(test)]
mod tests;
mod tree;

pub use error::SyntaxError;
pub use flags::Flags;
pub use matcher::{MAX_BACKTRACK_BYTES, Matcher, Native, Query, STEPS_PER_POLL, Span, Stop};
pub use parse::validate;
pub use tree::GroupName;

use crate::base::stack::StackLimit;
use crate::base::text::Text;

/// A compiled pattern, which a [`Matcher`] runs.
pub struct Regex {
    program: program::Program,
    flags: Flags,
    names: Vec<GroupName>,
    #[cfg(native_tier)]
    codes: native::Codes,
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
        Ok(Self {
            program,
            flags,
            names,
            #[cfg(native_tier)]
            codes: native::Codes::default(),
        })
    }

    /// Whether the unit at `start` is enough to show that a search would fail, as it is for most
    /// of the patterns that a tokeniser tries.
    #[inline(always)]
    pub fn fails_at_once(&self, text: Text<'_>, start: usize, sticky: bool) -> bool {
        let next = || text.get(start).map_or(guard::END, |unit| guard::WIDE.min(unit.into()));
        (sticky || self.program.start.anchored) && !self.program.start.first.allows(next())
    }

    /// How many bytes of machine code it has so far.
    #[cfg(native_tier)]
    pub fn code_size(&self) -> usize {
        self.codes.size()
    }

    #[cfg(not(native_tier))]
    pub fn code_size(&self) -> usize {
        0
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

    /// Roughly how many bytes the regex occupies, without its machine code.
    pub fn memory_size(&self) -> usize {
        let size =
            |name: &GroupName| size_of_val(name) + name.name.len() + size_of_val(&*name.groups);
        size_of::<Self>() + self.program.memory_size() + self.names.iter().map(size).sum::<usize>()
    }
}
