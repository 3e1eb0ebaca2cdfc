//! Objects' internal methods, but for defining: <https://tc39.es/ecma262/#sec-object-internal-methods-and-internal-slots>

use super::{
    Attributes, Context, Core, Descriptor, Integrity, Key, Local, Object, Result, Throw, ToKey,
    proxy,
};
use crate::base::number;
use crate::heap::{Class, ObjectRef, PropertyKey, Read, TypedArrayData, Value, Write};

/// The most elements whose keys can be listed.
const MAX_ENUMERATED_ELEMENTS: usize = 1 << 25;
const KEYS_PER_CHECK: usize = 4096;

/// For a typed array and a key that is any number: the index, which is out of bounds unless the key
/// is a valid one.
pub(super) fn typed_element<'a>(
    cx: &'a Context,
    object: ObjectRef<'a>,
    key: PropertyKey<'a>,
) -> Option<(&'a TypedArrayData<'a>, usize)> {
    let typed = object.payload::<TypedArrayData<'a>>()?;
    if let Some(index) = key.as_index() {
        return Some((typed, index as usize));
    }
    let number = number::canonical_numeric(key.as_string()?.text(cx.heap()))?;
    let is_index = number.fract() == 0.0 && number.is_sign_positive();
    Some((typed, if is_index { number as usize } else { usize::MAX }))
}

impl Object {
    #[inline]
    pub fn get(self, cx: &mut Context, key: impl ToKey) -> Result<Local> {
        self.get_for(cx, key, self.into())
    }

    /// `[[Get]]`
    #[inline]
    pub fn get_for(self, cx: &mut Context, key: impl ToKey, receiver: Local) -> Result<Local> {
        let key = key.inside(cx);
        match self.inside(cx).read(cx.heap(), key) {
            Read::Value(value) => Ok(cx.root(value)),
            Read::Getter(getter) => {
                let getter = cx.root(getter);
                cx.call(getter, receiver, &[])
            }
            Read::Exotic(holder) => {
                let (holder, key) = (cx.root(holder), cx.root(key));
                holder.get_exotic(cx, key, receiver)
            }
        }
    }

    pub(super) fn get_exotic(self, cx: &mut Context, key: Key, receiver: Local) -> Result<Local> {
        match self.inside(cx).is_proxy() {
            true => proxy::get(cx, self, key, receiver),
            false => Err(cx.uninitialized(&key.describe(cx))),
        }
    }

    /// Assigns, and throws if that is refused.
    #[inline]
    pub fn set(self, cx: &mut Context, key: impl ToKey, value: impl Into<Local>) -> Result<()> {
        let value = value.into();
        let key = key.inside(cx);
        if let Write::Done = self.inside(cx).write(cx.heap(), key, value.inside(cx)) {
            return Ok(());
        }
        let key = cx.root(key);
        match self.set_along_chain(cx, key, value, self.into())? {
            true => Ok(()),
            false => Err(cx.refused_assignment(self.into(), key)),
        }
    }

    /// `[[Set]]`
    pub fn try_set(
        self,
        cx: &mut Context,
        key: impl ToKey,
        value: Local,
        receiver: Local,
    ) -> Result<bool> {
        let (object, key) = (self.inside(cx), key.inside(cx));
        if receiver.inside(cx) == object.into()
            && let Write::Done = object.write(cx.heap(), key, value.inside(cx))
        {
            return Ok(true);
        }
        let key = cx.root(key);
        self.set_along_chain(cx, key, value, receiver)
    }

    /// <https://tc39.es/ecma262/#sec-ordinarysetwithowndescriptor>
    fn set_along_chain(
        self,
        cx: &mut Context,
        key: Key,
        value: Local,
        receiver: Local,
    ) -> Result<bool> {
        let mut next = Some(self.inside(cx));
        while let Some(holder) = next {
            if holder.is_proxy() {
                let holder = cx.root(holder);
                return proxy::set(cx, holder, key, value, receiver);
            } else if holder.class() == Class::Namespace {
                return Ok(false);
            } else if let Some((typed, index)) = typed_element(cx, holder, key.inside(cx)) {
                if receiver.inside(cx) == holder.into() {
                    let holder = cx.root(holder);
                    return holder.set_typed_element(cx, index, value).map(|()| true);
                } else if index >= typed.len() {
                    return Ok(true);
                }
                break;
            } else if let Some(property) = holder.get_own(cx.heap(), key.inside(cx)) {
                match property.value.as_accessor().map(|pair| cx.root(pair.setter)) {
                    Some(setter) if setter.is_object() => {
                        return cx.call(setter, receiver, &[value]).map(|_| true);
                    }
                    _ if property.attributes.contains(Attributes::WRITABLE) => break,
                    _ => return Ok(false),
                }
            }
            next = holder.prototype();
        }
        let Some(receiver) = receiver.as_object() else { return Ok(false) };
        let descriptor = match receiver.get_own_property(cx, key)? {
            Some(existing) if !existing.is_writable() => return Ok(false),
            Some(_) => Descriptor { value: Some(value), ..Descriptor::default() },
            None => Descriptor::data(value, Attributes::PLAIN),
        };
        receiver.try_define(cx, key, descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-typedarraysetelement>
    pub fn set_typed_element(self, cx: &mut Context, index: usize, value: Local) -> Result<()> {
        let is_bigint = self
            .inside(cx)
            .payload::<TypedArrayData<'_>>()
            .is_some_and(|typed| typed.kind.is_bigint());
        let converted: Local =
            if is_bigint { value.to_bigint(cx)?.into() } else { value.to_number(cx)?.into() };
        if let Some(typed) = self.inside(cx).payload::<TypedArrayData<'_>>() {
            typed.try_set(index, converted.inside(cx));
        }
        Ok(())
    }

    /// `[[HasProperty]]`
    #[inline]
    pub fn has_property(self, cx: &mut Context, key: impl ToKey) -> Result<bool> {
        let key = key.inside(cx);
        match self.inside(cx).try_has(cx.heap(), key) {
            Ok(found) => Ok(found),
            Err(holder) => {
                let (holder, key) = (cx.root(holder), cx.root(key));
                proxy::has(cx, holder, key)
            }
        }
    }

    /// `[[GetOwnProperty]]`
    pub fn get_own_property(self, cx: &mut Context, key: impl ToKey) -> Result<Option<Descriptor>> {
        let (object, key) = (self.inside(cx), key.inside(cx));
        if object.is_proxy() {
            let key = cx.root(key);
            return proxy::get_own_property(cx, self, key);
        } else if let Some((typed, index)) = typed_element(cx, object, key) {
            return Ok(cx
                .root(typed.get(cx.heap(), index))
                .map(|value| Descriptor::data(value, Attributes::PLAIN)));
        }
        match object.get_own(cx.heap(), key) {
            Some(property) if property.value.is_hole() => {
                Err(cx.uninitialized(&cx.root(key).describe(cx)))
            }
            property => Ok(property.map(|property| Descriptor::of(cx, property))),
        }
    }

    /// Deletes, and throws if that is refused.
    pub fn delete(self, cx: &mut Context, key: impl ToKey) -> Result<()> {
        let key = key.to_key(cx);
        match self.try_delete(cx, key)? {
            true => Ok(()),
            false => Err(cx.type_error(format!(
                "Cannot delete property '{}' of {}",
                key.describe(cx),
                cx.describe(self)
            ))),
        }
    }

    /// `[[Delete]]`
    pub fn try_delete(self, cx: &mut Context, key: impl ToKey) -> Result<bool> {
        let (object, key) = (self.inside(cx), key.inside(cx));
        if object.is_proxy() {
            let key = cx.root(key);
            return proxy::delete(cx, self, key);
        } else if let Some((typed, index)) = typed_element(cx, object, key) {
            return Ok(index >= typed.len());
        }
        Ok(object.delete_own(cx.heap(), key))
    }

    /// `[[OwnPropertyKeys]]`
    pub fn own_keys(self, cx: &mut Context) -> Result<Vec<Key>> {
        if self.inside(cx).is_proxy() {
            return proxy::own_keys(cx, self);
        }
        let elements = self.inside(cx).virtual_element_count() + self.inside(cx).dense_len();
        if elements > MAX_ENUMERATED_ELEMENTS {
            return Err(cx.range_error("Too many properties to enumerate"));
        }
        // A key and its handle take more room than an element.
        cx.reserve(elements * (size_of::<PropertyKey<'_>>() + size_of::<Key>()))?;
        let object = self.inside(cx);
        let mut keys = object.own_keys(cx.heap());
        if object.class() == Class::Namespace {
            let name = |key: &PropertyKey<'_>| key.as_symbol().is_some();
            let names = keys.partition_point(|key| !name(key));
            keys[..names].sort_by_cached_key(|key| {
                key.to_value(cx.heap()).as_string().map(|name| name.text(cx.heap()))
            });
        }
        let mut handles = Vec::with_capacity(keys.len());
        for batch in keys.chunks(KEYS_PER_CHECK) {
            cx.work(batch.len())?;
            handles.extend(batch.iter().map(|&key| cx.root(key)));
        }
        Ok(handles)
    }

    /// `[[GetPrototypeOf]]`
    pub fn get_prototype(self, cx: &mut Context) -> Result<Option<Object>> {
        match self.inside(cx).is_proxy() {
            true => proxy::get_prototype(cx, self),
            false => Ok(cx.root(self.inside(cx).prototype())),
        }
    }

    /// `[[SetPrototypeOf]]`
    pub fn try_set_prototype(self, cx: &mut Context, prototype: Option<Object>) -> Result<bool> {
        if self.inside(cx).is_proxy() {
            return proxy::set_prototype(cx, self, prototype);
        }
        let (heap, object) = (cx.heap(), self.inside(cx));
        let prototype = prototype.map(|prototype| prototype.inside(cx));
        if prototype == object.prototype() {
            return Ok(true);
        }
        let mut chain = prototype.into_iter().flat_map(|first| first.chain(heap));
        // Only a prototype can be further up a chain, which spares long chains the search.
        let makes_cycle = prototype == Some(object)
            || (object.is_prototype() && chain.any(|link| link == object));
        let is_allowed = object.shape().is_extensible()
            && !makes_cycle
            && object != heap.realm().core(heap, Core::ObjectPrototype);
        if is_allowed {
            object.set_prototype(heap, prototype);
        }
        Ok(is_allowed)
    }

    /// `[[IsExtensible]]`
    pub fn is_extensible(self, cx: &mut Context) -> Result<bool> {
        match self.inside(cx).is_proxy() {
            true => proxy::is_extensible(cx, self),
            false => Ok(self.inside(cx).shape().is_extensible()),
        }
    }

    /// `[[PreventExtensions]]`
    pub fn try_prevent_extensions(self, cx: &mut Context) -> Result<bool> {
        if self.inside(cx).is_proxy() {
            return proxy::prevent_extensions(cx, self);
        }
        let typed = self.inside(cx).payload::<TypedArrayData<'_>>();
        if typed.is_some_and(|typed| !typed.has_fixed_length()) {
            return Ok(false);
        }
        self.inside(cx).restrict(cx.heap(), Integrity::NotExtensible);
        Ok(true)
    }
}

impl Local {
    /// Reads a property of any value, without boxing a primitive.
    ///
    /// <https://tc39.es/ecma262/#sec-getv>
    #[inline]
    pub fn get(self, cx: &mut Context, key: impl ToKey) -> Result<Local> {
        match self.as_object() {
            Some(object) => object.get(cx, key),
            None => {
                let key = key.to_key(cx);
                self.get_from_primitive(cx, key)
            }
        }
    }

    fn get_from_primitive(self, cx: &mut Context, key: Key) -> Result<Local> {
        let heap = cx.heap();
        if let Some(string) = self.as_string() {
            if key.inside(cx) == heap.length_key() {
                return Ok(string.length(cx).into());
            } else if let Some(unit) =
                key.as_index().and_then(|index| string.text(cx).get(index as usize))
            {
                return Ok(cx.root(Value::from(heap.unit_string(unit))));
            }
        }
        match cx.root(heap.realm().prototype_of_primitive(heap, self.inside(cx))) {
            Some(prototype) => prototype.get_for(cx, key, self),
            None => Err(cx.type_error(format!(
                "Cannot read properties of {} (reading '{}')",
                cx.describe(self),
                key.describe(cx)
            ))),
        }
    }
}

impl Context {
    #[cold]
    pub(super) fn uninitialized(&self, name: &str) -> Throw {
        self.reference_error(match name {
            "this" | "%this" => "Must call super constructor in derived class before accessing 'this' or returning from derived constructor".into(),
            _ => format!("Cannot access '{name}' before initialization"),
        })
    }

    /// Says why an assignment failed, without running a script to find out.
    #[cold]
    pub(super) fn refused_assignment(&self, target: Local, key: Key) -> Throw {
        let (name, described) = (key.describe(self), self.describe(target));
        let Some(object) = target.as_object() else {
            let kind = target.inside(self).type_of().text;
            return self
                .type_error(format!("Cannot create property '{name}' on {kind} {described}"));
        };
        let mut chain = object.inside(self).chain(self.heap());
        self.type_error(match chain.find_map(|link| link.get_own(self.heap(), key.inside(self))) {
            _ if object.inside(self).is_proxy() => {
                format!("'set' on proxy: trap returned falsish for property '{name}'")
            }
            Some(property) if property.attributes.contains(Attributes::ACCESSOR) => {
                format!("Cannot set property {name} of {described} which has only a getter")
            }
            None if !object.inside(self).shape().is_extensible() => {
                format!("Cannot add property {name}, object is not extensible")
            }
            _ => format!("Cannot assign to read only property '{name}' of object '{described}'"),
        })
    }
}
