//! The regular expression parser and matcher. Nothing here touches the heap.

mod case;
mod error;
mod flags;
mod parse;
mod property;
mod set;
mod tree;

pub use error::SyntaxError;
pub use flags::Flags;
pub use parse::validate;
pub use tree::GroupName;
