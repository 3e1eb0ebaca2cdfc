//! A date as the seven numbers that scripts pass, from the year down to the millisecond.

use crate::base::date::{self, Fields};
use crate::runtime::*;
use std::ops::RangeInclusive;

pub(super) const YEAR: usize = 0;
pub(super) const MONTH: usize = 1;
pub(super) const DAY: usize = 2;
pub(super) const HOUR: usize = 3;
pub(super) const MINUTE: usize = 4;
pub(super) const SECOND: usize = 5;
pub(super) const MILLISECOND: usize = 6;

/// Any part may be out of its range, and then carries into the others.
pub(super) struct Parts([f64; 7]);

impl Parts {
    pub(super) const EPOCH: Self = Self([1970.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);

    /// Replaces these parts with the arguments, as far as they go. The first is never optional.
    pub(super) fn read(
        &mut self,
        cx: &mut Context,
        args: Args,
        wanted: RangeInclusive<usize>,
    ) -> Result<()> {
        for (index, part) in self.0[wanted].iter_mut().enumerate().take(args.len().max(1)) {
            *part = args.get(cx, index).to_number(cx)?;
        }
        Ok(())
    }

    /// Puts a two-digit year in the twentieth century.
    pub(super) fn widen_year(&mut self) {
        self.0[YEAR] = date::make_full_year(self.0[YEAR]);
    }

    /// Milliseconds since 1970 on the parts' own clock, not yet clipped.
    pub(super) fn join(&self) -> f64 {
        let [year, month, day, hour, minute, second, millisecond] = self.0;
        let time = date::make_time(hour, minute, second, millisecond);
        date::make_date(date::make_day(year, month, day), time)
    }
}

impl From<Fields> for Parts {
    fn from(fields: Fields) -> Self {
        Self([
            fields.year.into(),
            fields.month.into(),
            fields.day.into(),
            fields.hour.into(),
            fields.minute.into(),
            fields.second.into(),
            fields.millisecond.into(),
        ])
    }
}
