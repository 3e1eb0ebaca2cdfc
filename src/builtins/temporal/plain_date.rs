//! `Temporal.PlainDate`: <https://tc39.es/proposal-temporal/#sec-temporal-plaindate-objects>

use super::methods::*;
use std::cmp::Ordering;
use temporal_rs::parsed_intermediates::ParsedDate;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("PlainDate", 3, construct, Some(&PROTOTYPE), &statics::<PlainDate>());

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(&common::<PlainDate>(&CONSTRUCTOR, date_to_string!(PlainDate))).with(&[
        year_month_getters!(PlainDate),
        day_getters!(PlainDate),
        &arithmetic::<PlainDate>(),
        &[
            date_with!(PlainDate, Wanted::DATE),
            with_calendar!(PlainDate),
            method("equals", 1, equals::<PlainDate>),
            method("toPlainYearMonth", 0, reader!(|date: PlainDate| date.to_plain_year_month())),
            method("toPlainMonthDay", 0, reader!(|date: PlainDate| date.to_plain_month_day())),
            method("toPlainDateTime", 0, to_plain_date_time),
            method("toZonedDateTime", 1, to_zoned_date_time),
        ],
    ]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let (year, month, day) = read_date_arguments(cx, args)?;
    let calendar = to_named_calendar(cx, args.get(cx, 3))?;
    instantiate(cx, new_target, PlainDate::try_new(year, month, day, calendar))
}

/// A constructor's year, month and day.
pub fn read_date_arguments(cx: &mut Context, args: Args) -> Result<(i32, u8, u8)> {
    Ok((
        to_integer(cx, args.get(cx, 0))?,
        to_small_integer(cx, args.get(cx, 1))?,
        to_small_integer(cx, args.get(cx, 2))?,
    ))
}

impl FromScript for PlainDate {
    fn from_script_with(cx: &mut Context, item: Local, options: Local) -> Result<Self> {
        let date = match (Temporal::of(cx, item), item.as_object()) {
            (Some(Temporal::PlainDate(date)), _) => Ok(date.clone()),
            (Some(Temporal::PlainDateTime(date_time)), _) => Ok(date_time.to_plain_date()),
            (Some(Temporal::ZonedDateTime(zoned)), _) => Ok(zoned.to_plain_date()),
            (_, Some(object)) => {
                let fields = Fields::of_item(cx, object, Wanted::DATE)?;
                let overflow = read_overflow(cx, options)?;
                return Self::from_partial(fields.into_date(), Some(overflow)).or_throw(cx);
            }
            (_, None) => {
                let text = require_dated_text(cx, item, "a date")?;
                Self::from_parsed(ParsedDate::from_utf8(text.as_bytes()).or_throw(cx)?)
            }
        };
        ignoring_overflow(cx, options, date)?.or_throw(cx)
    }
}

impl Timeline for PlainDate {
    fn order(&self, other: &Self) -> Ordering {
        self.compare_iso(other)
    }

    fn moved(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self> {
        self.add(duration, Some(overflow))
    }

    differences!();
}

fn to_plain_date_time(cx: &mut Context, args: Args) -> Result<Local> {
    let date = this::<PlainDate>(cx, args)?;
    date.to_plain_date_time(PlainTime::from_optional(cx, args.get(cx, 0))?).to_script(cx)
}

/// Takes a time zone, or `{ timeZone, plainTime }`.
fn to_zoned_date_time(cx: &mut Context, args: Args) -> Result<Local> {
    let date = this::<PlainDate>(cx, args)?;
    let item = args.get(cx, 0);
    let named_zone =
        if item.is_object() { item.get(cx, name!("timeZone"))?.defined() } else { None };
    let zone = to_time_zone(cx, named_zone.unwrap_or(item))?;
    let time = match named_zone {
        Some(_) => item.get(cx, name!("plainTime"))?,
        None => Local::UNDEFINED,
    };
    let time = PlainTime::from_optional(cx, time)?;
    date.to_zoned_date_time_with_provider(zone, time, &Zones).to_script(cx)
}
