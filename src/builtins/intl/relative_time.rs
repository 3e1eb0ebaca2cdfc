//! `Intl.RelativeTimeFormat`: <https://tc39.es/ecma402/#relativetimeformat-objects>

use super::data::{self, Experimental};
use super::negotiate::Resolved;
use super::number::{Amount, Look, NumberFormat, style};
use super::options::{Options, Record, WIDTHS, Word, to_text};
use super::parts::{LITERAL, Parts};
use super::service::{self, STATICS, Service};
use crate::runtime::*;
use icu::experimental::relativetime::provider::*;
use icu::locale::Locale;
use icu_provider::marker::ErasedMarker;
use icu_provider::{DataMarker, DataPayload, DataProvider};

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "RelativeTimeFormat",
    0,
    service::construct::<RelativeTimeFormat>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<RelativeTimeFormat>),
    method("format", 2, |cx, args| partition(cx, args)?.0.to_string(cx)),
    method("formatToParts", 2, format_to_parts),
    to_string_tag("Intl.RelativeTimeFormat"),
]);

type Patterns = DataPayload<ErasedMarker<RelativeTimePatternData<'static>>>;
type Load = fn(&Locale) -> Option<Patterns>;

/// Each unit's patterns, in the order of [`WIDTHS`].
#[rustfmt::skip]
const UNITS: [(Word, [Load; 3]); 8] = [
    ("second", [load::<LongSecondRelativeV1>, load::<ShortSecondRelativeV1>, load::<NarrowSecondRelativeV1>]),
    ("minute", [load::<LongMinuteRelativeV1>, load::<ShortMinuteRelativeV1>, load::<NarrowMinuteRelativeV1>]),
    ("hour", [load::<LongHourRelativeV1>, load::<ShortHourRelativeV1>, load::<NarrowHourRelativeV1>]),
    ("day", [load::<LongDayRelativeV1>, load::<ShortDayRelativeV1>, load::<NarrowDayRelativeV1>]),
    ("week", [load::<LongWeekRelativeV1>, load::<ShortWeekRelativeV1>, load::<NarrowWeekRelativeV1>]),
    ("month", [load::<LongMonthRelativeV1>, load::<ShortMonthRelativeV1>, load::<NarrowMonthRelativeV1>]),
    ("quarter", [load::<LongQuarterRelativeV1>, load::<ShortQuarterRelativeV1>, load::<NarrowQuarterRelativeV1>]),
    ("year", [load::<LongYearRelativeV1>, load::<ShortYearRelativeV1>, load::<NarrowYearRelativeV1>]),
];

fn load<M>(locale: &Locale) -> Option<Patterns>
where
    M: DataMarker<DataStruct = RelativeTimePatternData<'static>>,
    Experimental: DataProvider<M>,
{
    data::load::<M>(&Experimental, locale, "").map(DataPayload::cast)
}

struct RelativeTimeFormat {
    numbers: NumberFormat,
    style: Word,
    numeric: Word,
}

impl Service for RelativeTimeFormat {
    const NAME: &'static str = "Intl.RelativeTimeFormat";

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let (mut resolved, options) = Resolved::read(cx, locales, options, Options::coerce)?;
        let numbering_system = resolved.numbering_system(cx, options)?;
        let style = options.choice(cx, "style", WIDTHS)?;
        let numeric = options.choice(cx, "numeric", &["always", "auto"])?;
        let numbers = NumberFormat::with(cx, resolved, numbering_system, Look::DEFAULT)?;
        Ok(Self { numbers, style, numeric })
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        record.text("locale", &self.numbers.resolved.tag())?;
        record.text("style", self.style)?;
        record.text("numeric", self.numeric)?;
        record.text("numberingSystem", &self.numbers.numbering_system)
    }
}

/// The parts and the unit: <https://tc39.es/ecma402/#sec-PartitionRelativeTimePattern>
fn partition(cx: &mut Context, args: Args) -> Result<(Parts, Word)> {
    let format = service::this::<RelativeTimeFormat>(cx, args)?;
    let value = args.get(cx, 0).to_number(cx)?;
    let name = to_text(cx, args.get(cx, 1))?;
    let Amount::Finite(distance) = value.abs().into() else {
        return Err(cx.range_error("A relative time must be a finite number"));
    };
    let singular = name.strip_suffix('s').unwrap_or(&name);
    let Some((unit, widths)) = UNITS.iter().find(|(unit, _)| *unit == singular) else {
        return Err(cx.range_error(format!("Invalid unit argument for format() '{name}'")));
    };
    let width = WIDTHS.iter().position(|width| *width == format.style).unwrap_or_default();
    let patterns = data::present(cx, widths[width](&format.numbers.resolved.locale))?;
    let patterns = patterns.get();

    let mut parts = Parts::new();
    let offset = Some(value as i8).filter(|it| format.numeric == "auto" && f64::from(*it) == value);
    if let Some(phrase) = offset.and_then(|offset| patterns.relatives.get(&offset)) {
        parts.push(LITERAL, phrase);
    } else {
        let tense = if value.is_sign_negative() { &patterns.past } else { &patterns.future };
        let pattern = tense.get(format.numbers.operands(distance.clone()), &format.numbers.rules);
        let number = format.numbers.format(Amount::Finite(distance));
        style::fill(&mut parts, pattern, LITERAL, |parts| parts.append(&number));
    }
    Ok((parts, unit))
}

fn format_to_parts(cx: &mut Context, args: Args) -> Result<Local> {
    let (parts, unit) = partition(cx, args)?;
    let kinds: Vec<Word> = parts.iter().map(|(kind, _)| kind).collect();
    parts.to_labelled_array(cx, |index| (kinds[index] != LITERAL).then_some(("unit", unit)))
}
