//! `Intl.PluralRules`: <https://tc39.es/ecma402/#pluralrules-objects>

use super::data;
use super::negotiate::Resolved;
use super::number::{Amount, Digits, Notation};
use super::options::{Options, Record, Word, string_array};
use super::service::{self, STATICS, Service};
use crate::runtime::*;
use icu::plurals::{PluralCategory, PluralRuleType, PluralRules, PluralRulesWithRanges};

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "PluralRules",
    0,
    service::construct::<Plurals>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<Plurals>),
    method("select", 1, select),
    method("selectRange", 2, select_range),
    to_string_tag("Intl.PluralRules"),
]);

struct Plurals {
    resolved: Resolved,
    kind: Word,
    notation: Notation,
    digits: Digits,
    rules: PluralRulesWithRanges<PluralRules>,
}

impl Service for Plurals {
    const NAME: &'static str = "Intl.PluralRules";

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let (resolved, options) = Resolved::read(cx, locales, options, Options::coerce)?;
        let kind = options.choice(cx, "type", &["cardinal", "ordinal"])?;
        let name = Notation::read_name(cx, options)?;
        let notation = Notation::read(cx, options, name, &resolved.locale)?;
        let digits = Digits::read(cx, options, (0, 3), name == "compact")?;
        let rule_type =
            if kind == "ordinal" { PluralRuleType::Ordinal } else { PluralRuleType::Cardinal };
        let rules = PluralRulesWithRanges::try_new((&resolved.locale).into(), rule_type.into());
        Ok(Self { resolved, kind, notation, digits, rules: data::loaded(cx, rules)? })
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        record.text("locale", &self.resolved.tag())?;
        record.text("type", self.kind)?;
        self.notation.report(record)?;
        self.digits.report_bounds(record);
        let categories = self.rules.rules().categories().map(category_name);
        record.value("pluralCategories", string_array(record.cx, categories)?);
        self.digits.report_rounding(record)
    }
}

impl Plurals {
    /// The category, and the rounded number that decided it.
    fn resolve(&self, amount: Amount) -> (PluralCategory, Option<(fixed_decimal::Decimal, i16)>) {
        let Amount::Finite(mut number) = amount else { return (PluralCategory::Other, None) };
        let exponent = self.notation.scale(&mut number, &self.digits);
        let category = self.rules.rules().category_for(self.notation.operands(&number, exponent));
        (category, Some((number, exponent)))
    }
}

fn category_name(category: PluralCategory) -> Word {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}

fn select(cx: &mut Context, args: Args) -> Result<Local> {
    let plurals = service::this::<Plurals>(cx, args)?;
    let (category, _) = plurals.resolve(Amount::read(cx, args.get(cx, 0))?);
    Ok(cx.new_string(category_name(category))?.into())
}

fn select_range(cx: &mut Context, args: Args) -> Result<Local> {
    let plurals = service::this::<Plurals>(cx, args)?;
    let (start, end) = (args.get(cx, 0), args.get(cx, 1));
    if start.is_undefined() || end.is_undefined() {
        return Err(cx.type_error("A range needs both a start and an end"));
    }
    let (start, end) = (Amount::read(cx, start)?, Amount::read(cx, end)?);
    if matches!(start, Amount::NaN) || matches!(end, Amount::NaN) {
        return Err(cx.range_error("A range cannot include NaN"));
    }
    let (start, end) = (plurals.resolve(start), plurals.resolve(end));
    let category = if start == end { start.0 } else { plurals.rules.resolve_range(start.0, end.0) };
    Ok(cx.new_string(category_name(category))?.into())
}
