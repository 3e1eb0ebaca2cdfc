//! `Intl`, as a binding to ICU4X: <https://tc39.es/ecma402/>

mod cldr;
pub mod collator;
mod data;
pub mod date_time;
mod display_names;
pub mod duration;
mod list;
mod locale;
mod negotiate;
pub mod number;
mod options;
mod parts;
mod plain_order;
mod plural;
mod relative_time;
mod segmenter;
mod service;
mod supported;

use crate::runtime::*;
use icu::casemap::CaseMapper;

pub static INTL: Intrinsic = Intrinsic::object(&[
    method("getCanonicalLocales", 1, get_canonical_locales),
    method("supportedValuesOf", 1, supported::values_of),
    intrinsic("DateTimeFormat", &date_time::CONSTRUCTOR),
    intrinsic("NumberFormat", &number::CONSTRUCTOR),
    intrinsic("Collator", &collator::CONSTRUCTOR),
    intrinsic("PluralRules", &plural::CONSTRUCTOR),
    intrinsic("RelativeTimeFormat", &relative_time::CONSTRUCTOR),
    intrinsic("ListFormat", &list::CONSTRUCTOR),
    intrinsic("Locale", &locale::CONSTRUCTOR),
    intrinsic("DisplayNames", &display_names::CONSTRUCTOR),
    intrinsic("Segmenter", &segmenter::CONSTRUCTOR),
    intrinsic("DurationFormat", &duration::CONSTRUCTOR),
    to_string_tag("Intl"),
]);

/// <https://tc39.es/ecma402/#sec-intl.getcanonicallocales>
fn get_canonical_locales(cx: &mut Context, args: Args) -> Result<Local> {
    let locales = negotiate::locale_list(cx, args.get(cx, 0), negotiate::to_locale)?;
    options::string_array(cx, locales)
}

#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
}

/// Changes case by a language's own rules. Gives nothing if it has none.
///
/// <https://tc39.es/ecma402/#sec-transform-case>
pub fn transform_case(
    cx: &mut Context,
    string: JsString,
    locales: Local,
    case: Case,
) -> Result<Option<JsString>> {
    let requested = negotiate::requested_locales(cx, locales)?;
    let language = &requested.first().unwrap_or_else(|| negotiate::default_locale()).id;
    if !matches!(language.language.as_str(), "az" | "el" | "hy" | "lt" | "tr") {
        return Ok(None);
    }
    // A unit can become three characters of three bytes each.
    cx.reserve(string.length(cx).saturating_mul(9))?;
    let mut mapped = crate::base::text::TextBuffer::default();
    let mut run = String::new();
    let map = |run: &str| match case {
        Case::Lower => CaseMapper::new().lowercase_to_string(run, language).into_owned(),
        Case::Upper => CaseMapper::new().uppercase_to_string(run, language).into_owned(),
    };
    for decoded in char::decode_utf16(string.text(cx).units()) {
        cx.work(1)?;
        match decoded {
            Ok(character) => run.push(character),
            Err(lone) => {
                mapped.push_str(&map(&std::mem::take(&mut run)));
                mapped.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    mapped.push_str(&map(&run));
    cx.new_string(mapped).map(Some)
}
