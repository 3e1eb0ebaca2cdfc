//! A fast, safe and readable JavaScript engine.

pub mod base;
pub mod bytecode;
pub mod compiler;
pub mod regexp;
