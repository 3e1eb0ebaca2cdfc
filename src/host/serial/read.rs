//! From bytes to values. The bytes may have come from another process, so none of them is trusted.

use super::{ERRORS, Hooks, Serialized, TAGS, Tag, refuse};
use crate::base::text::Text;
use crate::builtins::binary::{
    TypedArray, array_buffer, bytes_of, data_view, shared_buffer, typed_array,
};
use crate::builtins::collections::{self, map, set};
use crate::builtins::date;
use crate::heap::{Block, BufferData, ElementKind, Extent, SharedMemory};
use crate::host::node::buffer::Encoding;
use crate::host::web::exception;
use crate::host::web::interface::to_text;
use crate::runtime::*;
use num_bigint::BigInt;

pub fn read(cx: &mut Context, serialized: Serialized) -> Result<Local> {
    let Serialized { bytes, shared, moved } = serialized;
    Reader { rest: &bytes, shared, moved, objects: List::new(cx) }.value(cx)
}

struct Reader<'a> {
    rest: &'a [u8],
    shared: Vec<SharedMemory>,
    moved: Vec<Option<Block>>,
    /// By their numbers. One that is still being made from its parts is `undefined`.
    objects: List,
}

fn sound<T>(cx: &mut Context, part: Option<T>) -> Result<T> {
    part.ok_or_else(|| refuse(cx, "Unable to deserialize cloned data."))
}

impl<'a> Reader<'a> {
    fn size(&mut self) -> Option<usize> {
        let mut size = 0;
        for shift in (0..usize::BITS).step_by(7) {
            let byte = *self.rest.split_off_first()?;
            size |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(size);
            }
        }
        None
    }

    fn optional_size(&mut self) -> Option<Option<usize>> {
        self.size().map(|size| size.checked_sub(1))
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.size()?;
        self.rest.split_off(..length)
    }

    fn number(&mut self) -> Option<f64> {
        let number = f64::from_le_bytes(self.rest.split_off(..size_of::<f64>())?.try_into().ok()?);
        Some(if number.is_nan() { f64::NAN } else { number })
    }

    fn is_at_end(&mut self) -> bool {
        self.rest.first() == Some(&(Tag::End as u8)) && self.rest.split_off_first().is_some()
    }

    fn value(&mut self, cx: &mut Context) -> Result<Local> {
        let tag = self.rest.split_off_first().and_then(|&tag| TAGS.get(usize::from(tag)));
        Ok(match *sound(cx, tag)? {
            Tag::Undefined => Local::UNDEFINED,
            Tag::Null => Local::NULL,
            Tag::False => Local::FALSE,
            Tag::True => Local::TRUE,
            Tag::Number => sound(cx, self.number())?.into(),
            Tag::BigInt => {
                let bytes = sound(cx, self.bytes())?;
                cx.new_bigint(BigInt::from_signed_bytes_le(bytes)).into()
            }
            Tag::Latin1 => {
                let bytes = sound(cx, self.bytes())?;
                cx.new_string(Text::Latin1(bytes))?.into()
            }
            Tag::Utf16 => {
                let bytes = sound(cx, self.bytes())?;
                Encoding::Utf16.to_string(cx, bytes)?
            }
            Tag::Repeat => {
                let number = self.size().filter(|&number| number < self.objects.len(cx));
                let number = sound(cx, number)?;
                self.objects.get(cx, number)
            }
            tag => cx.scope(|cx| self.object(cx, tag))?.into(),
        })
    }

    fn object(&mut self, cx: &mut Context, tag: Tag) -> Result<Object> {
        cx.check_stack()?;
        let number = self.objects.len(cx);
        self.objects.push(cx, Local::UNDEFINED)?;
        let object = self.shell(cx, tag)?;
        self.objects.set(cx, number, object);
        if matches!(tag, Tag::Object | Tag::Array | Tag::Map | Tag::Set | Tag::Error) {
            while !self.is_at_end() {
                cx.scope(|cx| self.member(cx, tag, object))?;
            }
        }
        Ok(object)
    }

    fn member(&mut self, cx: &mut Context, tag: Tag, object: Object) -> Result<()> {
        let key = self.value(cx)?;
        let value = if tag == Tag::Set { key } else { self.value(cx)? };
        if matches!(tag, Tag::Map | Tag::Set) {
            return collections::insert(cx, object, key, value);
        }
        let key = key.to_property_key(cx)?;
        match tag {
            Tag::Error => object.define(cx, key, Descriptor::data(value, Attributes::HIDDEN)),
            _ => object.create_data_property(cx, key, value),
        }
    }

    /// The object, without anything that could refer back to it.
    fn shell(&mut self, cx: &mut Context, tag: Tag) -> Result<Object> {
        match tag {
            Tag::Object => Ok(cx.new_object()),
            Tag::Map => Ok(map::create(cx)),
            Tag::Set => Ok(set::create(cx)),
            Tag::Array => {
                let (array, length) = (cx.new_array(&[]), sound(cx, self.size())?);
                array.set(cx, name!("length"), length).map(|()| array)
            }
            Tag::Date => {
                let time = sound(cx, self.number())?;
                cx.construct(cx.intrinsic(&date::CONSTRUCTOR), &[time.into()])
            }
            Tag::RegExp => {
                let parts = [self.value(cx)?, self.value(cx)?];
                cx.construct(cx.core(Core::RegExp), &parts)
            }
            Tag::DomException => {
                let (name, message) = (self.value(cx)?, self.value(cx)?);
                let (name, message) = (to_text(cx, name)?, to_text(cx, message)?);
                let (error, stack) = (exception::new(cx, &name, &message)?, self.value(cx)?);
                error.set(cx, name!("stack"), stack).map(|()| error)
            }
            Tag::Error => {
                let (_, prototype) = *sound(cx, self.size().and_then(|index| ERRORS.get(index)))?;
                let (error, stack) =
                    (cx.new_error_object(cx.core(prototype), Local::UNDEFINED), self.value(cx)?);
                error.set(cx, name!("stack"), stack).map(|()| error)
            }
            Tag::Wrapper => self.value(cx)?.to_object(cx),
            Tag::Buffer => self.buffer(cx),
            Tag::MovedBuffer => {
                let block = self.size().and_then(|index| self.moved.get_mut(index)?.take());
                let data = BufferData::new(sound(cx, block)?, None);
                let prototype = cx.intrinsic(&array_buffer::PROTOTYPE).inside(cx);
                Ok(cx.root(cx.heap().new_buffer(prototype, data)))
            }
            Tag::SharedBuffer => {
                let memory = self.size().and_then(|index| self.shared.get(index).cloned());
                let memory = sound(cx, memory)?;
                Ok(shared_buffer::wrap(cx, memory))
            }
            Tag::DataView => {
                let (extent, buffer) = self.view(cx, 1)?;
                Ok(data_view::create(cx, cx.intrinsic(&data_view::PROTOTYPE), buffer, extent))
            }
            Tag::TypedArray => {
                let kind = *sound(cx, self.size().and_then(|index| ElementKind::ALL.get(index)))?;
                let (extent, buffer) = self.view(cx, kind.size())?;
                let prototype = cx.intrinsic(typed_array::prototype(kind));
                Ok(TypedArray::over(cx, prototype, kind, buffer, extent).object)
            }
            _ => {
                let revive = cx.extension::<Hooks>().get(cx, Hooks::REVIVE);
                let (revive, stand_in) =
                    (sound(cx, revive.filter(|_| tag == Tag::Host))?, self.value(cx)?);
                cx.call(revive, Local::UNDEFINED, &[stand_in])?.to_object(cx)
            }
        }
    }

    fn buffer(&mut self, cx: &mut Context) -> Result<Object> {
        let (most, bytes) = sound(cx, self.optional_size().zip(self.bytes()))?;
        let options = cx.new_object_inheriting(None);
        if let Some(most) = most {
            options.put(cx, name!("maxByteLength"), most, Attributes::PLAIN);
        }
        let class = cx.intrinsic(&array_buffer::CONSTRUCTOR);
        let buffer = cx.construct(class, &[bytes.len().into(), options.into()])?;
        bytes_of(cx, buffer).inspect(|room| room.copy_from_slice(bytes));
        Ok(buffer)
    }

    fn view(&mut self, cx: &mut Context, unit: usize) -> Result<(Extent, Object)> {
        let (offset, length) = sound(cx, self.size().zip(self.optional_size()))?;
        let buffer = self.value(cx)?.as_object().filter(|buffer| {
            let data = buffer.inside(cx).payload::<BufferData<'_>>();
            let end = offset.checked_add(length.unwrap_or(0));
            data.zip(end).is_some_and(|(data, end)| end <= data.byte_length())
        });
        let is_aligned = offset.is_multiple_of(unit) && length.unwrap_or(0).is_multiple_of(unit);
        Ok((Extent { offset, length }, sound(cx, buffer.filter(|_| is_aligned))?))
    }
}
