//! The state that all eight classes share.

use super::Zones;
use crate::runtime::{Context, Local, State};
use temporal_rs::options::{DisplayCalendar, ToStringRoundingOptions};
use temporal_rs::{
    Calendar, Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime,
    PlainYearMonth, TemporalResult, ZonedDateTime,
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

    /// What `toString` gives without options.
    pub fn to_iso_string(&self) -> TemporalResult<String> {
        let (rounding, calendar) = (ToStringRoundingOptions::default(), DisplayCalendar::Auto);
        match self {
            Self::Duration(duration) => duration.as_temporal_string(rounding),
            Self::Instant(instant) => instant.to_ixdtf_string_with_provider(None, rounding, &Zones),
            Self::PlainDate(date) => Ok(date.to_ixdtf_string(calendar)),
            Self::PlainDateTime(date_time) => date_time.to_ixdtf_string(rounding, calendar),
            Self::PlainMonthDay(month_day) => Ok(month_day.to_ixdtf_string(calendar)),
            Self::PlainTime(time) => time.to_ixdtf_string(rounding),
            Self::PlainYearMonth(year_month) => Ok(year_month.to_ixdtf_string(calendar)),
            Self::ZonedDateTime(zoned) => zoned.to_string_with_provider(&Zones),
        }
    }
}
