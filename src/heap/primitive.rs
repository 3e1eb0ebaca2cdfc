//! The small heap types: symbols, BigInts, variable cells and accessor pairs.

use super::{Heap, PropertyKey, StringRef, Traced, Value, pointer};
use foldhash::HashMap;
use gc_arena::collect::Trace;
use gc_arena::{Finalization, Gc};
use num_bigint::BigInt;
use std::cell::{Cell, RefCell};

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
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&self.description);
        if self.is_awaited.take() {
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
    pub(super) fn trace(&self, tracer: &mut impl Trace<'gc>) {
        self.0.iter().for_each(|symbol| tracer.trace(&symbol.get()));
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

pub struct BigIntData(BigInt);

pointer!(BigIntRef => BigIntData);

impl<'gc> BigIntRef<'gc> {
    pub fn number(self) -> &'gc BigInt {
        &Gc::as_ref(self.0).0
    }
}

// SAFETY: there are no pointers.
unsafe impl<'gc> Traced<'gc> for BigIntData {
    fn trace(&self, _: &mut impl Trace<'gc>) {}

    fn owned_bytes(&self) -> usize {
        self.0.iter_u64_digits().len() * 8
    }
}

pointer! {
    /// A variable that closures share. It holds a hole until it is initialised.
    VariableCell => Cell<Value<'gc>>
}

// SAFETY: the value is the only pointer.
unsafe impl<'gc> Traced<'gc> for Cell<Value<'gc>> {
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&self.get());
    }
}

/// Each is a function or `undefined`.
#[repr(C)]
pub struct AccessorData<'gc> {
    pub getter: Value<'gc>,
    pub setter: Value<'gc>,
}

pointer!(Accessor => AccessorData<'gc>);

// SAFETY: both fields are traced.
unsafe impl<'gc> Traced<'gc> for AccessorData<'gc> {
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&[self.getter, self.setter]);
    }
}

impl<'gc> Heap<'gc> {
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

    pub fn new_bigint(&self, number: BigInt) -> BigIntRef<'gc> {
        let data = BigIntData(number);
        self.memory.charge(data.owned_bytes());
        BigIntRef(self.allocate(data))
    }

    #[inline]
    pub fn new_cell(&self, value: Value<'gc>) -> VariableCell<'gc> {
        VariableCell(self.allocate(Cell::new(value)))
    }

    pub fn new_accessor(&self, getter: Value<'gc>, setter: Value<'gc>) -> Accessor<'gc> {
        Accessor(self.allocate(AccessorData { getter, setter }))
    }
}
