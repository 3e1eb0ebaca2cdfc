//! `Temporal.PlainDateTime`:
//! <https://tc39.es/proposal-temporal/#sec-temporal-plaindatetime-objects>

use super::fields::TimeFields;
use super::methods::*;
use super::plain_date::read_date_arguments;
use super::plain_time::regulate_time;
use std::cmp::Ordering;
use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::partial::PartialDateTime;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "PlainDateTime",
    3,
    construct,
    Some(&PROTOTYPE),
    &statics::<PlainDateTime>(),
);

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(&common::<PlainDateTime>(&CONSTRUCTOR, to_string)).with(&[
        year_month_getters!(PlainDateTime),
        day_getters!(PlainDateTime),
        time_getters!(PlainDateTime),
        &arithmetic::<PlainDateTime>(),
        &[
            method("with", 1, with),
            method("withPlainTime", 0, with_plain_time),
            with_calendar!(PlainDateTime),
            method("round", 1, round),
            method("equals", 1, equals::<PlainDateTime>),
            method("toZonedDateTime", 1, to_zoned_date_time),
            method("toPlainDate", 0, reader!(|value: PlainDateTime| value.to_plain_date())),
            method("toPlainTime", 0, reader!(|value: PlainDateTime| value.to_plain_time())),
        ],
    ]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let (year, month, day) = read_date_arguments(cx, args)?;
    let time = TimeFields::from_arguments(cx, args, 3)?;
    let calendar = to_named_calendar(cx, args.get(cx, 9))?;
    let date = PlainDate::try_new(year, month, day, calendar).or_throw(cx)?;
    let time = regulate_time(time, Overflow::Reject).or_throw(cx)?;
    instantiate(cx, new_target, date.to_plain_date_time(Some(time)))
}

impl FromScript for PlainDateTime {
    fn from_script_with(cx: &mut Context, item: Local, options: Local) -> Result<Self> {
        let date_time = match (Temporal::of(cx, item), item.as_object()) {
            (Some(Temporal::PlainDateTime(date_time)), _) => Ok(date_time.clone()),
            (Some(Temporal::PlainDate(date)), _) => date.to_plain_date_time(None),
            (Some(Temporal::ZonedDateTime(zoned)), _) => Ok(zoned.to_plain_date_time()),
            (_, Some(object)) => {
                let fields = Fields::of_item(cx, object, Wanted::DATE_TIME)?;
                let overflow = read_overflow(cx, options)?;
                let partial = PartialDateTime {
                    fields: fields.date_time(overflow),
                    calendar: fields.calendar,
                };
                return Self::from_partial(partial, Some(overflow)).or_throw(cx);
            }
            (_, None) => {
                let text = require_dated_text(cx, item, "a date and time")?;
                Self::from_parsed(ParsedDateTime::from_utf8(text.as_bytes()).or_throw(cx)?)
            }
        };
        ignoring_overflow(cx, options, date_time)?.or_throw(cx)
    }
}

impl Timeline for PlainDateTime {
    fn order(&self, other: &Self) -> Ordering {
        self.compare_iso(other)
    }

    fn moved(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self> {
        self.add(duration, Some(overflow))
    }

    differences!();
}

fn with(cx: &mut Context, args: Args) -> Result<Local> {
    let date_time = this::<PlainDateTime>(cx, args)?;
    let fields = Fields::of_changes(cx, args.get(cx, 0), date_time.calendar(), Wanted::DATE_TIME)?;
    let overflow = read_overflow(cx, args.get(cx, 1))?;
    date_time.with(fields.date_time(overflow), Some(overflow)).to_script(cx)
}

fn with_plain_time(cx: &mut Context, args: Args) -> Result<Local> {
    let date_time = this::<PlainDateTime>(cx, args)?;
    date_time.with_time(PlainTime::from_optional(cx, args.get(cx, 0))?).to_script(cx)
}

fn round(cx: &mut Context, args: Args) -> Result<Local> {
    this::<PlainDateTime>(cx, args)?.round(read_rounding(cx, args)?).to_script(cx)
}

fn to_zoned_date_time(cx: &mut Context, args: Args) -> Result<Local> {
    let date_time = this::<PlainDateTime>(cx, args)?;
    let zone = to_time_zone(cx, args.get(cx, 0))?;
    let disambiguation = Options::new(cx, args.get(cx, 1))?.disambiguation(cx)?;
    date_time.to_zoned_date_time_with_provider(zone, disambiguation, &Zones).to_script(cx)
}

fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let date_time = this::<PlainDateTime>(cx, args)?;
    let options = Options::new(cx, args.get(cx, 0))?;
    let calendar = options.calendar_name(cx)?;
    date_time.to_ixdtf_string(options.seconds(cx)?, calendar).to_script(cx)
}
