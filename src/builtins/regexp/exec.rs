//! `exec` and `test`, and the handling of `lastIndex` that the other methods share with them.

use super::realm::{self, Shared};
use super::{Direct, this_object};
use crate::builtins::string::substitution::{capture, group_named, named_groups};
use crate::heap::{Heap, ObjectRef, Position, StringRef, Value};
use crate::regexp::{Flags, GroupName, Span};
use crate::runtime::*;
use smallvec::SmallVec;
use std::ops::Range;

pub(super) static EXEC: Intrinsic = Intrinsic::function("exec", 1, exec);

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
fn exec(cx: &mut Context, args: Args) -> Result<Local> {
    match Direct::new(cx, args.this_inside(cx), args.inside(cx, 0)) {
        Some(direct) => direct.exec(),
        None => convert_and_exec(cx, args),
    }
}

#[inline(never)]
fn convert_and_exec(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = args.this_stateful::<RegExp>(cx)?;
    let input = args.get(cx, 0).to_string(cx)?;
    Ok(builtin_exec(cx, regexp, input)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
pub(super) fn test(cx: &mut Context, args: Args) -> Result<Local> {
    match Direct::new(cx, args.this_inside(cx), args.inside(cx, 0)) {
        Some(direct) if direct.has_original_exec() => direct.test().map(Local::from),
        _ => convert_and_test(cx, args),
    }
}

#[inline(never)]
fn convert_and_test(cx: &mut Context, args: Args) -> Result<Local> {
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
    let direct = Direct::new(cx, regexp.inside(cx).into(), input.inside(cx).into());
    if let Some(direct) = direct.filter(Direct::has_original_exec) {
        return direct.exec().map(Local::as_object);
    }
    match replaced_exec(cx, regexp)? {
        Some(exec) => call_exec(cx, exec, regexp, input),
        None => builtin_exec(cx, regexp, input),
    }
}

/// The object's `exec`, unless it is a RegExp for which the builtin one will do.
fn replaced_exec(cx: &mut Context, regexp: Object) -> Result<Option<Object>> {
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
fn builtin_exec(cx: &mut Context, regexp: Object, input: JsString) -> Result<Option<Object>> {
    if !next_match(cx, regexp, input)? {
        return Ok(None);
    }
    match_result(cx, regexp.inside(cx), RegExp::pattern(cx, regexp), input.inside(cx)).map(Some)
}

/// Whether a pattern's searches start at `lastIndex`, and move it.
#[inline(always)]
pub(super) fn resumes(pattern: &Pattern) -> bool {
    pattern.flags.intersects(Flags::GLOBAL | Flags::STICKY)
}

/// Matches a RegExp as its flags and `lastIndex` direct. If that succeeds, the groups are left in
/// the realm's last match.
pub(super) fn next_match(cx: &mut Context, regexp: Object, input: JsString) -> Result<bool> {
    // This comes first, since a `valueOf` could compile another pattern into the regexp.
    let last_index = cx.root(regexp.inside(cx).slot(RegExp::LAST_INDEX_SLOT)).to_length(cx)?;
    let pattern = RegExp::pattern(cx, regexp);
    let resumes = resumes(pattern);
    let start = if resumes { usize::try_from(last_index).unwrap_or(usize::MAX) } else { 0 };
    let found = realm::find(cx, pattern, input.inside(cx), start)?;
    if resumes {
        set_last_index(cx, regexp, found.as_ref().map_or(0, |found| found.end))?;
    }
    Ok(found.is_some())
}

/// What `exec` gives for the realm's last match, which this regexp has just found.
#[inline(never)]
pub(super) fn match_result<'a>(
    cx: &'a Context,
    regexp: ObjectRef<'a>,
    pattern: &Pattern,
    input: StringRef<'a>,
) -> Result<Object> {
    let (heap, names) = (cx.heap(), pattern.regex(cx)?.group_names());
    let groups = &*Shared::current(heap).last_groups();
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
    for &group in groups {
        array.push_dense(heap, capture(heap, input, group));
    }
    if !names.is_empty() {
        array.set_slot(heap, GROUPS_SLOT, groups_object(heap, regexp, array, groups, names));
    }
    if pattern.flags.contains(Flags::HAS_INDICES) {
        let indices = indices_array(heap, groups, names).into();
        array.add_property(heap, heap.static_key(name!("indices")), indices, Attributes::PLAIN);
    }
    Ok(cx.root(array))
}

/// The `groups` of a match. It takes its shape from a model, unless there are too many names.
#[inline(never)]
fn groups_object<'gc>(
    heap: &Heap<'gc>,
    regexp: ObjectRef<'gc>,
    array: ObjectRef<'gc>,
    groups: &[Span],
    names: &[GroupName],
) -> Value<'gc> {
    let model = RegExp::groups_model(heap, regexp, || {
        named_groups(heap, names, groups, |_| Value::UNDEFINED)
    });
    let Some(shape) = model.as_object().map(|it| it.shape()).filter(|it| !it.is_unique()) else {
        return named_elements(heap, array, groups, names);
    };
    let value = |name| array.dense_element(group_named(name, groups)).unwrap_or(Value::UNDEFINED);
    heap.new_filled_object(shape, &names.iter().map(value).collect::<SmallVec<[_; 8]>>()).into()
}

/// <https://tc39.es/ecma262/#sec-makematchindicesindexpairarray>
#[inline(never)]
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

/// Reads a result's text, and moves `lastIndex` on if it is empty.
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
