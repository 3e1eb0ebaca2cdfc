//! Runs instructions with every choice of registers, and compares them with Rust's arithmetic.

use super::Size::*;
use super::*;

/// Runs `body` as a function of two integers, which it finds in `left` and `right`.
fn run(
    [left, right]: [Register; 2],
    arguments: [i64; 2],
    body: impl FnOnce(&mut Assembler) -> Register,
) -> i64 {
    let mut out = Assembler::default();
    let entry = out.enter_frame(&CALLEE_SAVED);
    out.store(Bits64, STACK.at(0), ARGUMENTS[0]);
    out.store(Bits64, STACK.at(8), ARGUMENTS[1]);
    out.load(Bits64, left, STACK.at(0));
    out.load(Bits64, right, STACK.at(8));
    let result = body(&mut out);
    out.copy(Bits64, RESULT, result);
    let exit = out.leave_frame(&CALLEE_SAVED);
    [entry, exit].into_iter().for_each(|place| out.set_frame_size(place, 16));
    let placed = CodeSpace::default().place(&out.finish()).expect("memory can be executable");
    // SAFETY: the code is a whole function of this type.
    let function: extern "C" fn(i64, i64) -> i64 = unsafe { std::mem::transmute(placed.address()) };
    function(arguments[0], arguments[1])
}

#[test]
fn arithmetic_is_right_in_any_registers() {
    use Operator::*;
    let operators =
        [Add, Subtract, Multiply, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned];
    let mut random = fastrand::Rng::with_seed(1);
    let mut registers = [CALLER_SAVED.as_slice(), &CALLEE_SAVED].concat();
    for round in 0..2000 {
        random.shuffle(&mut registers);
        let operator = operators[round % operators.len()];
        let (left, right) = (random.i32(..), random.i32(..) >> random.u32(..32));
        let (sources, target) = ([registers[0], registers[1]], registers[random.usize(..3)]);
        let input = [sources[1].into(), Input::Constant(right.into()), STACK.at(8).into()];
        let arguments = [left, right].map(|value| i64::from(value as u32));
        let result = run(sources, arguments, |out| {
            out.operate(operator, Bits32, target, sources[0], input[random.usize(..3)]);
            target
        });
        assert_eq!(
            result,
            i64::from(operator.apply(left, right) as u32),
            "{left} {operator:?} {right}"
        );
    }
}

#[test]
fn float_comparisons_treat_nan_as_unordered() {
    use Condition::*;
    let [first, second] = FLOAT_ARGUMENTS;
    let sources = [CALLER_SAVED[0], CALLER_SAVED[1]];
    for (left, right) in [(1.0, 2.0), (2.0, 1.0), (0.0, -0.0), (f64::NAN, 1.0), (1.0, f64::NAN)] {
        let answers = [
            (Equal, left == right),
            (NotEqual, left != right),
            (Less, left < right),
            (LessOrEqual, left <= right),
            (Greater, left > right),
            (GreaterOrEqual, left >= right),
        ];
        for ((condition, answer), wanted) in answers.iter().flat_map(|it| [(it, true), (it, false)])
        {
            let arguments = [left, right].map(|value: f64| value.to_bits().cast_signed());
            let has_jumped = run(sources, arguments, |out| {
                let taken = out.label();
                out.float_from_bits(first, sources[0]);
                out.float_from_bits(second, sources[1]);
                out.constant(RESULT, 1);
                out.branch_float(first, *condition, second, wanted, taken);
                out.constant(RESULT, 0);
                out.bind(taken);
                RESULT
            });
            assert_eq!(has_jumped == 1, *answer == wanted, "{left} {condition:?} {right}");
        }
    }
}
