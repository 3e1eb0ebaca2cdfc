//! Operators on values of any type: <https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator>

use crate::base::{bigint, number};
use crate::bytecode::Instruction::{self, *};
use crate::heap::Unpacked;
use crate::runtime::{Context, Hint, Local, Numeric, Result};
use num_bigint::BigInt;
use std::cmp::Ordering;

pub(super) fn arithmetic(
    cx: &mut Context,
    operator: Instruction,
    mut left: Local,
    mut right: Local,
) -> Result<Local> {
    if operator == Add {
        (left, right) =
            (left.to_primitive(cx, Hint::Default)?, right.to_primitive(cx, Hint::Default)?);
        if left.as_string().is_some() || right.as_string().is_some() {
            let (left, right) = (left.to_string(cx)?, right.to_string(cx)?);
            return cx.concatenate(left, right).map(Local::from);
        }
    }
    match (left.to_numeric(cx)?, right.to_numeric(cx)?) {
        (Numeric::Number(left), Numeric::Number(right)) => Ok(on_numbers(operator, left, right)),
        (Numeric::BigInt(left), Numeric::BigInt(right)) => {
            cx.prepare_for_arithmetic(operator, left, right)?;
            on_bigints(cx, operator, left.number(cx), right.number(cx))
        }
        _ => Err(cx.type_error("Cannot mix BigInt and other types, use explicit conversions")),
    }
}

fn on_numbers(operator: Instruction, left: f64, right: f64) -> Local {
    let (bits, count) = (number::to_int32(left), number::to_uint32(right));
    match operator {
        Add => (left + right).into(),
        Subtract => (left - right).into(),
        Multiply => (left * right).into(),
        Divide => (left / right).into(),
        Remainder => number::remainder(left, right).into(),
        Exponentiate => number::exponentiate(left, right).into(),
        BitAnd => (bits & count.cast_signed()).into(),
        BitOr => (bits | count.cast_signed()).into(),
        BitXor => (bits ^ count.cast_signed()).into(),
        ShiftLeft => bits.wrapping_shl(count).into(),
        ShiftRight => bits.wrapping_shr(count).into(),
        _ => bits.cast_unsigned().wrapping_shr(count).into(),
    }
}

fn on_bigints(cx: &Context, operator: Instruction, left: &BigInt, right: &BigInt) -> Result<Local> {
    let result = match operator {
        Add => bigint::add(left, right),
        Subtract => bigint::subtract(left, right),
        Multiply => bigint::multiply(left, right),
        Divide => bigint::divide(left, right),
        Remainder => bigint::remainder(left, right),
        Exponentiate => bigint::exponentiate(left, right),
        BitAnd => Ok(left & right),
        BitOr => Ok(left | right),
        BitXor => Ok(left ^ right),
        ShiftLeft => bigint::shift_left(left, right),
        ShiftRight => bigint::shift_right(left, right),
        _ => return Err(cx.type_error("BigInts have no unsigned right shift, use >> instead")),
    };
    let result = result.map_err(|error| cx.range_error(error.to_string()))?;
    cx.work(left.iter_u64_digits().len().max(result.iter_u64_digits().len()))?;
    Ok(cx.new_bigint(result).into())
}

pub(super) fn unary(cx: &mut Context, operator: Instruction, value: Local) -> Result<Local> {
    let amount = if operator == Increment { 1 } else { -1 };
    match (operator, value.to_numeric(cx)?) {
        (Negate, Numeric::Number(number)) => Ok((-number).into()),
        (BitNot, Numeric::Number(number)) => Ok((!number::to_int32(number)).into()),
        (_, Numeric::Number(number)) => Ok((number + f64::from(amount)).into()),
        (Negate, Numeric::BigInt(number)) => Ok(cx.new_bigint(-number.number(cx)).into()),
        (BitNot, Numeric::BigInt(number)) => {
            on_bigints(cx, Subtract, &(-1).into(), number.number(cx))
        }
        (_, Numeric::BigInt(number)) => on_bigints(cx, Add, number.number(cx), &amount.into()),
    }
}

/// <https://tc39.es/ecma262/#sec-islessthan>
pub(super) fn order(
    cx: &mut Context,
    operator: Instruction,
    left: Local,
    right: Local,
) -> Result<bool> {
    let (left, right) =
        (left.to_primitive(cx, Hint::Number)?, right.to_primitive(cx, Hint::Number)?);
    Ok(compare_primitives(cx, left, right)?.is_some_and(|ordering| match operator {
        Less => ordering.is_lt(),
        LessOrEqual => ordering.is_le(),
        Greater => ordering.is_gt(),
        _ => ordering.is_ge(),
    }))
}

fn compare_primitives(cx: &mut Context, left: Local, right: Local) -> Result<Option<Ordering>> {
    let heap = cx.heap();
    match (left.inside(cx).unpack(), right.inside(cx).unpack()) {
        (Unpacked::String(left), Unpacked::String(right)) => {
            return Ok(Some(left.scanned_text(heap).cmp(&right.text(heap))));
        }
        (Unpacked::BigInt(left), Unpacked::String(right)) => {
            let (left, right) = (cx.root(left), cx.root(right));
            return Ok(cx.parse_bigint(right)?.map(|right| left.number(cx).cmp(&right)));
        }
        (Unpacked::String(_), Unpacked::BigInt(_)) => {
            return Ok(compare_primitives(cx, right, left)?.map(Ordering::reverse));
        }
        _ => {}
    }
    Ok(match (left.to_numeric(cx)?, right.to_numeric(cx)?) {
        (Numeric::Number(left), Numeric::Number(right)) => left.partial_cmp(&right),
        (Numeric::BigInt(left), Numeric::BigInt(right)) => {
            Some(left.number(cx).cmp(right.number(cx)))
        }
        (Numeric::BigInt(left), Numeric::Number(right)) => {
            bigint::compare_to_f64(left.number(cx), right)
        }
        (Numeric::Number(left), Numeric::BigInt(right)) => {
            bigint::compare_to_f64(right.number(cx), left).map(Ordering::reverse)
        }
    })
}

/// <https://tc39.es/ecma262/#sec-islooselyequal>
pub fn loosely_equal(cx: &mut Context, left: Local, right: Local) -> Result<bool> {
    let passes_for_nullish = |value: Local| {
        value.is_nullish()
            || value.as_object().is_some_and(|object| object.inside(cx).imitates_undefined())
    };
    if left.is_nullish() || right.is_nullish() {
        return Ok(passes_for_nullish(left) && passes_for_nullish(right));
    } else if left.is_object() && right.is_object() {
        return Ok(left.strict_equals(cx, right));
    } else if left.is_object() || right.is_object() {
        let (left, right) =
            (left.to_primitive(cx, Hint::Default)?, right.to_primitive(cx, Hint::Default)?);
        return loosely_equal(cx, left, right);
    } else if left.as_symbol().is_some() || right.as_symbol().is_some() {
        return Ok(left.strict_equals(cx, right));
    }
    Ok(compare_primitives(cx, left, right)? == Some(Ordering::Equal))
}
