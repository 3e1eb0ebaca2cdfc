//! Reading an options argument, and making the objects that report what was chosen.

use crate::runtime::*;
use icu::locale::extensions::unicode::Value;
use std::fmt::Display;
use std::ops::RangeInclusive;

/// One of the words that an option allows.
pub type Word = &'static str;

pub const WIDTHS: &[Word] = &["long", "short", "narrow"];

#[derive(Clone, Copy)]
pub struct Options(Option<Object>);

impl Options {
    /// <https://tc39.es/ecma402/#sec-coerceoptionstoobject>
    pub fn coerce(cx: &Context, value: Local) -> Result<Self> {
        value.defined().map(|value| value.to_object(cx)).transpose().map(Self)
    }

    /// <https://tc39.es/ecma402/#sec-getoptionsobject>
    pub fn require(cx: &Context, value: Local) -> Result<Self> {
        if !value.is_undefined() && !value.is_object() {
            return Err(cx.type_error("Incorrect options information provided"));
        }
        Ok(Self(value.as_object()))
    }

    pub fn get(self, cx: &mut Context, name: &str) -> Result<Option<Local>> {
        let Some(object) = self.0 else { return Ok(None) };
        Ok(object.get(cx, name)?.defined())
    }

    pub fn boolean(self, cx: &mut Context, name: &str) -> Result<Option<bool>> {
        Ok(self.get(cx, name)?.map(|value| value.to_boolean(cx)))
    }

    pub fn string(self, cx: &mut Context, name: &str) -> Result<Option<String>> {
        self.get(cx, name)?.map(|value| to_text(cx, value)).transpose()
    }

    /// A string that `parse` accepts.
    pub fn parsed<T>(
        self,
        cx: &mut Context,
        name: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.string(cx, name)? else { return Ok(None) };
        parse(&text).map(Some).ok_or_else(|| out_of_range(cx, name, &text))
    }

    pub fn word(self, cx: &mut Context, name: &str, words: &[Word]) -> Result<Option<Word>> {
        self.parsed(cx, name, |text| find_word(words, text))
    }

    /// One of `words`, of which the first is the default.
    pub fn choice(self, cx: &mut Context, name: &str, words: &[Word]) -> Result<Word> {
        Ok(self.word(cx, name, words)?.unwrap_or(words[0]))
    }

    /// A value that could follow a key in a locale's `-u-` extension.
    pub fn keyword(self, cx: &mut Context, name: &str) -> Result<Option<Value>> {
        self.parsed(cx, name, parse_keyword)
    }

    pub fn number(
        self,
        cx: &mut Context,
        name: &str,
        range: RangeInclusive<i16>,
    ) -> Result<Option<i16>> {
        let value = self.get(cx, name)?;
        number_in_range(cx, value, name, range)
    }

    /// Both matchers are the same one here, so the option is only checked.
    pub fn check_matcher(self, cx: &mut Context) -> Result<()> {
        self.word(cx, "localeMatcher", &["best fit", "lookup"]).map(drop)
    }
}

pub fn to_text(cx: &mut Context, value: Local) -> Result<String> {
    Ok(value.to_string(cx)?.to_utf8(cx))
}

pub fn find_word(words: &[Word], text: &str) -> Option<Word> {
    words.iter().copied().find(|word| *word == text)
}

pub fn parse_keyword(text: &str) -> Option<Value> {
    let is_well_formed = text.split('-').all(|subtag| (3..=8).contains(&subtag.len()));
    Value::try_from_str(text).ok().filter(|_| is_well_formed)
}

/// <https://tc39.es/ecma402/#sec-defaultnumberoption>
pub fn number_in_range(
    cx: &mut Context,
    value: Option<Local>,
    name: &str,
    range: RangeInclusive<i16>,
) -> Result<Option<i16>> {
    let Some(value) = value else { return Ok(None) };
    let number = value.to_number(cx)?;
    match (f64::from(*range.start())..=f64::from(*range.end())).contains(&number) {
        true => Ok(Some(number as i16)),
        false => Err(cx.range_error(format!("{name} value is out of range."))),
    }
}

pub fn out_of_range(cx: &Context, name: &str, value: &str) -> Throw {
    cx.range_error(format!("Value {value} out of range for Intl options property {name}"))
}

/// The error for a valid request that ICU4X cannot honour.
pub fn unsupported(cx: &Context, what: impl Display) -> Throw {
    cx.range_error(format!("Intl does not support {what}"))
}

pub fn string_array(cx: &Context, items: impl IntoIterator<Item = impl Display>) -> Result<Local> {
    let strings = items.into_iter().map(|item| Ok(cx.new_string(item.to_string())?.into()));
    Ok(cx.new_array(&strings.collect::<Result<Vec<Local>>>()?).into())
}

/// A plain object in the making.
pub struct Record<'a> {
    pub cx: &'a Context,
    object: Object,
}

impl<'a> Record<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self { cx, object: cx.new_object() }
    }

    pub fn value(&self, name: &str, value: impl Into<Local>) {
        let attributes = Attributes::WRITABLE | Attributes::ENUMERABLE | Attributes::CONFIGURABLE;
        self.object.put(self.cx, name, value, attributes);
    }

    pub fn text(&self, name: &str, text: &str) -> Result<()> {
        self.value(name, self.cx.new_string(text)?);
        Ok(())
    }

    /// Leaves the property out if there is no text.
    pub fn optional(&self, name: &str, text: Option<&str>) -> Result<()> {
        text.map_or(Ok(()), |text| self.text(name, text))
    }

    pub fn finish(self) -> Local {
        self.object.into()
    }
}
