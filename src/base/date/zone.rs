//! Time zones, and the local one, which `TZ` or the system chooses.

use std::cell::RefCell;
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{DAYS_PER_ERA, MS_PER_DAY, MS_PER_MINUTE, database, is_near_range};

const MS_PER_ERA: i64 = DAYS_PER_ERA * MS_PER_DAY;
/// Years 370 to 3570. No zone changes before them, and each follows a yearly rule by their end.
const DISTINCT_TIMES: Range<i64> = -4 * MS_PER_ERA..4 * MS_PER_ERA;

/// Abbreviation, offset in minutes and English name of the most used zones.
const NAMES: &[(&str, i64, &str)] = &[
    ("UTC", 0, "Coordinated Universal Time"),
    ("GMT", 0, "Greenwich Mean Time"),
    ("BST", 60, "British Summer Time"),
    ("IST", 60, "Irish Standard Time"),
    ("WET", 0, "Western European Standard Time"),
    ("WEST", 60, "Western European Summer Time"),
    ("CET", 60, "Central European Standard Time"),
    ("CEST", 120, "Central European Summer Time"),
    ("EET", 120, "Eastern European Standard Time"),
    ("EEST", 180, "Eastern European Summer Time"),
    ("MSK", 180, "Moscow Standard Time"),
    ("SAST", 120, "South Africa Standard Time"),
    ("IST", 330, "India Standard Time"),
    ("CST", 480, "China Standard Time"),
    ("HKT", 480, "Hong Kong Standard Time"),
    ("JST", 540, "Japan Standard Time"),
    ("KST", 540, "Korean Standard Time"),
    ("AEST", 600, "Australian Eastern Standard Time"),
    ("AEDT", 660, "Australian Eastern Daylight Time"),
    ("NZST", 720, "New Zealand Standard Time"),
    ("NZDT", 780, "New Zealand Daylight Time"),
    ("AST", -240, "Atlantic Standard Time"),
    ("ADT", -180, "Atlantic Daylight Time"),
    ("EST", -300, "Eastern Standard Time"),
    ("EDT", -240, "Eastern Daylight Time"),
    ("CST", -360, "Central Standard Time"),
    ("CDT", -300, "Central Daylight Time"),
    ("MST", -420, "Mountain Standard Time"),
    ("MDT", -360, "Mountain Daylight Time"),
    ("PST", -480, "Pacific Standard Time"),
    ("PDT", -420, "Pacific Daylight Time"),
];

thread_local! {
    static LOCAL: RefCell<Zone> =
        RefCell::new(Zone::new(database::initial()));
}

/// Makes this thread's local zone the one that a value of `TZ` chooses.
pub fn set_local_zone(setting: Option<&str>) {
    LOCAL.set(Zone::new(database::for_setting(setting)));
}

/// How many milliseconds local clocks are ahead of UTC at a time value.
pub fn local_offset(time: f64) -> f64 {
    if !is_near_range(time) {
        return f64::NAN;
    }
    LOCAL.with_borrow_mut(|zone| zone.offset_at(time as i64)) as f64
}

/// <https://tc39.es/ecma262/#sec-localtime>
pub fn local_time(time: f64) -> f64 {
    time + local_offset(time)
}

/// <https://tc39.es/ecma262/#sec-utc-t>
pub fn utc(local: f64) -> f64 {
    if !is_near_range(local) {
        return f64::NAN;
    }
    local - LOCAL.with_borrow_mut(|zone| zone.offset_for_wall_time(local as i64)) as f64
}

/// The local zone's name in the database, such as `Europe/Paris`, if it has one.
pub fn local_identifier() -> Option<String> {
    LOCAL.with_borrow(|zone| zone.rules.iana_name().map(str::to_owned))
}

/// The local zone's English name at a time value, if it is a well-known one.
pub(super) fn local_name(time: f64) -> Option<&'static str> {
    LOCAL.with_borrow(|zone| {
        let info = zone.rules.to_offset_info(timestamp(fold(time as i64)));
        let minutes = i64::from(info.offset().seconds()) * 1000 / MS_PER_MINUTE;
        let row = NAMES.iter().find(|row| (row.0, row.1) == (info.abbreviation(), minutes))?;
        Some(row.2)
    })
}

/// A zone's rules, with the last offset found and the times for which it holds.
///
/// Times and offsets are in milliseconds.
pub struct Zone {
    rules: TimeZone,
    span: Range<i64>,
    offset: i64,
}

impl Zone {
    fn new(rules: TimeZone) -> Self {
        Self { rules, span: 0..0, offset: 0 }
    }

    pub fn named(identifier: &str) -> Option<Self> {
        database::find(identifier).map(Self::new)
    }

    pub fn offset_at(&mut self, time: i64) -> i64 {
        let time = fold(time);
        if !self.span.contains(&time) {
            // `preceding` leaves out a change at the very instant, so look from a second later.
            let previous = self.rules.preceding(timestamp(time + 1000)).next();
            let next = self.rules.following(timestamp(time)).next();
            self.span = previous.map_or(i64::MIN, |change| change.timestamp().as_millisecond())
                ..next.map_or(i64::MAX, |change| change.timestamp().as_millisecond());
            self.offset = i64::from(self.rules.to_offset(timestamp(time)).seconds()) * 1000;
        }
        self.offset
    }

    /// The times around this one that no entry of the rules divides.
    fn period_at(&mut self, time: i64) -> Range<i64> {
        self.offset_at(time);
        // Only a yearly rule repeats with the eras, and its periods always end.
        let shift = if self.span.end == i64::MAX { 0 } else { (time - fold(time)).max(0) };
        self.span.start + shift..self.span.end + shift
    }

    /// Some entries of the rules change only the zone's abbreviation.
    fn changes_at(&mut self, time: i64) -> bool {
        self.offset_at(time - 1) != self.offset_at(time)
    }

    /// The first change of offset after a time.
    pub fn next_change(&mut self, mut time: i64) -> Option<i64> {
        loop {
            time = self.period_at(time).end;
            if !is_near_range(time as f64) {
                return None;
            } else if self.changes_at(time) {
                return Some(time);
            }
        }
    }

    /// The last change of offset at or before a time.
    pub fn last_change(&mut self, mut time: i64) -> Option<i64> {
        loop {
            time = self.period_at(time).start;
            if time <= DISTINCT_TIMES.start {
                return None;
            } else if self.changes_at(time) {
                return Some(time);
            }
            time -= 1;
        }
    }

    /// A wall time that a clock change skips or repeats takes the offset from before the change.
    fn offset_for_wall_time(&mut self, wall: i64) -> i64 {
        let before = self.offset_at(wall - MS_PER_DAY);
        let after = self.offset_at(wall - before);
        if after == before || self.offset_at(wall - after) != after { before } else { after }
    }
}

/// A time with the same offset that lies within jiff's range.
fn fold(time: i64) -> i64 {
    if time < DISTINCT_TIMES.end {
        time.max(DISTINCT_TIMES.start)
    } else {
        DISTINCT_TIMES.end + time % MS_PER_ERA
    }
}

fn timestamp(folded: i64) -> Timestamp {
    Timestamp::from_second(folded.div_euclid(1000)).expect("folded times are in range")
}

#[cfg(test)]
mod tests {
    use super::super::{MS_PER_HOUR, make_day};
    use super::*;

    #[test]
    fn skipped_and_repeated_wall_times_take_the_earlier_offset() {
        let mut zone = Zone::new(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap());
        for year in [2027.0, 2027.0 + 400.0 * 600.0] {
            let mut hours = |month, day, hour: i64| {
                let wall = make_day(year, month, day) as i64 * MS_PER_DAY + hour * MS_PER_HOUR;
                zone.offset_for_wall_time(wall) / MS_PER_HOUR
            };
            assert_eq!([1, 2, 3].map(|hour| hours(2.0, 14.0, hour)), [-5, -5, -4]);
            assert_eq!([0, 1, 2].map(|hour| hours(10.0, 7.0, hour)), [-4, -4, -5]);
        }
    }
}
