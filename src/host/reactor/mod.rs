//! Operations that end on another thread, and report to a script's callback on this one.
//!
//! The context's thread never waits here. Whoever finishes an operation leaves its result in the
//! context's mailbox and wakes it, so the event loop can sleep, or be awaited under any executor.

pub mod pool;
#[cfg(unix)]
pub mod readiness;
mod reply;

pub use reply::{Reply, perform, perform_holding};

use super::event_loop;
use crate::heap::{Claim, Persistent};
use crate::runtime::*;
use foldhash::HashMap;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::thread::{self, Thread};

/// For the host's JavaScript. Each takes the number of an operation.
pub const MEMBERS: &[Member] = &[
    method("cancel", 1, |cx, args| {
        cancel(cx, args.get(cx, 0).as_number().unwrap_or_default() as u64);
        Ok(Local::UNDEFINED)
    }),
    method("setReferenced", 2, |cx, args| {
        let id = args.get(cx, 0).as_number().unwrap_or_default() as u64;
        set_referenced(cx, id, args.get(cx, 1).to_boolean(cx));
        Ok(Local::UNDEFINED)
    }),
];

/// No panic can leave one of the host's queues or tables half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Conversion = Box<dyn FnOnce(&mut Context) -> Result<Local> + Send>;

struct Letter {
    operation: u64,
    is_last: bool,
    convert: Conversion,
}

struct Mailbox {
    letters: Mutex<VecDeque<Letter>>,
    thread: Thread,
    waker: Mutex<Option<Waker>>,
}

impl Default for Mailbox {
    fn default() -> Self {
        Self { letters: Mutex::default(), thread: thread::current(), waker: Mutex::default() }
    }
}

/// The right to answer an operation, from any thread.
#[derive(Clone)]
pub struct Ticket {
    operation: u64,
    mailbox: Arc<Mailbox>,
}

impl Ticket {
    /// The number by which [`cancel`] and [`set_referenced`] know the operation.
    pub fn id(&self) -> u64 {
        self.operation
    }

    /// Has the callback called with a reply, and ends the operation.
    pub fn finish(self, reply: impl Reply) {
        self.post(reply, true);
    }

    /// Has the callback called with one of many replies.
    pub fn send(&self, reply: impl Reply) {
        self.post(reply, false);
    }

    fn post(&self, reply: impl Reply, is_last: bool) {
        let convert = Box::new(move |cx: &mut Context| reply.into_value(cx));
        let letter = Letter { operation: self.operation, is_last, convert };
        lock(&self.mailbox.letters).push_back(letter);
        self.mailbox.thread.unpark();
        let waker = lock(&self.mailbox.waker).clone();
        waker.into_iter().for_each(Waker::wake);
    }
}

struct Operation {
    callback: Persistent,
    /// Whether it keeps the event loop going.
    is_referenced: bool,
    /// Dropped when the operation ends or is cancelled.
    resource: Option<Box<dyn Any>>,
    _memory: Rc<Claim>,
}

/// What an operation takes beside its data, here and in the queues of other threads.
const OPERATION_BYTES: usize = 256;

#[derive(Default)]
struct Operations {
    mailbox: Arc<Mailbox>,
    pending: RefCell<HashMap<u64, Operation>>,
    serial: Cell<u64>,
    referenced_count: Cell<usize>,
}

impl Operations {
    fn remove(&self, id: u64) {
        let removed = self.pending.borrow_mut().remove(&id);
        if removed.is_some_and(|operation| operation.is_referenced) {
            self.referenced_count.update(|count| count - 1);
        }
    }
}

/// Starts an operation that holds `bytes` outside the heap. Its callback gets `(error)` or
/// `(null, value)`.
pub fn begin(cx: &Context, callback: Local, bytes: usize) -> Ticket {
    let operations = cx.extension::<Operations>();
    operations.serial.update(|serial| serial + 1);
    operations.referenced_count.update(|count| count + 1);
    let operation = Operation {
        callback: cx
            .persist(callback.as_object().map_or(callback, |it| cx.bind_async_context(it).into())),
        is_referenced: true,
        resource: None,
        _memory: cx.heap().memory.claim(OPERATION_BYTES + bytes),
    };
    operations.pending.borrow_mut().insert(operations.serial.get(), operation);
    Ticket { operation: operations.serial.get(), mailbox: operations.mailbox.clone() }
}

/// Keeps something for as long as an operation lasts.
pub fn attach(cx: &Context, id: u64, resource: impl Any) {
    if let Some(operation) = cx.extension::<Operations>().pending.borrow_mut().get_mut(&id) {
        operation.resource = Some(Box::new(resource));
    }
}

/// Forgets an operation. Any reply to it is dropped.
pub fn cancel(cx: &Context, id: u64) {
    cx.extension::<Operations>().remove(id);
}

pub fn cancel_all(cx: &Context) {
    let operations = cx.extension::<Operations>();
    operations.referenced_count.set(0);
    operations.pending.take();
}

pub fn set_referenced(cx: &Context, id: u64, is_referenced: bool) {
    let operations = cx.extension::<Operations>();
    if let Some(operation) = operations.pending.borrow_mut().get_mut(&id) {
        let was_referenced = std::mem::replace(&mut operation.is_referenced, is_referenced);
        let count = &operations.referenced_count;
        count.set(count.get() + usize::from(is_referenced) - usize::from(was_referenced));
    }
}

/// Has every reply wake this, as well as unpark the context's thread.
pub fn wake_with(cx: &Context, waker: Waker) {
    lock(&cx.extension::<Operations>().mailbox.waker).replace(waker);
}

/// How many operations keep the event loop going.
pub(super) fn count_referenced(cx: &Context) -> usize {
    cx.extension::<Operations>().referenced_count.get()
}

pub(super) fn has_replies(cx: &Context) -> bool {
    !lock(&cx.extension::<Operations>().mailbox.letters).is_empty()
}

/// Calls back with the replies that have come, but with none that come meanwhile.
pub(super) fn deliver(cx: &mut Context) -> Result<()> {
    let operations = cx.extension::<Operations>();
    let count = lock(&operations.mailbox.letters).len();
    cx.for_each_index(0..count as u64, |cx, _| {
        let letter = lock(&operations.mailbox.letters).pop_front();
        letter.map_or(Ok(()), |letter| open(cx, &operations, letter))
    })
}

fn open(cx: &mut Context, operations: &Operations, letter: Letter) -> Result<()> {
    let pending = operations.pending.borrow();
    let callback = pending.get(&letter.operation).map(|it| cx.persisted(&it.callback));
    drop(pending);
    let Some(callback) = callback else { return Ok(()) };
    if letter.is_last {
        operations.remove(letter.operation);
    }
    cx.clear_async_context();
    let converted = (letter.convert)(cx);
    match cx.outcome(converted)? {
        Ok(value) if value.is_undefined() => cx.call(callback, Local::UNDEFINED, &[Local::NULL]),
        Ok(value) => cx.call(callback, Local::UNDEFINED, &[Local::NULL, value]),
        Err(error) => cx.call(callback, Local::UNDEFINED, &[error]),
    }?;
    event_loop::run_microtasks(cx)
}
