//! Time values: milliseconds since 1970 in the proleptic Gregorian calendar, or NaN.

mod database;
mod parse;
mod print;
mod tokens;
mod zone;

pub use database::zone_identifier;
pub use parse::parse;
pub use print::{to_date_string, to_iso_string, to_string, to_time_string, to_utc_string};
pub use print::{to_locale_date_string, to_locale_string, to_locale_time_string};
pub use zone::{Zone, local_identifier, local_offset, local_time, set_local_zone, utc};

const MS_PER_MINUTE: i64 = 60_000;
const MS_PER_HOUR: i64 = 60 * MS_PER_MINUTE;
const MS_PER_DAY: i64 = 24 * MS_PER_HOUR;
const MAX_TIME: f64 = 8.64e15;
/// The calendar, weekdays included, repeats every 400 years.
const DAYS_PER_ERA: i64 = 146_097;
/// Days from 1 March of year 0 to 1970. Years that start in March have their leap day last.
const EPOCH_DAY: i64 = 719_468;
const MONTH_NAMES: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A time value's calendar date and clock time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fields {
    pub year: i32,
    /// 0 is January.
    pub month: u8,
    /// The day of the month, from 1.
    pub day: u8,
    /// 0 is Sunday.
    pub weekday: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub millisecond: u16,
}

/// Splits a time value, or a local time made from one. NaN has no fields.
#[inline]
pub fn split(time: f64) -> Option<Fields> {
    if !is_near_range(time) {
        return None;
    }
    let days = (time as i64).div_euclid(MS_PER_DAY);
    let clock = (time as i64).rem_euclid(MS_PER_DAY);
    // Counting in quarter days spreads the leap days evenly over centuries, then over years.
    let quarters = 4 * (days + EPOCH_DAY) + 3;
    let century = quarters.div_euclid(DAYS_PER_ERA);
    let quarters = quarters.rem_euclid(DAYS_PER_ERA) | 3;
    let day_of_year = quarters % 1461 / 4;
    let from_march = (5 * day_of_year + 2) / 153;
    Some(Fields {
        year: (100 * century + quarters / 1461 + i64::from(from_march >= 10)) as i32,
        month: ((from_march + 2) % 12) as u8,
        day: (day_of_year - days_before(from_march) + 1) as u8,
        weekday: (days + 4).rem_euclid(7) as u8,
        hour: (clock / MS_PER_HOUR) as u8,
        minute: (clock / MS_PER_MINUTE % 60) as u8,
        second: (clock / 1000 % 60) as u8,
        millisecond: (clock % 1000) as u16,
    })
}

/// Whether some zone's offset could make this a valid time value.
fn is_near_range(time: f64) -> bool {
    time.abs() <= MAX_TIME + 2.0 * MS_PER_DAY as f64
}

fn days_before(months_from_march: i64) -> i64 {
    (153 * months_from_march + 2) / 5
}

/// <https://tc39.es/ecma262/#sec-maketime>
pub fn make_time(hour: f64, minute: f64, second: f64, millisecond: f64) -> f64 {
    let minutes = hour.trunc() * MS_PER_HOUR as f64 + minute.trunc() * MS_PER_MINUTE as f64;
    finite_or_nan(minutes + second.trunc() * 1000.0 + millisecond.trunc())
}

/// <https://tc39.es/ecma262/#sec-makeday>
pub fn make_day(year: f64, month: f64, day: f64) -> f64 {
    /// Keeps the count of days exact.
    const LIMIT: f64 = 1e13;
    if !(year.abs() < LIMIT && month.abs() < LIMIT) {
        return f64::NAN;
    }
    let months = year as i64 * 12 + month as i64 - 2;
    let year = months.div_euclid(12);
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let first = 365 * year + leap_days + days_before(months.rem_euclid(12)) - EPOCH_DAY;
    finite_or_nan(first as f64 + day.trunc() - 1.0)
}

/// <https://tc39.es/ecma262/#sec-makedate>
pub fn make_date(day: f64, time: f64) -> f64 {
    finite_or_nan(day * MS_PER_DAY as f64 + time)
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
pub fn make_full_year(year: f64) -> f64 {
    let year = year.trunc();
    if (0.0..=99.0).contains(&year) { 1900.0 + year } else { year }
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub fn time_clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

fn finite_or_nan(number: f64) -> f64 {
    if number.is_finite() { number } else { f64::NAN }
}
