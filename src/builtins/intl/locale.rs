//! `Intl.Locale`: <https://tc39.es/ecma402/#locale-objects>

use super::collator::{CASE_ORDERS, has_collation};
use super::date_time::{self, HOUR_CYCLES};
use super::options::{Options, Record, Word, parse_keyword, string_array};
use super::{data, negotiate, supported};
use crate::runtime::*;
use icu::calendar::week::WeekInformation;
use icu::locale::extensions::unicode::{Key, Value, key};
use icu::locale::subtags::{Variant, Variants};
use icu::locale::{Direction, LanguageIdentifier, Locale, LocaleDirectionality, LocaleExpander};

/// From day 0, which is Sunday as day 7 is.
const WEEKDAYS: [Word; 8] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];

pub struct LocaleState(pub Locale);

impl State for LocaleState {
    const NAME: &'static str = "Intl.Locale";

    /// A subtag takes eight bytes, and at least two characters.
    fn owned_bytes(&self) -> usize {
        4 * writeable::Writeable::writeable_length_hint(&self.0).capacity()
    }
}

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Locale", 1, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("toString", 0, |cx, args| describe(cx, args, |it| Some(it.to_string()))),
    method("maximize", 0, |cx, args| expand(cx, args, |expander, id| _ = expander.maximize(id))),
    method("minimize", 0, |cx, args| expand(cx, args, |expander, id| _ = expander.minimize(id))),
    getter("language", |cx, args| describe(cx, args, |it| Some(it.id.language.to_string()))),
    getter("script", |cx, args| describe(cx, args, |it| Some(it.id.script?.to_string()))),
    getter("region", |cx, args| describe(cx, args, |it| Some(it.id.region?.to_string()))),
    getter("variants", |cx, args| {
        describe(cx, args, |it| (!it.id.variants.is_empty()).then(|| it.id.variants.to_string()))
    }),
    getter("baseName", |cx, args| describe(cx, args, |it| Some(it.id.to_string()))),
    getter("calendar", |cx, args| describe(cx, args, |it| keyword(it, key!("ca")))),
    getter("caseFirst", |cx, args| describe(cx, args, |it| keyword(it, key!("kf")))),
    getter("collation", |cx, args| describe(cx, args, |it| keyword(it, key!("co")))),
    getter("firstDayOfWeek", |cx, args| describe(cx, args, |it| keyword(it, key!("fw")))),
    getter("hourCycle", |cx, args| describe(cx, args, |it| keyword(it, key!("hc")))),
    getter("numeric", |cx, args| {
        Ok(keyword(this(cx, args)?, key!("kn")).is_some_and(|value| value.is_empty()).into())
    }),
    getter("numberingSystem", |cx, args| describe(cx, args, |it| keyword(it, key!("nu")))),
    method("getCalendars", 0, |cx, args| {
        preferred(cx, args, key!("ca"), |it| vec![date_time::default_calendar(it).into()])
    }),
    method("getCollations", 0, |cx, args| preferred(cx, args, key!("co"), collations)),
    method("getHourCycles", 0, |cx, args| {
        preferred(cx, args, key!("hc"), |it| vec![date_time::default_hour_cycle(it).into()])
    }),
    method("getNumberingSystems", 0, |cx, args| {
        preferred(cx, args, key!("nu"), |it| vec![data::default_numbering_system(it)])
    }),
    method("getTextInfo", 0, get_text_info),
    method("getTimeZones", 0, get_time_zones),
    method("getWeekInfo", 0, get_week_info),
    to_string_tag("Intl.Locale"),
]);

/// <https://tc39.es/ecma402/#sec-Intl.Locale>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = args.require_new(cx)?.prototype_for_instance(cx, &PROTOTYPE)?;
    let mut locale = negotiate::canonical(negotiate::to_locale(cx, args.get(cx, 0))?);
    let options = Options::coerce(cx, args.get(cx, 1))?;
    update_identifier(cx, options, &mut locale.id)?;
    let word = |word: Option<Word>| word.and_then(parse_keyword);
    let flag = |flag: bool| if flag { "true" } else { "false" };
    let keywords = [
        (key!("ca"), options.keyword(cx, "calendar")?),
        (key!("co"), options.keyword(cx, "collation")?),
        (key!("fw"), options.parsed(cx, "firstDayOfWeek", parse_weekday)?),
        (key!("hc"), word(options.word(cx, "hourCycle", HOUR_CYCLES)?)),
        (key!("kf"), word(options.word(cx, "caseFirst", CASE_ORDERS)?)),
        (key!("kn"), word(options.boolean(cx, "numeric")?.map(flag))),
        (key!("nu"), options.keyword(cx, "numberingSystem")?),
    ];
    for (key, value) in keywords {
        if let Some(value) = value {
            locale.extensions.unicode.keywords.set(key, value);
        }
    }
    Ok(cx.new_stateful(prototype, LocaleState(negotiate::canonical(locale)), []).into())
}

/// <https://tc39.es/ecma402/#sec-updatelanguageid>
fn update_identifier(
    cx: &mut Context,
    options: Options,
    id: &mut LanguageIdentifier,
) -> Result<()> {
    id.language = options.parsed(cx, "language", |text| text.parse().ok())?.unwrap_or(id.language);
    id.script = options.parsed(cx, "script", |text| text.parse().ok())?.or(id.script);
    id.region = options.parsed(cx, "region", |text| text.parse().ok())?.or(id.region);
    if let Some(variants) = options.parsed(cx, "variants", parse_variants)? {
        id.variants = variants;
    }
    Ok(())
}

fn parse_variants(text: &str) -> Option<Variants> {
    let are_variants = text.split('-').all(|subtag| Variant::try_from_str(subtag).is_ok());
    Some(negotiate::parse(&format!("und-{text}")).filter(|_| are_variants)?.id.variants)
}

fn parse_weekday(text: &str) -> Option<Value> {
    match text.as_bytes() {
        [digit @ b'0'..=b'7'] => parse_keyword(WEEKDAYS[usize::from(digit - b'0')]),
        _ => parse_keyword(text),
    }
}

fn this(cx: &Context, args: Args) -> Result<&Locale> {
    Ok(&args.this_stateful::<LocaleState>(cx)?.state::<LocaleState>(cx).0)
}

fn keyword(locale: &Locale, key: Key) -> Option<String> {
    locale.extensions.unicode.keywords.get(&key).map(Value::to_string)
}

fn describe(cx: &Context, args: Args, read: fn(&Locale) -> Option<String>) -> Result<Local> {
    read(this(cx, args)?).map_or(Ok(Local::UNDEFINED), |text| Ok(cx.new_string(text)?.into()))
}

fn expand(
    cx: &Context,
    args: Args,
    change: fn(&LocaleExpander, &mut LanguageIdentifier),
) -> Result<Local> {
    let mut locale = this(cx, args)?.clone();
    change(&LocaleExpander::new_extended(), &mut locale.id);
    Ok(cx.new_stateful(cx.intrinsic(&PROTOTYPE), LocaleState(locale), []).into())
}

/// The keyword's value if the locale has it, or else what is usual there.
fn preferred(
    cx: &Context,
    args: Args,
    key: Key,
    usual: fn(&Locale) -> Vec<String>,
) -> Result<Local> {
    let locale = this(cx, args)?;
    string_array(cx, keyword(locale, key).map_or_else(|| usual(locale), |value| vec![value]))
}

fn collations(locale: &Locale) -> Vec<String> {
    let names = supported::COLLATIONS.iter().filter(|name| has_collation(locale, name));
    names.map(|name| name.to_string()).collect()
}

fn get_text_info(cx: &mut Context, args: Args) -> Result<Local> {
    let direction = LocaleDirectionality::new_extended().get(&this(cx, args)?.id);
    let record = Record::new(cx);
    match direction {
        Some(Direction::RightToLeft) => record.text("direction", "rtl")?,
        Some(_) => record.text("direction", "ltr")?,
        None => record.value("direction", Local::UNDEFINED),
    }
    Ok(record.finish())
}

fn get_time_zones(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(region) = this(cx, args)?.id.region else { return Ok(Local::UNDEFINED) };
    // A zone's short identifier starts with its region, unless it is one of the offsets from UTC.
    let prefix = region.as_str().to_ascii_lowercase();
    let is_there = |id: &str| id.starts_with(&prefix) && !id.starts_with("utc") && id != "gmt";
    string_array(cx, supported::time_zones(is_there))
}

fn get_week_info(cx: &mut Context, args: Args) -> Result<Local> {
    let week = data::loaded(cx, WeekInformation::try_new(this(cx, args)?.into()))?;
    let mut weekend: Vec<i32> = week.weekend().map(|day| day as i32).collect();
    weekend.sort_unstable();
    let record = Record::new(cx);
    record.value("firstDay", week.first_weekday as i32);
    record.value("weekend", cx.new_array(&Vec::from_iter(weekend.into_iter().map(Local::from))));
    Ok(record.finish())
}
