//! `Temporal`, as a binding to `temporal_rs`: <https://tc39.es/proposal-temporal/>
//!
//! The library does all of the arithmetic and most of the checking. What is written here is the
//! order in which arguments, fields and options are read, since a script can observe it.

mod calendars;
mod class;
mod convert;
mod duration;
mod fields;
mod instant;
#[cfg(not(feature = "intl"))]
mod locale;
mod methods;
mod now;
mod options;
mod plain_date;
mod plain_date_time;
mod plain_month_day;
mod plain_time;
mod plain_year_month;
mod state;
mod zoned_date_time;
mod zones;

#[cfg(feature = "intl")]
use super::intl::date_time::temporal as locale;
pub use convert::{OrThrow, to_duration};
pub use duration::split as split_duration;
pub use instant::instant_from_time_value;
pub use state::Temporal;
pub use zones::{Zones, system_time_zone};

use crate::runtime::*;

pub static NAMESPACE: Intrinsic = Intrinsic::object(&[
    intrinsic("Now", &now::NOW),
    intrinsic("PlainDate", &plain_date::CONSTRUCTOR),
    intrinsic("PlainTime", &plain_time::CONSTRUCTOR),
    intrinsic("PlainDateTime", &plain_date_time::CONSTRUCTOR),
    intrinsic("ZonedDateTime", &zoned_date_time::CONSTRUCTOR),
    intrinsic("Duration", &duration::CONSTRUCTOR),
    intrinsic("Instant", &instant::CONSTRUCTOR),
    intrinsic("PlainYearMonth", &plain_year_month::CONSTRUCTOR),
    intrinsic("PlainMonthDay", &plain_month_day::CONSTRUCTOR),
    to_string_tag("Temporal"),
]);
