//! A quick pass over JavaScript that tells code from comments and literals, without parsing it.
//!
//! Whether a `/` divides or starts a regexp is judged from the token before it.

use std::ops::Range;

/// The keywords after which an expression starts.
const OPERATORS: [&str; 14] = [
    "return",
    "typeof",
    "instanceof",
    "in",
    "of",
    "new",
    "delete",
    "void",
    "throw",
    "case",
    "do",
    "else",
    "yield",
    "await",
];

pub enum Piece {
    /// A name, a keyword or a number, within this many brackets.
    Word {
        range: Range<usize>,
        depth: usize,
        follows_dot: bool,
    },
    Comment(Range<usize>),
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    /// What follows its end is an operator.
    Value,
    /// What follows its end is a statement.
    Heading,
    Substitution,
}

pub struct Scanner<'a> {
    text: &'a str,
    position: usize,
    open: Vec<Bracket>,
    /// The last token if it was a word, or else its last byte.
    last: &'a str,
    ends_value: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..)
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0, open: Vec::new(), last: "", ends_value: false }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.position..).unwrap_or_default()
    }

    /// Goes past the next of three bytes that no backslash escapes, and gives it.
    fn skip_past(&mut self, [first, second]: [u8; 2]) -> Option<u8> {
        loop {
            let rest = self.rest();
            let found = memchr::memchr3(first, second, b'\\', rest);
            self.position += found.map_or(rest.len(), |at| at + 1);
            match rest[found?] {
                b'\\' => self.position += if self.rest().starts_with(b"\r\n") { 2 } else { 1 },
                end => return Some(end),
            }
        }
    }

    fn skip_template(&mut self) {
        while self.skip_past([b'`', b'$']) == Some(b'$') {
            if self.rest().starts_with(b"{") {
                self.position += 1;
                self.open.push(Bracket::Substitution);
                self.ends_value = false;
                return;
            }
        }
    }

    fn skip_regexp(&mut self) {
        while self.skip_past([b'/', b'[']) == Some(b'[') {
            self.skip_past([b']', b'\n']);
        }
    }

    fn comment(&mut self, start: usize, ending: &[u8]) -> Piece {
        self.position = start + 2;
        let length = memchr::memmem::find(self.rest(), ending).map(|at| at + ending.len());
        self.position += length.unwrap_or(self.rest().len());
        Piece::Comment(start..self.position)
    }

    fn word(&mut self, start: usize) -> Piece {
        self.position += self.rest().iter().take_while(|&&byte| is_word_byte(byte)).count();
        let follows_dot = self.last == "." && !self.text[..start].trim_end().ends_with("...");
        self.last = self.text.get(start..self.position).unwrap_or_default();
        self.ends_value = true;
        if follows_dot {
            self.last = "property";
        }
        Piece::Word { range: start..self.position, depth: self.open.len(), follows_dot }
    }

    fn sign(&mut self, sign: u8) {
        let ended_value = std::mem::replace(&mut self.ends_value, true);
        match sign {
            b'"' | b'\'' => drop(self.skip_past([sign, b'\n'])),
            b'`' => self.skip_template(),
            b'/' if !ended_value || OPERATORS.contains(&self.last) => self.skip_regexp(),
            b'(' | b'[' | b'{' => {
                let is_heading = match sign {
                    b'(' => matches!(self.last, "if" | "while" | "for" | "with"),
                    _ => sign == b'{' && !matches!(self.last, "(" | "=" | "," | "[" | "?"),
                };
                self.open.push(if is_heading { Bracket::Heading } else { Bracket::Value });
                self.ends_value = false;
            }
            b')' | b']' | b'}' => match self.open.pop() {
                Some(Bracket::Substitution) => self.skip_template(),
                bracket => self.ends_value = bracket == Some(Bracket::Value),
            },
            // As in `count++ / 2`.
            b'+' | b'-' if self.rest().first() == Some(&sign) => {
                self.position += 1;
                self.ends_value = ended_value;
            }
            _ => self.ends_value = false,
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        loop {
            let start = self.position;
            let (&byte, rest) = self.rest().split_first()?;
            self.position += 1;
            match (byte, rest.first()) {
                (..=b' ', _) => {}
                (b'/', Some(b'/')) => return Some(self.comment(start, b"\n")),
                (b'#', Some(b'!')) if start == 0 => return Some(self.comment(start, b"\n")),
                (b'/', Some(b'*')) => return Some(self.comment(start, b"*/")),
                _ if is_word_byte(byte) => return Some(self.word(start)),
                _ => {
                    self.sign(byte);
                    self.last = self.text.get(start..=start).unwrap_or_default();
                }
            }
        }
    }
}

/// The first of these offsets, which are in order, that is not in a comment.
pub fn first_outside_comments(text: &str, offsets: &[usize]) -> Option<usize> {
    let mut rest = offsets;
    for piece in Scanner::new(text) {
        if let Piece::Comment(range) = piece {
            if rest.first().is_none_or(|&offset| offset < range.start) {
                break;
            }
            rest = &rest[rest.partition_point(|&offset| offset < range.end)..];
        }
    }
    rest.first().copied()
}
