//! Reads options. A method reads all of its own, in alphabetical order, before any is checked
//! against another.

use super::convert::{OrThrow, to_integer, to_text};
use crate::heap::StaticName;
use crate::runtime::*;
use std::str::FromStr;
use temporal_rs::options::{
    DifferenceSettings, Disambiguation, DisplayCalendar, OffsetDisambiguation, Overflow,
    RoundingIncrement, RoundingMode, RoundingOptions, ToStringRoundingOptions, Unit,
};
use temporal_rs::parsers::Precision;

type Name = &'static StaticName;

#[derive(Clone, Copy)]
pub struct Options(Option<Object>);

/// The options of a method that has no other than `overflow`.
pub fn read_overflow(cx: &mut Context, options: Local) -> Result<Overflow> {
    Options::new(cx, options)?.overflow(cx)
}

impl Options {
    pub fn new(cx: &Context, value: Local) -> Result<Self> {
        if value.is_undefined() { Ok(Self(None)) } else { Self::required(cx, value) }
    }

    fn required(cx: &Context, value: Local) -> Result<Self> {
        let object = value.as_object().ok_or_else(|| {
            let found = cx.describe(value);
            cx.type_error(format!("Temporal error: Expected an object of options, got {found}."))
        })?;
        Ok(Self(Some(object)))
    }

    /// Options that must be given, where a string stands for the main one.
    pub fn or_shorthand(cx: &mut Context, value: Local, main: Name) -> Result<Self> {
        if value.as_string().is_none() {
            return Self::required(cx, value);
        }
        let object = cx.new_object_inheriting(None);
        object.set(cx, main, value)?;
        Ok(Self(Some(object)))
    }

    pub fn get(self, cx: &mut Context, name: Name) -> Result<Option<Local>> {
        let Some(object) = self.0 else { return Ok(None) };
        Ok(object.get(cx, name)?.defined())
    }

    fn text(self, cx: &mut Context, name: Name) -> Result<Option<String>> {
        self.get(cx, name)?.map(|value| to_text(cx, value)).transpose()
    }

    /// An option that is one of a few words.
    pub fn choice<T: FromStr>(self, cx: &mut Context, name: Name) -> Result<Option<T>> {
        let Some(word) = self.text(cx, name)? else { return Ok(None) };
        word.parse().map(Some).map_err(|_| out_of_range(cx, name, &word))
    }

    pub fn required_choice<T: FromStr>(self, cx: &mut Context, name: Name) -> Result<T> {
        self.choice(cx, name)?.ok_or_else(|| out_of_range(cx, name, "undefined"))
    }

    pub fn overflow(self, cx: &mut Context) -> Result<Overflow> {
        Ok(self.choice(cx, name!("overflow"))?.unwrap_or_default())
    }

    pub fn disambiguation(self, cx: &mut Context) -> Result<Disambiguation> {
        Ok(self.choice(cx, name!("disambiguation"))?.unwrap_or_default())
    }

    /// The three options that turn fields into an exact time.
    pub fn resolution(self, cx: &mut Context, offset: OffsetDisambiguation) -> Result<Resolution> {
        Ok(Resolution {
            disambiguation: self.disambiguation(cx)?,
            offset: self.choice(cx, name!("offset"))?.unwrap_or(offset),
            overflow: self.overflow(cx)?,
        })
    }

    pub fn calendar_name(self, cx: &mut Context) -> Result<DisplayCalendar> {
        Ok(self.choice(cx, name!("calendarName"))?.unwrap_or_default())
    }

    pub fn largest_unit(self, cx: &mut Context) -> Result<Option<Unit>> {
        self.choice(cx, name!("largestUnit"))
    }

    fn mode_and_unit(self, cx: &mut Context) -> Result<(Option<RoundingMode>, Option<Unit>)> {
        Ok((self.choice(cx, name!("roundingMode"))?, self.choice(cx, name!("smallestUnit"))?))
    }

    /// `roundingIncrement`, `roundingMode` and `smallestUnit`.
    pub fn rounding(self, cx: &mut Context) -> Result<RoundingOptions> {
        let mut rounding = RoundingOptions::default();
        rounding.largest_unit = None;
        if let Some(value) = self.get(cx, name!("roundingIncrement"))? {
            let increment = f64::from(to_integer(cx, value)?);
            rounding.increment = Some(RoundingIncrement::try_from(increment).or_throw(cx)?);
        }
        (rounding.rounding_mode, rounding.smallest_unit) = self.mode_and_unit(cx)?;
        Ok(rounding)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-getdifferencesettings>
    pub fn difference(self, cx: &mut Context) -> Result<DifferenceSettings> {
        let mut settings = DifferenceSettings::default();
        settings.largest_unit = self.largest_unit(cx)?;
        let rounding = self.rounding(cx)?;
        settings.increment = rounding.increment;
        settings.rounding_mode = rounding.rounding_mode;
        settings.smallest_unit = rounding.smallest_unit;
        Ok(settings)
    }

    pub fn fractional_second_digits(self, cx: &mut Context) -> Result<Precision> {
        let name = name!("fractionalSecondDigits");
        let Some(value) = self.get(cx, name)? else { return Ok(Precision::Auto) };
        if let Some(digits) = value.as_number().filter(|digits| (0.0..10.0).contains(digits)) {
            return Ok(Precision::Digit(digits as u8));
        }
        match to_text(cx, value)?.as_str() {
            "auto" => Ok(Precision::Auto),
            word => Err(out_of_range(cx, name, word)),
        }
    }

    /// How `toString` rounds seconds.
    pub fn seconds(self, cx: &mut Context) -> Result<ToStringRoundingOptions> {
        let precision = self.fractional_second_digits(cx)?;
        self.seconds_with(cx, precision)
    }

    /// For a caller that reads another option after the digits.
    pub fn seconds_with(
        self,
        cx: &mut Context,
        precision: Precision,
    ) -> Result<ToStringRoundingOptions> {
        let (rounding_mode, smallest_unit) = self.mode_and_unit(cx)?;
        Ok(ToStringRoundingOptions { precision, smallest_unit, rounding_mode })
    }
}

pub struct Resolution {
    pub disambiguation: Disambiguation,
    pub offset: OffsetDisambiguation,
    pub overflow: Overflow,
}

impl Resolution {
    pub const DEFAULT: Self = Self {
        disambiguation: Disambiguation::Compatible,
        offset: OffsetDisambiguation::Reject,
        overflow: Overflow::Constrain,
    };
}

#[cold]
fn out_of_range(cx: &Context, name: Name, word: &str) -> Throw {
    let name = cx.static_string(name).to_utf8(cx);
    cx.range_error(format!("Value {word:.100} out of range for Temporal options property {name}"))
}
