//! Bytecode linked into a realm, and suspended frames.

use super::{Claim, Class, Core, Heap, ObjectRef, Payload, Realm, Shape, Traced, Value, pointer};
use crate::bytecode::{Function, FunctionFlags, FunctionKind, LazyBody};
use gc_arena::Gc;
use gc_arena::collect::Trace;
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
    pub(super) closure_shape: Shape<'gc>,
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
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&self.closure_shape);
        tracer.trace(&self.realm);
        tracer.trace(&self.module);
        tracer.trace(&self.lowered.get());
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

    pub(super) fn trace(&self, tracer: &mut impl Trace<'gc>) {
        let list = self.list.borrow();
        list.iter().flatten().take(self.pinned.get()).for_each(|code| tracer.trace(code));
    }

    pub(super) fn forget_dead(&self, finalization: &gc_arena::Finalization<'gc>) {
        if let Some(list) = &mut *self.list.borrow_mut() {
            list.retain(|code| !Gc::is_dead(finalization, code.0));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoroutineState {
    /// A generator that has not been resumed yet.
    Fresh,
    Yielded,
    /// Suspended in a `yield*`, so that what it gave is already a result object.
    Delegating,
    Awaiting,
    Running,
    Finished,
}

/// A generator, or the hidden object behind a call of an async function.
pub struct Coroutine<'gc> {
    pub state: Cell<CoroutineState>,
    pub is_async: bool,
    /// The operation at which the frame was suspended, which its callee keeps alive.
    pub(crate) resume_at: Cell<*const ()>,
    /// The suspended frame, callee first.
    pub(crate) frame: RefCell<Vec<Value<'gc>>>,
    /// The runtime's own: an async function's promise, or an async generator's queue.
    pub companion: Cell<Value<'gc>>,
}

impl<'gc> Coroutine<'gc> {
    /// Ends the coroutine without running any more of it.
    pub fn finish(&self) {
        self.state.set(CoroutineState::Finished);
        self.frame.take();
    }
}

// SAFETY: the frame and the companion are the only pointers into the heap.
unsafe impl<'gc> Traced<'gc> for Coroutine<'gc> {
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&*self.frame.borrow());
        tracer.trace(&self.companion.get());
    }

    fn owned_bytes(&self) -> usize {
        self.frame.borrow().capacity() * size_of::<Value<'gc>>()
    }
}

// SAFETY: no other payload claims this class.
unsafe impl<'gc> Payload<'gc> for Coroutine<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Coroutine
    }
}

impl<'gc> Heap<'gc> {
    /// A coroutine for a frame that is running now.
    pub fn new_coroutine(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        is_async: bool,
    ) -> ObjectRef<'gc> {
        let coroutine = Coroutine {
            state: Cell::new(CoroutineState::Running),
            is_async,
            resume_at: Cell::new(std::ptr::null()),
            frame: RefCell::default(),
            companion: Cell::new(Value::UNDEFINED),
        };
        self.new_object_with(prototype, Class::Coroutine, coroutine)
    }
}
