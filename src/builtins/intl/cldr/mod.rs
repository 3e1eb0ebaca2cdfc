//! The parts of Unicode's CLDR that ICU4X leaves out, from tables that `generate.py` writes.

use foldhash::HashMap;
use icu::locale::{Locale, LocaleExpander};
use smallvec::SmallVec;
use std::sync::LazyLock;

/// Each locale's line.
pub struct Table(LazyLock<HashMap<&'static str, &'static str>>);

/// Gregorian patterns under their skeletons, and under each length the pattern that joins a date to a time.
pub static DATES: Table = Table(LazyLock::new(|| index(include_str!("dates.txt"))));
/// Some symbols, and the codes of the currencies that have a symbol.
pub static NUMBERS: Table = Table(LazyLock::new(|| index(include_str!("numbers.txt"))));
/// Under a width's initial and a unit: its usual pattern, then `|plural:pattern` for each that differs.
pub static UNITS: Table = Table(LazyLock::new(|| index(include_str!("units.txt"))));

fn index(text: &'static str) -> HashMap<&'static str, &'static str> {
    text.lines().filter_map(|line| line.split_once('\t')).collect()
}

/// The lines that serve one locale, nearest first.
pub struct Values(SmallVec<[&'static str; 5]>);

impl Table {
    /// Nothing for a language that has less than CLDR's modern coverage.
    pub fn of(&self, locale: &Locale) -> Option<Values> {
        DATES.0.get(locale.id.language.as_str())?;
        Some(self.or_root(locale))
    }

    pub fn or_root(&self, locale: &Locale) -> Values {
        let mut likely = locale.id.clone();
        LocaleExpander::new_common().maximize(&mut likely);
        let language = locale.id.language.as_str();
        let script = likely.script.map(|script| format!("-{script}")).unwrap_or_default();
        let region = locale.id.region.map(|region| format!("-{region}")).unwrap_or_default();
        let has_both = !script.is_empty() && !region.is_empty();
        let endings = [has_both.then(|| [&*script, &*region].concat()), Some(region), Some(script)];
        let endings = endings.into_iter().flatten().filter(|ending| !ending.is_empty());
        let tags =
            endings.map(|it| [language, &it].concat()).chain([language.into(), "und".into()]);
        Values(tags.filter_map(|tag| self.0.get(&*tag).copied()).collect())
    }
}

impl Values {
    /// Every key and value. A key's first appearance counts, and an empty value stands for none.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.iter().flat_map(|line| line.split('\t')).filter_map(|entry| entry.split_once('='))
    }

    pub fn get(&self, key: &str) -> Option<&'static str> {
        self.entries().find(|entry| entry.0 == key).map(|entry| entry.1).filter(|it| !it.is_empty())
    }
}
