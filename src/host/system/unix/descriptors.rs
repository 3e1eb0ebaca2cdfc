//! A script's descriptors are the system's own.

use crate::host::system::descriptors::STANDARD;
use filedescriptor::FileDescriptor;
use nix::errno::Errno;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, IntoRawFd, RawFd};

pub fn number_for(file: &File, _is_taken: impl Fn(RawFd) -> bool) -> RawFd {
    file.as_raw_fd()
}

pub fn close(file: File) -> io::Result<()> {
    Ok(nix::unistd::close(file.into_raw_fd())?)
}

pub fn close_standard(number: RawFd) -> io::Result<()> {
    // Left free, the number would go to the next file opened, and the console with it.
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    match number {
        0 => nix::unistd::dup2_stdin(nothing),
        1 => nix::unistd::dup2_stdout(nothing),
        _ => nix::unistd::dup2_stderr(nothing),
    }?;
    Ok(())
}

/// Closes an inherited descriptor, if `file` is a copy of one.
pub fn close_original(number: RawFd, file: &File) -> io::Result<()> {
    if file.as_raw_fd() == number { Ok(()) } else { Ok(nix::unistd::close(number)?) }
}

pub fn copy_inherited(number: RawFd) -> io::Result<File> {
    if !STANDARD.contains(&number) && !is_inherited(number) {
        return Err(Errno::EBADF.into());
    }
    let copy = FileDescriptor::dup(&number).map_err(|_| Errno::EBADF)?;
    Ok(copy.as_fd().try_clone_to_owned()?.into())
}

/// Whatever joke opens for itself is marked to close on `exec`, and nothing inherited can be.
#[cfg(target_os = "linux")]
fn is_inherited(number: RawFd) -> bool {
    let details = std::fs::read_to_string(format!("/proc/self/fdinfo/{number}"));
    let details = details.unwrap_or_default();
    let digits = details.lines().find_map(|line| line.strip_prefix("flags:"));
    let flags = digits.and_then(|digits| i32::from_str_radix(digits.trim(), 8).ok());
    flags.is_some_and(|flags| flags & nix::libc::O_CLOEXEC == 0)
}

#[cfg(not(target_os = "linux"))]
fn is_inherited(_: RawFd) -> bool {
    false
}
