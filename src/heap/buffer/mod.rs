//! Array buffers, and the views that they keep up to date.

mod block;
mod bytes;
mod element;
mod shared;
mod view;

pub use block::{Block, MAX_BYTE_LENGTH};
pub use bytes::Bytes;
pub use element::{ElementKind, load_bits, store_bits};
pub use shared::{SharedMemory, Waiter};
pub use view::{Extent, TypedArrayData};

use super::{Class, Heap, ObjectRef, Payload, Traced, Tracer};
use gc_arena::Finalization;
use std::cell::{Cell, RefCell};

/// An ArrayBuffer or a SharedArrayBuffer.
pub struct BufferData<'gc> {
    /// The place and size of the block, whether it is this buffer's own or shared.
    start: Cell<*mut u8>,
    capacity: Cell<usize>,
    /// How much of its own block is in use. None if it has none: it is detached, or shared.
    length: Cell<Option<usize>>,
    block: RefCell<Block>,
    shared: Option<SharedMemory>,
    max_length: Option<usize>,
    /// The newest of the typed arrays to update when the block or the length changes.
    first_view: Cell<Option<ObjectRef<'gc>>>,
    has_recent_views: Cell<bool>,
}

impl<'gc> BufferData<'gc> {
    /// An ArrayBuffer of the whole block. With a maximum, it is resizable.
    pub fn new(block: Block, max_length: Option<usize>) -> Self {
        Self {
            start: Cell::new(block.start()),
            capacity: Cell::new(block.size()),
            length: Cell::new(Some(block.size())),
            block: RefCell::new(block),
            shared: None,
            max_length,
            first_view: Cell::new(None),
            has_recent_views: Cell::new(false),
        }
    }

    /// A SharedArrayBuffer.
    pub fn sharing(memory: SharedMemory) -> Self {
        Self {
            start: Cell::new(memory.block().start()),
            capacity: Cell::new(memory.block().size()),
            length: Cell::new(None),
            block: RefCell::default(),
            max_length: memory.max_length(),
            shared: Some(memory),
            first_view: Cell::new(None),
            has_recent_views: Cell::new(false),
        }
    }

    /// All the bytes, unless the buffer is detached.
    #[inline(always)]
    pub fn bytes(&'gc self) -> Option<Bytes<'gc>> {
        let length = self.length.get().or_else(|| self.shared.as_ref().map(SharedMemory::length));
        length.map(|length| Bytes::new(self, length))
    }

    /// Zero when detached.
    pub fn byte_length(&'gc self) -> usize {
        self.bytes().map_or(0, Bytes::len)
    }

    /// The length that it may reach, if it is resizable or growable.
    pub fn max_length(&self) -> Option<usize> {
        self.max_length
    }

    /// The length that it can reach without a new block.
    pub fn capacity(&self) -> usize {
        self.capacity.get()
    }

    pub fn is_detached(&self) -> bool {
        self.length.get().is_none() && !self.is_shared()
    }

    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub fn shared_memory(&self) -> Option<&SharedMemory> {
        self.shared.as_ref()
    }

    /// Takes the block, which may be longer than the buffer was. None if it is detached or shared.
    pub fn detach(&self) -> Option<Block> {
        self.length.take()?;
        let block = self.swap_block(Block::default());
        self.refresh_views();
        Some(block)
    }

    /// Changes the length of a buffer that is neither detached nor shared, moving it to `block` if
    /// one is given. No bytes are copied or cleared.
    pub fn resize(&self, heap: &Heap<'gc>, length: usize, block: Option<Block>) {
        let capacity = block.as_ref().map_or(self.capacity(), Block::size);
        assert!(self.length.get().is_some() && length <= capacity);
        if let Some(block) = block {
            heap.memory.charge(block.allocated_bytes());
            self.swap_block(block);
        }
        self.length.set(Some(length));
        self.refresh_views();
    }

    fn swap_block(&self, block: Block) -> Block {
        self.start.set(block.start());
        self.capacity.set(block.size());
        self.block.replace(block)
    }

    fn refresh_views(&self) {
        let first = self.first_view.get().map(view_data);
        std::iter::successors(first, |view| view.next_view.get().map(view_data))
            .for_each(TypedArrayData::refresh);
    }
}

fn view_data(view: ObjectRef<'_>) -> &TypedArrayData<'_> {
    view.payload().expect("only typed arrays are linked")
}

// SAFETY: the views are the only pointers, and `Buffers` follows them and unlinks the dead ones.
unsafe impl<'gc> Traced<'gc> for BufferData<'gc> {
    fn trace(&mut self, _: &mut impl Tracer<'gc>) {}

    fn owned_bytes(&self) -> usize {
        self.block.borrow().allocated_bytes().max(self.capacity())
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for BufferData<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Buffer
    }
}

/// The buffers that have views linked to them, held weakly.
#[derive(Default)]
pub(super) struct Buffers<'gc> {
    old: RefCell<Vec<ObjectRef<'gc>>>,
    /// Those of either age that have gained views since the last collection, each with the view
    /// that was first before that.
    recent: RefCell<Vec<(ObjectRef<'gc>, Option<ObjectRef<'gc>>)>>,
}

impl<'gc> Buffers<'gc> {
    fn link(&self, view: ObjectRef<'gc>) {
        let data = view_data(view);
        let buffer = data.buffer_data();
        let next = buffer.first_view.replace(Some(view));
        data.next_view.set(next);
        if !buffer.has_recent_views.replace(true) {
            self.recent.borrow_mut().push((data.buffer, next));
        }
    }

    /// Links the recent views that have survived where they now are, and drops the others.
    pub(super) fn follow_moves(&self) {
        let survivor = |object: ObjectRef<'gc>| match object.is_young() {
            true => object.moved(),
            false => Some(object),
        };
        super::scavenge::drain(&self.recent, |(buffer, earlier)| {
            let Some(buffer) = survivor(buffer) else { return };
            let data: &BufferData<'gc> = buffer.payload().expect("a view is made of a buffer");
            let (mut link, mut next) = (&data.first_view, data.first_view.get());
            while let Some(view) = next.filter(|_| next != earlier) {
                next = view_data(view).next_view.get();
                if let Some(view) = survivor(view) {
                    link.set(Some(view));
                    link = &view_data(view).next_view;
                }
            }
            link.set(earlier);
            data.has_recent_views.set(false);
            if earlier.is_none() && data.first_view.get().is_some() {
                self.old.borrow_mut().push(buffer);
            }
        });
    }

    pub(super) fn forget_dead(&self, finalization: &Finalization<'gc>) {
        let is_live = |object: ObjectRef<'gc>| !object.is_dead(finalization);
        self.old.borrow_mut().retain(|&buffer| {
            let Some(data) = buffer.payload::<BufferData<'gc>>().filter(|_| is_live(buffer)) else {
                return false;
            };
            let mut link = &data.first_view;
            while let Some(view) = link.get() {
                let next = &view_data(view).next_view;
                if is_live(view) { link = next } else { link.set(next.get()) }
            }
            data.first_view.get().is_some()
        });
    }
}

impl<'gc> Heap<'gc> {
    pub fn new_buffer(&self, prototype: ObjectRef<'gc>, data: BufferData<'gc>) -> ObjectRef<'gc> {
        self.memory.charge(data.owned_bytes());
        self.new_object_with(Some(prototype), Class::Buffer, data)
    }
}
