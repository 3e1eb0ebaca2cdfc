//! JavaScript values to Rust data. Getters and proxies run as they would for `JSON.stringify`.

use crate::builtins::binary;
use crate::embed::Error;
use crate::embed::exception::{Attempt, Failure};
use crate::embed::reader::{Entries, Reader};
use crate::heap::Class;
use crate::runtime::{JsString, Local, MAX_SAFE_INTEGER, Object, name};
use num_traits::ToPrimitive;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use serde::forward_to_deserialize_any;

/// Rust drops nested data by recursion, with no guard, so it must not get as deep as a script likes.
const MAX_DEPTH: u32 = 128;

pub(super) fn from_local<T: DeserializeOwned>(reader: &mut Reader<'_>, value: Local) -> Attempt<T> {
    T::deserialize(Source { reader, value, depth: 0, is_key: false })
}

struct Source<'r, 'e> {
    reader: &'r mut Reader<'e>,
    value: Local,
    depth: u32,
    /// A property's name is always a string, but may stand for a number or a boolean.
    is_key: bool,
}

impl<'r, 'e> Source<'r, 'e> {
    #[inline]
    fn new(reader: &'r mut Reader<'e>, value: Local, depth: u32) -> Self {
        Self { reader, value, depth, is_key: false }
    }

    /// The depth of this value's parts.
    #[inline]
    fn deeper(&self) -> Attempt<u32> {
        self.reader.engine.check_stack()?;
        match self.depth < MAX_DEPTH {
            true => Ok(self.depth + 1),
            false => Err(Error::conversion("the value is cyclic or nested too deeply").into()),
        }
    }

    #[inline]
    fn parsed_key<T: std::str::FromStr>(&self) -> Option<T> {
        let name = self.value.as_string().filter(|_| self.is_key)?;
        name.text(self.reader.engine).as_ascii()?.parse().ok()
    }

    #[inline]
    fn visit_string<'de, V: Visitor<'de>>(self, string: JsString, visitor: V) -> Attempt<V::Value> {
        self.reader.charge(string.length(self.reader.engine))?;
        let text = string.text(self.reader.engine);
        match text.as_ascii() {
            Some(ascii) => visitor.visit_str(ascii),
            None => visitor.visit_string(text.to_string()),
        }
    }

    fn visit_object<'de, V: Visitor<'de>>(self, object: Object, visitor: V) -> Attempt<V::Value> {
        let (depth, inside) = (self.deeper()?, object.inside(self.reader.engine));
        let class = inside.class();
        let is_instance = matches!(class, Class::Ordinary | Class::Stateful)
            && inside.prototype().is_some_and(|prototype| prototype.prototype().is_some());
        if is_instance
            && let Some(convert) =
                object.get(self.reader.engine, name!("toJSON"))?.as_callable(self.reader.engine)
        {
            // A date, a URL or a class with private fields keeps its data out of reach of properties.
            let value = self.reader.engine.call(convert, object, &[])?;
            if !value.strict_equals(self.reader.engine, object) {
                return Source::new(self.reader, value, depth).deserialize_any(visitor);
            }
        } else if class != Class::Ordinary {
            if class == Class::Buffer {
                return self.deserialize_bytes(visitor);
            } else if let Some((array, length)) = self.reader.sequence(self.value)? {
                let mut elements = Elements { reader: self.reader, array, next: 0, length, depth };
                let data = visitor.visit_seq(&mut elements)?;
                return match elements.next == length {
                    true => Ok(data),
                    false => Err(de::Error::invalid_length(length, &"fewer elements")),
                };
            }
        }
        let entries = self.reader.entries(object)?;
        visitor.visit_map(Properties { reader: self.reader, entries: &entries, next: 0, depth })
    }
}

macro_rules! integers {
    ($($method:ident => $visit:ident),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
            visitor.$visit(self.parsed_key().map_or_else(|| self.reader.integer(self.value), Ok)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Source<'_, '_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        let value = self.value;
        if let Some(string) = value.as_string() {
            self.visit_string(string, visitor)
        } else if let Some(object) = value.as_object() {
            self.visit_object(object, visitor)
        } else if let Some(number) = value.as_number() {
            visit_number(number, visitor)
        } else if let Some(truth) = value.as_boolean() {
            visitor.visit_bool(truth)
        } else if value.is_nullish() {
            visitor.visit_unit()
        } else {
            let big = value.as_bigint().map(|big| big.number(self.reader.engine));
            match big.map(|big| (big.to_u64(), big.to_i64(), big.to_i128(), big.to_u128())) {
                Some((Some(integer), ..)) => visitor.visit_u64(integer),
                Some((_, Some(integer), ..)) => visitor.visit_i64(integer),
                Some((.., Some(integer), _)) => visitor.visit_i128(integer),
                Some((.., Some(integer))) => visitor.visit_u128(integer),
                _ => Err(self.reader.mismatch("data", value)),
            }
        }
    }

    integers! {
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_i128 => visit_i128, deserialize_u8 => visit_u8,
        deserialize_u16 => visit_u16, deserialize_u32 => visit_u32, deserialize_u64 => visit_u64,
        deserialize_u128 => visit_u128
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        visitor.visit_bool(self.parsed_key().map_or_else(|| self.reader.read(self.value), Ok)?)
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        self.deserialize_f64(visitor)
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        visitor.visit_f64(self.parsed_key().map_or_else(|| self.reader.read(self.value), Ok)?)
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        // serde would take a number as the position of a field or a variant.
        match self.value.as_string() {
            Some(name) => self.visit_string(name, visitor),
            None => Err(self.reader.mismatch("a string", self.value)),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        let length = binary::bytes_of(self.reader.engine, self.value).map(|bytes| bytes.len());
        self.reader.charge(length.unwrap_or(0))?;
        match binary::bytes_of(self.reader.engine, self.value) {
            Some(bytes) => visitor.visit_byte_buf(bytes.to_vec()),
            None if self.value.inside(self.reader.engine).as_object_of(Class::Buffer).is_some() => {
                Err(Error::conversion("the buffer is detached").into())
            }
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        if self.value.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Attempt<V::Value> {
        self.reader.engine.check_stack()?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Attempt<V::Value> {
        let (tag, content) = match self.value.as_object() {
            Some(object) => match self.reader.entries(object)?[..] {
                [entry] => entry,
                _ => return Err(self.reader.mismatch("an object with one property", self.value)),
            },
            None => (self.value, Local::UNDEFINED),
        };
        let depth = self.deeper()?;
        visitor.visit_enum(Variant { tag, content: Source::new(self.reader, content, depth) })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Attempt<V::Value> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        char str string unit unit_struct seq tuple tuple_struct map struct
    }
}

/// Whole numbers are integers, as they would be had they come through JSON.
#[inline]
fn visit_number<'de, V: Visitor<'de>>(number: f64, visitor: V) -> Attempt<V::Value> {
    let integer = number as i64;
    let is_exact = (integer as f64).to_bits() == number.to_bits();
    match u64::try_from(integer) {
        _ if !is_exact || integer.unsigned_abs() > MAX_SAFE_INTEGER => visitor.visit_f64(number),
        Ok(natural) => visitor.visit_u64(natural),
        Err(_) => visitor.visit_i64(integer),
    }
}

struct Elements<'r, 'e> {
    reader: &'r mut Reader<'e>,
    array: Object,
    next: usize,
    length: usize,
    depth: u32,
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_> {
    type Error = Failure;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Attempt<Option<S::Value>> {
        if self.next == self.length {
            return Ok(None);
        }
        self.next += 1;
        self.reader.element(self.array, self.next - 1, |reader, element| {
            seed.deserialize(Source::new(reader, element, self.depth)).map(Some)
        })
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.length - self.next)
    }
}

struct Properties<'r, 'e> {
    reader: &'r mut Reader<'e>,
    entries: &'r Entries,
    next: usize,
    depth: u32,
}

impl<'de> de::MapAccess<'de> for Properties<'_, '_> {
    type Error = Failure;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Attempt<Option<S::Value>> {
        let Some(&(key, _)) = self.entries.get(self.next) else { return Ok(None) };
        let source = Source { is_key: true, ..Source::new(self.reader, key, self.depth) };
        seed.deserialize(source).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Attempt<S::Value> {
        let entry = self.entries.get(self.next);
        let &(key, value) = entry.ok_or_else(|| Error::misuse("a map's value has no key"))?;
        self.next += 1;
        self.reader
            .part(|reader| seed.deserialize(Source::new(reader, value, self.depth)))
            .map_err(|failure| failure.within(self.reader.step_to(key)))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.entries.len() - self.next)
    }
}

/// `"Tag"` or `{ Tag: content }`
struct Variant<'r, 'e> {
    tag: Local,
    content: Source<'r, 'e>,
}

impl Variant<'_, '_> {
    fn read_content<T>(self, read: impl FnOnce(Source<'_, '_>) -> Attempt<T>) -> Attempt<T> {
        let Source { reader, value, depth, .. } = self.content;
        read(Source::new(reader, value, depth))
            .map_err(|failure| failure.within(reader.step_to(self.tag)))
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Attempt<(S::Value, Self)> {
        let tag = Source::new(self.content.reader, self.tag, self.content.depth);
        Ok((seed.deserialize(tag)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Failure;

    fn unit_variant(self) -> Attempt<()> {
        self.read_content(|content| de::Deserialize::deserialize(content))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Attempt<S::Value> {
        self.read_content(|content| seed.deserialize(content))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Attempt<V::Value> {
        self.read_content(|content| content.deserialize_any(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Attempt<V::Value> {
        self.read_content(|content| content.deserialize_any(visitor))
    }
}
