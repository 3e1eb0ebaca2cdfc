//! The processor fetches instructions through a cache of their own, which stores do not update.

use std::ops::Range;

/// Makes instructions that have just been written there the ones that run.
///
/// # Safety
/// The range must be readable.
#[cfg(target_os = "linux")]
pub unsafe fn flush(code: Range<*const u8>) {
    use std::arch::asm;
    let cache_type: usize;
    // SAFETY: Linux lets any program read this, and gives the smallest lines of all the cores.
    unsafe { asm!("mrs {}, ctr_el0", out(reg) cache_type, options(nomem, nostack)) };
    let lines = |field: usize| {
        let size = 4 << (cache_type >> field & 0xF);
        (code.start.addr() / size * size..code.end.addr()).step_by(size)
    };
    let (data_lines, instruction_lines) = (lines(16), lines(0));
    // SAFETY: each line has some of the range, and none of this changes what memory holds.
    unsafe {
        data_lines.for_each(|line| asm!("dc cvau, {}", in(reg) line, options(nostack)));
        asm!("dsb ish", options(nostack));
        instruction_lines.for_each(|line| asm!("ic ivau, {}", in(reg) line, options(nostack)));
        asm!("dsb ish", "isb", options(nostack));
    }
}

/// # Safety
/// As on Linux.
#[cfg(target_os = "macos")]
pub unsafe fn flush(code: Range<*const u8>) {
    unsafe extern "C" {
        fn sys_icache_invalidate(start: *const u8, length: usize);
    }
    // SAFETY: the caller's promise.
    unsafe { sys_icache_invalidate(code.start, code.end.addr() - code.start.addr()) }
}
