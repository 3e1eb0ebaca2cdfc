//! A doubly linked list whose links are in its members, since the allocator cannot allocate any.

use std::cell::Cell;

pub(super) trait Member: Copy + PartialEq {
    fn links(&self) -> &Links<Self>;
}

pub(super) struct Links<T> {
    previous: Cell<Option<T>>,
    next: Cell<Option<T>>,
}

impl<T> Links<T> {
    pub(super) const fn new() -> Self {
        Self { previous: Cell::new(None), next: Cell::new(None) }
    }
}

pub(super) struct List<T>(Cell<Option<T>>);

impl<T: Member> List<T> {
    pub(super) const fn new() -> Self {
        Self(Cell::new(None))
    }

    pub(super) fn first(&self) -> Option<T> {
        self.0.get()
    }

    pub(super) fn has_only(&self, member: T) -> bool {
        self.first() == Some(member) && member.links().next.get().is_none()
    }

    /// The member must be on no list.
    pub(super) fn push_front(&self, member: T) {
        let next = self.0.replace(Some(member));
        member.links().next.set(next);
        next.inspect(|next| next.links().previous.set(Some(member)));
    }

    /// The member must be on this list or on none.
    pub(super) fn remove(&self, member: T) {
        let (previous, next) = (member.links().previous.take(), member.links().next.take());
        next.inspect(|next| next.links().previous.set(previous));
        match previous {
            Some(previous) => previous.links().next.set(next),
            None if self.first() == Some(member) => self.0.set(next),
            None => {}
        }
    }
}
