//! Writing and reading the plain things that saved code is made of.

use super::{Image, Unused};
use crate::base::text::TextBuffer;
use crate::bytecode::{Name, Source, read_number, write_number};
use crate::compiler::outline::Outlines;
use crate::compiler::scope::OuterScope;
use foldhash::HashMap;
use std::ops::Range;
use std::sync::Arc;
use swc_atoms::Atom;

pub(super) trait Field: Sized {
    /// Writes at least one byte.
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader) -> Option<Self>;
}

pub(super) struct Writer<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub unused: Unused,
    /// Where functions have been copied from without being decoded.
    pub copied_from: Option<Arc<Image>>,
    /// Present once a function needs them.
    pub outlines: Option<Arc<Outlines>>,
    pub names: Numbering,
    pub scopes: Numbering,
}

/// Numbers shared things by their addresses, afresh for each body so that it can be read alone.
#[derive(Default)]
pub(super) struct Numbering {
    /// A number counts only if it is above `base`.
    numbers: HashMap<usize, u32>,
    base: u32,
    last: u32,
}

impl Numbering {
    /// Zero for a thing that is new, which gets the next number from one.
    fn number<T>(&mut self, thing: &Arc<T>) -> u32 {
        if Arc::strong_count(thing) == 1 {
            self.last += 1;
            return 0;
        }
        let number = self.numbers.entry(Arc::as_ptr(thing).addr()).or_default();
        if *number > self.base {
            return *number - self.base;
        }
        self.last += 1;
        *number = self.last;
        0
    }
}

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut Vec<u8>, unused: Unused) -> Self {
        let (names, scopes) = Default::default();
        Self { bytes, unused, copied_from: None, outlines: None, names, scopes }
    }

    pub fn restart_numbering(&mut self) {
        self.names.base = self.names.last;
        self.scopes.base = self.scopes.last;
    }

    /// Puts the length before what `write` writes, so that a reader can pass over it.
    pub fn section(&mut self, write: impl FnOnce(&mut Self)) {
        let place = self.bytes.len();
        self.bytes.extend(0u32.to_le_bytes());
        let start = self.bytes.len();
        write(self);
        let length = (self.bytes.len() - start) as u32;
        self.bytes[place..start].copy_from_slice(&length.to_le_bytes());
    }

    pub fn block(&mut self, bytes: &[u8]) {
        bytes.len().write(self);
        self.bytes.extend_from_slice(bytes);
    }

    pub fn list<T: Field>(&mut self, items: &[T]) {
        items.len().write(self);
        items.iter().for_each(|item| item.write(self));
    }
}

pub(super) struct Reader<'a> {
    pub image: &'a Arc<Image>,
    pub source: &'a Arc<Source>,
    rest: &'a [u8],
    /// Where `rest` ends in the image's buffer.
    end: usize,
    names: Vec<Name>,
    scopes: Vec<Arc<OuterScope>>,
}

impl<'a> Reader<'a> {
    pub fn new(image: &'a Arc<Image>, source: &'a Arc<Source>, range: Range<usize>) -> Self {
        let (end, rest) = (range.end, &image.buffer[range]);
        Self { image, source, rest, end, names: Vec::new(), scopes: Vec::new() }
    }

    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    pub fn array<const LENGTH: usize>(&mut self) -> Option<[u8; LENGTH]> {
        self.take(LENGTH)?.try_into().ok()
    }

    /// Passes over a section, and gives its place in the image's buffer.
    pub fn section(&mut self) -> Option<Range<usize>> {
        let length = u32::from_le_bytes(self.array()?) as usize;
        let start = self.end - self.rest.len();
        self.take(length).map(|_| start..start + length)
    }

    pub fn block(&mut self) -> Option<&'a [u8]> {
        let length = usize::read(self)?;
        self.take(length)
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = usize::read(self).filter(|&count| count <= self.rest.len())?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(read(self)?);
        }
        Some(items)
    }
}

/// Saves structures as their fields, in order.
macro_rules! structures {
    ($($name:ident { $($field:tt),* })*) => {$(
        impl Field for $name {
            #[inline]
            fn write(&self, writer: &mut Writer) {
                $(self.$field.write(writer);)*
            }

            #[inline]
            fn read(reader: &mut Reader) -> Option<Self> {
                Some(Self { $($field: Field::read(reader)?),* })
            }
        }
    )*};
}

/// Saves enumerations as a variant's tag, and then its fields, each of which is given a name.
macro_rules! enumerations {
    ($($name:ident {
        $($tag:literal => $variant:ident $({ $($field:tt: $value:ident),* })?),* $(,)?
    })*) => {$(
        impl Field for $name {
            #[inline]
            fn write(&self, writer: &mut Writer) {
                match self {$(
                    Self::$variant { $($($field: $value),*)? } => {
                        writer.bytes.push($tag);
                        $($($value.write(writer);)*)?
                    }
                )*}
            }

            #[inline]
            fn read(reader: &mut Reader) -> Option<Self> {
                Some(match reader.array()? {
                    $([$tag] => Self::$variant { $($($field: Field::read(reader)?),*)? },)*
                    _ => return None,
                })
            }
        }
    )*};
}

/// Saves each type as another that stands for it.
macro_rules! conversions {
    ($($name:ty as $saved:ty: $to:expr, $from:expr;)*) => {$(
        impl Field for $name {
            #[inline]
            fn write(&self, writer: &mut Writer) {
                let convert: fn(&Self) -> $saved = $to;
                convert(self).write(writer);
            }

            #[inline]
            fn read(reader: &mut Reader) -> Option<Self> {
                <$saved>::read(reader).and_then($from)
            }
        }
    )*};
}

pub(super) use {conversions, enumerations, structures};

impl Field for u32 {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        write_number(writer.bytes, *self);
    }

    #[inline]
    fn read(reader: &mut Reader) -> Option<Self> {
        read_number(&mut reader.rest)
    }
}

conversions! {
    usize as u32: |&number| number as u32, |number| Some(number as usize);
    u8 as u32: |&number| number.into(), |number| number.try_into().ok();
    i32 as u32: |number| number.cast_unsigned(), |number| Some(number.cast_signed());
    bool as u32: |&truth| truth.into(), |number| Some(number != 0);
    Range<u32> as (u32, u32):
        |range| (range.start, range.end - range.start),
        |(start, length)| Some(start..start.checked_add(length)?);
}

impl Field for f64 {
    fn write(&self, writer: &mut Writer) {
        writer.bytes.extend(self.to_le_bytes());
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        reader.array().map(Self::from_le_bytes)
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
        self.1.write(writer);
    }

    #[inline]
    fn read(reader: &mut Reader) -> Option<Self> {
        Some((A::read(reader)?, B::read(reader)?))
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, writer: &mut Writer) {
        self.is_some().write(writer);
        self.iter().for_each(|value| value.write(writer));
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        if bool::read(reader)? { T::read(reader).map(Some) } else { Some(None) }
    }
}

impl<T: Field> Field for Box<T> {
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        T::read(reader).map(Box::new)
    }
}

impl<T: Field> Field for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        reader.list(T::read)
    }
}

impl<T: Field> Field for Box<[T]> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        reader.list(T::read).map(Vec::into_boxed_slice)
    }
}

impl Field for Atom {
    fn write(&self, writer: &mut Writer) {
        writer.block(self.as_bytes());
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        str::from_utf8(reader.block()?).ok().map(Self::from)
    }
}

impl Field for TextBuffer {
    fn write(&self, writer: &mut Writer) {
        (self.len() << 1 | usize::from(matches!(self, Self::Utf16(_)))).write(writer);
        match self {
            Self::Latin1(units) => writer.bytes.extend_from_slice(units),
            Self::Utf16(units) => writer.bytes.extend(units.iter().flat_map(|it| it.to_le_bytes())),
        }
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        let number = usize::read(reader)?;
        if number & 1 == 0 {
            return Some(Self::Latin1(reader.take(number >> 1)?.to_vec()));
        }
        let (pairs, _) = reader.take(number - 1)?.as_chunks();
        Some(Self::Utf16(pairs.iter().copied().map(u16::from_le_bytes).collect()))
    }
}

/// Saves what is shared in full the first time, and afterwards by its number.
macro_rules! shared {
    ($($name:ident in $table:ident;)*) => {$(
        impl Field for Arc<$name> {
            fn write(&self, writer: &mut Writer) {
                let number = writer.$table.number(self);
                number.write(writer);
                if number == 0 {
                    $name::write(self, writer);
                }
            }

            fn read(reader: &mut Reader) -> Option<Self> {
                if let Some(index) = usize::read(reader)?.checked_sub(1) {
                    return reader.$table.get(index).cloned();
                }
                let new = Arc::new($name::read(reader)?);
                reader.$table.push(new.clone());
                Some(new)
            }
        }
    )*};
}

shared! {
    TextBuffer in names;
    OuterScope in scopes;
}
