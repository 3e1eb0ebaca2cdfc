//! mimalloc, through its plain entry points wherever their alignment is enough.

#[cfg(target_os = "linux")]
mod pages;

use crate::footprint::note_allocation;
use libmimalloc_sys as mimalloc;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Every block of mimalloc's has this alignment. Its aligned entry points are markedly slower.
const NATURAL_ALIGNMENT: usize = 8;
/// Blocks from this size on are the system's, which grows them without a copy and takes them back at
/// once. mimalloc would keep each outgrown one for a while, far past the memory limit.
const HUGE: usize = 8 << 20;

/// A block is looked at after each so many bytes.
const SAMPLE_INTERVAL: isize = 48 << 10;
/// The next free blocks usually follow this one, and mimalloc waits to read a link in each.
#[cfg(target_arch = "x86_64")]
const PREFETCH_LEAD: usize = 512;

thread_local! {
    static UNTIL_SAMPLE: Cell<isize> = const { Cell::new(SAMPLE_INTERVAL) };
}

pub struct Allocator;

// SAFETY: a block's size tells which allocator it belongs to. Each call gives that one the size, and
// the alignment wherever it would not have it anyway.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: both take any size but zero, and any power of two as an alignment.
        counted(layout.size(), || unsafe {
            match (layout.size(), layout.align()) {
                (HUGE.., _) => System.alloc(layout),
                (size, ..=NATURAL_ALIGNMENT) => mimalloc::mi_malloc(size).cast(),
                // As with any `malloc`, a block that could hold two words is aligned for them.
                (size @ 16.., 16) => mimalloc::mi_malloc(size).cast(),
                (size, alignment) => mimalloc::mi_malloc_aligned(size, alignment).cast(),
            }
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        counted(layout.size(), || unsafe {
            match layout.size() {
                HUGE.. => System.alloc_zeroed(layout),
                size => mimalloc::mi_zalloc_aligned(size, layout.align()).cast(),
            }
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that this allocator made the block, with this layout.
        unsafe {
            match layout.size() {
                HUGE.. => System.dealloc(block, layout),
                _ => mimalloc::mi_free(block.cast()),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `dealloc`. The caller also promises that the size makes a valid layout.
        counted(size, || unsafe {
            match (layout.size(), size) {
                (HUGE.., HUGE..) => System.realloc(block, layout, size),
                (..HUGE, ..HUGE) => {
                    mimalloc::mi_realloc_aligned(block.cast(), size, layout.align()).cast()
                }
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        })
    }
}

#[inline(always)]
fn counted(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    UNTIL_SAMPLE.set(UNTIL_SAMPLE.get().wrapping_sub_unsigned(size));
    let block = if UNTIL_SAMPLE.get() < 0 { sampled(size, allocate) } else { checked(allocate()) };
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it accepts any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(block.wrapping_add(PREFETCH_LEAD).cast());
    }
    block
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
