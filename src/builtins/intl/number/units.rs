//! The names of units of measure. ICU4X has those of area, duration, length, mass and volume, and our
//! table of CLDR has the rest.

use crate::builtins::intl::cldr::{UNITS, Values};
use crate::builtins::intl::data::{self, Experimental};
use crate::builtins::intl::options::Word;
use icu::experimental::dimension::provider::units::categorized_display_names::*;
use icu::experimental::dimension::provider::units::display_names::UnitsDisplayNames;
use icu::locale::Locale;
use icu::pattern::PatternItem;
use icu::plurals::{PluralCategory, PluralOperands, PluralRules};
use icu_provider::marker::ErasedMarker;
use icu_provider::{DataMarker, DataPayload, DataProvider};

/// What stands for the number in a pattern.
pub const NUMBER: &str = "{0}";

type Names = DataPayload<ErasedMarker<UnitsDisplayNames<'static>>>;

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

fn names(locale: &Locale, unit: &str, width: Word) -> Option<Names> {
    let attributes = format!("{width}-{unit}");
    let found = TABLES.iter().filter_map(|find| find(locale, &attributes));
    found.max_by_key(|(closeness, _)| *closeness).map(|(_, names)| names)
}

/// A unit's patterns, one for each plural form.
enum Forms {
    Compiled(Names),
    Listed(&'static str),
}

impl Forms {
    fn load(values: &Values, locale: &Locale, unit: &str, width: Word) -> Option<Self> {
        let listed = values.get(&format!("{}:{unit}", &width[..1])).map(Self::Listed);
        listed.or_else(|| names(locale, unit, width).map(Self::Compiled))
    }

    fn choose(&self, operands: PluralOperands, rules: &PluralRules) -> String {
        let list = match self {
            Self::Listed(list) => list,
            Self::Compiled(names) => {
                let spell =
                    |item| if let PatternItem::Literal(text) = item { text } else { NUMBER };
                return names.get().get(operands, rules).iter().map(spell).collect();
            }
        };
        let label = match rules.category_for(operands) {
            PluralCategory::Zero => "zero:",
            PluralCategory::One => "one:",
            PluralCategory::Two => "two:",
            PluralCategory::Few => "few:",
            PluralCategory::Many => "many:",
            PluralCategory::Other => "",
        };
        let special = list.split('|').find_map(|form| form.strip_prefix(label));
        special.or(list.split('|').next()).unwrap_or(list).into()
    }
}

pub struct Unit {
    forms: Forms,
    /// For a ratio with no name of its own: what goes around the first unit, as in `{0} per hour`.
    divisor: Option<String>,
}

impl Unit {
    /// <https://unicode.org/reports/tr35/tr35-general.html#compound-units>
    pub fn load(locale: &Locale, unit: &str, width: Word) -> Option<Self> {
        let values = UNITS.or_root(locale);
        let forms = |unit| Forms::load(&values, locale, unit, width);
        if let Some(forms) = forms(unit) {
            return Some(Self { forms, divisor: None });
        }
        let ((dividend, divisor), initial) = (unit.split_once("-per-")?, &width[..1]);
        let divisor =
            values.get(&format!("{initial}:per-{divisor}")).map(String::from).or_else(|| {
                let rules = PluralRules::try_new_cardinal(locale.into()).ok()?;
                let name = forms(divisor)?.choose(1u8.into(), &rules).replace(NUMBER, "");
                Some(values.get(&format!("{initial}:per"))?.replace("{1}", name.trim()))
            })?;
        Some(Self { forms: forms(dividend)?, divisor: Some(divisor) })
    }

    /// Some forms have no place for the number, since their word says it.
    pub fn pattern(&self, operands: PluralOperands, rules: &PluralRules) -> String {
        let form = self.forms.choose(operands, rules);
        self.divisor.as_ref().map(|divisor| divisor.replace(NUMBER, &form)).unwrap_or(form)
    }
}

pub fn is_well_formed(unit: &str) -> bool {
    unit.splitn(2, "-per-").all(|simple| SANCTIONED.split(' ').any(|name| name == simple))
}

pub fn supported() -> impl Iterator<Item = Word> {
    SANCTIONED.split(' ')
}
