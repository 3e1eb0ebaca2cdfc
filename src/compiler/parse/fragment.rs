//! Parses one function again, out of a source that is known to be valid.

use super::*;
use std::ops::Range;
use std::sync::atomic::Ordering;

/// A function's text as a statement, in which every token has the position that it has in the source.
pub struct Fragment {
    text: String,
    first_position: BytePos,
    /// The length without what is blanked out.
    length: usize,
    goal: Goal,
}

impl Fragment {
    /// `opening` and then a range of the source, but for the insides of the bodies in `blanks`.
    pub fn new(
        source: &Source,
        opening: String,
        range: Range<u32>,
        blanks: &[&Range<u32>],
        is_in_module: bool,
    ) -> Option<Self> {
        let part = |start: u32, end: u32| source.text.get(start as usize..end as usize);
        let mut length = opening.len() + part(range.start, range.end)?.len();
        let first_position = BytePos(range.start + FIRST_POSITION - opening.len() as u32);
        let (mut text, mut position) = (opening, range.start);
        text.reserve(length);
        for body in blanks {
            // The lexer passes over a comment faster than over white space.
            let Some(padding) = part(body.start, body.end)?.len().checked_sub("{/**/}".len())
            else {
                continue;
            };
            text += part(position, body.start)?;
            text += "{/*";
            push_spaces(&mut text, padding);
            text += "*/}";
            (position, length) = (body.end, length - padding);
        }
        text += part(position, range.end)?;
        let goal = if is_in_module { Goal::Module } else { Goal::Script };
        Some(Self { text, first_position, length, goal })
    }
}

fn push_spaces(text: &mut String, count: usize) {
    const SPACES: &str = match str::from_utf8(&[b' '; 256]) {
        Ok(spaces) => spaces,
        Err(_) => unreachable!(),
    };
    text.extend(std::iter::repeat_n(SPACES, count / SPACES.len()));
    text.push_str(&SPACES[..count % SPACES.len()]);
}

/// Lends the fragment's tree to `then`. However little stack the caller has left, the outcome is the
/// same, since it is kept.
pub fn with_fragment<T>(
    source: &Source,
    fragment: &Fragment,
    then: impl Fn(&Stmt, StackLimit) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    source.assembled_later.fetch_add(fragment.length, Ordering::Relaxed);
    let input = Input { source: &source.text, fragment: Some(fragment) };
    let attempt = |nesting_stack| {
        let stack = StackLimit::current();
        let program =
            tree_with_assigned_calls(input, &fragment.goal, stack.at_most(nesting_stack))?;
        let statement = match &program {
            Program::Script(script) => script.body.first(),
            Program::Module(module) => module.body.first().and_then(ModuleItem::as_stmt),
        };
        then(statement.unwrap_or(&Stmt::default()), stack)
    };
    on_enough_stack(fragment.length, attempt, Ok)
}

/// What the lexer is to read.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub source: &'a str,
    pub fragment: Option<&'a Fragment>,
}

impl<'a> Input<'a> {
    pub fn lexer(self, goal: &Goal) -> Lexer<'a> {
        if let Some(fragment) = self.fragment {
            return lexer_at(&fragment.text, fragment.first_position, false);
        }
        // swc takes a byte order mark for white space, after which `#!` would come too late.
        let is_file = !matches!(goal, Goal::Eval(_));
        let has_mark = is_file && self.source.starts_with("\u{FEFF}#!");
        let start = if has_mark { '\u{FEFF}'.len_utf8() } else { 0 };
        lexer(self.source, start, matches!(goal, Goal::TypeScript))
    }
}
