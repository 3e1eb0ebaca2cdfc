//! The loops that pass over many units at once: for the start of a match, and for runs.

use std::ops::Range;

use super::input::Unit;
use super::{Entry, Result, Search, WORK_PER_POLL, Window};
use crate::base::search;
use crate::base::text::Text;
use crate::regexp::class::Class;
use crate::regexp::program::{Address, Landmark, Run};
use crate::regexp::sieve::Sieve;
use crate::regexp::tree::Direction::Forward;

/// The most that is scanned without a chance to poll.
const CHUNK: usize = WORK_PER_POLL;
/// Between two windows there is a chance to poll, and to go on in machine code.
const LONG_WINDOW: usize = 4096;
/// Where one candidate fails, others this near are found sooner than by another quick scan.
const SHORT_WINDOW: usize = 24;
/// Most searches of a long text succeed this near their start, and need no sieve.
const FIRST_WINDOW: usize = 64;
const MIN_SIFTED: usize = 256;

impl<U: Unit> Search<'_, U> {
    /// The first position in the range that `find` picks, or else its end. `find` is given the
    /// range a chunk at a time, and returns an offset into the chunk.
    #[inline(always)]
    fn scan(
        &mut self,
        Range { mut start, end }: Range<usize>,
        find: impl Fn(Range<usize>) -> Option<usize>,
    ) -> Result<usize> {
        loop {
            let stop = end.min(start + CHUNK);
            let length = find(start..stop).unwrap_or(stop - start);
            self.charge(length)?;
            start += length;
            if start < stop || start == end {
                return Ok(start);
            }
        }
    }

    #[inline(always)]
    fn skip_class(&mut self, class: &Class, range: Range<usize>) -> Result<usize> {
        let units = self.input.0;
        self.scan(range, |chunk| class.find_outsider(U::text(&units[chunk])))
    }

    /// The positions from `from` on that are near enough to the next landmark, if one is left.
    fn approach(&mut self, landmark: &Landmark, from: usize) -> Result<Option<Window>> {
        let (units, needle) = (self.input.0, landmark.finder.needle());
        let found = match self.landmark_at {
            Some(found) if found >= from => found,
            _ => self.scan(from..units.len(), |chunk| {
                let end = units.len().min(chunk.end + needle.len() - 1);
                match U::text(&units[chunk.start..end]) {
                    Text::Latin1(bytes) => landmark.finder.find(bytes),
                    wide => search::find(wide, Text::Latin1(needle), 0),
                }
            })?,
        };
        self.landmark_at = Some(found);
        // In wide text, each character may be a pair.
        let max_offset = (landmark.max_offset as usize).saturating_mul(size_of::<U>());
        let earliest = found.saturating_sub(max_offset);
        Ok((found < units.len()).then_some(Window { first: from.max(earliest), last: found }))
    }

    /// `find`, for a pattern that has matched as soon as a scan has found where it starts.
    #[inline(always)]
    pub(super) fn find_whole(&mut self, from: usize) -> Result<bool> {
        let (start, length) = (&self.program.start, self.input.len());
        let first = match (&start.landmark, &start.skip) {
            (Some(landmark), _) => self.approach(landmark, from)?.map_or(length, |near| near.last),
            (None, Some(skip)) => self.skip_class(skip, from..length)?,
            (None, None) => from,
        };
        self.state.registers[..2]
            .copy_from_slice(&[first as u32, (first + start.min_length) as u32]);
        self.charge(self.program.step_cost)?;
        Ok(first < length)
    }

    /// The first stretch of `first..=last` that is worth attempts.
    #[inline(always)]
    pub(super) fn next_window(&mut self, mut first: usize, last: usize) -> Result<Option<Window>> {
        let (start, input) = (&self.program.start, self.input);
        // With one position to try, as in a sticky search, looking far ahead would be wasted.
        if first >= last {
            return Ok((first == last).then_some(Window { first, last }));
        }
        let mut length = LONG_WINDOW;
        if let Some(landmark) = &start.landmark {
            let Some(near) = self.approach(landmark, first)? else { return Ok(None) };
            (first, length) = (near.first, length.min(near.last - near.first));
        }
        if let Some(skip) = start.skip.as_deref().filter(|skip| skip.scans_quickly(U::IS_WIDE)) {
            if first <= last && !start.first.allows(input.next(first)) {
                first = self.skip_class(skip, first..input.len().min(last + 1))?;
            }
            length = length.min(SHORT_WINDOW);
        } else if let Some(within_line) = &start.within_line {
            if (1..=last).contains(&first) {
                first = self.skip_class(within_line, first - 1..last)? + 1;
            }
            length = 0;
        } else if length > SHORT_WINDOW && last.saturating_sub(first) > MIN_SIFTED {
            first = self.sift(first..last)?;
            length = length.min(self.stride);
        }
        Ok((first <= last).then_some(Window { first, last: last.min(first + length) }))
    }

    /// The first position that gets through the sieve, once a search has not succeeded at once.
    /// Windows grow for as long as the sieve is of little use.
    #[inline(never)]
    fn sift(&mut self, range: Range<usize>) -> Result<usize> {
        let (program, units, from) = (self.program, self.input.0, range.start);
        if self.stride == 0 {
            self.stride = FIRST_WINDOW;
            return Ok(from);
        }
        let Some(sieve) = program.start.sieve.get_or_init(|| Sieve::new(program)) else {
            self.stride = LONG_WINDOW;
            return Ok(from);
        };
        let end = range.end.min(from + CHUNK);
        let passed = sieve.pass_over(&units[from..end]);
        self.stride = if passed < SHORT_WINDOW { LONG_WINDOW.min(2 * self.stride) } else { 1 };
        self.charge(passed)?;
        Ok(from + passed)
    }

    /// Passes over at most `max` members of a class. Returns where it stopped and how many it saw.
    #[inline(always)]
    pub(super) fn span(&mut self, class: &Class, from: usize, max: u32) -> Result<(usize, usize)> {
        if U::IS_WIDE && class.reads_pairs {
            return self.span_code_points(class, from, max);
        }
        let limit = self.input.len().min(from.saturating_add(max as usize));
        let end = self.skip_class(class, from..limit)?;
        Ok((end, end - from))
    }

    fn span_code_points(&mut self, class: &Class, from: usize, max: u32) -> Result<(usize, usize)> {
        let (mut end, mut count) = (from, 0);
        while count < max as usize
            && let Some(past) = self.input.step(end, Forward, class)
        {
            (end, count) = (past, count + 1);
            self.charge(1)?;
        }
        Ok((end, count))
    }

    #[inline(always)]
    pub(super) fn possessive_run(&mut self, run: &Run, from: usize) -> Result<Option<usize>> {
        let (end, count) = self.span(&self.program.classes[run.class as usize], from, run.max)?;
        Ok((count >= run.min as usize).then_some(end))
    }

    /// `next` is the instruction after the run's own.
    #[inline(always)]
    pub(super) fn greedy_run(
        &mut self,
        run: &Run,
        next: Address,
        from: usize,
    ) -> Result<Option<usize>> {
        let class = &self.program.classes[run.class as usize];
        let (floor, count) = self.span(class, from, run.min)?;
        if count < run.min as usize {
            return Ok(None);
        }
        let (end, _) = self.span(class, floor, run.max - run.min)?;
        self.shorten(run, next, floor, end)
    }

    /// Ends a greedy run as late in `floor..=end` as what follows it allows.
    #[inline(always)]
    pub(super) fn shorten(
        &mut self,
        run: &Run,
        next: Address,
        floor: usize,
        mut end: usize,
    ) -> Result<Option<usize>> {
        let (input, unicode) = (self.input, self.program.unicode);
        while !run.follow.allows(input.next(end)) || (unicode && input.splits_pair(end)) {
            if end == floor {
                return Ok(None);
            }
            end -= 1;
            self.charge(1)?;
        }
        if end > floor {
            let (position, floor) = (end as u32 - 1, floor as u32);
            self.state.stack.push(Entry::Shorten { next, position, floor });
        }
        Ok(Some(end))
    }

    pub(super) fn lazy_run(
        &mut self,
        run: &Run,
        next: Address,
        from: usize,
    ) -> Result<Option<usize>> {
        let (end, count) = self.span(&self.program.classes[run.class as usize], from, run.min)?;
        if count < run.min as usize {
            return Ok(None);
        }
        self.lengthen(run, next, end, run.max - run.min)
    }

    /// Ends a lazy run as soon from `end` on as what follows it allows.
    pub(super) fn lengthen(
        &mut self,
        run: &Run,
        next: Address,
        mut end: usize,
        mut spare: u32,
    ) -> Result<Option<usize>> {
        let (input, class) = (self.input, &self.program.classes[run.class as usize]);
        while !run.follow.allows(input.next(end)) {
            let past = input.step(end, Forward, class).filter(|_| spare > 0);
            let Some(past) = past else { return Ok(None) };
            (end, spare) = (past, spare - 1);
            self.charge(1)?;
        }
        if spare > 0
            && let Some(past) = input.step(end, Forward, class)
        {
            self.state.stack.push(Entry::Lengthen {
                next,
                position: past as u32,
                spare: spare - 1,
            });
        }
        Ok(Some(end))
    }
}
