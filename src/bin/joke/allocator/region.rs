//! Aligned pages for slabs, cut from larger blocks. mimalloc takes twice the room to align one itself.

use super::list::{Links, List, Member};
use libmimalloc_sys as mimalloc;
use std::cell::Cell;
use std::ptr::NonNull;

pub(super) const PAGE_BYTES: usize = 4096;
/// mimalloc starts a large block up to a page into a stretch whose size is a multiple of 64 KiB.
const REGION_BYTES: usize = 63 * PAGE_BYTES;

/// The start of a region. Its pages follow, from the next boundary on.
pub(super) struct Header {
    /// A bit for each page that is not in use.
    free: Cell<u64>,
    all: u64,
    links: Links<Region>,
}

/// A region that has not been given back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Region(NonNull<Header>);

impl std::ops::Deref for Region {
    type Target = Header;

    fn deref(&self) -> &Header {
        // SAFETY: `new` wrote the header, and nothing keeps a region that has been given back.
        unsafe { self.0.as_ref() }
    }
}

impl Member for Region {
    fn links(&self) -> &Links<Self> {
        &self.links
    }
}

impl Region {
    fn new() -> Option<Self> {
        // SAFETY: mimalloc takes any size.
        let region = Self(NonNull::new(unsafe { mimalloc::mi_malloc(REGION_BYTES) })?.cast());
        let room = region.0.addr().get() + REGION_BYTES - region.first_page().addr();
        let all = (1 << (room / PAGE_BYTES)) - 1;
        // SAFETY: the block has room for the header, and is aligned for it.
        unsafe { region.0.write(Header { free: Cell::new(all), all, links: Links::new() }) };
        Some(region)
    }

    fn first_page(self) -> *mut u8 {
        let past_header = self.0.as_ptr().wrapping_add(1).cast::<u8>();
        past_header.map_addr(|address| address.next_multiple_of(PAGE_BYTES))
    }
}

/// One thread's regions that have a page to spare.
pub(super) struct Regions(List<Region>);

impl Regions {
    pub(super) const fn new() -> Self {
        Self(List::new())
    }

    pub(super) fn take_page(&self) -> Option<(Region, NonNull<u8>)> {
        let region =
            self.0.first().or_else(|| Region::new().inspect(|&new| self.0.push_front(new)));
        let page = super::counted(PAGE_BYTES, || {
            let Some(region) = region else { return std::ptr::null_mut() };
            let number = region.free.get().trailing_zeros() as usize;
            region.free.update(|free| free & (free - 1));
            if region.free.get() == 0 {
                self.0.remove(region);
            }
            region.first_page().wrapping_add(number * PAGE_BYTES)
        });
        region.zip(NonNull::new(page))
    }

    /// # Safety
    /// The two must be from one call of `take_page` on this, and the page must not be used again.
    pub(super) unsafe fn give_back(&self, region: Region, page: *mut u8) {
        if region.free.get() == 0 {
            self.0.push_front(region);
        }
        let number = (page.addr() - region.first_page().addr()) / PAGE_BYTES;
        region.free.update(|free| free | 1 << number);
        // The last is kept, or one page that came and went would take a region each time.
        if region.free.get() == region.all && !self.0.has_only(region) {
            self.0.remove(region);
            // SAFETY: none of its pages is in use, and it is on no list.
            unsafe { mimalloc::mi_free(region.0.as_ptr().cast()) };
        }
    }
}
