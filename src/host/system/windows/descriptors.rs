//! Windows has handles, so a script's descriptors are only numbers in joke's own table.

use super::errors::Errno;
use crate::host::system::descriptors::STANDARD;
use std::fs::File;
use std::io;
use std::os::windows::io::AsHandle;

pub fn number_for(_: &File, is_taken: impl Fn(i32) -> bool) -> i32 {
    (STANDARD.end() + 1..i32::MAX).find(|&number| !is_taken(number)).unwrap_or(i32::MAX)
}

pub fn close(_: File) -> io::Result<()> {
    Ok(())
}

/// The process keeps its standard handles, though the script can no longer name them.
pub fn close_standard(_: i32) -> io::Result<()> {
    Ok(())
}

pub fn close_original(_: i32, _: &File) -> io::Result<()> {
    Ok(())
}

pub fn copy_inherited(number: i32) -> io::Result<File> {
    let copy = match number {
        0 => io::stdin().as_handle().try_clone_to_owned(),
        1 => io::stdout().as_handle().try_clone_to_owned(),
        2 => io::stderr().as_handle().try_clone_to_owned(),
        _ => Err(Errno::EBADF.into()),
    };
    copy.map(File::from)
}
