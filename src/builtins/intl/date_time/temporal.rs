//! Formatting Temporal objects: <https://tc39.es/proposal-temporal/#sec-temporal-intl>

use super::request::{Request, Subject};
use super::{DateTimeFormat, Value};
use crate::builtins::intl::{duration, service};
use crate::builtins::temporal::{Temporal, Zones};
use crate::runtime::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Date,
    DateTime,
    MonthDay,
    Time,
    YearMonth,
    Zoned,
}

impl Class {
    /// Those of the fields asked for that the class has, or its usual ones if none were.
    pub(super) fn fields(self, asked: Request, is_empty: bool) -> Option<Request> {
        let all = match self {
            Self::Zoned if is_empty => {
                Request { zone: asked.zone.or(Some("short")), ..asked.with_date().with_time() }
            }
            _ if is_empty => asked.with_date().with_time(),
            _ => asked,
        };
        let Request { weekday, era, year, month, day, date_style, .. } = all;
        let none = Request::default();
        let kept = match self {
            Self::Zoned => all,
            Self::DateTime => Request { zone: None, ..all },
            Self::Date => Request { weekday, era, year, month, day, date_style, ..none },
            Self::YearMonth => Request { era, year, month, date_style, ..none },
            Self::MonthDay => Request { month, day, date_style, ..none },
            Self::Time => {
                let Request { day_period, hour, minute, second, fraction, time_style, .. } = all;
                Request { day_period, hour, minute, second, fraction, time_style, ..none }
            }
        };
        (kept.has_date() || kept.has_time()).then_some(kept)
    }

    /// Whether `toLocaleString` takes the styles in a request.
    pub(super) fn allows(self, request: &Request) -> bool {
        match self {
            Self::Date | Self::YearMonth | Self::MonthDay => request.time_style.is_none(),
            Self::Time => request.date_style.is_none(),
            Self::DateTime | Self::Zoned => true,
        }
    }

    /// Whether a value in one calendar can be shown in another.
    pub(super) fn converts(self, from: &str, to: &str) -> bool {
        from == to || (from == "iso8601" && !matches!(self, Self::YearMonth | Self::MonthDay))
    }
}

impl Value {
    /// A plain value's time is that of its wall clock in UTC.
    pub(super) fn of_temporal(value: &Temporal) -> Option<Self> {
        let (class, time) = match value {
            Temporal::Duration(_) => return None,
            Temporal::Instant(instant) => (None, *instant.epoch_nanoseconds()),
            Temporal::ZonedDateTime(zoned) => (Some(Class::Zoned), *zoned.epoch_nanoseconds()),
            Temporal::PlainDate(date) => (Some(Class::Date), date.epoch_ns_for_utc()),
            Temporal::PlainDateTime(both) => (Some(Class::DateTime), both.epoch_ns_for_utc()),
            Temporal::PlainMonthDay(day) => (Some(Class::MonthDay), day.epoch_ns_for_utc()),
            Temporal::PlainTime(time) => (Some(Class::Time), time.epoch_ns_for_utc()),
            Temporal::PlainYearMonth(month) => (Some(Class::YearMonth), month.epoch_ns_for_utc()),
        };
        Some(Self {
            subject: class.map_or(Subject::Instant, Subject::Temporal),
            time: time.as_i128().div_euclid(1_000_000) as f64,
            calendar: value.calendar().map(|calendar| calendar.identifier()),
        })
    }
}

/// `toLocaleString` for every Temporal class.
pub fn to_locale_string(cx: &mut Context, args: Args, receiver: &Temporal) -> Result<Local> {
    let Some(value) = Value::of_temporal(receiver) else {
        return duration::to_locale_string(cx, args);
    };
    let (locales, options) = (args.get(cx, 0), args.get(cx, 1));
    let format = match receiver {
        Temporal::ZonedDateTime(zoned) => {
            let zone = zoned.time_zone().identifier_with_provider(&Zones);
            let zone = zone.map_err(|error| cx.range_error(error.to_string()))?;
            DateTimeFormat::create(cx, locales, options, value.subject, Some(&zone))?.into()
        }
        _ => service::cached(
            cx,
            value.subject.purpose(),
            locales,
            options,
            |cx, locales, options| {
                DateTimeFormat::create(cx, locales, options, value.subject, None)
            },
        )?,
    };
    format.partition(cx, &value)?.to_string(cx)
}
