//! The command's allocator: slabs for small blocks, the system's for huge ones, and mimalloc between.

mod list;
#[cfg(target_os = "linux")]
mod pages;
mod region;
mod slab;
mod small;
#[cfg(test)]
mod tests;

use crate::footprint::note_allocation;
use libmimalloc_sys as mimalloc;
use slab::Class;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// mimalloc aligns any block of this size or more to it. Its aligned entry points are markedly slower.
const NATURAL_ALIGNMENT: usize = 16;
/// Blocks from this size on are the system's, which grows them without a copy and takes them back at
/// once. mimalloc would keep each outgrown one for a while, far past the memory limit.
const HUGE: usize = 8 << 20;

/// A block is looked at after each so many bytes.
const SAMPLE_INTERVAL: isize = 48 << 10;

thread_local! {
    static UNTIL_SAMPLE: Cell<isize> = const { Cell::new(SAMPLE_INTERVAL) };
}

pub struct Allocator;

#[inline(always)]
fn class_of(layout: Layout) -> Option<Class> {
    Class::of(layout.size()).filter(|_| layout.align() <= slab::GRAIN)
}

// SAFETY: a block's layout tells which allocator it belongs to. Each call gives that one the size, and
// the alignment wherever it would not have it anyway.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        class_of(layout).map_or_else(|| allocate_large(layout), small::allocate)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(class) = class_of(layout) else {
            // SAFETY: both take any size but zero, and any power of two as an alignment.
            return counted(layout.size(), || unsafe {
                match layout.size() {
                    HUGE.. => System.alloc_zeroed(layout),
                    size => mimalloc::mi_zalloc_aligned(size, layout.align()).cast(),
                }
            });
        };
        let block = small::allocate(class);
        if !block.is_null() {
            // SAFETY: the block is at least that large.
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that this allocator made the block, with this layout.
        unsafe {
            match class_of(layout) {
                Some(class) => small::free(block, class),
                None => free_large(block, layout),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `dealloc`. The caller also promises that the size makes a valid layout.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            match (class_of(layout), class_of(wanted)) {
                (Some(old), Some(new)) if old == new => block,
                (None, None) if layout.size().min(size) >= HUGE => {
                    counted(size, || System.realloc(block, layout, size))
                }
                (None, None) if layout.size().max(size) < HUGE => counted(size, || {
                    mimalloc::mi_realloc_aligned(block.cast(), size, layout.align()).cast()
                }),
                _ => {
                    let moved = self.alloc(wanted);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[inline(never)]
fn allocate_large(layout: Layout) -> *mut u8 {
    // SAFETY: both take any power of two as an alignment, and the system's is given no empty block.
    counted(layout.size(), || unsafe {
        match (layout.size(), layout.align()) {
            (HUGE.., _) => System.alloc(layout),
            (size @ NATURAL_ALIGNMENT.., ..=NATURAL_ALIGNMENT) => mimalloc::mi_malloc(size).cast(),
            (size, alignment) => mimalloc::mi_malloc_aligned(size, alignment).cast(),
        }
    })
}

/// # Safety
/// The block must have been allocated with this layout, and not from a slab.
#[inline(never)]
unsafe fn free_large(block: *mut u8, layout: Layout) {
    // SAFETY: the caller's promise.
    unsafe {
        match layout.size() {
            HUGE.. => System.dealloc(block, layout),
            _ => mimalloc::mi_free(block.cast()),
        }
    }
}

#[inline(always)]
fn counted(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    UNTIL_SAMPLE.set(UNTIL_SAMPLE.get().wrapping_sub_unsigned(size));
    if UNTIL_SAMPLE.get() < 0 { sampled(size, allocate) } else { checked(allocate()) }
}

#[cold]
#[inline(never)]
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only `pages` needs it"))]
fn sampled(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let bytes = SAMPLE_INTERVAL.abs_diff(UNTIL_SAMPLE.replace(SAMPLE_INTERVAL));
    note_allocation(bytes);
    let block = checked(allocate());
    #[cfg(target_os = "linux")]
    pages::note_block(block.addr(), size);
    block
}

#[inline(always)]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        expect_abort();
    }
    block
}

/// Some callers cope with a failed allocation. For the others Rust aborts, which is to be an error.
#[cold]
fn expect_abort() {
    #[cfg(unix)]
    {
        extern "C" fn on_abort(_: i32) {
            give_up("joke: the system has no more memory for the script\n");
        }
        // SAFETY: the handler makes only calls that are allowed in one.
        unsafe { nix::libc::signal(nix::libc::SIGABRT, on_abort as *const () as usize) };
    }
}

/// Ends the process from where nothing may be allocated or locked.
pub fn give_up(message: &str) -> ! {
    // Another thread writes out what has been printed, well within this time.
    std::thread::sleep(std::time::Duration::from_millis(100));
    #[cfg(unix)]
    // SAFETY: the pointer and the length are the message's.
    unsafe {
        nix::libc::write(nix::libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        nix::libc::_exit(crate::FAILURE_STATUS)
    }
    #[cfg(not(unix))]
    {
        let _ = std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes());
        std::process::exit(crate::FAILURE_STATUS)
    }
}

/// Gives the system the pages that hold nothing.
pub fn release_free_memory() {
    small::collect_mail();
    // SAFETY: neither touches a block that is in use.
    unsafe {
        mimalloc::mi_collect(true);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        nix::libc::malloc_trim(0);
    }
}

#[cfg(unix)]
pub fn page_size() -> usize {
    // SAFETY: this only reads a setting.
    unsafe { nix::libc::sysconf(nix::libc::_SC_PAGESIZE) as usize }
}

/// Ends the process at once. Otherwise mimalloc would first visit every page to give it back.
pub fn exit(status: i32) -> ! {
    let _ = std::io::Write::flush(&mut std::io::stdout());
    #[cfg(unix)]
    // SAFETY: this only ends the process, and nothing that is still buffered is wanted.
    unsafe {
        nix::libc::_exit(status)
    }
    #[cfg(not(unix))]
    std::process::exit(status)
}
