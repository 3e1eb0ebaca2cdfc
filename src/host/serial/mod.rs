//! Structured cloning, by way of a form that can cross threads:
//! <https://html.spec.whatwg.org/multipage/structured-data.html>

mod read;
mod write;

pub use read::read;
pub use write::write;

use super::embedded;
use super::web::exception;
use super::web::interface::require_arguments;
use crate::heap::{Block, Persistent, SharedMemory};
use crate::runtime::*;
use std::cell::{Cell, RefCell};

/// A value outside any heap.
#[derive(Default)]
pub struct Serialized {
    pub bytes: Vec<u8>,
    pub shared: Vec<SharedMemory>,
    /// The memory of the buffers that were transferred whole.
    pub moved: Vec<Option<Block>>,
}

impl Serialized {
    pub fn size(&self) -> usize {
        self.bytes.len() + self.moved.iter().flatten().map(Block::size).sum::<usize>()
    }
}

macro_rules! tags {
    ($($tag:ident)*) => {
        /// The byte that each value starts with.
        #[derive(Clone, Copy, PartialEq, Eq)]
        enum Tag { $($tag),* }

        const TAGS: &[Tag] = &[$(Tag::$tag),*];
    };
}

tags! {
    End Undefined Null False True Number BigInt Latin1 Utf16 Repeat Object Array Map Set Date RegExp
    Error DomException Wrapper Buffer MovedBuffer SharedBuffer TypedArray DataView Host
}

const ERRORS: [(&str, Core); 7] = [
    ("Error", Core::ErrorPrototype),
    ("EvalError", Core::EvalErrorPrototype),
    ("RangeError", Core::RangeErrorPrototype),
    ("ReferenceError", Core::ReferenceErrorPrototype),
    ("SyntaxError", Core::SyntaxErrorPrototype),
    ("TypeError", Core::TypeErrorPrototype),
    ("URIError", Core::UriErrorPrototype),
];

/// How the host's JavaScript takes part, once it has objects that need it to.
#[derive(Default)]
struct Hooks {
    /// From an object to the value that stands for it, if any; and back.
    functions: RefCell<Option<[Persistent; 2]>>,
    sees_plain_objects: Cell<bool>,
}

impl Hooks {
    const DESCRIBE: usize = 0;
    const REVIVE: usize = 1;

    fn get(&self, cx: &Context, which: usize) -> Option<Local> {
        self.functions.borrow().as_ref().map(|functions| cx.persisted(&functions[which]))
    }
}

/// `(describe, revive, seesPlainObjects)`
pub fn set_hooks(cx: &mut Context, args: Args) -> Result<Local> {
    let hooks = cx.extension::<Hooks>();
    hooks.functions.replace(Some([0, 1].map(|index| cx.persist(args.get(cx, index)))));
    hooks.sees_plain_objects.set(args.get(cx, 2).to_boolean(cx));
    Ok(Local::UNDEFINED)
}

#[cold]
fn refuse(cx: &mut Context, message: &str) -> Throw {
    exception::throw(cx, "DataCloneError", message)
}

pub fn structured_clone(cx: &mut Context, args: Args) -> Result<Local> {
    require_arguments(cx, args, &["value"])?;
    if !args.get(cx, 1).is_nullish() {
        let arguments = [args.get(cx, 0), args.get(cx, 1)];
        return embedded::call(cx, "worker_threads/cloning.js", "cloneWithOptions", &arguments);
    }
    let serialized = write(cx, args.get(cx, 0), &[])?;
    read(cx, serialized)
}
