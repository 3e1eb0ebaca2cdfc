//! The methods that make a new array out of an array's elements.

use super::construct::{Species, with_capacity};
use super::elements::{self, Direction, Elements, as_vector, checked_length, define, positions};
use super::mutate::Splice;
use super::visit::Callback;
use crate::heap::{Heap, Value};
use crate::runtime::*;
use std::ops::Range;

impl Elements {
    /// Defines a range of the elements on `target`, from `start` on. Holes stay holes.
    fn copy_to(
        self,
        cx: &mut Context,
        range: Range<u64>,
        target: Object,
        start: u64,
    ) -> Result<()> {
        let count = range.end - range.start;
        if self.readable(cx).is_some()
            && as_vector(cx, target, start).is_some()
            && elements::fits_densely(start + count)
        {
            elements::reserve(cx, count)?;
            let source = self.object.inside(cx);
            target.inside(cx).extend_dense_from(cx.heap(), source, positions(&range));
            return Ok(());
        }
        cx.for_each_index(0..count, |cx, offset| match self.present(cx, range.start + offset)? {
            Some(value) => define(cx, target, start + offset, value),
            None => Ok(()),
        })
    }

    /// A range of the elements, in a new object of their species.
    pub(super) fn slice(self, cx: &mut Context, range: Range<u64>) -> Result<Object> {
        let count = range.end - range.start;
        let result = Species::of(cx, self.object)?.create(cx, self.object, count)?;
        self.copy_to(cx, range, result, 0)?;
        elements::set_length(cx, result, count)?;
        Ok(result)
    }

    /// Appends a range of the elements to a list that has room for them. Holes are read through.
    fn append_to(
        self,
        cx: &mut Context,
        range: Range<u64>,
        direction: Direction,
        list: List,
    ) -> Result<()> {
        if let Some(source) = self.readable(cx) {
            let (heap, target) = (cx.heap(), list.into_array().inside(cx));
            for index in direction.over(range) {
                let value = source.dense_element(index as usize);
                target.push_dense(heap, value.unwrap_or(Value::UNDEFINED));
            }
            return Ok(());
        }
        direction.over(range).try_for_each(|index| {
            cx.scope(|cx| {
                let value = self.get(cx, index)?;
                list.push(cx, value)
            })
        })
    }

    pub(super) fn to_list(self, cx: &mut Context) -> Result<List> {
        let list = list_with_room(cx, self.length)?;
        self.append_to(cx, 0..self.length, Direction::Forward, list)?;
        Ok(list)
    }

    /// A copy in which `values` stand in for a range, which is never read.
    fn replacing(self, cx: &mut Context, range: Range<u64>, values: &[Local]) -> Result<Local> {
        let length = self.length - (range.end - range.start) + values.len() as u64;
        let list = list_with_room(cx, checked_length(cx, length)?)?;
        self.append_to(cx, 0..range.start, Direction::Forward, list)?;
        values.iter().try_for_each(|&value| list.push(cx, value))?;
        self.append_to(cx, range.end..self.length, Direction::Forward, list)?;
        Ok(list.into())
    }
}

fn list_with_room(cx: &mut Context, length: u64) -> Result<List> {
    elements::reserve(cx, length)?;
    Ok(List::from_stored(with_capacity(cx, None, length as usize).into()))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
pub(super) fn slice(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let range = source.relative_range(cx, args, 0)?;
    Ok(source.slice(cx, range)?.into())
}

/// The short cut for `slice`.
pub(super) fn slice_of_few<'gc>(
    heap: &Heap<'gc>,
    this: Value<'gc>,
    &[start, end, _]: &[Value<'gc>; 3],
) -> Option<Value<'gc>> {
    let source = elements::as_short_vector(heap, this)?;
    let length = source.dense_len() as i32;
    let position = |offset: Value<'gc>, default| {
        let offset = if offset.is_undefined() { default } else { offset.as_int()? };
        Some(if offset < 0 { (length + offset).max(0) } else { offset.min(length) } as usize)
    };
    let start = position(start, 0)?;
    let range = start..position(end, length)?.max(start);
    super::construct::has_default_species(heap, source).then(|| {
        let copy = heap.new_array(heap.realm().array_shape(heap), range.len());
        copy.extend_dense_from(heap, source, range);
        copy.into()
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
pub(super) fn concat(cx: &mut Context, args: Args) -> Result<Local> {
    let first = elements::this_object(cx, args)?;
    let result = Species::of(cx, first)?.create(cx, first, 0)?;
    let mut length = 0;
    cx.for_each_index(0..args.len() as u64 + 1, |cx, position| {
        let item = position.checked_sub(1).map_or(first.into(), |at| args.get(cx, at as usize));
        let spread = spreadable(cx, item)?;
        let start = length;
        length = checked_length(cx, start + spread.map_or(1, |spread| spread.length))?;
        match spread {
            Some(spread) => spread.copy_to(cx, 0..spread.length, result, start),
            None => define(cx, result, start, item),
        }
    })?;
    elements::set_length(cx, result, length)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn spreadable(cx: &mut Context, item: Local) -> Result<Option<Elements>> {
    let Some(object) = item.as_object() else { return Ok(None) };
    let is_spreadable = match object.get(cx, WellKnown::IsConcatSpreadable)?.defined() {
        Some(choice) => choice.to_boolean(cx),
        None => object.is_array(cx)?,
    };
    is_spreadable.then(|| Elements::of(cx, object)).transpose()
}

/// <https://tc39.es/ecma262/#sec-array.prototype.toreversed>
pub(super) fn to_reversed(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let list = list_with_room(cx, source.length)?;
    source.append_to(cx, 0..source.length, Direction::Backward, list)?;
    Ok(list.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tospliced>
pub(super) fn to_spliced(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let removed = Splice::of_arguments(cx, args, source.length)?.removed;
    source.replacing(cx, removed, &args.rest(cx, 2))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.with>
pub(super) fn with(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let offset = args.get(cx, 0);
    match offset.to_relative_index(cx, source.length)? {
        Some(index) => source.replacing(cx, index..index + 1, &[args.get(cx, 1)]),
        None => Err(cx.range_error(format!("Invalid index : {}", cx.describe(offset)))),
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flat>
pub(super) fn flat(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let depth = args.get(cx, 0).defined().map_or(Ok(1), |depth| depth.to_length(cx))?;
    flatten(cx, source, depth, None)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flatmap>
pub(super) fn flat_map(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let mapper = Callback::new(cx, args, source)?;
    flatten(cx, source, 1, Some(mapper))
}

fn flatten(
    cx: &mut Context,
    source: Elements,
    depth: u64,
    mapper: Option<Callback>,
) -> Result<Local> {
    let target = Species::of(cx, source.object)?.create(cx, source.object, 0)?;
    Flattener { target, length: 0 }.add(cx, source, depth, mapper)?;
    Ok(target.into())
}

struct Flattener {
    target: Object,
    length: u64,
}

impl Flattener {
    /// <https://tc39.es/ecma262/#sec-flattenintoarray>
    fn add(
        &mut self,
        cx: &mut Context,
        source: Elements,
        depth: u64,
        mapper: Option<Callback>,
    ) -> Result<()> {
        cx.check_stack()?;
        cx.for_each_index(0..source.length, |cx, index| {
            let Some(value) = source.present(cx, index)? else { return Ok(()) };
            let value = mapper.map_or(Ok(value), |mapper| mapper.call(cx, value, index))?;
            match value.as_object() {
                Some(object) if depth > 0 && object.is_array(cx)? => {
                    let inner = Elements::of(cx, object)?;
                    self.add(cx, inner, depth - 1, None)
                }
                _ => {
                    self.length += 1;
                    define(cx, self.target, self.length - 1, value)
                }
            }
        })
    }
}
