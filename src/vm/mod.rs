//! The virtual machine: lowering, dispatch, handlers and caches.

mod machine;
mod stack;

pub use machine::*;
pub use stack::{MAX_ARGUMENTS, Window};

#[derive(Clone, Copy)]
pub enum Task {
    Poll,
}

pub struct FrameView<'gc> {
    pub code: crate::heap::Code<'gc>,
    pub is_construction: bool,
}

impl FrameView<'_> {
    pub fn offset(&self) -> u32 {
        0
    }
}

impl<'gc> Machine<'gc> {
    pub fn frames(&self) -> impl Iterator<Item = FrameView<'gc>> {
        std::iter::empty()
    }
}

pub unsafe fn call(_: *const (), _: Window, _: u64) -> u64 {
    unimplemented!()
}

pub unsafe fn resume(_: *const (), _: usize, _: crate::bytecode::ResumeMode, _: u64) -> u64 {
    unimplemented!()
}
