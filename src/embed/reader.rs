//! Copying a value out of the heap, within the limits, and refusing what is not data.

use super::error::Step;
use super::exception::{Attempt, Failure};
use super::{Engine, Error, FromJs, ledger};
use crate::builtins::binary::TypedArray;
use crate::heap::{Class, Collection, ProxyData};
use crate::runtime::{JsString, Local, Object, name};
use num_bigint::BigInt;
use num_traits::FromPrimitive;
use smallvec::SmallVec;

/// Copies one value out of the heap.
pub struct Reader<'a> {
    pub(super) engine: &'a mut Engine,
    /// The bytes that may still be copied. An array of holes, or one that holds the same array
    /// many times over, is small in the heap and vast outside it.
    allowance: usize,
}

/// What each part of a copy is taken to cost, besides its text.
const PART_BYTES: usize = 16;
/// The most that one copy may take in a context with no memory limit.
const MAX_COPY_BYTES: usize = crate::heap::MAX_BYTE_LENGTH;

pub(super) type Entries = SmallVec<[(Local, Local); 8]>;

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn new(engine: &'a mut Engine) -> Self {
        Self { allowance: engine.heap().memory.limit.get().min(MAX_COPY_BYTES), engine }
    }

    #[inline]
    pub(super) fn read<T: FromJs>(&mut self, value: Local) -> Attempt<T> {
        T::from_local(value, self)
    }

    pub(super) fn read_property<T: FromJs>(&mut self, value: Local, name: &str) -> Attempt<T> {
        self.read(value).map_err(|failure| failure.within(Step::Key(name.into())))
    }

    #[cold]
    pub(super) fn mismatch(&self, wanted: &str, value: Local) -> Failure {
        Error::conversion(format!("expected {wanted}, got {}", self.engine.describe(value))).into()
    }

    #[inline]
    pub(super) fn charge(&mut self, bytes: usize) -> Attempt<()> {
        let too_large = || Error::conversion("the value is too large to copy within the limits");
        self.allowance = self.allowance.checked_sub(bytes).ok_or_else(too_large)?;
        ledger::note_copy(bytes);
        Ok(self.engine.work(bytes / 256)?)
    }

    /// Reads one part of a larger value, in a scope of its own.
    #[inline]
    pub(super) fn part<T>(&mut self, read: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let height = self.engine.heap().handles.height();
        let part = read(self)?;
        self.engine.heap().handles.truncate(height);
        self.engine.safepoint()?;
        Ok(part)
    }

    #[inline]
    pub(super) fn element<T>(
        &mut self,
        array: Object,
        index: usize,
        read: impl FnOnce(&mut Self, Local) -> Attempt<T>,
    ) -> Attempt<T> {
        self.part(|reader| {
            let engine = &mut *reader.engine;
            let element = match engine.root(array.inside(engine).dense_element(index)) {
                Some(element) => element,
                None => array.get(engine, index)?,
            };
            read(reader, element).map_err(|failure| failure.within(Step::Index(index)))
        })
    }

    /// Names the entry that a conversion failed on.
    #[cold]
    pub(super) fn step_to(&self, key: Local) -> Step {
        let name = self.engine.describe(key);
        Step::Key(if key.as_string().is_some() { name[1..name.len() - 1].into() } else { name })
    }

    #[inline]
    pub(super) fn text(&mut self, string: JsString) -> Attempt<String> {
        self.charge(string.length(self.engine))?;
        let text = string.text(self.engine);
        Ok(text.as_ascii().map_or_else(|| text.to_string(), str::to_owned))
    }

    /// Something to index, and its length, for an array, a typed array or a `Set`.
    pub(super) fn sequence(&mut self, value: Local) -> Attempt<Option<(Object, usize)>> {
        let engine = &mut *self.engine;
        let Some(mut object) = value.as_object() else { return Ok(None) };
        let inside = object.inside(engine);
        let length = if let Some(length) = inside.array_length() {
            length as usize
        } else if TypedArray::of(engine, value).is_some() {
            inside.virtual_element_count()
        } else if let Some(set) = inside.payload::<Collection<'_>>().filter(|table| table.is_set) {
            let members: Vec<_> = set.entries().map(|(member, _)| member).collect();
            object = engine.root(engine.heap().array_of(members.into_iter()));
            set.len()
        } else if inside.is_proxy() && object.is_array(engine)? {
            usize::try_from(object.length_of_array_like(engine)?).unwrap_or(usize::MAX)
        } else {
            return Ok(None);
        };
        self.charge(length.saturating_mul(PART_BYTES))?;
        Ok(Some((object, length)))
    }

    /// A `Map`'s entries, or an object's enumerable properties that have names and are not
    /// `undefined`. They are all read first, so no getter further in can change them.
    pub(super) fn entries(&mut self, object: Object) -> Attempt<Entries> {
        if !self.is_plain(object) {
            self.require_data(object)?;
        }
        let engine = &mut *self.engine;
        let (heap, inside) = (engine.heap(), object.inside(engine));
        let mut entries = Entries::new();
        if inside.class() == Class::Collection
            && let Some(map) = inside.payload::<Collection<'_>>()
        {
            entries.extend(map.entries().map(|(key, item)| (engine.root(key), engine.root(item))));
        } else if let Some(list) = inside.simple_keys(heap) {
            for &(key, slot) in &list.keys {
                let value = inside.slot_value(slot);
                if !value.is_undefined() {
                    entries.push((engine.root(key.to_value(heap)), engine.root(value)));
                }
            }
        } else {
            for key in object.own_keys(engine)? {
                if key.as_symbol().is_none() && object.has_enumerable_property(engine, key)? {
                    let value = object.get(engine, key)?.defined();
                    entries.extend(value.map(|value| (key.to_value(engine), value)));
                }
            }
        }
        self.charge(entries.len() * 2 * PART_BYTES)?;
        Ok(entries)
    }

    /// Whether the object is as a literal makes it, and so no instance of a class.
    #[inline]
    fn is_plain(&self, object: Object) -> bool {
        let inside = object.inside(self.engine);
        inside.class() == Class::Ordinary
            && inside.prototype().is_none_or(|prototype| prototype.prototype().is_none())
    }

    /// A promise, an error or a regexp has no properties to speak of, and must not pass for `{}`.
    fn require_data(&self, object: Object) -> Attempt<()> {
        let inside = object.inside(self.engine);
        let targets = std::iter::successors(Some(inside), |object| {
            Some(object.payload::<ProxyData<'_>>()?.parts()?.0)
        });
        let (heap, target) = (self.engine.heap(), targets.last().unwrap_or(inside));
        let is_data = match target.class() {
            Class::Ordinary | Class::Array | Class::Arguments | Class::TypedArray => true,
            // A proxy that has been revoked throws as it is read.
            Class::Global | Class::Namespace | Class::Proxy => true,
            _ => inside.payload::<Collection<'_>>().is_some_and(|table| !table.is_set),
        };
        // A library's own promise is an ordinary object, known by the `then` that it inherits.
        let then =
            target.prototype().and_then(|it| it.read_data(heap, heap.static_key(name!("then"))));
        if then.and_then(|then| then.as_object()).is_some_and(|then| then.is_callable()) {
            return Err(Error::conversion("expected data, got a promise: wait for it first").into());
        }
        if is_data { Ok(()) } else { Err(self.mismatch("data", object.into())) }
    }

    /// An integer of any width, from a number with no fraction or from a BigInt.
    #[inline]
    pub(super) fn integer<T>(&self, value: Local) -> Attempt<T>
    where
        T: FromPrimitive + for<'b> TryFrom<&'b BigInt>,
    {
        let integer = match (value.as_int(), value.as_number()) {
            (Some(small), _) => T::from_i32(small),
            (_, Some(number)) => T::from_f64(number).filter(|_| number.fract() == 0.0),
            _ => value.as_bigint().and_then(|big| T::try_from(big.number(self.engine)).ok()),
        };
        integer.ok_or_else(|| {
            self.mismatch(&format!("an integer that fits {}", std::any::type_name::<T>()), value)
        })
    }

    pub(super) fn array(&mut self, value: Local) -> Attempt<(Object, usize)> {
        self.sequence(value)?.ok_or_else(|| self.mismatch("an array", value))
    }

    #[inline]
    pub(super) fn items<T: FromJs, C: FromIterator<T>>(&mut self, value: Local) -> Attempt<C> {
        let (array, length) = self.array(value)?;
        (0..length).map(|index| self.element(array, index, Reader::read)).collect()
    }

    pub(super) fn map<T: FromJs, M: FromIterator<(String, T)>>(
        &mut self,
        value: Local,
    ) -> Attempt<M> {
        let object = value.as_object().ok_or_else(|| self.mismatch("an object", value))?;
        self.pairs(object)
    }

    pub(super) fn pairs<K, T, C>(&mut self, object: Object) -> Attempt<C>
    where
        K: FromJs,
        T: FromJs,
        C: FromIterator<(K, T)>,
    {
        let entries = self.entries(object)?.into_iter().map(|(key, item)| {
            self.part(|reader| Ok((reader.read(key)?, reader.read(item)?)))
                .map_err(|failure| failure.within(self.step_to(key)))
        });
        entries.collect()
    }
}
