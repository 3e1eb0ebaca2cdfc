//! The error that the compiler reports.

use crate::bytecode::Location;
use std::fmt;

const TOO_DEEP: &str = "Maximum call stack size exceeded";

/// Why a source cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub location: Location,
    /// Whether more input could complete the source, so that a REPL should ask for another line.
    pub incomplete: bool,
}

impl SyntaxError {
    pub fn new(message: impl Into<String>, location: Location) -> Self {
        Self { message: message.into(), location, incomplete: false }
    }

    /// The source nests more deeply than the native stack allows.
    pub fn too_deep(location: Location) -> Self {
        Self::new(TOO_DEEP, location)
    }

    /// Compiling the source would take far longer than its length accounts for.
    pub fn too_complex(location: Location) -> Self {
        Self::new(
            "Source text is too complex: its nesting multiplies the work of compiling it",
            location,
        )
    }

    /// Whether this came from `too_deep`, which scripts see as a RangeError.
    pub fn is_too_deep(&self) -> bool {
        self.message == TOO_DEEP
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
