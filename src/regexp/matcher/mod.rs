//! Searches text with a compiled pattern.

mod execute;
mod input;
#[cfg(native_tier)]
mod native;
mod scan;

use std::ops::Range;

use self::input::{Input, Unit};
use super::Regex;
use super::program::{Address, Program, Register, UNSET};
use super::tree::Direction::Forward;
use crate::base::text::Text;

/// The fuel that the work between two polls is worth, which takes in the order of 100 µs.
pub const STEPS_PER_POLL: usize = 1 << 15;
/// The size of backtrack stack at which a search gives up.
pub const MAX_BACKTRACK_BYTES: usize = 256 << 20;

/// Work is counted in units of text passed over. The count carries over between searches, and
/// comes to the same whether or not a pattern runs as machine code.
const WORK_PER_POLL: usize = 4 * STEPS_PER_POLL;
/// A stack that has grown past this is freed after the search.
const RETAINED_ENTRIES: usize = 1 << 16;

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The poll asked for it.
    Interrupted,
    /// The backtrack stack would have passed [`MAX_BACKTRACK_BYTES`].
    TooComplex,
}

type Result<T> = std::result::Result<T, Stop>;

/// Where a group matched, if it did, in code units.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// No string is long enough for the casts to lose anything.
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub fn range(self) -> Option<Range<usize>> {
        (self.start != UNSET && self.end != UNSET).then_some(self.start as usize..self.end as usize)
    }

    /// The whole of a match, given all of its groups.
    #[inline]
    pub fn whole(groups: &[Self]) -> Range<usize> {
        groups[0].start as usize..groups[0].end as usize
    }
}

/// What to search for. The regex's own `g` and `y` flags play no part.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    /// Under `u` or `v`, a start inside a surrogate pair means that pair.
    pub start: usize,
    /// Whether a match must begin just where its search does.
    pub is_sticky: bool,
    /// The most matches to find, one after another as a global search does. At least one.
    pub limit: usize,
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

/// When a pattern is compiled to machine code, in a build that can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Native {
    #[default]
    Never,
    WhenHot,
    /// For testing.
    AtFirstUse,
}

/// The working memory of a search. Reusing one saves searches from allocating.
#[derive(Default)]
pub struct Matcher {
    stack: Vec<Entry>,
    registers: Vec<u32>,
    /// The next poll is due once this is negative.
    work_left: isize,
    /// Lowers [`MAX_BACKTRACK_BYTES`].
    pub byte_limit: Option<usize>,
    #[cfg(native_tier)]
    native: native::Workspace,
}

impl Matcher {
    #[cfg_attr(not(native_tier), expect(unused_variables))]
    pub fn new(native: Native) -> Self {
        Self {
            work_left: WORK_PER_POLL as isize,
            #[cfg(native_tier)]
            native: native::Workspace::new(native),
            ..Self::default()
        }
    }

    /// If there are any matches, replaces `found` with the groups of each, and gives where to search
    /// on from. That is past the end of the text if there are known to be no more.
    ///
    /// `poll` is called every [`STEPS_PER_POLL`] steps, and returns `true` to interrupt the search.
    #[inline(always)]
    pub fn find(
        &mut self,
        regex: &Regex,
        text: Text<'_>,
        query: Query,
        found: &mut Vec<Span>,
        poll: &mut dyn FnMut() -> bool,
    ) -> Result<Option<usize>> {
        match text {
            Text::Latin1(units) => Search::new(regex, units, self, poll).find_all(&query, found),
            Text::Utf16(units) => Search::new(regex, units, self, poll).find_all(&query, found),
        }
    }

    #[cfg(test)]
    pub(super) fn work_left(&self) -> isize {
        self.work_left
    }

    /// The most entries that the stack may hold at the start of a round.
    #[inline(always)]
    fn max_entries(&self) -> usize {
        self.byte_limit.unwrap_or(usize::MAX).min(MAX_BACKTRACK_BYTES) / size_of::<Entry>()
    }
}

/// The positions to try in one go, both included.
#[derive(Clone, Copy)]
struct Window {
    first: usize,
    last: usize,
}

/// How the attempts in a window went.
#[derive(Clone, Copy)]
enum Outcome {
    /// The registers have the match.
    Matched,
    /// None starts before this position, which is past the window.
    NoneBefore(usize),
}

/// One search in progress.
struct Search<'a, U> {
    #[cfg(native_tier)]
    codes: &'a super::native::Codes,
    program: &'a Program,
    input: Input<'a, U>,
    state: &'a mut Matcher,
    poll: &'a mut dyn FnMut() -> bool,
    /// Where the program's landmark was last found.
    landmark_at: Option<usize>,
    /// How long the last window was, in a search that can use a sieve. Zero before the first.
    stride: usize,
}

impl<'a, U: Unit> Search<'a, U> {
    #[inline(always)]
    fn new(
        regex: &'a Regex,
        units: &'a [U],
        state: &'a mut Matcher,
        poll: &'a mut dyn FnMut() -> bool,
    ) -> Self {
        Self {
            #[cfg(native_tier)]
            codes: &regex.codes,
            program: &regex.program,
            input: Input(units),
            state,
            poll,
            landmark_at: None,
            stride: 0,
        }
    }

    #[inline(never)]
    fn find_all(&mut self, query: &Query, found: &mut Vec<Span>) -> Result<Option<usize>> {
        let (program, input) = (self.program, self.input);
        if input.len() >= UNSET as usize {
            return Err(Stop::TooComplex);
        }
        if self.state.registers.len() < program.register_count {
            self.state.registers.resize(program.register_count, UNSET);
        }
        let (mut start, mut count) = (query.start, 0);
        while start <= input.len() && self.find(start, query.is_sticky)? {
            if count == 0 {
                found.clear();
            }
            let groups = &self.state.registers.as_chunks().0[..program.group_count];
            groups.iter().for_each(|&[start, end]| found.push(Span { start, end }));
            let [first, end] = groups[0].map(|position| position as usize);
            // An empty match must be got past.
            let past = || input.read(end, Forward, program.unicode).map_or(end + 1, |read| read.1);
            (start, count) = (if first == end { past() } else { end }, count + 1);
            if count == query.limit {
                return Ok(Some(start));
            }
        }
        Ok((count > 0).then_some(input.len() + 1))
    }

    /// Leaves the first match in the registers, if there is one.
    #[inline(always)]
    fn find(&mut self, mut start: usize, sticky: bool) -> Result<bool> {
        let (program, input) = (self.program, self.input);
        if program.start.is_whole && !sticky && !U::IS_WIDE {
            return self.find_whole(start);
        }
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
        self.stride = 0;
        while let Some(window) = self.next_window(start, last)? {
            #[cfg(native_tier)]
            let outcome = self.run_or_interpret(window)?;
            #[cfg(not(native_tier))]
            let outcome = self.interpret(window)?;
            start = match outcome {
                Outcome::Matched => self.state.registers[0] as usize,
                Outcome::NoneBefore(next) => next,
            };
            self.charge(program.register_count + start - window.first)?;
            if let Outcome::Matched = outcome {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn interpret(&mut self, window: Window) -> Result<Outcome> {
        let outcome = self.attempt_each(window);
        self.state.stack.clear();
        self.state.stack.shrink_to(RETAINED_ENTRIES);
        outcome
    }

    #[inline(always)]
    fn charge(&mut self, work: usize) -> Result<()> {
        self.state.work_left -= work as isize;
        if self.state.work_left >= 0 { Ok(()) } else { self.poll_as_due() }
    }

    #[cold]
    fn poll_as_due(&mut self) -> Result<()> {
        while self.state.work_left < 0 {
            self.state.work_left += WORK_PER_POLL as isize;
            if (self.poll)() {
                self.state.work_left = WORK_PER_POLL as isize;
                return Err(Stop::Interrupted);
            }
        }
        Ok(())
    }
}
