//! Escaping text to stand for itself in a pattern, and a pattern to stand between slashes.

use crate::base::unicode;
use crate::builtins::string::Builder;
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub(super) fn escape(cx: &mut Context, args: Args) -> Result<Local> {
    let string = args.get(cx, 0).as_string().ok_or_else(|| {
        let got = cx.describe(args.get(cx, 0));
        cx.type_error(format!("RegExp.escape's argument must be a string, got {got}"))
    })?;
    let (mut output, mut position) = (Builder::expecting(string.length(cx)), 0);
    while let Some((code_point, length)) = string.text(cx).code_point_at(position) {
        match encode(code_point, position == 0) {
            Some(escaped) => output.push_ascii(cx, &escaped)?,
            None => output.push_slice(cx, string, position..position + length)?,
        }
        position += length;
    }
    Ok(output.finish(cx)?.into())
}

/// The escape that a code point needs, if any. A letter or digit that comes first needs one, or it
/// could continue an escape at the end of whatever precedes it.
fn encode(code_point: u32, is_first: bool) -> Option<String> {
    let in_hexadecimal = || match code_point {
        ..=0xFF => format!("\\x{code_point:02x}"),
        _ => format!("\\u{code_point:04x}"),
    };
    let Some(character) = char::from_u32(code_point) else { return Some(in_hexadecimal()) };
    if "^$\\.*+?()[]{}|/".contains(character) {
        return Some(format!("\\{character}"));
    } else if let Some(control) = "\t\n\x0B\x0C\r".find(character) {
        return Some(format!("\\{}", &"tnvfr"[control..=control]));
    }
    let is_risky = (is_first && character.is_ascii_alphanumeric())
        || ",-=<>#&!%:;@~'`\"".contains(character)
        || u16::try_from(code_point).is_ok_and(unicode::is_whitespace);
    is_risky.then(in_hexadecimal)
}

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub(super) fn escape_pattern(cx: &mut Context, source: JsString) -> Result<JsString> {
    let length = source.length(cx);
    if length == 0 {
        return Ok(cx.static_string(name!("(?:)")));
    }
    cx.work(length)?;
    let (mut output, mut copied) = (Builder::default(), 0);
    let (mut is_escaped, mut is_in_class) = (false, false);
    for position in 0..length {
        let character = source.text(cx).get(position).and_then(|unit| char::from_u32(unit.into()));
        let after_backslash = match character {
            Some('\n') => Some("n"),
            Some('\r') => Some("r"),
            Some('\u{2028}') => Some("u2028"),
            Some('\u{2029}') => Some("u2029"),
            Some('/') if !is_escaped && !is_in_class => Some("/"),
            Some(bracket @ ('[' | ']')) if !is_escaped => {
                is_in_class = bracket == '[';
                None
            }
            _ => None,
        };
        if let Some(rest) = after_backslash {
            output.push_slice(cx, source, copied..position)?;
            output.push_ascii(cx, if is_escaped { "" } else { "\\" })?;
            output.push_ascii(cx, rest)?;
            copied = position + 1;
        }
        is_escaped = !is_escaped && character == Some('\\');
    }
    if copied == 0 {
        return Ok(source);
    }
    output.push_slice(cx, source, copied..length)?;
    output.finish(cx)
}
