//! Source text to a tree that is known to be a valid program.
//!
//! swc builds the tree and `early` checks it. The tree never leaves [`with_tree`], because even
//! dropping it needs a stack that is sized for it.

mod depth;
mod disguises;
mod fragment;
pub(super) mod messages;
mod resources;
pub(super) mod scan;
#[cfg(test)]
mod tests;
mod tokens;

pub use disguises::{assigned_call, initialized_key, loop_disposal};
pub use fragment::{Fragment, with_fragment};
pub use resources::allow_threads;

use super::early;
use super::error::SyntaxError;
use super::outline::{Deferral, Outlines};
use crate::base::stack::StackLimit;
use crate::bytecode::{Location, Source};
use fragment::Input;
use resources::on_enough_stack;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{Decl, EsVersion, ModuleItem, Program, Script, Stmt};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::{Context, EsSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};
use tokens::TokenSource;

/// The most bytes that a source may have.
pub const MAX_SOURCE_LENGTH: usize = 64 << 20;
/// The most `else if` branches in one chain. swc takes quadratic time over them.
pub const MAX_ELSE_IF_CHAIN: u32 = 10_000;
/// The most links in a chain of operators or calls, where the stack cannot be made to fit the source.
const MAX_CHAIN_DEPTH: Option<u32> = if cfg!(target_family = "wasm") { Some(1_000) } else { None };
/// More digits than any BigInt has. swc would take quadratic time to read them.
const MAX_BIG_INTEGER_DIGITS: usize = 320_000;
/// The most assignments to calls in one source. Each takes another parse.
const MAX_ASSIGNED_CALLS: usize = 16;

/// The position of a source's first byte. swc keeps 0 for nodes that have no position, and a
/// [`Fragment`] needs room for its opening.
const FIRST_POSITION: u32 = 32;

/// A valid program, with the outlines of the functions in it that are to be deferred.
pub(super) struct Checked<'a> {
    pub program: &'a Program,
    pub outlines: Option<Arc<Outlines>>,
    /// The limit of the stack that the tree is lent on.
    pub stack: StackLimit,
}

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

pub(super) fn span(location: Location) -> Span {
    Span::new(BytePos(location.start + FIRST_POSITION), BytePos(location.end + FIRST_POSITION))
}

/// The span of all of a source that [`with_tree`] has accepted.
pub(super) fn whole_span(source: &Source) -> Span {
    Span::new(BytePos(FIRST_POSITION), BytePos(FIRST_POSITION + source.text.len() as u32))
}

/// Parses `source`, checks its early errors, and lends the tree to `then` with the limit of the
/// stack that it runs on.
pub fn with_tree<T>(
    source: &Source,
    goal: &Goal,
    then: impl FnOnce(&Program, StackLimit) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    with_checked_tree(source, goal, Deferral::Never, |it| then(it.program, it.stack))
}

pub(super) fn with_checked_tree<T>(
    source: &Source,
    goal: &Goal,
    deferral: Deferral,
    then: impl FnOnce(Checked) -> Result<T, SyntaxError>,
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
    let attempt = |nesting_stack| checked_tree(text, goal, deferral, nesting_stack);
    on_enough_stack(text.len(), attempt, |(program, outlines)| {
        let outlines = outlines.map(Arc::new);
        let result = then(Checked { program: &program, outlines, stack: StackLimit::current() });
        resources::free(program, text.len());
        result
    })
}

/// The function in the text that `new Function` puts together, whose body should open at `brace`.
///
/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
pub(super) fn dynamic_function<'a>(
    program: &'a Program,
    source: &Source,
    brace: usize,
) -> Result<&'a swc_ecma_ast::Function, SyntaxError> {
    let function = match program.as_script().and_then(|script| script.body.first()) {
        Some(Stmt::Decl(Decl::Fn(declaration))) => Some(&*declaration.function),
        _ => None,
    };
    let found = function
        .and_then(|function| function.body.as_ref())
        .map(|body| location(body.span))
        .unwrap_or_default();
    // The two parts are valid apart exactly when the braces that were added delimit the body.
    match function.filter(|_| found.start as usize == brace) {
        None => Err(SyntaxError::new("Arg string terminates parameters early", found)),
        Some(_) if found.end as usize != source.text.len() => {
            Err(SyntaxError::new("Unexpected token '}'", found))
        }
        Some(function) => Ok(function),
    }
}

/// Whether a source that does not parse as a script was meant to be a module.
pub fn has_module_syntax(source: &Source) -> bool {
    let check = |goal| with_tree(source, &goal, |_, _| Ok(()));
    check(Goal::CommonJs).is_err_and(|error| {
        messages::MODULE_ONLY.contains(&error.message.as_str()) || check(Goal::Module).is_ok()
    })
}

fn checked_tree(
    text: &str,
    goal: &Goal,
    deferral: Deferral,
    nesting_stack: usize,
) -> Result<(Program, Option<Outlines>), SyntaxError> {
    let (input, stack) = (Input { source: text, fragment: None }, StackLimit::current());
    let program = tree_with_assigned_calls(input, goal, stack.at_most(nesting_stack))?;
    let outlines = match goal {
        Goal::TypeScript => None,
        _ => early::check(text, &program, goal, deferral, stack)?,
    };
    Ok((program, outlines))
}

/// Parses again for each assignment to a call that swc refuses, this time disguising it.
fn tree_with_assigned_calls(
    input: Input,
    goal: &Goal,
    stack: StackLimit,
) -> Result<Program, SyntaxError> {
    let mut assigned_calls = Vec::new();
    loop {
        match tree(input, goal, stack, &assigned_calls) {
            Err(SyntaxError { message, location, .. })
                if message == messages::ASSIGNMENT_TARGET
                    && input
                        .source
                        .get(..location.end as usize)
                        .is_some_and(|it| it.ends_with(')'))
                    && assigned_calls.len() < MAX_ASSIGNED_CALLS =>
            {
                assigned_calls.push(BytePos(location.end + FIRST_POSITION));
            }
            outcome => return outcome,
        }
    }
}

fn tree(
    input: Input,
    goal: &Goal,
    stack: StackLimit,
    assigned_calls: &[BytePos],
) -> Result<Program, SyntaxError> {
    let (text, lexer, refusal) = (input.source, input.lexer(goal), Cell::new(None));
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
    // `MAX_SOURCE_LENGTH` keeps offsets in range.
    lexer_at(&text[start..], BytePos(start as u32 + FIRST_POSITION), typescript)
}

fn lexer_at(text: &str, first_position: BytePos, typescript: bool) -> Lexer<'_> {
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
    let input = StringInput::new(text, first_position, first_position + BytePos(text.len() as u32));
    Lexer::new(syntax, EsVersion::latest(), input, None)
}
