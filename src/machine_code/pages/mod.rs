//! Asking the system for pages, and choosing what may be done with them.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::{protect, release, reserve, size};
#[cfg(windows)]
pub use windows::{protect, release, reserve, size};

/// Either allows reading too.
#[derive(Clone, Copy)]
pub enum Access {
    Write,
    Execute,
}
