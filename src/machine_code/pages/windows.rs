//! Pages on Windows.

use super::Access;
use std::ptr::NonNull;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_EXECUTE_READ, PAGE_NOACCESS, PAGE_READWRITE,
    VirtualAlloc, VirtualFree, VirtualProtect,
};

pub const fn size() -> usize {
    4096
}

pub fn reserve(bytes: usize) -> Option<NonNull<u8>> {
    // SAFETY: this asks for new pages anywhere, and so disturbs nothing.
    let start =
        unsafe { VirtualAlloc(std::ptr::null(), bytes, MEM_RESERVE | MEM_COMMIT, PAGE_NOACCESS) };
    NonNull::new(start.cast())
}

/// # Safety
/// The pages must be from [`reserve`], and nothing may use them as they no longer allow.
pub unsafe fn protect(start: NonNull<u8>, bytes: usize, access: Access) -> bool {
    let access = match access {
        Access::Write => PAGE_READWRITE,
        Access::Execute => PAGE_EXECUTE_READ,
    };
    // SAFETY: the caller's promise.
    unsafe { VirtualProtect(start.as_ptr().cast(), bytes, access, &mut 0) != 0 }
}

/// # Safety
/// This must be all that one call of [`reserve`] gave, and nothing may use it again.
pub unsafe fn release(start: NonNull<u8>, _bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { VirtualFree(start.as_ptr().cast(), 0, MEM_RELEASE) };
}
