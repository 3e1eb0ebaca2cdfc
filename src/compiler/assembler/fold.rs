//! Works out the values of expressions that are made only of literals.

use crate::base::number::{exponentiate, remainder, to_int32, to_uint32};
use crate::compiler::scope::shape::bare;
use swc_ecma_ast::{BinaryOp, Expr, Lit, UnaryOp};

/// Each level of an expression asks again, so only a limit keeps the cost linear.
const DEEPEST: u32 = 6;

/// Negative zero is no integer.
pub fn as_integer(number: f64) -> Option<i32> {
    let integer = number as i32;
    (f64::from(integer).to_bits() == number.to_bits()).then_some(integer)
}

#[inline]
pub fn number(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::Lit(_) | Expr::Unary(_) | Expr::Bin(_) | Expr::Paren(_) => {
            number_within(expression, DEEPEST)
        }
        _ => None,
    }
}

fn number_within(expression: &Expr, depth: u32) -> Option<f64> {
    let operand = |operand| number_within(operand, depth.checked_sub(1)?);
    match bare(expression) {
        Expr::Lit(Lit::Num(number)) => Some(number.value),
        Expr::Unary(unary) => match unary.op {
            UnaryOp::Minus => Some(-operand(&unary.arg)?),
            UnaryOp::Plus => operand(&unary.arg),
            UnaryOp::Tilde => Some(f64::from(!to_int32(operand(&unary.arg)?))),
            _ => None,
        },
        Expr::Bin(binary) => {
            let right = operand(&binary.right)?;
            // NaN has many bit patterns, and a constant should not depend on which this machine makes.
            arithmetic(binary.op, operand(&binary.left)?, right).filter(|result| !result.is_nan())
        }
        _ => None,
    }
}

fn arithmetic(operator: BinaryOp, left: f64, right: f64) -> Option<f64> {
    Some(match operator {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Mod => remainder(left, right),
        BinaryOp::Exp => exponentiate(left, right),
        BinaryOp::BitAnd => (to_int32(left) & to_int32(right)).into(),
        BinaryOp::BitOr => (to_int32(left) | to_int32(right)).into(),
        BinaryOp::BitXor => (to_int32(left) ^ to_int32(right)).into(),
        BinaryOp::LShift => to_int32(left).wrapping_shl(to_uint32(right)).into(),
        BinaryOp::RShift => to_int32(left).wrapping_shr(to_uint32(right)).into(),
        BinaryOp::ZeroFillRShift => to_uint32(left).wrapping_shr(to_uint32(right)).into(),
        _ => return None,
    })
}

pub fn truth(expression: &Expr) -> Option<bool> {
    match bare(expression) {
        Expr::Lit(Lit::Bool(boolean)) => Some(boolean.value),
        Expr::Lit(Lit::Null(_)) => Some(false),
        Expr::Lit(Lit::Str(string)) => Some(!string.value.is_empty()),
        other => number(other).map(|number| number != 0.0),
    }
}
