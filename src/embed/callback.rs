//! Rust closures as functions, with their arguments read by type.

use super::error::Step;
use super::exception::{Attempt, Guarded, guard};
use super::loan::lend;
use super::reader::Reader;
use super::{Context, Engine, FromJs, IntoJs};
use crate::runtime::{self, Args, Local, Object, State};
use std::rc::Rc;

/// A closure that scripts can call: up to eight [`Parameter`]s, after an optional `&mut Context`.
///
/// It returns anything that is [`IntoJs`], so an `Err` becomes an exception. It is a `Fn` because
/// a script may call it again before it returns: keep what changes in a `Cell` or a `RefCell`.
/// If it panics, the script is stopped and the outermost call fails with
/// [`ErrorKind::Panic`](crate::ErrorKind::Panic).
///
/// ```
/// use joke::{Context, Function, Rest};
///
/// let mut cx = Context::new();
/// cx.define_function("parse", |text: String| text.parse::<i32>())?;
/// cx.define_function("sum", |Rest(terms): Rest<f64>| terms.iter().sum::<f64>())?;
/// cx.define_function("twice", |cx: &mut Context, step: Function, start: f64| {
///     let once: f64 = step.call(cx, (start,))?;
///     step.call::<f64>(cx, (once,))
/// })?;
/// assert_eq!(cx.eval::<f64>("twice(x => sum(x, x, parse('1')), 2)")?, 11.0);
/// # Ok::<(), joke::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    note = "give each parameter a type that is `FromJs`, and put any `&mut Context` first"
)]
pub trait Callback<Signature>: 'static {
    /// What the closure returns.
    type Output;

    #[doc(hidden)]
    const LENGTH: u32;

    #[doc(hidden)]
    fn invoke(&self, engine: &mut Engine, args: Args) -> Attempt<Self::Output>;
}

/// A parameter of a [`Callback`]: any [`FromJs`] type, `&str`, [`This`], [`Rest`] or
/// [`AsyncContext`](crate::AsyncContext).
///
/// A missing argument is `undefined`, so an optional one is an `Option`.
pub trait Parameter: Sized {
    /// How much this adds to the function's `length`.
    #[doc(hidden)]
    const LENGTH: u32 = 0;

    /// What is read, and kept while the closure runs.
    #[doc(hidden)]
    type Kept;

    /// What the closure gets, which may borrow from that.
    #[doc(hidden)]
    type Given<'a>;

    #[doc(hidden)]
    fn take(call: &mut Call<'_>) -> Attempt<Self::Kept>;

    #[doc(hidden)]
    fn give(kept: &mut Self::Kept) -> Self::Given<'_>;
}

/// The rest of a [`Parameter`] that borrows nothing.
macro_rules! given_whole {
    () => {
        type Kept = Option<Self>;
        type Given<'a> = Self;

        #[inline]
        fn give(kept: &mut Option<Self>) -> Self {
            kept.take().expect("a parameter is given once")
        }
    };
}
pub(super) use given_whole;

/// The `this` of a call, as a parameter.
#[derive(Clone, Debug)]
pub struct This<T>(pub T);

/// All the remaining arguments: as a last parameter, or as the arguments of a call.
#[derive(Clone, Debug)]
pub struct Rest<T>(pub Vec<T>);

/// Marks the signatures that start with `&mut Context`.
pub struct WithContext;

/// A call whose arguments are being read.
pub struct Call<'a> {
    reader: Reader<'a>,
    args: Args,
    next: usize,
}

impl<'a> Call<'a> {
    #[inline]
    pub(super) fn new(engine: &'a mut Engine, args: Args) -> Self {
        Self { reader: Reader::new(engine), args, next: 0 }
    }

    pub(super) fn engine(&self) -> &Engine {
        self.reader.engine
    }

    #[inline]
    fn next_argument<T: FromJs>(&mut self) -> Attempt<T> {
        let index = self.next;
        self.next += 1;
        let argument = self.args.get(self.reader.engine, index);
        self.reader.read(argument).map_err(|failure| {
            failure.within(Step::Index(index)).within(Step::Key("arguments".into()))
        })
    }
}

impl<T: FromJs> Parameter for T {
    const LENGTH: u32 = 1;

    given_whole!();

    #[inline]
    fn take(call: &mut Call<'_>) -> Attempt<Option<Self>> {
        call.next_argument().map(Some)
    }
}

impl Parameter for &str {
    const LENGTH: u32 = 1;

    type Kept = String;
    type Given<'a> = &'a str;

    fn take(call: &mut Call<'_>) -> Attempt<String> {
        call.next_argument()
    }

    fn give(kept: &mut String) -> &str {
        kept
    }
}

impl Parameter for Option<&str> {
    const LENGTH: u32 = 1;

    type Kept = Option<String>;
    type Given<'a> = Option<&'a str>;

    fn take(call: &mut Call<'_>) -> Attempt<Option<String>> {
        call.next_argument()
    }

    fn give(kept: &mut Option<String>) -> Option<&str> {
        kept.as_deref()
    }
}

impl<T: FromJs> Parameter for This<T> {
    given_whole!();

    fn take(call: &mut Call<'_>) -> Attempt<Option<Self>> {
        let this = call.reader.read_property(call.args.this(call.reader.engine), "this")?;
        Ok(Some(Self(this)))
    }
}

impl<T: FromJs> Parameter for Rest<T> {
    given_whole!();

    fn take(call: &mut Call<'_>) -> Attempt<Option<Self>> {
        let rest = (call.next..call.args.len()).map(|_| call.next_argument());
        Ok(Some(Self(rest.collect::<Attempt<_>>()?)))
    }
}

/// Calls a macro with each count of parameters, and a type name and an index for each of them.
macro_rules! for_each_arity {
    ($implement:ident) => {
        $implement!(0);
        $implement!(1, A 0);
        $implement!(2, A 0, B 1);
        $implement!(3, A 0, B 1, C 2);
        $implement!(4, A 0, B 1, C 2, D 3);
        $implement!(5, A 0, B 1, C 2, D 3, E 4);
        $implement!(6, A 0, B 1, C 2, D 3, E 4, F 5);
        $implement!(7, A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $implement!(8, A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
    };
}
pub(super) use for_each_arity;

/// A tuple of parameters.
pub(super) trait Parameters: Sized {
    const LENGTH: u32;

    type Kept;

    fn take_all(engine: &mut Engine, args: Args) -> Attempt<Self::Kept>;
}

/// Calls a closure with some leading arguments, and then with the parameters that were kept.
///
/// A closure has two bounds: one names its parameters, for inference, and the other lets them
/// borrow. Passing it through a function that has one bound says which is meant.
macro_rules! apply {
    ($body:expr, [$($lead:ident),*], $kept:ident $(, $name:ident $index:tt)*) => {{
        #[inline(always)]
        #[allow(non_snake_case, non_camel_case_types, clippy::too_many_arguments)]
        fn apply<Output, $($lead,)* $($name),*>(
            body: impl Fn($($lead,)* $($name),*) -> Output,
            $($lead: $lead,)*
            $($name: $name),*
        ) -> Output {
            body($($lead,)* $($name),*)
        }
        apply($body, $($lead,)* $($name::give(&mut $kept.$index)),*)
    }};
}
pub(super) use apply;

macro_rules! callbacks {
    ($count:literal $(, $name:ident $index:tt)*) => {
        impl<$($name: Parameter),*> Parameters for ($($name,)*) {
            const LENGTH: u32 = 0 $(+ $name::LENGTH)*;

            type Kept = ($($name::Kept,)*);

            #[inline]
            fn take_all(engine: &mut Engine, args: Args) -> Attempt<Self::Kept> {
                let _call = &mut Call::new(engine, args);
                Ok(($($name::take(_call)?,)*))
            }
        }

        #[doc(hidden)]
        impl<Body, Output, $($name: Parameter),*> Callback<fn($($name),*)> for Body
        where
            Body: Fn($($name),*) -> Output + Fn($($name::Given<'_>),*) -> Output + 'static,
        {
            type Output = Output;

            const LENGTH: u32 = <($($name,)*) as Parameters>::LENGTH;

            #[inline]
            fn invoke(&self, engine: &mut Engine, args: Args) -> Attempt<Output> {
                let _kept = &mut <($($name,)*)>::take_all(engine, args)?;
                Ok(apply!(self, [], _kept $(, $name $index)*))
            }
        }

        #[doc(hidden)]
        impl<Body, Output, $($name: Parameter),*> Callback<(WithContext, fn($($name),*))> for Body
        where
            Body: Fn(&mut Context, $($name),*) -> Output + 'static,
            Body: Fn(&mut Context, $($name::Given<'_>),*) -> Output,
        {
            type Output = Output;

            const LENGTH: u32 = <($($name,)*) as Parameters>::LENGTH;

            #[inline]
            fn invoke(&self, engine: &mut Engine, args: Args) -> Attempt<Output> {
                let _kept = &mut <($($name,)*)>::take_all(engine, args)?;
                Ok(lend(engine, |cx| apply!(self, [cx], _kept $(, $name $index)*)))
            }
        }
    };
}

for_each_arity!(callbacks);

/// What a host function does.
pub(super) trait Body: Fn(&mut Engine, Args) -> Attempt<Local> + 'static {}

impl<F: Fn(&mut Engine, Args) -> Attempt<Local> + 'static> Body for F {}

/// The state of the object that a host function captures. The body is dropped with it.
struct Stored<F>(Guarded<Rc<F>>);

impl<F: Body> State for Stored<F> {
    const NAME: &'static str = "Function";

    fn owned_bytes(&self) -> usize {
        size_of::<F>()
    }
}

fn run<F: Body>(engine: &mut Engine, args: Args) -> runtime::Result<Local> {
    let stored = args.captured(engine, 0).as_object().expect("the body was captured");
    let body = stored.state::<Stored<F>>(engine).0.get().clone();
    guard(engine, |engine| body(engine, args))
}

pub(super) fn new_native<F: Body>(
    engine: &Engine,
    name: &str,
    length: u32,
    body: F,
    is_constructor: bool,
) -> Attempt<Object> {
    let stored = engine.new_stateful(None, Stored(Guarded::new(Rc::new(body))), []);
    let (name, captures) = (engine.new_string(name)?, [stored.into()]);
    Ok(engine.new_named_function(name, length, run::<F>, &captures, is_constructor))
}

pub(super) fn new_function(
    engine: &Engine,
    name: &str,
    length: u32,
    body: impl Fn(&mut Engine, Args) -> Attempt<Local> + 'static,
) -> Attempt<Object> {
    new_native(engine, name, length, body, false)
}

pub(super) fn new_plain_function<F, Signature>(
    engine: &Engine,
    name: &str,
    callback: F,
) -> Attempt<Object>
where
    F: Callback<Signature, Output: IntoJs>,
{
    new_function(engine, name, F::LENGTH, move |engine, args| {
        callback.invoke(engine, args)?.into_local(engine)
    })
}
