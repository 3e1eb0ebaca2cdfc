//! The loops that pass over many units at once: for the start of a match, and for runs.

use std::ops::Range;

use super::input::Unit;
use super::{Entry, Result, STEPS_PER_POLL, Search};
use crate::base::search;
use crate::base::text::Text;
use crate::regexp::class::Class;
use crate::regexp::program::{Address, Run};
use crate::regexp::tree::Direction::Forward;

pub const UNITS_PER_STEP: usize = 4;
/// The most that is scanned without a chance to poll.
const CHUNK: usize = STEPS_PER_POLL * UNITS_PER_STEP;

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
            self.charge(length / UNITS_PER_STEP)?;
            start += length;
            if start < stop || start == end {
                return Ok(start);
            }
        }
    }

    #[inline(always)]
    fn skip_class(&mut self, class: &Class, range: Range<usize>) -> Result<usize> {
        let units = self.input.0;
        self.scan(range, |chunk| match U::text(&units[chunk]) {
            Text::Latin1(bytes) => class.find_outsider(bytes),
            Text::Utf16(units) => units.iter().position(|&unit| !class.contains(unit.into())),
        })
    }

    /// The first position from `from` on that is near enough to a landmark, if one is left.
    #[inline(always)]
    fn approach_landmark(&mut self, from: usize) -> Result<Option<usize>> {
        let Some(landmark) = &self.program.start.landmark else { return Ok(Some(from)) };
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
        Ok((found < units.len()).then_some(from.max(earliest)))
    }

    /// The first position in `from..=last` that is worth an attempt.
    #[inline(always)]
    pub(super) fn next_candidate(&mut self, mut from: usize, last: usize) -> Result<Option<usize>> {
        let (start, input) = (&self.program.start, self.input);
        if from == 0 && start.at_text_start.is_some_and(|guard| !guard.allows(input.next(0))) {
            from = 1;
        }
        // With one position to try, as in a sticky search, looking far ahead would be wasted.
        if from < last {
            let Some(nearer) = self.approach_landmark(from)? else { return Ok(None) };
            from = nearer;
        }
        let candidate = match &start.skip {
            Some(skip) if (1..=last).contains(&from) => {
                self.skip_class(skip, from..input.len().min(last + 1))?
            }
            _ => from,
        };
        Ok((candidate <= last).then_some(candidate))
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
        let (end, count) = self.span(class, from, run.max)?;
        if count < run.min as usize {
            return Ok(None);
        }
        let has_pairs = end - from != count;
        let floor =
            if has_pairs { self.span(class, from, run.min)?.0 } else { from + run.min as usize };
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
            // The way out has been charged for, so the way back only needs chances to poll.
            if end.is_multiple_of(CHUNK) && end > 0 {
                self.charge(STEPS_PER_POLL)?;
            }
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
        if !(U::IS_WIDE && class.reads_pairs) {
            let from = end;
            end =
                self.scan(from..input.len().min(from.saturating_add(spare as usize)), |chunk| {
                    input.0[chunk].iter().position(|&unit| {
                        run.follow.allows(unit.as_next()) || !class.contains(unit.into())
                    })
                })?;
            spare -= (end - from) as u32;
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
        Ok(run.follow.allows(input.next(end)).then_some(end))
    }
}
