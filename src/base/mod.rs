//! Number text, Unicode and date arithmetic. Nothing here touches the heap.

pub mod bigint;
pub mod date;
pub mod number;
pub mod search;
pub mod stack;
pub mod text;
pub mod unicode;
pub mod uri;

#[cfg(test)]
mod tests;
