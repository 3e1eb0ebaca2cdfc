//! `Temporal.PlainYearMonth`:
//! <https://tc39.es/proposal-temporal/#sec-temporal-plainyearmonth-objects>

use super::methods::*;
use std::cmp::Ordering;
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::partial::PartialYearMonth;

const FIELDS: Wanted = Wanted::YEAR.union(Wanted::MONTH);

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "PlainYearMonth",
    2,
    construct,
    Some(&PROTOTYPE),
    &statics::<PlainYearMonth>(),
);

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(&common::<PlainYearMonth>(&CONSTRUCTOR, date_to_string!(PlainYearMonth)))
        .with(&[
            year_month_getters!(PlainYearMonth),
            &arithmetic::<PlainYearMonth>(),
            &[
                date_with!(PlainYearMonth, FIELDS),
                method("equals", 1, equals::<PlainYearMonth>),
                method("toPlainDate", 1, to_plain_date),
            ],
        ]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let year = to_integer(cx, args.get(cx, 0))?;
    let month = to_small_integer(cx, args.get(cx, 1))?;
    let calendar = to_named_calendar(cx, args.get(cx, 2))?;
    let day = args.get(cx, 3).defined().map(|day| to_small_integer(cx, day)).transpose()?;
    instantiate(cx, new_target, PlainYearMonth::try_new(year, month, day, calendar))
}

impl FromScript for PlainYearMonth {
    fn from_script_with(cx: &mut Context, item: Local, options: Local) -> Result<Self> {
        let year_month = match (Temporal::of(cx, item), item.as_object()) {
            (Some(Temporal::PlainYearMonth(year_month)), _) => Ok(year_month.clone()),
            (_, Some(object)) => {
                let Fields { date, calendar, .. } = Fields::of_item(cx, object, FIELDS)?;
                let partial = PartialYearMonth { calendar_fields: date.into(), calendar };
                return Self::from_partial(partial, Some(read_overflow(cx, options)?)).or_throw(cx);
            }
            (_, None) => {
                let text = require_dated_text(cx, item, "a year and month")?;
                Self::from_parsed(ParsedDate::year_month_from_utf8(text.as_bytes()).or_throw(cx)?)
            }
        };
        ignoring_overflow(cx, options, year_month)?.or_throw(cx)
    }
}

impl Timeline for PlainYearMonth {
    const LARGEST_UNIT: Unit = Unit::Year;

    fn order(&self, other: &Self) -> Ordering {
        self.compare_iso(other)
    }

    fn moved(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self> {
        self.add(duration, overflow)
    }

    differences!();
}

fn to_plain_date(cx: &mut Context, args: Args) -> Result<Local> {
    let year_month = this::<PlainYearMonth>(cx, args)?;
    let fields = Fields::read(cx, args.get(cx, 0), year_month.calendar(), Wanted::DAY)?;
    year_month.to_plain_date(Some(fields.date)).to_script(cx)
}
