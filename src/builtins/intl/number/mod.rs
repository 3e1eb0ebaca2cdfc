//! `Intl.NumberFormat`: <https://tc39.es/ecma402/#numberformat-objects>
//!
//! ICU4X's formatters for currencies and compact numbers round by rules of their own and do not
//! mark their parts, so this fills in the same patterns itself.

mod amount;
mod digits;
mod notation;
pub(super) mod style;
mod symbols;
pub(super) mod units;

pub(super) use {amount::Amount, digits::Digits, notation::Notation};

use super::data;
use super::negotiate::Resolved;
use super::options::{Options, Record, Word, find_word, out_of_range, to_text, unsupported};
use super::parts::Parts;
use super::service::{self, STATICS, Service};
use crate::runtime::*;
use fixed_decimal::{Decimal, Sign, SignDisplay};
use icu::decimal::DecimalFormatter;
use icu::decimal::options::GroupingStrategy;
use icu::plurals::{PluralOperands, PluralRules};
use style::{Body, Choice, Style};

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "NumberFormat",
    0,
    service::construct::<NumberFormat>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<NumberFormat>),
    method("formatToParts", 1, format_to_parts),
    getter("format", |cx, args| service::bind::<NumberFormat>(cx, args, 1, format)),
    method("formatRange", 2, format_range),
    method("formatRangeToParts", 2, format_range),
    to_string_tag("Intl.NumberFormat"),
]);

/// Everything but the locale that decides how a number looks.
pub(super) struct Look {
    pub choice: Choice,
    pub digits: Digits,
    pub notation: Notation,
    /// None is no grouping.
    pub grouping: Option<Word>,
    pub sign_display: Word,
}

impl Look {
    pub const DEFAULT: Self = Self {
        choice: Choice::Decimal,
        digits: Digits::DEFAULT,
        notation: Notation::STANDARD,
        grouping: Some("auto"),
        sign_display: "auto",
    };
}

pub(super) struct NumberFormat {
    pub resolved: Resolved,
    pub numbering_system: String,
    pub rules: PluralRules,
    look: Look,
    style: Style,
    symbols: symbols::Symbols,
    formatter: DecimalFormatter,
}

impl Service for NumberFormat {
    const NAME: &'static str = "Intl.NumberFormat";
    const IS_CALLABLE: bool = true;

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let (mut resolved, options) = Resolved::read(cx, locales, options, Options::coerce)?;
        let numbering_system = resolved.numbering_system(cx, options)?;
        let choice = Choice::read(cx, options)?;
        let name = Notation::read_name(cx, options)?;
        let digits = Digits::read(cx, options, choice.usual_fraction(name), name == "compact")?;
        let notation = Notation::read(cx, options, name, &resolved.locale)?;
        let grouping = read_grouping(cx, options, if name == "compact" { "min2" } else { "auto" })?;
        let signs = ["auto", "never", "always", "exceptZero", "negative"];
        let sign_display = options.choice(cx, "signDisplay", &signs)?;
        let look = Look { choice, digits, notation, grouping, sign_display };
        Self::with(cx, resolved, numbering_system, look)
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        record.text("locale", &self.resolved.tag())?;
        record.text("numberingSystem", &self.numbering_system)?;
        self.look.choice.report(record)?;
        self.look.digits.report_bounds(record);
        match self.look.grouping {
            Some(grouping) => record.text("useGrouping", grouping)?,
            None => record.value("useGrouping", false),
        }
        self.look.notation.report(record)?;
        record.text("signDisplay", self.look.sign_display)?;
        self.look.digits.report_rounding(record)
    }
}

fn read_grouping(cx: &mut Context, options: Options, usual: Word) -> Result<Option<Word>> {
    let Some(value) = options.get(cx, "useGrouping")? else { return Ok(Some(usual)) };
    if value.as_boolean().is_some() || !value.to_boolean(cx) {
        return Ok(value.to_boolean(cx).then_some("always"));
    }
    match to_text(cx, value)?.as_str() {
        "true" | "false" => Ok(Some(usual)),
        text => find_word(&["min2", "auto", "always"], text)
            .map(Some)
            .ok_or_else(|| out_of_range(cx, "useGrouping", text)),
    }
}

impl NumberFormat {
    pub fn with(
        cx: &Context,
        resolved: Resolved,
        numbering_system: String,
        look: Look,
    ) -> Result<Self> {
        let locale = &resolved.locale;
        let grouping = match look.grouping {
            None => GroupingStrategy::Never,
            Some("min2") => GroupingStrategy::Min2,
            Some("always") => GroupingStrategy::Always,
            Some(_) => GroupingStrategy::Auto,
        };
        let formatter =
            data::loaded(cx, DecimalFormatter::try_new(locale.into(), grouping.into()))?;
        let rules = data::loaded(cx, PluralRules::try_new_cardinal(locale.into()))?;
        let style = Style::load(cx, &look.choice, locale, &numbering_system)?;
        let symbols = symbols::Symbols::load(locale, &numbering_system, &look);
        Ok(Self { resolved, numbering_system, rules, look, style, symbols, formatter })
    }

    /// <https://tc39.es/ecma402/#sec-partitionnumberpattern>
    pub fn format(&self, amount: Amount) -> Parts {
        let mut unsigned = Parts::new();
        let (sign, scaled, exponent) = match amount {
            Amount::Finite(mut number) => {
                if matches!(self.look.choice, Choice::Percent) {
                    number.multiply_pow10(2);
                }
                let exponent = self.look.notation.scale(&mut number, &self.look.digits);
                let sign = self.take_sign(&mut number);
                self.write_digits(&mut unsigned, &number, exponent);
                (sign, number, exponent)
            }
            Amount::Infinite(sign) => {
                unsigned.push("infinity", "∞");
                let mut large = Decimal::from(100).with_sign(sign);
                (self.take_sign(&mut large), large, 0)
            }
            Amount::NaN => {
                unsigned.push("nan", self.symbols.nan);
                (self.take_sign(&mut Decimal::from(0)), Decimal::from(100), 0)
            }
        };
        if sign == Sign::None && matches!(self.style, Style::Decimal) {
            return unsigned;
        }
        let operands = &|| self.look.notation.operands(&scaled, exponent);
        let body = Body { unsigned: &unsigned, sign, operands, formatter: &self.formatter };
        let mut parts = Parts::new();
        self.style.write(&mut parts, &body, &self.rules);
        parts
    }

    /// What decides the plural form of a word beside the number as it is shown.
    pub fn operands(&self, mut number: Decimal) -> PluralOperands {
        self.look.digits.round(&mut number);
        (&number).into()
    }

    /// Leaves the number unsigned, and gives the sign to show.
    fn take_sign(&self, number: &mut Decimal) -> Sign {
        number.apply_sign_display(match self.look.sign_display {
            "auto" => SignDisplay::Auto,
            "never" => SignDisplay::Never,
            "always" => SignDisplay::Always,
            "exceptZero" => SignDisplay::ExceptZero,
            _ => SignDisplay::Negative,
        });
        std::mem::replace(&mut number.sign, Sign::None)
    }

    fn write_digits(&self, parts: &mut Parts, scaled: &Decimal, exponent: i16) {
        let digits = |parts: &mut Parts| match self.symbols.change_anything() {
            true => self.symbols.write(parts, &Parts::of(&self.formatter.format(scaled))),
            false => parts.write(&self.formatter.format(scaled)),
        };
        match self.look.notation.compact_pattern(scaled, exponent, &self.rules) {
            Some(pattern) => style::fill(parts, pattern, "compact", digits),
            None => digits(parts),
        }
        if self.look.notation.shows_exponent() {
            parts.push("exponentSeparator", self.symbols.exponent);
            for (kind, text) in Parts::of(&self.formatter.format(&exponent.into())).iter() {
                match kind {
                    "minusSign" => parts.push_trimmed("exponentMinusSign", text),
                    "integer" => parts.push("exponentInteger", text),
                    _ => {}
                }
            }
        }
    }
}

fn format(cx: &mut Context, args: Args) -> Result<Local> {
    let amount = Amount::read(cx, args.get(cx, 0))?;
    service::bound_to::<NumberFormat>(cx, args).format(amount).to_string(cx)
}

fn format_to_parts(cx: &mut Context, args: Args) -> Result<Local> {
    let format = service::this::<NumberFormat>(cx, args)?;
    format.format(Amount::read(cx, args.get(cx, 0))?).to_array(cx)
}

/// Checks its arguments and then refuses: ICU4X has no patterns for ranges of numbers.
fn format_range(cx: &mut Context, args: Args) -> Result<Local> {
    service::this::<NumberFormat>(cx, args)?;
    let (start, end) = (args.get(cx, 0), args.get(cx, 1));
    if start.is_undefined() || end.is_undefined() {
        return Err(cx.type_error("A range needs both a start and an end"));
    }
    match (Amount::read(cx, start)?, Amount::read(cx, end)?) {
        (Amount::NaN, _) | (_, Amount::NaN) => Err(cx.range_error("A range cannot include NaN")),
        _ => Err(unsupported(cx, "formatRange or formatRangeToParts for numbers")),
    }
}

/// `toLocaleString` for a Number or a BigInt.
pub fn to_locale_string(cx: &mut Context, args: Args, value: Local) -> Result<Local> {
    let format = service::cached(cx, 0, args.get(cx, 0), args.get(cx, 1), NumberFormat::new)?;
    format.format(Amount::read(cx, value)?).to_string(cx)
}
