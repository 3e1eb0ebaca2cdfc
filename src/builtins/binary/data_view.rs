//! `DataView`

use super::array_buffer::attached_bytes;
use super::{buffer_data, to_bits, to_size, unusable};
use crate::heap::{BufferData, Bytes, Class, ElementKind, Extent, Heap, ObjectRef, Value};
use crate::runtime::*;

macro_rules! reader {
    ($name:literal, $kind:ident) => {
        method($name, 1, |cx, args| get(cx, args, ElementKind::$kind)).short_cut(
            |heap, view, &[offset, order, _]| {
                Some(read(
                    heap,
                    usual_element(view, offset, ElementKind::$kind)?,
                    ElementKind::$kind,
                    order,
                ))
            },
        )
    };
}

macro_rules! writer {
    ($name:literal, $kind:ident) => {
        method($name, 2, |cx, args| set(cx, args, ElementKind::$kind)).short_cut(
            |_, view, &[offset, value, order]| {
                let bits = reorder(
                    ElementKind::$kind.encode(value)?,
                    ElementKind::$kind,
                    order.to_boolean(),
                );
                usual_element(view, offset, ElementKind::$kind)?.store(bits);
                Some(Value::UNDEFINED)
            },
        )
    };
}

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("DataView", 1, construct, Some(&PROTOTYPE), &[]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    getter("buffer", |cx, args| Ok(this_view(cx, args)?.field(cx, DataView::BUFFER))),
    getter("byteLength", |cx, args| Ok(bytes(cx, this_view(cx, args)?)?.len().into())).short_cut(
        |_, view, _| Some(Value::number(DataView::bytes(view.as_object()?)?.len() as f64)),
    ),
    getter("byteOffset", |cx, args| Ok(bytes(cx, this_view(cx, args)?)?.offset().into()))
        .short_cut(|_, view, _| {
            Some(Value::number(DataView::bytes(view.as_object()?)?.offset() as f64))
        }),
    reader!("getInt8", Int8),
    writer!("setInt8", Int8),
    reader!("getUint8", Uint8),
    writer!("setUint8", Uint8),
    reader!("getInt16", Int16),
    writer!("setInt16", Int16),
    reader!("getUint16", Uint16),
    writer!("setUint16", Uint16),
    reader!("getInt32", Int32),
    writer!("setInt32", Int32),
    reader!("getUint32", Uint32),
    writer!("setUint32", Uint32),
    reader!("getFloat16", Float16),
    writer!("setFloat16", Float16),
    reader!("getFloat32", Float32),
    writer!("setFloat32", Float32),
    reader!("getFloat64", Float64),
    writer!("setFloat64", Float64),
    reader!("getBigInt64", BigInt64),
    writer!("setBigInt64", BigInt64),
    reader!("getBigUint64", BigUint64),
    writer!("setBigUint64", BigUint64),
    to_string_tag(DataView::NAME),
]);

pub struct DataView(pub Extent);

impl DataView {
    /// The field with the buffer.
    pub const BUFFER: usize = 0;

    /// The bytes of a DataView that is neither detached nor out of bounds.
    #[inline(always)]
    pub(super) fn bytes(view: ObjectRef<'_>) -> Option<Bytes<'_>> {
        let Self(extent) = view.state()?;
        extent.within(view.fields()[Self::BUFFER].get().as_object()?.payload::<BufferData<'_>>()?)
    }
}

impl State for DataView {
    const NAME: &'static str = "DataView";
}

/// A DataView of an object that is known to be a buffer.
pub fn create(cx: &Context, prototype: Object, buffer: Object, extent: Extent) -> Object {
    cx.new_stateful(prototype, DataView(extent), [buffer.into()])
}

/// <https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let new_target = args.require_new(cx)?;
    let buffer = cx.root(args.inside(cx, 0).as_object_of(Class::Buffer)).ok_or_else(|| {
        cx.type_error("First argument to DataView constructor must be an ArrayBuffer")
    })?;
    let offset = to_size(cx, args.get(cx, 1), "DataView offset")?;
    let available = room_after(cx, buffer, offset)?;
    let length = match args.get(cx, 2).defined() {
        Some(length) => Some(to_size(cx, length, "DataView length")?),
        None => buffer_data(cx, buffer).max_length().is_none().then_some(available),
    };
    check_length(cx, length, available)?;
    let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
    // Getting the prototype may have shrunk or detached the buffer.
    check_length(cx, length, room_after(cx, buffer, offset)?)?;
    Ok(create(cx, prototype, buffer, Extent { offset, length }).into())
}

fn room_after(cx: &Context, buffer: Object, offset: usize) -> Result<usize> {
    attached_bytes(cx, buffer)?.len().checked_sub(offset).ok_or_else(|| {
        cx.range_error(format!("Start offset {offset} is outside the bounds of the buffer"))
    })
}

fn check_length(cx: &Context, length: Option<usize>, available: usize) -> Result<()> {
    match length.filter(|&length| length > available) {
        Some(length) => Err(cx.range_error(format!("Invalid DataView length {length}"))),
        None => Ok(()),
    }
}

#[inline(always)]
fn this_view(cx: &Context, args: Args) -> Result<Object> {
    args.this_stateful::<DataView>(cx)
}

#[inline(always)]
fn bytes(cx: &Context, view: Object) -> Result<Bytes<'_>> {
    DataView::bytes(view.inside(cx))
        .ok_or_else(|| unusable(cx, buffer_data(cx, view.object_field(cx, DataView::BUFFER))))
}

#[inline(always)]
fn element(cx: &Context, view: Object, offset: usize, kind: ElementKind) -> Result<Bytes<'_>> {
    bytes(cx, view)?
        .try_slice(offset..offset.saturating_add(kind.size()))
        .ok_or_else(|| cx.range_error("Offset is outside the bounds of the DataView"))
}

/// `element`, if nothing needs converting and nothing is wrong.
#[inline(always)]
fn usual_element<'gc>(
    view: Value<'gc>,
    offset: Value<'gc>,
    kind: ElementKind,
) -> Option<Bytes<'gc>> {
    let offset = usize::try_from(offset.as_int()?).ok()?;
    DataView::bytes(view.as_object()?)?.try_slice(offset..offset + kind.size())
}

#[inline(always)]
fn read<'gc>(
    heap: &Heap<'gc>,
    element: Bytes<'gc>,
    kind: ElementKind,
    is_little_endian: Value<'gc>,
) -> Value<'gc> {
    kind.decode(heap, reorder(element.load(), kind, is_little_endian.to_boolean()))
}

/// Converts between the machine's byte order and the one asked for.
#[inline(always)]
fn reorder(bits: u64, kind: ElementKind, is_little_endian: bool) -> u64 {
    match is_little_endian == cfg!(target_endian = "little") {
        true => bits,
        false => bits.swap_bytes() >> (64 - 8 * kind.size()),
    }
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(cx: &mut Context, args: Args, kind: ElementKind) -> Result<Local> {
    let view = this_view(cx, args)?;
    let offset = to_size(cx, args.get(cx, 0), "DataView offset")?;
    Ok(cx.root(read(cx.heap(), element(cx, view, offset, kind)?, kind, args.inside(cx, 1))))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(cx: &mut Context, args: Args, kind: ElementKind) -> Result<Local> {
    let view = this_view(cx, args)?;
    let offset = to_size(cx, args.get(cx, 0), "DataView offset")?;
    let bits = reorder(to_bits(cx, kind, args.get(cx, 1))?, kind, args.get(cx, 2).to_boolean(cx));
    element(cx, view, offset, kind)?.store(bits);
    Ok(Local::UNDEFINED)
}
