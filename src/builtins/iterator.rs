//! `Iterator`

use crate::runtime::*;

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[symbol_method(WellKnown::Iterator, 0, |cx, args| Ok(args.this(cx)))]);
