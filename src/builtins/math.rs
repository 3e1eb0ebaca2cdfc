//! `Math`: <https://tc39.es/ecma262/#sec-math-object>

use crate::base::number::{self, ExactSum, exp};
use crate::heap::Value;
use crate::runtime::*;
use smallvec::SmallVec;
use std::cell::Cell;
use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

/// A method that maps one number to another.
macro_rules! unary {
    ($name:literal, $function:expr) => {
        method($name, 1, |cx, args| Ok(args.get(cx, 0).to_number(cx).map($function)?.into()))
            .short_cut(|_, _, [value, ..]| value.as_number().map($function).map(Value::number))
    };
}

/// `libm` gives the same results on every platform, and nearly always the same as V8. Its `log10`
/// is the exception.
pub static MATH: Intrinsic = Intrinsic::object(&[
    unary!("abs", f64::abs).leaf(Leaf::MathAbs),
    unary!("acos", libm::acos),
    unary!("acosh", libm::acosh),
    unary!("asin", libm::asin),
    unary!("asinh", libm::asinh),
    unary!("atan", libm::atan),
    unary!("atanh", libm::atanh),
    method("atan2", 2, |cx, args| binary(cx, args, libm::atan2)),
    unary!("ceil", f64::ceil).leaf(Leaf::MathCeil),
    unary!("cbrt", libm::cbrt),
    unary!("expm1", libm::expm1),
    method("clz32", 1, |cx, args| Ok(args.get(cx, 0).to_uint32(cx)?.leading_zeros().into()))
        .leaf(Leaf::MathClz32),
    unary!("cos", libm::cos).leaf(Leaf::MathCos),
    unary!("cosh", cosh),
    unary!("exp", exp).leaf(Leaf::MathExp),
    unary!("floor", f64::floor).leaf(Leaf::MathFloor),
    unary!("f16round", |exact| number::from_float16_bits(number::to_float16_bits(exact))),
    unary!("fround", |exact| f64::from(exact as f32)).leaf(Leaf::MathFround),
    method("hypot", 2, hypot),
    method("imul", 2, imul).leaf(Leaf::MathImul),
    unary!("log", libm::log).leaf(Leaf::MathLog),
    unary!("log1p", libm::log1p),
    unary!("log2", libm::log2),
    unary!("log10", f64::log10),
    method("max", 2, max).leaf(Leaf::MathMax),
    method("min", 2, min).leaf(Leaf::MathMin),
    method("pow", 2, |cx, args| binary(cx, args, number::exponentiate)).leaf(Leaf::MathPow),
    method("random", 0, |cx, _| Ok(cx.extension::<Random>().next().into())),
    unary!("round", number::round).leaf(Leaf::MathRound),
    unary!("sign", |number| if number == 0.0 { number } else { number.signum() }),
    unary!("sin", libm::sin).leaf(Leaf::MathSin),
    unary!("sinh", libm::sinh),
    unary!("sqrt", f64::sqrt).leaf(Leaf::MathSqrt),
    method("sumPrecise", 1, sum_precise),
    unary!("tan", libm::tan),
    unary!("tanh", libm::tanh),
    unary!("trunc", f64::trunc).leaf(Leaf::MathTrunc),
    constant("E", consts::E),
    constant("LN10", consts::LN_10),
    constant("LN2", consts::LN_2),
    constant("LOG10E", consts::LOG10_E),
    constant("LOG2E", consts::LOG2_E),
    constant("PI", consts::PI),
    constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    constant("SQRT2", consts::SQRT_2),
    to_string_tag("Math"),
]);

/// In terms of our own `exp` wherever that neither overflows nor loses digits, so that the two agree.
fn cosh(angle: f64) -> f64 {
    if !(consts::LN_2 / 2.0..22.0).contains(&angle.abs()) {
        return libm::cosh(angle);
    }
    let growth = exp(angle.abs());
    0.5 * growth + 0.5 / growth
}

#[inline]
fn binary(cx: &mut Context, args: Args, function: impl Fn(f64, f64) -> f64) -> Result<Local> {
    Ok(function(args.get(cx, 0).to_number(cx)?, args.get(cx, 1).to_number(cx)?).into())
}

/// Converts every argument to a number, in order.
#[inline]
fn for_each_number(cx: &mut Context, args: Args, mut visit: impl FnMut(f64)) -> Result<()> {
    for index in 0..args.len() {
        visit(match args.inside(cx, index).as_number() {
            Some(number) => number,
            None => cx.scope(|cx| args.get(cx, index).to_number(cx))?,
        });
    }
    cx.work(args.len())
}

/// <https://tc39.es/ecma262/#sec-math.imul>
fn imul(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.get(cx, 0).to_int32(cx)?.wrapping_mul(args.get(cx, 1).to_int32(cx)?).into())
}

/// <https://tc39.es/ecma262/#sec-math.max>
fn max(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(greatest(cx, args, 1.0)?.into())
}

/// <https://tc39.es/ecma262/#sec-math.min>
fn min(cx: &mut Context, args: Args) -> Result<Local> {
    Ok((-greatest(cx, args, -1.0)?).into())
}

/// The greatest of the arguments once each is multiplied by `sign`. NaN wins, and 0 beats -0.
#[inline]
fn greatest(cx: &mut Context, args: Args, sign: f64) -> Result<f64> {
    let mut best = f64::NEG_INFINITY;
    for_each_number(cx, args, |number| best = number::greater(best, number * sign))?;
    Ok(best)
}

/// <https://tc39.es/ecma262/#sec-math.hypot>
fn hypot(cx: &mut Context, args: Args) -> Result<Local> {
    let mut sides = SmallVec::<[f64; 4]>::new();
    for_each_number(cx, args, |side| sides.push(side.abs()))?;
    let longest = sides.iter().copied().fold(0.0, f64::max);
    if longest.is_infinite() {
        return Ok(longest.into());
    }
    // Scaling keeps the squares in range, and each addition makes up for the last one's rounding.
    let scale = if longest == 0.0 { 1.0 } else { longest };
    let (mut sum, mut excess) = (0.0, 0.0);
    for ratio in sides.iter().map(|side| side / scale) {
        let term = ratio * ratio - excess;
        let total = sum + term;
        (sum, excess) = (total, (total - sum) - term);
    }
    Ok((f64::sqrt(sum) * scale).into())
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
fn sum_precise(cx: &mut Context, args: Args) -> Result<Local> {
    let mut sum = ExactSum::default();
    IteratorRecord::open(cx, args.get(cx, 0))?.for_each(cx, |cx, term| {
        let complaint = || format!("Math.sumPrecise takes numbers, got {}", cx.describe(term));
        sum.add(term.as_number().ok_or_else(|| cx.type_error(complaint()))?);
        Ok(())
    })?;
    Ok(sum.total().into())
}

/// A context's xorshift128+ generator: <https://arxiv.org/abs/1404.0390>
struct Random(Cell<[u64; 2]>);

impl Default for Random {
    fn default() -> Self {
        // The standard library keys its hashers from the system's entropy. All zeros would stick.
        let entropy = RandomState::new();
        // In a browser it has none.
        #[cfg(all(target_family = "wasm", target_os = "unknown"))]
        let entropy = foldhash::quality::FixedState::with_seed(
            getrandom::u64().unwrap_or(entropy.hash_one(0)),
        );
        Self(Cell::new([entropy.hash_one(0), entropy.hash_one(1) | 1]))
    }
}

/// Makes `Math.random` give the same numbers on every run.
pub fn seed_random(cx: &Context, seed: u64) {
    // SplitMix64, so that close seeds give unrelated states: <https://doi.org/10.1145/2660193.2660195>
    let spread = |round: u64| {
        let mut bits = seed.wrapping_add(round.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    };
    cx.extension::<Random>().0.set([spread(1), spread(2) | 1]);
}

impl Random {
    /// A multiple of 2^-53 in `0.0..1.0`.
    fn next(&self) -> f64 {
        let [older, newer] = self.0.get();
        let mixed = older ^ (older << 23);
        let newest = mixed ^ newer ^ (mixed >> 18) ^ (newer >> 5);
        self.0.set([newer, newest]);
        let bits = newest.wrapping_add(newer) >> (u64::BITS - f64::MANTISSA_DIGITS);
        bits as f64 * (f64::EPSILON / 2.0)
    }
}
