//! Realms: a global scope and its intrinsics, each made when it is first needed.

use super::object::Age;
use super::shape::ShapeFlags;
use super::table::Table;
use super::{
    Attributes, Class, Code, Heap, ObjectRef, Payload, Position, PropertyKey, Purpose, Shape,
    Traced, Tracer, Value, VariableCell, pointer,
};
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicUsize;

/// The intrinsics that the engine itself needs. Builtins name the others by their tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    Global,
    ObjectPrototype,
    FunctionPrototype,
    ArrayPrototype,
    ArrayValues,
    ArrayIteratorPrototype,
    StringPrototype,
    NumberPrototype,
    BooleanPrototype,
    SymbolPrototype,
    BigIntPrototype,
    RegExp,
    Promise,
    PromisePrototype,
    GeneratorFunctionPrototype,
    GeneratorPrototype,
    AsyncFunctionPrototype,
    AsyncGeneratorFunctionPrototype,
    AsyncGeneratorPrototype,
    ThrowTypeError,
    Error,
    ErrorPrototype,
    EvalErrorPrototype,
    RangeErrorPrototype,
    ReferenceErrorPrototype,
    SyntaxErrorPrototype,
    TypeErrorPrototype,
    UriErrorPrototype,
    SuppressedErrorPrototype,
}

const CORE_COUNT: usize = Core::SuppressedErrorPrototype as usize + 1;

/// How to make one intrinsic.
pub trait Recipe: Sync {
    fn position(&self) -> &Position;

    /// Makes the object with [`Heap::new_intrinsic`].
    fn create<'gc>(&self, heap: &Heap<'gc>, realm: Realm<'gc>) -> ObjectRef<'gc>;

    /// Adds its properties, when something first looks at them.
    fn fill<'gc>(&self, heap: &Heap<'gc>, realm: Realm<'gc>, object: ObjectRef<'gc>);
}

/// A top-level `let`, `const` or `class`.
#[derive(Clone, Copy)]
pub struct GlobalLexical<'gc> {
    pub cell: VariableCell<'gc>,
    pub is_constant: bool,
}

#[derive(Default)]
pub struct RealmData<'gc> {
    core: [Cell<Option<ObjectRef<'gc>>>; CORE_COUNT],
    intrinsics: RefCell<Vec<Option<ObjectRef<'gc>>>>,
    cached_shapes: RefCell<Vec<Option<Shape<'gc>>>>,
    object_shape: Cell<Option<Shape<'gc>>>,
    array_shape: Cell<Option<Shape<'gc>>>,
    native_shape: Cell<Option<Shape<'gc>>>,
    lexicals: RefCell<HashMap<PropertyKey<'gc>, GlobalLexical<'gc>>>,
    /// Builtins, each with the closure that compiled code inlines in its place.
    stand_ins: RefCell<Vec<(ObjectRef<'gc>, ObjectRef<'gc>)>>,
    pub(super) premises: super::premise::Premises,
}

pointer!(Realm => RealmData<'gc>);

// SAFETY: every field is traced.
unsafe impl<'gc> Traced<'gc> for RealmData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.trace_contents(tracer);
    }
}

impl<'gc> RealmData<'gc> {
    /// Marking takes what a realm holds as roots, so only what may be young needs a barrier.
    fn trace_contents(&self, tracer: &mut impl Tracer<'gc>) {
        self.core.iter().for_each(|object| tracer.cell(object));
        self.intrinsics.borrow_mut().trace(tracer);
        self.stand_ins.borrow_mut().trace(tracer);
        if tracer.purpose() != Purpose::Moving {
            self.cached_shapes.borrow_mut().trace(tracer);
            [self.object_shape.get(), self.array_shape.get(), self.native_shape.get()]
                .trace(tracer);
            for (&key, lexical) in &*self.lexicals.borrow() {
                (key, lexical.cell).trace(tracer);
            }
        }
    }
}

#[inline(always)]
fn remembered<T: Copy>(cell: &Cell<Option<T>>, make: impl FnOnce() -> T) -> T {
    cell.get().unwrap_or_else(|| {
        std::hint::cold_path();
        let made = make();
        cell.set(Some(made));
        made
    })
}

impl<'gc> Realm<'gc> {
    pub fn new(heap: &Heap<'gc>) -> Self {
        let realm = Self(heap.allocate(RealmData::default()));
        heap.realms.borrow_mut().push(realm);
        realm
    }

    #[inline]
    pub fn core(self, heap: &Heap<'gc>, core: Core) -> ObjectRef<'gc> {
        remembered(&self.core[core as usize], || {
            heap.note_change(self.0);
            self.intrinsic(heap, (heap.recipes)(core))
        })
    }

    pub(super) fn trace_as_root(mut self, tracer: &mut impl Tracer<'gc>) {
        self.trace(tracer);
        self.trace_contents(tracer);
    }

    #[inline]
    pub fn intrinsic(self, heap: &Heap<'gc>, recipe: &'static dyn Recipe) -> ObjectRef<'gc> {
        let known = self.intrinsics.borrow().get(recipe.position().peek()).copied().flatten();
        known.unwrap_or_else(|| self.create_intrinsic(heap, recipe))
    }

    #[cold]
    fn create_intrinsic(self, heap: &Heap<'gc>, recipe: &'static dyn Recipe) -> ObjectRef<'gc> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let object = recipe.create(heap, self);
        object.found_family(heap).recipe.set(Some((self, recipe)));
        recipe.position().store(&NEXT, &mut self.intrinsics.borrow_mut(), object);
        heap.note_change(self.0);
        object
    }

    /// The closure that compiled code inlines in place of a builtin.
    pub fn stand_in(
        self,
        heap: &Heap<'gc>,
        builtin: ObjectRef<'gc>,
        link: impl FnOnce() -> Code<'gc>,
    ) -> ObjectRef<'gc> {
        let known = self.stand_ins.borrow().iter().find(|it| it.0 == builtin).map(|it| it.1);
        known.unwrap_or_else(|| {
            let closure = heap.new_old_closure(link());
            self.stand_ins.borrow_mut().push((builtin, closure));
            heap.note_change(self.0);
            closure
        })
    }

    /// The builtin that this code stands in for, if any.
    #[inline]
    pub fn stood_in_for(self, code: Code<'gc>) -> Option<ObjectRef<'gc>> {
        let is_of_code =
            |closure: ObjectRef<'gc>| closure.closure().is_some_and(|it| it.code == code);
        self.stand_ins.borrow().iter().find(|it| is_of_code(it.1)).map(|it| it.0)
    }

    /// A shape that a builtin makes many objects of, such as an iterator's results.
    #[inline(always)]
    pub fn cached_shape(
        self,
        position: &Position,
        make: impl FnOnce() -> Shape<'gc>,
    ) -> Shape<'gc> {
        let known = self.cached_shapes.borrow().get(position.peek()).copied().flatten();
        known.unwrap_or_else(|| self.cache_shape(position, make))
    }

    #[cold]
    #[inline(never)]
    fn cache_shape(self, position: &Position, make: impl FnOnce() -> Shape<'gc>) -> Shape<'gc> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let shape = make();
        position.store(&NEXT, &mut self.cached_shapes.borrow_mut(), shape);
        shape
    }

    #[inline]
    pub fn global(self, heap: &Heap<'gc>) -> ObjectRef<'gc> {
        self.core(heap, Core::Global)
    }

    /// The shape of `{}`.
    #[inline]
    pub fn object_shape(self, heap: &Heap<'gc>) -> Shape<'gc> {
        remembered(&self.object_shape, || {
            heap.root_shape(Some(self.core(heap, Core::ObjectPrototype)), Class::Ordinary)
        })
    }

    /// The shape of `[]`.
    #[inline]
    pub fn array_shape(self, heap: &Heap<'gc>) -> Shape<'gc> {
        remembered(&self.array_shape, || {
            heap.root_shape(Some(self.core(heap, Core::ArrayPrototype)), Class::Array)
        })
    }

    pub(super) fn native_shape(self, heap: &Heap<'gc>) -> Shape<'gc> {
        remembered(&self.native_shape, || {
            heap.lazy_function_shape(self.core(heap, Core::FunctionPrototype), Class::Native)
        })
    }

    /// Where a primitive's properties come from. `null` and `undefined` have none.
    #[inline]
    pub fn prototype_of_primitive(
        self,
        heap: &Heap<'gc>,
        value: Value<'gc>,
    ) -> Option<ObjectRef<'gc>> {
        use super::Unpacked;
        let core = match value.unpack() {
            Unpacked::String(_) => Core::StringPrototype,
            Unpacked::Number(_) => Core::NumberPrototype,
            Unpacked::Boolean(_) => Core::BooleanPrototype,
            Unpacked::Symbol(_) => Core::SymbolPrototype,
            Unpacked::BigInt(_) => Core::BigIntPrototype,
            Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => return None,
        };
        Some(self.core(heap, core))
    }

    pub fn lexical(self, name: PropertyKey<'gc>) -> Option<GlobalLexical<'gc>> {
        self.lexicals.borrow().get(&name).copied()
    }

    /// Has another object, such as a proxy, be the global one. No code may have run in the realm yet.
    pub fn replace_global(self, heap: &Heap<'gc>, global: ObjectRef<'gc>) {
        heap.note_change(self.0);
        self.core[Core::Global as usize].set(Some(global));
    }

    /// Those that scripts have declared, without the host's own.
    pub fn lexical_names(self, heap: &Heap<'gc>) -> Vec<PropertyKey<'gc>> {
        use crate::bytecode::{HOST_GLOBALS, HOST_METHOD_HOLDER};
        let hidden = [HOST_GLOBALS, HOST_METHOD_HOLDER].map(|name| heap.key_for_str(name));
        self.lexicals.borrow().keys().copied().filter(|key| !hidden.contains(key)).collect()
    }

    /// Adds an uninitialised variable, which hides any global or earlier variable of its name.
    pub fn declare_lexical(self, heap: &Heap<'gc>, name: PropertyKey<'gc>, is_constant: bool) {
        let global = self.global(heap);
        if let Some((slot, attributes)) = global.find_slot(heap, name) {
            let value = global.slot_value(slot);
            global.release_global_cell(heap, slot);
            global.change_attributes(heap, slot, attributes, attributes - Attributes::CELL);
            global.set_slot(heap, slot, value);
        }
        let lexical = GlobalLexical { cell: heap.new_old_cell(Value::HOLE), is_constant };
        if let Some(earlier) = self.lexicals.borrow_mut().insert(name, lexical) {
            earlier.cell.set(heap, Value::HOLE);
        }
    }

    /// The cell of a global variable that is plain data, and whether it may be assigned. The cell
    /// holds a hole whenever it does not stand for the variable: before its initialisation, and after
    /// it is deleted, redefined or hidden.
    pub fn global_cell(
        self,
        heap: &Heap<'gc>,
        name: PropertyKey<'gc>,
    ) -> Option<(VariableCell<'gc>, bool)> {
        if let Some(lexical) = self.lexical(name) {
            return Some((lexical.cell, !lexical.is_constant));
        }
        let global = self.global(heap);
        let (slot, attributes) = global.find_slot(heap, name)?;
        if !attributes.intersects(Attributes::CELL | Attributes::ACCESSOR) {
            global.change_attributes(heap, slot, attributes, attributes | Attributes::CELL);
            global.set_slot(heap, slot, heap.new_old_cell(global.slot(slot)).into());
        }
        Some((global.slot(slot).as_cell()?, attributes.contains(Attributes::WRITABLE)))
    }
}

impl<'gc> Heap<'gc> {
    /// The object for a [`Recipe`] to fill later.
    pub fn new_intrinsic<P: Payload<'gc>>(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        class: Class,
        payload: P,
    ) -> ObjectRef<'gc> {
        prototype.map(|prototype| prototype.family(self));
        let flags = ShapeFlags::UNIQUE | ShapeFlags::LAZY;
        let shape = Shape::new(self, class, prototype, Table::new(self, []), flags);
        self.allocate_object(Age::Old, shape, class, payload, 0).0
    }

    pub fn new_intrinsic_array(&self, prototype: Option<ObjectRef<'gc>>) -> ObjectRef<'gc> {
        self.new_intrinsic(prototype, Class::Array, super::ArrayData::new(0))
    }
}
