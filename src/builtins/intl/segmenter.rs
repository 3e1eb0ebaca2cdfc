//! `Intl.Segmenter`: <https://tc39.es/ecma402/#segmenter-objects>

use super::data;
use super::negotiate::Resolved;
use super::options::{Options, Record, Word};
use super::service::{self, STATICS, Service, Shared};
use crate::base::text::Text;
use crate::builtins::iterator;
use crate::runtime::*;
use icu::segmenter::options::{SentenceBreakOptions, WordBreakOptions};
use icu::segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use std::cell::Cell;
use std::rc::Rc;

/// The field of both segments and their iterators that holds the string.
const INPUT: usize = 0;
const WORD_WINDOW: usize = 2048;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Segmenter",
    0,
    service::construct::<Segmenter>,
    Some(&PROTOTYPE),
    STATICS,
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, service::resolved_options::<Segmenter>),
    method("segment", 1, segment),
    to_string_tag("Intl.Segmenter"),
]);

static SEGMENTS_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("containing", 1, containing),
    symbol_method(WellKnown::Iterator, 0, iterate),
]);

static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[method("next", 0, next), to_string_tag("Segmenter String Iterator")])
        .inheriting(&iterator::PROTOTYPE);

struct Segmenter {
    resolved: Resolved,
    granularity: Word,
    rules: Rules,
}

enum Rules {
    Grapheme,
    Word(Box<WordSegmenter>),
    Sentence(Box<SentenceSegmenter>),
}

/// Where a segment ends, and for words, whether it is one.
type End = (usize, Option<bool>);

struct Segments(Rc<[End]>);

impl State for Segments {
    const NAME: &'static str = "Segments";

    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

struct SegmentIterator {
    ends: Rc<[End]>,
    position: Cell<usize>,
}

impl State for SegmentIterator {
    const NAME: &'static str = "Segmenter String Iterator";

    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.ends) / Rc::strong_count(&self.ends)
    }
}

impl Service for Segmenter {
    const NAME: &'static str = "Intl.Segmenter";

    fn new(cx: &mut Context, locales: Local, options: Local) -> Result<Self> {
        let (resolved, options) = Resolved::read(cx, locales, options, Options::require)?;
        let granularity = options.choice(cx, "granularity", &["grapheme", "word", "sentence"])?;
        let rules = match granularity {
            "word" => {
                let mut options = WordBreakOptions::default();
                options.content_locale = Some(&resolved.locale.id);
                Rules::Word(data::loaded(cx, WordSegmenter::try_new_auto(options))?.into())
            }
            "sentence" => {
                let mut options = SentenceBreakOptions::default();
                options.content_locale = Some(&resolved.locale.id);
                Rules::Sentence(data::loaded(cx, SentenceSegmenter::try_new(options))?.into())
            }
            _ => Rules::Grapheme,
        };
        Ok(Self { resolved, granularity, rules })
    }

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn resolved_options(&self, record: &Record<'_>) -> Result<()> {
        record.text("locale", &self.resolved.tag())?;
        record.text("granularity", self.granularity)
    }
}

impl Rules {
    fn ends(&self, cx: &Context, text: Text<'_>) -> Result<Rc<[End]>> {
        let units: Vec<u16> = text.units().collect();
        let plain = |end| (end, None);
        let ends: &mut dyn Iterator<Item = End> = match self {
            Self::Grapheme => &mut GraphemeClusterSegmenter::new().segment_utf16(&units).map(plain),
            Self::Sentence(rules) => &mut rules.as_borrowed().segment_utf16(&units).map(plain),
            Self::Word(rules) => return word_ends(cx, rules, &units),
        };
        ends.filter(|(end, _)| *end > 0).map(|end| cx.work(1).map(|()| end)).collect()
    }
}

/// ICU4X takes quadratic time over text that has no spaces, so it is given a window at a time.
fn word_ends(cx: &Context, rules: &WordSegmenter, units: &[u16]) -> Result<Rc<[End]>> {
    let (mut ends, mut start, mut width) = (Vec::new(), 0, WORD_WINDOW);
    while start < units.len() {
        let window = &units[start..units.len().min(start + width)];
        cx.work(window.len())?;
        let found = rules.as_borrowed().segment_utf16(window).iter_with_word_type();
        let mut found: Vec<End> = found
            .filter(|&(end, _)| end > 0)
            .map(|(end, kind)| (start + end, Some(kind.is_word_like())))
            .collect();
        if start + window.len() < units.len() {
            // What follows the window could move its last ends. After a space or a sign is the best place to go on from.
            found.retain(|&(end, _)| end <= start + width - WORD_WINDOW / 4);
            let last_sign = found.iter().rposition(|&(_, is_word)| is_word == Some(false));
            found.truncate(last_sign.map_or(found.len(), |index| index + 1));
        }
        (start, width) = found.last().map_or((start, width * 2), |&(end, _)| (end, WORD_WINDOW));
        ends.append(&mut found);
    }
    Ok(ends.into())
}

fn segment(cx: &mut Context, args: Args) -> Result<Local> {
    let segmenter = service::of::<Segmenter>(cx, args.this_stateful::<Shared<Segmenter>>(cx)?);
    let input = args.get(cx, 0).to_string(cx)?;
    cx.reserve(input.length(cx).saturating_mul(size_of::<End>()))?;
    let segments = Segments(segmenter.rules.ends(cx, input.text(cx))?);
    Ok(cx.new_stateful(cx.intrinsic(&SEGMENTS_PROTOTYPE), segments, [input.into()]).into())
}

/// <https://tc39.es/ecma402/#sec-createsegmentdataobject>
fn describe(cx: &Context, owner: Object, ends: &[End], position: usize) -> Option<Local> {
    let &(end, is_word) = ends.get(position)?;
    let start = position.checked_sub(1).map_or(0, |previous| ends[previous].0);
    let input = owner.field(cx, INPUT).as_string()?;
    let record = Record::new(cx);
    record.value("segment", input.substring(cx, start..end));
    record.value("index", start);
    record.value("input", input);
    if let Some(is_word) = is_word {
        record.value("isWordLike", is_word);
    }
    Some(record.finish())
}

fn containing(cx: &mut Context, args: Args) -> Result<Local> {
    let segments = args.this_stateful::<Segments>(cx)?;
    let index = args.get(cx, 0).to_integer_or_infinity(cx)?;
    let ends = &segments.state::<Segments>(cx).0;
    let position = ends.partition_point(|(end, _)| *end as f64 <= index);
    Ok(describe(cx, segments, ends, position).filter(|_| index >= 0.0).unwrap_or(Local::UNDEFINED))
}

fn iterate(cx: &mut Context, args: Args) -> Result<Local> {
    let segments = args.this_stateful::<Segments>(cx)?;
    let ends = segments.state::<Segments>(cx).0.clone();
    let iterator = SegmentIterator { ends, position: Cell::new(0) };
    let fields = [segments.field(cx, INPUT)];
    Ok(cx.new_stateful(cx.intrinsic(&ITERATOR_PROTOTYPE), iterator, fields).into())
}

fn next(cx: &mut Context, args: Args) -> Result<Local> {
    let iterator = args.this_stateful::<SegmentIterator>(cx)?;
    let SegmentIterator { ends, position } = iterator.state(cx);
    let segment = describe(cx, iterator, ends, position.get());
    position.set(position.get() + usize::from(segment.is_some()));
    Ok(cx.new_iterator_result(segment.unwrap_or(Local::UNDEFINED), segment.is_none()).into())
}
