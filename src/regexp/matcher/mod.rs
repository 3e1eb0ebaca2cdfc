//! Searches text with a compiled pattern.

mod execute;
mod input;
mod scan;

use std::ops::Range;

use self::input::{Input, Unit};
use super::Regex;
use super::program::{Address, Program, Register};
use crate::base::text::Text;

/// How much work is done between two polls, which is in the order of 100 µs. A step is one
/// instruction, one backtrack or a few units of a scan. The count carries over between searches.
pub const STEPS_PER_POLL: usize = 1 << 15;
/// The size of backtrack stack at which a search gives up.
pub const MAX_BACKTRACK_BYTES: usize = 256 << 20;

/// The stack is measured at each poll, and this many entries may be pushed until the next.
const UNMEASURED_ENTRIES: usize = 4 * STEPS_PER_POLL;
/// A stack that has grown past this is freed after the search.
const RETAINED_ENTRIES: usize = 1 << 16;
/// In the registers of a group that has not matched.
const UNSET: u32 = u32::MAX;

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The poll asked for it.
    Interrupted,
    /// The backtrack stack would have passed [`MAX_BACKTRACK_BYTES`].
    TooComplex,
}

type Result<T> = std::result::Result<T, Stop>;

/// Where each group of a match lies, in code units.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'a>(&'a [[u32; 2]]);

impl<'a> Captures<'a> {
    /// The whole match, which is also group 0.
    #[inline]
    pub fn range(self) -> Range<usize> {
        let [start, end] = self.0[0];
        start as usize..end as usize
    }

    /// `None` if there is no such group, or it took no part in the match.
    #[inline]
    pub fn get(self, group: usize) -> Option<Range<usize>> {
        span(*self.0.get(group)?)
    }

    /// Every group, from 0.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Option<Range<usize>>> + 'a {
        self.0.iter().copied().map(span)
    }
}

#[inline]
fn span([start, end]: [u32; 2]) -> Option<Range<usize>> {
    (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
}

/// What to do on backtracking.
#[derive(Clone, Copy)]
enum Entry {
    /// Put back a register's earlier value, and backtrack further.
    Restore { register: Register, value: u32 },
    /// Take the other path of a fork.
    Resume { address: Address, position: u32 },
    /// End the greedy run that `next` follows somewhere in `floor..=position`.
    Shorten { next: Address, position: u32, floor: u32 },
    /// End the lazy run that `next` follows at `position`, or up to `spare` characters later.
    Lengthen { next: Address, position: u32, spare: u32 },
}

/// The working memory of a search. Reusing one saves searches from allocating.
#[derive(Default)]
pub struct Matcher {
    stack: Vec<Entry>,
    registers: Vec<u32>,
    steps_since_poll: usize,
    /// Lowers [`MAX_BACKTRACK_BYTES`].
    pub byte_limit: Option<usize>,
}

impl Matcher {
    pub fn new() -> Self {
        Self::default()
    }

    /// The first match at or after `start`, or with `sticky` only at it. The regex's own `g` and
    /// `y` flags play no part. Under `u` or `v`, a start inside a surrogate pair means that pair.
    ///
    /// `poll` is called every [`STEPS_PER_POLL`] steps, and returns `true` to interrupt the search.
    pub fn find(
        &mut self,
        regex: &Regex,
        text: Text<'_>,
        start: usize,
        sticky: bool,
        poll: &mut dyn FnMut() -> bool,
    ) -> Result<Option<Captures<'_>>> {
        if text.len() >= UNSET as usize {
            return Err(Stop::TooComplex);
        }
        let program = &regex.program;
        let found = match text {
            Text::Latin1(units) => {
                Search { program, input: Input(units), state: self, poll, landmark_at: None }
                    .find(start, sticky)
            }
            Text::Utf16(units) => {
                Search { program, input: Input(units), state: self, poll, landmark_at: None }
                    .find(start, sticky)
            }
        };
        self.stack.clear();
        self.stack.shrink_to(RETAINED_ENTRIES);
        Ok(found?.then(|| Captures(&self.registers.as_chunks().0[..program.group_count])))
    }
}

/// One search in progress.
struct Search<'a, U> {
    program: &'a Program,
    input: Input<'a, U>,
    state: &'a mut Matcher,
    poll: &'a mut dyn FnMut() -> bool,
    /// Where the program's landmark was last found.
    landmark_at: Option<usize>,
}

impl<U: Unit> Search<'_, U> {
    fn find(&mut self, mut start: usize, sticky: bool) -> Result<bool> {
        let (program, input) = (self.program, self.input);
        let Some(mut last) = input.len().checked_sub(program.start.min_length) else {
            return Ok(false);
        };
        if program.unicode && input.splits_pair(start) {
            start -= 1;
        }
        if program.start.anchored {
            last = 0;
        } else if sticky {
            last = last.min(start);
        }
        // A failed attempt restores every group, so once is enough.
        self.state.registers.clear();
        self.state.registers.resize(program.register_count, UNSET);
        self.charge(1 + program.register_count / 16)?;
        while let Some(candidate) = self.next_candidate(start, last)? {
            start = candidate + 1;
            if program.unicode && input.splits_pair(candidate) {
                continue;
            }
            if let Some(end) = self.attempt(candidate)? {
                self.state.registers[..2].copy_from_slice(&[candidate as u32, end as u32]);
                return Ok(true);
            }
            if let Some(class) = program.start.leading_run
                && start <= last
            {
                start = self.span(&program.classes[class as usize], candidate, u32::MAX)?.0 + 1;
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn charge(&mut self, steps: usize) -> Result<()> {
        self.state.steps_since_poll += steps;
        if self.state.steps_since_poll < STEPS_PER_POLL { Ok(()) } else { self.check_limits() }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<()> {
        self.state.steps_since_poll = 0;
        if (self.poll)() {
            return Err(Stop::Interrupted);
        }
        let ceiling = MAX_BACKTRACK_BYTES - UNMEASURED_ENTRIES * size_of::<Entry>();
        let allowed = self.state.byte_limit.map_or(ceiling, |limit| limit.min(ceiling));
        if size_of_val(&*self.state.stack) > allowed { Err(Stop::TooComplex) } else { Ok(()) }
    }
}
