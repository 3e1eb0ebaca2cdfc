//! The handlers' bodies. A function that takes `&mut Frame` is an operation's common case: it makes
//! no calls, and changes nothing before it gives up. One that takes a `Frame` is a routine, which
//! does the whole operation.

pub mod arithmetic;
pub mod call;
pub mod comparison;
pub mod construct;
pub mod control;
pub mod coroutine;
pub mod element;
pub mod iteration;
pub mod leaf;
pub mod literal;
pub mod membership;
pub mod native;
pub mod private;
pub mod property_read;
pub mod property_write;
pub mod variable;

/// What every file of handlers uses.
mod prelude {
    pub use crate::bytecode::Instruction;
    pub use crate::heap::{Class, Heap, ObjectRef, PropertyKey, Value};
    pub use crate::vm::Task;
    pub use crate::vm::activation::Finish;
    pub use crate::vm::call_out::Rest;
    pub use crate::vm::dispatch::{KnownForm, Opcode};
    pub(crate) use crate::vm::frame::slow;
    pub use crate::vm::frame::{Frame, Next, Step};
    pub use crate::vm::operation::Feedback;
}
