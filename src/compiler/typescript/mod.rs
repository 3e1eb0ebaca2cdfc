//! TypeScript to JavaScript, as text, so that nothing later can tell that there were types.
//!
//! Types become spaces. Enums, namespaces and parameter properties become code on the lines where
//! they stood. So every line keeps its number, and a column moves only after generated code.

mod classes;
mod edits;
mod expressions;
mod generated;
mod names;
mod statements;
#[cfg(test)]
mod tests;

use super::SyntaxError;
use super::parse::{self, Goal};
use crate::base::stack::StackLimit;
use crate::bytecode::Source;
use edits::Edits;
use names::Names;
use swc_common::Span;
use swc_ecma_ast::Program;

/// One walk over the tree, which notes the changes to make to the text.
struct Translator<'a> {
    edits: Edits<'a>,
    names: Names,
    stack: StackLimit,
    /// Where the walk gave up for lack of stack.
    too_deep: Option<Span>,
}

/// The program without its types. Whether that is valid JavaScript is not checked here.
pub fn to_javascript(source: &Source) -> Result<String, SyntaxError> {
    parse::with_tree(source, &Goal::TypeScript, |program, stack| {
        let edits = Edits::new(&source.text);
        let mut translator = Translator { edits, names: Names::default(), stack, too_deep: None };
        match program {
            Program::Module(module) => translator.items(&module.body),
            Program::Script(script) => translator.statements(&script.body),
        }
        let Translator { mut edits, names, too_deep, .. } = translator;
        if let Some(span) = too_deep {
            return Err(SyntaxError::too_deep(parse::location(span)));
        }
        for (position, prefix) in names.into_prefixes() {
            edits.insert(position, prefix);
        }
        Ok(edits.apply())
    })
}

impl Translator<'_> {
    /// Guards each recursion of the walk.
    fn has_room(&mut self, span: impl FnOnce() -> Span) -> bool {
        if self.stack.is_reached() {
            self.too_deep.get_or_insert_with(span);
        }
        self.too_deep.is_none()
    }
}

/// The JavaScript for input that may or may not have types, if it has any.
pub fn to_javascript_if_typed(text: &str) -> Option<String> {
    to_javascript(&Source::new("", text)).ok().filter(|javascript| javascript != text)
}
