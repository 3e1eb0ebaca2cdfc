//! Rust closures as the members of a class.

use super::callback::{self, Parameter, Parameters, WithContext, apply};
use super::exception::Attempt;
use super::instance::{borrow, borrow_mut};
use super::loan::lend;
use super::{Context, Engine, Instance, IntoJs, Result, tasks};
use crate::runtime::{Args, Local};
use std::cell::RefCell;

/// A closure that can be a member of a [`Class`](crate::Class): it takes `&T` or `&mut T`, and then
/// whatever a [`Callback`](crate::Callback) may. If a script calls back into an object that is
/// borrowed, it gets a `TypeError`.
#[diagnostic::on_unimplemented(
    note = "take `&T` or `&mut T`, then any `&mut Context`, then parameters that are `FromJs`"
)]
pub trait Method<T, Signature>: 'static {
    #[doc(hidden)]
    const LENGTH: u32;

    #[doc(hidden)]
    fn invoke(&self, this: &RefCell<Option<T>>, engine: &mut Engine, args: Args) -> Attempt<Local>;
}

/// A closure for [`Class::async_method`](crate::Class::async_method): it takes an [`Instance`] and
/// then up to eight [`Parameter`]s, and returns a future.
#[diagnostic::on_unimplemented(
    note = "take `Instance<T>`, then parameters that are `FromJs`, and return a future"
)]
pub trait AsyncMethod<T, Signature>: 'static {
    #[doc(hidden)]
    const LENGTH: u32;

    #[doc(hidden)]
    fn invoke(&self, this: Instance<T>, engine: &mut Engine, args: Args) -> Attempt<Local>;
}

/// Marks the signatures that start with `&T`.
pub struct Shared;
/// Marks the signatures that start with `&mut T`.
pub struct Exclusive;

macro_rules! methods {
    ($count:literal $(, $name:ident $index:tt)*) => {
        methods!(Shared, borrow, [&] $(, $name $index)*);
        methods!(Exclusive, borrow_mut, [&mut] $(, $name $index)*);

        #[doc(hidden)]
        impl<T, Body, Output, $($name: Parameter),*> AsyncMethod<T, fn($($name),*)> for Body
        where
            Body: Fn(Instance<T>, $($name),*) -> Output + 'static,
            Body: Fn(Instance<T>, $($name::Given<'_>),*) -> Output,
            Output: Future<Output: IntoJs> + 'static,
        {
            const LENGTH: u32 = <($($name,)*) as Parameters>::LENGTH;

            fn invoke(&self, this: Instance<T>, engine: &mut Engine, args: Args) -> Attempt<Local> {
                let _kept = &mut <($($name,)*)>::take_all(engine, args)?;
                let future = apply!(self, [this], _kept $(, $name $index)*);
                Ok(tasks::spawn(engine, future).into())
            }
        }
    };
    ($marker:ident, $borrow:ident, [$($reference:tt)*] $(, $name:ident $index:tt)*) => {
        #[doc(hidden)]
        impl<T, Body, Output, $($name: Parameter),*> Method<T, ($marker, fn($($name),*))> for Body
        where
            Body: Fn($($reference)* T, $($name),*) -> Output + 'static,
            Body: Fn($($reference)* T, $($name::Given<'_>),*) -> Output,
            Output: IntoJs,
        {
            const LENGTH: u32 = <($($name,)*) as Parameters>::LENGTH;

            #[inline]
            fn invoke(
                &self,
                this: &RefCell<Option<T>>,
                engine: &mut Engine,
                args: Args,
            ) -> Attempt<Local> {
                let _kept = &mut <($($name,)*)>::take_all(engine, args)?;
                let output = {
                    let this = $($reference)* *$borrow(this)?;
                    apply!(self, [this], _kept $(, $name $index)*)
                };
                output.into_local(engine)
            }
        }

        #[doc(hidden)]
        impl<T, Body, Output, $($name: Parameter),*>
            Method<T, ($marker, WithContext, fn($($name),*))> for Body
        where
            Body: Fn($($reference)* T, &mut Context, $($name),*) -> Output + 'static,
            Body: Fn($($reference)* T, &mut Context, $($name::Given<'_>),*) -> Output,
            Output: IntoJs,
        {
            const LENGTH: u32 = <($($name,)*) as Parameters>::LENGTH;

            #[inline]
            fn invoke(
                &self,
                this: &RefCell<Option<T>>,
                engine: &mut Engine,
                args: Args,
            ) -> Attempt<Local> {
                let _kept = &mut <($($name,)*)>::take_all(engine, args)?;
                let output = lend(engine, |cx| -> Result<Output> {
                    let this = $($reference)* *$borrow(this)?;
                    Ok(apply!(self, [this, cx], _kept $(, $name $index)*))
                });
                output?.into_local(engine)
            }
        }
    };
}

callback::for_each_arity!(methods);
