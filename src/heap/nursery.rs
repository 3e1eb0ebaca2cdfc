//! The nursery: chunks of memory that young things are bumped out of, and that a collection reuses.

use super::layout::{MAX_YOUNG_SIZE, YOUNG};
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

pub(super) const CHUNK_BYTES: usize = 32 << 10;
/// Eight of these are no address that a processor accepts.
const POISON: u8 = 0xD8;

struct Chunk(NonNull<u8>);

impl Chunk {
    const LAYOUT: Layout = match Layout::from_size_align(CHUNK_BYTES, 2 * YOUNG) {
        Ok(layout) => layout,
        Err(_) => unreachable!(),
    };

    fn new() -> Self {
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc(Self::LAYOUT) });
        let start = start.unwrap_or_else(|| handle_alloc_error(Self::LAYOUT));
        start.as_ptr().expose_provenance();
        Self(start)
    }

    /// Things start one word in, which is what makes their addresses young.
    fn room(&self) -> (*mut u8, *mut u8) {
        (self.0.as_ptr().wrapping_add(YOUNG), self.0.as_ptr().wrapping_add(CHUNK_BYTES - YOUNG))
    }

    fn poison(&self, bytes: usize) {
        // SAFETY: these are in the chunk, and nothing there is in use.
        unsafe { self.0.write_bytes(POISON, bytes.min(CHUNK_BYTES)) }
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { dealloc(self.0.as_ptr(), Self::LAYOUT) }
    }
}

#[derive(Default)]
pub(super) struct Nursery {
    /// What is left of the current chunk. Both are null until something is allocated.
    pub(super) top: Cell<*mut u8>,
    pub(super) end: Cell<*mut u8>,
    chunks: RefCell<Vec<Chunk>>,
    /// How many of the chunks have been started on.
    taken: Cell<usize>,
}

impl Nursery {
    /// Takes `size` bytes, which must be padded, if the current chunk has them.
    #[inline(always)]
    pub(super) fn bump(&self, size: usize) -> Option<NonNull<u8>> {
        debug_assert!(size > 0 && size.is_multiple_of(2 * YOUNG));
        let (start, top) = (self.top.get(), self.top.get().wrapping_add(size));
        if top > self.end.get() {
            std::hint::cold_path();
            return None;
        }
        self.top.set(top);
        // SAFETY: the bytes lie in a chunk.
        Some(unsafe { NonNull::new_unchecked(start) })
    }

    /// Moves on to another chunk, and takes `size` bytes of that.
    pub(super) fn bump_in_next_chunk(&self, size: usize) -> NonNull<u8> {
        assert!(size <= MAX_YOUNG_SIZE);
        let (mut chunks, next) = (self.chunks.borrow_mut(), self.taken.get());
        if next == chunks.len() {
            chunks.push(Chunk::new());
        }
        let (top, end) = chunks[next].room();
        self.taken.set(next + 1);
        self.top.set(top);
        self.end.set(end);
        self.bump(size).expect("a chunk has room for anything young")
    }

    pub(super) fn taken_bytes(&self) -> usize {
        self.taken.get() * CHUNK_BYTES
    }

    pub(super) fn unused_bytes(&self) -> usize {
        self.end.get().addr() - self.top.get().addr()
    }

    /// Forgets everything in the nursery, and gives back the chunks beyond `kept_bytes`.
    pub(super) fn empty(&self, kept_bytes: usize, should_poison: bool) {
        let (mut chunks, taken) = (self.chunks.borrow_mut(), self.taken.take());
        if should_poison {
            let used = taken * CHUNK_BYTES - self.unused_bytes();
            for (index, chunk) in chunks[..taken].iter().enumerate() {
                chunk.poison(used - index * CHUNK_BYTES);
            }
            // A stale pointer then finds poison for a while, rather than the next things born.
            chunks.rotate_left(taken);
        }
        chunks.truncate(kept_bytes.div_ceil(CHUNK_BYTES));
        self.top.take();
        self.end.take();
    }
}
