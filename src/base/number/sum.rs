//! Summation with a single rounding, for `Math.sumPrecise`.

use num_bigint::BigInt;
use num_traits::Signed;

use super::decompose;
use crate::base::bigint;

/// Each bucket takes the numbers of this many consecutive exponents. That leaves 58 spare bits,
/// more than any count of terms can fill.
const BUCKET_BITS: usize = 16;
const SMALLEST_EXPONENT: i32 = -1074;

/// A running total with no rounding error, in units of the smallest subnormal.
pub struct ExactSum {
    buckets: [i128; 2048 / BUCKET_BITS],
    /// The sum of the infinities and NaNs, or zero if there were none.
    non_finite: f64,
    /// The result if the terms cancel: negative until a term is not `-0`.
    zero: f64,
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { buckets: [0; _], non_finite: 0.0, zero: -0.0 }
    }
}

impl ExactSum {
    pub fn add(&mut self, number: f64) {
        if !number.is_finite() {
            self.non_finite += number;
            return;
        }
        if number.to_bits() != (-0f64).to_bits() {
            self.zero = 0.0;
        }
        let (significand, exponent) = decompose(number);
        let position = (exponent - SMALLEST_EXPONENT) as usize;
        let term = i128::from(significand) << (position % BUCKET_BITS);
        self.buckets[position / BUCKET_BITS] += if number < 0.0 { -term } else { term };
    }

    pub fn total(&self) -> f64 {
        if !self.non_finite.is_finite() {
            return self.non_finite;
        }
        let used = self.buckets.iter().enumerate().filter(|&(_, &bucket)| bucket != 0);
        let units: BigInt =
            used.map(|(index, &bucket)| BigInt::from(bucket) << (index * BUCKET_BITS)).sum();
        if units.bits() == 0 {
            return self.zero;
        }
        let magnitude = bigint::scale_to_f64(units.magnitude(), SMALLEST_EXPONENT);
        if units.is_negative() { -magnitude } else { magnitude }
    }
}
