//! `node:events`: `EventEmitter`, and waiting for events with promises.

use crate::builtins::asynchronous;
use crate::host::emitter;
use crate::host::errors;
use crate::host::web::abort;
use crate::host::web::interface::option;
use crate::runtime::*;

static FUNCTIONS: &[Member] =
    &[method("once", 2, once).enumerable(), method("on", 2, on).enumerable()];

static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[method("next", 0, next), method("return", 0, finish)])
        .inheriting(&asynchronous::ITERATOR_PROTOTYPE);

/// The listeners that one consumer has added, so that they can all be removed.
#[derive(Clone, Copy)]
pub struct Subscriptions(pub List);

impl Subscriptions {
    /// Listens to an emitter or an `EventTarget`. The listener captures `owner`.
    pub fn add(
        self,
        cx: &mut Context,
        source: Local,
        event: Local,
        body: NativeFn,
        owner: Object,
    ) -> Result<()> {
        let is_emitter = option(cx, source, "on")?.as_callable(cx).is_some();
        let (add, remove) = match is_emitter {
            true => (name!("on"), name!("removeListener")),
            false => (name!("addEventListener"), name!("removeEventListener")),
        };
        if !source.is_object() || source.get_method(cx, add)?.is_none() {
            return Err(errors::invalid_type(cx, "emitter", "an instance of EventEmitter", source));
        }
        let listener = cx.new_function(name!(""), 0, body, &[owner.into()]).into();
        source.invoke(cx, add, &[event, listener])?;
        self.0.push(cx, cx.new_array(&[source, cx.static_string(remove).into(), event, listener]))
    }

    pub fn remove_all(self, cx: &mut Context) -> Result<()> {
        while let Some(entry) = self.0.pop(cx).map(List::from_stored) {
            let [source, remove, event, listener] = [0, 1, 2, 3].map(|index| entry.get(cx, index));
            let remove = remove.to_property_key(cx)?;
            source.invoke(cx, remove, &[event, listener])?;
        }
        Ok(())
    }
}

/// An async iterator over events. It holds results until they are asked for, and requests until
/// they can be answered.
#[derive(Clone, Copy)]
pub struct Queue(pub Object);

struct QueueData;

impl State for QueueData {
    const NAME: &'static str = "AsyncIterator";
}

impl Queue {
    const SUBSCRIPTIONS: usize = 0;
    const VALUES: usize = 1;
    const REQUESTS: usize = 2;
    const HAS_ENDED: usize = 3;
    /// A list with the error that ended the queue, until a request has been told of it.
    const FAILURE: usize = 4;

    pub fn new(cx: &Context) -> Self {
        let list = || List::new(cx).into();
        let fields = [list(), list(), list(), Local::FALSE, list()];
        Self(cx.new_stateful(cx.intrinsic(&ITERATOR_PROTOTYPE), QueueData, fields))
    }

    /// The queue that a listener works for.
    pub fn of_listener(cx: &Context, args: Args) -> Result<Self> {
        args.captured(cx, 0).to_object(cx).map(Self)
    }

    fn list(self, cx: &Context, field: usize) -> List {
        List::from_stored(self.0.field(cx, field))
    }

    pub fn listen(
        self,
        cx: &mut Context,
        source: Local,
        event: Local,
        body: NativeFn,
    ) -> Result<()> {
        Subscriptions(self.list(cx, Self::SUBSCRIPTIONS)).add(cx, source, event, body, self.0)
    }

    pub fn push(self, cx: &Context, value: Local) -> Result<Local> {
        self.list(cx, Self::VALUES).push(cx, value)?;
        self.answer(cx);
        Ok(Local::UNDEFINED)
    }

    pub fn end(self, cx: &mut Context, failure: Option<Local>) -> Result<Local> {
        failure.into_iter().try_for_each(|error| self.list(cx, Self::FAILURE).push(cx, error))?;
        self.0.set_field(cx, Self::HAS_ENDED, true);
        Subscriptions(self.list(cx, Self::SUBSCRIPTIONS)).remove_all(cx)?;
        self.answer(cx);
        Ok(Local::UNDEFINED)
    }

    fn request(self, cx: &Context) -> Result<Promise> {
        let promise = Promise::new(cx);
        self.list(cx, Self::REQUESTS).push(cx, promise)?;
        self.answer(cx);
        Ok(promise)
    }

    fn answer(self, cx: &Context) {
        let (values, requests) = (self.list(cx, Self::VALUES), self.list(cx, Self::REQUESTS));
        while (!values.is_empty(cx) || self.0.field(cx, Self::HAS_ENDED).to_boolean(cx))
            && let Some(request) = requests.pop_front(cx).map(Promise::from_stored)
        {
            if let Some(value) = values.pop_front(cx) {
                request.fulfill(cx, cx.new_iterator_result(value, false));
            } else if let Some(error) = self.list(cx, Self::FAILURE).pop(cx) {
                request.reject(cx, error);
            } else {
                request.fulfill(cx, cx.new_iterator_result(Local::UNDEFINED, true));
            }
        }
    }
}

fn next(cx: &mut Context, args: Args) -> Result<Local> {
    Queue(args.this_stateful::<QueueData>(cx)?).request(cx).map(Local::from)
}

fn finish(cx: &mut Context, args: Args) -> Result<Local> {
    let (queue, promise) = (Queue(args.this_stateful::<QueueData>(cx)?), Promise::new(cx));
    queue.end(cx, None)?;
    promise.fulfill(cx, cx.new_iterator_result(Local::UNDEFINED, true));
    Ok(promise.into())
}

fn abort_error(cx: &Context, cause: Local) -> Result<Local> {
    let error = cx.new_error(ErrorKind::Error, "The operation was aborted");
    error.put(cx, name!("cause"), cause, Attributes::HIDDEN);
    errors::put_text(cx, error, "code", "ABORT_ERR")?;
    errors::put_text(cx, error, "name", "AbortError")?;
    Ok(error.into())
}

/// A queue for the event in the arguments, which an `error` event or the signal ends.
fn watch(cx: &mut Context, args: Args, on_event: NativeFn) -> Result<Queue> {
    fn on_abort(cx: &mut Context, args: Args) -> Result<Local> {
        let reason = args.this(cx).get(cx, name!("reason"))?;
        Queue::of_listener(cx, args)?.end(cx, Some(abort_error(cx, reason)?))
    }
    let (queue, source, event) = (Queue::new(cx), args.get(cx, 0), args.get(cx, 1));
    if let Some(signal) = abort::signal_option(cx, args.get(cx, 2))? {
        if let Some(reason) = abort::reason(cx, signal) {
            return Err(cx.throw(abort_error(cx, reason)?));
        }
        queue.listen(cx, signal.into(), cx.static_string(name!("abort")).into(), on_abort)?;
    }
    queue.listen(cx, source, event, on_event)?;
    let error = cx.static_string(name!("error"));
    if !event.strict_equals(cx, error) && source.get_method(cx, name!("on"))?.is_some() {
        queue.listen(cx, source, error.into(), |cx, args| {
            Queue::of_listener(cx, args)?.end(cx, Some(args.get(cx, 0)))
        })?;
    }
    Ok(queue)
}

fn push_arguments(cx: &mut Context, args: Args) -> Result<Local> {
    Queue::of_listener(cx, args)?.push(cx, cx.new_array(&args.rest(cx, 0)).into())
}

fn on(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(watch(cx, args, push_arguments)?.0.into())
}

fn once(cx: &mut Context, args: Args) -> Result<Local> {
    fn settle(cx: &mut Context, outcome: Outcome, [promise, ..]: [Local; 3]) -> Result<()> {
        let outcome = match outcome {
            Ok(result) => Ok(result.get(cx, name!("value"))?),
            failure => failure,
        };
        Promise::from_stored(promise).settle(cx, outcome)
    }
    let promise = Promise::attempt(cx, |cx, promise| {
        let queue = watch(cx, args, |cx, args| {
            push_arguments(cx, args)?;
            Queue::of_listener(cx, args)?.end(cx, None)
        })?;
        queue.request(cx)?.subscribe(cx, settle, [promise.into(); 3]);
        Ok(())
    });
    promise.map(Local::from)
}

pub fn exports(cx: &mut Context) -> Result<Object> {
    let (class, heap) = (cx.intrinsic(&emitter::CONSTRUCTOR), cx.heap());
    FUNCTIONS.iter().for_each(|member| member.install(heap, heap.realm(), class.inside(cx)));
    Ok(class)
}
