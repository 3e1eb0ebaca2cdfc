//! Source text to a tree that is known to be a valid program.
//!
//! swc builds the tree and `early` checks it. The tree never leaves [`with_tree`], because even
//! dropping it needs a stack that is sized for it.

pub(super) mod messages;
pub(super) mod scan;
#[cfg(test)]
mod tests;
mod tokens;

use super::early;
use super::error::SyntaxError;
use crate::base::stack::StackLimit;
use crate::bytecode::{EvalOrigin, Location, Protocol, Source};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{
    Decl, EsVersion, Expr, ForStmt, Ident, MemberExpr, ModuleItem, Program, Script, Stmt, VarDecl,
};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::{Context, EsSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};
use tokens::TokenSource;

/// The most bytes that a source may have.
pub const MAX_SOURCE_LENGTH: usize = 64 << 20;
/// The most `else if` branches in one chain. swc takes quadratic time over them.
pub const MAX_ELSE_IF_CHAIN: u32 = 10_000;
/// More digits than any BigInt has. swc would take quadratic time to read them.
const MAX_BIG_INTEGER_DIGITS: usize = 320_000;
/// The most assignments to calls in one source. Each takes another parse.
const MAX_ASSIGNED_CALLS: usize = 16;

/// swc reads `a + a + …` in a loop, but drops it by recursion that nothing can interrupt. This much
/// stack for each byte of source is enough for the longest chain that the source could hold.
const CHAIN_STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 192 } else { 64 };
/// The stack for nested brackets that makes it worth trying to parse without a new one.
const SHALLOW_NESTING_STACK: usize = 512 << 10;
/// The stack for nested brackets on a new stack: several thousand levels.
const DEEP_NESTING_STACK: usize = 32 << 20;

/// The position of a source's first byte. swc keeps 0 for nodes that have no position.
const FIRST_POSITION: u32 = 1;

/// What a source is meant to be. Only `Module` and `TypeScript` give a `Program::Module`.
#[derive(Clone, Debug, Default)]
pub enum Goal {
    #[default]
    Script,
    Module,
    Eval(EvalContext),
    /// The body of a function that takes [`COMMON_JS_PARAMETERS`].
    CommonJs,
    /// A script with top-level `await`.
    Repl,
    /// A script or a module that is only to have its types removed, and so is not checked.
    TypeScript,
}

pub const COMMON_JS_PARAMETERS: [&str; 5] =
    ["exports", "require", "module", "__filename", "__dirname"];

/// What the code around a direct `eval` allows. The default suits an indirect one.
#[derive(Clone, Debug, Default)]
pub struct EvalContext {
    pub strict: bool,
    pub allow_new_target: bool,
    pub allow_super_property: bool,
    pub allow_super_call: bool,
    /// Forbids `arguments`.
    pub in_class_field: bool,
    /// The private names in scope, with or without their `#`.
    pub private_names: Vec<String>,
}

/// The UTF-8 offset of a position in the source's text.
#[inline]
pub fn offset(position: BytePos) -> u32 {
    position.0.saturating_sub(FIRST_POSITION)
}

/// The location of a node, pointing at its start.
#[inline]
pub fn location(span: Span) -> Location {
    Location { start: offset(span.lo), end: offset(span.hi), point: offset(span.lo) }
}

/// The span of all of a source that [`with_tree`] has accepted.
pub(super) fn whole_span(source: &Source) -> Span {
    Span::new(BytePos(FIRST_POSITION), BytePos(FIRST_POSITION + source.text.len() as u32))
}

/// Whether the declaration in `for (declaration; …; …)` is `using` or `await using`. swc's tree has
/// no place for those there, so they appear in it as `const`.
pub fn loop_disposal(text: &str, declaration: &VarDecl) -> Option<Protocol> {
    match scan::from(text, declaration.span.lo).as_bytes().first() {
        Some(b'u') => Some(Protocol::Sync),
        Some(b'a') => Some(Protocol::Async),
        _ => None,
    }
}

/// The name in `for (var name = value in object)`. swc cannot read that, so it appears in the tree
/// as a plain `for` whose test is the object.
///
/// <https://tc39.es/ecma262/#sec-initializers-in-forin-statement-heads>
pub fn initialized_key<'t>(text: &str, head: &'t ForStmt) -> Option<&'t Ident> {
    let declarator = head.init.as_ref()?.as_var_decl()?.decls.first()?;
    let is_followed_by_in =
        scan::skip_trivia(scan::from(text, declarator.span.hi)).starts_with("in");
    declarator.name.as_ident().filter(|_| is_followed_by_in).map(|name| &name.id)
}

/// The call in `call() = value`. swc's tree has no place for one there, so it appears in it with a
/// property whose name is empty.
///
/// <https://tc39.es/ecma262/#sec-runtime-errors-for-function-call-assignment-targets>
pub fn assigned_call(target: &MemberExpr) -> Option<&Expr> {
    let name = target.prop.span();
    (name.lo == name.hi).then_some(&target.obj)
}

/// Parses `source`, checks its early errors, and lends the tree to `then` with the limit of the
/// stack that it runs on.
pub fn with_tree<T>(
    source: &Source,
    goal: &Goal,
    then: impl FnOnce(&Program, StackLimit) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    let text = source.text.as_str();
    if text.len() > MAX_SOURCE_LENGTH {
        let message = format!("Source text is too long: the limit is {MAX_SOURCE_LENGTH} bytes");
        return Err(SyntaxError::new(message, Location::default()));
    }
    if let Some(start) = scan::long_big_integer(text, MAX_BIG_INTEGER_DIGITS) {
        let start = start as u32;
        return Err(SyntaxError::new(
            messages::BIGINT_SIZE,
            Location { start, end: start, point: start },
        ));
    }
    let chain_stack = text.len().saturating_mul(CHAIN_STACK_PER_BYTE);
    let spare_stack = crate::base::stack::remaining().unwrap_or(0).saturating_sub(chain_stack);
    if spare_stack >= SHALLOW_NESTING_STACK {
        // Half is held back for `then`, which cannot be tried a second time.
        match checked_tree(text, goal, DEEP_NESTING_STACK.min(spare_stack / 2)) {
            Ok(program) => return then(&program, StackLimit::current()),
            Err(error) if error.is_too_deep() => {}
            Err(error) => return Err(error),
        }
    }
    on_new_stack(chain_stack.saturating_add(2 * DEEP_NESTING_STACK), || {
        then(&checked_tree(text, goal, DEEP_NESTING_STACK)?, StackLimit::current())
    })
}

fn on_new_stack<T>(
    bytes: usize,
    body: impl FnOnce() -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    // stacker panics if the system refuses the memory, so ask for as much first in a way that can
    // fail. None of it is touched.
    let mut trial = Vec::<u8>::new();
    if trial.try_reserve_exact(bytes).is_err() {
        let message = "Source text is too long for the memory that is available";
        return Err(SyntaxError::new(message, Location::default()));
    }
    drop(std::hint::black_box(trial));
    stacker::grow(bytes, body)
}

/// Parses `new Function(parameters, body)` or one of its relatives, and lends it to `then`.
///
/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
pub fn with_dynamic_function<T>(
    parameters: &str,
    body: &str,
    is_async: bool,
    is_generator: bool,
    origin: Option<EvalOrigin>,
    then: impl FnOnce(&Arc<Source>, &swc_ecma_ast::Function, StackLimit) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    let prefix = if is_async { "async " } else { "" };
    let star = if is_generator { "*" } else { "" };
    let head = format!("{prefix}function{star} anonymous({parameters}\n) ");
    let source = Arc::new(Source::new("", format!("{head}{{\n{body}\n}}")).made_by(origin));
    // The two parts are valid apart exactly when the braces written here delimit the body.
    with_tree(&source, &Goal::Script, |program, stack| {
        let function = match program.as_script().and_then(|script| script.body.first()) {
            Some(Stmt::Decl(Decl::Fn(declaration))) => Some(&*declaration.function),
            _ => None,
        };
        let found = function
            .and_then(|function| function.body.as_ref())
            .map(|body| location(body.span))
            .unwrap_or_default();
        match function.filter(|_| found.start as usize == head.len()) {
            None => Err(SyntaxError::new("Arg string terminates parameters early", found)),
            Some(_) if found.end as usize != source.text.len() => {
                Err(SyntaxError::new("Unexpected token '}'", found))
            }
            Some(function) => then(&source, function, stack),
        }
    })
}

/// Whether a source that does not parse as a script was meant to be a module.
pub fn has_module_syntax(source: &Source) -> bool {
    let check = |goal| with_tree(source, &goal, |_, _| Ok(()));
    check(Goal::CommonJs).is_err_and(|error| {
        messages::MODULE_ONLY.contains(&error.message.as_str()) || check(Goal::Module).is_ok()
    })
}

fn checked_tree(text: &str, goal: &Goal, nesting_stack: usize) -> Result<Program, SyntaxError> {
    let program =
        tree_with_assigned_calls(text, goal, StackLimit::current().at_most(nesting_stack))?;
    if !matches!(goal, Goal::TypeScript) {
        early::check(text, &program, goal, StackLimit::current())?;
    }
    Ok(program)
}

/// Parses again for each assignment to a call that swc refuses, this time disguising it.
fn tree_with_assigned_calls(
    text: &str,
    goal: &Goal,
    stack: StackLimit,
) -> Result<Program, SyntaxError> {
    let mut assigned_calls = Vec::new();
    loop {
        match tree(text, goal, stack, &assigned_calls) {
            Err(SyntaxError { message, location, .. })
                if message == messages::ASSIGNMENT_TARGET
                    && text.get(..location.end as usize).is_some_and(|it| it.ends_with(')'))
                    && assigned_calls.len() < MAX_ASSIGNED_CALLS =>
            {
                assigned_calls.push(BytePos(location.end + FIRST_POSITION));
            }
            outcome => return outcome,
        }
    }
}

fn tree(
    text: &str,
    goal: &Goal,
    stack: StackLimit,
    assigned_calls: &[BytePos],
) -> Result<Program, SyntaxError> {
    // swc takes a byte order mark for white space, after which `#!` would come too late.
    let is_file = !matches!(goal, Goal::Eval(_));
    let start = if is_file && text.starts_with("\u{FEFF}#!") { '\u{FEFF}'.len_utf8() } else { 0 };
    let refusal = Cell::new(None);
    let lexer = lexer(text, start, matches!(goal, Goal::TypeScript));
    let mut parser = Parser::new_from(TokenSource::new(lexer, stack, &refusal, assigned_calls));
    let parse = AssertUnwindSafe(|| match goal {
        Goal::Script | Goal::Eval(_) => parser.parse_script().map(Program::Script),
        Goal::CommonJs => parser.parse_commonjs().map(Program::Script),
        Goal::Module => parser.parse_module().map(Program::Module),
        // Only this entry point reads top-level `await` in sloppy code.
        Goal::Repl | Goal::TypeScript => parser.parse_program(),
    });
    // swc's own assertions fail on a few invalid programs.
    let outcome = catch_unwind(parse);
    if let Some(refusal) = refusal.get() {
        return Err(refusal.into());
    }
    let result =
        outcome.map_err(|_| messages::unexpected_token(text, parser.input().cur.span.lo))?;
    let is_module = matches!(goal, Goal::Module);
    if !is_module {
        parser.input_mut().iter.ctx_mut().remove(Context::Module);
    }
    let mut recovered = parser.take_errors();
    recovered.retain(|error| !messages::is_checked_later(error.kind()));
    let errors = recovered.iter().chain(result.as_ref().err());
    if let Some(first) = errors.min_by_key(|error| error.span().lo) {
        return Err(messages::translate(text, first));
    }
    match result.map_err(|error| messages::translate(text, &error))? {
        Program::Module(module) if !is_module && !matches!(goal, Goal::TypeScript) => {
            let body = module.body.into_iter().map(script_statement).collect::<Result<_, _>>()?;
            Ok(Program::Script(Script { span: module.span, body, shebang: module.shebang }))
        }
        program => Ok(program),
    }
}

fn script_statement(item: ModuleItem) -> Result<Stmt, SyntaxError> {
    match item {
        ModuleItem::Stmt(statement) => Ok(statement),
        ModuleItem::ModuleDecl(declaration) => {
            let message = if declaration.is_import() { messages::IMPORT } else { messages::EXPORT };
            Err(SyntaxError::new(message, location(declaration.span())))
        }
    }
}

/// A lexer for `text` from the offset `start`.
fn lexer(text: &str, start: usize, typescript: bool) -> Lexer<'_> {
    let syntax = if typescript {
        Syntax::Typescript(TsSyntax::default())
    } else {
        Syntax::Es(EsSyntax {
            import_attributes: true,
            explicit_resource_management: true,
            // `early` knows where these two belong, which for `eval` depends on the caller.
            allow_super_outside_method: true,
            allow_return_outside_function: true,
            ..EsSyntax::default()
        })
    };
    // `MAX_SOURCE_LENGTH` keeps offsets in range.
    let position = |offset: usize| BytePos(offset as u32 + FIRST_POSITION);
    let input = StringInput::new(&text[start..], position(start), position(text.len()));
    Lexer::new(syntax, EsVersion::latest(), input, None)
}
