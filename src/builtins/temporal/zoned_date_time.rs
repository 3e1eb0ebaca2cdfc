//! `Temporal.ZonedDateTime`:
//! <https://tc39.es/proposal-temporal/#sec-temporal-zoneddatetime-objects>

use super::methods::*;
use super::options::Resolution;
use std::cmp::Ordering;
use temporal_rs::TimeZone;
use temporal_rs::options::{DifferenceSettings, OffsetDisambiguation};
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;

type Zoned = ZonedDateTime;

const FIELDS: Wanted = Wanted::DATE_TIME.union(Wanted::OFFSET);

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("ZonedDateTime", 2, construct, Some(&PROTOTYPE), &statics::<Zoned>());

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&common::<Zoned>(&CONSTRUCTOR, to_string))
    .with(&[
        year_month_getters!(Zoned),
        day_getters!(Zoned),
        time_getters!(Zoned),
        getters! { Zoned:
            "epochMilliseconds" => epoch_milliseconds,
            "epochNanoseconds" => epoch_nanoseconds,
            "offsetNanoseconds" => offset_nanoseconds,
            "offset" => offset,
        },
        &arithmetic::<Zoned>(),
        &[
            getter("timeZoneId", time_zone_id),
            getter("hoursInDay", reader!(|zoned: Zoned| zoned.hours_in_day_with_provider(&Zones))),
            method("with", 1, with),
            method("withPlainTime", 0, with_plain_time),
            method("withTimeZone", 1, with_time_zone),
            with_calendar!(Zoned),
            method("round", 1, round),
            method("equals", 1, equals),
            method("startOfDay", 0, start_of_day),
            method("getTimeZoneTransition", 1, get_time_zone_transition),
            method("toInstant", 0, reader!(|zoned: Zoned| zoned.to_instant())),
            method("toPlainDate", 0, reader!(|zoned: Zoned| zoned.to_plain_date())),
            method("toPlainTime", 0, reader!(|zoned: Zoned| zoned.to_plain_time())),
            method("toPlainDateTime", 0, reader!(|zoned: Zoned| zoned.to_plain_date_time())),
        ],
    ]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let instant = to_epoch_instant(cx, args.get(cx, 0))?;
    let name = require_text(cx, args.get(cx, 1), "a time zone")?;
    let zone = TimeZone::try_from_identifier_str_with_provider(&name, &Zones).or_throw(cx)?;
    let calendar = to_named_calendar(cx, args.get(cx, 2))?;
    let zoned = Zoned::try_new_from_instant_with_provider(instant, zone, calendar, &Zones);
    instantiate(cx, new_target, zoned)
}

impl FromScript for Zoned {
    fn from_script_with(cx: &mut Context, item: Local, options: Local) -> Result<Self> {
        let read_resolution = |cx: &mut Context| {
            Options::new(cx, options)?.resolution(cx, OffsetDisambiguation::Reject)
        };
        match (Temporal::of(cx, item), item.as_object()) {
            (Some(Temporal::ZonedDateTime(zoned)), _) => {
                let zoned = zoned.clone();
                read_resolution(cx).map(|_| zoned)
            }
            (_, Some(object)) => {
                let fields = Fields::of_item(cx, object, FIELDS | Wanted::REQUIRED_TIME_ZONE)?;
                fields.resolve(read_resolution(cx)?).or_throw(cx)
            }
            (_, None) => {
                let text = require_dated_text(cx, item, "a zoned date and time")?;
                let parsed = ParsedZonedDateTime::from_utf8_with_provider(text.as_bytes(), &Zones)
                    .or_throw(cx)?;
                let Resolution { disambiguation, offset, .. } = read_resolution(cx)?;
                Self::from_parsed_with_provider(parsed, disambiguation, offset, &Zones).or_throw(cx)
            }
        }
    }
}

impl Timeline for Zoned {
    fn order(&self, other: &Self) -> Ordering {
        self.compare_instant(other)
    }

    fn moved(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self> {
        self.add_with_provider(duration, Some(overflow), &Zones)
    }

    fn until(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration> {
        self.until_with_provider(other, settings, &Zones)
    }

    fn since(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration> {
        self.since_with_provider(other, settings, &Zones)
    }
}

fn time_zone_id(cx: &mut Context, args: Args) -> Result<Local> {
    this::<Zoned>(cx, args)?.time_zone().identifier_with_provider(&Zones).to_script(cx)
}

fn with(cx: &mut Context, args: Args) -> Result<Local> {
    let zoned = this::<Zoned>(cx, args)?;
    let fields = Fields::of_changes(cx, args.get(cx, 0), zoned.calendar(), FIELDS)?;
    let Resolution { disambiguation, offset, overflow } =
        Options::new(cx, args.get(cx, 1))?.resolution(cx, OffsetDisambiguation::Prefer)?;
    let fields = fields.zoned(overflow);
    zoned
        .with_with_provider(fields, Some(disambiguation), Some(offset), Some(overflow), &Zones)
        .to_script(cx)
}

fn with_plain_time(cx: &mut Context, args: Args) -> Result<Local> {
    let zoned = this::<Zoned>(cx, args)?;
    let time = PlainTime::from_optional(cx, args.get(cx, 0))?;
    zoned.with_plain_time_and_provider(time, &Zones).to_script(cx)
}

fn with_time_zone(cx: &mut Context, args: Args) -> Result<Local> {
    let zoned = this::<Zoned>(cx, args)?;
    zoned.with_time_zone_with_provider(to_time_zone(cx, args.get(cx, 0))?, &Zones).to_script(cx)
}

fn round(cx: &mut Context, args: Args) -> Result<Local> {
    this::<Zoned>(cx, args)?.round_with_provider(read_rounding(cx, args)?, &Zones).to_script(cx)
}

fn equals(cx: &mut Context, args: Args) -> Result<Local> {
    let zoned = this::<Zoned>(cx, args)?;
    zoned.equals_with_provider(&Zoned::from_script(cx, args.get(cx, 0))?, &Zones).to_script(cx)
}

fn start_of_day(cx: &mut Context, args: Args) -> Result<Local> {
    this::<Zoned>(cx, args)?.start_of_day_with_provider(&Zones).to_script(cx)
}

fn get_time_zone_transition(cx: &mut Context, args: Args) -> Result<Local> {
    let zoned = this::<Zoned>(cx, args)?;
    let name = name!("direction");
    let direction = Options::or_shorthand(cx, args.get(cx, 0), name)?.required_choice(cx, name)?;
    let transition =
        zoned.get_time_zone_transition_with_provider(direction, &Zones).or_throw(cx)?;
    transition.map_or(Ok(Local::NULL), |transition| transition.to_script(cx))
}

fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let zoned = this::<Zoned>(cx, args)?;
    let options = Options::new(cx, args.get(cx, 0))?;
    let calendar = options.calendar_name(cx)?;
    let digits = options.fractional_second_digits(cx)?;
    let offset = options.choice(cx, name!("offset"))?.unwrap_or_default();
    let seconds = options.seconds_with(cx, digits)?;
    let zone = options.choice(cx, name!("timeZoneName"))?.unwrap_or_default();
    zoned.to_ixdtf_string_with_provider(offset, zone, calendar, seconds, &Zones).to_script(cx)
}
