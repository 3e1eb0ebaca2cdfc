//! Replacing matches, whether a string or a regexp found them, by a template or a function.

use super::Builder;
use crate::base::search;
use crate::base::text::Text;
use crate::heap::{Class, Heap, MAX_DENSE_LENGTH, StringRef, Value};
use crate::regexp::{GroupName, Span};
use crate::runtime::*;
use smallvec::SmallVec;
use std::ops::Range;

/// Plain text replaces this many matches between looks at the limits.
const MATCHES_PER_BATCH: usize = 1024;
/// One replacement in a longer string shares the text on either side of it.
const MAX_COPIED_INPUT: usize = 256;

/// The text that a group matched, or `undefined`.
#[inline(always)]
pub fn capture<'gc>(heap: &Heap<'gc>, input: StringRef<'gc>, group: Span) -> Value<'gc> {
    group.range().map_or(Value::UNDEFINED, |range| heap.substring(input, range).into())
}

/// The group that a name stands for. Of those that share a name, at most one can have matched.
pub fn group_named(name: &GroupName, groups: &[Span]) -> usize {
    let matched = name.groups.iter().find(|&&group| groups[group].range().is_some());
    *matched.unwrap_or(&name.groups[0])
}

/// A match's `groups`: an object with the value of each name's group, or `undefined` with no names.
#[inline]
pub fn named_groups<'gc>(
    heap: &Heap<'gc>,
    names: &[GroupName],
    groups: &[Span],
    value_of: impl Fn(usize) -> Value<'gc>,
) -> Value<'gc> {
    if names.is_empty() {
        return Value::UNDEFINED;
    }
    let object = heap.new_object(heap.root_shape(None, Class::Ordinary), names.len());
    for name in names {
        let value = value_of(group_named(name, groups));
        object.add_property(heap, heap.key_for_str(&name.name), value, Attributes::PLAIN);
    }
    object.into()
}

#[derive(Clone, Copy)]
pub enum Replacement {
    Template(JsString),
    Function(Object),
}

impl Replacement {
    #[inline]
    pub fn new(cx: &mut Context, value: Local) -> Result<Self> {
        match value.as_callable(cx) {
            Some(function) => Ok(Self::Function(function)),
            None => value.to_string(cx).map(Self::Template),
        }
    }
}

/// A match, as a template sees it.
pub trait Substitutes {
    /// Where the match lies in the input. It may end past the input's end.
    fn range(&self) -> Range<usize>;

    /// How many groups there are, counting the whole match.
    fn group_count(&self) -> usize;

    fn has_names(&self) -> bool;

    fn push_group(&self, cx: &mut Context, output: &mut Builder, group: usize) -> Result<()>;

    fn push_named(&self, cx: &mut Context, output: &mut Builder, name: JsString) -> Result<()>;
}

/// What a `$` in a template stands for.
enum Reference {
    Dollar,
    Before,
    After,
    Group(usize),
    Named(Range<usize>),
}

impl Reference {
    /// Reads the reference that follows a `$`, and gives where it ends.
    fn parse(template: Text<'_>, start: usize, found: &impl Substitutes) -> (Self, usize) {
        let character = |index| template.get(index).and_then(|unit| char::from_u32(unit.into()));
        let digit = |index| Some(character(index)?.to_digit(10)? as usize);
        let group = |group, end| {
            (1..found.group_count()).contains(&group).then_some((Self::Group(group), end))
        };
        let reference = match character(start) {
            Some('$') => Some((Self::Dollar, start + 1)),
            Some('&') => Some((Self::Group(0), start + 1)),
            Some('`') => Some((Self::Before, start + 1)),
            Some('\'') => Some((Self::After, start + 1)),
            Some('<') if found.has_names() => search::find(template, Text::Latin1(b">"), start)
                .map(|close| (Self::Named(start + 1..close), close + 1)),
            _ => digit(start).and_then(|first| {
                let both =
                    digit(start + 1).and_then(|second| group(first * 10 + second, start + 2));
                both.or_else(|| group(first, start + 1))
            }),
        };
        reference.unwrap_or((Self::Dollar, start))
    }
}

#[inline]
fn next_dollar(template: Text<'_>, from: usize) -> Option<usize> {
    search::find(template, Text::Latin1(b"$"), from)
}

/// <https://tc39.es/ecma262/#sec-getsubstitution>
pub fn substitute(
    cx: &mut Context,
    output: &mut Builder,
    template: JsString,
    input: JsString,
    found: &impl Substitutes,
) -> Result<()> {
    let (mut position, length) = (0, input.length(cx));
    while let Some(dollar) = next_dollar(template.text(cx), position) {
        output.push_slice(cx, template, position..dollar)?;
        let (reference, end) = Reference::parse(template.text(cx), dollar + 1, found);
        // A name with no end was looked for in all that remains.
        let is_name = found.has_names() && template.text(cx).get(dollar + 1) == Some(b'<'.into());
        cx.work(if is_name { 1 + (template.length(cx) - end) / super::UNITS_PER_WORK } else { 1 })?;
        match reference {
            Reference::Dollar => output.push_ascii(cx, "$")?,
            Reference::Before => output.push_slice(cx, input, 0..found.range().start)?,
            Reference::After => output.push_slice(cx, input, found.range().end..length)?,
            Reference::Group(group) => found.push_group(cx, output, group)?,
            Reference::Named(name) => {
                cx.scope(|cx| found.push_named(cx, output, template.substring(cx, name)))?;
            }
        }
        position = end;
    }
    output.push_slice(cx, template, position..template.length(cx))
}

/// A match that is no more than positions in its input.
struct Match<'a> {
    input: JsString,
    groups: &'a [Span],
    names: &'a [GroupName],
}

impl Substitutes for Match<'_> {
    fn range(&self) -> Range<usize> {
        Span::whole(self.groups)
    }

    fn group_count(&self) -> usize {
        self.groups.len()
    }

    fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    fn push_group(&self, cx: &mut Context, output: &mut Builder, group: usize) -> Result<()> {
        output.push_slice(cx, self.input, self.groups[group].range().unwrap_or_default())
    }

    fn push_named(&self, cx: &mut Context, output: &mut Builder, name: JsString) -> Result<()> {
        match self.names.iter().find(|known| name.text(cx) == known.name.as_str()) {
            Some(known) => self.push_group(cx, output, group_named(known, self.groups)),
            None => Ok(()),
        }
    }
}

impl Match<'_> {
    /// The input with this match replaced. A tokeniser that cuts off its front copies nothing.
    fn splice(&self, cx: &mut Context, replacement: Replacement) -> Result<JsString> {
        let mut middle = Builder::default();
        self.push_replacement(cx, &mut middle, replacement)?;
        let (Range { start, end }, input) = (self.range(), self.input);
        let head = cx.concatenate(input.substring(cx, 0..start), middle.finish(cx)?)?;
        cx.concatenate(head, input.substring(cx, end..input.length(cx)))
    }

    fn push_replacement(
        &self,
        cx: &mut Context,
        output: &mut Builder,
        replacement: Replacement,
    ) -> Result<()> {
        match replacement {
            Replacement::Template(text) => substitute(cx, output, text, self.input, self),
            Replacement::Function(replacer) => cx.scope(|cx| {
                let text = self.call(cx, replacer)?;
                output.push(cx, text)
            }),
        }
    }

    #[inline]
    fn call(&self, cx: &mut Context, replacer: Object) -> Result<JsString> {
        let (heap, input) = (cx.heap(), self.input.inside(cx));
        let capture = |group: usize| capture(heap, input, self.groups[group]);
        let mut arguments = SmallVec::<[Local; 12]>::new();
        (0..self.groups.len()).for_each(|group| arguments.push(cx.root(capture(group))));
        arguments.push(self.range().start.into());
        arguments.push(self.input.into());
        if self.has_names() {
            arguments.push(cx.root(named_groups(heap, self.names, self.groups, capture)));
        }
        cx.call_back(replacer, Local::UNDEFINED, &arguments)?.to_string(cx)
    }
}

/// Every match to be replaced. They are all found first, since a replacer could disturb the search.
#[derive(Default)]
pub struct Matches {
    spans: SmallVec<[Span; 32]>,
    group_count: usize,
}

impl Matches {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// Checks that the list may double, which it does not do more than once between two calls
    /// unless it is short.
    pub fn make_room(&mut self, cx: &mut Context) -> Result<()> {
        if self.spans.len() > MAX_DENSE_LENGTH {
            return Err(cx.range_error("Too many matches to replace"));
        }
        cx.reserve((self.spans.len() + 1).next_power_of_two() * size_of::<Span>())
    }

    /// Adds some matches, each with this many groups.
    #[inline(always)]
    pub fn extend(&mut self, spans: &[Span], group_count: usize) {
        self.group_count = group_count;
        spans.iter().for_each(|&span| self.spans.push(span));
    }

    pub fn replace(
        &self,
        cx: &mut Context,
        input: JsString,
        names: &[GroupName],
        replacement: Replacement,
    ) -> Result<JsString> {
        if self.spans.is_empty() {
            return Ok(input);
        }
        let (mut position, length) = (0, input.length(cx));
        if self.spans.len() == self.group_count && length > MAX_COPIED_INPUT {
            return Match { input, groups: &self.spans, names }.splice(cx, replacement);
        }
        let mut output = Builder::expecting(length + length / 8 + 16);
        match replacement {
            Replacement::Template(text) if next_dollar(text.text(cx), 0).is_none() => {
                for batch in self.spans.chunks(self.group_count * MATCHES_PER_BATCH) {
                    let gaps = batch.chunks_exact(self.group_count).map(Span::whole);
                    position = output.push_patched(cx, input, position, gaps, text)?;
                }
            }
            _ => {
                for groups in self.spans.chunks_exact(self.group_count) {
                    let found = Match { input, groups, names };
                    output.push_slice(cx, input, position..found.range().start)?;
                    position = found.range().end;
                    found.push_replacement(cx, &mut output, replacement)?;
                }
            }
        }
        output.push_slice(cx, input, position..length)?;
        output.finish(cx)
    }
}
