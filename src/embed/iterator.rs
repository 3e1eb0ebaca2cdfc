//! Iterators in both directions, one item at a time.

use super::callback::new_function;
use super::convert::{from_js, into_js};
use super::exception::Attempt;
use super::instance::in_use;
use super::reader::Reader;
use super::value::narrows;
use super::{Context, Engine, FromJs, IntoJs, Object, Result, Value};
use crate::builtins::iterator;
use crate::runtime::{Attributes, IteratorRecord, Local, name};
use std::cell::RefCell;
use std::rc::Rc;

/// Gives a Rust iterator to scripts, which draw from it only as far as they need.
///
/// ```
/// let mut cx = joke::Context::new();
/// cx.define_function("naturals", || joke::Iterable(0u32..))?;
/// assert_eq!(cx.eval::<Vec<u32>>("naturals().drop(5).take(2).toArray()")?, [5, 6]);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Iterable<I>(pub I);

into_js! {
    [I: IntoIterator<Item: IntoJs, IntoIter: 'static>] Iterable<I> => |Iterable(items), engine| {
        new_iterator(engine, items.into_iter())
    };
}

fn new_iterator(engine: &Engine, items: impl Iterator<Item: IntoJs> + 'static) -> Attempt<Local> {
    // Emptied as soon as the iteration ends, so that a file or a lock does not wait for a collection.
    let remaining = Rc::new(RefCell::new(Some(items)));
    let abandoned = remaining.clone();
    let next = new_function(engine, "next", 0, move |engine, _| {
        let item = remaining.try_borrow_mut().map_err(in_use)?.as_mut().and_then(Iterator::next);
        let Some(item) = item else { return finish(engine, &remaining) };
        let value = item.into_local(engine)?;
        Ok(engine.new_iterator_result(value, false).into())
    })?;
    let close = new_function(engine, "return", 0, move |engine, _| finish(engine, &abandoned))?;
    let object = engine.new_object_inheriting(Some(engine.intrinsic(&iterator::PROTOTYPE)));
    object.put(engine, name!("next"), next, Attributes::HIDDEN);
    object.put(engine, name!("return"), close, Attributes::HIDDEN);
    Ok(object.into())
}

fn finish<I>(engine: &Engine, remaining: &RefCell<Option<I>>) -> Attempt<Local> {
    remaining.try_borrow_mut().map_err(in_use)?.take();
    Ok(engine.new_iterator_result(Local::UNDEFINED, true).into())
}

/// A handle to a script's iterator. Any iterable converts to one, as it would for `for…of`.
///
/// ```
/// let mut cx = joke::Context::new();
/// let powers: joke::Iter = cx.eval("(function* () { for (let n = 1;; n *= 2) yield n })()")?;
/// assert_eq!(powers.next::<u32>(&mut cx)?, Some(1));
/// let more: joke::Result<Vec<u32>> = powers.items(&mut cx).take(3).collect();
/// assert_eq!(more?, [2, 4, 8]);
/// powers.close(&mut cx)?;
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Iter(Object, Value);

narrows!(Iter => Object);

from_js! {
    [] Iter => |value, reader| {
        let engine = &mut *reader.engine;
        let IteratorRecord { iterator, next } = IteratorRecord::open(engine, value)?;
        Ok(Iter(Object::of(engine, iterator), Value::new(engine, next)))
    };
}

impl Iter {
    /// The next item, or none once the iterator is done.
    pub fn next<T: FromJs>(&self, cx: &mut Context) -> Result<Option<T>> {
        cx.enter(|engine| {
            let record =
                IteratorRecord { iterator: self.handle(engine)?, next: self.1.local(engine)? };
            record.step(engine)?.map(|item| Reader::new(engine).read(item)).transpose()
        })
    }

    /// The remaining items as a Rust iterator, which ends after an error.
    pub fn items<T: FromJs>(&self, cx: &mut Context) -> impl Iterator<Item = Result<T>> {
        let mut has_failed = false;
        std::iter::from_fn(move || {
            let item = (!has_failed).then(|| self.next(cx))?.transpose()?;
            has_failed = item.is_err();
            Some(item)
        })
    }

    /// Leaves the iteration early, as `break` does, which runs a generator's `finally` blocks.
    pub fn close(&self, cx: &mut Context) -> Result<()> {
        cx.enter(|engine| Ok(self.handle(engine)?.close_iterator(engine)?))
    }
}
