//! Time values as text.

use super::zone::local_name;
use super::{Fields, MONTH_NAMES, MS_PER_MINUTE, local_offset, local_time, split};

const WEEKDAY_NAMES: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/// `2024-03-05T18:45:00.000Z`, or `None` for NaN.
pub fn to_iso_string(time: f64) -> Option<String> {
    let fields = split(time)?;
    let mut text = String::with_capacity(27);
    let (sign, year_width) = match fields.year {
        ..0 => ("-", 6),
        0..=9999 => ("", 4),
        _ => ("+", 6),
    };
    text.push_str(sign);
    for (value, width, separator) in [
        (fields.year.unsigned_abs(), year_width, '-'),
        (u32::from(fields.month) + 1, 2, '-'),
        (fields.day.into(), 2, 'T'),
        (fields.hour.into(), 2, ':'),
        (fields.minute.into(), 2, ':'),
        (fields.second.into(), 2, '.'),
        (fields.millisecond.into(), 3, 'Z'),
    ] {
        let digit = |place| char::from(b'0' + (value / 10u32.pow(place) % 10) as u8);
        text.extend((0..width).rev().map(digit));
        text.push(separator);
    }
    Some(text)
}

/// `Tue, 05 Mar 2024 18:45:00 GMT`
pub fn to_utc_string(time: f64) -> String {
    describe(time, |fields| {
        let (weekday, month) = names(fields);
        format!("{weekday}, {:02} {month} {} {} GMT", fields.day, year(fields), clock(fields))
    })
}

/// `Tue Mar 05 2024 18:45:00 GMT+0000 (Coordinated Universal Time)`
pub fn to_string(time: f64) -> String {
    describe(local_time(time), |fields| {
        format!("{} {} {}", date(fields), clock(fields), zone(time))
    })
}

/// `Tue Mar 05 2024`
pub fn to_date_string(time: f64) -> String {
    describe(local_time(time), date)
}

/// `18:45:00 GMT+0000 (Coordinated Universal Time)`
pub fn to_time_string(time: f64) -> String {
    describe(local_time(time), |fields| format!("{} {}", clock(fields), zone(time)))
}

/// `3/5/2024, 6:45:00 PM`
pub fn to_locale_string(time: f64) -> String {
    describe(local_time(time), |fields| format!("{}, {}", us_date(fields), us_clock(fields)))
}

/// `3/5/2024`
pub fn to_locale_date_string(time: f64) -> String {
    describe(local_time(time), us_date)
}

/// `6:45:00 PM`
pub fn to_locale_time_string(time: f64) -> String {
    describe(local_time(time), us_clock)
}

fn describe(time: f64, print: impl FnOnce(Fields) -> String) -> String {
    split(time).map_or_else(|| "Invalid Date".to_owned(), print)
}

fn names(fields: Fields) -> (&'static str, &'static str) {
    (WEEKDAY_NAMES[usize::from(fields.weekday)], MONTH_NAMES[usize::from(fields.month)])
}

fn year(Fields { year, .. }: Fields) -> String {
    format!("{year:0width$}", width = 4 + usize::from(year < 0))
}

fn date(fields: Fields) -> String {
    let (weekday, month) = names(fields);
    format!("{weekday} {month} {:02} {}", fields.day, year(fields))
}

fn clock(Fields { hour, minute, second, .. }: Fields) -> String {
    format!("{hour:02}:{minute:02}:{second:02}")
}

fn zone(time: f64) -> String {
    let offset = local_offset(time) as i64 / MS_PER_MINUTE;
    let sign = if offset < 0 { '-' } else { '+' };
    let (hours, minutes) = (offset.abs() / 60, offset.abs() % 60);
    match local_name(time) {
        Some(name) => format!("GMT{sign}{hours:02}{minutes:02} ({name})"),
        None => format!("GMT{sign}{hours:02}{minutes:02} (GMT{sign}{hours:02}:{minutes:02})"),
    }
}

fn us_date(Fields { year, month, day, .. }: Fields) -> String {
    let year_of_era = if year > 0 { year } else { 1 - year };
    format!("{}/{day}/{year_of_era}", month + 1)
}

fn us_clock(Fields { hour, minute, second, .. }: Fields) -> String {
    let half = if hour < 12 { "AM" } else { "PM" };
    format!("{}:{minute:02}:{second:02} {half}", (hour + 11) % 12 + 1)
}
