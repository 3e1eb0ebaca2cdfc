//! Comparisons, as values and fused with jumps; `!` and `typeof`.

use super::prelude::*;
use crate::heap::{StringRef, Tag, encoding};
use crate::vm::Machine;
use crate::vm::operation::{Operation, Source};
use std::cmp::Ordering;
use std::marker::PhantomData;

pub trait Test {
    /// The answer, if it needs no call. `source` is where `right` came from.
    fn quickly<'gc>(
        left: Value<'gc>,
        right: Value<'gc>,
        source: Source,
        operation: &Operation,
    ) -> Option<bool>;
}

pub struct Not<T>(PhantomData<T>);

impl<T: Test> Test for Not<T> {
    #[inline(always)]
    fn quickly<'gc>(
        left: Value<'gc>,
        right: Value<'gc>,
        source: Source,
        operation: &Operation,
    ) -> Option<bool> {
        T::quickly(left, right, source, operation).map(|answer| !answer)
    }
}

macro_rules! orderings {
    ($($name:ident: $operator:tt;)*) => {$(
        pub struct $name;

        impl Test for $name {
            #[inline(always)]
            fn quickly<'gc>(left: Value<'gc>, right: Value<'gc>, _: Source, operation: &Operation) -> Option<bool> {
                if let Some((left, right)) = left.both_ints(right) {
                    return Some(left $operator right);
                }
                std::hint::cold_path();
                let answer = left.as_number()? $operator right.as_number()?;
                operation.note(Feedback::DOUBLE);
                Some(answer)
            }
        }
    )*};
}

orderings! {
    Less: <;
    LessOrEqual: <=;
    Greater: >;
    GreaterOrEqual: >=;
}

pub struct StrictEqual;

impl Test for StrictEqual {
    #[inline(always)]
    fn quickly<'gc>(
        left: Value<'gc>,
        right: Value<'gc>,
        source: Source,
        operation: &Operation,
    ) -> Option<bool> {
        if source == Source::Special || left.both_ints(right).is_some() {
            return Some(left == right);
        }
        if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
            operation.note(Feedback::DOUBLE);
            return Some(left == right);
        }
        operation.note(if left.has_tag(Tag::String) { Feedback::STRING } else { Feedback::OTHER });
        if left == right {
            return Some(true);
        }
        match (left.as_string(), right.as_string()) {
            (Some(left), Some(right))
                if left.len() == right.len() && !(left.is_atom() && right.is_atom()) =>
            {
                None
            }
            _ => (!left.has_tag(Tag::BigInt)).then_some(false),
        }
    }
}

/// Of values that are neither `null` nor `undefined`.
#[inline(always)]
fn are_of_one_type<'gc>(left: Value<'gc>, right: Value<'gc>) -> bool {
    let kind = |value: Value<'gc>| value.bits() & (encoding::NUMBER | encoding::TAG);
    (left.is_number() && right.is_number()) || (!left.is_number() && kind(left) == kind(right))
}

pub struct Equal;

impl Test for Equal {
    #[inline(always)]
    fn quickly<'gc>(
        left: Value<'gc>,
        right: Value<'gc>,
        source: Source,
        operation: &Operation,
    ) -> Option<bool> {
        if source != Source::Special && left.both_ints(right).is_some() {
            return Some(left == right);
        }
        if left.is_nullish() || right.is_nullish() {
            operation.note(Feedback::OTHER);
            Some(left.is_nullish() && right.is_nullish())
        } else if are_of_one_type(left, right) {
            StrictEqual::quickly(left, right, Source::Slot, operation)
        } else {
            None
        }
    }
}

#[inline(always)]
fn answer<F: KnownForm, T: Test>(frame: &Frame<'_>) -> Option<bool> {
    let (left, right) = frame.operands::<F>();
    T::quickly(left, right, F::of(frame.operation()).second(), frame.operation())
}

#[inline(always)]
pub fn test<F: KnownForm, T: Test>(frame: &mut Frame<'_>) -> Step {
    match answer::<F, T>(frame) {
        Some(answer) => frame.write(Value::boolean(answer)),
        None => slow!(compare_miss),
    }
}

#[inline(always)]
pub fn jump_if<F: KnownForm, T: Test>(frame: &mut Frame<'_>) -> Step {
    match answer::<F, T>(frame) {
        Some(answer) => frame.branch(answer),
        None => slow!(compare_miss),
    }
}

/// What a comparing opcode does.
#[derive(Clone, Copy)]
pub struct Comparison {
    /// One of the six positive comparisons.
    pub test: Instruction,
    pub is_negated: bool,
    pub jumps: bool,
}

/// Each comparison, with its opcodes for a value, a negated value, a jump and a negated jump.
pub const COMPARISONS: [(Instruction, [Option<Opcode>; 4]); 6] = {
    use Opcode::*;
    [
        (
            Instruction::StrictEqual,
            [
                Some(StrictEqual),
                Some(StrictNotEqual),
                Some(JumpIfStrictEqual),
                Some(JumpUnlessStrictEqual),
            ],
        ),
        (
            Instruction::Equal,
            [Some(Equal), Some(NotEqual), Some(JumpIfEqual), Some(JumpUnlessEqual)],
        ),
        (Instruction::Less, [Some(Less), None, Some(JumpIfLess), Some(JumpUnlessLess)]),
        (
            Instruction::LessOrEqual,
            [Some(LessOrEqual), None, Some(JumpIfLessOrEqual), Some(JumpUnlessLessOrEqual)],
        ),
        (Instruction::Greater, [Some(Greater), None, Some(JumpIfGreater), Some(JumpUnlessGreater)]),
        (
            Instruction::GreaterOrEqual,
            [
                Some(GreaterOrEqual),
                None,
                Some(JumpIfGreaterOrEqual),
                Some(JumpUnlessGreaterOrEqual),
            ],
        ),
    ]
};

impl Comparison {
    #[inline]
    pub fn of(opcode: Opcode) -> Option<Self> {
        COMPARISONS.iter().find_map(|&(test, opcodes)| {
            let position = opcodes.iter().position(|&candidate| candidate == Some(opcode))?;
            Some(Self { test, is_negated: position & 1 == 1, jumps: position >= 2 })
        })
    }

    pub fn opcode(self) -> Option<Opcode> {
        let (_, opcodes) = COMPARISONS.iter().find(|(test, _)| *test == self.test)?;
        opcodes[usize::from(self.is_negated) + 2 * usize::from(self.jumps)]
    }
}

/// `==`, unless it takes a conversion.
#[inline]
pub fn loosely_equal<'gc>(heap: &Heap<'gc>, left: Value<'gc>, right: Value<'gc>) -> Option<bool> {
    if left.is_nullish() || right.is_nullish() {
        return Some(left.is_nullish() && right.is_nullish());
    }
    are_of_one_type(left, right).then(|| left.strict_equals(right, heap))
}

#[inline]
pub fn order_of<'gc>(heap: &Heap<'gc>, left: StringRef<'gc>, right: StringRef<'gc>) -> Ordering {
    left.scanned_text(heap).cmp(&right.text(heap))
}

/// Hands on the answer of the operation's comparison, before any negation.
#[inline]
pub fn compare_fully(frame: Frame<'_>, rest: impl Rest) -> Next<'_> {
    let (heap, (left, right)) = (frame.heap(), frame.both());
    let test = Comparison::of(frame.operation().opcode.get()).expect("it compares").test;
    let strings = left.as_string().zip(right.as_string());
    frame.operation().note(if strings.is_some() { Feedback::STRING } else { Feedback::OTHER });
    if test == Instruction::StrictEqual || (strings.is_some() && test == Instruction::Equal) {
        return rest(frame, Some(Value::boolean(left.strict_equals(right, heap))));
    }
    let of_bigints = || {
        let (left, right) = (left.as_bigint()?.number(), right.as_bigint()?.number());
        (test != Instruction::Equal && super::arithmetic::is_small(left)).then(|| left.cmp(right))
    };
    let answer = match (
        strings.map(|(left, right)| order_of(heap, left, right)).or_else(of_bigints),
        test,
    ) {
        (Some(order), Instruction::Less) => order.is_lt(),
        (Some(order), Instruction::LessOrEqual) => order.is_le(),
        (Some(order), Instruction::Greater) => order.is_gt(),
        (Some(order), _) => order.is_ge(),
        (None, _) => return frame.ask(Task::Instruction(test), &[left, right]).then(rest),
    };
    rest(frame, Some(Value::boolean(answer)))
}

fn compare_miss(frame: Frame<'_>) -> Next<'_> {
    compare_fully(frame, |frame, outcome| {
        let comparison = Comparison::of(frame.operation().opcode.get()).expect("it compares");
        match outcome.map(|answer| (answer == Value::TRUE) != comparison.is_negated) {
            Some(answer) if comparison.jumps => frame.follow(|frame| frame.branch(answer)),
            Some(answer) => frame.finish(Value::boolean(answer)),
            None => frame.unwind(),
        }
    })
}

/// Whether a value is truthy, unless it is a BigInt.
#[inline(always)]
pub fn truthiness(value: Value<'_>) -> Option<bool> {
    if let Some(truth) = value.as_boolean() {
        Some(truth)
    } else if value.is_object() {
        Some(true)
    } else if value.is_nullish() {
        Some(false)
    } else if let Some(integer) = value.as_int() {
        Some(integer != 0)
    } else if let Some(string) = value.as_string() {
        Some(!string.is_empty())
    } else {
        value.as_number().map(|number| number.abs() > 0.0)
    }
}

#[inline(always)]
pub fn not<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    match truthiness(frame.first::<F>()) {
        Some(truth) => frame.write(Value::boolean(!truth)),
        None => slow!(|frame: Frame<'gc>| frame.finish(Value::boolean(!frame.only().to_boolean()))),
    }
}

#[inline(always)]
pub fn type_of<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    frame.write(type_name(frame.machine, frame.first::<F>()))
}

#[inline(always)]
pub fn type_name<'gc>(machine: &Machine<'gc>, value: Value<'gc>) -> Value<'gc> {
    let [object, function, string, undefined, symbol, bigint, number, boolean] =
        &machine.type_names;
    let name = match value.as_object() {
        Some(callable) if callable.is_callable() => function,
        Some(_) => object,
        None if value.has_tag(Tag::String) => string,
        None if value.is_number() => number,
        None if value.is_undefined() => undefined,
        None if value.is_nullish() => object,
        None if value.has_tag(Tag::Immediate) => boolean,
        None if value.has_tag(Tag::Symbol) => symbol,
        None => bigint,
    };
    *name
}
