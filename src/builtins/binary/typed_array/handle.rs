//! A handle to a typed array, and the ways to make one.

use super::{constructor, prototype};
use crate::builtins::array::Elements;
use crate::builtins::binary::{array_buffer, unusable};
use crate::heap::{Bytes, ElementKind, Extent, MAX_BYTE_LENGTH, TypedArrayData};
use crate::runtime::*;

#[derive(Clone, Copy)]
pub struct TypedArray {
    pub object: Object,
    pub kind: ElementKind,
}

impl From<TypedArray> for Local {
    fn from(array: TypedArray) -> Self {
        array.object.into()
    }
}

impl TypedArray {
    #[inline]
    pub fn of(cx: &Context, value: impl Into<Local>) -> Option<Self> {
        let object = value.into().as_object()?;
        Some(Self { object, kind: object.inside(cx).payload::<TypedArrayData<'_>>()?.kind })
    }

    #[inline]
    pub fn this(cx: &Context, args: Args) -> Result<Self> {
        Self::of(cx, args.this(cx)).ok_or_else(|| cx.type_error("this is not a typed array."))
    }

    /// A view of an object that is known to be a buffer, at an offset that is aligned.
    pub fn over(
        cx: &Context,
        prototype: Object,
        kind: ElementKind,
        buffer: Object,
        extent: Extent,
    ) -> Self {
        let view = cx.heap().new_typed_array(prototype.inside(cx), kind, buffer.inside(cx), extent);
        Self { object: cx.root(view), kind }
    }

    /// <https://tc39.es/ecma262/#sec-allocatetypedarray>
    pub fn allocate(
        cx: &mut Context,
        prototype: Object,
        kind: ElementKind,
        length: usize,
    ) -> Result<Self> {
        if length > kind.count(MAX_BYTE_LENGTH) {
            return Err(cx.range_error(format!("Invalid typed array length: {length}")));
        }
        let size = length * kind.size();
        let buffer = array_buffer::create(cx, size)?;
        Ok(Self::over(cx, prototype, kind, buffer, Extent { offset: 0, length: Some(size) }))
    }

    /// An array of zeros.
    pub fn new(cx: &mut Context, kind: ElementKind, length: usize) -> Result<Self> {
        Self::allocate(cx, cx.intrinsic(prototype(kind)), kind, length)
    }

    /// A Uint8Array that takes over a vector, without a copy if that is aligned.
    pub fn adopt(cx: &Context, bytes: Vec<u8>) -> Result<Self> {
        let (kind, extent) = (ElementKind::Uint8, Extent { offset: 0, length: Some(bytes.len()) });
        let buffer = array_buffer::adopt(cx, bytes)?;
        Ok(Self::over(cx, cx.intrinsic(prototype(kind)), kind, buffer, extent))
    }

    /// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
    pub(super) fn construct(cx: &mut Context, class: Object, arguments: &[Local]) -> Result<Self> {
        let made = cx.construct(class, arguments)?;
        let array = Self::of(cx, made)
            .ok_or_else(|| cx.type_error(format!("{} is not a typed array", cx.describe(made))))?;
        let length = array.checked_length(cx)? as f64;
        match arguments {
            [wanted] if wanted.as_number().is_some_and(|wanted| length < wanted) => Err(cx
                .type_error("Derived TypedArray constructor created an array which was too small")),
            _ => Ok(array),
        }
    }

    /// <https://tc39.es/ecma262/#typedarray-species-create>
    ///
    /// Unless a script has chosen another constructor, `plainly` may stand in for the call.
    pub(super) fn derive(
        self,
        cx: &mut Context,
        arguments: &[Local],
        plainly: impl FnOnce(&mut Context) -> Result<Self>,
    ) -> Result<Self> {
        let species = self.object.species_constructor(cx, constructor(self.kind))?;
        if cx.heap().fast_paths && cx.is_intrinsic(species, constructor(self.kind)) {
            return plainly(cx);
        }
        let derived = Self::construct(cx, species, arguments)?;
        self.require_same_content(cx, derived.kind)?;
        Ok(derived)
    }

    pub(super) fn derive_with_length(self, cx: &mut Context, length: usize) -> Result<Self> {
        self.derive(cx, &[length.into()], |cx| Self::new(cx, self.kind, length))
    }

    pub(super) fn require_same_content(self, cx: &Context, other: ElementKind) -> Result<()> {
        match self.kind.is_bigint() == other.is_bigint() {
            true => Ok(()),
            false => {
                Err(cx.type_error("Cannot mix BigInt and other types, use explicit conversions"))
            }
        }
    }

    #[inline]
    pub fn data(self, cx: &Context) -> &TypedArrayData<'_> {
        self.object.inside(cx).payload().expect("the object was checked to be a typed array")
    }

    pub fn buffer(self, cx: &Context) -> Object {
        cx.root(self.data(cx).buffer)
    }

    /// <https://tc39.es/ecma262/#sec-validatetypedarray>
    #[inline]
    pub fn bytes(self, cx: &Context) -> Result<Bytes<'_>> {
        let data = self.data(cx);
        data.bytes().ok_or_else(|| unusable(cx, data.buffer_data()))
    }

    /// The length of an array that is neither detached nor out of bounds.
    #[inline]
    pub fn checked_length(self, cx: &Context) -> Result<usize> {
        match self.data(cx).len() {
            0 => Ok(self.kind.count(self.bytes(cx)?.len())),
            length => Ok(length),
        }
    }

    /// The bytes of those elements in a range that are still there.
    pub(super) fn part(self, cx: &Context, range: std::ops::Range<usize>) -> Result<Bytes<'_>> {
        let (bytes, span) = (self.bytes(cx)?, self.kind.span(range));
        Ok(bytes.slice(span.start.min(bytes.len())..span.end.min(bytes.len())))
    }

    pub(super) fn elements(self, cx: &Context) -> Result<Elements> {
        Ok(Elements::without_holes(self.object, self.checked_length(cx)? as u64))
    }

    /// An element, or `undefined` if it is out of bounds.
    #[inline]
    pub fn get(self, cx: &Context, index: usize) -> Local {
        cx.root(self.data(cx).get(cx.heap(), index)).unwrap_or(Local::UNDEFINED)
    }

    /// Converts a value, and stores it unless the element is then out of bounds.
    #[inline]
    pub fn set(self, cx: &mut Context, index: usize, value: Local) -> Result<()> {
        match self.data(cx).try_set(index, value.inside(cx)) {
            true => Ok(()),
            false => self.object.set_typed_element(cx, index, value),
        }
    }
}
