//! Filling in a pattern, in any calendar.

use super::zone::Moment;
use crate::builtins::intl::parts::Parts;
use icu::calendar::cal::hijri::{TabularAlgorithmEpoch, TabularAlgorithmLeapYears};
use icu::calendar::{Calendar, Ref, cal};
use icu::datetime::DateTimeFormatterPreferences;
use icu::datetime::fieldsets::enums::CompositeFieldSet;
use icu::datetime::input::ZonedDateTime;
use icu::datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu::datetime::provider::Baked;
use icu::datetime::provider::pattern::{PatternItem, runtime};
use icu::datetime::scaffold::CldrCalendar;
use icu_provider::DataProvider;
use writeable::TryWriteable;

const NARROW_SPACE: char = '\u{202f}';

pub type Writer = Box<dyn Fn(&Moment) -> Parts>;

/// ICU4X takes patterns other than its own only for a calendar that is known when compiling.
pub fn new(
    calendar: &str,
    preferences: DateTimeFormatterPreferences,
    items: &[PatternItem],
) -> Option<Writer> {
    let job = (preferences, runtime::Pattern::from(items.to_vec()).into());
    let tabular = |epoch| cal::Hijri::new_tabular(TabularAlgorithmLeapYears::TypeII, epoch);
    let amete_alem = cal::EthiopianEraStyle::AmeteAlem;
    match calendar {
        "buddhist" => in_calendar(cal::Buddhist, job),
        "chinese" => in_calendar(cal::ChineseTraditional::new(), job),
        "coptic" => in_calendar(cal::Coptic, job),
        "dangi" => in_calendar(cal::KoreanTraditional::new(), job),
        "ethioaa" => in_calendar(cal::Ethiopian::new_with_era_style(amete_alem), job),
        "ethiopic" => in_calendar(cal::Ethiopian::new(), job),
        "hebrew" => in_calendar(cal::Hebrew, job),
        "indian" => in_calendar(cal::Indian, job),
        "islamic-civil" => in_calendar(tabular(TabularAlgorithmEpoch::Friday), job),
        "islamic-tbla" => in_calendar(tabular(TabularAlgorithmEpoch::Thursday), job),
        "islamic-umalqura" => in_calendar(cal::Hijri::new_umm_al_qura(), job),
        "japanese" => in_calendar(cal::Japanese::new(), job),
        "persian" => in_calendar(cal::Persian, job),
        "roc" => in_calendar(cal::Roc, job),
        _ => in_calendar(cal::Gregorian, job),
    }
}

fn in_calendar<C: CldrCalendar + Calendar + 'static>(
    calendar: C,
    (preferences, pattern): (DateTimeFormatterPreferences, DateTimePattern),
) -> Option<Writer>
where
    Baked: DataProvider<C::YearNamesV1> + DataProvider<C::MonthNamesV1>,
{
    let mut names =
        FixedCalendarDateTimeNames::<C, CompositeFieldSet>::try_new(preferences).ok()?;
    names.include_for_pattern(&pattern).ok()?;
    Some(Box::new(move |Moment(moment)| {
        let date = moment.date.to_calendar(Ref(&calendar));
        let input = ZonedDateTime { date, time: moment.time, zone: moment.zone };
        let mut parts = Parts::new();
        // For a name that it lacks, ICU4X writes the code or number and reports that it did.
        _ = names.with_pattern_unchecked(&pattern).format(&input).try_write_to_parts(&mut parts);
        if parts.text.contains(NARROW_SPACE) { with_plain_spaces(&parts) } else { parts }
    }))
}

/// Scripts parse what they format, and expect a plain space before "PM". Some names have such a space too.
fn with_plain_spaces(parts: &Parts) -> Parts {
    let mut plain = Parts::new();
    parts.iter().for_each(|(kind, text)| plain.push(kind, &text.replace(NARROW_SPACE, " ")));
    plain
}
