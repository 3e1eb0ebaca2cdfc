//! Source text to bytecode: parse, check early errors, resolve scopes, assemble.
//!
//! This is the only folder that names swc.

mod early;
pub mod error;
pub mod parse;
pub mod tree_dump;
