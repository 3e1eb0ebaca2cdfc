//! Runs instructions with every choice of registers, and compares them with Rust's arithmetic.

use super::Size::*;
use super::*;

const SOURCES: [Register; 2] = [CALLER_SAVED[0], CALLER_SAVED[1]];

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
    unsafe {
        let function: entry_type!(fn(i64, i64) -> i64) = std::mem::transmute(placed.address());
        function(arguments[0], arguments[1])
    }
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
        let input = any_input(&mut random, sources[1], right.into());
        let arguments = [left, right].map(|value| i64::from(value as u32));
        let result = run(sources, arguments, |out| {
            out.operate(operator, Bits32, target, sources[0], input);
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
            let has_jumped = jumps(arguments, |out, taken| {
                out.float_from_bits(first, SOURCES[0]);
                out.float_from_bits(second, SOURCES[1]);
                out.branch_float(first, *condition, second, wanted, taken);
            });
            assert_eq!(has_jumped, *answer == wanted, "{left} {condition:?} {right}");
        }
    }
}

/// Often one at the edge of what some instruction can hold.
fn any_integer(random: &mut fastrand::Rng) -> i64 {
    let run = (u64::MAX >> random.u32(..64)).rotate_left(random.u32(..64)).cast_signed();
    let sparse = i64::from(random.i16(..)) << (random.u32(..16) * 4);
    [random.i64(..) >> random.u32(..64), run, sparse, random.i64(-2..3)][random.usize(..4)]
}

/// Each way to give the second argument of [`run`] to an instruction.
fn any_input(random: &mut fastrand::Rng, register: Register, value: i64) -> Input {
    [register.into(), value.into(), STACK.at(8).into()][random.usize(..3)]
}

/// Whether the branch that `body` writes is taken.
fn jumps(arguments: [i64; 2], body: impl FnOnce(&mut Assembler, Label)) -> bool {
    1 == run(SOURCES, arguments, |out| {
        let taken = out.label();
        out.constant(RESULT, 1);
        body(out, taken);
        out.constant(RESULT, 0);
        out.bind(taken);
        RESULT
    })
}

#[test]
fn wide_arithmetic_takes_any_constant() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let (left, right) = (any_integer(&mut random), any_integer(&mut random));
        for (operator, answer) in [
            (Operator::Add, left.wrapping_add(right)),
            (Operator::Subtract, left.wrapping_sub(right)),
            (Operator::Multiply, left.wrapping_mul(right)),
            (Operator::And, left & right),
            (Operator::Or, left | right),
            (Operator::ShiftLeft, left.wrapping_shl(right as u32)),
            (Operator::ShiftRight, left.wrapping_shr(right as u32)),
        ] {
            let result = run(SOURCES, [left, 0], |out| {
                out.operate(operator, Bits64, RESULT, SOURCES[0], right);
                RESULT
            });
            assert_eq!(result, answer, "{left} {operator:?} {right}");
        }
    }
}

#[test]
fn branches_look_only_at_the_bits_of_their_size() {
    use Condition::*;
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..2000 {
        let size = [Bits8, Bits16, Bits32, Bits64][round % 4];
        let condition = [Equal, Less, Greater, Below, Above][round % 5].being(random.bool());
        let arguments = [(); 2].map(|()| any_integer(&mut random));
        let [left, right] = arguments.map(|value| value << (64 - (8 << size as u32)));
        let first = if random.bool() { Input::from(SOURCES[0]) } else { STACK.at(0).into() };
        let second = any_input(&mut random, SOURCES[1], arguments[1]);
        let holds = jumps(arguments, |out, to| out.branch(size, first, condition, second, to));
        assert_eq!(holds, condition.holds_of(left, right), "{arguments:?} {size:?} {condition:?}");
        let meet =
            jumps(arguments, |out, to| out.branch_on_bits(size, first, Bits::Any, second, to));
        assert_eq!(meet, left & right != 0, "{arguments:?} {size:?}");
    }
}

#[test]
fn overflow_is_noticed() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..500 {
        let [left, right] = [(); 2].map(|()| any_integer(&mut random) as i32);
        let input = any_input(&mut random, SOURCES[1], right.into());
        for (operator, answer) in [
            (Operator::Add, left.checked_add(right)),
            (Operator::Subtract, left.checked_sub(right)),
            (Operator::Multiply, left.checked_mul(right)),
        ] {
            let overflows = jumps([left, right].map(i64::from), |out, to| {
                out.operate_checked(operator, SOURCES[0], SOURCES[0], input, to);
            });
            assert_eq!(overflows, answer.is_none(), "{left} {operator:?} {right}");
        }
    }
    for (number, fits) in [(9e18, true), (-9e18, true), (1e19, false), (f64::NEG_INFINITY, false)] {
        let is_unfit = jumps([0, 0], |out, to| {
            out.float_constant(FLOAT_TEMPORARY, number);
            out.truncate_checked(SOURCES[0], FLOAT_TEMPORARY, to);
        });
        assert_eq!(is_unfit, !fits, "{number}");
    }
}

#[test]
fn any_address_can_be_read_and_written() {
    let mut random = fastrand::Rng::with_seed(5);
    let sizes = [Bits8, Bits16, Bits32, Bits64];
    for round in 0..1600 {
        let (size, scale) = (sizes[round % 4], sizes[round / 4 % 4]);
        let (offset, index) = (any_integer(&mut random) as i32 / 2, random.i64(-3..4));
        let [base, second] = SOURCES;
        let address =
            if index == 0 { base.at(0) } else { base.indexed(second, scale) }.plus(offset);
        let (value, mut word) = (any_integer(&mut random), 0i64);
        let place = (&raw mut word).expose_provenance() as i64;
        let arguments = [place - i64::from(offset) - (index << scale as u32), index];
        let loaded = run(SOURCES, arguments, |out| {
            out.store(size, address, value);
            out.add_to_memory(size, address, 1);
            out.load(size, RESULT, address);
            RESULT
        });
        let expected =
            value.wrapping_add(1) & (u64::MAX >> (64 - (8 << size as u32))).cast_signed();
        assert_eq!([word, loaded], [expected; 2], "{size:?} {address:?}");
        let found = run(SOURCES, arguments, |out| {
            out.address_of(second, address);
            second
        });
        assert_eq!(found, place, "{address:?}");
    }
}

#[test]
fn branches_tables_and_constants_work_across_megabytes_of_code() {
    const STEPS: i64 = 150_000;
    const STRIDE: i64 = 0x0123_4567_89AB;
    let [rounds, total] = SOURCES;
    let result = run(SOURCES, [3, 0], |out| {
        let [again, body, back, done] = [(); 4].map(|()| out.label());
        out.bind(again);
        out.branch(Bits64, rounds, Condition::Equal, 0, done);
        out.copy(Bits64, TEMPORARY, rounds);
        out.jump_through_table(TEMPORARY, &vec![body; 300_000]);
        out.bind(body);
        for step in 0..STEPS {
            out.operate(Operator::Add, Bits64, total, total, STRIDE + step);
        }
        out.operate(Operator::Subtract, Bits64, rounds, rounds, 1);
        out.branch(Bits64, rounds, Condition::GreaterOrEqual, 0, back);
        out.alias(back, again);
        out.trap();
        out.bind(done);
        total
    });
    assert_eq!(result, (0..STEPS).map(|step| STRIDE + step).sum::<i64>() * 3);
}
