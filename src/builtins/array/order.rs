//! `sort` and `toSorted`.

use super::elements::{self, Elements};
use crate::base::text::Text;
use crate::builtins::sort::{Order, merge_sort, merge_sort_in};
use crate::runtime::*;

/// The first argument of a sorting method.
pub fn comparator(cx: &Context, args: Args) -> Result<Option<Object>> {
    let Some(given) = args.get(cx, 0).defined() else { return Ok(None) };
    given.as_callable(cx).map(Some).ok_or_else(|| {
        cx.type_error(format!(
            "The comparison function must be either a function or undefined: {}",
            cx.describe(given)
        ))
    })
}

/// Asks a script's comparison function whether `left` goes before `right`.
#[inline]
pub fn is_less_by(cx: &mut Context, compare: Object, left: Local, right: Local) -> Result<bool> {
    cx.scope(|cx| Ok(cx.call_back(compare, Local::UNDEFINED, &[left, right])?.to_number(cx)? < 0.0))
}

struct ScriptOrder<'a> {
    cx: &'a mut Context,
    compare: Object,
}

impl Order<Local> for ScriptOrder<'_> {
    type Error = Throw;

    #[inline]
    fn is_less(&mut self, later: Local, earlier: Local) -> Result<bool> {
        is_less_by(self.cx, self.compare, later, earlier)
    }

    /// Sorting visits objects in no order of address, so waiting for memory would take a third of it.
    #[inline]
    fn prepare(&self, item: Local) {
        item.inside(self.cx).prefetch();
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.sort>
pub(super) fn sort(cx: &mut Context, args: Args) -> Result<Local> {
    let compare = comparator(cx, args)?;
    let target = Elements::of_this(cx, args)?;
    let mut values = present_values(cx, target)?;
    sort_values(cx, &mut values, compare)?;
    let count = values.len() as u64;
    cx.for_each_index(0..count, |cx, index| target.object.set(cx, index, values[index as usize]))?;
    cx.for_each_index(count..target.length, |cx, index| target.object.delete(cx, index))?;
    Ok(target.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tosorted>
pub(super) fn to_sorted(cx: &mut Context, args: Args) -> Result<Local> {
    let compare = comparator(cx, args)?;
    let list = Elements::of_this(cx, args)?.to_list(cx)?;
    let mut values = list.to_vec(cx);
    sort_values(cx, &mut values, compare)?;
    values.into_iter().enumerate().for_each(|(index, value)| list.set(cx, index, value));
    Ok(list.into())
}

/// A handle to each element, which keeps it alive whatever a comparison does to the array.
fn present_values(cx: &mut Context, source: Elements) -> Result<Vec<Local>> {
    if source.readable(cx).is_some() {
        elements::reserve(cx, source.length)?;
        let array = source.object.inside(cx);
        let values = array.dense_values().take(source.length as usize);
        return Ok(values.filter_map(|value| cx.root(value.present())).collect());
    }
    let list = List::new(cx);
    cx.for_each_index(0..source.length, |cx, index| {
        source.present(cx, index)?.map_or(Ok(()), |value| list.push(cx, value))
    })?;
    Ok(list.to_vec(cx))
}

/// <https://tc39.es/ecma262/#sec-comparearrayelements>
fn sort_values(cx: &mut Context, values: &mut Vec<Local>, compare: Option<Object>) -> Result<()> {
    let total = values.len();
    values.retain(|value| !value.is_undefined());
    match compare {
        Some(compare) => merge_sort_in(values, ScriptOrder { cx, compare })?,
        None if values.len() > 1 => sort_as_text(cx, values)?,
        None => {}
    }
    values.resize(total, Local::UNDEFINED);
    Ok(())
}

fn sort_as_text(cx: &mut Context, values: &mut [Local]) -> Result<()> {
    // Room for two keys and a value each, and for half as much again while merging.
    cx.reserve(5 * size_of_val(values))?;
    let integers: Option<Vec<_>> =
        values.iter().map(|&value| Some((decimal_order(value.as_int()?), value))).collect();
    if let Some(keyed) = integers {
        return sort_keyed(keyed, values, |left, right| cx.work(1).map(|()| left < right));
    }
    let texts = values.iter().map(|&value| cx.scope(|cx| value.to_string(cx)));
    let texts: Vec<JsString> = texts.collect::<Result<_>>()?;
    let shared = shared_prefix_length(cx, &texts)?;
    let keys = texts.into_iter().map(|text| (leading_order(text.text(cx), shared), text));
    let keyed = keys.zip(values.iter().copied()).collect();
    sort_keyed(keyed, values, |(left_order, left), (right_order, right)| {
        if left_order != right_order {
            return cx.work(1).map(|()| left_order < right_order);
        }
        let (left, right) = (left.text(cx), right.text(cx));
        cx.work(1 + left.len().min(right.len()) / 64)?;
        Ok(left < right)
    })
}

/// How many units all the texts start with, up to as many as paths and identifiers tend to share.
fn shared_prefix_length(cx: &Context, texts: &[JsString]) -> Result<usize> {
    const LONGEST: usize = 64;
    let first = texts[0].text(cx);
    texts.iter().try_fold(LONGEST, |length, text| {
        cx.work(1)?;
        let pairs = first.units().zip(text.text(cx).units()).take(length);
        Ok(pairs.take_while(|(left, right)| left == right).count())
    })
}

/// A number that orders texts by eight units from `start`, so that most comparisons need not read
/// them. Equal numbers say nothing.
fn leading_order(text: Text<'_>, start: usize) -> u64 {
    let mut bytes = [0; 8];
    for (byte, unit) in bytes.iter_mut().zip(text.slice(start..text.len()).units()) {
        *byte = u8::try_from(unit).unwrap_or(u8::MAX);
        // That byte stands for many units, so what follows it cannot decide.
        if *byte == u8::MAX {
            break;
        }
    }
    u64::from_be_bytes(bytes)
}

fn sort_keyed<K: Copy>(
    mut keyed: Vec<(K, Local)>,
    values: &mut [Local],
    is_less: impl Fn(K, K) -> Result<bool>,
) -> Result<()> {
    merge_sort(&mut keyed, |left, right| is_less(left.0, right.0))?;
    values.iter_mut().zip(keyed).for_each(|(place, (_, value))| *place = value);
    Ok(())
}

/// A number that orders integers as their decimal text would: by sign, then by digits padded with
/// zeros on the right, then by length.
fn decimal_order(integer: i32) -> u64 {
    let magnitude = u64::from(integer.unsigned_abs());
    let extra_digits = magnitude.checked_ilog10().unwrap_or(0);
    let padded = magnitude * 10u64.pow(9 - extra_digits);
    u64::from(integer >= 0) << 63 | padded << 4 | u64::from(extra_digits)
}
