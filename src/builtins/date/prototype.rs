//! `Date.prototype`: <https://tc39.es/ecma262/#sec-properties-of-the-date-prototype-object>

use super::DateData;
use super::parts::{DAY, HOUR, MILLISECOND, MINUTE, MONTH, Parts, SECOND, YEAR};
use crate::base::date::{self, Fields};
use crate::runtime::*;

#[derive(Clone, Copy)]
enum Clock {
    Local,
    Utc,
}

impl Clock {
    #[inline]
    fn split(self, time: f64) -> Option<Fields> {
        date::split(match self {
            Self::Local => date::local_time(time),
            Self::Utc => time,
        })
    }

    fn join(self, parts: &Parts) -> f64 {
        match self {
            Self::Local => date::utc(parts.join()),
            Self::Utc => parts.join(),
        }
    }
}

/// A method that gives one of a date's fields.
macro_rules! get {
    ($name:literal, $clock:ident, $field:ident) => {
        method($name, 0, |cx, args| get(cx, args, Clock::$clock, |fields| fields.$field.into()))
    };
}

/// A method that replaces the parts from `$first` to `$last` with its arguments.
macro_rules! set {
    ($name:literal, $clock:ident, $first:ident..=$last:ident) => {
        method($name, ($last - $first + 1) as u32, |cx, args| {
            update(cx, args, Clock::$clock, $first == YEAR, |cx, parts| {
                parts.read(cx, args, $first..=$last)
            })
        })
    };
}

/// A method that gives the date as text.
macro_rules! text {
    ($name:literal, $printer:path) => {
        method($name, 0, |cx, args| Ok(cx.new_string($printer(this_time(cx, args)?))?.into()))
    };
}

/// A method that gives the date as `Intl` writes it, or without that, as American English does.
macro_rules! localized {
    ($name:literal, $subject:ident, $printer:path) => {
        cfg_select! {
            feature = "intl" => method($name, 0, |cx, args| {
                use crate::builtins::intl::date_time::{Subject, to_locale_string};
                to_locale_string(cx, args, this_time(cx, args)?, Subject::$subject)
            }),
            _ => text!($name, $printer),
        }
    };
}

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &super::CONSTRUCTOR),
    text!("toString", date::to_string),
    text!("toDateString", date::to_date_string),
    text!("toTimeString", date::to_time_string),
    method("toISOString", 0, to_iso_string),
    text!("toUTCString", date::to_utc_string),
    alias("toGMTString", "toUTCString"),
    get!("getDate", Local, day),
    set!("setDate", Local, DAY..=DAY),
    get!("getDay", Local, weekday),
    get!("getFullYear", Local, year),
    set!("setFullYear", Local, YEAR..=DAY),
    get!("getHours", Local, hour),
    set!("setHours", Local, HOUR..=MILLISECOND),
    get!("getMilliseconds", Local, millisecond),
    set!("setMilliseconds", Local, MILLISECOND..=MILLISECOND),
    get!("getMinutes", Local, minute),
    set!("setMinutes", Local, MINUTE..=MILLISECOND),
    get!("getMonth", Local, month),
    set!("setMonth", Local, MONTH..=DAY),
    get!("getSeconds", Local, second),
    set!("setSeconds", Local, SECOND..=MILLISECOND),
    method("getTime", 0, get_time),
    method("setTime", 1, set_time),
    method("getTimezoneOffset", 0, get_timezone_offset),
    get!("getUTCDate", Utc, day),
    set!("setUTCDate", Utc, DAY..=DAY),
    get!("getUTCDay", Utc, weekday),
    get!("getUTCFullYear", Utc, year),
    set!("setUTCFullYear", Utc, YEAR..=DAY),
    get!("getUTCHours", Utc, hour),
    set!("setUTCHours", Utc, HOUR..=MILLISECOND),
    get!("getUTCMilliseconds", Utc, millisecond),
    set!("setUTCMilliseconds", Utc, MILLISECOND..=MILLISECOND),
    get!("getUTCMinutes", Utc, minute),
    set!("setUTCMinutes", Utc, MINUTE..=MILLISECOND),
    get!("getUTCMonth", Utc, month),
    set!("setUTCMonth", Utc, MONTH..=DAY),
    get!("getUTCSeconds", Utc, second),
    set!("setUTCSeconds", Utc, SECOND..=MILLISECOND),
    method("valueOf", 0, get_time),
    method("getYear", 0, |cx, args| get(cx, args, Clock::Local, |fields| fields.year - 1900)),
    method("setYear", 1, set_year),
    method("toJSON", 1, to_json),
    #[cfg(feature = "temporal")]
    method("toTemporalInstant", 0, |cx, args| {
        crate::builtins::temporal::instant_from_time_value(cx, this_time(cx, args)?)
    }),
    localized!("toLocaleString", Instant, date::to_locale_string),
    localized!("toLocaleDateString", DateOf, date::to_locale_date_string),
    localized!("toLocaleTimeString", TimeOf, date::to_locale_time_string),
    symbol_method(WellKnown::ToPrimitive, 1, to_primitive).attributes(Attributes::CONFIGURABLE),
]);

#[inline]
fn this_date(cx: &Context, args: Args) -> Result<&DateData> {
    let date = args.this_inside(cx).as_object().and_then(|object| object.state());
    date.ok_or_else(|| cx.type_error("this is not a Date object."))
}

#[inline]
fn this_time(cx: &Context, args: Args) -> Result<f64> {
    Ok(this_date(cx, args)?.time.get())
}

fn store(cx: &Context, args: Args, time: f64) -> Result<Local> {
    let time = date::time_clip(time);
    this_date(cx, args)?.time.set(time);
    Ok(time.into())
}

#[inline]
fn get(cx: &Context, args: Args, clock: Clock, field: impl Fn(Fields) -> i32) -> Result<Local> {
    Ok(clock.split(this_time(cx, args)?).map_or(f64::NAN.into(), |fields| field(fields).into()))
}

/// Changes some parts of a date. An invalid date stays invalid, unless it is given a year.
fn update(
    cx: &mut Context,
    args: Args,
    clock: Clock,
    sets_year: bool,
    change: impl FnOnce(&mut Context, &mut Parts) -> Result<()>,
) -> Result<Local> {
    // The time first: converting an argument may run a `valueOf` that sets it.
    let fields = clock.split(this_time(cx, args)?);
    let mut parts = fields.map_or(Parts::EPOCH, Parts::from);
    change(cx, &mut parts)?;
    match fields.is_some() || sets_year {
        true => store(cx, args, clock.join(&parts)),
        false => Ok(f64::NAN.into()),
    }
}

/// <https://tc39.es/ecma262/#sec-date.prototype.setyear>
fn set_year(cx: &mut Context, args: Args) -> Result<Local> {
    update(cx, args, Clock::Local, true, |cx, parts| {
        parts.read(cx, args, YEAR..=YEAR).map(|()| parts.widen_year())
    })
}

fn get_time(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_time(cx, args)?.into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.settime>
fn set_time(cx: &mut Context, args: Args) -> Result<Local> {
    this_date(cx, args)?;
    let time = args.get(cx, 0).to_number(cx)?;
    store(cx, args, time)
}

/// <https://tc39.es/ecma262/#sec-date.prototype.gettimezoneoffset>
fn get_timezone_offset(cx: &mut Context, args: Args) -> Result<Local> {
    let time = this_time(cx, args)?;
    Ok(((time - date::local_time(time)) / 60_000.0).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toisostring>
fn to_iso_string(cx: &mut Context, args: Args) -> Result<Local> {
    let text = date::to_iso_string(this_time(cx, args)?);
    Ok(cx.new_string(text.ok_or_else(|| cx.range_error("Invalid time value"))?)?.into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tojson>
fn to_json(cx: &mut Context, args: Args) -> Result<Local> {
    let object = args.this(cx).to_object(cx)?.local();
    match object.to_primitive(cx, Hint::Number)?.as_number() {
        Some(time) if !time.is_finite() => Ok(Local::NULL),
        _ => object.invoke(cx, name!("toISOString"), &[]),
    }
}

/// <https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive%>
fn to_primitive(cx: &mut Context, args: Args) -> Result<Local> {
    let object = args.this(cx).as_object().ok_or_else(|| args.incompatible_receiver(cx, "Date"))?;
    let hint = args.get(cx, 0);
    let hint = match hint.as_string().map(|hint| hint.text(cx)) {
        Some(text) if text == "number" => Hint::Number,
        Some(text) if text == "string" || text == "default" => Hint::String,
        _ => return Err(cx.type_error(format!("Invalid hint: {}", cx.describe(hint)))),
    };
    object.ordinary_to_primitive(cx, hint)
}
