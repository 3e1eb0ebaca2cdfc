//! The wrapper that makes an ordinary iterator async. No script ever sees one.
//!
//! <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>

use crate::runtime::{
    Args, Context, Intrinsic, IteratorRecord, Local, Object, Outcome, Promise, Result, State,
    method, name,
};

struct Wrapper;

impl Wrapper {
    const ITERATOR: usize = 0;
    const NEXT: usize = 1;
}

impl State for Wrapper {
    const NAME: &'static str = "AsyncFromSyncIterator";
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("next", 1, |cx, args| with_promise(cx, args, next)),
    method("return", 1, |cx, args| with_promise(cx, args, close)),
    method("throw", 1, |cx, args| with_promise(cx, args, throw)),
])
.without_prototype();

pub(super) fn wrap(cx: &mut Context, inner: IteratorRecord) -> Result<IteratorRecord> {
    let fields = [inner.iterator.into(), inner.next];
    let wrapper = cx.new_stateful(cx.intrinsic(&PROTOTYPE), Wrapper, fields);
    IteratorRecord::direct(cx, wrapper)
}

/// One call of a wrapper's method.
#[derive(Clone, Copy)]
struct Request {
    inner: IteratorRecord,
    argument: Option<Local>,
    promise: Promise,
}

fn with_promise(
    cx: &mut Context,
    args: Args,
    serve: fn(&mut Context, Request) -> Result<()>,
) -> Result<Local> {
    let wrapper = args.this_stateful::<Wrapper>(cx)?;
    let inner = IteratorRecord {
        iterator: wrapper.object_field(cx, Wrapper::ITERATOR),
        next: wrapper.field(cx, Wrapper::NEXT),
    };
    let argument = (!args.is_empty()).then(|| args.get(cx, 0));
    Promise::attempt(cx, |cx, promise| serve(cx, Request { inner, argument, promise }))
        .map(Local::from)
}

fn next(cx: &mut Context, request: Request) -> Result<()> {
    request.forward(cx, request.inner.next, true)
}

fn close(cx: &mut Context, request: Request) -> Result<()> {
    match request.inner.iterator.local().get_method(cx, name!("return"))? {
        Some(method) => request.forward(cx, method.into(), false),
        None => {
            let value = request.argument.unwrap_or(Local::UNDEFINED);
            request.promise.resolve(cx, cx.new_iterator_result(value, true))
        }
    }
}

fn throw(cx: &mut Context, request: Request) -> Result<()> {
    match request.inner.iterator.local().get_method(cx, name!("throw"))? {
        Some(method) => request.forward(cx, method.into(), true),
        None => {
            request.inner.iterator.close_iterator(cx)?;
            Err(cx.type_error("The iterator does not provide a 'throw' method"))
        }
    }
}

impl Request {
    /// Calls a method of the inner iterator, and awaits the value in its result.
    fn forward(self, cx: &mut Context, method: Local, closes_on_rejection: bool) -> Result<()> {
        let iterator = self.inner.iterator;
        let result = cx.call(method, iterator, self.argument.as_slice())?;
        let result = result.require_iterator_result(cx)?;
        let is_done = result.get(cx, name!("done"))?.to_boolean(cx);
        let value = result.get(cx, name!("value"))?;
        let to_close: Option<Object> = (closes_on_rejection && !is_done).then_some(iterator);
        let kept = [self.promise.into(), is_done.into(), to_close.into()];
        cx.after(value, deliver, kept).or_else(|thrown| deliver(cx, Err(cx.catch(thrown)?), kept))
    }
}

fn deliver(
    cx: &mut Context,
    outcome: Outcome,
    [promise, is_done, to_close]: [Local; 3],
) -> Result<()> {
    let outcome = match (outcome, to_close.as_object()) {
        (Ok(value), _) => Ok(cx.new_iterator_result(value, is_done.to_boolean(cx)).into()),
        (Err(reason), Some(iterator)) => {
            let thrown = iterator.abandon_iterator(cx, cx.throw(reason));
            Err(cx.catch(thrown)?)
        }
        (Err(reason), None) => Err(reason),
    };
    Promise::from_stored(promise).settle(cx, outcome)
}
