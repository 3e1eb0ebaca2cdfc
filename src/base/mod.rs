//! Number text, Unicode and date arithmetic. Nothing here touches the heap.

pub mod stack;
pub mod text;
