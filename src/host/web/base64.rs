//! `atob` and `btoa`: <https://html.spec.whatwg.org/multipage/webappapis.html#atob>

use super::exception;
use super::interface::{require_arguments, to_text};
use crate::base::text::TextBuffer;
use crate::runtime::*;
use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};

pub static ATOB: Intrinsic = Intrinsic::function("atob", 1, atob);
pub static BTOA: Intrinsic = Intrinsic::function("btoa", 1, btoa);

/// Decodes digits with no padding, whatever the spare bits of the last one are.
pub const FORGIVING: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

#[cold]
fn invalid_character(cx: &mut Context, message: &str) -> Throw {
    exception::throw(cx, "InvalidCharacterError", message)
}

fn atob(cx: &mut Context, args: Args) -> Result<Local> {
    require_arguments(cx, args, &["input"])?;
    let mut text = to_text(cx, args.get(cx, 0))?;
    text.retain(|character| !character.is_ascii_whitespace());
    let unpadded = text.strip_suffix("==").or_else(|| text.strip_suffix('='));
    let digits = unpadded.filter(|_| text.len().is_multiple_of(4)).unwrap_or(&text);
    if !digits.bytes().all(|digit| digit.is_ascii_alphanumeric() || b"+/".contains(&digit)) {
        return Err(invalid_character(cx, "Invalid character"));
    }
    match FORGIVING.decode(digits) {
        Ok(bytes) => cx.new_string(TextBuffer::Latin1(bytes)).map(Local::from),
        Err(_) => Err(invalid_character(cx, "The string to be decoded is not correctly encoded.")),
    }
}

fn btoa(cx: &mut Context, args: Args) -> Result<Local> {
    require_arguments(cx, args, &["input"])?;
    let text = args.get(cx, 0).to_string(cx)?.text(cx);
    cx.work(text.len() / 64)?;
    match text.units().map(|unit| u8::try_from(unit).ok()).collect::<Option<Vec<_>>>() {
        Some(bytes) => cx.new_string(STANDARD.encode(bytes)).map(Local::from),
        None => Err(invalid_character(cx, "Invalid character")),
    }
}
