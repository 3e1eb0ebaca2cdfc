//! Handles to functions: calling a script's from Rust, and making one of a closure.

use super::callback::{self, Callback};
use super::convert::from_js;
use super::exception::Attempt;
use super::value::narrows;
use super::{Context, Engine, FromJs, IntoJs, Object, Rest, Result, tasks};
use crate::runtime::Local;

/// A handle to a function.
///
/// ```
/// let mut cx = joke::Context::new();
/// let repeat: joke::Function = cx.eval("(text, times) => text.repeat(times)")?;
/// assert_eq!(repeat.call::<String>(&mut cx, ("ha", 3))?, "hahaha");
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Function(pub(super) Object);

narrows!(Function => Object);

from_js! {
    [] Function => |value, reader| match value.as_callable(reader.engine) {
        Some(function) => Ok(Function(Object::of(reader.engine, function))),
        None => Err(reader.mismatch("a function", value)),
    };
}

impl Function {
    /// Makes a function of a closure. [`Callback`] says what it may take and return.
    pub fn new<F, Signature>(cx: &mut Context, name: &str, callback: F) -> Result<Self>
    where
        F: Callback<Signature, Output: IntoJs>,
    {
        cx.enter(|engine| {
            let function = callback::new_plain_function(engine, name, callback)?;
            Ok(Self(Object::of(engine, function)))
        })
    }

    /// Makes a function of a closure that returns a future. Scripts get a [`Promise`](crate::Promise).
    pub fn new_async<F, Signature>(cx: &mut Context, name: &str, callback: F) -> Result<Self>
    where
        F: Callback<Signature, Output: Future<Output: IntoJs> + 'static>,
    {
        cx.enter(|engine| {
            let function = callback::new_function(engine, name, F::LENGTH, move |engine, args| {
                let future = callback.invoke(engine, args)?;
                Ok(tasks::spawn(engine, future).into())
            })?;
            Ok(Self(Object::of(engine, function)))
        })
    }

    /// Calls the function, then runs the promise jobs that it queued unless a script is running.
    #[inline]
    pub fn call<T: FromJs>(&self, cx: &mut Context, arguments: impl Arguments) -> Result<T> {
        self.call_with_this(cx, (), arguments)
    }

    /// [`call`](Self::call) with a value for `this`.
    #[inline]
    pub fn call_with_this<T: FromJs>(
        &self,
        cx: &mut Context,
        this: impl IntoJs,
        arguments: impl Arguments,
    ) -> Result<T> {
        cx.execute(|engine| {
            let (function, this) = (self.local(engine)?, this.into_local(engine)?);
            let arguments = arguments.into_locals(engine)?;
            Ok(engine.call(function, this, arguments.as_ref())?)
        })
    }

    /// `new function(...arguments)`
    pub fn construct<T: FromJs>(&self, cx: &mut Context, arguments: impl Arguments) -> Result<T> {
        cx.execute(|engine| {
            let (constructor, arguments) = (self.handle(engine)?, arguments.into_locals(engine)?);
            Ok(engine.construct(constructor, arguments.as_ref())?.into())
        })
    }
}

impl Context {
    /// Makes a global function of a closure. [`Callback`] says what it may take and return.
    pub fn define_function<F, Signature>(&mut self, name: &str, callback: F) -> Result<()>
    where
        F: Callback<Signature, Output: IntoJs>,
    {
        let function = Function::new(self, name, callback)?;
        self.set_global(name, function)
    }

    /// Makes a global function of a closure that returns a future, which need not be `Send`.
    ///
    /// ```
    /// let mut cx = joke::Context::new();
    /// cx.define_async_function("double", |number: i32| async move { number * 2 })?;
    /// let promise: joke::Promise = cx.eval("double(21)")?;
    /// assert_eq!(promise.wait::<i32>(&mut cx)?, 42);
    /// # Ok::<(), joke::Error>(())
    /// ```
    pub fn define_async_function<F, Signature>(&mut self, name: &str, callback: F) -> Result<()>
    where
        F: Callback<Signature, Output: Future<Output: IntoJs> + 'static>,
    {
        let function = Function::new_async(self, name, callback)?;
        self.set_global(name, function)
    }
}

/// The arguments of a call: a tuple of up to eight [`IntoJs`] values, or a [`Rest`] of any number.
#[diagnostic::on_unimplemented(note = "arguments are a tuple, so one is written `(value,)`")]
pub trait Arguments {
    #[doc(hidden)]
    type Locals: AsRef<[Local]>;

    #[doc(hidden)]
    fn into_locals(self, engine: &mut Engine) -> Attempt<Self::Locals>;
}

impl<T: IntoJs> Arguments for Rest<T> {
    type Locals = Vec<Local>;

    fn into_locals(self, engine: &mut Engine) -> Attempt<Vec<Local>> {
        self.0.into_iter().map(|argument| argument.into_local(engine)).collect()
    }
}

macro_rules! tuple_arguments {
    ($count:literal $(, $name:ident $index:tt)*) => {
        impl<$($name: IntoJs),*> Arguments for ($($name,)*) {
            type Locals = [Local; $count];

            #[inline]
            fn into_locals(self, _engine: &mut Engine) -> Attempt<Self::Locals> {
                Ok([$(self.$index.into_local(_engine)?),*])
            }
        }
    };
}

callback::for_each_arity!(tuple_arguments);
