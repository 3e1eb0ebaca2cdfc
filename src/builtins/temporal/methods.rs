//! The methods and getters that several classes have, and macros for the rows of their tables.

pub use super::calendars::*;
pub use super::class::{Class, instantiate, this};
pub use super::convert::*;
pub use super::fields::{Fields, Wanted};
pub use super::options::{Options, read_overflow};
pub use super::{Temporal, Zones};
pub use crate::runtime::*;
pub use temporal_rs::options::{Overflow, Unit};
pub use temporal_rs::{
    Calendar, Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime,
    PlainYearMonth, TemporalResult, ZonedDateTime,
};

use super::locale;
use std::cmp::Ordering;
use temporal_rs::options::{DifferenceSettings, RoundingOptions};

/// A native function of the receiver alone.
macro_rules! reader {
    (|$this:ident: $class:ty| $result:expr) => {
        |cx, args| {
            let $this = this::<$class>(cx, args)?;
            $result.to_script(cx)
        }
    };
}

/// A table of getters, each of which calls the library's method of that name.
macro_rules! getters {
    ($class:ty: $($name:literal => $($method:ident).+),* $(,)?) => {
        &[$(getter($name, reader!(|value: $class| value$(.$method())+))),*]
    };
}

macro_rules! year_month_getters {
    ($class:ty) => {
        getters! { $class:
            "calendarId" => calendar.identifier,
            "era" => era,
            "eraYear" => era_year,
            "year" => year,
            "month" => month,
            "monthCode" => month_code,
            "daysInMonth" => days_in_month,
            "daysInYear" => days_in_year,
            "monthsInYear" => months_in_year,
            "inLeapYear" => in_leap_year,
        }
    };
}

macro_rules! day_getters {
    ($class:ty) => {
        getters! { $class:
            "day" => day,
            "dayOfWeek" => day_of_week,
            "dayOfYear" => day_of_year,
            "weekOfYear" => week_of_year,
            "yearOfWeek" => year_of_week,
            "daysInWeek" => days_in_week,
        }
    };
}

macro_rules! time_getters {
    ($class:ty) => {
        getters! { $class:
            "hour" => hour,
            "minute" => minute,
            "second" => second,
            "millisecond" => millisecond,
            "microsecond" => microsecond,
            "nanosecond" => nanosecond,
        }
    };
}

pub(super) use {day_getters, getters, reader, time_getters, year_month_getters};

/// What every prototype has.
pub const fn common<T: Class>(constructor: &'static Intrinsic, to_string: NativeFn) -> [Member; 6] {
    [
        intrinsic("constructor", constructor),
        method("toString", 0, to_string),
        method("toJSON", 0, reader!(|value: T| value.into().to_iso_string())),
        method("toLocaleString", 0, |cx, args| {
            let value = this::<T>(cx, args)?.into();
            locale::to_locale_string(cx, args, &value)
        }),
        method("valueOf", 0, |cx, _| Err(not_a_primitive(cx, T::NAME))),
        to_string_tag(T::NAME),
    ]
}

#[cold]
fn not_a_primitive(cx: &Context, class: &str) -> Throw {
    cx.type_error(format!("Do not use {class}.prototype.valueOf; use compare or equals instead."))
}

pub fn from<T: FromScript + ToScript>(cx: &mut Context, args: Args) -> Result<Local> {
    T::from_script_with(cx, args.get(cx, 0), args.get(cx, 1))?.to_script(cx)
}

pub fn equals<T: Class + FromScript + PartialEq>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok((this::<T>(cx, args)? == T::from_script(cx, args.get(cx, 0))?).into())
}

/// The argument of `round`, for any class but `Duration`.
pub fn read_rounding(cx: &mut Context, args: Args) -> Result<RoundingOptions> {
    Options::or_shorthand(cx, args.get(cx, 0), name!("smallestUnit"))?.rounding(cx)
}

/// A class whose values lie on a line, with durations between them.
pub trait Timeline: Class + FromScript + ToScript {
    /// Whether `add` takes the `overflow` option.
    const CAN_OVERFLOW: bool = true;

    /// What `until` and `since` balance up to when no unit is given, as far as calendars care.
    const LARGEST_UNIT: Unit = Unit::Day;

    fn order(&self, other: &Self) -> Ordering;

    fn moved(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self>;

    fn until(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration>;

    fn since(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration>;
}

/// The two differences, for a type whose own methods have the same signatures.
macro_rules! differences {
    () => {
        differences!(until);
        differences!(since);
    };
    ($name:ident) => {
        fn $name(
            &self,
            other: &Self,
            settings: temporal_rs::options::DifferenceSettings,
        ) -> TemporalResult<Duration> {
            // The library's method, which takes precedence over the trait's.
            Self::$name(self, other, settings)
        }
    };
}

pub(super) use differences;

pub const fn statics<T: Timeline>() -> [Member; 2] {
    [method("from", 1, from::<T>), method("compare", 2, compare::<T>)]
}

pub const fn arithmetic<T: Timeline>() -> [Member; 4] {
    [
        method("add", 1, |cx, args| add::<T>(cx, args, |duration| *duration)),
        method("subtract", 1, |cx, args| add::<T>(cx, args, Duration::negated)),
        method("until", 1, |cx, args| difference(cx, args, T::until)),
        method("since", 1, |cx, args| difference(cx, args, T::since)),
    ]
}

fn compare<T: Timeline>(cx: &mut Context, args: Args) -> Result<Local> {
    let first = T::from_script(cx, args.get(cx, 0))?;
    first.order(&T::from_script(cx, args.get(cx, 1))?).to_script(cx)
}

fn add<T: Timeline>(
    cx: &mut Context,
    args: Args,
    sign: fn(&Duration) -> Duration,
) -> Result<Local> {
    let start = this::<T>(cx, args)?;
    let duration = sign(&to_duration(cx, args.get(cx, 0))?);
    let options = if T::CAN_OVERFLOW { args.get(cx, 1) } else { Local::UNDEFINED };
    start.moved(&duration, read_overflow(cx, options)?).to_script(cx)
}

fn difference<T: Timeline>(
    cx: &mut Context,
    args: Args,
    measure: fn(&T, &T, DifferenceSettings) -> TemporalResult<Duration>,
) -> Result<Local> {
    let start = this::<T>(cx, args)?;
    let other = T::from_script(cx, args.get(cx, 0))?;
    let ends: [Temporal; 2] = [start.clone().into(), other.clone().into()];
    // The library checks this too, but only once the options have been read.
    if ends[0].calendar() != ends[1].calendar() {
        return Err(cx.range_error("Temporal error: Mismatched calendars."));
    }
    let settings = Options::new(cx, args.get(cx, 1))?.difference(cx)?;
    let unit = effective_unit(settings.largest_unit, settings.smallest_unit, T::LARGEST_UNIT);
    if let Some(calendar) = ends[0].calendar() {
        check_month_count(cx, calendar, unit, || year_of(&ends[0]) - year_of(&ends[1]))?;
    }
    measure(&start, &other, settings).to_script(cx)
}

fn year_of(value: &Temporal) -> f64 {
    f64::from(match value {
        Temporal::PlainDate(date) => date.year(),
        Temporal::PlainDateTime(date_time) => date_time.year(),
        Temporal::PlainYearMonth(year_month) => year_month.year(),
        Temporal::ZonedDateTime(zoned) => zoned.year(),
        _ => 0,
    })
}

/// `toString`, for a class with a calendar and no time.
macro_rules! date_to_string {
    ($class:ty) => {
        |cx, args| {
            let value = this::<$class>(cx, args)?;
            let calendar = Options::new(cx, args.get(cx, 0))?.calendar_name(cx)?;
            value.to_ixdtf_string(calendar).to_script(cx)
        }
    };
}

/// `with`, for a class with a calendar and no time.
macro_rules! date_with {
    ($class:ty, $wanted:expr) => {
        method("with", 1, |cx, args| {
            let value = this::<$class>(cx, args)?;
            let fields = Fields::of_changes(cx, args.get(cx, 0), value.calendar(), $wanted)?;
            let overflow = read_overflow(cx, args.get(cx, 1))?;
            value.with(fields.date.into(), Some(overflow)).to_script(cx)
        })
    };
}

macro_rules! with_calendar {
    ($class:ty) => {
        method("withCalendar", 1, |cx, args| {
            this::<$class>(cx, args)?.with_calendar(to_calendar(cx, args.get(cx, 0))?).to_script(cx)
        })
    };
}

pub(super) use {date_to_string, date_with, with_calendar};

/// A value that needed no `overflow` option, which is read and checked all the same.
pub fn ignoring_overflow<T>(cx: &mut Context, options: Local, value: T) -> Result<T> {
    read_overflow(cx, options).map(|_| value)
}
