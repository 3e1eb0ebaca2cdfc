//! Memory for machine code. No page is ever writable and executable at once.

use super::pages::{self, Access};
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

/// Functions share mappings of this size, each of which goes when its last function does.
/// It is a whole number of pages, which are of 4, 16 or 64 KiB.
const CHUNK: usize = 128 << 10;
const ALIGNMENT: usize = 32;

struct Chunk {
    start: NonNull<u8>,
    size: usize,
    used: Cell<usize>,
}

impl Chunk {
    fn new(size: usize) -> Option<Self> {
        Some(Self { start: pages::reserve(size)?, size, used: Cell::new(0) })
    }

    fn append(&self, code: &[u8]) -> Option<*const u8> {
        let offset = self.used.get();
        assert!(offset + code.len() <= self.size);
        let first_page = offset - offset % pages::size();
        let protect = |access| {
            // SAFETY: the pages are this chunk's, and no code in them runs until both calls are done.
            unsafe {
                pages::protect(self.start.add(first_page), offset + code.len() - first_page, access)
            }
        };
        if !protect(Access::Write) {
            return None;
        }
        let place = self.start.as_ptr().wrapping_add(offset);
        // SAFETY: there is room, and it is now writable.
        unsafe { place.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        if !protect(Access::Execute) {
            assert!(
                offset == first_page,
                "a page of code in use could not be made executable again"
            );
            return None;
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the code has just been made readable.
        unsafe {
            super::aarch64::cache::flush(place.cast_const()..place.add(code.len()));
        }
        self.used.set((offset + code.len()).next_multiple_of(ALIGNMENT));
        Some(place)
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: the mapping is this chunk's, and every function in it has been dropped.
        unsafe { pages::release(self.start, self.size) };
    }
}

/// Code that can be run for as long as this lives.
pub struct Placed {
    address: *const u8,
    pub size: usize,
    _chunk: Rc<Chunk>,
}

impl Placed {
    pub fn address(&self) -> *const u8 {
        self.address
    }
}

#[derive(Default)]
pub struct CodeSpace {
    current: RefCell<Option<Rc<Chunk>>>,
}

impl CodeSpace {
    /// Gives none if the system refuses executable memory.
    pub fn place(&self, code: &[u8]) -> Option<Placed> {
        let mut current = self.current.borrow_mut();
        let chunk = match current.take().filter(|chunk| chunk.used.get() + code.len() <= chunk.size)
        {
            Some(chunk) => chunk,
            None => Rc::new(Chunk::new(code.len().next_multiple_of(CHUNK))?),
        };
        let address = chunk.append(code)?;
        *current = Some(chunk.clone());
        Some(Placed { address, size: code.len(), _chunk: chunk })
    }
}
