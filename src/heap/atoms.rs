//! Interned strings, which let property names be compared by address.

use super::object::Age;
use super::{Heap, PropertyKey, StringData, StringRef, Traced, Tracer, Value};
use crate::base::number;
use crate::base::text::{Text, TextBuffer};
use foldhash::fast::RandomState;
use gc_arena::Finalization;
use hashbrown::HashTable;
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

const SMALL_NUMBERS: usize = 1024;

/// A name written in Rust source, by [`name!`](crate::name). Each heap interns it once.
pub struct StaticName {
    pub text: &'static str,
    position: Position,
}

impl StaticName {
    pub const fn new(text: &'static str) -> Self {
        Self { text, position: Position::new() }
    }
}

/// A `&'static StaticName` for a literal that is not an array index.
#[macro_export]
#[doc(hidden)]
macro_rules! name {
    ($text:expr) => {{
        // By this path the tests can use it too.
        use $crate::internals::heap::StaticName;
        static NAME: StaticName = StaticName::new($text);
        &NAME
    }};
}

/// Where a static keeps its entry in the table of each heap or realm. Positions are handed out on
/// first use, so no central list has to name every static.
pub struct Position(AtomicUsize);

impl Default for Position {
    fn default() -> Self {
        Self::new()
    }
}

impl Position {
    const UNASSIGNED: usize = usize::MAX;

    pub const fn new() -> Self {
        Self(AtomicUsize::new(Self::UNASSIGNED))
    }

    /// The position, or one past the end of any table if there is none yet.
    #[inline(always)]
    pub(super) fn peek(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Stores an entry, first drawing a position from `next` if there is none.
    pub(super) fn store<T: Copy>(&self, next: &AtomicUsize, table: &mut Vec<Option<T>>, entry: T) {
        if self.peek() == Self::UNASSIGNED {
            let fresh = next.fetch_add(1, Ordering::Relaxed);
            // Losing a race to another thread only wastes the fresh position.
            let _ = self.0.compare_exchange(
                Self::UNASSIGNED,
                fresh,
                Ordering::Relaxed,
                Ordering::Relaxed,
            );
        }
        let position = self.peek();
        if table.len() <= position {
            table.resize(position + 1, None);
        }
        table[position] = Some(entry);
    }
}

pub(super) struct Atoms<'gc> {
    /// Weak: an atom that nothing else holds is dropped.
    table: RefCell<HashTable<StringRef<'gc>>>,
    seed: RandomState,
    names: RefCell<Vec<Option<StringRef<'gc>>>>,
    single_units: [Cell<Option<StringRef<'gc>>>; 256],
    /// The text of small whole numbers, at their own positions. Each is old, and a cycle empties it.
    small_numbers: RefCell<Vec<Option<StringRef<'gc>>>>,
}

impl Default for Atoms<'_> {
    fn default() -> Self {
        Self {
            table: RefCell::default(),
            seed: RandomState::default(),
            names: RefCell::default(),
            single_units: [const { Cell::new(None) }; 256],
            small_numbers: RefCell::default(),
        }
    }
}

impl<'gc> Atoms<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        self.names.borrow_mut().trace(tracer);
        self.single_units.iter().for_each(|string| tracer.cell(string));
    }

    pub(super) fn forget_dead(&self, finalization: &Finalization<'gc>) {
        self.small_numbers.borrow_mut().clear();
        self.table.borrow_mut().retain(|&mut atom| !Value::from(atom).is_dead(finalization));
    }

    /// A hash that is never zero, fits above a string's flags, and ignores how text is stored.
    #[inline]
    fn hash(&self, text: Text<'_>) -> u32 {
        let mut hasher = self.seed.build_hasher();
        match text {
            Text::Latin1(units) => hasher.write(units),
            _ if text.fits_latin1() => return self.hash(TextBuffer::from(text).as_text()),
            Text::Utf16(units) => std::hash::Hash::hash_slice(units, &mut hasher),
        }
        ((hasher.finish() >> 32) as u32 >> StringData::FLAG_BITS).max(1)
    }

    #[inline]
    fn find(&self, hash: u32, text: Text<'_>) -> Option<StringRef<'gc>> {
        let matches = |atom: &StringRef<'gc>| atom.flat_text() == Some(text);
        self.table.borrow().find(spread(hash), matches).copied()
    }

    fn insert(&self, hash: u32, atom: StringRef<'gc>) -> StringRef<'gc> {
        atom.summary.update(|flags| flags | StringData::ATOM | hash << StringData::FLAG_BITS);
        let rehash = |atom: &StringRef<'gc>| spread(atom.summary.get() >> StringData::FLAG_BITS);
        self.table.borrow_mut().insert_unique(spread(hash), atom, rehash);
        atom
    }
}

/// The table reads both ends of a 64-bit hash.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl<'gc> StringRef<'gc> {
    /// A seeded hash of the text, computed once.
    #[inline]
    pub fn hash(self, heap: &Heap<'gc>) -> u32 {
        match self.known_hash() {
            0 => {
                let hash = heap.atoms.hash(self.text(heap));
                self.summary.update(|flags| flags | hash << StringData::FLAG_BITS);
                hash
            }
            hash => hash,
        }
    }

    #[inline]
    pub fn to_key(self, heap: &Heap<'gc>) -> PropertyKey<'gc> {
        if self.is_atom() { PropertyKey::atom(self) } else { self.intern(heap) }
    }

    fn intern(self, heap: &Heap<'gc>) -> PropertyKey<'gc> {
        let text = self.scanned_text(heap);
        let backing = self.backing();
        let owns_exactly = backing.has_same_units(self);
        if owns_exactly && backing.is_atom() {
            return PropertyKey::atom(backing);
        }
        if let Some(index) = text.to_array_index() {
            return index.into();
        }
        let hash = self.hash(heap);
        let atom = heap.atoms.find(hash, text).unwrap_or_else(|| {
            // A slice is copied, or a short name could keep a whole file alive.
            let is_fit = owns_exactly && !backing.is_young();
            heap.atoms.insert(hash, if is_fit { backing } else { heap.copy_string(Age::Old, text) })
        });
        if atom != self {
            // The next use of this string as a key then needs no search.
            self.share(heap, atom, atom.text(heap));
        }
        PropertyKey::atom(atom)
    }
}

impl<'gc> Heap<'gc> {
    pub fn number_to_string(&self, value: f64) -> StringRef<'gc> {
        let mut buffer = number::Buffer::new();
        let index = value as usize;
        if index >= SMALL_NUMBERS || index as f64 != value {
            return self.new_string(Text::Latin1(number::format_ascii(value, &mut buffer)));
        }
        let format = || self.literal_string(Text::Latin1(number::format_ascii(value, &mut buffer)));
        let mut known = self.atoms.small_numbers.borrow_mut();
        if known.len() <= index {
            known.resize(index + 1, None);
        }
        *known[index].get_or_insert_with(format)
    }

    pub fn key_for_text(&self, text: Text<'_>) -> PropertyKey<'gc> {
        match text.to_array_index() {
            Some(index) => index.into(),
            None => PropertyKey::atom(self.literal_string(text)),
        }
    }

    pub fn key_for_str(&self, text: &str) -> PropertyKey<'gc> {
        match text.is_ascii() {
            true => self.key_for_text(Text::Latin1(text.as_bytes())),
            false => self.key_for_text(TextBuffer::from(text).as_text()),
        }
    }

    /// A string that will be compared or used as a key often: interned, unless it spells an index.
    /// It never moves.
    pub fn literal_string(&self, text: Text<'_>) -> StringRef<'gc> {
        if text.to_array_index().is_some() {
            return self.copy_string(Age::Old, text);
        }
        let hash = self.atoms.hash(text);
        self.atoms
            .find(hash, text)
            .unwrap_or_else(|| self.atoms.insert(hash, self.copy_string(Age::Old, text)))
    }

    #[inline]
    pub fn static_string(&self, name: &'static StaticName) -> StringRef<'gc> {
        let known = self.atoms.names.borrow().get(name.position.peek()).copied().flatten();
        known.unwrap_or_else(|| self.intern_static(name))
    }

    #[inline]
    pub fn static_key(&self, name: &'static StaticName) -> PropertyKey<'gc> {
        PropertyKey::atom(self.static_string(name))
    }

    #[cold]
    fn intern_static(&self, name: &'static StaticName) -> StringRef<'gc> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let atom = self.key_for_str(name.text).as_string().expect("a static name is not an index");
        name.position.store(&NEXT, &mut self.atoms.names.borrow_mut(), atom);
        atom
    }

    #[inline]
    pub fn empty_string(&self) -> StringRef<'gc> {
        self.static_string(crate::name!(""))
    }

    /// The string of one code unit.
    #[inline]
    pub fn unit_string(&self, unit: u16) -> StringRef<'gc> {
        let known = self.atoms.single_units.get(usize::from(unit)).and_then(Cell::get);
        known.unwrap_or_else(|| self.new_unit_string(unit))
    }

    /// Those that have been made of the strings of one Latin-1 unit, for machine code to index.
    pub fn unit_strings(&self) -> &[Cell<Option<StringRef<'gc>>>] {
        &self.atoms.single_units
    }

    #[inline(never)]
    fn new_unit_string(&self, unit: u16) -> StringRef<'gc> {
        let Ok(byte) = u8::try_from(unit) else {
            return self.copy_string(Age::Young, Text::Utf16(&[unit]));
        };
        let string = self.literal_string(Text::Latin1(&[byte]));
        self.atoms.single_units[usize::from(byte)].set(Some(string));
        string
    }
}
