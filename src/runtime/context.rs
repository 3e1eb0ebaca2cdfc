//! The context: one heap, one VM, and what the runtime keeps beside them.

use super::jobs::Jobs;
use super::limits::Limits;
use super::trace::BuiltinCall;
use super::watch::Watchers;
use super::{Core, Intrinsic, Object};
use crate::heap::{Heap, Realm, Recipe, Stress};
use crate::vm::{Arena, Machine, TierMode};
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

/// What is fixed when a context is made.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The builtins, which the runtime cannot name itself.
    pub recipes: fn(Core) -> &'static dyn Recipe,
    /// Off, every instruction takes its general path and nothing is cached. For testing.
    pub fast_paths: bool,
    /// For testing that everything in use is rooted.
    pub collect_at_every_safepoint: bool,
    /// How hot functions are compiled to machine code, if they are and this build can.
    pub jit: Option<TierMode>,
}

pub struct Context {
    /// Dropped before the arena, since they may hold its roots.
    extensions: RefCell<Vec<(TypeId, Rc<dyn Any>)>>,
    /// The builtins that are running, outermost first. The VM has no frames for them.
    pub(super) builtin_calls: Vec<BuiltinCall>,
    pub(super) jobs: Jobs,
    pub(super) limits: Limits,
    pub(super) watchers: Watchers,
    pub(super) matcher: RefCell<crate::regexp::Matcher>,
    pub(super) arena: Arena,
    settings: Settings,
}

impl Context {
    pub fn new(settings: Settings) -> Self {
        let arena = Arena::new(settings.recipes, settings.fast_paths, &super::driver::ROUTINES);
        let context = Self {
            extensions: RefCell::default(),
            builtin_calls: Vec::new(),
            jobs: Jobs::default(),
            limits: Limits::default(),
            watchers: Watchers::default(),
            matcher: super::regexp::new_matcher(&settings).into(),
            arena,
            settings,
        };
        context.set_stack_limit(crate::base::stack::StackLimit::for_scripts());
        #[cfg(native_tier)]
        if let Some(mode) = settings.jit {
            crate::native::enable(context.machine(), mode);
        }
        let heap = context.heap();
        heap.enter_realm(Realm::new(heap));
        if settings.collect_at_every_safepoint {
            heap.memory.collect_at_every_safepoint(Stress::Cycles);
        }
        context
    }

    /// What this context was made with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The inside layer. Nothing can collect while this borrow lasts, so its values need no handles.
    #[inline(always)]
    pub fn heap(&self) -> &Heap<'_> {
        &self.machine().heap
    }

    #[inline(always)]
    pub fn machine(&self) -> &Machine<'_> {
        self.arena.machine()
    }

    /// This context's one value of a type, made on first use: a place for a builtin's caches or a
    /// host's settings. Values of the heap go in it as [`Persistent`](crate::heap::Persistent)s.
    #[inline]
    pub fn extension<T: Any + Default>(&self) -> Rc<T> {
        let latest = self
            .extensions
            .borrow()
            .last()
            .filter(|it| it.0 == TypeId::of::<T>())
            .map(|it| it.1.clone());
        let extension = latest
            .unwrap_or_else(|| self.find_extension(TypeId::of::<T>(), || Rc::new(T::default())));
        extension.downcast().expect("extensions are filed by type")
    }

    /// Moves it to the end, so that those in use are found soonest.
    fn find_extension(&self, wanted: TypeId, make: fn() -> Rc<dyn Any>) -> Rc<dyn Any> {
        let position = self.extensions.borrow().iter().rposition(|it| it.0 == wanted);
        let known = position.map(|position| self.extensions.borrow_mut().remove(position).1);
        let extension = known.unwrap_or_else(make);
        self.extensions.borrow_mut().push((wanted, extension.clone()));
        extension
    }

    /// An intrinsic of the current realm.
    #[inline]
    pub fn intrinsic(&self, intrinsic: &'static Intrinsic) -> Object {
        self.root(self.heap().realm().intrinsic(self.heap(), intrinsic))
    }

    #[inline]
    pub fn core(&self, core: Core) -> Object {
        self.root(self.heap().realm().core(self.heap(), core))
    }

    pub fn global(&self) -> Object {
        self.core(Core::Global)
    }

    /// A function that stands for the current realm, to pass to [`Context::in_realm_of`].
    pub fn realm_token(&self) -> Object {
        self.core(Core::FunctionPrototype)
    }

    /// Makes a realm with fresh intrinsics, and gives its token.
    pub fn new_realm(&self) -> Object {
        self.root(Realm::new(self.heap()).core(self.heap(), Core::FunctionPrototype))
    }

    /// Runs `body` in the realm of a closure or builtin.
    pub fn in_realm_of<T>(&mut self, function: Object, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.realm_token();
        self.enter_realm_of(function);
        let result = body(self);
        self.enter_realm_of(outer);
        result
    }

    fn enter_realm_of(&self, function: Object) {
        if let Some(realm) = function.inside(self).function_realm() {
            self.heap().enter_realm(realm);
        }
    }
}
