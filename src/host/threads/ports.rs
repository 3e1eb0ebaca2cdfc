//! `joke:ports`: the queues beneath `MessagePort` and `BroadcastChannel`, whose ends may be on any thread.

use super::Family;
use crate::builtins::binary::bytes_of;
use crate::heap::BufferData;
use crate::host::node::buffer;
use crate::host::reactor::{self, Ticket, lock};
use crate::host::serial::{self, Serialized};
use crate::host::web::interface::to_text;
use crate::runtime::*;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("setHooks", 3, serial::set_hooks),
    method("createChannel", 0, |cx, _| {
        let [first, second] = [(); 2].map(|()| Arc::<Inbox>::default());
        let ends = [(first.clone(), second.clone()), (second, first)];
        let ends = ends.map(|(inbox, peer)| wrap(cx, End { inbox, peers: Peers::One(peer) }));
        Ok(cx.new_array(&ends).into())
    }),
    method("joinBroadcast", 1, join_broadcast),
    method("close", 1, |cx, args| Ok(take_end(cx, args.get(cx, 0)).is_some().into())),
    method("arePeers", 2, |cx, args| {
        let inbox = with_end(cx, args.get(cx, 0), |end| end.inbox.clone());
        let is_peer = |end: &End| match (&end.peers, &inbox) {
            (Peers::One(peer), Some(inbox)) => Arc::ptr_eq(peer, inbox),
            _ => false,
        };
        Ok(with_end(cx, args.get(cx, 1), is_peer).unwrap_or(false).into())
    }),
    method("isDrained", 1, |cx, args| {
        let is_drained = |end: &End| {
            let queue = lock(&end.inbox);
            queue.is_closed && queue.messages.is_empty()
        };
        Ok(with_end(cx, args.get(cx, 0), is_drained).unwrap_or(true).into())
    }),
    method("pack", 3, pack),
    method("post", 2, post),
    method("listen", 2, listen),
    method("receive", 2, receive),
    method("endsOf", 1, |cx, args| {
        let ends = with_slot(cx, args.get(cx, 0), |slot: &mut Option<Message>| {
            slot.as_mut().map(|message| std::mem::take(&mut message.ends))
        });
        let ends: Vec<_> = ends.into_iter().flatten().map(|end| wrap(cx, end)).collect();
        Ok(cx.new_array(&ends).into())
    }),
    method("unpack", 1, |cx, args| serial::read(cx, take_message(cx, args.get(cx, 0)).value)),
    method("toBytes", 1, |cx, args| {
        let Serialized { bytes, shared, .. } = serial::write(cx, args.get(cx, 0), &[])?;
        match shared.is_empty() {
            true => buffer::adopt(cx, bytes),
            false => Err(cx.type_error("A SharedArrayBuffer cannot be sent to another process")),
        }
    }),
    method("fromBytes", 1, |cx, args| {
        let bytes = bytes_of(cx, args.get(cx, 0)).map(|bytes| bytes.to_vec()).unwrap_or_default();
        serial::read(cx, Serialized { bytes, ..Serialized::default() })
    }),
])
.with(&[reactor::MEMBERS]);

/// What a message or a channel takes beside its data.
const OVERHEAD: usize = 256;

#[derive(Default)]
struct Message {
    value: Serialized,
    ends: Vec<End>,
}

/// Counts a message toward its family's queued bytes, while it waits.
struct Postage(Arc<AtomicUsize>, usize);

impl Drop for Postage {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

#[derive(Default)]
pub(super) struct Queue {
    messages: VecDeque<(Message, Postage)>,
    /// Nothing more will be taken in.
    is_closed: bool,
    listener: Option<Ticket>,
    /// The listener hears of one message at a time, so that a flood cannot starve its other work.
    is_announced: bool,
}

impl Queue {
    fn announce(&mut self) {
        let has_news = self.is_closed || !self.messages.is_empty();
        if let Some(listener) = self.listener.as_ref().filter(|_| has_news && !self.is_announced) {
            listener.send(());
            self.is_announced = true;
        }
    }
}

pub(super) type Inbox = Mutex<Queue>;
pub(super) type Audience = Mutex<Vec<Weak<Inbox>>>;

enum Peers {
    One(Arc<Inbox>),
    All(Arc<Audience>),
}

/// One end of a channel, which closes when this is dropped.
pub(super) struct End {
    inbox: Arc<Inbox>,
    peers: Peers,
}

impl End {
    /// Gives the ends that were in its unread messages.
    fn close(&self) -> Vec<End> {
        if let Peers::One(peer) = &self.peers {
            let mut peer = lock(peer);
            peer.is_closed = true;
            peer.announce();
        }
        let closed = Queue { is_closed: true, ..Queue::default() };
        let unread = std::mem::replace(&mut *lock(&self.inbox), closed).messages;
        unread.into_iter().flat_map(|(message, _)| message.ends).collect()
    }
}

impl Drop for End {
    /// A script can nest ports without limit, so this must not recurse.
    fn drop(&mut self) {
        let mut orphans = self.close();
        while let Some(orphan) = orphans.pop() {
            orphans.extend(orphan.close());
        }
    }
}

/// What a script holds, until it is taken away.
struct Slot<T>(RefCell<Option<T>>);

impl<T: 'static> State for Slot<T> {
    const NAME: &'static str = "MessagePort";

    fn owned_bytes(&self) -> usize {
        OVERHEAD
    }
}

pub(super) fn wrap<T: 'static>(cx: &Context, content: T) -> Local {
    cx.new_stateful(None, Slot(Some(content).into()), []).into()
}

fn with_slot<T: 'static, R>(
    cx: &Context,
    value: Local,
    action: impl FnOnce(&mut Option<T>) -> Option<R>,
) -> Option<R> {
    action(&mut value.as_stateful::<Slot<T>>(cx)?.state::<Slot<T>>(cx).0.borrow_mut())
}

fn with_end<R>(cx: &Context, value: Local, action: impl FnOnce(&End) -> R) -> Option<R> {
    with_slot(cx, value, |slot: &mut Option<End>| slot.as_ref().map(action))
}

pub(super) fn take_end(cx: &Context, value: Local) -> Option<End> {
    with_slot(cx, value, Option::take)
}

fn take_message(cx: &Context, value: Local) -> Message {
    with_slot(cx, value, Option::take).unwrap_or_default()
}

fn join_broadcast(cx: &mut Context, args: Args) -> Result<Local> {
    let (name, family) = (to_text(cx, args.get(cx, 0))?, Family::of(cx));
    let mut audiences = lock(&family.audiences);
    if audiences.len() == audiences.capacity() {
        audiences.retain(|_, audience| audience.strong_count() > 0);
    }
    let audience = audiences.get(&name).and_then(Weak::upgrade).unwrap_or_default();
    audiences.insert(name, Arc::downgrade(&audience));
    let inbox = Arc::default();
    lock(&audience).retain(|member| member.strong_count() > 0);
    lock(&audience).push(Arc::downgrade(&inbox));
    Ok(wrap(cx, End { inbox, peers: Peers::All(audience) }))
}

/// `(value, buffers, ends)`: gives a message, which has taken the buffers and the ends.
fn pack(cx: &mut Context, args: Args) -> Result<Local> {
    let [buffers, ends] = [1, 2].map(|index| List::from_stored(args.get(cx, index)).to_vec(cx));
    let is_buffer = |it: &Object| it.inside(cx).payload::<BufferData<'_>>().is_some();
    let buffers: Vec<_> =
        buffers.iter().filter_map(|it| it.as_object()).filter(is_buffer).collect();
    let value = serial::write(cx, args.get(cx, 0), &buffers)?;
    let ends: Vec<_> = ends.into_iter().filter_map(|end| take_end(cx, end)).collect();
    ends.iter().for_each(|end| lock(&end.inbox).listener = None);
    Ok(wrap(cx, Message { value, ends }))
}

/// `(end, message)`
fn post(cx: &mut Context, args: Args) -> Result<Local> {
    let (mut message, queued) = (take_message(cx, args.get(cx, 1)), Family::of(cx).queued.clone());
    let inboxes = with_end(cx, args.get(cx, 0), |end| match &end.peers {
        Peers::One(peer) => vec![peer.clone()],
        Peers::All(audience) => {
            let members: Vec<_> = lock(audience).iter().filter_map(Weak::upgrade).collect();
            members.into_iter().filter(|member| !Arc::ptr_eq(member, &end.inbox)).collect()
        }
    });
    let (inboxes, size) = (inboxes.unwrap_or_default(), message.value.size() + OVERHEAD);
    for (index, inbox) in inboxes.iter().enumerate() {
        cx.reserve(queued.load(Ordering::Relaxed).saturating_add(size))?;
        let letter = if index + 1 == inboxes.len() {
            std::mem::take(&mut message)
        } else {
            let (bytes, shared) = (message.value.bytes.clone(), message.value.shared.clone());
            Message { value: Serialized { bytes, shared, moved: Vec::new() }, ends: Vec::new() }
        };
        let mut queue = lock(inbox);
        if !queue.is_closed {
            queued.fetch_add(size, Ordering::Relaxed);
            queue.messages.push_back((letter, Postage(queued.clone(), size)));
            queue.announce();
        }
    }
    Ok(Local::UNDEFINED)
}

/// `(callback, end)`: gives an operation, whose callback must `receive` to hear more.
fn listen(cx: &mut Context, args: Args) -> Result<Local> {
    let ticket = reactor::begin(cx, args.get(cx, 0), 0);
    let id = ticket.id();
    with_end(cx, args.get(cx, 1), |end| {
        let mut queue = lock(&end.inbox);
        (queue.listener, queue.is_announced) = (Some(ticket), false);
        queue.announce();
    });
    Ok(id.into())
}

/// `(end, isListener)`: gives a message, nothing if none has come, or null if none ever will.
fn receive(cx: &mut Context, args: Args) -> Result<Local> {
    let next = with_end(cx, args.get(cx, 0), |end| {
        let mut queue = lock(&end.inbox);
        let next = queue.messages.pop_front();
        queue.is_announced &= !args.get(cx, 1).to_boolean(cx);
        queue.announce();
        next.ok_or(queue.is_closed)
    });
    Ok(match next {
        Some(Ok((message, _))) => wrap(cx, message),
        Some(Err(false)) => Local::UNDEFINED,
        _ => Local::NULL,
    })
}
