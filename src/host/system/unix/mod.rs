//! The system calls of Linux, macOS and their relatives.

pub mod child;
pub mod constants;
pub mod descriptors;
pub mod entries;
pub mod errors;
pub mod files;
pub mod identity;
pub mod machine;
pub mod pipes;
pub mod signals;
pub mod stats;
pub mod terminal;
#[cfg(target_os = "linux")]
pub mod watch;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

pub fn name_to_bytes(name: OsString) -> Vec<u8> {
    name.into_vec()
}
