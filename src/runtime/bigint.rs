//! Holding operations on large BigInts to the limits, before they start.

use super::{Context, JsBigInt, JsString, Result};
use crate::base::bigint::{self, cost};
use crate::base::time::{Duration, Instant};
use crate::bytecode::Instruction;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// A stop may come this late in any case.
const NEGLIGIBLE: Duration = Duration::from_millis(50);
const NANOSECONDS_PER_UNIT_OF_WORK: f64 = 8.0;
/// Multiplying and dividing hold a few numbers of the result's size meanwhile.
const TEMPORARIES: u64 = 4;

impl Context {
    /// Spends the fuel for a step that nothing can interrupt, or refuses it if time would run out.
    fn afford(&self, nanoseconds: f64) -> Result<()> {
        let time = Duration::from_nanos(nanoseconds as u64);
        if time > NEGLIGIBLE && self.deadline().is_some_and(|end| Instant::now() + time > end) {
            return Err(
                self.range_error("The BigInt is too large to work on within the time limit")
            );
        }
        self.work((nanoseconds / NANOSECONDS_PER_UNIT_OF_WORK) as usize)
    }

    pub(super) fn prepare_for_arithmetic(
        &mut self,
        operator: Instruction,
        left: JsBigInt,
        right: JsBigInt,
    ) -> Result<()> {
        let (left, right) = (left.number(self), right.number(self));
        let (left_bits, right_bits) = (left.bits(), right.bits());
        let shifted = |is_leftwards: bool| {
            let count = right.magnitude().to_u64().unwrap_or(u64::MAX);
            let bits =
                left_bits.saturating_add(if is_leftwards && left_bits > 0 { count } else { 0 });
            (bits, 1, cost::of_copy(bits))
        };
        let (bits, copies, time) = match operator {
            Instruction::Multiply => {
                (left_bits + right_bits, TEMPORARIES, cost::of_product(left_bits, right_bits))
            }
            Instruction::Divide | Instruction::Remainder => {
                (left_bits, TEMPORARIES, cost::of_quotient(left_bits, right_bits))
            }
            Instruction::Exponentiate => match bigint::power_bits(left, right) {
                bits if bigint::is_power_of_two(left) => (bits, 1, cost::of_copy(bits)),
                bits => (bits, TEMPORARIES, cost::of_product(bits / 2, bits)),
            },
            Instruction::ShiftLeft => shifted(right > &BigInt::ZERO),
            Instruction::ShiftRight => shifted(right < &BigInt::ZERO),
            _ => (left_bits.max(right_bits), 1, cost::of_copy(left_bits.max(right_bits))),
        };
        // The operation itself refuses a result that is too big.
        if bits <= bigint::QUICK_BITS || bits > bigint::MAX_BITS + 1 {
            return Ok(());
        }
        self.reserve((bits / 8 * copies) as usize)?;
        self.afford(time)
    }

    /// The BigInt that a string spells, if any.
    pub(super) fn parse_bigint(&mut self, text: JsString) -> Result<Option<BigInt>> {
        // A decimal digit has fewer bits than this.
        let bits = (text.length(self) as u64 * 4).min(bigint::MAX_BITS);
        if bits > bigint::QUICK_BITS {
            self.reserve(text.length(self) * 3)?;
            let radix = bigint::radix_of(text.text(self));
            self.afford(cost::of_conversion(bits, radix))?;
        }
        self.work(text.length(self))?;
        Ok(bigint::from_text(text.text(self)))
    }
}

impl JsBigInt {
    pub fn to_digits(self, cx: &mut Context, radix: u32) -> Result<String> {
        let bits = self.number(cx).bits();
        if bits > bigint::QUICK_BITS {
            let length = (bits as f64 / f64::from(radix).log2()) as usize;
            cx.check_string_length(length)?;
            cx.reserve(length * 2)?;
            cx.afford(cost::of_conversion(bits, radix))?;
        }
        let digits = self.number(cx).to_str_radix(radix);
        cx.work(digits.len())?;
        Ok(digits)
    }
}
