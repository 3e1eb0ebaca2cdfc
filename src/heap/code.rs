//! Bytecode linked into a realm.

use super::{Claim, Class, Core, Heap, Realm, Shape, Traced, Tracer, Value, pointer};
use crate::bytecode::{Function, FunctionFlags, FunctionKind, LazyBody};
use gc_arena::Gc;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// What `new` does with a function.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Construction {
    Refused,
    /// Makes `this` first.
    Base,
    /// Leaves that to `super()`.
    Derived,
}

/// The record that all of one function's closures share.
#[repr(C)]
pub struct CodeData<'gc> {
    /// The VM's first operation, or null until the first call.
    pub entry: Cell<*const ()>,
    /// A call with at least this many arguments needs nothing done to its frame. The VM sets it
    /// out of reach when every call does.
    pub ready_argument_count: Cell<u32>,
    /// The size of a frame in bytes.
    pub frame_bytes: Cell<u32>,
    /// The native tier's code, or null.
    pub native_entry: Cell<*const ()>,
    /// Calls and loop rounds left before the native tier is asked.
    pub warm_up: Cell<i32>,
    pub capture_count: u32,
    pub construction: Construction,
    /// How many closures have been made, as far as a byte can count.
    closures: Cell<u8>,
    pub closure_shape: Shape<'gc>,
    pub realm: Realm<'gc>,
    pub function: Arc<Function>,
    /// The runtime's record of the module that this code is in, or `undefined`.
    pub module: Value<'gc>,
    /// The VM's lowered code and caches.
    pub lowered: Cell<Option<Gc<'gc, ()>>>,
    /// For the whole source and all of its bytecode.
    pub claim: Rc<Claim>,
    /// The script or `eval` that this is in, which is not compiled again while any of it lives.
    outermost: Option<Arc<Function>>,
}

pointer!(Code => CodeData<'gc>);

// SAFETY: every pointer is traced; the entries point into `lowered`.
unsafe impl<'gc> Traced<'gc> for CodeData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.closure_shape.trace(tracer);
        self.realm.trace(tracer);
        self.module.trace(tracer);
        self.lowered.trace(tracer);
    }
}

impl<'gc> Code<'gc> {
    /// Links a script, module or `eval`, counting its source and bytecode as memory in use.
    pub fn new(
        heap: &Heap<'gc>,
        realm: Realm<'gc>,
        function: Arc<Function>,
        module: Value<'gc>,
    ) -> Self {
        let claim = heap.memory.claim(function.source.footprint() + function.footprint);
        let is_evaluated = matches!(function.kind, FunctionKind::Script | FunctionKind::Eval);
        let outermost = is_evaluated.then(|| function.clone());
        Self::link(heap, realm, function, module, claim, outermost)
    }

    /// Links a function that is written inside this one.
    pub fn nested(self, heap: &Heap<'gc>, function: Arc<Function>) -> Self {
        Self::link(
            heap,
            self.realm,
            function,
            self.module,
            self.claim.clone(),
            self.outermost.clone(),
        )
    }

    /// Counts a body that its function did not have at first. For the first call.
    pub fn claim_deferred_body(self, heap: &Heap<'gc>) {
        if let LazyBody::Deferred(..) = self.function.body {
            self.claim.grow(&heap.memory, self.function.body_footprint());
        }
    }

    fn link(
        heap: &Heap<'gc>,
        realm: Realm<'gc>,
        function: Arc<Function>,
        module: Value<'gc>,
        claim: Rc<Claim>,
        outermost: Option<Arc<Function>>,
    ) -> Self {
        let prototype = match (
            function.flags.contains(FunctionFlags::ASYNC),
            function.flags.contains(FunctionFlags::GENERATOR),
        ) {
            (false, false) => Core::FunctionPrototype,
            (false, true) => Core::GeneratorFunctionPrototype,
            (true, false) => Core::AsyncFunctionPrototype,
            (true, true) => Core::AsyncGeneratorFunctionPrototype,
        };
        let code = Self(heap.allocate(CodeData {
            entry: Cell::new(std::ptr::null()),
            ready_argument_count: Cell::new(u32::MAX),
            frame_bytes: Cell::new(0),
            native_entry: Cell::new(std::ptr::null()),
            warm_up: Cell::new(0),
            capture_count: function.captures.len() as u32,
            closures: Cell::new(0),
            construction: match function.kind {
                FunctionKind::DerivedConstructor => Construction::Derived,
                _ if function.is_constructor() => Construction::Base,
                _ => Construction::Refused,
            },
            closure_shape: heap.lazy_function_shape(realm.core(heap, prototype), Class::Closure),
            realm,
            function,
            module,
            lowered: Cell::new(None),
            claim,
            outermost,
        }));
        heap.linked_code.add(code);
        code
    }

    /// The barrier for when this has gained a pointer.
    pub fn note_change(self, heap: &Heap<'gc>) {
        heap.note_change(self.0);
    }

    #[inline(always)]
    pub fn note_closure(self) {
        self.closures.update(|count| count.saturating_add(1));
    }

    pub fn has_closures(self) -> bool {
        self.closures.get() > 0
    }

    pub fn has_one_closure(self) -> bool {
        self.closures.get() == 1
    }

    /// Has the next call lower the function afresh. Frames that are running carry on as they are.
    pub fn forget_entry(self) {
        self.entry.set(std::ptr::null());
        self.native_entry.set(std::ptr::null());
        self.ready_argument_count.set(u32::MAX);
        self.warm_up.set(i32::MAX);
    }
}

/// The code that has been linked since a debugging tool asked for a list of it.
#[derive(Default)]
pub struct LinkedCode<'gc> {
    list: RefCell<Option<Vec<Code<'gc>>>>,
    /// How many of the first entries the list keeps alive. The others are held weakly.
    pinned: Cell<usize>,
}

impl<'gc> LinkedCode<'gc> {
    pub fn start_listing(&self, pinned: usize) {
        self.list.borrow_mut().get_or_insert_default();
        self.pinned.update(|earlier| earlier.max(pinned));
    }

    pub fn all(&self) -> Vec<Code<'gc>> {
        self.list.borrow().clone().unwrap_or_default()
    }

    fn add(&self, code: Code<'gc>) {
        if let Some(list) = &mut *self.list.borrow_mut() {
            list.push(code);
        }
    }

    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        let list = self.list.borrow();
        list.iter()
            .flatten()
            .take(self.pinned.get())
            .copied()
            .for_each(|mut code| code.trace(tracer));
    }

    pub(super) fn forget_dead(&self, finalization: &gc_arena::Finalization<'gc>) {
        if let Some(list) = &mut *self.list.borrow_mut() {
            list.retain(|code| !Gc::is_dead(finalization, code.0));
        }
    }
}
