//! Values, strings, shapes and objects on a gc-arena heap.
//!
//! This is the *inside* layer: it holds `'gc` values, and can neither run a script nor collect.
//! Objects never move, and allocation never collects. Collection stops the world, so no pointer
//! changes while marking and stores need no barrier.

mod access;
mod atoms;
mod buffer;
mod code;
mod collection;
mod elements;
mod function;
mod key;
mod lookup;
mod memory;
mod object;
mod primitive;
mod properties;
mod prototype;
mod realm;
mod roots;
mod shape;
mod state;
mod string;
mod table;
mod value;
mod weak;

pub use access::{Read, Write};
pub use atoms::{Position, StaticName};
pub use buffer::*;
pub use code::{Code, CodeData, Construction, Coroutine, CoroutineState, LinkedCode};
pub use collection::{Collection, Cursor, MAX_COLLECTION_SIZE};
pub use elements::{ArrayData, ElementsHeader, MAX_DENSE_LENGTH};
pub use function::{BoundData, ClosureData, Leaf, NativeData, NativeEntry, ProxyData};
pub use key::PropertyKey;
pub use lookup::{Found, Lookup, LookupLayout};
pub use memory::{Claim, Memory, Traced};
pub use object::{Class, ObjectData, ObjectFlags, ObjectRef, Payload, WrapperData};
pub use primitive::{
    Accessor, AccessorData, BigIntRef, SymbolKind, SymbolRef, VariableCell, WellKnown,
};
pub use properties::{Integrity, Property};
pub use prototype::{Family, Validity};
pub use realm::{Core, GlobalLexical, Realm, Recipe};
pub use roots::{Handles, Persistent};
pub use shape::{KeyList, Shape, ShapeData};
pub use state::State;
pub use string::{StringData, StringRef};
pub use table::{Attributes, Table};
pub use value::{Tag, Unpacked, Value, encoding};
pub use weak::{WeakRefData, WeakTable};

use gc_arena::Mutation;
use gc_arena::collect::Trace;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

/// Everything that one context's values share.
pub struct Heap<'gc> {
    mutation: &'gc Mutation<'gc>,
    pub memory: Memory,
    pub handles: Handles<'gc>,
    /// The exception on its way to a handler.
    pub exception: Cell<Value<'gc>>,
    /// The values that queued jobs will run with, oldest first.
    pub job_values: RefCell<VecDeque<Value<'gc>>>,
    /// Off, every instruction takes its general path and nothing is cached.
    pub fast_paths: bool,
    pub linked_code: LinkedCode<'gc>,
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
            memory: Memory::default(),
            handles: Handles::default(),
            exception: Cell::new(Value::UNDEFINED),
            job_values: RefCell::default(),
            fast_paths,
            linked_code: LinkedCode::default(),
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

    pub fn trace_roots(&self, tracer: &mut impl Trace<'gc>) {
        self.handles.trace(tracer);
        self.persistent.trace(tracer);
        self.atoms.trace(tracer);
        self.symbols.trace(tracer);
        self.shapes.trace(tracer);
        self.weak.trace(tracer);
        self.linked_code.trace(tracer);
        tracer.trace(&self.exception.get());
        tracer.trace(&*self.realms.borrow());
        self.job_values.borrow().iter().for_each(|value| tracer.trace(value));
    }

    /// Removes what marking did not reach from every table that holds its entries weakly.
    /// This must run between marking and sweeping.
    pub fn forget_dead(&self, finalization: &gc_arena::Finalization<'gc>) {
        self.weak.forget_dead(finalization);
        self.atoms.forget_dead(finalization);
        self.registry.forget_dead(finalization);
        self.shapes.forget_dead(finalization);
        self.buffers.forget_dead(finalization);
        self.linked_code.forget_dead(finalization);
        self.lookups.clear();
        self.memory.finish_marking(self.job_values.borrow().len() * size_of::<Value<'gc>>());
    }
}

/// Declares a `Copy` pointer to a heap type, compared and hashed by identity.
macro_rules! pointer {
    ($(#[$doc:meta])* $name:ident => $data:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, gc_arena::Collect)]
        #[collect(no_drop)]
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
