//! Callable objects: closures, builtins, bound functions and proxies.
//!
//! A function's `length`, `name` and `prototype` are not made until something asks for them.

use super::object::Age;
use super::payload::following;
use super::shape::ShapeFlags;
use super::{
    Attributes, Class, Code, Core, Field, Heap, ObjectRef, Payload, PropertyKey, Realm, Shape,
    Traced, Tracer, Value,
};
use crate::bytecode::{CallbackLoop, FunctionFlags, FunctionKind};
use crate::name;
use std::cell::Cell;
use std::mem::offset_of;
use std::ptr::NonNull;

/// The values that a function carries: inline when they are few.
#[repr(C, align(8))]
struct Captures<'gc> {
    first: Cell<NonNull<Field<'gc>>>,
    count: u32,
}

/// A function with more captures than this is born old, and owns them.
pub(super) const MAX_INLINE_CAPTURES: usize = 160;

impl<'gc> Captures<'gc> {
    fn unplaced(count: usize) -> Self {
        Self { first: Cell::new(NonNull::dangling()), count: count as u32 }
    }

    #[inline(always)]
    fn as_slice(&self) -> &[Field<'gc>] {
        // SAFETY: `allocate_function` places and fills this many before anything can read them.
        unsafe { NonNull::slice_from_raw_parts(self.first.get(), self.count as usize).as_ref() }
    }

    fn inline_bytes(&self) -> usize {
        size_of_val(self.as_slice()) - self.owned_bytes()
    }

    /// Captures are the last of a payload, and the inline ones follow it.
    fn finish_moving(&mut self) {
        self.first.set(NonNull::new(following(self)).expect("it is in an object"));
    }
}

// SAFETY: each capture is traced in place.
unsafe impl<'gc> Traced<'gc> for Captures<'gc> {
    #[inline]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        let mut captures = NonNull::slice_from_raw_parts(self.first.get(), self.count as usize);
        // SAFETY: as for `as_slice`.
        unsafe { captures.as_mut() }.trace(tracer);
    }

    fn owned_bytes(&self) -> usize {
        if self.count as usize > MAX_INLINE_CAPTURES { size_of_val(self.as_slice()) } else { 0 }
    }
}

impl Drop for Captures<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.count as usize > MAX_INLINE_CAPTURES {
            // SAFETY: `allocate_function` allocated this many apart.
            unsafe { super::object::free_values(self.first.get().cast(), self.count as usize) }
        }
    }
}

#[repr(C)]
pub struct ClosureData<'gc> {
    pub code: Code<'gc>,
    captures: Captures<'gc>,
}

impl<'gc> ClosureData<'gc> {
    /// Where a constructor keeps its `prototype`, once its properties have been made.
    pub const PROTOTYPE_SLOT: u32 = 2;
    pub const CODE_OFFSET: usize = offset_of!(Self, code);
    pub const CAPTURES_OFFSET: usize = offset_of!(Self, captures.first);
    pub const CAPTURE_COUNT_OFFSET: usize = offset_of!(Self, captures.count);

    #[inline(always)]
    pub fn captures(&self) -> &[Field<'gc>] {
        self.captures.as_slice()
    }
}

// SAFETY: the code and the captures are the only pointers.
unsafe impl<'gc> Traced<'gc> for ClosureData<'gc> {
    #[inline]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.code.trace(tracer);
        self.captures.trace(tracer);
    }

    fn owned_bytes(&self) -> usize {
        self.captures.owned_bytes()
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for ClosureData<'gc> {
    /// A young function's captures are inline.
    const NEEDS_DROP: bool = false;

    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Closure
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.captures.inline_bytes()
    }

    fn finish_moving(&mut self) {
        self.captures.finish_moving();
    }
}

/// A Rust function whose type only the driver knows.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct NativeEntry(NonNull<()>);

impl NativeEntry {
    /// # Safety
    /// The function must have the type that the driver will call it with.
    pub unsafe fn new(function: NonNull<()>) -> Self {
        Self(function)
    }

    #[inline(always)]
    pub fn address(self) -> NonNull<()> {
        self.0
    }
}

/// A builtin's common case, given `this` and its arguments padded with `undefined`. It may allocate, and
/// change nothing but bytes and collections. If it gives none it has done nothing, and the builtin is called.
pub type ShortCut = for<'gc> fn(&Heap<'gc>, Value<'gc>, &[Value<'gc>; 3]) -> Option<Value<'gc>>;

macro_rules! leaves {
    ($($(#[$doc:meta])* $leaf:ident,)*) => {
        /// The builtins that the engine recognises, mostly to run their common case without leaving the VM.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Leaf { $($(#[$doc])* $leaf,)* }

        impl Leaf {
            /// The leaf with this number, or `None` if there is no such leaf.
            #[inline]
            pub fn from_number(number: u8) -> Self {
                [$(Self::$leaf),*].get(usize::from(number)).copied().unwrap_or(Self::None)
            }
        }
    };
}

impl Leaf {
    #[inline]
    pub fn callback_loop(self) -> Option<CallbackLoop> {
        Some(match self {
            Self::ArrayForEach => CallbackLoop::ForEach,
            Self::ArrayMap => CallbackLoop::Map,
            Self::ArrayFilter => CallbackLoop::Filter,
            Self::ArraySome => CallbackLoop::Some,
            Self::ArrayEvery => CallbackLoop::Every,
            Self::ArrayFind => CallbackLoop::Find,
            Self::ArrayFindIndex => CallbackLoop::FindIndex,
            Self::ArrayReduce => CallbackLoop::Reduce,
            _ => return None,
        })
    }

    /// Whether its short cut is an [`Leaf::Opener`]'s.
    pub fn opens(self) -> bool {
        matches!(self, Self::Opener | Self::ArrayValues)
    }

    /// Whether its short cut is a [`Leaf::Stepper`]'s.
    pub fn steps(self) -> bool {
        matches!(self, Self::Stepper | Self::ArrayIteratorNext)
    }
}

leaves! {
    None,
    FunctionCall,
    FunctionApply,
    FunctionHasInstance,
    Eval,
    ArrayConstructor,
    ArrayIsArray,
    ArrayPush,
    ArrayPop,
    ArrayShift,
    ArrayForEach,
    ArrayMap,
    ArrayFilter,
    ArraySome,
    ArrayEvery,
    ArrayFind,
    ArrayFindIndex,
    ArrayReduce,
    ArrayValues,
    ArrayIteratorNext,
    GeneratorNext,
    /// Its short cut gives an iterator over `this`, and changes nothing.
    Opener,
    /// An iterator's `next` whose short cut gives no result object, but the value or else a marker.
    Stepper,
    HasOwnProperty,
    MapGet,
    MapHas,
    MapSet,
    SetAdd,
    SetHas,
    MathAbs,
    MathCeil,
    MathClz32,
    MathCos,
    MathExp,
    MathFloor,
    MathFround,
    MathImul,
    MathLog,
    MathMax,
    MathMin,
    MathPow,
    MathRound,
    MathSin,
    MathSqrt,
    MathTrunc,
    StringCharAt,
    StringCharCodeAt,
    StringCodePointAt,
    StringFromCharCode,
    TypedArrayLength,
    /// `document.all`, which passes for `undefined`. It needs a heap without fast paths.
    ImitatesUndefined,
}

#[repr(C)]
pub struct NativeData<'gc> {
    pub entry: NativeEntry,
    pub realm: Realm<'gc>,
    pub leaf: Leaf,
    pub is_constructor: bool,
    pub length: u32,
    /// The initial `name`: a string.
    pub name: Value<'gc>,
    /// For an iterator's `next`: the same step without its result object.
    pub step: Option<NativeEntry>,
    pub short_cut: Option<ShortCut>,
    captures: Captures<'gc>,
}

impl<'gc> NativeData<'gc> {
    pub fn new(entry: NativeEntry, realm: Realm<'gc>, name: Value<'gc>, length: u32) -> Self {
        let captures = Captures::unplaced(0);
        Self {
            entry,
            realm,
            leaf: Leaf::None,
            is_constructor: false,
            length,
            name,
            step: None,
            short_cut: None,
            captures,
        }
    }

    #[inline]
    pub fn captures(&self) -> &[Field<'gc>] {
        self.captures.as_slice()
    }
}

// SAFETY: the realm, the name and the captures are the only pointers.
unsafe impl<'gc> Traced<'gc> for NativeData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.realm.trace(tracer);
        self.name.trace(tracer);
        self.captures.trace(tracer);
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for NativeData<'gc> {
    /// A young function's captures are inline.
    const NEEDS_DROP: bool = false;

    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Native
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.captures.inline_bytes()
    }

    fn finish_moving(&mut self) {
        self.captures.finish_moving();
    }
}

pub struct BoundData<'gc> {
    pub target: ObjectRef<'gc>,
    pub this: Value<'gc>,
    pub arguments: Box<[Value<'gc>]>,
    pub is_constructor: bool,
}

// SAFETY: every pointer is traced.
unsafe impl<'gc> Traced<'gc> for BoundData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.target.trace(tracer);
        self.this.trace(tracer);
        self.arguments.trace(tracer);
    }

    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.arguments)
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for BoundData<'gc> {
    fn belongs_to(class: Class) -> bool {
        class == Class::Bound
    }
}

pub struct ProxyData<'gc> {
    /// The target and the handler, until the proxy is revoked.
    parts: Cell<Option<(ObjectRef<'gc>, ObjectRef<'gc>)>>,
    pub is_constructor: bool,
}

impl<'gc> ProxyData<'gc> {
    pub fn new(target: ObjectRef<'gc>, handler: ObjectRef<'gc>) -> Self {
        Self { parts: Cell::new(Some((target, handler))), is_constructor: target.is_constructor() }
    }

    #[inline]
    pub fn parts(&self) -> Option<(ObjectRef<'gc>, ObjectRef<'gc>)> {
        self.parts.get()
    }

    pub fn revoke(&self) {
        self.parts.set(None);
    }
}

// SAFETY: the parts are the only pointers.
unsafe impl<'gc> Traced<'gc> for ProxyData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.parts.trace(tracer);
    }
}

// SAFETY: the table gives it for these classes.
unsafe impl<'gc> Payload<'gc> for ProxyData<'gc> {
    fn belongs_to(class: Class) -> bool {
        matches!(class, Class::Proxy | Class::CallableProxy)
    }
}

impl<'gc> ObjectRef<'gc> {
    #[inline(always)]
    pub fn closure(self) -> Option<&'gc ClosureData<'gc>> {
        self.payload()
    }

    #[inline(always)]
    pub fn native(self) -> Option<&'gc NativeData<'gc>> {
        self.payload()
    }

    /// Replaces one of a builtin's captures.
    pub fn set_capture(self, heap: &Heap<'gc>, index: usize, value: Value<'gc>) {
        self.native().expect("only a builtin's captures change").captures()[index]
            .set(heap, self, value);
    }

    #[inline(always)]
    pub fn leaf(self) -> Leaf {
        self.native().map_or(Leaf::None, |native| native.leaf)
    }

    #[inline]
    pub fn imitates_undefined(self) -> bool {
        self.leaf() == Leaf::ImitatesUndefined
    }

    /// The realm of a closure or a builtin.
    #[inline]
    pub fn function_realm(self) -> Option<Realm<'gc>> {
        self.closure()
            .map(|closure| closure.code.realm)
            .or(self.native().map(|native| native.realm))
    }

    pub fn is_constructor(self) -> bool {
        self.closure().is_some_and(|closure| closure.code.function.is_constructor())
            || self.native().is_some_and(|native| native.is_constructor)
            || self.payload::<BoundData<'gc>>().is_some_and(|bound| bound.is_constructor)
            || self.payload::<ProxyData<'gc>>().is_some_and(|proxy| proxy.is_constructor)
    }

    /// Whether this is a function or builtin whose properties have not been made.
    pub fn is_untouched(self) -> bool {
        self.shape().is_lazy()
    }

    /// Makes the properties of an untouched function or builtin.
    #[inline]
    pub fn materialize(self, heap: &Heap<'gc>) {
        if self.shape().is_lazy() {
            self.make_lazy_properties(heap);
        }
    }

    /// `materialize`, if `key` could be among the properties.
    pub(super) fn materialize_for(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) {
        if self.shape().may_make(heap, key) {
            self.make_lazy_properties(heap);
        }
    }

    #[inline(never)]
    fn make_lazy_properties(self, heap: &Heap<'gc>) {
        let recipe = self.shape().family.get().and_then(|family| family.recipe.take());
        if recipe.is_some() {
            self.replace_unique(heap, self.prototype(), self.shape().table);
        } else {
            // SAFETY: a root shape of the same class has no slots.
            unsafe { self.change_shape(heap, heap.root_shape(self.prototype(), self.class())) };
        }
        let identity = match (self.closure(), self.native()) {
            (Some(closure), _) => {
                let function = &closure.code.function;
                Some((function.length, heap.literal_string(function.name.as_text()).into()))
            }
            (_, native) => native.map(|native| (native.length, native.name)),
        };
        if let Some((length, name)) = identity {
            self.add_property(heap, heap.length_key(), length.into(), Attributes::CONFIGURABLE);
            self.add_property(heap, heap.static_key(name!("name")), name, Attributes::CONFIGURABLE);
        }
        if let Some(closure) = self.closure() {
            self.add_prototype_property(heap, closure.code);
        }
        if let Some((realm, recipe)) = recipe {
            recipe.fill(heap, realm, self);
        }
    }

    fn add_prototype_property(self, heap: &Heap<'gc>, code: Code<'gc>) {
        let function = &code.function;
        let parent = match (
            function.flags.contains(FunctionFlags::GENERATOR),
            function.flags.contains(FunctionFlags::ASYNC),
        ) {
            (true, true) => Core::AsyncGeneratorPrototype,
            (true, false) => Core::GeneratorPrototype,
            _ if function.is_constructor() => Core::ObjectPrototype,
            _ => return,
        };
        let root = heap.root_shape(Some(code.realm.core(heap, parent)), Class::Ordinary);
        let prototype = heap.new_object(root, 1);
        if function.is_constructor() {
            let key = heap.static_key(name!("constructor"));
            prototype.add_property(heap, key, self.into(), Attributes::HIDDEN);
        }
        let is_writable = !matches!(
            function.kind,
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor
        );
        let attributes = if is_writable { Attributes::WRITABLE } else { Attributes::empty() };
        self.add_property(heap, heap.static_key(name!("prototype")), prototype.into(), attributes);
    }
}

impl<'gc> Heap<'gc> {
    /// The shape of a function whose properties have not been made.
    pub fn lazy_function_shape(&self, prototype: ObjectRef<'gc>, class: Class) -> Shape<'gc> {
        self.find_root(Some(prototype), class, ShapeFlags::LAZY)
    }

    /// Allocates a function with room for its captures, and fills them.
    #[inline(always)]
    fn allocate_function<P: Payload<'gc>>(
        &self,
        shape: Shape<'gc>,
        class: Class,
        payload: P,
        captures: impl Fn(&P) -> &Captures<'gc>,
        mut value_at: impl FnMut(usize) -> Value<'gc>,
    ) -> ObjectRef<'gc> {
        let count = captures(&payload).count as usize;
        let (function, first) = if count <= MAX_INLINE_CAPTURES {
            self.allocate_object(Age::Young, shape, class, payload, count)
        } else {
            self.memory.charge(count * size_of::<Value<'gc>>());
            let function = self.allocate_object(Age::Old, shape, class, payload, 0).0;
            (function, super::object::allocate_values(count))
        };
        for index in 0..count {
            // SAFETY: there is room for `count`.
            unsafe { first.add(index).write(value_at(index)) };
        }
        if let Some(payload) = function.payload::<P>() {
            captures(payload).first.set(first.cast());
        }
        function
    }

    /// A closure whose captures `value_at` supplies, by index.
    #[inline]
    pub fn new_closure(
        &self,
        code: Code<'gc>,
        value_at: impl FnMut(usize) -> Value<'gc>,
    ) -> ObjectRef<'gc> {
        code.note_closure();
        let data = ClosureData { code, captures: Captures::unplaced(code.capture_count as usize) };
        self.allocate_function(
            code.closure_shape,
            Class::Closure,
            data,
            |data| &data.captures,
            value_at,
        )
    }

    /// A closure that captures nothing, and whose address compiled code can hold at once.
    pub(super) fn new_old_closure(&self, code: Code<'gc>) -> ObjectRef<'gc> {
        assert!(code.capture_count == 0);
        code.note_closure();
        let data = ClosureData { code, captures: Captures::unplaced(0) };
        self.allocate_object(Age::Old, code.closure_shape, Class::Closure, data, 0).0
    }

    pub fn new_bound(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        data: BoundData<'gc>,
        length: Value<'gc>,
        name: Value<'gc>,
    ) -> ObjectRef<'gc> {
        self.memory.charge(data.owned_bytes());
        let root = self.root_shape(prototype, Class::Bound);
        let bound = self.allocate_with_slots(root, Class::Bound, data, 2);
        bound.add_property(self, self.length_key(), length, Attributes::CONFIGURABLE);
        bound.add_property(self, self.static_key(name!("name")), name, Attributes::CONFIGURABLE);
        bound
    }

    pub fn new_native(&self, mut data: NativeData<'gc>, captures: &[Value<'gc>]) -> ObjectRef<'gc> {
        data.captures = Captures::unplaced(captures.len());
        let shape = data.realm.native_shape(self);
        self.allocate_function(
            shape,
            Class::Native,
            data,
            |data| &data.captures,
            |index| captures[index],
        )
    }
}

impl<'gc> NativeData<'gc> {
    /// Tries the short cut, if there is one. The caller must not count on the current realm after that.
    #[inline(always)]
    pub fn take_short_cut(
        &self,
        heap: &Heap<'gc>,
        this: Value<'gc>,
        arguments: &[Value<'gc>; 3],
    ) -> Option<Value<'gc>> {
        let short_cut = self.short_cut?;
        heap.enter_realm(self.realm);
        short_cut(heap, this, arguments)
    }
}
