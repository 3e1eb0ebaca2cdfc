//! Scripts that are compiled once, for any number of contexts and threads.

use super::Result;
use super::error::Details;
use crate::bytecode::{Function, Source};
use crate::compiler;
use std::fmt;
use std::sync::Arc;

/// Compiled code. It is `Send` and `Sync`, cheap to clone, and belongs to no context.
///
/// ```
/// let script = joke::Script::compile("answer.js", "6 * 7")?;
/// let worker = std::thread::spawn(move || joke::Context::new().run::<i32>(&script));
/// assert_eq!(worker.join().unwrap()?, 42);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone)]
pub struct Script(pub(super) Arc<Function>);

impl Script {
    /// Compiles a classic script. Errors and stack traces call it by `name`.
    pub fn compile(name: &str, source: &str) -> Result<Self> {
        let source = Arc::new(Source::new(name, source));
        compiler::compile_script(source.clone())
            .map(Self)
            .map_err(|error| Details::of_syntax_error(&source, &error).into_error())
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Script").field(&self.0.source.name).finish()
    }
}
