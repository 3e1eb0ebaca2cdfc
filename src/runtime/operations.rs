//! Operations on objects that builtins and instructions share: <https://tc39.es/ecma262/#sec-operations-on-objects>

use super::{
    Attributes, Context, Descriptor, Integrity, Intrinsic, Key, Leaf, List, Local, Object, Result,
    ToKey, WellKnown, name,
};
use crate::heap::{BoundData, Class, MAX_DENSE_LENGTH, ObjectRef, ProxyData};
use crate::vm::MAX_ARGUMENTS;

impl Object {
    #[inline]
    pub fn length_of_array_like(self, cx: &mut Context) -> Result<u64> {
        match self.inside(cx).array_length() {
            Some(length) => Ok(length.into()),
            None => self.get(cx, name!("length"))?.to_length(cx),
        }
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    #[inline]
    pub fn is_array(self, cx: &Context) -> Result<bool> {
        let mut object = self.inside(cx);
        while let Some(proxy) = object.payload::<ProxyData<'_>>() {
            let revoked =
                || cx.type_error("Cannot perform 'IsArray' on a proxy that has been revoked");
            object = proxy.parts().ok_or_else(revoked)?.0;
        }
        Ok(object.class() == Class::Array)
    }

    /// The attributes of an own property, if there is one.
    #[inline]
    pub fn own_attributes(self, cx: &mut Context, key: impl ToKey) -> Result<Option<Attributes>> {
        if self.inside(cx).is_ordinary() {
            return Ok(self
                .inside(cx)
                .get_own(cx.heap(), key.inside(cx))
                .map(|property| property.attributes));
        }
        Ok(self.get_own_property(cx, key)?.map(|descriptor| descriptor.to_property(cx).attributes))
    }

    #[inline]
    pub fn has_own_property(self, cx: &mut Context, key: impl ToKey) -> Result<bool> {
        Ok(self.own_attributes(cx, key)?.is_some())
    }

    #[inline]
    pub fn has_enumerable_property(self, cx: &mut Context, key: impl ToKey) -> Result<bool> {
        Ok(self
            .own_attributes(cx, key)?
            .is_some_and(|found| found.contains(Attributes::ENUMERABLE)))
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
    pub fn to_list(
        self,
        cx: &mut Context,
        check: impl Fn(&Context, Local) -> Result<()>,
    ) -> Result<List> {
        let length = self.length_of_array_like(cx)?;
        if length > MAX_DENSE_LENGTH as u64 {
            return Err(cx.range_error("Invalid array length"));
        }
        self.read_into_list(cx, length, check)
    }

    fn read_into_list(
        self,
        cx: &mut Context,
        length: u64,
        check: impl Fn(&Context, Local) -> Result<()>,
    ) -> Result<List> {
        let list = List::new(cx);
        cx.for_each_index(0..length, |cx, index| {
            let value = self.get(cx, index)?;
            check(cx, value)?;
            list.push(cx, value)
        })?;
        Ok(list)
    }

    /// The elements of an array-like, as the arguments of a call.
    pub fn to_arguments(self, cx: &mut Context) -> Result<Vec<Local>> {
        let length = self.length_of_array_like(cx)?;
        if length > MAX_ARGUMENTS as u64 {
            return Err(cx.stack_overflow());
        }
        let object = self.inside(cx);
        let is_dense = cx.heap().fast_paths
            && object.dense_len() as u64 == length
            && object.dense_values().all(|value| !value.is_hole());
        if is_dense {
            cx.work(object.dense_len())?;
            return Ok(object.dense_values().map(|value| cx.root(value)).collect());
        }
        Ok(self.read_into_list(cx, length, |_, _| Ok(()))?.to_vec(cx))
    }

    /// <https://tc39.es/ecma262/#sec-speciesconstructor>
    pub fn species_constructor(
        self,
        cx: &mut Context,
        default: &'static Intrinsic,
    ) -> Result<Object> {
        Ok(self.declared_species(cx)?.unwrap_or_else(|| cx.intrinsic(default)))
    }

    /// `species_constructor`, unless that would be the default.
    pub fn declared_species(self, cx: &mut Context) -> Result<Option<Object>> {
        let Some(constructor) = self.get(cx, name!("constructor"))?.defined() else {
            return Ok(None);
        };
        let species = constructor
            .require_object(cx, "The .constructor property")?
            .get(cx, WellKnown::Species)?;
        if species.is_nullish() { Ok(None) } else { species.require_constructor(cx).map(Some) }
    }

    /// <https://tc39.es/ecma262/#sec-copydataproperties>
    pub fn copy_data_properties(
        self,
        cx: &mut Context,
        source: Local,
        excluded: &[Key],
    ) -> Result<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = source.to_object(cx)?;
        if self.copy_plain_properties(cx, source.inside(cx), excluded) {
            return Ok(());
        }
        for key in source.own_keys(cx)? {
            cx.scope(|cx| {
                if !excluded.iter().any(|&other| key.is(cx, other))
                    && source.has_enumerable_property(cx, key)?
                {
                    let value = source.get(cx, key)?;
                    self.create_data_property(cx, key, value)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Copies into a literal under construction, unless that could run a script.
    fn copy_plain_properties<'a>(
        self,
        cx: &'a Context,
        source: ObjectRef<'a>,
        excluded: &[Key],
    ) -> bool {
        /// More properties than this are copied one by one, within the limits.
        const MAX_PLAIN_COPY: usize = 1 << 14;
        let (heap, target) = (cx.heap(), self.inside(cx));
        let list = source.simple_keys(heap).filter(|list| list.keys.len() <= MAX_PLAIN_COPY);
        let Some(list) = list else { return false };
        if excluded.is_empty() && target.adopt_layout(heap, source, list) {
            return true;
        }
        for &(key, slot) in list
            .keys
            .iter()
            .filter(|(key, _)| !excluded.iter().any(|other| other.inside(cx) == *key))
        {
            target.put_own(heap, key, source.slot(slot), Attributes::PLAIN);
        }
        true
    }

    /// <https://tc39.es/ecma262/#sec-setintegritylevel>
    pub fn try_set_integrity(self, cx: &mut Context, level: Integrity) -> Result<bool> {
        if self.inside(cx).is_ordinary() {
            self.inside(cx).restrict(cx.heap(), level);
            return Ok(true);
        } else if !self.try_prevent_extensions(cx)? {
            return Ok(false);
        } else if level == Integrity::NotExtensible {
            return Ok(true);
        }
        for key in self.own_keys(cx)? {
            cx.scope(|cx| {
                let mut restriction =
                    Descriptor { configurable: Some(false), ..Descriptor::default() };
                if level == Integrity::Frozen {
                    let Some(current) = self.get_own_property(cx, key)? else { return Ok(()) };
                    restriction.writable = current.writable.map(|_| false);
                }
                self.define(cx, key, restriction)
            })?;
        }
        Ok(true)
    }

    /// Whether `prototype` is anywhere up this object's chain.
    pub fn inherits_from(self, cx: &mut Context, prototype: Object) -> Result<bool> {
        let position = cx.new_variable(self);
        cx.repeat(|cx| {
            let wanted = prototype.inside(cx);
            let mut link = position.get(cx).inside(cx).as_object();
            while let Some(object) = link.filter(|object| !object.is_proxy()) {
                cx.heap().memory.hasten_poll(1);
                link = object.prototype();
                if link == Some(wanted) {
                    return Ok(Some(true));
                }
            }
            let Some(proxy) = cx.root(link) else { return Ok(Some(false)) };
            let next = proxy.get_prototype(cx)?;
            position.set(cx, next);
            Ok(next.is_some_and(|next| next.is(cx, prototype)).then_some(true))
        })
    }
}

impl Local {
    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    pub fn instance_of(self, cx: &mut Context, constructor: Local) -> Result<bool> {
        cx.check_stack()?;
        if !constructor.is_object() {
            return Err(cx.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match constructor.get_method(cx, WellKnown::HasInstance)? {
            Some(test) if test.inside(cx).leaf() != Leaf::FunctionHasInstance => {
                Ok(cx.call(test, constructor, &[self])?.to_boolean(cx))
            }
            None if constructor.as_callable(cx).is_none() => {
                Err(cx.type_error("Right-hand side of 'instanceof' is not callable"))
            }
            _ => constructor.ordinary_has_instance(cx, self),
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    pub fn ordinary_has_instance(self, cx: &mut Context, value: Local) -> Result<bool> {
        let Some(constructor) = self.as_callable(cx) else { return Ok(false) };
        if let Some(target) =
            cx.root(constructor.inside(cx).payload::<BoundData<'_>>().map(|bound| bound.target))
        {
            return value.instance_of(cx, target.into());
        }
        let Some(object) = value.as_object() else { return Ok(false) };
        let prototype = constructor.get(cx, name!("prototype"))?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(cx, prototype),
            None => Err(cx.type_error(format!(
                "Function has non-object prototype '{}' in instanceof check",
                cx.describe(prototype)
            ))),
        }
    }
}
