//! Reads the fields of a date or a time from any object.

use super::calendars::{has_eras, to_calendar};
use super::convert::*;
use super::options::Resolution;
use super::{Temporal, Zones};
use crate::heap::StaticName;
use crate::runtime::*;
use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::options::Overflow;
use temporal_rs::partial::{PartialDate, PartialTime, PartialZonedDateTime};
use temporal_rs::{
    Calendar, MonthCode, TemporalResult, TimeZone, TinyAsciiStr, UtcOffset, ZonedDateTime,
};

bitflags::bitflags! {
    /// Which fields to read.
    #[derive(Clone, Copy)]
    pub struct Wanted: u8 {
        /// With the era, in a calendar that has them.
        const YEAR = 1;
        const MONTH = 1 << 1;
        const DAY = 1 << 2;
        const TIME = 1 << 3;
        const OFFSET = 1 << 4;
        const TIME_ZONE = 1 << 5;
        const REQUIRED_TIME_ZONE = 1 << 6 | Self::TIME_ZONE.bits();
        /// At least one field must be there.
        const ANY = 1 << 7;
        const DATE = Self::YEAR.bits() | Self::MONTH.bits() | Self::DAY.bits();
        const DATE_TIME = Self::DATE.bits() | Self::TIME.bits();
    }
}

/// From the hour to the nanosecond, not yet checked.
#[derive(Clone, Copy, Default)]
pub struct TimeFields([Option<i32>; 6]);

impl TimeFields {
    /// A constructor's six arguments, of which the hour is at `first`.
    pub fn from_arguments(cx: &mut Context, args: Args, first: usize) -> Result<Self> {
        let mut fields = [None; 6];
        for (index, field) in (first..).zip(&mut fields) {
            *field = Some(args.get(cx, index).defined().map_or(Ok(0), |it| to_integer(cx, it))?);
        }
        Ok(Self(fields))
    }

    /// The library's fields are unsigned, so negative ones are constrained here, or else are made
    /// too large for it to accept.
    pub fn narrow(self, overflow: Overflow) -> PartialTime {
        let [hour, minute, second, millisecond, microsecond, nanosecond] = self.0.map(|field| {
            field.map(|number| match overflow {
                Overflow::Constrain if number < 0 => 0,
                _ => u16::try_from(number).unwrap_or(u16::MAX),
            })
        });
        let [hour, minute, second] = [hour, minute, second]
            .map(|field| field.map(|number| u8::try_from(number).unwrap_or(u8::MAX)));
        PartialTime { hour, minute, second, millisecond, microsecond, nanosecond }
    }
}

pub struct Fields {
    pub calendar: Calendar,
    pub date: CalendarFields,
    pub time: TimeFields,
    offset: Option<UtcOffset>,
    pub time_zone: Option<TimeZone>,
}

impl Fields {
    /// The fields of a new value, in the calendar that the object names.
    pub fn of_item(cx: &mut Context, item: Object, wanted: Wanted) -> Result<Self> {
        let calendar = match Temporal::of(cx, item.into()).and_then(Temporal::calendar) {
            Some(calendar) => calendar.clone(),
            None => match item.get(cx, name!("calendar"))?.defined() {
                Some(calendar) => to_calendar(cx, calendar)?,
                None => Calendar::ISO,
            },
        };
        Self::read(cx, item.into(), &calendar, wanted)
    }

    /// The argument of `with`.
    pub fn of_changes(
        cx: &mut Context,
        changes: Local,
        calendar: &Calendar,
        wanted: Wanted,
    ) -> Result<Self> {
        let object = require_fields(cx, changes)?;
        let is_whole = !matches!(
            Temporal::of(cx, changes),
            None | Some(Temporal::Duration(_) | Temporal::Instant(_))
        );
        if is_whole
            || !object.get(cx, name!("calendar"))?.is_undefined()
            || !object.get(cx, name!("timeZone"))?.is_undefined()
        {
            return Err(cx.type_error(
                "Temporal error: with() takes plain fields, without a calendar or a time zone.",
            ));
        }
        Self::read(cx, changes, calendar, wanted | Wanted::ANY)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-preparecalendarfields>
    pub fn read(
        cx: &mut Context,
        item: Local,
        calendar: &Calendar,
        wanted: Wanted,
    ) -> Result<Self> {
        let object = require_fields(cx, item)?;
        let mut bag = Bag { cx, object, wanted, is_empty: true };
        let mut date = CalendarFields::new();

        // Alphabetical order, each converted before the next is read.
        date.day = bag.field(Wanted::DAY, name!("day"), to_ordinal)?;
        if has_eras(calendar) {
            date.era = bag.field(Wanted::YEAR, name!("era"), to_era)?;
            date.era_year = bag.field(Wanted::YEAR, name!("eraYear"), to_integer)?;
        }
        let hour = bag.field(Wanted::TIME, name!("hour"), to_integer)?;
        let microsecond = bag.field(Wanted::TIME, name!("microsecond"), to_integer)?;
        let millisecond = bag.field(Wanted::TIME, name!("millisecond"), to_integer)?;
        let minute = bag.field(Wanted::TIME, name!("minute"), to_integer)?;
        date.month = bag.field(Wanted::MONTH, name!("month"), to_ordinal)?;
        date.month_code = bag.field(Wanted::MONTH, name!("monthCode"), to_month_code)?;
        let nanosecond = bag.field(Wanted::TIME, name!("nanosecond"), to_integer)?;
        let offset = bag.field(Wanted::OFFSET, name!("offset"), to_offset)?;
        let second = bag.field(Wanted::TIME, name!("second"), to_integer)?;
        let time_zone =
            bag.field(Wanted::TIME_ZONE, name!("timeZone"), |cx, it| to_time_zone(cx, it))?;
        if time_zone.is_none() && wanted.contains(Wanted::REQUIRED_TIME_ZONE) {
            return Err(cx.type_error("Temporal error: The timeZone field is required."));
        }
        date.year = bag.field(Wanted::YEAR, name!("year"), to_integer)?;

        if bag.is_empty && wanted.contains(Wanted::ANY) {
            return Err(no_fields(cx));
        }
        let time = TimeFields([hour, minute, second, millisecond, microsecond, nanosecond]);
        Ok(Self { calendar: calendar.clone(), date, time, offset, time_zone })
    }

    pub fn into_date(self) -> PartialDate {
        PartialDate { calendar_fields: self.date, calendar: self.calendar }
    }

    pub fn date_time(&self, overflow: Overflow) -> DateTimeFields {
        DateTimeFields { calendar_fields: self.date.clone(), time: self.time.narrow(overflow) }
    }

    pub fn zoned(&self, overflow: Overflow) -> ZonedDateTimeFields {
        let DateTimeFields { calendar_fields, time } = self.date_time(overflow);
        ZonedDateTimeFields { calendar_fields, time, offset: self.offset }
    }

    pub fn resolve(self, how: Resolution) -> TemporalResult<ZonedDateTime> {
        let fields = self.zoned(how.overflow);
        ZonedDateTime::from_partial_with_provider(
            PartialZonedDateTime { fields, timezone: self.time_zone, calendar: self.calendar },
            Some(how.overflow),
            Some(how.disambiguation),
            Some(how.offset),
            &Zones,
        )
    }
}

pub fn require_fields(cx: &Context, item: Local) -> Result<Object> {
    item.as_object().ok_or_else(|| {
        let found = cx.describe(item);
        cx.type_error(format!("Temporal error: Expected an object of fields, got {found}."))
    })
}

#[cold]
pub fn no_fields(cx: &Context) -> Throw {
    cx.type_error("Temporal error: The object has none of the expected fields.")
}

struct Bag<'a> {
    cx: &'a mut Context,
    object: Object,
    wanted: Wanted,
    is_empty: bool,
}

impl Bag<'_> {
    fn field<T>(
        &mut self,
        group: Wanted,
        name: &'static StaticName,
        convert: fn(&mut Context, Local) -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.wanted.contains(group) {
            return Ok(None);
        }
        let Some(value) = self.object.get(self.cx, name)?.defined() else { return Ok(None) };
        self.is_empty = false;
        convert(self.cx, value).map(Some)
    }
}

fn to_ordinal(cx: &mut Context, value: Local) -> Result<u8> {
    match to_integer(cx, value)? {
        number @ ..=0 => Err(unexpected(cx, "a positive integer", number)),
        number => Ok(u8::try_from(number).unwrap_or(u8::MAX)),
    }
}

fn to_era(cx: &mut Context, value: Local) -> Result<TinyAsciiStr<19>> {
    TinyAsciiStr::try_from_str(&to_text(cx, value)?).map_err(|_| unexpected(cx, "an era", value))
}

fn to_month_code(cx: &mut Context, value: Local) -> Result<MonthCode> {
    match to_primitive_text(cx, value, "a month code")?.as_str() {
        // Malformed, though the library would only find it missing from the calendar, later.
        "M00" => Err(unexpected(cx, "a month code", value)),
        code => MonthCode::try_from_utf8(code.as_bytes()).or_throw(cx),
    }
}

fn to_offset(cx: &mut Context, value: Local) -> Result<UtcOffset> {
    UtcOffset::from_utf8(to_primitive_text(cx, value, "an offset")?.as_bytes()).or_throw(cx)
}
