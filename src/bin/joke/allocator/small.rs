//! Small blocks, handed out in the order of their addresses.
//!
//! mimalloc hands blocks out in the order that they were freed in, which in an old heap is no order
//! at all. Allocating, marking and sweeping then each wait for memory at every step. A bitmap
//! forgets that order, and neither freeing a block nor finding one reads the block.
//!
//! Each thread has its own slabs. It gives up each as soon as that is empty.

use super::list::List;
use super::region::Regions;
use super::slab::{CLASS_COUNT, Class, Row, Slab};
use std::cell::Cell;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};

/// A slab is used again once one in this many of its blocks is free.
const WORTH_REUSING: u16 = 8;
/// The blocks that follow are the next to be written, or, as a tree is dropped, to be read.
const PREFETCH_LEAD: usize = 1024;

/// `Mutex` allocates on some systems.
struct Lock(AtomicBool);

impl Lock {
    fn try_with<T>(&self, action: impl FnOnce() -> T) -> Option<T> {
        if self.0.swap(true, Ordering::Acquire) {
            return None;
        }
        let result = action();
        self.0.store(false, Ordering::Release);
        Some(result)
    }

    fn with<T>(&self, action: impl Fn() -> T) -> T {
        loop {
            match self.try_with(&action) {
                Some(result) => return result,
                None => std::thread::yield_now(),
            }
        }
    }
}

/// The part of a [`Store`] that other threads use, on a cache line of its own.
#[repr(align(64))]
pub(super) struct Mailbox {
    lock: Lock,
    has_mail: AtomicBool,
    /// The slabs in which other threads have freed blocks.
    first: Cell<Option<Slab>>,
}

/// All of one class that a store can allocate from.
struct Shelf {
    /// The slab that the thread's row is from. It is on no list.
    current: Cell<Option<Slab>>,
    /// The first of the slabs that are worth using again.
    roomy: List<Slab>,
}

/// One thread's slabs. It outlives the thread, for the next to take over.
struct Store {
    mailbox: Mailbox,
    shelves: [Shelf; CLASS_COUNT],
    regions: Regions,
    next_idle: Cell<Option<&'static Store>>,
}

/// The stores whose threads have ended.
struct Idle(Lock, Cell<Option<&'static Store>>);
// SAFETY: the lock guards the list, and hands each store from one thread to the next.
unsafe impl Sync for Idle {}
static IDLE: Idle = Idle(Lock(AtomicBool::new(false)), Cell::new(None));

/// Gives up the thread's store as the thread ends.
struct Lease;

impl Drop for Lease {
    fn drop(&mut self) {
        give_up_store();
    }
}

const NO_ROW: Row = Row { first: null_mut(), free: 0 };

thread_local! {
    static ROWS: [Cell<Row>; CLASS_COUNT] = const { [const { Cell::new(NO_ROW) }; CLASS_COUNT] };
    static STORE: Cell<Option<&'static Store>> = const { Cell::new(None) };
    static LEASE: Lease = const { Lease };
}

/// Gives null if the system has no more memory.
#[inline(always)]
pub(super) fn allocate(class: Class) -> *mut u8 {
    take_from_row(class).unwrap_or_else(|| allocate_from_next_row(class))
}

#[inline(always)]
fn take_from_row(class: Class) -> Option<*mut u8> {
    ROWS.with(|rows| {
        let (place, Row { first, free }) = (&rows[class.index()], rows[class.index()].get());
        let number = std::num::NonZero::new(free)?.trailing_zeros() as usize;
        place.set(Row { first, free: free & (free - 1) });
        let block = first.wrapping_add(number * class.size());
        prefetch(block.wrapping_add(PREFETCH_LEAD));
        Some(block)
    })
}

#[cold]
#[inline(never)]
fn allocate_from_next_row(class: Class) -> *mut u8 {
    let (store, is_new) = STORE.get().map_or_else(|| (take_store(), true), |it| (Some(it), false));
    let Some(row) = store.and_then(|store| store.next_row(class)) else { return null_mut() };
    ROWS.with(|rows| rows[class.index()].set(row));
    let block = take_from_row(class).unwrap_or(null_mut());
    // A thread that is ending may allocate after its lease has been dropped.
    if is_new && LEASE.try_with(|_| ()).is_err() {
        give_up_store();
    }
    block
}

/// # Safety
/// The block must be from [`allocate`], of this class, and must not be used again.
#[inline(always)]
pub(super) unsafe fn free(block: *mut u8, class: Class) {
    // SAFETY: the caller's promise.
    let (slab, number) = unsafe { Slab::holding(block, class) };
    let Some(store) = STORE.get().filter(|store| std::ptr::eq(&store.mailbox, slab.owner)) else {
        return free_elsewhere(slab, number);
    };
    prefetch(block.wrapping_add(PREFETCH_LEAD));
    slab.free.insert(number);
    store.count_freed(slab, 1);
}

#[inline(always)]
fn prefetch(place: *mut u8) {
    let origin: &[u8] = &[];
    prefetch_index::prefetch_index(origin, place.addr().wrapping_sub(origin.as_ptr().addr()));
}

#[inline(never)]
fn free_elsewhere(slab: Slab, number: usize) {
    // SAFETY: a store is never freed.
    let mailbox = unsafe { &*slab.owner };
    mailbox.lock.with(|| {
        if slab.freed_elsewhere.is_empty() {
            slab.next_in_mailbox.set(mailbox.first.replace(Some(slab)));
            mailbox.has_mail.store(true, Ordering::Relaxed);
        }
        slab.freed_elsewhere.insert(number);
    });
}

/// Gives back the slabs of this thread's that other threads have emptied.
pub(super) fn collect_mail() {
    STORE.get().into_iter().for_each(Store::collect_mail);
}

fn take_store() -> Option<&'static Store> {
    let idle = IDLE.0.with(|| IDLE.1.get().inspect(|store| IDLE.1.set(store.next_idle.get())));
    STORE.set(idle.or_else(Store::new));
    STORE.get()
}

fn give_up_store() {
    let Some(store) = STORE.get() else { return };
    store.collect_mail();
    for class in Class::all() {
        while let Some(block) = take_from_row(class) {
            // SAFETY: it has just been allocated.
            unsafe { free(block, class) };
        }
        store.shelves[class.index()].current.take().into_iter().for_each(|it| store.file(it));
    }
    STORE.set(None);
    IDLE.0.with(|| store.next_idle.set(IDLE.1.replace(Some(store))));
}

impl Store {
    fn new() -> Option<&'static Self> {
        let place = NonNull::new(super::allocate_large(std::alloc::Layout::new::<Self>()))?.cast();
        let store = Self {
            mailbox: Mailbox {
                lock: Lock(AtomicBool::new(false)),
                has_mail: AtomicBool::new(false),
                first: Cell::new(None),
            },
            shelves: [const { Shelf { current: Cell::new(None), roomy: List::new() } }; _],
            regions: Regions::new(),
            next_idle: Cell::new(None),
        };
        // SAFETY: the room is for a store, and is never freed.
        unsafe {
            place.write(store);
            Some(place.as_ref())
        }
    }

    fn next_row(&'static self, class: Class) -> Option<Row> {
        let shelf = &self.shelves[class.index()];
        if let Some(current) = shelf.current.take() {
            // What has come back to it is in the processor's cache. Blocks of the smallest sizes
            // also take several rows.
            if current.free_count.get() >= current.capacity() / WORTH_REUSING {
                shelf.current.set(Some(current));
                return current.take_row();
            }
            self.file(current);
        }
        if shelf.roomy.first().is_none() {
            self.collect_mail();
        }
        let slab = match shelf.roomy.first() {
            Some(roomy) => roomy,
            // SAFETY: the page has just been taken.
            None => unsafe { Slab::new(self.regions.take_page()?, class, &self.mailbox) },
        };
        shelf.roomy.remove(slab);
        slab.notable_count.set(u16::MAX);
        shelf.current.set(Some(slab));
        slab.take_row()
    }

    #[inline(always)]
    fn count_freed(&self, slab: Slab, count: u16) {
        slab.free_count.update(|free| free + count);
        if slab.free_count.get() >= slab.notable_count.get() {
            self.file(slab);
        }
    }

    /// Puts a slab that is not current where its count of free blocks says that it belongs.
    #[cold]
    #[inline(never)]
    fn file(&self, slab: Slab) {
        let (capacity, roomy) = (slab.capacity(), &self.shelves[slab.class.index()].roomy);
        if slab.free_count.get() == capacity {
            roomy.remove(slab);
            // SAFETY: no block of it is in use, so it is in no mailbox, and now on no list.
            unsafe { self.regions.give_back(slab.region, slab.page()) };
        } else if slab.free_count.get() < capacity / WORTH_REUSING {
            slab.notable_count.set(capacity / WORTH_REUSING);
        } else {
            slab.notable_count.set(capacity);
            roomy.push_front(slab);
        }
    }

    /// Takes in what other threads have freed, unless one of them is at it now.
    fn collect_mail(&self) {
        let mailbox = &self.mailbox;
        if !mailbox.has_mail.load(Ordering::Relaxed) {
            return;
        }
        mailbox.lock.try_with(|| {
            mailbox.has_mail.store(false, Ordering::Relaxed);
            while let Some(slab) = mailbox.first.get() {
                mailbox.first.set(slab.next_in_mailbox.get());
                self.count_freed(slab, slab.free.absorb(&slab.freed_elsewhere));
            }
        });
    }
}
