//! `crypto`, with the system's random numbers: <https://w3c.github.io/webcrypto/#crypto-interface>

use super::exception;
use super::interface::{illegal_constructor, new_text};
use crate::builtins::binary::TypedArray;
use crate::heap::ElementKind::{Float16, Float32, Float64};
use crate::host::embedded;
use crate::runtime::*;

pub static CRYPTO: Intrinsic = Intrinsic::object(&[]).inheriting(&PROTOTYPE);

static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Crypto", 0, illegal_constructor, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("getRandomValues", 1, get_random_values).enumerable(),
    method("randomUUID", 0, random_uuid).enumerable(),
    getter("subtle", |cx, _| embedded::export(cx, "crypto/subtle.js", "subtle")).enumerable(),
    to_string_tag("Crypto"),
]);

const MAX_RANDOM_BYTES: usize = 65_536;

pub fn fill_randomly(cx: &Context, bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes)
        .map_err(|error| cx.error(ErrorKind::Error, format!("Cannot get random bytes: {error}")))
}

pub fn get_random_values(cx: &mut Context, args: Args) -> Result<Local> {
    let array = TypedArray::of(cx, args.get(cx, 0));
    let Some(array) = array.filter(|it| !matches!(it.kind, Float16 | Float32 | Float64)) else {
        let message = "The data argument must be an integer-type TypedArray";
        return Err(exception::throw(cx, "TypeMismatchError", message));
    };
    let length = array.bytes(cx)?.len();
    if length > MAX_RANDOM_BYTES {
        let message = "The requested length exceeds 65,536 bytes";
        return Err(exception::throw(cx, "QuotaExceededError", message));
    }
    let mut random = vec![0; length];
    fill_randomly(cx, &mut random)?;
    array.bytes(cx)?.copy_from_slice(&random);
    Ok(array.into())
}

/// <https://www.rfc-editor.org/rfc/rfc9562#name-uuid-version-4>
pub fn random_uuid(cx: &mut Context, _: Args) -> Result<Local> {
    let mut bytes = [0; 16];
    fill_randomly(cx, &mut bytes)?;
    bytes[6] = bytes[6] & 0x0F | 0x40;
    bytes[8] = bytes[8] & 0x3F | 0x80;
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    new_text(cx, [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-"))
}
