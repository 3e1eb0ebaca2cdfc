//! A fast, safe and readable JavaScript engine.

pub mod base;
pub mod builtins;
pub mod bytecode;
pub mod compiler;
pub mod heap;
#[cfg(feature = "host")]
pub mod host;
#[cfg(native_tier)]
pub mod native;
pub mod regexp;
pub mod runtime;
pub mod vm;
