//! Conversions between scripts' values and the library's.

use super::{Temporal, Zones};
use crate::runtime::*;
use num_traits::ToPrimitive;
use std::cmp::Ordering;
use temporal_rs::error::ErrorKind as Fault;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{
    Duration, Instant, MonthCode, TemporalError, TemporalResult, TimeZone, TinyAsciiStr,
};

pub trait OrThrow<T> {
    /// Throws the library's error as a script's.
    fn or_throw(self, cx: &Context) -> Result<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    fn or_throw(self, cx: &Context) -> Result<T> {
        // The library counts no work, and one call in a non-ISO calendar can take milliseconds.
        cx.check_limits()?;
        self.map_err(|error| throw(cx, error))
    }
}

#[cold]
fn throw(cx: &Context, error: TemporalError) -> Throw {
    let message = match error.into_message() {
        "" => "Temporal error: Invalid value.".to_owned(),
        reason => format!("Temporal error: {reason}"),
    };
    match error.kind() {
        Fault::Type => cx.type_error(message),
        _ => cx.range_error(message),
    }
}

/// Whatever a method of the library returns.
pub trait ToScript {
    fn to_script(self, cx: &Context) -> Result<Local>;
}

macro_rules! to_script {
    ($($source:ty => |$value:ident, $cx:pat_param| $convert:expr;)*) => {$(
        impl ToScript for $source {
            fn to_script(self, $cx: &Context) -> Result<Local> {
                let $value = self;
                Ok($convert.into())
            }
        }
    )*};
}

to_script! {
    bool => |value, _| value;
    u8 => |number, _| i32::from(number);
    u16 => |number, _| i32::from(number);
    i32 => |number, _| number;
    i64 => |number, _| number;
    i128 => |number, _| number as f64;
    f64 => |number, _| number;
    Ordering => |order, _| order as i32;
    &EpochNanoseconds => |time, cx| cx.new_bigint(time.0);
    &str => |text, cx| cx.new_string(text)?;
    String => |text, cx| cx.new_string(text)?;
    MonthCode => |code, cx| cx.new_string(code.as_str())?;
    TinyAsciiStr<16> => |era, cx| cx.new_string(era.as_str())?;
}

impl<T: ToScript> ToScript for Option<T> {
    fn to_script(self, cx: &Context) -> Result<Local> {
        self.map_or(Ok(Local::UNDEFINED), |value| value.to_script(cx))
    }
}

impl<T: ToScript> ToScript for TemporalResult<T> {
    fn to_script(self, cx: &Context) -> Result<Local> {
        self.or_throw(cx)?.to_script(cx)
    }
}

/// The operations `ToTemporalDate`, `ToTemporalInstant` and so on.
pub trait FromScript: Sized {
    /// What `from` does.
    fn from_script_with(cx: &mut Context, item: Local, options: Local) -> Result<Self>;

    fn from_script(cx: &mut Context, item: Local) -> Result<Self> {
        Self::from_script_with(cx, item, Local::UNDEFINED)
    }

    fn from_optional(cx: &mut Context, item: Local) -> Result<Option<Self>> {
        item.defined().map(|item| Self::from_script(cx, item)).transpose()
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalduration>
pub fn to_duration(cx: &mut Context, item: Local) -> Result<Duration> {
    Duration::from_script(cx, item)
}

/// The text of a value that has to be a string already.
pub fn require_text(cx: &Context, value: Local, what: &str) -> Result<String> {
    let Some(string) = value.as_string() else {
        let found = cx.describe(value);
        return Err(cx.type_error(format!("Temporal error: Cannot read {what} from {found}.")));
    };
    cx.work(string.length(cx))?;
    Ok(string.to_utf8(cx))
}

pub fn to_text(cx: &mut Context, value: Local) -> Result<String> {
    let string = value.to_string(cx)?;
    require_text(cx, string.into(), "text")
}

/// Like [`require_text`], but an object may turn itself into a string.
pub fn to_primitive_text(cx: &mut Context, value: Local, what: &str) -> Result<String> {
    let primitive = value.to_primitive(cx, Hint::String)?;
    require_text(cx, primitive, what)
}

#[cold]
pub fn unexpected(cx: &Context, wanted: &str, found: impl Into<Local>) -> Throw {
    cx.range_error(format!("Temporal error: Expected {wanted}, got {}.", cx.describe(found)))
}

/// <https://tc39.es/proposal-temporal/#sec-tointegerwithtruncation>
///
/// The result saturates, which leaves it as far out of every field's range as matters.
pub fn to_integer(cx: &mut Context, value: Local) -> Result<i32> {
    match value.to_number(cx)? {
        number if number.is_finite() => Ok(number as i32),
        number => Err(unexpected(cx, "a finite number", number)),
    }
}

/// A month or a day. One that is out of range stays so.
pub fn to_small_integer(cx: &mut Context, value: Local) -> Result<u8> {
    Ok(u8::try_from(to_integer(cx, value)?).unwrap_or(u8::MAX))
}

pub fn require_integral(cx: &Context, number: f64) -> Result<f64> {
    if number.fract() == 0.0 { Ok(number) } else { Err(unexpected(cx, "an integer", number)) }
}

/// The instant that a count of nanoseconds stands for.
pub fn to_epoch_instant(cx: &mut Context, value: Local) -> Result<Instant> {
    let nanoseconds = value.to_bigint(cx)?.number(cx).to_i128();
    Instant::try_new(nanoseconds.unwrap_or(i128::MAX)).or_throw(cx)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporaltimezoneidentifier>
pub fn to_time_zone(cx: &Context, value: Local) -> Result<TimeZone> {
    if let Some(Temporal::ZonedDateTime(zoned)) = Temporal::of(cx, value) {
        return Ok(*zoned.time_zone());
    }
    let text = require_text(cx, value, "a time zone")?;
    TimeZone::try_from_str_with_provider(&text, &Zones).or_throw(cx)
}
