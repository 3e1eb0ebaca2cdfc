//! Results that cross threads, and work that is written once for both of its forms.

use super::{begin, pool};
use crate::host::errors;
use crate::runtime::*;

/// What another thread can hand to a script.
pub trait Reply: Send + 'static {
    fn into_value(self, cx: &mut Context) -> Result<Local>;
}

macro_rules! plain_replies {
    ($($plain:ty),*) => {$(
        impl Reply for $plain {
            fn into_value(self, _: &mut Context) -> Result<Local> {
                Ok(self.into())
            }
        }
    )*};
}

plain_replies!(bool, i32, u32, u64, usize, f64);

impl Reply for () {
    fn into_value(self, _: &mut Context) -> Result<Local> {
        Ok(Local::UNDEFINED)
    }
}

impl Reply for String {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        cx.new_string(self).map(Local::from)
    }
}

/// Bytes become a `Buffer`.
impl Reply for Box<[u8]> {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        cx.reserve(self.len())?;
        crate::host::node::buffer::adopt(cx, self.into_vec())
    }
}

impl<T: Reply> Reply for Option<T> {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        self.map_or(Ok(Local::UNDEFINED), |reply| reply.into_value(cx))
    }
}

/// An error is thrown.
impl<T: Reply, E: Reply> Reply for std::result::Result<T, E> {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        match self {
            Ok(reply) => reply.into_value(cx),
            Err(error) => {
                let error = error.into_value(cx)?;
                Err(cx.throw(error))
            }
        }
    }
}

impl<T: Reply> Reply for Vec<T> {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        let list = List::new(cx);
        for reply in self {
            cx.scope(|cx| reply.into_value(cx).and_then(|value| list.push(cx, value)))?;
        }
        Ok(list.into())
    }
}

macro_rules! tuple_replies {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Reply),*> Reply for ($($part,)*) {
            fn into_value(self, cx: &mut Context) -> Result<Local> {
                let parts = [$(self.$index.into_value(cx)?),*];
                Ok(cx.new_array(&parts).into())
            }
        }
    )*};
}

tuple_replies!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// Does work that may block. If the first argument is a callback, the pool does it and that is
/// told. Given `undefined` it is done here and now. `null` stands for a callback that is missing.
pub fn perform<R: Reply>(
    cx: &mut Context,
    args: Args,
    work: impl FnOnce() -> R + Send + 'static,
) -> Result<Local> {
    perform_holding(cx, args, 0, work)
}

/// [`perform`], for work that holds some bytes, which count toward the memory limit.
pub fn perform_holding<R: Reply>(
    cx: &mut Context,
    args: Args,
    bytes: usize,
    work: impl FnOnce() -> R + Send + 'static,
) -> Result<Local> {
    let Some(callback) = args.get(cx, 0).defined() else {
        let reply = work();
        // The work may have given up because the time limit passed.
        cx.check_limits()?;
        return reply.into_value(cx);
    };
    let callback = if callback.is_null() { Local::UNDEFINED } else { callback };
    let callback = errors::require_function(cx, "cb", callback)?;
    let ticket = begin(cx, callback.into(), bytes);
    pool::run(Box::new(move || ticket.finish(work())));
    Ok(Local::UNDEFINED)
}
