//! Text to time value: the ISO format, and the looser spellings that Node accepts.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::tokens::Token::{End, Number, Space, Symbol};
use super::tokens::{Token, Tokens, Word};
use super::{make_date, make_day, make_time, time_clip, utc};
use crate::base::text::Text;

/// The largest hour, minute, second and millisecond.
const CLOCK_LIMITS: [i32; 4] = [23, 59, 59, 999];

/// <https://tc39.es/ecma262/#sec-date.parse>
pub fn parse(text: Text<'_>) -> f64 {
    let parser = Parser { tokens: Tokens::new(text), parts: Parts::default() };
    parser.read().and_then(Parts::time_value).unwrap_or(f64::NAN)
}

/// What the text has said so far.
#[derive(Default)]
struct Parts {
    /// The date's numbers, in the order written.
    date: SmallVec<[i32; 3]>,
    named_month: Option<i32>,
    clock: SmallVec<[i32; 4]>,
    half_day: Option<i32>,
    offset: Option<Offset>,
    is_iso: bool,
}

#[derive(Clone, Copy)]
struct Offset {
    sign: i32,
    hours: i32,
    minutes: Option<i32>,
}

impl Offset {
    fn from_hours(hours: i32) -> Self {
        Self { sign: hours.signum(), hours: hours.abs(), minutes: Some(0) }
    }

    fn minutes_ahead(self) -> f64 {
        let size = f64::from(self.hours) * 60.0 + f64::from(self.minutes.unwrap_or(0));
        f64::from(self.sign) * size
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    parts: Parts,
}

impl Parser<'_> {
    fn read(mut self) -> Option<Parts> {
        if self.iso_date()? {
            if self.tokens.eat(Token::Word(Word::T)) {
                self.iso_time()?;
                self.parts.is_iso = true;
                return (self.tokens.next == End).then_some(self.parts);
            }
            if self.tokens.next == End {
                self.parts.is_iso = true;
                self.parts.offset = Some(Offset::from_hours(0));
            }
        }
        self.loose_parts()?;
        Some(self.parts)
    }

    /// Takes a number with exactly this many digits and a value in the range.
    fn digits(&mut self, count: usize, range: RangeInclusive<i32>) -> Option<i32> {
        let Number { value, length, .. } = self.tokens.next else { return None };
        (length == count && range.contains(&value) && self.tokens.eat(self.tokens.next))
            .then_some(value)
    }

    fn sign(&mut self) -> Option<i32> {
        if self.tokens.eat(Symbol('-')) {
            Some(-1)
        } else {
            self.tokens.eat(Symbol('+')).then_some(1)
        }
    }

    /// Reads as much as fits an ISO date, and says whether that makes a whole one.
    fn iso_date(&mut self) -> Option<bool> {
        let year = match self.sign() {
            Some(-1) if matches!(self.tokens.next, Number { value: 0, length: 6, .. }) => {
                return None;
            }
            Some(sign) => self.digits(6, 0..=999_999).map(|year| sign * year),
            None => self.digits(4, 0..=9999),
        };
        let Some(year) = year else { return Some(false) };
        self.parts.date.push(year);
        for limit in [12, 31] {
            if self.tokens.eat(Symbol('-')) {
                let Some(value) = self.digits(2, 1..=limit) else { return Some(false) };
                self.parts.date.push(value);
            }
        }
        Some(true)
    }

    fn iso_time(&mut self) -> Option<()> {
        let mut clock = [0; 4];
        (clock[0], clock[1]) = self.iso_hours_and_minutes(24)?;
        if self.tokens.eat(Symbol(':')) {
            clock[2] = self.digits(2, 0..=59)?;
            if self.tokens.eat(Symbol('.')) {
                clock[3] = self.fraction()?;
            }
        }
        self.parts.clock = clock.into();
        if self.tokens.eat(Token::Word(Word::Z)) {
            self.parts.offset = Some(Offset::from_hours(0));
        } else if let Some(sign) = self.sign() {
            let (hours, minutes) = match self.digits(4, 0..=2359) {
                Some(both) => (both / 100, both % 100),
                None => self.iso_hours_and_minutes(23)?,
            };
            self.parts.offset = Some(Offset { sign, hours, minutes: Some(minutes) });
            require(minutes < 60)?;
        }
        Some(())
    }

    fn iso_hours_and_minutes(&mut self, last_hour: i32) -> Option<(i32, i32)> {
        let hours = self.digits(2, 0..=last_hour)?;
        require(self.tokens.eat(Symbol(':')))?;
        Some((hours, self.digits(2, 0..=59)?))
    }

    fn fraction(&mut self) -> Option<i32> {
        let Number { thousandths, .. } = self.tokens.take() else { return None };
        Some(thousandths)
    }

    /// Reads parts in any order. Anything may come before the first number, such as a weekday.
    fn loose_parts(&mut self) -> Option<()> {
        loop {
            let has_clock = !self.parts.clock.is_empty();
            let has_number = has_clock || !self.parts.date.is_empty();
            let is_utc = self.parts.offset.is_some_and(|offset| offset.minutes_ahead() == 0.0);
            match self.tokens.take() {
                End => return Some(()),
                Number { value, .. } => self.loose_number(value)?,
                Token::Word(Word::HalfDay(start)) if has_clock => self.parts.half_day = Some(start),
                Token::Word(Word::Month(month)) => {
                    self.parts.named_month = Some(month);
                    self.tokens.eat(Symbol('-'));
                }
                Token::Word(Word::Zone(hours)) if has_number => {
                    self.parts.offset = Some(Offset::from_hours(hours));
                }
                Token::Word(Word::Z) if has_number => {
                    self.parts.offset = Some(Offset::from_hours(0))
                }
                Token::Word(_) => {
                    require(!has_number && !matches!(self.tokens.next, Number { .. }))?
                }
                Symbol('+') if is_utc || has_clock => self.loose_offset(1)?,
                Symbol('-') if is_utc || has_clock => self.loose_offset(-1)?,
                Symbol('+' | '-' | ')') if has_number => return None,
                _ => {}
            }
        }
    }

    /// Gives a number to the clock, the offset or the date, by what surrounds it.
    fn loose_number(&mut self, value: i32) -> Option<()> {
        let Parts { date, clock, offset, .. } = &mut self.parts;
        let continues_clock =
            !clock.is_empty() && CLOCK_LIMITS.get(clock.len()).is_some_and(|&limit| value <= limit);
        if self.tokens.eat(Symbol(':')) {
            clock.push(value);
            if self.tokens.eat(Symbol(':')) {
                clock.push(0);
                return require(clock.len() == 2);
            }
            self.tokens.eat(Symbol('.'));
            require(clock.len() <= 4)
        } else if self.tokens.eat(Symbol('.')) && continues_clock {
            let milliseconds = self.fraction()?;
            self.parts.clock.extend([value, milliseconds]);
            self.parts.clock.resize(4, 0);
            Some(())
        } else if let (Some(Offset { minutes: minutes @ None, .. }), ..60) = (offset, value) {
            *minutes = Some(value);
            Some(())
        } else if continues_clock {
            clock.push(value);
            clock.resize(4, 0);
            require(matches!(
                self.tokens.next,
                End | Space | Symbol('+' | '-') | Token::Word(Word::Z)
            ))
        } else {
            date.push(value);
            self.tokens.eat(Symbol('-'));
            require(date.len() <= 3)
        }
    }

    fn loose_offset(&mut self, sign: i32) -> Option<()> {
        let Number { value, length, .. } = self.tokens.take() else { return None };
        let (hours, minutes) = match length {
            _ if self.tokens.next == Symbol(':') => (value, None),
            1 | 2 => (value, Some(0)),
            3 | 4 => (value / 100, Some(value % 100)),
            _ => return None,
        };
        self.parts.offset = Some(Offset { sign, hours, minutes });
        Some(())
    }
}

impl Parts {
    fn time_value(self) -> Option<f64> {
        let wall = make_date(self.day()?, self.time_of_day()?);
        Some(time_clip(match self.offset {
            Some(offset) => wall - offset.minutes_ahead() * 60_000.0,
            None => utc(wall),
        }))
    }

    fn day(&self) -> Option<f64> {
        let first = *self.date.first()?;
        let [second, third] = [1, 2].map(|index| self.date.get(index).copied().unwrap_or(1));
        let year_is_first = self.is_iso || !(1..=31).contains(&first);
        let (year, month, day) = match (self.named_month, year_is_first) {
            (None, true) => (first, second, third),
            (None, false) => (third, first, second),
            (Some(month), true) => (first, month, second),
            (Some(month), false) => (second, month, first),
        };
        let year = match year {
            0..50 if !self.is_iso => year + 2000,
            50..100 if !self.is_iso => year + 1900,
            _ => year,
        };
        require((1..=12).contains(&month) && (1..=31).contains(&day))?;
        Some(make_day(year.into(), (month - 1).into(), day.into()))
    }

    fn time_of_day(&self) -> Option<f64> {
        let mut clock = [0, 1, 2, 3].map(|index| self.clock.get(index).copied().unwrap_or(0));
        if let Some(start) = self.half_day {
            require(clock[0] <= 12)?;
            clock[0] = clock[0] % 12 + start;
        }
        let in_range = clock.iter().zip(CLOCK_LIMITS).all(|(&value, limit)| value <= limit);
        require(in_range || clock == [24, 0, 0, 0])?;
        let [hour, minute, second, millisecond] = clock.map(f64::from);
        Some(make_time(hour, minute, second, millisecond))
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
