//! Rust types as classes.

use super::callback::{self, Callback, Parameter, Parameters, WithContext};
use super::convert::from_js;
use super::entry::lend;
use super::error::AnyError;
use super::exception::{Attempt, Guarded};
use super::value::narrows;
use super::{Context, Engine, Error, Function, IntoJs, Object, Result};
use crate::heap::Persistent;
use crate::runtime::{self, Args, Attributes, Descriptor, Local, State, WellKnown, name};
use std::cell::{Ref, RefCell, RefMut};
use std::fmt;
use std::rc::Rc;

/// Describes how scripts see a Rust type. They can extend the class, and each value is dropped
/// once its object is collected or its context is dropped.
///
/// ```
/// struct Counter(i32);
///
/// let mut cx = joke::Context::new();
/// cx.define_class(
///     joke::Class::<Counter>::new("Counter")
///         .constructor(|start: i32| Counter(start))
///         .method("add", |this: &mut Counter, step: i32| this.0 += step)
///         .getter("count", |this: &Counter| this.0),
/// )?;
/// assert_eq!(cx.eval::<i32>("const c = new Counter(40); c.add(2); c.count")?, 42);
/// # Ok::<(), joke::Error>(())
/// ```
#[must_use]
pub struct Class<T> {
    name: String,
    constructor: Option<(u32, Construct<T>)>,
    members: Vec<Member>,
    heap_size: fn(&T) -> usize,
}

type Construct<T> = Box<dyn Fn(&mut Engine, Args) -> Attempt<T>>;
type MakeFunction = Box<dyn FnOnce(&Engine, &str) -> Attempt<runtime::Object>>;

struct Member {
    name: String,
    role: Role,
    make: MakeFunction,
}

#[derive(Clone, Copy)]
enum Role {
    Method,
    Getter,
    Setter,
    Static,
}

/// What a context knows of the latest class for `T`.
struct Registered<T>(RefCell<Option<Registration<T>>>);

struct Registration<T> {
    name: String,
    prototype: Persistent,
    heap_size: fn(&T) -> usize,
}

impl<T> Default for Registered<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

/// The state of an instance's object.
struct Held<T> {
    value: Guarded<Rc<RefCell<T>>>,
    bytes: usize,
}

impl<T: 'static> State for Held<T> {
    const NAME: &'static str = "Object";

    fn owned_bytes(&self) -> usize {
        self.bytes
    }
}

/// What a constructor of `T` may return: `T`, or a `Result` of it.
pub trait Constructed<T> {
    #[doc(hidden)]
    fn into_value(self) -> Result<T>;
}

impl<T> Constructed<T> for T {
    fn into_value(self) -> Result<T> {
        Ok(self)
    }
}

impl<T, E: Into<AnyError>> Constructed<T> for Result<T, E> {
    fn into_value(self) -> Result<T> {
        self.map_err(Error::external)
    }
}

impl<T: 'static> Class<T> {
    /// A class with no members. Until it has a constructor, only Rust can make instances.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), constructor: None, members: Vec::new(), heap_size: |_| 0 }
    }

    /// What `new` runs, and `super(…)` in a subclass.
    pub fn constructor<F, Signature>(mut self, callback: F) -> Self
    where
        F: Callback<Signature, Output: Constructed<T>>,
    {
        let construct: Construct<T> =
            Box::new(move |engine, args| Ok(callback.invoke(engine, args)?.into_value()?));
        self.constructor = Some((F::LENGTH, construct));
        self
    }

    /// Adds a method to the prototype.
    pub fn method<Signature>(self, name: &str, method: impl Method<T, Signature>) -> Self {
        self.instance_member(name, Role::Method, method)
    }

    /// Adds a property that scripts can read.
    pub fn getter<Signature>(self, name: &str, get: impl Method<T, Signature>) -> Self {
        self.instance_member(name, Role::Getter, get)
    }

    /// Adds a property that scripts can assign.
    pub fn setter<Signature>(self, name: &str, set: impl Method<T, Signature>) -> Self {
        self.instance_member(name, Role::Setter, set)
    }

    /// Adds a function to the constructor.
    pub fn static_method<F, Signature>(mut self, name: &str, callback: F) -> Self
    where
        F: Callback<Signature, Output: IntoJs>,
    {
        let make: MakeFunction =
            Box::new(|engine, name| callback::new_plain_function(engine, name, callback));
        self.members.push(Member { name: name.into(), role: Role::Static, make });
        self
    }

    /// Says how many bytes a new value owns beyond its own size, so that they count toward
    /// collection and the memory limit.
    pub fn heap_size(mut self, measure: fn(&T) -> usize) -> Self {
        self.heap_size = measure;
        self
    }

    fn instance_member<M, Signature>(mut self, name: &str, role: Role, method: M) -> Self
    where
        M: Method<T, Signature>,
    {
        let class = self.name.clone();
        let make: MakeFunction = Box::new(|engine, name| {
            callback::new_function(engine, name, M::LENGTH, move |engine, args| {
                let this = args.this_inside(engine).as_object().and_then(|it| it.state());
                let this: &Held<T> =
                    this.ok_or_else(|| args.incompatible_receiver(engine, &class))?;
                method.invoke(&this.value.get().clone(), engine, args)
            })
        });
        self.members.push(Member { name: name.into(), role, make });
        self
    }

    /// Makes the constructor without making it a global. [`Instance::new`] uses the latest one.
    pub fn build(self, cx: &mut Context) -> Result<Function> {
        let Self { name, constructor, members, heap_size } = self;
        cx.enter(|engine| {
            let prototype = engine.new_object();
            let class = new_constructor(engine, &name, constructor, heap_size)?;
            class.define(engine, name!("prototype"), Descriptor::data(prototype, FIXED))?;
            prototype.put(engine, name!("constructor"), class, Attributes::HIDDEN);
            let tag = engine.new_string(name.as_str())?;
            prototype.put(engine, WellKnown::ToStringTag, tag, Attributes::CONFIGURABLE);
            for member in members {
                member.install(engine, class, prototype)?;
            }
            let prototype = engine.persist(prototype);
            let registration = Registration { name, prototype, heap_size };
            engine.extension::<Registered<T>>().0.replace(Some(registration));
            Ok(Function(Object::of(engine, class)))
        })
    }
}

const FIXED: Attributes = Attributes::empty();

impl Member {
    fn install(
        self,
        engine: &mut Engine,
        class: runtime::Object,
        prototype: runtime::Object,
    ) -> Attempt<()> {
        let prefix = match self.role {
            Role::Getter => "get ",
            Role::Setter => "set ",
            Role::Method | Role::Static => "",
        };
        let function = (self.make)(engine, &format!("{prefix}{}", self.name))?.into();
        let accessor = Descriptor::generic(Attributes::CONFIGURABLE);
        let (holder, descriptor) = match self.role {
            Role::Method => (prototype, Descriptor::data(function, Attributes::HIDDEN)),
            Role::Getter => (prototype, Descriptor { get: Some(function), ..accessor }),
            Role::Setter => (prototype, Descriptor { set: Some(function), ..accessor }),
            Role::Static => (class, Descriptor::data(function, Attributes::HIDDEN)),
        };
        Ok(holder.define(engine, self.name.as_str(), descriptor)?)
    }
}

fn new_constructor<T: 'static>(
    engine: &Engine,
    name: &str,
    constructor: Option<(u32, Construct<T>)>,
    heap_size: fn(&T) -> usize,
) -> Attempt<runtime::Object> {
    let length = constructor.as_ref().map_or(0, |(length, _)| *length);
    let body = move |engine: &mut Engine, args: Args| -> Attempt<Local> {
        let new_target = args.require_new(engine)?;
        let Some((_, construct)) = &constructor else {
            return Err(engine.type_error("Illegal constructor").into());
        };
        let prototype = match new_target.get(engine, name!("prototype"))?.as_object() {
            Some(prototype) => Some(prototype),
            None => args.callee(engine).get(engine, name!("prototype"))?.as_object(),
        };
        let value = construct(engine, args)?;
        Ok(new_instance(engine, prototype, value, heap_size).into())
    };
    callback::new_native(engine, name, length, body, true)
}

fn new_instance<T: 'static>(
    engine: &Engine,
    prototype: Option<runtime::Object>,
    value: T,
    heap_size: fn(&T) -> usize,
) -> runtime::Object {
    let bytes = heap_size(&value).saturating_add(size_of::<T>());
    let held = Held { value: Guarded::new(Rc::new(RefCell::new(value))), bytes };
    engine.new_stateful(prototype, held, [])
}

impl Context {
    /// Makes a class, and a global of its name.
    pub fn define_class<T: 'static>(&mut self, class: Class<T>) -> Result<()> {
        let name = class.name.clone();
        let constructor = class.build(self)?;
        self.set_global(&name, constructor)
    }
}

/// A handle to an instance of a [`Class`], or of a script's subclass of one.
pub struct Instance<T>(Object, Rc<RefCell<T>>);

narrows!(Instance<T> => Object);

from_js! {
    [T: 'static] Instance<T> => |value, reader| {
        let Some(object) = value.as_stateful::<Held<T>>(reader.engine) else {
            let wanted = format!("an instance of {}", class_name::<T>(reader.engine));
            return Err(reader.mismatch(&wanted, value));
        };
        Ok(Instance::of(reader.engine, object))
    };
}

fn class_name<T: 'static>(engine: &Engine) -> String {
    let registered = engine.extension::<Registered<T>>();
    let class = registered.0.borrow();
    class.as_ref().map_or(std::any::type_name::<T>(), |class| &class.name).to_owned()
}

impl<T: 'static> Instance<T> {
    /// Gives a value to the context, which must have a class for its type.
    pub fn new(cx: &mut Context, value: T) -> Result<Self> {
        cx.enter(|engine| {
            let registered = engine.extension::<Registered<T>>();
            let class = registered.0.borrow();
            let class = class.as_ref().ok_or_else(|| {
                Error::misuse(&format!("no class is defined for {}", std::any::type_name::<T>()))
            })?;
            let prototype = engine.persisted(&class.prototype).as_object();
            Ok(Self::of(engine, new_instance(engine, prototype, value, class.heap_size)))
        })
    }

    fn of(engine: &Engine, object: runtime::Object) -> Self {
        Self(Object::of(engine, object), object.state::<Held<T>>(engine).value.get().clone())
    }

    /// The Rust value, unless it is borrowed mutably, as by a method that has not returned.
    pub fn borrow(&self) -> Result<Ref<'_, T>> {
        borrow(&self.1)
    }

    /// The Rust value to change, unless it is borrowed.
    pub fn borrow_mut(&self) -> Result<RefMut<'_, T>> {
        borrow_mut(&self.1)
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }
}

impl<T: fmt::Debug> fmt::Debug for Instance<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Instance").field(&self.1).finish()
    }
}

const IN_USE: &str = "The object is in use by a call that has not returned";

fn borrow<T>(value: &RefCell<T>) -> Result<Ref<'_, T>> {
    value.try_borrow().map_err(|_| Error::type_error(IN_USE))
}

fn borrow_mut<T>(value: &RefCell<T>) -> Result<RefMut<'_, T>> {
    value.try_borrow_mut().map_err(|_| Error::type_error(IN_USE))
}

/// A closure that can be a member of a [`Class`]: it takes `&T` or `&mut T`, and then whatever a
/// [`Callback`] may. If a script calls back into an object that is borrowed, it gets a `TypeError`.
#[diagnostic::on_unimplemented(
    note = "take `&T` or `&mut T`, then any `&mut Context`, then parameters that are `FromJs`"
)]
pub trait Method<T, Signature>: 'static {
    #[doc(hidden)]
    const LENGTH: u32;

    #[doc(hidden)]
    fn invoke(&self, this: &RefCell<T>, engine: &mut Engine, args: Args) -> Attempt<Local>;
}

/// Marks the signatures that start with `&T`.
pub struct Shared;
/// Marks the signatures that start with `&mut T`.
pub struct Exclusive;

macro_rules! methods {
    ($count:literal $(, $name:ident $index:tt)*) => {
        methods!(Shared, borrow, [&] $(, $name $index)*);
        methods!(Exclusive, borrow_mut, [&mut] $(, $name $index)*);
    };
    ($marker:ident, $borrow:ident, [$($reference:tt)*] $(, $name:ident $index:tt)*) => {
        impl<T, Body, Output, $($name: Parameter),*> Method<T, ($marker, fn($($name),*))> for Body
        where
            Body: Fn($($reference)* T, $($name),*) -> Output + 'static,
            Output: IntoJs,
        {
            const LENGTH: u32 = <($($name,)*) as Parameters>::LENGTH;

            #[inline]
            fn invoke(&self, this: &RefCell<T>, engine: &mut Engine, args: Args) -> Attempt<Local> {
                let _values = <($($name,)*)>::take_all(engine, args)?;
                let output = self($($reference)* *$borrow(this)?, $(_values.$index),*);
                output.into_local(engine)
            }
        }

        impl<T, Body, Output, $($name: Parameter),*>
            Method<T, ($marker, WithContext, fn($($name),*))> for Body
        where
            Body: Fn($($reference)* T, &mut Context, $($name),*) -> Output + 'static,
            Output: IntoJs,
        {
            const LENGTH: u32 = <($($name,)*) as Parameters>::LENGTH;

            #[inline]
            fn invoke(&self, this: &RefCell<T>, engine: &mut Engine, args: Args) -> Attempt<Local> {
                let _values = <($($name,)*)>::take_all(engine, args)?;
                let output = lend(engine, |cx| -> Result<Output> {
                    Ok(self($($reference)* *$borrow(this)?, cx, $(_values.$index),*))
                });
                output?.into_local(engine)
            }
        }
    };
}

callback::for_each_arity!(methods);
