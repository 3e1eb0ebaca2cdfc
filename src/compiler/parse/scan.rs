//! Small looks at the source text, for what the tree does not record.

use super::offset;
use swc_common::BytePos;

pub const LINE_TERMINATORS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// The text from a position to the end.
pub fn from(text: &str, position: BytePos) -> &str {
    text.get(offset(position) as usize..).unwrap_or_default()
}

/// `text` without its leading white space and comments.
pub fn skip_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|next: char| next.is_whitespace() || next == '\u{FEFF}');
        if text.starts_with("//") || text.starts_with("<!--") || text.starts_with("-->") {
            text = text.trim_start_matches(|next| !LINE_TERMINATORS.contains(&next));
        } else if let Some((_, rest)) = text.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
            text = rest;
        } else {
            return text;
        }
    }
}

/// Whether a semicolon may be inserted before the first token of `text`.
pub fn allows_inserted_semicolon(text: &str) -> bool {
    if let [] | [b'}' | b'\n', ..] = text.as_bytes() {
        return true;
    }
    let next = skip_trivia(text);
    let trivia = &text[..text.len() - next.len()];
    next.is_empty() || next.starts_with('}') || trivia.contains(LINE_TERMINATORS)
}

/// Where more than `length` decimal digits in a row are followed by `n`. It looks at very few bytes
/// of ordinary source.
pub fn long_big_integer(text: &str, length: usize) -> Option<usize> {
    let is_digit = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'_');
    let mut probe = length;
    while let Some((before, after)) = text.as_bytes().split_at_checked(probe) {
        let start = probe - before.iter().rev().take_while(is_digit).count();
        let end = probe + after.iter().take_while(is_digit).count();
        let has_radix = before[..start].last().is_some_and(u8::is_ascii_alphabetic);
        if end - start > length && after.get(end - probe) == Some(&b'n') && !has_radix {
            return Some(start);
        }
        probe = end + length;
    }
    None
}

/// An escape sequence that swc reads but that is not allowed everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoubtfulEscape {
    /// `\1` or `\00`: only for sloppy strings.
    Octal,
    /// `\8` or `\9`: only for sloppy strings.
    Decimal,
    /// `\u{1_0}`: never valid.
    Separator,
}

/// The doubtful escapes in the source text of a string or a template.
pub fn doubtful_escapes(raw: &str) -> impl Iterator<Item = DoubtfulEscape> {
    let mut rest = raw.as_bytes();
    std::iter::from_fn(move || {
        loop {
            let escape = &rest[memchr::memchr(b'\\', rest)? + 1..];
            rest = escape.get(1..)?;
            match escape {
                [b'1'..=b'7', ..] | [b'0', b'0'..=b'9', ..] => return Some(DoubtfulEscape::Octal),
                [b'8' | b'9', ..] => return Some(DoubtfulEscape::Decimal),
                [b'u', digits @ ..] | [b'x', digits @ ..] if has_separator(escape[0], digits) => {
                    return Some(DoubtfulEscape::Separator);
                }
                _ => {}
            }
        }
    })
}

fn has_separator(introducer: u8, digits: &[u8]) -> bool {
    let (digits, most) = match (introducer, digits) {
        (b'u', [b'{', braced @ ..]) => (braced, usize::MAX),
        (b'u', _) => (digits, 4),
        _ => (digits, 2),
    };
    digits.iter().take(most).find(|digit| !digit.is_ascii_hexdigit()) == Some(&b'_')
}
