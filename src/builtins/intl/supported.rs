//! `Intl.supportedValuesOf`, and the names of what ICU4X has but cannot list.

use super::data::{self, Experimental};
use super::number::units;
use super::options::{Word, string_array, to_text};
use crate::runtime::*;
use icu::experimental::dimension::provider::currency::extended::CurrencyExtendedDataV1;
use icu::locale::locale;
use icu::time::zone::iana::IanaParserExtended;

pub const CALENDARS: &[Word] = &[
    "buddhist",
    "chinese",
    "coptic",
    "dangi",
    "ethioaa",
    "ethiopic",
    "gregory",
    "hebrew",
    "indian",
    "islamic-civil",
    "islamic-tbla",
    "islamic-umalqura",
    "iso8601",
    "japanese",
    "persian",
    "roc",
];

pub const COLLATIONS: &[Word] =
    &["compat", "dict", "emoji", "eor", "phonebk", "pinyin", "stroke", "trad", "unihan", "zhuyin"];

/// Candidates, each checked against the data before it is listed.
const NUMBERING_SYSTEMS: &str = "adlm ahom arab arabext bali beng bhks brah cakm cham deva diak \
    fullwide gara gong gonm gujr gukh guru hanidec hmng hmnp java kali kawi khmr knda krai lana \
    lanatham laoo latn lepc limb mathbold mathdbl mathmono mathsanb mathsans mlym modi mong mroo \
    mtei mymr mymrepka mymrpao mymrshan mymrtlng nagm newa nkoo olck onao orya osma outlined rohg \
    saur segment shrd sind sinh sora sund sunu takr talu tamldec telu thai tibt tirh tnsa tols \
    vaii wara wcho";

/// <https://tc39.es/ecma402/#sec-intl.supportedvaluesof>
pub fn values_of(cx: &mut Context, args: Args) -> Result<Local> {
    // Some of these lists take milliseconds to find.
    cx.check_limits()?;
    match to_text(cx, args.get(cx, 0))?.as_str() {
        "calendar" => string_array(cx, CALENDARS),
        "collation" => string_array(cx, COLLATIONS),
        "currency" => string_array(cx, currencies()),
        "numberingSystem" => {
            let names = NUMBERING_SYSTEMS.split(' ');
            string_array(cx, names.filter(|name| data::has_numbering_system(name)))
        }
        "timeZone" => string_array(cx, time_zones(|_| true)),
        "unit" => string_array(cx, units::supported()),
        key => Err(cx.range_error(format!("Invalid key : {key}"))),
    }
}

/// The codes that have an English name.
fn currencies() -> impl Iterator<Item = String> {
    let letters = || 'A'..='Z';
    let pairs = letters().flat_map(move |first| letters().map(move |second| (first, second)));
    let codes = pairs.flat_map(move |(first, second)| {
        letters().map(move |third| String::from_iter([first, second, third]))
    });
    codes.filter(|code| {
        data::load::<CurrencyExtendedDataV1>(&Experimental, &locale!("en"), code).is_some()
    })
}

/// The primary names of the zones whose short identifier is wanted, in order.
pub fn time_zones(is_wanted: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let zones =
        IanaParserExtended::new().iter().filter(|zone| is_wanted(zone.time_zone.0.as_str()));
    let mut names: Vec<_> = zones
        .filter(|zone| !zone.time_zone.is_unknown())
        .map(|zone| match zone.canonical {
            "Etc/UTC" | "Etc/GMT" => "UTC",
            name => name,
        })
        .filter(|name| crate::base::date::zone_identifier(name).is_some())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}
