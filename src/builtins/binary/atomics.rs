//! `Atomics`: <https://tc39.es/ecma262/#sec-atomics-object>

use super::{TypedArray, to_bits, to_size, wait};
use crate::heap::{Bytes, ElementKind};
use crate::runtime::*;

pub static OBJECT: Intrinsic = Intrinsic::object(&[
    method("load", 2, load),
    method("store", 3, store),
    method("add", 3, |cx, args| combine(cx, args, u64::wrapping_add)),
    method("sub", 3, |cx, args| combine(cx, args, u64::wrapping_sub)),
    method("and", 3, |cx, args| combine(cx, args, |old, operand| old & operand)),
    method("or", 3, |cx, args| combine(cx, args, |old, operand| old | operand)),
    method("xor", 3, |cx, args| combine(cx, args, |old, operand| old ^ operand)),
    method("exchange", 3, |cx, args| combine(cx, args, |_, operand| operand)),
    method("compareExchange", 4, compare_exchange),
    method("isLockFree", 1, is_lock_free),
    method("wait", 4, wait::wait),
    method("waitAsync", 4, wait::wait_async),
    method("notify", 3, wait::notify),
    method("pause", 0, pause),
    to_string_tag("Atomics"),
]);

/// The element that the first two arguments name.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) array: TypedArray,
    pub(super) index: usize,
}

impl Place {
    /// <https://tc39.es/ecma262/#sec-validateatomicaccess>
    ///
    /// `what` describes the arrays that `accepts` lets through.
    pub(super) fn read(
        cx: &mut Context,
        args: Args,
        what: &str,
        accepts: impl FnOnce(&Context, TypedArray) -> bool,
    ) -> Result<Self> {
        let given = args.get(cx, 0);
        let array = TypedArray::of(cx, given)
            .filter(|&array| accepts(cx, array))
            .ok_or_else(|| cx.type_error(format!("{} is not {what}.", cx.describe(given))))?;
        let length = array.checked_length(cx)?;
        let index = to_size(cx, args.get(cx, 1), "atomic access index")?;
        if index < length { Ok(Self { array, index }) } else { Err(invalid_index(cx)) }
    }

    fn of_integer(cx: &mut Context, args: Args) -> Result<Self> {
        Self::read(cx, args, "an integer typed array", |_, array| {
            !array.kind.is_float() && array.kind != ElementKind::Uint8Clamped
        })
    }

    /// <https://tc39.es/ecma262/#sec-revalidateatomicaccess>
    pub(super) fn bytes(self, cx: &Context) -> Result<Bytes<'_>> {
        let span = self.array.kind.span(self.index..self.index + 1);
        self.array.bytes(cx)?.try_slice(span).ok_or_else(|| invalid_index(cx))
    }

    /// Replaces the element if `change` gives new bits, and gives what it was.
    fn update(self, cx: &Context, change: impl Fn(u64) -> Option<u64> + Send) -> Result<Local> {
        let old = self.bytes(cx)?.update_atomically(change);
        Ok(cx.root(self.array.kind.decode(cx.heap(), old)))
    }
}

#[cold]
fn invalid_index(cx: &Context) -> Throw {
    cx.range_error("Invalid atomic access index")
}

/// <https://tc39.es/ecma262/#sec-atomics.load>
fn load(cx: &mut Context, args: Args) -> Result<Local> {
    Place::of_integer(cx, args)?.update(cx, |_| None)
}

/// <https://tc39.es/ecma262/#sec-atomics.store>
fn store(cx: &mut Context, args: Args) -> Result<Local> {
    let place = Place::of_integer(cx, args)?;
    let integer: Local = match place.array.kind.is_bigint() {
        true => args.get(cx, 2).to_bigint(cx)?.into(),
        false => args.get(cx, 2).to_integer_or_infinity(cx)?.into(),
    };
    let bits = to_bits(cx, place.array.kind, integer)?;
    place.bytes(cx)?.update_atomically(|_| Some(bits));
    Ok(integer)
}

/// <https://tc39.es/ecma262/#sec-atomicreadmodifywrite>
fn combine(cx: &mut Context, args: Args, operation: fn(u64, u64) -> u64) -> Result<Local> {
    let place = Place::of_integer(cx, args)?;
    let operand = to_bits(cx, place.array.kind, args.get(cx, 2))?;
    place.update(cx, |old| Some(operation(old, operand)))
}

/// <https://tc39.es/ecma262/#sec-atomics.compareexchange>
fn compare_exchange(cx: &mut Context, args: Args) -> Result<Local> {
    let place = Place::of_integer(cx, args)?;
    let expected = to_bits(cx, place.array.kind, args.get(cx, 2))?;
    let replacement = to_bits(cx, place.array.kind, args.get(cx, 3))?;
    place.update(cx, |old| (old == expected).then_some(replacement))
}

/// <https://tc39.es/ecma262/#sec-atomics.islockfree>
fn is_lock_free(cx: &mut Context, args: Args) -> Result<Local> {
    Ok([1.0, 2.0, 4.0, 8.0].contains(&args.get(cx, 0).to_integer_or_infinity(cx)?).into())
}

/// <https://tc39.es/proposal-atomics-microwait/#Atomics.pause>
fn pause(cx: &mut Context, args: Args) -> Result<Local> {
    let hint = args.get(cx, 0);
    if !hint.is_undefined() && !hint.as_number().is_some_and(|number| number.fract() == 0.0) {
        return Err(cx.type_error("Argument to Atomics.pause must be undefined or an integer"));
    }
    std::hint::spin_loop();
    Ok(Local::UNDEFINED)
}
