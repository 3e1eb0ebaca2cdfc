//! Builtin functions: their arguments, and making one that carries values.

use super::{Context, Core, Intrinsic, Local, Object, Result, State, Throw, ToKey, driver, name};
use crate::heap::{BoundData, NativeData, ObjectRef, ProxyData, Realm, StaticName, Value};

pub type NativeFn = fn(&mut Context, Args) -> Result<Local>;
/// An iterator's `next` without its result object: given `this`, the next value or none.
pub type StepFn = fn(&mut Context, Local) -> Result<Option<Local>>;

/// A call's callee, `this` and arguments, which stay on the VM's stack until it returns.
#[derive(Clone, Copy)]
pub struct Args {
    /// The base on the stack, under the count. With only two fields, this is passed in registers.
    window: u64,
    pub(super) new_target: Local,
}

impl Args {
    #[inline(always)]
    pub(super) fn new(window: crate::vm::Window, new_target: Local) -> Self {
        Self { window: u64::from(window.count) << u32::BITS | u64::from(window.base), new_target }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.window >> u32::BITS) as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// An argument without a handle, or `undefined` past the end.
    #[inline(always)]
    pub fn inside(self, cx: &Context, index: usize) -> Value<'_> {
        if index < self.len() { self.slot(cx, 2 + index) } else { Value::UNDEFINED }
    }

    /// An argument, or `undefined` past the end.
    #[inline(always)]
    pub fn get(self, cx: &Context, index: usize) -> Local {
        cx.root(self.inside(cx, index))
    }

    /// The arguments from `first` on.
    pub fn rest(self, cx: &Context, first: usize) -> Vec<Local> {
        (first..self.len()).map(|index| self.get(cx, index)).collect()
    }

    #[inline(always)]
    pub fn this_inside(self, cx: &Context) -> Value<'_> {
        self.slot(cx, 1)
    }

    #[inline(always)]
    pub fn this(self, cx: &Context) -> Local {
        cx.root(self.this_inside(cx))
    }

    /// `this`, which must have this state.
    #[inline(always)]
    pub fn this_stateful<S: State>(self, cx: &Context) -> Result<Object> {
        match self.this_inside(cx).as_object() {
            Some(this) if this.state::<S>().is_some() => Ok(cx.root(this)),
            _ => Err(self.incompatible_receiver(cx, S::NAME)),
        }
    }

    #[cold]
    pub fn incompatible_receiver(self, cx: &Context, class: &str) -> Throw {
        let method = cx.name_of(self.callee(cx).inside(cx)).unwrap_or_default();
        let receiver = cx.describe(self.this(cx));
        cx.type_error(format!(
            "Method {class}.prototype.{method} called on incompatible receiver {receiver}"
        ))
    }

    /// An argument that must be a function.
    #[inline]
    pub fn callable(self, cx: &Context, index: usize) -> Result<Object> {
        self.get(cx, index).require_callable(cx)
    }

    /// The same for a collection's callback, whose error also names the type that arrived.
    #[inline]
    pub fn callback(self, cx: &Context, index: usize) -> Result<Object> {
        let value = self.get(cx, index);
        value.as_callable(cx).ok_or_else(|| {
            let kind = value.inside(cx).type_of().text;
            let is_shown = value.is_null() || matches!(kind, "number" | "string" | "boolean");
            let shown = if is_shown { format!(" {}", cx.describe(value)) } else { String::new() };
            cx.type_error(format!("{kind}{shown} is not a function"))
        })
    }

    pub fn callee(self, cx: &Context) -> Object {
        cx.root(self.slot(cx, 0).as_object().expect("a builtin is its own callee"))
    }

    /// `new.target`, if this is a construction.
    #[inline]
    pub fn new_target(self) -> Option<Object> {
        self.new_target.as_object()
    }

    /// `new.target`, for a constructor that cannot be called without it.
    pub fn require_new(self, cx: &Context) -> Result<Object> {
        self.new_target().ok_or_else(|| {
            let name = cx.name_of(self.callee(cx).inside(cx)).unwrap_or_default();
            cx.type_error(format!("Constructor {name} requires 'new'"))
        })
    }

    /// One of the values that the callee was made with.
    #[inline]
    pub fn captured(self, cx: &Context, index: usize) -> Local {
        cx.root(self.native(cx).captures()[index].get())
    }

    pub fn set_captured(self, cx: &Context, index: usize, value: impl Into<Local>) {
        self.callee(cx).inside(cx).set_capture(cx.heap(), index, value.into().inside(cx));
    }

    #[inline]
    pub(super) fn native(self, cx: &Context) -> &NativeData<'_> {
        self.slot(cx, 0)
            .as_object()
            .and_then(ObjectRef::native)
            .expect("a builtin is its own callee")
    }

    #[inline(always)]
    fn slot(self, cx: &Context, offset: usize) -> Value<'_> {
        cx.machine().stack.get(self.window as u32 as usize + offset)
    }
}

impl Context {
    /// A builtin function that carries values, which it reads with [`Args::captured`].
    pub fn new_function(
        &self,
        name: &'static StaticName,
        length: u32,
        function: NativeFn,
        captures: &[Local],
    ) -> Object {
        self.new_named_function(self.static_string(name), length, function, captures, false)
    }

    pub fn new_named_function(
        &self,
        name: super::JsString,
        length: u32,
        function: NativeFn,
        captures: &[Local],
        is_constructor: bool,
    ) -> Object {
        let heap = self.heap();
        let mut data = NativeData::new(
            driver::entry(function),
            heap.realm(),
            name.inside(self).into(),
            length,
        );
        data.is_constructor = is_constructor;
        let captures: smallvec::SmallVec<[_; 8]> =
            captures.iter().map(|value| value.inside(self)).collect();
        self.root(heap.new_native(data, &captures))
    }
}

impl Local {
    #[inline]
    pub fn require_callable(self, cx: &Context) -> Result<Object> {
        self.as_callable(cx)
            .ok_or_else(|| cx.type_error(format!("{} is not a function", cx.describe(self))))
    }

    pub fn require_constructor(self, cx: &Context) -> Result<Object> {
        self.as_constructor(cx)
            .ok_or_else(|| cx.type_error(format!("{} is not a constructor", cx.describe(self))))
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    pub fn get_method(self, cx: &mut Context, key: impl ToKey) -> Result<Option<Object>> {
        let method = self.get(cx, key)?;
        if method.is_nullish() { Ok(None) } else { method.require_callable(cx).map(Some) }
    }

    /// <https://tc39.es/ecma262/#sec-invoke>
    pub fn invoke(self, cx: &mut Context, key: impl ToKey, arguments: &[Local]) -> Result<Local> {
        let method = self.get(cx, key)?;
        cx.call(method, self, arguments)
    }
}

impl Object {
    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>
    fn realm(self, cx: &Context) -> Result<Realm<'_>> {
        let mut function = self.inside(cx);
        loop {
            function = if let Some(bound) = function.payload::<BoundData<'_>>() {
                bound.target
            } else if let Some(proxy) = function.payload::<ProxyData<'_>>() {
                proxy
                    .parts()
                    .ok_or_else(|| cx.type_error("Cannot use a proxy that has been revoked"))?
                    .0
            } else {
                return Ok(function.function_realm().unwrap_or(cx.heap().realm()));
            };
        }
    }

    /// Whether this function belongs to the current realm.
    pub fn is_of_current_realm(self, cx: &Context) -> Result<bool> {
        Ok(self.realm(cx)? == cx.heap().realm())
    }

    /// An intrinsic of this function's realm.
    pub fn realm_intrinsic(self, cx: &Context, intrinsic: &'static Intrinsic) -> Result<Object> {
        Ok(cx.root(self.realm(cx)?.intrinsic(cx.heap(), intrinsic)))
    }

    /// The prototype for an object that is constructed with this as `new.target`.
    ///
    /// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>
    #[inline]
    pub fn prototype_for_instance(
        self,
        cx: &mut Context,
        fallback: &'static Intrinsic,
    ) -> Result<Object> {
        match self.get(cx, name!("prototype"))?.as_object() {
            Some(prototype) => Ok(prototype),
            None => self.realm_intrinsic(cx, fallback),
        }
    }

    pub(super) fn prototype_for_ordinary_instance(self, cx: &mut Context) -> Result<Object> {
        match self.get(cx, name!("prototype"))?.as_object() {
            Some(prototype) => Ok(prototype),
            None => Ok(cx.root(self.realm(cx)?.core(cx.heap(), Core::ObjectPrototype))),
        }
    }
}
