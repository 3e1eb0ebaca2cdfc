//! The virtual machine: lowering, dispatch, handlers and caches.
//!
//! On its first call a function's stack code is lowered to operations that name frame slots. Each
//! handler runs its operation's common case. Anything else goes to an out-of-line routine, and what
//! could run a script goes on from there to the runtime, as a [`Task`].

pub(crate) mod activation;
pub(crate) mod cache;
pub(crate) mod call_out;
pub(crate) mod dispatch;
pub(crate) mod fields;
pub(crate) mod frame;
#[cfg_attr(not(native_tier), allow(dead_code, reason = "some serve only machine code"))]
pub(crate) mod handlers;
mod lower;
pub(crate) mod lowered;
mod machine;
pub(crate) mod operation;
mod stack;
mod view;

pub use activation::{call, construct, resume};
#[cfg(native_tier)]
pub(crate) use machine::Trampoline;
pub use machine::{Arena, Async, Driver, Machine, Routines, Task, Tier, TierMode};
pub use stack::{MAX_ARGUMENTS, Window};
pub use view::FrameView;
