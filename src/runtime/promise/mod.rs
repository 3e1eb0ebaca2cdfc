//! Promises, and the parts of resolving them that may run scripts.
//!
//! <https://tc39.es/ecma262/#sec-promise-abstract-operations>

mod capability;
mod state;

pub use capability::Capability;
pub(super) use state::PromiseRef;

use super::{
    Args, Context, Continuation, Core, Escape, Intrinsic, Local, Object, Outcome, Result, name,
};
use crate::heap::{Class, Value};
use state::{PromiseData, Status, quiet_then};

/// `Promise.prototype.then`, which need not be called where nobody could tell.
pub static PROMISE_THEN: Intrinsic = Intrinsic::function("then", 2, then);
/// The getter of `Promise[Symbol.species]`.
pub static PROMISE_SPECIES: Intrinsic =
    Intrinsic::function("get [Symbol.species]", 0, |cx, args| Ok(args.this(cx)));

/// A handle to a promise.
#[derive(Clone, Copy, Debug)]
pub struct Promise(Object);

impl Promise {
    #[inline]
    pub fn new(cx: &Context) -> Self {
        Self(cx.root(PromiseRef::create(cx)))
    }

    pub fn inheriting(cx: &Context, prototype: Object) -> Self {
        let shape = cx.heap().root_shape(Some(prototype.inside(cx)), Class::Stateful);
        Self(cx.root(PromiseRef::create_with_shape(cx, shape)))
    }

    #[inline(always)]
    fn inside(self, cx: &Context) -> PromiseRef<'_> {
        PromiseRef::from_stored(self.0.inside(cx).into())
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
        let outcome = self.inside(cx).outcome()?;
        Some(outcome.map(|value| cx.root(value)).map_err(|reason| cx.root(reason)))
    }

    /// Keeps a rejection from being reported as unhandled.
    pub fn mark_handled(self, cx: &Context) {
        self.inside(cx).mark_handled();
    }

    pub fn mark_reported(self, cx: &Context) {
        self.inside(cx).mark_reported();
    }

    /// Fulfils the promise without looking for a `then`.
    pub fn fulfill(self, cx: &Context, value: impl Into<Local>) {
        self.inside(cx).finish(cx, Status::Fulfilled, value.into().inside(cx));
    }

    pub fn reject(self, cx: &Context, reason: impl Into<Local>) {
        self.inside(cx).finish(cx, Status::Rejected, reason.into().inside(cx));
    }

    /// Fulfils the promise, or has it follow a thenable. This fails only for a stop.
    ///
    /// <https://tc39.es/ecma262/#sec-promise-resolve-functions>
    #[inline]
    pub fn resolve(self, cx: &mut Context, value: impl Into<Local>) -> Result<()> {
        self.resolve_local(cx, value.into())
    }

    fn resolve_local(self, cx: &mut Context, value: Local) -> Result<()> {
        if self.inside(cx).try_resolve(cx, value.inside(cx)) {
            return Ok(());
        }
        let then = match value.strict_equals(cx, self.0) {
            true => Err(cx.type_error("Chaining cycle detected for promise #<Promise>")),
            false => value.get(cx, name!("then")),
        };
        match cx.outcome(then)? {
            Ok(then) => self.inside(cx).resolve_given_then(cx, value.inside(cx), then.inside(cx)),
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
        self.inside(cx).subscribe(cx, continuation, cx.unwrap_kept(kept));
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
        self.inside(cx).has_plain_species(cx)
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
    match PromiseRef::of(thenable.inside(cx)) {
        Some(leader) if cx.is_intrinsic(then, &PROMISE_THEN) && leader.has_plain_species(cx) => {
            let kept = [Value::UNDEFINED, Value::UNDEFINED, promise.inside(cx)];
            leader.subscribe(cx, run_handler, kept);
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
    if let (Some(promise), Ok(value)) = (PromiseRef::of(derived.inside(cx)), outcome)
        && promise.try_resolve(cx, value.inside(cx))
    {
        return Ok(());
    }
    Capability::from_stored(cx, derived).settle(cx, outcome)
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
fn then(cx: &mut Context, args: Args) -> Result<Local> {
    if let Some(promise) =
        PromiseRef::of(args.this_inside(cx)).filter(|it| it.has_plain_species(cx))
    {
        let derived = Value::from(PromiseRef::create(cx));
        promise.subscribe(cx, run_handler, [args.inside(cx, 0), args.inside(cx, 1), derived]);
        return Ok(cx.root(derived));
    }
    let promise = Promise(args.this_stateful::<PromiseData>(cx)?);
    let (on_fulfilled, on_rejected) = (args.get(cx, 0), args.get(cx, 1));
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
        if !self.try_after(value.inside(self), continuation, self.unwrap_kept(kept)) {
            let promise = self.promise_resolve(self.core(Core::Promise), value)?;
            Promise(promise).subscribe(self, continuation, kept);
        }
        Ok(())
    }

    /// Does `after` and says so, if the value is a plain promise or plainly has no `then`.
    #[inline(always)]
    pub(super) fn try_after<'a>(
        &'a self,
        value: Value<'a>,
        continuation: Continuation,
        kept: [Value<'a>; 3],
    ) -> bool {
        match PromiseRef::of(value) {
            Some(promise) if promise.has_plain_species(self) => {
                promise.subscribe(self, continuation, kept)
            }
            None if quiet_then(self, value).is_some_and(Value::is_undefined) => {
                self.enqueue_value(continuation, value, kept)
            }
            _ => return false,
        }
        true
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
