//! Pages on Linux and macOS.

use super::Access;
use std::ptr::NonNull;

pub fn size() -> usize {
    // SAFETY: this only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn reserve(bytes: usize) -> Option<NonNull<u8>> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: this asks for a new mapping anywhere, and so disturbs nothing.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0) };
    NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED)
}

/// # Safety
/// The pages must be from [`reserve`], and nothing may use them as they no longer allow.
pub unsafe fn protect(start: NonNull<u8>, bytes: usize, access: Access) -> bool {
    let access = match access {
        Access::Write => libc::PROT_READ | libc::PROT_WRITE,
        Access::Execute => libc::PROT_READ | libc::PROT_EXEC,
    };
    // SAFETY: the caller's promise.
    unsafe { libc::mprotect(start.as_ptr().cast(), bytes, access) == 0 }
}

/// # Safety
/// This must be all that one call of [`reserve`] gave, and nothing may use it again.
pub unsafe fn release(start: NonNull<u8>, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(start.as_ptr().cast(), bytes) };
}
