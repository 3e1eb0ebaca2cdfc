//! The state that all eight classes share.

use crate::runtime::{Context, Local, State};
use temporal_rs::{
    Calendar, Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime,
    PlainYearMonth, ZonedDateTime,
};

/// What a Temporal object stands for.
#[derive(Clone, Debug)]
pub enum Temporal {
    Duration(Duration),
    Instant(Instant),
    PlainDate(PlainDate),
    PlainDateTime(PlainDateTime),
    PlainMonthDay(PlainMonthDay),
    PlainTime(PlainTime),
    PlainYearMonth(PlainYearMonth),
    ZonedDateTime(ZonedDateTime),
}

/// Boxed, because 128-bit integers need more alignment than the heap gives.
impl State for Box<Temporal> {
    const NAME: &'static str = "Temporal";

    fn owned_bytes(&self) -> usize {
        size_of::<Temporal>()
    }
}

impl Temporal {
    /// What a value stands for, if it is a Temporal object.
    pub fn of(cx: &Context, value: Local) -> Option<&Self> {
        value.inside(cx).as_object()?.state::<Box<Self>>().map(|state| &**state)
    }

    pub fn calendar(&self) -> Option<&Calendar> {
        match self {
            Self::PlainDate(date) => Some(date.calendar()),
            Self::PlainDateTime(date_time) => Some(date_time.calendar()),
            Self::PlainMonthDay(month_day) => Some(month_day.calendar()),
            Self::PlainYearMonth(year_month) => Some(year_month.calendar()),
            Self::ZonedDateTime(zoned) => Some(zoned.calendar()),
            Self::Duration(_) | Self::Instant(_) | Self::PlainTime(_) => None,
        }
    }
}
