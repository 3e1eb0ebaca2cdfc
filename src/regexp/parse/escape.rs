//! Reads the escapes that stand for a character or a set. Each starts after its backslash.

use super::Parser;
use super::cursor::Cursor;
use crate::regexp::case::Folding;
use crate::regexp::error::{Result, SyntaxError};
use crate::regexp::flags::Flags;
use crate::regexp::property;
use crate::regexp::set::{CharSet, ClassSet, DIGITS, MAX_CODE_POINT, SPACES, WORD};

impl Parser<'_> {
    /// `\d`, `\s`, `\w`, `\p{…}` or a negation of one, already closed over case.
    pub(super) fn class_escape(&mut self, bad_property: SyntaxError) -> Result<Option<ClassSet>> {
        let letters = if self.flags.is_unicode() { "dDsSwWpP" } else { "dDsSwW" };
        let Some(letter) = self.cursor.eat_if(|next| letters.contains(next)) else {
            return Ok(None);
        };
        let negated = letter.is_ascii_uppercase();
        let characters = match letter.to_ascii_lowercase() {
            'd' => CharSet::of(DIGITS),
            's' => CharSet::of(SPACES),
            'w' => self.fold(CharSet::of(WORD)),
            _ => {
                let set = self.property(negated).ok_or(bad_property)?;
                self.charge(set.weight())?;
                return Ok(Some(set));
            }
        };
        Ok(Some(if negated { characters.complement() } else { characters }.into()))
    }

    fn property(&mut self, negated: bool) -> Option<ClassSet> {
        self.cursor.eat("{").then_some(())?;
        let in_name = |next: char| next.is_ascii_alphanumeric() || matches!(next, '_' | '=');
        let expression: String = std::iter::from_fn(|| self.cursor.eat_if(in_name)).collect();
        self.cursor.eat("}").then_some(())?;
        let set = property::lookup(&expression)?;
        let unicode_sets = self.flags.contains(Flags::UNICODE_SETS);
        if set.may_contain_strings && (negated || !unicode_sets) {
            return None;
        }
        if !self.building {
            let may_contain_strings = set.may_contain_strings;
            return Some(ClassSet { may_contain_strings, ..ClassSet::default() });
        }
        // `u` negates before it folds case, and `v` after.
        Some(match (negated, unicode_sets) {
            (false, _) => self.fold_class(ClassSet::clone(&set)),
            (true, false) => self.fold(set.characters.complement()).into(),
            (true, true) => self.fold(set.characters.clone()).complement().into(),
        })
    }

    /// Closes the characters over case, and spells each string in its canonical case.
    pub(super) fn fold_class(&self, mut set: ClassSet) -> ClassSet {
        if let Some(folding) = self.folding() {
            set.characters = folding.close(&set.characters);
            set.strings = set.strings.iter().map(|string| canonical(string, folding)).collect();
        }
        set
    }

    /// The escapes for one character that mean more, or something else, inside a class.
    pub(super) fn class_character_escape(&mut self) -> Result<u32> {
        if self.cursor.eat("b") {
            return Ok(0x08);
        }
        let extra = if self.flags.contains(Flags::UNICODE_SETS) {
            self.cursor.eat_if(|next| "&-!#%,:;<=>@`~".contains(next)).map(u32::from)
        } else if self.flags.is_unicode() {
            self.cursor.eat_if(|next| next == '-').map(u32::from)
        } else {
            self.control(|next| next.is_ascii_digit() || next == '_')
        };
        extra.map_or_else(|| self.character_escape(), Ok)
    }

    pub(super) fn character_escape(&mut self) -> Result<u32> {
        if let Some(control) = self.control(|next| next.is_ascii_alphabetic()) {
            return Ok(control);
        }
        let letter = self.cursor.peek().ok_or(SyntaxError::EscapeAtEnd)?;
        let character = match letter {
            't' => 0x09,
            'n' => 0x0A,
            'v' => 0x0B,
            'f' => 0x0C,
            'r' => 0x0D,
            _ if self.flags.is_unicode() => return self.strict_escape(letter),
            _ => return self.legacy_escape(letter),
        };
        self.cursor.skip();
        Ok(character)
    }

    fn control(&mut self, allowed: fn(char) -> bool) -> Option<u32> {
        let letter =
            self.cursor.attempt(|cursor| cursor.eat("c").then(|| cursor.eat_if(allowed))?);
        letter.map(|letter| u32::from(letter) % 32)
    }

    fn strict_escape(&mut self, letter: char) -> Result<u32> {
        self.cursor.skip();
        match letter {
            '0' if !matches!(self.cursor.peek(), Some('0'..='9')) => Ok(0),
            '0'..='7' => Err(SyntaxError::InvalidDecimalEscape),
            'c' => Err(SyntaxError::InvalidUnicodeEscape),
            'x' => hex(&mut self.cursor, 2).ok_or(SyntaxError::InvalidEscape),
            'u' => code_point(&mut self.cursor).ok_or(SyntaxError::InvalidUnicodeEscape),
            _ if "^$\\.*+?()[]{}|/".contains(letter) => Ok(letter.into()),
            _ => Err(SyntaxError::InvalidEscape),
        }
    }

    /// Without `u` or `v`, an escape that is malformed or unknown stands for its own letter.
    fn legacy_escape(&mut self, letter: char) -> Result<u32> {
        match letter {
            // Here the backslash is a character, and the `c` is read next as another.
            'c' => return Ok('\\'.into()),
            'k' if self.outline.has_names => return Err(SyntaxError::InvalidEscape),
            '0'..='7' => return Ok(octal(&mut self.cursor)),
            _ => {}
        }
        let itself = self.cursor.unit().ok_or(SyntaxError::EscapeAtEnd)?;
        Ok(match letter {
            'x' => hex(&mut self.cursor, 2).unwrap_or(itself),
            'u' => hex(&mut self.cursor, 4).unwrap_or(itself),
            _ => itself,
        })
    }
}

fn canonical(string: &[u32], folding: Folding) -> Vec<u32> {
    string.iter().map(|&character| folding.canonicalize(character)).collect()
}

/// What follows `\u` where code points are read: braces, an escaped pair, or four digits.
pub fn code_point(cursor: &mut Cursor<'_>) -> Option<u32> {
    if cursor.eat("{") {
        return cursor.number(16).filter(|&value| value <= MAX_CODE_POINT && cursor.eat("}"));
    }
    let lead = hex(cursor, 4)?;
    let pair = cursor.attempt(|cursor| {
        ((0xD800..0xDC00).contains(&lead) && cursor.eat("\\u")).then_some(())?;
        let trail = hex(cursor, 4).filter(|trail| (0xDC00..0xE000).contains(trail))?;
        Some(0x10000 + ((lead - 0xD800) << 10) + (trail - 0xDC00))
    });
    Some(pair.unwrap_or(lead))
}

fn hex(cursor: &mut Cursor<'_>, digits: usize) -> Option<u32> {
    cursor.attempt(|cursor| (0..digits).try_fold(0, |sum, _| Some(sum * 16 + cursor.digit(16)?)))
}

/// Up to three digits, as long as the value fits in a byte.
fn octal(cursor: &mut Cursor<'_>) -> u32 {
    let mut value = 0;
    for _ in 0..3 {
        if value < 0o40
            && let Some(digit) = cursor.digit(8)
        {
            value = value * 8 + digit;
        }
    }
    value
}
