//! Which constants an instruction can hold. Each function gives the bits to put in it.

use crate::machine_code::Size;

/// For adding and subtracting: twelve bits, which may be shifted by twelve.
pub(super) fn arithmetic(value: u64) -> Option<u32> {
    const SHIFTED: u32 = 1 << 22;
    match value {
        0..0x1000 => Some((value as u32) << 10),
        0x1000..0x100_0000 if value.is_multiple_of(0x1000) => {
            Some(SHIFTED | (value as u32 >> 12) << 10)
        }
        _ => None,
    }
}

/// For bitwise operations: a repeating pattern, which is one rotated run of ones.
pub(super) fn logical(size: Size, value: u64) -> Option<u32> {
    let value = if size == Size::Bits64 { value } else { value << 32 | value & 0xFFFF_FFFF };
    if value == 0 || value == u64::MAX {
        return None;
    }
    let run_start = (value & !value.rotate_left(1)).trailing_zeros();
    let upright = value.rotate_right(run_start);
    let ones = upright.trailing_ones();
    let period = (ones + (upright >> ones).trailing_zeros()).min(64);
    // This also refuses a period that is not a power of two, which would imply a shorter one.
    if value.rotate_right(period) != value {
        return None;
    }
    let rotation = run_start.wrapping_neg() % period;
    // The leading ones of this field give the period, and the rest the length of the run.
    let shape = (period * 2).wrapping_neg() & 63 | (ones - 1);
    Some(u32::from(period == 64) << 22 | rotation << 16 | shape << 10)
}

/// For a float: a sign, an exponent from -3 to 4, and four bits of fraction.
pub(super) fn float(value: f64) -> Option<u32> {
    let bits = value.to_bits();
    let exponent = (bits >> 52 & 0x7FF) as i32 - 1023;
    let (sign, rest) = ((bits >> 63) as u32, (bits >> 48) as u32 & 0x7F);
    (bits.trailing_zeros() >= 48 && (-3..=4).contains(&exponent))
        .then_some((sign << 7 | rest) << 13)
}
