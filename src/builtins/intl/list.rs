//! `Intl.ListFormat`: <https://tc39.es/ecma402/#listformat-objects>

use super::data;
use super::negotiate::Resolved;
use super::options::{Options, Record, WIDTHS, Word};
use super::parts::{LITERAL, new_part};
use super::service::{self, STATICS, Service};
use crate::base::text::TextBuffer;
use crate::runtime::*;
use icu::list::ListFormatter;
use icu::list::options::{ListFormatterOptions, ListLength};
use icu::locale::Locale;
use std::fmt;
use writeable::{Part, PartsWrite, Writeable};

/// Some languages choose their "and" by how the next word starts, or whether it is a number.
const DECIDING_LENGTH: usize = 64;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "ListFormat",
    0,
    service::construct::<ListFormat>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<ListFormat>),
    method("format", 1, format),
    method("formatToParts", 1, format_to_parts),
    to_string_tag("Intl.ListFormat"),
]);

struct ListFormat {
    resolved: Resolved,
    kind: Word,
    style: Word,
    formatter: ListFormatter,
}

impl Service for ListFormat {
    const NAME: &'static str = "Intl.ListFormat";

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let (resolved, options) = Resolved::read(cx, locales, options, Options::require)?;
        let kind = options.choice(cx, "type", &["conjunction", "disjunction", "unit"])?;
        let style = options.choice(cx, "style", WIDTHS)?;
        let formatter = formatter(cx, &resolved.locale, kind, style)?;
        Ok(Self { resolved, kind, style, formatter })
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        record.text("locale", &self.resolved.tag())?;
        record.text("type", self.kind)?;
        record.text("style", self.style)
    }
}

pub fn formatter(cx: &Context, locale: &Locale, kind: Word, style: Word) -> Result<ListFormatter> {
    let options = ListFormatterOptions::default().with_length(match style {
        "long" => ListLength::Wide,
        "narrow" => ListLength::Narrow,
        _ => ListLength::Short,
    });
    let make = match kind {
        "conjunction" => ListFormatter::try_new_and,
        "disjunction" => ListFormatter::try_new_or,
        _ => ListFormatter::try_new_unit,
    };
    data::loaded(cx, make(locale.into(), options))
}

/// The text before each item, and then that after the last. The items stay with the caller, since
/// they may be empty or hold lone surrogates.
pub fn separators(formatter: &ListFormatter, items: &[String]) -> Vec<String> {
    let mut separators = Separators(vec![String::new()]);
    let list = formatter.format(items.iter().map(String::as_str));
    list.write_to_parts(&mut separators).expect("writing to a string succeeds");
    separators.0
}

struct Separators(Vec<String>);

impl fmt::Write for Separators {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.last_mut().map_or(Ok(()), |last| last.write_str(text))
    }
}

impl PartsWrite for Separators {
    type SubPartsWrite = Self;

    fn with_part(
        &mut self,
        part: Part,
        mut write: impl FnMut(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        if part != icu::list::parts::ELEMENT {
            return write(self);
        }
        self.0.push(String::new());
        Ok(())
    }
}

/// The items of the argument, and their separators.
fn read(cx: &mut Context, args: Args) -> Result<(List, Vec<String>)> {
    let format = service::this::<ListFormat>(cx, args)?;
    let (items, mut starts) = (List::new(cx), Vec::new());
    if let Some(iterable) = args.get(cx, 0).defined() {
        IteratorRecord::open(cx, iterable)?.for_each(cx, |cx, item| {
            let Some(string) = item.as_string() else {
                let item = cx.describe(item);
                return Err(cx.type_error(format!("Iterable yielded {item} which is not a string")));
            };
            cx.reserve(starts.len() * 2 * DECIDING_LENGTH)?;
            let text = string.text(cx);
            starts.push(text.slice(0..text.len().min(DECIDING_LENGTH)).to_string());
            items.push(cx, item)
        })?;
    }
    Ok((items, separators(&format.formatter, &starts)))
}

fn item(cx: &Context, items: List, index: usize) -> Option<JsString> {
    (index < items.len(cx)).then(|| items.get(cx, index).as_string()).flatten()
}

fn format(cx: &mut Context, args: Args) -> Result<Local> {
    let (items, separators) = read(cx, args)?;
    let mut text = TextBuffer::default();
    for (index, separator) in separators.iter().enumerate() {
        cx.scope(|cx| {
            text.push_str(separator);
            let Some(item) = item(cx, items, index) else { return Ok(()) };
            cx.check_string_length(text.len() + item.length(cx))?;
            cx.reserve(2 * (text.len() + item.length(cx)))?;
            text.push_text(item.text(cx));
            Ok(())
        })?;
    }
    Ok(cx.new_string(text)?.into())
}

fn format_to_parts(cx: &mut Context, args: Args) -> Result<Local> {
    let (items, separators) = read(cx, args)?;
    let parts = List::new(cx);
    for (index, separator) in separators.iter().enumerate() {
        cx.scope(|cx| {
            if !separator.is_empty() {
                parts.push(cx, new_part(cx, LITERAL, cx.new_string(separator.as_str())?, None)?)?;
            }
            let Some(item) = item(cx, items, index) else { return Ok(()) };
            parts.push(cx, new_part(cx, "element", item, None)?)
        })?;
    }
    Ok(parts.into_array().into())
}
