//! Outlines: what the code around a function must know of it, if it is not assembled yet.
//!
//! The check for early errors reads every function anyway, and notes the names that each takes from
//! outside. With those, the scope pass and the assembler can pass over its body, and so can the
//! parser when it reads an enclosing function again.

use std::cell::Cell;
use std::ops::Range;
use swc_atoms::Atom;

/// A source or function up to this long is assembled with all that is in it.
const LONGEST_WHOLE: usize = 2048;
/// A body shorter than this costs little more to assemble than to outline.
const SHORTEST_DEFERRED: usize = 32;

/// Which functions wait for their first call to be assembled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Deferral {
    #[default]
    WhereItPays,
    /// For tests, whose sources are small.
    Always,
    Never,
}

thread_local! {
    static DEFERRAL: Cell<Deferral> = const { Cell::new(Deferral::WhereItPays) };
}

impl Deferral {
    pub(super) fn current() -> Self {
        DEFERRAL.get()
    }

    /// Applies to the sources that this thread compiles from now on. Gives the earlier choice.
    pub fn choose(self) -> Self {
        DEFERRAL.replace(self)
    }

    pub(super) fn looks_inside(self, text_length: usize) -> bool {
        self == Self::Always || (self == Self::WhereItPays && text_length > LONGEST_WHOLE)
    }

    pub(super) fn defers(self, body_length: usize) -> bool {
        self == Self::Always || body_length >= SHORTEST_DEFERRED
    }
}

bitflags::bitflags! {
    /// What a function needs, other than names. An arrow's needs are also its parent's.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Needs: u8 {
        const THIS = 1;
        const NEW_TARGET = 1 << 1;
        const SUPER_PROPERTY = 1 << 2;
        const SUPER_CALL = 1 << 3;
        const ARGUMENTS = 1 << 4;
        /// A direct `eval` is in it, at any depth.
        const EVAL = 1 << 5;
    }
}

/// A name that a function may use but does not declare: its index, and whether it is assigned.
#[derive(Clone, Copy, Debug)]
pub struct FreeName(pub u32);

impl FreeName {
    pub fn new(index: usize, is_assigned: bool) -> Self {
        Self((index as u32) << 1 | u32::from(is_assigned))
    }

    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_assigned(self) -> bool {
        self.0 & 1 != 0
    }
}

#[derive(Clone, Debug)]
pub struct Outline {
    /// Its text, braces included.
    pub body: Range<u32>,
    /// Its part of [`Outlines::free`]. Naming too much only costs a capture.
    pub free: Range<u32>,
    pub needs: Needs,
    pub is_strict: bool,
}

/// The outlines of one source's deferred functions.
#[derive(Debug, Default)]
pub struct Outlines {
    /// In the order in which they end.
    pub functions: Vec<Outline>,
    pub free: Vec<FreeName>,
    pub names: Vec<Atom>,
}

impl Outlines {
    /// The outline of the function whose body ends here, if that function is deferred.
    pub fn ending_at(&self, end: u32) -> Option<&Outline> {
        let index = self.functions.binary_search_by_key(&end, |outline| outline.body.end).ok()?;
        Some(&self.functions[index])
    }

    /// Each name with whether it is assigned.
    pub fn free_names(&self, outline: &Outline) -> impl Iterator<Item = (&Atom, bool)> {
        let free = &self.free[outline.free.start as usize..outline.free.end as usize];
        free.iter().map(|name| (&self.names[name.index()], name.is_assigned()))
    }

    /// The outermost deferred bodies within a function's text, last first.
    pub fn bodies_in(&self, text: Range<u32>) -> impl Iterator<Item = &Range<u32>> {
        let last_until = move |end| {
            let count = self.functions.partition_point(|outline| outline.body.end <= end);
            let body = &self.functions[..count].last()?.body;
            (body.start >= text.start).then_some(body)
        };
        std::iter::successors(last_until(text.end - 1), move |body| last_until(body.start))
    }
}
