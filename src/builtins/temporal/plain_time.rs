//! `Temporal.PlainTime`: <https://tc39.es/proposal-temporal/#sec-temporal-plaintime-objects>

use super::fields::TimeFields;
use super::methods::*;
use std::cmp::Ordering;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("PlainTime", 0, construct, Some(&PROTOTYPE), &statics::<PlainTime>());

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&common::<PlainTime>(&CONSTRUCTOR, to_string))
    .with(&[
        time_getters!(PlainTime),
        &arithmetic::<PlainTime>(),
        &[
            method("with", 1, with),
            method("round", 1, round),
            method("equals", 1, equals::<PlainTime>),
        ],
    ]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let fields = TimeFields::from_arguments(cx, args, 0)?;
    instantiate(cx, new_target, regulate_time(fields, Overflow::Reject))
}

pub fn regulate_time(fields: TimeFields, overflow: Overflow) -> TemporalResult<PlainTime> {
    PlainTime::from_partial(fields.narrow(overflow), Some(overflow))
}

impl FromScript for PlainTime {
    fn from_script_with(cx: &mut Context, item: Local, options: Local) -> Result<Self> {
        let time = match Temporal::of(cx, item) {
            Some(Temporal::PlainTime(time)) => *time,
            Some(Temporal::PlainDateTime(date_time)) => date_time.to_plain_time(),
            Some(Temporal::ZonedDateTime(zoned)) => zoned.to_plain_time(),
            _ if item.is_object() => {
                let fields = Fields::read(cx, item, &Calendar::ISO, Wanted::TIME | Wanted::ANY)?;
                return regulate_time(fields.time, read_overflow(cx, options)?).or_throw(cx);
            }
            _ => Self::from_utf8(require_text(cx, item, "a time")?.as_bytes()).or_throw(cx)?,
        };
        ignoring_overflow(cx, options, time)
    }
}

impl Timeline for PlainTime {
    const CAN_OVERFLOW: bool = false;

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn moved(&self, duration: &Duration, _: Overflow) -> TemporalResult<Self> {
        self.add(duration)
    }

    differences!();
}

fn with(cx: &mut Context, args: Args) -> Result<Local> {
    let time = this::<PlainTime>(cx, args)?;
    let fields = Fields::of_changes(cx, args.get(cx, 0), &Calendar::ISO, Wanted::TIME)?;
    let overflow = read_overflow(cx, args.get(cx, 1))?;
    time.with(fields.time.narrow(overflow), Some(overflow)).to_script(cx)
}

fn round(cx: &mut Context, args: Args) -> Result<Local> {
    this::<PlainTime>(cx, args)?.round(read_rounding(cx, args)?).to_script(cx)
}

fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let time = this::<PlainTime>(cx, args)?;
    time.to_ixdtf_string(Options::new(cx, args.get(cx, 0))?.seconds(cx)?).to_script(cx)
}
