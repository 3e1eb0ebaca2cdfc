//! Number text, Unicode, date arithmetic and the clock. Nothing here touches the heap.

pub mod bigint;
pub mod date;
pub mod number;
pub mod prefetch;
pub mod search;
pub mod stack;
pub mod text;
pub mod time;
pub mod unicode;
pub mod uri;

#[cfg(test)]
mod tests;
