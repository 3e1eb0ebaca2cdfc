//! Source text to bytecode: parse, check early errors, resolve scopes, assemble.
//!
//! This is the only folder that names swc.

mod assembler;
mod deferred;
mod detail;
mod early;
pub mod error;
pub mod imports;
mod outline;
pub mod parse;
pub mod saved;
mod scope;
pub mod timing;
pub mod tree_dump;
pub mod typescript;

pub use detail::{Detail, ScopeRole, VisibleScope};
pub use error::SyntaxError;
pub use outline::Deferral;

use crate::bytecode::{EvalSite, Function, FunctionKind, Module, Source, verifier};
use assembler::Assembler;
use parse::{Checked, Goal};
use scope::shape::Shape;
use scope::{Outside, Surroundings};
use std::sync::Arc;
use swc_ecma_ast::{Ident, Pat};

pub fn compile_script(source: Arc<Source>) -> Result<Arc<Function>, SyntaxError> {
    compile_program(&source, Goal::Script, None)
}

pub fn compile_module(source: Arc<Source>) -> Result<Module, SyntaxError> {
    with_tree(&source, &Goal::Module, |Checked { program, outlines, stack }| {
        let root = Shape::program(program, FunctionKind::Module, parse::whole_span(&source));
        let scopes = scope::analyze(&root, &source, Outside::Nothing, outlines, stack)?;
        let module = Assembler::new(&root, &scopes, &source, stack).assemble_module(&root)?;
        debug_assert_eq!(verifier::verify_made(&module.prologue), Ok(()));
        debug_assert_eq!(verifier::verify_made(&module.body), Ok(()));
        Ok(module)
    })
}

/// An ordinary function of [`parse::COMMON_JS_PARAMETERS`].
pub fn compile_commonjs(source: Arc<Source>) -> Result<Arc<Function>, SyntaxError> {
    compile_program(&source, Goal::CommonJs, None)
}

/// A script. With a top-level `await` it is async, and resolves to its completion value.
pub fn compile_repl(source: Arc<Source>) -> Result<Arc<Function>, SyntaxError> {
    compile_program(&source, Goal::Repl, None)
}

/// The captures of a direct `eval` name the locals and captures of the frame that holds its site.
/// An indirect one has no site.
pub fn compile_eval(
    source: Arc<Source>,
    site: Option<&EvalSite>,
) -> Result<Arc<Function>, SyntaxError> {
    let surroundings = site.and_then(|site| site.scope.downcast_ref::<Surroundings>());
    let context = surroundings.map(Surroundings::context).unwrap_or_default();
    compile_program(&source, Goal::Eval(context), surroundings)
}

/// The text of `new Function(parameters, body)` or one of its relatives, with where its body opens.
pub fn dynamic_function_source(
    parameters: &str,
    body: &str,
    is_async: bool,
    is_generator: bool,
) -> (Source, usize) {
    let prefix = if is_async { "async " } else { "" };
    let star = if is_generator { "*" } else { "" };
    let head = format!("{prefix}function{star} anonymous({parameters}\n) ");
    (Source::new("", [&head, "{\n", body, "\n}"].concat()), head.len())
}

/// Compiles what [`dynamic_function_source`] gave.
pub fn compile_dynamic_function(
    source: Arc<Source>,
    brace: usize,
) -> Result<Arc<Function>, SyntaxError> {
    with_tree(&source, &Goal::Script, |checked| {
        let function = parse::dynamic_function(checked.program, &source, brace)?;
        let root = Shape::function(function, FunctionKind::Ordinary);
        assemble(&root, "anonymous", &source, Outside::Nothing, checked)
    })
}

fn with_tree<T>(
    source: &Source,
    goal: &Goal,
    assemble: impl FnOnce(Checked) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    // The REPL's grammar is neither a script's nor a module's, so it could not be parsed again.
    let is_whole = matches!(goal, Goal::Repl) || Detail::of(source) == Detail::Debugged;
    let deferral = if is_whole { Deferral::Never } else { Deferral::current() };
    timing::as_parsing(|| {
        parse::with_checked_tree(source, goal, deferral, |checked| {
            timing::as_assembling(|| assemble(checked))
        })
    })
}

fn compile_program(
    source: &Arc<Source>,
    goal: Goal,
    surroundings: Option<&Surroundings>,
) -> Result<Arc<Function>, SyntaxError> {
    let (kind, names) = match goal {
        Goal::Eval(_) => (FunctionKind::Eval, &[][..]),
        Goal::CommonJs => (FunctionKind::Ordinary, &parse::COMMON_JS_PARAMETERS[..]),
        _ => (FunctionKind::Script, &[][..]),
    };
    let parameters: Vec<Pat> = names.iter().map(|&name| Ident::from(name).into()).collect();
    with_tree(source, &goal, |checked| {
        let mut root = Shape::program(checked.program, kind, parse::whole_span(source));
        root.parameters.extend(&parameters);
        assemble(&root, "", source, surroundings.map_or(Outside::Nothing, Outside::Eval), checked)
    })
}

fn assemble(
    root: &Shape,
    name: &str,
    source: &Arc<Source>,
    outside: Outside,
    Checked { outlines, stack, .. }: Checked,
) -> Result<Arc<Function>, SyntaxError> {
    let scopes = scope::analyze(root, source, outside, outlines, stack)?;
    let function = Assembler::new(root, &scopes, source, stack).assemble(root, name)?;
    debug_assert_eq!(verifier::verify_made(&function), Ok(()));
    Ok(function)
}
