//! Strings: flat Latin-1 or UTF-16, slices of those, and ropes that flatten when first read.

use super::layout::padded;
use super::object::Age;
use super::payload::following;
use super::scavenge::Scavenger;
use super::{Heap, Traced, Tracer, movable};
use crate::base::text::{MAX_LENGTH, Text, TextBuffer};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr::NonNull;

/// Text up to this size is stored in the string's own allocation.
const MAX_INLINE_BYTES: usize = 152;
/// A concatenation up to this length is copied, which costs no more than a rope's node.
const MAX_COPIED_CONCATENATION: usize = 24;
/// A slice up to this length is copied, so that it cannot keep a large string alive.
const MAX_COPIED_SLICE: usize = 40;
/// Text this small is not worth copying a slice to free.
const MAX_CHEAP_BACKING: usize = 4096;
/// One unit is read from a rope without flattening it, if it lies at most this deep.
const MAX_PEEKED_DEPTH: usize = 8;

/// The start of every string. What follows it is inline text, a rope's right half or a buffer.
///
/// An old string never points to a young one.
#[repr(C, align(8))]
pub struct StringData<'gc> {
    /// The first unit, or null for a rope.
    units: Cell<*const u8>,
    length: u32,
    /// The flags below, under a hash that is zero until it is computed.
    pub(super) summary: Cell<u32>,
    /// A rope's left half, or the string that owns these units.
    link: Cell<Option<StringRef<'gc>>>,
}

impl StringData<'_> {
    pub const WIDE: u32 = 1;
    /// The one interned string with this text. Array indexes are never interned.
    pub const ATOM: u32 = 2;
    const BUFFERED: u32 = 4;
    pub(super) const FLAG_BITS: u32 = 3;

    pub const UNITS_OFFSET: usize = std::mem::offset_of!(Self, units);
    pub const LENGTH_OFFSET: usize = std::mem::offset_of!(Self, length);
    pub const SUMMARY_OFFSET: usize = std::mem::offset_of!(Self, summary);
    pub const LINK_OFFSET: usize = std::mem::offset_of!(Self, link);

    /// The length of a young string that has moved to its `link`.
    const MOVED: u32 = u32::MAX;

    #[inline(always)]
    fn is_buffered(&self) -> bool {
        self.summary.get() & Self::BUFFERED != 0
    }
}

movable!(StringRef => StringData<'gc>);

type RightHalf<'gc> = Cell<Option<StringRef<'gc>>>;
/// Appending within its capacity leaves the strings that already point into it untouched.
type Buffer = RefCell<TextBuffer>;

// SAFETY: `units` points into this string or into `link`, which is traced with a rope's right half.
unsafe impl<'gc> Traced<'gc> for StringData<'gc> {
    #[inline]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.link.trace(tracer);
        if self.units.get().is_null() {
            // SAFETY: only a rope has no units.
            unsafe { (*following::<_, RightHalf<'gc>>(self)).trace(tracer) };
        }
    }

    #[inline]
    fn owned_bytes(&self) -> usize {
        // SAFETY: only `new_buffered` sets the flag, and it allocates a buffer.
        let buffer = self.is_buffered().then(|| unsafe { &*following::<_, Buffer>(self) });
        buffer.map_or(0, |buffer| match &*buffer.borrow() {
            TextBuffer::Latin1(units) => units.capacity(),
            TextBuffer::Utf16(units) => units.capacity() * 2,
        })
    }
}

impl Drop for StringData<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.is_buffered() {
            // SAFETY: as above.
            unsafe { following::<_, Buffer>(self).drop_in_place() }
        }
    }
}

/// The address, size in bytes and flags of some text.
#[inline]
fn raw_parts(text: Text<'_>) -> (*const u8, usize, u32) {
    match text {
        Text::Latin1(units) => (units.as_ptr(), units.len(), 0),
        Text::Utf16(units) => (units.as_ptr().cast(), units.len() * 2, StringData::WIDE),
    }
}

impl<'gc> StringRef<'gc> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.length as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    pub fn is_atom(self) -> bool {
        self.summary.get() & StringData::ATOM != 0
    }

    /// Zero until the hash has been computed.
    #[inline(always)]
    pub(super) fn known_hash(self) -> u32 {
        self.summary.get() >> StringData::FLAG_BITS
    }

    #[inline(always)]
    fn width(self) -> u32 {
        self.summary.get() & StringData::WIDE
    }

    /// The text, unless this is a rope.
    #[inline(always)]
    pub fn flat_text(self) -> Option<Text<'gc>> {
        let units = self.units.get();
        // SAFETY: a flat string's `units` has `length` units of its width, which never change and
        // are freed or moved only by a collection.
        (!units.is_null()).then(|| unsafe {
            match self.width() {
                0 => Text::Latin1(std::slice::from_raw_parts(units, self.len())),
                _ => Text::Utf16(std::slice::from_raw_parts(units.cast(), self.len())),
            }
        })
    }

    #[inline]
    pub fn text(self, heap: &Heap<'gc>) -> Text<'gc> {
        self.flat_text().unwrap_or_else(|| self.flatten(heap))
    }

    #[inline]
    pub fn unit_at(self, heap: &Heap<'gc>, index: usize) -> Option<u16> {
        match self.flat_text() {
            Some(text) => text.get(index),
            None => self.unit_in_latest_piece(index).or_else(|| self.flatten(heap).get(index)),
        }
    }

    /// Reads a piece that was joined on lately. Flattening a long rope for that, each time that it
    /// grows at the front, would take quadratic time.
    #[inline(never)]
    fn unit_in_latest_piece(self, mut index: usize) -> Option<u16> {
        let mut piece = Some(self).filter(|rope| rope.len() > MAX_CHEAP_BACKING)?;
        for _ in 0..MAX_PEEKED_DEPTH {
            let Some((left, right)) = piece.halves() else { break };
            (piece, index) = match index.checked_sub(left.len()) {
                None => (left, index),
                Some(beyond) => (right.get()?, beyond),
            };
        }
        piece.flat_text().filter(|text| text.len() <= MAX_INLINE_BYTES)?.get(index)
    }

    #[inline(always)]
    pub fn equals(self, other: Self, heap: &Heap<'gc>) -> bool {
        self == other
            || (self.length == other.length
                && !(self.is_atom() && other.is_atom())
                && self.has_same_text(other, heap))
    }

    fn has_same_text(self, other: Self, heap: &Heap<'gc>) -> bool {
        self.scanned_text(heap) == other.text(heap)
    }

    /// The text, for a caller that may read all of it and cannot stop at a limit meanwhile.
    #[inline]
    pub fn scanned_text(self, heap: &Heap<'gc>) -> Text<'gc> {
        heap.memory.note_scan(self.len());
        self.text(heap)
    }

    /// The string that owns a flat string's units.
    #[inline]
    pub(super) fn backing(self) -> Self {
        self.link.get().unwrap_or(self)
    }

    /// Whether two flat strings read the very same memory.
    #[inline]
    pub(super) fn has_same_units(self, other: Self) -> bool {
        self.units == other.units && self.length == other.length
    }

    /// Makes this flat string read its units from an equal one that owns them.
    pub(super) fn share(self, heap: &Heap<'gc>, owner: Self, text: Text<'gc>) {
        if !self.is_young() {
            assert!(!owner.is_young());
            heap.keep(owner);
        }
        let (units, _, width) = raw_parts(text);
        self.units.set(units);
        self.summary.update(|summary| summary & !StringData::WIDE | width);
        self.link.set(Some(owner));
    }

    /// # Safety
    /// The string must have been allocated with this tail.
    #[inline(always)]
    unsafe fn tail<Tail: 'gc>(self) -> &'gc Tail {
        // SAFETY: the caller's promise.
        unsafe { self.0.add(1).cast().as_ref() }
    }

    #[inline]
    fn halves(self) -> Option<(Self, &'gc RightHalf<'gc>)> {
        // SAFETY: only `concatenate` leaves `units` null, and it allocates a right half.
        self.units.get().is_null().then(|| (self.backing(), unsafe { self.tail() }))
    }

    /// The buffer that this flat string ends at the very end of, with its owner.
    #[inline]
    fn buffer_at_end(self) -> Option<(Self, &'gc Buffer)> {
        let (units, bytes, _) = raw_parts(self.flat_text()?);
        let owner = self.backing();
        // SAFETY: only `new_buffered` sets the flag, and it allocates a buffer.
        let buffer: &Buffer = owner.is_buffered().then(|| unsafe { owner.tail() })?;
        let (start, used, _) = raw_parts(buffer.borrow().as_text());
        (units.wrapping_add(bytes) == start.wrapping_add(used)).then_some((owner, buffer))
    }

    /// The owner of a buffer that `more` units of this width can follow this string in.
    #[inline]
    fn room_to_extend(self, more: usize, width: u32) -> Option<(Self, &'gc Buffer)> {
        self.buffer_at_end().filter(|(_, buffer)| match &*buffer.borrow() {
            TextBuffer::Latin1(units) => width == 0 && units.capacity() - units.len() >= more,
            TextBuffer::Utf16(units) => units.capacity() - units.len() >= more,
        })
    }

    #[inline(never)]
    fn flatten(self, heap: &Heap<'gc>) -> Text<'gc> {
        let mut pending = SmallVec::<[Self; 32]>::new();
        let leftmost = |mut string: Self, pending: &mut SmallVec<_>| {
            while let Some((left, right)) = string.halves() {
                pending.extend(right.get());
                string = left;
            }
            string
        };
        let first = leftmost(self, &mut pending);
        let mut append_rest = |buffer: &mut TextBuffer| {
            while let Some(next) = pending.pop() {
                buffer.push_text(leftmost(next, &mut pending).text(heap));
            }
        };

        let right_half = self.halves().map(|(_, right)| right);
        if let Some((owner, buffer)) = first.room_to_extend(self.len() - first.len(), self.width())
        {
            append_rest(&mut buffer.borrow_mut());
            self.share(heap, owner, first.text(heap));
        } else {
            // A string that was appended to after being read will probably be appended to again.
            let spare = if first.buffer_at_end().is_some() { self.len() / 2 } else { 0 };
            let mut buffer = match self.width() {
                0 => TextBuffer::Latin1(Vec::with_capacity(self.len() + spare)),
                _ => TextBuffer::Utf16(Vec::with_capacity(self.len() + spare)),
            };
            buffer.push_text(first.text(heap));
            append_rest(&mut buffer);
            let age = if self.is_young() { Age::Young } else { Age::Old };
            let owner = match raw_parts(buffer.as_text()) {
                (_, ..=MAX_INLINE_BYTES, _) if spare == 0 => {
                    heap.copy_string(age, buffer.as_text())
                }
                _ => heap.new_buffered(age, buffer),
            };
            self.share(heap, owner, owner.text(heap));
        }
        right_half.map(Cell::take);
        self.text(heap)
    }

    /// During a collection: where this young string has moved to, if it has.
    #[inline]
    pub(super) fn moved(self) -> Option<Self> {
        self.link.get().filter(|_| self.length == StringData::MOVED)
    }

    pub(super) fn promote(self, scavenger: &mut Scavenger<'_, 'gc>) -> Self {
        if let Some(copy) = self.moved() {
            return copy;
        }
        let (link, text) = (self.link.get(), self.flat_text());
        // Where the tail is, how large, and whether it is the text.
        let (tail, size, is_inline) = match (text, link) {
            (None, _) => {
                (following::<_, u8>(&*self).cast_const(), size_of::<RightHalf<'gc>>(), false)
            }
            _ if self.is_buffered() => {
                (following::<_, u8>(&*self).cast_const(), size_of::<Buffer>(), false)
            }
            (_, Some(atom)) if atom.is_atom() && atom.has_same_units(self) => return atom,
            (_, Some(owner)) if !owner.is_young() || owner.is_buffered() => {
                (self.units.get(), 0, false)
            }
            // What reads the text inside another young string gets a copy of it.
            (Some(text), _) => (self.units.get(), raw_parts(text).1, true),
        };
        // SAFETY: the copy has room for the tail, and takes over any buffer. The young string keeps
        // its flags and inline text, which the strings that point into it may still read.
        unsafe {
            let (place, bytes) = scavenger.heap.allocate_block(size_of::<StringData<'gc>>() + size);
            place.copy_from_nonoverlapping(self.0, 1);
            let (copy, new_tail) = (Self::from_pointer(place), place.add(1).cast::<u8>().as_ptr());
            new_tail.copy_from_nonoverlapping(tail, size);
            scavenger.promoted_bytes += bytes;
            if is_inline {
                copy.units.set(new_tail);
                copy.link.set(None);
            } else if link.is_some() {
                scavenger.pending.push(copy.into());
            }
            (*self.as_ptr()).length = StringData::MOVED;
            self.link.set(Some(copy));
            copy
        }
    }
}

impl<'gc> Heap<'gc> {
    /// A string with `tail` bytes after it. One with a `link` is always young.
    ///
    /// # Safety
    /// The tail must be filled straight away, as the other arguments describe it.
    #[inline(always)]
    unsafe fn allocate_string(
        &self,
        age: Age,
        (units, length, flags): (*const u8, usize, u32),
        link: Option<StringRef<'gc>>,
        tail: usize,
    ) -> StringRef<'gc> {
        let length = u32::try_from(length).ok().filter(|&length| length != StringData::MOVED);
        let length = length.expect("callers keep strings under the length limit");
        let size = padded(size_of::<StringData<'gc>>() + tail);
        let young = match (age, link) {
            (_, Some(_)) => Some(self.memory.allocate_young(size)),
            (Age::Young, None) => self.memory.try_allocate_young(size),
            (Age::Old, None) => None,
        };
        // SAFETY: there is room for the string, which is written at once.
        unsafe {
            let place = young.map_or_else(|| self.allocate_old_string(size), NonNull::cast);
            let (units, summary, link) = (Cell::new(units), Cell::new(flags), Cell::new(link));
            place.write(StringData { units, length, summary, link });
            StringRef::from_pointer(place)
        }
    }

    /// # Safety
    /// The string must be written there straight away.
    #[inline(never)]
    unsafe fn allocate_old_string(&self, size: usize) -> NonNull<StringData<'gc>> {
        // SAFETY: the caller's promise.
        let (place, bytes) = unsafe { self.allocate_block(size) };
        self.memory.charge(bytes);
        place
    }

    /// A string of `first` then `second`, which have one width and fit inline together.
    #[inline]
    fn new_inline(&self, age: Age, first: Text<'_>, second: Text<'_>) -> StringRef<'gc> {
        let (first_units, first_bytes, width) = raw_parts(first);
        let (second_units, second_bytes, _) = raw_parts(second);
        let parts = (std::ptr::null(), first.len() + second.len(), width);
        // SAFETY: the tail follows the data, and has room for both parts.
        unsafe {
            let string = self.allocate_string(age, parts, None, first_bytes + second_bytes);
            let units = string.0.add(1).cast::<u8>().as_ptr();
            copy_bytes(first_units, units, first_bytes);
            copy_bytes(second_units, units.add(first_bytes), second_bytes);
            string.units.set(units);
            string
        }
    }

    fn new_buffered(&self, age: Age, buffer: TextBuffer) -> StringRef<'gc> {
        let (units, _, width) = raw_parts(buffer.as_text());
        let parts = (units, buffer.len(), width | StringData::BUFFERED);
        // SAFETY: the tail is the buffer that the flag stands for.
        let string = unsafe {
            let string = self.allocate_string(age, parts, None, size_of::<Buffer>());
            string.0.add(1).cast().write(RefCell::new(buffer));
            string
        };
        self.memory.charge((*string).owned_bytes());
        if string.is_young() {
            self.owners.add(string);
        }
        string
    }

    /// A string that reads `length` units from the start of `text`, which lie in `owner`.
    fn new_shared(&self, owner: StringRef<'gc>, text: Text<'gc>, length: usize) -> StringRef<'gc> {
        let (units, _, width) = raw_parts(text);
        // SAFETY: such a string has no tail.
        unsafe { self.allocate_string(Age::Young, (units, length, width), Some(owner), 0) }
    }

    /// A string that no other shares, however short.
    pub(super) fn copy_string(&self, age: Age, text: Text<'_>) -> StringRef<'gc> {
        match text {
            Text::Latin1(units) if units.len() <= MAX_INLINE_BYTES => {
                self.new_inline(age, text, Text::Latin1(&[]))
            }
            Text::Utf16(units) if units.len() <= MAX_INLINE_BYTES && text.fits_latin1() => {
                let narrow: SmallVec<[u8; 160]> = units.iter().map(|&unit| unit as u8).collect();
                self.copy_string(age, Text::Latin1(&narrow))
            }
            Text::Utf16(units) if units.len() * 2 <= MAX_INLINE_BYTES => {
                self.new_inline(age, text, Text::Utf16(&[]))
            }
            _ => self.new_buffered(age, text.into()),
        }
    }

    /// Copies text, which must be within the length limit.
    #[inline]
    pub fn new_string(&self, text: Text<'_>) -> StringRef<'gc> {
        match (text.get(0), text.len()) {
            (None, _) => self.empty_string(),
            (Some(unit), 1) => self.unit_string(unit),
            _ => self.copy_string(Age::Young, text),
        }
    }

    pub fn new_str(&self, text: &str) -> StringRef<'gc> {
        match text.is_ascii() {
            true => self.new_string(Text::Latin1(text.as_bytes())),
            false => self.adopt_string(text.into()),
        }
    }

    /// Takes over a buffer, which must be within the length limit.
    pub fn adopt_string(&self, buffer: TextBuffer) -> StringRef<'gc> {
        match raw_parts(buffer.as_text()) {
            (_, ..=MAX_INLINE_BYTES, _) => self.new_string(buffer.as_text()),
            _ => self.new_buffered(Age::Young, buffer),
        }
    }

    /// `left + right`, or `None` if that is too long.
    #[inline]
    pub fn concatenate(
        &self,
        left: StringRef<'gc>,
        right: StringRef<'gc>,
    ) -> Option<StringRef<'gc>> {
        let (length, width) = (left.len() + right.len(), left.width() | right.width());
        if left.is_empty() || right.is_empty() {
            return Some(if left.is_empty() { right } else { left });
        } else if length > MAX_LENGTH || length << width > self.memory.leeway() {
            // Flattening cannot fail, so a rope that it would be ruinous to flatten is never made.
            return None;
        }
        if let (Some(first), Some(second)) = (left.flat_text(), right.flat_text()) {
            if length <= MAX_COPIED_CONCATENATION && left.width() == right.width() {
                return Some(self.new_inline(Age::Young, first, second));
            }
            if right.len() <= MAX_INLINE_BYTES
                && let Some((owner, buffer)) = left.room_to_extend(right.len(), right.width())
            {
                buffer.borrow_mut().push_text(second);
                return Some(self.new_shared(owner, first, length));
            }
        }
        let (parts, tail) = ((std::ptr::null(), length, width), size_of::<RightHalf<'gc>>());
        // SAFETY: a string with no units has a right half as its tail.
        unsafe {
            let rope = self.allocate_string(Age::Young, parts, Some(left), tail);
            rope.0.add(1).cast::<RightHalf<'gc>>().write(Cell::new(Some(right)));
            Some(rope)
        }
    }

    #[inline]
    pub fn substring(&self, string: StringRef<'gc>, range: Range<usize>) -> StringRef<'gc> {
        if range.len() == string.len() {
            return string;
        }
        let text = string.text(self).slice(range);
        if text.len() <= MAX_COPIED_SLICE {
            return self.new_string(text);
        }
        self.long_substring(string.backing(), text)
    }

    fn long_substring(&self, owner: StringRef<'gc>, text: Text<'gc>) -> StringRef<'gc> {
        let worth_sharing = owner.len() <= MAX_CHEAP_BACKING
            || text.len() >= owner.len() / 8
            || self.copied_slices.have_cost_too_much(owner, text.len());
        if worth_sharing { self.new_shared(owner, text, text.len()) } else { self.new_string(text) }
    }
}

/// The address of the text that was last sliced, and how many units have been copied out of it.
///
/// Small slices are copied so that they cannot keep a large text alive. But a tokeniser that slices
/// off the rest of its text at every token would then take quadratic time.
#[derive(Default)]
pub(super) struct CopiedSlices(Cell<(usize, usize)>);

impl CopiedSlices {
    /// Counts one more copy, and says whether they now come to more than twice the text.
    fn have_cost_too_much(&self, owner: StringRef<'_>, length: usize) -> bool {
        if length <= MAX_INLINE_BYTES {
            return false;
        }
        let ((latest, copied), address) = (self.0.get(), owner.units.get().addr());
        let copied = if latest == address { copied.saturating_add(length) } else { length };
        self.0.set((address, copied));
        copied / 2 > owner.len()
    }
}

/// `copy_nonoverlapping`, without a call for the few bytes that most strings have.
///
/// # Safety
/// As for that function.
#[inline(always)]
unsafe fn copy_bytes(from: *const u8, to: *mut u8, count: usize) {
    // SAFETY: the caller's promise, and each use is for at least `size` bytes.
    let copy_ends = |size: usize| unsafe {
        to.copy_from_nonoverlapping(from, size);
        to.add(count - size).copy_from_nonoverlapping(from.add(count - size), size);
    };
    match count {
        0 => {}
        1 => copy_ends(1),
        2..4 => copy_ends(2),
        4..8 => copy_ends(4),
        8..=16 => copy_ends(8),
        // SAFETY: the caller's promise.
        _ => unsafe { to.copy_from_nonoverlapping(from, count) },
    }
}
