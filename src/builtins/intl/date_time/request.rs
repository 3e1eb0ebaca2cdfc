//! Which fields of a date a script asks for, and how wide.

use crate::builtins::intl::options::{Options, Record, WIDTHS, Word};
use crate::runtime::*;

const NUMERIC: &[Word] = &["2-digit", "numeric"];
const MONTHS: &[Word] = &["2-digit", "numeric", "long", "short", "narrow"];
const ZONES: &[Word] =
    &["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];
const STYLES: &[Word] = &["full", "long", "medium", "short"];

/// What is being formatted, which decides the fields that it may show and that it shows by default.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// A time value in `Intl.DateTimeFormat`: anything, or else its date.
    TimeValue,
    /// Anything, or else the date and time.
    Instant,
    /// `toLocaleDateString`: anything, and always a date.
    DateOf,
    /// `toLocaleTimeString`: anything, and always a time.
    TimeOf,
    #[cfg(feature = "temporal")]
    Temporal(super::temporal::Class),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Request {
    pub weekday: Option<Word>,
    pub era: Option<Word>,
    pub year: Option<Word>,
    pub month: Option<Word>,
    pub day: Option<Word>,
    pub day_period: Option<Word>,
    pub hour: Option<Word>,
    pub minute: Option<Word>,
    pub second: Option<Word>,
    pub fraction: Option<u8>,
    pub zone: Option<Word>,
    pub date_style: Option<Word>,
    pub time_style: Option<Word>,
}

impl Request {
    pub fn read(cx: &mut Context, options: Options) -> Result<Self> {
        let fields = Self {
            weekday: options.word(cx, "weekday", WIDTHS)?,
            era: options.word(cx, "era", WIDTHS)?,
            year: options.word(cx, "year", NUMERIC)?,
            month: options.word(cx, "month", MONTHS)?,
            day: options.word(cx, "day", NUMERIC)?,
            day_period: options.word(cx, "dayPeriod", WIDTHS)?,
            hour: options.word(cx, "hour", NUMERIC)?,
            minute: options.word(cx, "minute", NUMERIC)?,
            second: options.word(cx, "second", NUMERIC)?,
            fraction: options.number(cx, "fractionalSecondDigits", 1..=3)?.map(|it| it as u8),
            zone: options.word(cx, "timeZoneName", ZONES)?,
            ..Self::default()
        };
        // Both matchers are the same one here.
        options.word(cx, "formatMatcher", &["best fit", "basic"])?;
        let date_style = options.word(cx, "dateStyle", STYLES)?;
        let time_style = options.word(cx, "timeStyle", STYLES)?;
        if date_style.or(time_style).is_some() && fields != Self::default() {
            return Err(cx.type_error("dateStyle and timeStyle cannot be used with single fields"));
        }
        Ok(Self { date_style, time_style, ..fields })
    }

    pub fn has_style(&self) -> bool {
        self.date_style.or(self.time_style).is_some()
    }

    pub fn has_date(&self) -> bool {
        self.weekday.or(self.year).or(self.month).or(self.day).is_some()
    }

    pub fn has_time(&self) -> bool {
        self.day_period.or(self.hour).or(self.minute).or(self.second).is_some()
            || self.fraction.is_some()
    }

    pub fn with_date(self) -> Self {
        Self { year: Some("numeric"), month: Some("numeric"), day: Some("numeric"), ..self }
    }

    pub fn with_time(self) -> Self {
        Self { hour: Some("numeric"), minute: Some("numeric"), second: Some("numeric"), ..self }
    }

    /// Adds the fields that the styles stand for. The styles stay, since they decide the widths.
    fn with_styles_expanded(mut self) -> Self {
        if let Some(style) = self.date_style {
            self = self.with_date();
            self.weekday = (style == "full").then_some("long");
        }
        if let Some(style) = self.time_style {
            self = self.with_time();
            self.second = self.second.filter(|_| style != "short");
            self.zone = match style {
                "full" => Some("long"),
                "long" => Some("short"),
                _ => None,
            };
        }
        self
    }

    /// The fields to show, or nothing if the subject has none of those asked for.
    ///
    /// <https://tc39.es/proposal-temporal/#sec-getdatetimeformat>
    pub fn for_subject(self, subject: Subject) -> Option<Self> {
        let asked = self.with_styles_expanded();
        let is_empty = !asked.has_date() && !asked.has_time();
        Some(match subject {
            Subject::DateOf if self.time_style.is_some() => return None,
            Subject::TimeOf if self.date_style.is_some() => return None,
            Subject::DateOf if !asked.has_date() => asked.with_date(),
            Subject::TimeOf if !asked.has_time() => asked.with_time(),
            Subject::TimeValue if is_empty => asked.with_date(),
            Subject::Instant if is_empty => asked.with_date().with_time(),
            #[cfg(feature = "temporal")]
            Subject::Temporal(class) => class.fields(asked, is_empty)?,
            _ => asked,
        })
    }

    pub fn report(&self, record: &Record<'_>) -> Result<()> {
        if self.has_style() {
            record.optional("dateStyle", self.date_style)?;
            return record.optional("timeStyle", self.time_style);
        }
        record.optional("weekday", self.weekday)?;
        record.optional("era", self.era)?;
        record.optional("year", self.year)?;
        record.optional("month", self.month)?;
        record.optional("day", self.day)?;
        record.optional("dayPeriod", self.day_period)?;
        record.optional("hour", self.hour)?;
        record.optional("minute", self.minute)?;
        record.optional("second", self.second)?;
        if let Some(digits) = self.fraction {
            record.value("fractionalSecondDigits", i32::from(digits));
        }
        record.optional("timeZoneName", self.zone)
    }
}
