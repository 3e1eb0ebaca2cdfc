//! `Temporal.PlainMonthDay`:
//! <https://tc39.es/proposal-temporal/#sec-temporal-plainmonthday-objects>

use super::methods::*;
use temporal_rs::parsed_intermediates::ParsedDate;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "PlainMonthDay",
    2,
    construct,
    Some(&PROTOTYPE),
    &[method("from", 1, from::<PlainMonthDay>)],
);

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(&common::<PlainMonthDay>(&CONSTRUCTOR, date_to_string!(PlainMonthDay))).with(
        &[
            getters! { PlainMonthDay:
                "calendarId" => calendar_id,
                "monthCode" => month_code,
                "day" => day,
            },
            &[
                date_with!(PlainMonthDay, Wanted::DATE),
                method("equals", 1, equals::<PlainMonthDay>),
                method("toPlainDate", 1, to_plain_date),
            ],
        ],
    );

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let month = to_small_integer(cx, args.get(cx, 0))?;
    let day = to_small_integer(cx, args.get(cx, 1))?;
    let calendar = to_named_calendar(cx, args.get(cx, 2))?;
    let year = args.get(cx, 3).defined().map(|year| to_integer(cx, year)).transpose()?;
    let month_day = PlainMonthDay::new_with_overflow(month, day, calendar, Overflow::Reject, year);
    instantiate(cx, new_target, month_day)
}

impl FromScript for PlainMonthDay {
    fn from_script_with(cx: &mut Context, item: Local, options: Local) -> Result<Self> {
        let month_day = match (Temporal::of(cx, item), item.as_object()) {
            (Some(Temporal::PlainMonthDay(month_day)), _) => Ok(month_day.clone()),
            (_, Some(object)) => {
                let fields = Fields::of_item(cx, object, Wanted::DATE)?;
                let overflow = read_overflow(cx, options)?;
                return Self::from_partial(fields.into_date(), Some(overflow)).or_throw(cx);
            }
            (_, None) => {
                let text = require_dated_text(cx, item, "a month and day")?;
                Self::from_parsed(ParsedDate::month_day_from_utf8(text.as_bytes()).or_throw(cx)?)
            }
        };
        ignoring_overflow(cx, options, month_day)?.or_throw(cx)
    }
}

fn to_plain_date(cx: &mut Context, args: Args) -> Result<Local> {
    let month_day = this::<PlainMonthDay>(cx, args)?;
    let fields = Fields::read(cx, args.get(cx, 0), month_day.calendar(), Wanted::YEAR)?;
    month_day.to_plain_date(Some(fields.date)).to_script(cx)
}
