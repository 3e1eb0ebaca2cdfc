//! Tools that show the machine at work: dumps, a tracer, object layouts, a stepper and a profiler.
//!
//! All that they show is read from the real compiler, frames and heap. They do that with
//! `&Context`, so they cannot run a script.

pub mod complete;
pub mod dumps;
pub mod explain;
pub mod layout;
mod listing;
pub mod native;
mod preview;
pub mod profile;
pub mod statistics;
mod steps;
mod table;
pub mod trace;
