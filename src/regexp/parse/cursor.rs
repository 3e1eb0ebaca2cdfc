//! A position in the text of a pattern.

use crate::base::text::Text;
use crate::regexp::error::{Result, SyntaxError};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: Text<'a>,
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self { text, position: 0 }
    }

    /// The next unit, for comparing with syntax. A surrogate is shown as U+FFFD.
    pub fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, offset: usize) -> Option<char> {
        let unit = self.text.get(self.position + offset)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn skip(&mut self) {
        self.position += 1;
    }

    pub fn sees(&self, ascii: &str) -> bool {
        let mut expected = ascii.bytes().zip(self.position..);
        expected.all(|(byte, position)| self.text.get(position) == Some(byte.into()))
    }

    pub fn eat(&mut self, ascii: &str) -> bool {
        let seen = self.sees(ascii);
        if seen {
            self.position += ascii.len();
        }
        seen
    }

    pub fn expect(&mut self, ascii: &str, error: SyntaxError) -> Result<()> {
        if self.eat(ascii) { Ok(()) } else { Err(error) }
    }

    pub fn eat_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.peek().filter(|&next| wanted(next)).inspect(|_| self.skip())
    }

    pub fn unit(&mut self) -> Option<u32> {
        self.text.get(self.position).map(u32::from).inspect(|_| self.skip())
    }

    pub fn code_point(&mut self) -> Option<u32> {
        let (code_point, length) = self.text.code_point_at(self.position)?;
        self.position += length;
        Some(code_point)
    }

    pub fn digit(&mut self, radix: u32) -> Option<u32> {
        self.peek()?.to_digit(radix).inspect(|_| self.skip())
    }

    /// One digit or more. A number too large is read as `u32::MAX`.
    pub fn number(&mut self, radix: u32) -> Option<u32> {
        let mut number = self.digit(radix)?;
        while let Some(digit) = self.digit(radix) {
            number = number.saturating_mul(radix).saturating_add(digit);
        }
        Some(number)
    }

    /// Runs `read`, and goes back to where it began if it finds nothing.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }
}
