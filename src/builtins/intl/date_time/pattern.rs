//! From a request to a pattern, where `skeleton` has none.
//!
//! ICU4X has patterns for a few sets of fields, in three lengths. ECMA-402 allows any fields, each
//! with its own width. So this takes the nearest pattern, drops what is not wanted and sets widths.

use super::request::Request;
use super::zone::Moment;
use crate::builtins::intl::options::Word;
use icu::datetime::fieldsets::builder::{DateFields, FieldSetBuilder, ZoneStyle};
use icu::datetime::options::{Length, SubsecondDigits, TimePrecision, YearStyle};
use icu::datetime::provider::fields::{DayPeriod, Field, FieldLength, FieldSymbol, Hour, Year};
use icu::datetime::provider::pattern::{PatternItem, runtime};
use icu::datetime::{DateTimeFormatter, DateTimeFormatterPreferences};

/// Patterns can depend on the date. This one is in the current era, and not on the hour.
const SAMPLE_TIME: i64 = 1_700_000_000_000;

pub struct Pattern {
    pub items: Vec<PatternItem>,
}

impl Pattern {
    pub fn new(preferences: DateTimeFormatterPreferences, request: &Request) -> Option<Self> {
        let mut pattern = Self::nearest(preferences, request, length(request))?;
        // Some locales' medium dates have the month as a number, and only long ones name it.
        if matches!(request.month, Some("short" | "narrow")) && pattern.has_numeric_month() {
            pattern = Self::nearest(preferences, request, Length::Long)?;
        }
        pattern.drop_unwanted(request);
        if !request.has_style() {
            pattern.fields_mut().for_each(|field| adjust(field, request));
        }
        Some(pattern)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let pattern = icu::datetime::pattern::DateTimePattern::try_from_pattern_str(text).ok()?;
        Some(Self { items: runtime::Pattern::from(pattern).items.to_vec() })
    }

    fn nearest(
        preferences: DateTimeFormatterPreferences,
        request: &Request,
        length: Length,
    ) -> Option<Self> {
        let mut builder = FieldSetBuilder::new();
        builder.length = Some(length);
        builder.date_fields = date_fields(request);
        builder.time_precision = time_precision(request);
        builder.zone_style = request.zone.map(zone_style);
        if request.era.is_some() {
            builder.year_style = Some(YearStyle::WithEra);
        } else if request.year.is_some() && !request.has_style() {
            builder.year_style = Some(YearStyle::Full);
        }
        let field_set = builder.build_composite().ok()?;
        let formatter = DateTimeFormatter::try_new(preferences, field_set).ok()?;
        let pattern = formatter.format(&Moment::in_utc(SAMPLE_TIME).0).pattern();
        let items = runtime::Pattern::from(pattern).items.to_vec();
        Some(Self { items })
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.items.iter().filter_map(as_field)
    }

    fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.items.iter_mut().filter_map(|item| match item {
            PatternItem::Field(field) => Some(field),
            PatternItem::Literal(_) => None,
        })
    }

    fn has_numeric_month(&self) -> bool {
        self.fields()
            .any(|field| matches!(field.symbol, FieldSymbol::Month(_)) && is_numeric(field))
    }

    pub fn hour_cycle(&self) -> Option<Word> {
        self.fields().find_map(|field| match field.symbol {
            FieldSymbol::Hour(Hour::H11) => Some("h11"),
            FieldSymbol::Hour(Hour::H12) => Some("h12"),
            FieldSymbol::Hour(_) => Some("h23"),
            _ => None,
        })
    }

    pub fn set_hour_cycle(&mut self, cycle: Word) {
        let hour = match cycle {
            "h11" => Hour::H11,
            "h12" => Hour::H12,
            _ => Hour::H23,
        };
        for field in self.fields_mut().filter(|field| matches!(field.symbol, FieldSymbol::Hour(_)))
        {
            field.symbol = FieldSymbol::Hour(hour);
        }
    }

    /// A field goes with the text after it, or if it is the last, with the text before it too.
    fn drop_unwanted(&mut self, request: &Request) {
        let is_unwanted =
            |item: &PatternItem| as_field(item).is_some_and(|it| !is_wanted(it, request));
        let is_field = |item: &PatternItem| as_field(item).is_some();
        while let Some(index) = self.items.iter().position(is_unwanted) {
            match self.items[index + 1..].iter().position(is_field) {
                Some(literals) => _ = self.items.drain(index..=index + literals),
                None => {
                    let before = &self.items[..index];
                    let field_end = before.iter().rposition(is_field).map_or(0, |it| it + 1);
                    // Letters that touch the previous field are its suffix, as in 1月.
                    let is_letter = |item: &&PatternItem| matches!(item, PatternItem::Literal(letter) if letter.is_alphabetic());
                    let suffix = before[field_end..].iter().take_while(is_letter).count();
                    self.items.truncate(field_end + suffix);
                }
            }
        }
    }

    /// The request, with the widths of numbers as they turned out.
    pub fn resolved(&self, mut request: Request) -> Request {
        for field in self.fields().filter(|field| is_numeric(*field)) {
            let width = match field.symbol {
                FieldSymbol::Month(_) => &mut request.month,
                FieldSymbol::Day(_) => &mut request.day,
                FieldSymbol::Hour(_) => &mut request.hour,
                FieldSymbol::Minute => &mut request.minute,
                FieldSymbol::Second(_) | FieldSymbol::DecimalSecond(_) => &mut request.second,
                _ => continue,
            };
            *width = Some(if field.length == FieldLength::Two { "2-digit" } else { "numeric" });
        }
        request
    }
}

fn as_field(item: &PatternItem) -> Option<Field> {
    match item {
        PatternItem::Field(field) => Some(*field),
        PatternItem::Literal(_) => None,
    }
}

fn is_numeric(field: Field) -> bool {
    matches!(field.length, FieldLength::One | FieldLength::Two)
}

fn length(request: &Request) -> Length {
    match request.date_style.or(request.month).or(request.weekday) {
        Some("full" | "long") => Length::Long,
        Some("short") if request.date_style.is_some() => Length::Short,
        Some("medium" | "short" | "narrow") => Length::Medium,
        _ => Length::Short,
    }
}

fn date_fields(request: &Request) -> Option<DateFields> {
    let has_year = request.year.or(request.era).is_some();
    let (has_month, has_weekday) = (request.month.is_some(), request.weekday.is_some());
    // ICU4X joins only whole days to a time, a zone or a weekday.
    let is_joined = request.has_time() || request.zone.is_some() || has_weekday;
    let has_day = request.day.is_some() || (is_joined && (has_year || has_month));
    Some(match (has_year, has_month, has_day, has_weekday) {
        (true, _, true, true) => DateFields::YMDE,
        (true, _, true, false) => DateFields::YMD,
        (true, true, false, _) => DateFields::YM,
        (true, false, false, _) => DateFields::Y,
        (false, true, true, true) => DateFields::MDE,
        (false, true, true, false) => DateFields::MD,
        (false, true, false, _) => DateFields::M,
        (false, false, true, true) => DateFields::DE,
        (false, false, true, false) => DateFields::D,
        (false, false, false, true) => DateFields::E,
        (false, false, false, false) => return None,
    })
}

fn time_precision(request: &Request) -> Option<TimePrecision> {
    let fraction = request.fraction.and_then(SubsecondDigits::try_from_int);
    (fraction.map(TimePrecision::Subsecond))
        .or(request.second.map(|_| TimePrecision::Second))
        .or(request.minute.map(|_| TimePrecision::Minute))
        .or(request.has_time().then_some(TimePrecision::Hour))
}

fn zone_style(name: Word) -> ZoneStyle {
    match name {
        "short" => ZoneStyle::SpecificShort,
        "long" => ZoneStyle::SpecificLong,
        "shortOffset" => ZoneStyle::LocalizedOffsetShort,
        "longOffset" => ZoneStyle::LocalizedOffsetLong,
        "shortGeneric" => ZoneStyle::GenericShort,
        _ => ZoneStyle::GenericLong,
    }
}

fn is_wanted(field: Field, request: &Request) -> bool {
    match field.symbol {
        FieldSymbol::Year(_) => request.year.is_some(),
        FieldSymbol::Month(_) => request.month.is_some(),
        FieldSymbol::Day(_) => request.day.is_some(),
        FieldSymbol::Hour(_) => request.hour.is_some(),
        FieldSymbol::DayPeriod(_) => request.hour.or(request.day_period).is_some(),
        FieldSymbol::Minute => request.minute.or(request.hour).is_some(),
        _ => true,
    }
}

fn adjust(field: &mut Field, request: &Request) {
    let width = match field.symbol {
        FieldSymbol::Era => request.era,
        FieldSymbol::Year(Year::Calendar) => request.year,
        FieldSymbol::Month(_) => request.month,
        FieldSymbol::Day(_) => request.day,
        FieldSymbol::Weekday(_) => request.weekday,
        FieldSymbol::Hour(_) => request.hour,
        FieldSymbol::DayPeriod(_) if request.day_period.is_some() => {
            field.symbol = FieldSymbol::DayPeriod(DayPeriod::Flexible);
            request.day_period
        }
        // Some of ICU4X's patterns with a weekday leave these unpadded.
        FieldSymbol::Minute => request.hour.or(request.second).map(|_| "2-digit").or(Some("alone")),
        FieldSymbol::Second(_) | FieldSymbol::DecimalSecond(_) => {
            request.hour.or(request.minute).map(|_| "2-digit").or(Some("alone"))
        }
        _ => None,
    };
    // A month that even long dates give as a number has its word in the literal text.
    let is_fixed_number = matches!(field.symbol, FieldSymbol::Month(_)) && is_numeric(*field);
    field.length = match width {
        Some("2-digit") => FieldLength::Two,
        Some("alone") => FieldLength::One,
        Some("short") if !is_fixed_number && !is_numeric(*field) => FieldLength::Three,
        Some("long") if !is_fixed_number => FieldLength::Four,
        Some("narrow") if !is_fixed_number => FieldLength::Five,
        _ => field.length,
    };
}
