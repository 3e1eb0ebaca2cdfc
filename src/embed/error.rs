//! The one error type of the public API.

use crate::bytecode::{Location, Source};
use crate::compiler::SyntaxError;
use std::fmt;
use std::sync::Arc;

/// A result whose error is, by default, an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(super) type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Anything that can go wrong: an exception, a limit, a failed conversion or a misuse.
///
/// Returned from a Rust function, it is thrown in the script. One that came from a script is
/// rethrown as the very same value.
///
/// Its [`source`](std::error::Error::source) is the Rust error that it began as, even after passing
/// through a script, or else the exception's `cause`.
///
/// ```
/// let mut cx = joke::Context::new();
/// let error = cx.eval_named::<()>("rules.js", "\nthrow new RangeError('too big')").unwrap_err();
/// assert_eq!(error.kind(), joke::ErrorKind::Exception);
/// assert_eq!(error.to_string(), "RangeError: too big");
/// assert_eq!(error.position().unwrap().to_string(), "rules.js:2:7");
/// ```
#[derive(Clone)]
pub struct Error(pub(super) Arc<Details>);

#[derive(Clone)]
pub(super) struct Details {
    pub kind: ErrorKind,
    pub name: String,
    pub message: String,
    pub position: Option<Position>,
    pub stack: Vec<String>,
    /// Innermost first, as they are added on the way out.
    path: Vec<Step>,
    is_incomplete: bool,
    pub is_missing_module: bool,
    pub source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// One step from a value to a part of it.
#[derive(Clone)]
pub(super) enum Step {
    Index(usize),
    Key(String),
}

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source did not compile.
    Syntax,
    /// A script threw, or a promise was rejected.
    Exception,
    /// A value is not of the type that was asked for.
    Conversion,
    /// Rust code made the error, with [`Error::new`] or one of its relatives.
    Host,
    /// An [`InterruptHandle`](crate::InterruptHandle) stopped the script.
    Interrupted,
    /// The script passed its time limit.
    OutOfTime,
    /// The script used up its fuel.
    OutOfFuel,
    /// The script passed its memory limit.
    OutOfMemory,
    /// The script called `process.exit` with this status.
    Exit(i32),
    /// A Rust function that the script called panicked.
    Panic,
    /// A promise was awaited that nothing is left to settle.
    Stalled,
    /// The API was misused, as by giving a context another's handle.
    Misuse,
}

/// A place in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The name of the source.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in UTF-16 units.
    pub column: u32,
}

impl Position {
    pub(super) fn of(source: &Source, location: Location) -> Self {
        let place = source.line_column(location.point);
        Self { file: source.name.clone(), line: place.line, column: place.column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Details {
    pub fn new(kind: ErrorKind, name: &str, message: impl Into<String>) -> Self {
        Self {
            kind,
            name: name.into(),
            message: message.into(),
            position: None,
            stack: Vec::new(),
            path: Vec::new(),
            is_incomplete: false,
            is_missing_module: false,
            source: None,
        }
    }

    pub fn of_syntax_error(source: &Source, error: &SyntaxError) -> Self {
        Self {
            position: Some(Position::of(source, error.location)),
            is_incomplete: error.incomplete,
            ..Self::new(ErrorKind::Syntax, "SyntaxError", &error.message)
        }
    }

    pub fn into_error(self) -> Error {
        Error(Arc::new(self))
    }
}

impl Error {
    /// An error that scripts see as an `Error`.
    pub fn new(message: impl Into<String>) -> Self {
        Details::new(ErrorKind::Host, "Error", message).into_error()
    }

    /// An error that scripts see as a `TypeError`.
    pub fn type_error(message: impl Into<String>) -> Self {
        Details::new(ErrorKind::Host, "TypeError", message).into_error()
    }

    /// An error that scripts see as a `RangeError`.
    pub fn range_error(message: impl Into<String>) -> Self {
        Details::new(ErrorKind::Host, "RangeError", message).into_error()
    }

    /// Wraps any Rust error, which becomes the [`source`](std::error::Error::source).
    pub fn external(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        match error.into().downcast::<Self>() {
            Ok(own) => *own,
            Err(other) => {
                let details = Details::new(ErrorKind::Host, "Error", other.to_string());
                Details { source: Some(other.into()), ..details }.into_error()
            }
        }
    }

    /// The error of a [loader](crate::ModuleLoader) that has no such module.
    pub fn module_not_found(name: &str) -> Self {
        let details =
            Details::new(ErrorKind::Host, "Error", format!("Cannot find module '{name}'"));
        Details { is_missing_module: true, ..details }.into_error()
    }

    #[cold]
    pub(super) fn conversion(message: impl Into<String>) -> Self {
        Details::new(ErrorKind::Conversion, "TypeError", message).into_error()
    }

    #[cold]
    pub(super) fn misuse(message: &str) -> Self {
        Details::new(ErrorKind::Misuse, "Error", message).into_error()
    }

    /// Says which part of an enclosing value a failed conversion was about.
    pub(super) fn within(mut self, step: Step) -> Self {
        if self.kind() == ErrorKind::Conversion {
            Arc::make_mut(&mut self.0).path.push(step);
        }
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The `name` that scripts see, such as `TypeError`. Empty if what was thrown has none.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The message alone, without the name or the path.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the syntax error lies, where the error was made, or where the script was stopped.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The script's calls, innermost first, each as `name (file:line:column)`.
    pub fn stack(&self) -> &[String] {
        &self.0.stack
    }

    /// The part of a value that a conversion failed on, such as `items[2].price`.
    pub fn path(&self) -> Option<String> {
        let steps = self.0.path.iter().rev().enumerate().map(|(depth, step)| match step {
            Step::Index(index) => format!("[{index}]"),
            Step::Key(key) if depth == 0 => key.clone(),
            Step::Key(key) => format!(".{key}"),
        });
        (!self.0.path.is_empty()).then(|| steps.collect())
    }

    /// Whether this is a syntax error that more text could mend, so a REPL should read on.
    pub fn is_incomplete_input(&self) -> bool {
        self.0.is_incomplete
    }

    pub(super) fn message_with_path(&self) -> String {
        match self.path() {
            Some(path) => format!("{path}: {}", self.message()),
            None => self.message().into(),
        }
    }
}

/// Shows `name: message`. The alternate form, `{:#}`, adds the stack or the position.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, message) = (self.name(), self.message_with_path());
        let separator = if name.is_empty() || message.is_empty() { "" } else { ": " };
        write!(formatter, "{name}{separator}{message}")?;
        match (self.stack(), self.position()) {
            _ if !formatter.alternate() => Ok(()),
            ([], Some(position)) => write!(formatter, "\n    at {position}"),
            (calls, _) => calls.iter().try_for_each(|call| write!(formatter, "\n    at {call}")),
        }
    }
}

/// Readable, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:#}")
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::external(error)
    }
}
