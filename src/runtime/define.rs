//! `[[DefineOwnProperty]]` for every kind of object.

use super::object::typed_element;
use super::{Attributes, Context, Descriptor, Key, Local, Object, Result, ToKey, proxy};
use crate::heap::{Class, ObjectFlags, Write};

impl Object {
    /// Stores a data property with no checks, on an ordinary object that no script has seen yet.
    #[inline]
    pub fn put(
        self,
        cx: &Context,
        key: impl ToKey,
        value: impl Into<Local>,
        attributes: Attributes,
    ) {
        self.inside(cx).put_own(cx.heap(), key.inside(cx), value.into().inside(cx), attributes);
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline]
    pub fn create_data_property(
        self,
        cx: &mut Context,
        key: impl ToKey,
        value: impl Into<Local>,
    ) -> Result<()> {
        let (heap, object, key, value) = (cx.heap(), self.inside(cx), key.inside(cx), value.into());
        // Such an object has only plain elements, and takes any new property.
        if matches!(object.class(), Class::Ordinary | Class::Array)
            && !object.has_flag(ObjectFlags::GUARDED)
        {
            if key.as_index().is_some() {
                object.put_own(heap, key, value.inside(cx), Attributes::PLAIN);
                return Ok(());
            } else if object.get_own(heap, key).is_none() {
                object.add_computed_property(heap, key, value.inside(cx), Attributes::PLAIN);
                return Ok(());
            }
        }
        let key = cx.root(key);
        self.define(cx, key, Descriptor::data(value, Attributes::PLAIN))
    }

    /// <https://tc39.es/ecma262/#sec-definepropertyorthrow>
    pub fn define(self, cx: &mut Context, key: impl ToKey, descriptor: Descriptor) -> Result<()> {
        let key = key.to_key(cx);
        if self.try_define(cx, key, descriptor)? {
            return Ok(());
        }
        let (object, name) = (self.inside(cx), key.describe(cx));
        Err(cx.type_error(if object.is_proxy() {
            format!("'defineProperty' on proxy: trap returned falsish for property '{name}'")
        } else if object.get_own(cx.heap(), key.inside(cx)).is_some() {
            format!("Cannot redefine property: {name}")
        } else {
            format!("Cannot define property {name}, object is not extensible")
        }))
    }

    /// `[[DefineOwnProperty]]`
    pub fn try_define(
        self,
        cx: &mut Context,
        key: impl ToKey,
        descriptor: Descriptor,
    ) -> Result<bool> {
        let key = key.to_key(cx);
        let (heap, object) = (cx.heap(), self.inside(cx));
        if let Some(value) =
            descriptor.value.filter(|_| descriptor.fits_plain_data() && heap.fast_paths)
            && matches!(object.class(), Class::Ordinary | Class::Array)
            && object
                .get_own(heap, key.inside(cx))
                .is_some_and(|own| own.attributes == Attributes::PLAIN)
            && let Write::Done = object.write(heap, key.inside(cx), value.inside(cx))
        {
            return Ok(true);
        }
        if let Some((typed, index)) = typed_element(cx, object, key.inside(cx)) {
            let is_allowed = index < typed.len() && descriptor.fits_plain_data();
            if let (true, Some(value)) = (is_allowed, descriptor.value) {
                self.set_typed_element(cx, index, value)?;
            }
            return Ok(is_allowed);
        }
        match object.class() {
            Class::Proxy | Class::CallableProxy => return proxy::define(cx, self, key, descriptor),
            Class::Array if key.inside(cx) == cx.heap().length_key() => {
                return self.define_length(cx, descriptor);
            }
            Class::Namespace if key.as_symbol().is_none() => {
                return self.define_export(cx, key, descriptor);
            }
            _ => {}
        }
        let current = self.get_own_property(cx, key)?;
        let object = self.inside(cx);
        let is_past_fixed_length =
            object.payload::<crate::heap::ArrayData>().is_some_and(|array| {
                !array.is_length_writable()
                    && key.as_index().is_some_and(|index| index >= array.length())
            });
        if is_past_fixed_length
            || !descriptor.is_compatible(cx, object.shape().is_extensible(), current)
        {
            return Ok(false);
        }
        // A compatible descriptor cannot change such a property, which may not even be stored.
        if current.is_none_or(|current| current.is_configurable() || current.is_writable()) {
            let property = descriptor.completed(current.unwrap_or_default()).to_property(cx);
            object.put_own(cx.heap(), key.inside(cx), property.value, property.attributes);
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-arraysetlength>
    fn define_length(self, cx: &mut Context, mut descriptor: Descriptor) -> Result<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            // Two conversions, both observable.
            let wanted = value.to_uint32(cx)?;
            if f64::from(wanted) != value.to_number(cx)? {
                return Err(cx.range_error("Invalid array length"));
            }
            (length, descriptor.value) = (Some(wanted), Some(wanted.into()));
        }
        let current = self.get_own_property(cx, crate::name!("length"))?;
        if !descriptor.is_compatible(cx, false, current) {
            return Ok(false);
        }
        let array = self.inside(cx);
        let is_set = length.is_none_or(|length| array.set_array_length(cx.heap(), length));
        if descriptor.writable == Some(false) {
            array.make_length_read_only();
        }
        Ok(is_set)
    }

    /// An export can only be defined as it already is.
    fn define_export(self, cx: &mut Context, key: Key, descriptor: Descriptor) -> Result<bool> {
        let Some(current) = self.get_own_property(cx, key)? else { return Ok(false) };
        let keeps_value =
            descriptor.value.zip(current.value).is_none_or(|(new, old)| new.same_value(cx, old));
        Ok(keeps_value
            && descriptor.writable != Some(false)
            && descriptor.is_compatible(cx, false, Some(current)))
    }
}
