//! Handles to objects.

use super::convert::from_js;
use super::error::Step;
use super::exception::Attempt;
use super::reader::Reader;
use super::value::narrows;
use super::{Arguments, Context, Engine, FromJs, IntoJs, Result, Value};
use crate::runtime::{self, Key, Local};

/// A handle to an object. A key is a string, an integer or a [`Symbol`](crate::Symbol).
///
/// ```
/// let mut cx = joke::Context::new();
/// let list: joke::Object = cx.eval("['a', 'b']")?;
/// list.set(&mut cx, 0, "z")?;
/// list.call_method::<()>(&mut cx, "push", ("c",))?;
/// assert_eq!(list.get::<u32>(&mut cx, "length")?, 3);
/// assert_eq!(list.to::<Vec<String>>(&mut cx)?, ["z", "b", "c"]);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Object(pub(super) Value);

narrows!(Object => Value);

from_js! {
    [] Object => |value, reader| match value.as_object() {
        Some(object) => Ok(Object::of(reader.engine, object)),
        None => Err(reader.mismatch("an object", value)),
    };
}

impl Object {
    /// `{}`
    pub fn new(cx: &mut Context) -> Result<Self> {
        cx.enter(|engine| Ok(Self::of(engine, engine.new_object())))
    }

    pub(super) fn of(engine: &Engine, object: runtime::Object) -> Self {
        Self(Value::new(engine, object.into()))
    }

    #[inline]
    pub(super) fn handle(&self, engine: &Engine) -> Attempt<runtime::Object> {
        Ok(self.local(engine)?.as_object().expect("the handle was made from an object"))
    }

    pub(super) fn with_key(
        &self,
        engine: &mut Engine,
        key: impl IntoJs,
    ) -> Attempt<(runtime::Object, Key)> {
        Ok((self.handle(engine)?, key.into_local(engine)?.to_property_key(engine)?))
    }

    /// `object[key]`
    pub fn get<T: FromJs>(&self, cx: &mut Context, key: impl IntoJs) -> Result<T> {
        cx.enter(|engine| {
            let (object, key) = self.with_key(engine, key)?;
            let value = object.get(engine, key)?;
            Reader::new(engine).read(value).map_err(|failure| {
                let index = key.as_index().map(|index| Step::Index(index as usize));
                failure.within(index.unwrap_or_else(|| Step::Key(key.describe(engine))))
            })
        })
    }

    /// `object[key] = value`, which fails where strict code would throw.
    pub fn set(&self, cx: &mut Context, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        cx.enter(|engine| {
            let (object, key) = self.with_key(engine, key)?;
            let value = value.into_local(engine)?;
            Ok(object.set(engine, key, value)?)
        })
    }

    /// `key in object`
    pub fn has(&self, cx: &mut Context, key: impl IntoJs) -> Result<bool> {
        cx.enter(|engine| {
            let (object, key) = self.with_key(engine, key)?;
            Ok(object.has_property(engine, key)?)
        })
    }

    /// `delete object[key]`, which fails where strict code would throw.
    pub fn delete(&self, cx: &mut Context, key: impl IntoJs) -> Result<()> {
        cx.enter(|engine| {
            let (object, key) = self.with_key(engine, key)?;
            Ok(object.delete(engine, key)?)
        })
    }

    /// `Object.keys(object)`
    pub fn keys(&self, cx: &mut Context) -> Result<Vec<String>> {
        cx.enter(|engine| {
            let (object, mut names) = (self.handle(engine)?, Vec::new());
            for key in object.own_keys(engine)? {
                if key.as_symbol().is_none() && object.has_enumerable_property(engine, key)? {
                    names.push(key.describe(engine));
                }
            }
            Ok(names)
        })
    }

    /// `object[name](...arguments)`
    pub fn call_method<T: FromJs>(
        &self,
        cx: &mut Context,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<T> {
        cx.execute(|engine| {
            let object = self.handle(engine)?;
            let Some(method) = object.get(engine, name)?.as_callable(engine) else {
                return Err(engine.type_error(format!("{name} is not a function")).into());
            };
            let arguments = arguments.into_locals(engine)?;
            Ok(engine.call(method, Local::from(object), arguments.as_ref())?)
        })
    }
}
