//! The names of units of measure. ICU4X has those of area, duration, length, mass and volume.

use crate::builtins::intl::data::{self, Experimental};
use crate::builtins::intl::options::Word;
use icu::experimental::dimension::provider::units::categorized_display_names::*;
use icu::experimental::dimension::provider::units::display_names::UnitsDisplayNames;
use icu::locale::{Locale, locale};
use icu_provider::marker::ErasedMarker;
use icu_provider::{DataMarker, DataPayload, DataProvider};

pub type Names = DataPayload<ErasedMarker<UnitsDisplayNames<'static>>>;

/// <https://tc39.es/ecma402/#table-sanctioned-single-unit-identifiers>
const SANCTIONED: &str = "acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot \
    gallon gigabit gigabyte gram hectare hour inch kilobit kilobyte kilogram kilometer liter \
    megabit megabyte meter microsecond mile mile-scandinavian milliliter millimeter millisecond \
    minute month nanosecond ounce percent petabyte pound second stone terabit terabyte week yard \
    year";

/// The names, and the length of the tag of the locale that they were found in.
type Found = Option<(usize, Names)>;

/// Which of a category's tables holds a unit depends on the locale.
const TABLES: &[fn(&Locale, &str) -> Found] = &[
    find::<UnitsNamesAreaCoreV1>,
    find::<UnitsNamesAreaExtendedV1>,
    find::<UnitsNamesAreaOutlierV1>,
    find::<UnitsNamesDurationCoreV1>,
    find::<UnitsNamesDurationExtendedV1>,
    find::<UnitsNamesDurationOutlierV1>,
    find::<UnitsNamesLengthCoreV1>,
    find::<UnitsNamesLengthExtendedV1>,
    find::<UnitsNamesLengthOutlierV1>,
    find::<UnitsNamesMassCoreV1>,
    find::<UnitsNamesMassExtendedV1>,
    find::<UnitsNamesMassOutlierV1>,
    find::<UnitsNamesVolumeCoreV1>,
    find::<UnitsNamesVolumeExtendedV1>,
    find::<UnitsNamesVolumeOutlierV1>,
];

fn find<M>(locale: &Locale, attributes: &str) -> Found
where
    M: DataMarker<DataStruct = UnitsDisplayNames<'static>>,
    Experimental: DataProvider<M>,
{
    let response = data::request::<M>(&Experimental, locale, attributes)?;
    let closeness = match response.metadata.locale {
        Some(found) if found.is_unknown() => 0,
        Some(found) => found.to_string().len(),
        None => usize::MAX,
    };
    Some((closeness, response.payload.cast()))
}

pub fn names(locale: &Locale, unit: &str, width: Word) -> Option<Names> {
    let attributes = format!("{width}-{unit}");
    let found = TABLES.iter().filter_map(|find| find(locale, &attributes));
    found.max_by_key(|(closeness, _)| *closeness).map(|(_, names)| names)
}

pub fn is_well_formed(unit: &str) -> bool {
    unit.splitn(2, "-per-").all(|simple| SANCTIONED.split(' ').any(|name| name == simple))
}

pub fn supported() -> impl Iterator<Item = Word> {
    SANCTIONED.split(' ').filter(|unit| names(&locale!("en"), unit, "short").is_some())
}
