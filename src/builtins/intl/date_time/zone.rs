//! The zone that dates are shown in. Offsets come from the database that `Date` uses, and only
//! names from ICU4X.

use crate::base::date;
use icu::calendar::Iso;
use icu::datetime::input::{TimeZone, TimeZoneInfo, UtcOffset, ZonedDateTime};
use icu::time::zone::ZoneNameTimestamp;
use icu::time::zone::models::AtTime;
use std::cell::RefCell;

/// An instant as a wall-clock time in some zone.
pub struct Moment(pub ZonedDateTime<Iso, TimeZoneInfo<AtTime>>);

impl Moment {
    /// The time and the offset are in milliseconds.
    fn new(time: i64, offset: i64, id: TimeZone) -> Self {
        let offset = UtcOffset::from_seconds_unchecked((offset / 1000) as i32);
        let wall = ZonedDateTime::from_epoch_milliseconds_and_utc_offset(time, offset);
        let when = ZoneNameTimestamp::from_epoch_seconds(time.div_euclid(1000));
        let zone = id.with_offset(Some(offset)).with_zone_name_timestamp(when);
        Self(ZonedDateTime { date: wall.date, time: wall.time, zone })
    }

    pub fn in_utc(time: i64) -> Self {
        Self::new(time, 0, TimeZoneInfo::utc().id())
    }
}

pub struct Zone {
    pub name: String,
    id: TimeZone,
    rules: Rules,
}

enum Rules {
    Local,
    Named(RefCell<date::Zone>),
    Fixed(i64),
}

impl Zone {
    pub fn local() -> Self {
        let name = date::local_identifier().filter(|name| name != "Etc/UTC");
        let name = name.unwrap_or_else(|| "UTC".into());
        Self { id: TimeZone::from_iana_id(&name), name, rules: Rules::Local }
    }

    /// A name in any case, or an offset such as `+05:30`.
    pub fn parse(text: &str) -> Option<Self> {
        if text.starts_with(['+', '-']) {
            let minutes = parse_offset(text)?;
            let sign = if minutes < 0 { '-' } else { '+' };
            let name = format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60);
            return Some(Self {
                name,
                id: TimeZone::UNKNOWN,
                rules: Rules::Fixed(minutes * 60_000),
            });
        }
        let name = date::zone_identifier(text)?;
        let rules = Rules::Named(RefCell::new(date::Zone::named(&name)?));
        Some(Self { id: TimeZone::from_iana_id(&name), name, rules })
    }

    pub fn moment(&self, time: i64) -> Moment {
        let offset = match &self.rules {
            Rules::Local => date::local_offset(time as f64) as i64,
            Rules::Named(zone) => zone.borrow_mut().offset_at(time),
            Rules::Fixed(offset) => *offset,
        };
        Moment::new(time, offset, self.id)
    }
}

/// In minutes.
fn parse_offset(text: &str) -> Option<i64> {
    let pair = |tens: u8, ones: u8| {
        Some(char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?)
    };
    let (hours, minutes) = match text.as_bytes()[1..] {
        [tens, ones] => (pair(tens, ones)?, 0),
        [hour_tens, hour_ones, tens, ones] | [hour_tens, hour_ones, b':', tens, ones] => {
            (pair(hour_tens, hour_ones)?, pair(tens, ones)?)
        }
        _ => return None,
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    (hours < 24 && minutes < 60).then(|| sign * i64::from(hours * 60 + minutes))
}
