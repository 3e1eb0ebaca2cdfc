//! Rust types as classes.

use super::callback::{self, Callback};
use super::error::AnyError;
use super::exception::Attempt;
use super::instance::{self, Hooks, Instance, Registered, Registration};
use super::method::{AsyncMethod, Method};
use super::{Context, Engine, Error, Function, IntoJs, Object, Result, Tracer};
use crate::runtime::{self, Args, Attributes, Descriptor, Local, WellKnown, name};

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
    hooks: Hooks<T>,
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
        Self { name: name.into(), constructor: None, members: Vec::new(), hooks: Hooks::default() }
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

    /// Adds a method that gives a promise. It takes an [`Instance`] in place of a reference, so
    /// that the value is not borrowed while the future waits.
    ///
    /// ```
    /// use joke::{Class, Instance, Promise};
    ///
    /// struct Till(u32);
    ///
    /// async fn add(this: Instance<Till>, price: u32) -> joke::Result<u32> {
    ///     Ok(this.borrow()?.0 + price)
    /// }
    ///
    /// let mut cx = joke::Context::new();
    /// cx.define_class(Class::<Till>::new("Till").constructor(|| Till(40)).async_method("add", add))?;
    /// assert_eq!(cx.eval::<Promise>("new Till().add(2)")?.wait::<u32>(&mut cx)?, 42);
    /// # Ok::<(), joke::Error>(())
    /// ```
    pub fn async_method<M, Signature>(mut self, name: &str, method: M) -> Self
    where
        M: AsyncMethod<T, Signature>,
    {
        let class = self.name.clone();
        let make: MakeFunction = Box::new(|engine, name| {
            callback::new_function(engine, name, M::LENGTH, move |engine, args| {
                let this = Instance::of(engine, args.this(engine));
                let this = this.ok_or_else(|| args.incompatible_receiver(engine, &class))?;
                method.invoke(this, engine, args)
            })
        });
        self.members.push(Member { name: name.into(), role: Role::Method, make });
        self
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

    /// Says how many bytes a value owns beyond its own size, so that they count toward collection
    /// and the memory limit. It is asked again after each method and each borrow, so keep it quick.
    pub fn heap_size(mut self, measure: fn(&T) -> usize) -> Self {
        self.hooks.heap_size = Some(measure);
        self
    }

    /// Tells the collector which handles a value holds, so that they keep nothing alive once the
    /// instance itself is unreachable. Without this, a cycle through the value is never freed.
    ///
    /// Visit each handle that the value alone owns, once. One that is missed is merely kept. One that
    /// is visited though other code can reach it may be freed, and then gives
    /// [`Misuse`](crate::ErrorKind::Misuse).
    ///
    /// ```
    /// use joke::{Class, Function};
    ///
    /// struct Door(Vec<Function>);
    ///
    /// let mut cx = joke::Context::new();
    /// cx.define_class(
    ///     Class::<Door>::new("Door")
    ///         .constructor(|| Door(Vec::new()))
    ///         .method("on", |this: &mut Door, listener: Function| this.0.push(listener))
    ///         .trace(|this, tracer| this.0.iter().for_each(|listener| tracer.visit(listener))),
    /// )?;
    /// cx.eval::<()>("{ const door = new Door(); door.on(() => door); }")?;
    /// # Ok::<(), joke::Error>(())
    /// ```
    pub fn trace(mut self, report: fn(&T, &mut Tracer)) -> Self {
        self.hooks.trace = Some(report);
        self
    }

    fn instance_member<M, Signature>(mut self, name: &str, role: Role, method: M) -> Self
    where
        M: Method<T, Signature>,
    {
        let class = self.name.clone();
        let make: MakeFunction = Box::new(|engine, name| {
            callback::new_function(engine, name, M::LENGTH, move |engine, args| {
                let this = instance::slot_of::<T>(args.this_inside(engine));
                let this = this.ok_or_else(|| args.incompatible_receiver(engine, &class))?;
                let result = method.invoke(&this.value, engine, args);
                this.measure(engine);
                result
            })
        });
        self.members.push(Member { name: name.into(), role, make });
        self
    }

    /// Makes the constructor without making it a global. [`Instance::new`] uses the latest one.
    pub fn build(self, cx: &mut Context) -> Result<Function> {
        let Self { name, constructor, members, hooks } = self;
        cx.enter(|engine| {
            let prototype = engine.new_object();
            let class = new_constructor(engine, &name, constructor, hooks)?;
            class.define(engine, name!("prototype"), Descriptor::data(prototype, FIXED))?;
            prototype.put(engine, name!("constructor"), class, Attributes::HIDDEN);
            let tag = engine.new_string(name.as_str())?;
            prototype.put(engine, WellKnown::ToStringTag, tag, Attributes::CONFIGURABLE);
            for member in members {
                member.install(engine, class, prototype)?;
            }
            let prototype = engine.persist(prototype);
            let registration = Registration { name, prototype, hooks };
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
    hooks: Hooks<T>,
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
        Ok(instance::create(engine, prototype, value, hooks).into())
    };
    callback::new_native(engine, name, length, body, true)
}

impl Context {
    /// Makes a class, and a global of its name.
    pub fn define_class<T: 'static>(&mut self, class: Class<T>) -> Result<()> {
        let name = class.name.clone();
        let constructor = class.build(self)?;
        self.set_global(&name, constructor)
    }
}
