//! Rust data to JavaScript values. Nothing here runs a script or collects, so it needs no handles.

use crate::builtins::binary::TypedArray;
use crate::embed::convert::new_integer;
use crate::embed::error::Step;
use crate::embed::exception::{Attempt, Failure};
use crate::embed::{Engine, Error};
use crate::heap::{Attributes, MAX_DENSE_LENGTH, ObjectRef, PropertyKey, Shape, Value};
use crate::runtime::Local;
use serde::Serialize;
use serde::ser::{self, Serializer};
use std::cell::Cell;

/// A power of two, and enough for the fields of a few types of struct.
const CACHED_FIELDS: usize = 64;
/// A length is only a hint, so no more room than this is made ahead.
const MAX_RESERVED: usize = 1 << 16;

pub(super) fn to_local(engine: &Engine, data: &impl Serialize) -> Attempt<Local> {
    let writer = Writer { engine, fields: [const { Cell::new(None) }; CACHED_FIELDS] };
    Ok(engine.root(data.serialize(&writer)?))
}

struct Writer<'gc> {
    engine: &'gc Engine,
    /// The shape that each recent field led to, so that the next struct's names are not hashed.
    fields: [Cell<Option<(&'static str, Shape<'gc>)>>; CACHED_FIELDS],
}

impl<'gc> Writer<'gc> {
    fn new_object(&self, capacity: usize) -> Attempt<ObjectRef<'gc>> {
        self.engine.check_stack()?;
        let heap = self.engine.heap();
        Ok(heap.new_object(heap.realm().object_shape(heap), capacity.min(MAX_RESERVED)))
    }

    #[inline]
    fn add_field(&self, object: ObjectRef<'gc>, name: &'static str, value: Value<'gc>) {
        let (heap, shape) = (self.engine.heap(), object.shape());
        let place = (name.as_ptr().addr() ^ shape.address() >> 4).wrapping_mul(0x9E37_79B9) >> 16;
        let cached = &self.fields[place % CACHED_FIELDS];
        if let Some((known, next)) = cached.get()
            && std::ptr::eq(known, name)
            && next.parent() == Some(shape)
        {
            return object.advance(heap, next, value);
        }
        object.put_own(heap, heap.key_for_str(name), value, Attributes::PLAIN);
        if !object.shape().is_unique() && object.shape().parent() == Some(shape) {
            cached.set(Some((name, object.shape())));
        }
    }

    /// `{ variant: content }`, or the content alone if it is not of an enum.
    fn tagged(&self, variant: Option<&'static str>, content: Value<'gc>) -> Attempt<Value<'gc>> {
        let Some(variant) = variant else { return Ok(content) };
        let object = self.new_object(1)?;
        self.add_field(object, variant, content);
        Ok(object.into())
    }

    /// The value of a handle that has only just been made, and is released again.
    #[inline]
    fn unrooted(&self, make: impl FnOnce(&Engine) -> Attempt<Local>) -> Attempt<Value<'gc>> {
        let handles = &self.engine.heap().handles;
        let height = handles.height();
        let value = make(self.engine)?.inside(self.engine);
        handles.truncate(height);
        Ok(value)
    }

    fn start_array(&self, length: usize, variant: Variant) -> Attempt<Compound<'_, 'gc>> {
        self.engine.check_stack()?;
        let heap = self.engine.heap();
        let target = heap.new_array(heap.realm().array_shape(heap), length.min(MAX_RESERVED));
        Ok(Compound { writer: self, target, variant, key: None })
    }

    fn start_object(&self, length: usize, variant: Variant) -> Attempt<Compound<'_, 'gc>> {
        Ok(Compound { writer: self, target: self.new_object(length)?, variant, key: None })
    }
}

type Variant = Option<&'static str>;

macro_rules! integers {
    ($($method:ident: $integer:ty),*) => {$(
        #[inline]
        fn $method(self, integer: $integer) -> Attempt<Value<'gc>> {
            match i32::try_from(i128::try_from(integer).unwrap_or(i128::MAX)) {
                Ok(small) => Ok(Value::int(small)),
                Err(_) => self.unrooted(|engine| Ok(new_integer(engine, integer))),
            }
        }
    )*};
}

impl<'a, 'gc> Serializer for &'a Writer<'gc> {
    type Ok = Value<'gc>;
    type Error = Failure;
    type SerializeSeq = Compound<'a, 'gc>;
    type SerializeTuple = Compound<'a, 'gc>;
    type SerializeTupleStruct = Compound<'a, 'gc>;
    type SerializeTupleVariant = Compound<'a, 'gc>;
    type SerializeMap = Compound<'a, 'gc>;
    type SerializeStruct = Compound<'a, 'gc>;
    type SerializeStructVariant = Compound<'a, 'gc>;

    integers! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_i128: i128, serialize_u8: u8, serialize_u16: u16, serialize_u32: u32,
        serialize_u64: u64, serialize_u128: u128
    }

    #[inline]
    fn serialize_bool(self, truth: bool) -> Attempt<Self::Ok> {
        Ok(Value::boolean(truth))
    }

    #[inline]
    fn serialize_f32(self, number: f32) -> Attempt<Self::Ok> {
        self.serialize_f64(number.into())
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> Attempt<Self::Ok> {
        Ok(Value::number(number))
    }

    fn serialize_char(self, character: char) -> Attempt<Self::Ok> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Attempt<Self::Ok> {
        self.unrooted(|engine| Ok(engine.new_string(text)?.into()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Attempt<Self::Ok> {
        self.unrooted(|engine| Ok(TypedArray::adopt(engine, bytes.to_vec())?.into()))
    }

    fn serialize_none(self) -> Attempt<Self::Ok> {
        Ok(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, data: &T) -> Attempt<Self::Ok> {
        self.engine.check_stack()?;
        data.serialize(self)
    }

    fn serialize_unit(self) -> Attempt<Self::Ok> {
        Ok(Value::NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Attempt<Self::Ok> {
        Ok(Value::NULL)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Attempt<Self::Ok> {
        let heap = self.engine.heap();
        Ok(heap.key_for_str(variant).to_value(heap))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        data: &T,
    ) -> Attempt<Self::Ok> {
        data.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        data: &T,
    ) -> Attempt<Self::Ok> {
        let content = self.serialize_some(data);
        self.tagged(Some(variant), content.map_err(|it| it.within(Step::Key(variant.into())))?)
    }

    fn serialize_seq(self, length: Option<usize>) -> Attempt<Compound<'a, 'gc>> {
        self.start_array(length.unwrap_or(0), None)
    }

    fn serialize_tuple(self, length: usize) -> Attempt<Compound<'a, 'gc>> {
        self.start_array(length, None)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Attempt<Compound<'a, 'gc>> {
        self.start_array(length, None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Attempt<Compound<'a, 'gc>> {
        self.start_array(length, Some(variant))
    }

    fn serialize_map(self, length: Option<usize>) -> Attempt<Compound<'a, 'gc>> {
        self.start_object(length.unwrap_or(0), None)
    }

    fn serialize_struct(self, _: &str, length: usize) -> Attempt<Compound<'a, 'gc>> {
        self.start_object(length, None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Attempt<Compound<'a, 'gc>> {
        self.start_object(length, Some(variant))
    }
}

/// An array or an object that is being filled.
struct Compound<'a, 'gc> {
    writer: &'a Writer<'gc>,
    target: ObjectRef<'gc>,
    variant: Variant,
    /// The key of a map's entry, while its value is awaited.
    key: Option<PropertyKey<'gc>>,
}

impl<'gc> Compound<'_, 'gc> {
    #[inline]
    fn push(&mut self, data: &(impl Serialize + ?Sized)) -> Attempt<()> {
        let (engine, index) = (self.writer.engine, self.target.dense_len());
        if index == MAX_DENSE_LENGTH {
            return Err(engine.range_error("Invalid array length").into());
        }
        let element = self.write(data, || Step::Index(index))?;
        self.target.push_dense(engine.heap(), element);
        Ok(())
    }

    #[inline]
    fn add(&mut self, name: &'static str, data: &(impl Serialize + ?Sized)) -> Attempt<()> {
        let value = self.write(data, || Step::Key(name.into()))?;
        self.writer.add_field(self.target, name, value);
        Ok(())
    }

    #[inline]
    fn write(
        &self,
        data: &(impl Serialize + ?Sized),
        step: impl FnOnce() -> Step,
    ) -> Attempt<Value<'gc>> {
        data.serialize(self.writer).map_err(|failure| {
            let variant = self.variant.map(|variant| Step::Key(variant.into()));
            variant.into_iter().fold(failure.within(step()), Failure::within)
        })
    }

    #[inline]
    fn finish(self) -> Attempt<Value<'gc>> {
        self.writer.tagged(self.variant, self.target.into())
    }
}

macro_rules! compounds {
    ($($kind:ident: $method:ident($($name:ident)?) => $store:ident;)*) => {$(
        impl<'gc> ser::$kind for Compound<'_, 'gc> {
            type Ok = Value<'gc>;
            type Error = Failure;

            #[inline]
            fn $method<T>(&mut self, $($name: &'static str,)? data: &T) -> Attempt<()>
            where
                T: Serialize + ?Sized,
            {
                self.$store($($name,)? data)
            }

            #[inline]
            fn end(self) -> Attempt<Value<'gc>> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element() => push;
    SerializeTuple: serialize_element() => push;
    SerializeTupleStruct: serialize_field() => push;
    SerializeTupleVariant: serialize_field() => push;
    SerializeStruct: serialize_field(name) => add;
    SerializeStructVariant: serialize_field(name) => add;
}

impl<'gc> ser::SerializeMap for Compound<'_, 'gc> {
    type Ok = Value<'gc>;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Attempt<()> {
        let key =
            PropertyKey::from_primitive(key.serialize(self.writer)?, self.writer.engine.heap());
        let refusal = || Error::conversion("a map's key must be a string, a number or a boolean");
        self.key = Some(key.ok_or_else(refusal)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, data: &T) -> Attempt<()> {
        let engine = self.writer.engine;
        let key = self.key.take().ok_or_else(|| Error::misuse("a map's value has no key"))?;
        let value = self.write(data, || Step::Key(engine.root(key).describe(engine)))?;
        self.target.put_own(engine.heap(), key, value, Attributes::PLAIN);
        Ok(())
    }

    fn end(self) -> Attempt<Value<'gc>> {
        self.finish()
    }
}
