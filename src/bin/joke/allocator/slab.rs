//! A slab: one page of blocks of one size, with a bit for each that says whether it is free.

use super::list::{Links, Member};
use super::region::{PAGE_BYTES, Region};
use std::cell::Cell;
use std::ptr::NonNull;

/// Sizes go up in steps of this, which is also how every block is aligned.
pub(super) const GRAIN: usize = 16;
pub(super) const CLASS_COUNT: usize = 16;
const HEADER_BYTES: usize = size_of::<Header>();
const WORDS: usize = PAGE_BYTES / GRAIN / u64::BITS as usize;

/// One of the sizes of block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Class(u8);

impl Class {
    /// None for a size that is too large for a slab.
    #[inline(always)]
    pub(super) fn of(size: usize) -> Option<Self> {
        let index = size.wrapping_sub(1) / GRAIN;
        (index < CLASS_COUNT).then_some(Self(index as u8))
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..CLASS_COUNT as u8).map(Self)
    }

    #[inline(always)]
    pub(super) const fn index(self) -> usize {
        self.0 as usize % CLASS_COUNT
    }

    #[inline(always)]
    pub(super) const fn size(self) -> usize {
        (self.index() + 1) * GRAIN
    }

    const fn blocks_per_slab(self) -> usize {
        (PAGE_BYTES - HEADER_BYTES) / self.size()
    }

    /// Divides by the size, exactly for the offset of any block.
    #[inline(always)]
    fn number_at(self, offset: usize) -> usize {
        const RECIPROCALS: [u16; CLASS_COUNT] = {
            let (mut table, mut index) = ([0; CLASS_COUNT], 0);
            while index < CLASS_COUNT {
                table[index] = (1_usize << 16).div_ceil(Class(index as u8).size()) as u16;
                index += 1;
            }
            table
        };
        (offset * usize::from(RECIPROCALS[self.index()])) >> 16
    }
}

#[derive(Default)]
pub(super) struct Bitmap([Cell<u64>; WORDS]);

impl Bitmap {
    #[inline(always)]
    pub(super) fn insert(&self, number: usize) {
        self.0[number / 64 % WORDS].update(|word| word | 1 << (number % 64));
    }

    /// Takes all of another's bits, and says how many there were.
    pub(super) fn absorb(&self, other: &Self) -> u16 {
        let mut count = 0;
        for (word, more) in self.0.iter().zip(&other.0) {
            count += more.get().count_ones() as u16;
            word.update(|word| word | more.take());
        }
        count
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().all(|word| word.get() == 0)
    }
}

/// Only the owner's thread uses its cells, apart from the last two, which the owner's lock guards.
#[repr(C, align(16))]
pub(super) struct Header {
    pub(super) owner: *const super::small::Mailbox,
    pub(super) class: Class,
    /// How many bits of `free` are set.
    pub(super) free_count: Cell<u16>,
    /// The count at which the owner has next to do something about this slab.
    pub(super) notable_count: Cell<u16>,
    pub(super) free: Bitmap,
    links: Links<Slab>,
    pub(super) region: Region,
    pub(super) freed_elsewhere: Bitmap,
    pub(super) next_in_mailbox: Cell<Option<Slab>>,
}

/// A slab that has not been given back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slab(NonNull<Header>);

/// Up to 64 blocks in a row, and which of them are free.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) first: *mut u8,
    pub(super) free: u64,
}

impl std::ops::Deref for Slab {
    type Target = Header;

    #[inline(always)]
    fn deref(&self) -> &Header {
        // SAFETY: `new` wrote the header, and nothing keeps a slab that has been given back.
        unsafe { self.0.as_ref() }
    }
}

impl Member for Slab {
    fn links(&self) -> &Links<Self> {
        &self.links
    }
}

impl Slab {
    /// # Safety
    /// The page must have just been taken from the region.
    pub(super) unsafe fn new(
        (region, page): (Region, NonNull<u8>),
        class: Class,
        owner: &'static super::small::Mailbox,
    ) -> Self {
        let count = class.blocks_per_slab();
        let word = |index: usize| !u64::MAX.unbounded_shl(count.saturating_sub(index * 64) as u32);
        let header = Header {
            owner,
            class,
            free_count: Cell::new(count as u16),
            notable_count: Cell::new(u16::MAX),
            free: Bitmap(std::array::from_fn(|index| Cell::new(word(index)))),
            links: Links::new(),
            region,
            freed_elsewhere: Bitmap::default(),
            next_in_mailbox: Cell::new(None),
        };
        page.expose_provenance();
        // SAFETY: the caller's promise.
        unsafe { page.cast().write(header) };
        Self(page.cast())
    }

    /// The slab that a block is in, and the block's number there.
    ///
    /// # Safety
    /// The block must be one of this class that is in use.
    #[inline(always)]
    pub(super) unsafe fn holding(block: *mut u8, class: Class) -> (Self, usize) {
        let offset = block.addr() % PAGE_BYTES;
        let header = std::ptr::with_exposed_provenance_mut(block.addr() - offset);
        // SAFETY: a slab starts with its header.
        (Self(unsafe { NonNull::new_unchecked(header) }), class.number_at(offset - HEADER_BYTES))
    }

    pub(super) fn page(self) -> *mut u8 {
        self.0.as_ptr().cast()
    }

    pub(super) fn capacity(self) -> u16 {
        self.class.blocks_per_slab() as u16
    }

    /// Takes the lowest of the free blocks.
    pub(super) fn take_row(self) -> Option<Row> {
        let index = self.free.0.iter().position(|word| word.get() != 0)?;
        let free = self.free.0[index].take();
        self.free_count.update(|count| count - free.count_ones() as u16);
        let first = self.page().wrapping_add(HEADER_BYTES + index * 64 * self.class.size());
        Some(Row { first, free })
    }
}
