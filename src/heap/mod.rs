//! Values, strings, shapes and objects, in a copying nursery and on a gc-arena heap behind it.
//!
//! This is the *inside* layer: it holds `'gc` values, and can neither run a script nor collect.
//! Allocation never collects, so nothing moves while such a value is held. [`layout`] says what
//! moves in a collection, and which stores need a barrier.

mod access;
mod atoms;
mod barrier;
mod buffer;
mod code;
mod collection;
mod collector;
mod coroutine;
mod elements;
mod function;
mod identity;
mod key;
pub mod layout;
mod lookahead;
mod lookup;
mod memory;
mod nursery;
mod object;
mod old;
mod pacing;
mod payload;
mod plan;
mod premise;
mod primitive;
mod promote;
mod properties;
mod prototype;
mod realm;
mod roots;
mod scavenge;
mod shape;
mod sparse;
mod state;
mod string;
mod table;
mod trace;
mod value;
mod watch;
mod weak;

pub use access::{Read, Write};
pub use atoms::{Position, StaticName};
pub use barrier::Field;
pub use buffer::*;
pub use code::{Code, CodeData, Construction, LinkedCode};
pub use collection::{Collection, Cursor, MAX_COLLECTION_SIZE};
pub use collector::{Collector, Roots};
pub use coroutine::{Coroutine, CoroutineState};
pub use elements::{ArrayData, ElementsHeader, MAX_DENSE_LENGTH};
pub use function::{BoundData, ClosureData, Leaf, NativeData, NativeEntry, ProxyData, ShortCut};
pub use identity::Identity;
pub use key::PropertyKey;
pub use lookup::{Found, Lookup, LookupLayout};
pub use memory::{Claim, Memory};
pub use object::{Class, ObjectData, ObjectFlags, ObjectRef};
pub use pacing::Stress;
pub use payload::{Payload, WrapperData};
pub use plan::{ShapeLookup, WritePlan};
pub use premise::Premise;
pub use primitive::{
    Accessor, AccessorData, BigIntRef, SymbolKind, SymbolRef, VariableCell, WellKnown,
};
pub use properties::{Integrity, Property};
pub use prototype::{Family, Validity};
pub use realm::{Core, GlobalLexical, Realm, Recipe};
pub use roots::{Handles, Persistent};
pub use shape::{KeyIterator, KeyList, Shape, ShapeData};
pub use state::State;
pub use string::{StringData, StringRef};
pub use table::{Attributes, Table};
pub use trace::{Purpose, Traced, Tracer};
pub use value::{Tag, Unpacked, Value, encoding};
pub use watch::CellFlags;
pub use weak::{WeakRefData, WeakTable};

use gc_arena::Mutation;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

/// Everything that one context's values share.
pub struct Heap<'gc> {
    mutation: &'gc Mutation<'gc>,
    /// Dropped before `memory`, whose nursery they are in.
    owners: scavenge::Owners<'gc>,
    pub memory: Memory,
    log: barrier::Log<'gc>,
    lookahead: lookahead::Lookahead,
    identities: identity::Identities,
    pub handles: Handles<'gc>,
    /// The exception on its way to a handler.
    pub exception: Cell<Value<'gc>>,
    /// The values that queued jobs will run with, oldest first.
    pub job_values: RefCell<VecDeque<[Value<'gc>; 4]>>,
    /// Off, every instruction takes its general path and nothing is cached.
    pub fast_paths: bool,
    pub linked_code: LinkedCode<'gc>,
    /// Of dense elements.
    deletions: Cell<u32>,
    realm: Cell<Option<Realm<'gc>>>,
    /// Realms last as long as the heap, so the one to go back to needs no root.
    realms: RefCell<Vec<Realm<'gc>>>,
    recipes: fn(Core) -> &'static dyn Recipe,
    persistent: roots::PersistentRoots<'gc>,
    atoms: atoms::Atoms<'gc>,
    symbols: primitive::WellKnownSymbols<'gc>,
    registry: primitive::SymbolRegistry<'gc>,
    shapes: shape::Shapes<'gc>,
    lookups: lookup::LookupCache<'gc>,
    lasting_validity: std::rc::Rc<Validity>,
    watches: watch::Watches,
    copied_slices: string::CopiedSlices,
    weak: weak::WeakState<'gc>,
    buffers: buffer::Buffers<'gc>,
}

impl<'gc> Heap<'gc> {
    pub fn new(
        mutation: &'gc Mutation<'gc>,
        recipes: fn(Core) -> &'static dyn Recipe,
        fast_paths: bool,
    ) -> Self {
        Self {
            mutation,
            owners: Default::default(),
            memory: Memory::default(),
            log: Default::default(),
            lookahead: Default::default(),
            identities: Default::default(),
            handles: Handles::default(),
            exception: Cell::new(Value::UNDEFINED),
            job_values: RefCell::default(),
            fast_paths,
            linked_code: LinkedCode::default(),
            deletions: Cell::new(0),
            realm: Cell::new(None),
            realms: RefCell::default(),
            recipes,
            persistent: Default::default(),
            atoms: Default::default(),
            symbols: Default::default(),
            registry: Default::default(),
            shapes: Default::default(),
            lookups: Default::default(),
            lasting_validity: Validity::new(),
            watches: Default::default(),
            copied_slices: string::CopiedSlices::default(),
            weak: Default::default(),
            buffers: Default::default(),
        }
    }

    /// The realm of the running builtin or instruction.
    #[inline]
    pub fn realm(&self) -> Realm<'gc> {
        self.realm.get().expect("a context enters a realm as it is made")
    }

    #[inline]
    pub fn enter_realm(&self, realm: Realm<'gc>) {
        self.realm.set(Some(realm));
    }

    fn trace_roots(&self, tracer: &mut impl Tracer<'gc>) {
        self.handles.trace(tracer);
        self.persistent.trace(tracer);
        self.weak.trace(tracer);
        tracer.cell(&self.exception);
        self.job_values.borrow_mut().iter_mut().for_each(|value| value.trace(tracer));
        if tracer.purpose() != Purpose::Moving {
            self.atoms.trace(tracer);
            self.symbols.trace(tracer);
            self.shapes.trace(tracer);
            self.linked_code.trace(tracer);
            self.realms.borrow().iter().for_each(|realm| realm.trace_as_root(tracer));
        }
    }

    /// Removes what marking did not reach from every table that holds its entries weakly.
    /// This must run between marking and sweeping.
    fn forget_dead(&self, finalization: &gc_arena::Finalization<'gc>) {
        self.weak.forget_dead(finalization);
        self.atoms.forget_dead(finalization);
        self.registry.forget_dead(finalization);
        self.shapes.forget_dead(finalization);
        self.buffers.forget_dead(finalization);
        self.linked_code.forget_dead(finalization);
        self.identities.forget_dead(finalization);
        self.lookups.clear();
        self.memory.finish_marking(self.job_values.borrow().len() * size_of::<[Value<'gc>; 4]>());
    }
}

/// Declares a `Copy` pointer to a type that is born old, and so never moves.
macro_rules! pointer {
    ($(#[$doc:meta])* $name:ident => $data:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name<'gc>(pub(in crate::heap) gc_arena::Gc<'gc, $data>);

        impl<'gc> $name<'gc> {
            #[inline(always)]
            pub fn address(self) -> usize {
                gc_arena::Gc::as_ptr(self.0).expose_provenance()
            }

            /// # Safety
            /// `address` must be that of a live value of this type in this heap.
            #[inline(always)]
            pub unsafe fn from_address(address: usize) -> Self {
                // SAFETY: the caller's promise.
                Self(unsafe { gc_arena::Gc::from_ptr(std::ptr::with_exposed_provenance(address)) })
            }
        }

        // SAFETY: it is visited, and is never young.
        unsafe impl<'gc> $crate::heap::Traced<'gc> for $name<'gc> {
            #[inline(always)]
            fn trace(&mut self, tracer: &mut impl $crate::heap::Tracer<'gc>) {
                tracer.old(gc_arena::Gc::erase(self.0));
            }
        }

        impl<'gc> std::ops::Deref for $name<'gc> {
            type Target = $data;

            #[inline(always)]
            fn deref(&self) -> &$data {
                &self.0
            }
        }

        impl PartialEq for $name<'_> {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.address() == other.address()
            }
        }

        impl Eq for $name<'_> {}
    };
}
use pointer;

/// Declares a `Copy` pointer to a type that may be young. Only the heap sees a young one's address,
/// so that no table elsewhere can be keyed by it.
macro_rules! movable {
    ($(#[$doc:meta])* $name:ident => $data:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name<'gc>(
            pub(in crate::heap) std::ptr::NonNull<$data>,
            std::marker::PhantomData<std::cell::Cell<&'gc ()>>,
        );

        impl<'gc> $name<'gc> {
            #[inline(always)]
            pub(in crate::heap) fn as_ptr(self) -> *mut $data {
                self.0.as_ptr()
            }

            #[inline(always)]
            pub(in crate::heap) fn address(self) -> usize {
                self.as_ptr().expose_provenance()
            }

            /// The address of one that is old, and so stays where it is.
            pub fn lasting_address(self) -> usize {
                assert!(!self.is_young());
                self.address()
            }

            /// Whether this will move if it survives the next collection.
            #[inline(always)]
            pub fn is_young(self) -> bool {
                self.address() & $crate::heap::layout::YOUNG != 0
            }

            /// # Safety
            /// `pointer` must be to a live value of this type in this heap.
            #[inline(always)]
            pub(in crate::heap) unsafe fn from_pointer(pointer: std::ptr::NonNull<$data>) -> Self {
                Self(pointer, std::marker::PhantomData)
            }

            /// # Safety
            /// `address` must be that of a live value of this type in this heap.
            #[inline(always)]
            pub unsafe fn from_address(address: usize) -> Self {
                let pointer = std::ptr::with_exposed_provenance_mut(address);
                // SAFETY: the caller's promise.
                unsafe { Self::from_pointer(std::ptr::NonNull::new_unchecked(pointer)) }
            }
        }

        // SAFETY: it is visited in place.
        unsafe impl<'gc> $crate::heap::Traced<'gc> for $name<'gc> {
            #[inline(always)]
            fn trace(&mut self, tracer: &mut impl $crate::heap::Tracer<'gc>) {
                let mut value = $crate::heap::Value::from(*self);
                tracer.value(&mut value);
                // SAFETY: a tracer changes a value only to where the same thing now is.
                *self = unsafe { Self::from_address(value.address()) };
            }
        }

        impl<'gc> std::ops::Deref for $name<'gc> {
            type Target = $data;

            #[inline(always)]
            fn deref(&self) -> &$data {
                // SAFETY: only a collection frees or moves it, and none happens during `'gc`.
                unsafe { self.0.as_ref() }
            }
        }

        impl PartialEq for $name<'_> {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl Eq for $name<'_> {}
    };
}
use movable;
