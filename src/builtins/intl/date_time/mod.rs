//! `Intl.DateTimeFormat`: <https://tc39.es/ecma402/#datetimeformat-objects>

mod pattern;
mod range;
mod request;
mod skeleton;
#[cfg(feature = "temporal")]
pub mod temporal;
mod writer;
mod zone;

pub use request::Subject;

use super::negotiate::Resolved;
use super::options::{Options, Record, Word, find_word, parse_keyword, unsupported};
use super::parts::Parts;
use super::service::{self, STATICS, Service};
use super::supported;
use crate::base::date::time_clip;
#[cfg(feature = "temporal")]
use crate::builtins::temporal::Temporal;
use crate::runtime::*;
use icu::calendar::AnyCalendarKind;
use icu::datetime::DateTimeFormatterPreferences;
use icu::datetime::preferences::{CalendarAlgorithm, HourCycle};
use icu::decimal::DecimalFormatter;
use icu::locale::Locale;
use icu::locale::extensions::unicode::key;
use pattern::Pattern;
use request::Request;
use std::cell::RefCell;
use std::rc::Rc;
use zone::{Moment, Zone};

pub(super) const HOUR_CYCLES: &[Word] = &["h11", "h12", "h23", "h24"];

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "DateTimeFormat",
    0,
    service::construct::<DateTimeFormat>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<DateTimeFormat>),
    method("formatToParts", 1, format_to_parts),
    getter("format", |cx, args| service::bind::<DateTimeFormat>(cx, args, 1, format)),
    method("formatRange", 2, range::format),
    method("formatRangeToParts", 2, range::format_to_parts),
    to_string_tag("Intl.DateTimeFormat"),
]);

struct DateTimeFormat {
    resolved: Resolved,
    preferences: DateTimeFormatterPreferences,
    calendar: Word,
    numbering_system: String,
    /// Only if the script chose one.
    hour_cycle: Option<Word>,
    zone: Zone,
    request: Request,
    /// What this was made for.
    subject: Subject,
    /// One for each kind of value that has been formatted.
    layouts: RefCell<Vec<Rc<Layout>>>,
}

struct Layout {
    subject: Subject,
    fields: Request,
    pattern: Pattern,
    writer: writer::Writer,
    lacks_day_periods: bool,
}

/// Something to format.
struct Value {
    subject: Subject,
    time: f64,
    #[cfg(feature = "temporal")]
    calendar: Option<Word>,
}

impl Value {
    fn new(subject: Subject, time: f64) -> Self {
        Self {
            subject,
            time: time_clip(time),
            #[cfg(feature = "temporal")]
            calendar: None,
        }
    }

    fn read(cx: &mut Context, value: Local) -> Result<Self> {
        #[cfg(feature = "temporal")]
        if let Some(value) = Temporal::of(cx, value).and_then(Self::of_temporal) {
            return Ok(value);
        }
        let time = if value.is_undefined() {
            crate::builtins::date::now(cx)
        } else {
            value.to_number(cx)?
        };
        Ok(Self::new(Subject::TimeValue, time))
    }
}

impl Subject {
    /// Its key in the cache of formatters.
    fn purpose(self) -> u8 {
        match self {
            Self::TimeValue => 0,
            Self::Instant => 1,
            Self::DateOf => 2,
            Self::TimeOf => 3,
            #[cfg(feature = "temporal")]
            Self::Temporal(class) => 4 + class as u8,
        }
    }
}

impl Service for DateTimeFormat {
    const NAME: &'static str = "Intl.DateTimeFormat";
    const IS_CALLABLE: bool = true;
    const OWNED_BYTES: usize = 2048;

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        Self::create(cx, locales, options, Subject::TimeValue, None)
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        let layout = self.layout(record.cx, self.subject)?;
        record.text("locale", &self.resolved.tag())?;
        record.text("calendar", self.calendar)?;
        record.text("numberingSystem", &self.numbering_system)?;
        record.text("timeZone", &self.zone.name)?;
        if let Some(cycle) = layout.pattern.hour_cycle().map(|own| self.hour_cycle.unwrap_or(own)) {
            record.text("hourCycle", cycle)?;
            record.value("hour12", matches!(cycle, "h11" | "h12"));
        }
        layout.pattern.resolved(layout.fields).report(record)
    }
}

impl DateTimeFormat {
    /// <https://tc39.es/ecma402/#sec-createdatetimeformat>
    fn create(
        cx: &mut Context,
        locales: Local,
        options: Local,
        subject: Subject,
        own_zone: Option<&str>,
    ) -> Result<Self> {
        let (mut resolved, options) = Resolved::read(cx, locales, options, Options::coerce)?;
        let calendar = options.keyword(cx, "calendar")?;
        let calendar =
            resolved.keyword(key!("ca"), calendar, |it| supported::CALENDARS.contains(&it));
        let calendar = calendar.and_then(|name| find_word(supported::CALENDARS, &name));
        let calendar = calendar.unwrap_or_else(|| default_calendar(&resolved.locale));
        let numbering_system = resolved.numbering_system(cx, options)?;
        let hour_cycle = read_hour_cycle(cx, options, &mut resolved)?;
        let zone = read_zone(cx, options, own_zone)?;
        let request = Request::read(cx, options)?;
        #[cfg(feature = "temporal")]
        if matches!(subject, Subject::Temporal(class) if !class.allows(&request)) {
            return Err(no_such_fields(cx));
        }

        let mut preferences = DateTimeFormatterPreferences::from(&resolved.locale);
        if calendar == "iso8601" {
            preferences.calendar_algorithm = Some(CalendarAlgorithm::Gregory);
        }
        preferences.hour_cycle = match hour_cycle {
            Some("h11") => Some(HourCycle::H11),
            Some("h12") => Some(HourCycle::H12),
            Some(_) => Some(HourCycle::H23),
            // Only the patterns for twelve hours have a place for the part of the day.
            None if request.day_period.is_some() && request.hour.is_none() => Some(HourCycle::H12),
            None => None,
        };
        let layouts = RefCell::default();
        let format = Self {
            resolved,
            preferences,
            calendar,
            numbering_system,
            hour_cycle,
            zone,
            request,
            subject,
            layouts,
        };
        format.layout(cx, subject)?;
        Ok(format)
    }

    fn layout(&self, cx: &Context, subject: Subject) -> Result<Rc<Layout>> {
        if let Some(layout) = self.layouts.borrow().iter().find(|it| it.subject == subject) {
            return Ok(layout.clone());
        }
        let fields = self.request.for_subject(subject).ok_or_else(|| no_such_fields(cx))?;
        let refusal = || unsupported(cx, "this set of date and time fields");
        let pattern =
            self.exact_pattern(&fields).or_else(|| Pattern::new(self.preferences, &fields));
        let mut pattern = pattern.ok_or_else(refusal)?;
        if let Some(cycle) = self.hour_cycle {
            pattern.set_hour_cycle(cycle);
        }
        let writer =
            writer::new(self.calendar, self.preferences, &pattern.items).ok_or_else(refusal)?;
        let lacks_day_periods = fields.day_period.is_some() && has_only_am_and_pm(&writer);
        let layout = Rc::new(Layout { subject, fields, pattern, writer, lacks_day_periods });
        self.layouts.borrow_mut().push(layout.clone());
        Ok(layout)
    }

    /// Only the Gregorian calendar has these. Two others write a date in numbers just as it does.
    fn exact_pattern(&self, fields: &Request) -> Option<Pattern> {
        let is_numeric =
            matches!(fields.month, None | Some("numeric" | "2-digit")) && fields.era.is_none();
        let locale = &self.resolved.locale;
        match (self.calendar, locale.id.language.as_str()) {
            ("gregory" | "iso8601", _) => {}
            ("buddhist", "th") | ("persian", "fa") if is_numeric => {}
            _ => return None,
        }
        let cycle =
            fields.hour.map(|_| self.hour_cycle.unwrap_or_else(|| default_hour_cycle(locale)));
        Pattern::parse(&skeleton::pattern(locale, fields, matches!(cycle, Some("h11" | "h12")))?)
    }

    fn prepare(&self, cx: &Context, value: &Value) -> Result<(Rc<Layout>, Moment)> {
        if value.time.is_nan() {
            return Err(cx.range_error("Invalid time value"));
        }
        let layout = self.layout(cx, value.subject)?;
        if layout.lacks_day_periods {
            return Err(unsupported(cx, "dayPeriod in this locale"));
        }
        #[cfg(feature = "temporal")]
        if let Subject::Temporal(class) = value.subject {
            if class == temporal::Class::Zoned && self.subject != value.subject {
                return Err(cx.type_error("Format a Temporal.ZonedDateTime with toLocaleString"));
            }
            if let Some(own) = value.calendar.filter(|own| !class.converts(own, self.calendar)) {
                let message = format!("Cannot format a {own} date as {}", self.calendar);
                return Err(cx.range_error(message));
            }
            if class != temporal::Class::Zoned {
                return Ok((layout, Moment::in_utc(value.time as i64)));
            }
        }
        Ok((layout, self.zone.moment(value.time as i64)))
    }

    fn write(&self, layout: &Layout, moment: &Moment) -> Parts {
        let parts = (layout.writer)(moment);
        if self.hour_cycle != Some("h24") || moment.0.time.hour.number() != 0 {
            return parts;
        }
        // ICU4X has no hour 24.
        let digits = DecimalFormatter::try_new((&self.resolved.locale).into(), Default::default());
        let hour =
            digits.map_or_else(|_| "24".into(), |digits| digits.format_to_string(&24.into()));
        let mut changed = Parts::new();
        parts
            .iter()
            .for_each(|(kind, text)| changed.push(kind, if kind == "hour" { &hour } else { text }));
        changed
    }

    fn partition(&self, cx: &Context, value: &Value) -> Result<Parts> {
        let (layout, moment) = self.prepare(cx, value)?;
        Ok(self.write(&layout, &moment))
    }
}

/// Where ICU4X has no words such as "at night", it falls back on AM and PM without saying so.
fn has_only_am_and_pm(writer: &writer::Writer) -> bool {
    let period = |hour: i64| {
        let parts = writer(&Moment::in_utc(hour * 3_600_000));
        parts.iter().find(|(kind, _)| *kind == "dayPeriod").map(|(_, text)| text.to_owned())
    };
    period(1).is_some() && period(1) == period(11) && period(13) == period(23)
}

fn no_such_fields(cx: &Context) -> Throw {
    cx.type_error("The options ask for a style or fields that this value does not have")
}

fn read_hour_cycle(
    cx: &mut Context,
    options: Options,
    resolved: &mut Resolved,
) -> Result<Option<Word>> {
    let is_twelve = options.boolean(cx, "hour12")?;
    let option = options.word(cx, "hourCycle", HOUR_CYCLES)?.and_then(parse_keyword);
    Ok(match is_twelve {
        Some(true) => Some(hour_cycle_for(&resolved.locale, Some(HourCycle::Clock12))),
        Some(false) => Some("h23"),
        None => resolved
            .keyword(key!("hc"), option, |name| HOUR_CYCLES.contains(&name))
            .and_then(|name| find_word(HOUR_CYCLES, &name)),
    })
}

fn read_zone(cx: &mut Context, options: Options, own: Option<&str>) -> Result<Zone> {
    let option = options.string(cx, "timeZone")?;
    if own.is_some() && option.is_some() {
        return Err(cx.type_error("A Temporal.ZonedDateTime cannot be given another timeZone"));
    }
    let Some(name) = own.or(option.as_deref()) else { return Ok(Zone::local()) };
    Zone::parse(name).ok_or_else(|| cx.range_error(format!("Invalid time zone specified: {name}")))
}

pub(super) fn default_calendar(locale: &Locale) -> Word {
    match AnyCalendarKind::try_new(locale.into()) {
        Ok(AnyCalendarKind::Buddhist) => "buddhist",
        Ok(AnyCalendarKind::Persian) => "persian",
        Ok(AnyCalendarKind::HijriUmmAlQura) => "islamic-umalqura",
        _ => "gregory",
    }
}

pub(super) fn default_hour_cycle(locale: &Locale) -> Word {
    hour_cycle_for(locale, None)
}

fn hour_cycle_for(locale: &Locale, wish: Option<HourCycle>) -> Word {
    let mut preferences = DateTimeFormatterPreferences::from(locale);
    preferences.hour_cycle = wish;
    let pattern = Pattern::new(preferences, &Request::default().with_time());
    pattern.and_then(|pattern| pattern.hour_cycle()).unwrap_or("h23")
}

fn format(cx: &mut Context, args: Args) -> Result<Local> {
    let value = Value::read(cx, args.get(cx, 0))?;
    service::bound_to::<DateTimeFormat>(cx, args).partition(cx, &value)?.to_string(cx)
}

fn format_to_parts(cx: &mut Context, args: Args) -> Result<Local> {
    let format = service::this::<DateTimeFormat>(cx, args)?;
    let value = Value::read(cx, args.get(cx, 0))?;
    format.partition(cx, &value)?.to_array(cx)
}

/// The three `toLocale…` methods of a Date.
pub fn to_locale_string(
    cx: &mut Context,
    args: Args,
    time: f64,
    subject: Subject,
) -> Result<Local> {
    if time.is_nan() {
        return Ok(cx.new_string("Invalid Date")?.into());
    }
    let (locales, options) = (args.get(cx, 0), args.get(cx, 1));
    let format =
        service::cached(cx, subject.purpose(), locales, options, |cx, locales, options| {
            DateTimeFormat::create(cx, locales, options, subject, None)
        })?;
    format.partition(cx, &Value::new(subject, time))?.to_string(cx)
}

/// The `toLocale…` methods keep formatters that know the local zone.
pub fn forget_local_zone(cx: &Context) {
    service::forget_cached::<DateTimeFormat>(cx);
}
