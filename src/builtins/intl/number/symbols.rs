//! Where a number's separators and symbols differ from those that ICU4X's formatter writes.

use super::Look;
use super::style::Choice;
use crate::builtins::intl::cldr::NUMBERS;
use crate::builtins::intl::data;
use crate::builtins::intl::parts::Parts;
use icu::decimal::provider::{Baked, DecimalSymbolsV1};
use icu::locale::Locale;

pub struct Symbols {
    pub nan: &'static str,
    pub exponent: &'static str,
    /// Some locales write money with separators of its own.
    group: Option<&'static str>,
    decimal: Option<&'static str>,
    /// The size of a group and its separator, where ICU4X leaves short numbers whole against the options.
    forced_group: Option<(usize, String)>,
}

impl Symbols {
    pub fn load(locale: &Locale, numbering_system: &str, look: &Look) -> Self {
        let values = NUMBERS.of(locale).filter(|_| numbering_system == "latn");
        let get = |key| values.as_ref()?.get(key);
        let for_money = |key| get(key).filter(|_| matches!(look.choice, Choice::Currency { .. }));
        let plain = (look.grouping == Some("always"))
            .then(|| data::load_for_digits::<DecimalSymbolsV1>(&Baked, locale, numbering_system));
        let plain = plain.flatten().filter(|it| it.get().grouping_sizes.min_grouping > 1);
        Self {
            nan: get("nan").unwrap_or("NaN"),
            exponent: get("exponential").unwrap_or("E"),
            group: for_money("currencyGroup"),
            decimal: for_money("currencyDecimal"),
            forced_group: plain.map(|it| {
                (it.get().grouping_sizes.primary.into(), it.get().grouping_separator().into())
            }),
        }
    }

    pub fn change_anything(&self) -> bool {
        self.group.or(self.decimal).is_some() || self.forced_group.is_some()
    }

    pub fn write(&self, parts: &mut Parts, digits: &Parts) {
        let is_whole = digits.iter().all(|(kind, _)| kind != "group");
        for (kind, text) in digits.iter() {
            match (kind, &self.forced_group) {
                ("group", _) => parts.push(kind, self.group.unwrap_or(text)),
                ("decimal", _) => parts.push(kind, self.decimal.unwrap_or(text)),
                ("integer", Some((size, separator)))
                    if is_whole && text.chars().count() > *size =>
                {
                    let last = text.char_indices().nth_back(size - 1).map_or(0, |(at, _)| at);
                    parts.push(kind, &text[..last]);
                    parts.push("group", self.group.unwrap_or(separator));
                    parts.push(kind, &text[last..]);
                }
                _ => parts.push(kind, text),
            }
        }
    }
}
