//! Builtins as static tables. A realm makes an object from one when it is first needed, and its
//! properties when they are first looked at.

use super::{Args, Context, Local, NativeFn, Result, StepFn, driver};
use crate::heap::{
    Attributes, Class, Core, Heap, Leaf, NativeData, ObjectRef, Position, PropertyKey, Realm,
    Recipe, ShortCut, Value, WellKnown,
};

/// Makes an intrinsic of an unusual class, with [`Heap::new_intrinsic`], given its prototype.
pub type CreateFn = for<'gc> fn(&Heap<'gc>, Realm<'gc>, Option<ObjectRef<'gc>>) -> ObjectRef<'gc>;
pub type ComputeFn = for<'gc> fn(&Heap<'gc>, Realm<'gc>) -> Value<'gc>;
pub type FilledFn = for<'gc> fn(&Heap<'gc>, Realm<'gc>, ObjectRef<'gc>);

/// Declare each as a `static`: its address is its identity.
pub struct Intrinsic {
    position: Position,
    kind: Kind,
    parent: Parent,
    members: &'static [Member],
    more_members: &'static [&'static [Member]],
    is_frozen: bool,
    once_filled: Option<FilledFn>,
}

enum Kind {
    Object,
    Custom(CreateFn),
    Copy(&'static Intrinsic),
    Function { name: &'static str, body: Body },
    Constructor { name: &'static str, body: Body, prototype: Option<&'static Intrinsic> },
}

enum Parent {
    None,
    Core(Core),
    Intrinsic(&'static Intrinsic),
}

#[derive(Clone, Copy)]
struct Body {
    function: NativeFn,
    length: u32,
    leaf: Leaf,
    step: Option<StepFn>,
    short_cut: Option<ShortCut>,
}

impl Body {
    const fn new(length: u32, function: NativeFn) -> Self {
        Self { function, length, leaf: Leaf::None, step: None, short_cut: None }
    }

    fn data<'gc>(self, realm: Realm<'gc>, name: Value<'gc>) -> NativeData<'gc> {
        let mut data = NativeData::new(driver::entry(self.function), realm, name, self.length);
        (data.leaf, data.short_cut) = (self.leaf, self.short_cut);
        data.step = self.step.map(driver::step_entry);
        data
    }
}

impl Intrinsic {
    const fn new(kind: Kind, parent: Core, members: &'static [Member]) -> Self {
        Self {
            position: Position::new(),
            kind,
            parent: Parent::Core(parent),
            members,
            more_members: &[],
            is_frozen: false,
            once_filled: None,
        }
    }

    pub const fn object(members: &'static [Member]) -> Self {
        Self::new(Kind::Object, Core::ObjectPrototype, members)
    }

    pub const fn custom(create: CreateFn, members: &'static [Member]) -> Self {
        Self::new(Kind::Custom(create), Core::ObjectPrototype, members)
    }

    /// A plain object, without a prototype, that has the members of another intrinsic.
    pub const fn copy_of(original: &'static Intrinsic) -> Self {
        Self::new(Kind::Copy(original), Core::ObjectPrototype, &[]).without_prototype()
    }

    /// A function that more than one table names, or that the engine must recognise.
    pub const fn function(name: &'static str, length: u32, function: NativeFn) -> Self {
        Self::new(
            Kind::Function { name, body: Body::new(length, function) },
            Core::FunctionPrototype,
            &[],
        )
    }

    /// The prototype lists its own `intrinsic("constructor", …)`.
    pub const fn constructor(
        name: &'static str,
        length: u32,
        function: NativeFn,
        prototype: Option<&'static Intrinsic>,
        members: &'static [Member],
    ) -> Self {
        let kind = Kind::Constructor { name, body: Body::new(length, function), prototype };
        Self::new(kind, Core::FunctionPrototype, members)
    }

    pub const fn inheriting(mut self, parent: &'static Intrinsic) -> Self {
        self.parent = Parent::Intrinsic(parent);
        self
    }

    pub const fn inheriting_core(mut self, parent: Core) -> Self {
        self.parent = Parent::Core(parent);
        self
    }

    pub const fn without_prototype(mut self) -> Self {
        self.parent = Parent::None;
        self
    }

    /// Freezes a function as it is made, so it can have no members.
    pub const fn frozen(mut self) -> Self {
        self.is_frozen = true;
        self
    }

    /// As [`Member::short_cut`].
    pub const fn short_cut(mut self, short_cut: ShortCut) -> Self {
        match &mut self.kind {
            Kind::Function { body, .. } | Kind::Constructor { body, .. } => {
                body.short_cut = Some(short_cut)
            }
            _ => panic!("only a function can have a short cut"),
        }
        self
    }

    pub fn has_member(&self, name: &str) -> bool {
        let mut members = self.members.iter().chain(self.more_members.iter().copied().flatten());
        members.any(|member| matches!(member.key, MemberKey::Name(known) if known == name))
    }

    /// Adds the members that other files list.
    pub const fn with(mut self, tables: &'static [&'static [Member]]) -> Self {
        self.more_members = tables;
        self
    }

    /// Shows `inspect` the object with all of its members, before any script can change them.
    pub const fn once_filled(mut self, inspect: FilledFn) -> Self {
        self.once_filled = Some(inspect);
        self
    }

    pub const fn leaf(mut self, leaf: Leaf) -> Self {
        match &mut self.kind {
            Kind::Function { body, .. } | Kind::Constructor { body, .. } => body.leaf = leaf,
            _ => panic!("only a function can be a leaf"),
        }
        self
    }

    /// Defines the members of this table on any ordinary object.
    pub fn install_members<'gc>(
        &self,
        heap: &Heap<'gc>,
        realm: Realm<'gc>,
        object: ObjectRef<'gc>,
    ) {
        if let Kind::Copy(original) = self.kind {
            original.install_members(heap, realm, object);
        }
        for member in self.members.iter().chain(self.more_members.iter().copied().flatten()) {
            member.install(heap, realm, object);
        }
    }
}

impl Recipe for Intrinsic {
    #[inline]
    fn position(&self) -> &Position {
        &self.position
    }

    fn create<'gc>(&self, heap: &Heap<'gc>, realm: Realm<'gc>) -> ObjectRef<'gc> {
        let prototype = match self.parent {
            Parent::None => None,
            Parent::Core(core) => Some(realm.core(heap, core)),
            Parent::Intrinsic(parent) => Some(realm.intrinsic(heap, parent)),
        };
        match self.kind {
            Kind::Object | Kind::Copy(_) => heap.new_intrinsic(prototype, Class::Ordinary, ()),
            Kind::Custom(create) => create(heap, realm, prototype),
            Kind::Function { name, body } | Kind::Constructor { name, body, .. } => {
                let mut data = body.data(realm, heap.key_for_str(name).to_value(heap));
                data.is_constructor = matches!(self.kind, Kind::Constructor { .. });
                let function = heap.new_intrinsic(prototype, Class::Native, data);
                if self.is_frozen {
                    function.restrict(heap, super::Integrity::Frozen);
                    function.make_unique(heap);
                }
                function
            }
        }
    }

    fn fill<'gc>(&self, heap: &Heap<'gc>, realm: Realm<'gc>, object: ObjectRef<'gc>) {
        if let Kind::Constructor { prototype: Some(prototype), .. } = self.kind {
            intrinsic("prototype", prototype)
                .attributes(Attributes::empty())
                .install(heap, realm, object);
        }
        self.install_members(heap, realm, object);
        if let Some(inspect) = self.once_filled {
            inspect(heap, realm, object);
        }
    }
}

/// One property of an intrinsic.
#[derive(Clone, Copy)]
pub struct Member {
    key: MemberKey,
    value: MemberValue,
    attributes: Attributes,
}

#[derive(Clone, Copy)]
enum MemberKey {
    Name(&'static str),
    Symbol(WellKnown),
}

#[derive(Clone, Copy)]
enum MemberValue {
    Method(Body),
    Accessor { get: Body, set: Option<Body> },
    Alias(&'static str),
    Number(f64),
    String(&'static str),
    Intrinsic(&'static Intrinsic),
    Computed(ComputeFn),
}

const fn member(name: &'static str, value: MemberValue, attributes: Attributes) -> Member {
    Member { key: MemberKey::Name(name), value, attributes }
}

pub const fn method(name: &'static str, length: u32, function: NativeFn) -> Member {
    member(name, MemberValue::Method(Body::new(length, function)), Attributes::HIDDEN)
}

pub const fn symbol_method(symbol: WellKnown, length: u32, function: NativeFn) -> Member {
    method("", length, function).under(symbol)
}

/// An iterator's `next`. Loops call `step` directly and make no result objects.
pub const fn iterator_next(step: StepFn) -> Member {
    let body = Body { step: Some(step), ..Body::new(0, next_with_result) };
    member("next", MemberValue::Method(body), Attributes::HIDDEN)
}

pub const fn getter(name: &'static str, get: NativeFn) -> Member {
    member(
        name,
        MemberValue::Accessor { get: Body::new(0, get), set: None },
        Attributes::CONFIGURABLE,
    )
}

pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Member {
    let value = MemberValue::Accessor { get: Body::new(0, get), set: Some(Body::new(1, set)) };
    member(name, value, Attributes::CONFIGURABLE)
}

/// The very same function as an earlier member.
pub const fn alias(name: &'static str, of: &'static str) -> Member {
    member(name, MemberValue::Alias(of), Attributes::HIDDEN)
}

pub const fn symbol_alias(symbol: WellKnown, of: &'static str) -> Member {
    alias("", of).under(symbol)
}

/// A number that cannot be changed.
pub const fn constant(name: &'static str, number: f64) -> Member {
    member(name, MemberValue::Number(number), Attributes::empty())
}

pub const fn string(name: &'static str, text: &'static str) -> Member {
    member(name, MemberValue::String(text), Attributes::HIDDEN)
}

pub const fn to_string_tag(tag: &'static str) -> Member {
    string("", tag).under(WellKnown::ToStringTag).attributes(Attributes::CONFIGURABLE)
}

/// `get [Symbol.species]() { return this }`
pub const fn species() -> Member {
    getter("", |cx, args| Ok(args.this(cx))).under(WellKnown::Species)
}

pub const fn intrinsic(name: &'static str, value: &'static Intrinsic) -> Member {
    member(name, MemberValue::Intrinsic(value), Attributes::HIDDEN)
}

/// Any other value. An accessor pair makes an accessor property.
pub const fn computed(name: &'static str, compute: ComputeFn) -> Member {
    member(name, MemberValue::Computed(compute), Attributes::HIDDEN)
}

fn next_with_result(cx: &mut Context, args: Args) -> Result<Local> {
    let step = args.native(cx).step.expect("`iterator_next` supplies a step");
    let value = driver::step_function(step)(cx, args.this(cx))?;
    Ok(cx.new_iterator_result(value.unwrap_or(Local::UNDEFINED), value.is_none()).into())
}

impl Member {
    /// Puts the member under a symbol in place of its name.
    pub const fn under(mut self, symbol: WellKnown) -> Self {
        self.key = MemberKey::Symbol(symbol);
        self
    }

    pub const fn attributes(mut self, attributes: Attributes) -> Self {
        self.attributes = attributes;
        self
    }

    pub const fn enumerable(self) -> Self {
        self.attributes(self.attributes.union(Attributes::ENUMERABLE))
    }

    /// Lets the VM recognise this method or getter.
    pub const fn leaf(mut self, leaf: Leaf) -> Self {
        match &mut self.value {
            MemberValue::Method(body) | MemberValue::Accessor { get: body, .. } => body.leaf = leaf,
            _ => panic!("only a function can be a leaf"),
        }
        self
    }

    /// Gives a method a common case that the VM runs without calling it.
    pub const fn short_cut(mut self, short_cut: ShortCut) -> Self {
        match &mut self.value {
            MemberValue::Method(body) | MemberValue::Accessor { get: body, .. } => {
                body.short_cut = Some(short_cut)
            }
            _ => panic!("only a method or a getter can have a short cut"),
        }
        self
    }

    /// Gives a `next` method of its own a step that loops can call directly.
    pub const fn step(mut self, step: StepFn) -> Self {
        match &mut self.value {
            MemberValue::Method(body) => body.step = Some(step),
            _ => panic!("only a method can have a step"),
        }
        self
    }

    /// Defines this member on any ordinary object.
    pub fn install<'gc>(&self, heap: &Heap<'gc>, realm: Realm<'gc>, object: ObjectRef<'gc>) {
        let key: PropertyKey<'gc> = match self.key {
            MemberKey::Name(name) => heap.key_for_str(name),
            MemberKey::Symbol(symbol) => heap.symbol_key(symbol),
        };
        let function = |prefix: &str, body: Body| -> Value<'gc> {
            let name = match self.key {
                MemberKey::Name(_) if prefix.is_empty() => key.to_value(heap),
                MemberKey::Name(name) => heap.new_str(&[prefix, name].concat()).into(),
                MemberKey::Symbol(symbol) => {
                    heap.new_str(&[prefix, "[", symbol.description(), "]"].concat()).into()
                }
            };
            heap.new_native(body.data(realm, name), &[]).into()
        };
        let value = match self.value {
            MemberValue::Method(body) => function("", body),
            MemberValue::Accessor { get, set } => {
                let setter = set.map_or(Value::UNDEFINED, |set| function("set ", set));
                heap.new_accessor(function("get ", get), setter).into()
            }
            MemberValue::Alias(of) => {
                object
                    .get_own(heap, heap.key_for_str(of))
                    .expect("an alias follows its original")
                    .value
            }
            MemberValue::Number(number) => Value::number(number),
            MemberValue::String(text) => heap.new_str(text).into(),
            MemberValue::Intrinsic(intrinsic) => realm.intrinsic(heap, intrinsic).into(),
            MemberValue::Computed(compute) => compute(heap, realm),
        };
        let attributes = match value.as_accessor() {
            Some(_) => (self.attributes | Attributes::ACCESSOR) - Attributes::WRITABLE,
            None => self.attributes,
        };
        object.put_own(heap, key, value, attributes);
    }
}
