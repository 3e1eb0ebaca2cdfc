//! Scaling a number by a power of ten, for the scientific and compact notations.

use super::Digits;
use crate::builtins::intl::data;
use crate::builtins::intl::options::{Options, Record, Word};
use crate::runtime::*;
use fixed_decimal::Decimal;
use icu::decimal::provider::{Baked, CompactPatterns, DecimalCompactLongV1, DecimalCompactShortV1};
use icu::locale::Locale;
use icu::pattern::{SinglePlaceholder, SinglePlaceholderPattern};
use icu::plurals::{PluralOperands, PluralRules};
use icu_provider::DataPayload;
use icu_provider::marker::ErasedMarker;

type Compact = DataPayload<ErasedMarker<CompactPatterns<'static, SinglePlaceholder>>>;

pub struct Notation {
    pub name: Word,
    compact: Option<(Word, Compact)>,
}

impl Notation {
    pub const STANDARD: Self = Self { name: "standard", compact: None };

    pub fn read_name(cx: &mut Context, options: Options) -> Result<Word> {
        options.choice(cx, "notation", &["standard", "scientific", "engineering", "compact"])
    }

    /// Reads `compactDisplay`.
    pub fn read(cx: &mut Context, options: Options, name: Word, locale: &Locale) -> Result<Self> {
        let display = options.choice(cx, "compactDisplay", &["short", "long"])?;
        let patterns = match (name, display) {
            ("compact", "short") => {
                data::load::<DecimalCompactShortV1>(&Baked, locale, "").map(DataPayload::cast)
            }
            ("compact", _) => {
                data::load::<DecimalCompactLongV1>(&Baked, locale, "").map(DataPayload::cast)
            }
            _ => return Ok(Self { name, compact: None }),
        };
        Ok(Self { name, compact: Some((display, data::present(cx, patterns)?)) })
    }

    pub fn report(&self, record: &Record<'_>) -> Result<()> {
        record.text("notation", self.name)?;
        record.optional("compactDisplay", self.compact.as_ref().map(|compact| compact.0))
    }

    pub fn shows_exponent(&self) -> bool {
        matches!(self.name, "scientific" | "engineering")
    }

    /// Scales and rounds a number, and gives the power of ten that was taken out.
    ///
    /// <https://tc39.es/ecma402/#sec-computeexponent>
    pub fn scale(&self, number: &mut Decimal, digits: &Digits) -> i16 {
        if self.name == "standard" || number.is_zero() {
            digits.round(number);
            return 0;
        }
        let magnitude = number.nonzero_magnitude_start();
        let mut exponent = self.exponent_for(magnitude);
        let mut trial = number.clone();
        trial.multiply_pow10(-exponent);
        digits.round(&mut trial);
        if !trial.is_zero() && trial.nonzero_magnitude_start() != magnitude - exponent {
            exponent = self.exponent_for(magnitude + 1);
        }
        number.multiply_pow10(-exponent);
        digits.round(number);
        exponent
    }

    fn exponent_for(&self, magnitude: i16) -> i16 {
        let Some((_, patterns)) = &self.compact else {
            return if self.name == "engineering" {
                magnitude.div_euclid(3) * 3
            } else {
                magnitude
            };
        };
        let row = patterns.get().0.iter().filter(|row| i16::from(row.sized) <= magnitude).last();
        row.map_or(0, |row| (row.sized - row.variable.get_default().0.get()).into())
    }

    /// The words around a scaled number, as in `{0} million`.
    pub fn compact_pattern(
        &self,
        scaled: &Decimal,
        exponent: i16,
        rules: &PluralRules,
    ) -> Option<&SinglePlaceholderPattern> {
        let rows = self.compact.as_ref()?.1.get().0.iter();
        let magnitude = scaled.nonzero_magnitude_start() + exponent;
        let row = rows.filter(|row| i16::from(row.sized) <= magnitude).last()?;
        Some(row.variable.get(scaled.into(), rules).1)
    }

    /// What decides the plural form of a word that follows a scaled number.
    pub fn operands(&self, scaled: &Decimal, exponent: i16) -> PluralOperands {
        match u8::try_from(exponent) {
            Ok(exponent) => PluralOperands::from_significand_and_exponent(scaled, exponent),
            Err(_) => (&scaled.absolute.clone().multiplied_pow10(exponent)).into(),
        }
    }
}
