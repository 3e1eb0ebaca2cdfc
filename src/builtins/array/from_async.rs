//! `Array.fromAsync`, as the steps between its `await`s.
//!
//! <https://tc39.es/ecma262/#sec-array.fromasync>

use crate::runtime::*;
use std::cell::Cell;

struct Position {
    index: Cell<u64>,
    /// Of an array-like source.
    length: u64,
}

impl State for Position {
    const NAME: &'static str = "ArrayFromAsync";
}

/// One call of `Array.fromAsync`.
#[derive(Clone, Copy)]
struct Collector(Object);

pub fn from_async(cx: &mut Context, args: Args) -> Result<Local> {
    Promise::attempt(cx, |cx, promise| Collector::new(cx, args, promise)?.request(cx))
        .map(Local::from)
}

fn new_target_array(cx: &mut Context, this: Local, length: Option<u64>) -> Result<Object> {
    let length = length.map(Local::from);
    let constructor = this.as_constructor(cx).unwrap_or(cx.intrinsic(&super::CONSTRUCTOR));
    cx.construct(constructor, length.as_slice())
}

impl Collector {
    const PROMISE: usize = 0;
    const ARRAY: usize = 1;
    const MAPPER: usize = 2;
    const MAPPER_THIS: usize = 3;
    /// An iterator, or an array-like object.
    const SOURCE: usize = 4;
    const NEXT: usize = 5;
    const IS_ITERATOR: usize = 6;

    fn new(cx: &mut Context, args: Args, promise: Promise) -> Result<Self> {
        let [items, mapper, mapper_this] = [0, 1, 2].map(|index| args.get(cx, index));
        if !mapper.is_undefined() {
            mapper.require_callable(cx)?;
        }
        let (array, source, next, length) = match cx.async_iterator_method(items)? {
            Some(method) => {
                let array = new_target_array(cx, args.this(cx), None)?;
                let IteratorRecord { iterator, next } = method.open(cx, items)?;
                (array, iterator, next, None)
            }
            None => {
                let source = items.to_object(cx)?;
                let length = source.length_of_array_like(cx)?;
                let array = new_target_array(cx, args.this(cx), Some(length))?;
                (array, source, Local::UNDEFINED, Some(length))
            }
        };
        let position = Position { index: Cell::new(0), length: length.unwrap_or(0) };
        let is_iterator = length.is_none().into();
        let fields =
            [promise.into(), array.into(), mapper, mapper_this, source.into(), next, is_iterator];
        Ok(Self(cx.new_stateful(None, position, fields)))
    }

    fn position(self, cx: &Context) -> &Position {
        self.0.state(cx)
    }

    fn promise(self, cx: &Context) -> Promise {
        Promise::from_stored(self.0.field(cx, Self::PROMISE))
    }

    fn is_iterating(self, cx: &Context) -> bool {
        self.0.field(cx, Self::IS_ITERATOR).to_boolean(cx)
    }

    fn wait(self, cx: &mut Context, value: Local, step: Continuation, more: Local) -> Result<()> {
        cx.after(value, step, [self.0.into(), more, Local::UNDEFINED])
    }

    /// Asks the source for the next element.
    fn request(self, cx: &mut Context) -> Result<()> {
        let (source, position) = (self.0.object_field(cx, Self::SOURCE), self.position(cx));
        let (index, length) = (position.index.get(), position.length);
        let awaited = if self.is_iterating(cx) {
            cx.call(self.0.field(cx, Self::NEXT), source, &[])?
        } else if index < length {
            source.get(cx, index)?
        } else {
            return self.finish(cx);
        };
        self.wait(cx, awaited, received, Local::UNDEFINED)
    }

    fn receive(self, cx: &mut Context, mut element: Local) -> Result<()> {
        if self.is_iterating(cx) {
            let result = element.require_iterator_result(cx)?;
            if result.get(cx, name!("done"))?.to_boolean(cx) {
                return self.finish(cx);
            }
            element = result.get(cx, name!("value"))?;
        }
        let Some(mapper) = self.0.field(cx, Self::MAPPER).defined() else {
            return self.store(cx, element);
        };
        let arguments = [element, self.position(cx).index.get().into()];
        cx.call(mapper, self.0.field(cx, Self::MAPPER_THIS), &arguments)
            .and_then(|result| self.wait(cx, result, mapped, Local::UNDEFINED))
            .or_else(|thrown| self.abandon(cx, cx.catch(thrown)?))
    }

    fn store(self, cx: &mut Context, element: Local) -> Result<()> {
        let index = self.position(cx).index.get();
        self.position(cx).index.set(index + 1);
        match self.0.object_field(cx, Self::ARRAY).create_data_property(cx, index, element) {
            Ok(()) => self.request(cx),
            Err(thrown) => self.abandon(cx, cx.catch(thrown)?),
        }
    }

    fn finish(self, cx: &mut Context) -> Result<()> {
        let array = self.0.object_field(cx, Self::ARRAY);
        array.set(cx, name!("length"), self.position(cx).index.get())?;
        self.promise(cx).resolve(cx, array)
    }

    /// Rejects the promise once the iterator has closed, whatever comes of closing it.
    fn abandon(self, cx: &mut Context, error: Local) -> Result<()> {
        if self.is_iterating(cx) && self.start_closing(cx, error).unwrap_or(false) {
            return Ok(());
        }
        Err(cx.throw(error))
    }

    /// Says whether there is anything to wait for.
    fn start_closing(self, cx: &mut Context, error: Local) -> Result<bool> {
        let iterator = self.0.field(cx, Self::SOURCE);
        let Some(close) = iterator.get_method(cx, name!("return"))? else { return Ok(false) };
        let result = cx.call(close, iterator, &[])?;
        self.wait(cx, result, closed, error).map(|()| true)
    }
}

/// Runs one step. What it throws rejects the promise.
fn carry_on(
    cx: &mut Context,
    collector: Local,
    step: impl FnOnce(&mut Context, Collector) -> Result<()>,
) -> Result<()> {
    let collector = Collector(collector.as_object().expect("a collector was kept"));
    let attempt = step(cx, collector);
    collector.promise(cx).reject_if_thrown(cx, attempt)
}

fn received(cx: &mut Context, outcome: Outcome, [collector, ..]: [Local; 3]) -> Result<()> {
    carry_on(cx, collector, |cx, collector| match outcome {
        Ok(element) => collector.receive(cx, element),
        Err(error) => Err(cx.throw(error)),
    })
}

fn mapped(cx: &mut Context, outcome: Outcome, [collector, ..]: [Local; 3]) -> Result<()> {
    carry_on(cx, collector, |cx, collector| match outcome {
        Ok(element) => collector.store(cx, element),
        Err(error) => collector.abandon(cx, error),
    })
}

fn closed(cx: &mut Context, _: Outcome, [collector, error, _]: [Local; 3]) -> Result<()> {
    carry_on(cx, collector, |cx, _| Err(cx.throw(error)))
}
