//! Asking for memory some time before it is read, so that the waits for it overlap.

pub const CACHE_LINE: usize = 64;

/// Starts loading what is at any address, without waiting for it.
#[inline(always)]
pub fn prefetch(address: usize) {
    let origin: &[u8] = &[];
    prefetch_index::prefetch_index(origin, address.wrapping_sub(origin.as_ptr().addr()));
}

/// For a walk over things of this sort in about the order in which they were allocated.
#[inline(always)]
pub fn prefetch_beyond<T>(thing: &T) {
    const LEAD: usize = 12 * CACHE_LINE;
    for offset in (0..size_of::<T>()).step_by(CACHE_LINE) {
        prefetch(std::ptr::from_ref(thing).addr().wrapping_add(LEAD + offset));
    }
}
