//! `exec` and `test`, and the handling of `lastIndex` that the other methods share with them.

use super::realm::{self, Shared};
use super::this_object;
use crate::builtins::string::substitution::{Span, named_groups};
use crate::heap::{Heap, ObjectRef, Position, StringRef, Value};
use crate::regexp::{Flags, GroupName};
use crate::runtime::*;
use std::ops::Range;

pub(super) static EXEC: Intrinsic = Intrinsic::function("exec", 1, exec);

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
fn exec(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = args.this_stateful::<RegExp>(cx)?;
    let input = args.get(cx, 0).to_string(cx)?;
    Ok(builtin_exec(cx, regexp, input)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
pub(super) fn test(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    Ok(match replaced_exec(cx, regexp)? {
        Some(exec) => call_exec(cx, exec, regexp, input)?.is_some(),
        None => next_match(cx, regexp, input)?,
    }
    .into())
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub(super) fn regexp_exec(
    cx: &mut Context,
    regexp: Object,
    input: JsString,
) -> Result<Option<Object>> {
    match replaced_exec(cx, regexp)? {
        Some(exec) => call_exec(cx, exec, regexp, input),
        None => builtin_exec(cx, regexp, input),
    }
}

/// The object's `exec`, unless it is a RegExp for which the builtin one will do.
#[inline(always)]
fn replaced_exec(cx: &mut Context, regexp: Object) -> Result<Option<Object>> {
    if realm::has_original_exec(cx, regexp) { Ok(None) } else { look_up_exec(cx, regexp) }
}

fn look_up_exec(cx: &mut Context, regexp: Object) -> Result<Option<Object>> {
    let exec = regexp.get(cx, name!("exec"))?;
    let is_regexp = regexp.inside(cx).state::<RegExp>().is_some();
    if is_regexp && cx.is_intrinsic(exec, &EXEC) {
        return Ok(None);
    }
    // The builtin is what complains about any other object.
    Ok(exec.as_callable(cx).or_else(|| (!is_regexp).then(|| cx.intrinsic(&EXEC))))
}

fn call_exec(
    cx: &mut Context,
    exec: Object,
    regexp: Object,
    input: JsString,
) -> Result<Option<Object>> {
    match cx.call(exec, regexp, &[input.into()])? {
        result if result.is_null() || result.is_object() => Ok(result.as_object()),
        result => Err(cx.type_error(format!("{} is not an object or null", cx.describe(result)))),
    }
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
#[inline]
pub(super) fn builtin_exec(
    cx: &mut Context,
    regexp: Object,
    input: JsString,
) -> Result<Option<Object>> {
    if !next_match(cx, regexp, input)? {
        return Ok(None);
    }
    let pattern = RegExp::pattern(cx, regexp);
    let (heap, names) = (cx.heap(), pattern.regex(cx)?.group_names());
    let groups = Shared::current(heap).last_groups();
    let array = match_array(heap, input.inside(cx), &groups, names);
    if pattern.flags.contains(Flags::HAS_INDICES) {
        let indices = indices_array(heap, &groups, names).into();
        array.add_property(heap, heap.static_key(name!("indices")), indices, Attributes::PLAIN);
    }
    Ok(Some(cx.root(array)))
}

/// Matches a RegExp as its flags and `lastIndex` direct. If that succeeds, the groups are left in
/// the realm's last match.
#[inline(always)]
pub(super) fn next_match(cx: &mut Context, regexp: Object, input: JsString) -> Result<bool> {
    // This comes first, since a `valueOf` could compile another pattern into the regexp.
    let last_index = cx.root(regexp.inside(cx).slot(RegExp::LAST_INDEX_SLOT)).to_length(cx)?;
    let pattern = RegExp::pattern(cx, regexp);
    let resumes = pattern.flags.intersects(Flags::GLOBAL | Flags::STICKY);
    let start = if resumes { usize::try_from(last_index).unwrap_or(usize::MAX) } else { 0 };
    let found = realm::find(cx, pattern, input, start)?;
    if resumes {
        set_last_index(cx, regexp, found.as_ref().map_or(0, |found| found.end))?;
    }
    Ok(found.is_some())
}

#[inline]
fn match_array<'gc>(
    heap: &Heap<'gc>,
    input: StringRef<'gc>,
    groups: &[Span],
    names: &[GroupName],
) -> ObjectRef<'gc> {
    const GROUPS_SLOT: u32 = 2;
    static SHAPE: Position = Position::new();
    let shape = heap.realm().cached_shape(&SHAPE, || {
        let names = [name!("index"), name!("input"), name!("groups")];
        names.into_iter().fold(heap.realm().array_shape(heap), |shape, name| {
            shape.with_property(heap, heap.static_key(name), Attributes::PLAIN)
        })
    });
    let slots = [Value::from(Span::whole(groups).start as u32), input.into(), Value::UNDEFINED];
    let array = heap.new_array_with_slots(shape, slots, groups.len());
    array.extend_dense(heap, groups.iter().map(|group| group.capture(heap, input)));
    if !names.is_empty() {
        array.set_slot(heap, GROUPS_SLOT, named_elements(heap, array, groups, names));
    }
    array
}

/// <https://tc39.es/ecma262/#sec-makematchindicesindexpairarray>
fn indices_array<'gc>(heap: &Heap<'gc>, groups: &[Span], names: &[GroupName]) -> ObjectRef<'gc> {
    let pair = |range: Range<usize>| {
        heap.array_of([range.start, range.end].map(|end| Value::from(end as u32)).into_iter())
            .into()
    };
    let array =
        heap.array_of(groups.iter().map(|group| group.range().map_or(Value::UNDEFINED, pair)));
    let named = named_elements(heap, array, groups, names);
    array.add_property(heap, heap.static_key(name!("groups")), named, Attributes::PLAIN);
    array
}

#[inline]
fn named_elements<'gc>(
    heap: &Heap<'gc>,
    array: ObjectRef<'gc>,
    groups: &[Span],
    names: &[GroupName],
) -> Value<'gc> {
    named_groups(heap, names, groups, |group| {
        array.dense_element(group).unwrap_or(Value::UNDEFINED)
    })
}

pub(super) fn last_index(cx: &mut Context, regexp: Object) -> Result<Local> {
    regexp.get(cx, name!("lastIndex"))
}

#[inline(always)]
pub(super) fn set_last_index(
    cx: &mut Context,
    regexp: Object,
    index: impl Into<Local>,
) -> Result<()> {
    let (object, index) = (regexp.inside(cx), index.into());
    if object.shape() == RegExp::initial_shape(cx.heap()) {
        object.set_slot(cx.heap(), RegExp::LAST_INDEX_SLOT, index.inside(cx));
        return Ok(());
    }
    regexp.set(cx, name!("lastIndex"), index)
}

/// How many units the character at a position takes: <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub(super) fn step_at(cx: &Context, input: JsString, position: usize, flags: Flags) -> usize {
    let code_point = flags.is_unicode().then(|| input.text(cx).code_point_at(position));
    code_point.flatten().map_or(1, |(_, length)| length)
}

/// Where a global search goes on after a match, which it must get past if that is empty.
#[inline]
pub(super) fn after(cx: &Context, input: JsString, found: &Range<usize>, flags: Flags) -> usize {
    found.end + if found.is_empty() { step_at(cx, input, found.end, flags) } else { 0 }
}

/// The general form of [`after`]: reads a result's text, and moves `lastIndex` on if it is empty.
pub(super) fn step_past(
    cx: &mut Context,
    regexp: Object,
    input: JsString,
    result: Object,
    flags: Flags,
) -> Result<JsString> {
    let matched = result.get(cx, 0u32)?.to_string(cx)?;
    if matched.length(cx) == 0 {
        let index = last_index(cx, regexp)?.to_length(cx)?;
        let step = usize::try_from(index).map_or(1, |index| step_at(cx, input, index, flags));
        set_last_index(cx, regexp, index + step as u64)?;
    }
    Ok(matched)
}
