//! `Date`: <https://tc39.es/ecma262/#sec-date-objects>

mod parts;
mod prototype;

pub use prototype::PROTOTYPE;

use crate::base::date;
use crate::runtime::*;
use parts::Parts;
use std::cell::Cell;

/// The state of a date.
pub struct DateData {
    /// Milliseconds since 1970, or NaN for an invalid date.
    pub time: Cell<f64>,
}

impl State for DateData {
    const NAME: &'static str = "Date";
}

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Date",
    7,
    construct,
    Some(&PROTOTYPE),
    &[
        method("now", 0, |cx, _| Ok(now(cx).into())),
        method("parse", 1, parse),
        method("UTC", 7, utc),
    ],
);

/// A date of the current realm.
pub fn new_date(cx: &Context, time: f64) -> Object {
    create(cx, cx.intrinsic(&PROTOTYPE), time)
}

fn create(cx: &Context, prototype: Object, time: f64) -> Object {
    cx.new_stateful(prototype, DateData { time: Cell::new(date::time_clip(time)) }, [])
}

/// Changes the local zone, as a new value of `TZ` does.
pub fn set_time_zone(cx: &Context, setting: Option<&str>) {
    date::set_local_zone(setting);
    #[cfg(feature = "intl")]
    super::intl::date_time::forget_local_zone(cx);
    #[cfg(not(feature = "intl"))]
    let _ = cx;
}

/// The time value of this moment.
pub fn now(cx: &Context) -> f64 {
    cx.now().as_millisecond() as f64
}

/// <https://tc39.es/ecma262/#sec-date>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(new_target) = args.new_target() else {
        return Ok(cx.new_string(date::to_string(now(cx)))?.into());
    };
    let time = match args.len() {
        0 => now(cx),
        1 => to_time(cx, args.get(cx, 0))?,
        _ => date::utc(time_from_arguments(cx, args)?),
    };
    let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
    Ok(create(cx, prototype, time).into())
}

/// The time that the constructor's only argument stands for.
fn to_time(cx: &mut Context, value: Local) -> Result<f64> {
    if let Some(date) = value.as_stateful::<DateData>(cx) {
        return Ok(date.state::<DateData>(cx).time.get());
    }
    let primitive = value.to_primitive(cx, Hint::Default)?;
    match primitive.as_string() {
        Some(text) => parse_string(cx, text),
        None => primitive.to_number(cx),
    }
}

/// Reads a year, a month and so on, as the constructor and `Date.UTC` take them.
fn time_from_arguments(cx: &mut Context, args: Args) -> Result<f64> {
    let mut parts = Parts::EPOCH;
    parts.read(cx, args, parts::YEAR..=parts::MILLISECOND)?;
    parts.widen_year();
    Ok(parts.join())
}

fn parse_string(cx: &Context, text: JsString) -> Result<f64> {
    cx.work(text.length(cx))?;
    Ok(date::parse(text.text(cx)))
}

fn parse(cx: &mut Context, args: Args) -> Result<Local> {
    let text = args.get(cx, 0).to_string(cx)?;
    Ok(parse_string(cx, text)?.into())
}

/// <https://tc39.es/ecma262/#sec-date.utc>
fn utc(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(date::time_clip(time_from_arguments(cx, args)?).into())
}
