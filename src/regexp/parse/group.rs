//! Reads everything in parentheses: captures and their names, lookarounds and modifiers.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::cursor::Cursor;
use super::{Parser, escape};
use crate::base::text::Text;
use crate::regexp::error::{Result, SyntaxError};
use crate::regexp::flags::Flags;
use crate::regexp::tree::{Direction, Node, NodeId};

const MAX_CAPTURES: u32 = 32767;

const LOOKAROUNDS: [(&str, Direction, bool); 4] = [
    ("(?=", Direction::Forward, false),
    ("(?!", Direction::Forward, true),
    ("(?<=", Direction::Backward, false),
    ("(?<!", Direction::Backward, true),
];

/// What must be known of the whole pattern in order to read `\1` and `\k`.
#[derive(Default)]
pub struct Outline {
    pub captures: u32,
    pub has_names: bool,
}

impl Outline {
    pub fn of(pattern: Text<'_>) -> Self {
        let mut outline = Self::default();
        let mut cursor = Cursor::new(pattern);
        // Nesting can be ignored: where classes nest, a bare parenthesis in one is an error.
        let mut in_class = false;
        while let Some(character) = cursor.eat_if(|_| true) {
            match character {
                '\\' => cursor.skip(),
                '[' | ']' => in_class = character == '[',
                '(' if !in_class => {
                    let named = cursor.sees("?<") && !matches!(cursor.peek_at(2), Some('=' | '!'));
                    outline.has_names |= named;
                    outline.captures += u32::from(named || !cursor.sees("?"));
                }
                _ => {}
            }
        }
        outline
    }
}

impl Parser<'_> {
    pub(super) fn group(&mut self) -> Result<NodeId> {
        for (opening, direction, negated) in LOOKAROUNDS {
            if self.cursor.eat(opening) {
                let body = self.group_body()?;
                return self.add(Node::Look { direction, negated, body });
            }
        }
        if self.cursor.eat("(?<") {
            self.declare_name()?;
        } else if self.cursor.eat("(?") {
            let outer = self.flags;
            self.flags = self.modifiers()?;
            return self.group_body().inspect(|_| self.flags = outer);
        } else {
            self.cursor.skip();
        }
        let group = self.next_group;
        if group > MAX_CAPTURES {
            return Err(SyntaxError::TooManyCaptures);
        }
        self.next_group += 1;
        let body = self.group_body()?;
        self.add(Node::Capture { group, body })
    }

    fn group_body(&mut self) -> Result<NodeId> {
        let body = self.disjunction()?;
        self.cursor.expect(")", SyntaxError::UnterminatedGroup)?;
        Ok(body)
    }

    /// Reads the `ims-ims:` of a group that does not capture, and returns the flags for its body.
    fn modifiers(&mut self) -> Result<Flags> {
        let (mut flags, mut seen, mut removing) = (self.flags, Flags::empty(), false);
        while !self.cursor.eat(":") {
            let letter = self.cursor.eat_if(|next| "ims-".contains(next));
            match Flags::from_letter(letter.ok_or(SyntaxError::InvalidGroup)?) {
                Some(flag) if seen.contains(flag) => return Err(SyntaxError::RepeatedFlag),
                Some(flag) => {
                    seen |= flag;
                    flags.set(flag, !removing);
                }
                None if removing => return Err(SyntaxError::MultipleFlagDashes),
                None => removing = true,
            }
        }
        if removing && seen.is_empty() { Err(SyntaxError::InvalidFlagGroup) } else { Ok(flags) }
    }

    /// Gives the next group its name, which it may share only with groups in other branches.
    fn declare_name(&mut self) -> Result<()> {
        let name = self.group_name()?;
        let groups = self.names.entry(name).or_default();
        // An earlier namesake that clashes with this group would have clashed with the latest too.
        if let Some(&latest) = groups.last() {
            let mut around = self.open_disjunctions.iter().rev();
            let shared = around.find(|open| open.first_group as usize <= latest);
            if shared.is_some_and(|open| open.first_group_of_branch as usize <= latest) {
                return Err(SyntaxError::DuplicateGroupName);
            }
        }
        groups.push(self.next_group as usize);
        Ok(())
    }

    /// Reads `name>`. Names are code points whatever the flags.
    pub(super) fn group_name(&mut self) -> Result<String> {
        let mut name = String::new();
        while name.is_empty() || !self.cursor.eat(">") {
            let code_point = if self.cursor.eat("\\u") {
                Some(
                    escape::code_point(&mut self.cursor)
                        .ok_or(SyntaxError::InvalidUnicodeEscape)?,
                )
            } else {
                self.cursor.code_point()
            };
            let allowed = if name.is_empty() { is_name_start } else { is_name_part };
            let character = code_point.and_then(char::from_u32).filter(|&next| allowed(next));
            name.push(character.ok_or(SyntaxError::InvalidGroupName)?);
        }
        Ok(name)
    }
}

fn is_name_start(character: char) -> bool {
    matches!(character, '$' | '_') || CodePointSetData::new::<IdStart>().contains(character)
}

fn is_name_part(character: char) -> bool {
    character == '$' || CodePointSetData::new::<IdContinue>().contains(character)
}
