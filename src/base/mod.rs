//! Number text, Unicode and date arithmetic. Nothing here touches the heap.

pub mod bigint;
pub mod number;
pub mod stack;
pub mod text;
pub mod unicode;
