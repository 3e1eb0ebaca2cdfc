//! How deep a tree will be, judged from its tokens.
//!
//! swc reads a chain such as `a + b + …` or `a.b().c()…` in a loop, but drops it by recursion. Where
//! no stack can be made to fit the source, a chain must be refused before its tree exists.

use swc_ecma_parser::unstable::{Token, TokenAndSpan};

/// What has been read inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The operators, accesses and calls of the current expression.
    links: u32,
    /// The depth of the deepest brackets that it has closed.
    nested: u32,
    /// The depth of the deepest expression before it.
    finished: u32,
}

impl Level {
    fn depth(self) -> u32 {
        self.finished.max(self.links + self.nested)
    }
}

#[derive(Clone, Default)]
pub struct Depth {
    current: Level,
    outer: Vec<Level>,
}

impl Depth {
    /// Takes in a token, and gives the depth of the innermost brackets so far.
    pub fn follow(&mut self, previous: Token, next: &TokenAndSpan) -> u32 {
        use Token::*;
        if is_link(next.token) {
            self.current.links += 1;
        } else if matches!(next.token, Comma | Semi) || starts_statement(previous, next) {
            self.current = Level { finished: self.current.depth(), ..Level::default() };
        }
        match next.token {
            // A template's head may be read twice, and only the second time follows a first.
            TemplateHead if previous == TemplateHead => {}
            LParen | LBracket | LBrace | TemplateHead | TemplateMiddle => {
                self.outer.push(std::mem::take(&mut self.current));
            }
            RParen | RBracket | RBrace => {
                let inner = self.current.depth();
                self.current = self.outer.pop().unwrap_or_default();
                self.current.nested = self.current.nested.max(inner);
            }
            _ => {}
        }
        self.current.depth()
    }
}

fn is_link(token: Token) -> bool {
    use Token::*;
    token.is_bin_op()
        || matches!(token, In | InstanceOf | As | Satisfies | Bang | Dot | LParen | LBracket)
        || matches!(token, TemplateHead | NoSubstitutionTemplateLiteral)
}

/// Whether a word, which is no operator, follows a block or a line that ends with an operand.
fn starts_statement(previous: Token, next: &TokenAndSpan) -> bool {
    use Token::*;
    let ends_operand = previous.is_known_ident()
        || matches!(previous, RParen | RBracket | Ident | Str | Num | True | False | Null | This);
    next.token.is_word()
        && next.token != Extends
        && (previous == RBrace || (next.had_line_break && ends_operand))
}
