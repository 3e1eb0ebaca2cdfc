//! About how long an operation on BigInts takes, in nanoseconds. None can be interrupted once begun.
//!
//! Sizes are in bits.

/// Up to this many 64-bit digits, num-bigint multiplies each by each.
const SCHOOLBOOK_DIGITS: f64 = 32.0;
/// Between the exponents of Karatsuba's method and of Toom-3, which it uses beyond that.
const GROWTH: f64 = 1.55;

pub fn of_copy(bits: u64) -> f64 {
    bits as f64 / 64.0
}

pub fn of_product(left: u64, right: u64) -> f64 {
    let (shorter, longer) = (of_copy(left.min(right)).max(1.0), of_copy(left.max(right)));
    let for_each_digit = match shorter > SCHOOLBOOK_DIGITS {
        true => SCHOOLBOOK_DIGITS * (shorter / SCHOOLBOOK_DIGITS).powf(GROWTH - 1.0),
        false => shorter,
    };
    longer * for_each_digit
}

pub fn of_quotient(dividend: u64, divisor: u64) -> f64 {
    of_copy(dividend) + 3.0 * of_product(dividend.saturating_sub(divisor), divisor)
}

/// Between a number and its digits.
pub fn of_conversion(bits: u64, radix: u32) -> f64 {
    if radix.is_power_of_two() { bits as f64 } else { 3.0 * of_product(bits, bits) }
}
