//! `Intl.DurationFormat`: <https://tc39.es/ecma402/#durationformat-objects>

use super::data::{self, Experimental};
use super::list;
use super::negotiate::Resolved;
use super::number::style::Choice;
use super::number::{Amount, Look, NumberFormat};
use super::options::{Options, Record, Word};
use super::parts::{LITERAL, new_part};
use super::service::{self, STATICS, Service};
use crate::runtime::*;
use fixed_decimal::{Decimal, Sign};
use icu::experimental::duration::provider::DigitalDurationDataV1;

const UNITS: [Word; 10] = [
    "year",
    "month",
    "week",
    "day",
    "hour",
    "minute",
    "second",
    "millisecond",
    "microsecond",
    "nanosecond",
];
const DAY: usize = 3;
const HOUR: usize = 4;
const MINUTE: usize = 5;
const SECOND: usize = 6;
/// The length of each unit from a day down, in nanoseconds.
const LENGTHS: [i128; 7] =
    [86_400_000_000_000, 3_600_000_000_000, 60_000_000_000, 1_000_000_000, 1_000_000, 1000, 1];
const STYLES: &[Word] = &["long", "short", "narrow", "numeric", "2-digit"];
/// The style of a unit that is shown as the fraction of a larger one.
const FRACTIONAL: Word = "fractional";

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "DurationFormat",
    0,
    service::construct::<DurationFormat>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<DurationFormat>),
    method("format", 1, format),
    method("formatToParts", 1, format_to_parts),
    to_string_tag("Intl.DurationFormat"),
]);

/// How many there are of each of [`UNITS`].
type Duration = [i128; 10];
/// A part's kind, text and unit.
type Part = (Word, String, Option<Word>);

#[derive(Clone, Copy)]
struct Unit {
    style: Word,
    display: Word,
}

struct DurationFormat {
    resolved: Resolved,
    numbering_system: String,
    style: Word,
    units: Vec<Unit>,
    fractional_digits: Option<i16>,
}

fn is_numeric(style: Word) -> bool {
    matches!(style, "numeric" | "2-digit" | FRACTIONAL)
}

impl Unit {
    /// <https://tc39.es/ecma402/#sec-getdurationunitoptions>
    fn read(
        cx: &mut Context,
        options: Options,
        index: usize,
        base: Word,
        previous: Word,
    ) -> Result<Self> {
        let name = format!("{}s", UNITS[index]);
        let (is_clock, is_subsecond) = ((HOUR..=SECOND).contains(&index), index > SECOND);
        let allowed = &STYLES[..3 + 2 * usize::from(is_clock) + usize::from(is_subsecond)];
        let (mut style, mut is_always) = match options.word(cx, &name, allowed)? {
            Some(style) => (style, true),
            None if base == "digital" => (if index < HOUR { "short" } else { "numeric" }, is_clock),
            None if is_numeric(previous) => ("numeric", is_clock),
            None => (base, false),
        };
        if style == "numeric" && is_subsecond {
            (style, is_always) = (FRACTIONAL, false);
        }
        let display = options.word(cx, &format!("{name}Display"), &["auto", "always"])?;
        let display = display.unwrap_or(if is_always { "always" } else { "auto" });
        if (style == FRACTIONAL && display == "always")
            || (previous == FRACTIONAL && style != FRACTIONAL)
            || (is_numeric(previous) && !is_numeric(style))
        {
            return Err(
                cx.range_error(format!("The options for {name} conflict with a numeric style"))
            );
        }
        if is_clock && is_numeric(previous) {
            style = "2-digit";
        }
        Ok(Self { style, display })
    }
}

impl Service for DurationFormat {
    const NAME: &'static str = "Intl.DurationFormat";

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let (mut resolved, options) = Resolved::read(cx, locales, options, Options::require)?;
        let numbering_system = resolved.numbering_system(cx, options)?;
        let style = options.choice(cx, "style", &["short", "long", "narrow", "digital"])?;
        let mut units = Vec::<Unit>::new();
        for index in 0..UNITS.len() {
            let previous = units.last().map_or("", |unit| unit.style);
            units.push(Unit::read(cx, options, index, style, previous)?);
        }
        let fractional_digits = options.number(cx, "fractionalDigits", 0..=9)?;
        Ok(Self { resolved, numbering_system, style, units, fractional_digits })
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        record.text("locale", &self.resolved.tag())?;
        record.text("numberingSystem", &self.numbering_system)?;
        record.text("style", self.style)?;
        for (name, unit) in UNITS.iter().zip(&self.units) {
            let style = if unit.style == FRACTIONAL { "numeric" } else { unit.style };
            record.text(&format!("{name}s"), style)?;
            record.text(&format!("{name}sDisplay"), unit.display)?;
        }
        if let Some(digits) = self.fractional_digits {
            record.value("fractionalDigits", i32::from(digits));
        }
        Ok(())
    }
}

impl DurationFormat {
    fn takes_fraction(&self, index: usize) -> bool {
        self.units.get(index + 1).is_some_and(|next| next.style == FRACTIONAL)
    }

    /// A unit's amount without its sign, with the smaller units if they are its fraction.
    fn amount(&self, duration: &Duration, index: usize) -> Decimal {
        let end = if self.takes_fraction(index) { UNITS.len() } else { index + 1 };
        let total = duration[index..end].iter().fold(0, |total, count| total * 1000 + count.abs());
        let mut amount = Decimal::from(total);
        (index + 1..end).for_each(|_| amount.multiply_pow10(-3));
        amount
    }

    fn is_shown(&self, duration: &Duration, index: usize) -> bool {
        let is_wanted = |index: usize| {
            self.units[index].display == "always" || !self.amount(duration, index).is_zero()
        };
        let joins_clock =
            || is_numeric(self.units[HOUR].style) && is_wanted(HOUR) && is_wanted(SECOND);
        self.units[index].style != FRACTIONAL
            && (is_wanted(index) || (index == MINUTE && joins_clock()))
    }

    fn number_format(&self, cx: &Context, index: usize) -> Result<NumberFormat> {
        let (mut look, style) = (Look::DEFAULT, self.units[index].style);
        if is_numeric(style) {
            look.grouping = None;
            look.digits.integer = if style == "2-digit" { 2 } else { 1 };
        } else {
            look.choice = Choice::Unit { unit: UNITS[index].into(), display: style };
        }
        if self.takes_fraction(index) {
            look.digits.fraction = Some(self.fractional_digits.map_or((0, 9), |it| (it, it)));
            look.digits.mode = "trunc";
        }
        NumberFormat::with(cx, self.resolved.clone(), self.numbering_system.clone(), look)
    }

    /// <https://tc39.es/ecma402/#sec-partitiondurationformatpattern>
    fn partition(&self, cx: &Context, duration: &Duration) -> Result<Vec<Part>> {
        let locale = &self.resolved.locale;
        let clock =
            data::present(cx, data::load::<DigitalDurationDataV1>(&Experimental, locale, ""))?;
        let mut items = Vec::<Vec<Part>>::new();
        let mut is_in_clock = false;
        for index in (0..UNITS.len()).filter(|index| self.is_shown(duration, *index)) {
            let mut amount = self.amount(duration, index);
            if items.is_empty() && duration.iter().any(|count| *count < 0) {
                amount.sign = Sign::Negative;
            }
            let number = self.number_format(cx, index)?.format(Amount::Finite(amount));
            let parts = number.iter().map(|(kind, text)| (kind, text.into(), Some(UNITS[index])));
            match items.last_mut().filter(|_| is_in_clock) {
                Some(item) => {
                    item.push((LITERAL, clock.get().separator.to_string(), None));
                    item.extend(parts);
                }
                None => items.push(parts.collect()),
            }
            is_in_clock = is_numeric(self.units[index].style);
        }
        let texts: Vec<String> = items.iter().map(|item| join(item)).collect();
        let separators =
            list::separators(&list::formatter(cx, locale, "unit", self.style)?, &texts);
        let mut items = items.into_iter();
        let parts = separators.into_iter().flat_map(|separator| {
            let literal = (!separator.is_empty()).then_some((LITERAL, separator, None));
            literal.into_iter().chain(items.next().unwrap_or_default())
        });
        Ok(parts.collect())
    }
}

fn join(parts: &[Part]) -> String {
    parts.iter().map(|(_, text, _)| text.as_str()).collect()
}

/// <https://tc39.es/ecma402/#sec-todurationrecord>
fn read(cx: &mut Context, value: Local) -> Result<Duration> {
    #[cfg(feature = "temporal")]
    if let Some(duration) = read_temporal(cx, value)? {
        return Ok(duration);
    }
    if value.as_string().is_some() {
        return Err(cx.range_error("A duration must be an object"));
    }
    let object = value.require_object(cx, "A duration")?;
    let mut order: [usize; 10] = std::array::from_fn(|index| index);
    order.sort_by_key(|index| UNITS[*index]);
    let (mut duration, mut is_empty) = ([0; 10], true);
    for index in order {
        let name = format!("{}s", UNITS[index]);
        let Some(value) = object.get(cx, name.as_str())?.defined() else { continue };
        let count = value.to_number(cx)?;
        if count.fract() != 0.0 {
            return Err(cx.range_error(format!("A duration's {name} must be an integer")));
        }
        (duration[index], is_empty) = (count as i128, false);
    }
    if is_empty {
        return Err(cx.type_error("A duration must have at least one unit"));
    }
    is_valid(&duration).then_some(duration).ok_or_else(|| cx.range_error("Invalid duration"))
}

#[cfg(feature = "temporal")]
fn read_temporal(cx: &Context, value: Local) -> Result<Option<Duration>> {
    use crate::builtins::temporal::Temporal;
    let duration = match (Temporal::of(cx, value), value.as_string()) {
        (Some(Temporal::Duration(duration)), _) => *duration,
        (_, Some(text)) => temporal_rs::Duration::from_utf8(text.to_utf8(cx).as_bytes())
            .map_err(|_| cx.range_error("Invalid duration"))?,
        _ => return Ok(None),
    };
    Ok(Some(crate::builtins::temporal::split_duration(&duration)))
}

/// <https://tc39.es/ecma402/#sec-isvalidduration>
fn is_valid(duration: &Duration) -> bool {
    let lengths = duration[DAY..].iter().zip(LENGTHS);
    let time = lengths.fold(0, |total: i128, (count, length)| {
        total.saturating_add(count.saturating_abs().saturating_mul(length))
    });
    (duration.iter().all(|count| *count >= 0) || duration.iter().all(|count| *count <= 0))
        && duration[..DAY].iter().all(|count| count.unsigned_abs() < 1 << 32)
        && time < LENGTHS[SECOND - DAY] << 53
}

fn format_with(cx: &mut Context, format: &DurationFormat, value: Local) -> Result<Local> {
    let duration = read(cx, value)?;
    Ok(cx.new_string(join(&format.partition(cx, &duration)?))?.into())
}

fn format(cx: &mut Context, args: Args) -> Result<Local> {
    let format = service::this::<DurationFormat>(cx, args)?;
    format_with(cx, &format, args.get(cx, 0))
}

fn format_to_parts(cx: &mut Context, args: Args) -> Result<Local> {
    let format = service::this::<DurationFormat>(cx, args)?;
    let duration = read(cx, args.get(cx, 0))?;
    let parts = format.partition(cx, &duration)?.into_iter().map(|(kind, text, unit)| {
        new_part(cx, kind, cx.new_string(text)?, unit.map(|unit| ("unit", unit)))
    });
    Ok(cx.new_array(&parts.collect::<Result<Vec<_>>>()?).into())
}

/// `toLocaleString` for a receiver that is a `Temporal.Duration`.
#[cfg(feature = "temporal")]
pub fn to_locale_string(cx: &mut Context, args: Args) -> Result<Local> {
    let format = service::cached(cx, 0, args.get(cx, 0), args.get(cx, 1), DurationFormat::new)?;
    format_with(cx, &format, args.this(cx))
}
