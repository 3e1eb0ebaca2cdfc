//! The syntax tree as an indented outline, with ESTree's names for nodes and their parts.
//!
//! It shows what the assembler sees, so TypeScript's types are left out.

mod declarations;
mod expressions;
mod statements;
#[cfg(test)]
mod tests;

use super::error::SyntaxError;
use super::parse::{self, Goal};
use crate::bytecode::dump::{DumpFormat, quote, shorten};
use crate::bytecode::{LineColumn, Source};
use std::fmt::Write;
use swc_common::{Span, Spanned};

/// Past this depth, lines give their depth as a number. A long chain's indentation would otherwise
/// take quadratic space.
const DEEPEST_INDENT: usize = 40;
/// The most characters of a name or literal that the text format shows.
const DETAIL_WIDTH: usize = 60;

/// Parses `source` and gives its tree, with one line for each node.
pub fn dump_tree(source: &Source, goal: &Goal, format: DumpFormat) -> Result<String, SyntaxError> {
    parse::with_tree(source, goal, |program, _| {
        let mut output = String::new();
        let mut pending: Vec<(usize, &str, &dyn Describe)> = vec![(0, "", program)];
        while let Some((depth, role, item)) = pending.pop() {
            let Some(node) = item.describe(&source.text) else { continue };
            let position = source.line_column(parse::offset(node.span.lo));
            match format {
                DumpFormat::Text => node.write_text(&mut output, depth, role, position),
                DumpFormat::Json => node.write_json(&mut output, depth, role, position),
            }
            pending.extend(node.children.iter().rev().map(|&(role, item)| (depth + 1, role, item)));
        }
        Ok(output)
    })
}

trait Describe {
    /// This node, or `None` if it is erased. `text` is the whole source.
    fn describe(&self, text: &str) -> Option<Node<'_>>;
}

impl<T: Describe> Describe for Box<T> {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        (**self).describe(text)
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        self.as_ref()?.describe(text)
    }
}

struct Node<'a> {
    kind: &'static str,
    span: Span,
    /// A name, a literal, an operator or keywords.
    detail: String,
    /// Each with its role, which is empty where that is plain to see.
    children: Vec<(&'static str, &'a dyn Describe)>,
}

impl<'a> Node<'a> {
    fn new(kind: &'static str, item: &impl Spanned) -> Self {
        Self { kind, span: item.span(), detail: String::new(), children: Vec::new() }
    }

    fn detail(mut self, word: &str) -> Self {
        if !self.detail.is_empty() && !word.is_empty() {
            self.detail.push(' ');
        }
        self.detail.push_str(word);
        self
    }

    fn flag(self, is_set: bool, word: &str) -> Self {
        if is_set { self.detail(word) } else { self }
    }

    fn child(mut self, role: &'static str, item: &'a dyn Describe) -> Self {
        self.children.push((role, item));
        self
    }

    fn list(self, role: &'static str, items: &'a [impl Describe]) -> Self {
        items.iter().fold(self, |node, item| node.child(role, item))
    }

    fn write_text(&self, output: &mut String, depth: usize, role: &str, position: LineColumn) {
        output.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
        if depth > DEEPEST_INDENT {
            _ = write!(output, "({depth}) ");
        }
        if !role.is_empty() {
            _ = write!(output, "{role}: ");
        }
        output.push_str(self.kind);
        if !self.detail.is_empty() {
            _ = write!(output, " {}", shorten(self.detail.clone(), DETAIL_WIDTH));
        }
        _ = writeln!(output, " @{}:{}", position.line, position.column);
    }

    fn write_json(&self, output: &mut String, depth: usize, role: &str, position: LineColumn) {
        let (kind, detail, range) = (self.kind, quote(&self.detail), parse::location(self.span));
        let LineColumn { line, column } = position;
        _ = write!(output, r#"{{"type":"node","depth":{depth},"role":"{role}","kind":"{kind}","#);
        _ = write!(output, r#""detail":{detail},"line":{line},"column":{column},"#);
        _ = writeln!(output, r#""start":{},"end":{}}}"#, range.start, range.end);
    }
}

/// Describes types that always give a node.
macro_rules! describe {
    ($($kind:ty => |$item:ident| $node:expr;)*) => {$(
        impl Describe for $kind {
            fn describe(&self, _: &str) -> Option<Node<'_>> {
                let $item = self;
                Some($node)
            }
        }
    )*};
}

/// Describes enumerations that only choose among other nodes.
macro_rules! delegate {
    ($($kind:ident: $($variant:ident)|+;)*) => {$(
        impl Describe for $kind {
            fn describe(&self, text: &str) -> Option<Node<'_>> {
                match self {
                    $(Self::$variant(item) => item.describe(text),)+
                }
            }
        }
    )*};
}

use {delegate, describe};
