//! `Iterator`

use crate::runtime::*;

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[symbol_method(WellKnown::Iterator, 0, |cx, args| Ok(args.this(cx)))]);

/// The `this` of one of a builtin iterator's methods, which must have this state.
#[inline]
pub fn receiver<S: State>(cx: &Context, this: Local, method: &str) -> Result<Object> {
    this.as_stateful::<S>(cx).ok_or_else(|| {
        let (class, receiver) = (S::NAME, cx.describe(this));
        cx.type_error(format!(
            "Method {class}.prototype.{method} called on incompatible receiver {receiver}"
        ))
    })
}
