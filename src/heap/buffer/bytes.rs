//! Safe access to a range of a buffer.
//!
//! Another thread may write to shared memory at any time. As in the language, plain accesses that
//! race can give any mixture of the bytes written, and Rust code is never lent a reference to them.

use super::BufferData;
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// Some of a buffer's bytes. Using this after the buffer has lost them is a bug, and panics.
#[derive(Clone, Copy)]
pub struct Bytes<'gc> {
    buffer: &'gc BufferData<'gc>,
    offset: usize,
    length: usize,
}

impl<'gc> Bytes<'gc> {
    #[inline(always)]
    pub(super) fn new(buffer: &'gc BufferData<'gc>, length: usize) -> Self {
        Self { buffer, offset: 0, length }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// Where these are in their buffer.
    pub fn offset(self) -> usize {
        self.offset
    }

    #[inline(always)]
    pub fn try_slice(self, range: Range<usize>) -> Option<Self> {
        let length = range.end.checked_sub(range.start).filter(|_| range.end <= self.length)?;
        Some(Self { buffer: self.buffer, offset: self.offset + range.start, length })
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        self.try_slice(range).expect("the range is within the bytes")
    }

    /// The first byte. Until the buffer next changes, `length` bytes there can be read and written.
    #[inline(always)]
    pub(super) fn address(self) -> *mut u8 {
        assert!(self.offset + self.length <= self.buffer.capacity.get(), "the buffer has shrunk");
        self.buffer.start.get().wrapping_add(self.offset)
    }

    /// Whether some byte is in both, even through two buffers that share memory.
    pub fn overlaps(self, other: Self) -> bool {
        let (start, other_start) = (self.address().addr(), other.address().addr());
        start < other_start + other.length && other_start < start + self.length
    }

    /// Whether these start at a lower address than those.
    pub fn precedes(self, other: Self) -> bool {
        self.address() < other.address()
    }

    /// Lends the bytes to `reader`, or a copy if they are shared.
    #[inline]
    pub fn read<T>(self, reader: impl FnOnce(&[u8]) -> T + Send) -> T {
        let copy = self.buffer.is_shared().then(|| self.to_vec());
        // SAFETY: see `address`. Being `Send`, the reader holds nothing of the heap's with which to
        // change the buffer meanwhile.
        let borrow = || unsafe { std::slice::from_raw_parts(self.address(), self.length) };
        reader(copy.as_deref().unwrap_or_else(borrow))
    }

    /// Lends the bytes to `writer`. If they are shared it gets a copy, which is all written back.
    #[inline]
    pub fn modify<T>(self, writer: impl FnOnce(&mut [u8]) -> T + Send) -> T {
        let mut copy = self.buffer.is_shared().then(|| self.to_vec());
        // SAFETY: as for `read`.
        let borrow = || unsafe { std::slice::from_raw_parts_mut(self.address(), self.length) };
        let result = writer(copy.as_deref_mut().unwrap_or_else(borrow));
        if let Some(copy) = copy {
            self.copy_from_slice(&copy);
        }
        result
    }

    pub fn to_vec(self) -> Vec<u8> {
        let mut copy = vec![0; self.length];
        self.copy_to_slice(&mut copy);
        copy
    }

    #[inline]
    pub fn copy_to_slice(self, target: &mut [u8]) {
        assert!(target.len() == self.length);
        // SAFETY: see `address`.
        unsafe { self.address().copy_to_nonoverlapping(target.as_mut_ptr(), self.length) }
    }

    #[inline]
    pub fn copy_from_slice(self, source: &[u8]) {
        assert!(source.len() == self.length);
        // SAFETY: see `address`.
        unsafe { self.address().copy_from_nonoverlapping(source.as_ptr(), self.length) }
    }

    /// The two may overlap.
    #[inline]
    pub fn copy_from(self, source: Self) {
        assert!(source.length == self.length);
        // SAFETY: see `address`.
        unsafe { self.address().copy_from(source.address(), self.length) }
    }

    /// The bits of the one element that these bytes are, which need not be aligned.
    #[inline(always)]
    pub fn load(self) -> u64 {
        let address = self.address();
        // SAFETY: see `address`. Each case reads `length` bytes.
        unsafe {
            match self.length {
                1 => address.read().into(),
                2 => address.cast::<u16>().read_unaligned().into(),
                4 => address.cast::<u32>().read_unaligned().into(),
                8 => address.cast::<u64>().read_unaligned(),
                _ => unreachable!("no element has this size"),
            }
        }
    }

    #[inline(always)]
    pub fn store(self, bits: u64) {
        let address = self.address();
        // SAFETY: see `address`. Each case writes `length` bytes.
        unsafe {
            match self.length {
                1 => address.write(bits as u8),
                2 => address.cast::<u16>().write_unaligned(bits as u16),
                4 => address.cast::<u32>().write_unaligned(bits as u32),
                8 => address.cast::<u64>().write_unaligned(bits),
                _ => unreachable!("no element has this size"),
            }
        }
    }

    /// In one atomic step, replaces an aligned element if `change` gives new bits. Gives the old.
    #[inline]
    pub fn update_atomically(self, change: impl Fn(u64) -> Option<u64> + Send) -> u64 {
        let address = self.address();
        assert!(address.addr().is_multiple_of(self.length));
        macro_rules! update {
            ($atomic:ty) => {{
                // SAFETY: see `address`; and the element is of this size, and aligned.
                let element = unsafe { <$atomic>::from_ptr(address.cast()) };
                let change = |old| change(u64::from(old)).map(|new| new as _);
                let (Ok(old) | Err(old)) = element.try_update(SeqCst, SeqCst, change);
                old.into()
            }};
        }
        match self.length {
            1 => update!(AtomicU8),
            2 => update!(AtomicU16),
            4 => update!(AtomicU32),
            8 => update!(AtomicU64),
            _ => unreachable!("no element has this size"),
        }
    }
}
