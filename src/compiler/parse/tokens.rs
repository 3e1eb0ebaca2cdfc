//! The token source between swc's lexer and its parser. It enforces limits by ending the input
//! early, and adjusts the few tokens that swc would get wrong.

use super::depth::Depth;
use super::{MAX_CHAIN_DEPTH, MAX_ELSE_IF_CHAIN, location, messages, scan};
use crate::base::stack::StackLimit;
use crate::compiler::error::SyntaxError;
use std::cell::Cell;
use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::error::{Error, SyntaxError as Kind};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

/// Why the input was ended early. Whatever the parser makes of that is to be ignored.
#[derive(Clone, Copy)]
pub enum Refusal {
    TooDeep(Span),
    LongChain(Span),
}

impl From<Refusal> for SyntaxError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::TooDeep(span) => Self::too_deep(location(span)),
            Refusal::LongChain(span) => Self::new(
                format!("Too many 'else if' branches: the limit is {MAX_ELSE_IF_CHAIN}"),
                location(span),
            ),
        }
    }
}

#[derive(Clone)]
pub struct TokenSource<'a> {
    lexer: Lexer<'a>,
    stack: StackLimit,
    refusal: &'a Cell<Option<Refusal>>,
    history: History,
    /// The `else if` chains that may still be open, outermost first.
    chains: Vec<Chain>,
    depth: Depth,
    /// Where the calls end that are assigned to. Each is given a property whose name is empty.
    assigned_calls: &'a [BytePos],
}

/// What is remembered of the tokens so far, and rewound when the parser backtracks.
#[derive(Clone, Copy)]
pub struct History {
    previous: Token,
    before_previous: Token,
    previous_end: BytePos,
    open_braces: u32,
    loop_variable: Option<LoopVariable>,
}

/// Progress through `for (var name = value`, which sloppy code may follow with `in`.
#[derive(Clone, Copy)]
enum LoopVariable {
    BeforeName,
    AfterName,
    /// With this many brackets open.
    InValue(u32),
}

#[derive(Clone)]
struct Chain {
    open_braces: u32,
    branches: u32,
}

impl<'a> TokenSource<'a> {
    pub fn new(
        lexer: Lexer<'a>,
        stack: StackLimit,
        refusal: &'a Cell<Option<Refusal>>,
        assigned_calls: &'a [BytePos],
    ) -> Self {
        let history = History {
            previous: Token::Eof,
            before_previous: Token::Eof,
            previous_end: BytePos::DUMMY,
            open_braces: 0,
            loop_variable: None,
        };
        let (chains, depth) = Default::default();
        Self { lexer, stack, refusal, history, chains, depth, assigned_calls }
    }

    /// Most tokens are only counted and remembered.
    #[inline(always)]
    fn inspect(&mut self, mut next: TokenAndSpan) -> TokenAndSpan {
        use Token::*;
        let is_special = match next.token {
            TemplateHead | TemplateMiddle | TemplateTail | NoSubstitutionTemplateLiteral => true,
            If | Using | Await | Var => true,
            _ => self.history.previous == QuestionMark,
        };
        let is_escaped = self.lexer.token_flags().contains(TokenFlags::UNICODE);
        if is_special | is_escaped | self.history.loop_variable.is_some() {
            next = self.adjust(next);
        }
        if MAX_CHAIN_DEPTH.is_some_and(|it| self.depth.follow(self.history.previous, &next) > it) {
            self.refusal.set(Some(Refusal::TooDeep(next.span)));
        }
        let opens = matches!(next.token, LBrace | TemplateHead | TemplateMiddle);
        let open_braces = self.history.open_braces + u32::from(opens);
        self.history.open_braces = open_braces.saturating_sub(u32::from(next.token == RBrace));
        self.history.previous_end = next.span.hi;
        self.history.before_previous = std::mem::replace(&mut self.history.previous, next.token);
        next
    }

    #[inline(never)]
    fn adjust(&mut self, mut next: TokenAndSpan) -> TokenAndSpan {
        if self.lexer.token_flags().contains(TokenFlags::UNICODE) {
            next.token = self.escaped_word(next);
        }
        if let Some(progress) = self.history.loop_variable {
            next.token = self.follow_loop_variable(progress, next.token);
        }
        match next.token {
            Token::TemplateHead
            | Token::TemplateMiddle
            | Token::TemplateTail
            | Token::NoSubstitutionTemplateLiteral => {
                self.check_template(next.span);
            }
            // swc reads `?.` as two tokens, and would allow space between them.
            Token::Dot
                if self.history.previous == Token::QuestionMark
                    && self.history.previous_end != next.span.lo =>
            {
                next.token = self.invalid(next.span, Kind::ExpectedIdent);
            }
            Token::If => self.count_branch(next.span),
            Token::Using | Token::Await if self.starts_loop_head() => {
                next = self.start_loop_head(next);
            }
            Token::Var if self.starts_loop_head() => {
                self.history.loop_variable = Some(LoopVariable::BeforeName);
            }
            _ => {}
        }
        next
    }

    fn invalid(&mut self, span: Span, kind: Kind) -> Token {
        self.lexer.set_token_value(Some(TokenValue::Error(Error::new(span, kind))));
        Token::Error
    }

    /// What a word with escapes stands for. It is never a contextual keyword such as `get`.
    #[cold]
    fn escaped_word(&mut self, word: TokenAndSpan) -> Token {
        let Some(TokenValue::Word(name)) = self.lexer.get_token_value() else { return word.token };
        let starts_with_joiner = name.starts_with(['\u{200C}', '\u{200D}']);
        if starts_with_joiner
            || scan::doubtful_escapes(self.read_string(word.span)).next().is_some()
        {
            return self.invalid(word.span, Kind::InvalidUnicodeEscape);
        }
        if word.token.is_known_ident() { Token::Ident } else { word.token }
    }

    /// Takes the cooked value from a part of a template whose escapes give it none.
    fn check_template(&mut self, span: Span) {
        if scan::doubtful_escapes(self.lexer.read_string(span)).next().is_some() {
            let error = Error::new(span, Kind::InvalidStrEscape);
            self.lexer.set_token_value(Some(TokenValue::Template(Err(error))));
        }
    }

    fn count_branch(&mut self, span: Span) {
        let open_braces = self.history.open_braces;
        while self.chains.pop_if(|chain| chain.open_braces > open_braces).is_some() {}
        let current = self.chains.last_mut().filter(|chain| chain.open_braces == open_braces);
        match (self.history.previous, current) {
            (Token::Else, Some(chain)) => {
                chain.branches += 1;
                if chain.branches > MAX_ELSE_IF_CHAIN {
                    self.refusal.set(Some(Refusal::LongChain(span)));
                }
            }
            (Token::Else, None) => self.chains.push(Chain { open_braces, branches: 1 }),
            // This `if` may be inside a branch, and then the chain goes on after it.
            (Token::RParen | Token::Colon | Token::Do, _) | (_, None) => {}
            (_, Some(chain)) => chain.branches = 0,
        }
    }

    fn starts_loop_head(&self) -> bool {
        self.history.previous == Token::LParen && self.history.before_previous == Token::For
    }

    /// Presents the `in` of `for (var name = value in object)` as a semicolon, since swc would take
    /// it for an operator in the value.
    fn follow_loop_variable(&mut self, progress: LoopVariable, token: Token) -> Token {
        use {LoopVariable::*, Token::*};
        self.history.loop_variable = match (progress, token) {
            (BeforeName, _) => token.is_word().then_some(AfterName),
            (AfterName, _) => (token == Eq).then_some(InValue(0)),
            (InValue(0), In) if self.history.previous != Dot => {
                self.history.loop_variable = None;
                return Semi;
            }
            // Between `?` and `:` an `in` is an operator after all.
            (InValue(0), Semi | Comma | QuestionMark) => None,
            (InValue(open), LParen | LBracket | LBrace | TemplateHead | TemplateMiddle) => {
                Some(InValue(open + 1))
            }
            (InValue(open), RParen | RBracket | RBrace) => open.checked_sub(1).map(InValue),
            (InValue(_), _) => Some(progress),
        };
        token
    }

    /// The next token of the property that an assigned call is given.
    #[cold]
    fn empty_property(&mut self) -> Option<TokenAndSpan> {
        let end = *self.assigned_calls.iter().find(|&&end| end == self.history.previous_end)?;
        let token = match self.history.previous {
            Token::RParen => Token::Dot,
            Token::Dot => Token::Null,
            _ => return None,
        };
        Some(TokenAndSpan { token, had_line_break: false, span: Span::new(end, end) })
    }

    /// Presents the `using` or `await using` of `for (using name = …; …; …)` as `const`.
    #[cold]
    fn start_loop_head(&mut self, first: TokenAndSpan) -> TokenAndSpan {
        if self.lexer.read_string(first.span).contains('\\') {
            return first;
        }
        let mut ahead = self.lexer.checkpoint_save();
        let (diagnostics, flags) = (self.diagnostic_checkpoint_save(), self.token_flags());
        let mut result = first;
        let using = if first.token == Token::Await { self.lexer.next_token() } else { first };
        let after_using = self.lexer.checkpoint_save();
        if self.lexer.read_string(using.span) == "using"
            && (first.token == Token::Using || !using.had_line_break)
            && self.reads_initialized_name()
        {
            ahead = after_using;
            result = TokenAndSpan { token: Token::Const, span: first.span.to(using.span), ..first };
        }
        self.lexer.checkpoint_load(ahead);
        self.diagnostic_checkpoint_load(diagnostics);
        self.update_token_flags(|current| *current = flags);
        result
    }

    fn reads_initialized_name(&mut self) -> bool {
        let name = self.lexer.next_token();
        name.token.is_word()
            && !name.had_line_break
            && matches!(self.lexer.next_token().token, Token::Eq | Token::Colon)
    }

    #[cold]
    fn end_early(&mut self) -> TokenAndSpan {
        if self.refusal.get().is_none() {
            self.refusal.set(Some(Refusal::TooDeep(self.lexer.next_token().span)));
        }
        let end = self.lexer.end_pos();
        TokenAndSpan { token: Token::Eof, had_line_break: true, span: Span::new(end, end) }
    }
}

/// Passes methods on to the lexer.
macro_rules! forward {
    (&self: $(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        fn $name(&self $(, $argument: $kind)*) $(-> $result)? {
            self.lexer.$name($($argument),*)
        }
    )*};
    (&mut self: $(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        fn $name(&mut self $(, $argument: $kind)*) $(-> $result)? {
            Tokens::$name(&mut self.lexer $(, $argument)*)
        }
    )*};
}

impl<'a> Tokens for TokenSource<'a> {
    type Checkpoint = (<Lexer<'a> as Tokens>::Checkpoint, History);

    fn first_token(&mut self) -> TokenAndSpan {
        let first = self.lexer.first_token();
        self.inspect(first)
    }

    /// Every level of the parser's recursion reads a token, so this is where to guard the stack.
    #[inline]
    fn next_token(&mut self) -> TokenAndSpan {
        if self.stack.is_reached() || self.refusal.get().is_some() {
            return self.end_early();
        }
        let inserted = if self.assigned_calls.is_empty() { None } else { self.empty_property() };
        let next = inserted.unwrap_or_else(|| self.lexer.next_token());
        self.inspect(next)
    }

    fn rescan_template_token(&mut self, start: BytePos, at_backtick: bool) -> TokenAndSpan {
        if at_backtick && self.history.previous == Token::TemplateHead {
            self.history.open_braces = self.history.open_braces.saturating_sub(1);
        }
        let next = self.lexer.rescan_template_token(start, at_backtick);
        self.inspect(next)
    }

    fn add_error(&mut self, error: Error) {
        if !messages::is_checked_later(error.kind()) {
            self.lexer.add_error(error);
        }
    }

    fn checkpoint_save(&self) -> Self::Checkpoint {
        (self.lexer.checkpoint_save(), self.history)
    }

    fn checkpoint_load(&mut self, (checkpoint, history): Self::Checkpoint) {
        self.history = history;
        self.lexer.checkpoint_load(checkpoint);
    }

    fn try_load_lookahead(&mut self, (checkpoint, history): Self::Checkpoint) -> bool {
        let loaded = self.lexer.try_load_lookahead(checkpoint);
        if loaded {
            self.history = history;
        }
        loaded
    }

    forward! { &self:
        fn ctx() -> Context;
        fn syntax() -> SyntaxFlags;
        fn target() -> EsVersion;
        fn read_string(span: Span) -> &str;
        fn read_atom(span: Span) -> Atom;
        fn start_pos() -> BytePos;
        fn end_pos() -> BytePos;
        fn has_errors() -> bool;
        fn diagnostic_checkpoint_save() -> (usize, usize);
        fn token_flags() -> TokenFlags;
        fn clone_token_value() -> Option<TokenValue>;
        fn get_token_value() -> Option<&TokenValue>;
    }

    forward! { &mut self:
        fn set_ctx(context: Context);
        fn ctx_mut() -> &mut Context;
        fn set_expr_allowed(allowed: bool);
        fn set_next_regexp(start: Option<BytePos>);
        fn add_module_mode_error(error: Error);
        fn take_errors() -> Vec<Error>;
        fn take_script_module_errors() -> Vec<Error>;
        fn diagnostic_checkpoint_load(checkpoint: (usize, usize));
        fn update_token_flags(update: impl FnOnce(&mut TokenFlags));
        fn take_token_value() -> Option<TokenValue>;
        fn set_token_value(value: Option<TokenValue>);
        fn scan_jsx_token() -> TokenAndSpan;
        fn scan_jsx_open_el_terminal_token() -> TokenAndSpan;
        fn scan_jsx_identifier(start: BytePos) -> TokenAndSpan;
        fn scan_jsx_attribute_value() -> TokenAndSpan;
        fn rescan_jsx_token(start: BytePos) -> TokenAndSpan;
        fn rescan_jsx_open_el_terminal_token(start: BytePos) -> TokenAndSpan;
        fn rescan_type_gt(span: Span) -> TokenAndSpan;
    }
}
