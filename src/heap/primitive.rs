//! The small heap types: symbols, BigInts, variable cells and accessor pairs.

use super::layout::{CELL_UNLOGGED, padded};
use super::scavenge::Scavenger;
use super::{
    CellFlags, Heap, PropertyKey, Purpose, StringRef, Traced, Tracer, Value, movable, pointer,
};
use foldhash::HashMap;
use gc_arena::{Finalization, Gc};
use num_bigint::BigInt;
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SymbolKind {
    Unique,
    /// Made by `Symbol.for`.
    Registered,
    /// The key of a `#private` member. Scripts never see it, nor do proxies.
    Private,
}

pub struct SymbolData<'gc> {
    pub description: Option<StringRef<'gc>>,
    pub kind: SymbolKind,
    pub(super) is_awaited: Cell<bool>,
}

pointer!(SymbolRef => SymbolData<'gc>);

// SAFETY: the description is the only pointer.
unsafe impl<'gc> Traced<'gc> for SymbolData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.description.trace(tracer);
        if tracer.purpose() == Purpose::Marking && self.is_awaited.take() {
            super::weak::wake(std::ptr::from_ref(self).addr());
        }
    }
}

macro_rules! well_known {
    ($($symbol:ident $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum WellKnown { $($symbol),* }

        impl WellKnown {
            pub const ALL: &[Self] = &[$(Self::$symbol),*];

            pub fn description(self) -> &'static str {
                match self { $(Self::$symbol => concat!("Symbol.", $name)),* }
            }
        }
    };
}

well_known! {
    AsyncDispose "asyncDispose",
    AsyncIterator "asyncIterator",
    Dispose "dispose",
    HasInstance "hasInstance",
    IsConcatSpreadable "isConcatSpreadable",
    Iterator "iterator",
    Match "match",
    MatchAll "matchAll",
    Replace "replace",
    Search "search",
    Species "species",
    Split "split",
    ToPrimitive "toPrimitive",
    ToStringTag "toStringTag",
    Unscopables "unscopables",
}

#[derive(Default)]
pub(super) struct WellKnownSymbols<'gc>([Cell<Option<SymbolRef<'gc>>>; WellKnown::ALL.len()]);

impl<'gc> WellKnownSymbols<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        self.0.iter().for_each(|symbol| tracer.cell(symbol));
    }
}

/// The symbols of `Symbol.for`, held weakly: no script can tell that an unused one was made again.
#[derive(Default)]
pub(super) struct SymbolRegistry<'gc>(RefCell<HashMap<PropertyKey<'gc>, SymbolRef<'gc>>>);

impl<'gc> SymbolRegistry<'gc> {
    pub(super) fn forget_dead(&self, finalization: &Finalization<'gc>) {
        self.0.borrow_mut().retain(|_, symbol| !Gc::is_dead(finalization, symbol.0));
    }
}

pub enum BigIntData<'gc> {
    Number(BigInt),
    /// What a young one leaves behind.
    Moved(BigIntRef<'gc>),
}

movable!(BigIntRef => BigIntData<'gc>);

impl<'gc> BigIntRef<'gc> {
    #[inline]
    pub fn number(self) -> &'gc BigInt {
        // SAFETY: only a collection frees or moves it, and none happens during `'gc`.
        match unsafe { self.0.as_ref() } {
            BigIntData::Number(number) => number,
            BigIntData::Moved(_) => unreachable!("a collection updates every pointer"),
        }
    }

    pub(super) fn promote(self, scavenger: &mut Scavenger<'_, 'gc>) -> Self {
        if let BigIntData::Moved(copy) = *self {
            return copy;
        }
        // SAFETY: the digits belong to the copy from here on.
        unsafe {
            let copy = Self::from_pointer(scavenger.copy(self.0));
            self.0.write(BigIntData::Moved(copy));
            copy
        }
    }
}

// SAFETY: only a dead one has a pointer.
unsafe impl<'gc> Traced<'gc> for BigIntData<'gc> {
    fn trace(&mut self, _: &mut impl Tracer<'gc>) {}

    fn owned_bytes(&self) -> usize {
        match self {
            Self::Number(number) => number.iter_u64_digits().len() * 8,
            Self::Moved(_) => 0,
        }
    }
}

#[repr(C)]
pub struct CellData<'gc> {
    pub(super) value: Cell<Value<'gc>>,
    pub(super) flags: Cell<u8>,
}

/// The flag of a young cell whose value is the cell that it has moved to.
const CELL_MOVED: u8 = 1 << 6;

movable! {
    /// A variable that closures share. It holds a hole until it is initialised.
    VariableCell => CellData<'gc>
}

impl<'gc> VariableCell<'gc> {
    #[inline(always)]
    pub fn get(self) -> Value<'gc> {
        self.value.get()
    }

    #[inline(always)]
    pub fn set(self, heap: &Heap<'gc>, value: Value<'gc>) {
        let old = self.value.replace(value);
        if self.flags.get() & CellFlags::ASSIGNED.bits() == 0 && !super::watch::is_unset(old) {
            self.note_assignment(heap);
        }
        if self.flags.get() & CELL_UNLOGGED != 0 && value.is_pointer() {
            heap.log_cell(self);
        }
    }

    pub(super) fn promote(self, scavenger: &mut Scavenger<'_, 'gc>) -> Self {
        if self.flags.get() != CELL_MOVED {
            // SAFETY: a cell owns nothing.
            let copy = unsafe { Self::from_pointer(scavenger.copy(self.0)) };
            copy.flags.set(self.flags.replace(CELL_MOVED) | CELL_UNLOGGED);
            if self.value.replace(copy.into()).is_young() {
                scavenger.pending.push(copy.into());
            }
        }
        self.get().as_cell().expect("the cell has moved")
    }
}

// SAFETY: the value is the only pointer.
unsafe impl<'gc> Traced<'gc> for CellData<'gc> {
    #[inline]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.value.trace(tracer);
    }
}

/// Each is a function or `undefined`. A young pair that has moved has the new pair as its getter.
#[repr(C)]
pub struct AccessorData<'gc> {
    pub getter: Value<'gc>,
    pub setter: Value<'gc>,
}

movable!(Accessor => AccessorData<'gc>);

impl<'gc> Accessor<'gc> {
    pub(super) fn promote(self, scavenger: &mut Scavenger<'_, 'gc>) -> Self {
        // SAFETY: a pair owns nothing, and is not borrowed during a collection.
        self.getter.as_accessor().unwrap_or_else(|| unsafe {
            let copy = Self::from_pointer(scavenger.copy(self.0));
            (*self.as_ptr()).getter = copy.into();
            scavenger.pending.push(copy.into());
            copy
        })
    }
}

// SAFETY: both fields are traced.
unsafe impl<'gc> Traced<'gc> for AccessorData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.getter.trace(tracer);
        self.setter.trace(tracer);
    }
}

impl<'gc> Heap<'gc> {
    #[inline(always)]
    fn allocate_young<T>(&self, thing: T) -> NonNull<T> {
        let place = self.memory.allocate_young(padded(size_of::<T>())).cast();
        // SAFETY: there is room for it.
        unsafe { place.write(thing) };
        place
    }

    pub fn new_symbol(
        &self,
        description: Option<StringRef<'gc>>,
        kind: SymbolKind,
    ) -> SymbolRef<'gc> {
        SymbolRef(self.allocate(SymbolData { description, kind, is_awaited: Cell::new(false) }))
    }

    #[inline]
    pub fn well_known(&self, symbol: WellKnown) -> SymbolRef<'gc> {
        self.symbols.0[symbol as usize].get().unwrap_or_else(|| self.create_well_known(symbol))
    }

    #[cold]
    fn create_well_known(&self, symbol: WellKnown) -> SymbolRef<'gc> {
        let created = self.new_symbol(Some(self.new_str(symbol.description())), SymbolKind::Unique);
        self.symbols.0[symbol as usize].set(Some(created));
        created
    }

    pub fn registered_symbol(&self, description: StringRef<'gc>) -> SymbolRef<'gc> {
        let key = description.to_key(self);
        *self.registry.0.borrow_mut().entry(key).or_insert_with(|| {
            // As the description, the key lives as long as its entry.
            self.new_symbol(key.to_value(self).as_string(), SymbolKind::Registered)
        })
    }

    #[inline]
    pub fn new_bigint(&self, number: BigInt) -> BigIntRef<'gc> {
        let data = BigIntData::Number(number);
        self.memory.charge(data.owned_bytes());
        // SAFETY: it has just been made.
        let bigint = unsafe { BigIntRef::from_pointer(self.allocate_young(data)) };
        self.owners.add(bigint);
        bigint
    }

    /// A BigInt that never moves, for a constant of some code.
    pub fn new_old_bigint(&self, number: BigInt) -> BigIntRef<'gc> {
        let data = BigIntData::Number(number);
        self.memory.charge(data.owned_bytes());
        // SAFETY: it has just been made.
        unsafe { BigIntRef::from_address(Gc::as_ptr(self.allocate(data)).addr()) }
    }

    #[inline]
    pub fn new_cell(&self, value: Value<'gc>) -> VariableCell<'gc> {
        let data = CellData { value: Cell::new(value), flags: Cell::new(0) };
        // SAFETY: it has just been made.
        unsafe { VariableCell::from_pointer(self.allocate_young(data)) }
    }

    /// A cell that never moves, for a global.
    pub fn new_old_cell(&self, value: Value<'gc>) -> VariableCell<'gc> {
        let data = CellData { value: Cell::new(value), flags: Cell::new(CELL_UNLOGGED) };
        // SAFETY: it has just been made.
        unsafe { VariableCell::from_address(Gc::as_ptr(self.allocate(data)).addr()) }
    }

    pub fn new_accessor(&self, getter: Value<'gc>, setter: Value<'gc>) -> Accessor<'gc> {
        // SAFETY: it has just been made.
        unsafe { Accessor::from_pointer(self.allocate_young(AccessorData { getter, setter })) }
    }
}
