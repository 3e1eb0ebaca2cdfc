//! Proxies' traps and their invariants: <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>

use super::{Context, Descriptor, Key, Local, Object, Result, Throw, ToKey, name};
use crate::heap::{Class, ProxyData, StaticName};
use foldhash::HashSet;

struct Trap {
    name: &'static str,
    function: Option<Object>,
    target: Object,
    handler: Object,
}

impl Trap {
    #[inline]
    fn find(cx: &mut Context, proxy: Object, name: &'static StaticName) -> Result<Self> {
        cx.check_stack()?;
        cx.work(1)?;
        let (target, handler) = proxy.proxy_parts(cx, name.text)?;
        Ok(Self {
            name: name.text,
            function: handler.local().get_method(cx, name)?,
            target,
            handler,
        })
    }

    /// Calls the trap with the target first, unless there is no trap.
    #[inline]
    fn call(
        &self,
        cx: &mut Context,
        key: Option<Key>,
        more: impl FnOnce(&Context) -> [Option<Local>; 2],
    ) -> Result<Option<Local>> {
        let Some(function) = self.function else { return Ok(None) };
        let (mut arguments, mut count) = ([self.target.into(); 4], 1);
        let [first, second] = more(cx);
        for argument in [key.map(|key| key.to_value(cx)), first, second].into_iter().flatten() {
            arguments[count] = argument;
            count += 1;
        }
        cx.call(function, self.handler, &arguments[..count]).map(Some)
    }

    /// `call`, for a trap that answers yes or no.
    fn ask(
        &self,
        cx: &mut Context,
        key: Option<Key>,
        more: impl FnOnce(&Context) -> [Option<Local>; 2],
    ) -> Result<Option<bool>> {
        Ok(self.call(cx, key, more)?.map(|answer| answer.to_boolean(cx)))
    }

    #[cold]
    fn violation(&self, cx: &Context, complaint: &str) -> Throw {
        cx.type_error(format!("'{}' on proxy: {complaint}", self.name))
    }

    #[cold]
    fn contradiction(&self, cx: &Context, key: Key) -> Throw {
        let key = key.describe(cx);
        self.violation(
            cx,
            &format!(
                "trap result for property '{key}' contradicts what the proxy target cannot change"
            ),
        )
    }

    /// Checks that the target can be said not to have a property.
    fn check_absent(&self, cx: &mut Context, key: Key) -> Result<()> {
        match self.target.get_own_property(cx, key)? {
            Some(actual) if !actual.is_configurable() || !self.target.is_extensible(cx)? => {
                Err(self.contradiction(cx, key))
            }
            _ => Ok(()),
        }
    }

    /// The target's property, if it is not configurable.
    #[inline]
    fn fixed_property(&self, cx: &mut Context, key: Key) -> Result<Option<Descriptor>> {
        if self.target.inside(cx).is_surely_configurable(cx.heap(), key.inside(cx)) {
            return Ok(None);
        }
        Ok(self.target.get_own_property(cx, key)?.filter(|actual| !actual.is_configurable()))
    }

    fn check_prototype(&self, cx: &mut Context, claimed: Local) -> Result<()> {
        if self.target.is_extensible(cx)?
            || Local::from(self.target.get_prototype(cx)?).same_value(cx, claimed)
        {
            return Ok(());
        }
        Err(self.violation(cx, "proxy target is non-extensible and has a different prototype"))
    }
}

#[cold]
fn revoked(cx: &Context, operation: &str) -> Throw {
    cx.type_error(format!("Cannot perform '{operation}' on a proxy that has been revoked"))
}

fn nothing(_: &Context) -> [Option<Local>; 2] {
    [None; 2]
}

fn differs_from_constant(cx: &Context, actual: Descriptor, value: Local) -> bool {
    !actual.is_writable() && actual.value.is_some_and(|constant| !constant.same_value(cx, value))
}

impl Object {
    /// A proxy's target and handler. `operation` is for the error if it has been revoked.
    #[inline]
    pub fn proxy_parts(self, cx: &Context, operation: &str) -> Result<(Object, Object)> {
        match self.inside(cx).payload::<ProxyData<'_>>().and_then(|proxy| proxy.parts()) {
            Some((target, handler)) => Ok((cx.root(target), cx.root(handler))),
            None => Err(revoked(cx, operation)),
        }
    }
}

impl Context {
    pub fn new_proxy(&self, target: Object, handler: Object) -> Object {
        let target = target.inside(self);
        let class = if target.is_callable() { Class::CallableProxy } else { Class::Proxy };
        self.root(self.heap().new_object_with(
            None,
            class,
            ProxyData::new(target, handler.inside(self)),
        ))
    }
}

pub(super) fn get(cx: &mut Context, proxy: Object, key: Key, receiver: Local) -> Result<Local> {
    let trap = Trap::find(cx, proxy, name!("get"))?;
    let Some(value) = trap.call(cx, Some(key), |_| [Some(receiver), None])? else {
        return trap.target.get_for(cx, key, receiver);
    };
    if let Some(actual) = trap.fixed_property(cx, key)?
        && (differs_from_constant(cx, actual, value)
            || (actual.get.is_some_and(Local::is_undefined) && !value.is_undefined()))
    {
        return Err(trap.contradiction(cx, key));
    }
    Ok(value)
}

pub(super) fn set(
    cx: &mut Context,
    proxy: Object,
    key: Key,
    value: Local,
    receiver: Local,
) -> Result<bool> {
    let trap = Trap::find(cx, proxy, name!("set"))?;
    let Some(is_set) = trap.ask(cx, Some(key), |_| [Some(value), Some(receiver)])? else {
        return trap.target.try_set(cx, key, value, receiver);
    };
    if is_set
        && let Some(actual) = trap.fixed_property(cx, key)?
        && (differs_from_constant(cx, actual, value) || actual.set.is_some_and(Local::is_undefined))
    {
        return Err(trap.contradiction(cx, key));
    }
    Ok(is_set)
}

pub(super) fn has(cx: &mut Context, proxy: Object, key: Key) -> Result<bool> {
    let trap = Trap::find(cx, proxy, name!("has"))?;
    match trap.ask(cx, Some(key), nothing)? {
        None => trap.target.has_property(cx, key),
        Some(true) => Ok(true),
        Some(false) => trap.check_absent(cx, key).map(|()| false),
    }
}

pub(super) fn delete(cx: &mut Context, proxy: Object, key: Key) -> Result<bool> {
    let trap = Trap::find(cx, proxy, name!("deleteProperty"))?;
    match trap.ask(cx, Some(key), nothing)? {
        None => trap.target.try_delete(cx, key),
        Some(false) => Ok(false),
        Some(true) => trap.check_absent(cx, key).map(|()| true),
    }
}

pub(super) fn get_own_property(
    cx: &mut Context,
    proxy: Object,
    key: Key,
) -> Result<Option<Descriptor>> {
    let trap = Trap::find(cx, proxy, name!("getOwnPropertyDescriptor"))?;
    let Some(result) = trap.call(cx, Some(key), nothing)? else {
        return trap.target.get_own_property(cx, key);
    };
    if result.is_undefined() {
        return trap.check_absent(cx, key).map(|()| None);
    } else if !result.is_object() {
        return Err(trap.violation(cx, "trap returned neither object nor undefined"));
    }
    let actual = trap.target.get_own_property(cx, key)?;
    let is_extensible = trap.target.is_extensible(cx)?;
    let claimed = Descriptor::from_value(cx, result)?.completed(Descriptor::default());
    let is_as_fixed = |actual: Descriptor| {
        !actual.is_configurable() && (claimed.is_writable() || !actual.is_writable())
    };
    if claimed.is_compatible(cx, is_extensible, actual)
        && (claimed.is_configurable() || actual.is_some_and(is_as_fixed))
    {
        return Ok(Some(claimed));
    }
    Err(trap.contradiction(cx, key))
}

pub(super) fn define(
    cx: &mut Context,
    proxy: Object,
    key: Key,
    descriptor: Descriptor,
) -> Result<bool> {
    let trap = Trap::find(cx, proxy, name!("defineProperty"))?;
    match trap.ask(cx, Some(key), |cx| [Some(descriptor.to_object(cx).into()), None])? {
        None => return trap.target.try_define(cx, key, descriptor),
        Some(false) => return Ok(false),
        Some(true) => {}
    }
    let actual = trap.target.get_own_property(cx, key)?;
    let is_extensible = trap.target.is_extensible(cx)?;
    let is_believable = match actual.filter(|actual| !actual.is_configurable()) {
        Some(fixed) => !(fixed.is_writable() && descriptor.writable == Some(false)),
        None => descriptor.configurable != Some(false),
    };
    if is_believable && descriptor.is_compatible(cx, is_extensible, actual) {
        return Ok(true);
    }
    Err(trap.contradiction(cx, key))
}

pub(super) fn own_keys(cx: &mut Context, proxy: Object) -> Result<Vec<Key>> {
    let trap = Trap::find(cx, proxy, name!("ownKeys"))?;
    let Some(result) = trap.call(cx, None, nothing)? else { return trap.target.own_keys(cx) };
    let listed =
        result.require_object(cx, "The result of the 'ownKeys' trap")?.to_list(cx, |cx, key| {
            match key.as_string().is_some() || key.as_symbol().is_some() {
                true => Ok(()),
                false => {
                    Err(cx.type_error(format!("{} is not a valid property name", cx.describe(key))))
                }
            }
        })?;
    let keys: Vec<Key> =
        listed.to_vec(cx).into_iter().map(|key| key.to_property_key(cx)).collect::<Result<_>>()?;
    // The keys are rooted and never move, so their bits stay theirs.
    let mut unmatched: HashSet<u64> = keys.iter().map(|key| key.inside(cx).bits()).collect();
    if unmatched.len() < keys.len() {
        return Err(trap.violation(cx, "trap returned duplicate entries"));
    }
    let is_extensible = trap.target.is_extensible(cx)?;
    let mut missing = None;
    for key in trap.target.own_keys(cx)? {
        let is_fixed = cx.scope(|cx| Ok(trap.fixed_property(cx, key)?.is_some()))?;
        if !unmatched.remove(&key.inside(cx).bits()) && (is_fixed || !is_extensible) {
            missing.get_or_insert(key);
        }
    }
    match missing {
        Some(key) => {
            Err(trap.violation(cx, &format!("trap result did not include '{}'", key.describe(cx))))
        }
        None if is_extensible || unmatched.is_empty() => Ok(keys),
        None => {
            Err(trap.violation(cx, "trap returned extra keys but proxy target is non-extensible"))
        }
    }
}

pub(super) fn get_prototype(cx: &mut Context, proxy: Object) -> Result<Option<Object>> {
    let trap = Trap::find(cx, proxy, name!("getPrototypeOf"))?;
    let Some(claimed) = trap.call(cx, None, nothing)? else { return trap.target.get_prototype(cx) };
    if !claimed.is_object() && !claimed.is_null() {
        return Err(trap.violation(cx, "trap returned neither object nor null"));
    }
    trap.check_prototype(cx, claimed).map(|()| claimed.as_object())
}

pub(super) fn set_prototype(
    cx: &mut Context,
    proxy: Object,
    prototype: Option<Object>,
) -> Result<bool> {
    let trap = Trap::find(cx, proxy, name!("setPrototypeOf"))?;
    match trap.ask(cx, None, |_| [Some(prototype.into()), None])? {
        None => trap.target.try_set_prototype(cx, prototype),
        Some(false) => Ok(false),
        Some(true) => trap.check_prototype(cx, prototype.into()).map(|()| true),
    }
}

pub(super) fn is_extensible(cx: &mut Context, proxy: Object) -> Result<bool> {
    let trap = Trap::find(cx, proxy, name!("isExtensible"))?;
    let claimed = trap.ask(cx, None, nothing)?;
    let actual = trap.target.is_extensible(cx)?;
    if claimed.is_some_and(|claimed| claimed != actual) {
        return Err(
            trap.violation(cx, "trap result does not reflect extensibility of proxy target")
        );
    }
    Ok(actual)
}

pub(super) fn prevent_extensions(cx: &mut Context, proxy: Object) -> Result<bool> {
    let trap = Trap::find(cx, proxy, name!("preventExtensions"))?;
    match trap.ask(cx, None, nothing)? {
        None => trap.target.try_prevent_extensions(cx),
        Some(true) if trap.target.is_extensible(cx)? => {
            Err(trap.violation(cx, "trap returned truish but the proxy target is extensible"))
        }
        Some(answer) => Ok(answer),
    }
}

pub(super) fn call(
    cx: &mut Context,
    proxy: Object,
    this: Local,
    arguments: &[Local],
) -> Result<Local> {
    let trap = Trap::find(cx, proxy, name!("apply"))?;
    match trap.call(cx, None, |cx| [Some(this), Some(cx.new_array(arguments).into())])? {
        Some(result) => Ok(result),
        None => cx.call(trap.target, this, arguments),
    }
}

pub(super) fn construct(
    cx: &mut Context,
    proxy: Object,
    arguments: &[Local],
    new_target: Object,
) -> Result<Object> {
    let trap = Trap::find(cx, proxy, name!("construct"))?;
    match trap
        .call(cx, None, |cx| [Some(cx.new_array(arguments).into()), Some(new_target.into())])?
    {
        Some(result) => {
            result.as_object().ok_or_else(|| trap.violation(cx, "trap returned a non-object"))
        }
        None => cx.construct_for(trap.target, arguments, new_target),
    }
}
