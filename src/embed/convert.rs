//! Conversions between Rust values and JavaScript's.

use super::error::AnyError;
use super::exception::Attempt;
use super::loan::lend;
use super::reader::Reader;
use super::{Context, Engine, Error, Result, Value};
use crate::runtime::{List, Local, MAX_SAFE_INTEGER};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

/// A Rust value that can be given to a script.
///
/// | Rust | JavaScript |
/// |---|---|
/// | `()`, `None` | `undefined`, `null` |
/// | `bool`, floats, `char`, `&str`, `String` | boolean, number, string |
/// | integers | number, or BigInt beyond ±(2⁵³ − 1) |
/// | `Vec`, slices, arrays, tuples | array |
/// | `HashSet`, `BTreeSet` | `Set` |
/// | `SystemTime` | `Date` |
/// | [`Iterable`](crate::Iterable) | iterator |
/// | `HashMap` and `BTreeMap` with string keys | object |
/// | `Result` | its value, or an exception |
/// | handles, and references to them | their value |
pub trait IntoJs: Sized {
    /// Makes the value.
    fn into_js(self, cx: &mut Context) -> Result<Value>;

    /// The same without an owned handle, which joke's own conversions have no need of.
    #[doc(hidden)]
    fn into_local(self, engine: &mut Engine) -> Attempt<Local> {
        engine.check_stack()?;
        lend(engine, |cx| self.into_js(cx))?.local(engine)
    }
}

/// A Rust type that a script's value can be read as.
///
/// Nothing is coerced: `"1"` is not a number and `1.5` is not an integer. `()` takes any value,
/// and `Option` takes `null` and `undefined` as `None`. A `Vec`, a set or a tuple takes an array, a
/// typed array or a `Set`, and a map takes a `Map` or an object of data: not a promise, an error or
/// an instance of a Rust class. Lone surrogates in a string become U+FFFD.
pub trait FromJs: Sized {
    /// Reads the value.
    fn from_js(value: Value, cx: &mut Context) -> Result<Self>;

    /// The same without an owned handle, which joke's own conversions have no need of.
    #[doc(hidden)]
    fn from_local(local: Local, reader: &mut Reader<'_>) -> Attempt<Self> {
        reader.engine.check_stack()?;
        let value = Value::new(reader.engine, local);
        Ok(lend(reader.engine, |cx| Self::from_js(value, cx))?)
    }
}

/// A number if that is exact, and otherwise a BigInt.
#[inline]
pub(super) fn new_integer(engine: &Engine, integer: impl ToPrimitive + Into<BigInt>) -> Local {
    match integer.to_i64().filter(|integer| integer.unsigned_abs() <= MAX_SAFE_INTEGER) {
        Some(exact) => exact.into(),
        None => engine.new_bigint(integer).into(),
    }
}

/// Converts one part of a larger value and hands it to `store`, in a scope of its own.
#[inline]
pub(super) fn write_part(
    engine: &mut Engine,
    part: impl IntoJs,
    store: impl FnOnce(&mut Engine, Local) -> crate::runtime::Result<()>,
) -> Attempt<()> {
    let height = engine.heap().handles.height();
    let part = part.into_local(engine)?;
    store(engine, part)?;
    engine.heap().handles.truncate(height);
    Ok(engine.safepoint()?)
}

fn new_array(engine: &mut Engine, items: impl IntoIterator<Item: IntoJs>) -> Attempt<Local> {
    let list = List::new(engine);
    for item in items {
        write_part(engine, item, |engine, item| list.push(engine, item))?;
    }
    Ok(list.into())
}

fn new_object(
    engine: &mut Engine,
    entries: impl IntoIterator<Item = (impl AsRef<str>, impl IntoJs)>,
) -> Attempt<Local> {
    let object = engine.new_object();
    for (key, item) in entries {
        write_part(engine, item, |engine, item| {
            object.create_data_property(engine, key.as_ref(), item)
        })?;
    }
    Ok(object.into())
}

/// Implements [`IntoJs`] by its hidden method, for each `[generics] type => conversion`.
macro_rules! into_js {
    ($([$($generics:tt)*] $source:ty => |$value:pat_param, $engine:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> $crate::IntoJs for $source {
            fn into_js(self, cx: &mut $crate::Context) -> $crate::Result<$crate::Value> {
                $crate::Value::from_rust(cx, self)
            }

            #[inline]
            fn into_local(
                self,
                $engine: &mut $crate::embed::Engine,
            ) -> $crate::embed::exception::Attempt<$crate::runtime::Local> {
                let $value = self;
                $body
            }
        }
    )*};
}
pub(super) use into_js;

/// Implements [`FromJs`] by its hidden method, for each `[generics] type => conversion`.
macro_rules! from_js {
    ($([$($generics:tt)*] $target:ty => |$value:pat_param, $reader:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> $crate::FromJs for $target {
            fn from_js(value: $crate::Value, cx: &mut $crate::Context) -> $crate::Result<Self> {
                value.to(cx)
            }

            #[inline]
            fn from_local(
                $value: $crate::runtime::Local,
                $reader: &mut $crate::embed::reader::Reader<'_>,
            ) -> $crate::embed::exception::Attempt<Self> {
                $body
            }
        }
    )*};
}
pub(super) use from_js;

into_js! {
    [] () => |(), _| Ok(Local::UNDEFINED);
    [] bool => |truth, _| Ok(truth.into());
    [] f32 => |number, engine| f64::from(number).into_local(engine);
    [] f64 => |number, _| Ok(number.into());
    [] char => |character, engine| (&*character.encode_utf8(&mut [0; 4])).into_local(engine);
    [] &str => |text, engine| Ok(engine.new_string(text)?.into());
    [] &String => |text, engine| text.as_str().into_local(engine);
    [] String => |text, engine| Ok(engine.new_string(text)?.into());
    [] Value => |value, engine| value.local(engine);
    [] &Value => |value, engine| value.local(engine);
    [T: IntoJs] Option<T> => |option, engine| {
        option.map_or(Ok(Local::NULL), |value| value.into_local(engine))
    };
    [T: IntoJs, E: Into<AnyError>] Result<T, E> => |result, engine| {
        result.map_err(Error::external)?.into_local(engine)
    };
    [T: IntoJs] Vec<T> => |items, engine| new_array(engine, items);
    [T: IntoJs + Clone] &[T] => |items, engine| new_array(engine, items.iter().cloned());
    [T: IntoJs, const LENGTH: usize] [T; LENGTH] => |items, engine| new_array(engine, items);
    [K: AsRef<str>, T: IntoJs, S] HashMap<K, T, S> => |map, engine| new_object(engine, map);
    [K: AsRef<str>, T: IntoJs] BTreeMap<K, T> => |map, engine| new_object(engine, map);
}

from_js! {
    [] () => |_, _| Ok(());
    [] bool => |value, reader| value.as_boolean().ok_or_else(|| reader.mismatch("a boolean", value));
    [] f32 => |value, reader| reader.read::<f64>(value).map(|number| number as f32);
    [] f64 => |value, reader| value.as_number().ok_or_else(|| reader.mismatch("a number", value));
    [] String => |value, reader| {
        reader.text(value.as_string().ok_or_else(|| reader.mismatch("a string", value))?)
    };
    [] Value => |value, reader| Ok(Value::new(reader.engine, value));
    [T: FromJs] Option<T> => |value, reader| {
        (!value.is_nullish()).then(|| reader.read(value)).transpose()
    };
    [T: FromJs] Vec<T> => |value, reader| reader.items(value);
    [T: FromJs, S: BuildHasher + Default] HashMap<String, T, S> => |value, reader| reader.map(value);
    [T: FromJs] BTreeMap<String, T> => |value, reader| reader.map(value);
}

macro_rules! integers {
    ($($integer:ty),*) => {
        into_js! { $([] $integer => |integer, engine| Ok(new_integer(engine, integer));)* }
        from_js! { $([] $integer => |value, reader| reader.integer(value);)* }
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
