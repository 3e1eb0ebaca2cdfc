//! The exact value to be formatted: <https://tc39.es/ecma402/#sec-tointlmathematicalvalue>

use crate::base::number;
use crate::builtins::intl::options::unsupported;
use crate::runtime::*;
use fixed_decimal::{Decimal, Sign};

/// ICU4X counts digits in 16 bits, and scaling and padding need some room.
const MAX_BIGINT_BITS: u64 = 100_000;
/// Longer numerals are read as a Number.
const MAX_NUMERAL_LENGTH: usize = 10_000;

pub enum Amount {
    Finite(Decimal),
    Infinite(Sign),
    NaN,
}

impl Amount {
    pub fn read(cx: &mut Context, value: Local) -> Result<Self> {
        let primitive = value.to_primitive(cx, Hint::Number)?;
        let number = match primitive.to_numeric(cx)? {
            Numeric::Number(number) => number,
            Numeric::BigInt(integer) if integer.number(cx).bits() > MAX_BIGINT_BITS => {
                return Err(unsupported(cx, format_args!("more than {MAX_BIGINT_BITS} bits")));
            }
            Numeric::BigInt(integer) => {
                cx.work(integer.number(cx).bits() as usize / 8)?;
                let decimal = parse(&integer.number(cx).to_string());
                return Ok(decimal.map_or(Self::NaN, Self::Finite));
            }
        };
        let numeral = primitive.as_string().filter(|numeral| {
            number.is_finite() && number != 0.0 && numeral.length(cx) <= MAX_NUMERAL_LENGTH
        });
        let exact = numeral.and_then(|numeral| parse(numeral.to_utf8(cx).trim()));
        Ok(exact.map_or_else(|| number.into(), Self::Finite))
    }
}

impl From<f64> for Amount {
    fn from(number: f64) -> Self {
        let sign = if number.is_sign_negative() { Sign::Negative } else { Sign::None };
        if number.is_infinite() {
            return Self::Infinite(sign);
        }
        let decimal = parse(number::format(number.abs(), &mut number::Buffer::new()));
        decimal.map_or(Self::NaN, |decimal| Self::Finite(decimal.with_sign(sign)))
    }
}

fn parse(numeral: &str) -> Option<Decimal> {
    let numeral = numeral.strip_prefix('+').unwrap_or(numeral);
    let (digits, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
    let mut decimal = Decimal::try_from_str(digits).ok()?;
    decimal.multiply_pow10(exponent.parse().ok()?);
    Some(decimal)
}
