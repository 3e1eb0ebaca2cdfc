//! The async context: one value that follows promise reactions and callbacks from where they were
//! scheduled to where they run. `AsyncLocalStorage` keeps its stores in it.
//!
//! While it is `undefined`, scheduling costs one test and stores nothing.

use super::{Args, Context, Continuation, Local, Object, Outcome, Result, State, name};
use crate::heap::{Class, Persistent, Value};
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub(super) struct AsyncContext {
    is_set: Cell<bool>,
    value: RefCell<Option<Persistent>>,
}

/// A continuation that waits with a context. Its fields are that, then the last two kept values.
struct Carried(Continuation);

impl State for Carried {
    const NAME: &'static str = "Carried";
}

impl Context {
    pub fn async_context(&self) -> Local {
        let value = self.jobs.async_context.value.borrow();
        value.as_ref().map_or(Local::UNDEFINED, |root| self.persisted(root))
    }

    pub fn set_async_context(&self, value: Local) {
        let context = &self.jobs.async_context;
        context.is_set.set(!value.is_undefined());
        context.value.replace(value.defined().map(|value| self.persist(value)));
    }

    /// Call this before a callback from the event loop, which must not see the last one's context.
    #[inline]
    pub fn clear_async_context(&self) {
        if self.jobs.async_context.is_set.get() {
            self.set_async_context(Local::UNDEFINED);
        }
    }

    /// A callback that runs in the present context. Without one, that is the callback itself.
    #[inline]
    pub fn bind_async_context(&self, callback: Object) -> Object {
        if !self.jobs.async_context.is_set.get() {
            return callback;
        }
        self.new_function(name!(""), 0, call_bound, &[callback.into(), self.async_context()])
    }

    /// Has a continuation run in the present context.
    #[inline(always)]
    pub(super) fn carry_async_context<'a>(
        &'a self,
        continuation: Continuation,
        kept: [Value<'a>; 3],
    ) -> (Continuation, [Value<'a>; 3]) {
        match self.jobs.async_context.is_set.get() {
            false => (continuation, kept),
            true => (resume, self.wrap_continuation(continuation, kept)),
        }
    }

    /// The first kept value stays in its place, where stack traces look for an async caller.
    #[cold]
    fn wrap_continuation<'a>(
        &'a self,
        continuation: Continuation,
        kept: [Value<'a>; 3],
    ) -> [Value<'a>; 3] {
        let (heap, root) = (self.heap(), self.jobs.async_context.value.borrow());
        let context = root.as_ref().and_then(|root| heap.persisted(root));
        let fields = [context.expect("the context is set"), kept[1], kept[2]];
        let shape = heap.root_shape(None, Class::Stateful);
        let carried = heap.new_stateful(shape, Carried(continuation), fields, []);
        [kept[0], carried.into(), Value::UNDEFINED]
    }
}

fn resume(cx: &mut Context, outcome: Outcome, [first, carried, _]: [Local; 3]) -> Result<()> {
    let carried = carried.as_object().expect("a continuation was wrapped");
    let [context, second, third] = [0, 1, 2].map(|index| carried.field(cx, index));
    let continuation = carried.state::<Carried>(cx).0;
    cx.set_async_context(context);
    continuation(cx, outcome, [first, second, third])
}

fn call_bound(cx: &mut Context, args: Args) -> Result<Local> {
    let outer = cx.async_context();
    cx.set_async_context(args.captured(cx, 1));
    let result = cx.call(args.captured(cx, 0), args.this(cx), &args.rest(cx, 0))?;
    // After an exception the context stays, for the `uncaughtException` listeners.
    cx.set_async_context(outer);
    Ok(result)
}
