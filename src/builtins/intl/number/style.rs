//! What goes around a number's digits: its sign, and a percent sign, currency or unit.

use super::units;
use crate::builtins::intl::cldr::NUMBERS;
use crate::builtins::intl::data::{self, Experimental};
use crate::builtins::intl::options::{Options, Record, Word, unsupported};
use crate::builtins::intl::parts::{LITERAL, Parts};
use crate::runtime::*;
use fixed_decimal::{Decimal, Sign};
use icu::decimal::DecimalFormatter;
use icu::experimental::dimension::provider::currency::{
    essentials::CurrencyEssentialsV1, extended::CurrencyExtendedDataV1,
    fractions::CurrencyFractionsV1, patterns::CurrencyPatternsDataV1, symbols::CurrencySymbolsV1,
};
use icu::experimental::dimension::provider::percent::PercentEssentialsV1;
use icu::locale::Locale;
use icu::pattern::{
    DoublePlaceholderKey, DoublePlaceholderPattern, PatternItem, SinglePlaceholderPattern,
};
use icu::plurals::{PluralOperands, PluralRules};
use icu_provider::DataPayload;

/// The options that choose a style.
pub enum Choice {
    Decimal,
    Percent,
    Currency { code: String, display: Word, sign: Word },
    Unit { unit: String, display: Word },
}

impl Choice {
    /// <https://tc39.es/ecma402/#sec-setnumberformatunitoptions>
    pub fn read(cx: &mut Context, options: Options) -> Result<Self> {
        let style = options.choice(cx, "style", &["decimal", "percent", "currency", "unit"])?;
        let code = options.parsed(cx, "currency", |code| {
            let is_code = code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic());
            is_code.then(|| code.to_ascii_uppercase())
        })?;
        if style == "currency" && code.is_none() {
            return Err(cx.type_error("Currency code is required with currency style."));
        }
        let display =
            options.choice(cx, "currencyDisplay", &["symbol", "code", "narrowSymbol", "name"])?;
        let sign = options.choice(cx, "currencySign", &["standard", "accounting"])?;
        let unit =
            options.parsed(cx, "unit", |unit| units::is_well_formed(unit).then(|| unit.into()))?;
        if style == "unit" && unit.is_none() {
            return Err(cx.type_error("Unit is required with unit style."));
        }
        let unit_display = options.choice(cx, "unitDisplay", &["short", "narrow", "long"])?;
        Ok(match (style, code, unit) {
            ("percent", ..) => Self::Percent,
            ("currency", Some(code), _) => Self::Currency { code, display, sign },
            ("unit", _, Some(unit)) => Self::Unit { unit, display: unit_display },
            _ => Self::Decimal,
        })
    }

    /// How many fraction digits are shown unless the options say.
    pub fn usual_fraction(&self, notation: Word) -> (i16, i16) {
        match self {
            Self::Currency { code, .. } if notation == "standard" => {
                let table = data::load::<CurrencyFractionsV1>(&Experimental, &Locale::UNKNOWN, "");
                let digits = table
                    .zip(code.parse().ok())
                    .map_or(2, |(table, code)| table.get().resolve(code).digits.into());
                (digits, digits)
            }
            Self::Percent => (0, 0),
            _ => (0, 3),
        }
    }

    pub fn report(&self, record: &Record<'_>) -> Result<()> {
        match self {
            Self::Decimal => record.text("style", "decimal"),
            Self::Percent => record.text("style", "percent"),
            Self::Currency { code, display, sign } => {
                record.text("style", "currency")?;
                record.text("currency", code)?;
                record.text("currencyDisplay", display)?;
                record.text("currencySign", sign)
            }
            Self::Unit { unit, display } => {
                record.text("style", "unit")?;
                record.text("unit", unit)?;
                record.text("unitDisplay", display)
            }
        }
    }
}

/// The data for a [`Choice`].
pub enum Style {
    Decimal,
    /// With the kind of part that the percent sign is.
    Percent(DataPayload<PercentEssentialsV1>, Word),
    Symbol {
        patterns: DataPayload<CurrencyEssentialsV1>,
        symbol: String,
        /// Whether the symbol starts and ends with a letter, which needs a space beside digits.
        letters: (bool, bool),
        is_accounting: bool,
    },
    Name {
        patterns: DataPayload<CurrencyPatternsDataV1>,
        names: Option<DataPayload<CurrencyExtendedDataV1>>,
        code: String,
    },
    Unit(units::Unit),
}

/// A number that is ready to be put in a pattern.
pub struct Body<'a> {
    pub unsigned: &'a Parts,
    pub sign: Sign,
    pub operands: &'a dyn Fn() -> PluralOperands,
    pub formatter: &'a DecimalFormatter,
}

impl Style {
    pub fn load(cx: &Context, choice: &Choice, locale: &Locale, digits: &str) -> Result<Self> {
        let percent = |kind| {
            let patterns = data::load_for_digits(&Experimental, locale, digits);
            Ok(Self::Percent(data::present(cx, patterns)?, kind))
        };
        match choice {
            Choice::Decimal => Ok(Self::Decimal),
            Choice::Percent => percent("percentSign"),
            Choice::Unit { unit, display: "short" | "narrow" } if unit == "percent" => {
                percent("unit")
            }
            Choice::Unit { unit, display } => units::Unit::load(locale, unit, display)
                .map(Self::Unit)
                .ok_or_else(|| unsupported(cx, format_args!("unit: \"{unit}\""))),
            Choice::Currency { code, display: "name", .. } => Ok(Self::Name {
                patterns: data::present(cx, data::load(&Experimental, locale, ""))?,
                names: data::load(&Experimental, locale, code),
                code: code.clone(),
            }),
            Choice::Currency { code, display, sign } => {
                // Where a locale has only the code, ICU4X would give the symbol of its parent.
                let has_symbol = NUMBERS.of(locale).is_none_or(|values| values.get(code).is_some());
                let widths: &[&str] = match *display {
                    "narrowSymbol" => &["n", "s"],
                    "symbol" if has_symbol => &["s"],
                    _ => &[],
                };
                let found = widths.iter().find_map(|width| {
                    data::load::<CurrencySymbolsV1>(
                        &Experimental,
                        locale,
                        &format!("{width}/{code}"),
                    )
                });
                let found = found.as_ref().map(DataPayload::get);
                Ok(Self::Symbol {
                    patterns: data::present(
                        cx,
                        data::load_for_digits(&Experimental, locale, digits),
                    )?,
                    symbol: found.map_or(code.as_str(), |symbol| symbol.as_str()).to_owned(),
                    letters: found.map_or((true, true), |it| {
                        (it.starts_with_letter(), it.ends_with_letter())
                    }),
                    is_accounting: *sign == "accounting",
                })
            }
        }
    }

    pub fn write(&self, parts: &mut Parts, body: &Body<'_>, rules: &PluralRules) {
        let unsigned = |parts: &mut Parts| parts.append(body.unsigned);
        let signed = |parts: &mut Parts| with_sign(parts, body.formatter, body.sign, unsigned);
        match self {
            Self::Decimal => signed(parts),
            Self::Percent(patterns, kind) => {
                let patterns = patterns.get();
                let sign = match body.sign {
                    Sign::None => return fill(parts, &patterns.unsigned_pattern, kind, unsigned),
                    Sign::Negative => ("minusSign", &*patterns.minus_sign),
                    Sign::Positive => ("plusSign", &*patterns.plus_sign),
                };
                let literal = |parts: &mut Parts, text: &str| parts.push_trimmed(kind, text);
                fill_two(parts, &patterns.signed_pattern, literal, unsigned, sign);
            }
            Self::Symbol { patterns, symbol, letters: (starts, ends), is_accounting } => {
                let patterns = patterns.get();
                let (positive, negative) = match is_accounting {
                    true => (
                        patterns.get_positive_accounting(*starts, *ends),
                        patterns.get_negative_accounting(*starts, *ends),
                    ),
                    false => (
                        patterns.get_positive(*starts, *ends),
                        patterns.get_negative(*starts, *ends),
                    ),
                };
                let write = |parts: &mut Parts, pattern| {
                    fill_two(parts, pattern, push_signed_literal, unsigned, ("currency", symbol));
                };
                match negative.filter(|_| body.sign == Sign::Negative) {
                    Some(negative) => write(parts, negative),
                    None => {
                        with_sign(parts, body.formatter, body.sign, |parts| write(parts, positive))
                    }
                }
            }
            Self::Name { patterns, names, code } => {
                let operands = (body.operands)();
                let name = names.as_ref().map_or(code.as_str(), |it| it.get().get(operands, rules));
                let pattern = patterns.get().get(operands, rules);
                fill_two(parts, pattern, push_signed_literal, signed, ("currency", name));
            }
            Self::Unit(unit) => {
                let pattern = unit.pattern((body.operands)(), rules);
                let Some((before, after)) = pattern.split_once(units::NUMBER) else {
                    return parts.push_trimmed("unit", &pattern);
                };
                parts.push_trimmed("unit", before);
                signed(parts);
                parts.push_trimmed("unit", after);
            }
        }
    }
}

/// Writes the locale's sign around something, which takes the place of the digit in a signed zero.
pub fn with_sign(
    parts: &mut Parts,
    formatter: &DecimalFormatter,
    sign: Sign,
    write: impl Fn(&mut Parts),
) {
    if sign == Sign::None {
        return write(parts);
    }
    for (kind, text) in Parts::of(&formatter.format(&Decimal::from(0).with_sign(sign))).iter() {
        if kind == "integer" { write(parts) } else { parts.push_trimmed(kind, text) }
    }
}

/// Writes a pattern whose own words are parts of one kind.
pub fn fill(
    parts: &mut Parts,
    pattern: &SinglePlaceholderPattern,
    kind: Word,
    number: impl Fn(&mut Parts),
) {
    for item in pattern.iter() {
        match item {
            PatternItem::Literal(text) => parts.push_trimmed(kind, text),
            PatternItem::Placeholder(_) => number(parts),
        }
    }
}

fn fill_two(
    parts: &mut Parts,
    pattern: &DoublePlaceholderPattern,
    literal: impl Fn(&mut Parts, &str),
    number: impl Fn(&mut Parts),
    (kind, second): (Word, &str),
) {
    for item in pattern.iter() {
        match item {
            PatternItem::Literal(text) => literal(parts, text),
            PatternItem::Placeholder(DoublePlaceholderKey::Place0) => number(parts),
            PatternItem::Placeholder(_) => parts.push_trimmed(kind, second),
        }
    }
}

/// A currency's negative pattern has the minus sign among its literal text.
fn push_signed_literal(parts: &mut Parts, text: &str) {
    for character in text.chars() {
        let kind = if matches!(character, '-' | '\u{2212}') { "minusSign" } else { LITERAL };
        parts.push(kind, character.encode_utf8(&mut [0; 4]));
    }
}
