//! Reflection on objects: property descriptors, prototypes and freezing.

use super::exception::Attempt;
use super::{Context, Engine, Function, IntoJs, Object, Result, Value};
use crate::runtime::{self, Integrity, Local};

/// A property's value or accessors, and its attributes. What is `None` is left as it is, which for
/// a new property means `undefined` or `false`.
///
/// ```
/// use joke::{Descriptor, Value};
///
/// let mut cx = joke::Context::new();
/// let (global, version) = (cx.global_object()?, Value::from_rust(&mut cx, 3)?);
/// global.define(&mut cx, "version", &Descriptor::value(version).enumerable(true))?;
/// assert_eq!(cx.eval::<u32>("version = 4; version")?, 3);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Descriptor {
    /// The value of a data property.
    pub value: Option<Value>,
    /// What reading the property calls.
    pub get: Option<Function>,
    /// What assigning it calls.
    pub set: Option<Function>,
    /// Whether a data property can be assigned.
    pub writable: Option<bool>,
    /// Whether `Object.keys` and `for…in` list it.
    pub enumerable: Option<bool>,
    /// Whether it can be deleted or defined again.
    pub configurable: Option<bool>,
}

impl Descriptor {
    /// A data property.
    pub fn value(value: impl Into<Value>) -> Self {
        Self { value: Some(value.into()), ..Self::default() }
    }

    /// A property that functions stand for.
    pub fn accessor(get: Option<Function>, set: Option<Function>) -> Self {
        Self { get, set, ..Self::default() }
    }

    /// Sets the attribute.
    pub fn writable(self, is_on: bool) -> Self {
        Self { writable: Some(is_on), ..self }
    }

    /// Sets the attribute.
    pub fn enumerable(self, is_on: bool) -> Self {
        Self { enumerable: Some(is_on), ..self }
    }

    /// Sets the attribute.
    pub fn configurable(self, is_on: bool) -> Self {
        Self { configurable: Some(is_on), ..self }
    }

    fn to_runtime(&self, engine: &Engine) -> Attempt<runtime::Descriptor> {
        let function =
            |half: &Option<Function>| half.as_ref().map(|it| it.local(engine)).transpose();
        let Self { writable, enumerable, configurable, .. } = *self;
        let value = self.value.as_ref().map(|value| value.local(engine)).transpose()?;
        let (get, set) = (function(&self.get)?, function(&self.set)?);
        let descriptor =
            runtime::Descriptor { value, get, set, writable, enumerable, configurable };
        if descriptor.is_accessor() && descriptor.is_data() {
            Err(engine
                .type_error("A property cannot have accessors and also a value or `writable`"))?;
        }
        Ok(descriptor)
    }

    fn of(engine: &Engine, descriptor: runtime::Descriptor) -> Self {
        let runtime::Descriptor { value, get, set, writable, enumerable, configurable } =
            descriptor;
        let function = |half: Option<Local>| Some(Function(Object::of(engine, half?.as_object()?)));
        let value = value.map(|value| Value::new(engine, value));
        Self { value, get: function(get), set: function(set), writable, enumerable, configurable }
    }
}

impl Object {
    /// `Object.defineProperty(object, key, descriptor)`
    pub fn define(
        &self,
        cx: &mut Context,
        key: impl IntoJs,
        descriptor: &Descriptor,
    ) -> Result<()> {
        cx.enter(|engine| {
            let (object, key) = self.with_key(engine, key)?;
            Ok(object.define(engine, key, descriptor.to_runtime(engine)?)?)
        })
    }

    /// `Object.getOwnPropertyDescriptor(object, key)`
    pub fn descriptor(&self, cx: &mut Context, key: impl IntoJs) -> Result<Option<Descriptor>> {
        cx.enter(|engine| {
            let (object, key) = self.with_key(engine, key)?;
            Ok(object.get_own_property(engine, key)?.map(|found| Descriptor::of(engine, found)))
        })
    }

    /// `Reflect.ownKeys(object)`: strings and symbols, enumerable or not.
    pub fn own_keys(&self, cx: &mut Context) -> Result<Vec<Value>> {
        cx.enter(|engine| {
            let keys = self.handle(engine)?.own_keys(engine)?.into_iter();
            Ok(keys.map(|key| Value::new(engine, key.to_value(engine))).collect())
        })
    }

    /// `Object.getPrototypeOf(object)`
    pub fn prototype(&self, cx: &mut Context) -> Result<Option<Self>> {
        cx.enter(|engine| {
            let prototype = self.handle(engine)?.get_prototype(engine)?;
            Ok(prototype.map(|prototype| Self::of(engine, prototype)))
        })
    }

    /// `Object.setPrototypeOf(object, prototype)`
    pub fn set_prototype(&self, cx: &mut Context, prototype: Option<&Self>) -> Result<()> {
        cx.enter(|engine| {
            let prototype = prototype.map(|prototype| prototype.handle(engine)).transpose()?;
            if !self.handle(engine)?.try_set_prototype(engine, prototype)? {
                Err(engine.type_error("The object's prototype cannot be set to that"))?;
            }
            Ok(())
        })
    }

    /// `object instanceof class`
    pub fn is_instance_of(&self, cx: &mut Context, class: &Function) -> Result<bool> {
        cx.enter(|engine| Ok(self.local(engine)?.instance_of(engine, class.local(engine)?)?))
    }

    /// `Object.freeze(object)`, which leaves the objects in its properties as they are.
    pub fn freeze(&self, cx: &mut Context) -> Result<()> {
        self.restrict(cx, Integrity::Frozen)
    }

    /// `Object.seal(object)`
    pub fn seal(&self, cx: &mut Context) -> Result<()> {
        self.restrict(cx, Integrity::Sealed)
    }

    fn restrict(&self, cx: &mut Context, level: Integrity) -> Result<()> {
        cx.enter(|engine| {
            if !self.handle(engine)?.try_set_integrity(engine, level)? {
                Err(engine.type_error("The object refuses to be frozen or sealed"))?;
            }
            Ok(())
        })
    }
}
