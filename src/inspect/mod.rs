//! Tools that show the machine at work: dumps, a tracer, object layouts, a stepper, a profiler
//! and a debugger.
//!
//! All that they show is read from the real compiler, frames and heap. Showing a value
//! takes only `&Context`, and so cannot run a script.

pub mod complete;
pub mod debugger;
pub mod dumps;
pub mod explain;
pub mod layout;
mod listing;
pub mod lowered;
mod naming;
pub mod native;
mod numbering;
mod preview;
pub mod profile;
#[cfg(feature = "inspector")]
pub mod protocol;
pub mod statistics;
mod steps;
mod table;
pub mod trace;
mod written;
