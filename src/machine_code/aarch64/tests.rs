//! Checks encodings on any processor. The expected words are what GNU `as` gives for the text.

use super::Assembler;
use super::STACK;
use crate::machine_code::Condition::*;
use crate::machine_code::Operator::*;
use crate::machine_code::Size::*;
use crate::machine_code::{Bits, FloatFunction, FloatOperator, FloatRegister, Label, Register};

const A: Register = Register(1);
const B: Register = Register(2);
const C: Register = Register(3);
const X: FloatRegister = FloatRegister(1);
const Y: FloatRegister = FloatRegister(17);

/// `write` is given a label at the start of its code.
#[track_caller]
fn check(text: &str, expected: &[u32], write: impl FnOnce(&mut Assembler, Label)) {
    let mut out = Assembler::default();
    let start = out.label();
    out.bind(start);
    write(&mut out, start);
    let words: Vec<_> =
        out.finish().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    assert!(words == expected, "{text}: got {words:08X?}");
}

#[test]
fn constants_take_the_shortest_form() {
    check("mov w1, #0x1234", &[0x5282_4681], |out, _| out.constant(A, 0x1234));
    check("mov x1, #-2", &[0x9280_0021], |out, _| out.constant(A, -2));
    check("mov w1, #0xffff1234", &[0x129D_B961], |out, _| out.constant(A, 0xFFFF_1234));
    check("mov x1, #0xff00ff00ff00ff", &[0xB200_9FE1], |out, _| {
        out.constant(A, 0x00FF_00FF_00FF_00FF)
    });
    check("mov x1, #5; movk x1, #0xfffe, lsl 48", &[0xD280_00A1, 0xF2FF_FFC1], |out, _| {
        out.constant(A, 0xFFFE << 48 | 5)
    });
    check(
        "ldr x1, .+8; udf 0; .quad 0x123456789abc",
        &[0x5800_0041, 0x0000_0000, 0x5678_9ABC, 0x0000_1234],
        |out, _| out.constant(A, 0x1234_5678_9ABC),
    );
    check("movi d1, #0", &[0x2F00_E401], |out, _| out.float_constant(X, 0.0));
    check("fmov d1, #-2.5", &[0x1E70_9001], |out, _| out.float_constant(X, -2.5));
    check(
        "ldr d1, .+8; udf 0; .double 32",
        &[0x5C00_0041, 0x0000_0000, 0x0000_0000, 0x4040_0000],
        |out, _| out.float_constant(X, 32.0),
    );
}

#[test]
fn arithmetic_is_encoded() {
    check("mov w1, w2", &[0x2A02_03E1], |out, _| out.copy(Bits32, A, B));
    check("mov x1, sp", &[0x9100_03E1], |out, _| out.copy(Bits64, A, STACK));
    check("sub x1, x2, #8", &[0xD100_2041], |out, _| out.operate(Add, Bits64, A, B, -8));
    check("add w1, w2, #5, lsl 12", &[0x1140_1441], |out, _| {
        out.operate(Add, Bits32, A, B, 0x5000)
    });
    check("sub x1, x2, x3", &[0xCB03_0041], |out, _| out.operate(Subtract, Bits64, A, B, C));
    check("mul w1, w2, w3", &[0x1B03_7C41], |out, _| out.operate(Multiply, Bits32, A, B, C));
    check("and w1, w2, #0xf000000f", &[0x1204_1C41], |out, _| {
        out.operate(And, Bits32, A, B, 0xF000_000F)
    });
    check("mov w16, #5; eor x1, x2, x16", &[0x5280_00B0, 0xCA10_0041], |out, _| {
        out.operate(Xor, Bits64, A, B, 5)
    });
    check("lsl w1, w2, #3", &[0x531D_7041], |out, _| out.operate(ShiftLeft, Bits32, A, B, 35));
    check("asr x1, x2, #35", &[0x9363_FC41], |out, _| out.operate(ShiftRight, Bits64, A, B, 35));
    check("lsr w1, w2, w3", &[0x1AC3_2441], |out, _| {
        out.operate(ShiftRightUnsigned, Bits32, A, B, C)
    });
    check("sdiv w16, w2, w3; msub w1, w16, w3, w2", &[0x1AC3_0C50, 0x1B03_8A01], |out, _| {
        out.remainder(Bits32, A, B, C)
    });
    check("sxtw x1, w2", &[0x9340_7C41], |out, _| out.extend_sign(A, B));
    check("clz w1, w2", &[0x5AC0_1041], |out, _| out.count_leading_zeros(A, B));
    check("cmp w2, w3; cset w1, lo", &[0x6B03_005F, 0x1A9F_27E1], |out, _| {
        out.set_if(A, Bits32, B, Below, C)
    });
    check("fdiv d1, d17, d1", &[0x1E61_1A21], |out, _| {
        out.operate_float(FloatOperator::Divide, X, Y, X)
    });
    check("frintm d1, d17", &[0x1E65_4221], |out, _| out.apply(FloatFunction::Floor, X, Y));
    check("scvtf d1, x2", &[0x9E62_0041], |out, _| out.float_from_integer(Bits64, X, B));
    check("fcvtzs w1, d17", &[0x1E78_0221], |out, _| out.truncate(Bits32, A, Y));
}

#[test]
fn addresses_are_encoded() {
    check("ldr x1, [x2, #32760]", &[0xF97F_FC41], |out, _| out.load(Bits64, A, B.at(32760)));
    check("mov w16, #32768; ldr x1, [x2, x16]", &[0x5290_0010, 0xF870_6841], |out, _| {
        out.load(Bits64, A, B.at(32768))
    });
    check("ldur w1, [x2, #-3]", &[0xB85F_D041], |out, _| out.load(Bits32, A, B.at(-3)));
    check("ldrsh w1, [x2, x3, lsl 1]", &[0x78E3_7841], |out, _| {
        out.load_signed(Bits16, A, B.indexed(C, Bits16))
    });
    check("add x16, x2, x3, lsl 3; ldrb w1, [x16, #1]", &[0x8B03_0C50, 0x3940_0601], |out, _| {
        out.load(Bits8, A, B.indexed(C, Bits64).plus(1))
    });
    check("str xzr, [sp, #8]", &[0xF900_07FF], |out, _| out.store(Bits64, STACK.at(8), 0));
    check("fcvt s31, d17; str s31, [x2, #4]", &[0x1E62_423F, 0xBD00_045F], |out, _| {
        out.store_float(Bits32, B.at(4), Y)
    });
    check("add x1, sp, x3, lsl 2", &[0x8B23_6BE1], |out, _| {
        out.address_of(A, STACK.indexed(C, Bits32))
    });
}

#[test]
fn branches_are_encoded() {
    check("b start", &[0x1400_0000], |out, start| out.jump(start));
    check("cbz x1, start", &[0xB400_0001], |out, start| out.branch(Bits64, A, Equal, 0, start));
    check("cmn w1, #1; b.lt start", &[0x3100_043F, 0x54FF_FFEB], |out, start| {
        out.branch(Bits32, A, Less, -1, start)
    });
    check("uxtb w17, w1; cbnz w17, start", &[0x5300_1C31, 0x35FF_FFF1], |out, start| {
        out.branch(Bits8, A, NotEqual, 0, start)
    });
    check("tst x1, x2; b.eq start", &[0xEA02_003F, 0x54FF_FFE0], |out, start| {
        out.branch_on_bits(Bits64, A, Bits::None, B, start)
    });
    check("fcmp d1, d17; b.hi start", &[0x1E71_2020, 0x54FF_FFE8], |out, start| {
        out.branch_float(X, LessOrEqual, Y, false, start)
    });
    check(
        "smull x17, w2, w3; cmp x17, w17, sxtw; mov w1, w17; b.ne start",
        &[0x9B23_7C51, 0xEB31_C23F, 0x2A11_03E1, 0x54FF_FFA1],
        |out, start| out.operate_checked(Multiply, A, B, C, start),
    );
    check(
        "fcvtzs x1, d17; cmp x1, #1; ccmn x1, #1, #1, vc; b.vs start",
        &[0x9E78_0221, 0xF100_043F, 0xBA41_7821, 0x54FF_FFA6],
        |out, start| out.truncate_checked(A, Y, start),
    );
    check("blr x1", &[0xD63F_0020], |out, _| out.call_register(A));
    check(
        "stp x1, x2, [sp, #-16]!; stp xzr, x30, [sp, #-16]!; sub sp, sp, #0",
        &[0xA9BF_0BE1, 0xA9BF_7BFF, 0xD100_03FF],
        |out, _| _ = out.enter_frame(&[A, B]),
    );
    check(
        "add sp, sp, #0; ldp x1, x30, [sp], #16; ret",
        &[0x9100_03FF, 0xA8C1_7BE1, 0xD65F_03C0],
        |out, _| _ = out.leave_frame(&[A]),
    );
}

#[test]
fn adjacent_words_are_moved_in_pairs() {
    check("stp x2, x1, [x3]", &[0xA900_0462], |out, _| {
        [(A, 8), (B, 0)].into_iter().for_each(|(from, at)| out.store(Bits64, C.at(at), from))
    });
    check("ldp x1, x2, [x2]", &[0xA940_0841], |out, _| {
        [(A, 0), (B, 8)].into_iter().for_each(|(to, at)| out.load(Bits64, to, B.at(at)))
    });
    check("ldr x2, [x2]; ldr x1, [x2, #8]", &[0xF940_0042, 0xF940_0441], |out, _| {
        [(B, 0), (A, 8)].into_iter().for_each(|(to, at)| out.load(Bits64, to, B.at(at)))
    });
    check("ldp d1, d17, [x2]", &[0x6D40_4441], |out, _| {
        [(X, 0), (Y, 8)].into_iter().for_each(|(to, at)| out.load_float(Bits64, to, B.at(at)))
    });
    check("str x1, [x3]; start: str x2, [x3, #8]", &[0xF900_0061, 0xF900_0462], |out, start| {
        out.store(Bits64, C.at(0), A);
        out.bind(start);
        out.store(Bits64, C.at(8), B);
    });
}

#[test]
fn a_bitwise_constant_is_held_only_if_it_is_a_pattern() {
    let mut seen = std::collections::HashSet::new();
    for period in [2, 4, 8, 16, 32, 64] {
        for (ones, rotation) in (1..period).flat_map(|ones| (0..period).map(move |by| (ones, by))) {
            let run = (1u64 << ones) - 1;
            let value = (0..64).step_by(period).fold(0, |all, at| all | run << at);
            let value = value.rotate_right(rotation as u32);
            let fields = super::immediates::logical(Bits64, value).expect("it is a pattern");
            assert_eq!(fields as usize >> 16 & 63, rotation);
            assert_eq!((fields as usize >> 10) % period, ones - 1);
            assert!(seen.insert(fields));
            assert_eq!(super::immediates::logical(Bits64, value ^ 0x15 << 20 ^ 1), None);
        }
    }
}
