//! The memory behind a buffer.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// The most bytes that a buffer can hold, so that every element's index is an array index.
/// With 32-bit pointers no allocation is even that large.
pub const MAX_BYTE_LENGTH: usize = if usize::BITS > 32 { u32::MAX } else { u32::MAX / 2 } as usize;
/// Enough for any element.
const ALIGNMENT: usize = 8;

/// Owned bytes, aligned for any element.
pub struct Block {
    start: NonNull<u8>,
    length: usize,
    /// What was allocated, which is nothing if its size is zero.
    layout: Layout,
}

// SAFETY: a block owns its bytes, as a `Vec` does.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Default for Block {
    fn default() -> Self {
        Self { start: NonNull::<u64>::dangling().cast(), length: 0, layout: Layout::new::<()>() }
    }
}

impl Block {
    /// None if that is too much. The system supplies the pages of a large block as they are touched.
    pub fn zeroed(length: usize) -> Option<Self> {
        if length == 0 || length > MAX_BYTE_LENGTH {
            return (length == 0).then(Self::default);
        }
        let layout = Layout::from_size_align(length, ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc_zeroed(layout) })?;
        Some(Self { start, length, layout })
    }

    /// Takes over a vector, which is copied only if it happens not to be aligned.
    pub fn adopt(bytes: Vec<u8>) -> Option<Self> {
        let is_aligned = bytes.as_ptr().addr().is_multiple_of(ALIGNMENT);
        if !is_aligned || bytes.len() > MAX_BYTE_LENGTH {
            let mut copy = Self::zeroed(bytes.len())?;
            copy.copy_from_slice(&bytes);
            return Some(copy);
        }
        let layout = Layout::array::<u8>(bytes.capacity()).ok()?;
        let mut bytes = ManuallyDrop::new(bytes);
        Some(Self { start: NonNull::new(bytes.as_mut_ptr())?, length: bytes.len(), layout })
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    /// The length, without making a reference to bytes that may be in use.
    pub fn size(&self) -> usize {
        self.length
    }

    pub(super) fn allocated_bytes(&self) -> usize {
        self.layout.size()
    }
}

impl Deref for Block {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: so many bytes are initialised. A buffer, which writes to its block through a
        // pointer, never lends the block out.
        unsafe { std::slice::from_raw_parts(self.start(), self.length) }
    }
}

impl DerefMut for Block {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.length) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: the global allocator gave this out with this layout, here or to a vector.
            unsafe { dealloc(self.start(), self.layout) }
        }
    }
}
