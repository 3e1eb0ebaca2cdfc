//! What is known of a value before it exists: its possible types, its form, and its range.

use crate::heap::{Class, Tag, Value};

bitflags::bitflags! {
    /// The types that a value may have. They never change, so they hold across calls.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Types: u16 {
        const ANY = u16::MAX;
        /// All that a script can see.
        const VALUE = !(Self::HOLE.bits() | Self::MARKER.bits() | Self::CELL.bits());
        const OBJECT = 0b11111 << 11;
        const NUMBER = Self::INT.bits() | Self::DOUBLE.bits();
        const NULLISH = Self::UNDEFINED.bits() | Self::NULL.bits();

        const INT = 1;
        /// Stored as a double, though it may be whole.
        const DOUBLE = 1 << 1;
        const STRING = 1 << 2;
        const SYMBOL = 1 << 3;
        const BIGINT = 1 << 4;
        const BOOLEAN = 1 << 5;
        const UNDEFINED = 1 << 6;
        const NULL = 1 << 7;
        const HOLE = 1 << 8;
        const MARKER = 1 << 9;
        const CELL = 1 << 10;
        const ARRAY = 1 << 11;
        const CLOSURE = 1 << 12;
        const NATIVE = 1 << 13;
        const TYPED_ARRAY = 1 << 14;
        const OTHER_OBJECT = 1 << 15;
    }
}

/// The classes that have a type to themselves.
const CLASSES: [(Types, Class); 4] = [
    (Types::ARRAY, Class::Array),
    (Types::CLOSURE, Class::Closure),
    (Types::NATIVE, Class::Native),
    (Types::TYPED_ARRAY, Class::TypedArray),
];

const TAGS: [(Types, Tag); 4] = [
    (Types::STRING, Tag::String),
    (Types::SYMBOL, Tag::Symbol),
    (Types::BIGINT, Tag::BigInt),
    (Types::CELL, Tag::Cell),
];

const SINGLETONS: [(Types, Value<'static>); 3] =
    [(Types::UNDEFINED, Value::UNDEFINED), (Types::NULL, Value::NULL), (Types::HOLE, Value::HOLE)];

impl Types {
    pub const POINTER: Self =
        Self::OBJECT.union(Self::STRING).union(Self::SYMBOL).union(Self::BIGINT).union(Self::CELL);
    /// Those whose values are strictly equal only to the same bits.
    pub const UNIQUE: Self = Self::NUMBER.union(Self::STRING).union(Self::BIGINT).complement();

    pub fn of(value: Value<'_>) -> Self {
        let tagged = TAGS.iter().find(|(_, tag)| value.has_tag(*tag));
        let singleton = SINGLETONS.iter().find(|(_, only)| only.bits() == value.bits());
        match value.as_object() {
            Some(object) => Self::of_class(object.class()),
            None if value.is_int() => Self::INT,
            None if value.is_number() => Self::DOUBLE,
            None if value.as_boolean().is_some() => Self::BOOLEAN,
            None => tagged.map(|it| it.0).or(singleton.map(|it| it.0)).unwrap_or(Self::MARKER),
        }
    }

    pub fn of_class(class: Class) -> Self {
        CLASSES.iter().find(|(_, other)| *other == class).map_or(Self::OTHER_OBJECT, |it| it.0)
    }

    pub fn only_class(self) -> Option<Class> {
        CLASSES.iter().find(|(types, _)| *types == self).map(|it| it.1)
    }

    pub fn only_tag(self) -> Option<Tag> {
        TAGS.iter().find(|(types, _)| *types == self).map(|it| it.1)
    }

    /// The bits of the one value of this type.
    pub fn only_value(self) -> Option<u64> {
        SINGLETONS.iter().find(|(types, _)| *types == self).map(|it| it.1.bits())
    }

    pub fn is_within(self, other: Self) -> bool {
        other.contains(self)
    }
}

/// How a node's result is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// There is no result.
    Nothing,
    /// A [`Value`].
    Boxed,
    /// An int32, with the upper half of its register clear, as in the next two.
    Int,
    /// Zero or one.
    Boolean,
    /// The number in a marker.
    Marker,
    /// A 64-bit integer that a double could hold exactly.
    Wide,
    /// If its types include `INT`, it is boxed as one where it is one.
    Float,
    /// Points at something that never moves.
    Address,
    /// Points at storage that moves with its owner. It is a load, whose first input is that owner.
    Interior,
    /// An object that has not been made, and may never be.
    Virtual,
}

/// The least and the greatest that an integer can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds(pub i64, pub i64);

impl Bounds {
    pub const INT: Self = Self(i32::MIN as i64, i32::MAX as i64);
    pub const INDEX: Self = Self(0, i32::MAX as i64);
    pub const UNSIGNED: Self = Self(0, u32::MAX as i64);
    /// The integers that doubles hold exactly.
    pub const EXACT: Self = Self(-(1 << 53), 1 << 53);

    pub fn is_within(self, other: Self) -> bool {
        self.0 >= other.0 && self.1 <= other.1
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    /// The bounds of an operation whose extremes lie at those of its operands.
    pub fn combine(self, other: Self, operate: fn(i64, i64) -> i64) -> Self {
        let corners = [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)];
        let results = corners.into_iter().map(|(left, right)| operate(left, right));
        results.fold(Self(i64::MAX, i64::MIN), |all, result| all.union(Self(result, result)))
    }
}

bitflags::bitflags! {
    /// Parts of memory that cannot overlap. What was read from one holds until it is written.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Regions: u64 {
        /// Everything that can change with no script having run.
        const HEAP = !Self::FRAMES.bits();
        /// One bit for each slot number, shared in rotation.
        const FIELDS = u32::MAX as u64;
        /// A cell that is a constant has one of these bits, and any other has all.
        const CELLS = 0xFFFF << 32;
        /// An object's shape.
        const LAYOUT = 1 << 48;
        /// Where an object's slots and elements are, how much room they have, and its flags.
        const STORAGE = 1 << 54;
        /// How many elements an object has.
        const LENGTHS = 1 << 49;
        const ELEMENTS = 1 << 50;
        const BYTES = 1 << 51;
        /// The entries of maps and sets.
        const COLLECTIONS = 1 << 55;
        /// Whether what the code depends on still holds.
        const ASSUMPTIONS = 1 << 52;
        /// Written by a call, which may collect. No node's result outlives that.
        const FRAMES = 1 << 53;
    }
}

impl Regions {
    pub fn field(slot: u32) -> Self {
        Self::from_bits_retain(1 << (slot % 32))
    }

    pub fn cell_at(address: u64) -> Self {
        Self::from_bits_retain(1 << (32 + (address.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 60)))
    }
}
