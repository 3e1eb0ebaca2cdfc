//! Finding a zone's rules: in the system's database, which is kept up to date, or else in our copy.

use jiff::tz::{TimeZone, TimeZoneDatabase};

const SYSTEM_SETTING: &str = "/etc/localtime";

pub(super) fn find(identifier: &str) -> Option<TimeZone> {
    TimeZone::get(identifier).or_else(|_| TimeZoneDatabase::bundled().get(identifier)).ok()
}

/// A zone's name as the database spells it, given in any letter case.
pub fn zone_identifier(name: &str) -> Option<String> {
    find(name)?.iana_name().map(str::to_owned)
}

/// The zone that the environment or the system chooses.
pub(super) fn initial() -> TimeZone {
    let setting = std::env::var("TZ").ok();
    let known = TimeZone::try_system().ok().filter(|zone| !zone.is_unknown());
    known.unwrap_or_else(|| for_setting(setting.as_deref()))
}

/// The zone for a value of `TZ`: a name, a POSIX rule or a file. As in C, any other means UTC.
pub(super) fn for_setting(setting: Option<&str>) -> TimeZone {
    let setting = setting.map_or(SYSTEM_SETTING, |setting| setting.trim_start_matches(':'));
    let found = match setting.starts_with('/') {
        true => in_file(setting),
        false => find(setting).or_else(|| TimeZone::posix(setting).ok()),
    };
    found.unwrap_or(TimeZone::UTC)
}

/// The file's name, or its link's, gives the zone even if the database is not installed.
fn in_file(path: &str) -> Option<TimeZone> {
    let target = std::fs::read_link(path).unwrap_or_else(|_| path.into());
    let named = target.to_str()?.rsplit_once("zoneinfo/").and_then(|(_, name)| find(name));
    named.or_else(|| {
        let is_file = std::fs::metadata(path).ok()?.is_file();
        TimeZone::tzif("Local", &is_file.then(|| std::fs::read(path))?.ok()?).ok()
    })
}
