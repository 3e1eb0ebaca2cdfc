//! Reads calendars, and refuses what the library would do wrongly or too slowly in one.

use super::Temporal;
use super::convert::{OrThrow, require_text};
use crate::runtime::*;
use temporal_rs::Calendar;
use temporal_rs::options::Unit;

/// The text of a calendar, or of a date that may be annotated with one.
pub fn require_dated_text(cx: &Context, value: Local, what: &str) -> Result<String> {
    let text = require_text(cx, value, what)?;
    let name = text.split_once("u-ca=").map_or(text.as_str(), |(_, rest)| rest);
    // Only Intl may guess which calendar this means, but the library would too.
    if name.split(']').next().is_some_and(|name| name.eq_ignore_ascii_case("islamic")) {
        return Err(cx.range_error("Temporal error: unknown calendar"));
    }
    Ok(text)
}

/// A constructor's calendar, which can only be a name.
pub fn to_named_calendar(cx: &Context, value: Local) -> Result<Calendar> {
    if value.is_undefined() {
        return Ok(Calendar::ISO);
    }
    Calendar::try_from_utf8(require_dated_text(cx, value, "a calendar")?.as_bytes()).or_throw(cx)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalcalendaridentifier>
pub fn to_calendar(cx: &Context, value: Local) -> Result<Calendar> {
    match Temporal::of(cx, value).and_then(Temporal::calendar) {
        Some(calendar) => Ok(calendar.clone()),
        None => require_dated_text(cx, value, "a calendar")?.parse::<Calendar>().or_throw(cx),
    }
}

fn is_east_asian(calendar: &Calendar) -> bool {
    matches!(calendar.identifier(), "chinese" | "dangi")
}

pub fn has_eras(calendar: &Calendar) -> bool {
    !calendar.is_iso() && !is_east_asian(calendar)
}

/// The unit that a result is balanced up to, given the options and the method's default.
pub fn effective_unit(largest: Option<Unit>, smallest: Option<Unit>, default: Unit) -> Unit {
    let largest = largest.filter(|&unit| unit != Unit::Auto);
    largest.unwrap_or(smallest.map_or(default, |smallest| smallest.max(default)))
}

/// ICU4X takes quadratic time to count Chinese and Korean months, and cannot be interrupted. The
/// whole range of dates would take most of an hour.
pub fn check_month_count(
    cx: &Context,
    calendar: &Calendar,
    largest_unit: Unit,
    years: impl FnOnce() -> f64,
) -> Result<()> {
    const MOST_YEARS: f64 = 5000.0;
    if largest_unit == Unit::Month && is_east_asian(calendar) && years().abs() > MOST_YEARS {
        return Err(cx.range_error(format!(
            "Temporal error: Cannot count months over more than {MOST_YEARS} years in the {} \
             calendar.",
            calendar.identifier()
        )));
    }
    Ok(())
}
