//! Arithmetic and bitwise operators, and joining strings.

use super::prelude::*;
use crate::base::{bigint, number};
use num_bigint::BigInt;

const MAX_SMALL_DIGITS: usize = 16;

pub trait Arithmetic {
    /// `None` if the result is not an int32.
    fn integers(left: i32, right: i32) -> Option<i32>;
    fn doubles(left: f64, right: f64) -> f64;
}

pub trait Bitwise {
    fn apply<'gc>(left: i32, right: i32) -> Value<'gc>;
}

macro_rules! arithmetic {
    ($($name:ident: $operator:tt, $integers:expr;)*) => {$(
        pub struct $name;

        impl Arithmetic for $name {
            #[inline(always)]
            fn integers(left: i32, right: i32) -> Option<i32> {
                $integers(left, right)
            }

            #[inline(always)]
            fn doubles(left: f64, right: f64) -> f64 {
                left $operator right
            }
        }
    )*};
}

arithmetic! {
    Add: +, i32::checked_add;
    Subtract: -, i32::checked_sub;
    // Zero times a negative number is -0.
    Multiply: *, |left: i32, right: i32| left.checked_mul(right).filter(|&product| product != 0 || (left | right) >= 0);
}

macro_rules! bitwise {
    ($($name:ident: |$left:ident, $right:ident| $result:expr;)*) => {$(
        pub struct $name;

        impl Bitwise for $name {
            #[inline(always)]
            fn apply<'gc>($left: i32, $right: i32) -> Value<'gc> {
                $result
            }
        }
    )*};
}

bitwise! {
    And: |left, right| Value::int(left & right);
    Or: |left, right| Value::int(left | right);
    Xor: |left, right| Value::int(left ^ right);
    ShiftLeft: |left, right| Value::int(left.wrapping_shl(right.cast_unsigned()));
    ShiftRight: |left, right| Value::int(left.wrapping_shr(right.cast_unsigned()));
    ShiftRightUnsigned: |left, right| left.cast_unsigned().wrapping_shr(right.cast_unsigned()).into();
}

#[inline(always)]
pub fn arithmetic<F: KnownForm, Operator: Arithmetic>(frame: &mut Frame<'_>) -> Step {
    let (left, right) = frame.operands::<F>();
    if let Some((left, right)) = left.both_ints(right) {
        if let Some(result) = Operator::integers(left, right) {
            return frame.write(Value::int(result));
        }
        std::hint::cold_path();
        frame.operation().note(Feedback::OVERFLOW);
        return frame.write(Value::computed_double(Operator::doubles(left.into(), right.into())));
    }
    std::hint::cold_path();
    let (Some(left), Some(right)) = (left.as_number(), right.as_number()) else {
        return slow!(binary_miss);
    };
    frame.operation().count_double();
    frame.write(Value::computed_double(Operator::doubles(left, right)))
}

#[inline(always)]
pub fn divide<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let operands = frame.operands::<F>();
    let (Some(left), Some(right)) = (operands.0.as_number(), operands.1.as_number()) else {
        return slow!(binary_miss);
    };
    if operands.0.both_ints(operands.1).is_none() {
        frame.operation().note(Feedback::DOUBLE);
        return frame.write(Value::computed_double(left / right));
    }
    // A whole quotient of integers is probably going to be used as one.
    let quotient = Value::number(left / right);
    if !quotient.is_int() {
        frame.operation().note(Feedback::OVERFLOW);
    }
    frame.write(quotient)
}

#[inline(always)]
pub fn remainder<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (left, right) = frame.operands::<F>();
    match left.both_ints(right) {
        Some((left @ 0.., right @ 1..)) => {
            frame.write(Value::int((left as u32 % right as u32) as i32))
        }
        _ => slow!(remainder_miss),
    }
}

pub fn remainder_miss(frame: Frame<'_>) -> Next<'_> {
    let (left, right) = frame.both();
    let (Some(left), Some(right)) = (left.as_number(), right.as_number()) else {
        return binary_miss(frame);
    };
    frame.operation().note(Feedback::DOUBLE);
    frame.finish(Value::number(number::remainder(left, right)))
}

/// A number's int32, unless it is so large that working that out takes a call.
#[inline(always)]
fn truncate(value: Value<'_>) -> Option<i32> {
    value.as_int().or_else(|| {
        let number = value.as_number().filter(|number| number.abs() < i64::MAX as f64)?;
        // SAFETY: the number is finite and in range.
        Some(unsafe { number.to_int_unchecked::<i64>() } as i32)
    })
}

#[inline(always)]
pub fn bitwise<F: KnownForm, Operator: Bitwise>(frame: &mut Frame<'_>) -> Step {
    let (left, right) = frame.operands::<F>();
    let (left, right) = match left.both_ints(right) {
        Some(integers) => integers,
        None => {
            std::hint::cold_path();
            let (Some(left), Some(right)) = (truncate(left), truncate(right)) else {
                return slow!(bitwise_miss);
            };
            frame.operation().note(Feedback::DOUBLE);
            (left, right)
        }
    };
    let result = Operator::apply(left, right);
    if !result.is_int() {
        frame.operation().note(Feedback::OVERFLOW);
    }
    frame.write(result)
}

/// Flags are often booleans, and reading past an array's end gives `undefined`.
pub fn loose_number(value: Value<'_>) -> Option<f64> {
    let truth = value.as_boolean().or((value == Value::NULL).then_some(false));
    value.as_number().or(truth.map(f64::from)).or(value.is_undefined().then_some(f64::NAN))
}

pub fn loosely_truncated(value: Value<'_>) -> Option<i32> {
    loose_number(value).map(number::to_int32)
}

/// Does arithmetic on what [`loose_number`] takes. An operation with one operand is given it twice.
fn loose_arithmetic<'gc>(frame: Frame<'gc>, operands: [Value<'gc>; 2]) -> Option<Value<'gc>> {
    let (operation, left, right) =
        (frame.operation(), loose_number(operands[0])?, loose_number(operands[1])?);
    let result = Value::number(match operation.opcode.get() {
        Opcode::Add => left + right,
        Opcode::Subtract => left - right,
        Opcode::Multiply => left * right,
        Opcode::Divide => left / right,
        Opcode::Remainder => number::remainder(left, right),
        Opcode::Increment => left + f64::from(operation.second.get().cast_signed()),
        Opcode::Negate => -left,
        Opcode::ToNumber => left,
        _ => return None,
    });
    let is_whole = |value: &Value<'gc>| value.is_int() || value.as_boolean().is_some();
    if !result.is_int() || !operands.iter().all(is_whole) {
        operation.note(Feedback::DOUBLE);
    }
    Some(result)
}

fn bitwise_miss(frame: Frame<'_>) -> Next<'_> {
    let (left, right) = frame.both();
    let (Some(left), Some(right)) = (loosely_truncated(left), loosely_truncated(right)) else {
        return binary_miss(frame);
    };
    frame.operation().note(Feedback::OTHER);
    frame.finish(match frame.operation().opcode.get() {
        Opcode::BitAnd => And::apply(left, right),
        Opcode::BitOr => Or::apply(left, right),
        Opcode::BitXor => Xor::apply(left, right),
        Opcode::ShiftLeft => ShiftLeft::apply(left, right),
        Opcode::ShiftRight => ShiftRight::apply(left, right),
        _ => ShiftRightUnsigned::apply(left, right),
    })
}

pub fn binary_miss(frame: Frame<'_>) -> Next<'_> {
    let (left, right) = frame.both();
    if frame.operation().opcode.get() == Opcode::Add
        && (left.as_string().is_some() || right.as_string().is_some())
    {
        frame.operation().specialize(Opcode::Concatenate);
        return concatenate(frame);
    }
    frame.operation().note(Feedback::OTHER);
    if let Some(result) = loose_arithmetic(frame, [left, right]) {
        return frame.finish(result);
    }
    frame.operation().note(Feedback::CALLED);
    let bigints = left.as_bigint().zip(right.as_bigint());
    match bigints.and_then(|(left, right)| {
        small_bigints(frame.operation().opcode.get(), left.number(), right.number())
    }) {
        Some(result) => frame.finish(frame.heap().new_bigint(result).into()),
        None => frame.ask(Task::Instruction(operator(frame)), &[left, right]).conclude(),
    }
}

/// The operation's instruction. The opcode usually tells, which is quicker than decoding it.
#[inline]
fn operator(frame: Frame<'_>) -> Instruction {
    match frame.operation().opcode.get() {
        Opcode::Add => Instruction::Add,
        Opcode::Subtract => Instruction::Subtract,
        Opcode::Multiply => Instruction::Multiply,
        Opcode::Divide => Instruction::Divide,
        Opcode::ShiftLeft => Instruction::ShiftLeft,
        Opcode::ShiftRight => Instruction::ShiftRight,
        Opcode::ToString => Instruction::ToString,
        _ => frame.instruction(),
    }
}

/// Whether arithmetic on a BigInt is sure to stay within the limits.
#[inline]
pub(super) fn is_small(number: &BigInt) -> bool {
    number.iter_u64_digits().len() <= MAX_SMALL_DIGITS
}

#[inline]
fn small_bigints(opcode: Opcode, left: &BigInt, right: &BigInt) -> Option<BigInt> {
    if !is_small(left) || !is_small(right) {
        return None;
    }
    match opcode {
        Opcode::Add => Some(left + right),
        Opcode::Subtract => Some(left - right),
        Opcode::Multiply => Some(left * right),
        Opcode::BitAnd => Some(left & right),
        Opcode::BitOr => Some(left | right),
        Opcode::BitXor => Some(left ^ right),
        Opcode::ShiftLeft => Some(left << u8::try_from(right).ok()?),
        Opcode::ShiftRight => Some(left >> u16::try_from(right).ok()?),
        Opcode::Divide => bigint::divide(left, right).ok(),
        Opcode::Remainder => bigint::remainder(left, right).ok(),
        _ => None,
    }
}

/// `+` of two numbers, or of a string and a primitive.
#[inline]
pub fn add_primitives<'gc>(
    heap: &Heap<'gc>,
    left: Value<'gc>,
    right: Value<'gc>,
) -> Option<Value<'gc>> {
    let (left, right) = match (left.as_string(), right.as_string()) {
        (Some(left), Some(right)) => (left, right),
        (Some(left), None) => (left, heap.primitive_to_string(right)?),
        (None, Some(right)) => (heap.primitive_to_string(left)?, right),
        (None, None) => return Some(Value::number(loose_number(left)? + loose_number(right)?)),
    };
    heap.concatenate(left, right).map(Value::from)
}

pub fn concatenate(frame: Frame<'_>) -> Next<'_> {
    let (left, right) = frame.both();
    frame.perform(&[left, right]).unless(add_primitives(frame.heap(), left, right))
}

pub fn to_string(frame: Frame<'_>) -> Next<'_> {
    match frame.heap().primitive_to_string(frame.only()) {
        Some(string) => frame.finish(string.into()),
        None => unary_miss(frame),
    }
}

#[inline(always)]
pub fn increment<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (value, amount) = (frame.first::<F>(), frame.operation().second.get().cast_signed());
    if let Some(result) = value.as_int().and_then(|value| value.checked_add(amount)) {
        return frame.write(Value::int(result));
    }
    with_double(frame, value, |number| number + f64::from(amount))
}

#[inline(always)]
pub fn negate<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let value = frame.first::<F>();
    if let Some(result) = value.as_int().filter(|&value| value != 0).and_then(i32::checked_neg) {
        return frame.write(Value::int(result));
    }
    with_double(frame, value, |number| -number)
}

#[inline(always)]
pub fn to_number<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let value = frame.first::<F>();
    if value.is_int() { frame.write(value) } else { with_double(frame, value, |number| number) }
}

#[inline(always)]
fn with_double<'gc>(
    frame: &mut Frame<'gc>,
    value: Value<'gc>,
    operate: impl FnOnce(f64) -> f64,
) -> Step {
    std::hint::cold_path();
    let Some(number) = value.as_number() else { return slow!(unary_miss) };
    frame.operation().count_double();
    frame.write(Value::computed_double(operate(number)))
}

#[inline(always)]
pub fn bit_not<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let value = frame.first::<F>();
    if !value.is_int() {
        frame.operation().note(Feedback::DOUBLE);
    }
    match truncate(value) {
        Some(integer) => frame.write(Value::int(!integer)),
        None => slow!(unary_miss),
    }
}

pub fn unary_miss(frame: Frame<'_>) -> Next<'_> {
    let operation = frame.operation();
    operation.note(Feedback::OTHER);
    if let Some(result) = loose_arithmetic(frame, [frame.only(); 2]) {
        return frame.finish(result);
    }
    operation.note(Feedback::CALLED);
    if let Some(bigint) = frame.only().as_bigint().filter(|bigint| is_small(bigint.number())) {
        let result = match operation.opcode.get() {
            Opcode::Increment => Some(bigint.number() + operation.second.get().cast_signed()),
            Opcode::Negate => Some(-bigint.number()),
            _ => None,
        };
        if let Some(result) = result {
            return frame.finish(frame.heap().new_bigint(result).into());
        }
    }
    frame.ask(Task::Instruction(operator(frame)), &[frame.only()]).conclude()
}
