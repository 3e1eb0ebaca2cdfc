//! Source text to bytecode: parse, check early errors, resolve scopes, assemble.
//!
//! This is the only folder that names swc.

mod assembler;
mod early;
pub mod error;
pub mod imports;
pub mod parse;
mod scope;
pub mod timing;
pub mod tree_dump;
pub mod typescript;

pub use error::SyntaxError;

use crate::base::stack::StackLimit;
use crate::bytecode::{EvalOrigin, EvalSite, Function, FunctionKind, Module, Source, verifier};
use assembler::Assembler;
use parse::Goal;
use scope::Surroundings;
use scope::shape::Shape;
use std::sync::Arc;
use swc_ecma_ast::{Ident, Pat};

pub fn compile_script(source: Arc<Source>) -> Result<Arc<Function>, SyntaxError> {
    compile_program(&source, Goal::Script, None)
}

pub fn compile_module(source: Arc<Source>) -> Result<Module, SyntaxError> {
    timing::with_tree(&source, &Goal::Module, |program, stack| {
        let root = Shape::program(program, FunctionKind::Module, parse::whole_span(&source));
        let scopes = scope::analyze(&root, &source, None, stack)?;
        let module = Assembler::new(&root, &scopes, &source, stack).assemble_module(&root)?;
        debug_assert_eq!(verifier::verify(&module.prologue), Ok(()));
        debug_assert_eq!(verifier::verify(&module.body), Ok(()));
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

/// The function that `new Function(parameters, body)` or one of its relatives makes.
pub fn compile_dynamic_function(
    parameters: &str,
    body: &str,
    is_async: bool,
    is_generator: bool,
    origin: Option<EvalOrigin>,
) -> Result<Arc<Function>, SyntaxError> {
    parse::with_dynamic_function(
        parameters,
        body,
        is_async,
        is_generator,
        origin,
        |source, function, stack| {
            assemble(
                &Shape::function(function, FunctionKind::Ordinary),
                "anonymous",
                source,
                None,
                stack,
            )
        },
    )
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
    timing::with_tree(source, &goal, |program, stack| {
        let mut root = Shape::program(program, kind, parse::whole_span(source));
        root.parameters.extend(&parameters);
        assemble(&root, "", source, surroundings, stack)
    })
}

fn assemble(
    root: &Shape,
    name: &str,
    source: &Arc<Source>,
    surroundings: Option<&Surroundings>,
    stack: StackLimit,
) -> Result<Arc<Function>, SyntaxError> {
    let scopes = scope::analyze(root, source, surroundings, stack)?;
    let function = Assembler::new(root, &scopes, source, stack).assemble(root, name)?;
    debug_assert_eq!(verifier::verify(&function), Ok(()));
    Ok(function)
}
