//! Promises: their state, their reactions, and how they are resolved.
//!
//! <https://tc39.es/ecma262/#sec-promise-abstract-operations>

mod capability;

pub use capability::Capability;

use super::{
    Args, Context, Continuation, Core, Escape, Intrinsic, Local, Object, Outcome, Result, State,
    WellKnown, name,
};
use crate::heap::{Class, ObjectRef, Position, Premise, Read, Shape, Value};
use std::cell::Cell;

/// `Promise.prototype.then`, which need not be called where nobody could tell.
pub static PROMISE_THEN: Intrinsic = Intrinsic::function("then", 2, then);
/// The getter of `Promise[Symbol.species]`.
pub static PROMISE_SPECIES: Intrinsic =
    Intrinsic::function("get [Symbol.species]", 0, |cx, args| Ok(args.this(cx)));

/// A handle to a promise.
#[derive(Clone, Copy, Debug)]
pub struct Promise(Object);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u32)]
enum Status {
    #[default]
    Pending,
    Fulfilled,
    Rejected,
}

/// Laid out so that a new one is written in whole words.
#[derive(Default)]
#[repr(C)]
struct PromiseData {
    /// Most promises get one reaction, which they hold themselves.
    first_reaction: Cell<Option<Continuation>>,
    status: Cell<Status>,
    is_handled: Cell<bool>,
    /// Whether the host has been told that its rejection has no handler.
    is_reported: Cell<bool>,
    _padding: u16,
}

impl State for PromiseData {
    const NAME: &'static str = "Promise";
}

/// A reaction after the first. Its fields are laid out as a promise's are.
struct Reaction(Continuation);

impl State for Reaction {
    const NAME: &'static str = "Reaction";
}

/// The field that links the later reactions, newest first, until it holds the promise's result.
const LINK: usize = 0;
const RESULT: usize = LINK;
/// The first of the three fields with the values that a reaction keeps.
const KEPT: usize = 1;

fn take_kept(holder: ObjectRef<'_>) -> [Value<'_>; 3] {
    let fields = holder.fields();
    std::array::from_fn(|index| fields[KEPT + index].take())
}

/// Turns a list of reactions around, and gives its new head.
fn reverse<'a>(cx: &'a Context, mut rest: Value<'a>) -> Value<'a> {
    let mut reversed = Value::UNDEFINED;
    while let Some(reaction) = rest.as_object() {
        rest = reaction.fields()[LINK].get();
        reaction.set_field(cx.heap(), LINK, reversed);
        reversed = reaction.into();
    }
    reversed
}

impl Promise {
    #[inline]
    pub fn new(cx: &Context) -> Self {
        static SHAPE: Position = Position::new();
        let (heap, realm) = (cx.heap(), cx.heap().realm());
        let shape = realm.cached_shape(&SHAPE, || {
            heap.root_shape(Some(realm.core(heap, Core::PromisePrototype)), Class::Stateful)
        });
        Self::with_shape(cx, shape)
    }

    pub fn inheriting(cx: &Context, prototype: Object) -> Self {
        Self::with_shape(cx, cx.heap().root_shape(Some(prototype.inside(cx)), Class::Stateful))
    }

    #[inline]
    fn with_shape<'a>(cx: &'a Context, shape: Shape<'a>) -> Self {
        let fields = [Value::UNDEFINED; 4];
        Self(cx.root(cx.heap().new_stateful(shape, PromiseData::default(), fields, [])))
    }

    /// A promise again, after it was kept in a field, a capture or a job.
    #[inline]
    pub fn from_stored(stored: Local) -> Self {
        Self(stored.as_object().expect("a promise was stored"))
    }

    pub fn object(self) -> Object {
        self.0
    }

    /// How the promise settled, if it has.
    pub fn outcome(self, cx: &Context) -> Option<Outcome> {
        match self.0.state::<PromiseData>(cx).status.get() {
            Status::Pending => None,
            Status::Fulfilled => Some(Ok(self.0.field(cx, RESULT))),
            Status::Rejected => Some(Err(self.0.field(cx, RESULT))),
        }
    }

    /// The values kept by the first to ask for a pending promise's outcome. A reaction that settles
    /// another promise keeps that last.
    pub(super) fn first_reaction(promise: Value<'_>) -> Option<[Value<'_>; 3]> {
        let promise = promise.as_object()?;
        promise.state::<PromiseData>()?.first_reaction.get()?;
        Some(std::array::from_fn(|index| promise.fields()[KEPT + index].get()))
    }

    /// Keeps a rejection from being reported as unhandled.
    pub fn mark_handled(self, cx: &Context) {
        self.0.state::<PromiseData>(cx).is_handled.set(true);
    }

    pub fn mark_reported(self, cx: &Context) {
        self.0.state::<PromiseData>(cx).is_reported.set(true);
    }

    pub(super) fn is_unhandled(promise: Value<'_>) -> bool {
        let data = promise.as_object().and_then(ObjectRef::state::<PromiseData>);
        data.is_some_and(|data| !data.is_handled.get())
    }

    /// Fulfils the promise without looking for a `then`.
    #[inline]
    pub fn fulfill(self, cx: &Context, value: impl Into<Local>) {
        self.finish(cx, Status::Fulfilled, value.into());
    }

    pub fn reject(self, cx: &Context, reason: impl Into<Local>) {
        self.finish(cx, Status::Rejected, reason.into());
    }

    fn finish(self, cx: &Context, status: Status, result: Local) {
        let (promise, data) = (self.0.inside(cx), self.0.state::<PromiseData>(cx));
        if data.status.get() != Status::Pending {
            return;
        }
        data.status.set(status);
        let (result, is_failure) = (result.inside(cx), status == Status::Rejected);
        let mut later = reverse(cx, promise.fields()[LINK].get());
        promise.set_field(cx.heap(), RESULT, result);
        if let Some(continuation) = data.first_reaction.take() {
            cx.enqueue_inside(continuation, is_failure, result, take_kept(promise));
        }
        while let Some(reaction) = later.as_object() {
            let Reaction(continuation) = reaction.state().expect("only reactions are linked");
            cx.enqueue_inside(*continuation, is_failure, result, take_kept(reaction));
            later = reaction.fields()[LINK].get();
        }
        if is_failure && !data.is_handled.get() {
            cx.note_rejection(self);
        }
    }

    /// Fulfils the promise, or has it follow a thenable. This fails only for a stop.
    ///
    /// <https://tc39.es/ecma262/#sec-promise-resolve-functions>
    #[inline]
    pub fn resolve(self, cx: &mut Context, value: impl Into<Local>) -> Result<()> {
        let value = value.into();
        match value.as_object() {
            Some(object) => self.resolve_with_object(cx, object)?,
            None => self.fulfill(cx, value),
        }
        Ok(())
    }

    fn resolve_with_object(self, cx: &mut Context, object: Object) -> Result<()> {
        let then = match object.is(cx, self.0) {
            true => Err(cx.type_error("Chaining cycle detected for promise #<Promise>")),
            false => object.get(cx, name!("then")),
        };
        match cx.outcome(then)? {
            Ok(then) if then.as_callable(cx).is_some() => {
                cx.enqueue(follow, Ok(Local::UNDEFINED), [self.into(), object.into(), then]);
            }
            Ok(_) => self.fulfill(cx, object),
            Err(reason) => self.reject(cx, reason),
        }
        Ok(())
    }

    /// Resolves or rejects the promise.
    #[inline]
    pub fn settle(self, cx: &mut Context, outcome: Outcome) -> Result<()> {
        match outcome {
            Ok(value) => self.resolve(cx, value)?,
            Err(reason) => self.reject(cx, reason),
        }
        Ok(())
    }

    /// A new promise for `start` to settle, now or later. If that throws, it is rejected.
    pub fn attempt(
        cx: &mut Context,
        start: impl FnOnce(&mut Context, Self) -> Result<()>,
    ) -> Result<Self> {
        let promise = Self::new(cx);
        let attempt = start(cx, promise);
        promise.reject_if_thrown(cx, attempt).map(|()| promise)
    }

    /// Rejects the promise if an attempt threw.
    pub fn reject_if_thrown(self, cx: &Context, attempt: Result<()>) -> Result<()> {
        attempt.or_else(|thrown| cx.catch(thrown).map(|reason| self.reject(cx, reason)))
    }

    /// Has `continuation` run as a job, with `kept`, once the promise has settled.
    #[inline]
    pub fn subscribe(self, cx: &Context, continuation: Continuation, kept: [Local; 3]) {
        let (continuation, kept) = cx.carry_async_context(continuation, kept);
        let (promise, data) = (self.0.inside(cx), self.0.state::<PromiseData>(cx));
        let fields = promise.fields();
        let kept = cx.unwrap_kept(kept);
        data.is_handled.set(true);
        if data.status.get() != Status::Pending {
            if data.is_reported.take() {
                cx.note_late_handling(self);
            }
            let is_failure = data.status.get() == Status::Rejected;
            cx.enqueue_inside(continuation, is_failure, fields[RESULT].get(), kept);
        } else if data.first_reaction.get().is_none() {
            data.first_reaction.set(Some(continuation));
            (KEPT..)
                .zip(kept)
                .for_each(|(field, value)| promise.set_field(cx.heap(), field, value));
        } else {
            let shape = cx.heap().root_shape(None, Class::Stateful);
            let values = [fields[LINK].get(), kept[0], kept[1], kept[2]];
            let reaction = cx.heap().new_stateful(shape, Reaction(continuation), values, []);
            promise.set_field(cx.heap(), LINK, reaction.into());
        }
    }

    /// `promise.then(…)` as it is when no script has changed it.
    #[inline]
    pub fn then(self, cx: &Context, on_fulfilled: Local, on_rejected: Local) -> Self {
        let derived = Self::new(cx);
        self.subscribe(cx, run_handler, [on_fulfilled, on_rejected, derived.into()]);
        derived
    }

    /// Whether the species is `Promise` itself, and asking for it would run no script.
    #[inline]
    pub fn has_plain_species(self, cx: &Context) -> bool {
        let (heap, realm, promise) = (cx.heap(), cx.heap().realm(), self.0.inside(cx));
        promise.upholds(heap, realm, Premise::PromiseSpecies, |evidence| {
            let constructor = realm.core(heap, Core::Promise);
            evidence.object(promise, heap.static_key(name!("constructor"))) == Some(constructor)
                && matches!(
                    evidence.read(constructor, heap.symbol_key(WellKnown::Species)),
                    Read::Getter(getter) if getter == realm.intrinsic(heap, &PROMISE_SPECIES).into()
                )
        })
    }

    /// Calls `executor` with functions that resolve and reject the promise.
    pub fn run_executor(self, cx: &mut Context, executor: Local, this: Local) -> Result<()> {
        let [resolve, reject] = self.resolving_functions(cx);
        if let Err(thrown) = cx.call(executor, this, &[resolve, reject]) {
            let reason = cx.catch(thrown)?;
            if let Some(promise) = claim(cx, resolve.inside(cx)) {
                promise.reject(cx, reason);
            }
        }
        Ok(())
    }

    /// `resolve` holds the promise until either function is called, and `reject` holds `resolve`.
    fn resolving_functions(self, cx: &Context) -> [Local; 2] {
        let resolve = cx.new_function(name!(""), 1, resolve_once, &[self.into()]).into();
        [resolve, cx.new_function(name!(""), 1, reject_once, &[resolve]).into()]
    }
}

/// Takes the promise out of a `resolve` function.
fn claim<'a>(cx: &'a Context, resolve: Value<'a>) -> Option<Promise> {
    let promise = resolve.as_object()?.native()?.captures()[0].take();
    cx.root(promise.as_object()).map(Promise)
}

fn resolve_once(cx: &mut Context, args: Args) -> Result<Local> {
    if let Some(promise) = claim(cx, args.callee(cx).local().inside(cx)) {
        promise.resolve(cx, args.get(cx, 0))?;
    }
    Ok(Local::UNDEFINED)
}

fn reject_once(cx: &mut Context, args: Args) -> Result<Local> {
    if let Some(promise) = claim(cx, args.captured(cx, 0).inside(cx)) {
        promise.reject(cx, args.get(cx, 0));
    }
    Ok(Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>
fn follow(cx: &mut Context, _: Outcome, [promise, thenable, then]: [Local; 3]) -> Result<()> {
    match thenable.as_promise(cx) {
        Some(leader) if cx.is_intrinsic(then, &PROMISE_THEN) && leader.has_plain_species(cx) => {
            leader.subscribe(cx, run_handler, [Local::UNDEFINED, Local::UNDEFINED, promise]);
            Ok(())
        }
        _ => Promise::from_stored(promise).run_executor(cx, then, thenable),
    }
}

/// <https://tc39.es/ecma262/#sec-newpromisereactionjob>
fn run_handler(
    cx: &mut Context,
    outcome: Outcome,
    [on_fulfilled, on_rejected, derived]: [Local; 3],
) -> Result<()> {
    let (handler, argument) = match outcome {
        Ok(value) => (on_fulfilled, value),
        Err(reason) => (on_rejected, reason),
    };
    let outcome = match handler.as_callable(cx) {
        Some(handler) => {
            let result = cx.towards(derived, |cx| cx.call(handler, Local::UNDEFINED, &[argument]));
            cx.outcome(result)?
        }
        None => outcome,
    };
    Capability::from_stored(cx, derived).settle(cx, outcome)
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
fn then(cx: &mut Context, args: Args) -> Result<Local> {
    let promise = Promise(args.this_stateful::<PromiseData>(cx)?);
    let (on_fulfilled, on_rejected) = (args.get(cx, 0), args.get(cx, 1));
    if promise.has_plain_species(cx) {
        return Ok(promise.then(cx, on_fulfilled, on_rejected).into());
    }
    let species = promise.0.declared_species(cx)?.unwrap_or_else(|| cx.core(Core::Promise));
    let derived = Capability::new(cx, species.into())?;
    promise.subscribe(cx, run_handler, [on_fulfilled, on_rejected, derived.to_stored(cx)]);
    Ok(derived.promise.into())
}

impl Context {
    /// <https://tc39.es/ecma262/#sec-promise-resolve>
    pub fn promise_resolve(&mut self, constructor: Object, value: Local) -> Result<Object> {
        if let Some(Promise(promise)) = value.as_promise(self)
            && promise.get(self, name!("constructor"))?.strict_equals(self, constructor)
        {
            return Ok(promise);
        }
        let capability = Capability::new(self, constructor.into())?;
        capability.settle(self, Ok(value))?;
        Ok(capability.promise)
    }

    /// `await value` for Rust: `continuation` gets the outcome. If this throws, it never runs.
    ///
    /// <https://tc39.es/ecma262/#await>
    #[inline]
    pub fn after(
        &mut self,
        value: Local,
        continuation: Continuation,
        kept: [Local; 3],
    ) -> Result<()> {
        if let Some(promise) = value.as_promise(self).filter(|it| it.has_plain_species(self)) {
            promise.subscribe(self, continuation, kept);
        } else if value.is_object() {
            let promise = self.promise_resolve(self.core(Core::Promise), value)?;
            Promise(promise).subscribe(self, continuation, kept);
        } else {
            self.enqueue(continuation, Ok(value), kept);
        }
        Ok(())
    }
}

impl Local {
    #[inline]
    pub fn as_promise(self, cx: &Context) -> Option<Promise> {
        self.as_stateful::<PromiseData>(cx).map(Promise)
    }
}

impl From<Promise> for Local {
    #[inline]
    fn from(promise: Promise) -> Self {
        promise.0.into()
    }
}

impl Escape for Promise {
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
        self.0.for_each_handle(visit);
    }
}
