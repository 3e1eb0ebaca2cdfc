//! mimalloc, through its plain entry points wherever their alignment is enough.

use libmimalloc_sys as mimalloc;
use std::alloc::{GlobalAlloc, Layout};

/// Every block of mimalloc's has this alignment. Its aligned entry points are markedly slower.
const NATURAL_ALIGNMENT: usize = 8;

pub struct Allocator;

// SAFETY: each call gives mimalloc the size, and the alignment wherever it would not have it anyway.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: mimalloc takes any size, and any power of two as an alignment.
        unsafe {
            match layout.align() {
                ..=NATURAL_ALIGNMENT => mimalloc::mi_malloc(layout.size()).cast(),
                alignment => mimalloc::mi_malloc_aligned(layout.size(), alignment).cast(),
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        unsafe { mimalloc::mi_zalloc_aligned(layout.size(), layout.align()).cast() }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the caller promises that this allocator made the block.
        unsafe { mimalloc::mi_free(block.cast()) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that this allocator made the block.
        unsafe { mimalloc::mi_realloc_aligned(block.cast(), size, layout.align()).cast() }
    }
}
