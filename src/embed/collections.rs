//! `Map`, and the conversions of sets, tuples and dates.

use super::callback::for_each_arity;
use super::convert::{from_js, into_js, write_part};
use super::exception::Attempt;
use super::reader::Reader;
use super::value::narrows;
use super::{Context, Engine, Error, FromJs, IntoJs, Object, Result};
use crate::builtins::collections::{self, collection, map, set};
use crate::builtins::date::{self, DateData};
use crate::heap::Collection;
use crate::runtime::{self, Local};
use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, Hash};
use std::time::{Duration, SystemTime};

/// A handle to a `Map`, whose keys may be any values.
///
/// ```
/// let mut cx = joke::Context::new();
/// let squares = joke::Map::new(&mut cx, [(2, 4), (3, 9)])?;
/// cx.set_global("squares", &squares)?;
/// cx.eval::<()>("squares.set(4, 16).delete(2)")?;
/// assert_eq!(squares.entries::<u8, u8>(&mut cx)?, [(3, 9), (4, 16)]);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Map(Object);

narrows!(Map => Object);

from_js! {
    [] Map => |value, reader| {
        let table = value.inside(reader.engine).as_object().and_then(|it| it.payload::<Collection<'_>>());
        match value.as_object().filter(|_| table.is_some_and(|table| !table.is_set)) {
            Some(object) => Ok(Map(Object::of(reader.engine, object))),
            None => Err(reader.mismatch("a Map", value)),
        }
    };
}

impl Map {
    /// `new Map(entries)`
    pub fn new<K: IntoJs, V: IntoJs>(
        cx: &mut Context,
        entries: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Self> {
        let map = cx.enter(|engine| {
            let map = engine.construct(engine.intrinsic(&map::CONSTRUCTOR), &[])?;
            Ok(Self(Object::of(engine, map)))
        })?;
        entries.into_iter().try_for_each(|(key, value)| map.insert(cx, key, value))?;
        Ok(map)
    }

    fn with_key(&self, engine: &mut Engine, key: impl IntoJs) -> Attempt<(runtime::Object, Local)> {
        Ok((self.handle(engine)?, key.into_local(engine)?))
    }

    /// The value of an entry, if there is one.
    pub fn lookup<T: FromJs>(&self, cx: &mut Context, key: impl IntoJs) -> Result<Option<T>> {
        cx.enter(|engine| {
            let (map, key) = self.with_key(engine, key)?;
            let value = engine.root(collection(engine, map).get(engine.heap(), key.inside(engine)));
            value.map(|value| Reader::new(engine).read(value)).transpose()
        })
    }

    /// Adds an entry, or replaces its value.
    pub fn insert(&self, cx: &mut Context, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        cx.enter(|engine| {
            let (map, key) = self.with_key(engine, key)?;
            let value = value.into_local(engine)?;
            Ok(collections::insert(engine, map, key, value)?)
        })
    }

    /// Deletes an entry, and says whether there was one.
    pub fn remove(&self, cx: &mut Context, key: impl IntoJs) -> Result<bool> {
        cx.enter(|engine| {
            let (map, key) = self.with_key(engine, key)?;
            Ok(collection(engine, map).remove(engine.heap(), key.inside(engine)))
        })
    }

    /// How many entries there are.
    pub fn size(&self, cx: &mut Context) -> Result<usize> {
        cx.enter(|engine| Ok(collection(engine, self.handle(engine)?).len()))
    }

    /// The entries, in the order that they were added.
    pub fn entries<K: FromJs, V: FromJs>(&self, cx: &mut Context) -> Result<Vec<(K, V)>> {
        cx.enter(|engine| {
            let map = self.handle(engine)?;
            Reader::new(engine).pairs(map)
        })
    }
}

fn new_set(engine: &mut Engine, members: impl IntoIterator<Item: IntoJs>) -> Attempt<Local> {
    let set = engine.construct(engine.intrinsic(&set::CONSTRUCTOR), &[])?;
    for member in members {
        write_part(engine, member, |engine, member| {
            collections::insert(engine, set, member, Local::UNDEFINED)
        })?;
    }
    Ok(set.into())
}

fn new_date(engine: &Engine, time: SystemTime) -> Attempt<Local> {
    let milliseconds = match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => after.as_millis() as f64,
        Err(before) => -(before.duration().as_nanos().div_ceil(1_000_000) as f64),
    };
    if crate::base::date::time_clip(milliseconds).is_nan() {
        return Err(Error::conversion("the time is outside the range of a Date").into());
    }
    Ok(date::new_date(engine, milliseconds).into())
}

fn read_date(engine: &Engine, value: Local) -> Option<SystemTime> {
    let milliseconds = value.as_stateful::<DateData>(engine)?.state::<DateData>(engine).time.get();
    let distance = Duration::from_millis(milliseconds.abs() as u64);
    match milliseconds.partial_cmp(&0.0)?.is_lt() {
        true => SystemTime::UNIX_EPOCH.checked_sub(distance),
        false => SystemTime::UNIX_EPOCH.checked_add(distance),
    }
}

into_js! {
    [T: IntoJs, S] HashSet<T, S> => |members, engine| new_set(engine, members);
    [T: IntoJs] BTreeSet<T> => |members, engine| new_set(engine, members);
    [] SystemTime => |time, engine| new_date(engine, time);
}

from_js! {
    [T: FromJs + Eq + Hash, S: BuildHasher + Default] HashSet<T, S> => |value, reader| {
        reader.items(value)
    };
    [T: FromJs + Ord] BTreeSet<T> => |value, reader| reader.items(value);
    [] SystemTime => |value, reader| {
        read_date(reader.engine, value).ok_or_else(|| reader.mismatch("a valid Date", value))
    };
}

macro_rules! tuples {
    // The empty tuple is `undefined`.
    (0) => {};
    ($count:literal $(, $name:ident $index:tt)*) => {
        into_js! {
            [$($name: IntoJs),*] ($($name,)*) => |tuple, engine| {
                let items = [$(tuple.$index.into_local(engine)?),*];
                Ok(engine.new_array(&items).into())
            };
        }

        from_js! {
            [$($name: FromJs),*] ($($name,)*) => |value, reader| {
                let (array, length) = reader.array(value)?;
                if length != $count {
                    let message = format!("expected an array of length {}, got {length}", $count);
                    return Err(Error::conversion(message).into());
                }
                Ok(($(reader.element(array, $index, Reader::read::<$name>)?,)*))
            };
        }
    };
}

for_each_arity!(tuples);
