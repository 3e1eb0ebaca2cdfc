//! From the locales that a script asks for to the one that is used.

use super::data::{self, Experimental};
use super::locale::LocaleState;
use super::options::{Options, string_array, to_text};
use crate::runtime::*;
use icu::experimental::relativetime::provider::LongDayRelativeV1;
use icu::list::provider::{Baked as ListData, ListAndV1};
use icu::locale::extensions::unicode::{Key, Value, key};
use icu::locale::{Locale, LocaleCanonicalizer, locale};
use indexmap::IndexSet;
use std::sync::OnceLock;

/// Parsing takes quadratic time in the number of subtags. No real tag comes near this.
const MAX_TAG_LENGTH: usize = 1000;

/// Keyword values that have been renamed, which ICU4X's canonicalizer leaves as they are.
const RENAMED_VALUES: &[(Key, &str, &str)] =
    &[(key!("ca"), "ethiopic-amete-alem", "ethioaa"), (key!("ca"), "islamicc", "islamic-civil")];

/// The locale that the environment names, as in `LANG=de_CH.UTF-8`.
pub fn default_locale() -> &'static Locale {
    static DEFAULT: OnceLock<Locale> = OnceLock::new();
    DEFAULT.get_or_init(|| {
        let mut settings = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().flat_map(std::env::var);
        let setting = settings.find(|setting| !setting.is_empty()).unwrap_or_default();
        let tag = setting.split(['.', '@']).next().unwrap_or_default().replace('_', "-");
        parse(&tag).map(canonical).filter(is_available).unwrap_or(locale!("en-US"))
    })
}

pub fn parse(tag: &str) -> Option<Locale> {
    (tag.len() <= MAX_TAG_LENGTH).then(|| Locale::try_from_str(tag).ok()).flatten()
}

pub fn parse_or_throw(cx: &Context, tag: &str) -> Result<Locale> {
    parse(tag).ok_or_else(|| cx.range_error(format!("Invalid language tag: {tag}")))
}

pub fn canonical(mut locale: Locale) -> Locale {
    LocaleCanonicalizer::new_extended().canonicalize(&mut locale);
    if let Some(calendar) = locale.extensions.unicode.keywords.get_mut(&key!("ca")) {
        *calendar = canonical_value(key!("ca"), calendar.clone());
    }
    locale
}

fn canonical_value(key: Key, value: Value) -> Value {
    let renamed = RENAMED_VALUES.iter().find(|row| row.0 == key && value == row.1);
    renamed.and_then(|row| row.2.parse().ok()).unwrap_or(value)
}

/// The locales to choose among. A language of five to eight letters is well formed, though ICU4X cannot
/// hold it. None has any data, so it counts as the unknown language.
pub fn requested_locales(cx: &mut Context, locales: Local) -> Result<Vec<Locale>> {
    locale_list(cx, locales, |cx, value| {
        let tag = value.as_string().map(|tag| tag.to_utf8(cx)).unwrap_or_default();
        let rest = tag.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        let unknown =
            (5..=8).contains(&(tag.len() - rest.len())).then(|| parse(&format!("und{rest}")));
        unknown.flatten().map_or_else(|| to_locale(cx, value), Ok)
    })
}

/// <https://tc39.es/ecma402/#sec-canonicalizelocalelist>
pub fn locale_list(
    cx: &mut Context,
    locales: Local,
    to_locale: fn(&mut Context, Local) -> Result<Locale>,
) -> Result<Vec<Locale>> {
    if locales.is_undefined() {
        return Ok(Vec::new());
    }
    if locales.as_string().is_some() || locales.as_stateful::<LocaleState>(cx).is_some() {
        return Ok(vec![canonical(to_locale(cx, locales)?)]);
    }
    let list = locales.to_object(cx)?;
    let length = list.length_of_array_like(cx)?;
    let mut seen = IndexSet::new();
    cx.for_each_index(0..length, |cx, index| {
        if list.has_property(cx, index)? {
            let item = list.get(cx, index)?;
            cx.reserve(seen.len() * size_of::<Locale>())?;
            seen.insert(canonical(to_locale(cx, item)?));
        }
        Ok(())
    })?;
    Ok(seen.into_iter().collect())
}

pub fn to_locale(cx: &mut Context, value: Local) -> Result<Locale> {
    if let Some(object) = value.as_stateful::<LocaleState>(cx) {
        return Ok(object.state::<LocaleState>(cx).0.clone());
    }
    if value.as_string().is_none() && !value.is_object() {
        return Err(cx.type_error("Language ID should be string or object."));
    }
    let tag = to_text(cx, value)?;
    parse_or_throw(cx, &tag)
}

/// ICU4X has no list of its locales, so this asks whether some common words are translated.
fn is_available(locale: &Locale) -> bool {
    let locale = &Locale::from(locale.id.language);
    let is_own = |metadata: icu_provider::DataResponseMetadata| {
        metadata.locale.is_none_or(|found| !found.is_unknown())
    };
    let and = || data::request::<ListAndV1>(&ListData, locale, "W").map(|it| it.metadata);
    let days = data::request::<LongDayRelativeV1>(&Experimental, locale, "").map(|it| it.metadata);
    !locale.id.language.is_unknown() && (days.is_some_and(is_own) || and().is_some_and(is_own))
}

/// <https://tc39.es/ecma402/#sec-filterlocales>
pub fn supported_locales_of(cx: &mut Context, args: Args) -> Result<Local> {
    let requested = requested_locales(cx, args.get(cx, 0))?;
    Options::coerce(cx, args.get(cx, 1))?.check_matcher(cx)?;
    string_array(cx, requested.into_iter().filter(is_available))
}

/// <https://tc39.es/ecma402/#sec-resolvelocale>
#[derive(Clone)]
pub struct Resolved {
    requested: Locale,
    /// What `resolvedOptions` reports: only the requested keywords that took effect.
    reported: Locale,
    /// What ICU4X is given: every keyword that took effect, from the tag or the options.
    pub locale: Locale,
}

impl Resolved {
    /// Reads the locales and `localeMatcher`, as most constructors do first.
    pub fn read(
        cx: &mut Context,
        locales: Local,
        options: Local,
        to_options: fn(&Context, Local) -> Result<Options>,
    ) -> Result<(Self, Options)> {
        let resolved = Self::among(requested_locales(cx, locales)?);
        let options = to_options(cx, options)?;
        options.check_matcher(cx)?;
        Ok((resolved, options))
    }

    pub fn among(requested: Vec<Locale>) -> Self {
        let requested =
            requested.into_iter().find(is_available).unwrap_or_else(|| default_locale().clone());
        let locale = Locale::from(requested.id.clone());
        Self { requested, reported: locale.clone(), locale }
    }

    /// Settles one keyword. A supported option wins over the tag.
    pub fn keyword(
        &mut self,
        key: Key,
        option: Option<Value>,
        is_supported: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let is_usable = |value: &Value| is_supported(&value.to_string());
        let in_tag = self.requested.extensions.unicode.keywords.get(&key);
        let option = option.map(|value| canonical_value(key, value)).filter(is_usable);
        let chosen = option.or_else(|| in_tag.cloned().filter(is_usable))?;
        if in_tag == Some(&chosen) {
            self.reported.extensions.unicode.keywords.set(key, chosen.clone());
        }
        let text = chosen.to_string();
        self.locale.extensions.unicode.keywords.set(key, chosen);
        Some(text)
    }

    /// Reads and settles `numberingSystem`.
    pub fn numbering_system(&mut self, cx: &mut Context, options: Options) -> Result<String> {
        let option = options.keyword(cx, "numberingSystem")?;
        Ok(self
            .keyword(key!("nu"), option, data::has_numbering_system)
            .unwrap_or_else(|| data::default_numbering_system(&self.locale)))
    }

    pub fn tag(&self) -> String {
        self.reported.to_string()
    }
}
