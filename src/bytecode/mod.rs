//! Stack bytecode: what the assembler writes and the VM runs.
//!
//! Nothing here touches the heap, and all of it is `Send + Sync`, so one compiled script can run in
//! many contexts.

mod callback_loop;
mod debug;
pub mod disassembler;
pub mod dump;
#[cfg(test)]
mod fixture;
mod footprint;
mod function;
mod instruction;
mod operand;
mod origin;
mod source;
mod table;
mod unit;
pub mod verifier;

pub use callback_loop::CallbackLoop;
pub use debug::{DebugInfo, DebugScope, StopPoint};
pub use function::*;
pub use instruction::Instruction;
pub use operand::*;
pub use origin::EvalOrigin;
pub use source::{HOST_GLOBALS, HOST_METHOD_HOLDER, LineColumn, Location, Source};
pub use table::{Description, Flow, read_number, write_number};
pub use unit::*;
