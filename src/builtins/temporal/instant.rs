//! `Temporal.Instant`: <https://tc39.es/proposal-temporal/#sec-temporal-instant-objects>

use super::methods::*;
use std::cmp::Ordering;
use temporal_rs::options::UnitGroup;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Instant", 1, construct, Some(&PROTOTYPE), &statics::<Instant>()).with(
        &[&[
            method("fromEpochMilliseconds", 1, from_epoch_milliseconds),
            method("fromEpochNanoseconds", 1, from_epoch_nanoseconds),
        ]],
    );

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&common::<Instant>(&CONSTRUCTOR, to_string))
    .with(&[
        getters! { Instant:
            "epochMilliseconds" => epoch_milliseconds,
            "epochNanoseconds" => epoch_nanoseconds,
        },
        &arithmetic::<Instant>(),
        &[
            method("round", 1, round),
            method("equals", 1, equals::<Instant>),
            method("toZonedDateTimeISO", 1, to_zoned_date_time_iso),
        ],
    ]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let instant = to_epoch_instant(cx, args.get(cx, 0))?;
    instantiate(cx, new_target, Ok(instant))
}

/// A new instant for a date's milliseconds.
pub fn instant_from_time_value(cx: &Context, time: f64) -> Result<Local> {
    Instant::from_epoch_milliseconds(require_integral(cx, time)? as i64).to_script(cx)
}

fn from_epoch_milliseconds(cx: &mut Context, args: Args) -> Result<Local> {
    let time = args.get(cx, 0).to_number(cx)?;
    instant_from_time_value(cx, time)
}

fn from_epoch_nanoseconds(cx: &mut Context, args: Args) -> Result<Local> {
    to_epoch_instant(cx, args.get(cx, 0))?.to_script(cx)
}

impl FromScript for Instant {
    fn from_script_with(cx: &mut Context, item: Local, _: Local) -> Result<Self> {
        match Temporal::of(cx, item) {
            Some(Temporal::Instant(instant)) => Ok(*instant),
            Some(Temporal::ZonedDateTime(zoned)) => Ok(zoned.to_instant()),
            _ => {
                Self::from_utf8(to_primitive_text(cx, item, "an instant")?.as_bytes()).or_throw(cx)
            }
        }
    }
}

impl Timeline for Instant {
    const CAN_OVERFLOW: bool = false;

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn moved(&self, duration: &Duration, _: Overflow) -> TemporalResult<Self> {
        self.add(duration)
    }

    differences!();
}

fn round(cx: &mut Context, args: Args) -> Result<Local> {
    this::<Instant>(cx, args)?.round(read_rounding(cx, args)?).to_script(cx)
}

fn to_zoned_date_time_iso(cx: &mut Context, args: Args) -> Result<Local> {
    let instant = this::<Instant>(cx, args)?;
    let zone = to_time_zone(cx, args.get(cx, 0))?;
    instant.to_zoned_date_time_iso_with_provider(zone, &Zones).to_script(cx)
}

fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let instant = this::<Instant>(cx, args)?;
    let options = Options::new(cx, args.get(cx, 0))?;
    let seconds = options.seconds(cx)?;
    let zone = options.get(cx, name!("timeZone"))?;
    // A wrong unit is reported before a wrong zone.
    UnitGroup::Time.validate_unit(seconds.smallest_unit, None).or_throw(cx)?;
    let zone = zone.map(|zone| to_time_zone(cx, zone)).transpose()?;
    instant.to_ixdtf_string_with_provider(zone, seconds, &Zones).to_script(cx)
}
