//! The system calls of Windows.

mod channel;
pub mod child;
pub mod constants;
pub mod descriptors;
pub mod entries;
mod errand;
pub mod errors;
pub mod files;
pub mod identity;
pub mod machine;
pub mod pipes;
pub mod signals;
pub mod stats;
pub mod terminal;
pub mod watch;

use std::ffi::OsString;

/// Names are text here, so bytes stand for them as UTF-8.
pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

pub fn name_to_bytes(name: OsString) -> Vec<u8> {
    name.to_string_lossy().into_owned().into_bytes()
}

/// Letters and digits that nobody can guess.
fn random_name(length: usize) -> std::io::Result<String> {
    const ALPHABET: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).map_err(|_| errors::Errno::EIO)?;
    Ok(bytes.iter().map(|&byte| ALPHABET[usize::from(byte) % ALPHABET.len()] as char).collect())
}
