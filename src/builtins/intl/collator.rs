//! `Intl.Collator` and `localeCompare`: <https://tc39.es/ecma402/#collator-objects>

use super::negotiate::{self, Resolved};
use super::options::{Options, Record, Word, parse_keyword, unsupported};
use super::plain_order::PlainOrder;
use super::service::{self, STATICS, Service};
use super::{data, supported};
use crate::base::text::{Text, TextBuffer};
use crate::base::unicode::{self, Form};
use crate::heap::{Class, Heap, Value};
use crate::runtime::*;
use icu::collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu::collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu::collator::provider::{Baked, CollationMetadataV1};
use icu::collator::{CollatorBorrowed, CollatorPreferences};
use icu::locale::Locale;
use icu::locale::extensions::unicode::key;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use smallvec::SmallVec;

pub(super) const CASE_ORDERS: &[Word] = &["upper", "lower", "false"];
/// How many code units are compared for one unit of work.
const UNITS_PER_WORK: usize = 8;
/// No language puts more combining marks than this on one letter.
const MAX_MARKS: usize = 30;
const MAX_SKIPPED_PREFIX: usize = 512;

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Collator",
    0,
    service::construct::<Collator>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<Collator>),
    getter("compare", |cx, args| service::bind::<Collator>(cx, args, 2, compare)),
    to_string_tag("Intl.Collator"),
]);

struct Collator {
    resolved: Resolved,
    usage: Word,
    sensitivity: Word,
    collation: Option<String>,
    collator: CollatorBorrowed<'static>,
    plain_order: PlainOrder,
}

pub(super) fn has_collation(locale: &Locale, name: &str) -> bool {
    supported::COLLATIONS.contains(&name)
        && data::load::<CollationMetadataV1>(&Baked, locale, name).is_some()
}

impl Service for Collator {
    const NAME: &'static str = "Intl.Collator";
    const IS_CALLABLE: bool = true;

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let mut resolved = Resolved::among(negotiate::requested_locales(cx, locales)?);
        let options = Options::coerce(cx, options)?;
        let usage = options.choice(cx, "usage", &["sort", "search"])?;
        options.check_matcher(cx)?;
        let collation = options.keyword(cx, "collation")?;
        let numeric = options.boolean(cx, "numeric")?.and_then(|it| parse_keyword(&it.to_string()));
        let case_first = options.word(cx, "caseFirst", CASE_ORDERS)?.and_then(parse_keyword);
        let base = resolved.locale.clone();
        let collation = resolved
            .keyword(key!("co"), collation, |name| usage == "sort" && has_collation(&base, name));
        resolved.keyword(key!("kn"), numeric, |value| matches!(value, "" | "false"));
        resolved.keyword(key!("kf"), case_first, |value| CASE_ORDERS.contains(&value));

        let sensitivity =
            options.choice(cx, "sensitivity", &["variant", "base", "accent", "case"])?;
        let mut settings = CollatorOptions::default();
        settings.strength = Some(match sensitivity {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            _ => Strength::Tertiary,
        });
        settings.case_level = (sensitivity == "case").then_some(CaseLevel::On);
        settings.alternate_handling = options.boolean(cx, "ignorePunctuation")?.map(|ignore| {
            if ignore { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable }
        });
        let mut preferences = CollatorPreferences::from(&resolved.locale);
        if usage == "search" {
            if data::load::<CollationMetadataV1>(&Baked, &base, "search").is_none() {
                return Err(unsupported(cx, "usage: \"search\""));
            }
            preferences.collation_type = Some(CollationType::Search);
        }
        let collator = data::loaded(cx, CollatorBorrowed::try_new(preferences, settings))?;
        Ok(Self {
            resolved,
            usage,
            sensitivity,
            collation,
            collator,
            plain_order: PlainOrder::default(),
        })
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        let settings = self.collator.resolved_options();
        record.text("locale", &self.resolved.tag())?;
        record.text("usage", self.usage)?;
        record.text("sensitivity", self.sensitivity)?;
        record
            .value("ignorePunctuation", settings.alternate_handling == AlternateHandling::Shifted);
        record.text("collation", self.collation.as_deref().unwrap_or("default"))?;
        record.value("numeric", settings.numeric == CollationNumericOrdering::True);
        let case_first = match settings.case_first {
            CollationCaseFirst::Upper => "upper",
            CollationCaseFirst::Lower => "lower",
            _ => "false",
        };
        record.text("caseFirst", case_first)
    }
}

impl Collator {
    #[inline(always)]
    fn compare(&self, cx: &Context, left: JsString, right: JsString) -> Result<Local> {
        let (left, right) = (left.text(cx), right.text(cx));
        cx.work((left.len() + right.len()) / UNITS_PER_WORK)?;
        if let (Text::Latin1(left), Text::Latin1(right)) = (left, right)
            && let Some(order) = self.plain_order.compare(&self.collator, left, right)
        {
            return Ok((order as i32).into());
        }
        Ok((self.collate(left, right) as i32).into())
    }

    #[inline(never)]
    fn collate(&self, left: Text<'_>, right: Text<'_>) -> std::cmp::Ordering {
        let (mut wide_left, mut wide_right) = (SmallVec::new(), SmallVec::new());
        let (left, right) = (widen(left, &mut wide_left), widen(right, &mut wide_right));
        if left.len().min(right.len()) <= MAX_SKIPPED_PREFIX {
            return self.collator.compare_utf16(left, right);
        }
        // ICU4X skips a common prefix, and can take quadratic time to step back into it. A control
        // character that collation ignores leaves it none.
        let ignored = if right[0] == 1 { 2 } else { 1 };
        self.collator.compare_utf16(&[&[ignored], left].concat(), right)
    }
}

fn widen<'a>(text: Text<'a>, buffer: &'a mut SmallVec<[u16; 64]>) -> &'a [u16] {
    match text {
        Text::Utf16(units) if !has_too_many_marks(units) => units,
        Text::Utf16(_) => {
            buffer.extend(with_marks_parted(text).as_text().units());
            buffer
        }
        Text::Latin1(units) => {
            buffer.extend(units.iter().copied().map(u16::from));
            buffer
        }
    }
}

/// Each code point, with how many combining marks in a row end at it.
fn with_mark_counts(text: Text<'_>) -> impl Iterator<Item = (u32, usize)> {
    let categories = CodePointMapData::<GeneralCategory>::new();
    char::decode_utf16(text.units()).scan(0, move |count, character| {
        let code_point = character.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from);
        let is_mark = GeneralCategoryGroup::Mark.contains(categories.get32(code_point));
        *count = if is_mark { *count + 1 } else { 0 };
        Some((code_point, *count))
    })
}

fn has_too_many_marks(units: &[u16]) -> bool {
    units.len() > MAX_MARKS
        && with_mark_counts(Text::Utf16(units)).any(|(_, count)| count > MAX_MARKS)
}

/// ICU4X takes up to cubic time over a run of marks, so long ones are parted by an ignorable joiner,
/// much as in <https://unicode.org/reports/tr15/#Stream_Safe_Text_Format>.
#[cold]
fn with_marks_parted(text: Text<'_>) -> TextBuffer {
    const GRAPHEME_JOINER: u16 = 0x34F;
    let mut parted = TextBuffer::default();
    for (code_point, count) in with_mark_counts(unicode::normalize(text, Form::Nfd).as_text()) {
        parted.push_code_point(code_point);
        if count % MAX_MARKS == MAX_MARKS - 1 {
            parted.push_unit(GRAPHEME_JOINER);
        }
    }
    parted
}

fn compare(cx: &mut Context, args: Args) -> Result<Local> {
    let left = args.get(cx, 0).to_string(cx)?;
    let right = args.get(cx, 1).to_string(cx)?;
    service::bound_to::<Collator>(cx, args).compare(cx, left, right)
}

/// <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>
pub fn locale_compare(cx: &mut Context, args: Args, left: JsString) -> Result<Local> {
    let right = args.get(cx, 0).to_string(cx)?;
    let (locales, options) = (args.get(cx, 1), args.get(cx, 2));
    let collator = service::cached(cx, 0, locales, options, Collator::new)?;
    if locales.is_undefined() && options.is_undefined() && collator.plain_order.is_known_to_hold() {
        default_order(cx.heap()).is_plain.set(true);
    }
    collator.compare(cx, left, right)
}

/// What a realm has found out about its default collator.
#[derive(Default)]
struct DefaultOrder {
    is_plain: std::cell::Cell<bool>,
}

impl State for DefaultOrder {
    const NAME: &'static str = "Collator";
}

#[inline]
fn default_order<'gc>(heap: &Heap<'gc>) -> &'gc DefaultOrder {
    // No script ever sees this object.
    static HOLDER: Intrinsic = Intrinsic::custom(
        |heap, _, _| {
            let object = heap.new_stateful(
                heap.root_shape(None, Class::Stateful),
                DefaultOrder::default(),
                [],
                [],
            );
            object.make_unique(heap);
            object
        },
        &[],
    );
    heap.realm().intrinsic(heap, &HOLDER).state().expect("it was made with this state")
}

/// The short cut for `localeCompare`.
pub fn compare_plainly<'gc>(
    heap: &Heap<'gc>,
    this: Value<'gc>,
    &[other, locales, options]: &[Value<'gc>; 3],
) -> Option<Value<'gc>> {
    let (Text::Latin1(left), Text::Latin1(right)) =
        (this.as_string()?.flat_text()?, other.as_string()?.flat_text()?)
    else {
        return None;
    };
    let is_usual = locales.is_undefined() && options.is_undefined() && left.len() <= 256;
    (is_usual && default_order(heap).is_plain.get()).then_some(())?;
    super::plain_order::compare(left, right).map(|order| Value::int(order as i32))
}
