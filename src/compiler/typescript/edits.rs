//! Changes to a text that keep its lines, and its columns wherever there is room.

use crate::compiler::parse::{offset, scan};
use swc_common::{BytePos, Span, Spanned};

/// The words before a class, a member or a parameter that only the type checker reads.
const MODIFIERS: [&str; 6] = ["public", "protected", "private", "readonly", "override", "abstract"];

struct Edit {
    span: Span,
    /// What takes the span's place, before the spaces that fill the rest of it.
    text: String,
}

/// Edits may be made in any order, but must not overlap.
pub struct Edits<'a> {
    text: &'a str,
    list: Vec<Edit>,
    /// The index of the edit that ends last.
    furthest: Option<usize>,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, list: Vec::new(), furthest: None }
    }

    pub fn read(&self, span: Span) -> &'a str {
        self.text.get(offset(span.lo) as usize..offset(span.hi) as usize).unwrap_or_default()
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        if self.furthest.is_none_or(|index| self.list[index].span.hi <= span.hi) {
            self.furthest = Some(self.list.len());
        }
        self.list.push(Edit { span, text: text.into() });
    }

    pub fn insert(&mut self, position: BytePos, text: impl Into<String>) {
        self.replace(Span::new(position, position), text);
    }

    pub fn erase(&mut self, span: Span) {
        self.replace(span, "");
    }

    pub fn erase_any(&mut self, node: &Option<impl Spanned>) {
        if let Some(node) = node {
            self.erase(node.span());
        }
    }

    /// Erases an element of a list, and its comma.
    pub fn erase_element(&mut self, span: Span) {
        self.erase(span);
        self.erase_sign(span.hi, &[',']);
    }

    /// Erases the next token, if it is one of these signs.
    pub fn erase_sign(&mut self, from: BytePos, signs: &[char]) {
        let (start, rest) = self.next_token(from);
        if rest.starts_with(signs) {
            self.erase(Span::new(start, start + BytePos(1)));
        }
    }

    /// Erases TypeScript's modifiers among the words that a span starts with. `separator` takes the
    /// place of one that comes first.
    pub fn erase_modifiers(&mut self, span: Span, separator: &str) {
        let mut position = span.lo;
        loop {
            let word = self.next_word(position);
            let spelling = self.read(word);
            if word.lo >= span.hi || matches!(spelling, "" | "class") {
                return;
            } else if MODIFIERS.contains(&spelling) {
                self.replace(word, if word.lo == span.lo { separator } else { "" });
            }
            position = word.hi;
        }
    }

    /// Gives a statement or a field that ends in a type its semicolon. Without the type, the next line
    /// might continue it.
    pub fn terminate(&mut self, end: BytePos) {
        let last = self.furthest.map(|index| &mut self.list[index]);
        if let Some(edit) = last.filter(|edit| edit.span.hi == end) {
            edit.text.push(';');
        }
    }

    /// Where the next token starts, and the text from there on.
    pub fn next_token(&self, from: BytePos) -> (BytePos, &'a str) {
        let all = scan::from(self.text, from);
        let rest = scan::skip_trivia(all);
        (from + BytePos((all.len() - rest.len()) as u32), rest)
    }

    /// The next token if it is a name or a keyword, or else an empty span.
    pub fn next_word(&self, from: BytePos) -> Span {
        let (start, rest) = self.next_token(from);
        let is_part = |next| next == '\\' || swc_ecma_ast::Ident::is_valid_continue(next);
        let length = rest.len() - rest.trim_start_matches(is_part).len();
        Span::new(start, start + BytePos(length as u32))
    }

    /// Where some text last starts before a position.
    pub fn find_before(&self, position: BytePos, wanted: &str) -> BytePos {
        let before = self.text.get(..offset(position) as usize).unwrap_or_default();
        position - BytePos(before.rfind(wanted).map_or(0, |start| before.len() - start) as u32)
    }

    pub fn spans_lines(&self, span: Span) -> bool {
        self.read(span).contains(scan::LINE_TERMINATORS)
    }

    pub fn apply(mut self) -> String {
        self.list.sort_by_key(|edit| (edit.span.lo, edit.span.hi));
        let (mut result, mut copied) = (String::with_capacity(self.text.len()), 0);
        for Edit { span, text } in &self.list {
            result += self.text.get(copied..offset(span.lo) as usize).unwrap_or_default();
            result += text;
            let mut filled = text.len();
            for character in self.read(*span).chars() {
                if scan::LINE_TERMINATORS.contains(&character) {
                    result.push(character);
                    filled = 0;
                } else if filled > 0 {
                    filled -= 1;
                } else {
                    // Columns count UTF-16 units.
                    result.extend(std::iter::repeat_n(' ', character.len_utf16()));
                }
            }
            copied = copied.max(offset(span.hi) as usize);
        }
        result + &self.text[copied..]
    }
}
