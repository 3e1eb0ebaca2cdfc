//! The numbers, words and punctuation of a date's text.

use super::MONTH_NAMES;
use crate::base::text::Text;
use crate::base::unicode::is_whitespace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// `thousandths` is the value of the same digits after a decimal point.
    Number {
        value: i32,
        length: usize,
        thousandths: i32,
    },
    Word(Word),
    Symbol(char),
    Space,
    /// Text in parentheses.
    Comment,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// From 1.
    Month(i32),
    /// `AM` or `PM`, as the hour at which it starts.
    HalfDay(i32),
    /// A zone's name, as hours ahead of UTC.
    Zone(i32),
    T,
    Z,
    Unknown,
}

pub(super) struct Tokens<'a> {
    text: Text<'a>,
    position: usize,
    /// The token that `take` returns next.
    pub next: Token,
}

impl<'a> Tokens<'a> {
    pub fn new(text: Text<'a>) -> Self {
        let mut tokens = Self { text, position: 0, next: Token::End };
        tokens.take();
        tokens
    }

    pub fn take(&mut self) -> Token {
        let following = self.scan();
        std::mem::replace(&mut self.next, following)
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.next == token;
        if found {
            self.take();
        }
        found
    }

    fn run(&mut self, mut belongs: impl FnMut(u16) -> bool) -> Text<'a> {
        let start = self.position;
        while self.text.get(self.position).is_some_and(&mut belongs) {
            self.position += 1;
        }
        self.text.slice(start..self.position)
    }

    fn scan(&mut self) -> Token {
        let is_digit = |unit| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_digit());
        let is_letter = |unit| unit >= u16::from(b'A') && !is_whitespace(unit);
        match self.text.get(self.position) {
            None | Some(0) => Token::End,
            Some(unit) if is_digit(unit) => number(self.run(is_digit)),
            Some(unit) if is_letter(unit) => Token::Word(word(self.run(is_letter))),
            Some(unit) if unit == u16::from(b'(') => self.comment(),
            Some(unit) => {
                self.position += 1;
                if is_whitespace(unit) { Token::Space } else { Token::Symbol((unit as u8).into()) }
            }
        }
    }

    fn comment(&mut self) -> Token {
        let mut depth = 0;
        self.run(|unit| {
            depth += i32::from(unit == u16::from(b'(')) - i32::from(unit == u16::from(b')'));
            depth > 0
        });
        self.position += 1;
        Token::Comment
    }
}

fn number(text: Text<'_>) -> Token {
    let digits = text.units().map(|unit| i32::from(unit) - i32::from(b'0'));
    let append = |value: i32, digit| value.saturating_mul(10).saturating_add(digit);
    Token::Number {
        value: digits.clone().fold(0, append),
        length: text.len(),
        thousandths: digits.chain([0, 0]).take(3).fold(0, append),
    }
}

fn word(text: Text<'_>) -> Word {
    let mut start = [0; 4];
    for (letter, unit) in start.iter_mut().zip(text.units()) {
        *letter = u8::try_from(unit).unwrap_or(b'?').to_ascii_lowercase();
    }
    match &start[..text.len().min(4)] {
        b"t" => Word::T,
        b"z" => Word::Z,
        b"am" => Word::HalfDay(0),
        b"pm" => Word::HalfDay(12),
        b"ut" | b"utc" | b"gmt" => Word::Zone(0),
        b"edt" => Word::Zone(-4),
        b"est" | b"cdt" => Word::Zone(-5),
        b"cst" | b"mdt" => Word::Zone(-6),
        b"mst" | b"pdt" => Word::Zone(-7),
        b"pst" => Word::Zone(-8),
        _ => (MONTH_NAMES.iter().zip(1..))
            .find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(&start[..3]))
            .map_or(Word::Unknown, |(_, month)| Word::Month(month)),
    }
}
