//! `Temporal.Duration`: <https://tc39.es/proposal-temporal/#sec-temporal-duration-objects>

use super::fields::{no_fields, require_fields};
use super::methods::*;
use super::options::Resolution;
use temporal_rs::options::RelativeTo;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Duration",
    0,
    construct,
    Some(&PROTOTYPE),
    &[method("from", 1, from::<Duration>), method("compare", 2, compare)],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&common::<Duration>(&CONSTRUCTOR, to_string))
    .with(&[
        getters! { Duration:
            "years" => years,
            "months" => months,
            "weeks" => weeks,
            "days" => days,
            "hours" => hours,
            "minutes" => minutes,
            "seconds" => seconds,
            "milliseconds" => milliseconds,
            "microseconds" => microseconds,
            "nanoseconds" => nanoseconds,
            "blank" => is_zero,
        },
        &[
            getter("sign", reader!(|duration: Duration| (duration.sign() as i32))),
            method("with", 1, with),
            method("negated", 0, reader!(|duration: Duration| duration.negated())),
            method("abs", 0, reader!(|duration: Duration| duration.abs())),
            method("add", 1, |cx, args| combine(cx, args, Duration::add)),
            method("subtract", 1, |cx, args| combine(cx, args, Duration::subtract)),
            method("round", 1, round),
            method("total", 1, total),
        ],
    ]);

/// From years to nanoseconds.
type Amounts = [i128; 10];

fn to_amount(cx: &mut Context, value: Local) -> Result<i128> {
    // Too much of any unit, yet far from overflowing the library's sums.
    const EXCESSIVE: f64 = 1e26;
    let number = value.to_number(cx)?;
    Ok(require_integral(cx, number)?.clamp(-EXCESSIVE, EXCESSIVE) as i128)
}

fn join(amounts: Amounts) -> TemporalResult<Duration> {
    let [.., microseconds, nanoseconds] = amounts;
    let [years, months, weeks, days, hours, minutes, seconds, milliseconds, ..] =
        amounts.map(|amount| amount.clamp((-i64::MAX).into(), i64::MAX.into()) as i64);
    Duration::new(
        years,
        months,
        weeks,
        days,
        hours,
        minutes,
        seconds,
        milliseconds,
        microseconds,
        nanoseconds,
    )
}

pub fn split(duration: &Duration) -> Amounts {
    [
        duration.years().into(),
        duration.months().into(),
        duration.weeks().into(),
        duration.days().into(),
        duration.hours().into(),
        duration.minutes().into(),
        duration.seconds().into(),
        duration.milliseconds().into(),
        duration.microseconds(),
        duration.nanoseconds(),
    ]
}

/// Replaces those amounts that an object has, of which there must be one.
fn with_fields(cx: &mut Context, mut amounts: Amounts, item: Local) -> Result<Duration> {
    let object = require_fields(cx, item)?;
    let alphabetical = [
        (name!("days"), 3),
        (name!("hours"), 4),
        (name!("microseconds"), 8),
        (name!("milliseconds"), 7),
        (name!("minutes"), 5),
        (name!("months"), 1),
        (name!("nanoseconds"), 9),
        (name!("seconds"), 6),
        (name!("weeks"), 2),
        (name!("years"), 0),
    ];
    let mut is_empty = true;
    for (name, index) in alphabetical {
        if let Some(value) = object.get(cx, name)?.defined() {
            amounts[index] = to_amount(cx, value)?;
            is_empty = false;
        }
    }
    if is_empty { Err(no_fields(cx)) } else { join(amounts).or_throw(cx) }
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let mut amounts = Amounts::default();
    for (index, amount) in amounts.iter_mut().enumerate() {
        if let Some(value) = args.get(cx, index).defined() {
            *amount = to_amount(cx, value)?;
        }
    }
    instantiate(cx, new_target, join(amounts))
}

impl FromScript for Duration {
    fn from_script_with(cx: &mut Context, item: Local, _: Local) -> Result<Self> {
        match Temporal::of(cx, item) {
            Some(Temporal::Duration(duration)) => Ok(*duration),
            _ if item.is_object() => with_fields(cx, Amounts::default(), item),
            _ => Self::from_utf8(require_text(cx, item, "a duration")?.as_bytes()).or_throw(cx),
        }
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalrelativetooption>
fn read_relative_to(cx: &mut Context, options: Options) -> Result<Option<RelativeTo>> {
    let Some(item) = options.get(cx, name!("relativeTo"))? else { return Ok(None) };
    let start = match (Temporal::of(cx, item), item.as_object()) {
        (Some(Temporal::ZonedDateTime(zoned)), _) => Ok(zoned.clone().into()),
        (Some(Temporal::PlainDate(date)), _) => Ok(date.clone().into()),
        (Some(Temporal::PlainDateTime(date_time)), _) => Ok(date_time.to_plain_date().into()),
        (_, Some(object)) => {
            let wanted = Wanted::DATE_TIME | Wanted::OFFSET | Wanted::TIME_ZONE;
            let fields = Fields::of_item(cx, object, wanted)?;
            match fields.time_zone {
                Some(_) => fields.resolve(Resolution::DEFAULT).map(Into::into),
                None => PlainDate::from_partial(fields.into_date(), None).map(Into::into),
            }
        }
        (_, None) => RelativeTo::try_from_str_with_provider(
            &require_dated_text(cx, item, "relativeTo")?,
            &Zones,
        ),
    };
    start.map(Some).or_throw(cx)
}

/// Refuses a duration that is too long to count in `unit` from `start`.
fn check_span(
    cx: &Context,
    duration: &Duration,
    start: Option<&RelativeTo>,
    unit: Unit,
) -> Result<()> {
    const ROUGHLY_PER_YEAR: [f64; 10] =
        [1.0, 12.0, 52.0, 365.0, 8760.0, 5.3e5, 3.2e7, 3.2e10, 3.2e13, 3.2e16];
    let calendar = match start {
        Some(RelativeTo::PlainDate(date)) => date.calendar(),
        Some(RelativeTo::ZonedDateTime(zoned)) => zoned.calendar(),
        None => return Ok(()),
    };
    let amounts = split(duration).into_iter().zip(ROUGHLY_PER_YEAR);
    check_month_count(cx, calendar, unit, || amounts.map(|(amount, per)| amount as f64 / per).sum())
}

fn compare(cx: &mut Context, args: Args) -> Result<Local> {
    let first = to_duration(cx, args.get(cx, 0))?;
    let second = to_duration(cx, args.get(cx, 1))?;
    let start = read_relative_to(cx, Options::new(cx, args.get(cx, 2))?)?;
    first.compare_with_provider(&second, start, &Zones).to_script(cx)
}

fn with(cx: &mut Context, args: Args) -> Result<Local> {
    let amounts = split(&this(cx, args)?);
    with_fields(cx, amounts, args.get(cx, 0))?.to_script(cx)
}

fn combine(
    cx: &mut Context,
    args: Args,
    operation: fn(&Duration, &Duration) -> TemporalResult<Duration>,
) -> Result<Local> {
    operation(&this(cx, args)?, &to_duration(cx, args.get(cx, 0))?).to_script(cx)
}

fn round(cx: &mut Context, args: Args) -> Result<Local> {
    let duration = this::<Duration>(cx, args)?;
    let options = Options::or_shorthand(cx, args.get(cx, 0), name!("smallestUnit"))?;
    let largest_unit = options.largest_unit(cx)?;
    let start = read_relative_to(cx, options)?;
    let mut rounding = options.rounding(cx)?;
    rounding.largest_unit = largest_unit;
    let own_unit = match (duration.years(), duration.months()) {
        (0, 0) => Unit::Day,
        (0, _) => Unit::Month,
        _ => Unit::Year,
    };
    let unit = effective_unit(largest_unit, rounding.smallest_unit, own_unit);
    check_span(cx, &duration, start.as_ref(), unit)?;
    duration.round_with_provider(rounding, start, &Zones).to_script(cx)
}

fn total(cx: &mut Context, args: Args) -> Result<Local> {
    let duration = this::<Duration>(cx, args)?;
    let options = Options::or_shorthand(cx, args.get(cx, 0), name!("unit"))?;
    let start = read_relative_to(cx, options)?;
    let unit = options.required_choice(cx, name!("unit"))?;
    check_span(cx, &duration, start.as_ref(), unit)?;
    Ok(duration.total_with_provider(unit, start, &Zones).or_throw(cx)?.as_inner().into())
}

fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let duration = this::<Duration>(cx, args)?;
    duration.as_temporal_string(Options::new(cx, args.get(cx, 0))?.seconds(cx)?).to_script(cx)
}
